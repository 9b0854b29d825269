//! The MARS, against values that pMARS 0.9.4 gives.

use std::collections::HashSet;
use std::ops::ControlFlow;

use ferromars_asm::mars::Assembler;
use ferromars_asm::{Loader, Warrior};
use ferromars_engine::mars::{Battle, Mars, Placement, Rules, RulesBuilder};
use ferromars_engine::{Arena, Engine, Match, Placements, Round, Scorer};

fn warriors(rules: Rules, sources: &[&str]) -> Vec<Warrior> {
    let loader = Loader::Mars(Assembler::new(rules));
    sources
        .iter()
        .map(|source| {
            loader
                .assemble(source.replace(" // ", "\n").as_bytes())
                .unwrap()
                .warrior
        })
        .collect()
}

fn battle(rules: Rules, placement: Placement, sources: &[&str], round: u32) -> Battle {
    Mars::new(rules, placement)
        .unwrap()
        .battle(&warriors(rules, sources).iter().collect::<Vec<_>>(), round)
        .unwrap()
}

fn rules(change: impl FnOnce(&mut RulesBuilder)) -> Rules {
    let mut changes = RulesBuilder::default();
    change(&mut changes);
    changes.build(Rules::default()).unwrap()
}

/// A cell after the first step of a lone warrior, and its processes.
fn after_one_step(rules: Rules, source: &str, address: usize) -> (String, Vec<u32>) {
    let mut battle = battle(rules, Placement::Shuffled(1), &[source], 0);
    battle.step(&mut |_| {});
    (
        battle.core()[address].to_text(rules.core_size),
        battle.processes(0).collect(),
    )
}

#[test]
fn single_steps() {
    for (source, address, cell, queue) in [
        ("mov.b #9, 4", 4, "DAT.F $0, $4", &[1][..]),
        ("add.ab <0, #5", 0, "ADD.AB <0, #4", &[1]),
        ("mov.i >1, @1 // dat 7, 0", 2, "DAT.F $7, $0", &[1]),
        ("mov.x 1, <1 // dat 3, 2", 2, "DAT.F $2, $3", &[1]),
        ("dat <1, }1", 1, "DAT.F $1, $-1", &[]),
        (
            "div.f 1, 2 // dat 0, 4 // dat 9, 21",
            2,
            "DAT.F $9, $5",
            &[],
        ),
        ("mul.f 1, 1 // dat -1, 100", 1, "DAT.F $1, $2000", &[1]),
        ("djn.b 5, >1", 1, "DAT.F $0, $0", &[5]),
        ("jmn.f 5, 1 // dat 0, 3", 1, "DAT.F $0, $3", &[5]),
        ("jmz.f 5, 1 // dat 0, 3", 1, "DAT.F $0, $3", &[1]),
        (
            "sne.i 1, 2 // cmp.i 1, 2 // seq.i 1, 2",
            3,
            "DAT.F $0, $0",
            &[2],
        ),
        ("slt.ab #5, 1 // dat 0, -1", 1, "DAT.F $0, $-1", &[2]),
        ("spl 7, {1", 1, "DAT.F $-1, $0", &[1, 7]),
        ("ldp.f 1, 1 // dat 5, 500", 1, "DAT.F $5, $-1", &[1]),
    ] {
        assert_eq!(
            after_one_step(Rules::default(), source, address),
            (cell.into(), queue.into()),
            "{source}"
        );
    }
}

#[test]
fn limits_fold_offsets() {
    let limited = rules(|rules| (rules.read_limit, rules.write_limit) = (Some(1000), Some(500)));
    assert_eq!(
        after_one_step(limited, "mov.ab #1, 300", 7800).0,
        "DAT.F $0, $1"
    );
    assert_eq!(after_one_step(limited, "jmp 600", 0).1, [7600]);
    assert_eq!(after_one_step(limited, "jmp 500", 0).1, [500]);
    assert_eq!(
        after_one_step(rules(|rules| rules.processes = Some(1)), "spl 7", 0).1,
        [1]
    );
}

