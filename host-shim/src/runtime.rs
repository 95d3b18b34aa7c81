//! The engine and the compiled component, shared by every instance.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use wasmtime::component::{Component, HasSelf, Linker};

use crate::bindings::{Pawl, PawlPre};
use crate::compiled;
use crate::error::{Error, Result};
use crate::instance::State;
use crate::recording::Recorder;

/// The component that this library was built with: `pawl.wasm`.
pub const COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/pawl.wasm"));

/// How often deadlines are checked.
const TICK: Duration = Duration::from_millis(50);

/// How to set a [`Runtime`] up. Start from `Options::default()`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// It has no effect, since the component is compiled when pawl is built.
    pub cache: Option<PathBuf>,
    /// How long one call may run. It can only abort a call, never change its result. The default is 30 s.
    pub deadline: Duration,
    /// The most memory for one instance. The default is the component's own maximum, 256 MiB.
    pub memory_bytes: usize,
    /// A file to which every call is appended, for [`replay`](crate::recording::replay). It holds raw text.
    pub recording: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { cache: None, deadline: Duration::from_secs(30), memory_bytes: 256 << 20, recording: None }
    }
}

impl Options {
    /// The defaults. The folder is not used.
    pub fn cached_in(folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..Self::default() }
    }
}

/// The compiled component. Clones are cheap, and may be sent to other threads.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub linked: PawlPre<State>,
    pub deadline_ticks: u64,
    pub memory_bytes: usize,
    pub recorder: Option<Recorder>,
}

/// Gives a component its import, and starts the clock of its engine's deadlines.
fn link(component: Component) -> wasmtime::Result<PawlPre<State>> {
    let mut linker = Linker::new(component.engine());
    Pawl::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    let engine = component.engine().weak();
    std::thread::Builder::new().name("pawl-deadline".to_owned()).spawn(move || {
        while engine.upgrade().map(|engine| engine.increment_epoch()).is_some() {
            std::thread::sleep(TICK);
        }
    })?;
    PawlPre::new(linker.instantiate_pre(&component)?)
}

impl Runtime {
    /// Loads the component, in under a millisecond.
    pub fn new(options: Options) -> Result<Self> {
        // Code that runs in place can be loaded only once, so every runtime of a process shares it.
        static BUILT_IN: LazyLock<std::result::Result<PawlPre<State>, String>> =
            LazyLock::new(|| compiled::built_in().and_then(link).map_err(|error| format!("{error:#}")));
        Self::with(BUILT_IN.clone().map_err(Error::Load)?, options)
    }

    /// Always true: no process has to compile the component.
    pub fn is_cached_in(&self, _folder: &std::path::Path) -> bool {
        true
    }

    /// Compiles another release's component, on the machine where pawl was built.
    #[doc(hidden)]
    pub fn of_component(component: &[u8], options: Options) -> Result<Self> {
        Self::with(compiled::other(component).and_then(link).map_err(Error::load)?, options)
    }

    fn with(linked: PawlPre<State>, options: Options) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            linked,
            // One more, as the first tick may come at once.
            deadline_ticks: u64::try_from(options.deadline.as_millis().div_ceil(TICK.as_millis()) + 1)
                .unwrap_or(u64::MAX / 2),
            memory_bytes: options.memory_bytes,
            recorder: options.recording.as_deref().map(Recorder::open).transpose()?,
        })))
    }

    /// The names of the component's imports.
    pub fn imports(&self) -> Vec<String> {
        let linked = &self.0.linked;
        linked
            .instance_pre()
            .component()
            .component_type()
            .imports(linked.engine())
            .map(|(name, _)| name.to_owned())
            .collect()
    }
}
