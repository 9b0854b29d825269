//! A player's own page.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use ferromars_league::Error;
use ferromars_league::hill::Refusal;
use ferromars_league::html::time;
use ferromars_league::live::views::{ChallengeView, Holding, Page, Paged};
use maud::{Markup, html};
use serde::Deserialize;

use super::challenge::fate;
use super::page;
use super::session::{Newcomer, Visitor, welcome};
use crate::app::Shared;
use crate::failure::Failure;

pub async fn show(
    State(app): State<Shared>,
    Visitor(visitor): Visitor,
    Query(part): Query<Page>,
) -> Result<Response, Failure> {
    let Some(account) = visitor else {
        return Ok(welcome(app, None, &Newcomer::default()).into_response());
    };
    let name = account.name.clone();
    let read = app.call(move |hills| {
        Ok::<_, Error>((
            hills.holdings(&account)?,
            hills.challenges_of(&account, part)?,
        ))
    });
    let (holdings, challenges) = read.await?;
    let body = html! {
        form method="post" action="sign-out" { button { "Sign out" } }
        @for own in &holdings { (holding(own)) }
        h2 { "What you have sent" }
        (sent(&challenges))
    };
    Ok(page("", &name, body).into_response())
}

fn holding(own: &Holding) -> Markup {
    let folder = format!("hills/{}/", own.hill);
    html! {
        h2 { "On " a href=(folder) { (own.hill) } }
        p {
            "Entries left today: " (own.entries_left) ". Trials left: " (own.trials_left) ". "
            a href={ (folder) "enter" } { "Enter a warrior" } "."
        }
        @if !own.warriors.is_empty() { table.fitted {
            thead { tr { th.number { "#" } th { "Warrior" } th.number { "Score" } th {} } }
            tbody { @for member in &own.warriors { tr {
                td.number { (member.rank) }
                td { a href={ (folder) "warriors/" (member.number) ".html" } { (member.warrior) } }
                td.number { (format!("{:.1}", member.score)) }
                td { details {
                    summary { "Withdraw" }
                    form method="post" action={ (folder) "withdraw" } {
                        button name="number" value=(member.number) { "Take it off the hill" }
                    }
                } }
            } } }
        } }
    }
}

fn sent(challenges: &Paged<ChallengeView>) -> Markup {
    html! {
        @if challenges.total == 0 { p { "Nothing yet." } }
        ol.history { @for challenge in &challenges.items { li {
            (time(&challenge.sent))
            a href={ "challenges/" (challenge.id) } { (challenge.warrior.as_deref().unwrap_or("A source")) }
            " for " (challenge.hill) ": " (fate(challenge))
        } } }
        @if let Some(next) = challenges.next_page { p { a href={ "me?page=" (next) } { "Older" } } }
    }
}

#[derive(Deserialize)]
pub struct Withdrawal {
    number: u64,
}

pub async fn withdraw(
    State(app): State<Shared>,
    Path(hill): Path<String>,
    Visitor(visitor): Visitor,
    Form(Withdrawal { number }): Form<Withdrawal>,
) -> Result<Redirect, Failure> {
    let account = visitor.ok_or(Error::from(Refusal::BadToken))?;
    app.withdraw(account, hill, number).await?;
    Ok(Redirect::to("../../me"))
}
