//! Takes the initial contents of its memory out of a component.

use anyhow::{Result, anyhow};
use wasm_encoder::reencode::{Error, Reencode, ReencodeComponent};
use wasm_encoder::{Component, DataSection};
use wasmparser::{Data, DataKind, Operator, Parser};

/// A multiple of every system's page size.
const PAGE_BYTES: usize = 64 << 10;

/// Whole pages of memory, and where they begin.
pub struct Image {
    pub offset: usize,
    pub bytes: Vec<u8>,
}

/// The memory from address 0, as the segments so far have filled it.
#[derive(Default)]
struct Collector {
    memory: Vec<u8>,
}

impl Reencode for Collector {
    type Error = &'static str;

    fn parse_data(&mut self, _: &mut DataSection, segment: Data) -> Result<(), Error<Self::Error>> {
        let DataKind::Active { memory_index: 0, offset_expr } = segment.kind else {
            return Err(Error::UserError("a data segment is not for the first memory"));
        };
        let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else {
            return Err(Error::UserError("a data segment has no constant address"));
        };
        let (start, end) = (value as usize, value as usize + segment.data.len());
        self.memory.resize(self.memory.len().max(end.next_multiple_of(PAGE_BYTES)), 0);
        self.memory[start..end].copy_from_slice(segment.data);
        Ok(())
    }
}

impl ReencodeComponent for Collector {}

/// The component without its data segments, and what they would have put into its one memory.
pub fn split(component: &[u8]) -> Result<(Vec<u8>, Image)> {
    let (mut collector, mut rest) = (Collector::default(), Component::new());
    collector.parse_component(&mut rest, Parser::new(0), component).map_err(|error| anyhow!("{error}"))?;
    let empty_bytes = collector.memory.iter().take_while(|byte| **byte == 0).count();
    let offset = empty_bytes - empty_bytes % PAGE_BYTES;
    Ok((rest.finish(), Image { offset, bytes: collector.memory.split_off(offset) }))
}
