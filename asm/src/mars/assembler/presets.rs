//! Which of the well-known rules a warrior was written for.

use super::{Assembler, Objections};
use crate::mars::{Program, Rules};
use crate::source::Source;
use crate::{Assembly, LoadError, limits};

/// All the trials of one source together must cost less than assembling it once may.
const LARGEST_TRIED: usize = limits::FILE_SIZE / 32;
const WORK_OF_A_TRIAL: usize = limits::EXPANSION_WORK / 32;

impl Assembler {
    /// The preset that a source or an image asks for, if it asks for any. Each is tried as `adjust`
    /// changes it.
    ///
    /// A source asks for the one that its `;redcode` line names. Those lines are often wrong, so an
    /// `;assert` outranks them, and so does an instruction that the named hill would refuse.
    pub fn preset_asked_by(
        &self,
        bytes: &[u8],
        adjust: impl Fn(&str) -> Option<Rules>,
    ) -> Option<&'static str> {
        let mut presets = self
            .presets_by_nearness()
            .filter_map(|(name, _)| Some((name, adjust(name)?)));
        if let Ok(program) = Program::from_image(bytes) {
            let (name, _) = presets.find(|(_, rules)| rules.admit(&program).is_ok())?;
            return Some(name);
        }
        let source = Source::new(bytes);
        if source.text.len() > LARGEST_TRIED {
            return None;
        }
        let (usual, objections) = self.try_under(self.rules, &source);
        // A warrior that is too long for its hill is still that hill's, and should be told so.
        let suits = |rules: Rules| {
            let is_usual = rules == self.rules;
            let objections = if is_usual {
                objections
            } else {
                self.try_under(rules, &source).1
            };
            !objections.assertion && !objections.dialect
        };
        let map = usual.as_ref().map_or_else(LoadError::map, |it| &it.map);
        if map.named_rules.and_then(&adjust).is_some_and(suits) {
            return map.named_rules;
        }
        let asserts_rules = objections.assertion || map.asserts_core_size;
        let (name, _) = presets.find(|&(_, rules)| asserts_rules && suits(rules))?;
        Some(name)
    }

    /// The preset under which a refused source would assemble: the one that it names, or else the one
    /// whose core is nearest ours.
    pub(super) fn fitting_preset(&self, source: &Source) -> Option<&'static str> {
        if source.text.len() > LARGEST_TRIED {
            return None;
        }
        let mut nearest = None;
        for (name, rules) in self.presets_by_nearness() {
            match self.try_under(rules, source) {
                (Ok(assembly), _) if assembly.map.named_rules == Some(name) => return Some(name),
                (Ok(_), _) => _ = nearest.get_or_insert(name),
                _ => {}
            }
        }
        nearest
    }

    fn presets_by_nearness(&self) -> impl Iterator<Item = (&'static str, Rules)> {
        let mut presets = Rules::PRESETS.to_vec();
        presets.sort_by_key(|(_, rules)| rules.core_size.abs_diff(self.rules.core_size));
        presets.into_iter()
    }

    fn try_under(
        &self,
        rules: Rules,
        source: &Source,
    ) -> (Result<Assembly, LoadError>, Objections) {
        let assembler = Self {
            rules,
            ..self.clone()
        };
        assembler.run(source, WORK_OF_A_TRIAL)
    }
}
