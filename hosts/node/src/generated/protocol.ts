// Generated from the protocol crate by `./x generate`. Do not edit.

/** Values by the name of their setting, such as `{ "guard.preset": "patient" }`. */
export type Settings = Record<string, string | number | boolean | null>;

/** The part of a model's output that a text belongs to. */
export type Channel = "reasoning" | "text" | "tool";

/** What every `Event` may carry. */
export type EventBase = {
  /** The id of a sub-agent, whose prompts are not the user's. */
  agent?: string;
  /** Any JSON, kept for the host and returned by `session.status`: where it has read a transcript to. */
  cursor?: unknown;
  /** The harness's name, such as `claude-code`, or a name of your own. */
  harness: string;
  /** Whether this host will see to model jobs. Without it, no reflection is queued. */
  jobs?: boolean;
  /** Set by `session.rehearse` on an event that is handled late. Hosts leave it as it is. */
  kept?: Record<string, unknown>;
  /** The user's locale, such as `zh_CN.UTF-8`. */
  locale?: string;
  /** The model's name. It is remembered too. */
  model?: string;
  /**
   * Where the session runs. It stays in its first project, unless between turns it gives a bare `name`. A caller that does not know,
   * such as a proxy, leaves this out.
   */
  project?: Project;
  /** The provider's name. */
  provider?: string;
  /** The number of equal calls in a row at which the harness steps in by itself. The guard then acts before that. */
  repeatLimit?: number;
  /** The harness's id for the session. */
  session: string;
  /** Settings that hold for this call only, such as the `SE_*` variables by those names. */
  settings?: Settings;
};

/** A session began or was resumed. Gives the brief, which then stays the same for the whole session. */
export type StartEvent = EventBase & {
  type: "start";
  /** Whether the conversation already holds the brief, as after a resume where it was a message. */
  hasProfile?: boolean;
  /**
   * The text of the project's instruction files that the harness gives the model, such as `AGENTS.md`. The brief leaves out the
   * commands that they name. It is not stored.
   */
  instructions?: string;
  /** The host's version, for `pawl doctor`. */
  version?: string;
};

/** The user, or a parent agent, spoke. A turn that is still open ends as `aborted`, unless it has the same id: then this steers it. */
export type PromptEvent = EventBase & {
  type: "prompt";
  /** The user's own words, without what the harness added. */
  text: string;
  /** The turn's id. */
  turn: string;
};

/** A model response ended without being cut. */
export type StepEvent = EventBase & {
  type: "step";
  /** Its reasoning or, if that is hidden, its text. */
  reasoning?: string;
};

/** A tool is about to run. A call that pawl denies needs no `tool-result`; if one comes, it is ignored. */
export type ToolCallEvent = EventBase & {
  type: "tool-call";
  /** The harness's id for the call. */
  id?: string;
  /** The shell command, or the arguments as JSON. */
  input?: string;
  /** What the tool does. */
  kind?: ToolKind;
  /** False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred from the output if absent. */
  ok?: boolean;
  /** The result. */
  output?: string;
  /** The tool's name. */
  tool?: string;
};

/** A tool has run. */
export type ToolResultEvent = EventBase & {
  type: "tool-result";
  /** The harness's id for the call. */
  id?: string;
  /** The shell command, or the arguments as JSON. */
  input?: string;
  /** What the tool does. */
  kind?: ToolKind;
  /** False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred from the output if absent. */
  ok?: boolean;
  /** The result. */
  output?: string;
  /** The tool's name. */
  tool?: string;
};

/** A watch gave a verdict. Cut the stream on a `retry` or `stop` effect; with neither, let it go on. */
export type CutEvent = EventBase & {
  type: "cut";
  /** How many times this request has already been retried after a cut. */
  attempt?: number;
  /** Numbers and short texts for the journal, such as `effort`, `purpose`, `ttftMs` and `elapsedMs`. */
  details?: Record<string, unknown>;
  /** Set if the host cannot retry this request. */
  last?: boolean;
  /** As `feed-chunk` returned it. */
  verdict: Verdict;
};

/** The conversation was compacted. Gives the brief again, and lets experience be recalled again. */
export type CompactionEvent = EventBase & {
  type: "compaction";
};

/**
 * Some of the `files` of an `inject` effect no longer exist. Use the effects of this event in place of that one: there is the same
 * text without those files, or nothing.
 */
export type FilesGoneEvent = EventBase & {
  type: "files-gone";
  /** The files that are gone, as the effect spelled them. */
  files: string[];
  /** The effect's slot. */
  slot: Slot;
};

/** The turn ended, in whatever way. */
export type TurnEndEvent = EventBase & {
  type: "turn-end";
  /** The agent's last words. */
  answer?: string;
  /** `completed`, `error`, `aborted`, `blocked` or `max-tokens`. */
  end?: string;
  /** The goal that the turn worked towards. */
  goal?: Goal;
  /** Firings of the harness's own loop guard. */
  guards?: number;
  /** The path of the session's log. */
  log?: string;
  /** The number of model requests, from a transcript. */
  requests?: number;
  /** All of the turn's calls, from a transcript. They are used unless the events gave more. */
  steps?: Step[];
  /** The task, from a transcript. It is used if no prompt was seen. */
  task?: string;
  /** The kinds of the tools in `steps`. */
  toolKinds?: Record<string, ToolKind>;
  /** The turn's id, where it differs from the prompt's or no prompt was seen. */
  turn?: string;
};

/** A whole turn from a transcript, of which no event was seen. It is learned in the session's project, and the open turn stays open. */
export type MissedTurnEvent = EventBase & {
  type: "missed-turn";
  /** The agent's last words. */
  answer?: string;
  /** Anything else that is known of it. */
  details?: TurnDetails;
  /** How it ended, if that is known. */
  end?: string;
  /** Its calls. */
  steps?: Step[];
  /** What the user asked for. */
  task: string;
  /** The turn's id. */
  turn: string;
};

/** The user judged a turn, during it or later. */
export type FeedbackEvent = EventBase & {
  type: "feedback";
  /** A goal that ended between turns. */
  goal?: Goal;
  /** An explicit rating. */
  rating?: Rating;
  /** A remark, which counts if it is a correction. */
  text?: string;
  /** The default is the open turn, else the last. */
  turn?: string;
};

/** The user switched pawl off, or on again, for this session and its sub-agents. */
export type SwitchEvent = EventBase & {
  type: "switch";
  /** Whether pawl is now on. */
  on: boolean;
};

/** The session closed. A turn that is still open ends as `aborted`. */
export type EndEvent = EventBase & {
  type: "end";
};

/** Something that happened in a session. */
export type Event =
  | StartEvent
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
  | EndEvent;

/** A goal of the harness's. The turns under one goal are one unit of work, and share its end. */
export type Goal = {
  /** The harness's id for it. */
  id: string;
  /** `active`, `paused`, `blocked` or `complete`. */
  phase: string;
};

/** How a job went. */
export type JobResult = {
  /** What went wrong, if anything did. */
  error?: string;
  /** The job's id. */
  id: string;
  /** Tokens sent, if the backend says. */
  inputTokens?: number;
  /** Tokens received, if the backend says. */
  outputTokens?: number;
  /** Settings that hold for this call only. */
  settings?: Settings;
  /** The model's reply, whole or partial. */
  text?: string;
};

/** A loop that nothing stopped. */
export type LoggedLoop = {
  /** The repeated calls, if it is among calls. */
  calls?: number;
  /** The characters from its onset on, if it is in a stream. */
  characters?: number;
  /** The shape of the loop. */
  rule: string;
};

/** A model request that is about to be sent. */
export type ModelRequest = {
  /** The id of a sub-agent, whose prompts are not the user's. */
  agent?: string;
  /** How many times it has already been retried after a cut. */
  attempt?: number;
  /** Its reasoning effort: `off`, `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. */
  effort?: string;
  /** The efforts that the model accepts. Empty means any. */
  efforts?: string[];
  /** The harness's name, such as `claude-code`, or a name of your own. */
  harness: string;
  /** The model's name. It is remembered too. */
  model?: string;
  /**
   * Where the session runs. It stays in its first project, unless between turns it gives a bare `name`. A caller that does not know,
   * such as a proxy, leaves this out.
   */
  project?: Project;
  /** The provider's name. */
  provider?: string;
  /** The role of each message. A message that holds tool results has the role `tool`. */
  roles?: string[];
  /** The harness's id for the session. */
  session: string;
};

/** What is known about a project. The first of `name`, `remote`, `repository` and `folder` decides its identity. */
export type Project = {
  /** The root of the work tree. */
  folder?: string;
  /** A literal name, or the id of a known project. */
  name?: string;
  /** The URL of the remote. */
  remote?: string;
  /** Git's common directory. */
  repository?: string;
};

/** A user's explicit judgement of a turn. */
export type Rating = "positive" | "negative";

/** Where a skill stands. */
export type SkillState = "candidate" | "enabled" | "archived";

/** Where injected text belongs. */
export type Slot = "profile" | "recall" | "hint" | "reminder";

/** One tool call and its result. */
export type Step = {
  /** The shell command, or the arguments as JSON. */
  input?: string;
  /** False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred from the output if absent. */
  ok?: boolean;
  /** The result. */
  output?: string;
  /** The tool's name. */
  tool?: string;
};

/** What a tool does. Without one, pawl guesses from the tool's name. */
export type ToolKind = "shell" | "edit" | "read" | "note" | "wait" | "own" | "other";

