//! The commands that manage a server's players.

use std::io::{self, Write};

use anyhow::{Context, Result};
use ferromars_league::class::ClassRoster;
use ferromars_league::hill::Refusal;
use ferromars_league::live::{Invitation, Player, Registry};
use serde::Serialize;

use super::arguments::{Common, Invite};
use crate::output::{Report, Table};

pub fn invite(arguments: &Invite) -> Result<()> {
    let roster = arguments
        .roster
        .as_deref()
        .map(ClassRoster::read)
        .transpose()?;
    let registry = Registry::of_hill(&arguments.common.folder)?;
    let name = arguments.name.as_deref().unwrap_or_default();
    let invitations = match &roster {
        Some(roster) => registry.invite_class(roster)?,
        None => vec![registry.invite(name, arguments.identity.as_deref())?],
    };
    let printed = Invitations { invitations }.print(&arguments.common.run);
    printed.context("the tokens are lost; revoke them, and invite those players again")
}

pub fn revoke(common: &Common, name: &str) -> Result<()> {
    let nobody = Refusal::NoSuchPlayer {
        wanted: name.into(),
    };
    Registry::existing(&common.folder)?
        .ok_or(nobody)?
        .revoke(name)?;
    list(common)
}

pub fn list(common: &Common) -> Result<()> {
    let registry = Registry::existing(&common.folder)?;
    let players = registry.map_or(Ok(Vec::new()), |registry| registry.players())?;
    PlayerList { players }.print(&common.run)
}

#[derive(Serialize)]
struct Invitations {
    invitations: Vec<Invitation>,
}

impl Report for Invitations {
    fn rows(&self) -> &[impl Serialize] {
        &self.invitations
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["Player", "Identity", "Token"]);
        for Invitation {
            name,
            identity,
            token,
        } in &self.invitations
        {
            let token = token.as_deref().unwrap_or("invited before");
            table.row(&[name, &identity.as_deref().unwrap_or_default(), &token]);
        }
        writeln!(
            out,
            "{table}\n\nA token is not kept, and cannot be shown again."
        )
    }
}

#[derive(Serialize)]
struct PlayerList {
    players: Vec<Player>,
}

impl Report for PlayerList {
    fn rows(&self) -> &[impl Serialize] {
        &self.players
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["Player", "Identity", "Joined", "How", "Token"]);
        for player in &self.players {
            let identity = player.identity.as_deref().unwrap_or_default();
            let how = if player.invited {
                "invited"
            } else {
                "registered"
            };
            let token = if player.revoked {
                "revoked"
            } else {
                "in force"
            };
            table.row(&[&player.name, &identity, &player.joined, &how, &token]);
        }
        writeln!(out, "{table}")
    }
}
