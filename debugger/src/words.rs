//! What happened, in words. All of it is safe to print.

use ferromars_asm::{Assembly, text};
use ferromars_engine::mars::Death as MarsDeath;
use ferromars_engine::rvm::{Halt, Reason};
use ferromars_engine::{Cause, Place};

use crate::{CellHistory, Death, Debugger, Hit, Mistake, SocketUse, Turn, Write};

impl Debugger {
    /// A player's name, cut short if it is long, and with its seat's letter if another has the same.
    pub fn name(&self, seat: usize) -> String {
        let name_of = |player: &Assembly| text::clipped(&text::printable(player.warrior.name()));
        let name = name_of(&self.players[seat]);
        match self.players.iter().filter(|it| name_of(it) == name).count() {
            1 => name,
            _ => format!("{name} ({})", ('A'..='Z').cycle().nth(seat).unwrap_or('A')),
        }
    }

    /// What this machine counts time in: `cycle` or `tick`.
    pub fn time_unit(&self) -> &'static str {
        self.contest().rules().language().time_unit()
    }

    /// An address, with its RVM in front if there are several.
    pub fn place_name(&self, place: Place) -> String {
        if self.now().spaces().len() > 1 {
            format!("{}:{}", place.space, place.address)
        } else {
            place.address.to_string()
        }
    }

    /// Who wins if the round ends now, such as `Imp wins`.
    pub fn verdict(&self) -> String {
        let stepper = self.now().stepper();
        if !(0..stepper.seats()).any(|seat| stepper.is_alive(seat)) {
            return "nobody survives".into();
        }
        match (stepper.winner(), stepper.reason()) {
            (None, None) => "a tie".into(),
            (None, Some(_)) => "a tie on cells".into(),
            (Some(seat), None) => format!("{} wins", self.name(seat)),
            (Some(seat), Some(Reason::MostCells)) => {
                format!("{} wins: most cells", self.name(seat))
            }
            (Some(seat), Some(_)) => format!("{} wins: last alive", self.name(seat)),
        }
    }

    /// Who wrote a cell, and when, such as `written by Dwarf in cycle 6`.
    pub fn provenance(&self, cell: CellHistory) -> String {
        let by = |write: Write| {
            let name = self.name(write.seat.into());
            match write.cycle {
                0 => format!("loaded with {name}"),
                cycle => format!("written by {name} in {} {cycle}", self.time_unit()),
            }
        };
        match (cell.replaced, cell.written) {
            (_, None) => "never written".into(),
            (None, Some(field)) => format!("empty but for a field {}", by(field)),
            (Some(whole), Some(field)) if whole != field => {
                format!("{}, a field {}", by(whole), by(field))
            }
            (Some(whole), Some(_)) => by(whole),
        }
    }

    /// When, where and why a process ended, and who had written that cell. It reads on from the
    /// [name](Self::name) of its warrior.
    pub fn explain(&self, death: &Death) -> String {
        let fate = if death.is_fatal {
            "died"
        } else {
            "lost a process"
        };
        let when = format!("{} {}", self.time_unit(), death.cycle);
        let place = self.place_name(death.place);
        format!("{fate} in {when} at {place}: {}.", self.why(death))
    }

    /// What ended a process, and who had written that cell.
    pub(crate) fn why(&self, death: &Death) -> String {
        let last_address = self.now().spaces()[death.place.space].len() - 1;
        let provenance = self.provenance(death.cell);
        let Some(cause) = death.cause else {
            let whose = match self.now().spaces().len() {
                1 => "its last cell",
                _ => "its last cell on any RVM where it had a process",
            };
            return format!("it lost {whose}, which was {provenance}");
        };
        let after =
            |Turn { place, word }| format!(", after `{word}` at {}", self.place_name(place));
        match death.mistake {
            Some(mistake @ Mistake::NoInstruction(_)) => format!(
                "{}. The cell was {provenance}",
                mistake_in_words(mistake, last_address)
            ),
            Some(mistake) => mistake_in_words(mistake, last_address),
            None if self.now().cell(death.place).is_none() => {
                let after = death.jump.map(after).unwrap_or_default();
                format!("it left memory, which is 0 to {last_address}{after}")
            }
            None => format!("{}. The cell was {provenance}", cause_in_words(cause)),
        }
    }

    /// What stopped a run, such as `a write to 4000`.
    pub fn describe_hit(&self, hit: Hit) -> String {
        let what = match hit {
            Hit::Instruction(_) => "the breakpoint at",
            Hit::Write(_) => "a write to",
            Hit::Death(_) => "a death at",
        };
        format!("{what} {}", self.place_name(hit.place()))
    }
}

fn cause_in_words(cause: Cause) -> &'static str {
    match cause {
        Cause::Mars(MarsDeath::Dat) => "it ran a DAT",
        Cause::Mars(MarsDeath::DivisionByZero) => "it divided by zero",
        Cause::Rvm(Halt::Voluntary) => "it halted itself",
        Cause::Rvm(Halt::UnownedCell) => "it ran into an unowned cell",
        Cause::Rvm(Halt::ForeignCell) => "it ran into another player's cell",
        Cause::Rvm(Halt::OutOfRange) => "it used an address out of range",
        Cause::Rvm(Halt::BadSocket) => "it misused its socket",
        Cause::Rvm(Halt::BadSystemCall) => "it made an unknown system call",
        _ => "it ran an illegal instruction",
    }
}

fn mistake_in_words(mistake: Mistake, last_address: usize) -> String {
    match mistake {
        Mistake::NoNetwork(operation) => format!(
            "`{}` needs a network, which --rvms gives",
            operation.mnemonic()
        ),
        Mistake::NoInstruction(word) => format!("it ran {:#010x}, which is no instruction", word.0),
        Mistake::Address(operation, address) => {
            let mnemonic = operation.mnemonic();
            format!(
                "`{mnemonic}` used the address {}, but memory is 0 to {last_address}",
                address as i32
            )
        }
        Mistake::SystemCall(0) => "`syscall` found 0 in $1, which is the call to halt".into(),
        Mistake::SystemCall(number) => format!(
            "`syscall` found {} in $1, which is no system call",
            number as i32
        ),
        Mistake::Socket(operation, last_use) => {
            let state = match last_use {
                None => "empty, since this process has never run `open`".into(),
                Some(SocketUse::Closed(tick)) => format!("empty, since the `close` in tick {tick}"),
                Some(SocketUse::Opened(tick)) => {
                    format!("still open from tick {tick}, with no `close`")
                }
                Some(SocketUse::Failed(tick, rvm)) => {
                    format!(
                        "empty, since `open` failed in tick {tick}: there is no RVM {}",
                        rvm as i32
                    )
                }
            };
            format!("`{}` found the socket {state}", operation.mnemonic())
        }
    }
}
