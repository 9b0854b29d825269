//! A System V semaphore used as a lock. Unlike a POSIX one, it is released if its holder dies.

use std::time::Duration;
use std::{io, mem};

use bytemuck::{Pod, Zeroable};
use nix::errno::Errno;
use nix::sys::time::TimeSpec;
use nix::unistd::{self, Pid};

use super::restarting;

unsafe extern "C" {
    // The C library has it, but the libc crate does not declare it.
    fn semtimedop(
        id: libc::c_int,
        operations: *mut libc::sembuf,
        count: libc::size_t,
        timeout: *const libc::timespec,
    ) -> libc::c_int;
}

/// What another process needs to find a semaphore. The kernel reuses numbers, so the time of
/// creation is part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct SemaphoreId {
    number: i64,
    created: i64,
}

/// A semaphore that admits one process at a time. Its creator removes it on drop.
#[derive(Debug)]
pub struct Semaphore {
    id: SemaphoreId,
    owner: Option<Pid>,
}

/// Proof that a semaphore is held. It releases it on drop.
#[derive(Debug)]
pub struct Guard(libc::c_int);

impl Semaphore {
    /// Makes a free semaphore that only this user can reach.
    pub fn create() -> io::Result<Self> {
        // SAFETY: the call takes no pointers.
        let number = Errno::result(unsafe { libc::semget(libc::IPC_PRIVATE, 1, 0o600) })?;
        let mut semaphore = Self {
            id: SemaphoreId {
                number: number.into(),
                created: 0,
            },
            owner: Some(unistd::getpid()),
        };
        // SAFETY: SETVAL takes an integer.
        Errno::result(unsafe { libc::semctl(number, 0, libc::SETVAL, 1) })?;
        semaphore.id = semaphore.current_id()?;
        Ok(semaphore)
    }

    /// Finds a semaphore that this user made. Dropping the handle leaves it in place.
    pub fn open(id: SemaphoreId) -> io::Result<Self> {
        let semaphore = Self { id, owner: None };
        if semaphore.current_id()? == id {
            Ok(semaphore)
        } else {
            Err(Errno::EIDRM.into())
        }
    }

    fn number(&self) -> libc::c_int {
        self.id.number as libc::c_int
    }

    fn current_id(&self) -> io::Result<SemaphoreId> {
        // SAFETY: the structure is plain integers, for which zero is valid.
        let mut status: libc::semid_ds = unsafe { mem::zeroed() };
        // SAFETY: IPC_STAT fills in the structure, which outlives the call.
        Errno::result(unsafe { libc::semctl(self.number(), 0, libc::IPC_STAT, &raw mut status) })?;
        if status.sem_perm.cuid != unistd::geteuid().as_raw() || status.sem_nsems != 1 {
            return Err(Errno::EACCES.into());
        }
        Ok(SemaphoreId {
            number: self.number().into(),
            created: status.sem_ctime as _,
        })
    }

    /// What [`Self::open`] takes.
    pub fn id(&self) -> SemaphoreId {
        self.id
    }

    /// Lets it outlive this handle, and this process.
    pub fn persist(&mut self) {
        self.owner = None;
    }

    /// Removes it, whoever made it. Those who wait for it fail.
    pub fn remove(&self) -> io::Result<()> {
        self.control(libc::IPC_RMID).map(drop)
    }

    /// The ID of the process that holds it.
    pub fn holder(&self) -> io::Result<Option<u32>> {
        Ok((self.control(libc::GETVAL)? == 0).then_some(self.control(libc::GETPID)? as u32))
    }

    fn control(&self, command: libc::c_int) -> io::Result<libc::c_int> {
        // SAFETY: none of the commands that are passed here takes an argument.
        Ok(Errno::result(unsafe {
            libc::semctl(self.number(), 0, command)
        })?)
    }

    /// Takes it, or gives nothing if it is still held after `patience`.
    #[inline]
    pub fn lock(&self, patience: Duration) -> io::Result<Option<Guard>> {
        let timeout = TimeSpec::from_duration(patience);
        // SAFETY: both pointers are to values that outlive the call.
        let take = || unsafe { semtimedop(self.number(), &mut undoable(-1), 1, timeout.as_ref()) };
        match restarting(|| Errno::result(take())) {
            Ok(_) => Ok(Some(Guard(self.number()))),
            Err(Errno::EAGAIN) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

/// A change that the kernel takes back if this process dies.
#[inline]
fn undoable(change: libc::c_short) -> libc::sembuf {
    libc::sembuf {
        sem_num: 0,
        sem_op: change,
        sem_flg: libc::SEM_UNDO as libc::c_short,
    }
}

impl Drop for Guard {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the operation outlives the call. It fails only if the semaphore is gone.
        unsafe { libc::semop(self.0, &mut undoable(1), 1) };
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // A forked child has a copy of this handle, but is not the owner.
        if self.owner == Some(unistd::getpid()) {
            _ = self.remove();
        }
    }
}
