//! Reads what an agent did from its tool calls, whatever its harness calls the tools.

pub mod call;
pub mod commands;
pub mod failure;
pub mod files;
pub mod fingerprint;
pub mod fix;
pub mod goal;
mod powershell;
pub mod private_files;
pub mod safety;
pub mod shell;
pub mod tool;
