//! The look of the game.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph, Widget, Wrap};

use super::View;
use crate::goldchase::dialog::{Audience, Dialog, HELP};
use crate::goldchase::mail::LONGEST_TEXT;
use crate::goldchase::map::{Board, Direction, FOOLS_GOLD, GOLD, MAX_PLAYERS};

const PLAYERS: u8 = (1 << MAX_PLAYERS) - 1;
const DISMISS: &str = "Press spacebar to dismiss";
const GOAL: &str = "Find the real gold, and carry it off an edge of the map.";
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
    let own = paint_map(view, frame, screen);
    paint_captions(view, frame, screen);
    if let Some(dialog) = view.dialog {
        paint_dialog(dialog, own, screen);
    }
}

/// The footer, and below it the news and the goal. What has no row to spare goes on the frame.
fn paint_captions(view: &View, frame: Rect, screen: &mut Buffer) {
    let area = screen.area;
    let mut spare_rows = frame.bottom()..area.bottom();
    let mut write = |row_on_frame: Option<u16>, text: &str, style: Style| {
        let place = spare_rows.next().map(|row| (0, row));
        if let Some((x, y)) = place.or(row_on_frame.map(|row| (1, row))) {
            screen.set_stringn(x, y, text, usize::from(area.width - 2 * x), style);
        }
    };
    write(Some(frame.bottom() - 1), &footer(view), Style::new());
    let news = latest_news(view.news.items(), usize::from(area.width - 2));
    if !news.is_empty() {
        write(Some(0), &news, Style::new().bold());
    }
    if view.news.is_for_a_newcomer() {
        write(news.is_empty().then_some(0), GOAL, Style::new().bold());
    }
}

/// As many of the last items as fit, and at least one.
fn latest_news(items: &[String], width: usize) -> String {
    let mut tails = (0..items.len()).map(|first| items[first..].join(" "));
    tails
        .find(|line| line.len() <= width)
        .or(items.last().cloned())
        .unwrap_or_default()
}

/// Gives where on the screen the player is.
fn paint_map(view: &View, frame: Rect, screen: &mut Buffer) -> Position {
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
        let is_own = flags & 1 << view.slot != 0;
        let style = match (flags & PLAYERS).count_ones() {
            0 if flags & (GOLD | FOOLS_GOLD) != 0 => {
                Style::new().fg(Color::Black).bg(Color::Yellow)
            }
            0 => Style::new(),
            1 if is_own => Style::new().fg(Color::LightCyan).reversed(),
            1 => Style::new().reversed(),
            _ => Style::new().fg(Color::Black).bg(Color::Green),
        };
        // This shows without colour too, and on a shared square.
        let style = if is_own {
            style.bold().underlined()
        } else {
            style
        };
        screen[place]
            .set_char(if board.is_wall(square) {
                wall(board, square)
            } else {
                symbol(flags)
            })
            .set_style(style);
    }
    let column = own % board.columns - left;
    let row = own / board.columns - top;
    Position::new(inside.x + column as u16, inside.y + row as u16)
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
        _ if view.is_playing && view.snapshot.state.winner().is_some() => {
            "r play again  m message  b to all  ? help  Q quit"
        }
        _ => "hjkl/arrows move  m message  b to all  ? help  Q quit",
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

fn help_lines() -> Vec<Line<'static>> {
    HELP.map(|line| Line::raw(format!(" {line} "))).into()
}

/// The player can go on moving under a notice, so that keeps clear of their `own` place.
fn paint_dialog(dialog: &Dialog, own: Position, screen: &mut Buffer) {
    let area = screen.area;
    let (title, lines) = match dialog {
        Dialog::Notice(text) => ("", notice_lines(text, area)),
        Dialog::Picker(bits) => ("Player?", picker_lines(*bits)),
        Dialog::Help => ("Help", help_lines()),
        Dialog::Prompt(_, text) => ("", vec![prompt_line(text, room_for_text(area))]),
    };
    let width = lines.iter().map(Line::width).max().unwrap_or(0) as u16 + 2;
    let height = lines.len() as u16 + 2;
    let lowest = area.height.saturating_sub(height);
    let mut place = Rect::new(
        area.width.saturating_sub(width) / 2,
        lowest / 2,
        width,
        height,
    );
    let surroundings = Rect::new(own.x.saturating_sub(4), own.y.saturating_sub(2), 9, 5);
    if matches!(dialog, Dialog::Notice(_)) && place.intersects(surroundings) {
        // The first and last rows may have captions.
        place.y = if own.y < area.height / 2 {
            lowest.saturating_sub(1)
        } else {
            lowest.min(1)
        };
    }
    let place = place.intersection(area);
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
