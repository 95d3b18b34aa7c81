//! Experiences in words: pawl's own, and a model's.

mod judgement;
pub mod lesson;
pub mod reflection;
mod subject;
pub mod title;
pub mod undone;
