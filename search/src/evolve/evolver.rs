//! Redcode warriors, as a breed.

use ferromars_asm::mars::Rules;
use ferromars_asm::{Assembly, Loader, Warrior, text};
use ferromars_engine::Contest;
use rand::RngExt;

use super::code::{Code, CodeV1, mutate, random_genome};
use super::genome::{Form, Genome};
use super::stock::{Start, Stock};
use super::text::{Original, Region, Revision, Workshop};
use super::{likeness, written};
use crate::race::pack;
use crate::{Breed, Effort, Error, Finalist, Random};

/// Breeds Redcode for some rules. Give it to a [`Search`](crate::Search). It never sees the
/// opponents, so it cannot copy from them.
#[derive(Clone, Debug)]
pub struct Evolver {
    rules: Rules,
    loader: Loader,
    workshop: Workshop,
    stocks: Vec<Stock>,
    /// The source of the one warrior that it was given, if that is to be revised.
    original: Option<Original>,
}

impl Evolver {
    /// An evolver for the contest's rules.
    ///
    /// # Errors
    /// If the contest is not on the MARS, or it is to start from warriors and is given none.
    pub fn new(contest: &Contest, start: Start) -> Result<Self, Error> {
        let rules = redcode_rules(contest)?;
        let workshop = Workshop::new(rules, contest.loader());
        let stocks = start.stocks(rules, &workshop)?;
        Ok(Self {
            rules,
            loader: contest.loader(),
            workshop,
            stocks,
            original: None,
        })
    }

    /// Has it edit the `source` of the one warrior that it was given, outside some `frozen` regions, so
    /// that a winner is that file with a few lines changed. Nothing changes if it was given several,
    /// or the source is not one that `loader` and pMARS both make that warrior of.
    ///
    /// # Errors
    /// If the regions cannot be frozen.
    pub fn revising(
        mut self,
        loader: &Loader,
        source: &[u8],
        frozen: Vec<Region>,
    ) -> Result<Self, Error> {
        let refuse =
            |cause: &str| Error::Usage(format!("cannot freeze any of the source: {cause}"));
        let must_revise = !frozen.is_empty();
        let own = self.baseline();
        self.original = own.and_then(|own| Original::new(loader, source, &own, frozen));
        match &self.original {
            Some(original) => original
                .check(&original.text)
                .map_err(|cause| refuse(&cause))?,
            None if must_revise => {
                return Err(refuse(
                    "that takes one source to start from, which pMARS reads as it stands",
                ));
            }
            None => {}
        }
        Ok(self)
    }

    /// A candidate to [suggest](crate::Search::suggest). If it is revising, a `source` stays as it is.
    ///
    /// # Errors
    /// As for [`Self::adopt`].
    pub fn suggestion(
        &self,
        contest: &Contest,
        warrior: &Warrior,
        source: &[u8],
    ) -> Result<Genome, Error> {
        let adopted = Self::adopt(contest, &self.loader, warrior, source)?;
        let Some(original) = &self.original else {
            return Ok(adopted);
        };
        let revision = Revision(written::without_stamp(&text::normalize(source)).into());
        let has_its_regions = original.check(&revision).is_ok();
        let revision = Genome::from(revision);
        let is_its_own = self
            .warrior(&revision)
            .is_some_and(|it| it.digest() == warrior.digest());
        match (has_its_regions && is_its_own, original.frozen()) {
            (true, _) => Ok(revision),
            (false, []) => Ok(adopted),
            (false, _) => Err(Error::Usage(
                "it is no source with the frozen regions".into(),
            )),
        }
    }

