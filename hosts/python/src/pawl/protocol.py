# Generated from the protocol crate by `./x generate`. Do not edit.
"""The JSON that `docs/reference/protocol.md` describes. A call that is given one of these requests has a typed answer."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from . import _project, _records

Channel: TypeAlias = Literal["reasoning", "text", "tool"]
"""The part of a model's output that a text belongs to."""


class Project(TypedDict):
    """What is known about a project. The first of `name`, `remote`, `repository` and `folder` decides its
    identity.
    """

    folder: NotRequired[str | None]
    """The root of the work tree."""
    name: NotRequired[str | None]
    """A literal name, or the id of a known project."""
    remote: NotRequired[str | None]
    """The URL of the remote."""
    repository: NotRequired[str | None]
    """Git's common directory."""


class EventBase(TypedDict):
    """What every `Event` may carry."""

    agent: NotRequired[str | None]
    """The id of a sub-agent, whose prompts are not the user's."""
    cursor: NotRequired[object]
    """Any JSON, kept for the host and returned by `session.status`: where it has read a transcript to."""
    harness: str
    """The harness's name, such as `claude-code`, or a name of your own."""
    jobs: NotRequired[bool]
    """Whether this host will see to model jobs. Without it, no reflection is queued."""
    kept: NotRequired[Mapping[str, object] | None]
    """Set by `session.rehearse` on an event that is handled late. Hosts leave it as it is."""
    locale: NotRequired[str | None]
    """The user's locale, such as `zh_CN.UTF-8`."""
    model: NotRequired[str | None]
    """The model's name. It is remembered too."""
    project: NotRequired[Project | _project.Project | None]
    """Where the session runs. It stays in its first project, unless between turns it gives a bare `name`. A caller
    that does not know, such as a proxy, leaves this out.
    """
    provider: NotRequired[str | None]
    """The provider's name."""
    repeatLimit: NotRequired[int | None]
    """The number of equal calls in a row at which the harness steps in by itself. The guard then acts before that."""
    session: str
    """The harness's id for the session."""
    settings: NotRequired[_records.Settings]
    """Settings that hold for this call only, such as the `SE_*` variables by those names."""


class StartEvent(EventBase):
    """A session began or was resumed. Gives the brief, which then stays the same for the whole session."""

    type: Literal["start"]
    hasProfile: NotRequired[bool]
    """Whether the conversation already holds the brief, as after a resume where it was a message."""
    instructions: NotRequired[str | None]
    """The text of the project's instruction files that the harness gives the model, such as `AGENTS.md`. The brief
    leaves out the commands that they name. It is not stored.
    """
    version: NotRequired[str | None]
    """The host's version, for `pawl doctor`."""


class PromptEvent(EventBase):
    """The user, or a parent agent, spoke. A turn that is still open ends as `aborted`, unless it has the same id:
    then this steers it.
    """

    type: Literal["prompt"]
    text: str
    """The user's own words, without what the harness added."""
    turn: str
    """The turn's id."""


class StepEvent(EventBase):
    """A model response ended without being cut."""

    type: Literal["step"]
    reasoning: NotRequired[str]
    """Its reasoning or, if that is hidden, its text."""


ToolKind: TypeAlias = Literal["shell", "edit", "read", "note", "wait", "own", "other"]
"""What a tool does. Without one, pawl guesses from the tool's name."""


class ToolCallEvent(EventBase):
    """A tool is about to run. A call that pawl denies needs no `tool-result`; if one comes, it is ignored."""

    type: Literal["tool-call"]
    id: NotRequired[str | None]
    """The harness's id for the call."""
    input: NotRequired[str]
    """The shell command, or the arguments as JSON."""
    kind: NotRequired[ToolKind | None]
    """What the tool does."""
    ok: NotRequired[bool | None]
    """False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred from the output if absent."""
    output: NotRequired[str]
    """The result."""
    tool: NotRequired[str]
    """The tool's name."""


class ToolResultEvent(EventBase):
    """A tool has run."""

    type: Literal["tool-result"]
    id: NotRequired[str | None]
    """The harness's id for the call."""
    input: NotRequired[str]
    """The shell command, or the arguments as JSON."""
    kind: NotRequired[ToolKind | None]
    """What the tool does."""
    ok: NotRequired[bool | None]
    """False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred from the output if absent."""
    output: NotRequired[str]
    """The result."""
    tool: NotRequired[str]
    """The tool's name."""


class Verdict(TypedDict):
    """A loop. Positions count the code points of one channel."""

    channel: NotRequired[Channel]
    """Where it was found."""
    evidence: NotRequired[str]
    """A redacted sample of the repeated text."""
    lead: NotRequired[str]
    """The redacted text just before the onset."""
    offset: NotRequired[int]
    """How much had been read when the rule fired."""
    onset: NotRequired[int]
    """Where the text began to repeat itself."""
    period: NotRequired[int]
    """The distance between repeats, or 0."""
    reason: NotRequired[str]
    """One sentence that explains the verdict."""
    rule: NotRequired[str]
    """The shape of the loop, such as `cycle`."""


class CutEvent(EventBase):
    """A watch gave a verdict. Cut the stream on a `retry` or `stop` effect; with neither, let it go on."""

    type: Literal["cut"]
    attempt: NotRequired[int]
    """How many times this request has already been retried after a cut."""
    details: NotRequired[Mapping[str, object]]
    """Numbers and short texts for the journal, such as `effort`, `purpose`, `ttftMs` and `elapsedMs`."""
    last: NotRequired[bool]
    """Set if the host cannot retry this request."""
    verdict: Verdict | _records.Verdict
    """As `feed-chunk` returned it."""


class CompactionEvent(EventBase):
    """The conversation was compacted. Gives the brief again, and lets experience be recalled again."""

    type: Literal["compaction"]


Slot: TypeAlias = Literal["profile", "recall", "hint", "reminder"]
"""Where injected text belongs."""


class FilesGoneEvent(EventBase):
    """Some of the `files` of an `inject` effect no longer exist. Use the effects of this event in place of that
    one: there is the same text without those files, or nothing.
    """

    type: Literal["files-gone"]
    files: Sequence[str]
    """The files that are gone, as the effect spelled them."""
    slot: Slot
    """The effect's slot."""


class Goal(TypedDict):
    """A goal of the harness's. The turns under one goal are one unit of work, and share its end."""

    id: str
    """The harness's id for it."""
    phase: str
    """`active`, `paused`, `blocked` or `complete`."""


class Step(TypedDict):
    """One tool call and its result."""

    input: NotRequired[str]
    """The shell command, or the arguments as JSON."""
    ok: NotRequired[bool | None]
    """False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred from the output if absent."""
    output: NotRequired[str]
    """The result."""
    tool: NotRequired[str]
    """The tool's name."""


class TurnEndEvent(EventBase):
    """The turn ended, in whatever way."""

    type: Literal["turn-end"]
    answer: NotRequired[str]
    """The agent's last words."""
    end: NotRequired[str | None]
    """`completed`, `error`, `aborted`, `blocked` or `max-tokens`."""
    goal: NotRequired[Goal | None]
    """The goal that the turn worked towards."""
    guards: NotRequired[int]
    """Firings of the harness's own loop guard."""
    log: NotRequired[str | None]
    """The path of the session's log."""
    requests: NotRequired[int | None]
    """The number of model requests, from a transcript."""
    steps: NotRequired[Sequence[Step | _records.Step]]
    """All of the turn's calls, from a transcript. They are used unless the events gave more."""
    task: NotRequired[str | None]
    """The task, from a transcript. It is used if no prompt was seen."""
    toolKinds: NotRequired[Mapping[str, ToolKind]]
    """The kinds of the tools in `steps`."""
    turn: NotRequired[str | None]
    """The turn's id, where it differs from the prompt's or no prompt was seen."""


class LoggedLoop(TypedDict):
    """A loop that nothing stopped."""

    calls: NotRequired[int]
    """The repeated calls, if it is among calls."""
    characters: NotRequired[int]
    """The characters from its onset on, if it is in a stream."""
    rule: str
    """The shape of the loop."""


Rating: TypeAlias = Literal["positive", "negative"]
"""A user's explicit judgement of a turn."""


class TurnDetails(TypedDict):
    """The `details` of a turn given to `evaluate-turn`. Every field is optional."""

    at: NotRequired[int | None]
    """When the turn began. The default is `now`."""
    delegated: NotRequired[bool]
    """Whether the task came from another agent, and so holds no preference of the user's."""
    goal: NotRequired[Goal | None]
    """The goal that it worked towards."""
    guards: NotRequired[int]
    """How many times a loop guard fired."""
    harness: NotRequired[str | None]
    """The harness that ran it. With one, the id alone identifies the turn; without, the id and the task do."""
    jobs: NotRequired[bool]
    """Whether to queue model jobs for it."""
    log: NotRequired[str | None]
    """The path of the log that holds it."""
    loops: NotRequired[Sequence[LoggedLoop]]
    """The loops that a scan of its log found."""
    rating: NotRequired[Rating | None]
    """The user's rating."""
    reply: NotRequired[str | None]
    """The user's next message, which may correct or restate the task."""
    requests: NotRequired[int | None]
    """How many model requests it took. The default is the number of calls."""
    session: NotRequired[str | None]
    """The harness's id for the session."""
    steered: NotRequired[bool]
    """Whether the user spoke again while it ran."""
    toolKinds: NotRequired[Mapping[str, ToolKind]]
    """The kinds of the tools that it called."""


