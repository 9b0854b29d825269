//! The fast form against the stepping form, on random programs and rules.

use ferromars_asm::rvm::Program;
use ferromars_asm::{Loader, Warrior};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::rvm::{self, LoadMode, RulesBuilder};
use crate::{Stepper, round::recorder};

/// A few lines that tend to do something, since random words mostly halt.
fn fragment() -> impl Strategy<Value = String> {
    let register = || (0..6u32).prop_map(|number| format!("${number}"));
    let form = (
        0..20usize,
        register(),
        register(),
        register(),
        -6..14i32,
        any::<u32>(),
        0..1000usize,
    );
    form.prop_map(|(form, r, s, t, small, word, choice)| {
        let pick = |names: &'static str| names.split(' ').cycle().nth(choice).unwrap();
        let positive = small + 6;
        match form {
            0 | 1 => format!(
                "{} {r} {s} {t}",
                pick("add addu sub subu and or xor nor slt sltu sllv srlv srav")
            ),
            2 => format!("{} {r} {s} {small}", pick("addi addiu slti sltiu")),
            3 => format!("{} {r} {s} {positive}", pick("andi ori xori sll srl sra")),
            4 => format!(
                "{} {r} {s}\n{} {t}",
                pick("mult divu"),
                pick("mfhi mflo mfhi")
            ),
            5 => format!("{} {r} {s} {}", pick("beq bne"), small / 3),
            6 => format!("{} {r} {}", pick("bltz bgez blez bgtz"), small / 3),
            7 | 8 => format!(
                "addi $1 $0 {}\naddi $2 $0 {}\nsyscall\nadd {r} {r} $1",
                choice % 14,
                word % 5
            ),
            9 => format!("mfpc {r}\n{} {s} {small}({r})", pick("lw sw")),
            10 => format!(
                "addi $7 $7 3\nandi $7 $7 63\n{} {s} 0($7)",
                pick("sw sw lw")
            ),
            11 => format!(
                "mfpc {r}\naddi {r} {r} {}\n{} {r}",
                small / 2,
                pick("frk frk frk jr")
            ),
            12 => format!("close\naddi $6 $0 {}\nopen $6", choice % 3),
            13 => format!(
                "close\naddi $6 $0 {}\nopen $6\nmfpc {r}\nlw $6 0({r})\nrsw $6 {r}\nrfrk {r}",
                choice % 2
            ),
            14 => format!(
                "close\nopen $0\nmfpc {r}\nrfrk {r}\n{}",
                pick("hlt nop nop")
            ),
            15 => format!("{} {r}", pick("open rfrk frk jr rsw,$3")),
            16 => format!(
                "{} {}",
                pick("j beq,$0,$0 bne,$1,$2 bgez,$3"),
                pick("-300 -65 -64 -63 -30 30 63 64 300")
            ),
            17 => "j -1".into(),
            // It parks a few children, and then itself.
            18 => format!("mfpc {r}\naddi {r} {r} 3\nfrk {r}\nfrk {r}\nj -1"),
            _ => format!(".word {word}"),
        }
    })
}

fn program(distributed: bool) -> impl Strategy<Value = Program> {
    prop::collection::vec(fragment(), 1..6).prop_map(move |mut fragments| {
        fragments.retain(|fragment| distributed || !fragment.starts_with("close"));
        let source = format!("top: {}\nj top", fragments.join("\n"));
        let Warrior::Rvm(program) = Loader::rvm().assemble(source.as_bytes()).unwrap().warrior
        else {
            unreachable!()
        };
        program
    })
}

fn random_game(distributed: bool) -> impl Strategy<Value = (Rules, Vec<Program>, u64)> {
    let hardware = prop::collection::vec((select(vec![48u32, 64, 200]), 1..4u32, 1..4u32), 1..=3);
    let load = select(vec![
        LoadMode::Together,
        LoadMode::Apart,
        LoadMode::Scattered,
    ]);
    let rules = (hardware, load, select(vec![1u32, 3, 50]), 1..600u64).prop_map(
        move |(hardware, load, processes, ticks)| {
            let mut rules = RulesBuilder {
                processes: Some(processes),
                ticks: Some(ticks),
                ..RulesBuilder::default()
            };
            if distributed {
                (rules.memory, rules.speed, rules.buffer) = hardware.iter().copied().collect();
                rules.rvms = Some(hardware.len() as u32);
                rules.load = Some(load);
            } else {
                rules.memory = vec![hardware[0].0];
            }
            rules.build().unwrap()
        },
    );
    (
        rules,
        prop::collection::vec(program(distributed), 1..=3),
        any::<u64>(),
    )
}

