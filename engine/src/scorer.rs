//! Playing one match after another on one thread, in the same memory.

use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem};

use ferromars_asm::Warrior;

use crate::{Deal, Error, Machine, Outcomes, Recording, Round, RoundRecord, mars, rvm};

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
/// let outcomes = scorer.outcomes(contest.machine(), &[&sniper, &duck], Placements::given(&deals))?;
/// assert_eq!((outcomes.tally(0).wins, outcomes.tally(0).ties), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Scorer {
    pub(crate) mars: Option<Box<mars::fast::Workspace>>,
    pub(crate) rvm: Option<Box<rvm::fast::Game>>,
}

impl Scorer {
    /// Plays a match, and tells `observer` of each round.
    ///
    /// # Errors
    /// If the warriors cannot meet on this machine or at these placements, or the match is
    /// cancelled. The scorer can still be used afterwards.
    pub fn play(
        &mut self,
        machine: &dyn Machine,
        game: &Match,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        machine.play_in(self, game, observer)
    }

    /// Plays a match, and gives who scored in each round.
    ///
    /// # Errors
    /// As for [`Self::play`].
    pub fn outcomes(
        &mut self,
        machine: &dyn Machine,
        warriors: &[&Warrior],
        placements: Placements,
    ) -> Result<Outcomes, Error> {
        let mut outcomes = Outcomes::new(warriors.len());
        let mut note = |round: Round| {
            outcomes.push(round.scorers.iter().copied());
            ControlFlow::Continue(())
        };
        self.play(machine, &Match::new(warriors, placements), &mut note)?;
        Ok(outcomes)
    }

    /// [`Machine::play`], for a machine that has its own [`Machine::play_in`].
    pub(crate) fn play_once(
        machine: &dyn Machine,
        warriors: &[&Warrior],
        placements: Placements,
        is_cancelled: &dyn Fn() -> bool,
        mut each: &mut dyn FnMut(Round) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let game = Match {
            is_cancelled,
            ..Match::new(warriors, placements)
        };
        Self::default().play(machine, &game, &mut each)
    }
}

impl fmt::Debug for Scorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scorer").finish_non_exhaustive()
    }
}

/// Which rounds a match has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Placements<'a> {
    /// These rounds, from 0, as the machine's own seed deals them.
    Rounds(Range<u32>),
    /// These rounds as the same machine would deal them under another [native](crate::Seed::Native)
    /// seed.
    Reseeded {
        /// That seed.
        seed: u64,
        /// The rounds, from 0.
        rounds: Range<u32>,
    },
    /// These rounds of a duel, from a series that covers the core more evenly than chance would.
    /// [Sampling](crate::sampling) plays these.
    Spread {
        /// Which series.
        seed: u64,
        /// The rounds' numbers in it.
        rounds: &'a [u32],
    },
    /// Rounds that go through a list of deals, again and again if it is short. Programs must not
    /// overlap, but may be nearer than the rules' distance.
    Given {
        /// That list.
        deals: &'a [Deal],
        /// The rounds, from 0.
        rounds: Range<u32>,
    },
}

impl<'a> Placements<'a> {
    /// One round for each deal.
    pub fn given(deals: &'a [Deal]) -> Self {
        Self::Given {
            deals,
            rounds: 0..deals.len() as u32,
        }
    }
}

/// A match for a [`Scorer`] to play.
#[derive(Clone)]
#[non_exhaustive]
pub struct Match<'a> {
    /// The warriors, by seat.
    pub warriors: &'a [&'a Warrior],
    /// Its rounds.
    pub placements: Placements<'a>,
    /// The cycles, ascending, after which [`Observer::plays_on`] is asked. Only a duel in which no
    /// warrior [remembers](Machine::remembers) has checkpoints.
    pub checkpoints: &'a [u64],
    /// What to tell [`Observer::recorded`], if anything. A recorded match has no checkpoints.
    pub recording: Option<Recording>,
    /// Asked every million steps or so. If it says yes, the match fails with [`Error::Cancelled`].
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// Whether its first round has a new p-space, and not what the rounds before it would have left.
    pub(crate) starts_afresh: bool,
}

impl<'a> Match<'a> {
    /// A match with no checkpoints and no records, which nothing cancels.
    pub fn new(warriors: &'a [&'a Warrior], placements: Placements<'a>) -> Self {
        Self {
            warriors,
            placements,
            checkpoints: &[],
            recording: None,
            is_cancelled: &|| false,
            starts_afresh: false,
        }
    }
}

/// How a duel stands at one of its [checkpoints](Match::checkpoints).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// Its index in the match's list.
    pub index: usize,
    /// The instructions executed in this round so far.
    pub steps: u64,
    /// By seat, what best foretells the result: processes on the MARS, and cells on the RVM.
    pub strengths: [u32; 2],
}

/// Follows one match. A closure that takes a [`Round`] is one.
pub trait Observer {
    /// A round has ended. Breaking ends the match early, which is no error.
    fn round_ended(&mut self, round: Round) -> ControlFlow<()>;

    /// The facts of the round that is about to end, if the match has a [recording](Match::recording).
    fn recorded(&mut self, _record: RoundRecord) {}

    /// Whether to play this round on. If not, it has no result, and the next one starts.
    fn plays_on(&mut self, _checkpoint: Checkpoint) -> bool {
        true
    }
}

impl<F: FnMut(Round) -> ControlFlow<()>> Observer for F {
    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        self(round)
    }
}

/// Scorers that are not in use. Each thread of a run takes one, and puts it back afterwards.
///
/// A [`Contest`](crate::Contest) has its own pool. Share one between many short-lived contests
/// with [`Contest::with_scorers`](crate::Contest::with_scorers).
#[derive(Debug, Default)]
pub struct ScorerPool(Mutex<Vec<Scorer>>);

impl ScorerPool {
    pub(crate) fn lend(&self) -> Loan<'_> {
        let scorer = self.idle().pop().unwrap_or_default();
        Loan { scorer, pool: self }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Scorer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A scorer that goes back to its pool when this is dropped.
pub(crate) struct Loan<'a> {
    pub scorer: Scorer,
    pool: &'a ScorerPool,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.pool.idle().push(mem::take(&mut self.scorer));
    }
}
