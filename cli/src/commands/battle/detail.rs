//! The facts of each round, from the stepping machines.

use std::collections::BTreeMap;
use std::ops::Range;

use ferromars_asm::Warrior;
use ferromars_engine::mars::Mars;
use ferromars_engine::rvm::{DCoreWars, Event, Halt, Reason};
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Arena, Contest, Error};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

/// One round. Lists are by seat.
#[derive(Serialize)]
pub struct Game {
    pub positions: Vec<u32>,
    pub cycles: u64,
    pub winner: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "reason_key")]
    pub reason: Option<Reason>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rvms: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub halts: Vec<Halts>,
    #[serde(skip)]
    pub scorers: Vec<bool>,
}

/// How many processes halted, by cause.
#[derive(Clone, Default)]
pub struct Halts(pub BTreeMap<Halt, u64>);

impl Serialize for Halts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(cause, count)| (cause.name(), count)))
    }
}

pub fn reason_name(reason: Reason) -> &'static str {
    match reason {
        Reason::LastAlive => "last_alive",
        Reason::MostCells => "most_cells",
        Reason::EqualCells => "equal_cells",
        Reason::NoSurvivor => "no_survivor",
    }
}

fn reason_key<S: Serializer>(reason: &Option<Reason>, serializer: S) -> Result<S::Ok, S::Error> {
    reason.map(reason_name).serialize(serializer)
}

pub fn play(
    contest: &Contest,
    warriors: &[&Warrior],
    monitor: &dyn Monitor,
) -> Result<Vec<Game>, Error> {
    const MOST_LISTED: usize = 2_000_000;
    let rounds = contest.rounds();
    if rounds as usize * warriors.len() > MOST_LISTED {
        return Err(Error::Rules(format!(
            "--detail lists at most {} rounds of this match",
            MOST_LISTED / warriors.len()
        )));
    }
    let remembers = warriors
        .iter()
        .any(|warrior| contest.machine().remembers(warrior));
    let length = if remembers {
        rounds
    } else {
        rounds.div_ceil(4 * rayon::current_num_threads() as u32)
    };
    let pieces = (0..rounds.div_ceil(length)).into_par_iter().map(|piece| {
        let piece = piece * length..rounds.min((piece + 1) * length);
        match contest.arena() {
            Arena::Mars(mars) => mars_rounds(mars, warriors, piece, monitor),
            Arena::Rvm(rvm) => piece
                .map(|round| rvm_game(rvm, warriors, round, monitor))
                .collect(),
        }
    });
    let pieces: Result<Vec<Vec<_>>, _> = pieces.collect::<Vec<_>>().into_iter().collect();
    Ok(pieces?.into_iter().flatten().collect())
}

fn mars_rounds(
    mars: &Mars,
    warriors: &[&Warrior],
    rounds: Range<u32>,
    monitor: &dyn Monitor,
) -> Result<Vec<Game>, Error> {
    let mut battle = mars.battle(warriors, rounds.start)?;
    let play_round = |_| {
        battle.finish_round(&mut |_| {});
        monitor.advanced(1, battle.steps());
        let scorers: Vec<_> = (0..warriors.len())
            .map(|seat| battle.is_alive(seat))
            .collect();
        let mut survivors = (0..scorers.len()).filter(|&seat| scorers[seat]);
        let game = Game {
            positions: battle.positions().to_vec(),
            cycles: battle.cycle(),
            winner: survivors.next().filter(|_| survivors.next().is_none()),
            first: Some(battle.first_mover()),
            reason: None,
            rvms: Vec::new(),
            cells: Vec::new(),
            halts: Vec::new(),
            scorers,
        };
        battle.next_round();
        game
    };
    Ok(rounds.map(play_round).collect())
}

fn rvm_game(
    rvm: &DCoreWars,
    warriors: &[&Warrior],
    round: u32,
    monitor: &dyn Monitor,
) -> Result<Game, Error> {
    let mut game = rvm.game(warriors, round)?;
    let mut halts = vec![Halts::default(); warriors.len()];
    game.finish(&mut |event| {
        if let Event::Halted { seat, cause, .. } = event {
            *halts[seat].0.entry(cause).or_default() += 1;
        }
    });
    monitor.advanced(1, game.steps());
    let (ending, (rvms, positions)) = (game.ending(), game.starts().iter().copied().unzip());
    Ok(Game {
        positions,
        cycles: game.tick(),
        winner: ending.winner(),
        first: None,
        reason: Some(ending.reason),
        rvms,
        cells: (0..warriors.len()).map(|seat| game.score(seat)).collect(),
        halts,
        scorers: ending.scorers,
    })
}
