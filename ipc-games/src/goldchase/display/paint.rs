//! The look of the game.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph, Widget, Wrap};

use super::View;
use crate::goldchase::dialog::{Audience, Dialog};
use crate::goldchase::mail::LONGEST_TEXT;
use crate::goldchase::map::{Board, Direction, FOOLS_GOLD, GOLD, MAX_PLAYERS};

const PLAYERS: u8 = (1 << MAX_PLAYERS) - 1;
const DISMISS: &str = "Press spacebar to dismiss";
const SMALLEST: (u16, u16) = (DISMISS.len() as u16 + 4, 7);

pub fn paint(view: &View, screen: &mut Buffer) {
    let area = screen.area;
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let hint = format!(
            "Too small: enlarge to {}x{}. You are still in the game.",
            SMALLEST.0, SMALLEST.1
        );
        return Paragraph::new(hint)
            .wrap(Wrap { trim: true })
            .render(area, screen);
    }
    let board = &view.snapshot.board;
    let frame =
        Rect::new(0, 0, board.columns as u16 + 2, board.rows() as u16 + 2).intersection(area);
    paint_map(view, frame, screen);
    // With no row to spare, the footer goes on the frame.
    let (x, y) = if frame.height < area.height {
        (0, frame.height)
    } else {
        (1, frame.height - 1)
    };
    screen.set_stringn(
        x,
        y,
        footer(view),
        usize::from(area.width - 2 * x),
        Style::new(),
    );
    if let Some(dialog) = view.dialog {
        paint_dialog(dialog, screen);
    }
}

fn paint_map(view: &View, frame: Rect, screen: &mut Buffer) {
    let board = &view.snapshot.board;
    let inside = Block::bordered().inner(frame);
    Block::bordered().render(frame, screen);
    // The viewport keeps the player in its middle, as far as the map's edges allow.
    let own = view.snapshot.state.slots[view.slot].square as usize;
    let first = |at: usize, shown: u16, size: usize| {
        at.saturating_sub(usize::from(shown) / 2)
            .min(size - usize::from(shown))
    };
    let left = first(own % board.columns, inside.width, board.columns);
    let top = first(own / board.columns, inside.height, board.rows());
    for place in inside.positions() {
        let square =
            (top + usize::from(place.y - 1)) * board.columns + left + usize::from(place.x - 1);
        let flags = board.squares[square];
        let style = match (flags & PLAYERS).count_ones() {
            0 if flags & (GOLD | FOOLS_GOLD) != 0 => {
                Style::new().fg(Color::Black).bg(Color::Yellow)
            }
            0 => Style::new(),
            1 => Style::new().reversed(),
            _ => Style::new().fg(Color::Black).bg(Color::Green),
        };
        screen[place]
            .set_char(if board.is_wall(square) {
                wall(board, square)
            } else {
                symbol(flags)
            })
            .set_style(style);
    }
}

/// How a square of floor is shown. The two kinds of gold look alike.
pub fn symbol(flags: u8) -> char {
    match flags {
        0 => ' ',
        _ if flags & PLAYERS == 0 => 'G',
        _ => char::from(b'1' + flags.trailing_zeros() as u8),
    }
}

/// A line that joins a wall to its neighbours. Off the map counts as wall.
fn wall(board: &Board, square: usize) -> char {
    // Indexed by the bits of left, down, up and right, from the lowest.
    const LINES: [char; 16] = [
        '┼', '─', '│', '┐', '│', '┘', '│', '┤', '─', '─', '┌', '┬', '└', '┴', '├', '┼',
    ];
    let joins = |direction| {
        board
            .neighbour(square, direction)
            .is_none_or(|next| board.is_wall(next))
    };
    let mut bits = 0;
    for (bit, direction) in Direction::ALL.into_iter().enumerate() {
        bits |= usize::from(joins(direction)) << bit;
    }
    LINES[bits]
}

fn footer(view: &View) -> String {
    let keys = match view.dialog {
        _ if view.is_held_up => "a stopped player is holding up the game  Q quit",
        Some(Dialog::Picker(_)) => "type a number  Backspace cancel",
        Some(Dialog::Prompt(Audience::One(slot, _), _)) => {
            &format!("Enter send to Player {}  Esc cancel", slot + 1)
        }
        Some(Dialog::Prompt(Audience::Everyone, _)) => "Enter send to everyone  Esc cancel",
        _ => "hjkl/arrows move  m message  b broadcast  Q quit",
    };
    let gold = if view.snapshot.state.carrier() == Some(view.slot) {
        " with the gold"
    } else {
        ""
    };
    format!("Player {}{gold}: {keys}", view.slot + 1)
}

/// The numbers of the players whose bits are set.
pub fn numbers(bits: u8) -> Vec<String> {
    (0..MAX_PLAYERS)
        .filter(|slot| bits >> slot & 1 == 1)
        .map(|slot| (slot + 1).to_string())
        .collect()
}

/// The characters that fit in a prompt, beside its frame and its cursor.
pub fn room_for_text(area: Rect) -> usize {
    usize::from(area.width.saturating_sub(3)).min(LONGEST_TEXT)
}

fn notice_lines(text: &str, area: Rect) -> Vec<Line<'static>> {
    let mut rows = textwrap::wrap(text, usize::from(area.width - 4));
    rows.truncate(usize::from(area.height - 3));
    rows.push(DISMISS.into());
    rows.iter()
        .map(|row| Line::raw(format!(" {row} ")).centered())
        .collect()
}

fn picker_lines(bits: u8) -> Vec<Line<'static>> {
    numbers(bits)
        .iter()
        .map(|number| Line::raw(format!("{number:^9}")))
        .collect()
}

/// Wide characters, or a terminal that shrank, push the start of the text out of sight.
fn prompt_line(text: &str, room: usize) -> Line<'_> {
    let mut tails = text.char_indices().map(|(at, _)| Span::raw(&text[at..]));
    let shown = tails.find(|tail| tail.width() <= room).unwrap_or_default();
    let cursor = Span::styled(" ", Style::new().reversed());
    let padding = " ".repeat(room - shown.width());
    Line::from(vec![shown, cursor, padding.into()])
}

fn paint_dialog(dialog: &Dialog, screen: &mut Buffer) {
    let area = screen.area;
    let (title, lines) = match dialog {
        Dialog::Notice(text) => ("", notice_lines(text, area)),
        Dialog::Picker(bits) => ("Player?", picker_lines(*bits)),
        Dialog::Prompt(_, text) => ("", vec![prompt_line(text, room_for_text(area))]),
    };
    let width = lines.iter().map(Line::width).max().unwrap_or(0) as u16 + 2;
    let height = lines.len() as u16 + 2;
    let place = Rect::new(
        area.width.saturating_sub(width) / 2,
        area.height.saturating_sub(height) / 2,
        width,
        height,
    )
    .intersection(area);
    // A double line stands out from the walls.
    Clear.render(place, screen);
    Paragraph::new(lines)
        .block(
            Block::bordered()
                .border_type(BorderType::Double)
                .title(title),
        )
        .render(place, screen);
}
