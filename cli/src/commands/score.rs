//! `ferromars score`

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use ferromars_engine::tournament::{Duel, Standings};
use serde::Serialize;

use crate::entrants::{self, Entrant, Field, Skipped, file_name};
use crate::matches;
use crate::options::{KeepOptions, MatchOptions, RunOptions, Seat};
use crate::output::html::{self, Page};
use crate::output::standings::{self, Results, Scored, Standing};
use crate::output::{Header, Identity, Report, Table, counted, with_margin};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    /// The warriors to score
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// An opponent, or a folder of them; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    keep: KeepOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

#[derive(Serialize)]
struct Opponent {
    file: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<String>,
    score: f64,
    #[serde(flatten)]
    results: Results,
}

#[derive(Serialize)]
struct Group {
    group: String,
    #[serde(flatten)]
    scored: Scored,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    identity: Identity,
    #[serde(flatten)]
    scored: Scored,
    groups: Vec<Group>,
    opponents: Vec<Opponent>,
}

/// Whether the best is really better than the next.
#[derive(Serialize)]
struct Comparison {
    best: String,
    next: String,
    difference: f64,
    margin: Option<f64>,
    significant: bool,
}

#[derive(Serialize)]
struct ScoreReport {
    #[serde(flatten)]
    header: Header,
    warriors: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
    skipped: Vec<Skipped>,
    /// Best first, each with its index in `warriors`.
    #[serde(skip)]
    ranking: Vec<(usize, Standing)>,
}

pub fn run(
    Arguments {
        files,
        against,
        run,
        keep,
        matches,
    }: &Arguments,
) -> Result<()> {
    let (own, theirs) = (
        entrants::search(&Seat::unnamed(files), matches)?,
        entrants::search(&Seat::unnamed(against), matches)?,
    );
    let inputs = [own.as_slice(), &theirs].concat();
    let settings = Settings::new(matches, &inputs, 2)?;
    keep.check(&inputs)?;
    run.start_threads()?;
    let candidates = entrants::load_each(&own, |_| settings.loader().clone())?;
    let Field {
        entrants: opponents,
        skipped,
    } = Field::opponents(&settings, &theirs)?;

    let (contest, everyone) = (
        &settings.contest,
        [candidates.as_slice(), &opponents].concat(),
    );
    let (warriors, duels) = matches::follow(
        contest,
        &everyone,
        candidates.len() * opponents.len(),
        keep.db.as_deref(),
        |schedule| {
            schedule.gauntlet(
                &entrants::warriors(&candidates),
                &entrants::warriors(&opponents),
            )
        },
    )?;
    let standings = contest.schedule().standings(&warriors, &duels);
    let groups = groups(&opponents, against);
    let row = |(index, duels)| Row::new(index, &everyone, duels, &groups, &standings);
    let report = ScoreReport::new(
        Header::new(contest),
        duels.chunks(opponents.len()).enumerate().map(row).collect(),
        skipped,
        &standings,
    );
    let written = keep
        .html
        .as_deref()
        .map_or(Ok(()), |path| report.page().write(path));
    report.print(run.format).and(written)
}

/// Each opponent's subfolder, unless that would make only one group.
fn groups(opponents: &[Entrant], roots: &[PathBuf]) -> Vec<String> {
    let subfolder = |opponent: &Entrant| {
        let folder = Path::new(&opponent.file).parent().unwrap_or(Path::new(""));
        let below = if let [root] = roots {
            folder.strip_prefix(file_name(root)).unwrap_or(folder)
        } else {
            folder
        };
        Some(file_name(below))
            .filter(|name| !name.is_empty())
            .unwrap_or(".".into())
    };
    let groups: Vec<_> = opponents.iter().map(subfolder).collect();
    if groups.iter().all(|group| *group == groups[0]) {
        Vec::new()
    } else {
        groups
    }
}

impl Row {
    fn new(
        index: usize,
        everyone: &[Entrant],
        duels: &[Duel],
        groups: &[String],
        standings: &Standings,
    ) -> Self {
        let first_opponent = everyone.len() - duels.len();
        let group = |name: &String| Group {
            group: name.clone(),
            scored: standings
                .score_against(index, |other| groups[other - first_opponent] == *name)
                .into(),
        };
        let opponent = |duel: &Duel| {
            let (Identity { file, name, .. }, tally) =
                ((&everyone[duel.seats[1]]).into(), duel.outcomes.tally(0));
            Opponent {
                file,
                name,
                group: groups.get(duel.seats[1] - first_opponent).cloned(),
                score: tally.score(),
                results: tally.into(),
            }
        };
        Self {
            identity: (&everyone[index]).into(),
            scored: standings.score(index).into(),
            groups: BTreeSet::from_iter(groups).into_iter().map(group).collect(),
            opponents: duels.iter().map(opponent).collect(),
        }
    }

