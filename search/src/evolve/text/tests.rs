//! The parts do what their comments say.

use ferromars_asm::Warrior;
use ferromars_asm::mars::Rules;
use ferromars_engine::{Contest, Deal, Rounds, Seed};
use rand::SeedableRng;

use super::parts::{Recipe, Role};
use super::{Design, Workshop};
use crate::Random;

fn contest(preset: &str) -> (Contest, Workshop) {
    let rules = Rules::preset(preset).unwrap();
    let machine = ferromars_engine::Rules::Mars(rules);
    let contest = Contest::new(machine, Rounds::Count(4), Seed::Native(1), 2).unwrap();
    let workshop = Workshop::new(rules, contest.loader());
    (contest, workshop)
}

fn assemble(contest: &Contest, source: &[u8]) -> Warrior {
    let shown = String::from_utf8_lossy(source);
    let assembly = contest.loader().assemble(source).expect(&shown);
    assert_eq!(assembly.departures, [], "{shown}");
    assembly.warrior
}

/// Whether a design has a part that was made from this source.
fn has(design: &Design, source: &str) -> bool {
    let heading = source.lines().take_while(|line| line.starts_with(';'));
    let text = String::from_utf8(design.source()).unwrap();
    heading.into_iter().all(|line| text.contains(line))
}

#[test]
fn rules_get_the_recipes_that_suit_them() {
    let names = |preset| Vec::from_iter(contest(preset).1.recipes().iter().map(Recipe::name));
    assert_eq!(names("94").len(), Recipe::ALL.len());
    assert_eq!(names("94nop")[0], "stone+paper+quickscan");
    assert!(names("94nop").iter().all(|name| !name.contains("switcher")));
    assert!(names("tiny").contains(&"paper".into()));
    assert!(names("nano").is_empty() && names("88").is_empty());
}

#[test]
fn every_part_that_fights_can_beat_a_duck_or_at_least_outlive_the_round() {
    let (contest, workshop) = contest("94nop");
    let duck = assemble(&contest, b"jmp 0, 1\nfor 9\ndat 1, 1\nrof");
    let random = &mut Random::seed_from_u64(1);
    for role in Role::ALL.into_iter().filter(|it| !it.boots().is_empty()) {
        let draw = |_| workshop.draw(&Recipe(vec![role]), random);
        let designs: Vec<_> = (0..120).map(draw).collect();
        for source in role.sources() {
            let does_its_job = |design: &Design| {
                let warrior = assemble(&contest, &design.source());
                let tally = contest
                    .schedule()
                    .battle(&[&warrior, &duck])
                    .unwrap()
                    .tally(0);
                // Imps, and papers that leave live code everywhere, are there to tie.
                let ties = matches!(role, Role::Imps | Role::Paper);
                tally.losses == 0 && (ties || tally.wins == 4)
            };
            let mut own = designs.iter().filter(|design| has(design, source));
            assert!(own.any(does_its_job), "{source}");
        }
    }
}

#[test]
fn the_quickscan_bombs_each_cell_that_it_looks_at() {
    let (contest, workshop) = contest("94nop");
    let random = &mut Random::seed_from_u64(1);
    let design = workshop.draw(&Recipe(vec![Role::Imps, Role::Quickscan]), random);
    let source = String::from_utf8(design.source()).unwrap();
    let source = source.replace("\nstart\n", "\nstart jmp 0\n");
    let loader = contest.loader().define("qlooks", "18").unwrap();
    let assembly = loader
        .define("qpair", "200")
        .unwrap()
        .assemble(source.as_bytes())
        .unwrap();
    let duck = assemble(&contest, b"jmp 0");
    let dies_at_once = |&position: &u32| {
        let deal = Deal::new(vec![0, position], 0);
        let mut round = contest
            .stepper_at(&[&assembly.warrior, &duck], deal)
            .unwrap();
        (0..60).for_each(|_| round.step(&mut |_| {}));
        round.winner() == Some(0)
    };
    let found: Vec<_> = (100..7990).filter(dies_at_once).collect();
    assert_eq!(found.len(), 36);
    assert!(
        found.windows(2).all(|pair| pair[1] - pair[0] > 190),
        "{found:?}"
    );
}

#[test]
fn a_switcher_keeps_a_side_that_wins_and_leaves_one_that_loses() {
    let (contest, workshop) = contest("94");
    let random = &mut Random::seed_from_u64(1);
    for _ in 0..6 {
        let design = workshop.draw(
            &Recipe(vec![Role::Switcher, Role::Stone, Role::Paper]),
            random,
        );
        let source = String::from_utf8(design.source()).unwrap();
        // The opponent dies in its fiftieth cycle, so a side wins by doing nothing.
        let victim = assemble(&contest, b"djn 0, #50");
        for (first, second) in [("dat 0", "jmp 0"), ("jmp 0", "dat 0")] {
            let source = source.replace("\nside1\n", &format!("\nside1 {first}\n"));
            let source = source.replace("\nside2\n", &format!("\nside2 {second}\n"));
            let warriors = [&assemble(&contest, source.as_bytes()), &victim];
            let outcomes = contest
                .clone()
                .with_rounds(20)
                .schedule()
                .battle(&warriors)
                .unwrap();
            assert!(outcomes.tally(0).wins >= 19, "{source}");
        }
    }
}
