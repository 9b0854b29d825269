//! The whole server, and what is done for every request.

use std::path::Path;

use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn, map_response};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use ferromars_league::live::{Code, LARGEST_SOURCE, Problem};
use tower_http::csrf::CsrfLayer;
use tower_http::services::ServeDir;

use crate::app::Shared;
use crate::connections::PATIENCE;
use crate::failure::{Failure, dress};
use crate::{api, pages};

/// A form or JSON adds something to a source.
const LARGEST_BODY: usize = 2 * LARGEST_SOURCE;

/// `page` is the folder of the browser's page, if that is to be served.
pub fn all(app: Shared, page: Option<&Path>) -> Router {
    // Only pages know a player by a cookie, which a browser would send with another site's form too.
    let mut router = pages::routes().layer(CsrfLayer::new()).merge(api::routes());
    if let Some(folder) = page {
        let to_the_page = get(Redirect::permanent("play/"));
        router = router
            .route("/play", to_the_page)
            // The page's own file of this name lists no hills.
            .route("/play/hills.json", get(api::list_hills))
            .nest_service("/play/", ServeDir::new(folder));
    }
    router
        .layer(from_fn(read_body))
        .layer(from_fn(dress))
        .layer(map_response(add_headers))
        .with_state(app)
}

/// Reads the whole body first, so that no handler waits for a client.
async fn read_body(request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    if body.size_hint().lower() > LARGEST_BODY as u64 {
        return Failure(Problem::too_large()).into_response();
    }
    match tokio::time::timeout(PATIENCE, to_bytes(body, LARGEST_BODY)).await {
        Ok(Ok(bytes)) => {
            next.run(Request::from_parts(parts, Body::from(bytes)))
                .await
        }
        Ok(Err(_)) => Failure(Problem::too_large()).into_response(),
        Err(_) => {
            let late = format!(
                "the body did not come within {} seconds",
                PATIENCE.as_secs()
            );
            (
                StatusCode::REQUEST_TIMEOUT,
                Failure::new(Code::BadRequest, &late),
            )
                .into_response()
        }
    }
}

async fn add_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    // Only the files of the browser's page have a date. All else changes, and may be one player's own.
    if !response.headers().contains_key(header::LAST_MODIFIED) {
        response
            .headers_mut()
            .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    response
}
