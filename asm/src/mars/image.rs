//! The `.rci` format, which docs/formats.md describes.

use super::{Instruction, Mode, Modifier, Opcode, Program};
use crate::LoadError;

/// The high bit and the CRLF show up a transfer that treated the file as text.
pub(crate) const MAGIC: &[u8] = b"\x89RCI\r\n";
const VERSION: u16 = 1;

impl Program {
    /// The contents of its `.rci` file.
    pub fn to_image(&self) -> Vec<u8> {
        let mut image = [MAGIC, &VERSION.to_le_bytes()].concat();
        for text in [self.name(), self.author()] {
            image.extend((text.len() as u32).to_le_bytes());
            image.extend(text);
        }
        image.extend(self.image_body());
        image.extend(crc32fast::hash(&image).to_le_bytes());
        image
    }

    /// The part of the image that decides how the program fights.
    pub(crate) fn image_body(&self) -> Vec<u8> {
        let mut body = Vec::new();
        body.extend(self.core_size().to_le_bytes());
        body.extend(self.start().to_le_bytes());
        body.push(self.pin().is_some().into());
        body.extend(self.pin().unwrap_or(0).to_le_bytes());
        body.extend((self.code().len() as u32).to_le_bytes());
        body.extend(
            self.code()
                .iter()
                .flat_map(|&instruction| pack(instruction).to_le_bytes()),
        );
        body
    }

    /// Reads the contents of a `.rci` file.
    pub fn from_image(image: &[u8]) -> Result<Self, LoadError> {
        let damaged = |cause: &str| LoadError::new(format!("the image is damaged: {cause}"));
        let Some(rest) = image.strip_prefix(MAGIC) else {
            return Err(LoadError::new(
                "this is not a Redcode image, or its first bytes are damaged",
            ));
        };
        let cut_short = || damaged("it is cut short");
        let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let (fields, checksum) = rest.split_last_chunk().ok_or_else(cut_short)?;
        if crc32fast::hash(&image[..image.len() - checksum.len()]) != u32::from_le_bytes(*checksum)
        {
            return Err(damaged(
                "its checksum does not match, so it was changed or cut short",
            ));
        }
        let version = u16::from_le_bytes(*version);
        if version != VERSION {
            let message = format!(
                "the image has format version {version}, but this ferromars reads {VERSION}"
            );
            return Err(LoadError::new(message).with_help("use a newer ferromars".into()));
        }
        // Writing it back catches spare bits and bytes, and names that no source could give.
        let program = Fields(fields)
            .program()
            .filter(|program| program.to_image() == image);
        program.ok_or_else(|| damaged("it holds a value that no program has"))
    }
}

/// What is left to read of an image. Each method takes one field off its front.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn program(mut self) -> Option<Program> {
        let name = self.text()?;
        let author = self.text()?;
        let core_size = self.number()?;
        let start = self.number()?;
        let [has_pin] = self.bytes()?;
        let pin = i64::from_le_bytes(self.bytes()?);
        let mut code = Vec::new();
        for _ in 0..self.number()? {
            code.push(unpack(u64::from_le_bytes(self.bytes()?))?);
        }
        let program = Program::new(core_size, code, start).ok()?;
        Some(
            program
                .named(name, author)
                .with_pin((has_pin == 1).then_some(pin)),
        )
    }

    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn number(&mut self) -> Option<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.0.split_off(..length)
    }
}

fn pack(instruction: Instruction) -> u64 {
    u64::from(instruction.a)
        | u64::from(instruction.b) << 24
        | (instruction.a_mode as u64) << 48
        | (instruction.b_mode as u64) << 51
        | (instruction.modifier as u64) << 54
        | (instruction.opcode as u64) << 57
}

fn unpack(word: u64) -> Option<Instruction> {
    let bits = |from: u32, width: u32| (word >> from) as usize & ((1 << width) - 1);
    Some(Instruction {
        a: bits(0, 24) as u32,
        b: bits(24, 24) as u32,
        a_mode: *Mode::ALL.get(bits(48, 3))?,
        b_mode: *Mode::ALL.get(bits(51, 3))?,
        modifier: *Modifier::ALL.get(bits(54, 3))?,
        opcode: *Opcode::ALL.get(bits(57, 7))?,
    })
}
