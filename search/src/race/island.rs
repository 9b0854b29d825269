//! A steady-state population: a few candidates that breed among themselves, each child racing its parent.

use ferromars_asm::Warrior;
use ferromars_engine::Error;
use ferromars_engine::job::parallel;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::bouts::{
    BoutList, Card, Ground, LONGEST_BOUT, Layout, Opponent, long_bout, luck_between, mean,
};
use super::breed::can_play;
use super::budget::{Cost, is_a_count};
use super::{Ancestor, Breed, Random};

/// The children that are raced at once.
const BROOD: u64 = 16;
/// The most members that an island has.
const SIZE: usize = 5;

/// A candidate that has won a place on an island. Older saved searches have another type of card.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member<G, C = Card> {
    pub genome: G,
    card: C,
    /// Its likely score, with the luck that got it here taken out.
    merit: f64,
    /// The most telling steps of its descent, from its founder to itself.
    pub ancestry: Vec<Ancestor>,
}

impl<G> Member<G> {
    /// A candidate that goes straight to the finals.
    pub fn unraced(genome: G) -> Self {
        Self {
            genome,
            card: Card::new(),
            merit: 0.0,
            ancestry: Vec::new(),
        }
    }
}

/// A population, and its results on its present list.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Island<G, C = Card> {
    pub number: usize,
    /// The best comes first.
    pub members: Vec<Member<G, C>>,
    /// The leader's likely score.
    pub score: f64,
    /// What a round of its members takes.
    pub work_per_round: u64,
    pub spent: Cost,
    /// The candidates that it has made, whether or not they played.
    pub births: u64,
    layout: Layout,
    /// Champions that it plays, where there are too few opponents.
    partners: Vec<G>,
    /// It gets a new list once it has spent this much work, before any line comes to suit the old.
    renewal: u64,
}

/// What an island is given for one epoch.
pub(super) struct Surroundings<'a, B: Breed> {
    pub breed: &'a B,
    pub ground: Ground<'a>,
    pub opponents: &'a [Opponent<'a>],
    /// Leaders of the islands, now and earlier.
    pub champions: &'a [B::Genome],
    pub rounds_per_bout: u32,
    /// The island stops after about this much work, and never plays more than this many rounds.
    pub allowance: Cost,
    /// The rounds that the whole search had played when the epoch began.
    pub rounds_so_far: u64,
}

impl<B: Breed> Surroundings<'_, B> {
    /// The opponents, and the `partners` for sparring.
    fn list<'a>(&'a self, layout: Layout, partners: &'a [Warrior]) -> BoutList<'a> {
        let mut field = self.opponents.to_vec();
        field.extend(partners.iter().map(Opponent::new));
        BoutList::new(self.ground, layout, &field)
    }

    /// Against few opponents a line would come to suit just those, so champions make up the number.
    /// They never outnumber the opponents, or it would breed only to beat itself.
    fn partners_wanted(&self) -> usize {
        const ENOUGH: usize = 8;
        match self.opponents.len() {
            0 => ENOUGH,
            _ if self.ground.fitness.is_some() => 0,
            count => count.min(ENOUGH.saturating_sub(count)),
        }
    }
}

/// A candidate that has yet to race.
struct Child<G> {
    genome: G,
    /// The member that it must beat, if there is any.
    rival: Option<usize>,
    /// How it differs from that member, unless it is no relation.
    change: Option<String>,
    seed: u64,
}

/// Hears of each candidate that is made, and whether it was a warrior.
pub(super) type Register<'a, G> = &'a mut dyn FnMut(&G, bool);

/// The most bouts in an island's list.
const MOST_BOUTS: u64 = 8192;

impl<G> Island<G> {
    /// Whether an island from a saved search is one that could have lived.
    pub fn is_sound<B: Breed<Genome = G>>(&self, breed: &B, opponents: usize) -> bool {
        let Layout {
            bouts,
            rounds_per_bout,
            ..
        } = self.layout;
        let has_a_list = bouts > 0;
        let has_someone_to_meet = opponents + self.partners.len() > 0;
        let is_a_member = |member: &Member<G>| {
            let mut ancestry = member.ancestry.iter();
            member.card.len() == bouts
                && member.card.iter().all(|score| score.is_finite())
                && member.merit.is_finite()
                && ancestry.all(|ancestor| is_a_count(ancestor.generation))
                && can_play(breed, &member.genome)
        };
        bouts as u64 <= MOST_BOUTS
            && (!has_a_list || has_someone_to_meet && (1..=LONGEST_BOUT).contains(&rounds_per_bout))
            && (has_a_list || self.members.is_empty())
            && self.spent.is_sound()
            && [self.births, self.work_per_round]
                .into_iter()
                .all(is_a_count)
            && self.members.iter().all(is_a_member)
            && self.partners.iter().all(|genome| can_play(breed, genome))
    }
}

/// The points of each bout, as versions 1 and 2 of a saved search have them.
pub(super) type OldCard = Vec<u16>;