class MissedTurnEvent(EventBase):
    """A whole turn from a transcript, of which no event was seen. It is learned in the session's project, and the
    open turn stays open.
    """

    type: Literal["missed-turn"]
    answer: NotRequired[str]
    """The agent's last words."""
    details: NotRequired[TurnDetails]
    """Anything else that is known of it."""
    end: NotRequired[str | None]
    """How it ended, if that is known."""
    steps: NotRequired[Sequence[Step | _records.Step]]
    """Its calls."""
    task: str
    """What the user asked for."""
    turn: str
    """The turn's id."""


class FeedbackEvent(EventBase):
    """The user judged a turn, during it or later."""

    type: Literal["feedback"]
    goal: NotRequired[Goal | None]
    """A goal that ended between turns."""
    rating: NotRequired[Rating | None]
    """An explicit rating."""
    text: NotRequired[str | None]
    """A remark, which counts if it is a correction."""
    turn: NotRequired[str | None]
    """The default is the open turn, else the last."""


class SwitchEvent(EventBase):
    """The user switched pawl off, or on again, for this session and its sub-agents."""

    type: Literal["switch"]
    on: bool
    """Whether pawl is now on."""


class EndEvent(EventBase):
    """The session closed. A turn that is still open ends as `aborted`."""

    type: Literal["end"]


Event: TypeAlias = (
    StartEvent
    | PromptEvent
    | StepEvent
    | ToolCallEvent
    | ToolResultEvent
    | CutEvent
    | CompactionEvent
    | FilesGoneEvent
    | TurnEndEvent
    | MissedTurnEvent
    | FeedbackEvent
    | SwitchEvent
    | EndEvent
)
"""Something that happened in a session."""


class JobResult(TypedDict):
    """How a job went."""

    error: NotRequired[str | None]
    """What went wrong, if anything did."""
    id: str
    """The job's id."""
    inputTokens: NotRequired[int | None]
    """Tokens sent, if the backend says."""
    outputTokens: NotRequired[int | None]
    """Tokens received, if the backend says."""
    settings: NotRequired[_records.Settings]
    """Settings that hold for this call only."""
    text: NotRequired[str]
    """The model's reply, whole or partial."""


class ModelRequest(TypedDict):
    """A model request that is about to be sent."""

    agent: NotRequired[str | None]
    """The id of a sub-agent, whose prompts are not the user's."""
    attempt: NotRequired[int]
    """How many times it has already been retried after a cut."""
    effort: NotRequired[str | None]
    """Its reasoning effort: `off`, `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`."""
    efforts: NotRequired[Sequence[str]]
    """The efforts that the model accepts. Empty means any."""
    harness: str
    """The harness's name, such as `claude-code`, or a name of your own."""
    model: NotRequired[str | None]
    """The model's name. It is remembered too."""
    project: NotRequired[Project | _project.Project | None]
    """Where the session runs. It stays in its first project, unless between turns it gives a bare `name`. A caller
    that does not know, such as a proxy, leaves this out.
    """
    provider: NotRequired[str | None]
    """The provider's name."""
    roles: NotRequired[Sequence[str]]
    """The role of each message. A message that holds tool results has the role `tool`."""
    session: str
    """The harness's id for the session."""


SkillState: TypeAlias = Literal["candidate", "enabled", "archived"]
"""Where a skill stands."""


class Worker(TypedDict):
    """What a host can do."""

    files: NotRequired[bool]
    """Whether it can change the library's files."""
    harness: NotRequired[str | None]
    """Set if that model is a harness's own. Only text that came from that harness is then handed out."""
    locale: NotRequired[str | None]
    """The user's locale."""
    locked: NotRequired[bool]
    """Whether it holds the lock on `library/.lock`. A lease taken under that lock ends with the lock, not with
    time.
    """
    model: NotRequired[bool]
    """Whether it can call a model."""
    settings: NotRequired[_records.Settings]
    """Settings that hold for this call only."""


class Added(TypedDict):
    """What was added or set."""

    id: str
    """Its id."""
    warnings: NotRequired[list[str]]
    """What the user should be told, such as that a secret was redacted."""


class AgentTool(TypedDict):
    """One tool."""

    description: str
    """For the model."""
    inputSchema: dict[str, Any]
    """The JSON Schema of its arguments."""
    name: str
    """Its name. Where a harness has one list of names, a host puts `pawl_` before it."""
    readOnly: bool
    """Whether it goes to `tools.read`. If not, it goes to `tools.write`."""


class AgentToolList(TypedDict):
    """A whole list."""

    items: list[AgentTool]
    """The items."""


class Allowance(TypedDict):
    """A pass for the next cut or denial."""

    until: int
    """When it lapses, or 0 if it was cancelled."""


Author: TypeAlias = Literal["rules", "model", "user", "agent"]
"""Who wrote an experience's text."""

Benefit: TypeAlias = Literal["better", "worse", "none"]
"""What experience did to a measure."""


class BriefText(TypedDict):
    """What a session is told at its start."""

    files: list[str]
    """The files that it points to, from the project's root."""
    text: str
    """The profile and the brief, or empty text."""


class BugCase(TypedDict):
    """A record that `pawl scan` reads. It names no project or session."""

    channel: str
    """`reasoning`, `text` or `tool`."""
    id: str
    """The entry's id."""
    label: str
    """Always `healthy`."""
    model: str | None
    """The model."""
    offset: int
    """Where it fired."""
    onset: int
    """Where it took the loop to begin."""
    period: int
    """The period that it found."""
    preset: str | None
    """The preset in force."""
    reason: str
    """What the rule said."""
    rule: str
    """The rule that fired."""
    text: str
    """The lead and the evidence."""
    version: str
    """The version of pawl."""


class CallsVerdict(TypedDict):
    """What the tool-call guard makes of a turn. Positions count calls."""

    evidence: NotRequired[str]
    """The call, redacted."""
    loop: bool
    """Whether a call would have been denied. Only then are the optional fields there."""
    offset: NotRequired[int]
    """The call that would have been denied."""
    onset: NotRequired[int]
    """Where the repeating began."""
    period: NotRequired[int]
    """The calls in one round."""
    reason: NotRequired[str]
    """One sentence that explains it."""
    reminders: int
    """Reminders that came first."""
    rule: NotRequired[str]
    """The shape of the loop."""


class DaySpending(TypedDict):
    """One day's model calls."""

    calls: int
    """Calls."""
    day: str
    """`YYYY-MM-DD`, in UTC."""
    failed: int
    """Those that failed."""
    inputChars: int
    """Characters sent."""
    inputTokens: int
    """Tokens sent, as far as the backend said."""
    outputChars: int
    """Characters received."""
    outputTokens: int
    """Tokens received, as far as the backend said."""


class DayStats(TypedDict):
    """One day's work."""

    avgScore: float
    """Their mean score."""
    cuts: int
    """Cuts and denials."""
    day: str
    """`YYYY-MM-DD`, in the request's offset."""
    hints: int
    """Hints after errors."""
    recalls: int
    """Turns that were given experience."""
    turns: int
    """Turns."""


class Dependant(TypedDict):
    """Something that was derived from a forgotten turn, and goes with it."""

    kind: str
    """`preference`, `fact`, `draft`, `advice` (the user's, on a pitfall), `pitfall` (one of the machine, which
    goes in every project), `follow-up` (a later record that loses the task it went on with) or `copy` (the same
    turn, filed in another project).
    """
    text: str
    """Its text, name or title."""


class TouchedFile(TypedDict):
    """A file of a turn."""

    edited: bool
    """Whether it was edited, and not only read."""
    path: str
    """Its path."""
    weight: float
    """How much the turn was about it, from 0 to 1."""


Generation: TypeAlias = Literal["young", "old"]
"""Whether an experience has proved useful."""


class ExperienceGroup(TypedDict):
    """Alike experiences."""

    id: str
    """The group's id."""
    lesson: str | None
    """A model's lesson for all of them."""
    members: list[str]
    """The experiences' ids."""


class ObstacleItem(TypedDict):
    """An error that a turn met."""

    call: str
    """The call that failed."""
    error: str
    """The line that says what went wrong."""
    fix: str | None
    """What got past it."""
    keys: list[str]
    """The hashes by which the error is known again."""
    rank: int
    """How surely the fix was the cause, from 1 to 4."""
    withheld: str | None
    """Why what got past it is not recommended."""


class TurnOutcome(TypedDict):
    """The evidence of how a turn went."""

    calls: int
    """Tool calls."""
    corrected: bool
    """Whether that message said that it was wrong."""
    correction: str | None
    """How a model says that the user corrected it: `revert`, `redo`, `correction` or `interrupt`."""
    edited: bool
    """Whether it edited a file."""
    end: str | None
    """How the harness says that it ended."""
    failed: int
    """Those that failed."""
    goal: str | None
    """The phase of its goal."""
    guards: int
    """Cuts, reminders and denials."""
    importedScore: float | None
    """The score of an imported record, whose evidence is lost."""
    judged: bool | None
    """Whether a model says that its task was done."""
    lastCheck: bool | None
    """Whether its last check passed, if it ran one."""
    rating: Rating | None
    """The user's rating."""
    restated: bool
    """Whether the user's next message asked for the same thing."""
    steered: bool
    """Whether the user spoke again while it ran."""
    steps: int
    """Model requests."""
    verified: bool
    """Whether the project's tests passed when last run, and no edit followed."""


