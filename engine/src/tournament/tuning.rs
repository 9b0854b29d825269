//! The search for the best of many variants of a warrior.
//!
//! It is a race. Candidates are drawn at random and given a few rounds each. Then, stage by stage,
//! the rounds double, and as many of the leaders go on as the budget allows. All are dealt the same
//! placements, so luck mostly cancels. The winner is scored afresh, since winning flatters it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ferromars_asm::Warrior;
use rayon::prelude::*;

use super::{Duel, Monitor, Schedule, Score};
use crate::random::Random;
use crate::{Error, Outcomes};

/// How long a search may take, with the winner's last score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// This many rounds, over all candidates and opponents. The search is then repeatable.
    Rounds(u64),
    /// About this long.
    Time(Duration),
}

/// The variants to choose from, numbered from 0.
pub trait Variants: Sync {
    /// How many there are.
    fn count(&self) -> u64;

    /// One of them, unless it is not allowed.
    fn build(&self, number: u64) -> Option<Warrior>;

    /// Hears of the best so far, with its score in the search.
    fn leads(&self, _number: u64, _score: f64) {}
}

/// The best variant that a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuned {
    /// Its number.
    pub number: u64,
    /// Its score on placements that the search did not use, or on all where there are few. If the
    /// search was cut short, its score so far.
    pub score: Score,
    /// Whether the monitor cut the search short.
    pub is_cut_short: bool,
    /// The variants that played.
    pub candidates: usize,
    /// The rounds played in all.
    pub rounds_played: u64,
}

struct Candidate {
    number: u64,
    warrior: Warrior,
    /// Against each opponent.
    outcomes: Vec<Outcomes>,
    points: u64,
}

/// Draws numbers below a bound without replacement, in memory that grows only with the draws.
struct Urn {
    random: Random,
    left: u64,
    moved: HashMap<u64, u64>,
}

impl Iterator for Urn {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let index = (u64::from(self.random.draw()) << 32 | u64::from(self.random.draw()))
            .checked_rem(self.left)?;
        self.left -= 1;
        let last = self.moved.get(&self.left).copied().unwrap_or(self.left);
        Some(self.moved.insert(index, last).unwrap_or(index))
    }
}

struct Race<'a> {
    schedule: &'a Schedule<'a>,
    opponents: &'a [&'a Warrior],
    variants: &'a dyn Variants,
    budget: Budget,
    start: Instant,
    played: AtomicU64,
}

impl Monitor for Race<'_> {
    fn advanced(&self, rounds: u64, _instructions: u64) {
        self.played.fetch_add(rounds, Ordering::Relaxed);
    }
}

impl Schedule<'_> {
    /// Searches `variants` for the best against `opponents`, giving none of them more than this
    /// schedule's number of rounds. It gives nothing if no variant is allowed.
    pub fn tune(
        &self,
        variants: &dyn Variants,
        opponents: &[&Warrior],
        budget: Budget,
        seed: u64,
    ) -> Result<Option<Tuned>, Error> {
        let least = 4 * opponents.len() as u64;
        if opponents.is_empty()
            || self.rounds.is_empty()
            || matches!(budget, Budget::Rounds(rounds) if rounds < least)
        {
            return Err(Error::Rules(format!(
                "a search needs opponents, and a budget of at least {least} rounds"
            )));
        }
        let race = Race {
            schedule: self,
            opponents,
            variants,
            budget,
            start: Instant::now(),
            played: AtomicU64::new(0),
        };
        let (mut field, mut candidates) = (Vec::new(), 0);
        let outcome = race.run(
            Urn {
                random: Random::new(seed),
                left: variants.count(),
                moved: HashMap::new(),
            },
            &mut field,
            &mut candidates,
        );
        let (Some(best), Ok(_) | Err(Error::Cancelled)) = (field.first(), &outcome) else {
            return outcome.map(|_| None);
        };
        let score = outcome
            .clone()
            .ok()
            .flatten()
            .unwrap_or_else(|| race.score(best, 0..best.outcomes[0].rounds()));
        Ok(Some(Tuned {
            number: best.number,
            score,
            is_cut_short: outcome.is_err(),
            candidates,
            rounds_played: race.played(),
        }))
    }
}

