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

use super::{Duel, Monitor, Schedule, Score};
use crate::random::Random;
use crate::{Error, Outcomes, parallel};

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
    /// How many there are to choose from.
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
    /// The number that [`Variants::build`] makes it from.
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

/// A variant that has entered the race, and its results so far.
struct Candidate {
    number: u64,
    warrior: Warrior,
    /// Against each opponent.
    outcomes: Vec<Outcomes>,
    points: u64,
}

/// The numbers below a bound in a random order. It is a Fisher-Yates shuffle that keeps only the
/// places that have changed, so the bound may be huge.
struct Shuffle {
    random: Random,
    left: u64,
    moved: HashMap<u64, u64>,
}

impl Iterator for Shuffle {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let high = u64::from(self.random.draw());
        let low = u64::from(self.random.draw());
        let index = (high << 32 | low).checked_rem(self.left)?;
        self.left -= 1;
        let last = self.moved.get(&self.left).copied().unwrap_or(self.left);
        Some(self.moved.insert(index, last).unwrap_or(index))
    }
}

/// One search: what it plays on, and how much of its budget it has spent.
struct Race<'a> {
    schedule: &'a Schedule<'a>,
    opponents: &'a [&'a Warrior],
    variants: &'a dyn Variants,
    budget: Budget,
    /// The clock is read only for a budget of time, since some targets have none.
    start: Option<Instant>,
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
        let is_too_small = matches!(budget, Budget::Rounds(rounds) if rounds < least);
        if opponents.is_empty() || self.rounds.is_empty() || is_too_small {
            return Err(Error::Rules(format!(
                "a search needs opponents, and a budget of at least {least} rounds"
            )));
        }
        let race = Race {
            schedule: self,
            opponents,
            variants,
            budget,
            start: matches!(budget, Budget::Time(_)).then(Instant::now),
            played: AtomicU64::new(0),
        };
        let order = Shuffle {
            random: Random::new(seed),
            left: variants.count(),
            moved: HashMap::new(),
        };

        let mut field = Field::default();
        let ending = race.run(order, &mut field);
        let Some(best) = field.leaders.first() else {
            return ending.map(|_| None);
        };
        let fresh_score = match ending {
            Ok(score) => score,
            Err(Error::Cancelled) => None,
            Err(other) => return Err(other),
        };
        let score_so_far = || race.score(best, 0..best.outcomes[0].rounds());
        Ok(Some(Tuned {
            number: best.number,
            score: fresh_score.unwrap_or_else(score_so_far),
            is_cut_short: fresh_score.is_none(),
            candidates: field.entered,
            rounds_played: race.played(),
        }))
    }
}

/// The candidates of a race. It outlives the run, so that one that is cancelled still has a leader.
#[derive(Default)]
struct Field {
    /// Those still in the race, best first.
    leaders: Vec<Candidate>,
    /// How many have ever been in it.
    entered: usize,
}

/// How a race shares out its rounds.
struct Plan {
    /// The rounds of each match that a new candidate plays.
    first_stage: u32,
    /// For each later stage, the rounds of each match that have been played by its end.
    later_stages: Vec<u32>,
    /// The rounds of each match on which the winner is scored afresh.
    test: Range<u32>,
    /// What that costs, which the stages must leave unspent.
    reserve: u64,
}

