//! Run control, which must not depend on how many steps it is given at a time.

use ferromars_debugger::{Debugger, Goal, Hit, Stop};
use ferromars_engine::{Contest, Place, Rounds, Rules, Seed, mars};

/// The first warrior bombs 4000 in cycle 6, where the second would otherwise loop for ever.
fn debugger() -> Debugger {
    let rules = Rules::Mars(mars::Rules::default());
    let contest = Contest::new(rules, Rounds::Usual, Seed::Pmars(4000), 2).unwrap();
    let sources = [
        "wait djn wait, #5\nfire mov 2, 3999\njmp 0",
        "spl 0\njmp -1",
    ];
    let players = sources.map(|source| contest.loader().assemble(source.as_bytes()).unwrap());
    Debugger::new(contest, players.into(), 0).unwrap()
}

/// Runs to a stop, and checks that no call moves farther than it may.
fn finish(debugger: &mut Debugger, mut goal: Goal, steps: u64) -> (Stop, u64) {
    loop {
        let before = debugger.now().position();
        let stop = debugger.run(&mut goal, steps);
        let position = debugger.now().position();
        assert!(position.abs_diff(before) <= steps);
        if stop != Stop::OutOfSteps {
            return (stop, position);
        }
    }
}

#[test]
fn runs_stop_at_the_same_places_however_they_are_sliced() {
    for steps in [1, 3, 1000] {
        let debugger = &mut debugger();
        assert_eq!(finish(debugger, Goal::RunTo(3), steps), (Stop::Arrived, 4));
        assert_eq!(
            finish(debugger, Goal::RunBackTo(2), steps),
            (Stop::Arrived, 2)
        );

        let target = Place::new(0, 4000);
        debugger.breakpoints.toggle_write(target);
        let written = Stop::Breakpoint(Hit::Write(target));
        assert_eq!(finish(debugger, Goal::RunTo(99), steps), (written, 11));

        assert_eq!(debugger.toggle_breakpoint("wait", 0), Ok(true));
        let waiting = Stop::Breakpoint(Hit::Instruction(Place::new(0, 0)));
        assert_eq!(finish(debugger, Goal::RunBackTo(0), steps), (waiting, 8));

        debugger.breakpoints.clear();
        assert_eq!(
            finish(debugger, Goal::RunBackTo(0), steps),
            (Stop::NoFurther, 0)
        );
        // The second warrior's first process runs at once, and again after its child's first turn
        // has been queued behind it.
        let (process, _) = debugger.now().processes(1)[0];
        assert_eq!(
            finish(debugger, Goal::Step(process), steps),
            (Stop::Arrived, 3)
        );
        assert_eq!(
            finish(debugger, Goal::Step(process), steps),
            (Stop::Arrived, 7)
        );
    }
}

#[test]
fn the_last_write_of_a_cell_is_found() {
    let debugger = &mut debugger();
    assert_eq!(
        finish(debugger, Goal::JumpTo(u64::MAX), 1000).0,
        Stop::NoFurther
    );
    assert_eq!(debugger.seek_last_write(Place::new(0, 4001)), None);
    assert_eq!(debugger.seek_last_write(Place::new(0, 4000)), Some(0));
    assert_eq!(debugger.now().position(), 10);
    assert_eq!(debugger.source_of(Place::new(0, 1)).label, Some("fire"));
}

#[test]
fn a_run_stops_at_the_very_first_instruction_and_then_leaves_it() {
    let debugger = &mut debugger();
    let (seat, first) = debugger.now().stepper().next_instruction().unwrap();
    debugger.break_at_lines([(seat, 0)]);
    let stop = Stop::Breakpoint(Hit::Instruction(first));
    for _ in 0..2 {
        assert_eq!(finish(debugger, Goal::RunTo(99), 9), (stop, 0));
        assert_eq!(finish(debugger, Goal::RunTo(99), 9), (stop, 2));
        debugger.seek(0);
    }
}

#[test]
fn namesakes_are_told_apart_by_their_seats() {
    let debugger = debugger();
    assert_eq!(
        [0, 1].map(|seat| debugger.name(seat)),
        ["Unknown (A)", "Unknown (B)"]
    );
}