/** The `details` of a turn given to `evaluate-turn`. Every field is optional. */
export type TurnDetails = {
  /** When the turn began. The default is `now`. */
  at?: number;
  /** Whether the task came from another agent, and so holds no preference of the user's. */
  delegated?: boolean;
  /** The goal that it worked towards. */
  goal?: Goal;
  /** How many times a loop guard fired. */
  guards?: number;
  /** The harness that ran it. With one, the id alone identifies the turn; without, the id and the task do. */
  harness?: string;
  /** Whether to queue model jobs for it. */
  jobs?: boolean;
  /** The path of the log that holds it. */
  log?: string;
  /** The loops that a scan of its log found. */
  loops?: LoggedLoop[];
  /** The user's rating. */
  rating?: Rating;
  /** The user's next message, which may correct or restate the task. */
  reply?: string;
  /** How many model requests it took. The default is the number of calls. */
  requests?: number;
  /** The harness's id for the session. */
  session?: string;
  /** Whether the user spoke again while it ran. */
  steered?: boolean;
  /** The kinds of the tools that it called. */
  toolKinds?: Record<string, ToolKind>;
};

/** A loop. Positions count the code points of one channel. */
export type Verdict = {
  /** Where it was found. */
  channel?: Channel;
  /** A redacted sample of the repeated text. */
  evidence?: string;
  /** The redacted text just before the onset. */
  lead?: string;
  /** How much had been read when the rule fired. */
  offset?: number;
  /** Where the text began to repeat itself. */
  onset?: number;
  /** The distance between repeats, or 0. */
  period?: number;
  /** One sentence that explains the verdict. */
  reason?: string;
  /** The shape of the loop, such as `cycle`. */
  rule?: string;
};

/** What a host can do. */
export type Worker = {
  /** Whether it can change the library's files. */
  files?: boolean;
  /** Set if that model is a harness's own. Only text that came from that harness is then handed out. */
  harness?: string;
  /** The user's locale. */
  locale?: string;
  /** Whether it holds the lock on `library/.lock`. A lease taken under that lock ends with the lock, not with time. */
  locked?: boolean;
  /** Whether it can call a model. */
  model?: boolean;
  /** Settings that hold for this call only. */
  settings?: Settings;
};

/** What was added or set. */
export type Added = {
  /** Its id. */
  id: string;
  /** What the user should be told, such as that a secret was redacted. */
  warnings?: string[];
};

/** One tool. */
export type AgentTool = {
  /** For the model. */
  description: string;
  /** The JSON Schema of its arguments. */
  inputSchema: Record<string, unknown>;
  /** Its name. Where a harness has one list of names, a host puts `pawl_` before it. */
  name: string;
  /** Whether it goes to `tools.read`. If not, it goes to `tools.write`. */
  readOnly: boolean;
};

/** A whole list. */
export type AgentToolList = {
  /** The items. */
  items: AgentTool[];
};

/** A pass for the next cut or denial. */
export type Allowance = {
  /** When it lapses, or 0 if it was cancelled. */
  until: number;
};

/** Who wrote an experience's text. */
export type Author = "rules" | "model" | "user" | "agent";

/** What experience did to a measure. */
export type Benefit = "better" | "worse" | "none";

/** What a session is told at its start. */
export type BriefText = {
  /** The files that it points to, from the project's root. */
  files: string[];
  /** The profile and the brief, or empty text. */
  text: string;
};

/** A record that `pawl scan` reads. It names no project or session. */
export type BugCase = {
  /** `reasoning`, `text` or `tool`. */
  channel: string;
  /** The entry's id. */
  id: string;
  /** Always `healthy`. */
  label: string;
  /** The model. */
  model: string | null;
  /** Where it fired. */
  offset: number;
  /** Where it took the loop to begin. */
  onset: number;
  /** The period that it found. */
  period: number;
  /** The preset in force. */
  preset: string | null;
  /** What the rule said. */
  reason: string;
  /** The rule that fired. */
  rule: string;
  /** The lead and the evidence. */
  text: string;
  /** The version of pawl. */
  version: string;
};

/** What the tool-call guard makes of a turn. Positions count calls. */
export type CallsVerdict = {
  /** The call, redacted. */
  evidence?: string;
  /** Whether a call would have been denied. Only then are the optional fields there. */
  loop: boolean;
  /** The call that would have been denied. */
  offset?: number;
  /** Where the repeating began. */
  onset?: number;
  /** The calls in one round. */
  period?: number;
  /** One sentence that explains it. */
  reason?: string;
  /** Reminders that came first. */
  reminders: number;
  /** The shape of the loop. */
  rule?: string;
};

/** One day's model calls. */
export type DaySpending = {
  /** Calls. */
  calls: number;
  /** `YYYY-MM-DD`, in UTC. */
  day: string;
  /** Those that failed. */
  failed: number;
  /** Characters sent. */
  inputChars: number;
  /** Tokens sent, as far as the backend said. */
  inputTokens: number;
  /** Characters received. */
  outputChars: number;
  /** Tokens received, as far as the backend said. */
  outputTokens: number;
};

/** One day's work. */
export type DayStats = {
  /** Their mean score. */
  avgScore: number;
  /** Cuts and denials. */
  cuts: number;
  /** `YYYY-MM-DD`, in the request's offset. */
  day: string;
  /** Hints after errors. */
  hints: number;
  /** Turns that were given experience. */
  recalls: number;
  /** Turns. */
  turns: number;
};

/** Something that was derived from a forgotten turn, and goes with it. */
export type Dependant = {
  /**
   * `preference`, `fact`, `draft`, `advice` (the user's, on a pitfall), `pitfall` (one of the machine, which goes in every project),
   * `follow-up` (a later record that loses the task it went on with) or `copy` (the same turn, filed in another project).
   */
  kind: string;
  /** Its text, name or title. */
  text: string;
};

/** An experience after an edit. */
export type EditedExperience = {
  /** What the agent answered, if that was kept. */
  answer: string | null;
  /** When its latest turn began. */
  at: number;
  /** Checks that passed. */
  checks: string[];
  /** Other commands that worked. */
  commands: string[];
  /** How well it has served, from 0 to 1. */
  confidence: number;
  /** `low`, `medium` or `high`. */
  difficulty: string;
  /** Whether its text was replaced, so that the host purges the store's logs. */
  erased: boolean;
  /** The chance that its task was done. */
  estimate: number | null;
  /** The files that mattered, heaviest first. */
  files: TouchedFile[];
  /** Whether it has proved useful. */
  generation: Generation;
  /** The alike experiences that it is recalled with. */
  group: ExperienceGroup | null;
  /** The harness that ran the turn. */
  harness: string | null;
  /** Its id. */
  id: string;
  /** Why it was last recalled. */
  lastReason: string | null;
  /** Who wrote its text. */
  lessonBy: Author;
  /** The log that the turn was read from. */
  log: string | null;
  /** The user's own text. */
  note: string | null;
  /** The errors that the turn met. */
  obstacles: ObstacleItem[];
  /** `turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names. */
  origin: string;
  /** The evidence behind its score and verdict. */
  outcome: TurnOutcome;
  /** The kind of task. */
  pattern: string | null;
  /** Whether it is kept from collection. */
  pinned: boolean;
  /** Its project's id. */
  project: string;
  /** Its project's name. */
  projectName: string;
  /** What a model made of the turn. */
  reflection: ModelLesson | null;
  /** The sentence of the agent's answer that says most. */
  report: string | null;
  /** How smoothly the turn went, if there was one. */
  score: number | null;
  /** The ids of its turns. */
  sources: string[];
  /** What the user asked for. */
  task: string;
  /** What an agent would be told. */
  text: string;
  /** Its task in a line. */
  title: string;
  /** How often it was given to an agent. */
  uses: number;
  /** How it ended. */
  verdict: TurnVerdict;
  /** What the user should be told, such as that a secret was redacted. */
  warnings?: string[];
};

/** Give the model this text, marked as not the user's. */
export type InjectEffect = {
  type: "inject";
  /**
   * The files that the text points to, relative to the project's root. A host that can see the project reports those that are gone
   * with `files-gone`.
   */
  files?: string[];
  /** One line that tells the user what this is, for a host that can show one. */
  notice?: string;
  /** With `files`: that root, if the session has one. The agent may have left it. */
  root?: string;
  /** Where it belongs. */
  slot: Slot;
  /** The text. */
  text: string;
};

/** Do not run the call. */
export type DenyEffect = {
  type: "deny";
  /** Set if the model insists. End the turn too, by the harness's own means. The first time, a `notify` effect says why. */
  endsTurn?: boolean;
  /** The error that the model gets. */
  text: string;
};

/** Cut the stream, keep it out of history, and send the request again. */
export type RetryEffect = {
  type: "retry";
  /** The correction, to be added as a user message. */
  text: string;
};

/** Cut the stream and end the request. */
export type StopEffect = {
  type: "stop";
  /** What to show in place of an answer. */
  text: string;
};

/** Tell the user, and not the model. */
export type NotifyEffect = {
  type: "notify";
  /** The journal entry or preference that it is about. */
  id: string | null;
  /** One line, in the user's language. */
  text: string;
};

/** Jobs are waiting. Call `next-job` without delaying the agent. */
export type WorkEffect = {
  type: "work";
  /** Set if another release indexed this project. Send `store.rebuild` too. */
  rebuild?: boolean;
};

/** Something for the host to do. */
export type Effect = InjectEffect | DenyEffect | RetryEffect | StopEffect | NotifyEffect | WorkEffect;

