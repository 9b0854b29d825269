//! The values that one instruction writes, for a trace.

use ferromars_asm::rvm::Operation;
use ferromars_engine::{Event, Stepper};

use crate::mishap::Intent;

/// Something that an instruction wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// `$3`, `HI` or `LO`; a cell, as `[40]`; or one that a word is sent to, as `[2:40]`.
    pub target: String,
    /// What it now holds: a signed number on the RVM, and an instruction on the MARS.
    pub value: String,
}

impl Written {
    fn number(target: impl Into<String>, value: u32) -> Self {
        Self {
            target: target.into(),
            value: (value as i32).to_string(),
        }
    }
}

/// Takes one step, and gives what its instruction wrote.
pub fn step_with_values(stepper: &mut Stepper) -> Vec<Written> {
    if stepper.as_rvm().is_some() {
        return step_on_rvm(stepper).unwrap_or_default();
    }
    let mut places = Vec::new();
    stepper.step(&mut |event| {
        if let Event::Changed { place, .. } | Event::Replaced { place, .. } = event
            && !places.contains(&place)
        {
            places.push(place);
        }
    });
    let mut written = Vec::new();
    for place in places {
        written.push(Written {
            target: format!("[{}]", place.address),
            value: stepper.disassemble(place),
        });
    }
    written
}

/// A step's events would also have the words that buffers then deliver, so this reads the
/// instruction instead. A process that halts writes nothing.
fn step_on_rvm(stepper: &mut Stepper) -> Option<Vec<Written>> {
    let intent = Intent::all(stepper.as_rvm()?, None).pop();
    let is_sent = intent
        .as_ref()
        .is_some_and(|intent| can_send(stepper, intent));
    stepper.step(&mut |_| {});
    let intent = intent?;
    let Intent {
        word,
        process: before,
        ..
    } = &intent;
    // The process that has just run will be the last to run again.
    let last = stepper.as_rvm()?.rvms()[intent.space]
        .processes(intent.seat)
        .last();
    let after = last.filter(|process| process.pid == before.pid)?;

    let mut written = Vec::new();
    match word.operation()? {
        Operation::Sw => {
            let target = format!("[{}]", intent.address());
            written.push(Written::number(target, before.registers[word.rt()]));
        }
        Operation::Mult | Operation::Divu => {
            written.push(Written::number("HI", after.hi));
            written.push(Written::number("LO", after.lo));
        }
        Operation::Rsw if is_sent => {
            let target = format!("[{}:{}]", before.socket?, before.registers[word.rt()]);
            written.push(Written::number(target, before.registers[word.rs()]));
        }
        _ => {}
    }
    if let Some(register) = word.result_register() {
        written.push(Written::number(
            format!("${register}"),
            after.registers[register],
        ));
    }
    Some(written)
}

/// Whether an `rsw` would get its word into a buffer. Its result cannot say, if that goes to `$0`.
fn can_send(stepper: &Stepper, Intent { process, word, .. }: &Intent) -> bool {
    let Some((game, socket)) = stepper.as_rvm().zip(process.socket) else {
        return false;
    };
    let remote = &game.rvms()[socket];
    let hardware = remote.hardware();
    process.registers[word.rt()] < hardware.memory && remote.buffered() < hardware.buffer as usize
}
