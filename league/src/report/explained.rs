//! The report of why one warrior loses.

use ferromars_asm::Assembly;
use ferromars_asm::text::counted;
use ferromars_debugger::analysis::{Explanation, Inquiry, Strategy};
use ferromars_engine::Contest;
use ferromars_engine::job::{Driver, Run};
use serde::Serialize;

use super::{Header, Identity};
use crate::entrants::blame;
use crate::{Entrant, Entrants, Result, Skipped};

/// An [`Explanation`], with the names of those who took part.
#[derive(Clone, Debug, Serialize)]
pub struct Explained {
    /// How it was played.
    #[serde(flatten)]
    pub header: Header,
    /// Who it is about.
    #[serde(flatten)]
    pub identity: Identity,
    /// What was found.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// Whom it played. An example names one by its index here.
    pub opponents: Vec<Rival>,
    /// The opponents' files that took no part.
    pub skipped: Vec<Skipped>,
    /// What its machine counts time in.
    #[serde(skip)]
    pub time_unit: &'static str,
}

/// An opponent, and how it fights.
#[derive(Clone, Debug, Serialize)]
pub struct Rival {
    /// Who it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// As told from its behaviour.
    pub strategy: Strategy,
}

impl Explained {
    /// Inquires into a `subject` with this `assembly`, with so many `rounds` against each opponent.
    ///
    /// # Errors
    /// If there is no opponent, a pair cannot play, or it is cancelled.
    pub fn play(
        contest: &Contest,
        subject: &Entrant,
        assembly: Assembly,
        opponents: Entrants,
        rounds: Option<u32>,
        driver: &Driver,
    ) -> Result<Self> {
        opponents.check_has_an_opponent()?;
        let everyone = [std::slice::from_ref(subject), &opponents.entrants].concat();
        let warriors = opponents
            .entrants
            .iter()
            .map(|entrant| entrant.warrior.clone());
        let mut inquiry = Inquiry::new(contest, assembly, warriors.collect(), rounds)?;
        inquiry.run(driver).map_err(blame(&everyone))?;
        let explanation = inquiry.explanation()?;
        let rival = |(entrant, &strategy): (&Entrant, &Strategy)| Rival {
            identity: entrant.into(),
            strategy,
        };
        Ok(Self {
            header: Header::new(&inquiry.contest()),
            identity: subject.into(),
            opponents: opponents
                .entrants
                .iter()
                .zip(&explanation.strategies)
                .map(rival)
                .collect(),
            explanation,
            skipped: opponents.skipped,
            time_unit: contest.rules().language().time_unit(),
        })
    }

    /// A line that says what was played.
    pub fn summary(&self) -> String {
        format!(
            "{}: {}",
            counted(self.opponents.len(), "opponent"),
            self.header
        )
    }
}
