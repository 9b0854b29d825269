//! A warrior's strategy, told from how it behaves: first alone, and if it scans, beside some decoys.

use ferromars_engine::job::parallel;
use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};
use std::fmt;

use ferromars_asm::mars::{Assembler, Opcode};
use ferromars_asm::rvm::Operation;
use ferromars_asm::{Loader, Warrior};
use ferromars_engine::{Contest, Event, Place, Rounds, Rules, Seed, Stepper};
use serde::{Deserialize, Serialize};

use crate::mistake::Intent;

/// A way of fighting. It displays as `paper+imp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// It makes copies of itself, which make more.
    Paper,
    /// A paper with imps.
    #[serde(rename = "paper+imp")]
    PaperAndImp,
    /// A paper beside a stone.
    #[serde(rename = "paper+stone")]
    PaperAndStone,
    /// It bombs blindly, at even steps or at random.
    Stone,
    /// A stone beside imps.
    #[serde(rename = "stone+imp")]
    StoneAndImp,
    /// It looks for the enemy, attacks what it finds, and looks on.
    Scanner,
    /// It scans while it clears, and aims the clear at what it finds.
    #[serde(rename = "scanner+clear")]
    ScannerAndClear,
    /// It overwrites one cell after another, at once or from the first thing that it finds.
    Clear,
    /// It moves through the core by copying its one instruction ahead.
    Imp,
    /// It does none of these.
    Other,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Strategy {
    /// That of a warrior under some rules. It takes about a millisecond, and depends on no seed.
    pub fn of(warrior: &Warrior, rules: &Rules) -> Self {
        let Some(alone) = Behaviour::of(&[warrior], rules) else {
            return Self::Other;
        };
        // The thresholds were chosen on half of the `fsh94nop` benchmark.
        let imps = alone.share(alone.imp_steps);
        let throws = alone.share(alone.scattered_writes);
        let is_paper = alone.share(alone.copied_cells_run) > 0.02;
        // A stone may scan between its throws.
        let scans = alone.share(alone.scans) > 0.02_f64.max(2.0 * throws);
        if is_paper && throws > 0.11 && alone.share(alone.sums) > 0.02 {
            Self::PaperAndStone
        } else if is_paper && imps > 0.1 {
            // Fewer imps than that come of a paper's own bombs.
            Self::PaperAndImp
        } else if is_paper {
            Self::Paper
        } else if scans {
            Self::of_scanner(warrior, rules)
        } else if imps > 0.9 {
            Self::Imp
        } else if imps > 0.02 {
            Self::StoneAndImp
        } else if throws > 0.03 {
            Self::Stone
        } else if alone.share(alone.adjacent_writes) > 0.03 {
            Self::Clear
        } else {
            Self::Other
        }
    }

    /// The same for many, on every thread.
    pub fn of_all(warriors: &[impl Borrow<Warrior> + Sync], rules: &Rules) -> Vec<Self> {
        parallel::map(warriors.len(), |index| {
            Self::of(warriors[index].borrow(), rules)
        })
    }

    fn of_scanner(warrior: &Warrior, rules: &Rules) -> Self {
        let baited =
            decoy_maker(rules).and_then(|decoys| Behaviour::of(&[warrior, &decoys], rules));
        let Some(baited) = baited else {
            return Self::Scanner;
        };
        if baited.scans_after_an_attack < baited.steps / 60 && baited.adjacent_writes > 0 {
            Self::Clear
        } else if baited.attacks > baited.scans / 4 {
            Self::ScannerAndClear
        } else {
            Self::Scanner
        }
    }
}

/// A warrior that marks two stretches of the core, and then sits still.
fn decoy_maker(rules: &Rules) -> Option<Warrior> {
    const SOURCE: &str = "
        mark    mov #1, <sit
                mov #1, <far
                djn mark, #4+MAXLENGTH/4
        sit     jmp sit, CORESIZE/4
        far     dat #1, #-CORESIZE/4";
    let Rules::Mars(rules) = rules else {
        return None;
    };
    let assembly = Loader::Mars(Assembler::new(*rules))
        .assemble(SOURCE.as_bytes())
        .ok()?;
    Some(assembly.warrior)
}

/// Counts of what the first warrior of a round does, once it has had time to boot.
#[derive(Debug, Default)]
struct Behaviour {
    steps: u32,
    /// Those in which an imp moves on.
    imp_steps: u32,
    /// Those that add or subtract, as only a stone does beside a paper.
    sums: u32,
    /// Those that look at a cell far away.
    scans: u32,
    /// The cells that it has written and then run, other than imps.
    copied_cells_run: u32,
    /// Writes far away: next to the last of the same instruction, and anywhere else.
    adjacent_writes: u32,
    scattered_writes: u32,
    /// How often adjacent writes have followed a scan, and the scans since the first did.
    attacks: u32,
    scans_after_an_attack: u32,
}

