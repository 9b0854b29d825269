"""A fast, exact Core War engine, for ICWS'94 Redcode and for DCoreWars.

>>> import ferromars
>>> imp, dud = ferromars.assemble("mov 0, 1"), ferromars.assemble("dat 0, 0")
>>> ferromars.battle([imp, dud], rounds=10).wins.tolist()
[10, 0]
"""

from ._cluster import VersionError
from ._explain import Cause, Explanation, explain
from ._found import Ancestor, Candidate, Estimate, Found, Island, Progress, Winner
from ._loading import AssemblyError, AssemblyWarning, assemble, corpus, load, load_all
from ._matches import battle, score, score_batch, tournament
from ._native import VERSION
from ._red_queen import RedQueenDuels, red_queen_duels, red_queen_fitness
from ._results import Batch, Battle, Place, Score, Statistics, Tournament
from ._round import Round
from ._rules import Rules
from ._search import SuggestionWarning, evolve, tune
from ._warrior import Instruction, Warrior

__version__ = VERSION
__all__ = [
    "Ancestor",
    "AssemblyError",
    "AssemblyWarning",
    "Batch",
    "Battle",
    "Candidate",
    "Cause",
    "Estimate",
    "Explanation",
    "Found",
    "Instruction",
    "Island",
    "Place",
    "Progress",
    "RedQueenDuels",
    "Round",
    "Rules",
    "Score",
    "Statistics",
    "SuggestionWarning",
    "Tournament",
    "VersionError",
    "Warrior",
    "Winner",
    "assemble",
    "battle",
    "corpus",
    "evolve",
    "explain",
    "load",
    "load_all",
    "red_queen_duels",
    "red_queen_fitness",
    "score",
    "score_batch",
    "tournament",
    "tune",
]
