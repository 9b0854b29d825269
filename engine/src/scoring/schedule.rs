//! The ways in: from a contest to a job, or straight to its results.

use ferromars_asm::Warrior;

use super::{Aim, Lineups, Matches, Roster, Tournament};
use crate::job::{Cache, Driver, Monitor, Run};
use crate::sampling::Sampler;
use crate::{Contest, Error, Outcomes, Recording, RoundRecord};

impl Contest {
    /// The job of scoring the first `candidates` of some `warriors` against the rest, or if there are
    /// no candidates, of a round robin.
    ///
    /// # Errors
    /// If the aim does not suit the contest or the candidates, or there are too many matches.
    pub fn tournament(
        &self,
        warriors: &[&Warrior],
        candidates: usize,
        aim: Aim,
    ) -> Result<Box<dyn Tournament>, Error> {
        let roster = Roster::new(self, warriors, candidates, aim)?;
        if aim.is_sampled() {
            return Ok(Box::new(Sampler::new(roster)?));
        }
        let lineups = match roster.candidates {
            0 => Lineups::round_robin(self, warriors, aim.scoring.has_self_fights),
            candidates => Lineups::gauntlet(candidates, warriors.len() - candidates),
        };
        Ok(Box::new(Matches::new(roster, lineups)?))
    }

    /// The job of playing these `lineups`, of any size.
    ///
    /// # Errors
    /// As for [`Matches::new`].
    pub fn matches(&self, warriors: &[&Warrior], lineups: Lineups) -> Result<Matches, Error> {
        Matches::new(Roster::new(self, warriors, 0, Aim::default())?, lineups)
    }

    /// The line-ups of a [round robin](Lineups::round_robin).
    pub fn round_robin(&self, warriors: &[&Warrior]) -> Result<Lineups, Error> {
        Ok(Lineups::round_robin(self, warriors, false))
    }

    /// What plays its matches at once, on every thread.
    pub fn schedule(&self) -> Schedule<'_> {
        Schedule {
            contest: self,
            driver: Driver::default(),
        }
    }
}

/// Makes a contest's jobs and runs them, in one call. Each method fails if the warriors cannot meet,
/// or the monitor cancels the work.
#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    contest: &'a Contest,
    driver: Driver<'a>,
}

impl<'a> Schedule<'a> {
    /// Reports to `monitor`.
    #[must_use]
    pub fn monitored(mut self, monitor: &'a dyn Monitor) -> Self {
        self.driver.monitor = monitor;
        self
    }

    /// Looks for each duel in `cache` before playing it, and keeps there those that it plays.
    #[must_use]
    pub fn cached(mut self, cache: &'a dyn Cache) -> Self {
        self.driver.cache = Some(cache);
        self
    }

    /// Plays one match: a solo run, a duel or a melee.
    pub fn battle(&self, warriors: &[&Warrior]) -> Result<Outcomes, Error> {
        let played = self.duels(warriors, &Lineups::one(warriors.len()))?;
        Ok(played
            .outcomes()
            .next()
            .expect("its one match has been played"))
    }

    /// The same, and gives the facts of its every round.
    pub fn records(
        &self,
        warriors: &[&Warrior],
        recording: Recording,
    ) -> Result<Vec<RoundRecord>, Error> {
        let mut job = self
            .contest
            .matches(warriors, Lineups::one(warriors.len()))?;
        job.recording = Some(recording);
        job.run(&self.driver)?;
        Ok(job.details.records)
    }

    /// Plays a match for each of the `lineups`.
    pub fn duels(&self, warriors: &[&Warrior], lineups: &Lineups) -> Result<Matches, Error> {
        let mut job = self.contest.matches(warriors, lineups.clone())?;
        job.run(&self.driver)?;
        Ok(job)
    }

    /// The scores that some `duels` give their `warriors`.
    ///
    /// # Panics
    /// If others played them.
    pub fn standings<'d>(&self, warriors: &[&Warrior], duels: &'d Matches) -> &'d dyn Tournament {
        assert!(warriors.iter().copied().eq(&duels.roster.warriors));
        duels
    }
}
