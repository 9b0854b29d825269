//! Tables for people.

use std::fmt::{self, Display};

use comfy_table::{CellAlignment, presets};
use ferromars_asm::text;

/// Columns with no rules between them. Whatever goes into a cell is made safe to print.
pub struct Table(comfy_table::Table);

impl Table {
    /// A heading that starts with `>` makes a column of numbers, aligned to the right.
    pub fn new(headings: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table
            .load_style(presets::NOTHING)
            .set_header(headings.iter().map(|heading| {
                text::printable(heading.strip_prefix('>').unwrap_or(heading).as_bytes())
            }));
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
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.trim_fmt())
    }
}