class ModelLesson(TypedDict):
    """A model's lesson."""

    reusableLesson: str
    """The lesson that is recalled."""
    whatFailed: str
    """What did not."""
    whatToTryDifferently: str
    """What to do another time."""
    whatWorked: str
    """What worked."""


TurnVerdict: TypeAlias = Literal["pass", "fail", "unknown"]
"""Whether a turn did what was asked, as far as the evidence shows."""


class EditedExperience(TypedDict):
    """An experience after an edit."""

    answer: str | None
    """What the agent answered, if that was kept."""
    at: int
    """When its latest turn began."""
    checks: list[str]
    """Checks that passed."""
    commands: list[str]
    """Other commands that worked."""
    confidence: float
    """How well it has served, from 0 to 1."""
    difficulty: str
    """`low`, `medium` or `high`."""
    erased: bool
    """Whether its text was replaced, so that the host purges the store's logs."""
    estimate: float | None
    """The chance that its task was done."""
    files: list[TouchedFile]
    """The files that mattered, heaviest first."""
    generation: Generation
    """Whether it has proved useful."""
    group: ExperienceGroup | None
    """The alike experiences that it is recalled with."""
    harness: str | None
    """The harness that ran the turn."""
    id: str
    """Its id."""
    lastReason: str | None
    """Why it was last recalled."""
    lessonBy: Author
    """Who wrote its text."""
    log: str | None
    """The log that the turn was read from."""
    note: str | None
    """The user's own text."""
    obstacles: list[ObstacleItem]
    """The errors that the turn met."""
    origin: str
    """`turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names."""
    outcome: TurnOutcome
    """The evidence behind its score and verdict."""
    pattern: str | None
    """The kind of task."""
    pinned: bool
    """Whether it is kept from collection."""
    project: str
    """Its project's id."""
    projectName: str
    """Its project's name."""
    reflection: ModelLesson | None
    """What a model made of the turn."""
    report: str | None
    """The sentence of the agent's answer that says most."""
    score: float | None
    """How smoothly the turn went, if there was one."""
    sources: list[str]
    """The ids of its turns."""
    task: str
    """What the user asked for."""
    text: str
    """What an agent would be told."""
    title: str
    """Its task in a line."""
    uses: int
    """How often it was given to an agent."""
    verdict: TurnVerdict
    """How it ended."""
    warnings: NotRequired[list[str]]
    """What the user should be told, such as that a secret was redacted."""


class InjectEffect(TypedDict):
    """Give the model this text, marked as not the user's."""

    type: Literal["inject"]
    files: NotRequired[list[str]]
    """The files that the text points to, relative to the project's root. A host that can see the project reports
    those that are gone with `files-gone`.
    """
    notice: NotRequired[str]
    """One line that tells the user what this is, for a host that can show one."""
    root: NotRequired[str]
    """With `files`: that root, if the session has one. The agent may have left it."""
    slot: Slot
    """Where it belongs."""
    text: str
    """The text."""


class DenyEffect(TypedDict):
    """Do not run the call."""

    type: Literal["deny"]
    endsTurn: NotRequired[bool]
    """Set if the model insists. End the turn too, by the harness's own means. The first time, a `notify` effect
    says why.
    """
    text: str
    """The error that the model gets."""


class RetryEffect(TypedDict):
    """Cut the stream, keep it out of history, and send the request again."""

    type: Literal["retry"]
    text: str
    """The correction, to be added as a user message."""


class StopEffect(TypedDict):
    """Cut the stream and end the request."""

    type: Literal["stop"]
    text: str
    """What to show in place of an answer."""


class NotifyEffect(TypedDict):
    """Tell the user, and not the model."""

    type: Literal["notify"]
    id: str | None
    """The journal entry or preference that it is about."""
    text: str
    """One line, in the user's language."""


class WorkEffect(TypedDict):
    """Jobs are waiting. Call `next-job` without delaying the agent."""

    type: Literal["work"]
    rebuild: NotRequired[bool]
    """Set if another release indexed this project. Send `store.rebuild` too."""


Effect: TypeAlias = InjectEffect | DenyEffect | RetryEffect | StopEffect | NotifyEffect | WorkEffect
"""Something for the host to do."""


class ExperienceDetails(TypedDict):
    """An experience in full."""

    answer: str | None
    """What the agent answered, if that was kept."""
    at: int
    """When its latest turn began."""
    checks: list[str]
    """Checks that passed."""
    commands: list[str]
    """Other commands that worked."""
    confidence: float
    """How well it has served, from 0 to 1."""
    difficulty: str
    """`low`, `medium` or `high`."""
    estimate: float | None
    """The chance that its task was done."""
    files: list[TouchedFile]
    """The files that mattered, heaviest first."""
    generation: Generation
    """Whether it has proved useful."""
    group: ExperienceGroup | None
    """The alike experiences that it is recalled with."""
    harness: str | None
    """The harness that ran the turn."""
    id: str
    """Its id."""
    lastReason: str | None
    """Why it was last recalled."""
    lessonBy: Author
    """Who wrote its text."""
    log: str | None
    """The log that the turn was read from."""
    note: str | None
    """The user's own text."""
    obstacles: list[ObstacleItem]
    """The errors that the turn met."""
    origin: str
    """`turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names."""
    outcome: TurnOutcome
    """The evidence behind its score and verdict."""
    pattern: str | None
    """The kind of task."""
    pinned: bool
    """Whether it is kept from collection."""
    project: str
    """Its project's id."""
    projectName: str
    """Its project's name."""
    reflection: ModelLesson | None
    """What a model made of the turn."""
    report: str | None
    """The sentence of the agent's answer that says most."""
    score: float | None
    """How smoothly the turn went, if there was one."""
    sources: list[str]
    """The ids of its turns."""
    task: str
    """What the user asked for."""
    text: str
    """What an agent would be told."""
    title: str
    """Its task in a line."""
    uses: int
    """How often it was given to an agent."""
    verdict: TurnVerdict
    """How it ended."""


class ExperienceItem(TypedDict):
    """An experience in a list."""

    at: int
    """When its latest turn began."""
    confidence: float
    """How well it has served, from 0 to 1."""
    difficulty: str
    """`low`, `medium` or `high`."""
    estimate: float | None
    """The chance that its task was done."""
    generation: Generation
    """Whether it has proved useful."""
    harness: str | None
    """The harness that ran the turn."""
    id: str
    """Its id."""
    lessonBy: Author
    """Who wrote its text."""
    origin: str
    """`turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names."""
    pattern: str | None
    """The kind of task."""
    pinned: bool
    """Whether it is kept from collection."""
    project: str
    """Its project's id."""
    projectName: str
    """Its project's name."""
    score: float | None
    """How smoothly the turn went, if there was one."""
    sources: list[str]
    """The ids of its turns."""
    text: str
    """What an agent would be told."""
    title: str
    """Its task in a line."""
    uses: int
    """How often it was given to an agent."""
    verdict: TurnVerdict
    """How it ended."""


class ExperiencePage(TypedDict):
    """A part of the experiences, newest first."""

    items: list[ExperienceItem]
    """The items."""
    next: str | None
    """The `cursor` for the next page, or `null` on the last."""
    total: int
    """How many there are in all."""


ExportItem: TypeAlias = dict[str, Any]
"""One stored record, as `import` takes it back."""


class ExportItemPage(TypedDict):
    """A part of a list."""

    items: list[ExportItem]
    """The items."""
    next: str | None
    """The `cursor` for the next page, or `null` on the last."""


class FactClaim(TypedDict):
    """An earlier value of a fact."""

    at: int
    """When it was claimed."""
    confidence: float
    """From 0 to 1."""
    experience: str | None
    """The experience that it was derived from."""
    object: str
    """The value."""
    source: str
    """Where it came from."""


class FactItem(TypedDict):
    """A fact about a project."""

    at: int
    """When it was last claimed."""
    confidence: float
    """From 0 to 1."""
    history: list[FactClaim]
    """Values that were superseded or outweighed, oldest first."""
    id: str
    """Its id."""
    object: str
    """Its value."""
    predicate: str
    """Its name, such as `test-command`."""
    project: str
    """Its project's id."""
    projectName: str
    """Its project's name."""
    source: str
    """`user-confirmed`, `tool-derived`, `model-inferred`, `merged` or `chat-mention`."""
    subject: str
    """What it is about, mostly `project`."""


class FactItemList(TypedDict):
    """A whole list."""

    items: list[FactItem]
    """The items."""


class FalseAlarm(TypedDict):
    """An entry that was marked as wrong."""

    case: BugCase
    """A redacted case for a bug report."""
    id: str
    """The entry's id."""
    projectName: str | None
    """The project in which its pattern is now spared."""


class WriteFileOp(TypedDict):
    """Replace a file by way of a temporary one, making its folders."""

    op: Literal["write"]
    base64: bool
    """Whether `text` is base64."""
    executable: bool
    """Whether the file is a program."""
    path: str
    """The file."""
    text: str
    """Its content."""