/** An experience in full. */
export type ExperienceDetails = {
  /** What the agent answered, if that was kept. */
  answer: string | null;
  /** When its latest turn began. */
  at: number;
  /** Checks that passed. */
  checks: string[];
  /** Other commands that worked. */
  commands: string[];
  /** How well it has served, from 0 to 1. */
  confidence: number;
  /** `low`, `medium` or `high`. */
  difficulty: string;
  /** The chance that its task was done. */
  estimate: number | null;
  /** The files that mattered, heaviest first. */
  files: TouchedFile[];
  /** Whether it has proved useful. */
  generation: Generation;
  /** The alike experiences that it is recalled with. */
  group: ExperienceGroup | null;
  /** The harness that ran the turn. */
  harness: string | null;
  /** Its id. */
  id: string;
  /** Why it was last recalled. */
  lastReason: string | null;
  /** Who wrote its text. */
  lessonBy: Author;
  /** The log that the turn was read from. */
  log: string | null;
  /** The user's own text. */
  note: string | null;
  /** The errors that the turn met. */
  obstacles: ObstacleItem[];
  /** `turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names. */
  origin: string;
  /** The evidence behind its score and verdict. */
  outcome: TurnOutcome;
  /** The kind of task. */
  pattern: string | null;
  /** Whether it is kept from collection. */
  pinned: boolean;
  /** Its project's id. */
  project: string;
  /** Its project's name. */
  projectName: string;
  /** What a model made of the turn. */
  reflection: ModelLesson | null;
  /** The sentence of the agent's answer that says most. */
  report: string | null;
  /** How smoothly the turn went, if there was one. */
  score: number | null;
  /** The ids of its turns. */
  sources: string[];
  /** What the user asked for. */
  task: string;
  /** What an agent would be told. */
  text: string;
  /** Its task in a line. */
  title: string;
  /** How often it was given to an agent. */
  uses: number;
  /** How it ended. */
  verdict: TurnVerdict;
};

/** Alike experiences. */
export type ExperienceGroup = {
  /** The group's id. */
  id: string;
  /** A model's lesson for all of them. */
  lesson: string | null;
  /** The experiences' ids. */
  members: string[];
};

/** An experience in a list. */
export type ExperienceItem = {
  /** When its latest turn began. */
  at: number;
  /** How well it has served, from 0 to 1. */
  confidence: number;
  /** `low`, `medium` or `high`. */
  difficulty: string;
  /** The chance that its task was done. */
  estimate: number | null;
  /** Whether it has proved useful. */
  generation: Generation;
  /** The harness that ran the turn. */
  harness: string | null;
  /** Its id. */
  id: string;
  /** Who wrote its text. */
  lessonBy: Author;
  /** `turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names. */
  origin: string;
  /** The kind of task. */
  pattern: string | null;
  /** Whether it is kept from collection. */
  pinned: boolean;
  /** Its project's id. */
  project: string;
  /** Its project's name. */
  projectName: string;
  /** How smoothly the turn went, if there was one. */
  score: number | null;
  /** The ids of its turns. */
  sources: string[];
  /** What an agent would be told. */
  text: string;
  /** Its task in a line. */
  title: string;
  /** How often it was given to an agent. */
  uses: number;
  /** How it ended. */
  verdict: TurnVerdict;
};

/** A part of the experiences, newest first. */
export type ExperiencePage = {
  /** The items. */
  items: ExperienceItem[];
  /** The `cursor` for the next page, or `null` on the last. */
  next: string | null;
  /** How many there are in all. */
  total: number;
};

/** One stored record, as `import` takes it back. */
export type ExportItem = {
  /** The kind of record, such as `experience`. */
  type: string;
  [field: string]: unknown;
};

/** A part of a list. */
export type ExportItemPage = {
  /** The items. */
  items: ExportItem[];
  /** The `cursor` for the next page, or `null` on the last. */
  next: string | null;
};

/** An earlier value of a fact. */
export type FactClaim = {
  /** When it was claimed. */
  at: number;
  /** From 0 to 1. */
  confidence: number;
  /** The experience that it was derived from. */
  experience: string | null;
  /** The value. */
  object: string;
  /** Where it came from. */
  source: string;
};

/** A fact about a project. */
export type FactItem = {
  /** When it was last claimed. */
  at: number;
  /** From 0 to 1. */
  confidence: number;
  /** Values that were superseded or outweighed, oldest first. */
  history: FactClaim[];
  /** Its id. */
  id: string;
  /** Its value. */
  object: string;
  /** Its name, such as `test-command`. */
  predicate: string;
  /** Its project's id. */
  project: string;
  /** Its project's name. */
  projectName: string;
  /** `user-confirmed`, `tool-derived`, `model-inferred`, `merged` or `chat-mention`. */
  source: string;
  /** What it is about, mostly `project`. */
  subject: string;
};

/** A whole list. */
export type FactItemList = {
  /** The items. */
  items: FactItem[];
};

/** An entry that was marked as wrong. */
export type FalseAlarm = {
  /** A redacted case for a bug report. */
  case: BugCase;
  /** The entry's id. */
  id: string;
  /** The project in which its pattern is now spared. */
  projectName: string | null;
};

/** Replace a file by way of a temporary one, making its folders. */
export type WriteFileOp = {
  op: "write";
  /** Whether `text` is base64. */
  base64: boolean;
  /** Whether the file is a program. */
  executable: boolean;
  /** The file. */
  path: string;
  /** Its content. */
  text: string;
};

/** Add text to the end of a file, unless the file already holds that text. */
export type AppendFileOp = {
  op: "append";
  /** The file. */
  path: string;
  /** What to add. */
  text: string;
};

/** Rename a folder, making the target's parent. Do nothing if `from` is missing; fail if both exist. */
export type MoveFileOp = {
  op: "move";
  /** The folder. */
  from: string;
  /** Its new path. */
  to: string;
};

/** Delete a file or folder, if it exists. */
export type RemoveFileOp = {
  op: "remove";
  /** The file or folder. */
  path: string;
};

/** Link a folder into the harnesses' skill folders, or refresh a copy. Leave an entry that is not pawl's. */
export type LinkFileOp = {
  op: "link";
  /** The link's name. */
  name: string;
  /** The folder. */
  path: string;
};

/** Remove pawl's links of this name. Leave an entry that is not pawl's. */
export type UnlinkFileOp = {
  op: "unlink";
  /** The link's name. */
  name: string;
};

/** A change to the library. Paths are relative to it, with `/`, and never lead out of it. */
export type FileOp = WriteFileOp | AppendFileOp | MoveFileOp | RemoveFileOp | LinkFileOp | UnlinkFileOp;

/** One batch of forgetting. */
export type Forgotten = {
  /** What goes with them that the user may miss. */
  also: Dependant[];
  /** Set on the last batch: the host purges the store's logs. */
  erased: boolean;
  /** Records that went. */
  forgotten: number;
  /** Whether to send the command again. */
  more: boolean;
  /** Set on the last batch: file jobs may wait. */
  work: boolean;
};

/** An experience that a search found. */
export type FoundExperience = {
  /** How the agent's answer begins, if the passage is from elsewhere. */
  answer: string | null;
  /** When its latest turn began. */
  at: number;
  /** Whether the match is strong enough for it to be recalled. */
  clearsFloor: boolean;
  /** How well it has served, from 0 to 1. */
  confidence: number;
  /** `low`, `medium` or `high`. */
  difficulty: string;
  /** The chance that its task was done. */
  estimate: number | null;
  /** Whether it has proved useful. */
  generation: Generation;
  /** The harness that ran the turn. */
  harness: string | null;
  /** Its id. */
  id: string;
  /** Who wrote its text. */
  lessonBy: Author;
  /** The log that the turn was read from. */
  log: string | null;
  /** `turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names. */
  origin: string;
  /** Where that stands. */
  part: Part;
  /** The text that matches. */
  passage: string;
  /** The kind of task. */
  pattern: string | null;
  /** Whether it is kept from collection. */
  pinned: boolean;
  /** Its project's id. */
  project: string;
  /** Its project's name. */
  projectName: string;
  /** Why it matches. */
  reason: string;
  /** How smoothly the turn went, if there was one. */
  score: number | null;
  /** The ids of its turns. */
  sources: string[];
  /** What an agent would be told. */
  text: string;
  /** Its task in a line. */
  title: string;
  /** How often it was given to an agent. */
  uses: number;
  /** How it ended. */
  verdict: TurnVerdict;
};

/** A part of a list. */
export type FoundExperiencePage = {
  /** The items. */
  items: FoundExperience[];
  /** The `cursor` for the next page, or `null` on the last. */
  next: string | null;
};

/** Whether an experience has proved useful. */
export type Generation = "young" | "old";

/** Something that pawl put before the agent. */
export type GivenItem = {
  /** Whether it followed an error, and not a prompt. */
  hint: boolean;
  /** The experience's id. */
  id: string;
  /** Why it was chosen. */
  reason: string;
  /** Its text, or `null` if it has been forgotten. */
  text: string | null;
};

/** What the guard did about a loop. */
export type GuardAction = "retried" | "stopped" | "reminded" | "denied" | "watched" | "allowed";

/** When a harness was last heard from. */
export type HarnessStatus = {
  /** Its last turn. */
  lastCapture: number | null;
  /** Its last cut or denial. */
  lastCut: number | null;
  /** Its last session or turn. */
  lastSeen: number | null;
  /** The harness. */
  name: string;
  /** The version of pawl's host in it. */
  version: string | null;
};

/** The comparison of the two arms, over all turns. */
export type Holdout = {
  /** Whether both have them. */
  enough: boolean;
  /** Turns that were given experience. */
  given: number;
  /** Empty until there are enough. */
  measures: HoldoutMeasure[];
  /** Turns that each arm needs. */
  needed: number;
  /** The setting `holdout`. */
  share: number;
  /** Turns from which it was withheld. */
  withheld: number;
};

/** One measure in both arms. The intervals of all measures hold together 95% of the time. */
export type HoldoutMeasure = {
  /** The first less the second. */
  difference: number;
  /** What the interval shows. */
  effect: Benefit;
  /** The mean with experience. */
  given: number;
  /** The upper end. */
  high: number;
  /** The lower end of its interval. */
  low: number;
  /** `failedCalls`, `steps`, `corrections` or `passes`. */
  name: string;
  /** The mean without. */
  withheld: number;
};

