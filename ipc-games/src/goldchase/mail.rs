//! What players send to each other's queues.

use super::map::MAX_PLAYERS;

/// The most characters in a chat message.
pub const LONGEST_TEXT: usize = 110;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mail {
    Chat { from: usize, text: String },
    Won { by: usize },
}

impl Mail {
    /// A kind, a slot, and any text.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Chat { from, text } => [&[b'C', *from as u8], text.as_bytes()].concat(),
            Self::Won { by } => vec![b'W', *by as u8],
        }
    }

    /// Any process of this user's can write to a queue, so nothing in a message is trusted.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (&[kind, slot], text) = bytes.split_first_chunk()?;
        let slot = Some(usize::from(slot)).filter(|&slot| slot < MAX_PLAYERS)?;
        let text = String::from_utf8_lossy(text)
            .chars()
            .take(LONGEST_TEXT)
            .map(ferromars_text::harmless)
            .collect();
        match kind {
            b'C' => Some(Self::Chat { from: slot, text }),
            b'W' => Some(Self::Won { by: slot }),
            _ => None,
        }
    }
}
