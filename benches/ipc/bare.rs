//! The same operations as bare libc calls. The wrappers only set them up and clean up after them.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::{io, ptr};

use ferromars_ipc_games::sys::{Mailbox, Process, Segment, Signal, Signals};

use crate::Operation;
use crate::wrapped::{partner, unique_name};

unsafe extern "C" {
    fn semtimedop(
        id: i32,
        operations: *mut libc::sembuf,
        count: usize,
        timeout: *const libc::timespec,
    ) -> i32;
}

fn write_byte(pipe: &impl AsRawFd) {
    // SAFETY: the byte outlives the call.
    let written = unsafe { libc::write(pipe.as_raw_fd(), [1u8].as_ptr().cast(), 1) };
    assert_eq!(written, 1);
}

fn read<const BYTES: usize>(fd: RawFd) {
    // SAFETY: the buffer is as long as is claimed.
    assert!(unsafe { libc::read(fd, [0u8; BYTES].as_mut_ptr().cast(), BYTES) } > 0);
}

fn wait_readable(fd: RawFd) {
    // SAFETY: there is one entry, which outlives the call.
    unsafe {
        libc::poll(
            &mut libc::pollfd {
                fd,
                events: libc::POLLIN,
                revents: 0,
            },
            1,
            -1,
        )
    };
}

struct Semaphore(i32);

impl Semaphore {
    fn new() -> Self {
        // SAFETY: neither call takes a pointer.
        unsafe {
            let id = libc::semget(libc::IPC_PRIVATE, 1, 0o600);
            assert_eq!(libc::semctl(id, 0, libc::SETVAL, 1), 0);
            Self(id)
        }
    }

    fn holding(&self, work: impl FnOnce()) {
        let change = |sem_op| libc::sembuf {
            sem_num: 0,
            sem_op,
            sem_flg: libc::SEM_UNDO as _,
        };
        // SAFETY: the arguments outlive the calls.
        unsafe {
            assert_eq!(
                semtimedop(
                    self.0,
                    &mut change(-1),
                    1,
                    &libc::timespec {
                        tv_sec: 5,
                        tv_nsec: 0
                    }
                ),
                0
            );
            work();
            libc::semop(self.0, &mut change(1), 1);
        }
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer.
        unsafe { libc::semctl(self.0, 0, libc::IPC_RMID) };
    }
}

pub fn fork() -> Operation {
    // SAFETY: the child only asks to die with its parent, as a `Child` does, and exits.
    Box::new(|| unsafe {
        let parent = libc::getpid();
        match libc::fork() {
            0 => {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                libc::_exit((libc::getppid() != parent).into())
            }
            child => assert!(child > 0 && libc::waitpid(child, ptr::null_mut(), 0) == child),
        }
    })
}

pub fn pipe() -> Operation {
    let (asked, ask) = io::pipe().unwrap();
    let (answered, answer) = io::pipe().unwrap();
    let echo = partner(|| {
        read::<1>(asked.as_raw_fd());
        write_byte(&answer);
    });
    Box::new(move || {
        let _alive = &echo;
        write_byte(&ask);
        read::<1>(answered.as_raw_fd());
    })
}

pub fn semaphore(is_contended: bool) -> Operation {
    let semaphore = Semaphore::new();
    let held = (
        is_contended.then(|| partner(|| semaphore.holding(|| {}))),
        semaphore,
    );
    Box::new(move || { &held }.1.holding(|| {}))
}

pub fn queue() -> Operation {
    let open = |purpose| {
        let name = format!("/{}", unique_name(purpose));
        let mailbox = Mailbox::create(&name).unwrap();
        let name = CString::new(name).unwrap();
        // SAFETY: the queue exists, so the call gives a new descriptor.
        (mailbox, unsafe {
            OwnedFd::from_raw_fd(libc::mq_open(
                name.as_ptr(),
                libc::O_RDWR | libc::O_NONBLOCK,
            ))
        })
    };
    let send = |queue: &OwnedFd| {
        // SAFETY: the message is as long as is claimed.
        let status = unsafe { libc::mq_send(queue.as_raw_fd(), c"ping".as_ptr(), 4, 0) };
        assert_eq!(status, 0);
    };
    let receive = |queue: &OwnedFd| {
        let mut buffer = [0; Mailbox::MESSAGE_SIZE];
        wait_readable(queue.as_raw_fd());
        // SAFETY: the buffer is as long as is claimed.
        let length = unsafe {
            libc::mq_receive(
                queue.as_raw_fd(),
                buffer.as_mut_ptr(),
                buffer.len(),
                ptr::null_mut(),
            )
        };
        assert_eq!(length, 4);
    };
    let ask = open("ask");
    let answer = open("answer");
    let echo = partner(|| {
        receive(&ask.1);
        send(&answer.1);
    });
    let held = (echo, ask, answer);
    Box::new(move || {
        let (_echo, ask, answer) = &held;
        send(&ask.1);
        receive(&answer.1);
    })
}

/// The system calls of a move: lock, check the other's claim, store, unlock and signal.
pub fn wake_up() -> Operation {
    let segment = Segment::open_or_create(&format!("/{}", unique_name("board"))).unwrap();
    let file = std::fs::File::options()
        .read(true)
        .write(true)
        .open(format!("/dev/shm/{}", unique_name("board")))
        .unwrap();
    segment
        .unlink()
        .and_then(|()| segment.reset(4096))
        .and_then(|()| segment.claim(0))
        .unwrap();
    let mut board = segment.map().unwrap();
    let semaphore = Semaphore::new();
    let signals = Signals::block([Signal::SIGUSR1]).unwrap();
    let (has_woken, woke) = io::pipe().unwrap();
    let other = partner(|| {
        wait_readable(signals.as_fd().as_raw_fd());
        read::<128>(signals.as_fd().as_raw_fd());
        write_byte(&woke);
    });
    let process = Process::open(other.pid()).unwrap();
    Box::new(move || {
        let _alive = (&other, &segment);
        semaphore.holding(|| {
            let mut claim = libc::flock {
                l_type: libc::F_WRLCK as _,
                l_whence: 0,
                l_start: 0,
                l_len: 1,
                l_pid: 0,
            };
            // SAFETY: the structure outlives the call.
            unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_GETLK, &raw mut claim) };
            board.write(7, &1u8);
        });
        // SAFETY: the details may be null.
        unsafe {
            libc::syscall(
                libc::SYS_pidfd_send_signal,
                process.as_fd().as_raw_fd(),
                libc::SIGUSR1,
                ptr::null::<u8>(),
                0,
            )
        };
        read::<1>(has_woken.as_raw_fd());
    })
}
