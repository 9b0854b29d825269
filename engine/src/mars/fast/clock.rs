//! From the number of a step to its cycle. Runs count only steps, which is all that most need.

/// Follows the cycles of a round past one death after another.
pub(super) struct Clock {
    /// The steps up to and including the last death.
    steps: u64,
    /// That death's cycle, and the turns that the living had had in it.
    cycle: u64,
    turns: u64,
    alive: u64,
}

impl Clock {
    pub fn new(warriors: usize) -> Self {
        Self {
            steps: 0,
            cycle: 1,
            turns: 0,
            alive: warriors as u64,
        }
    }

    /// The cycle of a step, counted from 1, which is no earlier than the last death.
    pub fn cycle_of(&self, step: u64) -> u64 {
        if step == self.steps {
            return self.cycle;
        }
        self.cycle + self.turns_before(step) / self.alive
    }

    /// Takes account of a warrior's death at a later step, and gives its cycle.
    pub fn bury(&mut self, step: u64) -> u64 {
        *self = Self {
            steps: step,
            cycle: self.cycle_of(step),
            turns: self.turns_before(step) % self.alive,
            alive: self.alive - 1,
        };
        self.cycle
    }

    fn turns_before(&self, step: u64) -> u64 {
        self.turns + (step - 1 - self.steps)
    }
}
