//! A file of pMARS's options, as the other commands' `--rules`.

use std::path::Path;

use anyhow::{Context, Result};
use ferromars_asm::mars::Rules;
use ferromars_engine::{PerRvm, Rounds, Settings};
use ferromars_league::{Options, file};

use super::arguments::Arguments;
use crate::output::messages;

/// Takes the rules and the rounds from a file, wherever `options` have none of their own.
pub fn fill_in_from_file(options: &mut Options, path: &Path) -> Result<()> {
    let name = file::name(path);
    let given = Arguments::parse(&["-@".into(), path.into()])?;
    let checked = given.rules.build(Rules::default());
    checked.with_context(|| format!("in the option file {name}"))?;

    options.preset = Some(if given.icws88 { "88" } else { "94" }.into());
    let settings = Settings {
        core_size: given.rules.core_size.map(PerRvm::All),
        cycles: given.rules.cycles,
        processes: given.rules.processes,
        length: given.rules.length,
        distance: given.rules.distance,
        pspace: given.rules.pspace,
        read_limit: given.rules.read_limit,
        write_limit: given.rules.write_limit,
        ..Settings::default()
    };
    options.settings = options.settings.clone().or(settings);
    options.rounds = match given.rounds {
        Some(count @ 1..) => Rounds::Count(count),
        _ if given.permuted => Rounds::All,
        _ => Rounds::Usual,
    };

    for (ignored, is_given) in [
        ("-F", given.seed.is_some()),
        ("-f", given.checksum_seed),
        ("score formula", given.formula.is_some()),
        ("list of warriors", !given.inputs.is_empty()),
    ] {
        if is_given {
            messages::warning(format_args!(
                "{name} gives only rules and rounds here, so its {ignored} is ignored"
            ));
        }
    }
    Ok(())
}
