//! What each warrior did in each round, from the stepping machines.

use bitvec::vec::BitVec;
use ferromars_asm::Warrior;
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Arena, Contest, Error, mars, rvm};

/// One warrior in one round.
#[derive(Clone)]
struct Record {
    death: Option<u64>,
    spawned: u64,
    executed: BitVec,
    written: BitVec,
}

/// For each round and seat: the cycle of death or -1, the processes spawned, and the distinct cells
/// executed and written.
pub fn gather(
    contest: &Contest,
    warriors: &[&Warrior],
    monitor: &dyn Monitor,
) -> Result<Vec<i64>, Error> {
    let blank = |cells| {
        vec![
            Record {
                death: None,
                spawned: 0,
                executed: BitVec::repeat(false, cells),
                written: BitVec::repeat(false, cells)
            };
            warriors.len()
        ]
    };
    let (mut numbers, mut battle) = (Vec::new(), None::<mars::Battle>);
    for round in 0..contest.rounds() {
        let records = match contest.arena() {
            Arena::Mars(mars) => {
                let battle = match &mut battle {
                    Some(battle) => battle,
                    None => battle.insert(mars.battle(warriors, 0)?),
                };
                let records = mars_round(battle, blank(mars.rules().core_size as usize), monitor)?;
                battle.next_round();
                records
            }
            Arena::Rvm(machine) => {
                let stride = machine
                    .rules()
                    .rvms
                    .iter()
                    .map(|rvm| rvm.memory as usize)
                    .max()
                    .unwrap_or(0);
                rvm_game(
                    machine.game(warriors, round)?,
                    stride,
                    blank(stride * machine.rules().rvms.len()),
                    monitor,
                )?
            }
        };
        for Record {
            death,
            spawned,
            executed,
            written,
        } in records
        {
            numbers.extend([
                death.map_or(-1, |cycle| cycle as i64),
                spawned as i64,
                executed.count_ones() as i64,
                written.count_ones() as i64,
            ]);
        }
    }
    Ok(numbers)
}

/// Asks whether to stop at the start of a round, and now and then within it.
fn heed(monitor: &dyn Monitor, steps: u64) -> Result<(), Error> {
    if steps.is_multiple_of(1 << 16) && monitor.is_cancelled() {
        Err(Error::Cancelled)
    } else {
        Ok(())
    }
}

fn mars_round(
    battle: &mut mars::Battle,
    mut records: Vec<Record>,
    monitor: &dyn Monitor,
) -> Result<Vec<Record>, Error> {
    while let Some((mover, _)) = battle.next_process() {
        heed(monitor, battle.steps())?;
        let (cycle, record) = (battle.cycle(), &mut records[mover]);
        battle.step(&mut |event| match event {
            mars::Event::Executed { address, .. } => record.executed.set(address as usize, true),
            mars::Event::Changed { address, .. } | mars::Event::Copied { to: address, .. } => {
                record.written.set(address as usize, true)
            }
            mars::Event::Spawned { .. } => record.spawned += 1,
            _ => {}
        });
        record.death = (!battle.is_alive(mover)).then_some(cycle);
    }
    Ok(records)
}

fn rvm_game(
    mut game: rvm::Game,
    stride: usize,
    mut records: Vec<Record>,
    monitor: &dyn Monitor,
) -> Result<Vec<Record>, Error> {
    while !game.is_over() {
        heed(monitor, game.steps())?;
        let (tick, mut may_kill) = (game.tick(), false);
        game.step(&mut |event| match event {
            rvm::Event::Executed {
                rvm,
                seat,
                address,
                word: Some(_),
                ..
            } => records[seat]
                .executed
                .set(rvm * stride + address as usize, true),
            rvm::Event::Wrote {
                rvm, seat, address, ..
            } => {
                records[seat]
                    .written
                    .set(rvm * stride + address as usize, true);
                may_kill = true;
            }
            rvm::Event::Forked { seat, .. } => {
                records[seat].spawned += 1;
                may_kill = true;
            }
            rvm::Event::Halted { .. } => may_kill = true,
            _ => {}
        });
        // A word that is delivered can bring a player back to life.
        for (seat, record) in records.iter_mut().enumerate().filter(|_| may_kill) {
            record.death = if game.is_alive(seat) {
                None
            } else {
                record.death.or(Some(tick))
            };
        }
    }
    Ok(records)
}