/** What became of the items of an import. */
export type Imported = {
  /**
   * A sentence for each change that reaches beyond the new records: a setting, a preference put into effect, a fact replaced, or a
   * secret redacted from the user's own text.
   */
  changes: string[];
  /** Those that were taken. */
  imported: number;
  /** Old entries that a full journal dropped. */
  journalDropped: number;
  /** Those that were wrong. */
  refused: Refusal[];
  /** Those that were already there, or forgotten. */
  skipped: number;
  /** Always true: file jobs may wait. */
  work: boolean;
};

/** One model call, without tools and at the lowest effort. */
export type ModelJob = {
  type: "model";
  /** For `complete-job`. */
  id: string;
  /** The most tokens that the reply may have. */
  maxTokens: number;
  /** For a harness: a cheaper model to use in place of the session's. */
  model: string | null;
  /** A line for the user, given the first time that a harness's model is used. */
  notice: string | null;
  /** The user message. */
  prompt: string;
  /** `reflect`, `merge`, `distil` or `draft`. */
  purpose: string;
  /** The system prompt. */
  system: string;
  /** When to give up. Report any text that came before. */
  timeoutMs: number;
};

/** Changes to the library, to be applied in order. Applying any of them twice must be harmless. */
export type FilesJob = {
  type: "files";
  /** For `complete-job`. */
  id: string;
  /** The changes. */
  ops: FileOp[];
  /** By name, the skills among them that belong or once belonged to a project. */
  places?: Record<string, SkillPlaces>;
};

/** Work for the host. */
export type Job = ModelJob | FilesJob;

/** Why a job failed. */
export type JobFault = {
  /** When it did. */
  at: number;
  /** The redacted error. */
  message: string;
};

/** A model job that waits. */
export type JobItem = {
  /** When it was queued. */
  at: number;
  /** How often it has been handed out. */
  attempts: number;
  /** When it may next be. */
  due: number;
  /** The harness that its text came from. */
  harness: string | null;
  /** Its id. */
  id: string;
  /** Its project's id. */
  project: string;
  /** `reflect`, `merge`, `distil` or `draft`. */
  purpose: string;
};

/** A whole list. */
export type JobItemList = {
  /** The items. */
  items: JobItem[];
};

/** The waiting work. */
export type JobsStatus = {
  /** The most that may be made. */
  cap: number;
  /** Jobs that were dropped from a full queue. */
  dropped: number;
  /** Jobs for which the model gave nothing usable. */
  fallbacks: number;
  /** Changes to the library's files. */
  files: number;
  /** The last job to fail. */
  lastError: JobFault | null;
  /** The end of the pause that failures earned. */
  pausedUntil: number | null;
  /** Model calls made in this UTC day. */
  today: number;
  /** Model jobs for memory. */
  waiting: number;
  /** Stretches of work that wait for a draft. */
  windows: number;
};

/** A journal that was cleared. */
export type JournalCleared = {
  /** Always true: the host purges the store's logs. */
  erased: boolean;
  /** Entries that were deleted. */
  removed: number;
};

/** A cut, reminder or denial. */
export type JournalEntry = {
  /** What was done. */
  action: GuardAction;
  /** When it happened. */
  at: number;
  /** `reasoning`, `text`, `tool`, `calls` or `steps`. */
  channel: string;
  /** Numbers and short texts from the host. */
  details: Record<string, unknown>;
  /** A redacted sample of what was repeated. */
  evidence: string;
  /** The harness. */
  harness: string | null;
  /** Six letters. */
  id: string;
  /** The text just before the onset. */
  lead: string;
  /** The model. */
  model: string | null;
  /** Characters or calls read when the rule fired. */
  offset: number;
  /** Where the repeating began. */
  onset: number;
  /** The distance between repeats, or 0. */
  period: number;
  /** The preset in force. */
  preset: string | null;
  /** The project's id. */
  project: string | null;
  /** Its name. */
  projectName: string | null;
  /** Its provider. */
  provider: string | null;
  /** One sentence that explains it. */
  reason: string;
  /** The shape of the loop. */
  rule: string;
  /** The session's id. */
  session: string | null;
  /** The limits that the preset and the settings gave the rules. */
  thresholds: Record<string, unknown>;
  /** The turn's id. */
  turn: string | null;
  /** Whether the user marked it as a false alarm. */
  wrong: boolean;
};

/** A part of the journal, newest first. */
export type JournalPage = {
  /** The items. */
  items: JournalEntry[];
  /** Those that pass the filters. */
  matched: number;
  /** The `cursor` for the next page, or `null` on the last. */
  next: string | null;
  /** Entries of the project, or of all. */
  total: number;
};

/** The journal, counted. */
export type JournalStats = {
  /** Largest first. */
  byAction: NamedCount[];
  /** Newest first. */
  byDay: NamedCount[];
  /** Largest first. */
  byModel: NamedCount[];
  /** Largest first. */
  byRule: NamedCount[];
  /** Entries. */
  count: number;
  /** The oldest entry's time. */
  earliest: number | null;
  /** The newest entry's time. */
  latest: number | null;
  /** Those marked as false alarms. */
  wrong: number;
};

/** A past change to the library. */
export type LedgerEntry = {
  /** Its kind, such as `enable`. */
  action: string;
  /** When it was made. */
  at: number;
  /** Its number. */
  id: string;
  /** The skill or file. */
  name: string;
  /** What was done. */
  summary: string;
  /** Whether it can be taken back. */
  undoable: boolean;
  /** Whether it has been. */
  undone: boolean;
};

/** A part of a list. */
export type LedgerEntryPage = {
  /** The items. */
  items: LedgerEntry[];
  /** The `cursor` for the next page, or `null` on the last. */
  next: string | null;
};

/** A change to the library. The host then does its `files` jobs. */
export type LibraryChange = {
  /** Its kind, unless nothing changed. */
  action?: string;
  /** The change to the files. */
  diff: string;
  /** Its entry in the ledger. */
  id: string;
  /** The skill or file, unless nothing changed. */
  name?: string;
  /** What was done. */
  summary: string;
  /** What the user should look at. */
  warnings: string[];
  /** Always true. */
  work: boolean;
};

/** How far the host has read its logs. */
export type LogMarks = {
  /** It changes with the settings that decide what is learned. A log that was read under another may hold more now. */
  basis: string;
  /** Each log's name and mark. */
  marks: Record<string, unknown>;
};

/** One batch of a merge. */
export type Merged = {
  /** On the last batch, the name of the project that is kept. */
  into?: string;
  /** Whether to send the command again. */
  more: boolean;
  /** Experiences that were moved. */
  moved: number;
  /** On the last batch, the facts and settings for which the two had different values. */
  warnings?: string[];
};

/** A model's lesson. */
export type ModelLesson = {
  /** The lesson that is recalled. */
  reusableLesson: string;
  /** What did not. */
  whatFailed: string;
  /** What to do another time. */
  whatToTryDifferently: string;
  /** What worked. */
  whatWorked: string;
};

/** A row of a count. */
export type NamedCount = {
  /** How many there are. */
  count: number;
  /** What was counted. */
  name: string;
};

/** An error that a turn met. */
export type ObstacleItem = {
  /** The call that failed. */
  call: string;
  /** The line that says what went wrong. */
  error: string;
  /** What got past it. */
  fix: string | null;
  /** The hashes by which the error is known again. */
  keys: string[];
  /** How surely the fix was the cause, from 1 to 4. */
  rank: number;
  /** Why what got past it is not recommended. */
  withheld: string | null;
};

/** What would spare the user a request. */
export type Offer = "preference" | "skill";

/** A part of a turn or a lesson. */
export type Part = "answer" | "lesson" | "error" | "prompt" | "files" | "commands";

/** A stretch of work that may hold a skill. */
export type PendingDraft = {
  /** When it was queued. */
  at: number;
  /** The `window` for `skills.draft`. */
  id: string;
  /** Its trace. */
  prompt: string;
  /** Whether that is more than one. */
  recurring: boolean;
  /** In how many sessions its fix or procedure came up. */
  sessions: number;
};

/** Work that waits to be drafted. */
export type PendingDrafts = {
  /** How to draft a skill from one. */
  instructions: string;
  /** The stretches of work. */
  items: PendingDraft[];
};

/** An error that has returned in separate sessions. */
export type PitfallItem = {
  /** When it was last met, in Unix milliseconds. */
  at: number;
  /** A call that failed with it. */
  call: string;
  /** The line that says what went wrong. */
  error: string;
  /** The user's own advice, else what worked, if that is known. */
  fix: string | null;
  /** Its id. */
  id: string;
  /** Its project's id. One that belongs to the machine has none. */
  project: string | null;
  /** That project's name. */
  projectName: string | null;
  /** The sessions that met it, counted up to twelve. */
  sessions: number;
};

/** A whole list. */
export type PitfallItemList = {
  /** The items. */
  items: PitfallItem[];
};

/** What has become of a pitfall. */
export type PitfallState = "unwarned" | "warned" | "stopped" | "continues" | "gone";

/** How to send and watch a model request. */
export type Plan = {
  /** A lower effort to use. */
  effort: string | null;
  /** Set if a denial has ended the turn. A host that could not end it then gives this as the answer, and sends no request. */
  ended?: string;
  /**
   * Set if the user keeps streams from being cut in some project or for some model. Note it outside the store, and watch nothing while
   * the store cannot be read.
   */
  isHeldBack?: boolean;
  /** Another model to use. */
  model: string | null;
  /** Why that model was chosen. */
  reason: string | null;
  /** Drop the reasoning of the messages before this index. */
  stripBefore: number | null;
  /** The settings for `watch.open`, or `null` if the stream is not to be watched. */
  watch: Settings | null;
};

