//! Sampled scores against exact ones, and against long runs where none is exact.

use ferromars_asm::Warrior;
use ferromars_engine::job::{Driver, Monitor};
use ferromars_engine::scoring::{Aim, Budget, Score, Tournament, Verdict};
use ferromars_engine::{Contest, Rounds, Rules, Seed, Sharing, mars, rvm};

const STONE: &str = "add #364, 3\nmov 2, @2\njmp -2";
const PAPER: &str = "spl 1\nspl 1\nspl @0, 213\nmov }-1, >-1\nmov 2, >-97\njmp -3, <51\ndat 1, 1";
const SCANNER: &str = "add #28, 1\njmz.f -1, 14\nmov 2, >-1\njmp -1\ndat 1, 1";
const IMP: &str = "mov 0, 1";
/// It is an imp after a loss, and otherwise a stone.
const SWITCHER: &str = "ldp #0, 1\njmz 5, #0\nadd #364, 3\nmov 2, @2\njmp -2\ndat 0, 0\nmov 0, 1";

fn tiny() -> Rules {
    let mut rules = mars::Rules::preset("tiny").unwrap();
    rules.cycles = 1600;
    Rules::Mars(rules)
}

fn contest(rules: &Rules, rounds: Rounds, seed: u64) -> Contest {
    Contest::new(rules.clone(), rounds, Seed::Native(seed), 2).unwrap()
}

fn assemble(rules: &Rules, sources: &[&str]) -> Vec<Warrior> {
    let loader = contest(rules, Rounds::Usual, 1).loader();
    sources
        .iter()
        .map(|source| loader.assemble(source.as_bytes()).unwrap().warrior)
        .collect()
}

fn finish(
    contest: &Contest,
    warriors: &[&Warrior],
    candidates: usize,
    aim: Aim,
) -> Box<dyn Tournament> {
    let mut tournament = contest.tournament(warriors, candidates, aim).unwrap();
    tournament.run(&Driver::default()).unwrap();
    tournament
}

/// Samples the first warrior's score against the rest.
fn sample_first(contest: &Contest, warriors: &[&Warrior], margin: f64) -> Box<dyn Tournament> {
    finish(contest, warriors, 1, Aim::margin(margin))
}

fn rounds_of(tournament: &dyn Tournament) -> u64 {
    tournament.sampling().unwrap().rounds_played
}

fn holds(score: &Score, truth: &Mean) -> bool {
    (score.mean - truth.value).abs() <= score.margin.unwrap()
}

/// Each warrior's score in a plain round robin.
fn plain_scores(contest: &Contest, warriors: &[&Warrior]) -> Vec<f64> {
    let schedule = contest.schedule();
    let duels = schedule
        .duels(warriors, &contest.round_robin(warriors).unwrap())
        .unwrap();
    let standings = schedule.standings(warriors, &duels);
    (0..warriors.len())
        .map(|index| standings.score(index).mean)
        .collect()
}

/// Each warrior's score over every placement, which has no error.
fn exact_scores(warriors: &[&Warrior]) -> Vec<Mean> {
    let scores = plain_scores(&contest(&tiny(), Rounds::All, 1), warriors);
    scores.iter().map(|&score| Mean::of(&[score])).collect()
}

/// The means of many plain round robins, in which every match has its own placements.
fn long_run(rules: &Rules, rounds: Rounds, warriors: &[&Warrior], runs: u64) -> Vec<Mean> {
    let mut scores = vec![Vec::new(); warriors.len()];
    for seed in 1_000_000..1_000_000 + runs {
        let contest = contest(rules, rounds, seed)
            .with_sharing(Sharing::PerMatch)
            .unwrap();
        for (own, score) in scores.iter_mut().zip(plain_scores(&contest, warriors)) {
            own.push(score);
        }
    }
    scores.iter().map(|own| Mean::of(own)).collect()
}

/// A mean, and its standard error.
struct Mean {
    value: f64,
    error: f64,
}

impl Mean {
    fn of(numbers: &[f64]) -> Self {
        let count = numbers.len() as f64;
        let value = numbers.iter().sum::<f64>() / count;
        let squares: f64 = numbers.iter().map(|number| (number - value).powi(2)).sum();
        Self {
            value,
            error: squares.sqrt() / count,
        }
    }
}

