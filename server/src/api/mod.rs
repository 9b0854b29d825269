//! The JSON API. Its OpenAPI description is made from the handlers and their types.

mod challenges;
mod hills;
mod players;

use axum::Router;
use axum::extract::{FromRequestParts, OptionalFromRequestParts};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use ferromars_league::hill::Refusal;
use ferromars_league::live::{Account, Problem};
use ferromars_league::{Error, export};
use serde::Serialize;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::hills::list as list_hills;
use crate::app::Shared;
use crate::failure::Failure;

#[derive(OpenApi)]
#[openapi(
    info(title = "ferromars", description = "Live Core War hills. `/llms.txt` shows the way in."),
    servers((url = "..")),
    components(schemas(ErrorBody)),
)]
struct Description;

/// The body of every failure.
#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    pub error: Problem,
}

pub fn routes() -> Router<Shared> {
    let (router, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(hills::list))
        .routes(routes!(hills::standings))
        .routes(routes!(hills::history))
        .routes(routes!(hills::queue))
        .routes(routes!(hills::warrior, hills::withdraw))
        .routes(routes!(players::register))
        .routes(routes!(players::me))
        .routes(routes!(challenges::own))
        .routes(routes!(challenges::enter))
        .routes(routes!(challenges::challenge))
        .split_for_parts();
    complete(&mut description);
    router
        .route("/api/openapi.json", get(async move || Json(description)))
        .route("/llms.txt", get(include_str!("llms.txt")))
}

/// Adds what all operations have in common.
fn complete(description: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description
        .components
        .get_or_insert_default()
        .add_security_scheme("token", bearer);
    let failure = |words: &str| {
        let content = Content::new(Some(Ref::from_schema_name("ErrorBody")));
        ResponseBuilder::new()
            .description(words)
            .content("application/json", content)
            .build()
    };
    let paths = description.paths.paths.values_mut();
    for operation in paths
        .flat_map(|it| [&mut it.get, &mut it.post, &mut it.delete])
        .flatten()
    {
        operation.responses.responses.extend([
            (
                "4XX".into(),
                failure("It is refused. If waiting will help, `retry_after` says how long.").into(),
            ),
            ("503".into(), failure("The server cannot do it now.").into()),
        ]);
    }
}

/// A body of JSON that is safe to print in a terminal.
pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let mut body = Vec::new();
        match export::write_json(&mut body, &self.0) {
            Ok(()) => ([(CONTENT_TYPE, "application/json")], body).into_response(),
            Err(error) => Failure::from(Problem::of_the_server(error.to_string())).into_response(),
        }
    }
}

type Reply<T> = Result<Json<T>, Failure>;

/// The player whose token a request has, as in `Authorization: Bearer TOKEN`.
struct Bearer(Account);

impl FromRequestParts<Shared> for Bearer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, Failure> {
        let header = parts
            .headers
            .get(AUTHORIZATION)
            .and_then(|it| it.to_str().ok());
        let words = header.and_then(|header| header.split_once(' '));
        let words = words.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let (_, token) = words.ok_or(Error::from(Refusal::BadToken))?;
        let token = token.to_owned();
        app.call(move |hills| hills.account(&token)).await.map(Self)
    }
}

impl OptionalFromRequestParts<Shared> for Bearer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Option<Self>, Failure> {
        if !parts.headers.contains_key(AUTHORIZATION) {
            return Ok(None);
        }
        <Self as FromRequestParts<_>>::from_request_parts(parts, app)
            .await
            .map(Some)
    }
}
