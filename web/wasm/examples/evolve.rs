//! A search in WebAssembly, where there are no threads and no clock. `tests/search.spec.ts` runs it.

use ferromars_engine::job::{Driver, Run};
use ferromars_engine::scoring::Budget;
use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
use ferromars_search::{Evolver, Objective, Opponents, Plan, Search, Start};
use wasm_bindgen::prelude::*;

/// The code of a `nano` warrior that is bred against one `opponent`, in so many `rounds`.
#[wasm_bindgen]
pub fn evolve(opponent: &str, rounds: u32) -> Result<String, JsError> {
    let rules = Rules::Mars(mars::Rules::preset("nano")?);
    let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2)?;
    let opponent = contest.loader().assemble(opponent.as_bytes())?.warrior;
    let opponents = Opponents::new(vec![opponent], Vec::new());
    let evolver = Evolver::new(&contest, Start::Skeletons)?;
    let mut plan = Plan::new(Budget::Rounds(rounds.into()));
    plan.objective = Objective::Hill;

    let mut search = Search::new(evolver, &contest, opponents, plan)?;
    search.run(&Driver::default())?;
    let outcome = search.finish(&Driver::default())?;
    Ok(search.breed().code(&outcome.finalists[0].genome))
}