/// Samples a round robin under many seeds. The intervals must hold the `truth` about as often as
/// they claim, and no warrior's errors may lean one way.
fn assert_honest(rules: &Rules, rounds: Rounds, warriors: &[&Warrior], truth: &[Mean]) {
    const SEEDS: u64 = 200;
    const MARGIN: f64 = 9.0;
    let mut held = 0;
    let mut scores = vec![Vec::new(); warriors.len()];
    for seed in 1..=SEEDS {
        let contest = contest(rules, rounds, seed);
        let estimates = finish(&contest, warriors, 0, Aim::margin(MARGIN));
        for (warrior, truth) in truth.iter().enumerate() {
            let score = estimates.score(warrior);
            let margin = score.margin.unwrap();
            assert!(margin > 0.0 && margin <= MARGIN, "{margin}");
            held += usize::from(holds(&score, truth));
            scores[warrior].push(score.mean);
        }
    }
    assert_covers(held, SEEDS as usize * warriors.len());
    for (scores, truth) in scores.iter().zip(truth) {
        assert_unbiased(scores, truth);
    }
}

fn assert_covers(held: usize, intervals: usize) {
    let percent = 100.0 * held as f64 / intervals as f64;
    assert!((93.0..=98.0).contains(&percent), "{percent}%");
}

fn assert_unbiased(scores: &[f64], truth: &Mean) {
    let mean = Mean::of(scores);
    let errors = (mean.value - truth.value) / mean.error.hypot(truth.error);
    assert!(errors.abs() < 3.0, "{errors} standard errors");
}

#[test]
fn intervals_hold_the_exact_score() {
    let owned = assemble(&tiny(), &[STONE, PAPER, SCANNER, IMP]);
    let warriors: Vec<_> = owned.iter().collect();
    assert_honest(&tiny(), Rounds::Usual, &warriors, &exact_scores(&warriors));
}

#[test]
fn copies_of_one_opponent_do_not_share_their_luck() {
    let owned = assemble(&tiny(), &[STONE, SCANNER, SCANNER, SCANNER]);
    let warriors: Vec<_> = owned.iter().collect();
    let exact = exact_scores(&warriors);
    assert_honest(&tiny(), Rounds::Usual, &warriors, &exact);

    let held = (1..=400).filter(|&seed| {
        let estimates = sample_first(&contest(&tiny(), Rounds::Usual, seed), &warriors, 9.0);
        holds(&estimates.score(0), &exact[0])
    });
    assert_covers(held.count(), 400);
}

/// Its first rounds are often all lost, and a run that ended there would make it look worse than it is.
#[test]
fn a_warrior_that_seldom_wins_is_not_underrated() {
    let short_lived = "mov 2, <-3\ndjn -1, #20";
    let owned = assemble(&tiny(), &[short_lived, STONE, PAPER, SCANNER, IMP]);
    let warriors: Vec<_> = owned.iter().collect();
    let exact = &exact_scores(&warriors)[0];
    assert!((1.0..5.0).contains(&exact.value), "{}", exact.value);

    let sample = |seed| sample_first(&contest(&tiny(), Rounds::Usual, seed), &warriors, 10.0);
    let scores: Vec<_> = (1..=400).map(|seed| sample(seed).score(0).mean).collect();
    assert_unbiased(&scores, exact);
}

#[test]
fn intervals_hold_the_score_of_a_warrior_with_p_space() {
    let rounds = Rounds::Count(40);
    let owned = assemble(&tiny(), &[SWITCHER, STONE, SCANNER, PAPER]);
    let warriors: Vec<_> = owned.iter().collect();
    assert_honest(
        &tiny(),
        rounds,
        &warriors,
        &long_run(&tiny(), rounds, &warriors, 1500),
    );
}

