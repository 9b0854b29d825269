//! The job that plays a sample of rounds, and finds the first harm in each.

use std::ops::{ControlFlow, Range};

use ferromars_asm::{Assembly, Warrior};
use ferromars_engine::job::{Driver, Job, Wave};
use ferromars_engine::rvm::Reason;
use ferromars_engine::{
    Contest, Error, Match, Observer, Place, Placements, Recording, Round, RoundRecord, Sharing,
    Stepper,
};
use serde::{Deserialize, Serialize};

use super::harm::Harm;
use super::replay::first_harm;
use super::usage::Usage;

/// Unless told otherwise, it plays about this many rounds in all.
const USUAL_ROUNDS: usize = 10_000;
/// About this many are stepped through to their end, to see what runs.
const WHOLE_ROUNDS: usize = 1000;
/// Each round's facts are kept, so there is a limit.
const MOST_ROUNDS: usize = 2_000_000;

/// A job that finds out why a warrior loses to some opponents. [Run](ferromars_engine::job::Run) it, and
/// then ask for its [explanation](Self::explanation).
#[derive(Clone, Debug)]
pub struct Inquiry {
    contest: Contest,
    pub(super) subject: Assembly,
    pub(super) opponents: Vec<Warrior>,
    /// Of each match.
    rounds: u32,
    /// What has been played, unless nothing has been handed out.
    pub(super) stints: Option<Vec<Stint>>,
}

/// Some rounds against one opponent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stint {
    pub(super) opponent: usize,
    pub(super) rounds: Range<u32>,
    /// Those of each round, once all have been played.
    pub(super) facts: Vec<Facts>,
    pub(super) usage: Usage,
}

/// What is kept of one round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Facts {
    pub points: u8,
    pub cycles: u64,
    pub starts: [Place; 2],
    pub is_forfeit: bool,
    pub harm: Option<Harm>,
}

impl Inquiry {
    /// An inquiry into the `subject`, with so many `rounds` against each opponent. By default those are the
    /// contest's, or fewer against a large field.
    ///
    /// # Errors
    /// If there are no opponents, or too many rounds.
    pub fn new(
        contest: &Contest,
        subject: Assembly,
        opponents: Vec<Warrior>,
        rounds: Option<u32>,
    ) -> Result<Self, Error> {
        if opponents.is_empty() {
            return Err(Error::Rules("there is no opponent".into()));
        }
        let usual = (USUAL_ROUNDS / opponents.len()).next_multiple_of(2).max(10) as u32;
        let rounds = rounds.unwrap_or(usual.min(contest.rounds()));
        if opponents.len().saturating_mul(rounds as usize) > MOST_ROUNDS {
            return Err(Error::Rules(format!(
                "an explanation rests on at most {MOST_ROUNDS} rounds in all"
            )));
        }
        Ok(Self {
            contest: contest.clone(),
            subject,
            opponents,
            rounds,
            stints: None,
        })
    }

    /// What the rounds are played under, and how many there are against each opponent.
    pub fn contest(&self) -> Contest {
        self.contest.clone().with_rounds(self.rounds)
    }

    /// The contest whose own seed deals the match against an opponent.
    pub(super) fn contest_against(&self, opponent: usize) -> Result<Contest, Error> {
        let digests = self.seats(opponent).map(Warrior::digest);
        match self.contest.match_seed(&digests) {
            Some(seed) => self.contest.reseeded(seed).with_sharing(Sharing::Shared),
            None => Ok(self.contest.clone()),
        }
    }

    pub(super) fn seats(&self, opponent: usize) -> [&Warrior; 2] {
        [&self.subject.warrior, &self.opponents[opponent]]
    }

    fn remembers(&self, opponent: usize) -> bool {
        let arena = self.contest.arena();
        self.seats(opponent)
            .iter()
            .any(|warrior| arena.remembers(warrior))
    }

