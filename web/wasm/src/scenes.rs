//! Scenes, and the limits that keep one from freezing the page.

use ferromars_asm::{Assembly, LoadError, Loader, mars, text};
use ferromars_debugger::{Scene, SourceFile};
use ferromars_engine::{Contest, Rounds, Rules, Seed};
use wasm_bindgen::prelude::*;

use crate::Result;

/// There is a colour for each.
const MOST_SEATS: usize = 8;
const MOST_RVMS: usize = 16;
const MOST_CELLS: u64 = 1 << 18;
/// A round is played to its end as soon as it is loaded, which then takes about a second.
const MOST_STEPS: u64 = 4_000_000;
const MOST_ROUNDS: u32 = 20_000;

pub fn read(json: &str) -> Result<Scene> {
    Ok(serde_json::from_str(json)?)
}

pub fn refuse<T>(reason: String) -> Result<T> {
    Err(JsError::new(&reason))
}

/// The scene's contest for matches of `seats`, if the page can show those.
pub fn contest(scene: &Scene, seats: usize) -> Result<Contest> {
    if !(1..=MOST_SEATS).contains(&seats) {
        return refuse(format!("the page shows from 1 to {MOST_SEATS} warriors"));
    }
    let contest = scene.contest(seats)?;
    let sizes: Vec<u64> = match contest.rules() {
        Rules::Mars(rules) => vec![rules.core_size.into()],
        Rules::Rvm(rules) => rules.rvms.iter().map(|rvm| rvm.memory.into()).collect(),
    };
    let most_cycles = MOST_STEPS / (seats * sizes.len()) as u64;
    let limits = [
        (sizes.len() as u64, MOST_RVMS as u64, "RVMs"),
        (sizes.iter().sum(), MOST_CELLS, "cells in all"),
        (
            contest.rules().cycles(),
            most_cycles,
            "cycles of such a battle",
        ),
        (
            contest.rounds().max(scene.round).into(),
            MOST_ROUNDS.into(),
            "rounds",
        ),
    ];
    for (count, most, what) in limits {
        if count > most {
            return refuse(format!("the page plays at most {most} {what}, not {count}"));
        }
    }
    Ok(contest)
}

pub fn assemble(loader: &Loader, file: &SourceFile) -> std::result::Result<Assembly, LoadError> {
    loader.load_bytes(file.file.as_ref(), file.source.as_bytes())
}

/// A cause, after the name of the file that it is about.
pub fn blame(file: &SourceFile, cause: impl std::fmt::Display) -> String {
    let name = text::clipped(&text::printable(file.file.as_bytes()));
    format!("{name}: {cause}")
}

/// Every setting that is in force in a scene, as JSON. It fails if the page cannot play under them.
#[wasm_bindgen(js_name = settingsInForce)]
pub fn settings_in_force(scene: &str) -> Result<String> {
    let scene = read(scene)?;
    let contest = contest(&scene, scene.warriors.len())?;
    Ok(serde_json::to_string(&contest.rules().settings())?)
}

/// A scene's rules and seed, in a few words.
#[wasm_bindgen(js_name = describeRules)]
pub fn describe_rules(scene: &str) -> Result<String> {
    let scene = read(scene)?;
    Ok(format!(
        "{}, seed {}",
        scene.contest(2)?.rules(),
        scene.seed
    ))
}

/// The rounds that it takes to play every placement of a duel under a scene's rules.
#[wasm_bindgen(js_name = allRounds)]
pub fn all_rounds(scene: &str) -> Result<u32> {
    let rules = read(scene)?.contest(2)?.rules();
    Ok(Contest::new(rules, Rounds::All, Seed::Native(1), 2)?.rounds())
}

#[wasm_bindgen]
pub fn presets() -> Vec<String> {
    let names = mars::Rules::PRESETS.iter().map(|&(name, _)| name);
    names.map(String::from).collect()
}

#[wasm_bindgen(js_name = toFragment)]
pub fn to_fragment(scene: &str) -> Result<String> {
    Ok(read(scene)?.to_fragment()?)
}

/// The JSON of a link's scene.
#[wasm_bindgen(js_name = fromFragment)]
pub fn from_fragment(fragment: &str) -> Result<String> {
    let scene = Scene::from_fragment(fragment)?;
    contest(&scene, scene.warriors.len())?;
    Ok(serde_json::to_string(&scene)?)
}
