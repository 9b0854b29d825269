//! Each player's state: counts, graphs, processes, and p-space or registers.

use ferromars_asm::Warrior;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};

use super::letter;
use crate::stepper::Stepper;
use crate::viewer::Viewer;

const LABEL_WIDTH: usize = 6;

/// Lays items out after a label, in at most `rows` rows.
fn flow(
    label: &str,
    items: impl Iterator<Item = String>,
    width: u16,
    rows: usize,
) -> Vec<Line<'static>> {
    let mut lines = vec![format!("{label:LABEL_WIDTH$}")];
    for item in items {
        if lines
            .last()
            .is_some_and(|line| line.len() + item.len() >= width.into())
        {
            if lines.len() >= rows {
                lines.last_mut().into_iter().for_each(|line| line.push('…'));
                break;
            }
            lines.push(" ".repeat(LABEL_WIDTH));
        }
        lines
            .last_mut()
            .into_iter()
            .for_each(|line| *line += &format!("{item} "));
    }
    lines.into_iter().map(Line::raw).collect()
}

impl Viewer {
    pub(super) fn draw_players(&self, area: Rect, screen: &mut Buffer) {
        const FULL_HEIGHT: usize = 5;
        let (count, height) = (self.players.len(), usize::from(area.height));
        let all_fit = count * FULL_HEIGHT <= height;
        // Otherwise the selected player is shown in full, and as many others as fit get a line.
        let first = if all_fit {
            0
        } else {
            (self.selected + FULL_HEIGHT).saturating_sub(height)
        };
        let mut lines = Vec::new();
        for seat in first..count {
            let is_full = all_fit || seat == self.selected;
            lines.push(self.heading(seat, is_full));
            if is_full {
                let spare = if all_fit {
                    height / count - FULL_HEIGHT
                } else {
                    0
                };
                lines.extend([0, 1].map(|series| self.graph(seat, series, area.width)));
                lines.extend(self.state(seat, area.width, [1 + spare / 3, 1 + spare / 2], false));
                lines.extend((spare > 0).then(Line::default));
            }
        }
        Paragraph::new(lines).render(area, screen);
    }

    /// All of the selected player's state that fits.
    pub(super) fn details(&self, width: u16, height: u16) -> Vec<Line<'static>> {
        self.state(self.selected, width, [usize::from(height) / 2; 2], true)
    }

    fn heading(&self, seat: usize, is_full: bool) -> Line<'static> {
        let world = self.world();
        let name = Span::styled(
            format!("{} {:.16}", letter(seat), self.name(seat)),
            self.style_of(seat).bold(),
        );
        let status = match &world.stepper {
            stepper if !stepper.is_alive(seat) => " dead".into(),
            stepper if !is_full => {
                format!(" {}p {}c", stepper.process_count(seat), world.cells[seat])
            }
            Stepper::Rvm(game) if game.rvms().len() > 1 => {
                format!(
                    " {} on RVM {}",
                    game.rvms()[self.cursor.space].score(seat),
                    self.cursor.space
                )
            }
            Stepper::Rvm(game) => format!(" ID {}", game.player_id(seat)),
            stepper => format!(" loaded at {}", stepper.start(seat).address),
        };
        Line::from(vec![
            if seat == self.selected {
                name.underlined()
            } else {
                name
            },
            status.into(),
        ])
    }

    /// The number of processes (series 0) or cells, and its course since the round began.
    fn graph(&self, seat: usize, series: usize, width: u16) -> Line<'static> {
        const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let (label, now) = [
            ("procs", self.world().stepper.process_count(seat)),
            ("cells", self.world().cells[seat]),
        ][series];
        let (history, columns) = (
            self.timeline.history(),
            usize::from(width) - 2 * LABEL_WIDTH,
        );
        // All players share a scale, so that they can be compared.
        let highest = history
            .iter()
            .flatten()
            .map(|counts| counts[series])
            .fold(1, u32::max);
        let columns = columns.min(history.len());
        let bar = |column: usize| {
            BARS[(8 * u64::from(history[(column + 1) * history.len() / columns - 1][seat][series]))
                .div_ceil(highest.into()) as usize]
        };
        Line::from(vec![
            format!("{label:LABEL_WIDTH$}{now:<LABEL_WIDTH$}").into(),
            Span::styled(
                (0..columns).map(bar).collect::<String>(),
                self.style_of(seat),
            ),
        ])
    }

    /// The queue, and p-space or registers, each in at most so many `rows`.
    fn state(
        &self,
        seat: usize,
        width: u16,
        rows: [usize; 2],
        shows_zeros: bool,
    ) -> Vec<Line<'static>> {
        let world = self.world();
        let mut lines = flow(
            "queue",
            world
                .processes(seat)
                .map(|(_, place)| self.place_name(place)),
            width,
            rows[0],
        );
        match &world.stepper {
            Stepper::Mars(battle) => {
                let has_pspace = |warrior: &Warrior| matches!(warrior, Warrior::Mars(program) if program.code().iter().any(|cell| cell.opcode.uses_pspace()));
                // Without LDP or STP, earlier rounds are not replayed, and p-space means nothing.
                if self
                    .players
                    .iter()
                    .any(|player| has_pspace(&player.warrior))
                {
                    let cells = battle
                        .pspace(seat)
                        .enumerate()
                        .filter(|&(number, value)| number == 0 || value != 0);
                    lines.extend(flow(
                        "pspc",
                        cells.map(|(number, value)| format!("{number}={value}")),
                        width,
                        rows[1],
                    ));
                }
            }
            Stepper::Rvm(game) => {
                let shown = if seat == self.selected {
                    self.current_process()
                } else {
                    world.processes(seat).next()
                };
                if let Some(process) = shown.and_then(|((_, pid), place)| {
                    game.rvms()[place.space]
                        .processes(seat)
                        .find(|process| process.pid == pid)
                }) {
                    let named = (0..32)
                        .map(|number| (format!("${number}"), process.registers[number]))
                        .chain([("HI".into(), process.hi), ("LO".into(), process.lo)]);
                    let values = named
                        .filter(|&(_, value)| shows_zeros || value != 0)
                        .map(|(name, value)| format!("{name}={}", value as i32));
                    let identity = [format!("pid={}", process.pid), format!("PC={}", process.pc)]
                        .into_iter()
                        .chain(process.socket.map(|rvm| format!("socket={rvm}")));
                    lines.extend(flow("regs", identity.chain(values), width, rows[1]));
                }
            }
        }
        lines
    }
}
