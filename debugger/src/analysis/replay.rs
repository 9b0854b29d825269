//! Stepping through a round, to find one warrior's first harm.

use ferromars_asm::Warrior;
use ferromars_engine::{Error, Stepper};

use super::harm::{Damage, Harm, HarmKind, Turn};
use super::in_core::CoreWatch;
use super::in_memory::MemoryWatch;
use super::usage::Usage;
use crate::mistake::words_of;

enum Watch<'a> {
    Core(CoreWatch<'a>),
    Memory(MemoryWatch),
}

/// Plays a round from its start until the `warrior` in a `seat` is first harmed.
///
/// With a `usage`, it plays on to the end, and counts there what runs.
/// Now and then it asks whether it `gives_up` after so many steps.
pub(super) fn first_harm(
    stepper: &mut Stepper,
    seat: usize,
    warrior: &Warrior,
    mut usage: Option<&mut Usage>,
    gives_up: impl Fn(u64) -> bool,
) -> Result<Option<Harm>, Error> {
    const STEPS_PER_CHECK: u64 = 1 << 16;
    let mut watch = match (&*stepper, warrior) {
        (Stepper::Mars(battle), Warrior::Mars(program)) => {
            Watch::Core(CoreWatch::new(battle, seat, program))
        }
        (Stepper::Rvm(game), _) => Watch::Memory(MemoryWatch::new(game, seat, words_of(warrior))),
        _ => return Ok(None),
    };
    let mut harm = None;
    // Should it die unharmed, this is what its last step is taken for.
    let mut last_step = None;
    let mut last_offset = None;
    while let Some((mover, place)) = stepper.next_instruction() {
        let (cycle, position) = (stepper.cycle(), stepper.steps());
        if position % STEPS_PER_CHECK == 0 && gives_up(position) {
            return Err(Error::Cancelled);
        }
        let turn = match (&mut watch, &mut *stepper) {
            (Watch::Core(watch), Stepper::Mars(battle)) => watch.step(battle, mover, place.address),
            (Watch::Memory(watch), Stepper::Rvm(game)) => watch.step(game),
            _ => unreachable!("the watch is for this machine"),
        };
        let Some(Turn { offset, damage }) = turn else {
            continue;
        };
        last_offset = offset.or(last_offset);
        last_step = Some((place, cycle, position));
        harm = harm.or(damage.map(|damage| damage.at(cycle, position)));
        match &mut usage {
            Some(usage) => usage.count(offset, harm.is_none().then_some(cycle)),
            None if harm.is_some() => break,
            None => {}
        }
    }
    if harm.is_some() || stepper.is_alive(seat) {
        return Ok(harm);
    }
    // On the RVM, a program also dies with its last cell.
    let kind = match stepper.process_count(seat) {
        0 => HarmKind::Mistake,
        _ => HarmKind::Overwritten,
    };
    Ok(last_offset
        .zip(last_step)
        .map(|(offset, (place, cycle, position))| {
            let change = None;
            Damage {
                kind,
                offset,
                place,
                change,
            }
            .at(cycle, position)
        }))
}
