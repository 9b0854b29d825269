//! The map of the core, or of every RVM side by side.

use std::collections::BTreeSet;

use ferromars_debugger::CellHistory;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::letter;
use crate::viewer::{Tile, Viewer};

/// A cell counts as active for this many cycles after it is written or executed.
const RECENT_CYCLES: u64 = 40;
const NARROWEST_TILE: u16 = 22;
const LOWEST_TILE: u16 = 4;

impl Viewer {
    /// Draws a grid of tiles, each under its caption, and gives where they went.
    pub(super) fn draw_map(&self, area: Rect, screen: &mut Buffer) -> Vec<Tile> {
        let spaces = self.now().spaces();
        let wanted = if self.is_zoomed {
            1
        } else {
            spaces.len() as u16
        };
        let columns = wanted
            .min(area.width / NARROWEST_TILE)
            .min((2 * wanted).isqrt())
            .max(1);
        let rows = wanted
            .div_ceil(columns)
            .min(area.height / LOWEST_TILE)
            .max(1);
        let width = (area.width + 1) / columns;
        let height = area.height / rows;

        // Where they do not all fit, the page with the cursor is shown.
        let per_page = usize::from(columns * rows);
        let first = self.cursor.place.space / per_page * per_page;
        let mut tiles = Vec::new();
        for (index, space) in (0..columns * rows).zip(first..spaces.len()) {
            let x = area.x + index % columns * width;
            let y = area.y + index / columns * height;
            let area = Rect::new(x, y + 1, width - 1, height - 1);
            let scale = spaces[space].len().div_ceil(area.area() as usize);
            let tile = Tile { space, area, scale };

            let stands_out = spaces.len() > 1 && space == self.cursor.place.space;
            let style = if stands_out {
                Style::new().bold().underlined()
            } else {
                Style::new().dim()
            };
            screen.set_stringn(x, y, self.caption(&tile), area.width.into(), style);
            self.draw_tile(&tile, screen);
            tiles.push(tile);
        }
        tiles
    }

    fn caption(&self, &Tile { space, scale, area }: &Tile) -> String {
        let size = self.now().spaces()[space].len();
        let network = self
            .now()
            .stepper()
            .as_rvm()
            .filter(|game| game.rvms().len() > 1);
        let Some(game) = network else {
            return format!("{size} cells, {scale} to a character");
        };
        let rvm = &game.rvms()[space];
        let mut connected = BTreeSet::new();
        for seat in 0..self.seats.len() {
            connected.extend(rvm.processes(seat).filter_map(|process| process.socket));
        }
        let arrows: String = connected.iter().map(|other| format!(" →{other}")).collect();
        let hardware = rvm.hardware();
        let buffer = format!("{}/{}", rvm.buffered(), hardware.buffer);
        let brief = format!("RVM {space} buf {buffer}{arrows}");
        let with_speed = format!("{brief}  speed {}", hardware.speed);
        let whole = format!("{with_speed}, {size} words");
        let fits = |caption: &String| caption.chars().count() <= area.width.into();
        [whole, with_speed].into_iter().find(fits).unwrap_or(brief)
    }

    fn draw_tile(&self, &Tile { space, area, scale }: &Tile, screen: &mut Buffer) {
        let cells = &self.now().spaces()[space];
        // For each character, a seat that has a process there.
        let mut running = vec![None; cells.len().div_ceil(scale)];
        for (process, place) in self.now().all_processes() {
            if place.space == space && (place.address as usize) < cells.len() {
                running[place.address as usize / scale] = Some(process.seat);
            }
        }
        for (index, (position, cells)) in area.positions().zip(cells.chunks(scale)).enumerate() {
            let (symbol, style) = match running[index] {
                Some(seat) => (letter(seat), self.style_of(seat).reversed()),
                None => self.look_of(cells),
            };
            let has_cursor = self.cursor.place.space == space
                && self.cursor.place.address as usize / scale == index;
            let symbol = if has_cursor { '◆' } else { symbol };
            screen[position].set_char(symbol).set_style(style);
        }
    }

    /// The look of some cells with no process: that of whoever wrote there last.
    fn look_of(&self, cells: &[CellHistory]) -> (char, Style) {
        let writes = || cells.iter().filter_map(|cell| cell.written);
        let Some(last) = writes().max_by_key(|write| write.cycle) else {
            return ('·', Style::new().dim());
        };
        let last_active = cells
            .iter()
            .map(|cell| cell.executed)
            .fold(last.cycle, u32::max);
        let idle_for = self.now().cycle() - u64::from(last_active);
        let is_recent =
            last_active > 0 && idle_for < RECENT_CYCLES * self.debugger.ticks_per_cycle();
        let is_dense = 2 * writes().filter(|write| write.seat == last.seat).count() > cells.len();

        let seat = usize::from(last.seat);
        let symbol = match (self.has_colour, is_recent) {
            (true, true) => '█',
            (true, false) if is_dense => '▒',
            (true, false) => '░',
            (false, true) => letter(seat),
            (false, false) => letter(seat).to_ascii_lowercase(),
        };
        (symbol, self.style_of(seat))
    }
}
