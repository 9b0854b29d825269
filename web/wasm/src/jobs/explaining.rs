//! Why a warrior loses.

use ferromars_asm::text;
use ferromars_debugger::analysis::{Cause, Inquiry};
use ferromars_engine::Sharing;
use ferromars_engine::job::{Driver, Run};
use ferromars_engine::scoring::Score;
use serde::Serialize;
use tsify::Tsify;

use super::scoring::shown;
use super::{Field, Findings, Work};
use crate::Result;

#[derive(Serialize, Tsify)]
pub struct Diagnosis {
    name: String,
    score: String,
    /// The dearest first.
    causes: Vec<Reason>,
    /// Each strategy, worst first, with the number of its opponents and the score against them.
    against: Vec<(String, usize, String)>,
    /// Each line's number, its percentage of the steps, and that of the rounds in which it ran.
    profile: Vec<(usize, f64, f64)>,
}

#[derive(Serialize, Tsify)]
pub struct Reason {
    headline: String,
    cost: String,
    circumstances: String,
    story: Option<String>,
    /// The index in the scene of the opponent in a typical round, and that round.
    opponent: usize,
    round: u32,
}

pub fn new(field: &Field) -> Result<Inquiry> {
    field.check_has_an_opponent()?;
    let contest = field.contest_with(Sharing::PerOpponent)?;
    Ok(Inquiry::new(
        &contest,
        field.assemblies[0].clone(),
        field.opponents(),
        None,
    )?)
}

impl Work for Inquiry {
    fn job(&mut self) -> &mut dyn Run {
        self
    }

    fn findings(&mut self, field: &Field, _: &Driver) -> Result<(Findings, String)> {
        let found = self.explanation()?;
        let unit = field.contest.rules().language().time_unit();
        let reason = |cause: &Cause| Reason {
            headline: text::printable(cause.headline().as_bytes()),
            cost: shown(Score::new(cause.points, cause.margin)),
            circumstances: cause.circumstances(unit),
            story: cause.example.story.clone(),
            opponent: field.indices[1 + cause.example.opponent],
            round: cause.example.round,
        };
        let against = found.against.iter();
        let lines = found.parts.iter().flat_map(|part| &part.lines);
        let diagnosis = Diagnosis {
            name: field.name(0),
            score: shown(found.score),
            causes: found.causes.iter().map(reason).collect(),
            against: against
                .map(|it| (it.strategy.to_string(), it.opponents, shown(it.score)))
                .collect(),
            profile: lines.map(|it| (it.line, it.steps, it.reached)).collect(),
        };
        let played = format!("Followed {} rounds", found.score.results().rounds());
        Ok((Findings::Explain(diagnosis), played))
    }
}
