//! `hill.json`, which docs/formats.md describes.
//!
//! A version's structs never change once it is released. A new version gets its own, and a
//! conversion from the one before.

use ferromars_asm::text;
use ferromars_engine::{Contest, Rounds, Seed, Settings};
use serde::{Deserialize, Serialize};

use super::{Hill, Member};
use crate::{Entrant, file};

const VERSION: u64 = 1;

/// The one key that every version has.
#[derive(Deserialize)]
struct AnyVersion {
    format_version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct HillV1 {
    format_version: u64,
    machine: String,
    rules: Settings,
    rounds: u32,
    seed: u64,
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

/// Any cause for which the text is no hill.
type Fault = Box<dyn std::error::Error>;

pub(super) fn parse(bytes: &[u8]) -> Result<Hill, Fault> {
    let bytes = text::normalize(bytes);
    match serde_json::from_slice::<AnyVersion>(&bytes)?.format_version {
        Some(1) => from_v1(serde_json::from_slice(&bytes)?),
        Some(version) => Err(file::other_version(version, VERSION).into()),
        None => Err("it has no format version".into()),
    }
}

fn from_v1(stored: HillV1) -> Result<Hill, Fault> {
    let rules = stored.rules.to_rules(stored.machine.parse()?, None)?;
    let contest = Contest::new(
        rules,
        Rounds::Count(stored.rounds),
        Seed::Native(stored.seed),
        2,
    )?;
    let mut hill = Hill::new(contest, stored.size)?;
    hill.entries = stored.entries;
    for MemberV1 {
        file,
        name,
        author,
        image,
        age,
    } in stored.members
    {
        let assembly = hill
            .setup
            .loader()
            .read_image(&image)
            .map_err(|cause| format!("{file}: {cause}"))?;
        let entrant = Entrant::new(file, assembly.warrior.named(&name, &author));
        hill.members.push(Member {
            entrant,
            age,
            new_source: None,
        });
    }
    Ok(hill)
}

pub(super) fn to_text(hill: &Hill) -> String {
    let member = |Member { entrant, age, .. }: &Member| MemberV1 {
        file: entrant.file.clone(),
        name: entrant.warrior.name().into(),
        author: entrant.warrior.author().into(),
        image: entrant.warrior.to_image(),
        age: *age,
    };
    let rules = hill.contest().rules();
    let stored = HillV1 {
        format_version: VERSION,
        machine: rules.language().to_string(),
        rules: rules.settings(),
        rounds: hill.contest().rounds(),
        seed: hill.contest().seed().number(),
        size: hill.size,
        entries: hill.entries,
        members: hill.members.iter().map(member).collect(),
    };
    serde_json::to_string_pretty(&stored).expect("these structs have no map, so JSON can hold them")
        + "\n"
}
