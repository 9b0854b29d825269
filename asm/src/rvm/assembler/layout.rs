//! The address of each statement.
//!
//! The length of `li`, `la`, a comparison or `.space` depends on a value, which may depend on later
//! addresses. So the statements are laid out again and again, until nothing moves.

use super::expand::Expander;
use super::read::{Body, Statement};
use super::symbols::Evaluator;
use crate::diagnostic::Fault;
use crate::limits;
use crate::rvm::Program;

/// After this many passes an instruction may only grow, since it could otherwise swing for ever.
const FREE_PASSES: usize = 4;

/// Leaves the addresses in `evaluator`.
pub(super) fn settle<'a>(
    statements: &'a [Statement],
    evaluator: &mut Evaluator<'a>,
) -> Result<(), Fault> {
    let mut lengths: Vec<_> = statements
        .iter()
        .map(|statement| statement.body.least_length())
        .collect();
    evaluator.addresses = vec![0];
    for (index, length) in lengths.iter().enumerate() {
        evaluator
            .addresses
            .push(evaluator.addresses[index] + length);
    }
    let mut pass = 0;
    while let Some(changed) = lay_out(statements, &mut lengths, evaluator, pass < FREE_PASSES) {
        pass += 1;
        if pass == limits::LAYOUT_PASSES {
            let message =
                format!("the length of this has not settled within the limit of {pass} passes");
            let fault = Fault::new(statements[changed].span, message);
            return Err(fault.help("it depends on a label that it moves"));
        }
    }
    let ends = &evaluator.addresses[1..];
    match ends.iter().position(|&end| end > Program::MAX_LENGTH) {
        Some(index) => Err(Fault::new(statements[index].span, Program::too_long())),
        None => Ok(()),
    }
}

/// One pass. Gives the first statement whose length has changed.
fn lay_out<'a>(
    statements: &'a [Statement],
    lengths: &mut [usize],
    evaluator: &mut Evaluator<'a>,
    may_shrink: bool,
) -> Option<usize> {
    let mut first_changed = None;
    evaluator.forget_constants();
    for (index, Statement { body, .. }) in statements.iter().enumerate() {
        let old = lengths[index];
        // A fault may be gone once the addresses are right. If not, it is met again.
        let mut new = Expander::new(evaluator, index).length(body).unwrap_or(old);
        if !may_shrink && !matches!(body, Body::Space(_)) {
            new = new.max(old);
        }
        if new != old {
            first_changed.get_or_insert(index);
        }
        lengths[index] = new;
        evaluator.addresses[index + 1] = evaluator.addresses[index].saturating_add(new);
    }
    first_changed
}
