"""Warriors and their instructions."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

from ._native import Program
from ._rules import Rules, as_rules


class Instruction(NamedTuple):
    """One Redcode instruction: `Instruction("MOV", "I", "$", 0, "$", 1)`."""

    opcode: str
    modifier: str
    a_mode: str
    a: int
    b_mode: str
    b: int

    def __str__(self) -> str:
        return f"{self.opcode}.{self.modifier} {self.a_mode}{self.a}, {self.b_mode}{self.b}"


class Warrior:
    """An assembled program. It never changes, and can be compared, hashed and pickled.

    Build one from `Instruction`s, whose fields are reduced to the core size of `rules`, or under
    the `"rvm"` rules from 32-bit words. `str` gives source that assembles to the same code.
    """

    __slots__ = ("_program", "_rules")

    def __init__(
        self,
        instructions: Iterable[Instruction] | Iterable[int],
        rules: Rules | str = "94",
        *,
        name: str = "",
        author: str = "",
        start: int = 0,
        pin: int | None = None,
    ) -> None:
        code: list[Any] = list(instructions)
        rules = as_rules(rules)
        if rules.machine == "mars":
            program = Program.from_instructions(rules.core_size, list(map(tuple, code)), start, pin)
        elif start or pin is not None:
            raise ValueError("a DCoreWars program has neither a start nor a PIN")
        else:
            image = b"".join(operator.index(word).to_bytes(4, "little") for word in code)
            program = Program.from_image("rvm", image)
        self._program = program.named(name.encode(), author.encode())
        self._rules: Rules | None = rules

    @property
    def rules(self) -> Rules | None:
        """The rules that it was made for, and plays under unless others are given.

        They play no part in comparing warriors. One from an older pickle has none.
        """
        return self._rules

    @property
    def machine(self) -> str:
        """`"mars"` or `"rvm"`."""
        return self._program.machine()

    @property
    def name(self) -> str:
        """Its name, decoded as UTF-8 or else as Windows-1252."""
        return self._program.names()[0][1]

    @property
    def author(self) -> str:
        """Its author, decoded likewise."""
        return self._program.names()[1][1]

    @property
    def raw_names(self) -> tuple[bytes, bytes]:
        """Its name and its author, as the bytes that were typed."""
        (name, _), (author, _) = self._program.names()
        return name, author

    @property
    def instructions(self) -> list[Any]:
        """Its `Instruction`s, with fields above half the core as negative; or its words."""
        if self.machine == "rvm":
            return list(struct.unpack(f"<{len(self)}I", self.image))
        return [Instruction(*parts) for parts in self._program.instructions()]

    @property
    def core_size(self) -> int | None:
        """The core size that it was assembled for. A DCoreWars program has none."""
        return self._program.layout()[0]

    @property
    def start(self) -> int:
        """The offset of its first process."""
        return self._program.layout()[1]

    @property
    def pin(self) -> int | None:
        """The number under which it shares p-space."""
        return self._program.layout()[2]

    @property
    def image(self) -> bytes:
        """The contents of its `.rci` or `.dcw` file."""
        return self._program.image()

    @property
    def digest(self) -> str:
        """A SHA-256 of all that affects a battle, so not of its name. It never changes."""
        return self._program.digest().hex()

    def __len__(self) -> int:
        return self._program.length()

    def __str__(self) -> str:
        return self._program.source()

    def __repr__(self) -> str:
        return f"<Warrior {self.name!r} by {self.author!r}, length {len(self)}>"

    def __reduce__(self) -> tuple[Any, tuple[str, bytes, bytes, bytes, Rules | None]]:
        return restore, (*self._contents(), self._rules)

    def _contents(self) -> tuple[str, bytes, bytes, bytes]:
        return (self.machine, self.image, *self.raw_names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Warrior) and self._contents() == other._contents()

    def __hash__(self) -> int:
        return hash(self.image)


def wrap(program: Program, rules: Rules | None) -> Warrior:
    warrior = Warrior.__new__(Warrior)
    warrior._program = program
    warrior._rules = rules
    return warrior


def unwrap(warriors: Iterable[Warrior]) -> list[Program]:
    return [warrior._program for warrior in warriors]


# Pickles name this function, so it must keep its name and its module.
def restore(
    machine: str, image: bytes, name: bytes, author: bytes, rules: Rules | None = None
) -> Warrior:
    return wrap(Program.from_image(machine, image).named(name, author), rules)
