//! Who wins a game, and why.

/// Why a game ended as it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Reason {
    /// The winner is the only player alive.
    LastAlive,
    /// Time ran out, and the winner has the most cells of the survivors.
    MostCells,
    /// Time ran out, and several survivors share the most cells.
    EqualCells,
    /// No player is alive.
    NoSurvivor,
    /// The programs found no room, so the longest lost without a game. If all are as long, they tie.
    Forfeit,
}

impl Reason {
    /// Its name in reports, such as `last_alive`.
    pub fn name(self) -> &'static str {
        match self {
            Self::LastAlive => "last_alive",
            Self::MostCells => "most_cells",
            Self::EqualCells => "equal_cells",
            Self::NoSurvivor => "no_survivor",
            Self::Forfeit => "forfeit",
        }
    }
}

/// The result of one game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    /// For each seat, whether it won or shares a tie.
    pub scorers: Vec<bool>,
    /// What decided it.
    pub reason: Reason,
}

impl Ending {
    /// Judges a game, given the score of each seat that is alive.
    pub(super) fn new(survivors: &[Option<u32>]) -> Self {
        let best = survivors.iter().max().copied().flatten();
        // Players who all die tie with each other, but a lone one has nobody to tie with.
        let can_score = best.is_some() || survivors.len() > 1;
        let scorers: Vec<_> = survivors
            .iter()
            .map(|&score| can_score && score == best)
            .collect();
        let alive = survivors.iter().flatten().count();
        let leaders = scorers.iter().filter(|&&scored| scored).count();
        let reason = match (alive, leaders) {
            (0, _) => Reason::NoSurvivor,
            (1, _) => Reason::LastAlive,
            (_, 1) => Reason::MostCells,
            _ => Reason::EqualCells,
        };
        Self { scorers, reason }
    }

    /// The seat that won, unless the game is a tie.
    pub fn winner(&self) -> Option<usize> {
        let is_won = matches!(self.reason, Reason::LastAlive | Reason::MostCells);
        self.scorers
            .iter()
            .position(|&scored| scored)
            .filter(|_| is_won)
    }
}

/// Whether a game stops when `alive` of its `players` are left. A lone player plays on.
pub(super) fn is_decided(alive: usize, players: usize, plays_on: bool) -> bool {
    alive == 0 || alive == 1 && players > 1 && !plays_on
}
