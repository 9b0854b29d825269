//! This program against others, in turns.
//!
//! A shared machine's speed drifts within seconds, so only times that were taken side by side are
//! compared. Each is a whole process's CPU time.

use std::path::{Path, PathBuf};

use ferromars_asm::{Language, text};
use ferromars_engine::Engine;
use serde::Serialize;

use crate::calls::{Calls, Executable};
use crate::speed::{LogSpeed, Speed};
use crate::workload::{Draw, Play, Workload};
use crate::{Platform, median};
use ferromars_league::{Error, Result, file};

/// What this program is raced against.
#[derive(Clone, Debug)]
pub enum Rival {
    /// Another build of ferromars.
    Baseline(PathBuf),
    /// This program, with one engine forced.
    Engine(Engine),
    /// A program that takes pMARS's options, and any arguments to put before those.
    Peer(PathBuf, Vec<String>),
}

impl Rival {
    /// A peer plays one match in each process, so it is given this many unless told otherwise.
    pub const PEER_MATCHES: usize = 24;

    fn name(&self) -> String {
        match self {
            Self::Baseline(path) | Self::Peer(path, _) => file::name(path),
            Self::Engine(engine) => engine.name().into(),
        }
    }

    /// Whether it has any way of playing a workload.
    fn takes_part_in(&self, workload: &Workload) -> bool {
        match self {
            Self::Peer(..) => {
                matches!(workload.play, Play::Results | Play::Calls)
                    && workload.contest.rules().language() == Language::Mars
            }
            // No command asks for statistics.
            _ => workload.play != Play::Statistics,
        }
    }
}

/// How races are run.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    /// This program.
    pub program: &'a Path,
    /// The threads that each process of ferromars may use.
    pub jobs: u16,
    /// The turns of each race, at least 2. By default it goes on until its interval is narrow.
    pub turns: Option<usize>,
    /// Is told each workload's name as it starts.
    pub progress: &'a dyn Fn(&str),
}

/// One workload against one rival.
#[derive(Clone, Debug, Serialize)]
pub struct RaceRow {
    /// The workload, or `overall` for the geometric mean of several.
    pub name: &'static str,
    /// Its path, or the name of its engine.
    pub rival: String,
    /// How many times each played it.
    pub turns: usize,
    /// This program's median CPU time.
    pub cpu_seconds: f64,
    /// The rival's.
    pub rival_cpu_seconds: f64,
    /// How they compare.
    #[serde(flatten)]
    pub speed: Speed,
}

/// The results of some races.
#[derive(Clone, Debug, Serialize)]
pub struct Race {
    /// What this program is.
    #[serde(flatten)]
    pub platform: Platform,
    /// By rival, and then by workload.
    pub comparisons: Vec<RaceRow>,
    /// Why a peer could not play some workloads.
    pub skipped: Vec<String>,
    /// Where a rival's results were not this program's. Those workloads were not timed.
    pub disagreements: Vec<String>,
}

impl Race {
    /// Races each rival on each workload that it can play.
    ///
    /// # Errors
    /// If a program cannot be run, or a ferromars fails.
    pub fn run(workloads: &[Workload], rivals: &[Rival], track: Track) -> Result<Self> {
        let mut race = Self {
            platform: Platform::find()?,
            comparisons: Vec::new(),
            skipped: Vec::new(),
            disagreements: Vec::new(),
        };
        for rival in rivals {
            race.add_rival(workloads, rival, track)?;
        }
        Ok(race)
    }

    fn add_rival(&mut self, workloads: &[Workload], rival: &Rival, track: Track) -> Result<()> {
        let first_row = self.comparisons.len();
        let mut speeds = Vec::new();
        for workload in workloads.iter().filter(|each| rival.takes_part_in(each)) {
            let name = workload.name;
            (track.progress)(name);
            let heat = Heat::new(workload, rival, track)?;
            match heat.first_disagreement() {
                Ok(None) => {}
                Ok(Some(difference)) => {
                    self.disagreements.push(format!("{name}: {difference}"));
                    continue;
                }
                // Few simulators have all of pMARS's options.
                Err(Error::Input(reason)) if matches!(rival, Rival::Peer(..)) => {
                    self.skipped.push(format!("{name}: {reason}"));
                    continue;
                }
                Err(error) => return Err(error),
            }
            let turns = heat.take_turns(track.turns)?;
            let speed = log_speed(&turns);
            speeds.push(speed);
            self.comparisons.push(RaceRow {
                name,
                rival: rival.name(),
                turns: turns.len(),
                cpu_seconds: median(turns.iter().map(|[ours, _]| *ours)),
                rival_cpu_seconds: median(turns.iter().map(|[_, theirs]| *theirs)),
                speed: speed.to_speed(),
            });
        }

        let rows = &self.comparisons[first_row..];
        if rows.len() > 1 {
            self.comparisons.push(RaceRow {
                name: "overall",
                rival: rival.name(),
                turns: rows.iter().map(|row| row.turns).sum(),
                cpu_seconds: rows.iter().map(|row| row.cpu_seconds).sum(),
                rival_cpu_seconds: rows.iter().map(|row| row.rival_cpu_seconds).sum(),
                speed: LogSpeed::mean_of(&speeds).to_speed(),
            });
        }
        Ok(())
    }
}

/// The CPU seconds that this program took in one turn, and the rival.
type Turn = [f64; 2];

