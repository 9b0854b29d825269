//! Racing: a candidate plays a list of short bouts, and is given up as soon as it is clearly behind.
//!
//! Every candidate plays the same list. With these common random numbers, the luck of a bout cancels
//! in the difference between two of them.

use std::ops::{ControlFlow, Range};

use ferromars_asm::Warrior;
use ferromars_engine::job::{Driver, parallel};
use ferromars_engine::sampling::Wheel;
use ferromars_engine::scoring::statistics::Moments;
use ferromars_engine::{Contest, Error, Match, Placements, Round, Scorer};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::breed::random_for;
use super::budget::Cost;
use super::{Fitness, Random};

/// What starting a round costs, in the instructions that would take as long.
const WORK_OF_A_START: u64 = 200;
/// The variance of the difference between two unrelated warriors' scores in one round.
const USUAL_VARIANCE: f64 = 30_000.0;
/// Up to this many bouts of a race are played on one thread. Few races last longer.
const SERIAL_BOUTS: usize = 64;

/// The most rounds in a bout.
pub(super) const LONGEST_BOUT: u32 = 40;

/// The rounds of a bout in which p-space can show its worth.
pub(super) fn long_bout(contest: &Contest) -> u32 {
    contest.rounds().min(LONGEST_BOUT)
}

/// All that decides a list, besides who can be met on it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Layout {
    pub seed: u64,
    pub bouts: usize,
    pub rounds_per_bout: u32,
}

/// A warrior that can be met on a list.
#[derive(Clone, Copy)]
pub(super) struct Opponent<'a> {
    pub warrior: &'a Warrior,
    /// Its bouts are in proportion to this.
    pub weight: f64,
    /// Without one, every round is played to its end.
    pub wheel: Option<&'a Wheel>,
}

impl<'a> Opponent<'a> {
    pub fn new(warrior: &'a Warrior) -> Self {
        Self {
            warrior,
            weight: 1.0,
            wheel: None,
        }
    }
}

enum Bout<'a> {
    /// A few rounds against one opponent, for points.
    Duel {
        opponent: Opponent<'a>,
        /// Each opponent has its own placements, so that luck averages out.
        seed: u64,
        /// Which stretch of those placements it has.
        lap: u32,
    },
    Judged {
        fitness: &'a dyn Fitness,
        opponents: Vec<&'a Warrior>,
        seed: u64,
    },
}

/// Where bouts are played, what for, and what can stop them.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub contest: &'a Contest,
    /// Without one they are for points.
    pub fitness: Option<&'a dyn Fitness>,
    pub driver: &'a Driver<'a>,
}

impl Ground<'_> {
    pub fn matches_per_bout(&self) -> u64 {
        self.fitness.map_or(1, Fitness::matches_per_bout) as u64
    }
}

/// The bouts that every candidate plays, so that any two can be compared bout by bout.
pub(super) struct BoutList<'a> {
    ground: Ground<'a>,
    bouts: Vec<Bout<'a>>,
    rounds_per_bout: u32,
}

/// A candidate's score in each bout of a list: its points per 100 rounds, or its fitness.
pub(super) type Card = Vec<f32>;

pub(super) fn moments(card: &[f32]) -> Moments {
    card.iter().copied().map(f64::from).collect()
}

/// A candidate's score on a whole list.
pub(super) fn mean(card: &[f32]) -> f64 {
    moments(card).sum / card.len() as f64
}

/// The standard error of the difference between two cards' scores.
pub(super) fn luck_between(ours: &Card, theirs: &Card) -> f64 {
    let mut lead = Lead::default();
    for (&ours, &theirs) in ours.iter().zip(theirs) {
        lead.add(ours, theirs);
    }
    lead.squares.sqrt() / ours.len() as f64
}

/// Watches the lead of one candidate over another, bout by bout.
#[derive(Default)]
pub(super) struct Lead {
    pub bouts: usize,
    pub sum: f64,
    pub squares: f64,
    /// The bouts in which the two did not score alike.
    pub differences: usize,
}

impl Lead {
    fn add(&mut self, ours: f32, theirs: f32) {
        let difference = f64::from(ours) - f64::from(theirs);
        self.bouts += 1;
        self.sum += difference;
        self.squares += difference * difference;
        self.differences += usize::from(ours != theirs);
    }
}

/// Systematic sampling: rounding a running total keeps the sum right, and each count right on average.
pub(super) fn rounded(dues: &[f64], random: &mut Random) -> Vec<usize> {
    let mut total: f64 = random.random();
    let count = |due: &f64| {
        let before = total.floor();
        total += due;
        (total.floor() - before) as usize
    };
    dues.iter().map(count).collect()
}