/// Against so few opponents, the first matches may all end alike by chance.
#[test]
fn a_few_matches_that_agree_do_not_end_a_run() {
    const SEEDS: u64 = 400;
    let mut rules = mars::Rules::preset("tiny").unwrap();
    rules.cycles = 400;
    let rules = Rules::Mars(rules);
    let owned = assemble(&rules, &[SWITCHER, STONE, SCANNER]);
    let warriors: Vec<_> = owned.iter().collect();
    let rounds = Rounds::Count(40);
    let truth = &long_run(&rules, rounds, &warriors, 1000)[0];

    let mut held = 0;
    let mut played = Vec::new();
    for seed in 1..=SEEDS {
        let estimates = sample_first(&contest(&rules, rounds, seed), &warriors, 6.0);
        held += usize::from(holds(&estimates.score(0), truth));
        played.push(rounds_of(&*estimates));
    }
    assert_covers(held, played.len());
    played.sort_unstable();
    let [fewest, usual] = [played[0], played[played.len() / 2]];
    assert!(
        fewest > usual / 5,
        "{fewest} rounds, where {usual} are usual"
    );
}

/// Against so many opponents most matches are given up early, and only the multilevel estimator puts that right.
#[test]
fn matches_that_are_given_up_are_fair_to_a_warrior_that_changes_late() {
    const SEEDS: u64 = 200;
    const ROUNDS: u32 = 64;
    let mut rules = mars::Rules::preset("nano").unwrap();
    rules.length = 8;
    rules.distance = 8;
    rules.cycles = 200;
    let rules = Rules::Mars(rules);
    // It counts the rounds, and after half of them it dies at once.
    let tiring = "ldp.ab #1, #0\nadd.ab #1, -1\nstp.b -2, #1\nslt.b -3, #33\ndat 0\nmov 2, <-9\njmp -1, <-10";
    let stones: Vec<_> = (0..150)
        .map(|step| {
            format!(
                "add #{}, 3\nmov 2, @2\njmp -2\ndat 0, {}",
                4 + step % 37,
                step / 37
            )
        })
        .collect();
    let stones = assemble(
        &rules,
        &stones.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let opponents: Vec<_> = stones.iter().collect();

    for source in [tiring, SWITCHER] {
        let candidate = &assemble(&rules, &[source])[0];
        let warriors = [&[candidate], &opponents[..]].concat();
        let sample = |seed: u64| {
            let contest = contest(&rules, Rounds::Count(ROUNDS), seed);
            sample_first(&contest, &warriors, 10.0)
        };
        let plain_score = |rounds: u32, seed: u64| {
            let contest = contest(&rules, Rounds::Count(rounds), seed);
            let contest = contest.with_sharing(Sharing::PerMatch).unwrap();
            let against = |&opponent| plain_scores(&contest, &[candidate, opponent])[0];
            Mean::of(&opponents.iter().map(against).collect::<Vec<_>>()).value
        };
        let runs: Vec<_> = (1000..1040).map(|seed| plain_score(ROUNDS, seed)).collect();
        let truth = Mean::of(&runs);

        let samples: Vec<_> = (1..=SEEDS).map(sample).collect();
        let scores: Vec<_> = samples.iter().map(|sample| sample.score(0)).collect();
        let rounds: u64 = samples.iter().map(|sample| rounds_of(&**sample)).sum();
        if source == tiring {
            assert!(plain_score(ROUNDS / 2, 1) > truth.value + 30.0);
        } else {
            let one_match_each = u64::from(ROUNDS) * opponents.len() as u64;
            assert!(rounds / SEEDS < one_match_each / 2, "{}", rounds / SEEDS);
        }
        let held = scores.iter().filter(|score| holds(score, &truth));
        assert_covers(held.count(), scores.len());
        assert_unbiased(
            &scores.iter().map(|score| score.mean).collect::<Vec<_>>(),
            &truth,
        );
    }
}

#[test]
fn intervals_hold_the_score_on_the_rvm() {
    let bomber = |step: i32| {
        format!("mfpc $1\nagain: addi $1 $1 {step}\nandi $1 $1 255\nsw $0 0($1)\nj again")
    };
    let sources = [bomber(7), bomber(23), bomber(-12)];
    let builder = rvm::RulesBuilder {
        memory: vec![256],
        ticks: Some(640),
        ..rvm::RulesBuilder::default()
    };
    let rules = Rules::Rvm(builder.build().unwrap());
    let owned = assemble(&rules, &sources.each_ref().map(String::as_str));
    let warriors: Vec<_> = owned.iter().collect();
    assert_honest(
        &rules,
        Rounds::Usual,
        &warriors,
        &long_run(&rules, Rounds::Usual, &warriors, 500),
    );
}

#[test]
fn equal_warriors_are_seldom_told_apart_and_unequal_ones_are() {
    // Empty cells before it move every opponent along, so its luck differs but its score hardly does.
    let shifted = format!("org 9\n{}{STONE}", "dat 0, 0\n".repeat(9));
    let owned = assemble(&tiny(), &[STONE, &shifted, SCANNER, PAPER, SCANNER, IMP]);
    let [stone, shifted, scanner, opponents @ ..] = &owned.iter().collect::<Vec<_>>()[..] else {
        unreachable!()
    };
    let mut aim = Aim::margin(15.0);
    aim.until_decided = true;
    let winners = |rival: &Warrior| {
        let has_winner = |&seed: &u64| {
            let contest = contest(&tiny(), Rounds::Usual, seed);
            let estimates = finish(&contest, &[&[*stone, rival], opponents].concat(), 2, aim);
            estimates.verdict() == Some(Verdict::Better)
        };
        (1..=200).filter(has_winner).count()
    };
    assert!(winners(shifted) <= 10);
    assert!(winners(scanner) >= 190);
}

/// These budgets end in the middle of the first, second and third stage.
#[test]
fn a_stage_that_is_cut_short_is_still_honest() {
    let owned = assemble(&tiny(), &[STONE, PAPER, SCANNER, IMP]);
    let warriors: Vec<_> = owned.iter().collect();
    let exact = exact_scores(&warriors);
    for rounds in [150, 500, 1500] {
        let aim = Aim {
            budget: Some(Budget::Rounds(rounds)),
            ..Aim::default()
        };
        let sample = |seed| finish(&contest(&tiny(), Rounds::Usual, seed), &warriors, 0, aim);
        let samples: Vec<_> = (1..=200).map(sample).collect();
        assert!(
            samples
                .iter()
                .all(|sample| (rounds * 3 / 4..=rounds).contains(&rounds_of(&**sample)))
        );
        let mut held = 0;
        for (warrior, truth) in exact.iter().enumerate() {
            let scores: Vec<_> = samples.iter().map(|sample| sample.score(warrior)).collect();
            held += scores.iter().filter(|score| holds(score, truth)).count();
            assert_unbiased(
                &Vec::from_iter(scores.iter().map(|score| score.mean)),
                truth,
            );
        }
        assert_covers(held, samples.len() * warriors.len());
    }
}

#[test]
fn a_run_that_is_cancelled_at_once_claims_nothing() {
    struct Impatient;
    impl Monitor for Impatient {
        fn is_cancelled(&self) -> bool {
            true
        }
    }
    let owned = assemble(&tiny(), &[STONE, PAPER]);
    let contest = contest(&tiny(), Rounds::Usual, 1);
    let mut job = contest
        .tournament(&[&owned[0], &owned[1]], 1, Aim::margin(5.0))
        .unwrap();
    assert_eq!(
        job.run(&Driver::monitored(&Impatient)),
        Err(ferromars_engine::Error::Cancelled)
    );
    assert_eq!(job.score(0).margin, Some(300.0));
    assert!(job.sampling().unwrap().interrupted);
}

#[test]
fn parcels_that_are_played_elsewhere_give_the_same_scores() {
    let owned = assemble(&tiny(), &[SWITCHER, STONE, PAPER, SCANNER]);
    let warriors: Vec<_> = owned.iter().collect();
    let contest = contest(&tiny(), Rounds::Count(20), 1);
    let driver = &Driver::default();
    for aim in [Aim::default(), Aim::margin(10.0)] {
        let [mut here, there] = [(); 2].map(|()| contest.tournament(&warriors, 0, aim).unwrap());
        while let Some(shipment) = here.send(3, driver).unwrap() {
            let play = |parcel: &Vec<u8>| {
                there
                    .play_parcel(&shipment.briefing, parcel, driver)
                    .unwrap()
            };
            here.receive(&Vec::from_iter(shipment.parcels.iter().map(play)), driver)
                .unwrap();
        }
        assert_eq!(here.scores(), finish(&contest, &warriors, 0, aim).scores());
    }
}
