//! `Schedule::tune`, the plain race that needs nothing but the engine.

use ferromars_asm::Warrior;
use ferromars_engine::tournament::{Budget, Variants};
use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};

/// Stones by their step, of which only the one with a step of 4 throws any bombs.
struct Stones<'a>(&'a Contest);

impl Variants for Stones<'_> {
    fn count(&self) -> u64 {
        12
    }

    fn build(&self, step: u64) -> Option<Warrior> {
        let source = match step {
            0 => return None,
            4 => format!("add #{step}, 3\nmov 2, @2\njmp -2"),
            _ => format!("jmp 0, {step}"),
        };
        Some(self.0.loader().assemble(source.as_bytes()).ok()?.warrior)
    }
}

#[test]
fn the_race_finds_the_one_variant_that_wins_and_keeps_to_its_budget() {
    let rules = Rules::Mars(mars::Rules::preset("nano").unwrap());
    let contest = Contest::new(rules, Rounds::All, Seed::Native(1), 2).unwrap();
    let duck = b"nop 0\nnop 0\nnop 0\njmp -3";
    let duck = contest.loader().assemble(duck).unwrap().warrior;
    let tune = |rounds| {
        let budget = Budget::Rounds(rounds);
        contest
            .schedule()
            .tune(&Stones(&contest), &[&duck], budget, 1)
    };

    let best = tune(2000).unwrap().unwrap();
    assert_eq!(best.number, 4);
    assert_eq!(best.score.value(), 300.0);
    assert_eq!(best.candidates, 11);
    assert!(best.rounds_played <= 2000 && !best.is_cut_short);
    assert!(tune(3).is_err());
}
