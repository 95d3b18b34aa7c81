// The page's words in English. Text in `backticks` is shown as code.

import { HARNESS_NAMES } from "./harnesses.js";

/** @import { JournalEntry, ReportedPitfall, SkillItem, Stats } from "../base/protocol.js" */

const n = (/** @type {number} */ count) => count.toLocaleString("en");

/** @type {(count: number, one: string, many?: string) => string} */
const counted = (count, one, many = `${one}s`) => `${n(count)} ${count === 1 ? one : many}`;

export const en = {
  locale: "en",
  otherLanguage: { locale: "zh-CN", name: "中文" },
  navigation: "Views",
  views: { report: "Report", overview: "Overview", loops: "Loops", memory: "Memory", skills: "Skills", settings: "Settings" },
  project: "Project",
  allProjects: "All projects",
  themes: { auto: "Theme: as the system", light: "Theme: light", dark: "Theme: dark" },
  period: "Period",
  allTime: "All time",
  /** @type {(days: number) => string} */
  lastDays: (days) => (days === 1 ? "Last 24 hours" : `Last ${days} days`),
  /** @type {(first: number, last: number, total?: number) => string} */
  range: (first, last, total) => `${n(first)}–${n(last)}${total === undefined ? "" : ` of ${n(total)}`}`,
  previous: "Previous",
  next: "Next",
  save: "Save",
  edit: "Edit",
  cancel: "Cancel",
  close: "Close",
  goBack: "Go back",
  retry: "Try again",
  never: "never",
  justNow: "just now",
  id: "Id",

  errors: {
    unauthorized: "This tab has no valid token. Open the whole address that `pawl ui` or DSH printed when it last started.",
    unreachable: "The server does not answer. If it has stopped, start it again and open the address that it prints.",
    busy: "Another process holds the store's lock. Try again in a moment.",
    /** @type {(message: string) => string} */
    store: (message) => `The store cannot be used: ${message}. \`pawl doctor\` says what to do.`,
    noFolder: "pawl knows no folder of this project on this machine. Start a session in its folder, and try again.",
    /** @type {(message: string) => string} */
    stale: (message) => `What is shown may be out of date. ${message}`,
  },

  saving: {
    waiting: "Another process holds the store's lock. Waiting for it…",
    cancelled: "Nothing was saved.",
    tooLate: "The change was saved: it was already on its way when you cancelled.",
    copyFirst: "Your text is only in this tab. Copy it before you open the new address.",
    restored: "This is the text that you left unsaved.",
    restoredOverNewer: "This is the text that you left unsaved. Saving it overwrites this newer text:",
    noText: "(empty)",
    discard: { title: "Discard what you typed?", advice: "It has not been saved.", answers: { discard: "Discard" } },
    secret: {
      title: "This looks like a secret",
      advice: "Redacting puts `[redacted]` in place of what is struck out. What you keep is stored as it is, and agents may be given it.",
      answers: { keep: "Keep as typed", redact: "Redact" },
    },
    changed: {
      title: "This was changed after you opened it",
      advice: "Your text has not been saved. It would overwrite this newer text:",
      answers: { overwrite: "Overwrite" },
    },
  },

  report: {
    parts: { findings: "Findings", brief: "The brief" },
    emptyPeriod: { title: "No turns in this period", advice: "Choose a longer one." },
    /** @type {(covered: { turns: number, sessions: number, projects: number, period: string }) => string} */
    coverage: ({ turns, sessions, projects, period }) =>
      `${counted(turns, "turn")} in ${counted(sessions, "session")}${projects > 1 ? ` of ${n(projects)} projects` : ""}, ${period}`,
    /** @type {(count: number) => string} */
    sessions: (count) => counted(count, "session"),
    /** @type {(count: number) => string} */
    showAll: (count) => `Show all ${n(count)}`,
    showFewer: "Show fewer",
    pitfalls: {
      title: "What keeps going wrong",
      none: "No error has returned in separate sessions.",
      states: { unwarned: "No warning yet", warned: "Warned", stopped: "Stopped", continues: "Still happens", gone: "Works again" },
      /** @type {(pitfall: ReportedPitfall) => string} */
      cost: ({ sessions, calls }) => `${counted(sessions, "session")}, ${counted(calls, "failed call")}`,
      lastMet: "last seen ",
      /** @type {(pitfall: ReportedPitfall) => string} */
      since: ({ metSince, sessionsSince }) => `met in ${n(metSince)} of ${counted(sessionsSince, "session")} since pawl began to warn`,
      fix: "Fix:",
      yours: "Your advice:",
      noFix: "No fix is known for",
      advice: "Advice",
      editForm: { title: "Edit the advice", advice: "Sessions are given your text in place of pawl's fix. Empty it to get pawl's back." },
      share: "Share",
      dismissForm: {
        title: "Dismiss this pitfall?",
        advice:
          "It leaves the report and the brief, even if the error returns. If it is about your machine, it leaves those of every project. This cannot be undone.",
        verb: "Dismiss",
      },
    },
    lastSession: { title: "Where the last session stopped", none: "No session has been learned.", undone: "Left undone:" },
    commands: {
      title: "How it is tested and built",
      none: "No command has checked a whole project yet.",
      goals: { test: "test", lint: "lint", build: "build" },
    },
    files: { title: "Files that work returns to", none: "No file was edited in several sessions." },
    asks: {
      title: "What you keep asking for",
      none: "No request has come up in several sessions.",
      offers: { preference: "Make it a preference", skill: "Draft a skill" },
      added: "Sessions are now given this preference.",
      queued: "A model, or the next review, will draft the skill. It then waits for you in Skills.",
    },
    loops: {
      title: "Loops",
      none: "No model or agent has looped.",
      /** @type {(count: number, stopped: number) => string} */
      counts: (count, stopped) => `${counted(count, "loop")}, of which pawl stopped ${n(stopped)}.`,
      /** @type {(characters: number, calls: number) => string} */
      waste: (characters, calls) => `Repeating took ${counted(characters, "character")} and ${counted(calls, "call")}.`,
    },
    brief: {
      about: "The next session is given exactly this when it starts.",
      project: "The session's project",
      /** @type {(characters: number) => string} */
      length: (characters) => `${counted(characters, "character")}. What the repository's own instructions already say is left out.`,
      empty: {
        title: "The next session is told nothing",
        advice: "Either pawl knows nothing that the repository does not already say, or memory is switched off.",
      },
    },
  },

  share: {
    open: "Share with the team",
    form: {
      title: "Share with the team",
      advice: "What you pick goes into one marked block of `AGENTS.md`, or of `CLAUDE.md`. Teammates need no pawl to get it.",
      verb: "Write the file",
    },
    /** @type {(name: string) => Form} */
    skillForm: (name) => ({
      title: `Write ${name} into the repository`,
      advice: "Teammates then get the skill with the code, and need no pawl.",
      verb: "Write the file",
    }),
    kinds: { pitfall: "Pitfall", command: "Command", preference: "Preference" },
    shared: "Already shared",
    personal: "Personal",
    aboutPersonal: "What is personal is about your machine or all your projects, so it is shared only if you pick it.",
    needsProject: "pawl knows no project yet. Work in one with your agent first.",
    nothingToPick: "This project has no pitfall, command or preference to share yet.",
    notOffered: "This pitfall is not among what can be shared.",
    noChange: "The file would not change.",
    nothingWritten: "There is nothing to write.",
    changed: "Nothing was written, because the result differs from the one that was shown. Read the new diff, and write again.",
    /** @type {(path: string) => string} */
    written: (path) => `Wrote \`${path}\`. Commit it to share it.`,
  },

  overview: {
    empty: {
      title: "Nothing to show yet",
      advice: "Run `pawl install`, then work with your agent as usual. `pawl learn --all` reads the sessions that you already have.",
    },
    /** @type {(total: number, withLessons: number) => string} */
    holdings: (total, withLessons) => `${counted(total, "experience")} stored, ${n(withLessons)} with a fix or lesson`,
    parts: { guard: "the loop guard", memory: "memory", skills: "skills" },
    /** @type {(parts: string[]) => string} */
    switchedOff: (parts) => `Switched off: ${parts.join(", ")}.`,
    /** @type {(until: string, error: string) => string} */
    paused: (until, error) => `Model calls are paused until ${until}, after this error: ${error}`,
    quiet: "Nothing in this period",
    /** @type {(date: string) => string} */
    lastTurn: (date) => `No turn falls in this period. The last was on ${date}.`,
    cuts: "Loops cut",
    cutsDetail: "Streams cut and tool calls denied",
    score: "Average score",
    scoreOf: "of all stored experiences",
    /** @type {(verdicts: Stats["verdicts"]) => string} */
    verdicts: ({ pass, fail, unknown }) => `Turns in the period: ${n(pass)} passed, ${n(fail)} failed, ${n(unknown)} unknown`,
    help: "Experience given",
    /** @type {(recalls: number, hints: number) => string} */
    helpDetail: (recalls, hints) => `${n(recalls)} at the start of a task, ${n(hints)} after an error`,
    recalls: "Recalls",
    hints: "Hints",
    spending: "pawl's own model calls",
    answered: "Answered",
    failed: "Failed",
    /** @type {(input: number, output: number) => string} */
    tokens: (input, output) => `${n(input)} tokens in, ${n(output)} out`,
    /** @type {(input: number, output: number) => string} */
    characters: (input, output) => `${n(input)} characters in, ${n(output)} out`,
    /** @type {(calls: number, cap: number) => string} */
    today: (calls, cap) => `${n(calls)} of ${n(cap)} calls today`,
  },

  benefit: {
    title: "Does experience help?",
    notEnough: "Not enough data.",
    off: "To find out, pawl can withhold experience from some tasks and compare how they go. That is switched off.",
    /** @type {(share: string, needed: number) => string} */
    running: (share, needed) => `Experience is withheld from ${share} of the tasks that would get some. Each side needs ${needed} turns.`,
    start: "Start measuring",
    /** @type {(share: string) => string} */
    cost: (share) => `${share} of the tasks that would get experience will get none. To stop, set \`holdout\` back to 0.`,
    /** @type {(count: number, needed: number) => string} */
    turnsOf: (count, needed) => (count < needed ? `${count} of ${needed} turns` : counted(count, "turn")),
    measure: "Measure",
    given: "With experience",
    withheld: "Without",
    difference: "Difference",
    effect: "Finding",
    measures: {
      failedCalls: "Failed calls a turn",
      steps: "Steps a turn",
      corrections: "Turns you corrected",
      passes: "Turns that passed",
    },
    effects: { better: "Better", worse: "Worse", none: "No clear effect" },
    /** @type {(low: string, high: string, isShare: boolean) => string} */
    interval: (low, high, isShare) => `${low} to ${high}${isShare ? " points" : ""}`,
    /** @type {(given: number, withheld: number) => string} */
    method: (given, withheld) =>
      `${n(given)} turns with experience and ${n(withheld)} without, over all time. The intervals hold together at 95%. One that crosses zero shows no clear effect.`,
  },

  harnesses: {
    title: "Harnesses",
    none: "No harness has reported yet. `pawl install` connects the ones on this machine.",
    doctor: "If one that you use is quiet or missing, run `pawl doctor`.",
    names: HARNESS_NAMES,
    harness: "Harness",
    lastSeen: "Last seen",
    lastCapture: "Last turn learned",
    lastCut: "Last cut",
    state: "State",
    working: "Working",
    notLearning: "Nothing learned yet",
    quiet: "Quiet for over a week",
  },

  loops: {
    empty: { title: "No loops so far", advice: "When pawl cuts a stream or denies a repeated call, it appears here within seconds." },
    noMatch: { title: "No entry matches", advice: "The journal has entries, but none that passes these filters." },
    resetFilters: "Reset filters",
    totals: { rule: "By rule", action: "By outcome", model: "By model" },
    others: "Others",
    filters: { rule: "Rule", action: "Outcome", model: "Model", days: "Period" },
    any: { rule: "Any rule", action: "Any outcome", model: "Any model", days: "Any time" },
    rules: {
      cycle: "Exact cycle",
      "near-cycle": "Near cycle",
      "phrase-pool": "Phrase pool",
      circling: "Circling",
      counter: "Counter",
      "runaway-number": "Runaway number",
      flood: "Flood",
      "repeated-failure": "Repeated failure",
      "repeated-call": "Repeated call",
      "call-cycle": "Call cycle",
      "edit-revert": "Edit and revert",
      "failing-call": "Failing call",
      "recurring-reasoning": "Recurring reasoning",
    },
    actions: {
      retried: "Cut and retried",
      stopped: "Cut and stopped",
      reminded: "Reminded",
      denied: "Denied",
      watched: "Only watched",
      allowed: "Let through",
    },
    models: { unknown: "Unknown" },
    channels: { reasoning: "Reasoning", text: "Answer", tool: "Tool arguments", calls: "Tool calls", steps: "Steps" },
    /** @type {(entry: JournalEntry) => string} */
    reason: ({ reason }) => reason,
    /** @type {(onset: number) => string} */
    onset: (onset) => `repeats from character ${n(onset)}`,
    noText: "The repeated text was not kept.",
    time: "Time",
    cutAt: "Characters read",
    unit: "Period",
    preset: "Preset",
    thresholds: "Thresholds",
    session: "Session",
    wrong: "This was wrong",
    wrongForm: {
      title: "Mark this as a false alarm?",
      advice: "pawl will no longer stop this pattern in this project, until you take the mark back.",
      verb: "Mark as wrong",
    },
    falseAlarm: "False alarm",
    unmark: "Take the mark back",
    aboutCase: "The case is for a bug report. It is redacted, but read it before you share it.",
    saveCase: "Save case",
    allow: "Allow the next",
    allowAdvice: "Let the next cut or denial through",
    /** @type {(until: string) => string} */
    allowed: (until) => `The next cut or denial before ${until} will be let through.`,
    cancelAllowance: "Cancel the pass",
    clear: "Clear",
    clearForm: { title: "Clear the journal?", verb: "Clear journal" },
    /** @type {(count: number, isOneProject: boolean) => string} */
    clearAdvice: (count, isOneProject) =>
      `This deletes ${counted(count, "entry", "entries")} of ${isOneProject ? "this project" : "all projects"} for good, whatever the filters show.`,
    /** @type {(action: string, rule: string) => string} */
    notice: (action, rule) => `${action}: ${rule}`,
    show: "Show",
  },

  memory: {
    parts: { experiences: "Experiences", preferences: "Preferences", facts: "Facts", transfer: "Export and import" },
    search: "Search by words, error, file or id",
    empty: {
      title: "No experiences yet",
      advice: "pawl keeps what each finished turn taught. Run `pawl learn --all` to read past sessions, or add a lesson of your own.",
    },
    noMatch: { title: "Nothing matches", advice: "Try fewer or other words." },
    addForm: { title: "Add a lesson", advice: "The agent is given this text when a task is about the same thing.", label: "Lesson" },
    editTitle: "Edit the lesson",
    editAdvice: "Your text is recalled in place of pawl's. Empty it to get pawl's back.",
    delete: "Delete",
    deleteForm: { title: "Delete this for good?", advice: "This cannot be undone, not even by an import.", verb: "Delete" },
    alsoGoes: "These go with it:",
    dependants: {
      preference: "Preference",
      fact: "Fact",
      draft: "Draft of a skill",
      advice: "Your advice on a pitfall",
      "follow-up": "This task, in a later experience",
      copy: "Copy in another project",
    },
    pin: "Pin",
    unpin: "Unpin",
    pinned: "Pinned",
    pinAdvice: "A pinned experience ranks higher, and is kept when space runs out",
    lesson: "Lesson",
    agentsNote: "The agent's note",
    passages: { answer: "Answer:", lesson: "Lesson:", error: "Error:", prompt: "Prompt:", files: "Files:", commands: "Commands:" },
    verdicts: { pass: "Passed", fail: "Failed", unknown: "No verdict" },
    /** @type {(uses: number) => string} */
    uses: (uses) => `Recalled ${uses === 1 ? "once" : counted(uses, "time")}`,
    /** @type {(reason: string) => string} */
    reason: (reason) => reason.replace(/^shares: /, "shares the words: ").replace(/^./, (first) => first.toUpperCase()),
    /** @type {(reason: string, clearsFloor: boolean) => string} */
    match: (reason, clearsFloor) => `${reason} · ${clearsFloor ? "close enough to be recalled" : "would not be recalled"}`,
    told: "The agent is told",
    why: "Why it was recalled",
    neverRecalled: "It has not been recalled yet.",
    task: "Task",
    answer: "The agent answered",
    log: "Log",
    errors: "Errors met",
    /** @type {(fix: string) => string} */
    fix: (fix) => `Fix: ${fix}`,
    /** @type {(reason: string) => string} */
    withheld: (reason) => `The fix is withheld: ${reason}`,
    noFix: "No fix was found.",
    edited: "Files edited",
    checks: "Checks passed",
    score: "Score",
    confidence: "Confidence",
    writtenBy: "Written by",
    authors: { rules: "pawl's rules", model: "A model", user: "You", agent: "An agent" },
  },

  preferences: {
    about: "The agent is given these in every session.",
    empty: { title: "No preferences yet", advice: "Tell your agent “Remember: always use pnpm”, or add one here." },
    addForm: {
      title: "Add a preference",
      advice: "One short instruction, such as “Write commit messages in English”.",
      label: "Preference",
    },
    waiting: "Needs approval",
    approve: "Approve",
  },

  facts: {
    search: "Search facts",
    empty: { title: "No facts yet", advice: "pawl notes facts about a project, such as its test command, from turns that went well." },
    add: "Add a fact",
    edit: "Edit the fact",
    advice: "What you set outweighs what pawl infers.",
    needsProject: "A fact belongs to a project, and pawl knows none yet. Work in one with your agent first.",
    taken: {
      title: "The project already has this fact",
      advice: "Your value has not been saved. It would overwrite this one:",
      answers: { overwrite: "Overwrite" },
    },
    name: "Name",
    value: "Value",
    sources: {
      "user-confirmed": "Set by you",
      "tool-derived": "From tool calls",
      "model-inferred": "Inferred",
      merged: "Merged",
      "chat-mention": "Mentioned in chat",
    },
  },

  transfer: {
    export: "Export",
    /** @type {(isOneProject: boolean) => string} */
    exportAbout: (isOneProject) =>
      isOneProject
        ? "Saves this project's experiences, preferences, facts and journal as JSON Lines."
        : "Saves all experiences, preferences, facts, settings and the journal as JSON Lines.",
    exportLimits:
      "Records are saved as they are stored, so a secret that you kept as typed is in the file. Skills and memory files are not: `pawl export` includes them.",
    exportButton: "Download export",
    /** @type {(name: string) => string} */
    exported: (name) => `Exported as ${name}.`,
    /** @type {(count: number) => string} */
    holdsRedacted: (count) => `In ${counted(count, "item")}, \`[redacted]\` stands for text that was redacted.`,
    import: "Import",
    /** @type {(isOneProject: boolean) => string} */
    importAbout: (isOneProject) =>
      `Reads pawl's export, and the files of dsh-reasoning-loop-guard and dsh-self-improving. You see a preview first. Experiences that name no project will hold in ${isOneProject ? "this one" : "all of them"}.`,
    choose: "Choose a file",
    working: "Reading the file",
    /** @type {(name: string) => string} */
    preview: (name) => `Preview of ${name}: nothing has changed yet`,
    /** @type {(name: string) => string} */
    done: (name) => `Imported ${name}`,
    /** @type {(count: number) => string} */
    confirm: (count) => (count > 0 ? `Import ${counted(count, "item")}` : "Nothing to import"),
    /** @type {(state: { name: string, imported: number, total: number }) => string} */
    stopped: ({ name, imported, total }) =>
      `The import of ${name} stopped with at least ${n(imported)} of ${counted(total, "item")} imported. Importing the file again finishes it.`,
    /** @type {(message: string) => string} */
    cause: (message) => `The reason: ${message}`,
    /** @type {(count: number) => string} */
    changes: (count) => `This file does more than add records: ${counted(count, "change")} to check.`,
    /** @type {(label: string) => string} */
    destination: (label) => `Experiences that name no project go to: ${label}`,
    asTyped: "Keep what looks like a secret in text that I wrote",
    fresh: "New",
    skipped: "Already there or deleted",
    refused: "Refused",
    /** @type {(count: number) => string} */
    more: (count) => `And ${n(count)} more.`,
    /** @type {(count: number) => string} */
    journalFull: (count) =>
      `The journal is full, and loses its oldest ${counted(count, "entry", "entries")}. \`journal.max\` sets its size.`,
    /** @type {(line: number) => string} */
    line: (line) => `Line ${line}`,
    /** @type {(item: number) => string} */
    item: (item) => `Item ${item}`,
    /** @type {(error: string) => string} */
    notJson: (error) => `it is not valid JSON: ${error}`,
    /** @type {(line: number) => string} */
    notText: (line) => `line ${line} is not UTF-8 text. Save the file as UTF-8.`,
    /** @type {(mebibytes: number) => string} */
    tooLarge: (mebibytes) => `it is larger than ${mebibytes} MiB. Use \`pawl import\`.`,
    itemTooLarge: "it is too large for the page. Use `pawl import`.",
    database: "it is a database, which only `pawl import` reads.",
    unreadable: "it cannot be read, or its compression is damaged.",
    emptyFile: "it is empty.",
  },

  skills: {
    parts: { candidates: "To review", enabled: "Enabled", archived: "Archived", history: "History" },
    about: "No agent sees a draft until you enable it.",
    empty: {
      candidate: { title: "Nothing to review", advice: "pawl drafts a skill when work repeats itself or gets past an error." },
      enabled: { title: "No skill is enabled", advice: "A draft that you enable is offered to your agents, and its health shows here." },
      archived: { title: "Nothing is archived", advice: "An archived skill is hidden from your agents, and can be restored." },
      history: { title: "No changes yet", advice: "Each change to the library is listed here, and can be undone." },
    },
    /** @type {(enabled: number, limit: number) => string} */
    room: (enabled, limit) => `${n(enabled)} enabled. Each description costs context, so about ${n(limit)} is the most that is advised.`,
    recurring: "Seen in several sessions",
    invalid: "Invalid",
    /** @type {(skill: SkillItem) => string} */
    usage: ({ uses, successes, failures }) => `${counted(uses, "use")}: ${n(successes)} worked, ${n(failures)} failed`,
    unused: "Not used yet",
    /** @type {(problem: string) => string} */
    problem: (problem) => `Must be mended: ${problem}.`,
    /** @type {(warning: string) => string} */
    warning: (warning) => `Check this: ${warning}.`,
    /** @type {(name: string) => string} */
    against: (name) => `compared with ${name}`,
    allNew: "all new",
    evidence: "Drafted from",
    noEvidence: "No recorded turn stands behind this draft.",
    failures: "Why it failed",
    health: "Health",
    /** @type {(score: number, advice: string) => string} */
    healthOf: (score, advice) => `${score} of 100. ${advice}`,
    tiers: { good: "Healthy", ok: "OK", idle: "Idle", problem: "Failing" },
    advice: {
      good: "Keep it.",
      ok: "Nothing needs doing.",
      idle: "It has long gone unused: archive it, or keep it.",
      problem: "Read why it failed, then mend it or archive it.",
    },
    enable: "Enable",
    enableEverywhere: "Enable for all projects",
    makeGlobal: "Make global",
    write: "Write into the repository",
    merge: "Merge",
    /** @type {(name: string) => Form} */
    mergeForm: (name) => ({ title: `Merge ${name}`, advice: "The draft is removed. You can undo this in the history.", verb: "Merge" }),
    mergeTarget: "Into the skill",
    mergeHow: "How",
    mergeWays: { replace: "Replace the skill's text with the draft's", append: "Append the draft's new lines" },
    mergeChanged: "Nothing was merged, because the result differs from the one that was shown. Read the new diff, and merge again.",
    nothingToMergeInto: "No skill is enabled, so there is none to merge into.",
    unchanged: "Nothing changed.",
    reject: "Reject",
    /** @type {(name: string) => Form} */
    rejectForm: (name) => ({ title: `Reject ${name}?`, advice: "You can undo this in the history.", verb: "Reject" }),
    reasonChanges: {
      title: "The reason will not be kept as typed",
      advice: "The library's log holds only a short reason, without secrets.",
      answers: { reject: "Reject anyway" },
    },
    rejectReason: "Reason (optional)",
    archive: "Archive",
    /** @type {(name: string) => Form} */
    archiveForm: (name) => ({ title: `Archive ${name}?`, advice: "Your agents will not see it until you restore it.", verb: "Archive" }),
    /** @type {(name: string) => Form} */
    editForm: (name) => ({ title: `Edit ${name}`, advice: "The text is checked before it is saved.", verb: "Save" }),
    restore: "Restore",
    undo: "Undo",
    undone: "The change was undone.",
    wasUndone: "Undone",
    actions: {
      enable: "Enabled",
      global: "Made global",
      merge: "Merged",
      reject: "Rejected",
      archive: "Archived",
      restore: "Restored",
      edit: "Edited",
      undo: "Undid a change to",
      draft: "Drafted",
      decline: "Declined to draft",
      refuse: "Refused a draft",
      import: "Imported",
      setup: "Set up",
      note: "Added a note to",
      summary: "Saved a summary",
      review: "Finished a review",
    },
  },

  settings: {
    /** The field of the schema that holds this language's description. */
    description: /** @type {"description" | "descriptionZh"} */ ("description"),
    boxes: { text: "Search settings", model: "Only for the model…" },
    forAll: "Changes are saved at once, for all projects. Choose a project or name a model to change only that.",
    forProject: "Changes are saved at once, for this project only.",
    /** @type {(model: string, hasProject: boolean) => string} */
    forModel: (model, hasProject) =>
      `Changes are saved at once, for models whose name holds “${model}”, in all projects.${hasProject ? " The values shown are those in force in this project." : ""}`,
    outranked: "This project's value outranks a model's. Empty the model's box to change it.",
    /** @type {(project: string, value: string) => string} */
    inProject: (project, value) => `In the project ${project}: ${value}`,
    /** @type {(model: string, value: string) => string} */
    inModel: (model, value) => `For the model ${model}: ${value}`,
    groups: {
      general: "General",
      guard: "Loop guard",
      journal: "Journal",
      memory: "Memory",
      jobs: "Model calls",
      strategy: "Strategy",
      skills: "Skills",
      baseline: "The baseline preset",
    },
    sources: { user: "All projects", project: "This project", model: "This model" },
    reset: "Reset",
    /** @type {(value: string) => string} */
    defaultIs: (value) => `The default is ${value}`,
    saved: "Saved",
    unsaved: "Not saved yet. Press Enter in the field to save it.",
    discard: "Discard",
    /** @type {(key: string, message: string) => string} */
    notSaved: (key, message) => `\`${key}\` was not saved, and anything that you typed is still in Settings. ${message}`,
    needsShare: "Not saved: enter a number from 0 to 1.",
    /** @type {(min: number, max: number) => string} */
    needsInteger: (min, max) => `Not saved: enter a whole number from ${n(min)} to ${n(max)}.`,
  },
};

/** @typedef {{ title: string, advice: string, verb: string }} Form */
