//! A page for each student: their errors, their results, and why they lose.

use std::collections::HashSet;
use std::path::Path;

use ferromars_asm::{Diagnostic, text};
use ferromars_engine::Tally;
use ferromars_engine::job::Driver;
use maud::{Markup, html};

use crate::html::{self, ExplanationPage, plain};
use crate::names::folded;
use crate::report::{Explained, Standing};
use crate::{Entrant, Entrants, Entry, Error, Result, Setup, file, paths};

/// A finished run of a class.
pub struct Feedback<'a> {
    /// The heading of each page, before the student's name.
    pub title: Option<&'a str>,
    /// What it was played under.
    pub setup: &'a Setup,
    /// What the students handed in.
    pub entries: &'a [Entry],
    /// Those of their warriors that played, and the rest.
    pub class: &'a Entrants,
    /// What they were scored against, unless that was each other.
    pub benchmark: Option<&'a [Entrant]>,
    /// How they rank.
    pub standings: &'a [Standing],
    /// The results of an [entrant](Standing::entrant) against each opponent, by its name.
    pub match_ups: &'a dyn Fn(usize) -> Vec<(String, Tally)>,
}

impl Feedback<'_> {
    /// Checks that pages could be written to a `folder`, and makes it.
    ///
    /// # Errors
    /// If it cannot be made, or a page would replace a file that is no page of ours.
    pub fn check_folder(folder: &Path, entries: &[Entry]) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(Error::io("make", folder))?;
        for (_, name) in pages_of(entries) {
            let path = folder.join(name);
            file::check_is_replaceable(&path, |_| html::is_a_page(&path), "is no page of ours")?;
        }
        Ok(())
    }

    /// Writes the pages, and gives their number. None has another student's source.
    ///
    /// # Errors
    /// If one cannot be written, or the driver cancels its rounds.
    pub fn write(&self, folder: &Path, driver: &Driver) -> Result<usize> {
        let pages = pages_of(self.entries);
        for (player, name) in &pages {
            let own = self
                .entries
                .iter()
                .filter(|it| it.name.as_ref() == Some(player));
            let sections = own.map(|entry| self.section(entry, driver));
            let sections = sections.collect::<Result<Vec<_>>>()?;
            let title = self
                .title
                .map_or(player.to_string(), |title| format!("{title}: {player}"));
            let body = html! {
                h1 { (plain(&title)) }
                @for section in sections { (section) }
                (html::sorting())
            };
            file::write(&folder.join(name), html::frame(&title, &body).as_bytes())?;
        }
        Ok(pages.len())
    }

    /// All that there is to say of one file.
    fn section(&self, entry: &Entry, driver: &Driver) -> Result<Markup> {
        let file = entry.file();
        let name = text::printable_path(entry.path.file_name().unwrap_or_default().as_ref());
        let is_own =
            |player: &Option<String>, theirs: &str| *player == entry.name && theirs == file;
        let mut standings = self.standings.iter();
        let standing = standings.find(|it| is_own(&it.identity.player, &it.identity.file));
        let Some(standing) = standing else {
            let skipped = self
                .class
                .skipped
                .iter()
                .find(|it| is_own(&it.player, &it.file));
            return Ok(html! { @if let Some(skipped) = skipped {
                h2 { @if name.is_empty() { "Nothing played" } @else { (plain(&name)) " did not play" } }
                @match &skipped.error {
                    Some(error) => (diagnostics(&name, error.diagnostics())),
                    None => p { (plain(&skipped.reason)) },
                }
            } });
        };

        let entrant = &self.class.entrants[standing.entrant];
        let rows = (self.match_ups)(standing.entrant).into_iter();
        let rows = rows.map(|(opponent, results)| (html! { (plain(&opponent)) }, results, None));
        let explained = self.explained(entry, entrant, driver)?;
        Ok(html! {
            h2 { (plain(&name)) }
            p { "Rank " (standing.rank) " of " (self.standings.len()) ", with a score of " (standing.score) "." }
            (diagnostics(&name, &entrant.warnings))
            h2 { "Match-ups" }
            (html::match_ups(rows.collect()))
            @if let Some(report) = &explained {
                p { "What follows is from further rounds, which do not count. " (report.summary()) }
                (ExplanationPage { title: "", report }.findings())
            }
        })
    }

    fn explained(
        &self,
        entry: &Entry,
        own: &Entrant,
        driver: &Driver,
    ) -> Result<Option<Explained>> {
        // Every student is explained, so each gets fewer rounds than `explain` would play.
        const ROUNDS_IN_ALL: usize = 1000;
        let opponents = self.benchmark.unwrap_or(&self.class.entrants).iter();
        let opponents = Entrants {
            entrants: opponents.filter(|other| *other != own).cloned().collect(),
            skipped: Vec::new(),
        };
        let count = opponents.entrants.len();
        let Some(assembly) = entry.load(self.setup.loader()).ok().filter(|_| count > 0) else {
            return Ok(None);
        };
        let contest = self.setup.contest();
        let rounds = contest.rounds().min(ROUNDS_IN_ALL.div_ceil(count) as u32);
        Explained::play(contest, own, assembly, opponents, Some(rounds), driver).map(Some)
    }
}

fn diagnostics(file: &str, found: &[Diagnostic]) -> Markup {
    html! { @for diagnostic in found { pre { (diagnostic.render(file, false)) } } }
}

/// Each player once, with a name for their page that any file system takes.
fn pages_of(entries: &[Entry]) -> Vec<(&String, String)> {
    const LONGEST: usize = 60;
    let mut players = HashSet::new();
    let mut names = HashSet::new();
    let mut pages = Vec::new();
    for player in entries.iter().filter_map(|entry| entry.name.as_ref()) {
        if !players.insert(player) {
            continue;
        }
        let words = player
            .split_whitespace()
            .map(folded)
            .filter(|it| !it.is_empty());
        let mut stem = Vec::from_iter(words).join("-");
        stem.truncate(LONGEST);
        while stem.is_empty() || !names.insert(stem.clone()) {
            stem.push('_');
        }
        pages.push((player, paths::portable(&(stem + ".html"))));
    }
    pages
}