impl Race<'_> {
    /// Leaves the leaders in `field`, best first, and gives the winner's fresh score.
    fn run(
        &self,
        urn: Urn,
        field: &mut Vec<Candidate>,
        candidates: &mut usize,
    ) -> Result<Option<Score>, Error> {
        // Fewer games than this say too little of a candidate to rank it.
        const FIRST_GAMES: usize = 32;
        let opponents = self.opponents.len() as u64;
        let test = self.test_rounds();
        let reserve = test.len() as u64 * opponents;
        let affordable = self.rounds_left().map_or(u32::MAX, |left| {
            ((left - reserve) / opponents / 8).clamp(1, u32::MAX.into()) as u32
        });
        let mut stages = vec![self.schedule.rounds.len() as u32];
        while let Some(&least) = stages.last().filter(|&&least| {
            least > affordable || least as usize / 2 * self.opponents.len() >= FIRST_GAMES
        }) {
            stages.push(least / 2);
        }
        let mut done = stages.pop().unwrap_or(1);
        let drawn = self.draw(urn, done, stages.len(), reserve, field);
        *candidates = field.len();
        drawn?;
        while let Some(rounds) = stages.pop() {
            let cost = u64::from(rounds - done) * opponents;
            let left = self.rounds_left().unwrap_or(0).saturating_sub(reserve) / cost;
            let survivors = (left / (stages.len() as u64 + 1))
                .max(2)
                .min(field.len() as u64);
            if survivors < 2 || survivors > left {
                break;
            }
            field.truncate(survivors as usize);
            self.play(field, done..rounds)?;
            self.rank(field);
            done = rounds;
        }
        let Some(winner) = field.first() else {
            return Ok(None);
        };
        let mut again = [self.candidate(winner.number, winner.warrior.clone())];
        self.play(&mut again, test.clone())?;
        Ok(Some(self.score(&again[0], test)))
    }

    /// The rounds for the winner's score, which take at most half of the budget.
    fn test_rounds(&self) -> Range<u32> {
        let full = self.schedule.rounds.len() as u32;
        let most = self.rounds_left().map_or(u32::MAX, |left| {
            (left / 2 / self.opponents.len() as u64).min(u32::MAX.into()) as u32
        });
        match self.schedule.machine.deck_size() {
            Some(size) if size / 2 < full => 0..size.min(most),
            _ => full..full.saturating_add(full.min(most)),
        }
    }

    /// Plays new candidates for `rounds` each, until their share of the budget is spent.
    fn draw(
        &self,
        mut urn: Urn,
        rounds: u32,
        later_stages: usize,
        reserve: u64,
        field: &mut Vec<Candidate>,
    ) -> Result<(), Error> {
        const MOST_KEPT_MATCHES: usize = 2_000_000;
        const MOST_REFUSED_IN_A_ROW: usize = 50_000;
        let cost = u64::from(rounds) * self.opponents.len() as u64;
        let (mut digests, mut refused) = (HashSet::new(), 0);
        while urn.left > 0
            && refused < MOST_REFUSED_IN_A_ROW
            && field.len() * self.opponents.len() < MOST_KEPT_MATCHES
        {
            // The first stage gets twice the share of each later one.
            let share = self.rounds_left().map(|left| {
                2 * (left + self.played()).saturating_sub(reserve) / (2 + later_stages as u64)
            });
            let room = share
                .map_or(4, |share| share.saturating_sub(self.played()) / cost)
                .max(field.is_empty().into());
            if room == 0 {
                break;
            }
            // Batches start small, so that there is soon a best so far.
            let numbers: Vec<_> = urn
                .by_ref()
                .take(
                    (room as usize)
                        .min(4 + digests.len())
                        .min(256)
                        .max(refused.min(256)),
                )
                .collect();
            let built: Vec<_> = numbers
                .par_iter()
                .filter_map(|&number| Some((number, self.variants.build(number)?)))
                .collect();
            let fresh = built
                .into_iter()
                .filter(|(_, warrior)| digests.insert(warrior.digest()))
                .take(room as usize);
            let mut batch: Vec<_> = fresh
                .map(|(number, warrior)| self.candidate(number, warrior))
                .collect();
            refused = if batch.is_empty() {
                refused + numbers.len()
            } else {
                0
            };
            self.play(&mut batch, 0..rounds)?;
            field.append(&mut batch);
            self.rank(field);
        }
        Ok(())
    }

    fn played(&self) -> u64 {
        self.played.load(Ordering::Relaxed)
    }

    /// For a time, an estimate from the pace so far, or nothing before there is one.
    fn rounds_left(&self) -> Option<u64> {
        const LARGEST: u64 = 1 << 60;
        match (self.budget, self.played(), self.start.elapsed()) {
            (Budget::Rounds(rounds), played, _) => Some(rounds.min(LARGEST).saturating_sub(played)),
            (Budget::Time(_), 0, _) => None,
            (Budget::Time(time), played, spent) => {
                Some(LARGEST.min(
                    (played as f64 * time.saturating_sub(spent).div_duration_f64(spent)) as u64,
                ))
            }
        }
    }

    fn candidate(&self, number: u64, warrior: Warrior) -> Candidate {
        Candidate {
            number,
            warrior,
            outcomes: vec![Outcomes::new(2); self.opponents.len()],
            points: 0,
        }
    }

    fn play(&self, field: &mut [Candidate], rounds: Range<u32>) -> Result<(), Error> {
        if self.schedule.monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let monitor: (&dyn Monitor, &dyn Monitor) = (self, self.schedule.monitor);
        let candidates: Vec<_> = field.iter().map(|candidate| &candidate.warrior).collect();
        let (_, duels) = Schedule::new(self.schedule.machine, rounds)
            .monitored(&monitor)
            .gauntlet(&candidates, self.opponents)?;
        for (candidate, duels) in field.iter_mut().zip(duels.chunks(self.opponents.len())) {
            for (outcomes, duel) in candidate.outcomes.iter_mut().zip(duels) {
                outcomes.append(&duel.outcomes);
                candidate.points += duel.outcomes.tally(0).points;
            }
        }
        Ok(())
    }

    fn rank(&self, field: &mut [Candidate]) {
        field.sort_by_key(|candidate| Reverse(candidate.points));
        if let Some(best) = field.first() {
            let games = f64::from(best.outcomes[0].rounds()) * self.opponents.len() as f64;
            self.variants
                .leads(best.number, 100.0 * best.points as f64 / games);
        }
    }

    fn score(&self, candidate: &Candidate, rounds: Range<u32>) -> Score {
        let duels: Vec<_> = candidate
            .outcomes
            .iter()
            .zip(1..)
            .map(|(outcomes, opponent)| Duel {
                seats: [0, opponent],
                outcomes: outcomes.clone(),
            })
            .collect();
        Schedule::new(self.schedule.machine, rounds)
            .standings(&[&[&candidate.warrior], self.opponents].concat(), &duels)
            .score(0)
    }
}
