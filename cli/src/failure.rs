//! How a failed command ends: what it says, and its exit code.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use ferromars_league::Error;

use crate::output::messages;

/// A mistake in the options rather than in a file, which has its own exit code.
pub fn usage(message: impl Display) -> anyhow::Error {
    Error::Usage(message.to_string()).into()
}

/// Whether the reader of our output has gone, as `head` does. That is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    // Windows has a further code for a named pipe whose other end has gone.
    const NOT_CONNECTED: Option<i32> = Some(233);
    causes.any(|cause| {
        cause.kind() == io::ErrorKind::BrokenPipe
            || cfg!(windows) && cause.raw_os_error() == NOT_CONNECTED
    })
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    if is_closed_pipe(error) {
        return ExitCode::SUCCESS;
    }
    messages::error(format_args!("{error:#}"));
    match error.downcast_ref() {
        Some(Error::Usage(_)) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}
