//! A process group as a ring in order of creation, so that every operation takes constant time.

use std::ptr::{self, NonNull};

use super::cell::{Cell, REGISTERS};

pub(super) const NO_SOCKET: u32 = u32::MAX;

pub(super) struct Process {
    /// The next younger process, or the oldest. In the pool, the next free one.
    pub next: *mut Process,
    pub previous: *mut Process,
    pub pc: *mut Cell,
    pub pid: u32,
    pub socket: u32,
    pub registers: [u32; REGISTERS],
}

impl Process {
    const NEW: Self = Self {
        next: ptr::null_mut(),
        previous: ptr::null_mut(),
        pc: ptr::null_mut(),
        pid: 0,
        socket: NO_SOCKET,
        registers: [0; REGISTERS],
    };
}

/// Owns every process of a game, live or free.
pub(super) struct Pool {
    blocks: Vec<NonNull<[Process]>>,
    free: *mut Process,
}

impl Pool {
    pub fn new() -> Self {
        Self {
            blocks: Vec::new(),
            free: ptr::null_mut(),
        }
    }

    #[inline(always)]
    fn take(&mut self) -> *mut Process {
        if self.free.is_null() {
            self.grow();
        }
        let process = self.free;
        // SAFETY: the free list holds only processes of this pool (invariant 2).
        self.free = unsafe { (*process).next };
        process
    }

    #[cold]
    fn grow(&mut self) {
        const BLOCK: usize = 64;
        let block = NonNull::from(Box::leak(Box::<[Process]>::from([Process::NEW; BLOCK])));
        self.blocks.push(block);
        for index in (0..BLOCK).rev() {
            // SAFETY: the index is inside the block, to which nothing else points yet.
            unsafe {
                let process = block.cast::<Process>().as_ptr().add(index);
                (*process).next = std::mem::replace(&mut self.free, process);
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for block in &self.blocks {
            // SAFETY: each block was leaked from a box, and the game that used it is gone.
            drop(unsafe { Box::from_raw(block.as_ptr()) });
        }
    }
}

/// One player's processes on one RVM.
pub(super) struct Ring {
    /// The process before the one that runs next.
    cursor: *mut Process,
    youngest: *mut Process,
    len: u32,
    /// Whether the oldest runs next even if a process is added first.
    rewound: bool,
    /// Whether it has ever had two processes.
    pub has_forked: bool,
    /// During a steady stretch, the number of its last turn in which a process halted, or 0.
    pub last_halt: u64,
}

impl Ring {
    pub const EMPTY: Self = Self {
        cursor: ptr::null_mut(),
        youngest: ptr::null_mut(),
        len: 0,
        rewound: false,
        has_forked: false,
        last_halt: 0,
    };

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Gives all its processes back.
    ///
    /// # Safety
    /// `pool` must be the one that they came from.
    pub unsafe fn clear(&mut self, pool: &mut Pool) {
        if self.len > 0 {
            // SAFETY: invariant 1. Cut open, the whole ring goes in front of the free list.
            unsafe { std::mem::swap(&mut (*self.youngest).next, &mut pool.free) };
        }
        *self = Self::EMPTY;
    }

    /// Adds a process, as the youngest.
    ///
    /// # Safety
    /// `pool` must be the one that this ring always uses, and must outlive its processes. `pc` must
    /// keep invariant 5.
    #[inline(always)]
    pub unsafe fn push(&mut self, pool: &mut Pool, pid: u32, pc: *mut Cell) {
        let child = pool.take();
        // SAFETY: the child is fresh from the pool, and invariant 1 covers the rest.
        unsafe {
            // Taken from `Process::NEW`, the registers would cost a call to copy them.
            let registers = [0; REGISTERS];
            child.write(Process {
                next: child,
                previous: child,
                pid,
                pc,
                registers,
                ..Process::NEW
            });
            if self.len == 0 {
                self.rewound = true;
            } else {
                let oldest = std::mem::replace(&mut (*self.youngest).next, child);
                (*child).next = oldest;
                (*child).previous = self.youngest;
                (*oldest).previous = child;
                self.has_forked = true;
            }
        }
        if self.rewound {
            self.cursor = child;
        }
        self.youngest = child;
        self.len += 1;
    }

    /// The process before the one whose turn is next.
    #[inline(always)]
    pub fn cursor(&self) -> *mut Process {
        self.cursor
    }

    /// Records that `process` has had its turn. Between the turns of one group, only a remote fork
    /// looks at the cursor, so this may be left until a steady stretch ends.
    ///
    /// # Safety
    /// `process` must be one of this ring's.
    #[inline(always)]
    pub unsafe fn advance(&mut self, process: *mut Process) {
        self.cursor = process;
        self.rewound = false;
    }

    /// Removes a process of this ring, whose turn it is, and gives the new cursor.
    ///
    /// # Safety
    /// `halted` must be one of this ring's, and `pool` the one that it came from.
    #[inline(always)]
    pub unsafe fn halt(&mut self, pool: &mut Pool, halted: *mut Process) -> *mut Process {
        // SAFETY: invariant 1. If it is its own neighbour, the last write is the one that counts.
        let previous = unsafe {
            let Process { previous, next, .. } = *halted;
            (*previous).next = next;
            (*next).previous = previous;
            (*halted).next = std::mem::replace(&mut pool.free, halted);
            previous
        };
        self.cursor = previous;
        self.rewound = previous == self.youngest;
        if halted == self.youngest {
            self.youngest = previous;
        }
        self.len -= 1;
        previous
    }

    /// The processes, in the order in which they will run.
    ///
    /// # Safety
    /// Their pool must outlive the iterator.
    pub unsafe fn iter(&self) -> impl Iterator<Item = &Process> {
        (0..self.len).scan(self.cursor, |cursor, _| {
            // SAFETY: invariant 1.
            unsafe {
                *cursor = (**cursor).next;
                cursor.as_ref()
            }
        })
    }
}