/** A lasting wish of the user's. */
export type PreferenceItem = {
  /** Whether it reaches the agent. If not, it waits for approval. */
  active: boolean;
  /** When it was stated. */
  at: number;
  /** Its id. */
  id: string;
  /** The id of the project that it holds in. Without one it holds in all. */
  project: string | null;
  /** That project's name. */
  projectName: string | null;
  /** `stated`, `overheard`, `distilled`, `drafted`, `user` or `import`. */
  source: string;
  /** The wish. */
  text: string;
};

/** A whole list. */
export type PreferenceItemList = {
  /** The items. */
  items: PreferenceItem[];
};

/** One batch of longer work. */
export type Progress = {
  /** Whether to let other writers in, and send the command again. */
  more: boolean;
};

/** A project in a list. */
export type ProjectItem = {
  /** Whether nothing is recorded for it. */
  excluded: boolean;
  /** Experiences that it holds. */
  experiences: number;
  /** Its root on this machine, as last seen. */
  folder: string | null;
  /** Its id. */
  id: string;
  /** Its name with as much before it as tells it from every other project, such as `work/api`. */
  label: string;
  /** When a turn was last learned. */
  lastCapture: number | null;
  /** When its latest turn began. */
  lastTurn: number | null;
  /** Its name. */
  name: string;
  /** What its id was derived from, such as `remote:host/team/shop`. */
  origin: string;
  /** The id of the project that it seems to have been split from, and could be merged into. */
  partOf: string | null;
  /** Turns in its log. */
  turns: number;
};

/** A whole list. */
export type ProjectItemList = {
  /** The items. */
  items: ProjectItem[];
};

/** A project's id and name. */
export type ProjectName = {
  /** Its id. */
  id: string;
  /** Its name. */
  name: string;
};

/** A whole list. */
export type ProjectNameList = {
  /** The items. */
  items: ProjectName[];
};

/** A redacted text. */
export type Redacted = {
  /** The text. */
  text: string;
};

/** One batch of `store.redact`. */
export type Redaction = {
  /** Set on the last batch: the host purges the store's logs. */
  erased: boolean;
  /** The `cursor` for the next batch, or `null` after the last. */
  next: string | null;
  /** Records that lost a secret. */
  redacted: number;
};

/** An item that an import refused. */
export type Refusal = {
  /** Its place among the request's items. */
  index: number;
  /** What is wrong with it. */
  reason: string;
};

/** What an event will come to. */
export type Rehearsal = {
  /** What to do now. */
  effects: Effect[];
  /** The event without its secrets, to be given to `handle` later, or `null` if it changes nothing. Handling it twice does no harm. */
  keep: Record<string, unknown> | null;
};

/** What the turns of a period show. In each row `project` is the project's name. */
export type Report = {
  /** What the user asked for in most sessions. */
  asks: ReportedAsk[];
  /** How each project is tested, linted and built today. */
  commands: ReportedCommand[];
  /** The files that most sessions edited. */
  files: ReportedFile[];
  /** One row for each project that had loops. */
  loops: ReportedLoops[];
  /** Costliest first. */
  pitfalls: ReportedPitfall[];
  /** The projects that have turns in the period, the busiest first. */
  projects: ReportedProject[];
};

/** Something that the user keeps asking for. */
export type ReportedAsk = {
  /** The id of a turn that had it. */
  id: string;
  /** What would spare it. */
  offer: Offer;
  /** The project's name. */
  project: string;
  /** Its id. */
  projectId: string;
  /** The sessions that had it. */
  sessions: number;
  /** The user's words. */
  text: string;
};

/** A command that has worked. */
export type ReportedCommand = {
  /** The command. */
  command: string;
  /** What it is for, such as `test` or `build`. */
  goal: string;
  /** For `share`. */
  id: string;
  /** The project's name. */
  project: string;
  /** Its id. */
  projectId: string;
};

/** A file that work returns to. */
export type ReportedFile = {
  /** From the project's root. */
  path: string;
  /** The project's name. */
  project: string;
  /** Its id. */
  projectId: string;
  /** The sessions that edited it. */
  sessions: number;
};

/** A project's loops, from the journal and from learned logs. False alarms are left out. */
export type ReportedLoops = {
  /** Largest first. */
  byRule: NamedCount[];
  /** The calls that were repeats. */
  calls: number;
  /** The characters that models wrote while repeating themselves. */
  characters: number;
  /** The loops. */
  count: number;
  /** The project's name. */
  project: string;
  /** Its id. */
  projectId: string;
  /** Those that pawl cut or denied. */
  stopped: number;
};

/** An error that has returned in separate sessions. */
export type ReportedPitfall = {
  /** When it was last met. */
  at: number;
  /** A call that failed with it. */
  call: string;
  /** The calls that failed with it. */
  calls: number;
  /** Whether `fix` is the user's. */
  edited: boolean;
  /** The line that says what went wrong. */
  error: string;
  /** The user's own advice, else what worked, if that is known. */
  fix: string | null;
  /** The pitfall's id. One that belongs to the machine has the same id in every project. */
  id: string;
  /** Those of them that met it. */
  metSince: number;
  /** The project's name. */
  project: string;
  /** Its id. */
  projectId: string;
  /** The sessions that met it. */
  sessions: number;
  /** The project's sessions since then. */
  sessionsSince: number;
  /** What has become of it. */
  state: PitfallState;
  /** When a session was first warned of it. */
  warnedAt: number | null;
};

/** The work on a project. */
export type ReportedProject = {
  /** When the first of those turns began. */
  first: number;
  /** When the last did. */
  last: number;
  /** What its last session was about. */
  lastTitle: string | null;
  /** Its name. */
  project: string;
  /** Its id. */
  projectId: string;
  /** Its sessions. */
  sessions: number;
  /** Its turns. */
  turns: number;
  /** What that session left undone. */
  undone: string | null;
};

/** A session's last turn. */
export type SessionStatus = {
  /** The lines of the profile and the brief that the session was given at its start. */
  brief: string[];
  /** The last `cursor` that the host sent. */
  cursor: unknown;
  /** What the turn was given. */
  given: GivenItem[];
  /** What the guard did in the turn, oldest first. */
  guards: JournalEntry[];
  /** Whether pawl is on in the session. */
  on: boolean;
  /** Whether the turn is still running. */
  open: boolean;
  /** Its project. */
  project: ProjectName;
  /** The turn's id. */
  turn: string | null;
  /** Whether it fell into the holdout. */
  withheld: boolean;
};

/** One setting. */
export type SettingItem = {
  /** Its name in a tool that pawl replaces, or empty. */
  alias: string;
  /** The choices. */
  choices?: string[];
  /** Its default. */
  default: unknown;
  /** What it does. */
  description: string;
  /** The same in Chinese. */
  descriptionZh: string;
  /** Its name. */
  key: string;
  /** The greatest integer, or the most characters. */
  max?: number;
  /** The least integer. */
  min?: number;
  /** The values that it takes, in words. */
  range: string;
  /** Where that comes from. */
  source: SettingSource;
  /** The kind of its values. */
  type: SettingType;
  /** The value in force. */
  value: unknown;
};

/** The settings in force, and the overrides that exist. */
export type SettingList = {
  /** The settings. */
  items: SettingItem[];
  /** What is set for models, by a part of their name. */
  models: Record<string, Record<string, unknown>>;
  /** What is set for projects, by their id. */
  projects: Record<string, Record<string, unknown>>;
};

/** Where a value comes from, weakest first. */
export type SettingSource = "default" | "user" | "model" | "project";

/** The kind of a setting's values. */
export type SettingType = "flag" | "integer" | "share" | "choice" | "text";

/** Settings that were changed. */
export type SettingsApplied = {
  /** Their own names and checked values. */
  values: Record<string, unknown>;
  /** What the user should be told, such as that a secret was redacted. */
  warnings?: string[];
};

/** Something that can be written into the repository. */
export type Shareable = {
  /** Its id. */
  id: string;
  /** `pitfall`, `command` or `preference`. */
  kind: string;
  /** Whether it is about the user's machine or all their projects, and so is shared only if named. */
  personal: boolean;
  /** Whether the file has it already. */
  shared: boolean;
  /** The line that would be written. */
  text: string;
};

/** A file of the repository with what was picked. */
export type Shared = {
  /** The change to it, or empty text if there is none. */
  diff: string;
  /** All that could be picked. */
  items: Shareable[];
  /** The whole file, for the host to write. */
  text: string;
  /** A hash of the file before and after, by which a host knows that it writes what the user saw. */
  version: string;
};

/** A skill in full. */
export type SkillDetails = {
  /** When pawl first saw it. */
  at: number;
  /** The length of its text. */
  chars: number;
  /** Its description. */
  description: string;
  /** Its text against the most similar enabled skill, or against nothing. */
  diff: string;
  /** Why its last uses went badly. */
  failReasons: string[];
  /** Uses that went badly. */
  failures: number;
  /** When one last did. */
  lastUsed: number | null;
  /** Its name. */
  name: string;
  /** Its file, within the library. */
  path: string;
  /** What stops it from being enabled. */
  problems: string[];
  /** The name of the project that it belongs to or, as a candidate, would. Without one it is global. */
  project: string | null;
  /** Whether its work came up in several sessions. */
  recurring: boolean;
  /** The roots of that project's work trees, in which it is linked. */
  roots: string[];
  /** Enabled skills that resemble it. */
  similar: string[];
  /** Where it stands. */
  state: SkillState;
  /** Uses that went well. */
  successes: number;
  /** That file's text. */
  text: string;
  /** The turns behind its draft. */
  turns: string[];
  /** Sessions that used it. */
  uses: number;
  /** A hash of the text, for `skills.edit` and `skills.merge`. */
  version: string;
  /** What to look at before enabling it. */
  warnings: string[];
};

