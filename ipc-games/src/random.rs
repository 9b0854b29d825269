//! Random choices.

use std::io;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

#[derive(Clone)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Without a seed, it draws one from the system.
    pub fn new(seed: Option<u64>) -> io::Result<Self> {
        let seed = seed
            .map_or_else(getrandom::u64, Ok)
            .map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self(Xoshiro256PlusPlus::seed_from_u64(seed)))
    }

    /// A stream that never overlaps this one, or any other split from it.
    pub fn split(&mut self) -> Self {
        let stream = self.clone();
        self.0.jump();
        stream
    }

    /// Removes one of `items`, each as likely as any other.
    pub fn take<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        let index = (u128::from(self.0.next_u64()) * items.len() as u128) >> 64;
        (!items.is_empty()).then(|| items.swap_remove(index as usize))
    }
}
