//! `ferromars disasm`

use std::path::PathBuf;

use anyhow::Result;
use ferromars_asm::{Language, Warrior};
use ferromars_league::{Entry, Setup, file};

use crate::options::RuleOptions;
use crate::{loading, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// An image, or a source file to assemble first
    #[arg(value_name = "IMAGE")]
    path: PathBuf,
    /// For people: label the targets of branches, and give each instruction's address
    #[arg(long)]
    labels: bool,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(
    Arguments {
        path,
        labels,
        rules,
    }: &Arguments,
) -> Result<()> {
    let bytes = Entry::new(path).read()?;
    let entry = Entry::holding(path, bytes.clone());
    let setup = Setup::from_options(&rules.to_options()?, &[entry], 2)?;
    let loader = setup.loader();
    let language = setup.contest().rules().language();
    // A Redcode image carries its core size, so it is held to rules only if some are asked for.
    let is_free = language == Language::Mars && !rules.names_a_core_size();
    let loaded = match Warrior::from_image(language, &bytes) {
        Ok(warrior) if is_free => Ok(warrior.into()),
        _ => loader.load_bytes(path, &bytes),
    };
    let assembly = loading::shown(&file::name(path), loaded)?;
    let warrior = output::safe_on_a_terminal(assembly.warrior);
    let source = if *labels {
        warrior.to_labelled_source()
    } else {
        warrior.to_source()
    };
    output::print(|out| out.write_all(&source))
}
