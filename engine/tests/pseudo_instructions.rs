//! The DCoreWars assembler's pseudo-instructions do what their names say, on the machine itself.

use ferromars_asm::Loader;
use ferromars_engine::rvm::{DCoreWars, RulesBuilder};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Runs a program to its end, and gives its registers and the address that it was loaded at.
fn run(source: &str, seed: u64) -> ([u32; 32], u32) {
    let source = format!("{source}\nwait: j wait");
    let warrior = Loader::rvm().assemble(source.as_bytes()).unwrap().warrior;
    let rules = RulesBuilder {
        memory: vec![if warrior.length() < 100 { 500 } else { 65536 }],
        ..RulesBuilder::default()
    };
    let machine = DCoreWars::new(rules.build().unwrap(), seed).unwrap();
    let mut game = machine.game(&[&warrior], 0).unwrap();
    for _ in 0..20 {
        game.step(&mut |_| {});
    }
    (game.next_process().unwrap().2.registers, game.starts()[0].1)
}

/// Any 32 bits, and often those near where an encoding changes.
fn word() -> impl Strategy<Value = u32> {
    let edges = vec![
        0,
        0x8000,
        0x1_0000,
        0x8000_0000,
        0xffff_0000,
        0xffff_8000u32,
    ];
    let near_an_edge =
        (prop::sample::select(edges), -2..=2).prop_map(|(edge, off)| edge.wrapping_add_signed(off));
    prop_oneof![any::<u32>(), near_an_edge]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn li_loads_any_value_and_touches_nothing_else(value in word(), register in 1..32usize) {
        let mut expected = [0; 32];
        expected[register] = value;
        prop_assert_eq!(run(&format!("li ${register}, {value}"), 1).0, expected);
        prop_assert_eq!(run(&format!("li ${register}, {}", value as i32), 1).0, expected);
    }

    #[test]
    fn la_gives_the_address_wherever_the_program_is(
        seed: u64,
        gap in prop_oneof![0..50u32, 32_760..32_775u32, 60_000..65_000u32],
    ) {
        let source = format!("la $3, far\nj far\n.space {gap}\nfar: mfpc $4\nla $5, 0 + back\n.equ back, far - {gap}");
        let (registers, start) = run(&source, seed);
        prop_assert!(registers[3] > start + gap);
        prop_assert_eq!(registers[3], registers[4] - 1);
        prop_assert_eq!(registers[5], registers[3] - gap);
    }

    #[test]
    fn each_branch_is_taken_when_its_name_says(a in word(), b in word(), are_equal: bool) {
        let b = if are_equal { a } else { b };
        let signed = (a as i32).cmp(&(b as i32));
        let mut cases = vec![("b".into(), true), ("beqz $1".into(), a == 0), ("bnez $1".into(), a != 0)];
        for (mnemonic, holds) in [
            ("beq", a == b),
            ("bne", a != b),
            ("blt", signed.is_lt()),
            ("bgt", signed.is_gt()),
            ("ble", signed.is_le()),
            ("bge", signed.is_ge()),
            ("bltu", a < b),
            ("bgtu", a > b),
            ("bleu", a <= b),
            ("bgeu", a >= b),
        ] {
            cases.push((format!("{mnemonic} $1, $2"), holds));
            cases.push((format!("{mnemonic} $1, {b}"), holds));
        }
        for (branch, holds) in cases {
            let (mut registers, _) = run(&format!("li $1, {a}\nli $2, {b}\n{branch}, wait\nli $3, 1"), 1);
            let mut expected = [0; 32];
            expected[1..4].copy_from_slice(&[a, b, u32::from(!holds)]);
            registers[26] = 0;
            prop_assert_eq!(registers, expected, "{}", branch);
        }
    }

    #[test]
    fn move_not_and_neg(value in word()) {
        let (registers, _) = run(&format!("li $1, {value}\nmove $2, $1\nnot $3, $1\nneg $4, $1"), 1);
        prop_assert_eq!(&registers[1..5], [value, value, !value, value.wrapping_neg()]);
    }
}
