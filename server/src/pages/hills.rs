//! The pages that everybody sees alike.

use axum::extract::{Path, State};
use axum::response::{Html, Redirect};
use ferromars_asm::text::counted;
use ferromars_league::html::time;
use maud::html;

use super::{LINKS, Page, page, titled};
use crate::app::Shared;
use crate::failure::Failure;

pub async fn list(State(app): State<Shared>) -> Page {
    let hills = app.snapshots().await?;
    let body = html! {
        @for snapshot in &hills {
            @let (hill, members) = (&snapshot.standings().hill, &snapshot.standings().standings);
            h2 { a href={ "hills/" (hill.name) "/" } { (hill.title) } }
            p {
                (counted(members.len(), "warrior")) " of " (hill.size) ": " (hill.summary) ". "
                @if let Some(king) = members.first() { "The king is " (king.warrior) ", by " (king.player) ". " }
                a href={ "hills/" (hill.name) "/enter" } { "Enter a warrior" } "."
            }
        }
        h2 { "Other ways in" }
        @if app.has_the_page { p { a href="play/" { "Write and debug a warrior" } " in your browser." } }
        p {
            "Programs can use the API: see " a href="llms.txt" { "its guide" } " or "
            a href="api/openapi.json" { "its OpenAPI description" } "."
        }
    };
    Ok(page("", "Core War hills", body))
}

pub async fn to_its_folder(
    State(app): State<Shared>,
    Path(hill): Path<String>,
) -> Result<Redirect, Failure> {
    Ok(Redirect::permanent(&format!(
        "{}/",
        app.hills.hill(&hill)?.name()
    )))
}

pub async fn index(State(app): State<Shared>, Path(hill): Path<String>) -> Page {
    Ok(Html(app.snapshot(&hill).await?.page_at("")?))
}

pub async fn site(State(app): State<Shared>, Path((hill, path)): Path<(String, String)>) -> Page {
    let snapshot = app.snapshot(&hill).await?;
    app.call(move |_| snapshot.page_at(&path)).await.map(Html)
}

pub async fn queue(State(app): State<Shared>, Path(hill): Path<String>) -> Page {
    let snapshot = app.snapshot(&hill).await?;
    let queue = app.call(move |hills| hills.queue(&hill)).await?;
    let body = html! {
        h2 { "Queue" }
        @if queue.is_empty() { p { "Nothing is waiting." } } @else {
            p { "Players take turns, and the first is being played." }
            table.fitted {
                thead { tr { th.number { "#" } th { "Player" } th { "Warrior" } th { "Sent" } } }
                tbody { @for waiting in &queue { tr {
                    td.number { (waiting.position) }
                    td { (waiting.player) }
                    td { @match waiting.id.as_ref().zip(waiting.warrior.as_ref()) {
                        Some((id, warrior)) => a href={ (LINKS.challenges) (id) } { (warrior) },
                        None => i { "a trial" },
                    } }
                    td { (time(&waiting.sent)) }
                } } }
            }
        }
    };
    Ok(titled(
        LINKS.navigation(""),
        &snapshot.standings().hill.title,
        body,
    ))
}
