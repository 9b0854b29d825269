//! Sets `generates_code` where the fast MARS can make machine code.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(generates_code)");
    let target = |key| var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let has_back_end = match target("ARCH").as_str() {
        "x86_64" => matches!(target("FAMILY").as_str(), "unix" | "windows"),
        // Other systems have rules of their own for the caches and for executable memory.
        "aarch64" => matches!(target("OS").as_str(), "linux" | "macos"),
        _ => false,
    };
    let is_usual = target("POINTER_WIDTH") == "64" && target("ENDIAN") == "little";
    if has_back_end && is_usual && var("CARGO_FEATURE_NATIVE").is_ok() {
        println!("cargo::rustc-cfg=generates_code");
    }
}
