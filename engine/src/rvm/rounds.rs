//! Playing the games of one match, in whichever form of the machine is wanted.

use ferromars_asm::rvm::Program;
use std::ops::ControlFlow;

use super::loading::Setup;
use super::{DCoreWars, Ending, Game, Reason, Rules, fast};
use crate::round::cancel::CancelCheck;
use crate::round::simulator::Simulator;
use crate::{
    Deal, Engine, Error, Match, Observer, Placements, Recording, Round, RoundRecord, SeatRecord,
    Stepper, round::recorder,
};

/// An RVM that plays one game after another.
trait Referee: Simulator {
    /// Loads a game, and drops any that is in progress.
    fn start(&mut self, setup: Setup);

    /// Plays a whole game. Gives its facts, and the turns that it took to decide it.
    fn record(
        &mut self,
        setup: Setup,
        recording: Recording,
        cancel: &mut CancelCheck,
    ) -> Result<(RoundRecord, u64), Error>;

    fn ending(&self) -> Ending;
}

impl DCoreWars {
    pub(crate) fn play_rounds(
        &self,
        workspace: &mut Option<Box<fast::Game>>,
        game: &Match,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let programs = self.programs(game.warriors)?;
        if self.engine == Engine::Stepping {
            let mut stepping = Stepping {
                rules: &self.rules,
                game: None,
            };
            return self.play_on(&mut stepping, &programs, game, observer);
        }
        workspace.take_if(|fast| fast.rules() != &self.rules);
        let fast = workspace.get_or_insert_with(|| Box::new(fast::Game::new(&self.rules)));
        self.play_on(fast.as_mut(), &programs, game, observer)
    }

    /// The start of the game with this index among the `placements`.
    fn setup<'a>(
        &self,
        programs: &[&'a Program],
        placements: &Placements,
        index: usize,
    ) -> Result<Setup<'a>, Error> {
        let (rules, round) = (&self.rules, placements.range().start + index as u32);
        match *placements {
            Placements::Rounds(_) => Setup::drawn(rules, programs, self.seed, round),
            Placements::Spread { seed, rounds } => {
                Setup::spread(rules, programs, seed, rounds[index])
            }
            Placements::Given { deals, .. } => {
                let deal = Deal::of_round(deals, round)?;
                Setup::given(rules, programs, self.seed, round, deal)
            }
        }
    }

    fn play_on(
        &self,
        referee: &mut impl Referee,
        programs: &[&Program],
        game: &Match,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let checkpoints = if programs.len() == 2 {
            game.checkpoints
        } else {
            &[]
        };
        let cancel = &mut CancelCheck::new(game.is_cancelled);
        for index in 0..game.placements.range().len() {
            let is_drawn = !matches!(game.placements, Placements::Given { .. });
            let setup = match self.setup(programs, &game.placements, index) {
                Err(Error::Warrior { .. }) if is_drawn => match forfeit(programs, game, observer) {
                    ControlFlow::Continue(()) => continue,
                    ControlFlow::Break(()) => break,
                },
                setup => setup?,
            };
            let (scorers, reason, steps) = if let Some(recording) = game.recording {
                let (record, steps) = referee.record(setup, recording, cancel)?;
                let scorers = record.seats.iter().map(|seat| seat.scored).collect();
                let reason = record.reason;
                observer.recorded(record);
                (scorers, reason, steps)
            } else {
                referee.start(setup);
                if !referee.play(checkpoints, observer, cancel)? {
                    continue;
                }
                let ending = referee.ending();
                (ending.scorers, Some(ending.reason), referee.steps())
            };
            let round = Round {
                scorers: &scorers,
                instructions: steps,
                steps,
                reason,
            };
            if observer.round_ended(round).is_break() {
                break;
            }
        }
        Ok(())
    }
}

fn forfeit(programs: &[&Program], game: &Match, observer: &mut dyn Observer) -> ControlFlow<()> {
    let lengths = || programs.iter().map(|program| program.words().len());
    let longest = lengths().max();
    let survivors: Vec<_> = lengths()
        .map(|length| (Some(length) != longest).then_some(0))
        .collect();
    let scorers = Ending::new(&survivors).scorers;
    let reason = Reason::Forfeit;
    if game.recording.is_some() {
        let seat = |(&scored, survivor): (&bool, &Option<u32>)| SeatRecord {
            scored,
            death_cycle: survivor.is_none().then_some(0),
            cells: Some(0),
            ..SeatRecord::default()
        };
        let seats = scorers.iter().zip(&survivors).map(seat).collect();
        observer.recorded(RoundRecord::new(seats, 0, 0, Some(reason)));
    }
    observer.round_ended(Round {
        scorers: &scorers,
        instructions: 0,
        steps: 0,
        reason: Some(reason),
    })
}

/// The stepping machine, which pauses by taking a checkpoint for its time limit.
struct Stepping<'a> {
    rules: &'a Rules,
    game: Option<Game>,
}

impl Stepping<'_> {
    fn game(&self) -> &Game {
        self.game
            .as_ref()
            .expect("a game is started before it is asked about")
    }
}

impl Simulator for Stepping<'_> {
    fn run(&mut self, last_cycle: Option<u64>, cancel: &mut CancelCheck) -> Result<(), Error> {
        let Some(game) = &mut self.game else {
            return Ok(());
        };
        game.extend_to(self.rules.ticks.min(last_cycle.unwrap_or(u64::MAX)));
        while !game.is_over() {
            game.step(&mut |_| {});
            cancel.after(1)?;
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.game().is_decided() || self.game().tick() == self.rules.ticks
    }

    fn steps(&self) -> u64 {
        self.game().steps()
    }

    fn strength(&self, seat: usize) -> u32 {
        self.game().score(seat)
    }
}

impl Referee for Stepping<'_> {
    fn start(&mut self, setup: Setup) {
        let paused = Rules {
            ticks: 0,
            ..self.rules.clone()
        };
        self.game = Some(Game::new(&paused, setup));
    }

    fn record(
        &mut self,
        setup: Setup,
        recording: Recording,
        cancel: &mut CancelCheck,
    ) -> Result<(RoundRecord, u64), Error> {
        let mut stepper = Stepper::Rvm(Game::new(self.rules, setup));
        let record = recorder::record(&mut stepper, recording, cancel)?;
        Ok((record, stepper.steps()))
    }

    fn ending(&self) -> Ending {
        self.game().ending()
    }
}

impl Simulator for fast::Game {
    fn run(&mut self, last_cycle: Option<u64>, cancel: &mut CancelCheck) -> Result<(), Error> {
        self.run_to(last_cycle.unwrap_or(u64::MAX), cancel)
    }

    fn is_over(&self) -> bool {
        self.is_over()
    }

    fn steps(&self) -> u64 {
        self.turns()
    }

    fn strength(&self, seat: usize) -> u32 {
        self.score(seat)
    }
}

impl Referee for fast::Game {
    fn start(&mut self, setup: Setup) {
        self.load(setup, None);
    }

    fn record(
        &mut self,
        setup: Setup,
        recording: Recording,
        cancel: &mut CancelCheck,
    ) -> Result<(RoundRecord, u64), Error> {
        self.record(setup, recording, cancel)
    }

    fn ending(&self) -> Ending {
        self.ending()
    }
}
