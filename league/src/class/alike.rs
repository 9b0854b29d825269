//! Noticing programs that are the same but for their names, comments, labels and registers.

use std::collections::HashMap;

use ferromars_asm::{Warrior, rvm};
use ferromars_engine::Contest;
use serde::Serialize;

use crate::report::Identity;
use crate::{Entrant, built_in};

/// Some players' programs that are the same as each other's, or as a built-in one.
#[derive(Clone, Debug, Serialize)]
pub struct Alike {
    /// In the order of their entries.
    pub warriors: Vec<Identity>,
    /// The built-in warrior that they are the same as.
    pub built_in: Option<String>,
}

impl Alike {
    /// Every such group among those `entrants` that have players.
    pub fn among(entrants: &[Entrant], contest: &Contest) -> Vec<Self> {
        let mut groups = Vec::new();
        let mut places = HashMap::new();
        for entrant in entrants.iter().filter(|it| it.player().is_some()) {
            let place = *places
                .entry(essence(&entrant.warrior))
                .or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), || Self {
                warriors: Vec::new(),
                built_in: None,
            });
            groups[place].warriors.push(entrant.into());
        }
        if groups.is_empty() {
            return groups;
        }
        for (file, warrior) in ferromars_corpus::suited_to(contest) {
            if let Some(&place) = places.get(&essence(&warrior)) {
                groups[place].built_in = Some(format!("{}{}", built_in::PREFIX, file.path));
            }
        }
        groups.retain(|group| {
            let mut players = group.warriors.iter().map(|it| &it.player);
            group.built_in.is_some() || players.any(|it| *it != group.warriors[0].player)
        });
        groups
    }
}

/// The digest of a program whose registers are numbered in the order in which it names them.
fn essence(warrior: &Warrior) -> [u8; 32] {
    let Warrior::Rvm(program) = warrior else {
        return warrior.digest();
    };
    // `$0` is not like the others.
    let mut named = vec![0];
    let mut number = |register| {
        let known = named.iter().position(|&earlier| earlier == register);
        known.unwrap_or_else(|| {
            named.push(register);
            named.len() - 1
        })
    };
    let words = program.words().iter();
    let words = words.map(|word| word.with_registers(&mut number));
    Warrior::Rvm(rvm::Program::new(words.collect())).digest()
}
