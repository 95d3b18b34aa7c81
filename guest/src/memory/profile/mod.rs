//! What holds in every session: the user's preferences, and facts about a project.

pub mod facts;
pub mod preferences;
