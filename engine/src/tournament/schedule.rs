//! Spreading matches, and the rounds of a match, over threads.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use ferromars_asm::Warrior;

use super::cache::{self, Cache, MatchKey};
use super::monitor::{BatchedProgress, Monitor};
use crate::{
    Error, Machine, Match, Outcomes, Placements, Round, Scorer, ScorerPool, Sharing, parallel,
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
    /// The cache, and the text of [`MatchKey::settings`].
    cache: Option<(&'a dyn Cache, String)>,
    pub(crate) scorers: Arc<ScorerPool>,
    pub(crate) sharing: Sharing,
    /// What matches that have their own placements derive their seeds from.
    pub(crate) seed: u64,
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
        self.recall_or_play(&mut self.scorers.lend().scorer, warriors, 1)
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
        const MOST_BYTES: usize = 1 << 31;
        const BYTES_PER_EMPTY_DUEL: usize = 100;
        let rounds = self.rounds.len();
        if duels.saturating_mul(rounds / 4 + BYTES_PER_EMPTY_DUEL) > MOST_BYTES {
            return Err(Error::Rules(format!(
                "the results of {duels} matches of {rounds} rounds pass the limit of 2 GiB"
            )));
        }
        Ok(())
    }

    /// Plays every line-up, and collects what `result` makes of each.
    fn play_all<Lineup: AsRef<[usize]> + Sync, T: Send>(
        &self,
        warriors: &[&Warrior],
        lineups: &[Lineup],
        result: impl Fn(&Lineup, Outcomes) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let count = lineups.len();
        self.check_room(count)?;
        let mut indices = lineups.iter().flat_map(Lineup::as_ref);
        if indices.any(|&index| index >= warriors.len()) {
            return Err(Error::Rules(
                "a pair names a warrior that is not in the list".into(),
            ));
        }
        self.monitor
            .planned(count as u64 * self.rounds.len() as u64);
        parallel::map_with(
            count,
            || self.scorers.lend(),
            |loan, number| {
                let lineup = lineups[number].as_ref();
                let seated: Vec<_> = lineup.iter().map(|&index| warriors[index]).collect();
                match self.recall_or_play(&mut loan.scorer, &seated, count) {
                    Ok(outcomes) => Ok(result(&lineups[number], outcomes)),
                    Err(error) => Err(error.in_lineup(lineup)),
                }
            },
        )
    }

    /// Gives the result of one of this many `matches`.
    fn recall_or_play(
        &self,
        scorer: &mut Scorer,
        warriors: &[&Warrior],
        matches: usize,
    ) -> Result<Outcomes, Error> {
        let entry = self.cache_entry(warriors);
        let mut known = self.monitor.recall(warriors, &self.rounds);
        if let (None, Some((cache, key))) = (&known, &entry) {
            known = cache.recall(key)?;
        }
        if let Some(outcomes) = known {
            self.monitor.advanced(self.rounds.len() as u64, 0);
            return Ok(outcomes);
        }
        let mut outcomes = self.play(scorer, warriors, matches)?;
        outcomes.shrink_to_fit();
        if let Some((cache, key)) = &entry {
            cache.keep(key, &outcomes)?;
        }
        self.monitor.finished(warriors, &self.rounds, &outcomes);
        Ok(outcomes)
    }

    /// Where this match is kept, if there is a cache and it is a duel.
    fn cache_entry(&self, warriors: &[&Warrior]) -> Option<(&dyn Cache, MatchKey<'_>)> {
        let (cache, settings) = self.cache.as_ref()?;
        let [first, second] = warriors else {
            return None;
        };
        let key = MatchKey {
            settings,
            digests: [first.digest(), second.digest()],
            rounds: self.rounds.len() as u32,
        };
        Some((*cache, key))
    }

    fn play(
        &self,
        scorer: &mut Scorer,
        warriors: &[&Warrior],
        matches: usize,
    ) -> Result<Outcomes, Error> {
        let pieces = self.pieces(warriors, matches);
        if let [whole] = pieces.as_slice() {
            return self.play_piece(scorer, warriors, whole.clone());
        }
        let played: Vec<_> = parallel::map_with(
            pieces.len(),
            || self.scorers.lend(),
            |loan, piece| self.play_piece(&mut loan.scorer, warriors, pieces[piece].clone()),
        );
        let mut outcomes = Outcomes::new(warriors.len());
        for piece in played {
            outcomes.append(&piece?);
        }
        Ok(outcomes)
    }

    /// Cuts the rounds of one of this many `matches`, if they are too few to keep every thread busy.
    pub(crate) fn pieces(&self, warriors: &[&Warrior], matches: usize) -> Vec<Range<u32>> {
        const PIECES_PER_THREAD: usize = 4;
        const SHORTEST_PIECE: usize = 4;
        let rounds = self.rounds.len();
        let remembers = || {
            warriors
                .iter()
                .any(|warrior| self.machine.remembers(warrior))
        };
        // Asking for the number of threads starts them, so that comes last.
        if rounds < 2 * SHORTEST_PIECE || remembers() || parallel::threads() == 1 {
            return vec![self.rounds.clone()];
        }
        let wanted = (parallel::threads() * PIECES_PER_THREAD).div_ceil(matches);
        let count = wanted.min(rounds / SHORTEST_PIECE) as u64;
        let bound = |piece: u64| self.rounds.start + (rounds as u64 * piece / count) as u32;
        (0..count)
            .map(|piece| bound(piece)..bound(piece + 1))
            .collect()
    }

    fn placements(&self, warriors: &[&Warrior], rounds: Range<u32>) -> Placements<'static> {
        if self.sharing == Sharing::Shared {
            return Placements::Rounds(rounds);
        }
        let digests: Vec<_> = warriors.iter().map(|warrior| warrior.digest()).collect();
        Placements::Reseeded {
            seed: self.sharing.seed(self.seed, &digests),
            rounds,
        }
    }

    fn play_piece(
        &self,
        scorer: &mut Scorer,
        warriors: &[&Warrior],
        rounds: Range<u32>,
    ) -> Result<Outcomes, Error> {
        let is_cancelled = || self.monitor.is_cancelled();
        if is_cancelled() {
            return Err(Error::Cancelled);
        }
        let mut game = Match::new(warriors, self.placements(warriors, rounds.clone()));
        game.is_cancelled = &is_cancelled;

        let mut outcomes = Outcomes::new(warriors.len());
        let mut progress = BatchedProgress::new(self.monitor);
        scorer.play(self.machine, &game, &mut |round: Round| {
            outcomes.push(round.scorers.iter().copied());
            self.monitor.played(&round);
            if progress.count(round.instructions) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if (outcomes.rounds() as usize) < rounds.len() {
            return Err(Error::Cancelled);
        }
        Ok(outcomes)
    }
}