#[test]
fn the_largest_core_multiplies_without_overflow() {
    let huge = rules(|rules| rules.core_size = Some((1 << 24) - 1));
    assert_eq!(
        after_one_step(huge, "mul.f 1, 1 // dat -2, -3", 1).0,
        "DAT.F $4, $9"
    );
}

fn deals(rules: Rules, placement: Placement, seats: usize, rounds: u32) -> Vec<(Vec<u32>, usize)> {
    let deal = |round| {
        let battle = battle(rules, placement, &vec!["jmp 0"; seats], round);
        (battle.positions()[1..].to_vec(), battle.first_mover())
    };
    (0..rounds).map(deal).collect()
}

#[test]
fn pmars_placements() {
    let positions = |placement, seats, rounds| -> Vec<_> {
        deals(Rules::default(), placement, seats, rounds)
            .into_iter()
            .flat_map(|deal| deal.0)
            .collect()
    };
    assert_eq!(
        positions(Placement::Pmars(4000), 2, 4),
        [4000, 3398, 1376, 5987]
    );
    assert_eq!(positions(Placement::Pmars(9000), 2, 2), [1199, 6026]);
    assert_eq!(
        positions(Placement::Pmars(4000), 3, 2),
        [3398, 1376, 5987, 5790]
    );
    assert_eq!(
        positions(Placement::PmarsPermuted(4000), 2, 4),
        [4000, 7599, 1312, 2379]
    );
    assert_eq!(
        positions(Placement::PmarsChecksum { permuted: false }, 2, 3),
        [726, 4926, 7105]
    );
}

/// Stored results depend on this order.
#[test]
fn the_deck_is_pinned() {
    let expected = [(4519, 1), (5917, 0), (7673, 1), (3565, 1)];
    assert_eq!(
        deals(Rules::default(), Placement::Shuffled(1), 2, 4),
        expected.map(|(at, first)| (vec![at], first))
    );
}

#[test]
fn each_deck_holds_every_placement_once() {
    let dealt = deals(
        Rules::preset("nano").unwrap(),
        Placement::Shuffled(7),
        2,
        284,
    );
    let (first, second) = dealt.split_at(142);
    let every: HashSet<_> = (5..=75)
        .flat_map(|at| [(vec![at], 0), (vec![at], 1)])
        .collect();
    assert!(
        [first, second]
            .iter()
            .all(|deck| deck.iter().cloned().collect::<HashSet<_>>() == every)
    );
    assert_ne!(first, second);
}

#[test]
fn a_crowd_keeps_its_distance() {
    for (mut positions, _) in deals(
        rules(|rules| rules.distance = Some(220)),
        Placement::Shuffled(3),
        36,
        10,
    ) {
        positions.extend([0, 8000]);
        positions.sort_unstable();
        assert!(positions.windows(2).all(|pair| pair[1] - pair[0] >= 220));
    }
}

#[test]
fn a_dead_warrior_takes_its_cycles_with_it() {
    for (cycles, steps) in [(10, 20), (1, 3)] {
        let rules = rules(|rules| rules.cycles = Some(cycles));
        let mut battle = battle(
            rules,
            Placement::Shuffled(1),
            &["jmp 0", "jmp 0", "dat 0"],
            0,
        );
        battle.finish_round(&mut |_| {});
        assert_eq!(battle.steps(), steps);
    }
}

#[test]
fn pspace_persists_and_pins_share_it() {
    let rules = rules(|rules| rules.cycles = Some(5));
    let sources = ["pin 0 // stp #9, #503 // jmp 0", "dat 0", "pin 4 // jmp 0"];
    let later = battle(rules, Placement::Shuffled(1), &sources, 1);
    let cells: Vec<Vec<_>> = (0..3)
        .map(|seat| later.pspace(seat).take(4).collect())
        .collect();
    assert_eq!(cells, [[2, 0, 0, 9], [0, 0, 0, 9], [2, 0, 0, 0]]);
}

