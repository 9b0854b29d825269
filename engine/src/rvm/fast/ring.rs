//! A process group as a ring in order of creation, so that every operation takes constant time.

use std::ptr::{self, NonNull};

pub(super) const NO_SOCKET: u32 = u32::MAX;

pub(super) struct Process {
    /// The next younger process, or the oldest. In the pool, the next free one.
    next: *mut Process,
    pub pc: u32,
    pub pid: u32,
    pub hi: u32,
    pub lo: u32,
    pub socket: u32,
    pub registers: [u32; 32],
}

impl Process {
    const NEW: Self = Self {
        next: ptr::null_mut(),
        pc: 0,
        pid: 0,
        hi: 0,
        lo: 0,
        socket: NO_SOCKET,
        registers: [0; 32],
    };
}

/// Owns every process of a game, live or free.
pub(super) struct Pool {
    blocks: Vec<NonNull<[Process]>>,
    free: *mut Process,
}

impl Pool {
    pub fn new() -> Self {
        Self { blocks: Vec::new(), free: ptr::null_mut() }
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

/// The methods that take a pool must always be given the same one, which must outlive the ring.
pub(super) struct Ring {
    /// The process before the one that runs next.
    cursor: *mut Process,
    youngest: *mut Process,
    len: u32,
    /// Whether the oldest runs next even if a process is added first.
    rewound: bool,
}

impl Ring {
    pub const EMPTY: Self =
        Self { cursor: ptr::null_mut(), youngest: ptr::null_mut(), len: 0, rewound: false };

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    pub unsafe fn clear(&mut self, pool: &mut Pool) {
        if self.len > 0 {
            // SAFETY: invariant 1. Cut open, the whole ring goes in front of the free list.
            unsafe { std::mem::swap(&mut (*self.youngest).next, &mut pool.free) };
        }
        *self = Self::EMPTY;
    }

    #[inline(always)]
    pub unsafe fn push(&mut self, pool: &mut Pool, pid: u32, pc: u32) {
        let child = pool.take();
        // SAFETY: the child is fresh from the pool, and invariant 1 covers the rest.
        unsafe {
            child.write(Process { next: child, pid, pc, ..Process::NEW });
            if self.len == 0 {
                self.rewound = true;
            } else {
                (*child).next = std::mem::replace(&mut (*self.youngest).next, child);
            }
        }
        if self.rewound {
            self.cursor = child;
        }
        self.youngest = child;
        self.len += 1;
    }

    /// Moves on to the next process, and gives its predecessor and itself.
    ///
    /// # Safety
    /// The ring must not be empty.
    #[inline(always)]
    pub unsafe fn advance(&mut self) -> (*mut Process, *mut Process) {
        debug_assert!(self.len > 0);
        let previous = self.cursor;
        // SAFETY: invariant 1.
        self.cursor = unsafe { (*previous).next };
        self.rewound = false;
        (previous, self.cursor)
    }

    /// Removes the process that [`Self::advance`] has just given, with `previous`.
    #[inline(always)]
    pub unsafe fn halt(&mut self, pool: &mut Pool, previous: *mut Process) {
        let halted = self.cursor;
        self.rewound = previous == self.youngest;
        if halted == self.youngest {
            self.youngest = previous;
        }
        self.cursor = previous;
        self.len -= 1;
        // SAFETY: invariant 1. If they are the same process, the second write is the one that counts.
        unsafe {
            (*previous).next = (*halted).next;
            (*halted).next = std::mem::replace(&mut pool.free, halted);
        }
    }

    /// The processes, in the order in which they will run.
    #[cfg(test)]
    pub fn iter(&self) -> impl Iterator<Item = &Process> {
        (0..self.len).scan(self.cursor, |cursor, _| {
            // SAFETY: invariant 1.
            unsafe {
                *cursor = (**cursor).next;
                cursor.as_ref()
            }
        })
    }
}