/** How an enabled skill is doing. */
export type SkillHealth = {
  /** What to do about it. */
  advice: string;
  /** Why its last uses went badly. */
  failReasons: string[];
  /** Uses that went badly. */
  failures: number;
  /** Days since it was used or enabled. */
  idleDays: number;
  /** Its name. */
  name: string;
  /** From 0 to 100, by freshness, use and reliability. */
  score: number;
  /** Uses that went well. */
  successes: number;
  /** The judgement. */
  tier: SkillTier;
  /** Sessions that used it. */
  uses: number;
};

/** A skill or a candidate in a list. */
export type SkillItem = {
  /** When pawl first saw it. */
  at: number;
  /** The length of its text. */
  chars: number;
  /** Its description. */
  description: string;
  /** Uses that went badly. */
  failures: number;
  /** When one last did. */
  lastUsed: number | null;
  /** Its name. */
  name: string;
  /** What stops it from being enabled. */
  problems: string[];
  /** The name of the project that it belongs to or, as a candidate, would. Without one it is global. */
  project: string | null;
  /** Whether its work came up in several sessions. */
  recurring: boolean;
  /** The roots of that project's work trees, in which it is linked. */
  roots: string[];
  /** Where it stands. */
  state: SkillState;
  /** Uses that went well. */
  successes: number;
  /** Sessions that used it. */
  uses: number;
};

/** A whole list. */
export type SkillItemList = {
  /** The items. */
  items: SkillItem[];
};

/** Where a project's skill is linked. */
export type SkillPlaces = {
  /** Whether `link` then links it in those of the roots that exist, and not in the user's folders. */
  local: boolean;
  /** The roots of work trees. `link` and `unlink` first remove pawl's links from these, as from the user's folders. */
  roots: string[];
};

/** A judgement of a skill. */
export type SkillTier = "problem" | "idle" | "good" | "ok";

/** The enabled skills, judged. */
export type SkillsHealth = {
  /** How many there are. */
  enabled: number;
  /** The skills. */
  items: SkillHealth[];
  /** The most that is advised. */
  limit: number;
};

/** Totals, recent days, spending and the measured benefit. */
export type Stats = {
  /** Their mean score. */
  avgScore: number;
  /** Those deleted for space, or for being of no use. */
  collected: number;
  /** The days of the period, oldest first. Quiet ones are left out. */
  days: DayStats[];
  /** When the first turn began, in the period or not. */
  firstTurn: number | null;
  /** Those from hard turns. */
  highDifficultyCount: number;
  /** Turns that were given experience against those that were not. */
  holdout: Holdout;
  /** When the last did. */
  lastTurn: number | null;
  /** Those in a group. */
  mergedCount: number;
  /** Those with a lesson from a model. */
  modelLessons: number;
  /** Those rated bad. */
  negativeCount: number;
  /** Those that have. */
  oldGenCount: number;
  /** Those rated good. */
  positiveCount: number;
  /** Model calls by UTC day. */
  spending: DaySpending[];
  /** Experiences. */
  total: number;
  /** Turns in the period. */
  turns: number;
  /** How they ended. */
  verdicts: VerdictCounts;
  /** Those with a fix or a lesson. */
  withLessons: number;
  /** Those that have not yet proved useful. */
  youngGenCount: number;
};

/** What is switched on, and what waits. */
export type Status = {
  /** When the pass that `allow` gave lapses, if it is unused. */
  allowedUntil: number | null;
  /** Drafts that wait for review. */
  candidates: number;
  /** The parts that are in force. */
  enabled: Switches;
  /** The store format that this component writes. */
  format: number;
  /** Each harness that has called. */
  harnesses: HarnessStatus[];
  /** The waiting work, and what it has cost today. */
  jobs: JobsStatus;
  /** When a turn was last learned. */
  lastCapture: number | null;
  /** Whether `store.rebuild` has work to do. */
  needsRebuild: boolean;
  /** Preferences that wait for approval, in the request's project or in any. */
  pendingPreferences: number;
};

/** What a check of one project found. */
export type StoreCheck = {
  /** The experiences that were read. */
  checked: number;
  /** What `store.repair` would mend. */
  problems: string[];
  /** Its id. */
  project: string;
};

/** The three parts of pawl. */
export type Switches = {
  /** Whether loops are watched for. */
  guard: boolean;
  /** Whether turns are learned and recalled. */
  memory: boolean;
  /** Whether skills are drafted and counted. */
  skills: boolean;
};

/** What a report of the library showed. */
export type Synced = {
  /** Whether anything differed from the last report. */
  changed: boolean;
  /** Whether file jobs wait. */
  work: boolean;
};

/** Today's work that no summary has covered. */
export type Today = {
  /** `YYYY-MM-DD`. */
  day: string;
  /** The summary. */
  text: string;
  /** The turns that it covers. */
  turns: number;
};

/** What the agent's tool answers. */
export type ToolAnswer = {
  /** For the model, as it is. */
  text: string;
};

/** A file of a turn. */
export type TouchedFile = {
  /** Whether it was edited, and not only read. */
  edited: boolean;
  /** Its path. */
  path: string;
  /** How much the turn was about it, from 0 to 1. */
  weight: number;
};

/** The evidence of how a turn went. */
export type TurnOutcome = {
  /** Tool calls. */
  calls: number;
  /** Whether that message said that it was wrong. */
  corrected: boolean;
  /** How a model says that the user corrected it: `revert`, `redo`, `correction` or `interrupt`. */
  correction: string | null;
  /** Whether it edited a file. */
  edited: boolean;
  /** How the harness says that it ended. */
  end: string | null;
  /** Those that failed. */
  failed: number;
  /** The phase of its goal. */
  goal: string | null;
  /** Cuts, reminders and denials. */
  guards: number;
  /** The score of an imported record, whose evidence is lost. */
  importedScore: number | null;
  /** Whether a model says that its task was done. */
  judged: boolean | null;
  /** Whether its last check passed, if it ran one. */
  lastCheck: boolean | null;
  /** The user's rating. */
  rating: Rating | null;
  /** Whether the user's next message asked for the same thing. */
  restated: boolean;
  /** Whether the user spoke again while it ran. */
  steered: boolean;
  /** Model requests. */
  steps: number;
  /** Whether the project's tests passed when last run, and no edit followed. */
  verified: boolean;
};

/** Whether a turn did what was asked, as far as the evidence shows. */
export type TurnVerdict = "pass" | "fail" | "unknown";

/** Turns by verdict. */
export type VerdictCounts = {
  /** Those that failed. */
  fail: number;
  /** Those that passed. */
  pass: number;
  /** The others. */
  unknown: number;
};

/** What any console request may carry. */
export type RequestBase = {
  /**
   * Keeps what looks like a secret in the user's own text. Without it that is redacted, with a warning in the answer. Ask the user
   * first: `redact` with `typed` shows what would go.
   */
  asTyped?: boolean;
  /** For a list: the `next` of the page before. */
  cursor?: string;
  /** For a list: the most items in a page. The default is 50, and the most 1,000. */
  limit?: number;
  /** The project that it is about. Without one, lists and totals cover every project. */
  project?: Project;
  /** Settings that hold for this call only. */
  settings?: Settings;
  /** The user's offset from UTC in minutes, east positive, for what is counted by day. */
  utcOffset?: number;
};

/** What is switched on, when each harness last called, and what waits. */
export type StatusRequest = RequestBase & {
  op: "status";
};

/** Totals, recent days, spending and the measured benefit. */
export type StatsRequest = RequestBase & {
  op: "stats";
  /** How far back turns, days and spending go. The default is 30. The holdout uses all turns. */
  days?: number;
};

/** What keeps going wrong, how the work is checked, and what the user keeps asking for. Without a span of time it covers all turns. */
export type ReportRequest = RequestBase & {
  op: "report";
  /** Only turns before this time. */
  before?: number;
  /** Only turns from this time on. */
  since?: number;
};

/** What the next session in the request's project will be told at its start. */
export type BriefRequest = RequestBase & {
  op: "brief";
  /** Files of an earlier answer that no longer exist. */
  gone?: string[];
  /** The session's harness. */
  harness: string;
  /** As in the event `start`. */
  instructions?: string;
};

/**
 * A file of the request's project as it would be with pitfalls, commands and preferences in pawl's block, or with a skill. The host
 * writes it.
 */
export type ShareRequest = RequestBase & {
  op: "share";
  /** The user's home folder, which is never written. */
  home?: string;
  /** What to add to the block. The default is all that is not personal. */
  ids?: string[];
  /** The file's path from the project's root, for the diff. */
  path: string;
  /** An enabled skill, whose `SKILL.md` the file is to be. */
  skill?: string;
  /** Its text exactly as it is now, or empty text if it does not exist. */
  text?: string;
};

/** The agent's tools. */
export type ToolsListRequest = RequestBase & {
  op: "tools.list";
};

/** Runs one of the agent's tools that only read, in the request's project. */
export type ToolsReadRequest = RequestBase & {
  op: "tools.read";
  /** What the model gave it. */
  arguments?: Record<string, unknown>;
  /** The caller's harness, if it is known. */
  harness?: string;
  /** The tool. */
  name: string;
  /** Its session. The default is the one that last took a prompt in the project. */
  session?: string;
};

/** What a session's last turn was given. Without a session, it is about the project's last turn. */
export type SessionStatusRequest = RequestBase & {
  op: "session.status";
  /** A sub-agent's id. */
  agent?: string;
  /** The session's kept events, oldest first. The answer is as it will be once they are handled. */
  earlier?: Record<string, unknown>[];
  /** The session's harness. */
  harness?: string;
  /** Its id. */
  session?: string;
};

/**
 * What `handle` would answer, for when another process holds the write lock. The host carries out the effects, keeps the answer's
 * `keep`, and gives that to `handle` later.
 */
