//! Failures, in one shape for the API and another for pages, wherever they come from.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use ferromars_league::Error;
use ferromars_league::live::{Code, Problem};

use crate::api::{ErrorBody, Json};
use crate::app::log;
use crate::pages;

/// A request that has failed. As a response it has no body until it has been [dressed](dress).
pub struct Failure(pub Problem);

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        if let Some(cause) = &problem.cause {
            log(&format!("warning: {cause}"));
        }
        Self(problem)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Problem::from(error).into()
    }
}

impl Failure {
    pub fn new(code: Code, message: &str) -> Self {
        Self(Problem::new(code, message))
    }

    fn status(&self) -> StatusCode {
        match self.0.code {
            Code::BadRequest => StatusCode::BAD_REQUEST,
            Code::BadToken => StatusCode::UNAUTHORIZED,
            Code::Forbidden | Code::Closed => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::NameTaken | Code::Duplicate => StatusCode::CONFLICT,
            Code::BadName | Code::BadSource | Code::WrongHill => StatusCode::UNPROCESSABLE_ENTITY,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::TooSoon => StatusCode::TOO_MANY_REQUESTS,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// Its status and its headers, with a `body` that tells of it already.
    pub fn with(&self, body: impl IntoResponse) -> Response {
        let mut response = (self.status(), body).into_response();
        let headers = response.headers_mut();
        if let Some(seconds) = self.0.retry_after {
            headers.insert(RETRY_AFTER, seconds.into());
        }
        if self.0.code == Code::BadToken {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = self.with(());
        response.extensions_mut().insert(self.0);
        response
    }
}

/// Gives every failure its body. Those of the router and of its extractors have only a status and a text.
pub async fn dress(request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    let response = next.run(request).await;
    let kind = response.headers().get(CONTENT_TYPE);
    let is_a_page = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if response.status().as_u16() < 400 || is_a_page {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let error = match parts.extensions.remove::<Problem>() {
        Some(problem) => problem,
        None => problem_of(parts.status, body).await,
    };
    parts.headers.remove(CONTENT_LENGTH);
    parts.headers.remove(CONTENT_TYPE);
    match path.starts_with("/api/") {
        true => (parts, Json(ErrorBody { error })).into_response(),
        false => (parts, Html(pages::of_problem(&path, &error))).into_response(),
    }
}

async fn problem_of(status: StatusCode, body: Body) -> Problem {
    let text = to_bytes(body, 4096).await.unwrap_or_default();
    let message = match text.is_empty() {
        true => status.canonical_reason().unwrap_or_default().to_lowercase(),
        false => String::from_utf8_lossy(&text).into(),
    };
    match status {
        StatusCode::NOT_FOUND => Problem::new(Code::NotFound, "there is nothing at this address"),
        StatusCode::FORBIDDEN => {
            Problem::new(Code::Forbidden, "this form may be sent only from this site")
        }
        _ if status.is_server_error() => Problem::unavailable(&message),
        _ => Problem::new(Code::BadRequest, &message),
    }
}