    fn table(&self) -> Table {
        let mut table = Table::new(&["Against", ">Wins", ">Ties", ">Losses", ">Score", "File"]);
        let mut add = |name: &str,
                       Results { wins, ties, losses }: Results,
                       score: String,
                       file: &dyn Display| {
            table.row(&[&name, &wins, &ties, &losses, &score, file])
        };
        let sections: Vec<_> = if self.groups.is_empty() {
            vec![None]
        } else {
            self.groups.iter().map(Some).collect()
        };
        for section in sections {
            if let Some(Group { group, scored }) = section {
                add(
                    &format!("{group}/"),
                    scored.results,
                    with_margin(scored.score, scored.margin),
                    &"",
                );
            }
            for opponent in self
                .opponents
                .iter()
                .filter(|opponent| opponent.group.as_ref() == section.map(|group| &group.group))
            {
                let indent = if section.is_some() { "  " } else { "" };
                let padding = if section.is_some_and(|group| group.scored.margin.is_some()) {
                    "      "
                } else {
                    ""
                };
                add(
                    &format!("{indent}{}", Table::clipped(&opponent.name)),
                    opponent.results,
                    format!("{:.1}{padding}", opponent.score),
                    &opponent.file,
                );
            }
        }
        table
    }
}

impl ScoreReport {
    fn new(
        header: Header,
        warriors: Vec<Row>,
        skipped: Vec<Skipped>,
        standings: &Standings,
    ) -> Self {
        let mut order: Vec<_> = (0..warriors.len()).collect();
        order.sort_by(|&a, &b| {
            warriors[b]
                .scored
                .score
                .total_cmp(&warriors[a].scored.score)
        });
        let comparison = order.first_chunk().map(|&[best, next]| {
            let (difference, margin) = (
                warriors[best].scored.score - warriors[next].scored.score,
                standings.margin_between(best, next),
            );
            let [best, next] = [best, next].map(|index| warriors[index].identity.file.clone());
            Comparison {
                best,
                next,
                difference,
                margin,
                significant: margin.is_some_and(|margin| difference > margin),
            }
        });
        let standing = |(index, rank): (usize, usize)| {
            (
                index,
                Standing {
                    rank,
                    identity: warriors[index].identity.clone(),
                    scored: warriors[index].scored,
                    age: None,
                },
            )
        };
        Self {
            header,
            ranking: order.into_iter().zip(1..).map(standing).collect(),
            warriors,
            comparison,
            skipped,
        }
    }

    fn summary(&self) -> String {
        format!(
            "{}: {}",
            counted(self.warriors[0].opponents.len(), "opponent"),
            self.header
        )
    }

    fn page(&self) -> Page<'_> {
        let results = self
            .ranking
            .iter()
            .flat_map(|&(index, _)| &self.warriors[index].opponents)
            .map(|opponent| Some(opponent.results));
        Page {
            title: "Benchmark",
            summary: self.summary(),
            standings: self.ranking.iter().map(|(_, standing)| standing).collect(),
            opponents: Some(
                self.warriors[0]
                    .opponents
                    .iter()
                    .map(|opponent| opponent.name.as_str())
                    .collect(),
            ),
            cells: html::encode(results),
        }
    }
}

impl Report for ScoreReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.warriors
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let printable = |text: &str| ferromars_asm::text::printable(text.as_bytes());
        for row in &self.warriors {
            writeln!(out, "{}\n{}\n", printable(&row.identity.file), row.table())?;
        }
        writeln!(
            out,
            "{}\n\n{}",
            self.summary(),
            standings::table(self.ranking.iter().map(|(_, standing)| standing))
        )?;
        self.comparison.iter().try_for_each(
            |Comparison {
                 best,
                 next,
                 difference,
                 margin,
                 significant,
             }| {
                let verdict = match (significant, margin) {
                    (true, _) => "it is really better",
                    (false, Some(0.0)) => "they are exactly equal",
                    (false, _) => "that could be chance",
                };
                writeln!(
                    out,
                    "\n{} leads {} by {}: {verdict}.",
                    printable(best),
                    printable(next),
                    with_margin(*difference, *margin)
                )
            },
        )
    }
}
