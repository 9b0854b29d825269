//! The fixed workloads, which cover both machines and each path through the engine.

use ferromars_asm::Language;
use ferromars_engine::{PerRvm, Rounds, Seed};

use crate::workload::{Play, Workload};
use ferromars_league::{Entrant, Entrants, Entry, Error, Options, Result, Setup};

/// The standard warriors that the workloads take the first few of.
const STANDARD: &[&str] = &[
    "chain",
    "compass",
    "foil",
    "furnace",
    "hammer",
    "leaf",
    "lodestone",
    "spark",
];

#[derive(Clone, Copy)]
enum Warriors {
    /// These of the corpus's standard warriors.
    Named(&'static [&'static str]),
    /// This many, going round and round those.
    Crowd(usize),
    /// All of the corpus that suit the rules.
    Corpus,
    /// This many small warriors, which differ as an evolver's do.
    Brood(usize),
}

/// Who meets whom.
#[derive(Clone, Copy)]
enum Format {
    RoundRobin,
    /// One match for each run of this many warriors.
    Groups(usize),
}

struct Recipe {
    name: &'static str,
    /// Its changes to the usual rules.
    rules: fn(&mut Options),
    format: Format,
    play: Play,
    /// The warriors and the rounds.
    full: (Warriors, u32),
    /// The same for a race, where many short turns see through noise better than a few long ones.
    brief: (Warriors, u32),
    passes: usize,
}

const fn first(count: usize) -> Warriors {
    Warriors::Named(STANDARD.split_at(count).0)
}

fn nano(options: &mut Options) {
    options.preset = Some("nano".into());
}

const DUEL: Recipe = Recipe {
    name: "duel",
    rules: |_| {},
    format: Format::RoundRobin,
    play: Play::Results,
    full: (first(8), 40),
    brief: (first(4), 12),
    passes: 1,
};

const ONE_ROUND: Recipe = Recipe {
    name: "one-round",
    rules: nano,
    full: (Warriors::Brood(500), 1),
    brief: (Warriors::Brood(110), 1),
    ..DUEL
};

const DETAIL: Recipe = Recipe {
    name: "detail",
    format: Format::Groups(2),
    play: Play::Detail,
    full: (first(8), 100),
    brief: (first(2), 70),
    ..DUEL
};

const LARGE_MELEE: Recipe = Recipe {
    name: "large-melee",
    format: Format::Groups(21),
    full: (Warriors::Crowd(21), 50),
    brief: (Warriors::Crowd(21), 8),
    ..DUEL
};

/// The signature of a bench is made of this many of the first, so that it stays the same as more
/// are added. Their full sizes must never change.
const SIGNED: usize = 6;

const RECIPES: &[Recipe] = &[
    DUEL,
    Recipe {
        name: "melee",
        format: Format::Groups(8),
        full: (first(8), 150),
        brief: (first(8), 12),
        ..DUEL
    },
    Recipe {
        name: "pspace",
        full: (Warriors::Named(&["alloy", "lodestone"]), 300),
        brief: (Warriors::Named(&["alloy", "lodestone"]), 80),
        ..DUEL
    },
    Recipe {
        name: "nano",
        rules: nano,
        full: (Warriors::Corpus, 142),
        brief: (Warriors::Brood(12), 142),
        passes: 50,
        ..DUEL
    },
    Recipe {
        name: "rvm",
        rules: |options| options.machine = Some(Language::Rvm),
        full: (Warriors::Corpus, 60),
        brief: (Warriors::Corpus, 3),
        ..DUEL
    },
    Recipe {
        name: "rvm-network",
        rules: |options| options.settings.rvms = Some(3),
        full: (Warriors::Corpus, 20),
        brief: (Warriors::Corpus, 1),
        ..DUEL
    },
    ONE_ROUND,
    Recipe {
        name: "store",
        play: Play::Stored,
        ..ONE_ROUND
    },
    Recipe {
        name: "tiny-bouts",
        rules: |options| options.preset = Some("tiny".into()),
        full: (Warriors::Brood(100), 2),
        brief: (Warriors::Brood(30), 2),
        ..DUEL
    },
    LARGE_MELEE,
    Recipe {
        name: "melee-statistics",
        play: Play::Statistics,
        ..LARGE_MELEE
    },
    Recipe {
        name: "limits",
        rules: |options| options.settings.write_limit = Some(4000),
        full: (first(4), 40),
        brief: (first(4), 4),
        ..DUEL
    },
    Recipe {
        name: "large-core",
        rules: |options| options.settings.core_size = Some(PerRvm::All(80_000)),
        full: (Warriors::Named(&["foil", "leaf", "spark"]), 40),
        brief: (Warriors::Named(&["foil", "leaf", "spark"]), 6),
        ..DUEL
    },
    Recipe {
        name: "solo",
        format: Format::Groups(1),
        full: (first(8), 50),
        brief: (first(3), 25),
        ..DUEL
    },
    DETAIL,
    Recipe {
        name: "statistics",
        play: Play::Statistics,
        ..DETAIL
    },
    Recipe {
        name: "pmars-call",
        rules: |options| options.seed = Some(Seed::Pmars(4000)),
        play: Play::Calls,
        full: (first(8), 1),
        brief: (first(8), 1),
        passes: 10,
        ..DETAIL
    },
];

