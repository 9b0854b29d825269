//! The kinds that warriors execute most, which have code of their own.
//!
//! They were counted in random duels of the Koenigstuhl hills, with the weights 45 for `94nop`, 20 for
//! `88`, 15 for `94`, 12 for `tiny` and 8 for `nano`, and make up 99% of those steps. The opcodes that
//! divide or use p-space are left out, since their code would take registers from all the rest.

use ferromars_asm::mars::Mode;
use ferromars_asm::mars::Modifier::{self, *};
use ferromars_asm::mars::Opcode::{self, *};

use crate::mars::fast::kind::Kind;

/// The [folded](Kind::folded) kinds, commonest first. A kind's place here is its *rank*.
#[rustfmt::skip]
const COMMON: [(Opcode, Modifier, &str); RARE as usize] = [
    (Spl, F, "##"), (Dat, F, "##"), (Mov, I, "$$"), (Mov, I, "#$"),
    (Spl, F, "$#"), (Mov, I, "$>"), (Mov, I, "#*"), (Jmp, F, "$#"),
    (Mov, I, "$<"), (Spl, F, "#<"), (Mov, I, "#}"), (Jmp, F, "$<"),
    (Mov, I, "}>"), (Djn, F, "$>"), (Mov, I, "@>"), (Mov, I, "*>"),
    (Spl, F, "$<"), (Spl, F, "#{"), (Mov, I, "$}"), (Spl, F, "#>"),
    (Mov, I, "#<"), (Dat, F, "<<"), (Djn, F, "${"), (Add, AB, "#$"),
    (Add, F, "$$"), (Djn, B, "$<"), (Djn, F, "$<"), (Mov, I, "#{"),
    (Spl, F, "@<"), (Mov, I, "$@"), (Dat, F, "<#"), (Djn, B, "${"),
    (Mov, I, "{<"), (Mov, I, "<<"), (Spl, F, "@}"), (Spl, F, "@#"),
    (Djn, B, "$$"), (Dat, F, ">>"), (Djn, B, "$#"), (Spl, F, "#}"),
    (Djn, F, "#<"), (Dat, F, ">#"), (Mov, I, ">}"), (Jmp, F, "$>"),
    (Jmz, F, "$<"), (Add, AB, "#@"), (Mov, I, "}}"), (Djn, F, "$}"),
    (Mov, I, "${"), (Mov, I, "@<"), (Sub, AB, "#$"), (Spl, F, "@>"),
    (Mov, I, "{{"), (Mov, I, "@}"), (Jmn, B, "$$"), (Mov, AB, "#$"),
    (Jmp, F, "@>"), (Jmz, B, "$$"), (Spl, F, "$>"), (Jmz, F, "$@"),
    (Mov, I, "#>"), (Jmz, B, "$@"), (Djn, A, "$<"), (Mov, I, "$*"),
    (Jmp, F, "##"), (Jmp, F, "${"), (Sub, F, "$$"), (Spl, F, "${"),
    (Spl, F, "@{"), (Mov, I, "*<"), (Add, AB, "##"), (Mov, I, "<{"),
    (Seq, I, "$$"), (Mov, I, "<$"), (Mov, I, ">>"), (Mov, I, "@{"),
    (Jmz, B, "$<"), (Mov, I, ">{"), (Jmp, F, "$}"), (Mov, I, "{$"),
    (Mov, AB, "#@"), (Dat, F, "}>"), (Mov, I, ">$"), (Mov, I, "*}"),
    (Dat, F, "{>"), (Sub, F, "$@"), (Dat, F, "#>"), (Sub, X, "#$"),
    (Jmp, F, "@#"), (Jmz, F, "$*"), (Add, A, "#$"), (Dat, F, "<>"),
    (Jmn, F, "$>"), (Dat, F, "<{"), (Djn, A, "$$"), (Mov, I, "><"),
    (Spl, F, "$}"), (Sne, I, "$$"), (Add, F, "$@"), (Djn, F, "@<"),
    (Add, AB, "{}"), (Jmz, B, "@$"), (Seq, I, "<<"), (Jmn, F, "$@"),
    (Jmp, F, "#<"), (Mov, I, "@@"), (Mov, I, "}<"), (Mov, AB, "#<"),
    (Jmn, A, "$$"), (Mov, I, "<>"), (Jmp, F, "{}"), (Dat, F, "#<"),
    (Djn, F, "$$"), (Dat, F, "#{"), (Djn, B, "$@"), (Mov, I, "*{"),
    (Dat, F, "#}"), (Mov, I, "{}"), (Jmp, F, "#>"), (Jmz, B, "$#"),
    (Seq, I, "$@"), (Slt, AB, "#$"), (Jmz, F, "$>"), (Djn, F, "@{"),
    (Djn, A, "##"), (Jmz, F, "$$"), (Jmn, B, "$@"), (Dat, F, ">}"),
    (Sub, AB, "##"), (Add, BA, "{{"), (Dat, F, ">{"), (Djn, A, "$>"),
    (Djn, F, "*>"), (Djn, A, "${"), (Mov, I, "}{"), (Dat, F, "{<"),
    (Mov, I, "<}"), (Jmz, A, "@$"), (Mov, I, "{>"), (Jmz, A, "$@"),
    (Spl, F, "}{"), (Add, X, "$$"), (Seq, AB, "#<"), (Jmz, A, "$*"),
    (Djn, A, "#<"), (Djn, F, "@>"), (Sub, AB, "#@"), (Djn, B, "$>"),
    (Dat, F, "{#"), (Mov, I, "{@"), (Djn, A, "$}"), (Sne, X, "$$"),
    (Spl, F, "{}"), (Sub, F, "#$"), (Seq, I, "*@"), (Sne, I, "*@"),
    (Slt, A, "#$"), (Dat, F, "}}"), (Djn, F, "@}"), (Jmn, B, "$#"),
    (Jmn, F, "@{"), (Djn, F, "#{"), (Mov, I, "}$"), (Jmz, F, "${"),
    (Jmz, F, "@@"), (Sne, F, "*@"), (Djn, A, "#>"), (Slt, B, "$#"),
    (Spl, F, "<#"), (Djn, F, "$*"), (Mov, I, "}@"), (Mov, I, "@$"),
    (Slt, AB, "#@"), (Mov, I, ">*"), (Seq, I, "}>"), (Mov, B, "$#"),
    (Add, F, "<<"), (Mov, I, ">@"), (Add, A, "#{"), (Jmp, F, "#}"),
    (Mov, F, "$>"), (Seq, AB, "#$"), (Add, F, "#$"), (Seq, I, "@@"),
    (Jmz, A, "$$"), (Sub, X, "*@"), (Jmp, F, "@<"), (Jmp, F, "@{"),
    (Sne, I, "{<"), (Jmz, B, "@@"), (Slt, B, "@#"), (Mov, A, "#$"),
];

/// The rank of every other kind, and of the sentinels.
pub(super) const RARE: u8 = 192;

/// The common kind of this rank.
pub(super) const fn kind(rank: u8) -> Kind {
    const fn mode(sign: u8) -> Mode {
        let mut index = 0;
        while Mode::ALL[index].name().as_bytes()[0] != sign {
            index += 1;
        }
        Mode::ALL[index]
    }
    let (opcode, modifier, modes) = COMMON[rank as usize];
    Kind {
        opcode,
        modifier,
        a_mode: mode(modes.as_bytes()[0]),
        b_mode: mode(modes.as_bytes()[1]),
    }
}

/// The rank of a folded kind.
pub(super) fn rank(folded: Kind) -> u8 {
    static RANKS: [u8; Kind::COUNT] = {
        let mut ranks = [RARE; Kind::COUNT];
        let mut rank = 0;
        while rank < RARE {
            ranks[kind(rank).index()] = rank;
            rank += 1;
        }
        ranks
    };
    RANKS[folded.index()]
}

#[test]
fn every_common_kind_is_folded_and_listed_once() {
    for listed in 0..RARE {
        assert_eq!(rank(kind(listed).folded()), listed);
    }
}
