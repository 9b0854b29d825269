//! A workload as command lines, which any version of ferromars or any pMARS can be given.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ferromars_asm::text;
use ferromars_engine::{Engine, Rules, Seed, Sharing, mars};
use tempfile::TempDir;
use wait4::Wait4;

use crate::workload::{Play, Workload, scratch_folder};
use ferromars_league::{Error, Result, file, rule_flags};

/// A program, and the arguments that come before those of every call.
#[derive(Clone, Debug)]
pub(crate) struct Executable {
    pub path: PathBuf,
    pub arguments: Vec<OsString>,
    pub engine: Option<Engine>,
    /// Whether `-l` is left out of its calls, since it has no such option.
    pub lacks_length: bool,
}

impl Executable {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            arguments: Vec::new(),
            engine: None,
            lacks_length: false,
        }
    }

    /// The same ferromars, acting as pMARS.
    pub fn as_pmars(&self) -> Self {
        Self {
            arguments: vec!["pmars".into()],
            ..self.clone()
        }
    }
}

/// What one process did.
pub(crate) struct Finished {
    /// Its CPU time.
    pub seconds: f64,
    pub printed: Vec<u8>,
}

/// The arguments of each process that plays a workload, and the files that they name.
pub(crate) struct Calls {
    folder: TempDir,
    pub all: Vec<Vec<OsString>>,
}

impl Calls {
    /// Calls of `tournament` or `battle`, which print CSV.
    pub fn of_commands(workload: &Workload, jobs: u16) -> Result<Self> {
        let mut calls = Self::new()?;
        let files = calls.write_sources(workload)?;
        let contest = &workload.contest;
        let mut options = format!("--format csv --jobs {jobs} --rounds {}", contest.rounds());
        options += &match contest.seed() {
            Seed::Native(seed) => format!(" --seed {seed}"),
            Seed::Pmars(seed) => format!(" --pmars-seed {seed}"),
        };
        let mut options = words(&options);
        options.extend(
            rule_flags::all(&contest.rules())
                .into_iter()
                .map(Into::into),
        );
        match workload.play {
            Play::Stored => options.extend(["--db".into(), calls.store().into()]),
            Play::Detail => options.push("--detail".into()),
            _ => {}
        }

        let Some(lineups) = &workload.lineups else {
            let folder = calls.folder.path().join("warriors");
            let mut start = vec!["tournament".into(), folder.into()];
            start.extend(words(match contest.sharing() {
                Sharing::Shared => "--placements shared",
                _ => "--placements own",
            }));
            calls.all.push([start, options].concat());
            return Ok(calls);
        };
        for lineup in lineups {
            let seated = lineup.iter().map(|&index| files[index].clone()).collect();
            calls
                .all
                .push([words("battle"), seated, options.clone()].concat());
        }
        Ok(calls)
    }

    /// Calls with pMARS's options, one for each line-up. Some simulators read only what pMARS has
    /// assembled, so `assembler` makes that first.
    pub fn of_pmars(
        workload: &Workload,
        lineups: &[Vec<usize>],
        assembler: Option<&Executable>,
    ) -> Result<Self> {
        let contest = &workload.contest;
        let Rules::Mars(rules) = contest.rules() else {
            return Err(Error::Usage("pMARS does not play DCoreWars".into()));
        };
        let mut calls = Self::new()?;
        let files = calls.write_sources(workload)?;
        let rule_options = pmars_options(&rules);
        if let Some(assembler) = assembler {
            let used =
                (0..files.len()).filter(|index| lineups.iter().flatten().any(|at| at == index));
            for source in used.map(|index| &files[index]) {
                let call = [words(&format!("-A {rule_options}")), vec![source.clone()]].concat();
                write(source.as_ref(), &calls.run(assembler, &call)?.printed)?;
            }
        }

        let seed = match contest.seed() {
            Seed::Pmars(seed) => seed,
            Seed::Native(_) => rules.distance.max(rules.core_size / 2),
        };
        let options = format!("-b -k -F {seed} -r {} {rule_options}", contest.rounds());
        for lineup in lineups {
            let seated = lineup.iter().map(|&index| files[index].clone()).collect();
            calls.all.push([words(&options), seated].concat());
        }
        Ok(calls)
    }

    fn new() -> Result<Self> {
        Ok(Self {
            folder: scratch_folder()?,
            all: Vec::new(),
        })
    }

    fn store(&self) -> PathBuf {
        self.folder.path().join("results.db")
    }

    /// Writes a file for each entrant, and gives their paths.
    fn write_sources(&self, workload: &Workload) -> Result<Vec<OsString>> {
        let folder = self.folder.path().join("warriors");
        fs::create_dir(&folder).map_err(Error::io("make", &folder))?;
        let mut files = Vec::new();
        for (index, entrant) in workload.entrants.iter().enumerate() {
            let extension = entrant.warrior.language().source_extension();
            let path = folder.join(format!("{index:06}.{extension}"));
            write(&path, &entrant.warrior.to_source())?;
            files.push(path.into());
        }
        Ok(files)
    }

    /// Runs a program on one call. Its output goes to files, so that it never waits for a reader.
    pub fn run(&self, program: &Executable, call: &[OsString]) -> Result<Finished> {
        let [output, errors] = ["output", "errors"].map(|name| self.folder.path().join(name));
        let create = |path: &Path| File::create(path).map_err(Error::io("write", path));
        let read = |path: &Path| fs::read(path).map_err(Error::io("read", path));
        // Each call starts with no store. Most never make one.
        _ = fs::remove_file(self.store());

        let mut command = Command::new(&program.path);
        let mut call = call.to_vec();
        if let Some(at) = call
            .iter()
            .position(|word| word == "-l")
            .filter(|_| program.lacks_length)
        {
            call.drain(at..at + 2);
        }
        command.args(&program.arguments).args(call);
        command.stdin(Stdio::null());
        command.stdout(create(&output)?).stderr(create(&errors)?);
        if let Some(engine) = program.engine {
            command.env("FERROMARS_ENGINE", engine.name());
        }
        let ended = command.spawn().and_then(|mut child| child.wait4());
        let ended = ended.map_err(Error::io("run", &program.path))?;
        if !ended.status.success() {
            let said = read(&errors)?;
            let said = text::decode(&said);
            let first_line = said.lines().find(|line| !line.trim().is_empty());
            return Err(Error::Input(format!(
                "{} failed ({}): {}",
                file::name(&program.path),
                ended.status,
                first_line.unwrap_or("it said nothing").trim()
            )));
        }
        Ok(Finished {
            seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
            printed: read(&output)?,
        })
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(Error::io("write", path))
}

fn words(text: &str) -> Vec<OsString> {
    text.split_whitespace().map(OsString::from).collect()
}

/// The rules as pMARS's options. Other simulators lack some, so those are given only if needed.
fn pmars_options(rules: &mars::Rules) -> String {
    let only_the_size = mars::RulesBuilder {
        core_size: Some(rules.core_size),
        length: Some(1),
        ..mars::RulesBuilder::default()
    };
    let usual = only_the_size.build(*rules).unwrap_or(*rules);
    let mut options = format!(
        "-s {} -c {} -p {} -d {}",
        rules.core_size, rules.cycles, rules.processes, rules.distance
    );
    for (letter, value, unless) in [
        ('l', rules.length, mars::Rules::default().length),
        ('S', rules.pspace, usual.pspace),
        ('R', rules.read_limit, rules.core_size),
        ('W', rules.write_limit, rules.core_size),
    ] {
        if value != unless {
            options += &format!(" -{letter} {value}");
        }
    }
    options
}
