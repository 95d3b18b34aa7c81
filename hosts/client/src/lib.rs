//! The component as this machine's hosts use it: a typed client over the home's store, and what is built on that.

pub mod brief;
mod client;
pub mod console;
pub mod held_back;
pub mod hook;
pub mod http;
pub mod input;
pub mod jobs;
pub mod library;
mod open;
mod optimistic;
pub mod pending;
pub mod rebuild;
pub mod salvage;
pub mod share;
pub mod signals;

pub use client::Client;
pub use open::{Patience, is_busy, open_store, runtime};
