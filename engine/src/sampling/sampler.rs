//! The job that samples: it decides what the next stage should be, and whether there need be one.

use std::fmt;
use std::time::Duration;

use super::design::Design;
use super::draws::{Draws, Task};
use super::estimator::Estimator;
use super::level_variances::LevelVariances;
use super::neyman::allocate;
use super::pilot::{cost_of_exactness, forecasts};
use super::roulette::{Predictor, least_chance};
use super::stage::{Plan, Stage};
use super::strata::{Population, Unit};
use super::targets::Targets;
use super::wheel::Wheel;
use crate::job::{Cache, Driver, Job, Wave};
use crate::scoring::{Aim, Budget, Roster, SamplingSummary, Score, Tournament, Verdict};
use crate::{Error, Seed, Tally};

/// Plays duels in stages until their scores are good enough. Unless its budget is a time, the stages
/// depend only on its roster.
pub struct Sampler {
    roster: Roster,
    /// The margin that flat scores are held to. Recursive ones need a narrower one than the aim's.
    goal: Option<f64>,
    estimator: Estimator,
    /// The predictor of the present stage, and the one that is learning from it for the next.
    predictor: Predictor,
    next_predictor: Predictor,
    level_variances: LevelVariances,
    stage: Option<Stage>,
    stages: u32,
    /// The steps that the stages so far were expected to take, and the rounds that they were to begin.
    steps: f64,
    rounds: u64,
    /// The reading of the clock when it began.
    start: Duration,
    is_done: bool,
}

impl Sampler {
    /// A sampler that has not begun.
    ///
    /// # Errors
    /// If the contest has a pMARS seed, a warrior cannot play, or there are too many pairings or none.
    pub fn new(roster: Roster) -> Result<Self, Error> {
        const MOST_STRATA: usize = 8_000_000;
        let Roster {
            contest,
            warriors,
            candidates,
            aim,
            ..
        } = &roster;
        if let Seed::Pmars(_) = contest.seed() {
            return Err(Error::Rules(
                "sampling chooses its own placements, so it cannot use a pMARS seed".into(),
            ));
        }
        for (index, warrior) in warriors.iter().enumerate() {
            contest
                .admit_to_duels(warrior)
                .map_err(|error| error.in_lineup(&[index, index]))?;
        }
        let opponents = warriors.len() - candidates;
        let rivals = if *candidates == 0 || aim.rank {
            opponents.saturating_sub(1)
        } else {
            0
        };
        let strata = opponents.saturating_mul(2 * candidates + rivals) / 2;
        if !(1..=MOST_STRATA).contains(&strata) {
            return Err(Error::Rules(format!(
                "sampling needs from 1 to {MOST_STRATA} matches, not {strata}"
            )));
        }
        let predictor = Predictor::new(warriors.len(), contest.rules().cycles());
        Ok(Self {
            goal: aim.margin,
            estimator: Estimator::new(Population::new(&roster)),
            next_predictor: predictor.clone(),
            predictor,
            level_variances: LevelVariances::new(warriors.len()),
            stage: None,
            stages: 0,
            steps: 0.0,
            rounds: 0,
            start: Duration::ZERO,
            is_done: false,
            roster,
        })
    }

    /// Goes on from what it has found, until every score is within `margin` or its budget is spent.
    pub fn narrow_to(&mut self, margin: f64) {
        self.goal = Some(margin);
        self.roster.aim.until_decided = false;
    }

    /// The rounds that it has begun, in all matches together.
    pub fn rounds_played(&self) -> u64 {
        self.duels().map(|(_, tally)| tally.rounds()).sum()
    }

    /// What it has learnt of how a warrior's rounds end, for duels against others than were here.
    pub fn wheel(&self, warrior: usize) -> Wheel {
        let cycles = self.roster.contest.rules().cycles();
        Wheel::new(&self.next_predictor, warrior as u32, cycles)
    }

    /// What the next stage should add, unless the aim has been reached.
    fn targets(&mut self) -> Option<Targets> {
        // A run that overshot its goal needs it tightened more than once before it plays again.
        const MOST_TRIES: usize = 20;
        let aim = self.roster.aim;
        if self.stages == 0 {
            return Some(Targets::at_first(&aim, &self.estimator));
        }
        let this: &dyn Tournament = self;
        if this
            .verdict()
            .is_some_and(|verdict| verdict != Verdict::Undecided)
        {
            return None;
        }
        let targets = |sampler: &Self| {
            Targets::after(
                &Aim {
                    margin: sampler.goal,
                    ..aim
                },
                &sampler.estimator,
            )
        };
        targets(self).or_else(|| {
            let wanted = aim.margin.filter(|_| aim.scoring.is_recursive)?;
            let margins = <dyn Tournament>::scores(self)
                .into_iter()
                .filter_map(|score| score.margin);
            let widest = margins.reduce(f64::max).filter(|&widest| widest > wanted)?;
            (0..MOST_TRIES).find_map(|_| {
                self.goal = Some((self.goal? * 0.97 * wanted / widest).max(Aim::LEAST_MARGIN));
                targets(self)
            })
        })
    }

