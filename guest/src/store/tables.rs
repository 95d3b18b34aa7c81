//! Every table of the store. A key outside them cannot be written, and `app::tables` must say for each of them
//! how it is forgotten, merged, exported and repaired.

/// Holds the version of the store's layout. It is the one key in no table.
pub const FORMAT_KEY: &str = "format";
/// The scope of what belongs to one user.
const USER: &str = "u/";
/// The scope of the project that holds what the user chose to recall everywhere.
pub const GLOBAL_SCOPE: &str = "u/global/";
/// Followed by a project's id, the scope of what a team may share.
pub const PROJECT_SCOPE: &str = "p/";

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Table {
            $($(#[$doc])* $name,)*
        }

        impl Table {
            /// In the order in which tables are exported, merged and forgotten.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// How its keys begin or, without a final `/`, its only key. A project's table is within the project's scope.
            pub const fn prefix(self) -> &'static str {
                match self {
                    $(Self::$name => $prefix,)*
                }
            }
        }
    };
}

tables! {
    /// The project's name, stamp and running totals.
    Project "project";
    /// What was forgotten, without its text. It comes first, so that an import knows what to leave out.
    Tombstones "forgotten/";
    /// Errors that return in separate sessions. Like the next two, it comes before the records that would fill it.
    Pitfalls "pitfalls";
    /// The commands that test, lint and build the project.
    Recipes "recipes";
    /// What the latest turns were about, edited and left undone.
    Recent "recent";
    /// What turns taught, and the user's own lessons.
    Experiences "experience/";
    /// Alike experiences.
    Groups "group/";
    /// How each turn went, and what it was given.
    Turns "turn/";
    /// The same turns, oldest first.
    TurnsByTime "turn-time/";
    /// What was asked and answered in them.
    Exchanges "exchange/";
    /// Facts such as the test command.
    Facts "facts";
    /// Hashes of calls that failed in bad turns of the last day.
    FailingCalls "failing-calls";
    /// For each word and error, the experiences that have it.
    Index "index/";
    /// For each word, all the turns and lessons that have it.
    Words "word/";
    /// The experiences by time, content, goal and order of collection.
    Lookups "by/";
    /// Records that a repair could not read.
    Damaged "damaged/";
    /// The projects that this user has worked in. A team's store holds others too.
    KnownProjects "u/project/";
    /// The project of each repository and work tree that this user has worked in, for when the folder is gone.
    Places "u/place/";
    /// Where each project lies on this machine.
    Roots "u/root/";
    /// The projects that hold each turn of a harness, so that it counts once.
    Filed "u/filed/";
    /// How far each of this machine's logs has been learned.
    LogMarks "u/log/";
    /// What the user has set.
    Settings "u/settings";
    /// The user's preferences.
    Profile "u/profile";
    /// Each skill's use and evidence.
    SkillRecords "u/library/skill/";
    /// Patterns that were false alarms, by project.
    Spared "u/spared/";
    /// A pass for the next cut or denial.
    Allowance "u/allow";
    /// Forgotten turns again, since a project's id can change.
    OwnTombstones "u/forgotten/";
    /// Live sessions.
    Sessions "u/session/";
    /// The calls of their open turns.
    SessionSteps "u/session-step/";
    /// What changes in them with each call, in small parts.
    SessionPulses "u/session-pulse/";
    /// The ids of the kept events that each has had.
    SessionReceipts "u/session-receipt/";
    /// Hashes of the words that the user marked as private, by session.
    PrivateWords "u/private/";
    /// The sessions, longest silent first.
    SessionsByDay "u/session-day/";
    /// The session that last took a prompt in each project.
    LatestSessions "u/session-latest/";
    /// Cuts, reminders and denials.
    Journal "u/journal/";
    /// When each harness was last heard from, by project.
    Harnesses "u/harness/";
    /// Model jobs for memory.
    Jobs "u/job/";
    /// Changes to the library that a host has yet to make.
    FileJobs "u/file-job/";
    /// What model calls have cost.
    Spending "u/spending";
    /// Stretches of work that wait for a draft.
    Windows "u/window/";
    /// Those that are still growing, by session.
    OpenWindows "u/window-open/";
    /// Hashes of the fixes and procedures that sessions met, by project.
    Recurring "u/recurring/";
    /// A copy of the library's files.
    LibraryFiles "u/library/file/";
    /// What is known of the library as a whole.
    LibraryIndex "u/library/index";
    /// Changes to the library, and how to undo them.
    Ledger "u/library/ledger/";
    /// The user's own records that a repair could not read.
    OwnDamaged "u/damaged/";
}

impl Table {
    /// Whether each project has a table of this kind. Otherwise the user has one.
    pub fn is_per_project(self) -> bool {
        !self.prefix().starts_with(USER)
    }

    /// The table that a key belongs to.
    pub fn of(key: &str) -> Option<Self> {
        let in_project =
            key.strip_prefix(GLOBAL_SCOPE).or_else(|| Some(key.strip_prefix(PROJECT_SCOPE)?.split_once('/')?.1));
        let rest = in_project.unwrap_or(key);
        let holds = |table: &Self| {
            if table.prefix().ends_with('/') { rest.starts_with(table.prefix()) } else { rest == table.prefix() }
        };
        Self::ALL.iter().copied().filter(|table| table.is_per_project() == in_project.is_some()).find(holds)
    }
}

#[test]
fn a_key_belongs_to_one_table_or_none() {
    assert_eq!(Table::of("p/0123/turn-time/1/a"), Some(Table::TurnsByTime));
    assert_eq!(Table::of("u/global/experience/a"), Some(Table::Experiences));
    assert_eq!(Table::of("u/forgotten/a"), Some(Table::OwnTombstones));
    for key in ["p/0123/novelty/a", "u/novelty", "u/settings-2", "experience/a"] {
        assert_eq!(Table::of(key), None);
    }
}
