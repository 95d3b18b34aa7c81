//! Tests through the built component and the built command. They need only Rust.

mod support;

mod asking;
mod backends;
mod command;
mod doctor;
mod guard;
mod hooks;
mod install;
mod jobs;
mod learning_all;
mod memory;
mod moving;
mod privacy;
mod project_files;
mod release;
mod session;
mod sharing;
mod shim;
mod skill_files;
mod skills;
mod transcripts;
mod trust;
