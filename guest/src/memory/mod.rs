//! Experience: keeping what turns teach, and recalling it.

pub mod learn;
pub mod lessons;
pub mod profile;
pub mod recipes;
pub mod records;
pub mod search;
pub mod strategy;
pub mod upkeep;
