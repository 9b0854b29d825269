//! The pages of a hill's site. They link to each other by relative paths, and load nothing.

use std::io::Read;
use std::path::Path;

use ferromars_asm::text;
use ferromars_debugger::{Scene, SourceFile};
use ferromars_engine::Contest;
use ferromars_engine::Tally;
use maud::{Markup, html};

use super::{GENERATOR, Page, frame, plain};
use crate::hill::Event;
use crate::report::{Identity, RoundRobin, Standing};

/// What a site says of one member.
pub(crate) struct Profile {
    /// See [`Member::number`](crate::hill::Member::number).
    pub number: u64,
    pub strategy: Vec<String>,
    pub source: Option<String>,
    pub match_ups: Vec<(Identity, Tally)>,
}

pub(crate) struct Site<'a> {
    pub title: &'a str,
    pub standings: &'a RoundRobin,
    /// In the order of the standings.
    pub profiles: &'a [Profile],
    pub history: &'a [Event],
    pub contest: &'a Contest,
    /// The address of the browser page, if match-ups are to link to it.
    pub page: Option<&'a str>,
}

/// Whether a file is a page that a site or a report could have had.
pub(crate) fn is_a_page(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
    read.is_ok() && text::decode(&start).contains(GENERATOR)
}

impl Site<'_> {
    /// Each page's path and its text.
    pub fn pages(&self) -> Vec<(String, String)> {
        let mut index = Page::of_round_robin(self.title, self.standings);
        index.links = self.profiles.iter().map(path_of).collect();
        index.navigation = navigation("");
        let mut pages = vec![
            ("index.html".into(), index.render()),
            ("history.html".into(), self.history_page()),
        ];
        for (standing, profile) in self.standings.standings.iter().zip(self.profiles) {
            pages.push((path_of(profile), self.warrior_page(standing, profile)));
        }
        pages
    }

    /// A name, which is a link if the warrior in that file is a member. `root` leads to the site's top.
    fn link(&self, root: &str, name: &str, file: Option<&str>) -> Markup {
        let mut members = self.standings.standings.iter().zip(self.profiles);
        let member = members.find(|(standing, _)| Some(standing.identity.file.as_str()) == file);
        html! {
            @if let Some((_, profile)) = member { a href={ (root) (path_of(profile)) } { (plain(name)) } }
            @else { (plain(name)) }
        }
    }

    fn history_page(&self) -> String {
        let body = html! {
            (navigation(""))
            h1 { (plain(self.title)) }
            h2 { "History" }
            ol.history reversed { @for event in self.history.iter().rev() {
                li {
                    time datetime=(event.date) { (day_and_minute(&event.date)) }
                    @if let Some(warrior) = &event.warrior {
                        b { (self.link("", warrior, event.file.as_deref())) }
                        " by " (plain(event.player.as_deref().unwrap_or_default())) ": "
                    }
                    (plain(&event.outcome()))
                    @if let (Some(rank), Some(score)) = (event.rank, event.score) {
                        (format!(" (rank {rank}, score {score:.1})"))
                    }
                }
            } }
        };
        frame(&format!("History · {}", self.title), &body)
    }

    fn warrior_page(&self, standing: &Standing, profile: &Profile) -> String {
        let Standing {
            identity,
            score,
            rank,
            age,
            ..
        } = standing;
        let name = identity.warrior.as_ref().unwrap_or(&identity.name);
        let body = html! {
            (navigation("../"))
            h1 { (plain(name)) }
            p {
                "By " (plain(&identity.author)) ". Rank " (rank) " of " (self.profiles.len())
                " on " (plain(self.title)) ", with a score of " (score)
                ". Its age is " (age.unwrap_or(0)) "."
            }
            @if !profile.strategy.is_empty() {
                h2 { "Strategy" }
                p.strategy { @for line in &profile.strategy { (plain(line)) "\n" } }
            }
            h2 { "Rank over time" }
            (self.rank_chart(profile.number, *rank))
            h2 { "Match-ups" }
            div.scroll { table {
                thead { tr { th { "Against" } @for heading in ["Score", "Wins", "Ties", "Losses"] { th.number { (heading) } } @if self.page.is_some() { th {} } } }
                tbody { @for (opponent, results) in &profile.match_ups { (self.match_up(identity, opponent, *results)) } }
            } }
            @if let Some(source) = &profile.source {
                h2 { "Source" }
                pre { @for line in source.lines() { (as_typed(line)) "\n" } }
            }
        };
        frame(&format!("{name} · {}", self.title), &body)
    }

    /// A link from a member's page to a battle, unless the sources are too long for one. Each link
    /// holds both, so only those against the best few have one.
    fn battle(&self, page: &str, member: &Identity, opponent: &Identity) -> Option<String> {
        const MOST_OPPONENTS: usize = 25;
        let source_file = |identity: &Identity, ranks: usize| {
            let mut members = self
                .standings
                .standings
                .iter()
                .zip(self.profiles)
                .take(ranks);
            let (_, profile) =
                members.find(|(standing, _)| standing.identity.file == identity.file)?;
            let extension = self.contest.rules().language().source_extension();
            let file = Path::new(&identity.file).with_extension(extension);
            let name = plain(&text::printable_path(file.file_name()?.as_ref()));
            Some(SourceFile::new(name, profile.source.clone()?))
        };
        let warriors = vec![
            source_file(member, usize::MAX)?,
            source_file(opponent, MOST_OPPONENTS)?,
        ];
        let fragment = Scene::new(self.contest, warriors).to_fragment().ok()?;
        let is_relative = !page.contains(':') && !page.starts_with('/');
        let root = if is_relative { "../" } else { "" };
        Some(format!("{root}{page}#{fragment}"))
    }

    fn match_up(&self, member: &Identity, opponent: &Identity, results: Tally) -> Markup {
        html! { tr {
            td.name { (self.link("../", &opponent.label(), Some(&opponent.file))) }
            td.number { (format!("{:.1}", results.score())) }
            @for count in [results.wins, results.ties, results.losses] { td.number { (count) } }
            @if let Some(page) = self.page {
                td { @if let Some(link) = self.battle(page, member, opponent) { a href=(link) { "Watch" } } }
            }
        } }
    }

    /// A member's rank after each change to the hill, and `now`. Rank 1 is at the top.
    fn rank_chart(&self, number: u64, now: usize) -> Markup {
        const LEFT: f64 = 30.0;
        const TOP: f64 = 12.0;
        const WIDTH: f64 = 316.0;
        const HEIGHT: f64 = 110.0;
        let mut points = Vec::new();
        for event in self.history {
            let place = event.ranking.iter().position(|&member| member == number);
            points.extend(place.map(|place| (day_and_minute(&event.date), place + 1)));
        }
        points.push(("now".into(), now));

        let last = points
            .iter()
            .map(|&(_, rank)| rank)
            .fold(self.profiles.len().max(2), usize::max);
        let x = |index: usize| LEFT + WIDTH * index as f64 / (points.len() - 1).max(1) as f64;
        let y = |rank: usize| TOP + HEIGHT * (rank - 1) as f64 / (last - 1) as f64;
        let corner = |(index, &(_, rank)): (usize, &(String, usize))| {
            format!("{:.1},{:.1} ", x(index), y(rank))
        };
        let line: String = points.iter().enumerate().map(corner).collect();
        let summary = format!("From rank {} to rank {now}", points[0].1);
        html! {
            svg.chart viewBox="0 0 360 146" role="img" aria-label=(summary) {
                @for rank in [1, last] {
                    line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y(rank)) y2=(y(rank)) {}
                    text x=(LEFT - 7.0) y=(y(rank) + 4.0) text-anchor="end" { (rank) }
                }
                polyline points=(line) {}
                @for (index, (date, rank)) in points.iter().enumerate() {
                    circle cx=(format!("{:.1}", x(index))) cy=(format!("{:.1}", y(*rank))) r="2.5" { title { (date) ": rank " (rank) } }
                }
                text x=(LEFT) y="141" { (points[0].0) }
                @if points.len() > 1 { text x=(LEFT + WIDTH) y="141" text-anchor="end" { "now" } }
            }
        }
    }
}

fn path_of(profile: &Profile) -> String {
    format!("warriors/{}.html", profile.number)
}

fn navigation(root: &str) -> Markup {
    html! { nav {
        a href={ (root) "index.html" } { "Standings" }
        a href={ (root) "index.html#matrix" } { "Who beats whom" }
        a href={ (root) "history.html" } { "History" }
    } }
}

/// `2026-12-25 18:30 UTC`
fn day_and_minute(date: &str) -> String {
    format!("{} UTC", date.get(..16).unwrap_or(date).replace('T', " "))
}

/// A line of source keeps its indent and its tabs.
pub(super) fn as_typed(line: &str) -> String {
    line.chars()
        .map(|sign| {
            if sign == '\t' {
                sign
            } else {
                text::harmless(sign)
            }
        })
        .collect()
}
