//! This machine as pawl's hosts see it. It knows no harness, and runs no component.

pub mod backups;
pub mod detached;
pub mod environment;
pub mod files;
pub mod home;
pub mod json;
pub mod network;
pub mod platform;
pub mod project;
pub mod shell;
pub mod words;
