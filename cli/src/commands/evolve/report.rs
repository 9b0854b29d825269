//! What an evolution found, as JSON, as a table and as a page.

use std::io::{self, Write};
use std::path::PathBuf;

use ferromars_asm::text::{self, counted};
use ferromars_engine::scoring::Score;
use ferromars_league::html::EvolutionPage;
use ferromars_league::report::Header;
use ferromars_league::{Result, file};
use ferromars_search::{Baseline, Effort, Evolver, Finalist, Genome, HillPlace, Outcome, Point};
use serde::Serialize;
use serde_json::{Value, json};

use crate::output::{Report, Table};
use crate::searching::write_code;

#[derive(Serialize)]
pub struct EvolveReport {
    #[serde(flatten)]
    header: Header,
    winners: Vec<Winner>,
    hill: Option<HillPlace>,
    baseline: Option<Baseline>,
    #[serde(flatten)]
    effort: Effort,
    curve: Vec<Point>,
    #[serde(skip)]
    csv_rows: Vec<Value>,
}

#[derive(Serialize)]
struct Winner {
    /// Where it was written, if it was.
    file: Option<String>,
    length: usize,
    #[serde(flatten)]
    finalist: Finalist<Genome>,
    source: String,
    /// From the file that it started from, if it is that file.
    diff: Option<String>,
    /// Its source, in its author's encoding.
    #[serde(skip)]
    bytes: Vec<u8>,
}

impl Winner {
    fn to_csv_row(&self) -> Value {
        let finalist = &self.finalist;
        let mut row = json!({
            "file": self.file,
            "length": self.length,
            "origin": finalist.origin,
            "score": finalist.all.mean,
            "margin": finalist.all.margin,
        });
        for (key, score) in self.groups() {
            row[key] = score.map(|it| it.mean).into();
            row[format!("{key}_margin")] = score.and_then(|it| it.margin).into();
        }
        row
    }

    fn groups(&self) -> [(&'static str, Option<Score>); 3] {
        [
            ("training", self.finalist.training),
            ("set_aside", self.finalist.set_aside),
            ("gap", self.finalist.gap),
        ]
    }
}

impl EvolveReport {
    pub fn new(
        header: Header,
        evolver: &Evolver,
        own_source: &[u8],
        outcome: Outcome<Genome>,
    ) -> Self {
        let winner = |finalist: Finalist<Genome>| {
            let bytes = evolver.source_of_winner(&finalist, &outcome.effort);
            let is_a_revision = evolver.is_a_revision(&finalist.genome);
            Winner {
                file: None,
                length: finalist.warrior.length(),
                source: text::of_file(&bytes),
                diff: is_a_revision.then(|| ferromars_search::diff(own_source, &bytes)),
                finalist,
                bytes,
            }
        };
        Self {
            header,
            winners: outcome.finalists.into_iter().map(winner).collect(),
            hill: outcome.hill,
            baseline: outcome.baseline,
            effort: outcome.effort,
            curve: outcome.curve,
            csv_rows: Vec::new(),
        }
    }

    /// Writes each winner that there is a path for, and notes where it went.
    pub fn write_winners(&mut self, paths: &[PathBuf]) -> Result<()> {
        let write = |(winner, path): (&mut Winner, &PathBuf)| {
            file::write(path, &winner.bytes)?;
            winner.file = Some(file::name(path));
            Ok(())
        };
        let written = self.winners.iter_mut().zip(paths).try_for_each(write);
        self.csv_rows = self.winners.iter().map(Winner::to_csv_row).collect();
        written
    }

    pub fn to_page(&self, title: Option<&str>) -> EvolutionPage {
        let winner = &self.winners[0];
        let mut page = EvolutionPage::default();
        page.title = title.unwrap_or("An evolved warrior").into();
        page.summary = vec![self.header.to_string(), self.work()];
        page.summary.extend(self.verdict());
        page.curve = self.curve.iter().map(|it| (it.rounds, it.score)).collect();
        page.source.clone_from(&winner.source);
        for step in &winner.finalist.ancestry {
            page.add_ancestor(step.generation, step.rounds, step.score, &step.change);
        }
        page
    }

    fn work(&self) -> String {
        let effort = &self.effort;
        let candidates = counted(effort.candidates as usize, "candidate");
        let rounds = counted(effort.rounds_played as usize, "round");
        let opponents = match effort.opponents_trained_on {
            0 => "each other".into(),
            count => counted(count, "opponent"),
        };
        let ending = if effort.interrupted {
            ", and was interrupted"
        } else {
            ""
        };
        format!("Raced {candidates} in {rounds} against {opponents}{ending}.")
    }

    /// What the first winner's scores mean, in sentences.
    fn verdict(&self) -> Vec<String> {
        let best = &self.winners[0].finalist;
        let set_aside = self.effort.opponents_set_aside;
        let everyone = match self.effort.opponents_trained_on + set_aside {
            0 => "this run's champions".into(),
            count => counted(count, "opponent"),
        };
        let score = best.all;
        let mut lines = vec![format!(
            "In a fresh test the winner scores {score} against {everyone}."
        )];
        if let Some(score) = best.set_aside {
            lines.push(format!(
                "It scores {score} against the {set_aside} that it was not trained on."
            ));
        }
        if let Some(Score {
            mean,
            margin: Some(margin),
            ..
        }) = best.gap
        {
            lines.push(match mean > margin {
                true => "The gap is more than chance: it suits its training too well. Give it more opponents.".into(),
                false => "The gap between training and test is no more than the choice of opponents explains.".into(),
            });
        }
        if let Some(HillPlace { score, rank }) = self.hill {
            let doubt = match (rank.best_rank, rank.worst_rank) {
                (best, worst) if best < worst => format!(" (between {best} and {worst})"),
                _ => String::new(),
            };
            lines.push(format!(
                "On a hill of the best {} that it was trained on, it scores {score} and has rank {} of {}{doubt}.",
                rank.last_rank - 1,
                rank.rank,
                rank.last_rank
            ));
        }
        if let Some(Baseline { all, gain, .. }) = self.baseline {
            lines.push(format!(
                "The warrior that it started from scores {all}, so the gain is {gain}."
            ));
        }
        lines
    }

    fn ranking(&self) -> Table {
        let headings = [
            ">#",
            ">All",
            ">Training",
            ">Set aside",
            ">Gap",
            ">Length",
            "From",
            "File",
        ];
        let mut table = Table::new(&headings);
        for (place, winner) in (1..).zip(&self.winners) {
            let or_dash =
                |(_, score): (_, Option<Score>)| score.map_or("-".into(), |it| it.to_string());
            let [training, set_aside, gap] = winner.groups().map(or_dash);
            table.row(&[
                &place,
                &winner.finalist.all,
                &training,
                &set_aside,
                &gap,
                &winner.length,
                &winner.finalist.origin,
                &winner.file.as_deref().unwrap_or("-"),
            ]);
        }
        table
    }
}

impl Report for EvolveReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.csv_rows
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n{}\n", self.header, self.work())?;
        writeln!(out, "{}\n\n{}", self.ranking(), self.verdict().join("\n"))?;
        let mut unwritten = self.winners.iter().filter(|winner| winner.file.is_none());
        unwritten.try_for_each(|winner| write_code(out, &winner.source))?;
        let mut diff = self.winners[0].diff.iter();
        diff.try_for_each(|diff| write_code(out, diff))
    }
}
