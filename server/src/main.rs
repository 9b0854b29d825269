//! The `ferromars-server` command. The rules of a live hill are in `ferromars_league::live`, and this
//! gives them HTTP.

mod api;
mod app;
mod connections;
mod failure;
mod pages;
mod routes;

use std::io::Write;
use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ferromars_league::hill::Sources;
use ferromars_league::live::{Conditions, LiveHills};
use ferromars_league::{file, wildcards};

use crate::app::{App, log};

/// Serves Core War hills that `ferromars hill create` has made, so that players can enter them by
/// themselves. `ferromars hill invite` gives a player a token.
#[derive(Parser)]
#[command(name = "ferromars-server", version, max_term_width = 100)]
#[command(after_help = "Example:\n  ferromars-server nano tiny --open-registration")]
struct Arguments {
    /// The hills' folders. Each hill has its folder's name
    #[arg(value_name = "DIR", required = true)]
    hills: Vec<PathBuf>,
    /// Where to listen. It speaks plain HTTP, so put a proxy with TLS before any other address
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:8094")]
    listen: SocketAddr,
    /// Let anybody become a player
    #[arg(long)]
    open_registration: bool,
    /// How many may do so in an hour
    #[arg(
        long,
        value_name = "N",
        default_value = "30",
        requires = "open_registration"
    )]
    registrations_per_hour: NonZeroU16,
    /// The entries that a player may make on each hill in 24 hours
    #[arg(long, value_name = "N", default_value = "20")]
    entries_per_day: NonZeroU16,
    /// The same for trials
    #[arg(long, value_name = "N", default_value = "60")]
    trials_per_day: NonZeroU16,
    /// Show everybody the members' sources
    #[arg(long)]
    sources: bool,
    /// Also serve the browser's page, from this folder, at /play/
    #[arg(long, value_name = "DIR")]
    page: Option<PathBuf>,
    /// Threads that play matches [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else {
        return ExitCode::SUCCESS;
    };
    log(&format!("error: {error:#}"));
    ExitCode::FAILURE
}

fn run(arguments: &Arguments) -> Result<()> {
    let mut folders = Vec::new();
    for path in &arguments.hills {
        folders.extend(wildcards::expand(path)?);
    }
    if let Some(page) = &arguments.page {
        check_page(page, &folders)?;
    }
    let address = arguments.listen;
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot listen at {address}"))?;
    let threads = arguments.jobs.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;

    let hills = LiveHills::open(&folders, arguments.conditions())?;
    for name in hills.neglected()? {
        log(&format!(
            "warning: challenges are waiting for a hill `{name}`, which is not among these"
        ));
    }
    let app = App::start(hills, arguments.page.is_some());
    let router = routes::all(app, arguments.page.as_deref());
    _ = writeln!(
        std::io::stdout(),
        "serving at http://{}/",
        listener.local_addr()?
    );
    Ok(tokio::runtime::Runtime::new()?.block_on(connections::serve(listener, router))?)
}

impl Arguments {
    fn conditions(&self) -> Conditions {
        let registrations = self
            .open_registration
            .then_some(self.registrations_per_hour);
        Conditions {
            entries_per_day: self.entries_per_day.get().into(),
            trials_per_day: self.trials_per_day.get().into(),
            registrations_per_hour: registrations.map_or(0, |most| most.get().into()),
            sources: match (self.sources, &self.page) {
                (false, _) => Sources::Hidden,
                (true, None) => Sources::Shown,
                (true, Some(_)) => Sources::Playable("../../play/".into()),
            },
            links: pages::LINKS,
        }
    }
}

/// Every file in that folder becomes public.
fn check_page(page: &Path, hills: &[PathBuf]) -> Result<()> {
    let name = file::name(page);
    ensure!(
        page.join("index.html").is_file(),
        "{name} is not the browser's page: it has no index.html"
    );
    let page = page.canonicalize()?;
    for hill in hills {
        let is_inside = hill
            .canonicalize()
            .is_ok_and(|hill| hill.starts_with(&page));
        ensure!(
            !is_inside,
            "cannot serve {name} as the page, since the hill {} is in it",
            file::name(hill)
        );
    }
    Ok(())
}
