//! The JSON of the `console` interface. Each request's comment gives its answer.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::base::project::Place;
use crate::memory::outcome::Rating;
use crate::settings::Values;
use crate::trace::call::Step;

/// A console request: a `Query` or a `Command`, with what any of them may carry.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Request<T> {
    /// The project that it is about. Without one, lists and totals cover every project.
    pub project: Option<Place>,
    /// The user's offset from UTC in minutes, east positive, for what is counted by day.
    #[serde(default)]
    pub utc_offset: i32,
    /// Settings that hold for this call only.
    #[serde(default)]
    pub settings: Values,
    /// For a list: the `next` of the page before.
    pub cursor: Option<String>,
    /// For a list: the most items in a page. The default is 50, and the most 1,000.
    pub limit: Option<usize>,
    #[serde(flatten)]
    pub op: T,
}

/// A request that reads. A list is answered with `{items, next}`, where `next` is `null` on the last page.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "op", rename_all_fields = "camelCase")]
pub enum Query {
    /// `{format, enabled: {guard, memory, skills}, lastCapture, harnesses: [{name, version, lastSeen, lastCapture, lastCut}],
    /// jobs: {waiting, windows, files, today, cap, pausedUntil, lastError, fallbacks, dropped}, candidates, pendingPreferences}`.
    #[serde(rename = "status")]
    Status {},
    /// `{total, avgScore, positiveCount, negativeCount, withLessons, modelLessons, youngGenCount, oldGenCount, highDifficultyCount,
    /// mergedCount, collected, turns, verdicts: {pass, fail, unknown}, days: [{day, turns, avgScore, recalls, hints, cuts}],
    /// spending: [{day, calls, failed, inputChars, outputChars, inputTokens, outputTokens}], holdout: {share, given, withheld, needed, enough,
    /// measures: [{name, given, withheld, difference, low, high, effect}]}}`. Days run oldest first, and quiet ones are left out. The measures are
    /// `failedCalls`, `steps`, `corrections` and `passes`; `effect` is `better`, `worse` or `none`; there are none until `enough`.
    #[serde(rename = "stats")]
    Stats {
        /// How far back turns, days and spending go. The default is 30. The holdout uses all turns.
        days: Option<u64>,
    },
    /// `{on, project: {id, name}, turn, given: [{id, text, reason, hint}], withheld, cursor, open}` for a session's last turn.
    /// Without a session, for the project's last turn.
    #[serde(rename = "session.status")]
    SessionStatus {
        /// The session's harness.
        harness: Option<String>,
        /// Its id.
        session: Option<String>,
        /// A sub-agent's id.
        agent: Option<String>,
    },
    /// A list, newest first, with `total` and `matched`, of `{id, at, action, rule, channel, reason, offset, onset, period, evidence, lead,
    /// project, projectName, harness, session, turn, model, provider, preset, wrong, details}`. `action` is `retried`, `stopped`, `reminded`,
    /// `denied`, `watched` or `allowed`; `channel` may also be `calls` or `steps`.
    #[serde(rename = "journal.list")]
    JournalList {
        /// Only this rule.
        rule: Option<String>,
        /// Only this action.
        action: Option<String>,
        /// Only models whose name holds this.
        model: Option<String>,
        /// Only this session.
        session: Option<String>,
        /// Only from this time on.
        since: Option<u64>,
    },
    /// `{count, wrong, byRule, byModel, byAction, byDay, earliest, latest}`. Each table is a list of `{name, count}`, largest or newest first.
    #[serde(rename = "journal.stats")]
    JournalStats {},
    /// `{items: [{key, type, default, value, source, range, description, descriptionZh, alias, min?, max?, choices?}], models, projects}`.
    /// `type` is `flag`, `integer`, `share`, `choice` or `text`; `source` is `default`, `user`, `model` or `project`.
    #[serde(rename = "settings.list")]
    SettingsList {
        /// Only this setting.
        key: Option<String>,
        /// The values in force for this model.
        model: Option<String>,
    },
    /// A list, newest first, with `total`, of `{id, project, projectName, at, title, text, origin, harness, pattern, score, estimate, verdict,
    /// difficulty, confidence, uses, pinned, generation, lessonBy, sources}`. `lessonBy` is `rules`, `model` or `user`.
    #[serde(rename = "memory.list")]
    MemoryList {},
    /// `{items}` as for `memory.list`, best first, each with the `reason` that it matches and whether it `clearsFloor` and so could be recalled.
    #[serde(rename = "memory.search")]
    MemorySearch {
        /// Words to look for.
        text: String,
    },
    /// An item of `memory.list` with `{task, files: [{path, edited}], checks, commands, obstacles: [{error, call, fix, withheld}], report,
    /// reflection, note, outcome, group, lastReason}`. `lastReason` says why it was last recalled.
    #[serde(rename = "memory.show")]
    MemoryShow {
        /// The id, or four or more of its first digits.
        id: String,
    },
    /// `{items: [{id, text, project, projectName, active, source, at}]}`. One that is not `active` waits for approval.
    #[serde(rename = "preferences.list")]
    PreferencesList {},
    /// `{items: [{id, project, projectName, subject, predicate, object, source, confidence, at, history}]}`, last updated first.
    #[serde(rename = "facts.list")]
    FactsList {
        /// Only facts that hold this text.
        text: Option<String>,
    },
    /// `{items: [{id, name, origin, experiences, turns, lastCapture, excluded}]}`.
    #[serde(rename = "projects.list")]
    ProjectsList {},
    /// `{items: [{id, purpose, project, harness, at, attempts, due}]}`.
    #[serde(rename = "jobs.list")]
    JobsList {},
    /// A list of all that is stored, as items for `import`. The library's files are not in it: the host adds each memory
    /// file and log as `{type: "file", path, text}`, and each skill as `{type: "skill", state, name, files: [{path, text, base64?, executable?}]}`,
    /// with their text redacted.
    #[serde(rename = "export")]
    Export {},
    /// `{text}`, redacted.
    #[serde(rename = "redact")]
    Redact {
        /// Any text.
        text: String,
        /// The name of the file that it is from. A script loses only what is unmistakably a secret.
        #[serde(default)]
        path: String,
    },
    /// Runs the tool-call guard over a turn: `{loop, rule, offset, onset, period, reason, evidence, reminders}`, where `loop`
    /// means that a call would have been denied, and positions count calls. It uses only the request's `settings`.
    #[serde(rename = "calls.scan")]
    CallsScan {
        /// The calls in order.
        steps: Vec<Step>,
    },
    /// `{items: [{name, state, description, chars, at, uses, lastUsed, successes, failures, recurring, problems}]}`. `state` is `candidate`,
    /// `enabled` or `archived`. Candidates come first, those that recur across sessions at their head.
    #[serde(rename = "skills.list")]
    SkillsList {},
    /// An item of `skills.list` with `{path, text, turns, warnings, similar, diff, failReasons}`. `problems` stop it from being enabled;
    /// `warnings` do not. `diff` is against the most similar enabled skill, or against nothing.
    #[serde(rename = "skills.show")]
    SkillsShow {
        /// The skill.
        name: String,
        /// Compare with this skill instead.
        against: Option<String>,
    },
    /// `{items: [{name, tier, score, uses, successes, failures, idleDays, failReasons, advice}], enabled, limit}`.
    /// `tier` is `problem`, `idle`, `good` or `ok`.
    #[serde(rename = "skills.health")]
    SkillsHealth {},
    /// The ledger, newest first: a list of `{id, at, action, name, summary, undoable, undone}`.
    #[serde(rename = "skills.log")]
    SkillsLog {},
    /// Work that waits to be drafted: `{items: [{id, at, sessions, recurring, prompt}], instructions}`.
    #[serde(rename = "skills.pending")]
    SkillsPending {},
    /// Today's work that no summary has covered: `{day, text, turns}`.
    #[serde(rename = "skills.today")]
    SkillsToday {},
    /// Checks one project's records against its index: `{project, checked, problems}`.
    #[serde(rename = "store.check")]
    StoreCheck {},
    /// What a command would answer, with nothing changed.
    #[serde(rename = "preview")]
    Preview {
        /// A `Command`, with its `op`. The fields that any request may carry go beside `command`, not in it.
        command: Value,
    },
}

