//! Tuning and evolving, with the command line's defaults.

use std::time::Duration;

use ferromars_asm::text::{self, counted};
use ferromars_engine::Sharing;
use ferromars_engine::job::{Driver, Run};
use ferromars_engine::scoring::Budget;
use ferromars_search::{
    Breed, Effort, Evolver, Objective, Opponents, Plan, Search, Start, Tuner, Vary, diff,
};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::scoring::shown;
use super::{Field, Findings, Work};
use crate::Result;

/// With rounds, a search repeats exactly.
#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Allowance {
    Seconds(u32),
    Rounds(u32),
}

impl Allowance {
    fn plan(self) -> Plan {
        Plan::new(match self {
            Self::Seconds(seconds) => Budget::Time(Duration::from_secs(seconds.into())),
            Self::Rounds(rounds) => Budget::Rounds(rounds.into()),
        })
    }
}

/// How a search stands.
#[derive(Serialize, Tsify)]
pub struct Glimpse {
    /// From 0 to 1.
    done: f64,
    candidates: u64,
    /// The rounds played, and the leader's rough score then.
    curve: Vec<(u64, f64)>,
    /// The leader's code, or its values.
    leader: String,
}

#[derive(Serialize, Tsify)]
pub struct Tuned {
    values: String,
    score: String,
    /// Over the source as it stood.
    gain: Option<String>,
    source: String,
    /// It is empty if the source's own values are the best.
    diff: String,
}

#[derive(Serialize, Tsify)]
pub struct Evolved {
    score: String,
    /// Against the opponents that it was not trained on, if any were set aside.
    unseen: Option<String>,
    /// Over the warrior that it started from, if there was one.
    gain: Option<String>,
    source: String,
    curve: Vec<(u64, f64)>,
}

pub fn tune(field: &Field, varied: &[String], budget: Allowance) -> Result<Search<Tuner>> {
    const FINALISTS: usize = 3;
    field.check_has_an_opponent()?;
    let contest = field.contest_with(Sharing::Shared)?;
    let varied = varied.iter().map(|text| text.parse::<Vary>());
    let varied: Vec<_> = varied.collect::<std::result::Result<_, _>>()?;
    let tuner = Tuner::new(
        &contest,
        contest.loader(),
        field.subject().source.as_bytes(),
        &varied,
    )?;
    tuner.check_writable()?;
    let plan = Plan {
        keep: FINALISTS,
        ..budget.plan()
    };
    Ok(Search::new(
        tuner,
        &contest,
        Opponents::new(field.opponents(), Vec::new()),
        plan,
    )?)
}

pub fn evolve(field: &Field, budget: Allowance) -> Result<Search<Evolver>> {
    let contest = field.contest_with(Sharing::Shared)?;
    let evolver = match field.assemblies[..field.own].first() {
        None => Evolver::new(&contest, Start::Skeletons)?,
        Some(own) => {
            let (loader, source) = (contest.loader(), field.subject().source.as_bytes());
            let genome = Evolver::adopt(&contest, &loader, &own.warrior, source)?;
            let start = Start::Given(vec![(field.subject().file.clone(), genome)]);
            Evolver::new(&contest, start)?.revising(&loader, source, Vec::new())?
        }
    };
    let opponents = Opponents::divide(field.opponents(), None, contest.seed().number())?;
    let plan = Plan {
        objective: Objective::Hill,
        ..budget.plan()
    };
    Ok(Search::new(evolver, &contest, opponents, plan)?)
}

fn glimpse<B: Breed>(
    search: &Search<B>,
    describe: impl Fn(&B::Genome) -> String,
) -> Option<Glimpse> {
    let progress = search.progress();
    Some(Glimpse {
        done: progress.done,
        candidates: progress.candidates,
        curve: curve(search),
        leader: describe(search.leader()?),
    })
}

fn curve(search: &Search<impl Breed>) -> Vec<(u64, f64)> {
    search
        .curve()
        .iter()
        .map(|point| (point.rounds, point.score))
        .collect()
}

fn played(effort: &Effort) -> String {
    let candidates = counted(effort.candidates as usize, "candidate");
    let cut = if effort.interrupted {
        ", and was cut short"
    } else {
        ""
    };
    format!("Raced {candidates} in {} rounds{cut}", effort.rounds_played)
}

impl Work for Search<Tuner> {
    fn job(&mut self) -> &mut dyn Run {
        self
    }

    fn glimpse(&self) -> Option<Glimpse> {
        glimpse(self, |values| self.breed().settings(values).to_string())
    }

    fn findings(&mut self, field: &Field, driver: &Driver) -> Result<(Findings, String)> {
        let outcome = self.finish(driver)?;
        let winner = &outcome.finalists[0];
        let source = self.breed().source_with(&outcome.values_to_write())?;
        let tuned = Tuned {
            values: self.breed().settings(&winner.genome).to_string(),
            score: shown(winner.all),
            gain: outcome.baseline.map(|own| shown(own.gain)),
            diff: diff(field.subject().source.as_bytes(), &source),
            source: text::of_file(&source),
        };
        Ok((Findings::Tune(tuned), played(&outcome.effort)))
    }
}

impl Work for Search<Evolver> {
    fn job(&mut self) -> &mut dyn Run {
        self
    }

    fn glimpse(&self) -> Option<Glimpse> {
        glimpse(self, |genome| self.breed().code(genome))
    }

    fn findings(&mut self, _: &Field, driver: &Driver) -> Result<(Findings, String)> {
        let outcome = self.finish(driver)?;
        let winner = &outcome.finalists[0];
        let evolved = Evolved {
            score: shown(winner.all),
            unseen: winner.set_aside.map(shown),
            gain: outcome.baseline.map(|own| shown(own.gain)),
            source: text::of_file(&self.breed().source_of_winner(winner, &outcome.effort)),
            curve: curve(self),
        };
        Ok((Findings::Evolve(evolved), played(&outcome.effort)))
    }
}
