//! The engines, the assemblers and tournaments, on the built-in corpus.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use ferromars_asm::Warrior;
use ferromars_engine::{Arena, Contest, Rounds, Rules, Seed, rvm};
use ferromars_engine::{Engine, Match, Placements, mars};

const ENGINES: [Engine; 3] = [Engine::Stepping, Engine::Table, Engine::Native];

fn contest(rules: Rules, rounds: u32) -> Contest {
    Contest::new(rules, Rounds::Count(rounds), Seed::Native(1), 2).unwrap()
}

fn standard() -> Rules {
    Rules::Mars(mars::Rules::default())
}

fn source(path: &str) -> &'static [u8] {
    ferromars_corpus::find(path).unwrap().source.as_bytes()
}

fn load(contest: &Contest, path: &str) -> Warrior {
    contest.loader().assemble(source(path)).unwrap().warrior
}

/// Plays a match on this thread, and gives the instructions executed.
fn play(contest: &Contest, warriors: &[&Warrior]) -> u64 {
    let mut instructions = 0;
    let mut count = |round: ferromars_engine::Round| {
        instructions += round.instructions;
        ControlFlow::Continue(())
    };
    let game = Match::new(warriors, Placements::Rounds(0..contest.rounds()));
    contest
        .with_scorer(|scorer| scorer.play(contest.arena(), &game, &mut count))
        .unwrap();
    instructions
}

fn mars_engines(criterion: &mut Criterion) {
    let kinds = [
        ("imp", "chain"),
        ("stone", "hammer"),
        ("paper", "foil"),
        ("scanner", "compass"),
        ("clear", "furnace"),
        ("pspace", "alloy"),
    ];
    for (kind, name) in kinds {
        let mut group = criterion.benchmark_group(format!("mars/{kind}"));
        for engine in ENGINES {
            let contest = contest(standard(), 20).with_engine(engine);
            let warrior = load(&contest, &format!("94/{name}.red"));
            group.throughput(Throughput::Elements(play(&contest, &[&warrior; 2])));
            group.bench_function(format!("{engine:?}"), |bencher| {
                bencher.iter(|| play(&contest, &[&warrior; 2]))
            });
        }
    }
}

fn rvm_engines(criterion: &mut Criterion) {
    for (kind, name, rvms) in [
        ("bomber", "mortar", None),
        ("scanner", "radar", None),
        ("copier", "nomad", None),
        ("forker", "hydra", None),
        ("worm", "worm", Some(3)),
    ] {
        let rules = rvm::RulesBuilder {
            rvms,
            ..rvm::RulesBuilder::default()
        };
        let contest = contest(Rules::Rvm(rules.build().unwrap()), 10);
        let (warrior, Arena::Rvm(machine)) =
            (load(&contest, &format!("rvm/{name}.war")), contest.arena())
        else {
            unreachable!()
        };
        let step_through = || {
            for round in 0..contest.rounds() {
                let mut game = machine.game(&[&warrior; 2], round).unwrap();
                game.finish(&mut |_| {});
            }
        };
        let mut group = criterion.benchmark_group(format!("rvm/{kind}"));
        group.throughput(Throughput::Elements(play(&contest, &[&warrior; 2])));
        group.bench_function("Stepping", |bencher| bencher.iter(step_through));
        group.bench_function("Fast", |bencher| {
            bencher.iter(|| play(&contest, &[&warrior; 2]))
        });
    }
}

/// Rounds of one cycle, which are all set-up.
fn round_set_up(criterion: &mut Criterion) {
    const ROUNDS: u32 = 1000;
    let mut mars_rules = mars::Rules::default();
    let mut rvm_rules = rvm::Rules::default();
    mars_rules.cycles = 1;
    rvm_rules.ticks = 1;
    let on_mars = ENGINES.map(|engine| {
        (
            format!("{engine:?}"),
            contest(Rules::Mars(mars_rules), ROUNDS).with_engine(engine),
            "94/foil.red",
        )
    });
    let mut group = criterion.benchmark_group("set-up");
    group.throughput(Throughput::Elements(ROUNDS.into()));
    for (name, contest, path) in on_mars.into_iter().chain([(
        "Rvm".into(),
        contest(Rules::Rvm(rvm_rules), ROUNDS),
        "rvm/mortar.war",
    )]) {
        let warrior = load(&contest, path);
        group.bench_function(name, |bencher| {
            bencher.iter(|| play(&contest, &[&warrior; 2]))
        });
    }
}

fn assemblers(criterion: &mut Criterion) {
    for (rules, path) in [
        (standard(), "94/spark.red"),
        (Rules::Rvm(rvm::Rules::default()), "rvm/worm.war"),
    ] {
        let contest = contest(rules, 1);
        let loader = contest.loader();
        let warrior = load(&contest, path);
        criterion.bench_function(&format!("assemble/{}", loader.language()), |bencher| {
            bencher.iter(|| loader.assemble(black_box(source(path))))
        });
        criterion.bench_function(&format!("disassemble/{}", loader.language()), |bencher| {
            bencher.iter(|| black_box(&warrior).to_source())
        });
    }
}

fn tournaments(criterion: &mut Criterion) {
    let contest = contest(standard(), 10);
    let corpus: Vec<_> = ferromars_corpus::STANDARD
        .iter()
        .map(|file| load(&contest, file.path))
        .collect();
    let warriors: Vec<_> = corpus.iter().collect();
    let pairs = contest.round_robin(&warriors).unwrap();
    for (name, threads) in [("one thread", 1), ("all threads", 0)] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let play = || pool.install(|| contest.schedule().duels(&warriors, &pairs));
        criterion.bench_function(&format!("tournament/{name}"), |bencher| bencher.iter(play));
    }
}

fn main() {
    let quick = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    let mut criterion = quick.configure_from_args();
    for benchmark in [
        mars_engines,
        rvm_engines,
        round_set_up,
        assemblers,
        tournaments,
    ] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
