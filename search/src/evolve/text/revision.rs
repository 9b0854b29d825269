//! An author's own file, changed as little as will do.

use ferromars_asm::{Assembly, Loader, Warrior, text};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::edit::Context;
use super::frozen::{Region, thawed};
use super::outline::{Outline, Span, lines};
use crate::Random;
use crate::evolve::written::without_stamp;
use crate::tune::standing_alone;

/// Each candidate is assembled afresh, so a longer source would slow the search.
const LONGEST_SOURCE: usize = 1 << 16;

/// The [normalized](text::normalize) text of a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::evolve) struct Revision(pub Vec<u8>);

/// The file that revisions are of.
#[derive(Clone, Debug)]
pub(in crate::evolve) struct Original {
    /// As it was saved, but with any constants that were defined from outside.
    file: Vec<u8>,
    pub text: Revision,
    context: Context,
}

/// Some lines of one text, and what another has in their place.
struct Difference {
    ours: Span,
    theirs: Span,
}

impl Original {
    /// The `source` that `loader` makes a `warrior` of, unless it is unfit to be revised, as it is if
    /// pMARS would read it otherwise.
    pub fn new(
        loader: &Loader,
        source: &[u8],
        warrior: &Warrior,
        frozen: Vec<Region>,
    ) -> Option<Self> {
        if source.len() > LONGEST_SOURCE {
            return None;
        }
        let file = standing_alone(loader, source).ok()??;
        let text = text::normalize(&file);
        let text = without_stamp(&text).to_vec();
        let loader = loader.clone().without_definitions();
        let is_fit =
            |it: &Assembly| it.departures.is_empty() && it.warrior.digest() == warrior.digest();
        let assembly = loader.assemble(&text).ok().filter(is_fit)?;
        Some(Self {
            context: Context {
                calculator: loader.with_constants_of(&text, &assembly.map),
                core_size: warrior.as_redcode()?.core_size(),
                frozen,
            },
            text: Revision(text),
            file,
        })
    }

    pub fn frozen(&self) -> &[Region] {
        &self.context.frozen
    }

    /// Why a text could not be revised, if its frozen regions are not there or are all of it.
    pub fn check(&self, Revision(text): &Revision) -> Result<(), String> {
        let free = thawed(text, self.frozen())?;
        match free.statements.len() + free.constants.len() {
            0 if !self.frozen().is_empty() => Err("that leaves nothing to change".into()),
            _ => Ok(()),
        }
    }

    /// The file with some `text` in place of its own, and otherwise as it was saved.
    pub fn file_with(&self, text: Vec<u8>) -> Vec<u8> {
        let whole = 0..text::normalize(&self.file).len();
        text::edit(&self.file, vec![(whole, text)])
    }

    pub fn child(
        &self,
        parent: &Revision,
        mate: &Revision,
        random: &mut Random,
    ) -> (Revision, String) {
        const CROSSING: f64 = 0.1;
        // Luck lets in many changes that do nothing. With a limit, they make room for better ones.
        const MOST_CHANGED_LINES: usize = 12;
        let mut child = parent.clone();
        let change = if mate != parent && random.random_bool(CROSSING) {
            for difference in parent.differences(mate).iter().rev() {
                if random.random() {
                    child.take(mate, difference);
                }
            }
            "crossed with a mate".into()
        } else {
            self.context.mutate(&mut child.0, random)
        };
        let most = MOST_CHANGED_LINES.max(self.changed_code(parent).len());
        for _ in most..self.changed_code(&child).len() {
            if let Some(difference) = self.changed_code(&child).choose(random) {
                child.take(&self.text, difference);
            }
        }
        (child, change)
    }

    /// The changes to anything but the values of constants, which are easy to read however many.
    fn changed_code(&self, revision: &Revision) -> Vec<Difference> {
        let constants = Outline::new(&revision.0).constants;
        let mut differences = revision.differences(&self.text);
        differences.retain(|it| constants.iter().all(|constant| constant.line != it.ours));
        differences
    }

    pub fn changes(&self, revision: &Revision) -> usize {
        revision.differences(&self.text).len()
    }

    /// A `revision` with one of its changes undone.
    pub fn undo(&self, revision: &Revision, change: usize) -> Option<Revision> {
        let mut undone = revision.clone();
        undone.take(&self.text, revision.differences(&self.text).get(change)?);
        Some(undone)
    }
}

impl Revision {
    /// In order. Where as many lines replace some others, each is a difference by itself.
    fn differences(&self, other: &Self) -> Vec<Difference> {
        let [ours, theirs] = [self, other].map(|Self(text)| {
            let spans = lines(text);
            let lines: Vec<_> = spans.iter().map(|span| &text[span.clone()]).collect();
            let starts = spans.iter().map(|span| span.start).chain([text.len()]);
            (lines, starts.collect::<Vec<_>>())
        });
        let between = |our_lines: Span, their_lines: Span| Difference {
            ours: ours.1[our_lines.start]..ours.1[our_lines.end],
            theirs: theirs.1[their_lines.start]..theirs.1[their_lines.end],
        };
        let mut differences = Vec::new();
        for operation in capture_diff_slices(Algorithm::Myers, &ours.0, &theirs.0) {
            match operation.as_tag_tuple() {
                (DiffTag::Equal, ..) => {}
                (_, old, new) if old.len() == new.len() => {
                    let pair = |(old, new)| between(old..old + 1, new..new + 1);
                    differences.extend(old.zip(new).map(pair));
                }
                (_, old, new) => differences.push(between(old, new)),
            }
        }
        differences
    }

    fn take(&mut self, other: &Self, difference: &Difference) {
        let theirs = other.0[difference.theirs.clone()].iter().copied();
        self.0.splice(difference.ours.clone(), theirs);
    }
}
