//! Scripts start `ferromars pmars` once for each match, so the time that it takes to load counts.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| env::var(key).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // With its own unwinder, the program needs no libgcc_s.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
