//! Playing the rounds of one match, on whichever engine suits it.

use ferromars_asm::mars::{Opcode, Program};

use super::fast::Workspace;
use super::placement::{Dealer, deck_size};
use super::referee::Referee;
use super::repeats::Repeats;
use super::{Battle, Mars, Rules, any_has};
use crate::round::cancel::CancelCheck;
use crate::{Deal, Engine, Error, Match, Observer, Placements, Recording, Round, round::spread};

/// Where the deals of a match come from.
enum Deals<'a> {
    Dealt(Dealer),
    /// The list, and the number of the first round that is played.
    Given(&'a [Deal], u32),
    /// The seed, the rounds, and the last deal.
    Spread(u64, &'a [u32], Deal),
}

impl Deals<'_> {
    /// The deal of the round with this index among those that are played. Ask for each in turn.
    fn deal(&mut self, index: usize, rules: &Rules) -> Result<&Deal, Error> {
        match self {
            Self::Dealt(dealer) => Ok(dealer.deal()),
            Self::Given(deals, first) => Deal::of_round(deals, *first + index as u32),
            Self::Spread(seed, rounds, deal) => {
                let positions = deck_size(rules) / 2;
                let round = rounds[index];
                deal.positions[1] = rules.distance + spread::position(*seed, round, positions);
                deal.first_mover = round as usize % 2;
                Ok(deal)
            }
        }
    }
}

/// The rounds that one call plays.
struct Rounds<'a> {
    rules: &'a Rules,
    deals: Deals<'a>,
    count: usize,
    /// How many of the first are played only to fill p-space.
    unreported: usize,
    checkpoints: &'a [u64],
    recording: Option<Recording>,
    repeats: Repeats,
}

impl Mars {
    pub(crate) fn play_rounds(
        &self,
        workspace: &mut Option<Box<Workspace>>,
        game: &Match,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let programs = self.programs(game.warriors)?;
        let rounds = self.rounds(game, &programs)?;
        let cancel = &mut CancelCheck::new(game.is_cancelled);
        if self.engine == Engine::Stepping {
            let dealer = Dealer::new(self.placement, &self.rules, &programs);
            let mut battle = Battle::new(self.rules, &programs, dealer);
            return rounds.play(&mut battle, programs.len(), observer, cancel);
        }
        let workspace = workspace.get_or_insert_default();
        let recording = game.recording.unwrap_or_default();
        workspace.begin_match(&self.rules, &programs, recording, self.engine, rounds.count);
        rounds.play(workspace.as_mut(), programs.len(), observer, cancel)
    }

    fn rounds<'a>(&'a self, game: &Match<'a>, programs: &[&Program]) -> Result<Rounds<'a>, Error> {
        let wanted = game.placements.range();
        // P-space makes a round depend on all that come before it.
        let remembers = any_has(programs, Opcode::Ldp);
        let replays = remembers && !game.starts_afresh;
        let first = if replays { 0 } else { wanted.start };
        let count = (first..wanted.end).len();

        let deals = match game.placements {
            Placements::Rounds(_) => {
                let mut dealer = Dealer::new(self.placement, &self.rules, programs);
                dealer.skip(first);
                Deals::Dealt(dealer)
            }
            Placements::Spread { seed, rounds } => {
                spread::check_is_duel(programs.len())?;
                Deals::Spread(seed, rounds, Deal::new(vec![0, 0], 0))
            }
            Placements::Given { deals, .. } => {
                self.check_deals(deals, programs)?;
                Deals::Given(deals, first)
            }
        };

        let is_plain_duel = programs.len() == 2 && !remembers && game.recording.is_none();
        let checkpoints = if is_plain_duel { game.checkpoints } else { &[] };
        let may_repeat = matches!(&deals, Deals::Dealt(dealer) if dealer.may_repeat_within(count));
        let keeps_results = is_plain_duel && checkpoints.is_empty() && may_repeat;
        Ok(Rounds {
            rules: &self.rules,
            deals,
            count,
            unreported: (first..wanted.start).len(),
            checkpoints,
            recording: game.recording,
            repeats: if keeps_results && self.engine != Engine::Stepping {
                Repeats::new(&self.rules, count)
            } else {
                Repeats::default()
            },
        })
    }

    pub(super) fn check_deals(&self, deals: &[Deal], programs: &[&Program]) -> Result<(), Error> {
        let lengths: Vec<_> = programs
            .iter()
            .map(|program| program.code().len())
            .collect();
        for deal in deals {
            deal.check(&lengths, &[self.rules.core_size], true)?;
        }
        Ok(())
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
        let scorers = &mut [false; Rules::MAX_WARRIORS][..seats];
        for index in 0..self.count {
            let is_reported = index >= self.unreported;
            let deal = self.deals.deal(index, self.rules)?;
            let (instructions, steps) = if let Some(known) = self.repeats.recall(deal) {
                scorers.copy_from_slice(&known.survivors);
                (0, known.steps.into())
            } else if let Some(recording) = self.recording.filter(|_| is_reported) {
                let record = referee.record(deal, recording, cancel)?;
                for (scored, seat) in scorers.iter_mut().zip(&record.seats) {
                    *scored = seat.scored;
                }
                observer.recorded(record);
                (referee.instructions(), referee.steps())
            } else {
                referee.start(deal);
                if !referee.play(self.checkpoints, observer, cancel)? {
                    continue;
                }
                for (seat, scored) in scorers.iter_mut().enumerate() {
                    *scored = referee.is_alive(seat);
                }
                self.repeats.keep(deal, scorers, referee.steps());
                (referee.instructions(), referee.steps())
            };
            let round = Round {
                scorers,
                instructions,
                steps,
                reason: None,
            };
            if is_reported && observer.round_ended(round).is_break() {
                break;
            }
        }
        Ok(())
    }
}
