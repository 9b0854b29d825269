//! From a terminal's bytes to keys.

use super::map::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Arrow(Direction),
    Enter,
    Backspace,
    Escape,
}

/// Keeps the start of a key until the rest of it arrives.
#[derive(Default)]
pub struct Keyboard {
    pending: Vec<u8>,
}

impl Keyboard {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Key> {
        self.pending.extend(bytes);
        let (mut keys, mut rest) = (Vec::new(), self.pending.as_slice());
        while let Some((key, length)) = first_key(rest) {
            keys.extend(key);
            rest = &rest[length..];
        }
        self.pending = rest.to_vec();
        keys
    }
}

/// The first key, if it is one that the game knows, and its length. Nothing if it is incomplete.
fn first_key(bytes: &[u8]) -> Option<(Option<Key>, usize)> {
    const LONGEST_SEQUENCE: usize = 32;
    Some(match bytes {
        [0x1b, b'[' | b'O', rest @ ..] => {
            let end = rest
                .iter()
                .position(|byte| !(0x20..0x40).contains(byte))
                .or((rest.len() > LONGEST_SEQUENCE).then_some(0))?;
            let arrows = [
                (b'A', Direction::Up),
                (b'B', Direction::Down),
                (b'C', Direction::Right),
                (b'D', Direction::Left),
            ];
            (
                arrows
                    .iter()
                    .find(|arrow| arrow.0 == rest[end])
                    .map(|arrow| Key::Arrow(arrow.1)),
                end + 3,
            )
        }
        [0x1b, ..] => (Some(Key::Escape), 1),
        [b'\r' | b'\n', ..] => (Some(Key::Enter), 1),
        [0x08 | 0x7f, ..] => (Some(Key::Backspace), 1),
        _ => {
            let start = &bytes[..bytes.len().min(4)];
            match start.utf8_chunks().next()?.valid().chars().next() {
                Some(character) => (
                    (!character.is_control()).then_some(Key::Char(character)),
                    character.len_utf8(),
                ),
                None => (None, str::from_utf8(start).err()?.error_len()?),
            }
        }
    })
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
