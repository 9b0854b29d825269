//! Whether two winners are worth keeping apart.

use ferromars_asm::mars::{Instruction, Opcode, Program};

/// They differ if a fifth of their lines have no like in the other, numbers apart, or else if most of
/// their large numbers do. Two papers with other steps play quite differently.
pub(super) fn differ(first: &Program, second: &Program) -> bool {
    let shapes = |program: &Program| {
        let is_blank = |it: &&Instruction| it.opcode == Opcode::Dat && it.a == 0 && it.b == 0;
        let code = program.code().iter().filter(|it| !is_blank(it));
        Vec::from_iter(code.map(|it| (it.opcode, it.modifier, it.a_mode, it.b_mode)))
    };
    let numbers = |program: &Program| {
        let code = program.code().iter();
        let fields = code.flat_map(|it| it.signed_fields(program.core_size()));
        let is_large = |field: &i64| field.unsigned_abs() as usize > program.code().len();
        Vec::from_iter(fields.filter(is_large))
    };
    let new_shapes = share_unmatched(&shapes(first), &shapes(second));
    let new_numbers = share_unmatched(&numbers(first), &numbers(second));
    new_numbers > 0.5 && new_shapes >= 0.2 || new_numbers > 0.8 || new_shapes > 0.5
}

/// The share of the longer list that the other has no match for.
fn share_unmatched<T: PartialEq>(first: &[T], second: &[T]) -> f64 {
    let mut left: Vec<_> = second.iter().collect();
    for item in first {
        if let Some(place) = left.iter().position(|&other| other == item) {
            left.swap_remove(place);
        }
    }
    let longer = first.len().max(second.len());
    let matched = second.len() - left.len();
    (longer - matched) as f64 / longer.max(1) as f64
}
