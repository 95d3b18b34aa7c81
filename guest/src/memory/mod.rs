//! Experience: scoring turns, keeping what they teach, and recalling it.

pub mod experience;
pub mod facts;
pub mod forget;
pub mod groups;
pub mod index;
pub mod injection;
pub mod learn;
pub mod lesson;
pub mod outcome;
pub mod pattern;
pub mod preferences;
pub mod rank;
pub mod recall;
pub mod records;
pub mod retention;
pub mod strategy;
pub mod terms;
pub mod turn;
pub mod turn_log;
