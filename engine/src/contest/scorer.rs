//! Playing one match after another on one thread, in the same memory.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ferromars_asm::Warrior;

use crate::{Arena, Error, Match, Observer, Outcomes, Placements, Round, mars, rvm};

/// Plays any warriors at any placements, on any machine. It keeps its cores, queues and tables
/// from call to call, so make one for each thread and use it for every match.
///
/// ```
/// use ferromars_engine::{Contest, Deal, Placements, Rounds, Rules, Scorer, Seed, mars};
///
/// let rules = Rules::Mars(mars::Rules::default());
/// let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2)?;
/// let sniper = contest.loader().assemble(b"mov 2, 500\njmp 0")?.warrior;
/// let duck = contest.loader().assemble(b"jmp 0")?.warrior;
///
/// let deals = [Deal::new(vec![0, 500], 0), Deal::new(vec![0, 501], 0)];
/// let mut scorer = Scorer::default();
/// let outcomes = scorer.outcomes(contest.arena(), &[&sniper, &duck], Placements::given(&deals))?;
/// assert_eq!((outcomes.tally(0).wins, outcomes.tally(0).ties), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Scorer {
    mars: Option<Box<mars::fast::Workspace>>,
    rvm: Option<Box<rvm::fast::Game>>,
}

impl Scorer {
    /// Plays a match, and tells `observer` of each round.
    ///
    /// # Errors
    /// If the warriors cannot meet on this machine or at these placements, or the match is
    /// cancelled. The scorer can still be used afterwards.
    pub fn play(
        &mut self,
        arena: &Arena,
        game: &Match,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        match arena {
            Arena::Mars(mars) => mars.play_rounds(&mut self.mars, game, observer),
            Arena::Rvm(rvm) => rvm.play_rounds(&mut self.rvm, game, observer),
        }
    }

    /// Plays a match, and gives who scored in each round.
    ///
    /// # Errors
    /// As for [`Self::play`].
    pub fn outcomes(
        &mut self,
        arena: &Arena,
        warriors: &[&Warrior],
        placements: Placements,
    ) -> Result<Outcomes, Error> {
        let mut outcomes = Outcomes::new(warriors.len());
        let mut note = |round: Round| {
            outcomes.push(round.scorers.iter().copied());
            ControlFlow::Continue(())
        };
        self.play(arena, &Match::new(warriors, placements), &mut note)?;
        Ok(outcomes)
    }
}

impl fmt::Debug for Scorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scorer").finish_non_exhaustive()
    }
}

/// Scorers that are not in use. Each thread of a run takes one, and puts it back afterwards.
///
/// A [`Contest`](crate::Contest) has its own pool. Share one between many short-lived contests
/// with [`Contest::with_scorers`](crate::Contest::with_scorers).
#[derive(Debug, Default)]
pub struct ScorerPool(Mutex<Vec<Scorer>>);

impl ScorerPool {
    pub(super) fn lend<T>(&self, play: impl FnOnce(&mut Scorer) -> T) -> T {
        let mut scorer = self.idle().pop().unwrap_or_default();
        let result = play(&mut scorer);
        self.idle().push(scorer);
        result
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Scorer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
