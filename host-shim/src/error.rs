//! How a call can fail.

use crate::store::StoreError;

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Whatever it wrote has been rolled back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The component answered with a failure.
    #[error("{message}")]
    Refused {
        /// One of the kinds that the WIT lists, such as `invalid` or `newer-format`.
        kind: String,
        /// One sentence for a person.
        message: String,
    },
    /// The store failed, or stayed locked.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The component trapped, ran out of memory or missed its deadline.
    #[error("the component stopped: {0}")]
    Trap(String),
    /// The component could not be compiled or instantiated.
    #[error("the component cannot be loaded as pawl:core@1: {0}")]
    Load(String),
    /// A recording could not be written or read.
    #[error("{0}")]
    Recording(String),
}

impl Error {
    pub(crate) fn load(error: wasmtime::Error) -> Self {
        Self::Load(format!("{error:#}"))
    }

    pub(crate) fn trap(error: wasmtime::Error) -> Self {
        match error.downcast_ref() {
            Some(wasmtime::Trap::Interrupt) => Self::Trap("it missed its deadline".to_owned()),
            _ => Self::Trap(error.root_cause().to_string()),
        }
    }
}
