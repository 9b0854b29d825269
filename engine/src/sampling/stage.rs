//! One stage of sampling: its plan, and what its rounds come to.

use super::echoes::Echoes;
use super::field::{Estimate, Field, Group, Seen, Unit};
use super::forecast::Forecast;
use super::order::{DECK_PART, Method, Order};
use super::roulette::{Odds, Predictor, least_chance};
use super::shares::Allocation;
use super::table::{Helpers, Request, Table, garbled};
use super::trace::{Count, Shares, Trace};
use crate::Error;
use crate::random::fraction;
use crate::spread::batch_from;

/// Candidates are compared round for round only if there are at most this many.
pub(super) const MOST_COMPARED: usize = 32;

/// A stage that has been [planned](super::Sampler::plan), and can be [played](super::Sampler::play).
pub struct Stage {
    pub(super) number: u32,
    pub(super) work: Work,
    /// The widest margin that matters, before it and as expected after it.
    pub(super) margins: (Option<f64>, f64),
}

pub(super) enum Work {
    Sample(Allocation, Vec<Forecast>),
    /// Play the whole deck of every pairing that has one, at this cost.
    Exact(f64),
}

/// What a stage's rounds came to. Nothing is changed until all of them are in.
pub(super) struct Findings {
    /// By pairing and seat, the stage's own estimate.
    pub estimates: Vec<[Estimate; 2]>,
    /// By pairing.
    pub seen: Vec<Seen>,
    /// By group, the couples that it played.
    pub couples: Vec<u32>,
    /// For each two candidates, the covariance of their sums over opponents.
    pub covariances: Vec<f64>,
    pub predictor: Predictor,
    pub echoes: Echoes,
}

impl Stage {
    /// The steps that it is expected to take, without a cache.
    pub fn cost(&self) -> f64 {
        match &self.work {
            Work::Sample(allocation, _) => allocation.cost,
            Work::Exact(cost) => *cost,
        }
    }

    /// The draws that a group makes, if it takes part.
    fn draws(&self, field: &Field, index: usize) -> std::ops::Range<u32> {
        let group = &field.groups[index];
        match &self.work {
            Work::Exact(_) if group.unit == Unit::Round => {
                0..field.deck_size.unwrap_or(0).div_ceil(DECK_PART)
            }
            Work::Exact(_) => 0..0,
            Work::Sample(allocation, _) => {
                let share = allocation.shares[index];
                // Keys below 2^33 choose positions and tickets.
                let lot = fraction(group.seed, 2 << 32 | u64::from(self.number));
                let couples = if lot < share.chance {
                    share.couples as u32
                } else {
                    0
                };
                2 * group.couples..2 * (group.couples + couples)
            }
        }
    }

    /// The rounds that it is expected to begin.
    pub(super) fn rounds(&self, field: &Field) -> u64 {
        let mut rounds = 0;
        for (index, group) in field.groups.iter().enumerate() {
            let draws = self.draws(field, index).len() as u64;
            let each = match &self.work {
                Work::Exact(_) if draws > 0 => field.deck_size.unwrap_or(0).into(),
                Work::Exact(_) => 0,
                Work::Sample(allocation, _) => {
                    let share = allocation.shares[index];
                    draws * share.expected_rounds(field, group).round() as u64
                }
            };
            rounds += each * group.indices().len() as u64;
        }
        rounds
    }

