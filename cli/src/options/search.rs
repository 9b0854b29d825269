//! The options that `tune` and `evolve` share.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use ferromars_engine::scoring::Budget;
use ferromars_search::Plan;

#[derive(Args)]
pub struct SearchOptions {
    /// An opponent, a folder of them or a hill; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    pub against: Vec<PathBuf>,
    /// How many of the best to give, if so many really differ [default: 1, but `tune` lists 3]
    #[arg(long, value_name = "N", value_parser = count())]
    pub keep: Option<usize>,
    /// Save the search in this folder as it goes, and resume the one that is there
    #[arg(long, value_name = "DIR")]
    pub state: Option<PathBuf>,
    /// How many separate populations to start with [default: as many as suit the budget]
    #[arg(long, value_name = "N", value_parser = count())]
    islands: Option<usize>,
}

impl SearchOptions {
    /// A budget of time counts from the command's `start`, and so includes loading the warriors.
    pub fn plan(&self, budget: Budget, usual_keep: usize, start: Instant) -> Plan {
        let mut plan = Plan::new(match budget {
            Budget::Rounds(_) => budget,
            Budget::Time(time) => Budget::Time(time.saturating_sub(start.elapsed())),
        });
        plan.keep = self.keep.unwrap_or(usual_keep);
        plan.islands = self.islands;
        plan
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=Plan::MOST as u64)
}

pub fn budget(text: &str) -> Result<Budget, &'static str> {
    if let Ok(rounds) = text.parse() {
        return Ok(Budget::Rounds(rounds));
    }
    let time = super::duration(text)
        .ok_or("expected a number of rounds, or a time such as 90s, 10m or 2h")?;
    Ok(Budget::Time(time))
}
