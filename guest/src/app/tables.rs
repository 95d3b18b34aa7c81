//! What forgetting, merging, export and repair do with each table. A new table does not compile until it has a row.

use super::export::{self, Export};
use super::forget::{Forget, tables as forget};
use super::merge::{self, Merge};
use super::repair::{Repair, reads};
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::notes::recent::Recent;
use crate::memory::notes::recipes::Recipes;
use crate::memory::profile::preferences::Profile;
use crate::queue::spending::Spending;
use crate::settings::Layers;
use crate::skills::library::Index;
use crate::store::tables::Table;

pub struct Upkeep {
    pub forget: Option<Forget>,
    pub merge: Option<Merge>,
    pub export: Export,
    pub repair: Repair,
}

/// For a table that holds no text of a turn, and nothing that a merged project or another machine needs.
const NOTHING: Upkeep = Upkeep { forget: None, merge: None, export: Export::StaysBehind, repair: Repair::Skipped };

fn notes<N: Notes>() -> Upkeep {
    Upkeep {
        forget: Some(forget::notes::<N>),
        merge: Some(merge::notes::<N>),
        export: Export::Single(export::notes::<N>),
        repair: Repair::Skipped,
    }
}

pub fn upkeep(table: Table) -> Upkeep {
    match table {
        // The head of an export lists the projects, and a merge ends by making one an alias of the other.
        Table::Project | Table::KnownProjects => NOTHING,
        Table::Tombstones => Upkeep {
            forget: Some(forget::bury),
            merge: Some(merge::tombstones),
            export: Export::Paged(export::tombstone),
            repair: Repair::Skipped,
        },
        Table::OwnTombstones => Upkeep { forget: Some(forget::bury_for_user), ..NOTHING },
        Table::Pitfalls => {
            Upkeep { forget: Some(forget::pitfalls), merge: Some(merge::pitfalls), ..notes::<Pitfalls>() }
        }
        Table::Recipes => notes::<Recipes>(),
        Table::Recent => notes::<Recent>(),
        Table::Experiences => Upkeep {
            forget: Some(forget::experiences),
            merge: Some(merge::experiences),
            export: Export::Paged(export::experience),
            // Filling the index sets aside those that cannot be read.
            repair: Repair::Skipped,
        },
        // Removing an experience takes it out of these four.
        Table::Groups => Upkeep { export: Export::Paged(export::group), ..NOTHING },
        Table::Index | Table::Words | Table::Lookups => Upkeep { repair: Repair::Derived, ..NOTHING },
        Table::Turns => Upkeep {
            forget: Some(forget::turns),
            merge: Some(merge::turns),
            export: Export::Paged(export::turn),
            repair: Repair::Skipped,
        },
        Table::TurnsByTime => Upkeep { merge: Some(merge::turns_by_time), ..NOTHING },
        // Each goes, or moves, with its turn.
        Table::Exchanges => Upkeep { export: Export::Paged(export::exchange), ..NOTHING },
        Table::Facts => Upkeep {
            forget: Some(forget::facts),
            merge: Some(merge::facts),
            export: Export::Paged(export::facts),
            repair: Repair::Skipped,
        },
        Table::Settings => Upkeep {
            forget: None,
            merge: Some(merge::settings),
            export: Export::Whole(export::settings),
            repair: Repair::SetAside(reads::<Layers>),
        },
        Table::Profile => Upkeep {
            forget: Some(forget::preferences),
            merge: Some(merge::preferences),
            export: Export::Whole(export::profile),
            repair: Repair::SetAside(reads::<Profile>),
        },
        Table::Spared => Upkeep { merge: Some(merge::spared), export: Export::Whole(export::spared), ..NOTHING },
        Table::Journal => Upkeep {
            forget: Some(forget::journal),
            merge: Some(merge::journal),
            export: Export::Whole(export::journal),
            repair: Repair::Skipped,
        },
        Table::Sessions => Upkeep { forget: Some(forget::sessions), ..NOTHING },
        // These follow their session.
        Table::SessionSteps
        | Table::SessionPulses
        | Table::SessionReceipts
        | Table::SessionsByDay
        | Table::LatestSessions => NOTHING,
        // A turn that is learned again must still hide these.
        Table::PrivateWords => NOTHING,
        // A merged project's id stands for the other, and an import files each turn anew.
        Table::Places | Table::Roots | Table::Filed => NOTHING,
        // Only hashes and offsets.
        Table::LogMarks => NOTHING,
        Table::Jobs => Upkeep { forget: Some(forget::jobs), ..NOTHING },
        Table::Windows => Upkeep { forget: Some(forget::windows), ..NOTHING },
        Table::OpenWindows => Upkeep { forget: Some(forget::open_windows), ..NOTHING },
        Table::SkillRecords => {
            Upkeep { forget: Some(forget::skill_records), export: Export::Whole(export::skill_records), ..NOTHING }
        }
        // The library's files are the truth. The host exports them, and a forgotten draft is removed as a file.
        Table::LibraryFiles | Table::Ledger | Table::FileJobs => NOTHING,
        Table::LibraryIndex => Upkeep { repair: Repair::SetAside(reads::<Index>), ..NOTHING },
        Table::Spending => Upkeep { repair: Repair::SetAside(reads::<Spending>), ..NOTHING },
        // Only hashes and times, which soon lapse.
        Table::FailingCalls | Table::Recurring | Table::Allowance | Table::Harnesses => NOTHING,
        // Nobody can read these.
        Table::Damaged | Table::OwnDamaged => NOTHING,
    }
}

/// Whether a table holds text that pawl captured, to which later rules for secrets must be applied.
pub fn holds_captured_text(table: Table) -> bool {
    use Table::*;
    match table {
        Pitfalls | Recipes | Recent | Experiences | Groups | Turns | Exchanges | Facts | Profile | SkillRecords
        | Sessions | SessionSteps | Journal | Spending | Windows | OpenWindows => true,
        // Derived from the records.
        Index | Words | Lookups => false,
        // The user's own files and settings.
        Settings | LibraryFiles | LibraryIndex | Ledger | FileJobs => false,
        Project | Tombstones | TurnsByTime | FailingCalls | Damaged | KnownProjects | Places | Roots | Filed
        | Spared | Allowance | OwnTombstones | SessionPulses | SessionReceipts | PrivateWords | SessionsByDay
        | LatestSessions | Harnesses | Jobs | Recurring | OwnDamaged | LogMarks => false,
    }
}
