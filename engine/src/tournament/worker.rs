//! One thread's share of a schedule: looking matches up, playing them, and keeping their results.

use std::ops::{ControlFlow, Range};

use ferromars_asm::Warrior;

use super::Schedule;
use super::cache::MatchKeys;
use super::monitor::{BatchedProgress, Monitor};
use crate::scorer::Loan;
use crate::{
    Error, Match, Observer, Outcomes, Placements, Recording, Round, RoundRecord, Sharing, parallel,
};

/// What all the matches of one call have in common. Line-ups are indices into its warriors.
pub(super) struct Roster<'a> {
    schedule: &'a Schedule<'a>,
    warriors: &'a [&'a Warrior],
    /// By warrior. There are none unless a cache or the placements need them.
    digests: Vec<[u8; 32]>,
    matches: usize,
    pub recording: Option<Recording>,
}

impl<'a> Roster<'a> {
    pub fn new(schedule: &'a Schedule<'a>, warriors: &'a [&'a Warrior], matches: usize) -> Self {
        let mut digests = Vec::new();
        if schedule.cache().is_some() || schedule.sharing != Sharing::Shared {
            digests.extend(warriors.iter().map(|warrior| warrior.digest()));
        }
        Self {
            schedule,
            warriors,
            digests,
            matches,
            recording: None,
        }
    }

    pub fn worker(&self) -> Worker<'_> {
        Worker {
            roster: self,
            loan: self.schedule.scorers.lend(),
            progress: BatchedProgress::new(self.schedule.monitor),
            seated: Vec::new(),
        }
    }

    fn placements(&self, lineup: &[usize], rounds: Range<u32>) -> Placements<'a> {
        let Schedule { sharing, seed, .. } = *self.schedule;
        if let Some(deals) = self.schedule.deals {
            return Placements::Given { deals, rounds };
        }
        if sharing == Sharing::Shared {
            return Placements::Rounds(rounds);
        }
        let digests: Vec<_> = lineup.iter().map(|&index| self.digests[index]).collect();
        Placements::Reseeded {
            seed: sharing.seed(seed, &digests),
            rounds,
        }
    }

    /// Into how many pieces to cut a match, if there are too few to keep every thread busy.
    fn pieces(&self, lineup: &[usize]) -> usize {
        const PIECES_PER_THREAD: usize = 4;
        const SHORTEST_PIECE: usize = 4;
        let rounds = self.schedule.rounds.len();
        let remembers = |&index: &usize| self.schedule.machine.remembers(self.warriors[index]);
        // Asking for the number of threads starts them, so that comes last.
        if rounds < 2 * SHORTEST_PIECE || lineup.iter().any(remembers) || parallel::threads() == 1 {
            return 1;
        }
        let wanted = (parallel::threads() * PIECES_PER_THREAD).div_ceil(self.matches);
        wanted.min(rounds / SHORTEST_PIECE)
    }
}

/// Some rounds of one match.
pub(super) struct Played {
    pub outcomes: Outcomes,
    /// There are none unless the roster has a recording.
    pub records: Vec<RoundRecord>,
}

impl Played {
    fn new(seats: usize) -> Self {
        Self {
            outcomes: Outcomes::new(seats),
            records: Vec::new(),
        }
    }
}

pub(super) struct Worker<'a> {
    roster: &'a Roster<'a>,
    loan: Loan<'a>,
    progress: BatchedProgress<'a>,
    seated: Vec<&'a Warrior>,
}

