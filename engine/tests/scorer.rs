//! One scorer, used again and again, on both machines and with every engine.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Mutex;

use ferromars_asm::{Language, Warrior};
use ferromars_engine::job::{Cache, MatchKeys};
use ferromars_engine::{
    Checkpoint, Contest, Deal, Engine, Error, Match, Observer, Outcomes, Placements, Recording,
    Round, RoundRecord, Rounds, Rules, Scorer, Seed, Settings, mars,
};

const ENGINES: [Engine; 5] = [
    Engine::Stepping,
    Engine::Table,
    Engine::Threaded,
    Engine::Native,
    Engine::Auto,
];
const REDCODE: [&str; 3] = [
    "spl 0\nadd #37, 3\nmov 2, @2\njmp -2",
    "spl 1\nspl 1\nspl @0, 23\nmov }-1, >-1\nmov 2, >9\njmp -3",
    "mov 0, 1",
];
const DCOREWARS: [&str; 3] = [
    "mfpc $3\naddi $3 $3 6\nloop: sw $0 0($3)\naddi $3 $3 3\nj loop",
    "mfpc $3\nloop: addi $3 $3 -2\nsw $0 0($3)\nj loop",
    "top: mfpc $2\nfrk $2\naddi $1 $0 1\nsyscall\nandi $1 $1 127\nsw $0 0($1)\nj top",
];

/// Contests of many shapes, each with its warriors.
fn contests() -> Vec<(Contest, Vec<Warrior>)> {
    let shapes = [
        (
            Language::Mars,
            r#"{"core_size": 800, "cycles": 900, "length": 20}"#,
        ),
        (Language::Rvm, r#"{"core_size": 900, "cycles": 300}"#),
        (
            Language::Mars,
            r#"{"core_size": 200, "cycles": 3000, "length": 9, "processes": 40}"#,
        ),
        (
            Language::Rvm,
            r#"{"core_size": 500, "cycles": 400, "rvms": 2, "speed": [7, 3], "load": "scattered"}"#,
        ),
    ];
    let mut contests = Vec::new();
    for (language, settings) in shapes {
        let settings: Settings = serde_json::from_str(settings).unwrap();
        let rules = settings.to_rules(language, None).unwrap();
        assert_eq!(rules.settings().to_rules(language, None).unwrap(), rules);
        let contest = Contest::new(rules, Rounds::Count(24), Seed::Native(5), 2).unwrap();
        let sources = if language == Language::Mars {
            REDCODE
        } else {
            DCOREWARS
        };
        let assemble = |source: &str| {
            contest
                .loader()
                .assemble(source.as_bytes())
                .unwrap()
                .warrior
        };
        let warriors = sources.map(assemble).to_vec();
        contests.push((contest, warriors));
    }
    contests
}

/// The rounds of one match on the stepping machine.
fn stepped(contest: &Contest, seated: &[&Warrior]) -> Vec<RoundRecord> {
    let contest = contest.clone().with_engine(Engine::Stepping);
    contest
        .schedule()
        .records(seated, Recording::default())
        .unwrap()
}

#[test]
fn a_used_scorer_gives_the_stepping_machine_s_results() {
    let mut scorer = Scorer::default();
    for lineup in [&[0, 1][..], &[2, 1, 0], &[1, 2], &[0]] {
        for (contest, warriors) in contests() {
            let seated: Vec<_> = lineup.iter().map(|&index| &warriors[index]).collect();
            let records = stepped(&contest, &seated);
            for engine in ENGINES {
                let contest = contest.clone().with_engine(engine);
                let outcomes = scorer.outcomes(contest.arena(), &seated, Placements::Rounds(0..24));
                assert_eq!(
                    outcomes.unwrap(),
                    outcomes_of(seated.len(), &records),
                    "{engine:?}"
                );
            }
        }
    }
}

#[test]
fn given_deals_replay_dealt_rounds_even_across_the_end_of_the_core() {
    let mut scorer = Scorer::default();
    for (contest, warriors) in contests() {
        let seated = [&warriors[0], &warriors[1]];
        let records = stepped(&contest, &seated);
        let size = contest.stepper(&seated, 0).unwrap().sizes()[0] as u32;
        // The core is a ring, so turning every deal changes nothing.
        let turn = if contest.rules().language() == Language::Mars {
            size - 2
        } else {
            0
        };
        let mut deals = Vec::new();
        for record in &records {
            let positions = record
                .seats
                .iter()
                .map(|seat| (seat.start.address + turn) % size);
            let mut deal = Deal::new(positions.collect(), record.first_mover);
            deal.rvms = record.seats.iter().map(|seat| seat.start.space).collect();
            deals.push(deal);
        }
        for engine in ENGINES {
            let contest = contest.clone().with_engine(engine);
            let outcomes = scorer.outcomes(contest.arena(), &seated, Placements::given(&deals));
            assert_eq!(outcomes.unwrap(), outcomes_of(2, &records), "{engine:?}");
        }
        for (deal, cause) in [
            (Deal::new(vec![10, 12], 0), "overlaps"),
            (Deal::new(vec![12, 10], 0), "overlaps"),
            (Deal::new(vec![0, size], 0), "outside memory"),
            (Deal::new(vec![0], 0), "as many positions"),
            (Deal::new(vec![0, 50], 2), "move first"),
        ] {
            let error = scorer.outcomes(contest.arena(), &seated, Placements::given(&[deal]));
            assert!(error.unwrap_err().to_string().contains(cause));
        }
    }
}

/// Writes down all that it is told, and gives up on every third checkpoint.
#[derive(Default)]
struct Diary {
    checkpoints: Vec<Checkpoint>,
    rounds: Vec<(Vec<bool>, u64)>,
}

impl Observer for Diary {
    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        self.rounds.push((round.scorers.to_vec(), round.steps));
        ControlFlow::Continue(())
    }

    fn plays_on(&mut self, checkpoint: Checkpoint) -> bool {
        self.checkpoints.push(checkpoint);
        !self.checkpoints.len().is_multiple_of(3)
    }
}

