//! Which steps a trace shows.

use std::ops::RangeInclusive;

use anyhow::Result;
use ferromars_asm::Assembly;
use ferromars_debugger::Label;

use crate::failure::usage;

#[derive(clap::Args)]
#[command(next_help_heading = "Trace")]
pub struct Filter {
    /// Only the steps of this warrior, numbered from 0 as the trace shows them
    #[arg(long, value_name = "N", requires = "trace")]
    warrior: Option<usize>,
    /// Only these cycles, or ticks: N, LO..HI, LO.. or ..HI
    #[arg(long, value_name = "CYCLES", value_parser = span, requires = "trace")]
    during: Option<RangeInclusive<u64>>,
    /// Only these addresses, or the copies of the code from a label to the next; may be repeated
    #[arg(long, value_name = "ADDRESSES|LABEL", requires = "trace")]
    at: Vec<String>,
}

fn span(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, open: u64| {
        if text.is_empty() {
            Some(open)
        } else {
            text.parse().ok()
        }
    };
    match (end(low, 0), end(high, u64::MAX)) {
        (Some(low), Some(high)) if low <= high && !text.is_empty() => Ok(low..=high),
        _ => Err("expected N, LO..HI, LO.. or ..HI, with LO at most HI"),
    }
}

impl Filter {
    /// Refuses what could match nothing.
    pub fn check(&self, players: &[Assembly]) -> Result<()> {
        if let Some(seat) = self.warrior.filter(|&seat| seat >= players.len()) {
            let last = players.len() - 1;
            return Err(usage(format!(
                "--warrior {seat}: the warriors are 0 to {last}"
            )));
        }
        let is_label = |name: &String| {
            players
                .iter()
                .any(|player| player.map.labels.contains_key(name))
        };
        match self
            .at
            .iter()
            .find(|&at| span(at).is_err() && !is_label(at))
        {
            Some(at) => Err(usage(format!(
                "--at {at}: that is neither some addresses nor a label"
            ))),
            None => Ok(()),
        }
    }

    pub fn is_past(&self, cycle: u64) -> bool {
        self.during
            .as_ref()
            .is_some_and(|cycles| cycle > *cycles.end())
    }

    pub fn shows(&self, seat: usize, cycle: u64, address: u32, label: Option<Label>) -> bool {
        let is_at = |at: &String| match span(at) {
            Ok(addresses) => addresses.contains(&address.into()),
            Err(_) => label.is_some_and(|label| label.name == at),
        };
        self.warrior.is_none_or(|wanted| wanted == seat)
            && self
                .during
                .as_ref()
                .is_none_or(|cycles| cycles.contains(&cycle))
            && (self.at.is_empty() || self.at.iter().any(is_at))
    }
}