impl Worker<'_> {
    /// Gives the results of a batch of matches, for which the cache is asked and told only once.
    pub fn recall_or_play(
        &mut self,
        lineups: &[impl AsRef<[usize]>],
    ) -> Result<Vec<Outcomes>, Error> {
        let schedule = self.roster.schedule;
        let duels = self.digests_if_cached(lineups);
        let mut cached = match schedule.cache() {
            Some((cache, settings)) if !duels.is_empty() => {
                cache.recall(&MatchKeys::new(settings, &schedule.rounds, &duels))?
            }
            _ => Vec::new(),
        };

        let mut results = Vec::with_capacity(lineups.len());
        let mut new_duels = Vec::new();
        let mut new_bytes = Vec::new();
        for (index, lineup) in lineups.iter().map(AsRef::as_ref).enumerate() {
            self.seat(lineup);
            let known = schedule.monitor.recall(&self.seated, &schedule.rounds);
            if let Some(outcomes) = known.or_else(|| cached.get_mut(index)?.take()) {
                self.progress.count_known(schedule.rounds.len() as u64);
                results.push(outcomes);
                continue;
            }
            let outcomes = self.play(lineup)?.outcomes;
            schedule
                .monitor
                .finished(&self.seated, &schedule.rounds, &outcomes);
            if let Some(&digests) = duels.get(index) {
                new_duels.push(digests);
                new_bytes.extend_from_slice(outcomes.as_bytes());
            }
            results.push(outcomes);
        }

        if let Some((cache, settings)) = schedule.cache().filter(|_| !new_duels.is_empty()) {
            let keys = MatchKeys::new(settings, &schedule.rounds, &new_duels);
            cache.keep(&keys, &new_bytes)?;
        }
        Ok(results)
    }

    /// The digests of each line-up, if there is a cache and all are duels.
    fn digests_if_cached(&self, lineups: &[impl AsRef<[usize]>]) -> Vec<[[u8; 32]; 2]> {
        if self.roster.schedule.cache().is_none() {
            return Vec::new();
        }
        let digests_of = |lineup: &[usize]| {
            let seats: [usize; 2] = lineup.try_into().ok()?;
            Some(seats.map(|index| self.roster.digests[index]))
        };
        let duels = lineups.iter().map(AsRef::as_ref).map(digests_of);
        duels.collect::<Option<_>>().unwrap_or_default()
    }

    fn seat(&mut self, lineup: &[usize]) {
        let warriors = self.roster.warriors;
        self.seated.clear();
        self.seated
            .extend(lineup.iter().map(|&index| warriors[index]));
    }

    /// Plays one match, with help from other threads if they would be idle.
    pub fn play(&mut self, lineup: &[usize]) -> Result<Played, Error> {
        let roster = self.roster;
        let rounds = &roster.schedule.rounds;
        let count = roster.pieces(lineup);
        if count == 1 {
            return self.play_piece(lineup, rounds.clone());
        }
        let bound = |piece: usize| {
            rounds.start + (rounds.len() as u64 * piece as u64 / count as u64) as u32
        };
        let pieces: Vec<_> = parallel::map_with(
            count,
            || roster.worker(),
            |worker, piece| worker.play_piece(lineup, bound(piece)..bound(piece + 1)),
        );
        let mut whole = Played::new(lineup.len());
        for piece in pieces {
            let piece = piece?;
            whole.outcomes.append(&piece.outcomes);
            whole.records.extend(piece.records);
        }
        Ok(whole)
    }

    fn play_piece(&mut self, lineup: &[usize], rounds: Range<u32>) -> Result<Played, Error> {
        let Schedule {
            machine, monitor, ..
        } = *self.roster.schedule;
        let is_cancelled = || monitor.is_cancelled();
        if is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.seat(lineup);
        let mut game = Match::new(&self.seated, self.roster.placements(lineup, rounds.clone()));
        game.recording = self.roster.recording;
        game.is_cancelled = &is_cancelled;

        let mut scribe = Scribe {
            played: Played::new(lineup.len()),
            monitor,
            progress: &mut self.progress,
        };
        let ended = self.loan.scorer.play(machine, &game, &mut scribe);
        ended.map_err(|error| error.in_lineup(lineup))?;
        if (scribe.played.outcomes.rounds() as usize) < rounds.len() {
            return Err(Error::Cancelled);
        }
        Ok(scribe.played)
    }
}

/// Writes down each round of a piece, and tells the monitor.
struct Scribe<'a, 'p> {
    played: Played,
    monitor: &'a dyn Monitor,
    progress: &'a mut BatchedProgress<'p>,
}

impl Observer for Scribe<'_, '_> {
    fn recorded(&mut self, record: RoundRecord) {
        self.played.records.push(record);
    }

    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        self.played.outcomes.push(round.scorers.iter().copied());
        self.monitor.played(&round);
        if self.progress.count(round.instructions) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}
