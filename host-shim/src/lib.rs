//! Runs the pawl component under wasmtime, over a key-value store.
//!
//! A [`Runtime`] loads the component, which was compiled when this library was built. From it, a [`Guard`] watches model streams and needs no
//! store, and a [`Pawl`] learns, recalls and handles sessions, each call in one transaction. Both survive
//! a trap or a missed deadline: the call fails, and the next one gets a fresh instance.
//!
//! ```
#![doc = include_str!("../examples/embed.rs")]
//! ```

mod bindings;
mod compiled;
mod error;
mod guard;
mod instance;
mod pawl;
pub mod platform;
pub mod recording;
mod runtime;
pub mod store;

pub use error::{Error, Result};
pub use guard::{Guard, Watch};
pub use pawl::Pawl;
pub use pawl_protocol as protocol;
pub use pawl_protocol::{Channel, Cue, Evaluation, Item, Project, Query, Selection, Step, Turn, Verdict, limits};
pub use runtime::{COMPONENT, Options, Runtime};
