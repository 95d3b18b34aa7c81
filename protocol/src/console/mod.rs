//! The JSON of the `console` interface: one table of its operations, each with its request and its answer.

pub mod answer;
pub mod command;
pub mod query;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::answer::*;
use crate::tools::AgentTool;
use crate::{Project, Values};

/// A console request: an operation, with what any of them may carry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Request<T> {
    /// The project that it is about. Without one, lists and totals cover every project.
    pub project: Option<Project>,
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
    /// Keeps what looks like a secret in the user's own text. Without it that is redacted, with a warning in the answer. Ask the user first: `redact` with `typed` shows what would go.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub as_typed: bool,
    /// The operation and its own fields.
    #[serde(flatten)]
    pub op: T,
}

impl<T> Request<T> {
    /// A request about every project.
    pub fn new(op: T) -> Self {
        Self { project: None, utc_offset: 0, settings: Values::new(), cursor: None, limit: None, as_typed: false, op }
    }

    /// The same request with another operation, or the same one in another type.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Request<U> {
        let Self { project, utc_offset, settings, cursor, limit, as_typed, op } = self;
        Request { project, utc_offset, settings, cursor, limit, as_typed, op: change(op) }
    }
}

impl<T: Operation> From<T> for Request<T> {
    fn from(op: T) -> Self {
        Self::new(op)
    }
}

/// One operation's request, which fixes the type of its answer.
pub trait Operation: Sized + Clone + Serialize + DeserializeOwned {
    /// Its `op`.
    const NAME: &'static str;
    /// What it is answered with.
    type Answer: Serialize + DeserializeOwned;

    /// A request about one project or, with `None`, about all.
    fn about(self, project: impl Into<Option<Project>>) -> Request<Self> {
        Request { project: project.into(), ..Request::new(self) }
    }
}

/// Whether an operation reads or changes the library's files, so that a host first sends `library.sync`.
pub fn needs_sync(op: &str) -> bool {
    // The lessons of `LESSONS.md` are experiences too.
    op.starts_with("skills.")
        || ["status", "brief", "share", "import", "export", "memory.forget", "memory.edit"].contains(&op)
}

/// The counts in a command's answer that a host adds up while the answer has `more`.
pub const SUMMED: [&str; 2] = ["forgotten", "moved"];

/// Is shown each operation in turn.
#[cfg(feature = "schema")]
pub trait Visitor {
    /// Takes one operation.
    fn visit<O: Operation<Answer: schemars::JsonSchema> + schemars::JsonSchema>(&mut self);
}

macro_rules! operations {
    ($(#[$doc:meta])* $group:ident in $module:ident { $($name:literal $request:ident -> $answer:ty;)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "op")]
        #[allow(missing_docs, reason = "each request is documented at its type")]
        pub enum $group {
            $(#[serde(rename = $name)] $request($module::$request),)*
        }

        impl $group {
            /// Its `op`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$request(_) => $name,)*
                }
            }

            /// Shows each operation to a visitor.
            #[cfg(feature = "schema")]
            pub fn each(visitor: &mut impl Visitor) {
                $(visitor.visit::<$module::$request>();)*
            }
        }

        $(
            impl Operation for $module::$request {
                const NAME: &'static str = $name;
                type Answer = $answer;
            }

            impl From<$module::$request> for $group {
                fn from(request: $module::$request) -> Self {
                    Self::$request(request)
                }
            }
        )*
    };
}

operations! {
    /// A request that reads.
    Query in query {
        "status" Status -> Status;
        "stats" Stats -> Stats;
        "report" Report -> Report;
        "brief" Brief -> BriefText;
        "share" Share -> Shared;
        "tools.list" ToolsList -> List<AgentTool>;
        "tools.read" ToolsRead -> ToolAnswer;
        "session.status" SessionStatus -> SessionStatus;
        "session.rehearse" SessionRehearse -> Rehearsal;
        "journal.list" JournalList -> JournalPage;
        "journal.stats" JournalStats -> JournalStats;
        "settings.list" SettingsList -> SettingList;
        "memory.list" MemoryList -> ExperiencePage;
        "memory.search" MemorySearch -> Page<FoundExperience>;
        "memory.show" MemoryShow -> ExperienceDetails;
        "preferences.list" PreferencesList -> List<PreferenceItem>;
        "pitfalls.list" PitfallsList -> List<PitfallItem>;
        "facts.list" FactsList -> List<FactItem>;
        "projects.list" ProjectsList -> List<ProjectItem>;
        "jobs.list" JobsList -> List<JobItem>;
        "logs.marks" LogsMarks -> LogMarks;
        "export" Export -> Page<ExportItem>;
        "redact" Redact -> Redacted;
        "calls.scan" CallsScan -> CallsVerdict;
        "skills.list" SkillsList -> List<SkillItem>;
        "skills.show" SkillsShow -> SkillDetails;
        "skills.health" SkillsHealth -> SkillsHealth;
        "skills.log" SkillsLog -> Page<LedgerEntry>;
        "skills.pending" SkillsPending -> PendingDrafts;
        "skills.today" SkillsToday -> Today;
        "store.check" StoreCheck -> StoreCheck;
        "preview" Preview -> Value;
    }
}

operations! {
    /// A request that writes.
    Command in command {
        "settings.set" SettingsSet -> SettingsApplied;
        "allow" Allow -> Allowance;
        "journal.wrong" JournalWrong -> FalseAlarm;
        "journal.clear" JournalClear -> JournalCleared;
        "memory.add" MemoryAdd -> Added;
        "memory.edit" MemoryEdit -> EditedExperience;
        "memory.forget" MemoryForget -> Forgotten;
        "memory.collect" MemoryCollect -> Progress;
        "preferences.add" PreferencesAdd -> Added;
        "preferences.approve" PreferencesApprove -> Added;
        "pitfalls.edit" PitfallsEdit -> Added;
        "tools.write" ToolsWrite -> ToolAnswer;
        "jobs.resume" JobsResume -> Progress;
        "logs.mark" LogsMark -> Progress;
        "facts.set" FactsSet -> Added;
        "projects.enter" ProjectsEnter -> List<ProjectName>;
        "projects.rename" ProjectsRename -> ProjectName;
        "projects.merge" ProjectsMerge -> Merged;
        "import" Import -> Imported;
        "store.repair" StoreRepair -> Progress;
        "store.redact" StoreRedact -> Redaction;
        "store.rebuild" StoreRebuild -> Progress;
        "library.sync" LibrarySync -> Synced;
        "library.setup" LibrarySetup -> LibraryChange;
        "skills.enable" SkillsEnable -> LibraryChange;
        "skills.merge" SkillsMerge -> LibraryChange;
        "skills.reject" SkillsReject -> LibraryChange;
        "skills.archive" SkillsArchive -> LibraryChange;
        "skills.restore" SkillsRestore -> LibraryChange;
        "skills.edit" SkillsEdit -> LibraryChange;
        "skills.collect" SkillsCollect -> PendingDraft;
        "skills.draft" SkillsDraft -> LibraryChange;
        "skills.note" SkillsNote -> LibraryChange;
        "skills.summary" SkillsSummary -> LibraryChange;
        "skills.undo" SkillsUndo -> LibraryChange;
        "skills.finish" SkillsFinish -> LibraryChange;
    }
}
