//! A score or a ranking, as matches that workers can play one at a time.

use ferromars_asm::{Warrior, text};
use ferromars_engine::tournament::{Duel, Score};
use ferromars_engine::{Contest, Outcomes, Sharing, Tally};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::scenes::{self, blame, refuse};

/// The page and each worker make the same one. Workers play its matches, and the page records them.
#[wasm_bindgen]
pub struct Trial {
    contest: Contest,
    warriors: Vec<Warrior>,
    /// Each warrior's index in the scene.
    indices: Vec<usize>,
    skipped: Vec<String>,
    pairs: Vec<[usize; 2]>,
    played: Vec<Duel>,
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
    /// other that cannot play is skipped.
    #[wasm_bindgen(constructor)]
    pub fn new(scene: &str, is_round_robin: bool) -> Result<Self> {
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
        let pairs = match is_round_robin {
            true => contest.round_robin(&Vec::from_iter(&warriors))?,
            false => (1..warriors.len()).map(|opponent| [0, opponent]).collect(),
        };
        Ok(Self {
            contest,
            warriors,
            indices,
            skipped,
            pairs,
            played: Vec::new(),
        })
    }

    pub fn matches(&self) -> usize {
        self.pairs.len()
    }

    /// Why each warrior that takes no part does not.
    pub fn skipped(&self) -> Vec<String> {
        self.skipped.clone()
    }

    /// Plays one match, and gives its outcomes.
    pub fn play(&self, number: usize) -> Result<Vec<u8>> {
        let [first, second] = self.pairs[number].map(|index| &self.warriors[index]);
        let outcomes = self.contest.schedule().battle(&[first, second])?;
        Ok(outcomes.as_bytes().to_vec())
    }

    pub fn record(&mut self, number: usize, outcomes: &[u8]) -> Result<()> {
        let Some(outcomes) = Outcomes::from_bytes(2, self.contest.rounds(), outcomes) else {
            return refuse("a worker played another match".into());
        };
        let seats = self.pairs[number];
        // Workers finish in any order, and sums of fractions depend on theirs.
        let place = self.played.partition_point(|duel| duel.seats < seats);
        self.played.insert(place, Duel { seats, outcomes });
        Ok(())
    }

    /// Every warrior, best first.
    pub fn ranking(&self) -> Result<Vec<Ts<Standing>>> {
        let warriors = Vec::from_iter(&self.warriors);
        let ranking = self
            .contest
            .schedule()
            .standings(&warriors, &self.played)
            .ranking();
        let standing = |(index, score)| Ok(self.standing(index, score).into_ts()?);
        ranking.into_iter().map(standing).collect()
    }

    /// How the first warrior has done in the matches that are recorded.
    pub fn scorecard(&self) -> Result<Ts<Scorecard>> {
        const MOST_LOSSES_LISTED: usize = 3;
        let warriors = Vec::from_iter(&self.warriors);
        let standings = self.contest.schedule().standings(&warriors, &self.played);
        let mut match_ups = Vec::new();
        for Duel {
            seats: [_, opponent],
            outcomes,
        } in &self.played
        {
            let score = standings.score_against(0, |index| index == *opponent);
            let lost = (0..outcomes.rounds()).filter(|&round| !outcomes.scored(round, 0));
            let lost = lost.take(MOST_LOSSES_LISTED).map(|round| round + 1);
            match_ups.push((self.standing(*opponent, score), lost.collect()));
        }
        let candidate = self.standing(0, standings.score(0));
        Ok(Scorecard {
            candidate,
            match_ups,
        }
        .into_ts()?)
    }

    fn standing(&self, index: usize, score: Score) -> Standing {
        let Tally {
            wins, ties, losses, ..
        } = score.tally;
        Standing {
            index: self.indices[index],
            name: text::clipped(&text::printable(self.warriors[index].name())),
            score: score.value(),
            margin: score.margin,
            wins,
            ties,
            losses,
        }
    }
}
