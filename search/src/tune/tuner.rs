//! A source's constants, as a breed.

use ferromars_asm::{Assembly, Diagnostic, LoadError, Loader, SourceMap, Warrior};
use ferromars_engine::Contest;
use ferromars_engine::scoring::Budget;
use rand::{RngExt, SeedableRng};

use super::written::standing_alone;
use super::{Range, Setting, Settings, Space, Values, Vary};
use crate::race::pack;
use crate::{Breed, Error, Random};

/// Up to this many choices are all tried, before any is tried again.
const FEW_CHOICES: u64 = 256;

/// A source, and the values that its constants may take. Give it to a [`Search`](crate::Search).
#[derive(Clone, Debug)]
pub struct Tuner {
    loader: Loader,
    source: Vec<u8>,
    space: Space,
    /// The source as it stands, if that assembles.
    original: Option<Warrior>,
    own_values: Option<Values>,
    remembers: bool,
}

impl Tuner {
    /// A search of `source`, which `loader` assembles for `contest`.
    ///
    /// # Errors
    /// If the source has no such constants, one is varied twice, or its values cannot be worked out.
    pub fn new(
        contest: &Contest,
        loader: Loader,
        source: &[u8],
        varied: &[Vary],
    ) -> Result<Self, Error> {
        // A source's own values may fail its assertions. Then others must show what it defines.
        const TRIES: u64 = 200;
        if varied.is_empty() {
            return Err(Error::Usage("name a constant to vary".into()));
        }
        let careful = loader.clone();
        let loader = loader.without_hints();
        let original = match loader.load_bytes("".as_ref(), source) {
            Err(error) if varied.iter().any(Vary::is_a_pattern) => {
                let cause = error.first_error();
                return Err(Error::Usage(format!(
                    "a pattern needs a source that assembles: {cause}"
                )));
            }
            loaded => loaded.ok(),
        };
        let map = original.as_ref().map(|original| &original.map);
        let calculator = loader
            .clone()
            .with_constants_of(source, map.unwrap_or(&SourceMap::default()));
        let constants = Vec::from_iter(map.iter().flat_map(|map| map.constants.keys()));
        let mut tuner = Self {
            space: Space::new(&Vary::expand(varied, &constants), &calculator)?,
            loader,
            source: source.into(),
            original: original.as_ref().map(|original| original.warrior.clone()),
            own_values: None,
            remembers: false,
        };
        let random = &mut Random::seed_from_u64(0);
        let mut others = (0..TRIES).filter_map(|_| tuner.assemble(&tuner.space.draw(random)).ok());
        if let Some(sample) = original.or_else(|| others.next()) {
            tuner.check_constants(&sample.map)?;
            tuner.remembers = contest.arena().remembers(&sample.warrior);
        }
        tuner.own_values = tuner.find_own_values(&calculator);
        tuner.check_texts(&careful)?;
        Ok(tuner)
    }

    /// The values that the source itself gives, unless it does not assemble or one depends on labels.
    pub fn own_values(&self) -> Option<&Values> {
        self.own_values.as_ref()
    }

    /// What some values stand for.
    pub fn settings(&self, values: &Values) -> Settings {
        self.space.settings(values)
    }

    /// How many choices there are, or `u64::MAX` if more.
    pub fn choices(&self) -> u64 {
        self.space.size()
    }

    /// The candidates that it takes to try each value of each constant with the others held still.
    pub fn fewest_candidates(&self) -> u64 {
        1 + self
            .space
            .0
            .iter()
            .map(|range| range.count() - 1)
            .sum::<u64>()
    }

    /// A fifth of the rounds that playing every choice in full would take, within sensible bounds.
    pub fn usual_budget(&self, contest: &Contest, opponents: usize) -> Budget {
        const MOST_ROUNDS: u64 = 500_000;
        const FEWEST_CHOICES: u64 = 10;
        let one_choice = opponents as u64 * u64::from(contest.rounds());
        let every_choice = self.space.size().saturating_mul(one_choice);
        Budget::Rounds(
            (every_choice / 5)
                .min(MOST_ROUNDS)
                .max(FEWEST_CHOICES * one_choice),
        )
    }

    /// `values` with one of them changed, for [`Search::suggest`](crate::Search::suggest).
    ///
    /// # Errors
    /// If the constant is not varied, or may not have that value.
    pub fn changed(
        &self,
        mut values: Values,
        name: &str,
        setting: Setting,
    ) -> Result<Values, Error> {
        let index = self.space.0.iter().position(|range| range.name == name);
        let index = index.ok_or_else(|| Error::Usage(format!("{name} is not varied")))?;
        let value = self.space.0[index].value_of(&setting);
        let refusal = || Error::Usage(format!("{name} may not be {setting}"));
        values.0[index].1 = value.ok_or_else(refusal)?;
        Ok(values)
    }

