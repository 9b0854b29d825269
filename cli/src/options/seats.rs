//! Files and `--player`s, which take their seats in the order in which they are typed.

use std::path::PathBuf;

use clap::{ArgMatches, Args, FromArgMatches};
use ferromars_league::Entry;

use super::assignment;

#[derive(Clone)]
pub struct Seats(pub Vec<Entry>);

// Clap gives the two kinds in separate lists, which `Seats` merges.
#[derive(Args)]
struct TypedSeats {
    /// Source files or images
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A file, and a name to show instead of its own
    #[arg(long = "player", value_name = "NAME=FILE", value_parser = assignment)]
    players: Vec<(String, String)>,
}

impl Args for Seats {
    fn augment_args(command: clap::Command) -> clap::Command {
        TypedSeats::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        TypedSeats::augment_args_for_update(command)
    }
}

impl FromArgMatches for Seats {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let TypedSeats { files, players } = TypedSeats::from_arg_matches(matches)?;
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let mut seats = Vec::new();
        for (place, path) in places("files").zip(files) {
            seats.push((place, Entry::new(path)));
        }
        for (place, (name, path)) in places("players").zip(players) {
            let mut entry = Entry::new(path);
            entry.name = Some(name);
            seats.push((place, entry));
        }
        seats.sort_by_key(|&(place, _)| place);
        Ok(Self(seats.into_iter().map(|(_, entry)| entry).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
