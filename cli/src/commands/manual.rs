//! `ferromars completions` and `ferromars man`

use std::io::{self, Write};

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::{help, output};

pub fn completions(shell: Shell) -> Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut help::command(), "ferromars", &mut script);
    output::print(|out| out.write_all(&script))
}

/// One page, with a section for each command.
pub fn man_page() -> Result<()> {
    let mut command = help::command().disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    output::print(|out| {
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_description_section(out)?;
        writeln!(
            out,
            ".SH EXIT STATUS\n0 when done, 1 after bad input or a failed run, and 2 after bad usage."
        )?;
        sections(out, &command)
    })
}

/// A section for each command below this one that has none below it.
fn sections(out: &mut dyn Write, parent: &Command) -> io::Result<()> {
    for command in parent.get_subcommands() {
        if command.has_subcommands() {
            sections(out, command)?;
        } else {
            section(out, command)?;
        }
    }
    Ok(())
}

fn section(out: &mut dyn Write, command: &Command) -> io::Result<()> {
    let page = Man::new(command.clone());
    let mut text = Vec::new();
    page.render_description_section(&mut text)?;
    page.render_synopsis_section(&mut text)?;
    page.render_options_section(&mut text)?;
    page.render_extra_section(&mut text)?;
    let title = command
        .get_bin_name()
        .unwrap_or(command.get_name())
        .to_uppercase();
    write!(
        out,
        ".SH {title}\n{}",
        String::from_utf8_lossy(&text)
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH EXTRA\n", ".PP\n")
            .replace(".SH ", ".SS ")
    )
}
