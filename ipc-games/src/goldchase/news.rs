//! Who has joined, left or started again. That is shown beside the map, and needs no key.

use super::map::MAX_PLAYERS;
use super::state::State;

/// News is dropped after this many of its reader's moves.
const MOVES_SHOWN: usize = 30;

/// What one player has lately learnt from the state.
pub struct News {
    seen: State,
    own_slot: usize,
    items: Vec<String>,
    moves_since: usize,
    has_moved: bool,
}

impl News {
    pub fn new(state: State, own_slot: usize) -> Self {
        Self {
            seen: state,
            own_slot,
            items: Vec::new(),
            moves_since: 0,
            has_moved: false,
        }
    }

    /// Takes a later state, and gives what is new in it.
    pub fn update(&mut self, state: State) -> Vec<String> {
        let mut new = Vec::new();
        for slot in (0..MAX_PLAYERS).filter(|&slot| slot != self.own_slot) {
            let before = self.seen.slots[slot].serial;
            let after = state.slots[slot].serial;
            if before != after && before != 0 {
                new.push(format!("Player {} left.", slot + 1));
            }
            if before != after && after != 0 {
                new.push(format!("Player {} joined.", slot + 1));
            }
        }
        if state.race != self.seen.race {
            new.push(format!(
                "Player {} started again, with new gold.",
                state.starter() + 1
            ));
        }
        self.seen = state;
        if !new.is_empty() {
            self.items.extend(new.iter().cloned());
            self.items.drain(..self.items.len().saturating_sub(3));
            self.moves_since = 0;
        }
        new
    }

    pub fn note_move(&mut self) {
        self.has_moved = true;
        self.moves_since += 1;
        if self.moves_since == MOVES_SHOWN {
            self.items.clear();
        }
    }

    /// The latest few items, oldest first.
    pub fn items(&self) -> &[String] {
        &self.items
    }

    /// Whether its reader has yet to move, and may not know the goal.
    pub fn is_for_a_newcomer(&self) -> bool {
        !self.has_moved
    }
}
