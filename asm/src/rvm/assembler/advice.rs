//! What to tell someone who knows MIPS or Redcode, or has made a slip.

use super::cursor::Cursor;
use super::forms::Form;
use crate::diagnostic::{Fault, closest};
use crate::rvm::names::{self, REGISTERS};

/// Real mnemonics of other languages. A guess at their spelling would only mislead.
const FOREIGN: [(&[&str], &str); 15] = [
    (
        &["jal", "jalr", "bal", "bgezal", "bltzal"],
        "the RVM has no calls: `la $ra, back`, then `j`, and return by `jr $ra`",
    ),
    (&["lui"], "`li` loads any 32 bits"),
    (&["mul", "multu", "madd"], "use `mult`, and then `mflo`"),
    (&["div"], "use `divu`, and then `mflo`"),
    (&["rem", "remu", "mod"], "use `divu`, and then `mfhi`"),
    (&["subi", "subiu"], "use `addi` with a negative number"),
    (
        &["lb", "lbu", "lh", "lhu", "ld", "sb", "sh", "sd"],
        "memory is in whole words: use `lw` and `sw`",
    ),
    (&["mthi", "mtlo"], "only `mult` and `divu` set HI and LO"),
    (
        &["seq", "sne", "sgt", "sgtu", "sge", "sgeu", "sle", "sleu"],
        "only `slt` and its kin set a register by a comparison",
    ),
    (&["break", "halt", "exit"], "`hlt` ends a process"),
    (
        &["mov"],
        "use `move`; or if this is Redcode, give the file the extension .red",
    ),
    (
        &["jmp", "jump"],
        "use `j`; or if this is Redcode, give the file the extension .red",
    ),
    (
        &["dat", "spl", "djn", "jmz", "jmn", "cmp", "org"],
        "if this is Redcode, give the file the extension .red",
    ),
    (
        &[".text", ".data", ".globl", ".global", ".align", ".end"],
        "a program is one run of words that starts at its first, so leave this line out",
    ),
    (
        &[".eqv", ".set", "equ"],
        "a constant is written `.equ NAME, value`",
    ),
];

/// Whether an unknown word, which `rest` follows, is surely a label without its colon.
pub(super) fn is_label(word: &str, mut rest: Cursor) -> bool {
    rest.skip_blanks();
    let is_alone = rest.at_end() && foreign(word).is_none() && suggestion(word).is_none();
    let precedes_statement = foreign(word).is_none() && Form::named({ rest }.mnemonic()).is_some();
    !word.starts_with('.') && (is_alone || precedes_statement || rest.is_at(":"))
}

/// Adds advice to the fault of an unknown word, which `rest` follows.
pub(super) fn for_mnemonic(fault: Fault, word: &str, mut rest: Cursor) -> Fault {
    if is_label(word, rest) {
        return fault.help(format!("a label ends in a colon: `{word}:`"));
    }
    rest.skip_blanks();
    let is_assignment = rest.is_at("=")
        || rest
            .mnemonic()
            .trim_start_matches('.')
            .eq_ignore_ascii_case("equ");
    match foreign(if is_assignment { "equ" } else { word }) {
        Some(advice) => fault.help(advice),
        None => fault.suggest(suggestion(word)),
    }
}

fn foreign(word: &str) -> Option<&'static str> {
    let is_word = |known: &&str| known.eq_ignore_ascii_case(word);
    let (_, advice) = FOREIGN
        .iter()
        .find(|(words, _)| words.iter().any(is_word))?;
    Some(advice)
}

/// A slip seldom hits the first letter, and `hlt` is no help to someone who wanted a branch.
fn suggestion(word: &str) -> Option<&'static str> {
    let initial = |word: &str| {
        word.trim_start_matches('.')
            .bytes()
            .next()
            .map(|byte| byte.to_ascii_lowercase())
    };
    let known = Form::all().map(|form| form.mnemonic);
    closest(word, known.filter(|known| initial(known) == initial(word)))
}

/// The fault of a line that is not at a register.
pub(super) fn for_register(mut line: Cursor) -> Fault {
    let fault = line.expected("a register from `$0` to `$31`");
    let has_dollar = line.take("$");
    let has_name = line.at_name();
    let name = line.word();
    let meant = match names::register_named(name) {
        Some(_) => Some(name),
        None if has_dollar && has_name => closest(name, REGISTERS),
        None => None,
    };
    fault.suggest(meant.map(|name| format!("${name}")).as_deref())
}

/// Shows how a statement is written, unless the fault has better advice.
pub(super) fn with_form(fault: Fault, form: Option<Form>) -> Fault {
    match form {
        Some(form) if fault.help.is_none() => {
            fault.help(format!("the form is `{}`", form.syntax()))
        }
        _ => fault,
    }
}