class AppendFileOp(TypedDict):
    """Add text to the end of a file, unless the file already holds that text."""

    op: Literal["append"]
    path: str
    """The file."""
    text: str
    """What to add."""


MoveFileOp = TypedDict("MoveFileOp", {"op": Literal["move"], "from": str, "to": str})
"""Rename a folder, making the target's parent. Do nothing if `from` is missing; fail if both exist."""


class RemoveFileOp(TypedDict):
    """Delete a file or folder, if it exists."""

    op: Literal["remove"]
    path: str
    """The file or folder."""


class LinkFileOp(TypedDict):
    """Link a folder into the harnesses' skill folders, or refresh a copy. Leave an entry that is not pawl's."""

    op: Literal["link"]
    name: str
    """The link's name."""
    path: str
    """The folder."""


class UnlinkFileOp(TypedDict):
    """Remove pawl's links of this name. Leave an entry that is not pawl's."""

    op: Literal["unlink"]
    name: str
    """The link's name."""


FileOp: TypeAlias = WriteFileOp | AppendFileOp | MoveFileOp | RemoveFileOp | LinkFileOp | UnlinkFileOp
"""A change to the library. Paths are relative to it, with `/`, and never lead out of it."""


class Forgotten(TypedDict):
    """One batch of forgetting."""

    also: list[Dependant]
    """What goes with them that the user may miss."""
    erased: bool
    """Set on the last batch: the host purges the store's logs."""
    forgotten: int
    """Records that went."""
    more: bool
    """Whether to send the command again."""
    work: bool
    """Set on the last batch: file jobs may wait."""


Part: TypeAlias = Literal["answer", "lesson", "error", "prompt", "files", "commands"]
"""A part of a turn or a lesson."""


class FoundExperience(TypedDict):
    """An experience that a search found."""

    answer: str | None
    """How the agent's answer begins, if the passage is from elsewhere."""
    at: int
    """When its latest turn began."""
    clearsFloor: bool
    """Whether the match is strong enough for it to be recalled."""
    confidence: float
    """How well it has served, from 0 to 1."""
    difficulty: str
    """`low`, `medium` or `high`."""
    estimate: float | None
    """The chance that its task was done."""
    generation: Generation
    """Whether it has proved useful."""
    harness: str | None
    """The harness that ran the turn."""
    id: str
    """Its id."""
    lessonBy: Author
    """Who wrote its text."""
    log: str | None
    """The log that the turn was read from."""
    origin: str
    """`turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names."""
    part: Part
    """Where that stands."""
    passage: str
    """The text that matches."""
    pattern: str | None
    """The kind of task."""
    pinned: bool
    """Whether it is kept from collection."""
    project: str
    """Its project's id."""
    projectName: str
    """Its project's name."""
    reason: str
    """Why it matches."""
    score: float | None
    """How smoothly the turn went, if there was one."""
    sources: list[str]
    """The ids of its turns."""
    text: str
    """What an agent would be told."""
    title: str
    """Its task in a line."""
    uses: int
    """How often it was given to an agent."""
    verdict: TurnVerdict
    """How it ended."""


class FoundExperiencePage(TypedDict):
    """A part of a list."""

    items: list[FoundExperience]
    """The items."""
    next: str | None
    """The `cursor` for the next page, or `null` on the last."""


class GivenItem(TypedDict):
    """Something that pawl put before the agent."""

    hint: bool
    """Whether it followed an error, and not a prompt."""
    id: str
    """The experience's id."""
    reason: str
    """Why it was chosen."""
    text: str | None
    """Its text, or `null` if it has been forgotten."""


GuardAction: TypeAlias = Literal["retried", "stopped", "reminded", "denied", "watched", "allowed"]
"""What the guard did about a loop."""


class HarnessStatus(TypedDict):
    """When a harness was last heard from."""

    lastCapture: int | None
    """Its last turn."""
    lastCut: int | None
    """Its last cut or denial."""
    lastSeen: int | None
    """Its last session or turn."""
    name: str
    """The harness."""
    version: str | None
    """The version of pawl's host in it."""


class HoldoutMeasure(TypedDict):
    """One measure in both arms. The intervals of all measures hold together 95% of the time."""

    difference: float
    """The first less the second."""
    effect: Benefit
    """What the interval shows."""
    given: float
    """The mean with experience."""
    high: float
    """The upper end."""
    low: float
    """The lower end of its interval."""
    name: str
    """`failedCalls`, `steps`, `corrections` or `passes`."""
    withheld: float
    """The mean without."""


class Holdout(TypedDict):
    """The comparison of the two arms, over all turns."""

    enough: bool
    """Whether both have them."""
    given: int
    """Turns that were given experience."""
    measures: list[HoldoutMeasure]
    """Empty until there are enough."""
    needed: int
    """Turns that each arm needs."""
    share: float
    """The setting `holdout`."""
    withheld: int
    """Turns from which it was withheld."""


class Refusal(TypedDict):
    """An item that an import refused."""

    index: int
    """Its place among the request's items."""
    reason: str
    """What is wrong with it."""


class Imported(TypedDict):
    """What became of the items of an import."""

    changes: list[str]
    """A sentence for each change that reaches beyond the new records: a setting, a preference put into effect, a
    fact replaced, or a secret redacted from the user's own text.
    """
    imported: int
    """Those that were taken."""
    journalDropped: int
    """Old entries that a full journal dropped."""
    refused: list[Refusal]
    """Those that were wrong."""
    skipped: int
    """Those that were already there, or forgotten."""
    work: bool
    """Always true: file jobs may wait."""


class ModelJob(TypedDict):
    """One model call, without tools and at the lowest effort."""

    type: Literal["model"]
    id: str
    """For `complete-job`."""
    maxTokens: int
    """The most tokens that the reply may have."""
    model: str | None
    """For a harness: a cheaper model to use in place of the session's."""
    notice: str | None
    """A line for the user, given the first time that a harness's model is used."""
    prompt: str
    """The user message."""
    purpose: str
    """`reflect`, `merge`, `distil` or `draft`."""
    system: str
    """The system prompt."""
    timeoutMs: int
    """When to give up. Report any text that came before."""


class SkillPlaces(TypedDict):
    """Where a project's skill is linked."""

    local: bool
    """Whether `link` then links it in those of the roots that exist, and not in the user's folders."""
    roots: list[str]
    """The roots of work trees. `link` and `unlink` first remove pawl's links from these, as from the user's
    folders.
    """


class FilesJob(TypedDict):
    """Changes to the library, to be applied in order. Applying any of them twice must be harmless."""

    type: Literal["files"]
    id: str
    """For `complete-job`."""
    ops: list[FileOp]
    """The changes."""
    places: NotRequired[dict[str, SkillPlaces]]
    """By name, the skills among them that belong or once belonged to a project."""


Job: TypeAlias = ModelJob | FilesJob
"""Work for the host."""


class JobFault(TypedDict):
    """Why a job failed."""

    at: int
    """When it did."""
    message: str
    """The redacted error."""


class JobItem(TypedDict):
    """A model job that waits."""

    at: int
    """When it was queued."""
    attempts: int
    """How often it has been handed out."""
    due: int
    """When it may next be."""
    harness: str | None
    """The harness that its text came from."""
    id: str
    """Its id."""
    project: str
    """Its project's id."""
    purpose: str
    """`reflect`, `merge`, `distil` or `draft`."""


class JobItemList(TypedDict):
    """A whole list."""

    items: list[JobItem]
    """The items."""


class JobsStatus(TypedDict):
    """The waiting work."""

    cap: int
    """The most that may be made."""
    dropped: int
    """Jobs that were dropped from a full queue."""
    fallbacks: int
    """Jobs for which the model gave nothing usable."""
    files: int
    """Changes to the library's files."""
    lastError: JobFault | None
    """The last job to fail."""
    pausedUntil: int | None
    """The end of the pause that failures earned."""
    today: int
    """Model calls made in this UTC day."""
    waiting: int
    """Model jobs for memory."""
    windows: int
    """Stretches of work that wait for a draft."""


class JournalCleared(TypedDict):
    """A journal that was cleared."""

    erased: bool
    """Always true: the host purges the store's logs."""
    removed: int
    """Entries that were deleted."""


class JournalEntry(TypedDict):
    """A cut, reminder or denial."""

    action: GuardAction
    """What was done."""
    at: int
    """When it happened."""
    channel: str
    """`reasoning`, `text`, `tool`, `calls` or `steps`."""
    details: dict[str, Any]
    """Numbers and short texts from the host."""
    evidence: str
    """A redacted sample of what was repeated."""
    harness: str | None
    """The harness."""
    id: str
    """Six letters."""
    lead: str
    """The text just before the onset."""
    model: str | None
    """The model."""
    offset: int
    """Characters or calls read when the rule fired."""
    onset: int
    """Where the repeating began."""
    period: int
    """The distance between repeats, or 0."""
    preset: str | None
    """The preset in force."""
    project: str | None
    """The project's id."""
    projectName: str | None
    """Its name."""
    provider: str | None
    """Its provider."""
    reason: str
    """One sentence that explains it."""
    rule: str
    """The shape of the loop."""
    session: str | None
    """The session's id."""
    thresholds: dict[str, Any]
    """The limits that the preset and the settings gave the rules."""
    turn: str | None
    """The turn's id."""
    wrong: bool
    """Whether the user marked it as a false alarm."""


