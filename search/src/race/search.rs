//! A search's islands, and which of them still get work.

use std::time::Duration;

use ferromars_asm::Warrior;
use ferromars_engine::Contest;
use ferromars_engine::job::Driver;

use super::bouts::{Ground, Opponent, long_bout};
use super::breed::random_for;
use super::budget::{Cost, Spending};
use super::island::Island;
use super::plan::likely_rounds;
use super::seeding::Seeding;
use super::state::{Census, Identity, State, fingerprint};
use super::{Breed, IslandProgress, Objective, Opponents, Plan, Point, Progress};
use crate::Error;

/// A search for better warriors of some [`Breed`]. It is a [job](ferromars_engine::job) whose
/// waves are epochs. Run that, and then [`Self::finish`].
///
/// With a budget in rounds, the result depends only on what it was made from, and not on threads,
/// or on whether it was saved and resumed.
pub struct Search<B: Breed> {
    pub(super) breed: B,
    pub(super) contest: Contest,
    pub(super) opponents: Opponents,
    pub(super) objective: Objective,
    pub(super) keep: usize,
    pub(super) rounds_per_bout: u32,
    pub(super) spending: Spending,
    pub(super) state: State<B::Genome>,
    identity: Identity,
    /// Whether the last epoch found too few rounds left to try anything.
    pub(super) is_spent: bool,
    /// Candidates for the next epoch, each with the number of its island.
    pub(super) suggestions: Vec<(usize, B::Genome)>,
}

impl<B: Breed> Search<B> {
    /// A search that has not begun. The contest gives its rules and its seed, and its time counts
    /// from its first epoch.
    ///
    /// # Errors
    /// If the plan is out of range, an opponent cannot play, or the breed needs opponents and has
    /// none.
    pub fn new(
        breed: B,
        contest: &Contest,
        opponents: Opponents,
        plan: Plan,
    ) -> Result<Self, Error> {
        plan.check(opponents.all().count())?;
        opponents
            .all()
            .try_for_each(|warrior| contest.admit_to_duels(warrior))?;
        let can_spar = breed.spars() && plan.objective.fitness().is_none();
        if opponents.training.is_empty() && !can_spar {
            return Err(Error::Usage("this search needs opponents".into()));
        }
        let rules = contest.rules();
        let islands = plan
            .islands
            .unwrap_or_else(|| plan.usual_islands(&breed, rules.cycles()));
        let digests: Vec<_> = opponents.training.iter().map(Warrior::digest).collect();
        let rounds_per_bout = rounds_per_bout(&breed, contest, &opponents.training);
        let machine = contest.reseeded(0).arena().fingerprint();
        Ok(Self {
            identity: [
                ("other rules", fingerprint(&(machine, rounds_per_bout))),
                ("another seed", contest.seed().number()),
                ("other opponents", fingerprint(&digests)),
                ("another start", fingerprint(&breed.identity())),
                ("another aim", fingerprint(&plan.objective.identity())),
                ("another text of its source", fingerprint(&breed.wording())),
            ],
            state: State {
                epochs: 0,
                spent: Cost::default(),
                elapsed: Duration::ZERO,
                islands: (0..islands).map(Island::new).collect(),
                champions: first_partners(&breed, contest.seed().number()),
                curve: Vec::new(),
                census: Census::default(),
                fruitless: 0,
                seeding: None,
            },
            breed,
            contest: contest.clone(),
            opponents,
            objective: plan.objective,
            keep: plan.keep,
            rounds_per_bout,
            spending: Spending::new(plan.budget, Cost::default(), Duration::ZERO),
            is_spent: false,
            suggestions: Vec::new(),
        })
    }

    /// All that it has found, for [`Self::resume`].
    pub fn to_bytes(&self) -> Vec<u8> {
        self.state.to_bytes(&self.identity)
    }

    /// Goes on from where a saved search was. Only the budget and the number of winners may differ.
    ///
    /// # Errors
    /// If the bytes are damaged, are of another search, or of one that has spent the whole budget.
    pub fn resume(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let opponents = self.opponents.training.len();
        let state = State::from_bytes(bytes, &self.identity, &self.breed, opponents)?;
        let spending = Spending::new(self.spending.budget, state.spent, state.elapsed);
        if spending.share_spent() >= 1.0 {
            return Err(Error::State(format!(
                "has already taken {} rounds and {:.1} seconds; give a larger budget",
                state.spent.rounds,
                state.elapsed.as_secs_f64()
            )));
        }
        self.state = state;
        self.spending = spending;
        Ok(())
    }

