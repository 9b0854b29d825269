//! The form by which a warrior is entered.

use axum::extract::{Multipart, Path, State};
use axum::http::HeaderMap;
use axum::response::{Html, IntoResponse, Redirect, Response};
use ferromars_asm::text;
use ferromars_league::html::time;
use ferromars_league::live::views::HillView;
use ferromars_league::live::{Account, Application, Code, Problem};
use maud::html;

use super::session::{Visitor, remember, token_field};
use super::{LINKS, Page, problem, titled};
use crate::app::Shared;
use crate::failure::Failure;

/// What the form held.
#[derive(Default)]
struct Fields {
    token: Option<String>,
    is_trial: bool,
    /// The file if one was chosen, or else the text.
    source: Vec<u8>,
}

impl Fields {
    async fn read(mut form: Multipart) -> Result<Self, Failure> {
        let malformed = |_| Failure::new(Code::BadRequest, "the form did not come whole");
        let mut fields = Self::default();
        while let Some(field) = form.next_field().await.map_err(malformed)? {
            let name = field.name().unwrap_or_default().to_owned();
            let value = field.bytes().await.map_err(malformed)?;
            match name.as_str() {
                "token" => fields.token = Some(text::decode(&value).into()),
                "trial" => fields.is_trial = true,
                "source" if fields.source.is_empty() => fields.source = value.into(),
                "file" if !value.is_empty() => fields.source = value.into(),
                _ => {}
            }
        }
        Ok(fields)
    }
}

pub async fn form(
    State(app): State<Shared>,
    Path(hill): Path<String>,
    Visitor(visitor): Visitor,
) -> Page {
    let snapshot = app.snapshot(&hill).await?;
    Ok(filled(
        &snapshot.standings().hill,
        visitor.as_ref(),
        b"",
        None,
    ))
}

pub async fn send(
    State(app): State<Shared>,
    Path(hill): Path<String>,
    Visitor(visitor): Visitor,
    headers: HeaderMap,
    form: Multipart,
) -> Result<Response, Failure> {
    let snapshot = app.snapshot(&hill).await?;
    let fields = Fields::read(form).await?;
    // The form comes back as it was sent, so that a refusal loses no typing.
    let again = |visitor: Option<&Account>, failure: Failure| {
        failure.with(filled(
            &snapshot.standings().hill,
            visitor,
            &fields.source,
            Some(&failure.0),
        ))
    };

    let (account, cookie) = match (visitor, fields.token.clone()) {
        (Some(account), None) => (account, None),
        (_, token) => {
            let token = token.unwrap_or_default();
            let cookie = remember(Some(&token), &headers);
            match app.call(move |hills| hills.account(&token)).await {
                Ok(account) => (account, Some(cookie)),
                Err(failure) => return Ok(again(None, failure)),
            }
        }
    };
    let application = Application {
        hill: Some(hill),
        is_trial: fields.is_trial,
        source: fields.source.clone(),
    };
    let response = match app.enter(account.clone(), application).await {
        Ok((challenge, _)) => {
            Redirect::to(&format!("{}{}", LINKS.challenges, challenge.id)).into_response()
        }
        Err(failure) => again(Some(&account), failure),
    };
    Ok((cookie, response).into_response())
}

fn filled(
    hill: &HillView,
    visitor: Option<&Account>,
    source: &[u8],
    failure: Option<&Problem>,
) -> Html<String> {
    let body = html! {
        h2 { "Enter a warrior" }
        p {
            "It will play under " (hill.summary) ". "
            @if hill.public_sources { "If it makes the hill, everybody can read its source. " }
            @else { "No other player can read its source. " }
            @if let Some(most) = hill.per_player {
                "You may have " (text::counted(most, "warrior")) " here, and a further one replaces your oldest. "
            }
            @if let Some(closes) = &hill.closes { "The hill takes challenges until " (time(closes)) "." }
        }
        @if let Some(failure) = failure { (problem(failure)) }
        form method="post" action="enter" enctype="multipart/form-data" {
            @match visitor {
                Some(account) => p { "You are signed in as " b { (account.name) } "." },
                None => { (token_field()) p { a href="../../me" { "No token?" } } },
            }
            label {
                "Source"
                // A browser drops a line break that comes first.
                textarea name="source" rows="14" spellcheck="false" autocapitalize="off" wrap="off" { "\n" (text::of_file(source)) }
            }
            label { "Or a file " input type="file" name="file"; }
            // The first button is the one that the Enter key presses.
            button name="trial" value="true" { "Try it" }
            button { "Enter it" }
            p { "A trial says where it would rank, and leaves the hill as it is." }
        }
    };
    titled(LINKS.navigation(""), &hill.title, body)
}
