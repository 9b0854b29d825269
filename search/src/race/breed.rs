//! All that a search knows of its candidates.

use ferromars_asm::{LoadError, Warrior};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The source of a search's choices. It gives the same numbers on every system.
pub type Random = Xoshiro256PlusPlus;

/// A generator of its own for each list of `keys`.
pub(crate) fn random_for(keys: &[u64]) -> Random {
    let mix = |seed: u64, key: &u64| Random::seed_from_u64(seed ^ key).next_u64();
    Random::seed_from_u64(keys.iter().fold(0, mix))
}

/// A kind of candidate, and the ways to vary it. [`Tuner`](crate::Tuner) and
/// [`Evolver`](crate::Evolver) are the two kinds.
///
/// A search repeats exactly only if each method depends on nothing but its arguments.
pub trait Breed: Send + Sync {
    /// What is varied, from which a warrior can be made.
    type Genome: Clone + PartialEq + Send + Sync + Serialize + DeserializeOwned;

    /// The same, as version 1 of a saved search has it.
    type GenomeV1: DeserializeOwned + Into<Self::Genome>;

    /// As version 2 has it.
    type GenomeV2: DeserializeOwned + Into<Self::Genome>;

    /// The share of the budget that the winners' test may take.
    const TEST_SHARE: f64;

    /// The rounds, if the budget has so many, for successive halving that is open to new candidates. That is
    /// the best use of a short budget where a child is little like its parent.
    const OPEN_ROUNDS: u64 = 0;

    /// What a candidate costs before it plays, in the instructions that would take as long.
    const COST: u64;

    /// All that decides the candidates. A saved search is resumed only if this is unchanged.
    fn identity(&self) -> Vec<u8>;

    /// The same for what no saved search before version 3 depends on.
    fn wording(&self) -> &[u8] {
        &[]
    }

    /// How many islands are worth having in a search of about so many `rounds`, if those allow.
    fn islands(&self, rounds: u64) -> usize;

    /// In a few words, what an island starts from.
    fn origin(&self, island: usize) -> String;

    /// How many of an island's first candidates are founders. After those, ever fewer are.
    fn founders(&self) -> u64;

    /// A candidate with no parent. It is the island's candidate of this `number`, from 0.
    fn founder(&self, island: usize, number: u64, random: &mut Random) -> Option<Self::Genome>;

    /// A variation of `parent`, which may take something from `mate`, and what was changed.
    fn child(
        &self,
        parent: &Self::Genome,
        mate: &Self::Genome,
        random: &mut Random,
    ) -> (Self::Genome, String);

    /// Its warrior, unless the rules or the source's assertions refuse it.
    fn warrior(&self, genome: &Self::Genome) -> Option<Warrior>;

    /// Whether it could have made this candidate, which comes from a saved search. No other method is
    /// given one that fails this.
    fn is_sound(&self, genome: &Self::Genome) -> bool;

    /// How many candidates in a row may be refused, or be members already, before the search ends.
    fn patience(&self) -> u64 {
        50_000
    }

    /// Why candidates are refused, if that can be told.
    fn refusal(&self) -> Option<LoadError> {
        None
    }

    /// Whether the islands' leaders are mates for other islands, and opponents where those are few.
    fn spars(&self) -> bool {
        false
    }

    /// Whether the candidates that it was given use p-space, which needs long matches to show its worth.
    fn remembers(&self) -> bool;

    /// Whether two candidates differ enough for both to be worth keeping.
    fn differ(&self, first: &Self::Genome, second: &Self::Genome) -> bool {
        first != second
    }

    /// How many parts of a candidate [`Self::without`] can take away.
    fn parts(&self, _genome: &Self::Genome) -> usize {
        0
    }

    /// The candidate without one part, if it has that. Parts with lower numbers keep their numbers.
    fn without(&self, _genome: &Self::Genome, _part: usize) -> Option<Self::Genome> {
        None
    }

    /// The points that a part must earn to stay, if any. Otherwise it stays if it does anything at all.
    fn price_of_a_part(&self, _genome: &Self::Genome) -> Option<f64> {
        None
    }

    /// The warrior that the winners are to be compared with.
    fn baseline(&self) -> Option<Warrior> {
        None
    }

    /// That warrior as a candidate, if it is one. It then wins unless the test finds a better.
    fn baseline_genome(&self) -> Option<Self::Genome> {
        None
    }
}

/// Whether a saved candidate is one that could have played.
pub(super) fn can_play<B: Breed>(breed: &B, genome: &B::Genome) -> bool {
    breed.is_sound(genome) && breed.warrior(genome).is_some()
}
