//! Players and their tokens. A token is shown once, and only its hash is kept.

use std::time::Duration;

use ferromars_asm::text;
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Registry;
use super::registry::{date, now, random_hex, rows};
use crate::Result;
use crate::class::ClassRoster;
use crate::file::resolved;
use crate::hill::{Keeper, Refusal};
use crate::names::{folded, player_key};

/// A player who has shown their token.
#[derive(Clone, Debug)]
pub struct Account {
    /// What stays the same when they are renamed.
    pub id: i64,
    /// What the public knows them by.
    pub name: String,
}

/// What a new player is given.
#[derive(Clone, Serialize)]
pub struct Invitation {
    /// What the public knows them by.
    pub name: String,
    /// What the keeper knows them by.
    pub identity: Option<String>,
    /// Their secret, unless they had been given one before.
    pub token: Option<String>,
}

/// What a keeper sees of a player.
#[derive(Clone, Debug, Serialize)]
pub struct Player {
    /// What the public knows them by.
    pub name: String,
    /// What the keeper knows them by. Unless they were invited, it is only what they said.
    pub identity: Option<String>,
    /// When they were added, in UTC.
    pub joined: String,
    /// Whether the keeper added them.
    pub invited: bool,
    /// Whether they now have no token.
    pub revoked: bool,
}

/// A token is long and random, so a quick hash is as safe as a slow one.
fn hash(token: &str) -> [u8; 32] {
    Sha256::digest(token.trim()).into()
}

/// A public name with single blanks, if it is fit to be one.
pub(super) fn checked_name(name: &str) -> Result<String> {
    const LONGEST: usize = 60;
    let name = Vec::from_iter(name.split_whitespace()).join(" ");
    let is_harmless = |sign| text::harmless(sign) == sign;
    let reason = match () {
        () if name.chars().count() > LONGEST => format!("it is longer than {LONGEST} characters"),
        () if !name.contains(char::is_alphanumeric) => "it has no letter or digit".into(),
        () if !name.chars().all(is_harmless) => "it has a control character".into(),
        () if name.contains('@') => "it is public, so it may not be an address".into(),
        () if name.starts_with('?') => "`?` marks an author who is no named player".into(),
        () => return Ok(name),
    };
    let name = text::printable(text::clipped(&name).as_bytes());
    Err(Refusal::BadName { name, reason }.into())
}

/// Somebody who chooses their own name must not pass for another, by a letter of another script or by
/// one that takes no room.
pub(super) fn check_is_unlike(name: &str, others: &[String]) -> Result<()> {
    let look = folded(name);
    match others.iter().any(|other| folded(other) == look) {
        true => Err(Refusal::NameTaken { name: name.into() }.into()),
        false => Ok(()),
    }
}

fn id_of(connection: &Connection, name: &str) -> Result<Option<i64>> {
    let query = "SELECT id FROM players WHERE name_key = ?";
    Ok(connection
        .query_row(query, [player_key(name)], |row| row.get(0))
        .optional()?)
}

fn add(
    connection: &Connection,
    name: String,
    identity: Option<&str>,
    is_invited: bool,
) -> Result<Invitation> {
    const LONGEST_IDENTITY: usize = 200;
    if id_of(connection, &name)?.is_some() {
        return Err(Refusal::NameTaken { name }.into());
    }
    let identity = identity.map(str::trim).filter(|it| !it.is_empty());
    let identity: Option<String> = identity.map(|it| it.chars().take(LONGEST_IDENTITY).collect());
    connection.execute(
        "INSERT INTO players (name, name_key, identity, joined, is_invited) VALUES (?, ?, ?, ?, ?)",
        params![name, player_key(&name), identity, now(), is_invited],
    )?;
    give_token(connection, connection.last_insert_rowid())
}

fn give_token(connection: &Connection, id: i64) -> Result<Invitation> {
    let token = format!("fm_{}", random_hex(20)?);
    let update = "UPDATE players SET token_hash = ? WHERE id = ? RETURNING name, identity";
    let (name, identity) =
        connection.query_row(update, params![hash(&token), id], |row| row.try_into())?;
    Ok(Invitation {
        name,
        identity,
        token: Some(token),
    })
}

/// The name of the player whom the keeper invited under this identity.
fn invited_as(connection: &Connection, identity: &str) -> Result<Option<String>> {
    let query = "SELECT name FROM players WHERE is_invited AND identity = ? COLLATE NOCASE";
    Ok(connection
        .query_row(query, [identity.trim()], |row| row.get(0))
        .optional()?)
}

impl Registry {
    /// Adds a player, or gives a new token to one whose last was revoked.
    ///
    /// # Errors
    /// If the name is unfit or another's, or the player has a token.
    pub fn invite(&self, name: &str, identity: Option<&str>) -> Result<Invitation> {
        let name = checked_name(name)?;
        self.change(|it| {
            let known = match identity {
                Some(identity) => invited_as(it, identity)?,
                None => id_of(it, &name)?.map(|_| name.clone()),
            };
            let Some(name) = known else {
                return add(it, name.clone(), identity.or(Some(&name)), true);
            };
            let query = "SELECT id FROM players WHERE name_key = ? AND token_hash IS NULL";
            match it
                .query_row(query, [player_key(&name)], |row| row.get(0))
                .optional()?
            {
                Some(id) => give_token(it, id),
                None => Err(Refusal::AlreadyInvited { name }.into()),
            }
        })
    }

