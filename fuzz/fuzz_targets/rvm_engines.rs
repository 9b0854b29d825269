#![no_main]

use std::ops::ControlFlow;

use ferromars_asm::{Loader, Warrior};
use ferromars_engine::rvm::{DCoreWars, LoadMode, RulesBuilder};
use ferromars_engine::{Arena, Contest, Engine, Match, Placements, Recording, Round, Scorer};

const WORDS: usize = 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[size, ticks, processes, network], code)) = bytes.split_first_chunk() else {
        return;
    };
    let mut rules = RulesBuilder {
        memory: vec![16 + u32::from(size)],
        ticks: Some(1 + 2 * u64::from(ticks)),
        processes: Some(1 + u32::from(processes % 16)),
        ..RulesBuilder::default()
    };
    if network >= 128 {
        rules.rvms = Some(2);
        rules.speed = vec![1, 1 + u32::from(network % 4)];
        rules.buffer = vec![2];
        rules.load = (network >= 192).then_some(LoadMode::Scattered);
    }
    let machine = DCoreWars::new(rules.build().unwrap(), size.into()).unwrap();
    let images = code
        .chunks(4 * WORDS)
        .take(3)
        .filter_map(|image| Loader::rvm().read_image(image).ok());
    let owned: Vec<Warrior> = images.map(|assembly| assembly.warrior).collect();
    let warriors = owned.iter().collect::<Vec<_>>();
    let mut round = 0;
    _ = Scorer::default().play(
        &Arena::Rvm(machine.clone()),
        &Match::new(&warriors, Placements::Rounds(0..3)),
        &mut |fast: Round| {
            let mut game = machine.game(&warriors, round).unwrap();
            game.finish(&mut |_| {});
            assert_eq!(
                (fast.scorers, fast.reason, fast.instructions),
                (
                    &game.ending().scorers[..],
                    Some(game.ending().reason),
                    game.steps()
                )
            );
            round += 1;
            ControlFlow::Continue(())
        },
    );

    let recording = Recording {
        counts_activity: processes & 16 == 0,
        plays_on: processes & 32 == 0,
    };
    let [stepping, fast] = [Engine::Stepping, Engine::Auto].map(|engine| {
        let machine = machine.clone().with_engine(engine);
        Contest::on(Arena::Rvm(machine), 3)
            .schedule()
            .records(&warriors, recording)
    });
    assert_eq!(fast, stepping);
});
