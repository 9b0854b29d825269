//! Each Redcode warrior does what its comment says.

use std::collections::BTreeSet;

use ferromars_asm::Warrior;
use ferromars_asm::mars::{Instruction, Opcode};
use ferromars_corpus as corpus;
use ferromars_engine::mars::{Battle, Event};
use ferromars_engine::{Arena, Contest, Rounds, Rules, Seed, Tally, mars};

/// One cell that does nothing for ever, and that a scanner can see.
const SITTER: &str = "jmp 0, 1";

/// Sets up `path` against other corpus warriors or sources, under the rules of its folder.
fn contest(path: &str, others: &[&str]) -> (Contest, Vec<Warrior>) {
    let rules = mars::Rules::preset(path.split('/').next().unwrap()).unwrap();
    let contest = Contest::new(
        Rules::Mars(rules),
        Rounds::Count(50),
        Seed::Native(1),
        1 + others.len(),
    )
    .unwrap();
    let assemble = |name: &&str| {
        let source = corpus::find(name).map_or(*name, |file| file.source);
        contest
            .loader()
            .assemble(source.as_bytes())
            .unwrap()
            .warrior
    };
    let warriors = [path].iter().chain(others).map(assemble).collect();
    (contest, warriors)
}

fn against(path: &str, other: &str) -> Tally {
    let (contest, warriors) = contest(path, &[other]);
    contest
        .schedule()
        .battle(&[&warriors[0], &warriors[1]])
        .unwrap()
        .tally(0)
}

/// What the first warrior did in one round.
struct Record {
    end: Battle,
    executed: Vec<(u32, Opcode)>,
    /// The cells that it replaced, with the step and what it put there.
    copied: Vec<(u64, u32, Instruction)>,
    length: u32,
}

impl Record {
    fn new(path: &str, others: &[&str], round: u32) -> Self {
        let (contest, warriors) = contest(path, others);
        let Arena::Mars(mars) = contest.arena() else {
            unreachable!()
        };
        let mut battle = mars
            .battle(&warriors.iter().collect::<Vec<_>>(), round)
            .unwrap();
        let mut executed = Vec::new();
        let mut copied = Vec::new();
        while !battle.is_over() {
            let mut target = None;
            battle.step(&mut |event| match event {
                Event::Executed {
                    seat: 0,
                    address,
                    instruction,
                } => executed.push((address, instruction.opcode)),
                Event::Copied { seat: 0, to, .. } => target = Some(to),
                _ => {}
            });
            copied.extend(target.map(|to| (battle.steps(), to, battle.core()[to as usize])));
        }
        Self {
            end: battle,
            executed,
            copied,
            length: warriors[0].length() as u32,
        }
    }

    fn alone(path: &str) -> Self {
        let record = Self::new(path, &[], 0);
        assert!(record.end.is_alive(0), "{path} dies alone");
        record
    }

    fn size(&self) -> u32 {
        self.end.core().len() as u32
    }

    fn visited(&self) -> BTreeSet<u32> {
        self.executed.iter().map(|&(address, _)| address).collect()
    }

    fn bombed(&self, opcode: Opcode) -> BTreeSet<u32> {
        self.copied
            .iter()
            .filter(|copy| copy.2.opcode == opcode)
            .map(|copy| copy.1)
            .collect()
    }

    fn processes(&self, seat: usize) -> usize {
        self.end.processes(seat).len()
    }
}

#[test]
fn all_are_listed_named_and_free_of_warnings() {
    for (folder, files) in [
        ("94", corpus::STANDARD),
        ("tiny", corpus::TINY),
        ("nano", corpus::NANO),
    ] {
        assert_eq!(
            std::fs::read_dir(format!("warriors/{folder}"))
                .unwrap()
                .count(),
            files.len()
        );
        for file in files {
            let assembly = contest(file.path, &[])
                .0
                .loader()
                .assemble(file.source.as_bytes())
                .unwrap();
            assert_eq!(
                (assembly.warnings, assembly.warrior.author()),
                (vec![], &b"ferromars"[..]),
                "{}",
                file.path
            );
        }
    }
}

#[test]
fn imps_crawl_round_the_whole_core() {
    for path in ["94/filing.red", "nano/mote.red"] {
        let imp = Record::alone(path);
        assert_eq!(
            (imp.visited().len() as u32, imp.processes(0)),
            (imp.size(), 1)
        );
    }
    assert_eq!(against("94/filing.red", SITTER).ties, 50);
}

#[test]
fn the_ring_has_three_points_and_kills() {
    let mut ring: Vec<_> = Record::alone("94/chain.red").end.processes(0).collect();
    // The fourth process follows the first, and shares its cell for part of each lap.
    ring.dedup();
    assert_eq!(
        ring[..3]
            .windows(2)
            .map(|pair| (pair[1] + 8000 - pair[0]) % 8000)
            .collect::<Vec<_>>(),
        [2667; 2]
    );
    assert!(against("94/chain.red", SITTER).wins > 40);
}

