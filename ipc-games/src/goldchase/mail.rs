//! What players send to each other's queues.

use super::map::MAX_PLAYERS;

/// The most characters in a chat message.
pub const LONGEST_TEXT: usize = 110;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mail {
    Chat {
        from: usize,
        text: String,
    },
    /// It says which [race](super::state::State::race), since the next may begin before it is read.
    Won {
        by: usize,
        race: u16,
    },
}

impl Mail {
    /// A kind, a slot, and the text or the race.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Chat { from, text } => [&[b'C', *from as u8], text.as_bytes()].concat(),
            Self::Won { by, race } => [[b'W', *by as u8], race.to_le_bytes()].concat(),
        }
    }

    /// Any process of this user's can write to a queue, so nothing in a message is trusted.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (&[kind, slot], rest) = bytes.split_first_chunk()?;
        let slot = Some(usize::from(slot)).filter(|&slot| slot < MAX_PLAYERS)?;
        let text = String::from_utf8_lossy(rest)
            .chars()
            .take(LONGEST_TEXT)
            .map(ferromars_text::harmless)
            .collect();
        match kind {
            b'C' => Some(Self::Chat { from: slot, text }),
            b'W' => Some(Self::Won {
                by: slot,
                race: u16::from_le_bytes(*rest.first_chunk()?),
            }),
            _ => None,
        }
    }
}
