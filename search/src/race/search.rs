//! Sharing a budget among islands.

use std::time::Duration;

use ferromars_asm::Warrior;
use ferromars_engine::Contest;
use ferromars_engine::tournament::Budget;
use rand::seq::SliceRandom;

use super::breed::random_for;
use super::course::{Cost, LONGEST_BOUT};
use super::island::Island;
use super::purse::Purse;
use super::season::{Harvest, Season, Task};
use super::state::{Census, Identity, State, fingerprint};
use super::{Breed, IslandProgress, Point, Progress};
use crate::Error;

/// The warriors that a search plays against.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Opponents {
    /// Those that candidates are chosen by.
    pub training: Vec<Warrior>,
    /// Those that only the winners meet, once they have been chosen.
    pub set_aside: Vec<Warrior>,
}

impl Opponents {
    /// Opponents that are already divided.
    pub fn new(training: Vec<Warrior>, set_aside: Vec<Warrior>) -> Self {
        Self {
            training,
            set_aside,
        }
    }

    /// Sets `count` of the `warriors` aside, by default an eighth. The `seed` chooses which, whatever
    /// their order.
    ///
    /// # Errors
    /// If there are not so many.
    pub fn divide(
        mut warriors: Vec<Warrior>,
        count: Option<usize>,
        seed: u64,
    ) -> Result<Self, Error> {
        let total = warriors.len();
        let count = count.unwrap_or((total + 4) / 8);
        let Some(kept) = total.checked_sub(count) else {
            return Err(Error::Usage(format!(
                "cannot set {count} opponents aside, since there are only {total}"
            )));
        };
        warriors.sort_by_cached_key(Warrior::digest);
        warriors.shuffle(&mut random_for(&[seed]));
        let set_aside = warriors.split_off(kept);
        Ok(Self::new(warriors, set_aside))
    }
}

/// How large a search is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// All that it may spend, with its finals and with all that was spent before it was resumed.
    pub budget: Budget,
    /// How many winners to give, at most.
    pub keep: usize,
    /// How many islands to start with. By default that suits the budget.
    pub islands: Option<usize>,
}

impl Plan {
    /// The most winners, and the most islands.
    pub const MOST: usize = 256;

    /// A search for one winner.
    pub fn new(budget: Budget) -> Self {
        Self {
            budget,
            keep: 1,
            islands: None,
        }
    }

    fn check(&self, opponents: usize) -> Result<(), Error> {
        let counts = [self.keep, self.islands.unwrap_or(1)];
        if !counts.iter().all(|count| (1..=Self::MOST).contains(count)) {
            return Err(Error::Usage(format!(
                "a search has from 1 to {} winners and islands",
                Self::MOST
            )));
        }
        let least = 4 * opponents.max(1) as u64;
        match self.budget {
            Budget::Rounds(rounds) if rounds < least => Err(Error::Usage(format!(
                "this search needs a budget of at least {least} rounds"
            ))),
            _ => Ok(()),
        }
    }

    /// As many islands as the breed wants, if each can have enough rounds to get somewhere.
    fn usual_islands<B: Breed>(&self, breed: &B, cycles: u64) -> usize {
        const ROUNDS_PER_ISLAND: f64 = 25_000.0;
        // About what two ordinary cores play. Asking this computer would make its state its own.
        const CYCLES_PER_SECOND: f64 = 4e8;
        let rounds = match self.budget {
            Budget::Rounds(rounds) => rounds as f64,
            Budget::Time(time) => time.as_secs_f64() * CYCLES_PER_SECOND / cycles as f64,
        };
        let islands = (rounds - B::OPEN_ROUNDS as f64) / ROUNDS_PER_ISLAND;
        (islands as usize).clamp(1, breed.islands(rounds as u64))
    }
}

/// A search for better warriors of some [`Breed`]. Call [`Self::plan`] and [`Self::play`] in turn
/// until there is nothing to plan, and then [`Self::finish`].
///
/// With a budget in rounds, the result depends only on what it was made from, and not on threads,
/// or on whether it was saved and resumed.
pub struct Search<B: Breed> {
    pub(super) breed: B,
    pub(super) contest: Contest,
    pub(super) opponents: Opponents,
    pub(super) keep: usize,
    pub(super) rounds_per_bout: u32,
    pub(super) purse: Purse,
    pub(super) state: State<B::Genome>,
    identity: Identity,
    /// Whether the last season found too few rounds left to try anything.
    is_spent: bool,
}

