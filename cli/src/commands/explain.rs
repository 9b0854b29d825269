//! `ferromars explain`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use ferromars_asm::text::{clipped, counted};
use ferromars_debugger::analysis::{Cause, Example, PartUse};
use ferromars_engine::job::Driver;
use ferromars_engine::scoring::Score;
use ferromars_engine::{Contest, Seed, Sharing};
use ferromars_league::html::ExplanationPage;
use ferromars_league::report::Explained;
use ferromars_league::{Entry, NO_INSTRUCTIONS, Skipped, file, rule_flags};
use serde::Serialize;

use crate::loading;
use crate::options::{MatchOptions, RunOptions};
use crate::output::{Report, Table, printable};
use crate::running::Follower;
use crate::wildcards::as_no_option;

/// So many causes fit on the first screen.
const USUALLY_LISTED: usize = 4;

#[derive(clap::Args)]
#[command(mut_arg("rounds", |rounds| rounds.help(
    "Rounds against each opponent [default: 200, or about 10000 in all if that is fewer]"
)))]
pub struct Arguments {
    /// The warrior to explain
    file: PathBuf,
    /// An opponent, a folder of them, or a hill; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    /// List every cause, and what ran line by line
    #[arg(long)]
    all: bool,
    /// Also write a page, with charts of when rounds end and of the score by distance
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { run, matches, .. } = arguments;
    let mut options = matches.to_options()?;
    if matches.pmars_seed.is_none() {
        options.sharing = Sharing::PerOpponent;
    }
    let own = Entry::new(&arguments.file);
    let theirs = loading::search(&Entry::all(&arguments.against), options.machine)?;
    let inputs = [std::slice::from_ref(&own), &theirs].concat();
    run.start_threads()?;
    let setup = loading::setup(&options, &inputs, 2)?;
    if let Some(page) = &arguments.html {
        file::check_destination_spares_sources(page, &inputs)?;
    }
    let assembly = loading::load(&own, setup.loader())?;
    if assembly.warrior.length() == 0 {
        bail!("{}: {NO_INSTRUCTIONS}", own.file());
    }
    let subject = own.enter(assembly.clone());
    let opponents = loading::load_opponents(&setup, &theirs, std::slice::from_ref(&subject))?;

    let contest = setup.contest();
    let rounds = matches.rounds.map(|_| contest.rounds());
    let follower = Follower::default();
    let driver = Driver::monitored(&follower);
    let mut explained = Explained::play(contest, &subject, assembly, opponents, rounds, &driver)?;
    follower.progress.clear();
    let flags = replay_flags(contest, &options.definitions, rounds);
    for Cause { example, .. } in &mut explained.explanation.causes {
        let files = [
            &subject.file,
            &explained.opponents[example.opponent].identity.file,
        ];
        example.watch = watch_command(files, &flags, example);
    }

    let title = run
        .title
        .clone()
        .unwrap_or_else(|| format!("Why {} loses", explained.identity.label()));
    let page = ExplanationPage {
        title: &title,
        report: &explained,
    };
    let written = arguments
        .html
        .as_deref()
        .map_or(Ok(()), |path| page.write(path));
    ExplainReport {
        explained,
        lists_all: arguments.all,
    }
    .print(run)?;
    Ok(written?)
}

/// The options that every round of a run is played again with.
fn replay_flags(
    contest: &Contest,
    definitions: &[(String, String)],
    rounds: Option<u32>,
) -> Vec<String> {
    let mut flags = rule_flags::shortest(&contest.rules());
    for (name, value) in definitions {
        flags.extend(["-D".into(), format!("{name}={value}")]);
    }
    if let Some(rounds) = rounds {
        flags.extend(["--rounds".into(), rounds.to_string()]);
    }
    if let Seed::Pmars(seed) = contest.seed() {
        flags.extend(["--pmars-seed".into(), seed.to_string()]);
    }
    flags
}

fn watch_command(files: [&String; 2], flags: &[String], example: &Example) -> Option<String> {
    let files = files.map(|name| file::name(as_no_option(name.into()).as_ref()));
    let words = files.iter().chain(flags).map(|word| quoted(word));
    let words = words.collect::<Option<Vec<_>>>()?.join(" ");
    let seed = example
        .seed
        .map_or(String::new(), |seed| format!(" --seed {seed}"));
    Some(format!(
        "ferromars watch {words}{seed} --round {} --cycle {}",
        example.round, example.cycle
    ))
}

