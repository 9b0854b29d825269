//! Sending a challenge, and reading its result.

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use ferromars_league::live::Application;
use ferromars_league::live::views::{ChallengeView, Page, Paged};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{Bearer, Json, Reply};
use crate::app::Shared;
use crate::failure::Failure;

/// A misspelt `trial` must not become an entry, so no other key is taken.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    /// The hill's name. Without it, the source's `;redcode-NAME` line chooses, unless there is only one.
    hill: Option<String>,
    /// Whether only to rank it, and leave the hill as it is.
    #[serde(default)]
    trial: bool,
}

/// A source, for clients that would rather send JSON than the file itself.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Wrapped {
    /// The whole text of its file.
    #[schema(example = ";redcode-nano\n;name Imp\nmov.i 0, 1\n")]
    source: String,
}

/// Send an entry or a trial
///
/// It is assembled at once, and then queued on disk. If the reply is lost, send the same again.
#[utoipa::path(
    post, path = "/api/challenges",
    params(Choices),
    security(("token" = [])),
    request_body(content((Wrapped = "application/json"), (String = "text/plain"))),
    responses(
        (status = 202, description = "It is queued", body = ChallengeView),
        (status = 200, description = "You had sent it before, and this is that challenge", body = ChallengeView),
    ),
)]
pub async fn enter(
    State(app): State<Shared>,
    Bearer(account): Bearer,
    Query(choices): Query<Choices>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Failure> {
    let kind = headers
        .get(CONTENT_TYPE)
        .map(|kind| kind.as_bytes().to_ascii_lowercase());
    let source = match kind.is_some_and(|kind| kind.starts_with(b"application/json")) {
        true => match axum::Json::<Wrapped>::from_bytes(&body) {
            Ok(wrapped) => wrapped.0.source.into(),
            Err(rejection) => return Ok(rejection.into_response()),
        },
        false => body.into(),
    };
    let application = Application {
        hill: choices.hill,
        is_trial: choices.trial,
        source,
    };
    let (challenge, is_new) = app.enter(account, application).await?;
    let status = if is_new {
        StatusCode::ACCEPTED
    } else {
        StatusCode::OK
    };
    let location = [(LOCATION, format!("challenges/{}", challenge.id))];
    Ok((status, location, Json(challenge)).into_response())
}

/// Read a challenge, and with its player's token its source and its match-ups
#[utoipa::path(
    get, path = "/api/challenges/{id}",
    params(("id" = String, Path)),
    security((), ("token" = [])),
    responses((status = 200, description = "Ask again while it is queued", body = ChallengeView)),
)]
pub async fn challenge(
    State(app): State<Shared>,
    viewer: Option<Bearer>,
    Path(id): Path<String>,
) -> Reply<ChallengeView> {
    let viewer = viewer.map(|Bearer(account)| account);
    let found = app.call(move |hills| hills.challenge(&id, viewer.as_ref()));
    found.await.map(Json)
}

/// List your entries, trials and refusals
#[utoipa::path(
    get, path = "/api/me/challenges",
    params(Page),
    security(("token" = [])),
    responses((status = 200, description = "Newest first", body = Paged<ChallengeView>)),
)]
pub async fn own(
    State(app): State<Shared>,
    Bearer(account): Bearer,
    Query(page): Query<Page>,
) -> Reply<Paged<ChallengeView>> {
    let found = app.call(move |hills| hills.challenges_of(&account, page));
    found.await.map(Json)
}
