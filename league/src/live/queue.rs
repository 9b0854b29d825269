//! The challenges in a registry: whose turn it is, and who may see what of each.

use ferromars_asm::text;
use rusqlite::{Connection, Row, params};

use super::registry::{date, now, rows};
use super::views::{ChallengeView, Details, Page, Paged, State, Waiting};
use super::{Account, Registry};
use crate::Result;
use crate::hill::Refusal;
use crate::html::plain;

pub(super) const DAY: i64 = 24 * 3600;

/// Players take turns: each one's first comes before anybody's second, and among those, whoever has
/// gone longest without a turn is first.
const QUEUE: &str = "SELECT challenges.id, name, sent, is_trial, warrior
    FROM challenges JOIN players ON player = players.id WHERE hill = ? AND state = 'queued'
    ORDER BY row_number() OVER (PARTITION BY player ORDER BY number), last_turn, number";

const VIEW: &str =
    "challenges.id, hill, name, warrior, is_trial, sent, state, rank, score, entered, details";
const WITH_PLAYERS: &str = "challenges JOIN players ON player = players.id";

pub(super) fn to_json(details: &Details) -> String {
    serde_json::to_string(details).expect("it has no map, so JSON can hold it")
}

/// Details that are damaged cost nothing else.
pub(super) fn from_json(text: &str) -> Details {
    serde_json::from_str(text).unwrap_or_default()
}

/// The times, oldest first, of the challenges that count towards one of a player's quotas.
pub(super) fn sent_today(
    registry: &Connection,
    account: &Account,
    hill: &str,
    is_trial: bool,
) -> Result<Vec<i64>> {
    const QUERY: &str = "SELECT sent FROM challenges
        WHERE player = ? AND sent > ? AND hill = ? AND is_trial = ? AND image IS NOT NULL ORDER BY sent";
    let values = params![account.id, now() - DAY, hill, is_trial];
    rows(registry, QUERY, values, |row| row.get(0))
}

/// The ids of the challenges that wait for a hill, in the order of their turns.
pub(super) fn turns(registry: &Connection, hill: &str) -> Result<Vec<String>> {
    rows(registry, QUEUE, [hill], |row| row.get(0))
}

fn warrior_name(row: &Row) -> rusqlite::Result<Option<String>> {
    let name: Option<Vec<u8>> = row.get("warrior")?;
    Ok(name.map(|name| plain(&text::decode(&name))))
}

/// As its player sees it, but without its position and its source.
fn view(row: &Row) -> rusqlite::Result<ChallengeView> {
    let state = match row.get_ref("state")?.as_str()? {
        "queued" => State::Queued,
        "played" => State::Played,
        _ => State::Refused,
    };
    let mut details = from_json(row.get_ref("details")?.as_str()?);
    if state != State::Played {
        // Results are written down before the hill is saved, and hold only once it has been.
        details = Details {
            warnings: details.warnings,
            refusal: details.refusal,
            ..Details::default()
        };
    }
    Ok(ChallengeView {
        id: row.get("id")?,
        hill: row.get("hill")?,
        player: row.get("name")?,
        warrior: warrior_name(row)?,
        trial: row.get("is_trial")?,
        sent: date(row.get("sent")?),
        state,
        position: None,
        rank: row.get::<_, Option<u32>>("rank")?.map(|rank| rank as usize),
        score: row.get("score")?,
        entered: row.get("entered")?,
        details: Some(details),
        source: None,
    })
}

fn show_position(registry: &Connection, view: &mut ChallengeView) -> Result<()> {
    if view.state == State::Queued {
        let index = turns(registry, &view.hill)?
            .iter()
            .position(|id| *id == view.id);
        view.position = index.map(|index| index + 1);
    }
    Ok(())
}

impl Registry {
    pub(super) fn challenge(&self, id: &str, viewer: Option<&Account>) -> Result<ChallengeView> {
        let query = format!(
            "SELECT {VIEW}, CASE WHEN player = ?2 THEN source END AS own_source FROM {WITH_PLAYERS}
            WHERE challenges.id = ?1 AND (player = ?2 OR image IS NOT NULL AND NOT is_trial)"
        );
        let shown = |row: &Row| {
            let source: Option<Vec<u8>> = row.get("own_source")?;
            let mut view = view(row)?;
            view.details = view.details.filter(|_| source.is_some());
            view.source = source.as_deref().map(text::of_file);
            Ok(view)
        };
        self.read(|registry| {
            let found = rows(registry, &query, params![id, viewer.map(|it| it.id)], shown)?.pop();
            let mut view = found.ok_or(Refusal::NotFound(
                "challenge, or only its own player may see it",
            ))?;
            show_position(registry, &mut view)?;
            Ok(view)
        })
    }

    pub(super) fn challenges_of(
        &self,
        account: &Account,
        page: Page,
    ) -> Result<Paged<ChallengeView>> {
        const COUNT: &str = "SELECT count(*) FROM challenges WHERE player = ?";
        let query = format!(
            "SELECT {VIEW} FROM {WITH_PLAYERS} WHERE player = ? ORDER BY number DESC LIMIT ? OFFSET ?"
        );
        self.read(|registry| {
            let total: u32 = registry.query_row(COUNT, [account.id], |row| row.get(0))?;
            let values = params![account.id, Page::SIZE, page.offset() as i64];
            let mut views = rows(registry, &query, values, view)?;
            views
                .iter_mut()
                .try_for_each(|view| show_position(registry, view))?;
            Ok(page.holding(views, total.into()))
        })
    }

    pub(super) fn waiting(&self, hill: &str) -> Result<Vec<Waiting>> {
        let mut positions = 1..;
        self.rows(QUEUE, [hill], |row| {
            let is_public = !row.get::<_, bool>("is_trial")?;
            Ok(Waiting {
                position: positions.next().unwrap_or_default(),
                player: row.get("name")?,
                sent: date(row.get("sent")?),
                id: is_public.then_some(row.get("id")?),
                warrior: warrior_name(row)?.filter(|_| is_public),
            })
        })
    }

    pub(super) fn sent_today(
        &self,
        account: &Account,
        hill: &str,
        is_trial: bool,
    ) -> Result<Vec<i64>> {
        self.read(|registry| sent_today(registry, account, hill, is_trial))
    }

    pub(super) fn hills_with_a_queue(&self) -> Result<Vec<String>> {
        self.rows(
            "SELECT DISTINCT hill FROM challenges WHERE state = 'queued'",
            [],
            |row| row.get(0),
        )
    }

    /// From now on, a source that this player has had played is a new entry if it comes again.
    pub(super) fn allow_repeats(&self, account: &Account, hill: &str) -> Result<()> {
        const UPDATE: &str = "UPDATE challenges SET fingerprint = NULL
            WHERE player = ? AND sent > ? AND hill = ? AND state != 'queued'";
        self.change(|it| {
            Ok(it
                .execute(UPDATE, params![account.id, now() - DAY, hill])
                .map(drop)?)
        })
    }
}
