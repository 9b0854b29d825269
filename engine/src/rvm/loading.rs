//! Who is which player in a game, and where each program image goes.

use std::ops::Range;

use ferromars_asm::rvm::{Program, Word};

use super::{LoadMode, Rules};
use crate::Error;
use crate::random::Random;

/// One player's program image and its place.
pub(super) struct Load<'a> {
    pub seat: usize,
    pub words: &'a [Word],
    pub rvm: usize,
    pub address: u32,
}

/// The start of one game, which both forms of the machine share.
pub(super) struct Setup<'a> {
    /// In the order of the players' IDs.
    pub loads: Vec<Load<'a>>,
    /// The game's random stream, after loading.
    pub random: Random,
}

impl<'a> Setup<'a> {
    pub fn new(
        rules: &Rules,
        programs: &[&'a Program],
        seed: u64,
        round: u32,
    ) -> Result<Self, Error> {
        let mut random = Random::new(seed.wrapping_add(u64::from(round) << 32));
        let mut loads: Vec<Load> = Vec::with_capacity(programs.len());
        for player in 0..programs.len() {
            let seat = (round as usize % programs.len() + player) % programs.len();
            let words = programs[seat].words();
            let rvm = match rules.load {
                LoadMode::Together => 0,
                LoadMode::Apart => player,
                LoadMode::Scattered => random.below(rules.rvms.len() as u32) as usize,
            };
            let starts = free_starts(&loads, rvm, rules.rvms[rvm].memory, words.len() as u32);
            let count: u32 = starts.iter().map(|run| run.end - run.start).sum();
            let Some(address) = starts
                .into_iter()
                .flatten()
                .nth(random.below(count) as usize)
            else {
                let reason = format!(
                    "its {} words find no room on RVM {rvm} in game {}",
                    words.len(),
                    u64::from(round) + 1
                );
                return Err(Error::Warrior {
                    index: seat,
                    reason,
                });
            };
            loads.push(Load {
                seat,
                words,
                rvm,
                address,
            });
        }
        Ok(Self { loads, random })
    }
}

/// The addresses, ascending, at which `length` words would cover only unowned cells.
fn free_starts(loads: &[Load], rvm: usize, memory: u32, length: u32) -> Vec<Range<u32>> {
    let here = loads.iter().filter(|load| load.rvm == rvm);
    let mut taken: Vec<_> = here
        .map(|load| (load.address, load.address + load.words.len() as u32))
        .collect();
    taken.sort_unstable();
    taken.push((memory, memory));
    let mut free_from = 0;
    let before = |(start, end): (u32, u32)| {
        std::mem::replace(&mut free_from, end)..(start + 1).saturating_sub(length)
    };
    taken
        .into_iter()
        .map(before)
        .filter(|run| !run.is_empty())
        .collect()
}