class JournalPage(TypedDict):
    """A part of the journal, newest first."""

    items: list[JournalEntry]
    """The items."""
    matched: int
    """Those that pass the filters."""
    next: str | None
    """The `cursor` for the next page, or `null` on the last."""
    total: int
    """Entries of the project, or of all."""


class NamedCount(TypedDict):
    """A row of a count."""

    count: int
    """How many there are."""
    name: str
    """What was counted."""


class JournalStats(TypedDict):
    """The journal, counted."""

    byAction: list[NamedCount]
    """Largest first."""
    byDay: list[NamedCount]
    """Newest first."""
    byModel: list[NamedCount]
    """Largest first."""
    byRule: list[NamedCount]
    """Largest first."""
    count: int
    """Entries."""
    earliest: int | None
    """The oldest entry's time."""
    latest: int | None
    """The newest entry's time."""
    wrong: int
    """Those marked as false alarms."""


class LedgerEntry(TypedDict):
    """A past change to the library."""

    action: str
    """Its kind, such as `enable`."""
    at: int
    """When it was made."""
    id: str
    """Its number."""
    name: str
    """The skill or file."""
    summary: str
    """What was done."""
    undoable: bool
    """Whether it can be taken back."""
    undone: bool
    """Whether it has been."""


class LedgerEntryPage(TypedDict):
    """A part of a list."""

    items: list[LedgerEntry]
    """The items."""
    next: str | None
    """The `cursor` for the next page, or `null` on the last."""


class LibraryChange(TypedDict):
    """A change to the library. The host then does its `files` jobs."""

    action: NotRequired[str]
    """Its kind, unless nothing changed."""
    diff: str
    """The change to the files."""
    id: str
    """Its entry in the ledger."""
    name: NotRequired[str]
    """The skill or file, unless nothing changed."""
    summary: str
    """What was done."""
    warnings: list[str]
    """What the user should look at."""
    work: bool
    """Always true."""


class LogMarks(TypedDict):
    """How far the host has read its logs."""

    basis: str
    """It changes with the settings that decide what is learned. A log that was read under another may hold more
    now.
    """
    marks: dict[str, Any]
    """Each log's name and mark."""


class Merged(TypedDict):
    """One batch of a merge."""

    into: NotRequired[str]
    """On the last batch, the name of the project that is kept."""
    more: bool
    """Whether to send the command again."""
    moved: int
    """Experiences that were moved."""
    warnings: NotRequired[list[str]]
    """On the last batch, the facts and settings for which the two had different values."""


Offer: TypeAlias = Literal["preference", "skill"]
"""What would spare the user a request."""


class PendingDraft(TypedDict):
    """A stretch of work that may hold a skill."""

    at: int
    """When it was queued."""
    id: str
    """The `window` for `skills.draft`."""
    prompt: str
    """Its trace."""
    recurring: bool
    """Whether that is more than one."""
    sessions: int
    """In how many sessions its fix or procedure came up."""


class PendingDrafts(TypedDict):
    """Work that waits to be drafted."""

    instructions: str
    """How to draft a skill from one."""
    items: list[PendingDraft]
    """The stretches of work."""


class PitfallItem(TypedDict):
    """An error that has returned in separate sessions."""

    at: int
    """When it was last met, in Unix milliseconds."""
    call: str
    """A call that failed with it."""
    error: str
    """The line that says what went wrong."""
    fix: str | None
    """The user's own advice, else what worked, if that is known."""
    id: str
    """Its id."""
    project: str | None
    """Its project's id. One that belongs to the machine has none."""
    projectName: str | None
    """That project's name."""
    sessions: int
    """The sessions that met it, counted up to twelve."""


class PitfallItemList(TypedDict):
    """A whole list."""

    items: list[PitfallItem]
    """The items."""


PitfallState: TypeAlias = Literal["unwarned", "warned", "stopped", "continues", "gone"]
"""What has become of a pitfall."""


class Plan(TypedDict):
    """How to send and watch a model request."""

    effort: str | None
    """A lower effort to use."""
    ended: NotRequired[str]
    """Set if a denial has ended the turn. A host that could not end it then gives this as the answer, and sends no
    request.
    """
    isHeldBack: NotRequired[bool]
    """Set if the user keeps streams from being cut in some project or for some model. Note it outside the store,
    and watch nothing while the store cannot be read.
    """
    model: str | None
    """Another model to use."""
    reason: str | None
    """Why that model was chosen."""
    stripBefore: int | None
    """Drop the reasoning of the messages before this index."""
    watch: _records.Settings | None
    """The settings for `watch.open`, or `null` if the stream is not to be watched."""


class PreferenceItem(TypedDict):
    """A lasting wish of the user's."""

    active: bool
    """Whether it reaches the agent. If not, it waits for approval."""
    at: int
    """When it was stated."""
    id: str
    """Its id."""
    project: str | None
    """The id of the project that it holds in. Without one it holds in all."""
    projectName: str | None
    """That project's name."""
    source: str
    """`stated`, `overheard`, `distilled`, `drafted`, `user` or `import`."""
    text: str
    """The wish."""


class PreferenceItemList(TypedDict):
    """A whole list."""

    items: list[PreferenceItem]
    """The items."""


class Progress(TypedDict):
    """One batch of longer work."""

    more: bool
    """Whether to let other writers in, and send the command again."""


class ProjectItem(TypedDict):
    """A project in a list."""

    excluded: bool
    """Whether nothing is recorded for it."""
    experiences: int
    """Experiences that it holds."""
    folder: str | None
    """Its root on this machine, as last seen."""
    id: str
    """Its id."""
    label: str
    """Its name with as much before it as tells it from every other project, such as `work/api`."""
    lastCapture: int | None
    """When a turn was last learned."""
    lastTurn: int | None
    """When its latest turn began."""
    name: str
    """Its name."""
    origin: str
    """What its id was derived from, such as `remote:host/team/shop`."""
    partOf: str | None
    """The id of the project that it seems to have been split from, and could be merged into."""
    turns: int
    """Turns in its log."""


class ProjectItemList(TypedDict):
    """A whole list."""

    items: list[ProjectItem]
    """The items."""


class ProjectName(TypedDict):
    """A project's id and name."""

    id: str
    """Its id."""
    name: str
    """Its name."""


class ProjectNameList(TypedDict):
    """A whole list."""

    items: list[ProjectName]
    """The items."""


class Redacted(TypedDict):
    """A redacted text."""

    text: str
    """The text."""


class Redaction(TypedDict):
    """One batch of `store.redact`."""

    erased: bool
    """Set on the last batch: the host purges the store's logs."""
    next: str | None
    """The `cursor` for the next batch, or `null` after the last."""
    redacted: int
    """Records that lost a secret."""


class Rehearsal(TypedDict):
    """What an event will come to."""

    effects: list[Effect]
    """What to do now."""
    keep: dict[str, Any] | None
    """The event without its secrets, to be given to `handle` later, or `null` if it changes nothing. Handling it
    twice does no harm.
    """


class ReportedAsk(TypedDict):
    """Something that the user keeps asking for."""

    id: str
    """The id of a turn that had it."""
    offer: Offer
    """What would spare it."""
    project: str
    """The project's name."""
    projectId: str
    """Its id."""
    sessions: int
    """The sessions that had it."""
    text: str
    """The user's words."""


class ReportedCommand(TypedDict):
    """A command that has worked."""

    command: str
    """The command."""
    goal: str
    """What it is for, such as `test` or `build`."""
    id: str
    """For `share`."""
    project: str
    """The project's name."""
    projectId: str
    """Its id."""


class ReportedFile(TypedDict):
    """A file that work returns to."""

    path: str
    """From the project's root."""
    project: str
    """The project's name."""
    projectId: str
    """Its id."""
    sessions: int
    """The sessions that edited it."""


class ReportedLoops(TypedDict):
    """A project's loops, from the journal and from learned logs. False alarms are left out."""

    byRule: list[NamedCount]
    """Largest first."""
    calls: int
    """The calls that were repeats."""
    characters: int
    """The characters that models wrote while repeating themselves."""
    count: int
    """The loops."""
    project: str
    """The project's name."""
    projectId: str
    """Its id."""
    stopped: int
    """Those that pawl cut or denied."""


class ReportedPitfall(TypedDict):
    """An error that has returned in separate sessions."""

    at: int
    """When it was last met."""
    call: str
    """A call that failed with it."""
    calls: int
    """The calls that failed with it."""
    edited: bool
    """Whether `fix` is the user's."""
    error: str
    """The line that says what went wrong."""
    fix: str | None
    """The user's own advice, else what worked, if that is known."""
    id: str
    """The pitfall's id. One that belongs to the machine has the same id in every project."""
    metSince: int
    """Those of them that met it."""
    project: str
    """The project's name."""
    projectId: str
    """Its id."""
    sessions: int
    """The sessions that met it."""
    sessionsSince: int
    """The project's sessions since then."""
    state: PitfallState
    """What has become of it."""
    warnedAt: int | None
    """When a session was first warned of it."""


class ReportedProject(TypedDict):
    """The work on a project."""

    first: int
    """When the first of those turns began."""
    last: int
    """When the last did."""
    lastTitle: str | None
    """What its last session was about."""
    project: str
    """Its name."""
    projectId: str
    """Its id."""
    sessions: int
    """Its sessions."""
    turns: int
    """Its turns."""
    undone: str | None
    """What that session left undone."""


