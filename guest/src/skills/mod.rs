//! Skills: drafted quietly, enabled only by the user, and kept as plain files.

pub mod change;
pub mod collect;
pub mod drafting;
pub mod format;
pub mod inspect;
pub mod library;
pub mod notes;
pub mod places;
mod recurrence;
pub mod review;
pub mod usage;
