//! Something other than points to search for.

use ferromars_asm::Warrior;
use ferromars_engine::Error;

/// A caller's own measure of a candidate. A search looks for the highest mean over many bouts, each
/// against a few of its opponents, which are drawn at random.
pub trait Fitness: Send + Sync {
    /// What tells it from others. A saved search is resumed only if this is unchanged.
    fn name(&self) -> &str;

    /// How many opponents a bout should have.
    fn opponents_per_bout(&self) -> usize;

    /// Plays one bout, in matches of so many `rounds`, at placements that the `seed` decides. Gives the
    /// candidate's fitness in it.
    ///
    /// # Errors
    /// If it cannot, which ends the search.
    fn judge(
        &self,
        candidate: &Warrior,
        opponents: &[&Warrior],
        rounds: u32,
        seed: u64,
    ) -> Result<f32, Error>;

    /// How many matches a bout has: one for each opponent, or one melee.
    fn matches_per_bout(&self) -> usize;
}