/// A request that writes. One that changes the library answers with `{id, summary, diff, warnings, work: true}`; the host then does its `files` jobs.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "op", rename_all_fields = "camelCase")]
pub enum Command {
    /// Changes settings, all or none, for the request's project, a model or the user: `{values}`.
    #[serde(rename = "settings.set")]
    SettingsSet {
        /// Names and values. `null` restores the default.
        values: Values,
        /// For models whose name holds this.
        model: Option<String>,
    },
    /// Lets the next cut or denial through, if it comes within a day: `{until}`.
    #[serde(rename = "allow")]
    Allow {},
    /// Marks a false alarm, and spares its pattern in its project: `{id, case}`, where `case` is redacted for a bug report.
    #[serde(rename = "journal.wrong")]
    JournalWrong {
        /// An entry's id, or `last`.
        id: String,
    },
    /// `{removed}`.
    #[serde(rename = "journal.clear")]
    JournalClear {},
    /// Adds the user's own lesson to the request's project or, without one, to all: `{id}`.
    #[serde(rename = "memory.add")]
    MemoryAdd {
        /// The lesson.
        text: String,
    },
    /// Changes an experience, and answers as `memory.show` does.
    #[serde(rename = "memory.edit")]
    MemoryEdit {
        /// The experience.
        id: String,
        /// The user's own text, to be recalled in place of pawl's. Empty text restores pawl's.
        text: Option<String>,
        /// Whether to keep it from collection and rank it higher.
        pinned: Option<bool>,
        /// A rating of its turn, which replaces any earlier one.
        rating: Option<Rating>,
    },
    /// Forgets experiences for good: `{forgotten, more}`. Give `ids`, `all`, or a span of time.
    #[serde(rename = "memory.forget")]
    MemoryForget {
        /// Ids of experiences, preferences or facts.
        #[serde(default)]
        ids: Vec<String>,
        /// Everything of the request's project, or of every project.
        #[serde(default)]
        all: bool,
        /// What was learned from this time on.
        since: Option<u64>,
        /// What was learned before this time.
        before: Option<u64>,
    },
    /// Brings projects down to their caps: `{more}`.
    #[serde(rename = "memory.collect")]
    MemoryCollect {},
    /// Adds a preference for the request's project or, without one, for all: `{id}`.
    #[serde(rename = "preferences.add")]
    PreferencesAdd {
        /// The preference.
        text: String,
    },
    /// Puts a waiting preference into effect: `{id}`.
    #[serde(rename = "preferences.approve")]
    PreferencesApprove {
        /// The preference.
        id: String,
    },
    /// Sets a fact of the request's project, as confirmed by the user: `{id}`.
    #[serde(rename = "facts.set")]
    FactsSet {
        /// Such as `test-command`.
        predicate: String,
        /// Its value.
        object: String,
    },
    /// Renames the request's project. The new name can then be used to name it: `{id, name}`.
    #[serde(rename = "projects.rename")]
    ProjectsRename {
        /// The new name.
        name: String,
    },
    /// Moves all that the request's project holds into another, for which it then stands: `{moved, more}`.
    #[serde(rename = "projects.merge")]
    ProjectsMerge {
        /// The other project.
        into: Place,
    },
    /// Imports pawl's export, or the originals' journal lines, settings and experiences. Items that name no project go to the request's.
    /// The original's `preferences.md` is `{type: "preferences-file", text}`. `{imported, skipped, refused: [{index, reason}], work}`; `skipped` counts what was already there or forgotten.
    #[serde(rename = "import")]
    Import {
        /// At most 1,000 items.
        items: Vec<Value>,
    },
    /// Rebuilds what is derived from the records of the request's project, a batch at a time: `{more}`.
    #[serde(rename = "store.repair")]
    StoreRepair {},
    /// Tells the component what the library holds: `{changed, work}`. It is put off while file jobs wait.
    #[serde(rename = "library.sync")]
    LibrarySync {
        /// Text by path.
        files: BTreeMap<String, String>,
        /// Names in the harnesses' skill folders that are not pawl's.
        #[serde(default)]
        foreign: Vec<String>,
    },
    /// Creates the memory files that are missing, and writes and links the review skill.
    #[serde(rename = "library.setup")]
    LibrarySetup {
        /// How the agent is to run pawl, quoted for a shell.
        command: String,
    },
    /// Enables a candidate.
    #[serde(rename = "skills.enable")]
    SkillsEnable {
        /// The candidate.
        name: String,
    },
    /// Folds a candidate into an enabled skill, and removes the candidate.
    #[serde(rename = "skills.merge")]
    SkillsMerge {
        /// The candidate.
        name: String,
        /// The enabled skill.
        into: String,
        /// The merged `SKILL.md`. The default adds the candidate's new lines to the skill.
        text: Option<String>,
    },
    /// Rejects a candidate.
    #[serde(rename = "skills.reject")]
    SkillsReject {
        /// The candidate.
        name: String,
        /// Why.
        reason: Option<String>,
    },
    /// Archives an enabled skill.
    #[serde(rename = "skills.archive")]
    SkillsArchive {
        /// The skill.
        name: String,
    },
    /// Enables an archived skill again.
    #[serde(rename = "skills.restore")]
    SkillsRestore {
        /// The skill.
        name: String,
    },
    /// Replaces the text of a skill or candidate.
    #[serde(rename = "skills.edit")]
    SkillsEdit {
        /// The skill.
        name: String,
        /// The new `SKILL.md`.
        text: String,
    },
    /// Adds a candidate that an agent or a person drafted.
    #[serde(rename = "skills.draft")]
    SkillsDraft {
        /// The item of `skills.pending` that it answers.
        window: Option<String>,
        /// A `SKILL.md`, or `SKIP:` and a reason.
        text: String,
    },
    /// Adds a line to `USER.md` or an entry to `LESSONS.md`.
    #[serde(rename = "skills.note")]
    SkillsNote {
        /// With a title it is a lesson; without, a line of the profile.
        title: Option<String>,
        /// The text.
        text: String,
    },
    /// Saves today's summary.
    #[serde(rename = "skills.summary")]
    SkillsSummary {
        /// The default is the text of `skills.today`.
        text: Option<String>,
    },
    /// Takes a change back.
    #[serde(rename = "skills.undo")]
    SkillsUndo {
        /// A ledger entry. The default is the user's last change that still stands.
        id: Option<String>,
    },
    /// Ends a review. Its `summary` is the report, and the message of the commit that the host makes if the library is a repository.
    #[serde(rename = "skills.finish")]
    SkillsFinish {},
}