    /// The kind of candidate that it searches.
    pub fn breed(&self) -> &B {
        &self.breed
    }

    /// The best candidate so far, once there is one.
    pub fn leader(&self) -> Option<&B::Genome> {
        let island = *self.ranking().first()?;
        Some(&island.members.first()?.genome)
    }

    /// The leader's score from the start until now.
    pub fn curve(&self) -> &[Point] {
        &self.state.curve
    }

    /// How it stands.
    pub fn progress(&self) -> Progress {
        let active = self.active_islands();
        let mut islands = Vec::new();
        for (place, island) in self.ranking().into_iter().enumerate() {
            if !island.members.is_empty() {
                islands.push(IslandProgress {
                    island: island.number + 1,
                    origin: self.breed.origin(island.number),
                    score: island.score,
                    active: place < active,
                });
            }
        }
        Progress {
            done: self.spending.share_spent().min(1.0),
            seconds: self.spending.elapsed().as_secs_f64(),
            rounds_played: self.state.spent.rounds,
            candidates: self.state.census.played,
            score: islands.first().map_or(0.0, |best| best.score),
            islands,
        }
    }

    /// Whether only the finals are left.
    pub fn is_over(&self) -> bool {
        // Every candidate may be refused, or there may be so few that all are members.
        let has_run_dry = self.state.fruitless >= self.breed.patience();
        self.is_spent || has_run_dry || self.leader().is_some() && self.done() >= 1.0
    }

    /// The leader of each island that will work in the next epoch, where it has one yet.
    pub fn leaders(&self) -> Vec<Option<&B::Genome>> {
        let active = self.ranking().into_iter().take(self.active_islands());
        active
            .map(|island| Some(&island.members.first()?.genome))
            .collect()
    }

    /// Has a candidate of the caller's own race against the leader at an `index` of
    /// [`Self::leaders`]. If it wins, it joins that island.
    ///
    /// # Panics
    /// If there is no such index.
    pub fn suggest(&mut self, index: usize, candidate: B::Genome) {
        self.suggestions
            .push((self.ranking()[index].number, candidate));
    }

    /// Ranks the opponents, if that is wanted and can be afforded. Otherwise they all count alike.
    pub(super) fn seed_opponents(
        &mut self,
        driver: &Driver,
    ) -> Result<(), ferromars_engine::Error> {
        const SHARE: f64 = 0.04;
        const FEWEST_ROUNDS_EACH: f64 = 8.0;
        // A round robin of more than this takes too much memory.
        const MOST_OPPONENTS: usize = 4000;
        if self.state.seeding.is_some() {
            return Ok(());
        }
        let opponents = &self.opponents.training;
        let budget = self.spending.part_of_the_rest(SHARE);
        let rounds = likely_rounds(budget, self.contest.rules().cycles());
        let is_wanted = matches!(self.objective, Objective::Hill)
            && (2..=MOST_OPPONENTS).contains(&opponents.len())
            && rounds >= FEWEST_ROUNDS_EACH * opponents.len() as f64;
        let (seeding, rounds) = match is_wanted {
            true => Seeding::new(&self.contest, opponents, budget, driver)?,
            false => (Seeding::default(), 0),
        };
        self.state.seeding = Some(seeding);
        self.state.spent.rounds += rounds;
        self.spending.spent = self.state.spent;
        Ok(())
    }

