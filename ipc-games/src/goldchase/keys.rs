//! From a terminal's bytes to keys.

use super::map::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    /// A character that was pasted. It is text, and never a command.
    Pasted(char),
    Arrow(Direction),
    Enter,
    Backspace,
    Escape,
}

/// A terminal puts these around pasted text, once it has been asked to.
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// Keeps the start of a key until the rest of it arrives.
#[derive(Default)]
pub struct Keyboard {
    pending: Vec<u8>,
    is_pasting: bool,
}

impl Keyboard {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Key> {
        self.pending.extend(bytes);
        let mut keys = Vec::new();
        let mut rest = self.pending.as_slice();
        while let Some((key, length)) = first_key(rest) {
            match &rest[..length] {
                PASTE_START => self.is_pasting = true,
                PASTE_END => self.is_pasting = false,
                // The rest of the closing mark may be in the next read.
                b"\x1b" if self.is_pasting && rest.len() == 1 => break,
                _ if self.is_pasting => keys.extend(key.and_then(pasted)),
                _ => keys.extend(key),
            }
            rest = &rest[length..];
        }
        self.pending = rest.to_vec();
        keys
    }
}

fn pasted(key: Key) -> Option<Key> {
    match key {
        Key::Char(character) => Some(Key::Pasted(character)),
        Key::Enter => Some(Key::Pasted(' ')),
        _ => None,
    }
}

/// The first key, if it is one that the game knows, and its length. Nothing if it is incomplete.
fn first_key(bytes: &[u8]) -> Option<(Option<Key>, usize)> {
    match bytes {
        [0x1b, b'[' | b'O', rest @ ..] => {
            let (key, length) = end_of_sequence(rest)?;
            Some((key, 2 + length))
        }
        [0x1b, ..] => Some((Some(Key::Escape), 1)),
        [b'\r' | b'\n', ..] => Some((Some(Key::Enter), 1)),
        [0x08 | 0x7f, ..] => Some((Some(Key::Backspace), 1)),
        _ => first_character(bytes),
    }
}

/// Reads an escape sequence after its first two bytes: any parameters, and then one final byte.
fn end_of_sequence(rest: &[u8]) -> Option<(Option<Key>, usize)> {
    const LONGEST_SEQUENCE: usize = 32;
    let Some(end) = rest.iter().position(|byte| !(0x20..0x40).contains(byte)) else {
        // One that never ends must not swallow the keyboard.
        return (rest.len() > LONGEST_SEQUENCE).then_some((None, 1));
    };
    let arrow = match rest[end] {
        b'A' => Some(Direction::Up),
        b'B' => Some(Direction::Down),
        b'C' => Some(Direction::Right),
        b'D' => Some(Direction::Left),
        _ => None,
    };
    Some((arrow.map(Key::Arrow), end + 1))
}

fn first_character(bytes: &[u8]) -> Option<(Option<Key>, usize)> {
    let start = &bytes[..bytes.len().min(4)];
    let Some(character) = start.utf8_chunks().next()?.valid().chars().next() else {
        // An error with no length is a character that has not all arrived.
        let invalid = str::from_utf8(start).err()?.error_len()?;
        return Some((None, invalid));
    };
    let key = (!character.is_control()).then_some(Key::Char(character));
    Some((key, character.len_utf8()))
}

#[test]
fn keys_may_arrive_in_pieces() {
    let mut keyboard = Keyboard::default();
    assert_eq!(keyboard.feed(b"h\x1b["), [Key::Char('h')]);
    // F2 ends in Q, and must not quit.
    assert_eq!(
        keyboard.feed(b"1;5A\x1bOQ\xff\x07\xc3"),
        [Key::Arrow(Direction::Up)]
    );
    assert_eq!(
        keyboard.feed(b"\xa9\x7f\r\x1b"),
        [Key::Char('é'), Key::Backspace, Key::Enter, Key::Escape]
    );
}