/// What one step did.
#[derive(Default)]
struct Deed {
    copies_itself: bool,
    is_sum: bool,
    read: Option<Place>,
    written: Option<Place>,
}

impl Behaviour {
    fn share(&self, count: u32) -> f64 {
        f64::from(count) / f64::from(self.steps.max(1))
    }

    fn of(warriors: &[&Warrior], rules: &Rules) -> Option<Self> {
        const MOST_CYCLES: u64 = 8000;
        let (size, seed) = match rules {
            Rules::Mars(rules) => (rules.core_size, Seed::Pmars(rules.core_size / 2)),
            Rules::Rvm(rules) => (rules.smallest_memory(), Seed::Native(1)),
        };
        let contest = Contest::new(rules.clone(), Rounds::Count(1), seed, warriors.len()).ok()?;
        let mut stepper = contest.stepper(warriors, 0).ok()?;
        let last_cycle = u64::from(size * 3 / 4).clamp(200, MOST_CYCLES);
        // Boots and quickscans say little of a strategy.
        let first_cycle = last_cycle / 20;
        let near = (warriors[0].length() as u32).min(size / 8);
        let apart = |a: Place, b: Place| {
            let distance = a.address.abs_diff(b.address);
            distance.min(size.abs_diff(distance))
        };

        let mut seen = Self::default();
        let mut fresh_copies = HashSet::new();
        let mut trail = HashSet::new();
        let mut last_writes = HashMap::new();
        let mut has_just_scanned = false;
        while let Some((seat, place)) = stepper.next_instruction()
            && stepper.cycle() <= last_cycle
        {
            let is_counted = stepper.cycle() >= first_cycle;
            let deed = Deed::of_next_step(&mut stepper, place);
            if seat != 0 {
                continue;
            }
            let runs_a_copy = fresh_copies.remove(&place);
            // A bomb may copy itself too, but that copy is not what runs next.
            let is_imp = deed.copies_itself && trail.contains(&place);
            if let Some(written) = deed.written {
                fresh_copies.insert(written);
                match deed.copies_itself {
                    true => trail.insert(written),
                    false => trail.remove(&written),
                };
            }
            if !is_counted {
                continue;
            }
            seen.steps += 1;
            if is_imp {
                seen.imp_steps += 1;
                continue;
            }
            seen.sums += u32::from(deed.is_sum);
            seen.copied_cells_run += u32::from(runs_a_copy);
            if deed.read.is_some_and(|read| apart(read, place) > near) {
                seen.scans += 1;
                seen.scans_after_an_attack += u32::from(seen.attacks > 0);
                has_just_scanned = true;
            }
            if let Some(written) = deed.written.filter(|&written| apart(written, place) > near) {
                match last_writes.insert(place, written) {
                    Some(last) if apart(last, written) <= 3 => {
                        seen.adjacent_writes += 1;
                        seen.attacks += u32::from(std::mem::take(&mut has_just_scanned));
                    }
                    _ => seen.scattered_writes += 1,
                }
            }
        }
        Some(seen)
    }
}

impl Deed {
    /// Takes the next step, which is at `place`.
    fn of_next_step(stepper: &mut Stepper, place: Place) -> Self {
        let mut deed = Self::default();
        let mut is_test = false;
        match &*stepper {
            Stepper::Mars(battle) => {
                use Opcode::*;
                let instruction = battle.core()[place.address as usize];
                deed.is_sum = matches!(instruction.opcode, Add | Sub);
                is_test = matches!(instruction.opcode, Cmp | Seq | Sne | Jmz | Jmn);
            }
            Stepper::Rvm(game) => {
                let intent = Intent::all(game, None).pop();
                let load = intent.filter(|it| it.word.operation() == Some(Operation::Lw));
                deed.read = load.map(|load| Place::new(load.space, load.address()));
            }
        }
        stepper.step(&mut |event| {
            if let Event::Replaced {
                place: to, from, ..
            } = event
            {
                deed.copies_itself = from == Some(place);
                deed.written = Some(to);
            }
        });
        if let Stepper::Mars(battle) = stepper
            && is_test
        {
            let far = |&address: &u32| address.abs_diff(place.address);
            deed.read = battle
                .just_read()
                .max_by_key(far)
                .map(|address| Place::new(0, address));
        }
        deed
    }
}