    /// The opponents that it is trained on, each with its weight, to be played in full.
    pub(super) fn field(&self) -> Vec<Opponent<'_>> {
        let opponents = &self.opponents.training;
        let field = match &self.state.seeding {
            Some(seeding) => seeding.field(opponents),
            // An older saved search has none, and may go straight to its finals.
            None => opponents.iter().map(Opponent::new).collect(),
        };
        let in_full = |opponent| Opponent {
            wheel: None,
            ..opponent
        };
        field.into_iter().map(in_full).collect()
    }

    pub(super) fn ground<'a>(&'a self, driver: &'a Driver) -> Ground<'a> {
        Ground {
            contest: &self.contest,
            fitness: self.objective.fitness(),
            driver,
        }
    }

    /// Takes account of an epoch that had this `cost`, and made so many `births`.
    pub(super) fn end_epoch(&mut self, cost: Cost, births: u64) {
        let state = &mut self.state;
        state.epochs += 1;
        state.spent += cost;
        state.elapsed = self.spending.elapsed();
        state.fruitless = match cost.rounds {
            0 => state.fruitless + births,
            _ => 0,
        };
        self.spending.spent = state.spent;
        self.note_the_leader();
    }

    fn note_the_leader(&mut self) {
        const MOST_CHAMPIONS: usize = 8;
        const EPOCHS_PER_CHAMPION: u64 = 8;
        let Some(leader) = self.leader().cloned() else {
            return;
        };
        let score = self.ranking()[0].score;
        let state = &mut self.state;
        Point::extend(&mut state.curve, state.spent.rounds, score);
        let is_due = state.epochs.is_multiple_of(EPOCHS_PER_CHAMPION);
        if is_due && self.breed.spars() && !state.champions.contains(&leader) {
            state.champions.push(leader);
            if state.champions.len() > MOST_CHAMPIONS {
                // The four newest stay. Each older one lasts twice as long as the next, so that
                // no line can go in circles.
                let turn = state.epochs / EPOCHS_PER_CHAMPION;
                let place = 3usize.saturating_sub(turn.trailing_zeros() as usize);
                state.champions.remove(place);
            }
        }
    }

    /// The leaders of the best islands, and the champions of the past.
    pub(super) fn champions(&self) -> Vec<B::Genome> {
        const MOST_LEADERS: usize = 8;
        if !self.breed.spars() {
            return Vec::new();
        }
        let islands = self.ranking().into_iter().take(MOST_LEADERS);
        let leaders = islands.filter_map(|island| Some(&island.members.first()?.genome));
        leaders.chain(&self.state.champions).cloned().collect()
    }

    /// Every island, best first. Those with no member come last.
    pub(super) fn ranking(&self) -> Vec<&Island<B::Genome>> {
        let mut islands: Vec<_> = self.state.islands.iter().collect();
        islands.sort_by(|first, second| second.score.total_cmp(&first.score));
        islands.sort_by_key(|island| island.members.is_empty());
        islands
    }

    /// How many islands still get work. Which design an island falls into matters most, so many
    /// start, and the worst are left behind as the search goes on.
    pub(super) fn active_islands(&self) -> usize {
        // By this share of the search, only an eighth of them are left.
        const SETTLED: f64 = 0.7;
        let all = self.state.islands.len() as f64;
        let thinning = 1.0 + 7.0 * (self.done() / SETTLED).min(1.0).powi(2);
        (all / thinning).ceil() as usize
    }

    pub(super) fn done(&self) -> f64 {
        (self.spending.share_spent() / self.share_before_finals()).min(1.0)
    }
}

/// Short bouts meet the most opponents, but p-space needs long ones.
fn rounds_per_bout(breed: &impl Breed, contest: &Contest, opponents: &[Warrior]) -> u32 {
    // With fewer cycles than this, starting a bout costs as much as a round.
    const BRIEF: u64 = 2000;
    let remembers = |warrior: &&Warrior| contest.arena().remembers(warrior);
    let many_remember = 4 * opponents.iter().filter(remembers).count() > opponents.len();
    if breed.remembers() || many_remember {
        long_bout(contest)
    } else if contest.rules().cycles() < BRIEF {
        4
    } else {
        2
    }
}

/// Founders to spar with, until there are champions.
fn first_partners<B: Breed>(breed: &B, seed: u64) -> Vec<B::Genome> {
    const COUNT: usize = 4;
    const TRIES: usize = 1000;
    if !breed.spars() {
        return Vec::new();
    }
    let random = &mut random_for(&[seed]);
    let founders = (0..TRIES).filter_map(|island| breed.founder(island, 0, random));
    let players = founders.filter(|genome| breed.warrior(genome).is_some());
    players.take(COUNT).collect()
}
