//! The use cases, each of which draws on several subjects.

pub mod console;
mod context;
mod export;
mod forget;
mod import;
pub mod jobs;
mod lessons_file;
mod merge;
mod profile;
mod repair;
mod report;
mod rescreen;
pub mod session;
mod share;
mod summary;
mod tables;
mod tools;

use self::context::Context;
