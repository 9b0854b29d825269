//! `ferromars corpus`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ferromars_asm::text::counted;
use ferromars_corpus::File;
use ferromars_league::{built_in, file};
use serde::Serialize;

use crate::options::{Format, RunOptions};
use crate::output::{self, Report, Table, messages};

#[derive(clap::Args)]
pub struct Arguments {
    /// One warrior, such as `worm`, to print; or several, or a folder such as `rvm`, to list
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Copy them into this folder instead. No file there is changed
    #[arg(long, value_name = "DIR")]
    copy: Option<PathBuf>,
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut files = Vec::new();
    for name in &arguments.names {
        files.extend(built_in::named(name)?);
    }
    if files.is_empty() {
        files.extend(ferromars_corpus::all());
    }
    if let Some(folder) = &arguments.copy {
        let paths = built_in::copy(&files, folder)?;
        messages::note(format_args!(
            "copied {} into {}",
            counted(paths.len(), "warrior"),
            file::name(folder)
        ));
        return output::print(|out| {
            paths
                .iter()
                .try_for_each(|path| writeln!(out, "{}", file::name(path)))
        });
    }
    if let ([file], Format::Table) = (&files[..], arguments.format) {
        return output::print(|out| out.write_all(file.source.as_bytes()));
    }
    let warriors = files.into_iter().map(Row::new).collect();
    let run = RunOptions {
        format: Some(arguments.format),
        title: None,
        jobs: None,
    };
    List { warriors }.print(&run)
}

#[derive(Serialize)]
struct List {
    warriors: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    file: String,
    summary: &'static str,
}

impl Row {
    fn new(file: &File) -> Self {
        Self {
            file: format!("{}{}", built_in::PREFIX, file.path),
            summary: file.summary,
        }
    }
}

impl Report for List {
    fn rows(&self) -> &[impl Serialize] {
        &self.warriors
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["File", "What it is"]);
        for row in &self.warriors {
            table.row(&[&row.file, &row.summary]);
        }
        writeln!(out, "{table}")
    }
}
