//! Whether this process may run code that it has made.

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
        status == 0 && flags & (CS_HARD | CS_KILL | CS_ENFORCEMENT | CS_RUNTIME) == 0
    })
}
