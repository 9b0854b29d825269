//! Redcode warriors, as a breed.

use ferromars_asm::mars::{Dialect, Opcode, Rules};
use ferromars_asm::{Assembly, Loader, Warrior, text};
use ferromars_engine::Contest;
use rand::RngExt;

use super::genome::{Genome, GenomeV1, Line, Operand};
use super::lift::constants_of;
use super::mutate::{mutate, random_genome};
use super::skeletons::Skeleton;
use crate::race::pack;
use crate::{Breed, Effort, Error, Finalist, Random};

/// What can be taken from each line in pruning: see [`Evolver::without`].
const PARTS_PER_LINE: usize = 5;

/// What the islands of an [`Evolver`] start from.
#[derive(Clone, Debug)]
pub enum Start {
    /// The classic strategies, with constants at random. On small hills, random code too.
    Skeletons,
    /// Random code.
    Scratch,
    /// These warriors, from [`Evolver::adopt`].
    Given(Vec<(String, Genome)>),
}

/// What one island starts from.
#[derive(Clone, Debug)]
enum Stock {
    Skeleton(Box<Skeleton>),
    Scratch,
    Given(String, Genome),
}

/// Breeds Redcode for some rules. Give it to a [`Search`](crate::Search). It never sees the
/// opponents, so it cannot copy from them.
#[derive(Clone, Debug)]
pub struct Evolver {
    rules: Rules,
    stocks: Vec<Stock>,
}

impl Evolver {
    /// An evolver for the contest's rules.
    ///
    /// # Errors
    /// If the contest is not on the MARS, or it is to start from warriors and is given none.
    pub fn new(contest: &Contest, start: Start) -> Result<Self, Error> {
        // Up to this length, random code does as well as the classic strategies.
        const SMALL: u32 = 20;
        let rules = redcode_rules(contest)?;
        let mut stocks = Vec::new();
        match start {
            Start::Skeletons => {
                let skeletons = Skeleton::all(rules).into_iter().map(Box::new);
                stocks.extend(skeletons.map(Stock::Skeleton));
                if rules.length <= SMALL || stocks.is_empty() {
                    stocks.push(Stock::Scratch);
                }
            }
            Start::Scratch => stocks.push(Stock::Scratch),
            Start::Given(warriors) if warriors.is_empty() => {
                return Err(Error::Usage("there is no warrior to start from".into()));
            }
            Start::Given(warriors) => {
                let stock = |(name, genome)| Stock::Given(name, genome);
                stocks.extend(warriors.into_iter().map(stock));
            }
        }
        Ok(Self { rules, stocks })
    }

    /// A warrior's genome, to start from or to [suggest](crate::Search::suggest).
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
        let core_size = redcode_rules(contest)?.core_size;
        contest.admit_to_duels(warrior)?;
        if warrior.length() == 0 {
            return Err(Error::Usage("it has no instructions".into()));
        }
        let loader = loader.clone().without_hints();
        let is_its_own = |assembly: &Assembly| assembly.warrior.digest() == warrior.digest();
        let assembly = loader.assemble(source).ok().filter(is_its_own);
        let assembly = assembly.unwrap_or_else(|| warrior.clone().into());
        let constants = constants_of(&loader, source, &assembly.map, core_size);
        let genome = Genome::of_source(&assembly, &loader, source, constants);
        genome
            .ok_or_else(|| Error::Usage("it does not start at one of its own instructions".into()))
    }

    /// A candidate's constants and code, with no heading.
    pub fn code(&self, genome: &Genome) -> String {
        genome.to_code(self.rules.dialect)
    }

    /// A candidate as a whole file, with a `;strategy` line for each of the `notes`.
    pub fn source(&self, genome: &Genome, notes: &[String]) -> String {
        let mut presets = Rules::PRESETS.iter();
        let hill = presets.find(|(_, rules)| *rules == self.rules);
        let hill = hill.map_or(String::new(), |(name, _)| format!("-{name}"));
        let code = self.code(genome);
        let mut source = format!(";redcode{hill}\n{}", signature(&code));
        for note in notes {
            source += &format!(";strategy {}\n", text::printable(note.as_bytes()));
        }
        let core_size = self.rules.core_size;
        source + &format!(";assert CORESIZE == {core_size}\n\n{code}")
    }

    /// Whether a file is one that [`Self::source`] gave, with the name and the code that it had.
    pub fn has_written(file: &[u8]) -> bool {
        let source = text::decode(&text::normalize(file)).replace("\r\n", "\n");
        let parts = source.split_once("\n\n");
        parts.is_some_and(|(heading, code)| heading.contains(&signature(code)))
    }

    /// A winner as a whole file, which says how it was made and how it scored.
    pub fn source_of_winner(&self, winner: &Finalist<Genome>, effort: &Effort) -> String {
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
}

