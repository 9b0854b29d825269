//! The values that one instruction writes, for a trace.

use ferromars_asm::rvm::Operation;
use ferromars_engine::{Event, Stepper, rvm};

use crate::mistake::Intent;

/// Something that an instruction wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    let Stepper::Rvm(game) = stepper else {
        return None;
    };
    let intent = Intent::all(game, None).pop();
    let mut written = Vec::new();
    game.step(&mut |event| {
        if let rvm::Event::Sent { rvm, address, word } = event {
            written.push(Written::number(format!("[{rvm}:{address}]"), word.0));
        }
    });
    let intent = intent?;
    let Intent {
        word,
        process: before,
        ..
    } = &intent;
    let after = intent.process_in(game)?;

    match word.operation()? {
        Operation::Sw => {
            let target = format!("[{}]", intent.address());
            written.push(Written::number(target, before.registers[word.rt()]));
        }
        Operation::Mult | Operation::Divu => {
            written.push(Written::number("HI", after.hi));
            written.push(Written::number("LO", after.lo));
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
