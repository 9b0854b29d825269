//! Becoming a player, and what one has.

use axum::extract::State;
use axum::http::StatusCode;
use ferromars_league::live::views::Holding;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Bearer, Json, Reply};
use crate::app::Shared;
use crate::failure::Failure;

/// Who would like to play.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Registration {
    /// What the public is to know you by: at most 60 characters, and no address.
    #[schema(example = "North")]
    name: String,
    /// What the keeper may know you by. Nobody else is shown it.
    identity: Option<String>,
}

/// A new player.
#[derive(Serialize, ToSchema)]
pub struct Welcome {
    /// Your public name.
    name: String,
    /// Your secret. It cannot be shown again.
    token: String,
}

/// A player's own affairs.
#[derive(Serialize, ToSchema)]
pub struct Me {
    /// Your public name.
    name: String,
    /// What you have on each hill.
    hills: Vec<Holding>,
}

/// Become a player, if the keeper has opened registration
#[utoipa::path(
    post, path = "/api/players",
    request_body = Registration,
    responses((status = 201, description = "Keep the token", body = Welcome)),
)]
pub async fn register(
    State(app): State<Shared>,
    axum::Json(Registration { name, identity }): axum::Json<Registration>,
) -> Result<(StatusCode, Json<Welcome>), Failure> {
    let invitation = app
        .call(move |hills| hills.register(&name, identity.as_deref()))
        .await?;
    let welcome = Welcome {
        name: invitation.name,
        token: invitation.token.unwrap_or_default(),
    };
    Ok((StatusCode::CREATED, Json(welcome)))
}

/// List your members, and what is left of your quotas
#[utoipa::path(
    get, path = "/api/me",
    security(("token" = [])),
    responses((status = 200, description = "As they are now", body = Me)),
)]
pub async fn me(State(app): State<Shared>, Bearer(account): Bearer) -> Reply<Me> {
    let name = account.name.clone();
    let hills = app.call(move |hills| hills.holdings(&account)).await?;
    Ok(Json(Me { name, hills }))
}