fn compare(rules: &Rules, programs: &[Program], seed: u64) -> Result<(), TestCaseError> {
    prop_assume!(rules.check(programs.len()).is_ok());
    let programs: Vec<_> = programs.iter().collect();
    let mut fast = Game::new(rules);
    for round in 0..4 {
        let setup = || Setup::drawn(rules, &programs, seed, round);
        let (Ok(first), Ok(second)) = (setup(), setup()) else {
            continue;
        };
        let mut stepping = rvm::Game::new(rules, first);
        stepping.finish(&mut |_| {});
        fast.load(second, None);
        fast.run_to(u64::MAX, &mut CancelCheck::new(&|| false))
            .unwrap();
        prop_assert_eq!(
            (fast.ending(), fast.turns()),
            (stepping.ending(), stepping.steps())
        );
        prop_assert_eq!(&fast.shared.random, &stepping.random);
        let id = |seat: usize| stepping.player_id(seat) as u8;
        for (ours, theirs) in fast.rvms.iter_mut().zip(stepping.rvms()) {
            for (address, cell) in (0..).zip(theirs.memory()) {
                // SAFETY: `get` gives only cells of this memory.
                let packed = unsafe { *ours.memory.get(address).unwrap() };
                prop_assert_eq!(
                    (packed.word(), packed.tag.owner()),
                    (cell.word, cell.owner.map_or(0, |seat| id(seat.into())))
                );
            }
            prop_assert!(
                ours.buffer
                    .iter()
                    .copied()
                    .eq(theirs
                        .buffer
                        .iter()
                        .map(|&(seat, at, word)| (id(seat), at, word)))
            );
            for seat in 0..programs.len() {
                let unpack = |process: &ring::Process| {
                    let ring::Process {
                        pid,
                        pc,
                        registers: [registers @ .., hi, lo, _],
                        socket,
                        ..
                    } = *process;
                    rvm::Process {
                        pid,
                        pc: ours.memory.address_of(pc),
                        registers,
                        hi,
                        lo,
                        socket: (socket != ring::NO_SOCKET).then_some(socket as usize),
                    }
                };
                // The fast form does not tell addresses out of range apart.
                let in_range = |process: &rvm::Process| rvm::Process {
                    pc: process.pc.min(ours.memory.size()),
                    ..process.clone()
                };
                // SAFETY: the game that owns the pool is still there.
                let ring = unsafe { ours.groups[usize::from(id(seat))].iter() };
                let processes: Vec<_> = ring.map(unpack).collect();
                prop_assert_eq!(
                    processes,
                    theirs.processes(seat).map(in_range).collect::<Vec<_>>()
                );
                prop_assert_eq!(ours.memory.score(id(seat)), theirs.score(seat));
            }
        }
    }
    Ok(())
}

fn compare_records(rules: &Rules, programs: &[Program], seed: u64) -> Result<(), TestCaseError> {
    prop_assume!(rules.check(programs.len()).is_ok());
    let programs: Vec<_> = programs.iter().collect();
    let cancel = &mut CancelCheck::new(&|| false);
    let mut fast = Game::new(rules);
    for round in 0..4 {
        let setup = || Setup::drawn(rules, &programs, seed, round);
        let (Ok(first), Ok(second)) = (setup(), setup()) else {
            continue;
        };
        let recording = Recording {
            counts_activity: round & 1 == 0,
            plays_on: round & 2 == 0,
        };
        let mut stepper = Stepper::Rvm(rvm::Game::new(rules, first));
        let expected = recorder::record(&mut stepper, recording, cancel).unwrap();
        let recorded = fast.record(second, recording, cancel).unwrap();
        prop_assert_eq!(recorded, (expected, stepper.steps()), "{:?}", recording);
    }
    Ok(())
}
proptest! {
    #![proptest_config(ProptestConfig {
        // Miri is a thousand times slower.
        cases: if cfg!(miri) { 6 } else { 2000 },
        rng_seed: RngSeed::Fixed(2004),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_forms_agree_alone((rules, programs, seed) in random_game(false)) {
        compare(&rules, &programs, seed)?;
    }

    #[test]
    fn records_agree((rules, programs, seed) in any::<bool>().prop_flat_map(random_game)) {
        compare_records(&rules, &programs, seed)?;
    }

    #[test]
    fn the_forms_agree_on_a_network((rules, programs, seed) in random_game(true)) {
        compare(&rules, &programs, seed)?;
    }
}
