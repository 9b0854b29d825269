//! Bounds on what one file may ask of an assembler. All are far above real use.

/// The largest file that is read, in bytes.
pub const FILE_SIZE: usize = crate::text::LARGEST_FILE;
/// The cells of the largest core.
pub const CORE_SIZE: u32 = 1 << 24;
/// How deep FOR blocks and EQUs may nest, together. The same holds for `.equ`.
pub const NESTING: usize = 200;
/// How deep parentheses, signs and assignments may nest in one expression.
pub const EXPRESSION_NESTING: usize = 500;
/// The words that one statement may expand to.
pub const STATEMENT_SIZE: usize = 100_000;
/// The words that a whole program may expand to.
pub const EXPANDED_SIZE: usize = 1_000_000;
/// The lines and words that expansion may visit.
pub const EXPANSION_WORK: usize = 10_000_000;
/// How often a DCoreWars program is laid out, until its addresses settle.
pub const LAYOUT_PASSES: usize = 16;
/// The characters in one label of Redcode.
pub const NAME_LENGTH: usize = 255;
/// The errors, and the warnings, that are reported for one file.
pub const DIAGNOSTICS: usize = 100;
