//! Tables for people.

use std::fmt::{self, Display};

use comfy_table::{CellAlignment, presets};
use ferromars_asm::text;

pub struct Table(comfy_table::Table);

impl Table {
    /// A heading that starts with `>` makes a column of numbers, aligned to the right.
    pub fn new(headings: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(
            headings
                .iter()
                .map(|heading| heading.trim_start_matches('>')),
        );
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((0, 2));
            if heading.starts_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        Self(table)
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        self.0.add_row(
            cells
                .iter()
                .map(|cell| text::printable(cell.to_string().as_bytes())),
        );
    }

    /// Cuts a name short, so that one cannot stretch the whole table.
    pub fn clipped(name: &str) -> String {
        const WIDEST: usize = 32;
        let name = name.trim();
        if name.chars().count() <= WIDEST {
            name.into()
        } else {
            name.chars().take(WIDEST - 1).chain(['…']).collect()
        }
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.trim_fmt())
    }
}

/// `1 round`, `2 rounds`, `2 matches`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// A score and its margin, which is rounded up so that only an exact score shows 0.
pub fn with_margin(score: f64, margin: Option<f64>) -> String {
    match margin {
        Some(margin) => format!("{score:.1} ±{:4.1}", (margin * 10.0).ceil() / 10.0),
        None => format!("{score:.1}"),
    }
}
