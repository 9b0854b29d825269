//! Fingerprints the sources, so that the workers of a cluster can tell whether they run the same
//! code. Many builds have one version number.

use std::fs;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// All that decides a result, or the bytes that workers exchange.
const FOLDERS: [&str; 9] = [
    "../text/src",
    "../asm/src",
    "../engine/src",
    "../search/src",
    "../search/parts",
    "../search/skeletons",
    "../league/src",
    "src",
    "ferromars",
];

fn main() -> std::io::Result<()> {
    let mut hasher = Sha256::new();
    for folder in FOLDERS {
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path
                .extension()
                .is_some_and(|found| found == "rs" || found == "py" || found == "red")
            {
                println!("cargo::rerun-if-changed={}", path.display());
                // A checkout on Windows may have other line ends.
                hasher.update(fs::read_to_string(path)?.replace('\r', ""));
            }
        }
    }
    let tag = u64::from_le_bytes(hasher.finalize().as_chunks().0[0]);
    println!("cargo::rustc-env=SOURCES={tag:016x}");
    Ok(())
}