    /// A warrior's genome, to start from.
    ///
    /// If `loader` makes that warrior of `source`, it keeps its labels, and its EQUs stay constants
    /// that change wherever they are used. Any other source is ignored.
    ///
    /// # Errors
    /// If it cannot play in the contest, or does not start at one of its own instructions.
    pub fn adopt(
        contest: &Contest,
        loader: &Loader,
        warrior: &Warrior,
        source: &[u8],
    ) -> Result<Genome, Error> {
        redcode_rules(contest)?;
        contest.admit_to_duels(warrior)?;
        if warrior.length() == 0 {
            return Err(Error::Usage("it has no instructions".into()));
        }
        let loader = loader.clone().without_hints();
        let is_its_own = |assembly: &Assembly| assembly.warrior.digest() == warrior.digest();
        let assembly = loader.assemble(source).ok().filter(is_its_own);
        let assembly = assembly.unwrap_or_else(|| warrior.clone().into());
        let code = Code::lifted(&assembly, &loader, source);
        code.map(Genome::from)
            .ok_or_else(|| Error::Usage("it does not start at one of its own instructions".into()))
    }

    /// A candidate's constants and code, with no heading but its author's.
    pub fn code(&self, genome: &Genome) -> String {
        match &genome.0 {
            Form::Code(code) => code.to_code(self.rules.dialect),
            Form::Design(design) => text::decode(&design.source()).into_owned(),
            Form::Revision(Revision(source)) => text::decode(source).into_owned(),
        }
    }

    /// A candidate as a whole file. Unless that is its author's, it has a `;strategy` line for each of
    /// the `notes`.
    pub fn source(&self, genome: &Genome, notes: &[String]) -> Vec<u8> {
        match self.as_revision(genome) {
            Some((original, Revision(source))) => original.file_with(written::with_stamp(source)),
            None => written::with_heading(&self.code(genome), &self.rules, notes),
        }
    }

    /// Whether a candidate is its author's own file, edited.
    pub fn is_a_revision(&self, genome: &Genome) -> bool {
        self.as_revision(genome).is_some()
    }

    /// Whether a file is one that [`Self::source`] gave, with the name and the code that it had.
    pub fn has_written(file: &[u8]) -> bool {
        written::is_as_written(file)
    }

    /// A winner as a whole file, which says how it was made and how it scored.
    pub fn source_of_winner(&self, winner: &Finalist<Genome>, effort: &Effort) -> Vec<u8> {
        // pMARS has a limit on the length of a line.
        const LONGEST_ORIGIN: usize = 40;
        let origin: String = winner.origin.chars().take(LONGEST_ORIGIN).collect();
        let rounds = effort.rounds_played;
        let mut notes = vec![format!(
            "Evolved in {rounds} rounds, starting from: {origin}."
        )];
        let groups = [
            (
                winner.training,
                effort.opponents_trained_on,
                "that it was trained on",
            ),
            (winner.set_aside, effort.opponents_set_aside, "set aside"),
        ];
        for (score, count, which) in groups {
            if let Some(score) = score {
                // Other simulators read only ASCII.
                let score = score.to_string().replace('±', "+/- ").replace("  ", " ");
                let opponents = text::counted(count, "opponent");
                notes.push(format!("Scored {score} against {opponents} {which}."));
            }
        }
        self.source(&winner.genome, &notes)
    }

    /// As many as any budget should have, if it can afford them.
    fn fewest_islands(&self) -> usize {
        self.stocks.len().clamp(16, 64)
    }

    fn stock(&self, island: usize) -> &Stock {
        &self.stocks[island % self.stocks.len()]
    }

    fn as_revision<'a>(&self, genome: &'a Genome) -> Option<(&Original, &'a Revision)> {
        match &genome.0 {
            Form::Revision(revision) => Some((self.original.as_ref()?, revision)),
            _ => None,
        }
    }

    /// The warrior of a source, if a hill would get the same.
    fn assemble(&self, source: &[u8]) -> Option<Warrior> {
        let assembly = self.loader.assemble(source).ok()?;
        assembly.departures.is_empty().then_some(assembly.warrior)
    }
}

/// The contest's rules, with the length that a warrior can really have in a duel.
fn redcode_rules(contest: &Contest) -> Result<Rules, Error> {
    match contest.rules() {
        ferromars_engine::Rules::Mars(mut rules) => {
            rules.length = rules.room(2);
            Ok(rules)
        }
        _ => Err(Error::Usage(
            "only Redcode can be evolved; for DCoreWars there is `tune`".into(),
        )),
    }
}

