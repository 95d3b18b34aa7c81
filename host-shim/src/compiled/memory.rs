//! The component's memory on Linux. Its megabytes of tables are mapped into it, as copying them would double a hook's time.

use std::{io, ptr};

use libc::{MAP_FAILED, MREMAP_DONTUNMAP, MREMAP_FIXED, MREMAP_MAYMOVE};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType, Result, ensure};

use super::Pages;
use super::space::Space;

/// What the component's data segments held. Its code was compiled without them.
static DATA: &Pages<[u8]> = &Pages(*include_bytes!(concat!(env!("OUT_DIR"), "/data")));
const DATA_OFFSET: usize = include!(concat!(env!("OUT_DIR"), "/data-offset"));

/// Makes memories that begin with [`DATA`] in its place.
pub struct WithData;

// SAFETY: each memory has a `Space` of its own, of the size that wasmtime asks for.
unsafe impl MemoryCreator for WithData {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        capacity: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let make = || -> Result<Memory> {
            let capacity = capacity.unwrap_or(minimum);
            let mut memory = Memory { space: Space::new(capacity, guard)?, capacity, size: 0 };
            memory.grow_to(minimum)?;
            memory.place_data()?;
            Ok(memory)
        };
        Ok(Box::new(make().map_err(|error| format!("no memory for the component: {error}"))?))
    }
}

struct Memory {
    space: Space,
    capacity: usize,
    size: usize,
}

impl Memory {
    fn place_data(&mut self) -> Result<()> {
        let (source, length) = (DATA.0.as_ptr(), DATA.0.len());
        ensure!(DATA_OFFSET + length <= self.size, "its data does not fit");
        let place = self.as_ptr().wrapping_add(DATA_OFFSET);
        // SAFETY: with DONTUNMAP the source stays a private mapping of the program's file, and nothing has ever
        // written to it, so it reads as before. No place is named yet, as a kernel that refuses would unmap it first.
        let twin = unsafe {
            libc::mremap(
                source.cast_mut().cast(),
                length,
                length,
                MREMAP_MAYMOVE | MREMAP_DONTUNMAP,
                ptr::null_mut::<u8>(),
            )
        };
        // Kernels before 5.13 refuse, and so do those with larger pages than the data is aligned to.
        if twin == MAP_FAILED {
            // SAFETY: the range was checked above, and is writable.
            unsafe { ptr::copy_nonoverlapping(source, place, length) };
            return Ok(());
        }
        // SAFETY: both ranges are this memory's own.
        let moved = unsafe { libc::mremap(twin, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, place) };
        ensure!(moved != MAP_FAILED, "its data cannot be mapped: {}", io::Error::last_os_error());
        self.space.make_writable(DATA_OFFSET..DATA_OFFSET + length)?;
        Ok(())
    }
}

// SAFETY: the base never moves, `size` bytes from it are writable, and the rest of the space faults.
unsafe impl LinearMemory for Memory {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> Result<()> {
        ensure!(size <= self.capacity, "it cannot grow to {size} bytes");
        self.space.make_writable(self.size..size)?;
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.space.base()
    }
}