#[test]
fn every_engine_sees_the_same_at_checkpoints() {
    let mut scorer = Scorer::default();
    for (contest, warriors) in contests() {
        for seated in [[&warriors[0], &warriors[1]], [&warriors[1], &warriors[2]]] {
            let mut game = Match::new(&seated, Placements::Rounds(0..24));
            game.checkpoints = &[5, 130, 100_000];
            let diaries = ENGINES.map(|engine| {
                let mut diary = Diary::default();
                let contest = contest.clone().with_engine(engine);
                scorer.play(contest.arena(), &game, &mut diary).unwrap();
                (diary.checkpoints, diary.rounds)
            });
            let (checkpoints, rounds) = &diaries[0];
            assert!(checkpoints.len() >= 20 && checkpoints.iter().all(|seen| seen.index < 2));
            assert_eq!(rounds.len(), 24 - checkpoints.len() / 3);
            assert!(diaries.iter().all(|diary| *diary == diaries[0]));
        }
    }
}

#[derive(Default)]
struct Memo(Mutex<HashMap<String, Outcomes>>);

impl Cache for Memo {
    fn recall(&self, keys: &MatchKeys) -> Result<Vec<Option<Outcomes>>, Error> {
        let kept = self.0.lock().unwrap();
        let recall = |digests| kept.get(&format!("{} {digests:?}", keys.settings)).cloned();
        Ok(keys.digests.iter().map(recall).collect())
    }

    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]) {
        let mut kept = self.0.lock().unwrap();
        let each = outcomes.chunks(outcomes.len() / keys.digests.len());
        for (digests, bytes) in keys.digests.iter().zip(each) {
            let outcomes = Outcomes::from_bytes(2, keys.rounds, bytes).unwrap();
            kept.insert(format!("{} {digests:?}", keys.settings), outcomes);
        }
    }
}

#[test]
fn a_cache_keeps_matches_of_different_lengths_apart() {
    let memo = Memo::default();
    let (contest, warriors) = contests().remove(0);
    let seated = [&warriors[0], &warriors[1]];
    for rounds in [12, 24, 6, 12] {
        let contest = contest.clone().with_rounds(rounds);
        let (plain, cached) = (contest.schedule(), contest.schedule().cached(&memo));
        assert_eq!(cached.battle(&seated), plain.battle(&seated));
    }
    assert_eq!(memo.0.lock().unwrap().len(), 3);
}

#[test]
fn a_cache_that_has_part_of_a_batch_changes_no_result() {
    let rules = Rules::Mars(mars::Rules::preset("nano").unwrap());
    for rounds in [1, 7] {
        let contest =
            Contest::new(rules.clone(), Rounds::Count(rounds), Seed::Native(3), 2).unwrap();
        let bomber = |step: u32| {
            let source = format!("add #{step}, 3\nmov 2, @2\njmp -2\ndat 0, {}", step / 7);
            contest
                .loader()
                .assemble(source.as_bytes())
                .unwrap()
                .warrior
        };
        // There are enough for batches of several matches.
        let warriors: Vec<_> = (0..100).map(bomber).collect();
        let warriors: Vec<_> = warriors.iter().collect();
        let pairs = contest.round_robin(&warriors).unwrap();
        let duels = contest.schedule().duels(&warriors, &pairs).unwrap();
        let listed = contest.schedule().standings(&warriors, &duels).ranking();

        // The cache is empty, then has some of each batch, and then has all.
        let memo = Memo::default();
        let schedule = contest.schedule().cached(&memo);
        let few = &warriors[..60];
        schedule
            .duels(few, &contest.round_robin(few).unwrap())
            .unwrap();
        for _ in 0..2 {
            let cached = schedule.duels(&warriors, &pairs).unwrap();
            assert!(cached.outcomes().eq(duels.outcomes()));
            assert_eq!(schedule.standings(&warriors, &cached).ranking(), listed);
        }
    }
}

fn outcomes_of(seats: usize, records: &[RoundRecord]) -> Outcomes {
    let mut outcomes = Outcomes::new(seats);
    for record in records {
        outcomes.push(record.seats.iter().map(|seat| seat.scored));
    }
    outcomes
}
