//! The pages of a hill's site. They link to each other by relative paths, and load nothing.

use ferromars_asm::text;
use ferromars_debugger::{Scene, SourceFile};
use maud::{Markup, html};

use super::rank_chart::rank_chart;
use super::{Page, frame, listing, match_ups, plain, sorting, time};
use crate::hill::{Event, Hill};
use crate::report::{Identity, RoundRobin, Standing};

const EVENTS_PER_PAGE: usize = 200;

/// What a site says of one member, from its source.
#[derive(Clone)]
pub(crate) struct Profile {
    /// See [`Member::number`](crate::hill::Member::number).
    pub number: u64,
    pub digest: [u8; 32],
    pub strategy: Vec<String>,
    pub source: Option<String>,
}

/// The pages that a server has beside a site's own, by their paths from the site's top.
#[derive(Clone, Copy, Debug)]
pub struct ServerLinks {
    /// The words and the path of each that every page links to.
    pub navigation: &'static [(&'static str, &'static str)],
    /// What comes before a challenge's id.
    pub challenges: &'static str,
}

impl ServerLinks {
    /// The way to all of a site's pages, from one that is so far from its `root`.
    pub fn navigation(&self, root: &str) -> Markup {
        navigation(root, self.navigation)
    }
}

pub(crate) struct Site {
    pub title: String,
    pub hill: Hill,
    pub standings: RoundRobin,
    /// In the order of the standings.
    pub profiles: Vec<Profile>,
    /// The address of the browser page, if match-ups are to link to it.
    pub page: Option<String>,
    pub server: Option<ServerLinks>,
}

impl Site {
    /// Each page's path and its text, with the index first.
    pub fn pages(&self) -> Vec<(String, String)> {
        let history = (1..=self.history_pages()).map(path_of_history);
        let members = self.profiles.iter().map(path_of);
        let paths = ["index.html".into()]
            .into_iter()
            .chain(history)
            .chain(members);
        let page = |path: String| self.page_at(&path).map(|page| (path, page));
        paths.filter_map(page).collect()
    }

    /// The text of the page that has this path.
    pub fn page_at(&self, path: &str) -> Option<String> {
        if path == "index.html" {
            return Some(self.index());
        }
        let history = (1..=self.history_pages()).find(|&number| path_of_history(number) == path);
        if let Some(number) = history {
            return Some(self.history_page(number));
        }
        let (standing, profile) = self.members().find(|(_, it)| path_of(it) == path)?;
        Some(self.warrior_page(standing, profile))
    }

    /// Best first.
    pub fn members(&self) -> impl Iterator<Item = (&Standing, &Profile)> {
        self.standings.standings.iter().zip(&self.profiles)
    }

    /// The member that was in this file.
    pub fn member_in(&self, file: &str) -> Option<(&Standing, &Profile)> {
        self.members().find(|(it, _)| it.identity.file == file)
    }

    pub fn index(&self) -> String {
        let mut index = Page::of_round_robin(&self.title, &self.standings);
        index.links = self.profiles.iter().map(path_of).collect();
        index.navigation = self.navigation("");
        if let Some(closes) = self.hill.policy().closing_time() {
            index.notice = html! { p { "It takes challenges until " (time(&closes)) "." } };
        }
        index.render()
    }

    fn navigation(&self, root: &str) -> Markup {
        navigation(root, self.server.map_or(&[], |server| server.navigation))
    }

    /// A name, which is a link if the warrior in that file is a member. `root` leads to the site's top.
    fn link(&self, root: &str, name: &str, file: Option<&str>) -> Markup {
        html! {
            @if let Some((_, profile)) = file.and_then(|file| self.member_in(file)) {
                a href={ (root) (path_of(profile)) } { (plain(name)) }
            } @else { (plain(name)) }
        }
    }

    fn history_pages(&self) -> usize {
        self.hill.history().len().div_ceil(EVENTS_PER_PAGE).max(1)
    }

