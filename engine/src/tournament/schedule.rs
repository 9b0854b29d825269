//! Spreading matches over threads.

use std::ops::Range;
use std::sync::Arc;

use ferromars_asm::Warrior;

use super::cache::{self, Cache};
use super::monitor::Monitor;
use super::worker::Roster;
use crate::{
    Deal, Error, Machine, Outcomes, Recording, RoundRecord, ScorerPool, Sharing, parallel,
};

/// A finished match between two of a list of warriors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duel {
    /// The warriors' indices in the list, as they were seated.
    pub seats: [usize; 2],
    /// How each round ended.
    pub outcomes: Outcomes,
}

/// Plays matches that all have the same machine and the same rounds, on every thread.
#[derive(Clone)]
pub struct Schedule<'a> {
    pub(super) machine: &'a dyn Machine,
    pub(super) rounds: Range<u32>,
    pub(super) monitor: &'a dyn Monitor,
    /// The cache, and the text of its keys' settings.
    cache: Option<(&'a dyn Cache, String)>,
    pub(crate) scorers: Arc<ScorerPool>,
    pub(crate) sharing: Sharing,
    /// What matches that have their own placements derive their seeds from.
    pub(crate) seed: u64,
    /// Whether a round robin is seated in the order given, and not by digest.
    pub(crate) keeps_order: bool,
    /// The placements of every match, unless the machine deals them.
    pub(super) deals: Option<&'a [Deal]>,
}

impl<'a> Schedule<'a> {
    /// Each match will have these rounds, which count from 0.
    pub fn new(machine: &'a dyn Machine, rounds: Range<u32>) -> Self {
        Self {
            machine,
            rounds,
            monitor: &(),
            cache: None,
            scorers: Arc::default(),
            sharing: Sharing::Shared,
            seed: 0,
            keeps_order: false,
            deals: None,
        }
    }

