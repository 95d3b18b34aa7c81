//! Guards the model streams of any agent, from between it and its server.
//!
//! What the client is sent is worked out without any I/O, by a [`relay`] and the [`dialect`] of the API. The
//! `server` feature adds the listener, which takes each request through its plan and any retries.

pub mod dialect;
mod frames;
pub mod leftovers;
pub mod relay;
#[cfg(feature = "server")]
pub mod server;
mod think;
