//! Signing in and out. A browser keeps its player's token in a cookie that no script can read.

use axum::Form;
use axum::extract::{FromRequestParts, State};
use axum::http::HeaderMap;
use axum::http::header::{COOKIE, HeaderName, SET_COOKIE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use ferromars_league::live::{Account, Code, Problem};
use maud::{Markup, html};
use serde::Deserialize;

use super::{page, problem};
use crate::app::Shared;
use crate::failure::Failure;

const NAME: &str = "ferromars-token";

/// The player who is signed in, if any is.
pub struct Visitor(pub Option<Account>);

impl FromRequestParts<Shared> for Visitor {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, Failure> {
        let Some(token) = token_in(&parts.headers) else {
            return Ok(Self(None));
        };
        match app.call(move |hills| hills.account(&token)).await {
            Err(Failure(problem)) if problem.code == Code::BadToken => Ok(Self(None)),
            found => found.map(Some).map(Self),
        }
    }
}

fn token_in(headers: &HeaderMap) -> Option<String> {
    // Another site on this host may have set a cookie that is not ASCII.
    let lines = headers.get_all(COOKIE).iter();
    let lines = lines.map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    Some(cookies.find(|it| it.name() == NAME)?.value().into())
}

/// The header that keeps a `token` until the browser is closed, or that forgets it.
pub fn remember(token: Option<&str>, request: &HeaderMap) -> [(HeaderName, String); 1] {
    let is_secure = request
        .get("x-forwarded-proto")
        .is_some_and(|it| it == "https");
    let cookie = Cookie::build((NAME, token.unwrap_or_default().trim())).path("/");
    let mut cookie = cookie
        .http_only(true)
        .secure(is_secure)
        .same_site(SameSite::Lax)
        .build();
    if token.is_none() {
        cookie.make_removal();
    }
    [(SET_COOKIE, cookie.to_string())]
}

pub fn token_field() -> Markup {
    html! { label { "Your token" input type="password" name="token" autocomplete="current-password" required; } }
}

/// The forms for somebody who is not signed in, with what was wrong with the last, and its `typed` text.
pub fn welcome(
    app: Shared,
    failure: Option<&Problem>,
    typed: &Newcomer,
) -> impl IntoResponse + use<> {
    let body = html! {
        @if let Some(failure) = failure { (problem(failure)) }
        form method="post" action="sign-in" { (token_field()) button { "Sign in" } }
        @if app.hills.conditions().registrations_per_hour == 0 {
            p { "The keeper of these hills gives out the tokens." }
        } @else {
            h2 { "New here?" }
            form method="post" action="register" {
                label { "Your public name" input type="text" name="name" value=(typed.name) maxlength="60" required; }
                label {
                    "How the keeper can reach you, if you wish. Nobody else is shown it"
                    input type="text" name="identity" value=(typed.identity) maxlength="200";
                }
                button { "Register" }
            }
        }
    };
    page("", "Sign in", body)
}

#[derive(Deserialize)]
pub struct Credentials {
    token: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Newcomer {
    name: String,
    identity: String,
}

pub async fn sign_in(
    State(app): State<Shared>,
    headers: HeaderMap,
    Form(Credentials { token }): Form<Credentials>,
) -> Response {
    let cookie = remember(Some(&token), &headers);
    match app.call(move |hills| hills.account(&token)).await {
        Ok(_) => (cookie, Redirect::to("me")).into_response(),
        Err(failure) => failure.with(welcome(app, Some(&failure.0), &Newcomer::default())),
    }
}

pub async fn sign_out(headers: HeaderMap) -> impl IntoResponse {
    (remember(None, &headers), Redirect::to("me"))
}

pub async fn register(
    State(app): State<Shared>,
    headers: HeaderMap,
    Form(typed): Form<Newcomer>,
) -> Response {
    let Newcomer { name, identity } = typed.clone();
    let invitation = match app
        .call(move |hills| hills.register(&name, Some(&identity)))
        .await
    {
        Ok(invitation) => invitation,
        Err(failure) => return failure.with(welcome(app, Some(&failure.0), &typed)),
    };
    let token = invitation.token.as_deref();
    let body = html! {
        p { "You are signed in. This is your token. Keep it somewhere safe, since it cannot be shown again." }
        pre #token { (token.unwrap_or_default()) }
        p { a href="./" { "Choose a hill" } }
    };
    let title = format!("Welcome, {}", invitation.name);
    (remember(token, &headers), page("", &title, body)).into_response()
}