    /// Reports to `monitor`.
    #[must_use]
    pub fn monitored(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Looks for each duel in `cache` before playing it, and keeps there those that it plays.
    #[must_use]
    pub fn cached(self, cache: &'a dyn Cache) -> Self {
        let fingerprint = self.machine.fingerprint() + self.sharing.fingerprint();
        let settings = cache::describe(&fingerprint, &self.rounds);
        Self {
            cache: Some((cache, settings)),
            ..self
        }
    }

    /// Starts the rounds of every match as `deals` say, going through those again if they are too
    /// few. Such matches are not cached.
    #[must_use]
    pub fn placed(self, deals: &'a [Deal]) -> Self {
        Self {
            deals: Some(deals),
            ..self
        }
    }

    /// The same schedule, for other rounds of each match.
    #[must_use]
    pub fn for_rounds(&self, rounds: Range<u32>) -> Self {
        let schedule = Self {
            rounds,
            ..self.clone()
        };
        match self.cache {
            Some((cache, _)) => schedule.cached(cache),
            None => schedule,
        }
    }

    /// Plays one match: a solo run, a duel or a melee.
    ///
    /// # Errors
    /// If the warriors cannot meet, or the monitor cancels the run.
    pub fn battle(&self, warriors: &[&Warrior]) -> Result<Outcomes, Error> {
        self.monitor.planned(self.rounds.len() as u64);
        let lineup: Vec<_> = (0..warriors.len()).collect();
        let roster = Roster::new(self, warriors, 1);
        let mut results = roster.worker().recall_or_play(&[lineup])?;
        Ok(results.remove(0))
    }

    /// Plays a match for each line-up, and gives the facts of its every round. No cache is used.
    ///
    /// # Errors
    /// As for [`Self::duels`].
    pub fn records(
        &self,
        warriors: &[&Warrior],
        lineups: &[&[usize]],
        recording: Recording,
    ) -> Result<Vec<Vec<RoundRecord>>, Error> {
        let mut roster = self.enrol(warriors, lineups)?;
        roster.recording = Some(recording);
        parallel::map_with(
            lineups.len(),
            || roster.worker(),
            |worker, index| Ok(worker.play(lineups[index])?.records),
        )
    }

    /// Plays a duel for each pair of indices into `warriors`, and gives them in the same order.
    ///
    /// # Errors
    /// As for [`Self::battle`] and [`Self::check_room`], or if an index is out of range.
    pub fn duels(&self, warriors: &[&Warrior], pairs: &[[usize; 2]]) -> Result<Vec<Duel>, Error> {
        self.play_all(warriors, pairs, |&seats, outcomes| Duel { seats, outcomes })
    }

    /// As [`Self::duels`], for line-ups of any size.
    pub fn matches(
        &self,
        warriors: &[&Warrior],
        lineups: &[&[usize]],
    ) -> Result<Vec<Outcomes>, Error> {
        self.play_all(warriors, lineups, |_, outcomes| outcomes)
    }

    /// Plays each candidate, seated first, against each opponent in turn. The duels' seats are
    /// indices into the list that comes with them: the candidates, and then the opponents.
    pub fn gauntlet<'w>(
        &self,
        candidates: &[&'w Warrior],
        opponents: &[&'w Warrior],
    ) -> Result<(Vec<&'w Warrior>, Vec<Duel>), Error> {
        let warriors = [candidates, opponents].concat();
        let pairs = self.gauntlet_pairs(candidates.len(), opponents.len())?;
        let duels = self.duels(&warriors, &pairs)?;
        Ok((warriors, duels))
    }

    /// The pairs that [`Self::gauntlet`] plays, for this many candidates and opponents.
    pub fn gauntlet_pairs(
        &self,
        candidates: usize,
        opponents: usize,
    ) -> Result<Vec<[usize; 2]>, Error> {
        self.check_room(candidates.saturating_mul(opponents))?;
        let mut pairs = Vec::with_capacity(candidates * opponents);
        for candidate in 0..candidates {
            for opponent in candidates..candidates + opponents {
                pairs.push([candidate, opponent]);
            }
        }
        Ok(pairs)
    }

    /// Checks that the results of this many duels can be kept in memory.
    pub fn check_room(&self, duels: usize) -> Result<(), Error> {
        const BYTES_PER_EMPTY_DUEL: usize = 100;
        let rounds = self.rounds.len();
        let bytes = duels.saturating_mul(rounds / 4 + BYTES_PER_EMPTY_DUEL);
        check_size(duels, rounds, bytes)
    }

    /// The cache and the text of its keys' settings, if these matches may use one.
    pub(super) fn cache(&self) -> Option<(&dyn Cache, &str)> {
        let (cache, settings) = self.cache.as_ref().filter(|_| self.deals.is_none())?;
        Some((*cache, settings))
    }

    /// How many of these `matches` a thread takes at a time: a power of two. A batch is kept only
    /// when all of it has been played, so it must stay short.
    pub(super) fn batch_size(&self, matches: usize) -> usize {
        const ROUNDS_PER_BATCH: usize = 256;
        const FEWEST_BATCHES: usize = 1024;
        let by_rounds = ROUNDS_PER_BATCH / self.rounds.len().max(1);
        1 << by_rounds.min(matches / FEWEST_BATCHES).max(1).ilog2()
    }

    /// Checks these line-ups, and tells the monitor that they are to be played.
    fn enrol<'r>(
        &'r self,
        warriors: &'r [&'r Warrior],
        lineups: &[impl AsRef<[usize]>],
    ) -> Result<Roster<'r>, Error> {
        self.check_room(lineups.len())?;
        let mut indices = lineups.iter().flat_map(AsRef::as_ref);
        if indices.any(|&index| index >= warriors.len()) {
            return Err(Error::Rules(
                "a pair names a warrior that is not in the list".into(),
            ));
        }
        self.monitor
            .planned(lineups.len() as u64 * self.rounds.len() as u64);
        Ok(Roster::new(self, warriors, lineups.len()))
    }

    /// Plays every line-up, and collects what `result` makes of each.
    fn play_all<Lineup: AsRef<[usize]> + Sync, T: Send>(
        &self,
        warriors: &[&Warrior],
        lineups: &[Lineup],
        result: impl Fn(&Lineup, Outcomes) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let roster = self.enrol(warriors, lineups)?;
        let batches: Vec<_> = lineups.chunks(self.batch_size(lineups.len())).collect();
        let played: Result<Vec<_>, Error> = parallel::map_with(
            batches.len(),
            || roster.worker(),
            |worker, batch| worker.recall_or_play(batches[batch]),
        );
        let mut results = Vec::with_capacity(lineups.len());
        for (lineup, mut outcomes) in lineups.iter().zip(played?.into_iter().flatten()) {
            outcomes.shrink_to_fit();
            results.push(result(lineup, outcomes));
        }
        Ok(results)
    }
}

/// Refuses matches whose results would take too many `bytes`.
pub(super) fn check_size(matches: usize, rounds: usize, bytes: usize) -> Result<(), Error> {
    if bytes as u64 > 1 << 31 {
        return Err(Error::Rules(format!(
            "the results of {matches} matches of {rounds} rounds pass the limit of 2 GiB"
        )));
    }
    Ok(())
}