    /// The source with these values in place, and with the constants that the loader defines, so that
    /// it stands alone. All else is as it was saved, even a constant that has its value in other words.
    ///
    /// # Errors
    /// If that would not assemble to the same warrior, as when two names share one EQU.
    pub fn source_with(&self, values: &Values) -> Result<Vec<u8>, Error> {
        let digest = |values: &Values| self.warrior(values).map(|warrior| warrior.digest());
        let mut needed = values.clone();
        for index in (0..values.0.len()).rev() {
            let mut fewer = needed.clone();
            fewer.0.remove(index);
            if digest(&fewer) == digest(values) {
                needed = fewer;
            }
        }
        let loader = self.loader_with(&needed).ok();
        let source = loader.and_then(|loader| standing_alone(&loader, &self.source).transpose());
        source.unwrap_or(Err(Error::Unwritable("they do not assemble".into())))
    }

    /// Checks, before a search, that whatever it finds can be [written](Self::source_with).
    ///
    /// # Errors
    /// If not.
    pub fn check_writable(&self) -> Result<(), Error> {
        const TRIES: usize = 20;
        let random = &mut Random::seed_from_u64(0);
        for _ in 0..TRIES {
            if let Ok(loader) = self.loader_with(&self.space.draw(random)) {
                standing_alone(&loader, &self.source)?;
            }
        }
        Ok(())
    }

    fn loader_with(&self, values: &Values) -> Result<Loader, LoadError> {
        self.settings(values).applied_to(&self.loader)
    }

    fn assemble(&self, values: &Values) -> Result<Assembly, LoadError> {
        self.loader_with(values)?.assemble(&self.source)
    }

    /// Words each text so that pMARS reads it as we do, or refuses it. Only a loader that is `careful` to
    /// give hints can tell.
    fn check_texts(&mut self, careful: &Loader) -> Result<(), Error> {
        // A choice that does not assemble may yet do so with other values, and is counted if not.
        let departures = |settings: &Settings| {
            let written =
                standing_alone(&settings.applied_to(careful).ok()?, &self.source).ok()??;
            Some(
                careful
                    .clone()
                    .without_definitions()
                    .assemble(&written)
                    .ok()?
                    .departures,
            )
        };
        let own = departures(&Settings::default()).unwrap_or_default();
        for Range { name, texts, .. } in &mut self.space.0 {
            let choice = |text: &str| Settings(vec![(name.clone(), Setting::Text(text.into()))]);
            let of = |text: &str| departures(&choice(text)).unwrap_or_default();
            for text in texts {
                // pMARS needs a blank after an opcode that comes from an EQU.
                let parted = text.replacen('.', " .", 1);
                if of(&parted).len() < of(text).len() {
                    *text = parted;
                }
                let is_new =
                    |new: &Diagnostic| own.iter().all(|old| old.message() != new.message());
                if let Some(departure) = of(text).into_iter().find(is_new) {
                    let cause = departure.message();
                    return Err(Error::Usage(format!(
                        "cannot try {}: {cause}",
                        choice(text)
                    )));
                }
            }
        }
        Ok(())
    }

    fn find_own_values(&self, calculator: &Loader) -> Option<Values> {
        let original = self.original.as_ref()?.digest();
        let own = |range: &Range| {
            let named = |value: i64| (range.name.clone(), value);
            if range.texts.is_empty() {
                return calculator.evaluate(&range.name).ok().map(named);
            }
            let changes_nothing = |choice: &(String, i64)| {
                let warrior = self.warrior(&Values(vec![choice.clone()]));
                warrior.is_some_and(|warrior| warrior.digest() == original)
            };
            (0..range.count() as i64).map(named).find(changes_nothing)
        };
        let values = Values(self.space.0.iter().map(own).collect::<Option<_>>()?);
        // An EQU is pasted in as text, so its value in its place may give other code.
        let is_right = self.warrior(&values)?.digest() == original;
        is_right.then_some(values)
    }

    fn check_constants(&self, map: &SourceMap) -> Result<(), Error> {
        const MOST_LISTED: usize = 30;
        let mut names = self.space.0.iter().map(|range| &range.name);
        let Some(missing) = names.find(|&name| !map.constants.contains_key(name)) else {
            return Ok(());
        };
        let known = map.constants.keys().map(String::as_str);
        let known: Vec<_> = known.take(MOST_LISTED).collect();
        let known = if known.is_empty() {
            "none".into()
        } else {
            known.join(", ")
        };
        Err(Error::NoSuchConstant {
            name: missing.into(),
            known,
        })
    }
}

