"""The settings of a match."""

from __future__ import annotations

import json
import operator
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from . import _native

Rounds = int | Literal["all"] | None


class Rules:
    """A preset, with any of its settings changed: `Rules("nano", cycles=400)`.

    The presets are those of the command line, and `"rvm"` for DCoreWars. The settings are named as
    the keys of `rules` in its JSON are, and can be read as attributes. Wherever rules are asked
    for, a preset's name will do.
    """

    PRESETS: ClassVar[tuple[str, ...]] = tuple(_native.PRESETS)

    def __init__(self, preset: str = "94", **settings: int | str | Sequence[int]) -> None:
        self._preset = preset
        self._settings = _resolve(preset, settings)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle may lack some settings, which its preset then supplies.
        self._preset = state["_preset"]
        self._settings = _resolve(self._preset, state["_settings"])

    @property
    def preset(self) -> str:
        """The preset that these rules started from."""
        return self._preset

    @property
    def machine(self) -> str:
        """`"mars"` or `"rvm"`."""
        return "rvm" if self._preset == "rvm" else "mars"

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting in force."""
        return _resolve(self._preset, self._settings)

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


def _to_json(settings: Mapping[str, Any]) -> str:
    def plain(value: Any) -> int | list[Any]:
        """NumPy's numbers and arrays, and any other sequence."""
        return list(value) if hasattr(value, "__len__") else operator.index(value)

    return json.dumps(settings, default=plain)


def _resolve(preset: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    resolved: dict[str, Any] = json.loads(_native.resolve_rules(preset, _to_json(settings)))
    return resolved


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
    return _native.Contest(rules.preset, _to_json(rules._settings), count, seed, pmars_seed, seats)
