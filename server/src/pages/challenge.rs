//! The lasting page of one challenge.

use axum::extract::{Path, State};
use axum::http::header::REFRESH;
use axum::response::{IntoResponse, Response};
use ferromars_league::html::{listing, match_ups, sorting, time};
use ferromars_league::live::views::{self, ChallengeView, Details};
use maud::{Markup, html};

use super::session::Visitor;
use super::{LINKS, findings, problem, titled};
use crate::app::Shared;
use crate::failure::Failure;

pub async fn show(
    State(app): State<Shared>,
    Path(id): Path<String>,
    Visitor(visitor): Visitor,
) -> Result<Response, Failure> {
    let challenge = app
        .call(move |hills| hills.challenge(&id, visitor.as_ref()))
        .await?;
    let kind = if challenge.trial {
        "A trial"
    } else {
        "An entry"
    };
    let body = html! {
        p { (kind) " by " (challenge.player) " for " (challenge.hill) ", sent at " (time(&challenge.sent)) "." }
        p #fate { b { (fate(&challenge)) } }
        @if let Some(details) = &challenge.details { (own_details(details)) }
        @if let Some(source) = &challenge.source { h2 { "Source" } (listing(source)) }
    };
    let navigation = LINKS.navigation(&format!("../hills/{}/", challenge.hill));
    let title = challenge.warrior.as_deref().unwrap_or("A refused source");
    let until_played = (challenge.state == views::State::Queued).then_some([(REFRESH, "2")]);
    Ok((until_played, titled(navigation, title, body)).into_response())
}

/// How far it has come, in a sentence.
pub fn fate(challenge: &ChallengeView) -> String {
    let Some((rank, score)) = challenge.rank.zip(challenge.score) else {
        return match challenge.position {
            Some(1) => "It is being played.".into(),
            Some(position) => format!("It is number {position} in the queue."),
            None => "It was refused.".into(),
        };
    };
    let verdict = match (challenge.trial, challenge.entered == Some(true)) {
        (false, true) => "It entered the hill at",
        (false, false) => "It did not make the hill, with",
        (true, true) => "It would enter the hill at",
        (true, false) => "It would not make the hill, with",
    };
    format!("{verdict} rank {rank} and a score of {score:.1}.")
}

fn own_details(details: &Details) -> Markup {
    let row = |it: &views::MatchUp| (html! { (it.opponent) }, it.tally(), None);
    html! {
        @if let Some(refusal) = &details.refusal { (problem(refusal)) }
        @if !details.replaced.is_empty() { p { "In place of: " (details.replaced.join(", ")) } }
        @if let Some(loser) = &details.pushed_off { p { "Pushing off: " (loser) } }
        @for name in &details.ignored_kills {
            p { code { ";kill " (name) } " was ignored, since you had no warrior of that name on the hill." }
        }
        (findings(&details.warnings))
        @if !details.match_ups.is_empty() {
            h2 { "Match-ups" }
            (match_ups(details.match_ups.iter().map(row).collect()))
            (sorting())
        }
    }
}
