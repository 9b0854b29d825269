//! Racing: a candidate plays a list of short bouts, and is given up as soon as it is clearly behind.
//!
//! Every candidate plays the same list. With these common random numbers, the luck of a bout cancels
//! in the difference between two of them.

use std::ops::{ControlFlow, Range};

use ferromars_asm::Warrior;
use ferromars_engine::job::{Driver, parallel};
use ferromars_engine::{Contest, Error, Match, Placements, Round, Scorer};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::breed::random_for;
use super::budget::Cost;

/// The sparring partners together count for as much as this many opponents, at most.
const WEIGHT_OF_PARTNERS: usize = 8;
/// What starting a round costs, in the instructions that would take as long.
const WORK_OF_A_START: u64 = 200;
/// The variance of the difference between two unrelated warriors' points in one round.
const USUAL_VARIANCE: f64 = 3.0;
/// Up to this many bouts of a race are played on one thread. Few races last longer.
const SERIAL_BOUTS: usize = 64;

/// The most rounds in a bout.
pub(super) const LONGEST_BOUT: u32 = 40;

/// All that decides a list, besides who can be met on it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Layout {
    pub seed: u64,
    pub bouts: usize,
    pub rounds_per_bout: u32,
}

/// A few rounds against one opponent.
struct Bout<'a> {
    opponent: &'a Warrior,
    is_sparring: bool,
    /// Each opponent has its own placements, so that luck averages out.
    seed: u64,
    /// How many bouts against this opponent come before it.
    lap: u32,
}

/// Where bouts are played, and what can stop them.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub contest: &'a Contest,
    pub driver: &'a Driver<'a>,
}

/// The bouts that every candidate plays, so that any two can be compared bout by bout.
pub(super) struct BoutList<'a> {
    ground: Ground<'a>,
    bouts: Vec<Bout<'a>>,
    rounds_per_bout: u32,
}

/// A candidate's points in each bout of a list.
pub(super) type Card = Vec<u16>;

/// Watches the lead of one candidate over another, bout by bout.
#[derive(Default)]
pub(super) struct Lead {
    pub bouts: usize,
    pub points: i64,
    /// The bouts in which the two did not score alike.
    pub differences: usize,
    squares: u64,
}

impl Lead {
    fn add(&mut self, ours: u16, theirs: u16) {
        let difference = i64::from(ours) - i64::from(theirs);
        self.bouts += 1;
        self.points += difference;
        self.differences += usize::from(difference != 0);
        self.squares += difference.unsigned_abs().pow(2);
    }
}

impl<'a> BoutList<'a> {
    /// Goes round the `opponents` in a random order, with bouts against sparring `partners` in
    /// between. There must be one or the other.
    pub fn new(
        ground: Ground<'a>,
        layout: Layout,
        opponents: &'a [Warrior],
        partners: &'a [Warrior],
    ) -> Self {
        let random = &mut random_for(&[layout.seed]);
        let mut turns: Vec<_> = opponents.iter().map(|warrior| (warrior, false)).collect();
        // If sparring counted for more than the opponents, a line would breed only to beat itself.
        let weight = match opponents.len() {
            0 => WEIGHT_OF_PARTNERS,
            count => WEIGHT_OF_PARTNERS.min(count),
        };
        let sparring = partners.iter().cycle().take(weight);
        turns.extend(sparring.map(|warrior| (warrior, true)));
        turns.shuffle(random);
        let seeds: Vec<_> = turns.iter().map(|_| random.next_u64()).collect();

        let bout = |index: usize| {
            let (opponent, is_sparring) = turns[index % turns.len()];
            Bout {
                opponent,
                is_sparring,
                seed: seeds[index % turns.len()],
                lap: (index / turns.len()) as u32,
            }
        };
        Self {
            ground,
            bouts: (0..layout.bouts).map(bout).collect(),
            rounds_per_bout: layout.rounds_per_bout,
        }
    }

    pub fn rounds(&self) -> u64 {
        self.bouts.len() as u64 * u64::from(self.rounds_per_bout)
    }

    /// Points per 100 rounds.
    pub fn score(&self, card: &Card) -> f64 {
        let points: u64 = card.iter().copied().map(u64::from).sum();
        100.0 * points as f64 / self.rounds() as f64
    }

    /// The same without the sparring, if there is anything else.
    pub fn score_against_opponents(&self, card: &Card) -> Option<f64> {
        let results = self.bouts.iter().zip(card);
        let counted = results.filter(|(bout, _)| !bout.is_sparring);
        let (bouts, points) = counted.fold((0.0, 0.0), |(bouts, sum), (_, &points)| {
            (bouts + 1.0, sum + f64::from(points))
        });
        (bouts > 0.0).then(|| 100.0 * points / (bouts * f64::from(self.rounds_per_bout)))
    }