#[test]
fn stones_bomb_every_nth_cell() {
    for (path, spacing, splits) in [
        ("94/rivet.red", 5, false),
        ("94/hammer.red", 8, true),
        ("tiny/tack.red", 8, true),
        ("nano/grain.red", 5, false),
    ] {
        let stone = Record::alone(path);
        let bombed = stone.bombed(Opcode::Dat);
        assert_eq!(
            bombed
                .iter()
                .map(|address| address % spacing)
                .collect::<BTreeSet<_>>()
                .len(),
            1,
            "{path}"
        );
        assert_eq!(
            (bombed.len() as u32, stone.processes(0) > 1),
            (stone.size() / spacing, splits),
            "{path}"
        );
    }
}

#[test]
fn papers_run_in_many_copies() {
    for path in [
        "94/foil.red",
        "94/leaf.red",
        "tiny/tinsel.red",
        "nano/flake.red",
        "94/spark.red",
    ] {
        let paper = Record::alone(path);
        let splits: BTreeSet<_> = paper
            .executed
            .iter()
            .filter(|&&(at, opcode)| at >= paper.length && opcode == Opcode::Spl)
            .collect();
        assert!(
            splits.len() >= 20 && paper.processes(0) >= 20,
            "{path}: {} copies",
            splits.len()
        );
    }
    let against_stone = against("94/foil.red", "94/rivet.red");
    assert!(against_stone.wins > 25 && against_stone.losses == 0);
}

#[test]
fn clears_cover_every_other_cell() {
    for path in ["94/furnace.red", "tiny/kiln.red", "nano/ember.red"] {
        let clear = Record::alone(path);
        assert!(
            clear
                .bombed(Opcode::Dat)
                .is_superset(&(clear.length..clear.size()).collect()),
            "{path}"
        );
    }
    let kiln = Record::alone("tiny/kiln.red");
    assert!(
        kiln.copied[..790]
            .iter()
            .all(|copy| copy.2.opcode == Opcode::Spl)
    );
}

#[test]
fn scanners_find_stun_and_kill() {
    let wide = "spl 0, 1\nfor 19\njmp -1, 1\nrof";
    for path in ["94/lodestone.red", "94/compass.red"] {
        let hunt = Record::new(path, &[wide], 0);
        let (_, first, bomb) = hunt.copied[0];
        assert!(
            first.abs_diff(hunt.end.positions()[1]) < 30 && bomb.opcode != Opcode::Dat,
            "{path}"
        );
        assert!(!hunt.bombed(Opcode::Spl).is_empty());
        assert!(against(path, wide).wins > 45, "{path}");
    }
    assert!(against("94/lodestone.red", "94/leaf.red").wins > 25);
}

#[test]
fn the_vampire_enslaves() {
    let looper = "for 9\nnop 0\nrof\njmp -9";
    let hunt = Record::new("94/leech.red", &[looper], 0);
    let in_pit = hunt
        .end
        .processes(1)
        .filter(|&address| address < hunt.length)
        .count();
    assert!(!hunt.bombed(Opcode::Jmp).is_empty() && (in_pit > 100 || !hunt.end.is_alive(1)));
    assert!(against("94/leech.red", looper).wins > 45);
}

#[test]
fn the_quickscan_strikes_early() {
    let large = "jmp 0, 1\nfor 99\ndat 1, 1\nrof";
    let strikes = (0..20).filter(|&round| {
        let hunt = Record::new("94/spark.red", &[large], round);
        let (step, target, bomb) = hunt.copied[0];
        bomb.opcode == Opcode::Dat && step < 70 && target.abs_diff(hunt.end.positions()[1]) < 100
    });
    // It sees 100 cells in every 160.
    assert!(strikes.count() >= 9);
}

#[test]
fn the_switcher_changes_after_each_loss() {
    let rounds: Vec<_> = (0..12)
        .map(|round| Record::new("94/alloy.red", &["94/lodestone.red"], round))
        .collect();
    let is_paper = |round: &Record| {
        round.executed[..12]
            .iter()
            .any(|&(_, opcode)| opcode == Opcode::Spl)
    };
    assert!(
        rounds
            .windows(2)
            .all(|pair| (is_paper(&pair[0]) == is_paper(&pair[1])) == pair[0].end.is_alive(0))
    );
    assert!(!is_paper(&rounds[0]) && rounds.iter().any(is_paper));
}

#[test]
fn the_gate_stops_imps() {
    assert!(Record::alone("94/sieve.red").copied.is_empty());
    assert_eq!(against("94/sieve.red", "94/filing.red").wins, 50);
}
