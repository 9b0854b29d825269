//! Hills and their members.

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use ferromars_league::live::views::{
    EventView, HillView, Page, Paged, Standings, Waiting, WarriorView,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Bearer, Json, Reply};
use crate::app::Shared;
use crate::failure::Failure;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct HillPath {
    /// The hill's name.
    hill: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct WarriorPath {
    /// The hill's name.
    hill: String,
    /// The member's number.
    #[param(value_type = u64, maximum = 4294967295u32)]
    number: u32,
}

/// List the hills
#[utoipa::path(
    get, path = "/api/hills",
    params(Page),
    responses((status = 200, description = "In the keeper's order", body = Paged<HillView>)),
)]
pub async fn list(State(app): State<Shared>, Query(page): Query<Page>) -> Reply<Paged<HillView>> {
    let hills = app.snapshots().await?;
    Ok(Json(
        page.of(hills.iter(), |it| it.standings().hill.clone()),
    ))
}

/// Read a hill's rules and standings
#[utoipa::path(
    get, path = "/api/hills/{hill}",
    params(HillPath),
    responses((status = 200, description = "As they are now", body = Standings)),
)]
pub async fn standings(
    State(app): State<Shared>,
    Path(at): Path<HillPath>,
) -> Result<Response, Failure> {
    Ok(Json(app.snapshot(&at.hill).await?.standings()).into_response())
}

/// List what has happened on a hill
#[utoipa::path(
    get, path = "/api/hills/{hill}/history",
    params(HillPath, Page),
    responses((status = 200, description = "Newest first", body = Paged<EventView>)),
)]
pub async fn history(
    State(app): State<Shared>,
    Path(at): Path<HillPath>,
    Query(page): Query<Page>,
) -> Reply<Paged<EventView>> {
    let snapshot = app.snapshot(&at.hill).await?;
    let newest_first = snapshot.hill().history().iter().rev();
    Ok(Json(page.of(newest_first, EventView::from)))
}

/// List the challenges that wait for a hill
#[utoipa::path(
    get, path = "/api/hills/{hill}/queue",
    params(HillPath, Page),
    responses((status = 200, description = "In the order of their turns", body = Paged<Waiting>)),
)]
pub async fn queue(
    State(app): State<Shared>,
    Path(at): Path<HillPath>,
    Query(page): Query<Page>,
) -> Reply<Paged<Waiting>> {
    let queue = app.call(move |hills| hills.queue(&at.hill)).await?;
    Ok(Json(page.of(queue.into_iter(), |waiting| waiting)))
}

/// Read a member's match-ups, and with its player's token its source
#[utoipa::path(
    get, path = "/api/hills/{hill}/warriors/{number}",
    params(WarriorPath),
    security((), ("token" = [])),
    responses((status = 200, description = "It is on the hill", body = WarriorView)),
)]
pub async fn warrior(
    State(app): State<Shared>,
    viewer: Option<Bearer>,
    Path(at): Path<WarriorPath>,
) -> Reply<WarriorView> {
    let viewer = viewer.map(|Bearer(account)| account);
    let found = app.call(move |hills| hills.warrior(&at.hill, at.number.into(), viewer.as_ref()));
    found.await.map(Json)
}

/// Withdraw a member of your own
#[utoipa::path(
    delete, path = "/api/hills/{hill}/warriors/{number}",
    params(WarriorPath),
    security(("token" = [])),
    responses((status = 204, description = "It has left the hill")),
)]
pub async fn withdraw(
    State(app): State<Shared>,
    Bearer(account): Bearer,
    Path(at): Path<WarriorPath>,
) -> Result<StatusCode, Failure> {
    app.withdraw(account, at.hill, at.number.into()).await?;
    Ok(StatusCode::NO_CONTENT)
}
