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

/// A seed of its own for each `key` under a `seed`. It has 53 bits, so that JSON keeps it exact.
pub(crate) fn derive(seed: u64, key: u64) -> u64 {
    let scramble = |bits: u64| SplitMix64::from_seed(bits.to_le_bytes()).next_u64();
    scramble(scramble(seed) ^ key) >> 11
}

/// A number in `0..1` that depends only on a seed and a key.
pub(crate) fn fraction(seed: u64, key: u64) -> f64 {
    derive(seed, key) as f64 / (1u64 << 53) as f64
}

#[test]
fn seed_zero_gives_the_documented_draws() {
    let mut random = Random::new(0);
    assert_eq!(
        [random.draw(), random.draw(), random.draw()],
        [0xe220_a839, 0x6e78_9e6a, 0x06c4_5d18]
    );
}
