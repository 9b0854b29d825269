//! `ferromars disasm`

use std::path::PathBuf;

use anyhow::Result;
use ferromars_asm::{Loader, Warrior, mars};

use crate::entrants;
use crate::options::{MatchOptions, RuleOptions};
use crate::output;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    /// An image, or a source file to assemble first
    #[arg(value_name = "IMAGE")]
    path: PathBuf,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Arguments { path, rules }: &Arguments) -> Result<()> {
    let settings = Settings::new(
        &MatchOptions {
            rules: rules.clone(),
            ..MatchOptions::default()
        },
        &[path],
        2,
    )?;
    let (loader, bytes) = (settings.loader(), entrants::read(path)?);
    // An image carries its core size, so it is held to rules only if some are asked for.
    let is_free =
        matches!(loader, Loader::Mars(_)) && rules.rules.is_none() && rules.core_size.is_empty();
    let loaded = match mars::Program::from_image(&bytes) {
        Ok(program) if is_free => Ok(Warrior::Mars(program).into()),
        _ => loader.load_bytes(path, &bytes),
    };
    let warrior = output::safe_on_a_terminal(entrants::shown(path, loaded)?.warrior);
    output::print(|out| out.write_all(&warrior.to_source()))
}