/// A word as this system's shells take it, unless it cannot be kept from being obeyed.
fn quoted(word: &str) -> Option<String> {
    let for_unix = shlex::try_quote(word).ok()?;
    if !cfg!(windows) || for_unix == word {
        return Some(for_unix.into());
    }
    // cmd.exe has only double quotes, inside which it or PowerShell still acts on these.
    let is_inert = !word.contains(['"', '“', '”', '„', '%', '$', '`']);
    is_inert.then(|| format!("\"{word}\""))
}

#[derive(Serialize)]
struct ExplainReport {
    #[serde(flatten)]
    explained: Explained,
    #[serde(skip)]
    lists_all: bool,
}

impl Report for ExplainReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.explained.explanation.causes
    }

    fn skipped(&self) -> &[Skipped] {
        &self.explained.skipped
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let explained = &self.explained;
        let found = &explained.explanation;
        let [wins, ties, losses] = found.score.results().percentages();
        writeln!(out, "{}", explained.summary())?;
        writeln!(
            out,
            "{} scores {}. It wins {wins:.0}%, ties {ties:.0}% and loses {losses:.0}%.\n",
            printable(&explained.identity.label()),
            found.score,
        )?;
        self.write_causes(out)?;
        writeln!(out, "{}\n\n{}", self.against(), self.what_ran())
    }
}

fn percent(share: f64) -> String {
    format!("{share:.1}")
}

impl ExplainReport {
    fn write_causes(&self, out: &mut dyn Write) -> io::Result<()> {
        let causes = &self.explained.explanation.causes;
        if causes.is_empty() {
            return writeln!(
                out,
                "No one cause costs points that these rounds can tell from chance.\n"
            );
        }
        writeln!(out, "What went wrong first, by the points that it costs:\n")?;
        let listed = if self.lists_all {
            causes.len()
        } else {
            USUALLY_LISTED
        };
        for cause in causes.iter().take(listed) {
            let cost = Score::new(cause.points, cause.margin);
            writeln!(out, "{cost}  {}", printable(&cause.headline()))?;
            writeln!(out, "    {}", cause.circumstances(self.explained.time_unit))?;
            let Example { story, watch, .. } = &cause.example;
            let story = story.as_ref().map(|story| format!("For example, {story}."));
            for line in story.iter().chain(watch) {
                writeln!(out, "    {}", printable(line))?;
            }
            writeln!(out)?;
        }
        if let Some(rest @ [_, ..]) = causes.get(listed..) {
            let points: f64 = rest.iter().map(|cause| cause.points).sum();
            let rest = counted(rest.len(), "more cause");
            writeln!(
                out,
                "`--all` lists {rest}, with {points:.1} points in all.\n"
            )?;
        }
        Ok(())
    }

    fn against(&self) -> Table {
        let mut table = Table::new(&[
            "Against",
            ">Opponents",
            ">Win%",
            ">Tie%",
            ">Loss%",
            ">Score",
        ]);
        for row in &self.explained.explanation.against {
            let [wins, ties, losses] = row.score.results().percentages().map(percent);
            table.row(&[
                &row.strategy,
                &row.opponents,
                &wins,
                &ties,
                &losses,
                &row.score,
            ]);
        }
        table
    }

    fn what_ran(&self) -> Table {
        let found = &self.explained.explanation;
        let mut table = Table::new(&["What ran", ">Lines", ">Steps%", ">Reached%"]);
        for PartUse {
            part,
            steps,
            reached,
            lines,
        } in &found.parts
        {
            if *reached == 0.0 && !self.lists_all {
                continue;
            }
            let span = match &lines[..] {
                [first, .., last] => format!("{}-{}", first.line, last.line),
                _ => lines[0].line.to_string(),
            };
            table.row(&[&clipped(part), &span, &percent(*steps), &percent(*reached)]);
            for line in lines.iter().filter(|_| self.lists_all) {
                let text = format!("  {}", clipped(&line.text));
                table.row(&[
                    &text,
                    &line.line,
                    &percent(line.steps),
                    &percent(line.reached),
                ]);
            }
        }
        table.row(&[&"not its own code", &"", &percent(found.foreign_steps), &""]);
        table
    }
}
