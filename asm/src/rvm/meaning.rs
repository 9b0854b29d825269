//! DCoreWars in plain words.

use super::assembler::forms::{Form, Shape};
use super::names::{REGISTERS, SYSTEM_CALLS};
use super::{Operation, Word};
use crate::vocabulary::{Role, Term};

/// What each system call puts in `$1`, by its number.
const CALLS: [&str; SYSTEM_CALLS.len()] = [
    "Halts this process.",
    "Gives 32 random bits.",
    "Gives the size of this RVM's memory.",
    "Gives the number of RVMs.",
    "Gives this process's ID.",
    "Gives this player's ID, from 1.",
    "Gives the number of runnable groups on this RVM.",
    "Gives the number of players, dead ones too.",
    "Gives the cells that player $2 owns on this RVM.",
    "Gives 1 if player $2 is runnable on the connected RVM.",
    "Gives the cells that player $2 owns on the connected RVM.",
    "Gives the processes of player $2 on this RVM.",
    "Gives the size of the connected RVM's memory.",
];

pub(crate) fn terms() -> Vec<Term> {
    let mut terms = Vec::new();
    for form in Form::all() {
        let role = if form.mnemonic.starts_with('.') {
            Role::Directive
        } else {
            Role::Instruction
        };
        terms.push(Term::new(form.mnemonic, role, meaning_of(form)).used_as(form.syntax().trim()));
    }
    for (number, name) in REGISTERS.iter().enumerate() {
        let meaning = match number {
            0 => "A register that is always 0.",
            1 => "The register of a system call's number, and of its result.",
            2 => "The register of a system call's argument.",
            _ => "A register.",
        };
        terms.push(
            Term::new(format!("${name}"), Role::Register, meaning).used_as(format!("${number}")),
        );
    }
    for (&name, meaning) in SYSTEM_CALLS.iter().zip(CALLS) {
        terms.push(Term::new(name, Role::Constant, meaning));
    }
    terms
}

fn meaning_of(form: Form) -> &'static str {
    match (form.mnemonic, form.shape) {
        ("nop", _) => "Do nothing.",
        ("move", _) => "Copy a register.",
        ("not", _) => "Flip every bit.",
        ("neg", _) => "Change the sign.",
        ("b", _) => "Branch.",
        ("beqz", _) => "Branch if zero.",
        ("bnez", _) => "Branch unless zero.",
        (_, Shape::Machine(operation, _)) => operation.meaning(),
        (_, Shape::LoadImmediate) => "Put any value in a register.",
        (_, Shape::LoadAddress) => "Put a label's address in a register, wherever the program is.",
        (_, Shape::Compare(comparison)) => match (comparison.is_swapped, comparison.branch) {
            (false, Operation::Bne) => "Branch if less.",
            (true, Operation::Bne) => "Branch if greater.",
            (true, _) => "Branch if less or equal.",
            (false, _) => "Branch if greater or equal.",
        },
        (_, Shape::Words) => "One word for each value.",
        (_, Shape::Space) => "That many words of 0.",
        (_, Shape::Constant) => "Gives a name to a value.",
        (_, Shape::Scratch) => "Chooses the register that comparisons may overwrite.",
    }
}

impl Word {
    /// What it does, in a sentence.
    ///
    /// ```
    /// use ferromars_asm::{Loader, Warrior};
    ///
    /// let assembly = Loader::rvm().assemble(b"up: sw $0, 4($3)\nbne $3, $1, up")?;
    /// let Warrior::Rvm(program) = assembly.warrior else { unreachable!() };
    /// assert_eq!(program.words()[0].describe(), "Store $0 in the cell at $3 + 4, and own that cell.");
    /// assert_eq!(program.words()[1].describe(), "Go 1 back if $3 is not $1.");
    /// # Ok::<(), ferromars_asm::LoadError>(())
    /// ```
    pub fn describe(self) -> String {
        use Operation::*;
        let Some(operation) = self.operation() else {
            return "This is no instruction, so a process that runs it halts.".into();
        };
        let [s, t, d] = [self.rs(), self.rt(), self.rd()].map(|number| format!("${number}"));
        let signed = self.signed();
        let unsigned = self.unsigned();
        let shift = self.shamt();
        let sum = match signed {
            0 => s.clone(),
            1.. => format!("{s} + {signed}"),
            _ => format!("{s} - {}", -signed),
        };
        let go = go_by(signed);
        match operation {
            Sll if self.0 == 0 => "Do nothing.".into(),
            Sll => format!("Set {d} to {t} shifted left by {shift}."),
            Srl => format!("Set {d} to {t} shifted right by {shift}."),
            Sra => format!("Set {d} to {t} shifted right by {shift}, keeping its sign."),
            Sllv => format!("Set {d} to {t} shifted left by {s}."),
            Srlv => format!("Set {d} to {t} shifted right by {s}."),
            Srav => format!("Set {d} to {t} shifted right by {s}, keeping its sign."),
            Add | Addu => format!("Set {d} to {s} + {t}."),
            Sub | Subu => format!("Set {d} to {s} - {t}."),
            And => format!("Set {d} to {s} AND {t}."),
            Or => format!("Set {d} to {s} OR {t}."),
            Xor => format!("Set {d} to {s} XOR {t}."),
            Nor => format!("Set {d} to the complement of {s} OR {t}."),
            Slt => format!("Set {d} to 1 if {s} is less than {t}, or else to 0."),
            Sltu => format!("Set {d} to 1 if {s} is less than {t}, unsigned, or else to 0."),
            Addi | Addiu => format!("Set {t} to {sum}."),
            Slti => format!("Set {t} to 1 if {s} is less than {signed}, or else to 0."),
            Sltiu => format!("Set {t} to 1 if {s} is less than {signed}, unsigned, or else to 0."),
            Andi => format!("Set {t} to {s} AND {unsigned}."),
            Ori => format!("Set {t} to {s} OR {unsigned}."),
            Xori => format!("Set {t} to {s} XOR {unsigned}."),
            Mult => format!("Multiply {s} by {t}, into HI and LO."),
            Divu => format!("Divide {s} by {t}: LO gets the quotient, and HI the remainder."),
            Mfhi => format!("Set {d} to HI."),
            Mflo => format!("Set {d} to LO."),
            Mfpc => format!("Set {s} to the address of the next instruction."),
            Lw => format!("Set {t} to the word at {sum}."),
            Sw => format!("Store {t} in the cell at {sum}, and own that cell."),
            J => format!("{}.", go_by(self.jump_offset())),
            Jr => format!("Go to the address in {s}."),
            Beq if s == t => format!("{go}."),
            Beq => format!("{go} if {s} is {t}."),
            Bne => format!("{go} if {s} is not {t}."),
            Bltz => format!("{go} if {s} is negative."),
            Bgez => format!("{go} unless {s} is negative."),
            Bgtz => format!("{go} if {s} is above 0."),
            Blez => format!("{go} unless {s} is above 0."),
            Frk => format!("Start a process at the address in {t}."),
            Rfrk => format!("Start a process on the connected RVM, at the address in {t}."),
            Open => format!("Connect the socket to the RVM whose number is in {t}."),
            Rsw => format!("Send {s} to the connected RVM, for the address in {t}."),
            Syscall => "Make the system call whose number is in $1.".into(),
            Hlt | Close => operation.meaning().into(),
        }
    }
}

/// An offset counts from the next instruction, but people count from this one.
fn go_by(offset: i32) -> String {
    match offset + 1 {
        0 => "Stay here".into(),
        ahead @ 1.. => format!("Go {ahead} ahead"),
        back => format!("Go {} back", -back),
    }
}
