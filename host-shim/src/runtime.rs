//! The engine and the compiled component, shared by every instance.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Config, Engine};

use crate::bindings::{Pawl, PawlPre};
use crate::cache::Cache;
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
    /// A folder in which to keep the compiled component. Compiling takes seconds; loading, a millisecond.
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
    /// The defaults, with a cache.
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

impl Runtime {
    /// Compiles the component, or loads it from the cache. A cache that cannot be used only costs time.
    pub fn new(options: Options) -> Result<Self> {
        Self::load(COMPONENT, options)
    }

    /// Whether another process would find the compiled component in this folder.
    pub fn is_cached_in(&self, folder: &std::path::Path) -> bool {
        let engine = self.0.linked.engine();
        Cache::new(folder, engine).load(engine).is_some()
    }

    /// Compiles another release's component. The cache is not used, since it holds this one's.
    #[doc(hidden)]
    pub fn of_component(component: &[u8], options: Options) -> Result<Self> {
        Self::load(component, Options { cache: None, ..options })
    }

    fn load(wasm: &[u8], options: Options) -> Result<Self> {
        let mut config = Config::new();
        // With NaNs made canonical and relaxed SIMD off, every machine computes the same bits.
        config
            .epoch_interruption(true)
            .cranelift_nan_canonicalization(true)
            .wasm_relaxed_simd(false)
            .generate_address_map(false);
        let engine = Engine::new(&config).map_err(Error::load)?;
        let cache = options.cache.as_deref().map(|folder| Cache::new(folder, &engine));
        let component = match cache.as_ref().and_then(|cache| cache.load(&engine)) {
            Some(component) => component,
            None => {
                let component = Component::new(&engine, wasm).map_err(Error::load)?;
                cache.map(|cache| cache.save(&component));
                component
            }
        };
        let mut linker = Linker::new(&engine);
        Pawl::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state).map_err(Error::load)?;
        let linked = linker.instantiate_pre(&component).and_then(PawlPre::new).map_err(Error::load)?;

        let ticking = engine.weak();
        let tick = move || {
            while ticking.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                std::thread::sleep(TICK);
            }
        };
        std::thread::Builder::new()
            .name("pawl-deadline".to_owned())
            .spawn(tick)
            .map_err(|error| Error::Load(error.to_string()))?;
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
