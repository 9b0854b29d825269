//! FOR blocks.

use super::{Expander, Outcome, Stop};
use crate::diagnostic::Fault;
use crate::mars::assembler::departures;
use crate::mars::assembler::read::{Line, Role};
use crate::mars::assembler::symbols::Symbol;
use crate::mars::assembler::token::{Keyword, Kind, Token};

impl Expander<'_, '_> {
    /// Runs the lines up to a ROF `count` times. The last waiting label is the counter.
    pub(super) fn repeat(
        &mut self,
        word: Token,
        count: &[Token],
        following: &mut &[Line],
    ) -> Outcome {
        let counter = self.waiting.pop().map(|(name, _)| name);
        self.attach_labels();
        let line = self.context.reporter.statement;
        let count = self
            .evaluate(count, word.span, false)
            .unwrap_or_else(|fault| {
                self.context.reporter.error(fault);
                0
            });
        departures::check_count(&mut self.context.reporter, count, word.span);
        if count <= 0 {
            self.skip_block(following)?;
            return Ok(None);
        }

        let body = *following;
        let shadowed = counter.and_then(|name| self.context.symbols.get(name).cloned());
        let mut stop = Stop::Exhausted;
        for pass in 1..=count {
            if let Some(name) = counter {
                self.context.symbols.define(name, Symbol::Counter(pass));
            }
            *following = body;
            stop = self.run(following);
            if !matches!(stop, Stop::Rof(_)) {
                break;
            }
        }
        if let Some(name) = counter {
            self.context.symbols.restore(name, shadowed);
        }

        match stop {
            Stop::Rof(_) => Ok(None),
            Stop::Finished => Ok(Some(Stop::Finished)),
            Stop::Exhausted => {
                let reporter = &mut self.context.reporter;
                reporter.statement = line;
                let fault = Fault::new(word.span, "this FOR has no ROF, so its body appears once");
                reporter.warning(fault.shared_with_pmars());
                Ok(None)
            }
        }
    }

    /// Skips to the matching ROF. The text may be prose: only a line's first keyword counts.
    fn skip_block(&mut self, lines: &mut &[Line]) -> Result<(), Fault> {
        let is_label = |token: &&Token| matches!(token.kind, Kind::Name(_) | Kind::OverlongName);
        let mut open = 1;
        while let Some(line) = lines.split_off_first() {
            let labels = line.tokens.iter().take_while(is_label).count();
            self.context.symbols.charge(1 + labels, line.span)?;
            if line.role != Role::Code {
                continue;
            }
            match line.tokens.get(labels).map(|token| token.kind) {
                Some(Kind::Keyword(Keyword::For)) => open += 1,
                Some(Kind::Keyword(Keyword::Rof)) if open == 1 => return Ok(()),
                Some(Kind::Keyword(Keyword::Rof)) => open -= 1,
                _ => {}
            }
        }
        let message = "this FOR has no ROF of its own, so the rest of the file is skipped";
        let reporter = &mut self.context.reporter;
        reporter.warning(Fault::new(reporter.statement, message));
        Ok(())
    }
}
