//! Who meets whom. A round robin may have many millions of matches, so they are numbered, not listed.

use ferromars_asm::Warrior;

use crate::{Contest, Seed};

/// The line-ups of some matches, which are numbered from 0. Each is a list of indices of warriors.
#[derive(Clone, Debug)]
pub struct Lineups(Kind);

#[derive(Clone, Debug)]
enum Kind {
    /// Of any two in `order`, the earlier has the first seat. Matches are numbered by first seat and
    /// then by second, and any self-fights come last. `places` is the inverse of `order`.
    RoundRobin {
        order: Vec<usize>,
        places: Vec<usize>,
        has_self_fights: bool,
    },
    Gauntlet {
        candidates: usize,
        opponents: usize,
    },
    Listed(Vec<Vec<usize>>),
}

/// How many pairs there are among so many `warriors`.
fn pairs_among(warriors: usize) -> usize {
    warriors.saturating_mul(warriors.saturating_sub(1)) / 2
}

impl Lineups {
    /// Every pair of `warriors`. They are seated by digest, so that neither file names nor other
    /// entrants change a match; under a pMARS seed, in the order given.
    pub fn round_robin(contest: &Contest, warriors: &[&Warrior], has_self_fights: bool) -> Self {
        let mut order: Vec<_> = (0..warriors.len()).collect();
        if let Seed::Native(_) = contest.seed() {
            // This is also the order of a store's keys, in which it is quickest to fill.
            order.sort_by_cached_key(|&index| warriors[index].digest());
        }
        let mut places = vec![0; order.len()];
        for (place, &index) in order.iter().enumerate() {
            places[index] = place;
        }
        Self(Kind::RoundRobin {
            order,
            places,
            has_self_fights,
        })
    }

    /// Each of the first `candidates`, in the first seat, against each of the next `opponents`.
    pub fn gauntlet(candidates: usize, opponents: usize) -> Self {
        Self(Kind::Gauntlet {
            candidates,
            opponents,
        })
    }

    /// These line-ups, which must all have the same number of seats.
    pub fn listed(lineups: impl IntoIterator<Item = impl Into<Vec<usize>>>) -> Self {
        Self(Kind::Listed(lineups.into_iter().map(Into::into).collect()))
    }

    /// A single match of all so many `warriors`, seated in order.
    pub fn one(warriors: usize) -> Self {
        Self::listed([Vec::from_iter(0..warriors)])
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        match &self.0 {
            Kind::RoundRobin {
                order,
                has_self_fights,
                ..
            } => pairs_among(order.len() + usize::from(*has_self_fights)),
            Kind::Gauntlet {
                candidates,
                opponents,
            } => candidates.saturating_mul(*opponents),
            Kind::Listed(lineups) => lineups.len(),
        }
    }

    /// The warriors in each.
    pub fn seats(&self) -> usize {
        match &self.0 {
            Kind::Listed(lineups) => lineups.first().map_or(2, Vec::len),
            _ => 2,
        }
    }

    /// Whether all have as many seats, and none names a warrior beyond so many `warriors`.
    pub(super) fn suit(&self, warriors: usize) -> bool {
        match &self.0 {
            Kind::RoundRobin { order, .. } => order.len() <= warriors,
            Kind::Gauntlet {
                candidates,
                opponents,
            } => candidates + opponents <= warriors,
            Kind::Listed(lineups) => lineups.iter().all(|lineup| {
                lineup.len() == self.seats() && lineup.iter().all(|&index| index < warriors)
            }),
        }
    }

    /// Their numbers. Those of a round robin are in the order of the warriors, whatever their seats.
    pub(super) fn numbers(&self) -> Box<dyn Iterator<Item = usize> + '_> {
        match &self.0 {
            Kind::RoundRobin { order, .. } => {
                Box::new(self.duels(order.len()).map(|(number, _)| number))
            }
            _ => Box::new(0..self.count()),
        }
    }

    /// Adds the line-up with this `number` to a list.
    pub(crate) fn append(&self, number: usize, list: &mut Vec<usize>) {
        match &self.0 {
            Kind::RoundRobin { order, .. } => {
                let all = pairs_among(order.len());
                if let Some(own) = number.checked_sub(all) {
                    return list.extend([own, own]);
                }
                // The matches from a first seat on are the pairs among it and those who come later.
                let remaining = all - number;
                let later = (8 * remaining - 7).isqrt().div_ceil(2);
                let first = order.len() - 1 - later;
                let second = first + 1 + pairs_among(later + 1) - remaining;
                list.extend([order[first], order[second]]);
            }
            Kind::Gauntlet {
                candidates,
                opponents,
            } => {
                list.extend([number / opponents, candidates + number % opponents]);
            }
            Kind::Listed(lineups) => list.extend(&lineups[number]),
        }
    }

    /// The number and the seats of each of a warrior's duels, in the order of its opponents.
    pub(crate) fn duels_of(&self, warrior: usize) -> Vec<(usize, [usize; 2])> {
        match &self.0 {
            Kind::RoundRobin {
                order,
                places,
                has_self_fights,
            } => {
                let all = pairs_among(order.len());
                let duel = |opponent: usize| {
                    let first = places[warrior].min(places[opponent]);
                    let second = places[warrior].max(places[opponent]);
                    let number = match second - first {
                        0 => all + warrior,
                        apart => all - pairs_among(order.len() - first) + apart - 1,
                    };
                    (number, [order[first], order[second]])
                };
                let opponents =
                    (0..order.len()).filter(|&other| other != warrior || *has_self_fights);
                opponents.map(duel).collect()
            }
            &Kind::Gauntlet {
                candidates,
                opponents,
            } => {
                let duel =
                    |own: usize, other: usize| (own * opponents + other, [own, candidates + other]);
                match warrior.checked_sub(candidates) {
                    None => (0..opponents).map(|other| duel(warrior, other)).collect(),
                    Some(other) => (0..candidates).map(|own| duel(own, other)).collect(),
                }
            }
            Kind::Listed(lineups) => {
                let duels = lineups
                    .iter()
                    .map(|lineup| <[usize; 2]>::try_from(&lineup[..]).ok());
                let duels = duels
                    .enumerate()
                    .filter_map(|(number, seats)| Some((number, seats?)));
                duels
                    .filter(|(_, seats)| seats.contains(&warrior))
                    .collect()
            }
        }
    }

    /// The same for all the duels among so many `warriors`, in the order of their indices.
    pub(crate) fn duels(&self, warriors: usize) -> impl Iterator<Item = (usize, [usize; 2])> {
        (0..warriors).flat_map(|warrior| {
            let duels = self.duels_of(warrior).into_iter();
            duels.filter(move |(_, seats)| seats[0].min(seats[1]) == warrior)
        })
    }
}

#[test]
fn each_duel_has_one_number_which_gives_its_seats() {
    let (order, places) = (vec![2, 0, 3, 1], vec![1, 3, 0, 2]);
    let round_robin = Lineups(Kind::RoundRobin {
        order,
        places,
        has_self_fights: true,
    });
    for (lineups, count) in [
        (round_robin, 10),
        (Lineups::gauntlet(1, 3), 3),
        (Lineups::listed([[3, 1]]), 1),
    ] {
        let mut numbers = Vec::new();
        for (number, seats) in lineups.duels(4) {
            let mut lineup = Vec::new();
            lineups.append(number, &mut lineup);
            assert_eq!(lineup, seats);
            numbers.push(number);
        }
        numbers.sort_unstable();
        assert_eq!(
            (lineups.count(), numbers),
            (count, Vec::from_iter(0..count))
        );
    }
}