    /// Adds all of a roster's students who have not been invited before, or none.
    ///
    /// # Errors
    /// If one's name is unfit or another's.
    pub fn invite_class(&self, roster: &ClassRoster) -> Result<Vec<Invitation>> {
        self.change(|it| {
            let mut invitations = Vec::new();
            for student in &roster.students {
                // A platform's number for a student may differ from one assignment to the next.
                let address = student.ids.iter().find(|id| id.contains('@'));
                let identity = address.or(student.ids.first()).unwrap_or(&student.name);
                invitations.push(match invited_as(it, identity)? {
                    Some(name) => Invitation {
                        name,
                        identity: Some(identity.clone()),
                        token: None,
                    },
                    None => add(it, checked_name(&student.name)?, Some(identity), true)?,
                });
            }
            Ok(invitations)
        })
    }

    pub(super) fn register(
        &self,
        name: String,
        identity: Option<&str>,
        per_hour: u32,
    ) -> Result<Invitation> {
        const HOUR: i64 = 3600;
        self.change(|it| {
            let query =
                "SELECT joined FROM players WHERE NOT is_invited AND joined > ? ORDER BY joined";
            let recent = rows(it, query, [now() - HOUR], |row| row.get(0))?;
            let reason = || format!("{per_hour} players have registered in the last hour");
            check_rate(&recent, per_hour, HOUR, reason)?;
            let names: Vec<String> = rows(it, "SELECT name FROM players", [], |row| row.get(0))?;
            check_is_unlike(&name, &names)?;
            add(it, name, identity, false)
        })
    }

    /// Ends a player's token. Their warriors and their name stay.
    ///
    /// # Errors
    /// If nobody has that name.
    pub fn revoke(&self, name: &str) -> Result<()> {
        let update = "UPDATE players SET token_hash = NULL WHERE name_key = ?";
        match self.change(|it| Ok(it.execute(update, [player_key(name)])?))? {
            0 => Err(Refusal::NoSuchPlayer {
                wanted: name.into(),
            }
            .into()),
            _ => Ok(()),
        }
    }

    /// Everybody, in the order in which they joined.
    pub fn players(&self) -> Result<Vec<Player>> {
        let query = "SELECT name, identity, joined, is_invited, token_hash IS NULL FROM players ORDER BY id";
        self.rows(query, [], |row| {
            Ok(Player {
                name: row.get(0)?,
                identity: row.get(1)?,
                joined: date(row.get(2)?),
                invited: row.get(3)?,
                revoked: row.get(4)?,
            })
        })
    }

    pub(super) fn account(&self, token: &str) -> Result<Account> {
        let query = "SELECT id, name FROM players WHERE token_hash = ?";
        let found = self.rows(query, [hash(token)], |row| row.try_into())?.pop();
        let (id, name) = found.ok_or(Refusal::BadToken)?;
        Ok(Account { id, name })
    }
}

/// Checks that there may be one more, given the `times`, oldest first, of all in the last `period`.
pub(super) fn check_rate(
    times: &[i64],
    most: u32,
    period: i64,
    reason: impl FnOnce() -> String,
) -> Result<()> {
    let Some(decisive) = times.len().checked_sub(most as usize) else {
        return Ok(());
    };
    let since = times.get(decisive).map_or(0, |time| now() - time);
    let wait = Duration::from_secs((period - since).max(1) as u64);
    Err(Refusal::TooSoon {
        reason: reason(),
        wait,
    }
    .into())
}

/// Gives a player another public name on a `keeper`'s hill. If that is served, their account and the
/// server's other hills get it too.
///
/// # Errors
/// If nobody has the `old` name, or the `new` one is unfit or another's.
pub fn rename(keeper: Keeper, old: &str, new: &str) -> Result<()> {
    let new = checked_name(new)?;
    let registry = Registry::existing(keeper.path)?;
    let mut folders = vec![keeper.path.to_owned()];
    let mut accounts = [None, None];
    if let Some(registry) = &registry {
        let others = registry.folders()?.into_iter();
        folders.extend(others.filter(|folder| *folder != resolved(keeper.path)));
        accounts = registry.read(|it| Ok([id_of(it, old)?, id_of(it, &new)?]))?;
    }
    let keepers: Vec<_> = folders
        .iter()
        .map(|path| Keeper { path, ..keeper })
        .collect();

    if player_key(old) != player_key(&new) {
        let mut is_taken = accounts[1].is_some();
        for keeper in &keepers {
            let (_, hill) = keeper.open()?;
            let mut names = hill.names().into_iter();
            is_taken |= names.any(|name| player_key(&name) == player_key(&new));
        }
        if is_taken {
            return Err(Refusal::NameTaken { name: new }.into());
        }
    }
    let mut is_known = accounts[0].is_some();
    for keeper in &keepers {
        is_known |= keeper.rename(old, &new)?;
    }
    if let Some((registry, id)) = registry.zip(accounts[0]) {
        let update = "UPDATE players SET name = ?, name_key = ? WHERE id = ?";
        registry.change(|it| Ok(it.execute(update, params![new, player_key(&new), id])?))?;
    }
    match is_known {
        true => Ok(()),
        false => Err(Refusal::NoSuchPlayer { wanted: old.into() }.into()),
    }
}