export type SessionRehearseRequest = RequestBase & {
  op: "session.rehearse";
  /** The session's kept events, oldest first. */
  earlier?: Record<string, unknown>[];
  /** An `Event`. */
  event: Record<string, unknown>;
  /** A name for it that no other event of the session has. */
  id: string;
  /** The fields of a `library.sync` that met the lock too. */
  library?: Record<string, unknown>;
};

/** The journal, newest first. */
export type JournalListRequest = RequestBase & {
  op: "journal.list";
  /** Only this action. */
  action?: string;
  /** Whether `model` is the whole name. */
  exactModel?: boolean;
  /** Only models whose name holds this. */
  model?: string;
  /** Only this rule. */
  rule?: string;
  /** Only this session. */
  session?: string;
  /** Only from this time on. */
  since?: number;
};

/** The journal, counted by rule, model, action and day. */
export type JournalStatsRequest = RequestBase & {
  op: "journal.stats";
};

/** The settings, with the values in force. */
export type SettingsListRequest = RequestBase & {
  op: "settings.list";
  /** Only this setting. */
  key?: string;
  /** The values in force for this model. */
  model?: string;
};

/** The experiences, newest first. */
export type MemoryListRequest = RequestBase & {
  op: "memory.list";
};

/** The turns and lessons that hold some words, an error, a file's name or an id, best first. */
export type MemorySearchRequest = RequestBase & {
  op: "memory.search";
  /** Words to look for. */
  text: string;
};

/** One experience, or a turn that a search found, in full. */
export type MemoryShowRequest = RequestBase & {
  op: "memory.show";
  /** The id, or four or more of its first digits. */
  id: string;
};

/** The preferences, newest first. */
export type PreferencesListRequest = RequestBase & {
  op: "preferences.list";
};

/** The errors that sessions are warned of, the most often met first. `memory.forget` dismisses one. */
export type PitfallsListRequest = RequestBase & {
  op: "pitfalls.list";
};

/** The facts, last updated first. */
export type FactsListRequest = RequestBase & {
  op: "facts.list";
  /** Only facts that hold this text. */
  text?: string;
};

/** The projects, by name. */
export type ProjectsListRequest = RequestBase & {
  op: "projects.list";
};

/** The model jobs that wait. */
export type JobsListRequest = RequestBase & {
  op: "jobs.list";
};

/** The marks that `logs.mark` has left. */
export type LogsMarksRequest = RequestBase & {
  op: "logs.marks";
};

/**
 * A list of all that is stored, as items for `import`. The library's files are not in it: the host adds each memory file and log as
 * `{type: "file", path, text}`, and each skill as `{type: "skill", state, name, files: [{path, text, base64?, executable?}]}`, with
 * their text redacted.
 */
export type ExportRequest = RequestBase & {
  op: "export";
  /** Only the experiences of this kind of task, such as `bugfix`, with their projects. */
  pattern?: string;
};

/** Removes the secrets from a text. */
export type RedactRequest = RequestBase & {
  op: "redact";
  /** The name of the library's file that it is from, which is then read as typed. A script loses only what is unmistakably a secret. */
  path?: string;
  /** Any text. */
  text: string;
  /** Whether a person wrote it for pawl. A plain word after a label, as in `password: press Enter`, then stays. */
  typed?: boolean;
};

/** Runs the tool-call guard over a turn. It uses only the request's `settings`. */
export type CallsScanRequest = RequestBase & {
  op: "calls.scan";
  /** The calls in order. */
  steps: Step[];
  /** The kinds of their tools. */
  toolKinds?: Record<string, ToolKind>;
};

/** The skills. Candidates come first, with those that recur across sessions at their head. */
export type SkillsListRequest = RequestBase & {
  op: "skills.list";
};

/** One skill in full. */
export type SkillsShowRequest = RequestBase & {
  op: "skills.show";
  /** Compare with this skill instead. */
  against?: string;
  /** The skill. */
  name: string;
  /** Its shelf, where two have its name. The default is the enabled one. */
  state?: SkillState;
};

/** The enabled skills, judged by their use. */
export type SkillsHealthRequest = RequestBase & {
  op: "skills.health";
};

/** The changes to the library, newest first. */
export type SkillsLogRequest = RequestBase & {
  op: "skills.log";
};

/** Work that waits to be drafted. */
export type SkillsPendingRequest = RequestBase & {
  op: "skills.pending";
};

/** Today's work that no summary has covered. */
export type SkillsTodayRequest = RequestBase & {
  op: "skills.today";
};

/** Checks one project's records against its index. */
export type StoreCheckRequest = RequestBase & {
  op: "store.check";
};

/** What a command would answer, with nothing changed. */
export type PreviewRequest = RequestBase & {
  op: "preview";
  /** A `Command`, with its `op`. The fields that any request may carry go beside `command`, not in it. */
  command: Record<string, unknown>;
};

/** Changes settings, all or none, for the request's project, a model or the user. */
export type SettingsSetRequest = RequestBase & {
  op: "settings.set";
  /** For models whose name holds this. */
  model?: string;
  /** Names and values. `null` restores the default. */
  values: Record<string, unknown>;
  /** The values in force that the user saw. If one has changed since, the command fails as `changed`. */
  was?: Record<string, unknown>;
};

/** Lets the next cut or denial through, if it comes within a day. */
export type AllowRequest = RequestBase & {
  op: "allow";
  /** Take back a pass that has not been used. */
  cancel?: boolean;
};

/** Marks a false alarm, and spares its pattern in its project. */
export type JournalWrongRequest = RequestBase & {
  op: "journal.wrong";
  /** An entry's id, or `last`. */
  id: string;
  /** Take the mark back, so that the pattern fires again. */
  undo?: boolean;
};

/** Deletes the journal's entries of the request's project, or all of them. */
export type JournalClearRequest = RequestBase & {
  op: "journal.clear";
};

/** Adds the user's own lesson to the request's project or, without one, to all. */
export type MemoryAddRequest = RequestBase & {
  op: "memory.add";
  /** The lesson. */
  text: string;
};

/** Changes an experience. */
export type MemoryEditRequest = RequestBase & {
  op: "memory.edit";
  /** The experience. */
  id: string;
  /** Whether to keep it from collection and rank it higher. */
  pinned?: boolean;
  /** A rating of its turn, which replaces any earlier one. */
  rating?: Rating;
  /** The user's own text, to be recalled in place of pawl's. Empty text restores pawl's. */
  text?: string;
  /** The `note` that the user saw, or empty text if there was none. If it has changed since, the command fails as `changed`. */
  was?: string;
};

/** Forgets for good. Its `preview` says what else will go. Give `ids`, `all`, or a span of time. */
export type MemoryForgetRequest = RequestBase & {
  op: "memory.forget";
  /** Everything of the request's project, or of every project. */
  all?: boolean;
  /** What was learned before this time. */
  before?: number;
  /** Ids of experiences, turns, preferences, pitfalls or facts. */
  ids?: string[];
  /** What was learned from this time on. */
  since?: number;
};

/** Brings projects down to their caps. */
export type MemoryCollectRequest = RequestBase & {
  op: "memory.collect";
};

/** Adds a preference for the request's project or, without one, for all. */
export type PreferencesAddRequest = RequestBase & {
  op: "preferences.add";
  /** The id of a preference whose place it takes. */
  replaces?: string;
  /** The preference. */
  text: string;
};

/** Puts a waiting preference into effect. */
export type PreferencesApproveRequest = RequestBase & {
  op: "preferences.approve";
  /** The preference. */
  id: string;
};

/** Puts the user's own advice in place of a pitfall's fix. */
export type PitfallsEditRequest = RequestBase & {
  op: "pitfalls.edit";
  /** The pitfall. */
  id: string;
  /** The advice. Empty text restores pawl's. */
  text: string;
  /** The user's advice as they saw it, or empty text if there was none. If it has changed since, the command fails as `changed`. */
  was?: string;
};

/** Runs one of the agent's tools that write, in the request's project. */
export type ToolsWriteRequest = RequestBase & {
  op: "tools.write";
  /** What the model gave it. */
  arguments?: Record<string, unknown>;
  /** The caller's harness, if it is known. */
  harness?: string;
  /** The tool. */
  name: string;
  /** Its session. The default is the one that last took a prompt in the project. */
  session?: string;
};

/** Ends the pause that a backend's failures earned. A host sends this when the user has chosen another. */
export type JobsResumeRequest = RequestBase & {
  op: "jobs.resume";
};

/** Notes how far the host has read its logs. Marks are not exported, and `store.repair` drops them. */
export type LogsMarkRequest = RequestBase & {
  op: "logs.mark";
  /** For each log a name of up to 64 letters and digits, such as a hash of its path, and any JSON. `null` removes a mark. */
  marks: Record<string, unknown>;
};

/** Sets a fact of the request's project, as confirmed by the user. */
export type FactsSetRequest = RequestBase & {
  op: "facts.set";
  /** Its value. */
  object: string;
  /** Such as `test-command`. */
  predicate: string;
};

/**
 * Makes places known before their turns are learned, so that each finds its project whatever the order. The answer names the project
 * of each.
 */
export type ProjectsEnterRequest = RequestBase & {
  op: "projects.enter";
  /** At most 10,000 places. */
  places: Project[];
};

/** Renames the request's project. The new name can then be used to name it. */
export type ProjectsRenameRequest = RequestBase & {
  op: "projects.rename";
  /** The new name. */
  name: string;
};

/** Moves all that the request's project holds into another, for which it then stands. */
export type ProjectsMergeRequest = RequestBase & {
  op: "projects.merge";
  /** The other project. */
  into: Project;
};

/**
 * Imports pawl's export, or the journal lines, settings and experiences of the tools that pawl replaces. Items that name no project
 * go to the request's. A `preferences.md` is `{type: "preferences-file", text}`, and a file of Claude Code's memory is `{type:
 * "agent-memory", harness, text, at}`.
 */