    /// The next stage, unless the aim has been reached or the budget spent.
    fn next_stage(&mut self, driver: &Driver) -> Option<Stage> {
        if self.estimator.population.strata.is_empty() {
            self.start = (driver.clock)();
            self.estimator.population.stratify(&self.roster);
        }
        let (rounds_left, time_left) = self.budget_left(driver);
        if self.stages > 0 && (rounds_left == 0 || time_left == Some(Duration::ZERO)) {
            return None;
        }
        let targets = self.targets()?;
        let population = &self.estimator.population;
        let forecasts = forecasts(
            population,
            &self.level_variances,
            self.roster.contest.rules().cycles(),
        );
        let design = Design {
            population,
            forecasts: &forecasts,
            targets: &targets.next,
            most_per_round: &targets.most_per_round,
        };
        let allocation = allocate(&design);
        if allocation.cost == 0.0 {
            return None;
        }

        let (from, to) = targets.margins;
        // With no goal in sight, expect to go on for as long again.
        let to_go = targets
            .stages_to_go
            .map_or(allocation.cost + self.steps, |stages| {
                allocation.cost * stages
            });
        let exact_cost = self.exact_cost_if_better(to_go, allocation.cost, driver);
        let most_to_go = cost_of_exactness(population, self.roster.contest.rules().cycles());
        let all_steps = self.steps + to_go.min(most_to_go.unwrap_or(to_go));
        self.steps += exact_cost.unwrap_or(allocation.cost);
        // Where a budget counts rounds and not their steps, giving one up saves nothing.
        let least_chance = if rounds_left < u64::MAX {
            1.0
        } else {
            least_chance(to)
        };
        let plan = exact_cost.is_none().then_some(Plan {
            targets,
            forecasts,
            allocation,
            least_chance,
        });

        let mut stage = Stage::new(
            self.stages,
            plan,
            population,
            self.roster.aim.budget.is_some(),
        );
        let rounds = stage.limit(population, rounds_left);
        self.rounds = if stage.is_whole() {
            self.rounds + rounds
        } else {
            u64::MAX
        };
        self.stages += 1;
        driver.monitor.narrowing(
            from,
            if exact_cost.is_some() { 0.0 } else { to },
            (self.steps / all_steps).min(1.0),
        );
        driver.monitor.planned(rounds);
        Some(stage)
    }

    /// The steps that every placement would take, if that is better than sampling for `to_go` more,
    /// of which the `next` stage is a part.
    fn exact_cost_if_better(&self, to_go: f64, next: f64, driver: &Driver) -> Option<f64> {
        // An exact score is preferred even if it costs this many times as much as the sample would.
        const WORTH: f64 = 1.5;
        // Whoever interrupts a long exact stage should have a fair sample to fall back on.
        const BRIEF: f64 = 2e9;
        const MOST_LEAP: f64 = 10.0;
        let population = &self.estimator.population;
        let cost = cost_of_exactness(population, self.roster.contest.rules().cycles())?;
        let is_better = match (self.roster.aim.budget, self.budget_left(driver)) {
            (Some(Budget::Rounds(_)), (rounds_left, _)) => {
                let sampled = population
                    .blocks
                    .iter()
                    .filter(|block| block.unit == Unit::Round);
                let strata: usize = sampled.map(|block| block.indices().len()).sum();
                // Strata with p-space must have their first stage.
                let is_all = self.stages > 0 || strata == population.strata.len();
                is_all && strata as u64 * u64::from(population.deck_size?) <= rounds_left
            }
            _ if self.stages == 0 => false,
            (Some(Budget::Time(time)), (_, Some(left))) => {
                let affordable = self.steps * left.div_duration_f64(time - left);
                cost <= affordable && (self.goal.is_none() || cost <= WORTH * to_go)
            }
            _ => cost <= WORTH * to_go && cost <= BRIEF.max(MOST_LEAP * (self.steps + next)),
        };
        is_better.then_some(cost)
    }

    /// The rounds that may still be begun, and the time that is left if that is limited.
    fn budget_left(&self, driver: &Driver) -> (u64, Option<Duration>) {
        match self.roster.aim.budget {
            None => (u64::MAX, None),
            Some(Budget::Rounds(rounds)) => (rounds.saturating_sub(self.rounds), None),
            Some(Budget::Time(time)) => (
                u64::MAX,
                Some(time.saturating_sub((driver.clock)() - self.start)),
            ),
        }
    }

