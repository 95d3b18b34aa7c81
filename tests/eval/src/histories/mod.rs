//! Real histories: replaying them through `session.handle`, and counting what pawl said.
//!
//! Replaying and counting are apart, and neither knows the host, so the guest can also be measured natively.
//! The figures must equal those of the script that comes with the corpus.

mod calls;
mod corpus;
mod counts;
mod leads;
mod replay;
mod told;

pub use corpus::{History, PastTurn, Pitfall, each_project, read};
pub use counts::{Counts, count};
pub use leads::{Lead, Wanted, leads, wanted};
pub use replay::{replay, replay_turn};
pub use told::{Around, Told};
