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
    let lively = [Opcode::Mov, Opcode::Mov, Opcode::Spl, Opcode::Jmp, Opcode::Djn];
    let opcode = prop_oneof![select(Opcode::ALL), select(lively.to_vec())];
    let modifier = prop_oneof![2 => select(Modifier::ALL), 1 => Just(Modifier::I)];
    let field = || prop_oneof![3 => (0..7u32).prop_map(move |near| (near + 3 * size - 3) % size), 1 => 0..size];
    (opcode, modifier, select(Mode::ALL), select(Mode::ALL), field(), field()).prop_map(
        |(opcode, modifier, a_mode, b_mode, a, b)| Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            a,
            b,
        },
    )
}

fn program(size: u32, length: u32) -> impl Strategy<Value = Program> {
    let code = prop::collection::vec(instruction(size), 0..=length as usize);
    (code, any::<bool>(), 0..8u32, prop::option::of(0..2i64)).prop_map(
        move |(mut code, spawns, start, pin)| {
            // Most random programs die at once, unless something keeps feeding them processes.
            if let Some(first) = code.first_mut().filter(|_| spawns) {
                *first = Instruction { opcode: Opcode::Spl, a_mode: Mode::Immediate, ..*first };
            }
            Program::new(size, code, start.saturating_sub(6) % size).unwrap().with_pin(pin)
        },
    )
}

fn random_match() -> impl Strategy<Value = (Rules, Vec<Program>, u64)> {
    let sizes = select(vec![2u32, 5, 16, 30, 64, 101, 800, 8000, 32768, 32769, 65535]);
    let limits = (select(vec![1u64, 7, 100, 1500, 5000]), select(vec![1u32, 2, 8, 80, 8000]));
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

impl Match {
    fn unpacked_core(&self) -> Vec<Instruction> {
        let unpack = |cell: &Cell| {
            let kind::Kind { opcode, modifier, a_mode, b_mode } = self.kinds[cell.kind];
            let [a, b] = cell.fields.map(u32::from);
            Instruction { opcode, modifier, a_mode, b_mode, a, b }
        };
        self.core.iter().map(unpack).collect()
    }

    fn processes_of(&self, seat: usize) -> Vec<u32> {
        let turn = self.queues.lanes.iter().position(|lane| lane.seat == seat);
        turn.into_iter().flat_map(|turn| self.queues.processes(turn)).map(u32::from).collect()
    }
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
    let mut fast = Match::new(&rules, &programs);
    fast.early_ties &= early_ties;
    let mut survivors = vec![false; programs.len()];
    for _ in 0..ROUNDS {
        let executed = fast.play(dealer.deal(), &mut survivors);
        battle.finish_round(&mut |_| {});
        prop_assert_eq!(
            &survivors,
            &(0..programs.len()).map(|seat| battle.is_alive(seat)).collect::<Vec<_>>()
        );
        if !early_ties {
            prop_assert_eq!(executed, battle.steps());
            prop_assert!(fast.unpacked_core() == battle.core());
            for seat in 0..programs.len() {
                prop_assert_eq!(
                    fast.processes_of(seat),
                    battle.processes(seat).collect::<Vec<_>>()
                );
                prop_assert!(
                    battle
                        .pspace(seat)
                        .eq((0..rules.pspace).map(|cell| fast.pspace.load(seat, cell)))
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
