//! The fast engine against the stepping machine, on random programs and rules.

use std::cell::RefCell;

use ferromars_asm::mars::{Instruction, Mode, Modifier, Opcode, RulesBuilder};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use super::kind::Kind;
use super::*;
use crate::mars::placement::Dealer;
use crate::mars::referee::Referee;
use crate::mars::{Battle, Placement, any_has};

const ROUNDS: usize = if cfg!(miri) { 2 } else { 6 };
const GENERATES_CODE: bool = cfg!(generates_code);

/// Rules, programs and a seed.
type Case = (Rules, Vec<Program>, u64);

fn instruction(size: u32) -> impl Strategy<Value = Instruction> {
    let lively = [
        Opcode::Mov,
        Opcode::Mov,
        Opcode::Spl,
        Opcode::Jmp,
        Opcode::Djn,
    ];
    let opcode = prop_oneof![select(Opcode::ALL), select(lively.to_vec())];
    let modifier = prop_oneof![2 => select(Modifier::ALL), 1 => Just(Modifier::I)];
    let field = || prop_oneof![3 => (0..7u32).prop_map(move |near| (near + 3 * size - 3) % size), 1 => 0..size];
    (
        opcode,
        modifier,
        select(Mode::ALL),
        select(Mode::ALL),
        field(),
        field(),
    )
        .prop_map(|(opcode, modifier, a_mode, b_mode, a, b)| Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            a,
            b,
        })
}

fn program(size: u32, length: u32) -> impl Strategy<Value = Program> {
    let code = prop::collection::vec(instruction(size), 0..=length as usize);
    (code, any::<bool>(), 0..8u32, prop::option::of(0..2i64)).prop_map(
        move |(mut code, spawns, start, pin)| {
            // Most random programs die at once, unless something keeps feeding them processes.
            if let Some(first) = code.first_mut().filter(|_| spawns) {
                *first = Instruction {
                    opcode: Opcode::Spl,
                    a_mode: Mode::Immediate,
                    ..*first
                };
            }
            Program::new(size, code, start.saturating_sub(6) % size)
                .unwrap()
                .with_pin(pin)
        },
    )
}

fn random_match() -> impl Strategy<Value = Case> {
    let mut sizes = vec![1u32, 2, 5, 16, 30, 64, 101];
    let mut cycles = vec![1u64, 7, 100];
    // Miri is a thousand times slower.
    if !cfg!(miri) {
        sizes.extend([800, 8000, 21845, 21846, 65533, 65535, 65536, 80_000]);
        cycles.extend([1500, 5000]);
    }
    let seats = select(vec![1u32, 2, 2, 2, 2, 2, 3, 5, 21]);
    let processes = select(vec![1u32, 2, 8, 80, 8000]);
    let limit = || prop::option::weighted(0.2, any::<Index>());
    let settings = (
        select(sizes),
        seats,
        select(cycles),
        processes,
        limit(),
        limit(),
    );
    settings.prop_flat_map(|(size, seats, cycles, processes, reads, writes)| {
        let seats = seats.min(size);
        let mut rules = RulesBuilder {
            core_size: Some(size),
            length: Some((size / seats).min(8)),
            cycles: Some(cycles),
            processes: Some(processes),
            ..RulesBuilder::default()
        };
        let divisors: Vec<_> = (1..=size).filter(|limit| size % limit == 0).collect();
        rules.read_limit = reads.map(|choice| *choice.get(&divisors));
        rules.write_limit = writes.map(|choice| *choice.get(&divisors));
        let rules = rules.build(Rules::default()).unwrap();
        let programs = prop::collection::vec(program(size, rules.length), seats as usize);
        (Just(rules), programs, any::<u64>())
    })
}

fn core_of(workspace: &Workspace) -> Vec<Instruction> {
    let unpack = |address: usize| {
        let cell = workspace.runner.core.cell(address);
        let Kind {
            opcode,
            modifier,
            a_mode,
            b_mode,
        } = workspace.runner.kinds[cell.kind];
        let [a, b] = cell.fields;
        Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            a,
            b,
        }
    };
    (0..workspace.runner.rules.core_size as usize)
        .map(unpack)
        .collect()
}

/// Checks every cell and queue against the stepping machine's.
fn check_state(workspace: &Workspace, battle: &Battle) -> Result<(), TestCaseError> {
    prop_assert!(core_of(workspace) == battle.core());
    let Runner {
        rules,
        queues,
        programs,
        ..
    } = &workspace.runner;
    for seat in 0..programs.len() {
        let addresses = queues.processes(seat).map(|at| at % rules.core_size);
        prop_assert!(battle.processes(seat).eq(addresses));
    }
    Ok(())
}

fn check_pspace(runner: &Runner, battle: &Battle) -> Result<(), TestCaseError> {
    for seat in 0..runner.programs.len() {
        let cells = (0..runner.rules.pspace).map(|cell| runner.pspace.load(seat, cell));
        prop_assert!(battle.pspace(seat).eq(cells));
    }
    Ok(())
}

