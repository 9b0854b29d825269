//! Scenes, as links hold them.

use ferromars_debugger::{Scene, SceneError};

const SAMPLE: &str = include_str!("link-v1.txt");

#[test]
fn a_link_of_format_1_opens_whole() {
    let scene = Scene::from_fragment(SAMPLE.trim()).unwrap();
    let contest = scene.contest(2).unwrap();
    assert_eq!(
        contest.rules().to_string(),
        "core 800, 500 cycles, 800 processes"
    );
    assert_eq!((contest.seed().number(), contest.rounds()), (u64::MAX, 20));
    assert_eq!(
        (scene.round, scene.cycle, scene.own_placements),
        (3, 40, true)
    );
    assert_eq!(scene.warriors[1].source, ";name Café\njmp 0\n");
    assert_eq!(
        Scene::from_fragment(&scene.to_fragment().unwrap()),
        Ok(scene)
    );
}

#[test]
fn a_link_that_is_cut_short_or_changed_never_gives_another_scene() {
    let whole = SAMPLE.trim();
    for place in 0..whole.len() {
        assert_eq!(
            Scene::from_fragment(&whole[..place]),
            Err(SceneError::Damaged)
        );
        let changed = format!("{}A{}", &whole[..place], &whole[place + 1..]);
        let scene = Scene::from_fragment(&changed);
        assert!(
            scene.is_err() || scene == Scene::from_fragment(whole),
            "{place}"
        );
    }
}
