//! A pawl store on PostgreSQL, for a team or a fleet of agents.
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use pawl_host::{Options, Pawl, Runtime};
//! use pawl_postgres::PostgresStore;
//!
//! let store = PostgresStore::open("postgres://pawl@db.example/pawl", "build-agents", Duration::from_secs(5))?;
//! let pawl = Pawl::new(&Runtime::new(Options::default())?, store);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod connection;
mod store;
mod table;

pub use store::PostgresStore;