fn duels<'a>(field: &[Opponent<'a>], count: usize, random: &mut Random) -> Vec<Bout<'a>> {
    let whole: f64 = field.iter().map(|opponent| opponent.weight).sum();
    let mut field = field.to_vec();
    field.shuffle(random);
    // A hair more than is due, so that no error of rounding leaves the list short.
    let due = |opponent: &Opponent| (count as f64 + 1e-6) * opponent.weight / whole;
    let laps = rounded(&Vec::from_iter(field.iter().map(due)), random);
    let mut bouts = Vec::new();
    for (opponent, laps) in field.into_iter().zip(laps) {
        let seed = random.next_u64();
        bouts.extend((0..laps as u32).map(|lap| Bout::Duel {
            opponent,
            seed,
            lap,
        }));
    }
    bouts.shuffle(random);
    bouts.truncate(count);
    bouts
}

impl<'a> BoutList<'a> {
    /// Bouts against a `field`, which is not empty, in a random order.
    pub fn new(ground: Ground<'a>, layout: Layout, field: &[Opponent<'a>]) -> Self {
        let random = &mut random_for(&[layout.seed]);
        let bouts = match ground.fitness {
            None => duels(field, layout.bouts, random),
            Some(fitness) => {
                let bout = |_| {
                    let opponents = field.sample(random, fitness.opponents_per_bout());
                    Bout::Judged {
                        fitness,
                        opponents: opponents.map(|opponent| opponent.warrior).collect(),
                        seed: random.next_u64(),
                    }
                };
                (0..layout.bouts).map(bout).collect()
            }
        };
        Self {
            ground,
            bouts,
            rounds_per_bout: layout.rounds_per_bout,
        }
    }

    pub fn rounds(&self) -> u64 {
        self.bouts.len() as u64 * self.ground.matches_per_bout() * u64::from(self.rounds_per_bout)
    }

    /// Plays every bout.
    pub fn run(&self, warrior: &Warrior) -> Result<(Card, Cost), Error> {
        self.play_in_parallel(warrior, 0..self.bouts.len())
    }

    /// Plays on while `warrior` may yet beat the `rival`'s card, and gives its own card if it does.
    ///
    /// This is a sequential test with a low bar. It drops many good candidates too, but new ones cost
    /// nothing, and the rounds that it saves try far more of them.
    pub fn race(
        &self,
        warrior: &Warrior,
        rival: &Card,
        seed: u64,
    ) -> Result<(Option<Card>, Cost), Error> {
        // How far behind it may fall, in standard deviations of one match.
        const SLACK: f64 = 2.0;
        // The gain that it must keep up, in standard errors of the whole list. Without one, a
        // change that does nothing would never be dropped.
        const LEAST_GAIN: f64 = 0.3;
        // Until it has played this many bouts, it is taken to be unlike its rival.
        const PRIOR_BOUTS: f64 = 4.0;

        let usual_variance = match self.ground.fitness {
            None => USUAL_VARIANCE / f64::from(self.rounds_per_bout),
            Some(_) => 2.0 * moments(rival).spread() / rival.len() as f64,
        };
        let pace = LEAST_GAIN * (usual_variance / self.bouts.len() as f64).sqrt();
        let matches = self.ground.matches_per_bout() as f64;
        let keeps_up = |lead: &Lead| {
            let bouts = lead.bouts as f64;
            let squares = lead.squares + PRIOR_BOUTS * usual_variance;
            let slack = SLACK * (squares / (bouts + PRIOR_BOUTS) / matches).sqrt();
            let has_finished = lead.bouts == self.bouts.len();
            lead.sum > pace * bouts - if has_finished { 0.0 } else { slack }
        };
        // If all started at one bout, a line would come to suit the first few.
        let first = random_for(&[seed]).random_range(0..self.bouts.len());
        self.follow(warrior, rival, first, keeps_up)
    }

    /// Plays round the list from the `first` bout, for as long as the lead over `rival` `is_good`.
    pub fn follow(
        &self,
        warrior: &Warrior,
        rival: &Card,
        first: usize,
        is_good: impl Fn(&Lead) -> bool,
    ) -> Result<(Option<Card>, Cost), Error> {
        let length = self.bouts.len();
        let mut card = Card::new();
        let mut cost = Cost::default();
        let mut lead = Lead::default();
        let mut stays_in = |scores: &[f32], card: &mut Card| {
            for &score in scores {
                lead.add(score, rival[(first + card.len()) % length]);
                card.push(score);
            }
            is_good(&lead)
        };

        let mut is_in = self.ground.contest.with_scorer(|scorer| {
            for index in first..first + length.min(SERIAL_BOUTS) {
                let score = self.play(scorer, warrior, index, &mut cost)?;
                if !stays_in(&[score], &mut card) {
                    return Ok::<_, Error>(false);
                }
            }
            Ok(true)
        })?;
        while is_in && card.len() < length {
            let played = card.len();
            let end = length.min(played + played / 4);
            let (scores, more) = self.play_in_parallel(warrior, first + played..first + end)?;
            cost += more;
            is_in = stays_in(&scores, &mut card);
        }
        if !is_in {
            return Ok((None, cost));
        }
        card.rotate_right(first);
        Ok((Some(card), cost))
    }

    fn play_in_parallel(
        &self,
        warrior: &Warrior,
        bouts: Range<usize>,
    ) -> Result<(Card, Cost), Error> {
        const BOUTS_PER_TASK: usize = 16;
        let play_some = |&first: &usize| {
            let mut cost = Cost::default();
            let indices = first..bouts.end.min(first + BOUTS_PER_TASK);
            let scores: Result<Card, Error> = self.ground.contest.with_scorer(|scorer| {
                let play = |index| self.play(scorer, warrior, index, &mut cost);
                indices.map(play).collect()
            });
            Ok((scores?, cost))
        };
        let firsts: Vec<_> = bouts.clone().step_by(BOUTS_PER_TASK).collect();
        let parts = parallel::try_map(&firsts, play_some)?;

        let mut card = Card::new();
        let mut cost = Cost::default();
        for (scores, more) in parts {
            card.extend(scores);
            cost += more;
        }
        Ok((card, cost))
    }

    /// The score in one bout. Its `index` wraps round the list.
    fn play(
        &self,
        scorer: &mut Scorer,
        warrior: &Warrior,
        index: usize,
        cost: &mut Cost,
    ) -> Result<f32, Error> {
        self.ground.driver.check()?;
        let rounds = self.ground.matches_per_bout() * u64::from(self.rounds_per_bout);
        let (score, steps) = match &self.bouts[index % self.bouts.len()] {
            &Bout::Duel {
                opponent,
                seed,
                lap,
            } => {
                let numbers = lap * self.rounds_per_bout..(lap + 1) * self.rounds_per_bout;
                let numbers = Vec::from_iter(numbers);
                let (points, steps) = self.duel(scorer, warrior, opponent, seed, &numbers)?;
                ((100.0 * points / rounds as f64) as f32, steps)
            }
            Bout::Judged {
                fitness,
                opponents,
                seed,
            } => {
                let score = fitness.judge(warrior, opponents, self.rounds_per_bout, *seed)?;
                // Its steps are not known, so each warrior is taken to last for half of the cycles.
                let seats = self.ground.matches_per_bout() + opponents.len() as u64;
                let cycles = self.ground.contest.rules().cycles() / 2;
                (score, seats * u64::from(self.rounds_per_bout) * cycles)
            }
        };
        cost.rounds += rounds;
        cost.work += steps + rounds * WORK_OF_A_START;
        Ok(score)
    }

    /// The points and the steps of some `rounds`.
    fn duel(
        &self,
        scorer: &mut Scorer,
        warrior: &Warrior,
        opponent: Opponent,
        seed: u64,
        rounds: &[u32],
    ) -> Result<(f64, u64), Error> {
        let Ground {
            contest, driver, ..
        } = self.ground;
        let warriors = [warrior, opponent.warrior];
        if let Some(wheel) = opponent.wheel {
            return wheel.play(scorer, contest.arena(), warriors, (seed, rounds), driver);
        }
        let is_cancelled = || driver.is_cancelled();
        let mut game = Match::new(&warriors, Placements::Spread { seed, rounds });
        game.is_cancelled = &is_cancelled;

        let (mut points, mut steps) = (0.0, 0);
        let mut note = |round: Round| {
            points += match round.scorers {
                [true, false] => 3.0,
                [true, true] => 1.0,
                _ => 0.0,
            };
            steps += round.steps;
            ControlFlow::Continue(())
        };
        scorer.play(contest.arena(), &game, &mut note)?;
        Ok((points, steps))
    }
}

