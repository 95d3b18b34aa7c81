"""Cuts loops in a model's stream, scores an agent's turns and recalls what worked. Start from `Pawl`."""

from ._environment import is_off
from ._errors import LoopError, PawlError
from ._pawl import Pawl
from ._project import Project
from ._records import Channel, Evaluation, Item, Selection, Step, Turn, Verdict
from ._replay import Difference, Replay, replay
from ._watch import Watch

__all__ = [
    "Channel",
    "Difference",
    "Evaluation",
    "Item",
    "LoopError",
    "Pawl",
    "PawlError",
    "Project",
    "Replay",
    "Selection",
    "Step",
    "Turn",
    "Verdict",
    "Watch",
    "is_off",
    "replay",
]
