//! Scores, explanations and searches, as jobs whose parcels workers play.

mod explaining;
mod field;
mod scoring;
mod searching;

use std::time::Duration;

use ferromars_engine::job::{Driver, Run};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use self::field::Field;
use crate::{Result, scenes};

/// What is to be found out about the warriors of a scene. The first is the user's, and the rest are
/// its opponents, unless this says otherwise.
#[derive(Deserialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Question {
    /// Its score. With a `margin`, it is sampled.
    Score {
        margin: Option<f64>,
    },
    /// The same for all of them, in a round robin.
    Rank {
        margin: Option<f64>,
    },
    /// Which of the first so many is the best.
    Compare {
        candidates: usize,
    },
    Explain,
    /// Each of `varied` is as `--vary` takes it.
    Tune {
        varied: Vec<String>,
        budget: searching::Allowance,
    },
    /// Unless it is to `revise` the first, all are opponents.
    Evolve {
        revise: bool,
        budget: searching::Allowance,
    },
}

#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Findings {
    Score(scoring::Scorecard),
    Rank(scoring::Ranking),
    Explain(explaining::Diagnosis),
    Tune(searching::Tuned),
    Evolve(searching::Evolved),
}

#[derive(Serialize, Tsify)]
pub struct Answer {
    findings: Findings,
    /// What was played, in words.
    summary: String,
    /// Why each warrior that took no part did not.
    skipped: Vec<String>,
}

/// One kind of job.
trait Work {
    fn job(&mut self) -> &mut dyn Run;

    /// How it stands between two waves, if it is a search.
    fn glimpse(&self) -> Option<searching::Glimpse> {
        None
    }

    /// What it has found, and what was played. It may have been cut short.
    fn findings(&mut self, field: &Field, driver: &Driver) -> Result<(Findings, String)>;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

fn driver() -> Driver<'static> {
    Driver {
        clock: || Duration::from_secs_f64(now() / 1000.0),
        ..Driver::default()
    }
}

/// Every worker makes the same one. One of them sends its waves, and the others play their parcels.
#[wasm_bindgen]
pub struct Job {
    work: Box<dyn Work>,
    field: Field,
    /// The parcels of the present wave: each as it was sent, until it has been played.
    parcels: Vec<Vec<u8>>,
    /// What every parcel of that wave is played with.
    #[wasm_bindgen(getter_with_clone)]
    pub briefing: Vec<u8>,
    /// The milliseconds after which no more of them should be begun, if there is a limit.
    pub time: Option<f64>,
}

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new(scene: &str, question: Ts<Question>) -> Result<Self> {
        let scene = scenes::read(scene)?;
        let question = question.to_rust()?;
        let own = match question {
            Question::Rank { .. } | Question::Evolve { revise: false, .. } => 0,
            Question::Compare { candidates } => candidates,
            _ => 1,
        };
        let field = Field::new(scene, own)?;
        let work: Box<dyn Work> = match question {
            Question::Score { margin } | Question::Rank { margin } => {
                Box::new(scoring::new(&field, margin)?)
            }
            Question::Compare { .. } => Box::new(scoring::until_decided(&field)?),
            Question::Explain => Box::new(explaining::new(&field)?),
            Question::Tune { varied, budget } => {
                Box::new(searching::tune(&field, &varied, budget)?)
            }
            Question::Evolve { budget, .. } => Box::new(searching::evolve(&field, budget)?),
        };
        Ok(Self {
            work,
            field,
            parcels: Vec::new(),
            briefing: Vec::new(),
            time: None,
        })
    }

    /// Begins the next wave, if there is one, and gives the number of its parcels.
    pub fn send(&mut self, workers: usize) -> Result<Option<usize>> {
        let shipment = self.work.job().send(workers, &driver())?;
        Ok(shipment.map(|shipment| {
            (self.briefing, self.parcels) = (shipment.briefing, shipment.parcels);
            self.time = shipment.time.map(|time| 1000.0 * time.as_secs_f64());
            self.parcels.len()
        }))
    }

    pub fn parcel(&self, number: usize) -> Vec<u8> {
        self.parcels[number].clone()
    }

    pub fn play(&mut self, briefing: &[u8], parcel: &[u8]) -> Result<Vec<u8>> {
        Ok(self.work.job().play_parcel(briefing, parcel, &driver())?)
    }

    pub fn record(&mut self, number: usize, played: Vec<u8>) {
        self.parcels[number] = played;
    }

    /// Ends the wave, with whatever has been recorded.
    pub fn receive(&mut self) -> Result<Option<Ts<searching::Glimpse>>> {
        self.work.job().receive(&self.parcels, &driver())?;
        Ok(self.work.glimpse().map(|it| it.into_ts()).transpose()?)
    }

    pub fn answer(&mut self) -> Result<Ts<Answer>> {
        let (findings, summary) = self.work.findings(&self.field, &driver())?;
        let answer = Answer {
            findings,
            summary,
            skipped: self.field.skipped.clone(),
        };
        Ok(answer.into_ts()?)
    }
}
