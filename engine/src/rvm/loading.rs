//! Who is which player in a game, and where each program image goes.

use std::ops::Range;

use ferromars_asm::rvm::{Program, Word};

use super::{LoadMode, Rules};
use crate::round::random::Random;
use crate::{Deal, Error, round::spread};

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
    /// Game number `round` of a match, with each program at a random free address.
    pub fn drawn(
        rules: &Rules,
        programs: &[&'a Program],
        seed: u64,
        round: u32,
    ) -> Result<Self, Error> {
        Self::load(rules, programs, seed, round, |_, _, drawn| drawn)
    }

    /// As [`Self::drawn`], with the first seat's addresses [spread] evenly from game to game.
    pub fn spread(
        rules: &Rules,
        programs: &[&'a Program],
        seed: u64,
        round: u32,
    ) -> Result<Self, Error> {
        spread::check_is_duel(programs.len())?;
        let choose = |seat, count, drawn| match seat {
            0 => spread::position(seed, round, count),
            _ => drawn,
        };
        Self::load(rules, programs, seed, round, choose)
    }

    /// `choose` is given a seat, the number of its free addresses and a random choice among them,
    /// and makes the choice that is used.
    fn load(
        rules: &Rules,
        programs: &[&'a Program],
        seed: u64,
        round: u32,
        choose: impl Fn(usize, u32, u32) -> u32,
    ) -> Result<Self, Error> {
        let mut random = stream(seed, round);
        let mut loads: Vec<Load> = Vec::with_capacity(programs.len());
        for (player, seat) in seats_from(round as usize, programs.len()).enumerate() {
            let words = programs[seat].words();
            let rvm = match rules.load {
                LoadMode::Together => 0,
                LoadMode::Apart => player,
                LoadMode::Scattered => random.below(rules.rvms.len() as u32) as usize,
            };
            let starts = free_starts(&loads, rvm, rules.rvms[rvm].memory, words.len() as u32);
            let count: u32 = starts.iter().map(|run| run.end - run.start).sum();
            let choice = choose(seat, count, random.below(count)) as usize;
            let Some(address) = starts.into_iter().flatten().nth(choice) else {
                let game = u64::from(round) + 1;
                let reason = format!(
                    "its {} words find no room on RVM {rvm} in game {game}",
                    words.len()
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

    /// A game with each program where `deal` says. Its random stream is that of game `round`.
    pub fn given(
        rules: &Rules,
        programs: &[&'a Program],
        seed: u64,
        round: u32,
        deal: &Deal,
    ) -> Result<Self, Error> {
        let lengths: Vec<_> = programs
            .iter()
            .map(|program| program.words().len())
            .collect();
        let sizes: Vec<_> = rules.rvms.iter().map(|rvm| rvm.memory).collect();
        deal.check(&lengths, &sizes, false)?;
        let load = |seat: usize| Load {
            seat,
            words: programs[seat].words(),
            rvm: deal.rvm(seat),
            address: deal.positions[seat],
        };
        Ok(Self {
            loads: seats_from(deal.first_mover, programs.len())
                .map(load)
                .collect(),
            random: stream(seed, round),
        })
    }
}

/// The addresses, ascending, at which `length` words would cover only unowned cells.
fn free_starts(loads: &[Load], rvm: usize, memory: u32, length: u32) -> Vec<Range<u32>> {
    let mut taken = Vec::new();
    for load in loads.iter().filter(|load| load.rvm == rvm) {
        taken.push(load.address..load.address + load.words.len() as u32);
    }
    taken.sort_unstable_by_key(|cells| cells.start);
    taken.push(memory..memory);

    let mut starts = Vec::new();
    let mut free_from = 0;
    for cells in taken {
        if free_from + length <= cells.start {
            starts.push(free_from..cells.start - length + 1);
        }
        free_from = cells.end;
    }
    starts
}

fn stream(seed: u64, round: u32) -> Random {
    Random::new(seed.wrapping_add(u64::from(round) << 32))
}

/// The seats in the order of their players' IDs, when seat `first`, modulo `count`, is player 1.
fn seats_from(first: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |player| (first % count + player) % count)
}
