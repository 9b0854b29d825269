//! Reads, breakpoints on lines, and the way back to a bomb.

use ferromars_debugger::{Debugger, Goal, Stop};
use ferromars_engine::{Contest, Place, Rounds, Rules, Seed, mars, rvm};

fn alone(rules: Rules, source: &str) -> Debugger {
    let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 1).unwrap();
    let player = contest.loader().assemble(source.as_bytes()).unwrap();
    Debugger::new(contest, vec![player], 0).unwrap()
}

fn redcode(source: &str) -> Debugger {
    alone(Rules::Mars(mars::Rules::default()), source)
}

fn dcorewars(source: &str) -> Debugger {
    alone(
        Rules::Rvm(rvm::RulesBuilder::default().build().unwrap()),
        source,
    )
}

/// Each cell that has been read, from the program's start, with the cycle.
fn reads(debugger: &Debugger) -> Vec<(u32, u32)> {
    let now = debugger.now();
    let start = now.stepper().start(0).address as usize;
    let cells = (0..).zip(&now.spaces()[0][start..]);
    cells
        .map(|(offset, cell)| (offset, cell.read))
        .filter(|&(_, cycle)| cycle > 0)
        .collect()
}

#[test]
fn only_what_an_instruction_uses_counts_as_read() {
    let mut debugger = redcode("mov 10, 20\njmz 1, 30\nadd 40, 50\njmp 1, 60\ndat 70, 80");
    debugger.seek(u64::MAX);
    assert_eq!(reads(&debugger), [(10, 1), (31, 2), (42, 3), (52, 3)]);

    let mut debugger = dcorewars("mfpc $8\nlw $9, 3($8)\nsw $9, 4($8)\nhlt\n.word 1, 2");
    debugger.seek(u64::MAX);
    assert_eq!(reads(&debugger), [(4, 2)]);
}

#[test]
fn a_line_of_several_words_stops_a_run_once() {
    let mut debugger = dcorewars("nop\nli $8, 100000\nhlt");
    debugger.breakpoints.lines.insert((0, 2));
    let mut run = || debugger.run(&mut Goal::RunTo(99), 99);
    assert!(matches!(run(), Stop::Breakpoint(_)));
    assert_eq!(run(), Stop::NoFurther);
}

#[test]
fn a_bomb_s_writer_is_found_behind_a_later_change() {
    let mut debugger = redcode("nop 0\nmov 0, 9\nnop <8\njmp 0");
    let cell = Place::new(0, 10);
    debugger.seek(9);
    debugger.seek_last_write(cell);
    assert_eq!(debugger.now().position(), 2);
    debugger.seek(9);
    debugger.seek_last_replacement(cell);
    assert_eq!(debugger.now().position(), 1);
}