fn log_speed(turns: &[Turn]) -> LogSpeed {
    // Some clocks tick too seldom to see a short process.
    let ratio = |[ours, theirs]: &Turn| theirs.max(1e-6) / ours.max(1e-6);
    LogSpeed::of_turns(&turns.iter().map(ratio).collect::<Vec<_>>())
}

/// Two programs, ready to play one workload.
struct Heat<'a> {
    workload: &'a Workload,
    /// This one, and the rival.
    programs: [Executable; 2],
    calls: Calls,
    /// By call, the warriors of its match. There are none for a round robin.
    lineups: Vec<Vec<usize>>,
    speaks_pmars: bool,
}

impl<'a> Heat<'a> {
    fn new(workload: &'a Workload, rival: &Rival, track: Track) -> Result<Self> {
        let ours = Executable::new(track.program);
        let mut theirs = ours.clone();
        match rival {
            Rival::Baseline(path) | Rival::Peer(path, _) => theirs.path.clone_from(path),
            Rival::Engine(engine) => theirs.engine = Some(*engine),
        }
        let mut lineups = workload.lineups.clone().unwrap_or_default();
        let (programs, calls) = match rival {
            Rival::Peer(_, arguments) => {
                let ours = ours.as_pmars();
                theirs.arguments = arguments.iter().map(Into::into).collect();
                if lineups.is_empty() {
                    lineups = some_pairs(workload.entrants.len());
                }
                let calls = Calls::of_pmars(workload, &lineups, Some(&ours))?;
                theirs.lacks_length = calls.run(&theirs, &calls.all[0]).is_err();
                ([ours, theirs], calls)
            }
            _ if workload.play == Play::Calls => {
                let calls = Calls::of_pmars(workload, &lineups, None)?;
                ([ours.as_pmars(), theirs.as_pmars()], calls)
            }
            _ => ([ours, theirs], Calls::of_commands(workload, track.jobs)?),
        };
        Ok(Self {
            workload,
            speaks_pmars: !programs[0].arguments.is_empty(),
            programs,
            calls,
            lineups,
        })
    }

    /// Plays a turn that is not timed, which also brings both programs into memory.
    fn first_disagreement(&self) -> Result<Option<String>> {
        for (index, call) in self.calls.all.iter().enumerate() {
            let ours = self.results(&self.calls.run(&self.programs[0], call)?.printed);
            let theirs = self.results(&self.calls.run(&self.programs[1], call)?.printed);
            if ours == theirs {
                continue;
            }
            let rival = file::name(&self.programs[1].path);
            let Some(lineup) = self.lineups.get(index) else {
                return Ok(Some(format!("{rival} gives other standings")));
            };
            let file_of = |&seat: &usize| self.workload.entrants[seat].file.as_str();
            let files: Vec<_> = lineup.iter().map(file_of).collect();
            let [ours, theirs] = [ours, theirs].map(|words| text::clipped(&words.join(" ")));
            return Ok(Some(format!(
                "for {}, {rival} gives \"{theirs}\" and not \"{ours}\"",
                files.join(" against ")
            )));
        }
        Ok(None)
    }

    /// The numbers in what a program printed that both must agree on.
    fn results(&self, printed: &[u8]) -> Vec<String> {
        if self.speaks_pmars {
            let printed = text::decode(printed);
            return printed.split_whitespace().map(Into::into).collect();
        }
        // Later versions may have more columns.
        let mut reader = csv::Reader::from_reader(printed);
        let headings = reader.headers().cloned().unwrap_or_default();
        let mut results = Vec::new();
        for row in reader.records().map_while(|row| row.ok()) {
            for (heading, value) in headings.iter().zip(&row) {
                if matches!(heading, "wins" | "ties" | "losses") {
                    results.push(value.into());
                }
            }
        }
        results
    }

    fn take_turns(&self, wanted: Option<usize>) -> Result<Vec<Turn>> {
        const FEWEST: usize = 6;
        // Fewer than this can agree closely by luck.
        const FEWEST_TO_SETTLE: usize = 12;
        const MOST_SECONDS: f64 = 6.0;
        let mut turns = Vec::new();
        loop {
            turns.push(self.take_turn(turns.len())?);
            let count = turns.len();
            let seconds: f64 = turns.as_flattened().iter().sum();
            let is_done = match wanted {
                Some(wanted) => count >= wanted.max(2),
                None if count >= FEWEST && seconds >= MOST_SECONDS => true,
                None => count >= FEWEST_TO_SETTLE && log_speed(&turns).is_settled(),
            };
            if is_done {
                return Ok(turns);
            }
        }
    }

    /// The two alternate call by call, and swap who goes first, so that neither gains by its place.
    fn take_turn(&self, number: usize) -> Result<Turn> {
        let mut turn = [0.0; 2];
        for (index, call) in self.calls.all.iter().enumerate() {
            let first = (number + index) % 2;
            for side in [first, 1 - first] {
                turn[side] += self.calls.run(&self.programs[side], call)?.seconds;
            }
        }
        Ok(turn)
    }
}

/// Every pair of this many warriors, or a few at random if that is too many.
fn some_pairs(warriors: usize) -> Vec<Vec<usize>> {
    let matches = Rival::PEER_MATCHES;
    if warriors * (warriors - 1) / 2 > matches {
        return Draw { matches, seats: 2 }.lineups(warriors, 1);
    }
    let pairs_of = |first| (first + 1..warriors).map(move |second| vec![first, second]);
    (0..warriors).flat_map(pairs_of).collect()
}