    /// Plays it, some thousands of groups at a time so that their traces stay small.
    pub(super) fn play(
        &self,
        field: &Field,
        table: &Table,
        echoes: &Echoes,
        helpers: Helpers,
    ) -> Result<Findings, Error> {
        const DRAWS_AT_A_TIME: usize = 200_000;
        let mut findings = Findings {
            estimates: vec![Default::default(); field.pairings.len()],
            seen: vec![Seen::default(); field.pairings.len()],
            couples: vec![0; field.groups.len()],
            covariances: vec![0.0; compared(field).pow(2)],
            predictor: table.predictor.clone(),
            echoes: echoes.clone(),
        };
        let mut next = 0;
        while next < field.groups.len() {
            let first = next;
            let mut requests = Vec::new();
            let mut draws = 0;
            while next < field.groups.len() && draws < DRAWS_AT_A_TIME {
                draws += self.request(field, next, &mut requests);
                next += 1;
            }
            let traces = table.fulfil(&requests, helpers)?;
            let mut answers = requests
                .iter()
                .map(|request| &request.order)
                .zip(&traces)
                .peekable();
            for index in first..next {
                let mut deviations = Vec::new();
                for pairing in field.groups[index].indices() {
                    let seats = field.pairings[pairing].seats;
                    let mut own = Vec::new();
                    while let Some(answer) = answers.next_if(|(order, _)| order.seats == seats) {
                        own.push(answer);
                    }
                    deviations.push(self.absorb(
                        field,
                        index,
                        pairing,
                        &own,
                        table.predictor,
                        &mut findings,
                    )?);
                }
                findings.couples[index] = self.draws(field, index).len() as u32 / 2;
                findings.add_covariances(field, &field.groups[index], &deviations);
            }
        }
        Ok(findings)
    }

    /// Adds a group's requests, and gives the number of their draws. A pairing's draws are cut into
    /// several where that lets more threads share them.
    fn request(&self, field: &Field, index: usize, requests: &mut Vec<Request>) -> usize {
        const ROUNDS_PER_REQUEST: u64 = 256;
        let group = &field.groups[index];
        let draws = self.draws(field, index);
        for pairing in group.indices() {
            let seats = field.pairings[pairing].seats;
            let order = self.order(field, index, pairing);
            let mut start = draws.start;
            while start < draws.end {
                let mut end = start + 1;
                if !matches!(order.method, Method::DeckPart) {
                    end = 2 * batch_from(start / 2).end;
                    while end < draws.end
                        && u64::from(end - start) * field.rounds_per_draw(group)
                            < ROUNDS_PER_REQUEST
                    {
                        end = 2 * batch_from(end / 2).end;
                    }
                }
                requests.push(Request {
                    order: Order {
                        draws: (start..end).collect(),
                        ..order
                    },
                    sharing: group.sharing,
                    digests: field.digests_of(seats),
                });
                start = end;
            }
        }
        draws.len() * group.indices().len()
    }

    /// How a pairing of this group is to be played. It has no draws yet.
    fn order(&self, field: &Field, group: usize, pairing: usize) -> Order {
        let seats = field.pairings[pairing].seats;
        let method = match &self.work {
            Work::Exact(_) => Method::DeckPart,
            Work::Sample(allocation, _) if field.groups[group].unit == Unit::Match => {
                Method::Match(field.legs, allocation.shares[group].cutoff)
            }
            Work::Sample(allocation, forecasts) => Method::Round(Odds {
                prices: roulette_prices(allocation, &forecasts[pairing], seats),
                // The weights of the lot and of the roulette multiply.
                least_chance: least_chance(self.margins.1) / allocation.shares[group].chance,
            }),
        };
        Order {
            seats,
            seed: field.groups[group].seed,
            method,
            draws: Vec::new(),
        }
    }

    /// Works out one pairing's estimate. Gives the terms whose squares add up to the variance of its
    /// first seat's points.
    fn absorb(
        &self,
        field: &Field,
        group: usize,
        pairing: usize,
        answers: &[(&Order, &Vec<Trace>)],
        predictor: &Predictor,
        findings: &mut Findings,
    ) -> Result<Vec<f64>, Error> {
        let mut all_judged = Vec::new();
        for &(order, traces) in answers {
            for (&draw, trace) in order.draws.iter().zip(traces) {
                let judged = order.judge(predictor, draw, trace).ok_or_else(garbled)?;
                findings.predictor.learn(order.seats, &judged);
                findings.echoes.learn(order.seats, &judged);
                all_judged.push(judged);
            }
        }
        let Work::Sample(allocation, forecasts) = &self.work else {
            let deck: Count = all_judged.iter().map(|part| part.played).sum();
            findings.estimates[pairing] = [Estimate::certain(deck.shares()); 2];
            return Ok(Vec::new());
        };
        let mut couples = Vec::new();
        for couple in all_judged.as_chunks().0 {
            findings.seen[pairing].count(couple, field.groups[group].unit);
            couples.push(couple.each_ref().map(|draw| draw.value));
        }

        let draws = Draws {
            couples: &couples,
            expected: forecasts[pairing].shares,
            chance: allocation.shares[group].chance,
        };
        let [first, second] = [0, 1].map(|seat| draws.deviations(seat));
        findings.estimates[pairing] = [draws.estimate(&first), draws.estimate(&second)];
        Ok(first)
    }
}

