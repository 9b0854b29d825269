//! The pages. None needs JavaScript, and all their links are relative, so a proxy may put them under
//! any path.

mod challenge;
mod entry;
mod hills;
mod player;
mod session;

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use ferromars_league::html::{ServerLinks, frame};
use ferromars_league::live::{Finding, Problem};
use maud::{Markup, html};

use crate::app::Shared;
use crate::failure::Failure;

/// From a hill's own folder.
pub const LINKS: ServerLinks = ServerLinks {
    navigation: &[
        ("Queue", "queue"),
        ("Enter", "enter"),
        ("Your page", "../../me"),
        ("All hills", "../../"),
    ],
    challenges: "../../challenges/",
};

type Page = Result<Html<String>, Failure>;

pub fn routes() -> Router<Shared> {
    Router::new()
        .route("/", get(hills::list))
        .route("/hills/{hill}", get(hills::to_its_folder))
        .route("/hills/{hill}/", get(hills::index))
        .route("/hills/{hill}/{*page}", get(hills::site))
        .route("/hills/{hill}/queue", get(hills::queue))
        .route("/hills/{hill}/enter", get(entry::form).post(entry::send))
        .route("/hills/{hill}/withdraw", post(player::withdraw))
        .route("/challenges/{id}", get(challenge::show))
        .route("/me", get(player::show))
        .route("/sign-in", post(session::sign_in))
        .route("/sign-out", post(session::sign_out))
        .route("/register", post(session::register))
}

/// A page that is no one hill's. `root` leads to the server's top.
fn page(root: &str, title: &str, body: Markup) -> Html<String> {
    let navigation = html! { nav {
        a href={ (root) "./" } { "All hills" }
        a href={ (root) "me" } { "Your page" }
    } };
    titled(navigation, title, body)
}

fn titled(navigation: Markup, title: &str, body: Markup) -> Html<String> {
    Html(frame(title, &html! { (navigation) h1 { (title) } (body) }))
}

/// The page of a request for a `path` that has failed.
pub fn of_problem(path: &str, failure: &Problem) -> String {
    let root = "../".repeat(path.matches('/').count().saturating_sub(1));
    page(&root, "That did not work", problem(failure)).0
}

fn problem(problem: &Problem) -> Markup {
    html! {
        p.problem role="alert" { "Refused: " (problem.message) }
        (findings(&problem.diagnostics))
    }
}

fn findings(findings: &[Finding]) -> Markup {
    html! { @for finding in findings { pre { (finding.rendered) } } }
}