class Report(TypedDict):
    """What the turns of a period show. In each row `project` is the project's name."""

    asks: list[ReportedAsk]
    """What the user asked for in most sessions."""
    commands: list[ReportedCommand]
    """How each project is tested, linted and built today."""
    files: list[ReportedFile]
    """The files that most sessions edited."""
    loops: list[ReportedLoops]
    """One row for each project that had loops."""
    pitfalls: list[ReportedPitfall]
    """Costliest first."""
    projects: list[ReportedProject]
    """The projects that have turns in the period, the busiest first."""


class SessionStatus(TypedDict):
    """A session's last turn."""

    brief: list[str]
    """The lines of the profile and the brief that the session was given at its start."""
    cursor: Any
    """The last `cursor` that the host sent."""
    given: list[GivenItem]
    """What the turn was given."""
    guards: list[JournalEntry]
    """What the guard did in the turn, oldest first."""
    on: bool
    """Whether pawl is on in the session."""
    open: bool
    """Whether the turn is still running."""
    project: ProjectName
    """Its project."""
    turn: str | None
    """The turn's id."""
    withheld: bool
    """Whether it fell into the holdout."""


SettingSource: TypeAlias = Literal["default", "user", "model", "project"]
"""Where a value comes from, weakest first."""

SettingType: TypeAlias = Literal["flag", "integer", "share", "choice", "text"]
"""The kind of a setting's values."""


class SettingItem(TypedDict):
    """One setting."""

    alias: str
    """Its name in a tool that pawl replaces, or empty."""
    choices: NotRequired[list[str]]
    """The choices."""
    default: Any
    """Its default."""
    description: str
    """What it does."""
    descriptionZh: str
    """The same in Chinese."""
    key: str
    """Its name."""
    max: NotRequired[int]
    """The greatest integer, or the most characters."""
    min: NotRequired[int]
    """The least integer."""
    range: str
    """The values that it takes, in words."""
    source: SettingSource
    """Where that comes from."""
    type: SettingType
    """The kind of its values."""
    value: Any
    """The value in force."""


class SettingList(TypedDict):
    """The settings in force, and the overrides that exist."""

    items: list[SettingItem]
    """The settings."""
    models: dict[str, dict[str, Any]]
    """What is set for models, by a part of their name."""
    projects: dict[str, dict[str, Any]]
    """What is set for projects, by their id."""


class SettingsApplied(TypedDict):
    """Settings that were changed."""

    values: dict[str, Any]
    """Their own names and checked values."""
    warnings: NotRequired[list[str]]
    """What the user should be told, such as that a secret was redacted."""


class Shareable(TypedDict):
    """Something that can be written into the repository."""

    id: str
    """Its id."""
    kind: str
    """`pitfall`, `command` or `preference`."""
    personal: bool
    """Whether it is about the user's machine or all their projects, and so is shared only if named."""
    shared: bool
    """Whether the file has it already."""
    text: str
    """The line that would be written."""


class Shared(TypedDict):
    """A file of the repository with what was picked."""

    diff: str
    """The change to it, or empty text if there is none."""
    items: list[Shareable]
    """All that could be picked."""
    text: str
    """The whole file, for the host to write."""
    version: str
    """A hash of the file before and after, by which a host knows that it writes what the user saw."""


class SkillDetails(TypedDict):
    """A skill in full."""

    at: int
    """When pawl first saw it."""
    chars: int
    """The length of its text."""
    description: str
    """Its description."""
    diff: str
    """Its text against the most similar enabled skill, or against nothing."""
    failReasons: list[str]
    """Why its last uses went badly."""
    failures: int
    """Uses that went badly."""
    lastUsed: int | None
    """When one last did."""
    name: str
    """Its name."""
    path: str
    """Its file, within the library."""
    problems: list[str]
    """What stops it from being enabled."""
    project: str | None
    """The name of the project that it belongs to or, as a candidate, would. Without one it is global."""
    recurring: bool
    """Whether its work came up in several sessions."""
    roots: list[str]
    """The roots of that project's work trees, in which it is linked."""
    similar: list[str]
    """Enabled skills that resemble it."""
    state: SkillState
    """Where it stands."""
    successes: int
    """Uses that went well."""
    text: str
    """That file's text."""
    turns: list[str]
    """The turns behind its draft."""
    uses: int
    """Sessions that used it."""
    version: str
    """A hash of the text, for `skills.edit` and `skills.merge`."""
    warnings: list[str]
    """What to look at before enabling it."""


SkillTier: TypeAlias = Literal["problem", "idle", "good", "ok"]
"""A judgement of a skill."""


class SkillHealth(TypedDict):
    """How an enabled skill is doing."""

    advice: str
    """What to do about it."""
    failReasons: list[str]
    """Why its last uses went badly."""
    failures: int
    """Uses that went badly."""
    idleDays: int
    """Days since it was used or enabled."""
    name: str
    """Its name."""
    score: int
    """From 0 to 100, by freshness, use and reliability."""
    successes: int
    """Uses that went well."""
    tier: SkillTier
    """The judgement."""
    uses: int
    """Sessions that used it."""


class SkillItem(TypedDict):
    """A skill or a candidate in a list."""

    at: int
    """When pawl first saw it."""
    chars: int
    """The length of its text."""
    description: str
    """Its description."""
    failures: int
    """Uses that went badly."""
    lastUsed: int | None
    """When one last did."""
    name: str
    """Its name."""
    problems: list[str]
    """What stops it from being enabled."""
    project: str | None
    """The name of the project that it belongs to or, as a candidate, would. Without one it is global."""
    recurring: bool
    """Whether its work came up in several sessions."""
    roots: list[str]
    """The roots of that project's work trees, in which it is linked."""
    state: SkillState
    """Where it stands."""
    successes: int
    """Uses that went well."""
    uses: int
    """Sessions that used it."""


class SkillItemList(TypedDict):
    """A whole list."""

    items: list[SkillItem]
    """The items."""


class SkillsHealth(TypedDict):
    """The enabled skills, judged."""

    enabled: int
    """How many there are."""
    items: list[SkillHealth]
    """The skills."""
    limit: int
    """The most that is advised."""


VerdictCounts = TypedDict("VerdictCounts", {"fail": int, "pass": int, "unknown": int})
"""Turns by verdict."""


class Stats(TypedDict):
    """Totals, recent days, spending and the measured benefit."""

    avgScore: float
    """Their mean score."""
    collected: int
    """Those deleted for space, or for being of no use."""
    days: list[DayStats]
    """The days of the period, oldest first. Quiet ones are left out."""
    firstTurn: int | None
    """When the first turn began, in the period or not."""
    highDifficultyCount: int
    """Those from hard turns."""
    holdout: Holdout
    """Turns that were given experience against those that were not."""
    lastTurn: int | None
    """When the last did."""
    mergedCount: int
    """Those in a group."""
    modelLessons: int
    """Those with a lesson from a model."""
    negativeCount: int
    """Those rated bad."""
    oldGenCount: int
    """Those that have."""
    positiveCount: int
    """Those rated good."""
    spending: list[DaySpending]
    """Model calls by UTC day."""
    total: int
    """Experiences."""
    turns: int
    """Turns in the period."""
    verdicts: VerdictCounts
    """How they ended."""
    withLessons: int
    """Those with a fix or a lesson."""
    youngGenCount: int
    """Those that have not yet proved useful."""


class Switches(TypedDict):
    """The three parts of pawl."""

    guard: bool
    """Whether loops are watched for."""
    memory: bool
    """Whether turns are learned and recalled."""
    skills: bool
    """Whether skills are drafted and counted."""


class Status(TypedDict):
    """What is switched on, and what waits."""

    allowedUntil: int | None
    """When the pass that `allow` gave lapses, if it is unused."""
    candidates: int
    """Drafts that wait for review."""
    enabled: Switches
    """The parts that are in force."""
    format: int
    """The store format that this component writes."""
    harnesses: list[HarnessStatus]
    """Each harness that has called."""
    jobs: JobsStatus
    """The waiting work, and what it has cost today."""
    lastCapture: int | None
    """When a turn was last learned."""
    needsRebuild: bool
    """Whether `store.rebuild` has work to do."""
    pendingPreferences: int
    """Preferences that wait for approval, in the request's project or in any."""


class StoreCheck(TypedDict):
    """What a check of one project found."""

    checked: int
    """The experiences that were read."""
    problems: list[str]
    """What `store.repair` would mend."""
    project: str
    """Its id."""


class Synced(TypedDict):
    """What a report of the library showed."""

    changed: bool
    """Whether anything differed from the last report."""
    work: bool
    """Whether file jobs wait."""


class Today(TypedDict):
    """Today's work that no summary has covered."""

    day: str
    """`YYYY-MM-DD`."""
    text: str
    """The summary."""
    turns: int
    """The turns that it covers."""


class ToolAnswer(TypedDict):
    """What the agent's tool answers."""

    text: str
    """For the model, as it is."""


