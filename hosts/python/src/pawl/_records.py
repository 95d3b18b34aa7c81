"""The records of `wit/exports.wit`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._project import Project

Channel: TypeAlias = Literal["reasoning", "text", "tool"]
Settings: TypeAlias = Mapping[str, str | int | float | bool | None]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """A loop. Positions count the code points of one channel from 0."""

    rule: str
    """The shape of the loop, such as `cycle` or `flood`."""
    channel: Channel
    offset: int
    """How much had been read when the rule fired."""
    onset: int
    """Where the text began to repeat itself."""
    period: int
    """The distance between repeats, or 0 if there is none."""
    evidence: str
    """A sample of the repeated text, with secrets redacted."""
    lead: str
    """The text just before the onset, redacted too."""
    reason: str


@dataclass(frozen=True, kw_only=True)
class Step:
    """One tool call and its result."""

    tool: str
    input: str
    """The shell command, or the arguments as JSON."""
    output: str
    ok: bool | None = None
    """Inferred from the output if `None`."""


@dataclass(frozen=True, kw_only=True)
class Turn:
    """A user's request and all that the agent did about it."""

    id: str
    """Unique in the project. A fuller turn with the same id replaces the earlier one."""
    task: str
    steps: Sequence[Step] = ()
    answer: str = ""
    end: str | None = None
    """`completed`, `error`, `aborted`, `blocked` or `max-tokens`, if known."""
    project: Project | None = None
    """The default is the working folder's."""
    details: Mapping[str, Any] | None = None
    """A `protocol.TurnDetails`, or any mapping with its fields."""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """What pawl made of a turn."""

    id: str
    score: float
    """How smoothly the turn went, from 0 to 1."""
    estimate: float
    """The chance that the task was done."""
    verdict: str
    """`pass`, `fail` or `unknown`."""
    difficulty: str
    """`low`, `medium` or `high`."""
    pattern: str | None
    """The kind of task, such as `bugfix`."""
    calls: int
    failed: int
    experience: str | None
    """The id of the experience that holds the turn. `None` if it was trivial, excluded or forgotten."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """One recalled lesson or fix."""

    id: str
    text: str
    reason: str
    sources: Sequence[str]
    """The ids of the turns that it came from, the closest first."""


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What was recalled, best first."""

    items: Sequence[Item]
    text: str
    """What to give the model: the items, quoted and marked as history. Empty if there are none."""
