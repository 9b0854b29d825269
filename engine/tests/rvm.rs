//! The stepping RVM, against values worked out from its rules.

use ferromars_asm::{Loader, Warrior};
use ferromars_engine::Error;
use ferromars_engine::rvm::{DCoreWars, Event, Game, Halt, LoadMode, Reason, RulesBuilder};

/// In sources, `;` separates lines.
fn try_game(
    sources: &[&str],
    round: u32,
    change: impl FnOnce(&mut RulesBuilder),
) -> Result<Game, Error> {
    let mut rules = RulesBuilder {
        ticks: Some(40),
        ..RulesBuilder::default()
    };
    change(&mut rules);
    let assemble = |source: &&str| {
        Loader::rvm()
            .assemble(source.replace(';', "\n").as_bytes())
            .unwrap()
            .warrior
    };
    let warriors: Vec<Warrior> = sources.iter().map(assemble).collect();
    DCoreWars::new(rules.build()?, 1)?.game(&warriors.iter().collect::<Vec<_>>(), round)
}

fn finished(sources: &[&str], change: impl FnOnce(&mut RulesBuilder)) -> (Game, Vec<Event>) {
    let mut game = try_game(sources, 0, change).unwrap();
    let mut events = Vec::new();
    game.finish(&mut |event| events.push(event));
    (game, events)
}

fn network(rules: &mut RulesBuilder) {
    rules.rvms = Some(2);
    rules.memory = vec![100, 50];
    rules.speed = vec![1, 20];
    rules.buffer = vec![2];
}

/// `$1` after `source`, played beside a player of two words.
fn result(source: &str, change: impl FnOnce(&mut RulesBuilder)) -> i32 {
    let (game, _) = finished(&[&format!("{source};j -1"), "nop;j -1"], change);
    game.rvms()[0].processes(0).next().unwrap().registers[1] as i32
}

#[test]
fn arithmetic() {
    for (source, expected) in [
        ("sll $1 $2 2", -28),
        ("srl $1 $2 28", 15),
        ("sra $1 $2 1", -4),
        ("sllv $1 $3 $3", 35 << 3),
        ("srlv $1 $2 $2", 127),
        ("srav $1 $2 $3", -1),
        ("subu $1 $2 $3", -42),
        ("nor $1 $2 $3", 4),
        ("slt $1 $2 $3", 1),
        ("sltu $1 $2 $3", 0),
        ("slti $1 $3 -1", 0),
        ("sltiu $1 $3 -1", 1),
        ("andi $1 $2 65535", 65529),
        ("xori $1 $2 1", -8),
        ("mult $2 $3;mfhi $1", -1),
        ("mult $2 $3;mflo $1", -245),
        ("divu $2 $3;mfhi $1", 4),
        ("divu $2 $3;mflo $1", 122_713_351),
        ("mult $2 $3;divu $2 $0;mflo $1", 0),
        ("addi $0 $0 5;add $1 $0 $0", 0),
        (
            "bltz $2 1;addi $1 $1 1;bgez $2 1;addi $1 $1 2;blez $0 1;addi $1 $1 4;bgtz $0 1;addi $1 $1 8",
            10,
        ),
        ("mfpc $4;lw $1 -3($4)", 0x2002_fff9),
        // It overwrites its own next instruction with its first.
        (
            "mfpc $4;lw $5 -3($4);addi $2 $0 0;sw $5 3($4);hlt;add $1 $2 $0",
            -7,
        ),
    ] {
        assert_eq!(
            result(&format!("addi $2 $0 -7;addi $3 $0 35;{source}"), |_| {}),
            expected,
            "{source}"
        );
    }
}

#[test]
fn system_calls() {
    let call = |id, argument| format!("addi $1 $0 {id};addi $2 $0 {argument};syscall");
    for (id, argument, alone, unconnected, connected) in [
        (2, 0, 8192, 100, 100),
        (3, 0, 1, 2, 2),
        (4, 0, 1, 1, 1),
        (5, 0, 1, 1, 1),
        (6, 0, 2, 2, 2),
        (7, 0, 2, 2, 2),
        (8, 2, 2, 2, 2),
        (8, 3, 0, 0, 0),
        (9, 2, 9, 0, 1),
        (10, 2, 10, 0, 2),
        (11, 2, 1, 1, 1),
        (11, 0, 0, 0, 0),
        (12, 0, 12, 0, 100),
    ] {
        let source = call(id, argument);
        let found = (
            result(&source, |_| {}),
            result(&source, network),
            result(&format!("open $0;{source}"), network),
        );
        assert_eq!(found, (alone, unconnected, connected), "call {id}");
    }
}

