//! `hill.json`, which docs/formats.md describes.
//!
//! A version's structs never change once it is released. An older version is migrated as it is read.

use std::time::SystemTime;

use ferromars_asm::text;
use ferromars_engine::Settings;
use serde::{Deserialize, Serialize};

use super::{Event, Hill, Member, Policy, with_length_limit};
use crate::{Entrant, file, random_seed};
use ferromars_engine::scoring::Scoring;

const VERSION: u64 = 2;

/// The one key that every version has.
#[derive(Deserialize)]
struct AnyVersion {
    format_version: Option<u64>,
}

/// It also has a seed, which anybody could read, and which is therefore not kept.
#[derive(Deserialize)]
struct HillV1 {
    machine: String,
    rules: Settings,
    rounds: u32,
    size: usize,
    entries: u64,
    members: Vec<MemberV1>,
}

/// The image is kept so that no later assembler can change a member.
#[derive(Serialize, Deserialize)]
struct MemberV1 {
    file: String,
    #[serde(with = "hex")]
    name: Vec<u8>,
    #[serde(with = "hex")]
    author: Vec<u8>,
    #[serde(with = "hex")]
    image: Vec<u8>,
    age: u64,
}

/// Its seed is in a file of its own.
#[derive(Serialize, Deserialize)]
struct HillV2 {
    format_version: u64,
    id: u64,
    title: Option<String>,
    machine: String,
    rules: Settings,
    rounds: u32,
    recursive: bool,
    self_fights: bool,
    per_player: Option<usize>,
    size: usize,
    entries: u64,
    members: Vec<MemberV2>,
    history: Vec<Event>,
}

#[derive(Serialize, Deserialize)]
struct MemberV2 {
    #[serde(flatten)]
    member: MemberV1,
    player: Option<String>,
}

/// Any cause for which the text is no hill.
type Fault = Box<dyn std::error::Error>;

/// `seed` is what the seed's own file holds, if it could be read. Also tells whether the hill was
/// migrated, and so should be saved.
pub(super) fn parse(bytes: &[u8], seed: Option<u64>) -> Result<(Hill, bool), Fault> {
    let bytes = text::normalize(bytes);
    match serde_json::from_slice::<AnyVersion>(&bytes)?.format_version {
        Some(1) => Ok((from_v1(serde_json::from_slice(&bytes)?)?, true)),
        Some(2) => Ok((from_v2(serde_json::from_slice(&bytes)?, seed)?, false)),
        Some(version) => Err(file::other_version(version, VERSION).into()),
        None => Err("it has no format version".into()),
    }
}

fn from_v1(stored: HillV1) -> Result<Hill, Fault> {
    let rules = stored.rules.to_rules(stored.machine.parse()?, None)?;
    let empty = |rules| {
        Hill::empty(
            rules,
            stored.rounds,
            random_seed()?,
            stored.size,
            Policy::default(),
        )
    };
    let unlimited = empty(rules.clone())?;
    let members = stored
        .members
        .iter()
        .map(|member| member.to_member(&unlimited));
    let members: Vec<_> = members.collect::<Result<_, _>>()?;
    let lengths = members
        .iter()
        .map(|member| member.entrant.warrior.length() as u32);
    let longest = lengths.max().unwrap_or(1);
    Ok(Hill {
        entries: stored.entries,
        members,
        history: vec![Event::new("upgraded", SystemTime::now())],
        id: random_seed()?,
        ..empty(with_length_limit(rules, longest))?
    })
}

fn from_v2(stored: HillV2, seed: Option<u64>) -> Result<Hill, Fault> {
    let rules = stored.rules.to_rules(stored.machine.parse()?, None)?;
    let policy = Policy {
        scoring: Scoring {
            is_recursive: stored.recursive,
            has_self_fights: stored.self_fights,
        },
        per_player: stored.per_player,
        title: stored.title,
    };
    let mut hill = Hill {
        entries: stored.entries,
        history: stored.history,
        id: stored.id,
        knows_seed: seed.is_some(),
        ..Hill::empty(rules, stored.rounds, seed.unwrap_or(0), stored.size, policy)?
    };
    for MemberV2 { member, player } in stored.members {
        let mut member = member.to_member(&hill)?;
        if let Some(player) = player {
            member.entrant = member.entrant.played_by(&player, true);
        }
        hill.members.push(member);
    }
    Ok(hill)
}

impl MemberV1 {
    fn of(Member { entrant, age, .. }: &Member) -> Self {
        Self {
            file: entrant.file.clone(),
            name: entrant.warrior_name().into(),
            author: entrant.warrior.author().into(),
            image: entrant.warrior.to_image(),
            age: *age,
        }
    }

    fn to_member(&self, hill: &Hill) -> Result<Member, Fault> {
        let assembly = hill.setup.loader().read_image(&self.image);
        let warrior = assembly
            .map_err(|cause| format!("{}: {cause}", self.file))?
            .warrior;
        Ok(Member {
            entrant: Entrant::new(&self.file, warrior.named(&self.name, &self.author)),
            age: self.age,
            new_source: None,
        })
    }
}

pub(super) fn to_text(hill: &Hill) -> String {
    let text = serde_json::to_string_pretty(&to_v2(hill));
    text.expect("these structs have no map, so JSON can hold them") + "\n"
}

fn to_v2(hill: &Hill) -> HillV2 {
    let policy = hill.policy.clone();
    let rules = hill.contest().rules();
    let member = |member: &Member| MemberV2 {
        member: MemberV1::of(member),
        player: member
            .entrant
            .player()
            .map(|name| text::decode(name).into()),
    };
    HillV2 {
        format_version: 2,
        id: hill.id,
        title: policy.title,
        machine: rules.language().to_string(),
        rules: rules.settings(),
        rounds: hill.contest().rounds(),
        recursive: policy.scoring.is_recursive,
        self_fights: policy.scoring.has_self_fights,
        per_player: policy.per_player,
        size: hill.size,
        entries: hill.entries,
        members: hill.members.iter().map(member).collect(),
        history: hill.history.clone(),
    }
}
