//! What a key means, given what is on the screen.

use std::collections::VecDeque;

use super::keys::Key;
use super::mail::LONGEST_TEXT;
use super::map::Direction;

/// Who a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The player who was in this slot, under this serial, when they were picked.
    One(usize, u32),
    Everyone,
}

/// A box over the map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dialog {
    Notice(String),
    /// Offers the players whose bits are set.
    Picker(u8),
    Prompt(Audience, String),
    Help,
}

/// What `?` shows.
pub const HELP: [&str; 9] = [
    "Each G looks like gold, but only one is.",
    "Carry that off an edge of the map to win.",
    "",
    "h j k l, arrows  move",
    "m                message one player",
    "b                message everyone",
    "Space            dismiss a notice",
    "r                after a win, play again",
    "Q                quit",
];

pub enum Action {
    Move(Direction),
    Send(Audience, String),
    StartAgain,
    Quit,
}

/// The box that is open, and the notices that wait their turn.
#[derive(Default)]
pub struct Dialogs {
    open: Option<Dialog>,
    waiting: VecDeque<String>,
}

impl Dialogs {
    pub fn open(&self) -> Option<&Dialog> {
        self.open.as_ref()
    }

    /// Shows a notice as soon as the keyboard is free. When too many wait, the oldest is dropped.
    pub fn post(&mut self, notice: impl Into<String>) {
        const MOST_WAITING: usize = 100;
        if self.waiting.len() == MOST_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back(notice.into());
        self.show_next();
    }

    fn show_next(&mut self) {
        if self.open.is_none() {
            self.open = self.waiting.pop_front().map(Dialog::Notice);
        }
    }

    /// Closes the notice that is open, if there is one.
    pub fn dismiss(&mut self) {
        self.open
            .take_if(|dialog| matches!(dialog, Dialog::Notice(_)));
        self.show_next();
    }

    /// Keeps an open picker up to date with who is playing.
    pub fn set_players(&mut self, others: &[(usize, u32)]) {
        if let Some(Dialog::Picker(_)) = self.open {
            self.open = Some(picker(others));
        }
    }

    /// `others` are the other players' slots and serials. A prompt takes `room` characters at most.
    pub fn press(&mut self, key: Key, others: &[(usize, u32)], room: usize) -> Option<Action> {
        let action = match self.open.take() {
            Some(Dialog::Prompt(audience, text)) => self.type_key(audience, text, key, room),
            _ if key == Key::Char('Q') => return Some(Action::Quit),
            Some(picker @ Dialog::Picker(_)) => {
                self.open = after_key(picker, key, others);
                None
            }
            Some(Dialog::Notice(_)) if key == Key::Char(' ') => None,
            // A notice takes no other key, or a message could freeze a rival.
            Some(Dialog::Notice(text)) => {
                let opened = opened_by(key, others);
                self.open = opened.filter(|dialog| !matches!(dialog, Dialog::Notice(_)));
                self.waiting.push_front(text);
                action_of(key)
            }
            Some(Dialog::Help) if key == Key::Char('?') => None,
            Some(Dialog::Help) | None => {
                self.open = opened_by(key, others);
                action_of(key)
            }
        };
        self.show_next();
        action
    }

    /// Edits the text of a prompt, which stays open until it is sent or cancelled.
    fn type_key(
        &mut self,
        audience: Audience,
        mut text: String,
        key: Key,
        room: usize,
    ) -> Option<Action> {
        match key {
            Key::Escape => return None,
            Key::Enter if text.trim().is_empty() => return None,
            Key::Enter => return Some(Action::Send(audience, text)),
            Key::Char(character) | Key::Pasted(character)
                if text.chars().count() < room.min(LONGEST_TEXT) =>
            {
                text.push(character)
            }
            Key::Backspace => _ = text.pop(),
            _ => {}
        }
        self.open = Some(Dialog::Prompt(audience, text));
        None
    }
}

/// The dialog that a key opens.
fn opened_by(key: Key, others: &[(usize, u32)]) -> Option<Dialog> {
    match key {
        Key::Char('b') if !others.is_empty() => {
            Some(Dialog::Prompt(Audience::Everyone, String::new()))
        }
        Key::Char('m' | 'b') => Some(picker(others)),
        Key::Char('?') => Some(Dialog::Help),
        _ => None,
    }
}

/// What a key makes of a picker.
fn after_key(picker: Dialog, key: Key, others: &[(usize, u32)]) -> Option<Dialog> {
    let digit = match key {
        Key::Backspace | Key::Escape => return None,
        Key::Char(character) => character.to_digit(10),
        _ => None,
    };
    match others
        .iter()
        .find(|&&(slot, _)| digit == Some(slot as u32 + 1))
    {
        Some(&(slot, serial)) => Some(Dialog::Prompt(Audience::One(slot, serial), String::new())),
        None => Some(picker),
    }
}

fn action_of(key: Key) -> Option<Action> {
    match key {
        Key::Char('r') => Some(Action::StartAgain),
        _ => direction(key).map(Action::Move),
    }
}

fn picker(others: &[(usize, u32)]) -> Dialog {
    match others.iter().map(|&(slot, _)| 1 << slot).sum() {
        0 => Dialog::Notice("Nobody else is playing.".into()),
        bits => Dialog::Picker(bits),
    }
}

fn direction(key: Key) -> Option<Direction> {
    match key {
        Key::Arrow(direction) => Some(direction),
        Key::Char(letter) => "hjkl".find(letter).map(|index| Direction::ALL[index]),
        _ => None,
    }
}