/// The name and the author of some evolved `code`. Hills tell warriors apart by their names.
fn signature(code: &str) -> String {
    let tag = crc32fast::hash(code.as_bytes()) >> 8;
    format!(";name Evolved {tag:06x}\n;author ferromars\n")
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
    type GenomeV1 = GenomeV1;

    const TEST_SHARE: f64 = 0.03;
    const COST: u64 = 1000;

    fn identity(&self) -> Vec<u8> {
        let describe = |stock: &'_ Stock| match stock {
            Stock::Skeleton(_) => pack(&"skeleton"),
            Stock::Scratch => pack(&"scratch"),
            Stock::Given(_, genome) => pack(&GenomeV1::from(genome.clone())),
        };
        let mut stocks: Vec<_> = self.stocks.iter().map(describe).collect();
        // A later version with more skeletons can go on with the same search.
        stocks.dedup();
        pack(&(self.rules.length, self.rules.dialect.name(), stocks))
    }

    fn islands(&self, rounds: u64) -> usize {
        // By then an island has settled into its design, and more rounds are better spent on others.
        const ROUNDS_PER_LINE: u64 = 200_000;
        const MOST: u64 = 128;
        let can_settle = rounds / (ROUNDS_PER_LINE * u64::from(self.rules.length.max(1)));
        self.fewest_islands().max(can_settle.min(MOST) as usize)
    }

    fn origin(&self, island: usize) -> String {
        match self.stock(island) {
            Stock::Skeleton(skeleton) => skeleton.name.clone(),
            Stock::Scratch => "random code".into(),
            Stock::Given(name, _) => name.clone(),
        }
    }

    fn founders(&self) -> u64 {
        match self.stocks[0] {
            Stock::Skeleton(_) => 32,
            Stock::Scratch => 200,
            Stock::Given(..) => self.stocks.len() as u64,
        }
    }

    fn founder(&self, island: usize, number: u64, random: &mut Random) -> Option<Genome> {
        match self.stock(island) {
            Stock::Skeleton(skeleton) => skeleton.draw(random),
            Stock::Scratch => Some(random_genome(&self.rules, random)),
            Stock::Given(_, own) if number == 0 => Some(own.clone()),
            // With fewer islands than warriors, the rest must get in somehow.
            Stock::Given(..) if self.stocks.len() > self.fewest_islands() => {
                self.founder(random.random_range(0..self.stocks.len()), 0, random)
            }
            Stock::Given(..) => None,
        }
    }

    fn child(&self, parent: &Genome, mate: &Genome, random: &mut Random) -> (Genome, String) {
        mutate(parent, mate, &self.rules, random)
    }

    fn warrior(&self, genome: &Genome) -> Option<Warrior> {
        let program = genome.to_program()?;
        self.rules.admit(&program).ok()?;
        Some(Warrior::Mars(program))
    }

    fn is_sound(&self, genome: &Genome) -> bool {
        genome.is_sound(self.rules.core_size)
    }

    fn spars(&self) -> bool {
        true
    }

    fn remembers(&self) -> bool {
        let uses_pspace = |genome: &Genome| genome.lines.iter().any(|it| it.opcode.uses_pspace());
        let remembers = |stock: &Stock| matches!(stock, Stock::Given(_, it) if uses_pspace(it));
        self.stocks.iter().any(remembers)
    }

    /// They differ if a fifth of their lines have no like in the other, numbers apart, or else if
    /// most of their large numbers do. Two papers with other steps play quite differently.
    fn differ(&self, first: &Genome, second: &Genome) -> bool {
        let shapes = |genome: &Genome| {
            let code = genome.lines.iter().filter(|&line| *line != Line::BLANK);
            code.map(Line::shape).collect::<Vec<_>>()
        };
        let numbers = |genome: &Genome| {
            let code = (0..genome.lines.len()).map(|line| genome.instruction(line));
            let fields = code.flat_map(|it| it.signed_fields(genome.core_size));
            let is_large = |field: &i64| field.unsigned_abs() as usize > genome.lines.len();
            fields.filter(is_large).collect::<Vec<_>>()
        };
        let new_shapes = share_unmatched(&shapes(first), &shapes(second));
        let new_numbers = share_unmatched(&numbers(first), &numbers(second));
        new_numbers > 0.5 && new_shapes >= 0.2 || new_numbers > 0.8 || new_shapes > 0.5
    }

    fn parts(&self, genome: &Genome) -> usize {
        PARTS_PER_LINE * genome.lines.len()
    }

    /// From a line's last part to its first: its place, its instruction, all of that but the numbers,
    /// and each of its operands.
    fn without(&self, genome: &Genome, part: usize) -> Option<Genome> {
        let index = part / PARTS_PER_LINE;
        let is_88 = self.rules.dialect == Dialect::Icws88;
        let mut simpler = genome.clone();
        let line = simpler.lines.get_mut(index)?;
        match part % PARTS_PER_LINE {
            4 => simpler.remove(index),
            3 => *line = Line::BLANK,
            2 if line.opcode != Opcode::Dat => line.keep_only_numbers(),
            2 => return None,
            side if is_88 => line.operands[side] = Operand::number(line.operands[side].mode, 0),
            side => line.operands[side] = Operand::ZERO,
        }
        (simpler != *genome).then_some(simpler)
    }

    fn baseline(&self) -> Option<Warrior> {
        self.warrior(&self.baseline_genome()?)
    }

    fn baseline_genome(&self) -> Option<Genome> {
        match &self.stocks[..] {
            [Stock::Given(_, genome)] => Some(genome.clone()),
            _ => None,
        }
    }
}

/// The share of the longer list that the other has no match for.
fn share_unmatched<T: PartialEq>(first: &[T], second: &[T]) -> f64 {
    let mut left: Vec<_> = second.iter().collect();
    for item in first {
        if let Some(place) = left.iter().position(|&other| other == item) {
            left.swap_remove(place);
        }
    }
    let longer = first.len().max(second.len());
    let matched = second.len() - left.len();
    (longer - matched) as f64 / longer.max(1) as f64
}

#[test]
fn a_genome_s_source_assembles_to_its_warrior() {
    use ferromars_engine::{Rounds, Seed};
    use rand::SeedableRng;

    let random = &mut Random::seed_from_u64(1);
    for preset in ["94nop", "88", "nano", "tiny"] {
        let rules = ferromars_engine::Rules::Mars(Rules::preset(preset).unwrap());
        let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2).unwrap();
        let evolver = Evolver::new(&contest, Start::Skeletons).unwrap();
        let mate = evolver.founder(0, 0, random).unwrap();
        for island in 0..evolver.stocks.len() {
            let mut genome = evolver.founder(island, 0, random).unwrap();
            for _ in 0..60 {
                genome = evolver.child(&genome, &mate, random).0;
                let source = evolver.source(&genome, &[]);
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