#[test]
fn illegal_operations_halt() {
    for (source, distributed, expected) in [
        ("hlt", false, Halt::Voluntary),
        ("syscall", false, Halt::Voluntary),
        ("nop", false, Halt::UnownedCell),
        ("lw $1 -1($0)", false, Halt::OutOfRange),
        ("sw $1 8192($0)", false, Halt::OutOfRange),
        ("j -9000", false, Halt::OutOfRange),
        (".word 1", false, Halt::IllegalInstruction),
        ("close", false, Halt::IllegalInstruction),
        ("addi $1 $0 13;syscall", false, Halt::BadSystemCall),
        ("rsw $1 $1", true, Halt::BadSocket),
        ("addi $1 $0 2;open $1;rfrk $1", true, Halt::BadSocket),
        ("open $0;open $0", true, Halt::BadSocket),
    ] {
        let (game, events) = finished(&[source], |rules| rules.rvms = distributed.then_some(2));
        assert!(
            matches!(events.last(), Some(&Event::Halted { cause, .. }) if cause == expected),
            "{source}"
        );
        assert_eq!(game.ending().reason, Reason::NoSurvivor);
    }
    let (_, events) = finished(&["j -1", "j 0"], |rules| rules.memory = vec![2]);
    assert!(matches!(
        events.last(),
        Some(Event::Halted {
            seat: 1,
            cause: Halt::ForeignCell,
            ..
        })
    ));
}

#[test]
fn a_child_joins_the_end_of_the_creation_order() {
    let (_, events) = finished(
        &["mfpc $1;addi $1 $1 5;frk $1;frk $1;frk $1;nop;j -1"],
        |rules| rules.processes = Some(3),
    );
    let pids = events.iter().filter_map(|event| {
        if let Event::Executed { pid, .. } = event {
            Some(*pid)
        } else {
            None
        }
    });
    assert_eq!(
        pids.take(11).collect::<Vec<_>>(),
        [1, 1, 1, 2, 1, 2, 3, 1, 2, 3, 1]
    );
}

#[test]
fn words_wait_in_a_buffer_and_arrive_before_the_child_runs() {
    let send =
        |address| format!("addi $3 $0 {address};lw $5 0($4);rsw $5 $3;add $1 $1 $1;add $1 $1 $5");
    let source = format!(
        "j 2;nop;j -1;mfpc $4;addi $4 $4 -2;addi $2 $0 1;open $2;{};{};{};{};addi $3 $0 7;rfrk $3",
        send(50),
        send(7),
        send(8),
        send(9)
    );
    let slow = |rules: &mut RulesBuilder| {
        network(rules);
        rules.speed = vec![1, 40];
    };
    // Out of range, sent, sent, and the buffer is full.
    assert_eq!(result(&source, slow), 0b0110);
    let (game, _) = finished(&[&format!("{source};hlt")], slow);
    // Nothing was runnable while the words waited, so the game ended before they arrived.
    assert_eq!(
        (
            game.ending().reason,
            game.rvms()[1].buffered(),
            game.rvms()[1].process_count(0)
        ),
        (Reason::NoSurvivor, 2, 1)
    );
    let (game, _) = finished(&[&format!("{source};j -1")], slow);
    let child = game.rvms()[1].processes(0).next().unwrap();
    assert_eq!((child.pid, child.pc, game.rvms()[1].score(0)), (2, 7, 2));
}

#[test]
fn endings() {
    for (sources, reason, scorers, tick) in [
        (
            &["j -1", "nop;nop;hlt"][..],
            Reason::LastAlive,
            &[true, false][..],
            3,
        ),
        (&["j -1", "j -1;nop"], Reason::MostCells, &[false, true], 40),
        (
            &["j -1;nop", "j -1", "j -1;nop", "hlt;nop;nop"],
            Reason::EqualCells,
            &[true, false, true, false],
            40,
        ),
        (&["hlt", "hlt"], Reason::LastAlive, &[false, true], 1),
    ] {
        let (game, _) = finished(sources, |_| {});
        assert_eq!(
            (
                game.ending().reason,
                &game.ending().scorers[..],
                game.tick()
            ),
            (reason, scorers, tick)
        );
    }
    // On a network, survivors are counted only after the whole tick.
    let (game, _) = finished(&["hlt", "hlt"], network);
    assert_eq!(
        (game.ending().winner(), game.ending().scorers),
        (None, vec![true, true])
    );
}

#[test]
fn loading() {
    let apart =
        |rules: &mut RulesBuilder| (rules.rvms, rules.load) = (Some(3), Some(LoadMode::Apart));
    let game = try_game(&["hlt"; 3], 1, apart).unwrap();
    assert_eq!(
        game.starts()
            .iter()
            .map(|start| start.0)
            .collect::<Vec<_>>(),
        [2, 0, 1]
    );
    assert_eq!([0, 1, 2].map(|seat| game.player_id(seat)), [3, 1, 2]);
    assert!(try_game(&["hlt"; 4], 0, apart).is_err());
    // Seed 1 first draws 0x910a2dec, and there are 8192 places.
    assert_eq!(
        try_game(&["hlt"], 0, |_| {}).unwrap().starts(),
        [(0, 0x910a_2dec >> 19)]
    );
    let crowded = try_game(&["nop;nop", "nop;nop"], 0, |rules| rules.memory = vec![3]);
    assert!(matches!(crowded, Err(Error::Warrior { index: 1, .. })));
}
