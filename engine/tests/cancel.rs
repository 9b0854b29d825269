//! Stopping in the middle of a long round.

use std::ops::ControlFlow;

use ferromars_engine::{Contest, Error, Rounds, Rules, Seed, rvm};
use ferromars_engine::{Engine, Match, Placements, Round, Scorer, mars};

const CYCLES: u64 = 2_000_000;

/// Plays one round that ends in a tie, and gives the result and whether the round was finished.
fn play(contest: &Contest, source: &str, seats: usize, cancel: bool) -> (Result<(), Error>, bool) {
    let warrior = contest
        .loader()
        .assemble(source.as_bytes())
        .unwrap()
        .warrior;
    let mut finished = false;
    let (seated, is_cancelled) = (vec![&warrior; seats], || cancel);
    let mut game = Match::new(&seated, Placements::Rounds(0..1));
    game.is_cancelled = &is_cancelled;
    let result = Scorer::default().play(contest.arena(), &game, &mut |_: Round| {
        finished = true;
        ControlFlow::Continue(())
    });
    (result, finished)
}

fn check(rules: Rules, engine: Engine, source: &str) {
    for seats in 1..=3 {
        let contest = Contest::new(rules.clone(), Rounds::Count(1), Seed::Native(1), seats);
        let contest = contest.unwrap().with_engine(engine);
        assert_eq!(
            play(&contest, source, seats, true),
            (Err(Error::Cancelled), false)
        );
        assert_eq!(play(&contest, source, seats, false), (Ok(()), true));
    }
}

#[test]
fn every_mars_engine_stops_within_a_round() {
    let rules = mars::RulesBuilder {
        cycles: Some(CYCLES),
        ..mars::RulesBuilder::default()
    };
    let rules = rules.build(mars::Rules::default()).unwrap();
    for engine in [Engine::Stepping, Engine::Table, Engine::Native] {
        check(Rules::Mars(rules), engine, "jmp 0");
    }
}

#[test]
fn the_rvm_stops_within_a_game_alone_and_on_a_network() {
    for rvms in [None, Some(2)] {
        let rules = rvm::RulesBuilder {
            ticks: Some(CYCLES),
            rvms,
            ..rvm::RulesBuilder::default()
        };
        check(
            Rules::Rvm(rules.build().unwrap()),
            Engine::Auto,
            "top: j top",
        );
    }
}