class RequestBase(TypedDict):
    """What any console request may carry."""

    asTyped: NotRequired[bool]
    """Keeps what looks like a secret in the user's own text. Without it that is redacted, with a warning in the
    answer. Ask the user first: `redact` with `typed` shows what would go.
    """
    cursor: NotRequired[str | None]
    """For a list: the `next` of the page before."""
    limit: NotRequired[int | None]
    """For a list: the most items in a page. The default is 50, and the most 1,000."""
    project: NotRequired[Project | _project.Project | None]
    """The project that it is about. Without one, lists and totals cover every project."""
    settings: NotRequired[_records.Settings]
    """Settings that hold for this call only."""
    utcOffset: NotRequired[int]
    """The user's offset from UTC in minutes, east positive, for what is counted by day."""


class StatusRequest(RequestBase):
    """What is switched on, when each harness last called, and what waits."""

    op: Literal["status"]


class StatsRequest(RequestBase):
    """Totals, recent days, spending and the measured benefit."""

    op: Literal["stats"]
    days: NotRequired[int | None]
    """How far back turns, days and spending go. The default is 30. The holdout uses all turns."""


class ReportRequest(RequestBase):
    """What keeps going wrong, how the work is checked, and what the user keeps asking for. Without a span of time
    it covers all turns.
    """

    op: Literal["report"]
    before: NotRequired[int | None]
    """Only turns before this time."""
    since: NotRequired[int | None]
    """Only turns from this time on."""


class BriefRequest(RequestBase):
    """What the next session in the request's project will be told at its start."""

    op: Literal["brief"]
    gone: NotRequired[Sequence[str]]
    """Files of an earlier answer that no longer exist."""
    harness: str
    """The session's harness."""
    instructions: NotRequired[str | None]
    """As in the event `start`."""


class ShareRequest(RequestBase):
    """A file of the request's project as it would be with pitfalls, commands and preferences in pawl's block, or
    with a skill. The host writes it.
    """

    op: Literal["share"]
    home: NotRequired[str | None]
    """The user's home folder, which is never written."""
    ids: NotRequired[Sequence[str] | None]
    """What to add to the block. The default is all that is not personal."""
    path: str
    """The file's path from the project's root, for the diff."""
    skill: NotRequired[str | None]
    """An enabled skill, whose `SKILL.md` the file is to be."""
    text: NotRequired[str]
    """Its text exactly as it is now, or empty text if it does not exist."""


class ToolsListRequest(RequestBase):
    """The agent's tools."""

    op: Literal["tools.list"]


class ToolsReadRequest(RequestBase):
    """Runs one of the agent's tools that only read, in the request's project."""

    op: Literal["tools.read"]
    arguments: NotRequired[Mapping[str, object]]
    """What the model gave it."""
    harness: NotRequired[str | None]
    """The caller's harness, if it is known."""
    name: str
    """The tool."""
    session: NotRequired[str | None]
    """Its session. The default is the one that last took a prompt in the project."""


class SessionStatusRequest(RequestBase):
    """What a session's last turn was given. Without a session, it is about the project's last turn."""

    op: Literal["session.status"]
    agent: NotRequired[str | None]
    """A sub-agent's id."""
    earlier: NotRequired[Sequence[Mapping[str, object]]]
    """The session's kept events, oldest first. The answer is as it will be once they are handled."""
    harness: NotRequired[str | None]
    """The session's harness."""
    session: NotRequired[str | None]
    """Its id."""


class SessionRehearseRequest(RequestBase):
    """What `handle` would answer, for when another process holds the write lock. The host carries out the effects,
    keeps the answer's `keep`, and gives that to `handle` later.
    """

    op: Literal["session.rehearse"]
    earlier: NotRequired[Sequence[Mapping[str, object]]]
    """The session's kept events, oldest first."""
    event: Mapping[str, object]
    """An `Event`."""
    id: str
    """A name for it that no other event of the session has."""
    library: NotRequired[Mapping[str, object] | None]
    """The fields of a `library.sync` that met the lock too."""


class JournalListRequest(RequestBase):
    """The journal, newest first."""

    op: Literal["journal.list"]
    action: NotRequired[str | None]
    """Only this action."""
    exactModel: NotRequired[bool]
    """Whether `model` is the whole name."""
    model: NotRequired[str | None]
    """Only models whose name holds this."""
    rule: NotRequired[str | None]
    """Only this rule."""
    session: NotRequired[str | None]
    """Only this session."""
    since: NotRequired[int | None]
    """Only from this time on."""


class JournalStatsRequest(RequestBase):
    """The journal, counted by rule, model, action and day."""

    op: Literal["journal.stats"]


class SettingsListRequest(RequestBase):
    """The settings, with the values in force."""

    op: Literal["settings.list"]
    key: NotRequired[str | None]
    """Only this setting."""
    model: NotRequired[str | None]
    """The values in force for this model."""


class MemoryListRequest(RequestBase):
    """The experiences, newest first."""

    op: Literal["memory.list"]


class MemorySearchRequest(RequestBase):
    """The turns and lessons that hold some words, an error, a file's name or an id, best first."""

    op: Literal["memory.search"]
    text: str
    """Words to look for."""


class MemoryShowRequest(RequestBase):
    """One experience, or a turn that a search found, in full."""

    op: Literal["memory.show"]
    id: str
    """The id, or four or more of its first digits."""


class PreferencesListRequest(RequestBase):
    """The preferences, newest first."""

    op: Literal["preferences.list"]


class PitfallsListRequest(RequestBase):
    """The errors that sessions are warned of, the most often met first. `memory.forget` dismisses one."""

    op: Literal["pitfalls.list"]


class FactsListRequest(RequestBase):
    """The facts, last updated first."""

    op: Literal["facts.list"]
    text: NotRequired[str | None]
    """Only facts that hold this text."""


class ProjectsListRequest(RequestBase):
    """The projects, by name."""

    op: Literal["projects.list"]


class JobsListRequest(RequestBase):
    """The model jobs that wait."""

    op: Literal["jobs.list"]


class LogsMarksRequest(RequestBase):
    """The marks that `logs.mark` has left."""

    op: Literal["logs.marks"]


class ExportRequest(RequestBase):
    """A list of all that is stored, as items for `import`. The library's files are not in it: the host adds each
    memory file and log as `{type: "file", path, text}`, and each skill as `{type: "skill", state, name, files:
    [{path, text, base64?, executable?}]}`, with their text redacted.
    """

    op: Literal["export"]
    pattern: NotRequired[str | None]
    """Only the experiences of this kind of task, such as `bugfix`, with their projects."""


class RedactRequest(RequestBase):
    """Removes the secrets from a text."""

    op: Literal["redact"]
    path: NotRequired[str]
    """The name of the library's file that it is from, which is then read as typed. A script loses only what is
    unmistakably a secret.
    """
    text: str
    """Any text."""
    typed: NotRequired[bool]
    """Whether a person wrote it for pawl. A plain word after a label, as in `password: press Enter`, then stays."""


class CallsScanRequest(RequestBase):
    """Runs the tool-call guard over a turn. It uses only the request's `settings`."""

    op: Literal["calls.scan"]
    steps: Sequence[Step | _records.Step]
    """The calls in order."""
    toolKinds: NotRequired[Mapping[str, ToolKind]]
    """The kinds of their tools."""


class SkillsListRequest(RequestBase):
    """The skills. Candidates come first, with those that recur across sessions at their head."""

    op: Literal["skills.list"]


class SkillsShowRequest(RequestBase):
    """One skill in full."""

    op: Literal["skills.show"]
    against: NotRequired[str | None]
    """Compare with this skill instead."""
    name: str
    """The skill."""
    state: NotRequired[SkillState | None]
    """Its shelf, where two have its name. The default is the enabled one."""


class SkillsHealthRequest(RequestBase):
    """The enabled skills, judged by their use."""

    op: Literal["skills.health"]


class SkillsLogRequest(RequestBase):
    """The changes to the library, newest first."""

    op: Literal["skills.log"]


class SkillsPendingRequest(RequestBase):
    """Work that waits to be drafted."""

    op: Literal["skills.pending"]


class SkillsTodayRequest(RequestBase):
    """Today's work that no summary has covered."""

    op: Literal["skills.today"]


class StoreCheckRequest(RequestBase):
    """Checks one project's records against its index."""

    op: Literal["store.check"]


class PreviewRequest(RequestBase):
    """What a command would answer, with nothing changed."""

    op: Literal["preview"]
    command: Mapping[str, object]
    """A `Command`, with its `op`. The fields that any request may carry go beside `command`, not in it."""


class SettingsSetRequest(RequestBase):
    """Changes settings, all or none, for the request's project, a model or the user."""

    op: Literal["settings.set"]
    model: NotRequired[str | None]
    """For models whose name holds this."""
    values: Mapping[str, object]
    """Names and values. `null` restores the default."""
    was: NotRequired[Mapping[str, object]]
    """The values in force that the user saw. If one has changed since, the command fails as `changed`."""


class AllowRequest(RequestBase):
    """Lets the next cut or denial through, if it comes within a day."""

    op: Literal["allow"]
    cancel: NotRequired[bool]
    """Take back a pass that has not been used."""


class JournalWrongRequest(RequestBase):
    """Marks a false alarm, and spares its pattern in its project."""

    op: Literal["journal.wrong"]
    id: str
    """An entry's id, or `last`."""
    undo: NotRequired[bool]
    """Take the mark back, so that the pattern fires again."""


class JournalClearRequest(RequestBase):
    """Deletes the journal's entries of the request's project, or all of them."""

    op: Literal["journal.clear"]