/// Plays a match on one engine beside the stepping machine. Gives, for each round, whether
/// generated code played it.
fn compare(
    workspace: &mut Workspace,
    engine: Engine,
    (rules, programs, seed): &Case,
    early_ties: bool,
) -> Result<Vec<bool>, TestCaseError> {
    let programs: Vec<_> = programs.iter().collect();
    let mut dealer = Dealer::new(Placement::Shuffled(*seed), rules, &programs);
    let mut battle = Battle::new(*rules, &programs, dealer.clone());
    // The promise of endless rounds makes `Auto` compile within one, however short that is.
    workspace.begin_match(rules, &programs, Recording::default(), engine, usize::MAX);
    workspace.runner.early_ties &= early_ties;
    let mut was_generated = Vec::new();
    for _ in 0..ROUNDS {
        battle.finish_round(&mut |_| {});
        workspace.begin_round(dealer.deal());
        workspace
            .run(None, &mut CancelCheck::new(&|| false))
            .unwrap();
        was_generated.push(!workspace.is_portable);

        prop_assert_eq!(workspace.round().steps(), battle.steps(), "{:?}", engine);
        for seat in 0..programs.len() {
            prop_assert_eq!(
                workspace.round().is_alive(seat),
                battle.is_alive(seat),
                "{:?}",
                engine
            );
        }
        if !early_ties {
            prop_assert_eq!(
                workspace.round().instructions(),
                battle.steps(),
                "{:?}",
                engine
            );
            check_state(workspace, &battle)?;
        }
        if !early_ties || any_has(&programs, Opcode::Ldp) {
            check_pspace(&workspace.runner, &battle)?;
        }
        battle.next_round();
    }
    Ok(was_generated)
}

/// One workspace plays every case, so that nothing of one match may reach the next.
fn for_all_cases(check: impl Fn(&mut Workspace, &Case) -> Result<(), TestCaseError>) {
    let usual = if cfg!(miri) { 20 } else { 1500 };
    let config = ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(usual, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(94),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let workspace = RefCell::new(Workspace::default());
    let check = |case| check(&mut workspace.borrow_mut(), &case);
    TestRunner::new(config).run(&random_match(), check).unwrap();
}

fn compare_all_engines(early_ties: bool) {
    let switches = RefCell::new(0);
    for_all_cases(|workspace, case| {
        // It goes first, while no code for these rules is ready.
        let auto = compare(workspace, Engine::Auto, case, early_ties)?;
        prop_assert!(auto[1..] == [GENERATES_CODE; ROUNDS - 1]);
        *switches.borrow_mut() += usize::from(auto[1] && !auto[0]);

        for prefers_tests in [false, true] {
            workspace.portable.prefers_tests = prefers_tests;
            let portable = compare(workspace, Engine::Table, case, early_ties)?;
            prop_assert_eq!(portable, [false; ROUNDS]);
        }
        for engine in [Engine::Threaded, Engine::Native] {
            let generated = compare(workspace, engine, case, early_ties)?;
            prop_assert_eq!(generated, [GENERATES_CODE; ROUNDS]);
        }
        Ok(())
    });
    assert_eq!(super::generates_code(), GENERATES_CODE);
    // These switched to generated code in mid-match, with p-space already written.
    assert!(!GENERATES_CODE || switches.into_inner() > 100);
}

#[test]
fn records_agree() {
    for_all_cases(|workspace, (rules, programs, seed)| {
        let programs: Vec<_> = programs.iter().collect();
        let cancel = &mut CancelCheck::new(&|| false);
        let recording = Recording {
            counts_activity: seed & 1 == 0,
            plays_on: seed & 2 == 0,
        };
        let engine = [Engine::Table, Engine::Threaded, Engine::Native][(seed >> 2) as usize % 3];
        let mut dealer = Dealer::new(Placement::Shuffled(*seed), rules, &programs);
        let mut battle = Battle::new(*rules, &programs, dealer.clone());
        workspace.begin_match(rules, &programs, recording, engine, ROUNDS);
        for _ in 0..ROUNDS {
            let deal = dealer.deal();
            let expected = battle.record(deal, recording, cancel);
            prop_assert_eq!(workspace.record(deal, cancel), expected, "{:?}", recording);
            prop_assert_eq!(workspace.round().steps(), battle.steps());
        }
        Ok(())
    });
}

#[test]
fn core_queues_and_pspace_agree() {
    compare_all_engines(false);
}

#[test]
fn results_agree_with_early_ties() {
    compare_all_engines(true);
}

#[test]
#[should_panic(expected = "instruction.a < core_size")]
fn a_field_outside_the_core_is_stopped_at_the_door() {
    let far = Instruction {
        a: 8000,
        ..Instruction::EMPTY
    };
    let program = Program::new(8001, vec![far], 0).unwrap();
    let recording = Recording::default();
    Workspace::default().begin_match(&Rules::default(), &[&program], recording, Engine::Table, 1);
}
