//! When to make code for a match, which sort, and when to make it again.

use super::executor::Generated;
use super::system;
use crate::Engine;
use crate::mars::fast::processor::prefers_tests;
use crate::mars::fast::runner::{Executor, Runner};

/// Decides, between rounds, when making code will repay its cost.
#[derive(Default)]
pub(in crate::mars::fast) struct Compiler {
    generated: Generated,
    tier: Tier,
    engine: Engine,
    /// Whether the system has refused executable memory, as it then would again.
    is_refused: bool,
    /// The steps of earlier matches, since the rules last changed.
    earlier_steps: u64,
    rounds_played: u64,
    rounds: u64,
    /// The runs after which the samples are enough better to think again, if there is a choice.
    next_review: Option<u64>,
}

/// What is playing this match.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tier {
    #[default]
    Portable,
    /// The library's handlers, which cost a match next to nothing.
    Threaded,
    /// Code made for this duel alone.
    Trees,
}

impl Compiler {
    pub fn end_match(&mut self, runner: &Runner) {
        self.earlier_steps += runner.executed;
    }

    pub fn begin_match(&mut self, engine: Engine, rounds: usize, runner: &Runner) {
        let fits = Generated::fits(runner);
        if fits && self.generated.adopt(runner) {
            self.earlier_steps = 0;
        }
        self.tier = Tier::Portable;
        self.engine = engine;
        self.rounds_played = 0;
        self.rounds = rounds as u64;
        let is_possible = fits && engine != Engine::Table && !self.is_refused;
        self.next_review = is_possible.then_some(0);
    }

    /// Makes any code that is due, and gives whether [`Self::executor`] is ready for a round.
    pub fn plays_next_round(&mut self, runner: &mut Runner) -> bool {
        if self.next_review.is_some_and(|runs| runner.runs >= runs) {
            self.review(runner);
        }
        self.rounds_played += 1;
        self.tier != Tier::Portable
    }

    /// The code that plays this round, if any does.
    pub fn executor(&self) -> Option<&dyn Executor> {
        (self.tier != Tier::Portable).then_some(&self.generated)
    }

    fn review(&mut self, runner: &mut Runner) {
        let Some(tier) = self.better_tier(runner) else {
            // The length of a round is soon known, so there is no need to ask after each.
            self.next_review = Some(runner.runs + runner.runs / 2);
            return;
        };
        let is_made = system::allows_generated_code()
            && match tier {
                Tier::Trees => self.generated.compile(runner),
                _ => self.generated.link(runner),
            };
        self.is_refused = !is_made;
        self.tier = if is_made { tier } else { Tier::Portable };
        self.next_review = match self.tier {
            Tier::Portable => None,
            Tier::Threaded => Some(runner.runs + 1),
            Tier::Trees => Some(runner.runs * 8 + 32),
        };
    }

    /// The code that is worth making now, if any is.
    fn better_tier(&self, runner: &Runner) -> Option<Tier> {
        // What making code costs, in the steps that it takes to gain that much time back over the
        // portable executor. Trees gain less over threaded code, and better trees less again.
        let cost = 10_000 + 500 * runner.kinds.as_slice().len() as u64;
        let cost_of_trees = cost * if self.tier == Tier::Trees { 60 } else { 30 };
        // Until a round has been played, it is taken to be a short one.
        let guess = runner.rules.cycles / 16;
        let steps_per_round = runner
            .executed
            .checked_div(self.rounds_played)
            .unwrap_or(guess);
        let rounds_to_come = self.rounds.saturating_sub(self.rounds_played);
        let steps_to_come = steps_per_round.saturating_mul(rounds_to_come);
        let could_thread = self.tier == Tier::Portable;
        let is_duel = runner.programs.len() == 2;
        let is_sampled = is_duel && self.rounds_played > 0;
        match self.engine {
            Engine::Native if is_duel => Some(Tier::Trees),
            Engine::Native | Engine::Threaded => could_thread.then_some(Tier::Threaded),
            _ if is_sampled && steps_to_come > cost_of_trees && prefers_tests() => {
                Some(Tier::Trees)
            }
            // The library serves later matches too, and the more there have been, the more will come.
            _ => (could_thread && self.earlier_steps.max(steps_to_come) > cost)
                .then_some(Tier::Threaded),
        }
    }
}
