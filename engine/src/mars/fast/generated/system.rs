//! Executable memory, and whether this process may run code that it has made.

use dynasmrt::cache_control::{prepare_for_execution, synchronize_icache};
use memmap2::{Mmap, MmapMut};

/// Code, and the offset at which it is to lie.
pub(super) type Piece = (usize, Vec<u8>);

/// Pages that are writable while code is copied in, and then executable; never both.
pub(super) struct Pages(Mmap);

impl Pages {
    /// So many `bytes` that hold these pieces, unless the system refuses.
    pub fn new(bytes: usize, pieces: &[Piece]) -> Option<Self> {
        Self::fill(MmapMut::map_anon(bytes).ok()?, pieces)
    }

    /// Adds more pieces, unless the system refuses.
    pub fn with(self, pieces: &[Piece]) -> Option<Self> {
        Self::fill(self.0.make_mut().ok()?, pieces)
    }

    fn fill(mut pages: MmapMut, pieces: &[Piece]) -> Option<Self> {
        for (offset, code) in pieces {
            let place = &mut pages[*offset..][..code.len()];
            place.copy_from_slice(code);
            synchronize_icache(place);
        }
        pages.make_exec().ok().map(Self)
    }

    /// Lets this thread run code that another may have written.
    pub fn prepare(&self) {
        prepare_for_execution(&self.0);
    }

    pub fn start(&self) -> *const u8 {
        self.0.as_ptr()
    }
}

/// Most systems that forbid it refuse to make pages executable, which is found out by trying.
#[cfg(not(target_os = "macos"))]
pub(super) fn allows_generated_code() -> bool {
    true
}

/// macOS makes the pages executable, and then kills a process that runs them if its signature is
/// enforced, as it is under the hardened runtime. A signed Python is such a process.
#[cfg(target_os = "macos")]
pub(super) fn allows_generated_code() -> bool {
    use std::ffi::{c_int, c_uint, c_void};

    const CS_OPS_STATUS: c_uint = 0;
    const CS_HARD: u32 = 0x100;
    const CS_KILL: u32 = 0x200;
    const CS_ENFORCEMENT: u32 = 0x1000;
    const CS_RUNTIME: u32 = 0x1_0000;
    // On Apple's own processors every process has the first two, and may still make code.
    const FORBIDDING: u32 = match cfg!(target_arch = "aarch64") {
        true => CS_ENFORCEMENT | CS_RUNTIME,
        false => CS_HARD | CS_KILL | CS_ENFORCEMENT | CS_RUNTIME,
    };
    unsafe extern "C" {
        fn csops(pid: c_int, operation: c_uint, buffer: *mut c_void, size: usize) -> c_int;
    }
    static IS_ALLOWED: std::sync::OnceLock<bool> = std::sync::OnceLock::new();

    *IS_ALLOWED.get_or_init(|| {
        let mut flags = 0u32;
        let pid = std::process::id() as c_int;
        let buffer = (&raw mut flags).cast();
        // SAFETY: this operation writes one 32-bit word of flags.
        let status = unsafe { csops(pid, CS_OPS_STATUS, buffer, size_of::<u32>()) };
        status == 0 && flags & FORBIDDING == 0
    })
}
