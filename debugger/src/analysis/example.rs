//! One round that shows a cause, and its harm in words.

use ferromars_asm::{Assembly, text};
use ferromars_engine::Seed;
use serde::Serialize;

use super::harm::{Harm, HarmKind};
use super::inquiry::Inquiry;
use super::parts::Source;
use super::replay::first_harm;
use crate::Debugger;

/// A typical round.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    /// The opponent's index.
    pub opponent: usize,
    /// The seed that deals this match by itself, unless it is pMARS's.
    pub seed: Option<u64>,
    /// Its number, from 1.
    pub round: u32,
    /// That of the harm, or else of the round's end.
    pub cycle: u64,
    /// What happened then, safe to print.
    pub story: Option<String>,
    /// A command that shows it, if the front end has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<String>,
}

impl Inquiry {
    /// The example of a `round`, from 0, that has this `harm` or else ends in this `cycle`.
    pub(super) fn example(
        &self,
        opponent: usize,
        round: u32,
        cycle: u64,
        harm: Option<Harm>,
    ) -> Example {
        let contest = self.contest_against(opponent).ok();
        let seed = contest.as_ref().and_then(|contest| match contest.seed() {
            Seed::Native(seed) => Some(seed),
            Seed::Pmars(_) => None,
        });
        let players = vec![
            self.subject.clone(),
            Assembly::from(self.opponents[opponent].clone()),
        ];
        let story = harm.zip(contest).and_then(|(harm, contest)| {
            let mut debugger = Debugger::new(contest, players, round).ok()?;
            Some(debugger.show_harm(0, harm))
        });
        Example {
            opponent,
            seed,
            round: round + 1,
            cycle,
            story,
            watch: None,
        }
    }
}

impl Debugger {
    /// The first harm that a seat meets in this round, unless it meets none within so many `steps`.
    /// An [altered](Self::is_altered) round is not the one that it would look in, and so has none.
    pub fn first_harm(&self, seat: usize, steps: u64) -> Option<Harm> {
        if self.is_altered() {
            return None;
        }
        let warriors: Vec<_> = self.players.iter().map(|player| &player.warrior).collect();
        let mut stepper = self.contest().stepper(&warriors, self.round()).ok()?;
        first_harm(&mut stepper, seat, warriors[seat], None, |taken| {
            taken > steps
        })
        .ok()?
    }

    /// Goes to just before the step that meets a seat's `harm`, and says what that is.
    pub fn show_harm(&mut self, seat: usize, harm: Harm) -> String {
        let source = Source::of(&self.players[seat]);
        let line = &source.lines[usize::from(harm.offset)];
        let line = format!("line {}, `{}`", line.number, text::clipped(&line.text));
        let mut mistake = None;
        if harm.kind == HarmKind::Mistake {
            self.seek(harm.position + 1);
            mistake = self.now().last_death_of(seat).map(|death| self.why(death));
        }
        self.seek(harm.position);
        match (mistake, harm.change) {
            (Some(why), _) => format!("at {line}, {why}"),
            (None, Some((writer, cycle))) => format!(
                "{line}, had been made `{}` by {} in {} {cycle}",
                self.now().stepper().disassemble(harm.place),
                if writer == seat {
                    "ourselves".into()
                } else {
                    self.name(writer)
                },
                self.time_unit(),
            ),
            (None, None) => format!("after {line}, it lost its last cell"),
        }
    }
}
