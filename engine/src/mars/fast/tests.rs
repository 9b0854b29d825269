//! The fast engine against the stepping machine, on random programs and rules.

use ferromars_asm::mars::{Instruction, Mode, Modifier, Opcode, RulesBuilder};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::mars::placement::Dealer;
use crate::mars::{Battle, Placement};

const ROUNDS: usize = 6;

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

fn random_match() -> impl Strategy<Value = (Rules, Vec<Program>, u64)> {
    let sizes = select(vec![
        2u32, 5, 16, 30, 64, 101, 800, 8000, 21845, 21846, 65533, 65535,
    ]);
    let limits = (
        select(vec![1u64, 7, 100, 1500, 5000]),
        select(vec![1u32, 2, 8, 80, 8000]),
    );
    (sizes, select(vec![2u32, 2, 2, 2, 3, 5]), limits).prop_flat_map(
        |(size, count, (cycles, processes))| {
            let count = count.min(size);
            let mut rules = RulesBuilder::default();
            (rules.core_size, rules.length) = (Some(size), Some((size / count).min(8)));
            (rules.cycles, rules.processes) = (Some(cycles), Some(processes));
            let rules = rules.build(Rules::default()).unwrap();
            (
                Just(rules),
                prop::collection::vec(program(size, rules.length), count as usize),
                any::<u64>(),
            )
        },
    )
}

/// Plays a round, and gives the instructions executed and the core that they leave.
fn play(
    fast: &mut Match,
    engine: Engine,
    deal: &Deal,
    survivors: &mut [bool],
) -> (u64, Vec<Instruction>) {
    let executed = fast
        .play(deal, survivors, &mut Lookout::new(&|| false))
        .unwrap();
    let executor: &dyn Executor = match engine {
        #[cfg(all(target_arch = "x86_64", unix))]
        Engine::Native if survivors.len() == 2 && fast.referee.rules.core_size <= 65533 => {
            fast.compiler.native.as_ref().unwrap()
        }
        _ => &fast.table,
    };
    let unpack = |Cell { fields, kind }| {
        let (
            kind::Kind {
                opcode,
                modifier,
                a_mode,
                b_mode,
            },
            [a, b],
        ) = (fast.referee.kinds[kind], fields.map(u32::from));
        Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            a,
            b,
        }
    };
    (
        executed,
        (0..fast.referee.rules.core_size as usize)
            .map(|address| unpack(executor.cell(address)))
            .collect(),
    )
}

fn compare(
    rules: Rules,
    programs: &[Program],
    seed: u64,
    early_ties: bool,
) -> Result<(), TestCaseError> {
    let programs: Vec<_> = programs.iter().collect();
    let mut dealer = Dealer::new(Placement::Shuffled(seed), &rules, &programs);
    let mut battle = Battle::new(rules, &programs, dealer.clone());
    let mut matches = [Engine::Table, Engine::Native]
        .map(|engine| (engine, Match::new(&rules, &programs, engine, ROUNDS)));
    let mut survivors = vec![false; programs.len()];
    for _ in 0..ROUNDS {
        let deal = dealer.deal();
        battle.finish_round(&mut |_| {});
        for (engine, fast) in &mut matches {
            fast.referee.early_ties &= early_ties;
            let (executed, core) = play(fast, *engine, deal, &mut survivors);
            prop_assert!(
                survivors
                    .iter()
                    .copied()
                    .eq((0..programs.len()).map(|seat| battle.is_alive(seat))),
                "{engine:?}"
            );
            if early_ties {
                continue;
            }
            prop_assert!(
                executed == battle.steps() && core == battle.core(),
                "{engine:?}"
            );
            let Referee { queues, pspace, .. } = &fast.referee;
            for seat in 0..programs.len() {
                let turn = queues.lanes.iter().position(|lane| lane.seat == seat);
                let processes = turn.into_iter().flat_map(|turn| queues.processes(turn));
                prop_assert!(
                    battle
                        .processes(seat)
                        .eq(processes.map(|at| u32::from(at) % rules.core_size)),
                    "{engine:?}"
                );
                prop_assert!(
                    battle
                        .pspace(seat)
                        .eq((0..rules.pspace).map(|cell| pspace.load(seat, cell))),
                    "{engine:?}"
                );
            }
        }
        battle.next_round();
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(94), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn core_queues_and_pspace_agree((rules, programs, seed) in random_match()) {
        compare(rules, &programs, seed, false)?;
    }

    #[test]
    fn results_agree_with_early_ties((rules, programs, seed) in random_match()) {
        compare(rules, &programs, seed, true)?;
    }
}
