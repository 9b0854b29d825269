//! A warrior that is put together from [parts](super::parts). A part keeps what it has gained when it
//! moves to another warrior, so the islands are a library of tuned parts for each other.

use ferromars_asm::Loader;
use ferromars_asm::mars::Rules;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::edit::Context;
use super::outline::{Outline, lines};
use super::parts::{Recipe, Role, SCANNER_AT_ONCE};
use crate::Random;
use crate::evolve::chance::weighted;

/// Its parts, in the order of their roles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::evolve) struct Design(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Part {
    role: Role,
    /// It is empty unless the part fights.
    boot: Vec<u8>,
    code: Vec<u8>,
}

impl Design {
    /// Its constants and its code, with no heading.
    pub fn source(&self) -> Vec<u8> {
        let (mut text, entry) = match self.part(Role::Quickscan) {
            Some(_) => (self.opening(), "qscan"),
            None if self.needs_no_launcher() => (Vec::new(), "scan_go"),
            None => (self.opening(), "start"),
        };
        for part in self.0.iter().filter(|part| part.role != Role::Switcher) {
            text.push(b'\n');
            text.extend(&part.code);
        }
        text.extend(format!("        end     {entry}\n").bytes());
        constants_first(&text)
    }

    /// Its switcher and its launchers, from the label `start`.
    fn opening(&self) -> Vec<u8> {
        let mut text = b"start\n".to_vec();
        let sides = self.sides();
        if let Some(switcher) = self.part(Role::Switcher) {
            text.extend(format!("sides   equ     {}\n", sides.len()).bytes());
            text.extend(&switcher.code);
            for side in 1..=sides.len() {
                text.extend(format!("        jmp     side{side}\n").bytes());
            }
        }
        for (number, side) in (1..).zip(&sides) {
            if self.part(Role::Switcher).is_some() {
                text.extend(format!("\nside{number}\n").bytes());
            }
            text.extend(launcher(side));
        }
        text
    }

    /// Whether its launcher would only jump to a scanner. On a small hill that cycle decides rounds.
    fn needs_no_launcher(&self) -> bool {
        let only_jumps = |part: &Part| part.boot == SCANNER_AT_ONCE.as_bytes();
        let has_no_choice = self.part(Role::Switcher).is_none();
        has_no_choice && matches!(self.sides().concat()[..], [only] if only_jumps(only))
    }

    /// The parts that fight, in the groups that are started together. A switcher chooses among a
    /// scanner, a stone with its escort, and a paper, since each of those beats one of the others.
    fn sides(&self) -> Vec<Vec<&Part>> {
        let stands_alone = |part: &Part| matches!(part.role, Role::Scanner | Role::Paper);
        let switches = self.part(Role::Switcher).is_some();
        let fighters: Vec<_> = self.0.iter().filter(|it| !it.boot.is_empty()).collect();
        let sides = fighters.chunk_by(|a, b| !switches || !stands_alone(a) && !stands_alone(b));
        sides.map(<[_]>::to_vec).collect()
    }

    fn part(&self, role: Role) -> Option<&Part> {
        self.0.iter().find(|part| part.role == role)
    }

    /// Its only fighter is all that a design is. If that came from a mate, every island would soon
    /// have the same.
    fn could_take(&self, theirs: &Part) -> bool {
        let fighters = self.sides().concat();
        let is_all_of_it = matches!(fighters[..], [only] if only.role == theirs.role);
        !is_all_of_it && !self.0.contains(theirs)
    }

    /// Adds a part, in place of any that has its role.
    fn set(&mut self, part: Part) {
        self.0.retain(|old| old.role != part.role);
        self.0.push(part);
        self.0.sort_by_key(|part| part.role);
    }

    /// Whether one from a saved search is in order, and fit to be shown.
    pub fn is_sound(&self) -> bool {
        let is_text = |byte: &u8| byte.is_ascii_graphic() || b" \n".contains(byte);
        let mut texts = self.0.iter().flat_map(|part| [&part.boot, &part.code]);
        !self.0.is_empty()
            && self
                .0
                .is_sorted_by(|first, second| first.role < second.role)
            && texts.all(|text| text.iter().all(is_text))
    }
}

/// Each part's boot, after as many doublings as give it its processes.
fn launcher(parts: &[&Part]) -> Vec<u8> {
    let mut text = Vec::new();
    let mut processes = 1;
    for part in parts {
        while processes < part.role.processes() {
            text.extend(b"        spl     1, 0\n");
            processes *= 2;
        }
        text.extend(&part.boot);
    }
    text.extend(b"        dat     0, 0\n");
    text
}

