//! The one source of seeded randomness. Stored results depend on its exact output.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::from_seed(seed.to_le_bytes()))
    }

    #[inline]
    pub fn draw(&mut self) -> u32 {
        (self.0.next_u64() >> 32) as u32
    }

    /// A number below `bound`, from exactly one draw.
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.draw()) * u64::from(bound)) >> 32) as u32
    }
}

#[test]
fn seed_zero_gives_the_documented_draws() {
    let mut random = Random::new(0);
    assert_eq!(
        [random.draw(), random.draw(), random.draw()],
        [0xe220_a839, 0x6e78_9e6a, 0x06c4_5d18]
    );
}
