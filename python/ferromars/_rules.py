"""The settings of a match."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from . import _native

Rounds = int | Literal["all"] | None


class Rules:
    """A preset, with any of its settings changed: `Rules("nano", cycles=400)`.

    The presets are those of the command line, and `"rvm"` for DCoreWars. The settings are named as
    its options are, with underscores, and can be read as attributes. Wherever rules are asked for,
    a preset's name will do.
    """

    PRESETS: ClassVar[tuple[str, ...]] = tuple(_native.PRESETS)

    def __init__(self, preset: str = "94", **settings: int | str | Sequence[int]) -> None:
        self._preset = preset
        self._settings = _native.resolve_rules(preset, settings)

    @property
    def preset(self) -> str:
        """The preset that these rules started from, which decides the dialect."""
        return self._preset

    @property
    def machine(self) -> str:
        """`"mars"` or `"rvm"`."""
        return "rvm" if self._preset == "rvm" else "mars"

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting in force."""
        return _native.resolve_rules(self._preset, self._settings)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._settings:
            raise AttributeError(f"these rules have no setting {name!r}")
        return self.settings[name]

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.items())
        return f"Rules({self._preset!r}, {settings})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


def as_rules(rules: Rules | str) -> Rules:
    return Rules(rules) if isinstance(rules, str) else rules


def contest(
    rules: Rules | str,
    rounds: Rounds = None,
    seed: int = 1,
    pmars_seed: int | None = None,
    seats: int = 2,
) -> _native.Contest:
    if rounds != "all" and rounds is not None and rounds < 1:
        raise ValueError("a match needs at least one round")
    rules = as_rules(rules)
    count = 0 if rounds == "all" else rounds
    return _native.Contest(rules.preset, rules.settings, count, seed, pmars_seed, seats)
