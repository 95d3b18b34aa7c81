//! Experience: keeping what turns teach, and recalling it.

pub mod brief;
pub mod leads;
pub mod learn;
pub mod lessons;
pub mod notes;
pub mod profile;
pub mod records;
pub mod search;
pub mod strategy;
pub mod upkeep;
