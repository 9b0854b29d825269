//! Stated intervals against exact scores.

use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};

#[test]
fn about_95_percent_of_intervals_hold_the_exact_score() {
    const SEEDS: u64 = 400;
    let sources = [
        "add #35, 3\nmov 2, @2\njmp -2\ndat 0, 1",
        "mov 0, 1",
        "spl 0\nmov 2, <-2\njmp -1",
        "add #12, 3\nmov 2, @2\njmp -2",
    ];
    let scores = |rounds, seed| {
        let contest = Contest::new(
            Rules::Mars(mars::Rules::preset("nano").unwrap()),
            rounds,
            Seed::Native(seed),
            2,
        )
        .unwrap();
        let owned = sources.map(|source| {
            contest
                .loader()
                .assemble(source.as_bytes())
                .unwrap()
                .warrior
        });
        let warriors = owned.each_ref();
        let duels = contest
            .schedule()
            .duels(&warriors, &contest.round_robin(&warriors).unwrap())
            .unwrap();
        [0, 1, 2, 3].map(|index| contest.schedule().standings(&warriors, &duels).score(index))
    };
    let exact = scores(Rounds::All, 0);
    // At 100 of 142 placements, leaving out the finite-population correction would give over 99%.
    for rounds in [30, 100] {
        let samples =
            (1..=SEEDS).flat_map(|seed| scores(Rounds::Count(rounds), seed).into_iter().zip(exact));
        let held = samples
            .filter(|(sample, exact)| (sample.mean - exact.mean).abs() <= sample.margin.unwrap())
            .count();
        let percent = 100.0 * held as f64 / (4 * SEEDS) as f64;
        assert!(
            (93.0..97.5).contains(&percent),
            "{percent}% at {rounds} rounds"
        );
    }
}