impl<B: Breed> Search<B> {
    /// A search that has not begun. The contest gives its rules and its seed, and its time counts
    /// from now.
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
        let everyone = || opponents.training.iter().chain(&opponents.set_aside);
        plan.check(everyone().count())?;
        everyone().try_for_each(|warrior| contest.admit_to_duels(warrior))?;
        if opponents.training.is_empty() && !breed.spars() {
            return Err(Error::Usage("this search needs opponents".into()));
        }
        let rules = contest.rules();
        let islands = plan
            .islands
            .unwrap_or_else(|| plan.usual_islands(&breed, rules.cycles()));
        let digests: Vec<_> = opponents.training.iter().map(Warrior::digest).collect();
        let rounds_per_bout = rounds_per_bout(&breed, contest, &opponents.training);
        let machine = contest.reseeded(0).machine().fingerprint();
        Ok(Self {
            identity: [
                ("other rules", fingerprint(&(machine, rounds_per_bout))),
                ("another seed", contest.seed().number()),
                ("other opponents", fingerprint(&digests)),
                ("another start", fingerprint(&breed.identity())),
            ],
            state: State {
                seasons: 0,
                spent: Cost::default(),
                elapsed: Duration::ZERO,
                islands: (0..islands).map(Island::new).collect(),
                champions: first_partners(&breed, contest.seed().number()),
                curve: Vec::new(),
                census: Census::default(),
                fruitless: 0,
            },
            breed,
            contest: contest.clone(),
            opponents,
            keep: plan.keep,
            rounds_per_bout,
            purse: Purse::new(plan.budget, Cost::default(), Duration::ZERO),
            is_spent: false,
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
        let state = State::from_bytes(bytes, &self.identity, &self.breed)?;
        let purse = Purse::new(self.purse.budget, state.spent, state.elapsed);
        if purse.share_spent() >= 1.0 {
            return Err(Error::State(format!(
                "has already taken {} rounds and {:.1} seconds; give a larger budget",
                state.spent.rounds,
                state.elapsed.as_secs_f64()
            )));
        }
        self.state = state;
        self.purse = purse;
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
            done: self.purse.share_spent().min(1.0),
            seconds: self.purse.elapsed().as_secs_f64(),
            rounds_played: self.state.spent.rounds,
            candidates: self.state.census.played,
            score: islands.first().map_or(0.0, |best| best.score),
            islands,
        }
    }

    /// The next season, unless only the finals are left.
    pub fn plan(&self) -> Option<Season<B::Genome>> {
        // Seasons start short, so that there is soon a leader, and grow to under a second.
        const LEAST_WORK: u64 = 100_000;
        const MOST_WORK: u64 = 100_000_000;
        let has_a_leader = self.leader().is_some();
        // Every candidate may be refused, or there may be so few that all are members.
        let has_run_dry = self.state.fruitless >= self.breed.patience();
        if self.is_spent || has_run_dry || has_a_leader && self.done() >= 1.0 {
            return None;
        }
        let (rounds, time) = self.purse.limits(self.share_before_finals());
        let active = self.active_islands();
        let allowance = Cost {
            rounds: rounds / active as u64,
            work: (self.state.spent.work / 8 / active as u64).clamp(LEAST_WORK, MOST_WORK),
        };
        let champions = self.champions();
        let task = |island: &Island<B::Genome>| Task {
            island: island.clone(),
            champions: champions.clone(),
            suggestions: Vec::new(),
            season: self.state.seasons,
            allowance,
            // Time cannot be up until there is a result to give.
            time: time.filter(|_| has_a_leader),
            rounds_so_far: self.state.spent.rounds,
        };
        let tasks = self.ranking().into_iter().take(active).map(task).collect();
        Some(Season { tasks })
    }

    pub(super) fn gather(&mut self, harvests: Vec<Harvest<B::Genome>>) {
        let state = &mut self.state;
        let mut births = 0;
        let mut cost = Cost::default();
        for Harvest { island, candidates } in harvests {
            let Some(old) = state.islands.get_mut(island.number) else {
                continue;
            };
            births += island.births - old.births;
            cost.rounds += island.spent.rounds - old.spent.rounds;
            cost.work += island.spent.work - old.spent.work;
            *old = island;
            for (fingerprint, plays) in candidates {
                state.census.add(fingerprint, plays);
            }
        }
        self.is_spent = cost.work == 0;
        if self.is_spent {
            return;
        }
        state.seasons += 1;
        state.spent += cost;
        state.elapsed = self.purse.elapsed();
        state.fruitless = match cost.rounds {
            0 => state.fruitless + births,
            _ => 0,
        };
        self.purse.spent = state.spent;
        self.note_the_leader();
    }

    fn note_the_leader(&mut self) {
        const MOST_CHAMPIONS: usize = 8;
        const SEASONS_PER_CHAMPION: u64 = 8;
        let Some(leader) = self.leader().cloned() else {
            return;
        };
        let score = self.ranking()[0].score;
        let state = &mut self.state;
        Point::extend(&mut state.curve, state.spent.rounds, score);
        let is_due = state.seasons.is_multiple_of(SEASONS_PER_CHAMPION);
        if is_due && self.breed.spars() && !state.champions.contains(&leader) {
            state.champions.push(leader);
            if state.champions.len() > MOST_CHAMPIONS {
                // The four newest stay. Each older one lasts twice as long as the next, so that
                // no line can go in circles.
                let turn = state.seasons / SEASONS_PER_CHAMPION;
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
    fn active_islands(&self) -> usize {
        // By this share of the search, only an eighth of them are left.
        const SETTLED: f64 = 0.7;
        let all = self.state.islands.len() as f64;
        let thinning = 1.0 + 7.0 * (self.done() / SETTLED).min(1.0).powi(2);
        (all / thinning).ceil() as usize
    }

    fn done(&self) -> f64 {
        (self.purse.share_spent() / self.share_before_finals()).min(1.0)
    }
}

/// Short bouts meet the most opponents, but p-space needs long ones.
fn rounds_per_bout(breed: &impl Breed, contest: &Contest, opponents: &[Warrior]) -> u32 {
    // With fewer cycles than this, starting a bout costs as much as a round.
    const BRIEF: u64 = 2000;
    let remembers = |warrior: &&Warrior| contest.machine().remembers(warrior);
    let many_remember = 4 * opponents.iter().filter(remembers).count() > opponents.len();
    if breed.remembers() || many_remember {
        contest.rounds().min(LONGEST_BOUT)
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
