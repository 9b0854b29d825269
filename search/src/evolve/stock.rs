//! What an evolution starts from.

use ferromars_asm::mars::Rules;

use super::code::Skeleton;
use super::genome::Genome;
use super::text::{Recipe, Workshop};
use crate::Error;

/// What the islands of an [`Evolver`](super::Evolver) start from.
#[derive(Clone, Debug)]
pub enum Start {
    /// The classic strategies, with constants at random. Where there is room they are built from parts.
    /// On small hills, random code too.
    Skeletons,
    /// Random code.
    Scratch,
    /// These warriors, from [`Evolver::adopt`](super::Evolver::adopt).
    Given(Vec<(String, Genome)>),
}

/// What one island starts from.
#[derive(Clone, Debug)]
pub(super) enum Stock {
    Parts(Recipe),
    Skeleton(Box<Skeleton>),
    Scratch,
    Given(String, Genome),
}

impl Start {
    /// One stock or more, which the islands get in turn.
    pub(super) fn stocks(self, rules: Rules, workshop: &Workshop) -> Result<Vec<Stock>, Error> {
        Ok(match self {
            Self::Skeletons => classic_stocks(rules, workshop),
            Self::Scratch => vec![Stock::Scratch],
            Self::Given(warriors) if warriors.is_empty() => {
                return Err(Error::Usage("there is no warrior to start from".into()));
            }
            Self::Given(warriors) => {
                let stock = |(name, genome)| Stock::Given(name, genome);
                warriors.into_iter().map(stock).collect()
            }
        })
    }
}

fn classic_stocks(rules: Rules, workshop: &Workshop) -> Vec<Stock> {
    // Up to this length, random code is worth an island.
    const SMALL: u32 = 20;
    const FEW_RECIPES: usize = 5;
    // With fewer processes than this, most parts do not work as they were meant to.
    const FEW_PROCESSES: u32 = 64;
    let mut stocks: Vec<_> = workshop.recipes().into_iter().map(Stock::Parts).collect();
    if stocks.len() < FEW_RECIPES || rules.processes < FEW_PROCESSES {
        let skeletons = Skeleton::all(rules).into_iter().map(Box::new);
        stocks.extend(skeletons.map(Stock::Skeleton));
    }
    if rules.length <= SMALL || stocks.is_empty() {
        stocks.push(Stock::Scratch);
    }
    stocks
}