    /// What some draws of the present stage are stored under.
    fn key_of(&self, task: &Task, draws: &Draws) -> Option<(String, [[u8; 32]; 2])> {
        let population = &self.estimator.population;
        let block = &population.blocks[self.stage.as_ref()?.block_of(task)?];
        Some((
            draws.settings(&self.roster, block.sharing),
            population.digests_of(draws.seats),
        ))
    }
}

impl Job for Sampler {
    type Task = Task;
    type Briefing = Predictor;

    fn plan(&mut self, driver: &Driver) -> Option<Wave<Predictor, Task>> {
        // Their traces are all in memory at once.
        const DRAWS_PER_WAVE: usize = 200_000;
        // Time cannot be up until there is something to report.
        const FIRST_DRAWS: usize = 8;
        let is_first = self.stages == 0;
        if self.stage.is_none() {
            self.stage = self.next_stage(driver);
        }
        self.is_done = self.stage.is_none();
        let (_, time) = self.budget_left(driver);
        let draws = if is_first && time.is_some() {
            FIRST_DRAWS
        } else {
            DRAWS_PER_WAVE
        };
        Some(Wave {
            tasks: self
                .stage
                .as_mut()?
                .hand_out(&self.estimator.population, draws),
            briefing: self.predictor.clone(),
            time: time.filter(|_| !is_first),
        })
    }

    fn play(&self, predictor: &Predictor, task: &mut Task, driver: &Driver) -> Result<(), Error> {
        for draws in &mut task.strata {
            draws.play(&self.roster, predictor, driver)?;
        }
        task.is_done = true;
        Ok(())
    }

    fn accept(&mut self, tasks: Vec<Task>) {
        let Some(stage) = &mut self.stage else {
            return;
        };
        if let Some(unfinished) = tasks.iter().find(|task| !task.is_done) {
            stage.end_before(unfinished.slice);
        }
        for task in &tasks {
            let Some(block) = stage.block_of(task) else {
                break;
            };
            let observe = |draws: &Draws| {
                let observations = draws
                    .numbers
                    .clone()
                    .filter_map(|draw| draws.observe(&self.predictor, draw));
                let learn = |observation: &_| {
                    self.next_predictor.learn(draws.seats, observation);
                    self.level_variances.learn(draws.seats, observation);
                };
                observations.inspect(learn).collect()
            };
            let observations: Vec<_> = task.strata.iter().map(observe).collect();
            stage.absorb(&mut self.estimator, block, task, &observations);
        }
        if let Some(stage) = self.stage.take_if(|stage| stage.is_over()) {
            stage.finish(&mut self.estimator);
            self.predictor.clone_from(&self.next_predictor);
        }
    }

    fn recall(&self, _: &Predictor, task: &mut Task, cache: &dyn Cache) -> Result<(), Error> {
        for index in 0..task.strata.len() {
            if let Some((settings, digests)) = self.key_of(task, &task.strata[index]) {
                task.strata[index].recall(&settings, digests, cache);
            }
        }
        Ok(())
    }

    fn keep(&self, task: &Task, cache: &dyn Cache) {
        for draws in &task.strata {
            if let Some((settings, digests)) = self.key_of(task, draws) {
                draws.keep(&settings, digests, cache);
            }
        }
    }
}

impl Tournament for Sampler {
    fn roster(&self) -> &Roster {
        &self.roster
    }

    fn score_against(&self, warrior: usize, wanted: &dyn Fn(usize) -> bool) -> Score {
        self.estimator
            .score_in(self.estimator.strata_against(warrior, wanted))
    }

    fn score(&self, warrior: usize) -> Score {
        self.estimator.support(warrior).reported()
    }

    fn scores_by_opponent(&self, warrior: usize) -> Vec<Score> {
        let strata = self.estimator.population.strata_of(warrior);
        strata
            .map(|stratum| self.estimator.score_in([stratum]))
            .collect()
    }

    fn margin_between(
        &self,
        candidates: [usize; 2],
        wanted: &dyn Fn(usize) -> bool,
    ) -> Option<f64> {
        Some(self.estimator.margin_between(candidates, wanted))
    }

    fn duels(&self) -> Box<dyn Iterator<Item = ([usize; 2], Tally)> + '_> {
        Box::new(self.estimator.duels())
    }

    fn sampling(&self) -> Option<SamplingSummary> {
        Some(SamplingSummary {
            margin: self.roster.aim.margin,
            rounds_played: self.rounds_played(),
            exact: self
                .estimator
                .population
                .blocks
                .iter()
                .all(|block| block.is_exact()),
            interrupted: !self.is_done,
        })
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler")
            .field("stages", &self.stages)
            .finish_non_exhaustive()
    }
}
