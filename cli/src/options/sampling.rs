//! The options that choose which rounds are played.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};
use ferromars_engine::Sharing;
use ferromars_engine::scoring::{Aim, Budget};

use super::MatchOptions;
use crate::failure::usage;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Placements {
    /// Round k is the same in every match
    Shared,
    /// Each opponent has its own, so that luck averages out
    Own,
}

#[derive(Args)]
#[command(next_help_heading = "Matches")]
pub struct PlacementOptions {
    /// `own` plays the match that `score` does under this seed; `shared` deals from the seed itself
    /// [default: shared]
    #[arg(long, value_name = "shared|own", hide_possible_values = true)]
    placements: Option<Placements>,
}

impl PlacementOptions {
    pub fn sharing(&self) -> Sharing {
        match self.placements {
            Some(Placements::Own) => Sharing::PerOpponent,
            _ => Sharing::Shared,
        }
    }
}

#[derive(Args)]
pub struct SamplingOptions {
    /// Sample rounds until every score is within ± M
    #[arg(long, value_name = "M", value_parser = margin, help_heading = "Sampling")]
    margin: Option<f64>,
    /// Sample rounds for this long, such as 30s or 5m; with --margin, for at most this long
    #[arg(long, value_name = "T", value_parser = time, help_heading = "Sampling")]
    time: Option<Duration>,
    /// Whether matches have the same placements [default: own, but shared with --pmars-seed]
    #[arg(long, value_name = "own|shared", help_heading = "Matches")]
    placements: Option<Placements>,
}

impl SamplingOptions {
    pub fn to_aim(&self) -> Aim {
        Aim {
            margin: self.margin,
            budget: self.time.map(Budget::Time),
            ..Aim::default()
        }
    }

    /// Which matches have the same placements. `own` is what that word means for this command.
    pub fn sharing(&self, matches: &MatchOptions, own: Sharing) -> Sharing {
        match (self.placements, matches.pmars_seed) {
            (Some(Placements::Shared), _) | (None, Some(_)) => Sharing::Shared,
            _ => own,
        }
    }

    /// Refuses what a sampled run could not honour.
    pub fn check(&self, aim: Aim, pmars_seed: Option<u32>) -> Result<()> {
        let flags = [
            ("--margin", aim.margin.is_some()),
            ("--time", aim.budget.is_some()),
            ("--until-decided", aim.until_decided),
            ("--rank", aim.rank),
        ];
        let Some((flag, _)) = flags.into_iter().find(|&(_, is_given)| is_given) else {
            return Ok(());
        };
        let obstacle = if pmars_seed.is_some() {
            "--pmars-seed"
        } else if self.placements == Some(Placements::Shared) {
            "--placements shared"
        } else {
            return Ok(());
        };
        Err(usage(format!(
            "{flag} chooses its own placements, so it cannot be used with {obstacle}"
        )))
    }
}

fn margin(text: &str) -> Result<f64, String> {
    match text.parse::<f64>() {
        Ok(margin) if margin.is_finite() && margin >= Aim::LEAST_MARGIN => Ok(margin),
        _ => Err(format!(
            "expected a number from {}; for an exact score, use `--rounds all`",
            Aim::LEAST_MARGIN
        )),
    }
}

fn time(text: &str) -> Result<Duration, &'static str> {
    super::duration(text).ok_or("expected a time with its unit, such as 30s, 5m or 2h")
}
