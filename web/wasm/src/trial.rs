//! A score or a ranking, as a job whose parcels workers play.

use ferromars_asm::text;
use ferromars_engine::job::Driver;
use ferromars_engine::scoring::{Aim, Score, Tournament};
use ferromars_engine::{Sharing, Tally};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::scenes::{self, blame, refuse};

/// The page and each worker make the same one. The page sends its waves, and workers play their parcels.
#[wasm_bindgen]
pub struct Trial {
    tournament: Box<dyn Tournament>,
    /// Each warrior's index in the scene.
    indices: Vec<usize>,
    skipped: Vec<String>,
    /// The parcels of the present wave: each as it was sent, until it has been played.
    parcels: Vec<Vec<u8>>,
    briefing: Vec<u8>,
}

#[derive(Serialize, Tsify)]
pub struct Standing {
    /// The warrior's index in the scene.
    index: usize,
    name: String,
    score: f64,
    margin: Option<f64>,
    wins: u64,
    ties: u64,
    losses: u64,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Scorecard {
    candidate: Standing,
    /// Each opponent with the candidate's results against it, and the first rounds that it lost.
    match_ups: Vec<(Standing, Vec<u32>)>,
}

#[wasm_bindgen]
impl Trial {
    /// Either all of a scene's warriors play each other, or the first plays each of the rest. Any
    /// other that cannot play is skipped. With a `margin`, it samples.
    #[wasm_bindgen(constructor)]
    pub fn new(scene: &str, is_round_robin: bool, margin: Option<f64>) -> Result<Self> {
        const MOST_WARRIORS: usize = 1000;
        let scene = scenes::read(scene)?;
        let mut contest = scenes::contest(&scene, 2)?;
        if is_round_robin && contest.sharing() != Sharing::Shared {
            contest = contest.with_sharing(Sharing::PerMatch)?;
        }
        if scene.warriors.len() > MOST_WARRIORS {
            return refuse(format!("the page plays at most {MOST_WARRIORS} warriors"));
        }
        let loader = contest.loader();
        let mut warriors = Vec::new();
        let mut indices = Vec::new();
        let mut skipped = Vec::new();
        for (index, file) in scene.warriors.iter().enumerate() {
            let assembly = scenes::assemble(&loader, file).map_err(|error| blame(file, error));
            let admitted =
                assembly.and_then(|assembly| match contest.admit_to_duels(&assembly.warrior) {
                    Ok(()) => Ok(assembly.warrior),
                    Err(error) => Err(blame(file, error)),
                });
            match admitted {
                Ok(warrior) => {
                    warriors.push(warrior);
                    indices.push(index);
                }
                Err(reason) if index == 0 && !is_round_robin => return refuse(reason),
                Err(reason) => skipped.push(reason),
            }
        }
        if warriors.len() < 2 {
            return refuse("there is no opponent that suits these rules".into());
        }
        let aim = Aim {
            margin,
            ..Aim::default()
        };
        let candidates = usize::from(!is_round_robin);
        Ok(Self {
            tournament: contest.tournament(&Vec::from_iter(&warriors), candidates, aim)?,
            indices,
            skipped,
            parcels: Vec::new(),
            briefing: Vec::new(),
        })
    }

    /// Why each warrior that takes no part does not.
    pub fn skipped(&self) -> Vec<String> {
        self.skipped.clone()
    }

    /// Begins the next wave, if there is one, and gives the number of its parcels.
    pub fn send(&mut self, workers: usize) -> Result<Option<usize>> {
        let shipment = self.tournament.send(workers, &Driver::default())?;
        Ok(shipment.map(|shipment| {
            (self.briefing, self.parcels) = (shipment.briefing, shipment.parcels);
            self.parcels.len()
        }))
    }

    pub fn briefing(&self) -> Vec<u8> {
        self.briefing.clone()
    }

    pub fn parcel(&self, number: usize) -> Vec<u8> {
        self.parcels[number].clone()
    }

    /// A worker's part.
    pub fn play(&self, briefing: &[u8], parcel: &[u8]) -> Result<Vec<u8>> {
        Ok(self
            .tournament
            .play_parcel(briefing, parcel, &Driver::default())?)
    }

    pub fn record(&mut self, number: usize, played: Vec<u8>) {
        self.parcels[number] = played;
    }

    /// Ends the wave, with whatever has been recorded.
    pub fn receive(&mut self) -> Result<()> {
        Ok(self.tournament.receive(&self.parcels, &Driver::default())?)
    }

    /// What has been played, in words.
    pub fn summary(&self) -> String {
        match self.tournament.sampling() {
            None => format!(
                "Played {}",
                text::counted(self.tournament.duels().count(), "match")
            ),
            Some(sampling) if sampling.exact => "Played every placement".into(),
            Some(sampling) => format!("Sampled from {} rounds", sampling.rounds_played),
        }
    }

    /// Every warrior, best first.
    pub fn ranking(&self) -> Result<Vec<Ts<Standing>>> {
        let standing = |(index, score)| Ok(self.standing(index, score).into_ts()?);
        self.tournament
            .ranking()
            .into_iter()
            .map(standing)
            .collect()
    }

    /// How the first warrior has done. Sampled rounds have no numbers, so none of those is listed.
    pub fn scorecard(&mut self) -> Result<Ts<Scorecard>> {
        const MOST_LOSSES_LISTED: usize = 3;
        let mut losses = Vec::new();
        for outcomes in self
            .tournament
            .as_matches()
            .iter()
            .flat_map(|it| it.outcomes())
        {
            let lost = (1..=outcomes.rounds()).filter(|&round| !outcomes.scored(round - 1, 0));
            losses.push(Vec::from_iter(lost.take(MOST_LOSSES_LISTED)));
        }
        losses.resize(self.indices.len(), Vec::new());
        let scores = (1..).zip(self.tournament.scores_by_opponent(0));
        let standings = scores.map(|(opponent, score)| self.standing(opponent, score));
        let scorecard = Scorecard {
            candidate: self.standing(0, self.tournament.score(0)),
            match_ups: standings.zip(losses).collect(),
        };
        Ok(scorecard.into_ts()?)
    }

    fn standing(&self, index: usize, score: Score) -> Standing {
        let warrior = &self.tournament.roster().warriors[index];
        let Tally {
            wins, ties, losses, ..
        } = score.results();
        Standing {
            index: self.indices[index],
            name: text::clipped(&text::printable(warrior.name())),
            score: score.mean,
            margin: score.margin,
            wins,
            ties,
            losses,
        }
    }
}