export type ImportRequest = RequestBase & {
  op: "import";
  /** At most 1,000 items. */
  items: unknown[];
};

/** Rebuilds what is derived from the records of the request's project, a batch at a time. */
export type StoreRepairRequest = RequestBase & {
  op: "store.repair";
};

/** Applies today's rules for secrets to a batch of what is stored. Send the answer's `next` as the `cursor`, until it is `null`. */
export type StoreRedactRequest = RequestBase & {
  op: "store.redact";
};

/**
 * Brings the records that another release indexed under this one's rules, a batch at a time, in the request's project or in all.
 * Recall goes on meanwhile. Back the store up first, and never make an agent wait for it.
 */
export type StoreRebuildRequest = RequestBase & {
  op: "store.rebuild";
};

/** Tells the component what the library holds. It is put off while file jobs wait. */
export type LibrarySyncRequest = RequestBase & {
  op: "library.sync";
  /** Text by path. */
  files: Record<string, string>;
  /** Names in the harnesses' skill folders that are not pawl's. */
  foreign?: string[];
  /** The paths of files that are not UTF-8 text. They are neither read nor written. */
  unreadable?: string[];
};

/** Creates the memory files that are missing, and writes and links the review skill. */
export type LibrarySetupRequest = RequestBase & {
  op: "library.setup";
  /** How the agent is to run pawl, quoted for a shell. */
  command: string;
};

/** Enables a candidate, in the project that it came from. */
export type SkillsEnableRequest = RequestBase & {
  op: "skills.enable";
  /** Enable it in every project. With this, the skill may be one that is enabled already. */
  global?: boolean;
  /** The candidate. */
  name: string;
};

/** Folds a candidate into an enabled skill, and removes the candidate. */
export type SkillsMergeRequest = RequestBase & {
  op: "skills.merge";
  /** The enabled skill. */
  into: string;
  /** The candidate. */
  name: string;
  /** Without `text`: put the candidate's text in place of the skill's, under the skill's name. */
  replace?: boolean;
  /** The merged `SKILL.md`. The default adds the candidate's new lines to the skill. */
  text?: string;
  /** The `version` of the enabled skill that the user saw. If it has changed since, the command fails as `changed`. */
  version?: string;
};

/** Rejects a candidate. */
export type SkillsRejectRequest = RequestBase & {
  op: "skills.reject";
  /** The candidate. */
  name: string;
  /** Why. */
  reason?: string;
};

/** Archives an enabled skill. */
export type SkillsArchiveRequest = RequestBase & {
  op: "skills.archive";
  /** The skill. */
  name: string;
};

/** Enables an archived skill again. */
export type SkillsRestoreRequest = RequestBase & {
  op: "skills.restore";
  /** The skill. */
  name: string;
};

/** Replaces the text of a skill or candidate. */
export type SkillsEditRequest = RequestBase & {
  op: "skills.edit";
  /** The skill. */
  name: string;
  /** Its shelf, where two have its name. The default is the enabled one. */
  state?: SkillState;
  /** The new `SKILL.md`. */
  text: string;
  /** The `version` that the user saw. If the file has changed since, the command fails as `changed`. */
  version?: string;
};

/** Queues work to be drafted as a skill, however little of it there is. */
export type SkillsCollectRequest = RequestBase & {
  op: "skills.collect";
  /** That session's harness. */
  harness?: string;
  /** One turn or experience. The default is a whole session. */
  id?: string;
  /** Its id. The default is the session of the last turn in the request's project. */
  session?: string;
};

/** Adds a candidate that an agent or a person drafted. */
export type SkillsDraftRequest = RequestBase & {
  op: "skills.draft";
  /** A `SKILL.md`, or `SKIP:` and a reason. */
  text: string;
  /** The item of `skills.pending` that it answers. */
  window?: string;
};

/** Adds a line to `USER.md` or an entry to `LESSONS.md`. */
export type SkillsNoteRequest = RequestBase & {
  op: "skills.note";
  /** The text. */
  text: string;
  /** With a title it is a lesson; without, a line of the profile. */
  title?: string;
};

/** Saves today's summary. */
export type SkillsSummaryRequest = RequestBase & {
  op: "skills.summary";
  /** The default is the text of `skills.today`. */
  text?: string;
};

/** Takes a change back. */
export type SkillsUndoRequest = RequestBase & {
  op: "skills.undo";
  /** A ledger entry. The default is the user's last change that still stands. */
  id?: string;
};

/** Ends a review. Its `summary` is the report, and the message of the commit that the host makes if the library is a repository. */
export type SkillsFinishRequest = RequestBase & {
  op: "skills.finish";
};

/** The request and the answer of each console query, by its `op`. */
export interface Queries {
  status: { request: StatusRequest; answer: Status };
  stats: { request: StatsRequest; answer: Stats };
  report: { request: ReportRequest; answer: Report };
  brief: { request: BriefRequest; answer: BriefText };
  share: { request: ShareRequest; answer: Shared };
  "tools.list": { request: ToolsListRequest; answer: AgentToolList };
  "tools.read": { request: ToolsReadRequest; answer: ToolAnswer };
  "session.status": { request: SessionStatusRequest; answer: SessionStatus };
  "session.rehearse": { request: SessionRehearseRequest; answer: Rehearsal };
  "journal.list": { request: JournalListRequest; answer: JournalPage };
  "journal.stats": { request: JournalStatsRequest; answer: JournalStats };
  "settings.list": { request: SettingsListRequest; answer: SettingList };
  "memory.list": { request: MemoryListRequest; answer: ExperiencePage };
  "memory.search": { request: MemorySearchRequest; answer: FoundExperiencePage };
  "memory.show": { request: MemoryShowRequest; answer: ExperienceDetails };
  "preferences.list": { request: PreferencesListRequest; answer: PreferenceItemList };
  "pitfalls.list": { request: PitfallsListRequest; answer: PitfallItemList };
  "facts.list": { request: FactsListRequest; answer: FactItemList };
  "projects.list": { request: ProjectsListRequest; answer: ProjectItemList };
  "jobs.list": { request: JobsListRequest; answer: JobItemList };
  "logs.marks": { request: LogsMarksRequest; answer: LogMarks };
  export: { request: ExportRequest; answer: ExportItemPage };
  redact: { request: RedactRequest; answer: Redacted };
  "calls.scan": { request: CallsScanRequest; answer: CallsVerdict };
  "skills.list": { request: SkillsListRequest; answer: SkillItemList };
  "skills.show": { request: SkillsShowRequest; answer: SkillDetails };
  "skills.health": { request: SkillsHealthRequest; answer: SkillsHealth };
  "skills.log": { request: SkillsLogRequest; answer: LedgerEntryPage };
  "skills.pending": { request: SkillsPendingRequest; answer: PendingDrafts };
  "skills.today": { request: SkillsTodayRequest; answer: Today };
  "store.check": { request: StoreCheckRequest; answer: StoreCheck };
  preview: { request: PreviewRequest; answer: unknown };
}

/** The request and the answer of each console command, by its `op`. */
export interface Commands {
  "settings.set": { request: SettingsSetRequest; answer: SettingsApplied };
  allow: { request: AllowRequest; answer: Allowance };
  "journal.wrong": { request: JournalWrongRequest; answer: FalseAlarm };
  "journal.clear": { request: JournalClearRequest; answer: JournalCleared };
  "memory.add": { request: MemoryAddRequest; answer: Added };
  "memory.edit": { request: MemoryEditRequest; answer: EditedExperience };
  "memory.forget": { request: MemoryForgetRequest; answer: Forgotten };
  "memory.collect": { request: MemoryCollectRequest; answer: Progress };
  "preferences.add": { request: PreferencesAddRequest; answer: Added };
  "preferences.approve": { request: PreferencesApproveRequest; answer: Added };
  "pitfalls.edit": { request: PitfallsEditRequest; answer: Added };
  "tools.write": { request: ToolsWriteRequest; answer: ToolAnswer };
  "jobs.resume": { request: JobsResumeRequest; answer: Progress };
  "logs.mark": { request: LogsMarkRequest; answer: Progress };
  "facts.set": { request: FactsSetRequest; answer: Added };
  "projects.enter": { request: ProjectsEnterRequest; answer: ProjectNameList };
  "projects.rename": { request: ProjectsRenameRequest; answer: ProjectName };
  "projects.merge": { request: ProjectsMergeRequest; answer: Merged };
  import: { request: ImportRequest; answer: Imported };
  "store.repair": { request: StoreRepairRequest; answer: Progress };
  "store.redact": { request: StoreRedactRequest; answer: Redaction };
  "store.rebuild": { request: StoreRebuildRequest; answer: Progress };
  "library.sync": { request: LibrarySyncRequest; answer: Synced };
  "library.setup": { request: LibrarySetupRequest; answer: LibraryChange };
  "skills.enable": { request: SkillsEnableRequest; answer: LibraryChange };
  "skills.merge": { request: SkillsMergeRequest; answer: LibraryChange };
  "skills.reject": { request: SkillsRejectRequest; answer: LibraryChange };
  "skills.archive": { request: SkillsArchiveRequest; answer: LibraryChange };
  "skills.restore": { request: SkillsRestoreRequest; answer: LibraryChange };
  "skills.edit": { request: SkillsEditRequest; answer: LibraryChange };
  "skills.collect": { request: SkillsCollectRequest; answer: PendingDraft };
  "skills.draft": { request: SkillsDraftRequest; answer: LibraryChange };
  "skills.note": { request: SkillsNoteRequest; answer: LibraryChange };
  "skills.summary": { request: SkillsSummaryRequest; answer: LibraryChange };
  "skills.undo": { request: SkillsUndoRequest; answer: LibraryChange };
  "skills.finish": { request: SkillsFinishRequest; answer: LibraryChange };
}
