//! `hill.json`, which docs/formats.md describes.
//!
//! A version's structs never change once it is released. An older version is migrated as it is read.

use std::time::SystemTime;

use ferromars_asm::text;
use ferromars_engine::Settings;
use serde::{Deserialize, Serialize};

use super::intake::HandedIn;
use super::{Event, Hill, Member, Policy, with_length_limit};
use crate::{Entrant, file, random_seed};
use ferromars_engine::scoring::Scoring;

const VERSION: u64 = 3;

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

/// Its seed is in a file of its own. Version 2 is the same without the last three keys.
#[derive(Serialize, Deserialize)]
struct HillV3 {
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
    closes: Option<String>,
    displaced: Option<Vec<MemberV2>>,
    #[serde(default)]
    handed_in: Vec<HandedIn>,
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
        Some(2 | 3) => Ok((from_v3(serde_json::from_slice(&bytes)?, seed)?, false)),
        Some(version) => Err(file::other_version(version, VERSION).into()),
        None => Err("it has no format version".into()),
    }
}

fn from_v1(stored: HillV1) -> Result<Hill, Fault> {
    let rules = stored.rules.to_rules(stored.machine.parse()?, None)?;
    let policy = Policy {
        size: stored.size,
        ..Policy::default()
    };
    let empty = |rules| Hill::empty(rules, stored.rounds, random_seed()?, policy.clone());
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

fn from_v3(stored: HillV3, seed: Option<u64>) -> Result<Hill, Fault> {
    let rules = stored.rules.to_rules(stored.machine.parse()?, None)?;
    let closes = stored.closes.as_deref().map(humantime::parse_rfc3339);
    let policy = Policy {
        size: stored.size,
        closes: closes.transpose()?,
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
        handed_in: stored.handed_in,
        id: stored.id,
        knows_seed: seed.is_some(),
        ..Hill::empty(rules, stored.rounds, seed.unwrap_or(0), policy)?
    };
    let members = |stored: Vec<MemberV2>| -> Result<_, _> {
        stored.iter().map(|it| it.to_member(&hill)).collect()
    };
    let displaced = stored.displaced.map(members).transpose()?;
    hill.members = members(stored.members)?;
    hill.displaced = displaced;
    Ok(hill)
}

impl MemberV2 {
    fn of(member: &Member) -> Self {
        let player = member.entrant.player();
        Self {
            member: MemberV1::of(member),
            player: player.map(|name| text::decode(name).into()),
        }
    }

    fn to_member(&self, hill: &Hill) -> Result<Member, Fault> {
        let mut member = self.member.to_member(hill)?;
        if let Some(player) = &self.player {
            member.entrant = member.entrant.played_by(player, true);
        }
        Ok(member)
    }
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
    let text = serde_json::to_string_pretty(&to_v3(hill));
    text.expect("these structs have no map, so JSON can hold them") + "\n"
}

fn to_v3(hill: &Hill) -> HillV3 {
    let policy = hill.policy.clone();
    let rules = hill.contest().rules();
    let members = |members: &[Member]| members.iter().map(MemberV2::of).collect();
    HillV3 {
        format_version: VERSION,
        closes: policy.closing_time(),
        displaced: hill.displaced.as_deref().map(members),
        handed_in: hill.handed_in.clone(),
        id: hill.id,
        title: policy.title,
        machine: rules.language().to_string(),
        rules: rules.settings(),
        rounds: hill.contest().rounds(),
        recursive: policy.scoring.is_recursive,
        self_fights: policy.scoring.has_self_fights,
        per_player: policy.per_player,
        size: policy.size,
        entries: hill.entries,
        members: members(&hill.members),
        history: hill.history.clone(),
    }
}
