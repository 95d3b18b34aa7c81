//! The loops in a turn that pawl did not see live, for the report.

use std::collections::HashSet;

use anyhow::Result;
use pawl_client::Client;
use pawl_harness::logs::{LoggedTurn, Stream};
use pawl_host::{Guard, Runtime};
use pawl_protocol::console::query::CallsScan;
use pawl_protocol::{LoggedLoop, Step, ToolKinds, limits};

/// No rule fires on a shorter text, or on fewer repeated calls.
const SHORTEST_BYTES: usize = 1500;
const FEWEST_REPEATS: usize = 3;
const CHUNK_BYTES: usize = 32 << 10;

pub struct Finder {
    guard: Guard,
    client: Client,
}

/// The calls from `onset` on that were made before.
fn repeats(steps: &[Step], onset: usize) -> usize {
    let mut seen = HashSet::new();
    steps.iter().enumerate().filter(|(at, step)| !seen.insert((&step.tool, &step.input)) && *at >= onset).count()
}

impl Finder {
    pub fn new(runtime: &Runtime) -> Self {
        Self { guard: Guard::new(runtime), client: Client::without_store(runtime) }
    }

    fn in_stream(&mut self, stream: &Stream) -> Result<Option<LoggedLoop>> {
        let (mut watch, mut rest) = (self.guard.watch("{}")?, stream.text.as_str());
        while !rest.is_empty() {
            let (chunk, after) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
            if let Some(verdict) = watch.feed_chunk(stream.channel, chunk)? {
                let characters = (stream.text.chars().count() as u32).saturating_sub(verdict.onset);
                return Ok(Some(LoggedLoop { rule: verdict.rule, characters, calls: 0 }));
            }
            rest = after;
        }
        Ok(None)
    }

    pub fn among_calls(&mut self, steps: &[Step], tool_kinds: &ToolKinds) -> Result<Option<LoggedLoop>> {
        if repeats(steps, 0) < FEWEST_REPEATS {
            return Ok(None);
        }
        let verdict =
            self.client.query(CallsScan { steps: limits::cut_steps(steps), tool_kinds: tool_kinds.clone() })?;
        let calls = repeats(steps, verdict.onset.unwrap_or_default() as usize) as u32;
        Ok(verdict.rule.map(|rule| LoggedLoop { rule, characters: 0, calls }))
    }

    /// Notes a turn's loops in its details. Its streams are of no further use, and are dropped.
    pub fn note_in(&mut self, turn: &mut LoggedTurn) -> Result<()> {
        turn.details.loops.extend(self.among_calls(&turn.steps, &turn.details.tool_kinds)?);
        for stream in turn.streams.drain(..).filter(|stream| stream.text.len() >= SHORTEST_BYTES) {
            turn.details.loops.extend(self.in_stream(&stream)?);
        }
        Ok(())
    }
}
