//! The map of the core, or of every RVM side by side.

use std::collections::BTreeSet;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::letter;
use crate::stepper::Stepper;
use crate::viewer::Viewer;
use crate::viewer::world::Mark;

/// Where one space is drawn.
pub struct Tile {
    pub space: usize,
    pub area: Rect,
    /// The cells that one character stands for.
    pub scale: usize,
}

/// A cell counts as active for this many cycles after it is written or executed.
const RECENT_CYCLES: u64 = 40;

impl Viewer {
    pub(super) fn draw_map(&self, area: Rect, screen: &mut Buffer) -> Vec<Tile> {
        const SMALLEST: (u16, u16) = (22, 4);
        let spaces = self.world().marks.len();
        let wanted = if self.is_zoomed { 1 } else { spaces as u16 };
        let columns = wanted
            .min(area.width / SMALLEST.0)
            .min((2 * wanted).isqrt())
            .max(1);
        let rows = wanted
            .div_ceil(columns)
            .min(area.height / SMALLEST.1)
            .max(1);
        let (width, height, per_page) = (
            (area.width + 1) / columns,
            area.height / rows,
            usize::from(columns * rows),
        );
        // Where they do not all fit, the page with the cursor is shown.
        let page = (self.cursor.space / per_page * per_page..spaces).take(per_page);
        let draw = |(space, index): (usize, u16)| {
            let whole = Rect::new(
                area.x + index % columns * width,
                area.y + index / columns * height,
                width - 1,
                height,
            );
            let area = Rect {
                y: whole.y + 1,
                height: height - 1,
                ..whole
            };
            let tile = Tile {
                space,
                area,
                scale: self.world().marks[space]
                    .len()
                    .div_ceil(area.area() as usize),
            };
            let style = if spaces > 1 && space == self.cursor.space {
                Style::new().bold().underlined()
            } else {
                Style::new().dim()
            };
            screen.set_stringn(
                whole.x,
                whole.y,
                self.caption(&tile),
                whole.width.into(),
                style,
            );
            self.draw_tile(&tile, screen);
            tile
        };
        page.zip(0..).map(draw).collect()
    }

    fn caption(&self, Tile { space, scale, .. }: &Tile) -> String {
        let (size, spaces) = (self.world().marks[*space].len(), self.world().marks.len());
        let (Stepper::Rvm(game), 2..) = (&self.world().stepper, spaces) else {
            return format!("{size} cells, {scale} to a character");
        };
        let (rvm, hardware) = (&game.rvms()[*space], game.rvms()[*space].hardware());
        let sockets: BTreeSet<_> = (0..self.players.len())
            .flat_map(|seat| rvm.processes(seat))
            .filter_map(|process| process.socket)
            .collect();
        let connections: String = sockets.iter().map(|other| format!(" →{other}")).collect();
        format!(
            "RVM {space} buf {}/{}{connections}  speed {}, {size} words",
            rvm.buffered(),
            hardware.buffer,
            hardware.speed
        )
    }

    fn draw_tile(&self, &Tile { space, area, scale }: &Tile, screen: &mut Buffer) {
        let marks = &self.world().marks[space];
        let mut running = vec![None; marks.len().div_ceil(scale)];
        for ((seat, _), place) in
            (0..self.players.len()).flat_map(|seat| self.world().processes(seat))
        {
            if place.space == space && (place.address as usize) < marks.len() {
                running[place.address as usize / scale] = Some(seat);
            }
        }
        for (index, (position, cells)) in area.positions().zip(marks.chunks(scale)).enumerate() {
            let (symbol, style) = match running[index] {
                Some(seat) => (letter(seat), self.style_of(seat).reversed()),
                None => self.look_of(cells),
            };
            let has_cursor =
                self.cursor.space == space && self.cursor.address as usize / scale == index;
            screen[position]
                .set_char(if has_cursor { '◆' } else { symbol })
                .set_style(style);
        }
    }

    /// The look of some cells with no process: that of whoever wrote there last.
    fn look_of(&self, cells: &[Mark]) -> (char, Style) {
        let writes = || cells.iter().filter_map(|mark| mark.written);
        let Some(last) = writes().max_by_key(|write| write.cycle) else {
            return ('·', Style::new().dim());
        };
        let active = cells
            .iter()
            .map(|mark| mark.executed)
            .fold(last.cycle, u32::max);
        let is_recent = active > 0
            && self.world().stepper.cycle() - u64::from(active)
                < RECENT_CYCLES * self.ticks_per_cycle();
        let (seat, style) = (usize::from(last.seat), self.style_of(last.seat.into()));
        let is_dense = 2 * writes().filter(|write| write.seat == last.seat).count() > cells.len();
        match (self.has_colour, is_recent) {
            (true, true) => ('█', style),
            (true, false) => (if is_dense { '▒' } else { '░' }, style),
            (false, true) => (letter(seat), style),
            (false, false) => (letter(seat).to_ascii_lowercase(), style),
        }
    }
}