/// How many candidates are compared round for round.
pub(super) fn compared(field: &Field) -> usize {
    if (2..=MOST_COMPARED).contains(&field.candidates) {
        field.candidates
    } else {
        0
    }
}

impl Findings {
    fn add_covariances(&mut self, field: &Field, group: &Group, deviations: &[Vec<f64>]) {
        let count = compared(field);
        let first_seats = || {
            field.pairings[group.indices()]
                .iter()
                .map(|pairing| pairing.seats[0] as usize)
        };
        for (a, of_a) in first_seats().zip(deviations).filter(|&(a, _)| a < count) {
            for (b, of_b) in first_seats().zip(deviations) {
                self.covariances[a * count + b] +=
                    of_a.iter().zip(of_b).map(|(x, y)| x * y).sum::<f64>();
            }
        }
    }
}

/// Playing a round on is worth as much, for its cost, as beginning another would be.
fn roulette_prices(allocation: &Allocation, forecast: &Forecast, seats: [u32; 2]) -> [f64; 2] {
    let prices = seats.map(|warrior| allocation.prices[warrior as usize]);
    let priced_variance = |seat: usize| prices[seat] * f64::from(forecast.variances[seat]);
    // A round has twice the variance of a couple's mean, and half the cost of a couple.
    let per_round = 2.0 * (priced_variance(0) + priced_variance(1));
    if per_round == 0.0 {
        // It plays only to keep step with other candidates.
        return [0.0; 2];
    }
    prices.map(|price| price * f64::from(forecast.cost) / 2.0 / per_round)
}

/// One pairing's values in one stage, which it had this `chance` of playing.
///
/// If it did not play, it counts as what was `expected`. If it did, its surprise counts 1 / chance
/// times: the roulette again, spun before the first round.
struct Draws<'a> {
    couples: &'a [[Shares; 2]],
    expected: Shares,
    chance: f64,
}

impl Draws<'_> {
    fn mean(&self) -> Shares {
        let sum = self
            .couples
            .as_flattened()
            .iter()
            .fold(Shares::default(), |sum, &value| sum + value);
        sum * (2.0 * self.couples.len() as f64).recip()
    }

    /// Terms whose squares add up to an unbiased estimate of the variance of a seat's points: one for
    /// the lot, and one for each couple.
    fn deviations(&self, seat: usize) -> Vec<f64> {
        if self.couples.is_empty() {
            return Vec::new();
        }
        let surprise = self.mean().points(seat) - self.expected.points(seat);
        let mut terms = vec![surprise * (1.0 - self.chance).sqrt() / self.chance];
        let scale = self.couples.len() as f64 * self.chance.sqrt();
        for &[first, second] in self.couples {
            terms.push(first.half_difference(second, seat) / scale);
        }
        terms
    }

    fn estimate(&self, deviations: &[f64]) -> Estimate {
        if self.couples.is_empty() {
            return Estimate::certain(self.expected);
        }
        Estimate {
            shares: self.expected + (self.mean() - self.expected) * self.chance.recip(),
            variance: deviations.iter().map(|term| term.powi(2)).sum::<f64>() as f32,
            squares: deviations.iter().map(|term| term.powi(4)).sum::<f64>() as f32,
        }
    }
}
