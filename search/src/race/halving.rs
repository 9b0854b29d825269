//! Successive halving: the winners are chosen in stages, each of which drops the worse part of the
//! contenders and shares the same number of rounds among the rest.

use ferromars_engine::job::parallel;
use ferromars_engine::scoring::Aim;
use rand::seq::IndexedRandom;

use super::Breed;
use super::breed::random_for;
use super::finals::{Contender, Finals};
use super::island::Member;
use super::state::fingerprint;
use super::strata::Strata;
use crate::Error;

/// How many contenders play in each of the last stages.
const LAST_STAGES: [usize; 3] = [8, 4, 2];

impl<B: Breed> Finals<'_, B> {
    /// The winners, best first. It plays until `share` of the budget is spent.
    pub fn halving(&mut self, share: f64) -> Result<Vec<Contender<B::Genome>>, Error> {
        let mut strata = Strata::new(self.field, self.rounds_per_bout);
        let mut members = self.members();
        let mut heats = self.heats(share);
        let mut qualifiers = self.outsiders(heats.first().copied().unwrap_or(0), &members);
        // The members have earned a place in the last stages, but half of those are left open.
        let open_places = qualifiers.len().min(LAST_STAGES[0] / 2);
        heats.retain(|_| qualifiers.len() > open_places);

        if !heats.is_empty() {
            self.survey(&mut strata, &qualifiers, share)?;
        }
        let mut stages_left = heats.len() + LAST_STAGES.len();
        for size in heats {
            qualifiers.truncate(size);
            self.play_stage(&mut strata, &mut qualifiers, share, stages_left)?;
            stages_left -= 1;
        }
        let last_place = qualifiers
            .len()
            .min(LAST_STAGES[0] - members.len().min(LAST_STAGES[0] - open_places));
        qualifiers.truncate(last_place);
        let bar = qualifiers.last().map_or(0.0, |last| last.points);
        members.iter_mut().for_each(|member| member.points = bar);
        let mut contenders = qualifiers;
        contenders.extend(members);
        self.give_own_a_place(&mut contenders, bar);

        for size in LAST_STAGES {
            let size = size.min(contenders.len());
            if self.rank_exactly(&mut contenders[..size], share)? {
                break;
            }
            self.play_stage(&mut strata, &mut contenders[..size], share, stages_left)?;
            stages_left -= 1;
        }
        Ok(self.best_that_differ(contenders))
    }

    /// The sizes of the stages before the last ones, as far as the budget allows any.
    fn heats(&self, share: f64) -> Vec<usize> {
        const FEWEST_ROUNDS: u64 = 32;
        const GROWTH: usize = 4;
        let rounds = self.rounds_until(share).min(B::OPEN_ROUNDS);
        let fewest = FEWEST_ROUNDS.max(8 * u64::from(self.rounds_per_bout));
        let mut heats = Vec::new();
        let mut size = GROWTH * LAST_STAGES[0];
        while (size * (heats.len() + 1 + LAST_STAGES.len())) as u64 * fewest <= rounds {
            heats.insert(0, size);
            size *= GROWTH;
        }
        heats
    }

    /// Has a few contenders meet every opponent, if that is cheap. A heat is too short to find out for
    /// itself which opponents tell candidates apart.
    fn survey(
        &mut self,
        strata: &mut Strata,
        contenders: &[Contender<B::Genome>],
        share: f64,
    ) -> Result<(), Error> {
        const SCOUTS: usize = 4;
        const MOST_SHARE: f64 = 0.08;
        let scouts = contenders.iter().take(SCOUTS);
        let scouts: Vec<_> = scouts.map(|scout| &scout.warrior).collect();
        let rounds = strata.lap() * scouts.len() as u64;
        let is_cheap = rounds as f64 <= MOST_SHARE * self.rounds_until(share) as f64;
        if let Some(layout) = self.layout(strata.lap(), 0).filter(|_| is_cheap) {
            let (_, cost) = strata.play(self.ground(), layout, &scouts)?;
            self.spending.spent += cost;
        }
        Ok(())
    }

    /// Plays this stage's part of what is left until `share`, and ranks the contenders.
    fn play_stage(
        &mut self,
        strata: &mut Strata,
        contenders: &mut [Contender<B::Genome>],
        share: f64,
        stages_left: usize,
    ) -> Result<(), Error> {
        let rounds = self.rounds_until(share) / (stages_left * contenders.len()) as u64;
        let layout = self.layout(rounds, stages_left as u64);
        let Some(layout) = layout.filter(|_| contenders.len() > 1) else {
            return Ok(());
        };
        let warriors: Vec<_> = contenders.iter().map(|entry| &entry.warrior).collect();
        let (points, cost) = strata.play(self.ground(), layout, &warriors)?;
        for (contender, points) in contenders.iter_mut().zip(points) {
            contender.points += points;
        }
        self.spending.spent += cost;
        self.work_per_round = cost.work / cost.rounds;
        contenders.sort_by(|first, second| second.points.total_cmp(&first.points));
        Ok(())
    }

    /// Ranks the contenders on every placement, if that can be afforded, and says whether it did.
    fn rank_exactly(
        &mut self,
        contenders: &mut [Contender<B::Genome>],
        share: f64,
    ) -> Result<bool, Error> {
        let search = self.search;
        let is_for_points = search.objective.fitness().is_none();
        let Some(deck) = search.exact_rounds().filter(|_| is_for_points) else {
            return Ok(false);
        };
        let opponents: Vec<_> = self.field.iter().map(|it| it.warrior).collect();
        let rounds = (contenders.len() * opponents.len()) as u64 * u64::from(deck);
        if rounds > self.rounds_until(share) {
            return Ok(false);
        }
        let contest = search.contest.reseeded(0).with_rounds(deck);
        let own = contenders.iter().map(|entry| &entry.warrior);
        let everyone: Vec<_> = own.chain(opponents).collect();
        let mut tournament = contest.tournament(&everyone, contenders.len(), Aim::default())?;
        tournament.run(self.driver)?;
        for (index, contender) in contenders.iter_mut().enumerate() {
            let scores = tournament.scores_by_opponent(index).into_iter();
            let weighted = scores
                .zip(self.field)
                .map(|(score, it)| score.mean * it.weight);
            contender.points = weighted.sum();
        }
        contenders.sort_by(|first, second| second.points.total_cmp(&first.points));
        self.spending.spent.rounds += rounds;
        self.spending.spent.work += rounds * self.work_per_round;
        Ok(true)
    }

    fn best_that_differ(&self, contenders: Vec<Contender<B::Genome>>) -> Vec<Contender<B::Genome>> {
        let breed = &self.search.breed;
        let mut winners: Vec<Contender<B::Genome>> = Vec::new();
        for contender in contenders {
            let differs = |winner: &Contender<B::Genome>| {
                winner.warrior != contender.warrior
                    && breed.differ(&winner.member.genome, &contender.member.genome)
            };
            if winners.len() < self.search.keep && winners.iter().all(differs) {
                winners.push(contender);
            }
        }
        winners
    }

    fn contender(&self, member: Member<B::Genome>, island: usize) -> Option<Contender<B::Genome>> {
        Some(Contender {
            warrior: self.search.breed.warrior(&member.genome)?,
            member,
            island,
            points: 0.0,
        })
    }

    /// Every member of every island, from the best island's best.
    fn members(&self) -> Vec<Contender<B::Genome>> {
        let mut contenders = Vec::new();
        for island in self.search.ranking() {
            let members = island.members.iter().cloned();
            contenders.extend(members.filter_map(|member| self.contender(member, island.number)));
        }
        contenders
    }

    /// Up to `count` new candidates: children of the best `members`, and founders.
    fn outsiders(
        &mut self,
        count: usize,
        members: &[Contender<B::Genome>],
    ) -> Vec<Contender<B::Genome>> {
        // Many may be refused, as by an `;assert`.
        const BATCHES: usize = 16;
        const OUTSIDERS_PER_FOUNDER: usize = 4;
        let breed = &self.search.breed;
        let random = &mut random_for(&[self.search.contest.seed().number(), count as u64]);
        let parents = &members[..members.len().min(LAST_STAGES[0] / 2)];
        let mut births = self.search.state.islands[0].births..;
        let mut seen: Vec<_> = members
            .iter()
            .map(|old| fingerprint(&old.member.genome))
            .collect();
        let mut outsiders = Vec::new();
        for _ in 0..BATCHES {
            let mut draw = |index: usize| {
                let [parent, mate] = [parents.choose(random)?, parents.choose(random)?];
                let genome = match index % OUTSIDERS_PER_FOUNDER {
                    0 => breed.founder(0, births.next()?, random)?,
                    _ => {
                        breed
                            .child(&parent.member.genome, &mate.member.genome, random)
                            .0
                    }
                };
                let print = fingerprint(&genome);
                let is_new = !seen.contains(&print);
                seen.push(print);
                is_new.then_some((print, genome))
            };
            let batch: Vec<_> = (0..count - outsiders.len()).filter_map(&mut draw).collect();
            let enter = |index: usize| self.contender(Member::unraced(batch[index].1.clone()), 0);
            for (&(print, _), contender) in batch.iter().zip(parallel::map(batch.len(), enter)) {
                self.census.add(print, contender.is_some());
                outsiders.extend(contender);
            }
        }
        outsiders
    }

    /// Luck may have put the user's own warrior off its island, so it gets a second chance.
    fn give_own_a_place(
        &self,
        contenders: &mut Vec<Contender<B::Genome>>,
        points: f64,
    ) -> Option<()> {
        let breed = &self.search.breed;
        let baseline = breed.baseline()?;
        let genome = breed.founder(0, 0, &mut random_for(&[]))?;
        let own = self.contender(Member::unraced(genome), 0)?;
        let mut placed = contenders.iter().take(LAST_STAGES[0]);
        let has_a_place = placed.any(|contender| contender.warrior == own.warrior);
        if !has_a_place && own.warrior.digest() == baseline.digest() {
            let place = contenders.len().min(LAST_STAGES[0] - 1);
            contenders.insert(place, Contender { points, ..own });
        }
        Some(())
    }
}