/// A FOR can count only by a constant that has come before it.
fn constants_first(text: &[u8]) -> Vec<u8> {
    let constants = Outline::new(text).constants;
    let is_an_equ = |line: &_| constants.iter().any(|constant| constant.line == *line);
    let (first, rest): (Vec<_>, Vec<_>) = lines(text).into_iter().partition(is_an_equ);
    let joined =
        |lines: Vec<_>| Vec::from_iter(lines.into_iter().flat_map(|line| &text[line]).copied());
    [joined(first), joined(rest)].join(&b'\n')
}

/// Makes and changes designs for some rules.
#[derive(Clone, Debug)]
pub(in crate::evolve) struct Workshop {
    rules: Rules,
    context: Context,
}

impl Workshop {
    pub fn new(rules: Rules, loader: Loader) -> Self {
        let context = Context {
            calculator: loader.without_hints(),
            core_size: rules.core_size,
            frozen: Vec::new(),
        };
        Self { rules, context }
    }

    /// The recipes that suit the rules, each without its quickscan if there is no room for that.
    pub fn recipes(&self) -> Vec<Recipe> {
        // Its parts differ in length, so some choices may be too long.
        const TRIES: usize = 12;
        let often_fits = |recipe: &Recipe| {
            let random = &mut Random::seed_from_u64(0);
            let fits = |_: &usize| {
                let assembly = self
                    .context
                    .calculator
                    .assemble(&self.draw(recipe, random).source());
                assembly.is_ok_and(|it| it.warrior.length() <= self.rules.length as usize)
            };
            4 * (0..TRIES).filter(fits).count() >= TRIES
        };
        let fit = |roles: &&[Role]| {
            let shorter = roles.iter().copied().filter(|&it| it != Role::Quickscan);
            let recipes = [Recipe(roles.to_vec()), Recipe(shorter.collect())];
            recipes.into_iter().find(often_fits)
        };
        Recipe::ALL.iter().filter_map(fit).collect()
    }

    /// A design with parts and constants at random.
    pub fn draw(&self, recipe: &Recipe, random: &mut Random) -> Design {
        let parts = recipe.0.iter().map(|&role| self.any_part(role, random));
        Design(parts.collect())
    }

    pub fn child(&self, parent: &Design, mate: &Design, random: &mut Random) -> (Design, String) {
        let mut child = parent.clone();
        let role = weighted(&parent.0, |part| effort(part.role), random).role;
        let index = parent.0.partition_point(|part| part.role < role);
        let part = &mut child.0[index];
        let theirs = mate.0.choose(random);
        let change = match (random.random_range(0..100), theirs) {
            (0..6, Some(theirs)) if parent.could_take(theirs) => {
                child.set(theirs.clone());
                format!("a mate's {}", theirs.role.name())
            }
            (6..14, _) => {
                part.code = self.any_of(role.sources(), role, random);
                format!("another {}", role.name())
            }
            (14..16, _) if !part.boot.is_empty() => {
                part.boot = self.any_of(role.boots(), role, random);
                format!("another boot for the {}", role.name())
            }
            (16, _) => {
                let role = Role::ALL[random.random_range(0..Role::ALL.len())];
                child.set(self.any_part(role, random));
                format!("a new {}", role.name())
            }
            (17, _) if parent.0.len() > 1 => {
                child.0.remove(index);
                format!("no {}", role.name())
            }
            (18..30, _) if !part.boot.is_empty() => {
                let change = self.context.mutate(&mut part.boot, random);
                format!("{change} in the {}'s boot", role.name())
            }
            _ => {
                let change = self.context.mutate(&mut part.code, random);
                format!("{change} in the {}", role.name())
            }
        };
        (child, change)
    }

    fn any_part(&self, role: Role, random: &mut Random) -> Part {
        Part {
            role,
            boot: self.any_of(role.boots(), role, random),
            code: self.any_of(role.sources(), role, random),
        }
    }

    /// One of some `sources`, if there are any, with constants at random.
    fn any_of(&self, sources: &[&str], role: Role, random: &mut Random) -> Vec<u8> {
        let source = sources.choose(random).copied().unwrap_or_default();
        let mut text = role.fill_in(source, &self.rules);
        self.context.draw_constants(&mut text, random);
        text
    }
}

/// How often a part is changed, beside the others. That is about how much there is to gain in it.
fn effort(role: Role) -> u32 {
    match role {
        Role::Paper | Role::Scanner => 20,
        Role::Stone => 16,
        Role::Imps | Role::Clear => 5,
        Role::Quickscan | Role::Switcher | Role::Decoy => 1,
    }
}