    /// The standard error of the difference between two cards' scores.
    pub fn luck_between(&self, ours: &Card, theirs: &Card) -> f64 {
        let mut lead = Lead::default();
        for (&ours, &theirs) in ours.iter().zip(theirs) {
            lead.add(ours, theirs);
        }
        100.0 * (lead.squares as f64).sqrt() / self.rounds() as f64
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
        // How far behind it may fall, in standard deviations of one bout.
        const SLACK: f64 = 2.0;
        // The gain that it must keep up, in standard errors of the whole list. Without one, a
        // change that does nothing would never be dropped.
        const LEAST_GAIN: f64 = 0.3;
        // Until it has played this many bouts, it is taken to be unlike its rival.
        const PRIOR_BOUTS: f64 = 4.0;

        let usual_variance = USUAL_VARIANCE * f64::from(self.rounds_per_bout);
        let pace = LEAST_GAIN * (usual_variance / self.bouts.len() as f64).sqrt();
        let keeps_up = |lead: &Lead| {
            let bouts = lead.bouts as f64;
            let squares = lead.squares as f64 + PRIOR_BOUTS * usual_variance;
            let slack = SLACK * (squares / (bouts + PRIOR_BOUTS)).sqrt();
            let has_finished = lead.bouts == self.bouts.len();
            lead.points as f64 > pace * bouts - if has_finished { 0.0 } else { slack }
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
        let mut stays_in = |points: &[u16], card: &mut Card| {
            for &points in points {
                lead.add(points, rival[(first + card.len()) % length]);
                card.push(points);
            }
            is_good(&lead)
        };

        let mut is_in = self.ground.contest.with_scorer(|scorer| {
            for index in first..first + length.min(SERIAL_BOUTS) {
                let points = self.play(scorer, warrior, index, &mut cost)?;
                if !stays_in(&[points], &mut card) {
                    return Ok::<_, Error>(false);
                }
            }
            Ok(true)
        })?;
        while is_in && card.len() < length {
            let played = card.len();
            let end = length.min(played + played / 4);
            let (points, more) = self.play_in_parallel(warrior, first + played..first + end)?;
            cost += more;
            is_in = stays_in(&points, &mut card);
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
            let points: Result<Card, Error> = self.ground.contest.with_scorer(|scorer| {
                let play = |index| self.play(scorer, warrior, index, &mut cost);
                indices.map(play).collect()
            });
            Ok((points?, cost))
        };
        let firsts: Vec<_> = bouts.clone().step_by(BOUTS_PER_TASK).collect();
        let parts = parallel::try_map(&firsts, play_some)?;

        let mut card = Card::new();
        let mut cost = Cost::default();
        for (points, more) in parts {
            card.extend(points);
            cost += more;
        }
        Ok((card, cost))
    }

    /// The points of one bout. Its `index` wraps round the list.
    fn play(
        &self,
        scorer: &mut Scorer,
        warrior: &Warrior,
        index: usize,
        cost: &mut Cost,
    ) -> Result<u16, Error> {
        self.ground.driver.check()?;
        let bout = &self.bouts[index % self.bouts.len()];
        let first_round = bout.lap * self.rounds_per_bout;
        let rounds: Vec<_> = (first_round..first_round + self.rounds_per_bout).collect();
        let placements = Placements::Spread {
            seed: bout.seed,
            rounds: &rounds,
        };
        let warriors = [warrior, bout.opponent];
        let is_cancelled = || self.ground.driver.is_cancelled();
        let mut game = Match::new(&warriors, placements);
        game.is_cancelled = &is_cancelled;

        let mut points = 0;
        let mut note = |round: Round| {
            points += match round.scorers {
                [true, false] => 3,
                [true, true] => 1,
                _ => 0,
            };
            cost.rounds += 1;
            cost.work += round.steps + WORK_OF_A_START;
            ControlFlow::Continue(())
        };
        scorer.play(self.ground.contest.arena(), &game, &mut note)?;
        Ok(points)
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
        driver: &Driver::default(),
    };
    let layout = Layout {
        seed: 1,
        bouts: 200,
        rounds_per_bout: 2,
    };
    let list = BoutList::new(ground, layout, &dud, &[]);
    let [wins, draws] = [&duck, &dud[0]].map(|warrior| list.run(warrior).unwrap().0);
    assert_eq!([list.score(&wins), list.score(&draws)], [300.0, 150.0]);

    let (card, cost) = list.race(&dud[0], &wins, 1).unwrap();
    assert_eq!((card, cost.rounds), (None, 4));
    let (card, cost) = list.race(&duck, &draws, 1).unwrap();
    assert_eq!((card, cost.rounds), (Some(wins), 400));
}
