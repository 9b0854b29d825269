//! What the debugger says of an RVM's process that halts by its own mistake.

use ferromars_debugger::Debugger;
use ferromars_engine::{Contest, Rounds, Rules, Seed, rvm};

fn cause_of_death(source: &str, by_extra_cycles: bool) -> String {
    let rules = rvm::RulesBuilder {
        rvms: Some(2),
        ..rvm::RulesBuilder::default()
    };
    let rules = Rules::Rvm(rules.build().unwrap());
    let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 1).unwrap();
    let program = contest.loader().assemble(source.as_bytes()).unwrap();
    let mut debugger = Debugger::new(contest, vec![program], 0).unwrap();
    for position in 1..10 {
        if by_extra_cycles {
            debugger.extra_cycle(0);
        } else {
            debugger.seek(position);
        }
    }
    let sentence = debugger.explain(debugger.now().last_death().unwrap());
    sentence.split_once(": ").unwrap().1.into()
}

#[test]
fn each_mistake_is_named() {
    for (source, cause) in [
        (
            "rsw $1, $1",
            "`rsw` found the socket empty, since this process has never run `open`.",
        ),
        (
            "open $1\nclose\nrfrk $0",
            "`rfrk` found the socket empty, since the `close` in tick 2.",
        ),
        (
            "open $1\nopen $1",
            "`open` found the socket still open from tick 1, with no `close`.",
        ),
        (
            "lw $1, -4($0)",
            "`lw` used the address -4, but memory is 0 to 8191.",
        ),
        (
            "j -9000",
            "it left memory, which is 0 to 8191, after `j -9000` at 0:4641.",
        ),
        (
            "syscall",
            "`syscall` found 0 in $1, which is the call to halt.",
        ),
        (
            "li $1, 13\nsyscall",
            "`syscall` found 13 in $1, which is no system call.",
        ),
        (
            ".word -1",
            "it ran 0xffffffff, which is no instruction. The cell was loaded with Unknown.",
        ),
    ] {
        assert_eq!(cause_of_death(source, false), cause);
    }
    assert_eq!(
        cause_of_death("li $1, 2\nopen $1\nrsw $1, $1", true),
        "`rsw` found the socket empty, since `open` failed in tick 1: there is no RVM 2."
    );
}
