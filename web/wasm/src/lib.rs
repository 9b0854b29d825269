//! What the page asks of the assemblers, the engine and the debugger.
//!
//! A [`Scene`](ferromars_debugger::Scene) comes in as its JSON, which is also how the page stores it.
//! Everything else crosses as a type that TypeScript is told of.

mod cells;
mod commands;
mod editing;
mod files;
mod jobs;
mod scenes;
mod session;
mod view;

/// JavaScript gets an error as an exception with its message.
type Result<T> = std::result::Result<T, wasm_bindgen::JsError>;