    /// Plays a stint's rounds on the fast engines, and then steps through each.
    fn fill_in(&self, stint: &mut Stint, driver: &Driver) -> Result<(), Error> {
        let contest = self.contest_against(stint.opponent)?;
        let seats = self.seats(stint.opponent);
        let is_cancelled = || driver.is_cancelled();
        let mut game = Match::new(&seats, Placements::Rounds(stint.rounds.clone()));
        game.recording = Some(Recording::default());
        game.is_cancelled = &is_cancelled;
        let mut results = Results::default();
        contest.with_scorer(|scorer| scorer.play(contest.arena(), &game, &mut results))?;
        let Results(mut facts) = results;

        let subject = &self.subject.warrior;
        let stride = (self.opponents.len() * self.rounds as usize).div_ceil(WHOLE_ROUNDS);
        let rounds = stint.rounds.clone();
        let playable: Vec<_> = rounds
            .clone()
            .zip(&facts)
            .filter(|(_, it)| !it.is_forfeit)
            .map(|it| it.0)
            .collect();
        let mut follow = |round: u32, stepper: &mut Stepper| {
            let is_whole = (stint.opponent + round as usize / 2).is_multiple_of(stride);
            let mut usage = is_whole.then(|| Usage::of_round(subject.length()));
            let harm = first_harm(stepper, 0, subject, usage.as_mut(), |_| is_cancelled())?;
            facts[(round - rounds.start) as usize].harm = harm;
            stint.usage.add(&usage.unwrap_or_default());
            driver.monitor.advanced(1, stepper.steps());
            Ok::<_, Error>(())
        };
        if self.remembers(stint.opponent) {
            contest.step_through(&seats, rounds.clone(), follow)?;
        } else {
            for round in playable {
                follow(round, &mut contest.stepper(&seats, round)?)?;
            }
        }
        stint.facts = facts;
        Ok(())
    }
}

#[derive(Default)]
struct Results(Vec<Facts>);

impl Observer for Results {
    fn round_ended(&mut self, _round: Round) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn recorded(&mut self, record: RoundRecord) {
        let [ours, theirs] = [&record.seats[0], &record.seats[1]];
        self.0.push(Facts {
            points: match (ours.scored, theirs.scored) {
                (true, false) => 3,
                (true, true) => 1,
                _ => 0,
            },
            cycles: record.cycles,
            starts: [ours.start, theirs.start],
            is_forfeit: record.reason == Some(Reason::Forfeit),
            harm: None,
        });
    }
}

impl Job for Inquiry {
    type Task = Stint;
    type Briefing = ();

    fn plan(&mut self, driver: &Driver) -> Option<Wave<(), Stint>> {
        const ROUNDS_PER_STINT: u32 = 50;
        if self.stints.is_some() {
            return None;
        }
        let mut tasks = Vec::new();
        for opponent in 0..self.opponents.len() {
            // With p-space, a round depends on all before it.
            let length = if self.remembers(opponent) {
                self.rounds
            } else {
                ROUNDS_PER_STINT
            };
            for first in (0..self.rounds).step_by(length as usize) {
                tasks.push(Stint {
                    opponent,
                    rounds: first..self.rounds.min(first + length),
                    ..Stint::default()
                });
            }
        }
        driver
            .monitor
            .planned(self.opponents.len() as u64 * u64::from(self.rounds));
        Some(Wave {
            briefing: (),
            tasks,
            time: None,
        })
    }

    fn play(&self, (): &(), stint: &mut Stint, driver: &Driver) -> Result<(), Error> {
        // An error names a seat, and the job's warriors are the subject and then the opponents.
        self.fill_in(stint, driver)
            .map_err(|error| error.in_lineup(&[0, 1 + stint.opponent]))
    }

    fn accept(&mut self, stints: Vec<Stint>) {
        let are_done = stints.iter().all(|stint| !stint.facts.is_empty());
        self.stints = are_done.then_some(stints);
    }
}
