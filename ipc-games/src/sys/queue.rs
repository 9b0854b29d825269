//! A POSIX message queue with one reader and many writers. Neither end ever blocks.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};

use nix::errno::Errno;
use nix::mqueue::{MQ_OFlag, MqAttr, mq_open, mq_unlink};
use nix::sys::stat::Mode;
use nix::unistd::{self, Pid};

use super::check_private;

/// The reading end of a queue, which its creator unlinks on drop. It is readable while it has mail.
#[derive(Debug)]
pub struct Mailbox {
    name: String,
    fd: OwnedFd,
    owner: Pid,
}

/// A writing end.
#[derive(Debug)]
pub struct MailSlot(OwnedFd);

fn open(name: &str, flags: MQ_OFlag, shape: Option<&MqAttr>) -> io::Result<OwnedFd> {
    let queue = mq_open(
        name,
        flags | MQ_OFlag::O_NONBLOCK | MQ_OFlag::O_CLOEXEC,
        Mode::S_IRUSR | Mode::S_IWUSR,
        shape,
    )?;
    // SAFETY: on Linux a queue is a file descriptor, and nothing else owns this one.
    Ok(unsafe { OwnedFd::from_raw_fd(queue.into_raw_fd()) })
}

impl Mailbox {
    /// The messages that can wait, which is as many as Linux allows an ordinary user.
    pub const DEPTH: usize = 10;
    /// The longest message, in bytes. At the default size, a user could have only nine queues.
    pub const MESSAGE_SIZE: usize = 512;

    /// Makes a queue that only this user can reach. `name` starts with a slash, and must be free.
    pub fn create(name: &str) -> io::Result<Self> {
        let shape = MqAttr::new(0, Self::DEPTH as _, Self::MESSAGE_SIZE as _, 0);
        let fd = open(
            name,
            MQ_OFlag::O_RDONLY | MQ_OFlag::O_CREAT | MQ_OFlag::O_EXCL,
            Some(&shape),
        )?;
        Ok(Self {
            name: name.into(),
            fd,
            owner: unistd::getpid(),
        })
    }

    /// Unlinks a queue whose creator could not. It is no error if there is none.
    pub fn unlink(name: &str) -> io::Result<()> {
        match mq_unlink(name) {
            Err(Errno::ENOENT) => Ok(()),
            outcome => Ok(outcome?),
        }
    }

    /// Takes the oldest message, if there is one.
    #[inline]
    pub fn receive<'a>(
        &self,
        buffer: &'a mut [u8; Self::MESSAGE_SIZE],
    ) -> io::Result<Option<&'a [u8]>> {
        // SAFETY: the buffer is as long as is claimed, and the priority may be null.
        let length = unsafe {
            libc::mq_receive(
                self.fd.as_raw_fd(),
                buffer.as_mut_ptr().cast(),
                buffer.len(),
                std::ptr::null_mut(),
            )
        };
        match Errno::result(length) {
            Err(Errno::EAGAIN) => Ok(None),
            length => Ok(Some(&buffer[..length? as usize])),
        }
    }
}

impl AsFd for Mailbox {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        if self.owner == unistd::getpid() {
            _ = Self::unlink(&self.name);
        }
    }
}

impl MailSlot {
    /// Opens a queue that this user made.
    pub fn open(name: &str) -> io::Result<Self> {
        let fd = open(name, MQ_OFlag::O_WRONLY, None)?;
        check_private(&fd)?;
        Ok(Self(fd))
    }

    /// Sends a message. It fails with `WouldBlock` if the queue is full.
    #[inline]
    pub fn send(&self, message: &[u8]) -> io::Result<()> {
        // SAFETY: the message is as long as is claimed.
        Errno::result(unsafe {
            libc::mq_send(
                self.0.as_raw_fd(),
                message.as_ptr().cast(),
                message.len(),
                0,
            )
        })?;
        Ok(())
    }
}
