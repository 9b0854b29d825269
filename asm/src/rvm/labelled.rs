//! A disassembly for people, with labels and addresses.

use std::collections::BTreeSet;

use super::{Program, Word};

impl Program {
    /// As [`Self::to_source`], with a label wherever a branch or a jump lands within the program,
    /// `nop` for word 0, and each word's address in a comment.
    pub fn to_labelled_source(&self) -> Vec<u8> {
        let length = self.words().len();
        let target_of = |address: usize, word: Word| {
            let target = (address + 1).checked_add_signed(word.branch_offset()? as isize)?;
            (target <= length).then_some(target)
        };
        let words = || self.words().iter().copied().enumerate();
        let targets: BTreeSet<_> = words()
            .filter_map(|(address, word)| target_of(address, word))
            .collect();

        let mut source = String::new();
        for (address, word) in words() {
            let label = if targets.contains(&address) {
                format!("L{address}:")
            } else {
                String::new()
            };
            let instruction = match target_of(address, word) {
                _ if word == Word(0) => "nop".into(),
                Some(target) => word.to_text_with_target(&format!("L{target}")),
                None => word.to_string(),
            };
            source += &format!("{label:7} {instruction:24} # {address}\n");
        }
        if targets.contains(&length) {
            source += &format!("L{length}:\n");
        }
        source.into()
    }
}