#[test]
fn a_round_is_the_same_whichever_others_are_played() {
    let rules = Rules::preset("nano").unwrap();
    let switcher = "ldp #0, 1 // jmn 2, #0 // mov 0, 1 // jmp 0";
    for first in ["mov 0, 1", switcher] {
        let warriors = warriors(rules, &[first, "add #15, 3 // mov 2, @2 // jmp -2"]);
        let mars = Mars::new(rules, Placement::Shuffled(5)).unwrap();
        let play = |rounds| {
            Scorer::default()
                .outcomes(
                    &Arena::Mars(mars.clone()),
                    &[&warriors[0], &warriors[1]],
                    Placements::Rounds(rounds),
                )
                .unwrap()
        };
        let whole = play(0..300);
        let part = play(130..170);
        assert!((0..40).all(|round| {
            (0..2).all(|seat| part.scored(round, seat) == whole.scored(130 + round, seat))
        }));
        assert!(part.tally(0).losses > 0 && part.tally(0).losses < 40);
    }
}

#[test]
fn a_tie_ends_early_only_once_nothing_can_store_in_pspace() {
    let rules = Rules::preset("tiny").unwrap();
    // Imps overwrite every DAT and the STP. Full queues make a tie sure, but leave the STP running.
    let imp_after_storing = "ldp #1, 3 // stp #1, #1 // mov 0, 1";
    let stores_for_ever = "ldp #1, 3 // stp #1, #1 // jmp -1";
    let splitter = "spl 0 // jmp -1";
    for (first, second, ends_early) in [
        (imp_after_storing, "mov 0, 1", true),
        (&format!("spl 0 // {stores_for_ever}"), splitter, false),
    ] {
        let warriors = warriors(rules, &[first, second]);
        let mars = Mars::new(rules, Placement::Shuffled(1)).unwrap();
        let mut rounds = Vec::new();
        Scorer::default()
            .play(
                &Arena::Mars(mars),
                &Match::new(&[&warriors[0], &warriors[1]], Placements::Rounds(0..4)),
                &mut |round: Round| {
                    rounds.push((round.scorers.to_vec(), round.instructions < round.steps));
                    ControlFlow::Continue(())
                },
            )
            .unwrap();
        assert_eq!(rounds, vec![(vec![true, true], ends_early); 4], "{first}");
    }
}

#[test]
fn a_repeated_placement_is_played_once_unless_pspace_can_tell() {
    let rules = Rules::preset("nano").unwrap();
    let stone = "mov 2, <-3 // jmp -1";
    let learner = "ldp.ab #0, 1 // jmn 3, #0 // mov 2, <-3 // jmp -1";
    for (first, most_played) in [(stone, 142), (learner, 600)] {
        let warriors = warriors(rules, &[first, "add #3, 3 // mov 2, @2 // jmp -2"]);
        let [stepping, fast] = [Engine::Stepping, Engine::Auto].map(|engine| {
            let mars = Mars::new(rules, Placement::Shuffled(1))
                .unwrap()
                .with_engine(engine);
            let mut results = Vec::new();
            let mut played = 0;
            Scorer::default()
                .play(
                    &Arena::Mars(mars),
                    &Match::new(&[&warriors[0], &warriors[1]], Placements::Rounds(0..600)),
                    &mut |round: Round| {
                        results.push(round.scorers.to_vec());
                        played += u32::from(round.instructions > 0);
                        ControlFlow::Continue(())
                    },
                )
                .unwrap();
            (results, played)
        });
        assert!(
            stepping.0.iter().collect::<HashSet<_>>().len() > 1,
            "{first}"
        );
        assert_eq!(fast, (stepping.0, most_played), "{first}");
    }
}
