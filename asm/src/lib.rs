//! Assemblers, disassemblers and images for the two ferromars machines.
//!
//! This crate turns text into programs, programs into images, and back. It knows nothing of
//! running them.
//!
//! ```
//! use ferromars_asm::{Loader, mars};
//!
//! let loader = Loader::Mars(mars::Assembler::new(mars::Rules::default()));
//! let imp = loader.assemble(b";name Imp\nmov 0, 1")?.warrior;
//! assert_eq!(imp.name(), b"Imp");
//! assert_eq!(loader.read_image(&imp.to_image())?.warrior, imp);
//! # Ok::<(), ferromars_asm::LoadError>(())
//! ```
#![deny(missing_docs)]

mod diagnostic;
pub mod files;
pub mod limits;
mod loader;
pub mod mars;
mod misfit;
pub mod rvm;
mod source;
pub mod vocabulary;
mod warrior;
mod words;

pub use diagnostic::{Diagnostic, Extent, LoadError, Severity};
pub use ferromars_text as text;
pub use loader::{Assembly, Loader};
pub use source::{SourceLine, SourceMap};
pub use warrior::{Language, Warrior};