impl crate::Outcome<Values> {
    /// Whether the source's own values have beaten the first finalist. Only those that are no candidate
    /// can, since the others are put first if they win.
    pub fn has_lost(&self) -> bool {
        self.baseline.is_some_and(|own| own.gain.mean < 0.0)
    }

    /// The values to [put in the source](Tuner::source_with), which are none if it has lost.
    pub fn values_to_write(&self) -> Values {
        match self.has_lost() {
            true => Values::default(),
            false => self.finalists[0].genome.clone(),
        }
    }
}

impl Breed for Tuner {
    type Genome = Values;
    type GenomeV1 = Values;
    type GenomeV2 = Values;

    const TEST_SHARE: f64 = 0.1;
    const OPEN_ROUNDS: u64 = 60_000;
    const COST: u64 = 10_000;

    fn identity(&self) -> Vec<u8> {
        // A constant that is defined from outside shows only in the code.
        let sample = self
            .original
            .clone()
            .or_else(|| self.warrior(&self.space.values(0)));
        let mut identity = pack(&(
            &self.source,
            &self.space,
            sample.map(|warrior| warrior.digest()),
        ));
        identity.extend(
            self.space
                .0
                .iter()
                .flat_map(|range| &range.texts)
                .flat_map(pack),
        );
        identity
    }

    fn islands(&self, _rounds: u64) -> usize {
        // One constant has no ruts to fall into, since any value is one step from any other.
        let has_ruts = self.space.0.len() > 1 && self.space.size() > FEW_CHOICES;
        if has_ruts { 8 } else { 1 }
    }

    fn origin(&self, _island: usize) -> String {
        "values at random".into()
    }

    fn founders(&self) -> u64 {
        match self.space.size() {
            size @ ..=FEW_CHOICES => size + 1,
            _ => 24,
        }
    }

    fn founder(&self, island: usize, number: u64, random: &mut Random) -> Option<Values> {
        // A prime above the number of choices visits each once, and not in their order.
        const STRIDE: u64 = 7919;
        let size = self.space.size();
        if island == 0 && number == 0 {
            self.own_values
                .clone()
                .filter(|own| self.space.contains(own))
        } else if size <= FEW_CHOICES && number <= size {
            Some(self.space.values(number * STRIDE % size))
        } else {
            Some(self.space.draw(random))
        }
    }

    fn child(&self, parent: &Values, mate: &Values, random: &mut Random) -> (Values, String) {
        const ANOTHER_CHANGE: f64 = 0.2;
        let mut child = parent.clone();
        let mut changes = Values(Vec::new());
        while changes.0.is_empty() || random.random_bool(ANOTHER_CHANGE) {
            let index = random.random_range(0..child.0.len());
            let range = &self.space.0[index];
            let value = &mut child.0[index].1;
            *value = match random.random_range(0..10) {
                // A step that is near a good one is seldom good, but a count or a distance often is.
                0..3 => near(range, *value, random),
                3 if mate.0[index].1 != *value => mate.0[index].1,
                _ => range.draw(random),
            };
            changes.0.push(child.0[index].clone());
        }
        (child, self.settings(&changes).to_string())
    }

    fn warrior(&self, values: &Values) -> Option<Warrior> {
        Some(self.assemble(values).ok()?.warrior)
    }

    fn is_sound(&self, values: &Values) -> bool {
        self.space.contains(values)
    }

    fn patience(&self) -> u64 {
        match self.space.size() {
            size @ ..=FEW_CHOICES => size + 1,
            size => size.saturating_mul(10).min(50_000),
        }
    }

    fn refusal(&self) -> Option<LoadError> {
        self.assemble(&self.space.values(0)).err()
    }

    fn remembers(&self) -> bool {
        self.remembers
    }

    fn baseline(&self) -> Option<Warrior> {
        self.original.clone()
    }

    fn baseline_genome(&self) -> Option<Values> {
        self.own_values.clone()
    }
}

/// Another value of the range. One that is 1 place away is as likely as one 2 or 3 away, and so on.
fn near(range: &Range, value: i64, random: &mut Random) -> i64 {
    let count = range.count();
    let scale = 1u64 << random.random_range(0..=count.ilog2() * 2 / 3);
    let distance = random.random_range(scale..2 * scale) % count;
    let step = if random.random() {
        distance
    } else {
        count - distance
    };
    range.value(range.number_of(value).unwrap_or(0) + step)
}