class MemoryAddRequest(RequestBase):
    """Adds the user's own lesson to the request's project or, without one, to all."""

    op: Literal["memory.add"]
    text: str
    """The lesson."""


class MemoryEditRequest(RequestBase):
    """Changes an experience."""

    op: Literal["memory.edit"]
    id: str
    """The experience."""
    pinned: NotRequired[bool | None]
    """Whether to keep it from collection and rank it higher."""
    rating: NotRequired[Rating | None]
    """A rating of its turn, which replaces any earlier one."""
    text: NotRequired[str | None]
    """The user's own text, to be recalled in place of pawl's. Empty text restores pawl's."""
    was: NotRequired[str | None]
    """The `note` that the user saw, or empty text if there was none. If it has changed since, the command fails as
    `changed`.
    """


class MemoryForgetRequest(RequestBase):
    """Forgets for good. Its `preview` says what else will go. Give `ids`, `all`, or a span of time."""

    op: Literal["memory.forget"]
    all: NotRequired[bool]
    """Everything of the request's project, or of every project."""
    before: NotRequired[int | None]
    """What was learned before this time."""
    ids: NotRequired[Sequence[str]]
    """Ids of experiences, turns, preferences, pitfalls or facts."""
    since: NotRequired[int | None]
    """What was learned from this time on."""


class MemoryCollectRequest(RequestBase):
    """Brings projects down to their caps."""

    op: Literal["memory.collect"]


class PreferencesAddRequest(RequestBase):
    """Adds a preference for the request's project or, without one, for all."""

    op: Literal["preferences.add"]
    replaces: NotRequired[str | None]
    """The id of a preference whose place it takes."""
    text: str
    """The preference."""


class PreferencesApproveRequest(RequestBase):
    """Puts a waiting preference into effect."""

    op: Literal["preferences.approve"]
    id: str
    """The preference."""


class PitfallsEditRequest(RequestBase):
    """Puts the user's own advice in place of a pitfall's fix."""

    op: Literal["pitfalls.edit"]
    id: str
    """The pitfall."""
    text: str
    """The advice. Empty text restores pawl's."""
    was: NotRequired[str | None]
    """The user's advice as they saw it, or empty text if there was none. If it has changed since, the command
    fails as `changed`.
    """


class ToolsWriteRequest(RequestBase):
    """Runs one of the agent's tools that write, in the request's project."""

    op: Literal["tools.write"]
    arguments: NotRequired[Mapping[str, object]]
    """What the model gave it."""
    harness: NotRequired[str | None]
    """The caller's harness, if it is known."""
    name: str
    """The tool."""
    session: NotRequired[str | None]
    """Its session. The default is the one that last took a prompt in the project."""


class JobsResumeRequest(RequestBase):
    """Ends the pause that a backend's failures earned. A host sends this when the user has chosen another."""

    op: Literal["jobs.resume"]


class LogsMarkRequest(RequestBase):
    """Notes how far the host has read its logs. Marks are not exported, and `store.repair` drops them."""

    op: Literal["logs.mark"]
    marks: Mapping[str, object]
    """For each log a name of up to 64 letters and digits, such as a hash of its path, and any JSON. `null` removes
    a mark.
    """


class FactsSetRequest(RequestBase):
    """Sets a fact of the request's project, as confirmed by the user."""

    op: Literal["facts.set"]
    object: str
    """Its value."""
    predicate: str
    """Such as `test-command`."""


class ProjectsEnterRequest(RequestBase):
    """Makes places known before their turns are learned, so that each finds its project whatever the order. The
    answer names the project of each.
    """

    op: Literal["projects.enter"]
    places: Sequence[Project | _project.Project]
    """At most 10,000 places."""


class ProjectsRenameRequest(RequestBase):
    """Renames the request's project. The new name can then be used to name it."""

    op: Literal["projects.rename"]
    name: str
    """The new name."""


class ProjectsMergeRequest(RequestBase):
    """Moves all that the request's project holds into another, for which it then stands."""

    op: Literal["projects.merge"]
    into: Project | _project.Project
    """The other project."""


class ImportRequest(RequestBase):
    """Imports pawl's export, or the journal lines, settings and experiences of the tools that pawl replaces. Items
    that name no project go to the request's. A `preferences.md` is `{type: "preferences-file", text}`, and a
    file of Claude Code's memory is `{type: "agent-memory", harness, text, at}`.
    """

    op: Literal["import"]
    items: Sequence[object]
    """At most 1,000 items."""


class StoreRepairRequest(RequestBase):
    """Rebuilds what is derived from the records of the request's project, a batch at a time."""

    op: Literal["store.repair"]


class StoreRedactRequest(RequestBase):
    """Applies today's rules for secrets to a batch of what is stored. Send the answer's `next` as the `cursor`,
    until it is `null`.
    """

    op: Literal["store.redact"]


class StoreRebuildRequest(RequestBase):
    """Brings the records that another release indexed under this one's rules, a batch at a time, in the request's
    project or in all. Recall goes on meanwhile. Back the store up first, and never make an agent wait for it.
    """

    op: Literal["store.rebuild"]


class LibrarySyncRequest(RequestBase):
    """Tells the component what the library holds. It is put off while file jobs wait."""

    op: Literal["library.sync"]
    files: Mapping[str, str]
    """Text by path."""
    foreign: NotRequired[Sequence[str]]
    """Names in the harnesses' skill folders that are not pawl's."""
    unreadable: NotRequired[Sequence[str]]
    """The paths of files that are not UTF-8 text. They are neither read nor written."""


class LibrarySetupRequest(RequestBase):
    """Creates the memory files that are missing, and writes and links the review skill."""

    op: Literal["library.setup"]
    command: str
    """How the agent is to run pawl, quoted for a shell."""


SkillsEnableRequest = TypedDict(
    "SkillsEnableRequest",
    {
        "asTyped": NotRequired[bool],
        "cursor": NotRequired[str | None],
        "limit": NotRequired[int | None],
        "project": NotRequired[Project | _project.Project | None],
        "settings": NotRequired[_records.Settings],
        "utcOffset": NotRequired[int],
        "op": Literal["skills.enable"],
        "global": NotRequired[bool],
        "name": str,
    },
)
"""Enables a candidate, in the project that it came from."""


class SkillsMergeRequest(RequestBase):
    """Folds a candidate into an enabled skill, and removes the candidate."""

    op: Literal["skills.merge"]
    into: str
    """The enabled skill."""
    name: str
    """The candidate."""
    replace: NotRequired[bool]
    """Without `text`: put the candidate's text in place of the skill's, under the skill's name."""
    text: NotRequired[str | None]
    """The merged `SKILL.md`. The default adds the candidate's new lines to the skill."""
    version: NotRequired[str | None]
    """The `version` of the enabled skill that the user saw. If it has changed since, the command fails as
    `changed`.
    """


class SkillsRejectRequest(RequestBase):
    """Rejects a candidate."""

    op: Literal["skills.reject"]
    name: str
    """The candidate."""
    reason: NotRequired[str | None]
    """Why."""


class SkillsArchiveRequest(RequestBase):
    """Archives an enabled skill."""

    op: Literal["skills.archive"]
    name: str
    """The skill."""


class SkillsRestoreRequest(RequestBase):
    """Enables an archived skill again."""

    op: Literal["skills.restore"]
    name: str
    """The skill."""


class SkillsEditRequest(RequestBase):
    """Replaces the text of a skill or candidate."""

    op: Literal["skills.edit"]
    name: str
    """The skill."""
    state: NotRequired[SkillState | None]
    """Its shelf, where two have its name. The default is the enabled one."""
    text: str
    """The new `SKILL.md`."""
    version: NotRequired[str | None]
    """The `version` that the user saw. If the file has changed since, the command fails as `changed`."""


class SkillsCollectRequest(RequestBase):
    """Queues work to be drafted as a skill, however little of it there is."""

    op: Literal["skills.collect"]
    harness: NotRequired[str | None]
    """That session's harness."""
    id: NotRequired[str | None]
    """One turn or experience. The default is a whole session."""
    session: NotRequired[str | None]
    """Its id. The default is the session of the last turn in the request's project."""


class SkillsDraftRequest(RequestBase):
    """Adds a candidate that an agent or a person drafted."""

    op: Literal["skills.draft"]
    text: str
    """A `SKILL.md`, or `SKIP:` and a reason."""
    window: NotRequired[str | None]
    """The item of `skills.pending` that it answers."""


class SkillsNoteRequest(RequestBase):
    """Adds a line to `USER.md` or an entry to `LESSONS.md`."""

    op: Literal["skills.note"]
    text: str
    """The text."""
    title: NotRequired[str | None]
    """With a title it is a lesson; without, a line of the profile."""


class SkillsSummaryRequest(RequestBase):
    """Saves today's summary."""

    op: Literal["skills.summary"]
    text: NotRequired[str | None]
    """The default is the text of `skills.today`."""


class SkillsUndoRequest(RequestBase):
    """Takes a change back."""

    op: Literal["skills.undo"]
    id: NotRequired[str | None]
    """A ledger entry. The default is the user's last change that still stands."""


class SkillsFinishRequest(RequestBase):
    """Ends a review. Its `summary` is the report, and the message of the commit that the host makes if the library
    is a repository.
    """

    op: Literal["skills.finish"]