    /// The first has the newest events.
    fn history_page(&self, number: usize) -> String {
        let newest_first = self.hill.history().iter().rev();
        let events = newest_first.skip((number - 1) * EVENTS_PER_PAGE);
        let last = self.history_pages();
        let pages = html! { @if last > 1 { nav {
            @if number > 1 { a href=(path_of_history(number - 1)) { "Newer" } }
            span { "Page " (number) " of " (last) }
            @if number < last {
                a href=(path_of_history(number + 1)) { "Older" }
                a href=(path_of_history(last)) { "Oldest" }
            }
        } } };
        let body = html! {
            (self.navigation(""))
            h1 { (plain(&self.title)) }
            h2 { "History" }
            (pages)
            ol.history reversed { @for event in events.take(EVENTS_PER_PAGE) { li { (self.event(event)) } } }
            (pages)
        };
        frame(&format!("History · {}", self.title), &body)
    }

    fn event(&self, event: &Event) -> Markup {
        html! {
            @if let Some((server, id)) = self.server.zip(event.challenge.as_ref()) {
                a href={ (server.challenges) (id) } { (time(&event.date)) }
            } @else { (time(&event.date)) }
            @if let Some(warrior) = &event.warrior {
                b { (self.link("", warrior, event.file.as_deref())) }
                " by " (plain(event.player.as_deref().unwrap_or_default())) ": "
            }
            (plain(&event.outcome_in_full()))
        }
    }

    fn warrior_page(&self, standing: &Standing, profile: &Profile) -> String {
        let Standing {
            identity,
            score,
            rank,
            age,
            ..
        } = standing;
        let name = identity.warrior_name();
        let row = |(opponent, results): (Identity, _)| {
            let link = self.link("../", &opponent.label(), Some(&opponent.file));
            (link, results, self.battle(identity, &opponent))
        };
        let results = self.standings.results_of(standing.entrant);
        let body = html! {
            (self.navigation("../"))
            h1 { (plain(name)) }
            p {
                "By " (plain(&identity.author)) ". Rank " (rank) " of " (self.profiles.len())
                " on " (plain(&self.title)) ", with a score of " (score)
                ". Its age is " (age.unwrap_or(0)) "."
            }
            @if !profile.strategy.is_empty() {
                h2 { "Strategy" }
                p.strategy { @for line in &profile.strategy { (plain(line)) "\n" } }
            }
            h2 { "Rank over time" }
            (rank_chart(self.hill.history(), profile.number, *rank, self.profiles.len()))
            h2 { "Match-ups" }
            (match_ups(results.into_iter().map(row).collect()))
            @if let Some(source) = &profile.source {
                h2 { "Source" }
                (listing(source))
            }
            (sorting())
        };
        frame(&format!("{name} · {}", self.title), &body)
    }

    /// A link from a member's page to a battle, unless the sources are too long for one. Each link
    /// holds both, so only those against the best few have one.
    fn battle(&self, member: &Identity, opponent: &Identity) -> Option<String> {
        const MOST_OPPONENTS: usize = 25;
        let page = self.page.as_ref()?;
        let contest = self.hill.contest();
        let source_file = |identity: &Identity, ranks: usize| {
            let found = self.member_in(&identity.file);
            let (_, profile) = found.filter(|(standing, _)| standing.rank <= ranks)?;
            let extension = contest.rules().language().source_extension();
            let name = format!(
                "{}.{extension}",
                plain(&text::clipped(identity.warrior_name()))
            );
            Some(SourceFile::new(name, profile.source.clone()?))
        };
        let warriors = vec![
            source_file(member, usize::MAX)?,
            source_file(opponent, MOST_OPPONENTS)?,
        ];
        let fragment = Scene::new(contest, warriors).to_fragment().ok()?;
        let is_relative = !page.contains(':') && !page.starts_with('/');
        let root = if is_relative { "../" } else { "" };
        Some(format!("{root}{page}#{fragment}"))
    }
}

fn path_of(profile: &Profile) -> String {
    format!("warriors/{}.html", profile.number)
}

fn path_of_history(page: usize) -> String {
    match page {
        1 => "history.html".into(),
        _ => format!("history-{page}.html"),
    }
}

fn navigation(root: &str, more: &[(&str, &str)]) -> Markup {
    html! { nav {
        a href={ (root) "index.html" } { "Standings" }
        a href={ (root) "index.html#matrix" } { "Who beats whom" }
        a href={ (root) "history.html" } { "History" }
        @for (words, path) in more { a href={ (root) (path) } { (words) } }
    } }
}
