//! The built-in warriors, and files from the user's disk.

use std::path::Path;

use ferromars_asm::{Language, Loader, Warrior, limits, text};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{Result, scenes};

#[derive(Serialize, Tsify)]
pub struct BuiltIn {
    path: &'static str,
    source: &'static str,
    summary: &'static str,
}

/// The built-in warriors that suit a scene's rules.
#[wasm_bindgen(js_name = builtIns)]
pub fn built_ins(scene: &str) -> Result<Vec<Ts<BuiltIn>>> {
    let contest = scenes::read(scene)?.contest(2)?;
    let mut built_ins = Vec::new();
    for (file, _) in ferromars_corpus::suited_to(&contest) {
        let built_in = BuiltIn {
            path: file.path,
            source: file.source,
            summary: file.summary,
        };
        built_ins.push(built_in.into_ts()?);
    }
    Ok(built_ins)
}

#[wasm_bindgen(js_name = builtInSource)]
pub fn built_in_source(path: &str) -> Option<String> {
    Some(ferromars_corpus::find(path)?.source.into())
}

/// The paths of two built-in warriors that make a good sight under a scene's rules.
#[wasm_bindgen]
pub fn showpieces(scene: &str) -> Result<Vec<String>> {
    let rules = scenes::read(scene)?.contest(2)?.rules();
    Ok(ferromars_corpus::showpieces(&rules)
        .map(String::from)
        .into())
}

#[wasm_bindgen(js_name = largestFile)]
pub fn largest_file() -> usize {
    limits::FILE_SIZE
}

#[derive(Serialize, Tsify)]
pub struct Opened {
    file: String,
    source: String,
}

/// The machine that a file's name chooses, if it does.
#[wasm_bindgen(js_name = machineOf)]
pub fn machine_of(name: &str) -> Option<String> {
    Some(Language::of_path(name.as_ref())?.name().into())
}

/// A file as text that can be edited. An image is disassembled.
#[wasm_bindgen(js_name = openFile)]
pub fn open_file(name: &str, bytes: &[u8]) -> Result<Ts<Opened>> {
    let mut path = Path::new(name).to_owned();
    let language = Language::of_path(&path);
    let extension = path.extension().unwrap_or_default();
    let source = match language.filter(|it| extension.eq_ignore_ascii_case(it.image_extension())) {
        Some(language) => {
            path.set_extension(language.source_extension());
            Warrior::from_image(language, bytes)?.to_labelled_source()
        }
        None => text::normalize(bytes),
    };
    // No text has a NUL. The assembler can tell what else such a file is.
    if source.contains(&0) {
        Loader::rvm().assemble(bytes)?;
    }
    let opened = Opened {
        file: text::printable_path(&path),
        source: text::decode(&source).into(),
    };
    Ok(opened.into_ts()?)
}
