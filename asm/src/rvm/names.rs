//! The names that every program knows: the registers', and the system calls'.

/// The constant that stands for each system call, by its number.
pub const SYSTEM_CALLS: &[&str] = &[
    "SYS_HALT",
    "SYS_RANDOM",
    "SYS_MEMSIZE",
    "SYS_NETSIZE",
    "SYS_GETPID",
    "SYS_GETPGID",
    "SYS_GETNPG",
    "SYS_GETNPLAYERS",
    "SYS_SCORE",
    "SYS_REMOTEPROC",
    "SYS_REMOTESCORE",
    "SYS_GETNPROCS",
    "SYS_RMEMSIZE",
];

/// MIPS's name for each register, by its number.
pub(super) const REGISTERS: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6",
    "t7", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp",
    "ra",
];

/// The number of the register with this name, in any case and without its `$`.
pub(super) fn register_named(name: &str) -> Option<u8> {
    // MIPS has two names for this one.
    let name = if name.eq_ignore_ascii_case("s8") {
        "fp"
    } else {
        name
    };
    let number = REGISTERS
        .iter()
        .position(|known| known.eq_ignore_ascii_case(name))?;
    Some(number as u8)
}
