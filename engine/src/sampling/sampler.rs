//! Deciding what the next stage should be, and whether there need be one.

use ferromars_asm::Warrior;

use super::echoes::Echoes;
use super::field::Field;
use super::forecast::{cost_of_exactness, forecasts};
use super::needs::Needs;
use super::roulette::Predictor;
use super::shares::Allocator;
use super::stage::Work;
use super::table::Table;
use super::{Aim, Estimates, Helpers, Stage};
use crate::{Contest, Error, Seed};

/// An exact score is preferred even if it costs this many times as much as the sample would.
const WORTH_OF_EXACTNESS: f64 = 1.5;

/// Plays duels in stages until their scores are good enough. Call [`Self::plan`] and [`Self::play`]
/// in turn until there is nothing to plan, or stop sooner.
///
/// The stages depend only on the warriors, the contest and the aim, unless a limit cuts one down.
pub struct Sampler<'a> {
    contest: &'a Contest,
    warriors: Vec<&'a Warrior>,
    aim: Aim,
    estimates: Estimates,
    predictor: Predictor,
    echoes: Echoes,
    stages: u32,
    /// The steps that the stages so far were expected to take.
    spent: f64,
}

impl<'a> Sampler<'a> {
    /// Scores each candidate, seated first, against the opponents. The candidates share their
    /// placements against each opponent. In the estimates they come first, and then the opponents.
    ///
    /// # Errors
    /// If the contest has a pMARS seed, the aim does not suit the candidates, or a warrior cannot play.
    pub fn gauntlet(
        contest: &'a Contest,
        candidates: &[&'a Warrior],
        opponents: &[&'a Warrior],
        aim: Aim,
    ) -> Result<Self, Error> {
        Self::new(
            contest,
            [candidates, opponents].concat(),
            candidates.len(),
            aim.rank,
            aim,
        )
    }

    /// Scores each warrior against all the others, seated as [`Contest::round_robin`] seats them.
    ///
    /// # Errors
    /// As for [`Self::gauntlet`].
    pub fn round_robin(
        contest: &'a Contest,
        warriors: &[&'a Warrior],
        aim: Aim,
    ) -> Result<Self, Error> {
        Self::new(contest, warriors.into(), 0, true, aim)
    }

    fn new(
        contest: &'a Contest,
        warriors: Vec<&'a Warrior>,
        candidates: usize,
        has_round_robin: bool,
        aim: Aim,
    ) -> Result<Self, Error> {
        if let Seed::Pmars(_) = contest.seed() {
            return Err(Error::Rules(
                "sampling chooses its own placements, so it cannot use a pMARS seed".into(),
            ));
        }
        aim.check(candidates)?;
        for (index, warrior) in warriors.iter().enumerate() {
            contest
                .admit_to_duels(warrior)
                .map_err(|error| error.in_lineup(&[index, index]))?;
        }
        let field = Field::new(contest, &warriors, candidates, has_round_robin)?;
        Ok(Self {
            contest,
            aim,
            estimates: Estimates::new(field),
            predictor: Predictor::new(warriors.len(), contest.rules().cycles()),
            echoes: Echoes::new(warriors.len()),
            warriors,
            stages: 0,
            spent: 0.0,
        })
    }

    /// Aims from now on for this `share` of the margin that it had, if it had one.
    pub fn tighten(&mut self, share: f64) {
        let tighter = |margin: f64| (margin * share).max(Aim::LEAST_MARGIN);
        self.aim.margin = self.aim.margin.map(tighter);
    }

    /// What has been found so far. It means nothing until a stage has been played.
    pub fn estimates(&self) -> &Estimates {
        &self.estimates
    }

    /// The same, without the sampler.
    pub fn into_estimates(self) -> Estimates {
        self.estimates
    }

    /// The next stage, unless the aim has been reached. With a `limit`, in steps, it costs no more
    /// than about that, and there is none if even the smallest would.
    pub fn plan(&self, limit: Option<f64>) -> Option<Stage> {
        let needs = match self.stages {
            0 => Needs::at_first(&self.aim, &self.estimates),
            _ => Needs::after(&self.aim, &self.estimates)?,
        };
        let field = &self.estimates.field;
        let cycles = self.contest.rules().cycles();
        let forecasts = forecasts(field, &self.echoes, cycles);
        let allocator = Allocator {
            field,
            forecasts: &forecasts,
            needs: &needs.next,
            most_per_round: &needs.most_per_round,
        };
        let mut allocation = allocator.meet();

        // With no goal in sight, expect to go on for as long again.
        let outlook = match needs.stages_to_go {
            Some(stages) => allocation.cost * stages,
            None => limit.unwrap_or(0.0).max(allocation.cost + self.spent),
        };
        if let Some(cost) = cost_of_exactness(field, cycles)
            && cost <= WORTH_OF_EXACTNESS * outlook
            && limit.is_none_or(|limit| cost <= limit)
            && self.stages > 0
        {
            return Some(Stage {
                number: self.stages,
                work: Work::Exact(cost),
                margins: (needs.margins.0, 0.0),
            });
        }

        let (now, mut next) = needs.margins;
        if let Some(limit) = limit.filter(|&limit| allocation.cost > limit) {
            let share = limit / allocation.cost;
            allocation = allocator.scaled(&allocation, share);
            if allocation.cost > 1.5 * limit {
                return None;
            }
            next = now.map_or(next, |now| {
                now / (1.0 + share * ((now / next).powi(2) - 1.0)).sqrt()
            });
        }
        (allocation.cost > 0.0).then_some(Stage {
            number: self.stages,
            work: Work::Sample(allocation, forecasts),
            margins: (now, next),
        })
    }

    /// Plays the stage that was last planned, on every thread.
    ///
    /// # Errors
    /// If two warriors cannot play, or a helper fails or cancels it. The estimates are then as they
    /// were before.
    ///
    /// # Panics
    /// If the stage is not this sampler's next.
    pub fn play(&mut self, stage: Stage, helpers: Helpers) -> Result<(), Error> {
        assert_eq!(
            stage.number, self.stages,
            "a stage is played before the next is planned"
        );
        let field = &self.estimates.field;
        helpers.monitor.narrowing(stage.margins.0, stage.margins.1);
        helpers.monitor.planned(stage.rounds(field));
        let table = Table {
            contest: self.contest,
            warriors: &self.warriors,
            predictor: &self.predictor,
            monitor: helpers.monitor,
        };
        let findings = stage.play(field, &table, &self.echoes, helpers)?;

        match &stage.work {
            Work::Sample(allocation, _) => {
                self.estimates.add_stage(&findings, &allocation.precisions)
            }
            Work::Exact(_) => self.estimates.make_exact(&findings),
        }
        self.predictor = findings.predictor;
        self.echoes = findings.echoes;
        self.stages += 1;
        self.spent += stage.cost();
        Ok(())
    }
}
