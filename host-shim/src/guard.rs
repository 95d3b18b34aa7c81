//! Watching streams.

use serde_json::{Value, json};
use wasmtime::component::ResourceAny;

use crate::bindings;
use crate::error::{Error, Result};
use crate::instance::Instance;
use crate::limits::TEXT_BYTES;
use crate::recording::{self, Line};
use crate::runtime::Runtime;
use pawl_protocol::{Channel, Verdict};

/// An instance that watches one stream at a time. It needs no store. For concurrent streams, make one each.
pub struct Guard {
    runtime: Runtime,
    instance: Option<Instance>,
}

/// The detector of one model response. Dropping it frees its state.
pub struct Watch<'a> {
    guard: &'a mut Guard,
    handle: ResourceAny,
    /// Its name in the recording, if there is one.
    name: Option<String>,
}

impl Guard {
    /// Costs nothing until the first watch.
    pub fn new(runtime: &Runtime) -> Self {
        Self { runtime: runtime.clone(), instance: None }
    }

    /// Opens a watch. `settings` is a JSON object of setting names and values, `{}` for the defaults.
    pub fn watch(&mut self, settings: &str) -> Result<Watch<'_>> {
        let mut instance = self.instance.take().map_or_else(|| Instance::new(&self.runtime), Ok)?;
        let opened = instance
            .call(|exports, context| exports.pawl_core_guard().watch().call_open(context, settings))?
            .map_err(Error::from);
        self.instance = Some(instance);
        let name = self.runtime.0.recorder.as_ref().map(recording::Recorder::watch_name);
        self.record("open", &name, || (settings.into(), recording::output(&opened.as_ref().map(|_| ()))))?;
        Ok(Watch { guard: self, handle: opened?, name })
    }

    /// The size of the instance's memory, which never shrinks.
    pub fn memory_bytes(&self) -> usize {
        self.instance.as_ref().map_or(0, |instance| instance.context.data().memory_bytes)
    }

    #[inline]
    fn record(
        &self,
        call: &str,
        watch: &Option<String>,
        values: impl FnOnce() -> (Value, Option<Value>),
    ) -> Result<()> {
        let Some(recorder) = &self.runtime.0.recorder else { return Ok(()) };
        let (input, output) = values();
        recorder.append(&Line {
            call: call.to_owned(),
            watch: watch.clone(),
            input,
            output: output.unwrap_or_default(),
            ..Line::default()
        })
    }
}

impl Watch<'_> {
    /// Reads the next piece of a channel. A verdict comes at most once for each channel, and is the same
    /// however the text is split. After an error this watch is dead; its [`Guard`] can open another.
    #[inline]
    pub fn feed_chunk(&mut self, channel: Channel, text: &str) -> Result<Option<Verdict>> {
        let mut rest = text;
        while rest.len() > TEXT_BYTES {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(TEXT_BYTES));
            if let Some(verdict) = self.feed(channel, piece)? {
                return Ok(Some(verdict));
            }
            rest = after;
        }
        self.feed(channel, rest)
    }

    #[inline]
    fn feed(&mut self, channel: Channel, text: &str) -> Result<Option<Verdict>> {
        let instance =
            self.guard.instance.as_mut().ok_or_else(|| Error::Trap("this watch stopped earlier".to_owned()))?;
        let verdict = instance.call(|exports, context| {
            exports.pawl_core_guard().watch().call_feed_chunk(context, self.handle, channel.into(), text)
        });
        let verdict =
            verdict.inspect_err(|_| self.guard.instance = None)?.map(|verdict| bindings::verdict(channel, verdict));
        self.guard.record("feed-chunk", &self.name, || {
            (json!({ "channel": channel, "text": text }), Some(json!({ "ok": verdict })))
        })?;
        Ok(verdict)
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let Some(instance) = &mut self.guard.instance else { return };
        if instance.call(|_, context| self.handle.resource_drop(context)).is_err() {
            self.guard.instance = None;
        }
        // A recording that lacks its last `drop` still replays.
        self.guard.record("drop", &self.name, || (Value::Null, Some(json!({ "ok": null })))).ok();
    }
}