impl<G> Island<G, OldCard> {
    /// The same island, with its candidates in their present form. Its list is due for renewal.
    pub fn migrated<New>(self) -> Island<New>
    where
        G: Into<New>,
    {
        let rounds = self.layout.rounds_per_bout as f32;
        let score = |points: u16| 100.0 * f32::from(points) / rounds;
        let member = |old: Member<G, OldCard>| Member {
            genome: old.genome.into(),
            card: old.card.into_iter().map(score).collect(),
            merit: old.merit,
            ancestry: old.ancestry,
        };
        Island {
            number: self.number,
            members: self.members.into_iter().map(member).collect(),
            score: self.score,
            work_per_round: self.work_per_round,
            spent: self.spent,
            births: self.births,
            layout: self.layout,
            partners: self.partners.into_iter().map(G::into).collect(),
            renewal: 0,
        }
    }
}

impl<G: Clone + PartialEq + Send + Sync> Island<G> {
    pub fn new(number: usize) -> Self {
        Self {
            number,
            members: Vec::new(),
            score: 0.0,
            work_per_round: 0,
            spent: Cost::default(),
            births: 0,
            layout: Layout::default(),
            partners: Vec::new(),
            renewal: 0,
        }
    }

    /// Breeds until the allowance is spent, starting with any `suggestions`. If it is cancelled, the
    /// island is left as it was after its last whole brood.
    pub fn live<B: Breed<Genome = G>>(
        &mut self,
        around: &Surroundings<B>,
        mut suggestions: Vec<G>,
        random: &mut Random,
        register: Register<G>,
    ) -> Result<(), Error> {
        let mut limit = self.spent;
        limit += around.allowance;
        while self.spent.work < limit.work {
            if self.spent.work >= self.renewal {
                self.renew(around, limit.rounds - self.spent.rounds, random)?;
            }
            if self.layout.bouts == 0 {
                return Ok(());
            }
            let partners = warriors(around.breed, self.partners.iter());
            let list = around.list(self.layout, &partners);
            // There is one brood at least, so that a list that cannot be renewed is still used.
            loop {
                let affordable = (limit.rounds - self.spent.rounds) / list.rounds();
                if affordable == 0 {
                    return Ok(());
                }
                let size = affordable.min(if self.members.is_empty() { 4 } else { BROOD });
                let brood = self.brood(around, size, &mut suggestions, random);
                self.race(around, &list, brood, register)?;
                if self.spent.work >= self.renewal.min(limit.work) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Deals a new list and has every member run it, if `rounds_left` are enough.
    ///
    /// Lists grow with the work that has been done. On a short one luck often lets a worse child
    /// in, which gets a line out of a rut. A long one tells small gains from luck.
    fn renew<B: Breed<Genome = G>>(
        &mut self,
        around: &Surroundings<B>,
        rounds_left: u64,
        random: &mut Random,
    ) -> Result<(), Error> {
        const FEWEST_BOUTS: u64 = 16;
        // How long a list lasts, as a multiple of what the members' runs of it cost.
        const LIFETIME: u64 = 5;

        let members = self.members.iter().map(|member| &member.genome);
        let members = warriors(around.breed, members);
        let matches = around.ground.matches_per_bout();
        let rounds_per_bout = rounds_for(&members, around.ground, around.rounds_per_bout);
        let rounds_per_bout = u64::from(rounds_per_bout).min(rounds_left / matches);
        let cost_of_a_bout = (matches * rounds_per_bout).max(1);
        let wanted = 3 * self.spent.rounds.isqrt() / cost_of_a_bout;
        let affordable = rounds_left / (4 * SIZE as u64 * cost_of_a_bout);
        let bouts = wanted
            .clamp(FEWEST_BOUTS, MOST_BOUTS)
            .min(affordable.max(1));
        if rounds_per_bout == 0 || !self.members.is_empty() && affordable < self.layout.bouts as u64
        {
            return Ok(());
        }
        let layout = Layout {
            seed: random.next_u64(),
            bouts: bouts as usize,
            rounds_per_bout: rounds_per_bout as u32,
        };
        let partners = around.champions.sample(random, around.partners_wanted());
        let partners: Vec<_> = partners.cloned().collect();
        let sparring = warriors(around.breed, partners.iter());
        let list = around.list(layout, &sparring);
        let runs = parallel::try_map(&members, |warrior| list.run(warrior))?;

        let mut cost = Cost::default();
        for (member, (card, more)) in self.members.iter_mut().zip(runs) {
            member.card = card;
            cost += more;
        }
        self.layout = layout;
        self.partners = partners;
        self.spent += cost;
        self.renewal = self.spent.work + LIFETIME * cost.work;
        self.reconsider();
        Ok(())
    }

    /// Takes account of the members' new cards. Their order owes something to the old ones too.
    fn reconsider(&mut self) {
        const WEIGHT_OF_THE_PAST: f64 = 0.4;
        let count = self.members.len() as f64;
        let excess = |member: &Member<G>| member.merit - mean(&member.card);
        let mean_excess = self.members.iter().map(excess).sum::<f64>() / count;
        for member in &mut self.members {
            let past = member.merit - mean_excess;
            let present = mean(&member.card);
            member.merit = present + WEIGHT_OF_THE_PAST * (past - present);
        }
        self.rank();
    }

    fn brood<B: Breed<Genome = G>>(
        &self,
        around: &Surroundings<B>,
        size: u64,
        suggestions: &mut Vec<G>,
        random: &mut Random,
    ) -> Vec<Option<Child<G>>> {
        // The share of children whose mate is from another island.
        const MIGRATION: f64 = 0.1;
        let breed = around.breed;
        let mut child = |number: u64| {
            let seed = random.next_u64();
            let count = self.members.len();
            let mut pick = || random.random_range(0..count.max(1));
            let mut rival = pick().min(pick());
            let is_founder = count == 0 || random.random_range(0..=number) < breed.founders();

            let (genome, change) = if let Some(genome) = suggestions.pop() {
                rival = 0;
                (genome, Some("a suggestion".into()))
            } else if is_founder {
                (breed.founder(self.number, number, random)?, None)
            } else {
                let neighbour = &self.members.choose(random)?.genome;
                let migrant = around.champions.choose(random);
                let mate = migrant.filter(|_| random.random_bool(MIGRATION));
                let parent = &self.members[rival].genome;
                let (genome, change) = breed.child(parent, mate.unwrap_or(neighbour), random);
                (genome, Some(change))
            };
            Some(Child {
                genome,
                rival: (count > 0).then_some(rival),
                change,
                seed,
            })
        };
        (self.births..self.births + size).map(&mut child).collect()
    }

    /// Races a brood, and lets in those that beat their rivals.
    fn race<B: Breed<Genome = G>>(
        &mut self,
        around: &Surroundings<B>,
        list: &BoutList,
        brood: Vec<Option<Child<G>>>,
        register: Register<G>,
    ) -> Result<(), Error> {
        let births = brood.len() as u64;
        let is_new = |child: &Child<G>| self.members.iter().all(|old| old.genome != child.genome);
        let brood: Vec<_> = brood.into_iter().flatten().filter(is_new).collect();
        let run = |child: &Child<G>| {
            let Some(warrior) = around.breed.warrior(&child.genome) else {
                return Ok(None);
            };
            Ok(Some(match child.rival {
                Some(rival) => list.race(&warrior, &self.members[rival].card, child.seed)?,
                None => list.run(&warrior).map(|(card, cost)| (Some(card), cost))?,
            }))
        };
        let results = parallel::try_map(&brood, run)?;

        self.births += births;
        self.spent.work += births * B::COST;
        let mut newcomers = Vec::new();
        for (child, result) in brood.into_iter().zip(results) {
            register(&child.genome, result.is_some());
            let (card, cost) = result.unwrap_or_default();
            self.spent += cost;
            if let Some(card) = card {
                self.work_per_round = cost.work / cost.rounds;
                newcomers.push(self.member(child, card, around.rounds_so_far));
            }
        }
        for newcomer in newcomers {
            // Two that score alike in every bout are the same warrior in all but their text.
            let is_twin = |old: &Member<G>| old.card == newcomer.card;
            if !self.members.iter().any(is_twin) {
                self.members.push(newcomer);
            }
        }
        self.rank();
        Ok(())
    }

    /// A child that has run the whole list, as a member.
    fn member(&self, child: Child<G>, card: Card, rounds: u64) -> Member<G> {
        let rival = child.rival.map(|rival| &self.members[rival]);
        let merit = rival.map_or(mean(&card), |rival| {
            // Most children are worse than their parents, so a narrow win is mostly luck.
            let gain = mean(&card) - mean(&rival.card);
            let luck = luck_between(&card, &rival.card);
            rival.merit + (gain - luck).max(0.3 * gain)
        });
        let parent = rival.filter(|_| child.change.is_some());
        let mut ancestry = parent.map_or(Vec::new(), |parent| parent.ancestry.clone());
        let change = child.change.unwrap_or_else(|| "founder".into());
        Ancestor::extend(&mut ancestry, rounds, merit, change);
        Member {
            genome: child.genome,
            card,
            merit,
            ancestry,
        }
    }

    fn rank(&mut self) {
        self.members
            .sort_by(|first, second| second.merit.total_cmp(&first.merit));
        self.members.truncate(SIZE);
        if let Some(leader) = self.members.first() {
            self.score = leader.merit;
        }
    }
}

/// The warriors of candidates that have played before.
pub(super) fn warriors<'a, B: Breed<Genome: 'a>>(
    breed: &B,
    genomes: impl Iterator<Item = &'a B::Genome>,
) -> Vec<Warrior> {
    genomes.filter_map(|genome| breed.warrior(genome)).collect()
}

/// The rounds of a bout for these `candidates`: the `usual` number, unless one needs more to learn in.
pub(super) fn rounds_for<'a>(
    candidates: impl IntoIterator<Item = &'a Warrior>,
    ground: Ground,
    usual: u32,
) -> u32 {
    let remembers = |warrior| ground.contest.arena().remembers(warrior);
    match candidates.into_iter().any(remembers) {
        true => long_bout(ground.contest),
        false => usual,
    }
}