#[test]
fn a_race_drops_a_loser_early_and_plays_a_winner_to_the_end() {
    use ferromars_engine::{Rounds, Rules, Seed};
    let contest = &Contest::new(
        Rules::Mars(Default::default()),
        Rounds::Usual,
        Seed::Native(1),
        2,
    )
    .unwrap();
    let assemble = |source| contest.loader().assemble(source).unwrap().warrior;
    let (duck, dud) = (assemble(b"jmp 0"), [assemble(b"dat 0")]);
    let ground = Ground {
        contest,
        fitness: None,
        driver: &Driver::default(),
    };
    let layout = Layout {
        seed: 1,
        bouts: 200,
        rounds_per_bout: 2,
    };
    let list = BoutList::new(ground, layout, &[Opponent::new(&dud[0])]);
    let [wins, draws] = [&duck, &dud[0]].map(|warrior| list.run(warrior).unwrap().0);
    assert_eq!([mean(&wins), mean(&draws)], [300.0, 150.0]);

    let strong = Opponent {
        weight: 3.0,
        ..Opponent::new(&duck)
    };
    let weighted = BoutList::new(ground, layout, &[Opponent::new(&dud[0]), strong]);
    assert_eq!(
        mean(&weighted.run(&duck).unwrap().0),
        0.25 * 300.0 + 0.75 * 100.0
    );

    let (card, cost) = list.race(&dud[0], &wins, 1).unwrap();
    assert_eq!((card, cost.rounds), (None, 4));
    let (card, cost) = list.race(&duck, &draws, 1).unwrap();
    assert_eq!((card, cost.rounds), (Some(wins), 400));
}