impl Workload {
    /// The names of the fixed workloads.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        RECIPES.iter().map(|recipe| recipe.name)
    }

    /// The fixed workloads with these `names`, or with none all of them. Those that are `brief`
    /// suit a race.
    ///
    /// # Errors
    /// As for [`Setup::new`].
    pub fn fixed(names: &[String], is_brief: bool) -> Result<Vec<Self>> {
        let mut workloads = Vec::new();
        for (index, recipe) in RECIPES.iter().enumerate() {
            if names.is_empty() || names.iter().any(|name| name == recipe.name) {
                workloads.push(recipe.prepare(is_brief, index < SIGNED)?);
            }
        }
        Ok(workloads)
    }
}

impl Recipe {
    fn prepare(&self, is_brief: bool, is_signed: bool) -> Result<Workload> {
        let (warriors, rounds) = if is_brief { self.brief } else { self.full };
        let mut options = Options {
            rounds: Rounds::Count(rounds),
            ..Options::default()
        };
        (self.rules)(&mut options);
        let setup = Setup::from_options(&options, &[], 2)?;
        let entrants = match warriors {
            Warriors::Corpus => Entrants::load(&setup, &[]).entrants,
            Warriors::Named(names) => standard(&setup, names),
            Warriors::Crowd(count) => {
                let all = standard(&setup, STANDARD);
                all.into_iter().cycle().take(count).collect()
            }
            Warriors::Brood(count) => brood(&setup, count)?,
        };
        let everybody: Vec<_> = (0..entrants.len()).collect();
        Ok(Workload {
            name: self.name,
            contest: setup.contest().clone(),
            entrants,
            play: self.play,
            lineups: match self.format {
                Format::RoundRobin => None,
                Format::Groups(seats) => Some(everybody.chunks(seats).map(Vec::from).collect()),
            },
            passes: if is_brief { 1 } else { self.passes },
            is_signed,
        })
    }
}

fn standard(setup: &Setup, names: &[&str]) -> Vec<Entrant> {
    let entry = |name| Entry::in_corpus(&format!("94/{name}.red"));
    Entrants::load(setup, &names.iter().map(entry).collect::<Vec<_>>()).entrants
}

/// Clears of the sort that wins on `nano`, no two with the same modes and steps.
fn brood(setup: &Setup, count: usize) -> Result<Vec<Entrant>> {
    const MODES: [char; 4] = ['<', '>', '{', '}'];
    let mut entrants = Vec::new();
    for number in 0..count {
        let [a, b, c] = [1, 4, 16].map(|place| MODES[number / place % 4]);
        let [near, far] = [7 + number % 23, 33 + number % 29];
        let source = format!(
            "spl #{far}, {a}{near}\nmov {b}{near}, {c}-1\nmov {c}{far}, {a}-2\n\
             mov {far}, {b}-3\ndjn.f -3, {a}-{near}"
        );
        let file = format!("brood/{number}.red");
        match setup.loader().assemble(source.as_bytes()) {
            Ok(assembly) => entrants.push(Entrant::new(file, assembly.warrior)),
            Err(error) => return Err(Error::Load { file, error }),
        }
    }
    Ok(entrants)
}