impl Breed for Evolver {
    type Genome = Genome;
    type GenomeV1 = CodeV1;
    type GenomeV2 = Code;

    const TEST_SHARE: f64 = 0.03;
    const COST: u64 = 1000;

    fn identity(&self) -> Vec<u8> {
        let describe = |stock: &'_ Stock| match stock {
            Stock::Parts(_) | Stock::Skeleton(_) => pack(&"skeleton"),
            Stock::Scratch => pack(&"scratch"),
            Stock::Given(_, Genome(Form::Code(code))) => pack(&CodeV1::from(code.clone())),
            Stock::Given(_, genome) => pack(genome),
        };
        let mut stocks: Vec<_> = self.stocks.iter().map(describe).collect();
        // A later version with more skeletons can go on with the same search.
        stocks.dedup();
        stocks.extend(self.original.iter().flat_map(Original::frozen).map(pack));
        pack(&(self.rules.length, self.rules.dialect.name(), stocks))
    }

    fn wording(&self) -> &[u8] {
        self.original.as_ref().map_or(&[], |it| &it.text.0)
    }

    fn islands(&self, rounds: u64) -> usize {
        const MOST: u64 = 128;
        // From one source, all gains must come together in one line.
        const FOR_A_REVISION: usize = 4;
        if self.original.is_some() {
            return FOR_A_REVISION;
        }
        // By then an island has settled into its design, and more rounds are better spent on others.
        let rounds_per_line = match self.stocks[0] {
            Stock::Parts(_) => 30_000,
            _ => 200_000,
        };
        let can_settle = rounds / (rounds_per_line * u64::from(self.rules.length.max(1)));
        self.fewest_islands().max(can_settle.min(MOST) as usize)
    }

    fn origin(&self, island: usize) -> String {
        match self.stock(island) {
            Stock::Parts(recipe) => recipe.name(),
            Stock::Skeleton(skeleton) => skeleton.name.clone(),
            Stock::Scratch => "random code".into(),
            Stock::Given(name, _) => name.clone(),
        }
    }

    fn founders(&self) -> u64 {
        match self.stocks[0] {
            Stock::Parts(_) | Stock::Skeleton(_) => 32,
            Stock::Scratch => 200,
            Stock::Given(..) => self.stocks.len() as u64,
        }
    }

    fn founder(&self, island: usize, number: u64, random: &mut Random) -> Option<Genome> {
        match self.stock(island) {
            Stock::Parts(recipe) => Some(self.workshop.draw(recipe, random).into()),
            Stock::Skeleton(skeleton) => skeleton.draw(random).map(Genome::from),
            Stock::Scratch => Some(random_genome(&self.rules, random).into()),
            Stock::Given(_, own) if number == 0 => {
                self.baseline_genome().or_else(|| Some(own.clone()))
            }
            // With fewer islands than warriors, the rest must get in somehow.
            Stock::Given(..) if self.stocks.len() > self.fewest_islands() => {
                self.founder(random.random_range(0..self.stocks.len()), 0, random)
            }
            Stock::Given(..) => None,
        }
    }

    fn child(&self, parent: &Genome, mate: &Genome, random: &mut Random) -> (Genome, String) {
        fn any_form((child, change): (impl Into<Genome>, String)) -> (Genome, String) {
            (child.into(), change)
        }
        // A mate of another form has nothing to give.
        let is_alike = std::mem::discriminant(&parent.0) == std::mem::discriminant(&mate.0);
        let mate = if is_alike { mate } else { parent };
        match (&parent.0, &mate.0, &self.original) {
            (Form::Code(parent), Form::Code(mate), _) => {
                any_form(mutate(parent, mate, &self.rules, random))
            }
            (Form::Design(parent), Form::Design(mate), _) => {
                any_form(self.workshop.child(parent, mate, random))
            }
            (Form::Revision(parent), Form::Revision(mate), Some(original)) => {
                any_form(original.child(parent, mate, random))
            }
            _ => (parent.clone(), String::new()),
        }
    }

    fn warrior(&self, genome: &Genome) -> Option<Warrior> {
        let warrior = match &genome.0 {
            Form::Code(code) => Warrior::Mars(code.to_program()?),
            Form::Design(design) => self.assemble(&design.source())?,
            Form::Revision(Revision(source)) => self.assemble(source)?,
        };
        let program = warrior.as_redcode()?;
        let starts_inside = (program.start() as usize) < program.code().len();
        (starts_inside && self.rules.admit(program).is_ok()).then_some(warrior)
    }

    fn is_sound(&self, genome: &Genome) -> bool {
        match &genome.0 {
            Form::Code(code) => code.is_sound(self.rules.core_size),
            Form::Design(design) => design.is_sound(),
            Form::Revision(_) => self.original.is_some(),
        }
    }

    fn spars(&self) -> bool {
        true
    }

    fn remembers(&self) -> bool {
        let remembers = |stock: &Stock| match stock {
            Stock::Given(_, Genome(Form::Code(code))) => code.uses_pspace(),
            _ => false,
        };
        self.stocks.iter().any(remembers)
    }

    fn differ(&self, first: &Genome, second: &Genome) -> bool {
        match [first, second].map(|genome| self.warrior(genome)) {
            [Some(Warrior::Mars(first)), Some(Warrior::Mars(second))] => {
                likeness::differ(&first, &second)
            }
            _ => true,
        }
    }

    fn parts(&self, genome: &Genome) -> usize {
        match (&genome.0, self.as_revision(genome)) {
            (Form::Code(code), _) => code.parts(),
            (_, Some((original, revision))) => original.changes(revision),
            _ => 0,
        }
    }

    fn without(&self, genome: &Genome, part: usize) -> Option<Genome> {
        match (&genome.0, self.as_revision(genome)) {
            (Form::Code(code), _) => code.without(part, self.rules.dialect).map(Genome::from),
            (_, revised) => revised
                .and_then(|(it, revision)| it.undo(revision, part))
                .map(Genome::from),
        }
    }

    fn price_of_a_part(&self, genome: &Genome) -> Option<f64> {
        // An author would not care to read of a change that gains less.
        const LEAST_GAIN: f64 = 0.3;
        self.is_a_revision(genome).then_some(LEAST_GAIN)
    }

    fn baseline(&self) -> Option<Warrior> {
        self.warrior(&self.baseline_genome()?)
    }

    fn baseline_genome(&self) -> Option<Genome> {
        match (&self.stocks[..], &self.original) {
            (_, Some(original)) => Some(original.text.clone().into()),
            ([Stock::Given(_, genome)], _) => Some(genome.clone()),
            _ => None,
        }
    }
}

