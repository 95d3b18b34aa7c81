//! One instance of the component, made when it is first needed and again after a trap.

use wasmtime::ResourceLimiter;

use crate::bindings::Pawl;
use crate::bindings::pawl::core::store as wit;
use crate::error::{Error, Result};
use crate::recording::Traffic;
use crate::runtime::Runtime;
use crate::store::{Store, StoreError};

/// What the component's import reaches.
#[derive(Default)]
pub struct State {
    /// Present while a transaction is open.
    pub store: Option<Box<dyn Store>>,
    /// The store's first failure in this call, which the component sees only as text.
    pub failure: Option<StoreError>,
    /// Present while a call is being recorded.
    pub traffic: Option<Traffic>,
    pub memory_bytes: usize,
    memory_limit: usize,
}

pub type Context = wasmtime::Store<State>;

pub struct Instance {
    pub context: Context,
    pub exports: Pawl,
    deadline_ticks: u64,
}

impl Instance {
    pub fn new(runtime: &Runtime) -> Result<Self> {
        let shared = &runtime.0;
        let mut context =
            Context::new(shared.linked.engine(), State { memory_limit: shared.memory_bytes, ..State::default() });
        context.limiter(|state| state);
        context.set_epoch_deadline(shared.deadline_ticks);
        // The component's own memory bounds what it can hand over.
        context.set_hostcall_fuel(usize::MAX);
        let exports = shared.linked.instantiate(&mut context).map_err(Error::load)?;
        Ok(Self { context, exports, deadline_ticks: shared.deadline_ticks })
    }

    /// After an error the instance must be dropped.
    #[inline]
    pub fn call<T>(&mut self, call: impl FnOnce(&Pawl, &mut Context) -> wasmtime::Result<T>) -> Result<T> {
        self.context.set_epoch_deadline(self.deadline_ticks);
        call(&self.exports, &mut self.context).map_err(Error::trap)
    }
}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        let is_allowed = desired <= self.memory_limit;
        if is_allowed {
            self.memory_bytes = desired;
        }
        Ok(is_allowed)
    }

    fn table_growing(&mut self, _current: usize, _desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

type Answer<T> = std::result::Result<T, wit::StoreError>;

impl State {
    fn ask<T>(&mut self, question: impl FnOnce(&mut dyn Store) -> std::result::Result<T, StoreError>) -> Answer<T> {
        let store =
            self.store.as_deref_mut().ok_or_else(|| wit::StoreError::Failed("no transaction is open".to_owned()))?;
        question(store).map_err(|error| {
            let answer = if error == StoreError::Busy {
                wit::StoreError::Busy
            } else {
                wit::StoreError::Failed(error.to_string())
            };
            self.failure.get_or_insert(error);
            answer
        })
    }
}

impl wit::Host for State {
    fn get(&mut self, key: String) -> Answer<Option<Vec<u8>>> {
        Ok(self.get_many(vec![key])?.pop().flatten())
    }

    fn get_many(&mut self, keys: Vec<String>) -> Answer<Vec<Option<Vec<u8>>>> {
        let values = self.ask(|store| store.get_many(&keys))?;
        if let Some(traffic) = &mut self.traffic {
            keys.iter().zip(&values).for_each(|(key, value)| value.iter().for_each(|value| traffic.read(key, value)));
        }
        Ok(values)
    }

    fn scan(&mut self, prefix: String, after: Option<String>, limit: u32) -> Answer<Vec<wit::Entry>> {
        let entries = self.ask(|store| store.scan(&prefix, after.as_deref(), limit))?;
        if let Some(traffic) = &mut self.traffic {
            entries.iter().for_each(|(key, value)| traffic.read(key, value));
        }
        Ok(entries.into_iter().map(|(key, value)| wit::Entry { key, value }).collect())
    }

    fn write(&mut self, changes: Vec<wit::Change>) -> Answer<()> {
        let changes: Vec<_> = changes.into_iter().map(|change| (change.key, change.value)).collect();
        if let Some(traffic) = &mut self.traffic {
            changes.iter().for_each(|(key, value)| traffic.write(key, value.as_deref()));
        }
        self.ask(|store| store.write(&changes))
    }
}
