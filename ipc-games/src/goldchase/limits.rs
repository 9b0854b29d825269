//! What a game needs of the system, and what to say when the system refuses it. The kernel's own
//! errors for these name other causes.

use std::io;

use anyhow::{Context, Result, anyhow};
use nix::errno::Errno;

use crate::sys::{Mailbox, Process};

/// Without pidfds a player could neither wake the others nor see them die.
pub(super) fn check_pidfds() -> Result<()> {
    Process::open(std::process::id()).map(drop).context(
        "the system refuses pidfd_open, which needs Linux 5.3 or later and a sandbox that allows it",
    )
}

/// Names the limit that a new queue has run into.
pub(super) fn explain_queue(error: io::Error) -> anyhow::Error {
    let depth = Mailbox::DEPTH;
    let size = Mailbox::MESSAGE_SIZE;
    let cause = match error.raw_os_error().map(Errno::from_raw) {
        // The same error is given for descriptors, so see whether there is one to spare.
        Some(Errno::EMFILE | Errno::ENOMEM) if std::fs::File::open("/dev/null").is_ok() => format!(
            "it would pass this user's limit on the bytes in all queues; each player needs about {}, so raise `ulimit -q`",
            depth * (size + 96)
        ),
        Some(Errno::EINVAL) => format!(
            "it holds {depth} messages of {size} bytes, so the sysctls fs.mqueue.msg_max and fs.mqueue.msgsize_max must be at least those"
        ),
        Some(Errno::ENOSPC) => {
            "the system has as many as the sysctl fs.mqueue.queues_max allows".into()
        }
        Some(Errno::ENOSYS) => "this system has no POSIX message queues".into(),
        _ => error.to_string(),
    };
    anyhow!("cannot make a message queue: {cause}")
}