#[test]
fn a_genome_s_source_assembles_to_its_warrior() {
    use ferromars_engine::{Rounds, Seed};
    use rand::SeedableRng;

    let random = &mut Random::seed_from_u64(1);
    for preset in ["94", "88", "nano", "tiny", "lp"] {
        let rules = ferromars_engine::Rules::Mars(Rules::preset(preset).unwrap());
        let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2).unwrap();
        let evolver = Evolver::new(&contest, Start::Skeletons).unwrap();
        let mate = evolver.founder(0, 0, random).unwrap();
        for island in 0..evolver.stocks.len() {
            let mut genome = evolver.founder(island, 0, random).unwrap();
            for _ in 0..60 {
                let child = evolver.child(&genome, &mate, random).0;
                // An edit of text may well not assemble.
                if !matches!(child.0, Form::Code(_)) && evolver.warrior(&child).is_none() {
                    continue;
                }
                genome = child;
                let source = String::from_utf8(evolver.source(&genome, &[])).unwrap();
                let assembly = contest.loader().assemble(source.as_bytes()).expect(&source);
                let warrior = evolver.warrior(&genome).expect(&source);
                assert_eq!(assembly.warrior.digest(), warrior.digest(), "{source}");
                assert!(
                    evolver.is_sound(&genome) && Evolver::has_written(source.as_bytes()),
                    "{source}"
                );
                assert_eq!(assembly.departures, [], "{source}");
            }
        }
    }
}
