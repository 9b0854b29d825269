//! The private memory that warriors keep between rounds.

use ferromars_asm::mars::Program;

use super::Rules;

/// The p-space of every warrior in one match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Pspace {
    size: u32,
    /// One bank of `size` cells for each seat, though seats that share use the first one's.
    cells: Vec<u32>,
    bank_of_seat: Vec<usize>,
    /// Cell 0 of each seat, which is never shared.
    results: Vec<u32>,
}

impl Pspace {
    pub fn new(rules: &Rules, programs: &[&Program]) -> Self {
        let mut pspace = Self::default();
        pspace.reset(rules, programs);
        pspace
    }

    /// Makes it ready for the first round of another match.
    pub fn reset(&mut self, rules: &Rules, programs: &[&Program]) {
        self.size = rules.pspace;
        self.cells.clear();
        self.cells.resize(programs.len() * rules.pspace as usize, 0);
        self.results.clear();
        self.results.resize(programs.len(), rules.core_size - 1);
        self.bank_of_seat.clear();
        for (seat, program) in programs.iter().enumerate() {
            // To pMARS a warrior with no PIN has PIN 0 for the purpose of joining an earlier one.
            let pin = Some(program.pin().unwrap_or(0));
            let shared = programs[..seat]
                .iter()
                .position(|earlier| earlier.pin() == pin);
            self.bank_of_seat.push(shared.unwrap_or(seat));
        }
    }

    /// The index in `cells`, or nothing for cell 0.
    fn locate(&self, seat: usize, number: u32) -> Option<usize> {
        let cell = (number % self.size) as usize;
        (cell != 0).then(|| self.bank_of_seat[seat] * self.size as usize + cell)
    }

    pub fn load(&self, seat: usize, number: u32) -> u32 {
        self.locate(seat, number)
            .map_or(self.results[seat], |index| self.cells[index])
    }

    pub fn store(&mut self, seat: usize, number: u32, value: u32) {
        match self.locate(seat, number) {
            Some(index) => self.cells[index] = value,
            None => self.results[seat] = value,
        }
    }

    /// A seat's bank and its cell 0, for the fast engine.
    pub fn pointers(&mut self, seat: usize) -> (*mut u32, *mut u32) {
        let bank = self.bank_of_seat[seat] * self.size as usize;
        (
            self.cells.as_mut_ptr().wrapping_add(bank),
            self.results.as_mut_ptr().wrapping_add(seat),
        )
    }

    /// Tells each warrior how the round ended: 0 if it died, and otherwise how many survived.
    pub fn record(&mut self, survivors: &[bool], core_size: u32) {
        // A core can be as small as the number of warriors, and no field may reach its size.
        let count = survivors.iter().filter(|&&survived| survived).count() as u32;
        let count = if count == core_size { 0 } else { count };
        for (result, &survived) in self.results.iter_mut().zip(survivors) {
            *result = if survived { count } else { 0 };
        }
    }
}