impl Race<'_> {
    /// Gives the winner's fresh score, unless no variant was allowed.
    fn run(&self, order: Shuffle, field: &mut Field) -> Result<Option<Score>, Error> {
        let plan = self.plan();
        self.enter_candidates(order, &plan, field)?;
        self.narrow_down(&plan, &mut field.leaders)?;
        let Some(winner) = field.leaders.first() else {
            return Ok(None);
        };
        let mut afresh = [self.candidate(winner.number, winner.warrior.clone())];
        self.play(&mut afresh, plan.test.clone())?;
        Ok(Some(self.score(&afresh[0], plan.test)))
    }

    /// Halves the schedule's rounds until the first stage is both cheap and still telling.
    fn plan(&self) -> Plan {
        // Fewer games than this say too little of a candidate to rank it.
        const FIRST_GAMES: u64 = 32;
        const FEWEST_CANDIDATES: u64 = 8;
        let opponents = self.opponents.len() as u64;
        let test = self.test_rounds();
        let reserve = test.len() as u64 * opponents;
        let affordable = match self.rounds_left() {
            Some(left) => ((left - reserve) / opponents / FEWEST_CANDIDATES).max(1),
            None => u64::MAX,
        };

        let mut first_stage = self.schedule.rounds.len() as u32;
        let mut later_stages = Vec::new();
        while u64::from(first_stage) > affordable
            || u64::from(first_stage / 2) * opponents >= FIRST_GAMES
        {
            later_stages.insert(0, first_stage);
            first_stage /= 2;
        }
        Plan {
            first_stage,
            later_stages,
            test,
            reserve,
        }
    }

    /// The rounds for the winner's score, which take at most half of the budget.
    fn test_rounds(&self) -> Range<u32> {
        let full = self.schedule.rounds.len() as u32;
        let affordable = self
            .rounds_left()
            .map_or(u64::MAX, |left| left / 2 / self.opponents.len() as u64);
        let affordable = u32::try_from(affordable).unwrap_or(u32::MAX);
        match self.schedule.machine.deck_size() {
            // Too few placements are left unused, so play them all.
            Some(size) if size / 2 < full => 0..size.min(affordable),
            _ => full..full.saturating_add(full.min(affordable)),
        }
    }

    /// The first stage: plays new candidates, until their share of the budget is spent.
    fn enter_candidates(
        &self,
        mut order: Shuffle,
        plan: &Plan,
        field: &mut Field,
    ) -> Result<(), Error> {
        const MOST_KEPT_MATCHES: usize = 2_000_000;
        const MOST_REFUSED_IN_A_ROW: usize = 50_000;
        const LARGEST_BATCH: usize = 256;
        let mut digests = HashSet::new();
        let mut refused_in_a_row = 0;
        while order.left > 0
            && refused_in_a_row < MOST_REFUSED_IN_A_ROW
            && field.entered * self.opponents.len() < MOST_KEPT_MATCHES
        {
            let mut room = self.room_for_candidates(plan);
            if field.entered == 0 {
                room = room.max(1);
            }
            if room == 0 {
                break;
            }
            // Batches start small, so that there is soon a best so far.
            let wanted = room.min(4 + digests.len()).max(refused_in_a_row);
            let numbers: Vec<_> = order.by_ref().take(wanted.min(LARGEST_BATCH)).collect();
            let built = parallel::map(numbers.len(), |index| self.variants.build(numbers[index]));

            let mut batch = Vec::new();
            for (&number, warrior) in numbers.iter().zip(built) {
                // Different values may well give the same code.
                if let Some(warrior) = warrior
                    && batch.len() < room
                    && digests.insert(warrior.digest())
                {
                    batch.push(self.candidate(number, warrior));
                }
            }
            refused_in_a_row = if batch.is_empty() {
                refused_in_a_row + numbers.len()
            } else {
                0
            };

            self.play(&mut batch, 0..plan.first_stage)?;
            field.entered += batch.len();
            field.leaders.append(&mut batch);
            self.rank(&mut field.leaders);
        }
        Ok(())
    }

    /// How many more candidates the first stage can afford. It gets twice the share of each later one.
    fn room_for_candidates(&self, plan: &Plan) -> usize {
        const ENOUGH_TO_LEARN_THE_PACE: usize = 4;
        let Some(left) = self.rounds_left() else {
            return ENOUGH_TO_LEARN_THE_PACE;
        };
        let for_all_stages = (left + self.played()).saturating_sub(plan.reserve);
        let share = 2 * for_all_stages / (2 + plan.later_stages.len() as u64);
        let cost = u64::from(plan.first_stage) * self.opponents.len() as u64;
        usize::try_from(share.saturating_sub(self.played()) / cost).unwrap_or(usize::MAX)
    }

    /// The later stages. Each keeps as many leaders as an equal share of what is left can pay for.
    fn narrow_down(&self, plan: &Plan, leaders: &mut Vec<Candidate>) -> Result<(), Error> {
        let mut done = plan.first_stage;
        for (stage, &rounds) in plan.later_stages.iter().enumerate() {
            let cost = u64::from(rounds - done) * self.opponents.len() as u64;
            let spendable = self.rounds_left().unwrap_or(0).saturating_sub(plan.reserve);
            let affordable = spendable / cost;
            let stages_left = (plan.later_stages.len() - stage) as u64;
            let survivors = (affordable / stages_left).max(2).min(leaders.len() as u64);
            if survivors < 2 || survivors > affordable {
                break;
            }
            leaders.truncate(survivors as usize);
            self.play(leaders, done..rounds)?;
            self.rank(leaders);
            done = rounds;
        }
        Ok(())
    }

    fn played(&self) -> u64 {
        self.played.load(Ordering::Relaxed)
    }

    /// For a time, an estimate from the pace so far, or nothing before there is one.
    fn rounds_left(&self) -> Option<u64> {
        // Sums of these must not overflow.
        const LARGEST: u64 = 1 << 60;
        let played = self.played();
        match self.budget {
            Budget::Rounds(rounds) => Some(rounds.min(LARGEST).saturating_sub(played)),
            Budget::Time(_) if played == 0 => None,
            Budget::Time(time) => {
                let spent = self.start?.elapsed();
                let times_over = time.saturating_sub(spent).div_duration_f64(spent);
                Some(LARGEST.min((played as f64 * times_over) as u64))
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
        let schedule = self.schedule.for_rounds(rounds).monitored(&monitor);
        let (_, duels) = schedule.gauntlet(&candidates, self.opponents)?;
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
        let warriors = [&[&candidate.warrior], self.opponents].concat();
        let mut duels = Vec::new();
        for (opponent, outcomes) in (1..).zip(&candidate.outcomes) {
            duels.push(Duel {
                seats: [0, opponent],
                outcomes: outcomes.clone(),
            });
        }
        let standings = self
            .schedule
            .for_rounds(rounds)
            .standings(&warriors, &duels);
        standings.score(0)
    }
}
