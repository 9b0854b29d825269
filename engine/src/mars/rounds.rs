//! Playing the rounds of one match, on whichever engine suits it.

use std::ops::Range;

use ferromars_asm::mars::{Opcode, Program};

use super::fast::{self, Workspace};
use super::placement::{Dealer, deck_size};
use super::repeats::Repeats;
use super::{Battle, Mars, Placement, Rules, any_has};
use crate::cancel::CancelCheck;
use crate::simulator::Simulator;
use crate::{Deal, Engine, Error, Match, Observer, Placements, Round, spread};

/// A MARS that has been given the programs of a match.
pub(super) trait Referee: Simulator {
    /// Sets up a round, and drops any that is in progress. P-space is kept.
    fn start(&mut self, deal: &Deal);

    fn is_alive(&self, seat: usize) -> bool;

    /// The instructions really executed in this round.
    fn instructions(&self) -> u64;
}

/// Where the deals of a match come from.
enum Deals<'a> {
    Dealt(Dealer),
    Given(&'a [Deal]),
    /// The seed, the rounds, and the last deal.
    Spread(u64, &'a [u32], Deal),
}

/// The rounds that one call plays.
struct Rounds<'a> {
    rules: Rules,
    deals: Deals<'a>,
    count: usize,
    /// How many of the first are played only to fill p-space.
    unreported: usize,
    checkpoints: &'a [u64],
    repeats: Repeats,
}

impl Mars {
    pub(super) fn play_rounds(
        &self,
        workspace: &mut Option<Box<Workspace>>,
        game: &Match,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let programs = self.programs(game.warriors)?;
        let rounds = self.rounds(game, &programs)?;
        let cancel = &mut CancelCheck::new(game.is_cancelled);
        if self.engine != Engine::Stepping && fast::can_play(&self.rules, programs.len()) {
            let workspace = workspace.get_or_insert_default();
            workspace.begin_match(&self.rules, &programs, self.engine, rounds.count);
            rounds.play(workspace.as_mut(), programs.len(), observer, cancel)
        } else {
            let dealer = Dealer::new(self.placement, &self.rules, &programs);
            let mut battle = Battle::new(self.rules, &programs, dealer);
            rounds.play(&mut battle, programs.len(), observer, cancel)
        }
    }

    fn rounds<'a>(&self, game: &Match<'a>, programs: &[&Program]) -> Result<Rounds<'a>, Error> {
        // P-space makes a round depend on all that come before it.
        let remembers = any_has(programs, Opcode::Ldp);
        let is_plain_duel = programs.len() == 2 && !remembers;
        let checkpoints = if is_plain_duel { game.checkpoints } else { &[] };
        let listed = |deals: Deals<'a>, count: usize| Rounds {
            rules: self.rules,
            deals,
            count,
            unreported: 0,
            checkpoints,
            repeats: Repeats::default(),
        };
        let dealt = |placement: Placement, wanted: &Range<u32>| {
            let first = if remembers { 0 } else { wanted.start };
            let mut dealer = Dealer::new(placement, &self.rules, programs);
            dealer.skip(first);
            let mut rounds = listed(Deals::Dealt(dealer), (first..wanted.end).len());
            rounds.unreported = (first..wanted.start).len();
            if is_plain_duel && checkpoints.is_empty() && self.engine != Engine::Stepping {
                rounds.repeats = Repeats::new(&self.rules, rounds.count);
            }
            rounds
        };
        match game.placements {
            Placements::Rounds(ref rounds) => Ok(dealt(self.placement, rounds)),
            Placements::Reseeded { seed, ref rounds } => {
                Ok(dealt(Placement::Shuffled(seed), rounds))
            }
            Placements::Spread { seed, rounds } => {
                spread::check_is_duel(programs.len())?;
                Ok(listed(
                    Deals::Spread(seed, rounds, Deal::new(vec![0, 0], 0)),
                    rounds.len(),
                ))
            }
            Placements::Given(deals) => {
                let lengths: Vec<_> = programs
                    .iter()
                    .map(|program| program.code().len())
                    .collect();
                for deal in deals {
                    deal.check(&lengths, &[self.rules.core_size], true)?;
                }
                Ok(listed(Deals::Given(deals), deals.len()))
            }
        }
    }
}

impl Rounds<'_> {
    fn play(
        mut self,
        referee: &mut impl Referee,
        seats: usize,
        observer: &mut dyn Observer,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        let mut scorers = vec![false; seats];
        for number in 0..self.count {
            let deal = match &mut self.deals {
                Deals::Dealt(dealer) => dealer.deal(),
                Deals::Given(deals) => &deals[number],
                Deals::Spread(seed, rounds, deal) => {
                    let positions = deck_size(&self.rules) / 2;
                    deal.positions[1] =
                        self.rules.distance + spread::position(*seed, rounds[number], positions);
                    deal.first_mover = rounds[number] as usize % 2;
                    &*deal
                }
            };
            let mut instructions = 0;
            let steps = if let Some(known) = self.repeats.recall(deal) {
                scorers.copy_from_slice(&known.survivors);
                known.steps.into()
            } else {
                referee.start(deal);
                if !referee.play(self.checkpoints, observer, cancel)? {
                    continue;
                }
                for (seat, scored) in scorers.iter_mut().enumerate() {
                    *scored = referee.is_alive(seat);
                }
                instructions = referee.instructions();
                self.repeats.keep(deal, &scorers, referee.steps());
                referee.steps()
            };
            let round = Round {
                scorers: &scorers,
                instructions,
                steps,
                reason: None,
            };
            if number >= self.unreported && observer.round_ended(round).is_break() {
                break;
            }
        }
        Ok(())
    }
}

impl Simulator for Battle {
    fn run(&mut self, last_cycle: Option<u64>, cancel: &mut CancelCheck) -> Result<(), Error> {
        let last_cycle = last_cycle.unwrap_or(u64::MAX);
        while !self.is_over() && self.cycle() <= last_cycle {
            self.step(&mut |_| {});
            cancel.after(1)?;
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_over()
    }

    fn steps(&self) -> u64 {
        self.steps()
    }

    fn strength(&self, seat: usize) -> u32 {
        self.processes(seat).len() as u32
    }
}

impl Referee for Battle {
    fn start(&mut self, deal: &Deal) {
        self.load(deal.clone());
    }

    fn is_alive(&self, seat: usize) -> bool {
        self.is_alive(seat)
    }

    fn instructions(&self) -> u64 {
        self.steps()
    }
}

impl Simulator for Workspace {
    #[inline]
    fn run(&mut self, last_cycle: Option<u64>, cancel: &mut CancelCheck) -> Result<(), Error> {
        self.run(last_cycle, cancel)
    }

    fn is_over(&self) -> bool {
        self.round().is_over()
    }

    fn steps(&self) -> u64 {
        self.round().steps()
    }

    fn strength(&self, seat: usize) -> u32 {
        self.round().process_count(seat)
    }
}

impl Referee for Workspace {
    fn start(&mut self, deal: &Deal) {
        self.begin_round(deal);
    }

    fn is_alive(&self, seat: usize) -> bool {
        self.round().is_alive(seat)
    }

    fn instructions(&self) -> u64 {
        self.round().instructions()
    }
}
