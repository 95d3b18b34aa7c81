//! The address space of one memory on Linux.
//!
//! The compiled code checks no bounds. It counts on a fault wherever its 32-bit addresses lead past the memory's end, so
//! those 4 GiB are normally reserved. Under `ulimit -v` they cannot be. The memory is then put in a part of the address
//! space where the kernel puts nothing unasked, with nothing after it, and only what it uses is mapped.

use std::io;
use std::ops::Range;
use std::ptr;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};

/// A cap below this may not hold the reservations of a busy proxy, which has an instance for each stream.
const ROOMY_BYTES: libc::rlim_t = 512 << 30;

/// The largest page of any system. So much is mapped to claim a place.
const PAGE_BYTES: usize = 64 << 10;

pub struct Space {
    /// The addresses that are mapped. They begin with a guard.
    mapped: Range<usize>,
    base: usize,
}

fn is_capped() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it only writes to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 && limit.rlim_cur < ROOMY_BYTES }
}

/// Maps pages that cannot be touched yet: at an address if that is free, and without one anywhere.
fn map(address: Option<usize>, length: usize) -> io::Result<Range<usize>> {
    let (hint, flags) =
        (ptr::without_provenance_mut(address.unwrap_or(0)), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
    // SAFETY: without MAP_FIXED the kernel replaces no mapping.
    let start = match unsafe { libc::mmap(hint, length, PROT_NONE, flags, -1, 0) } {
        MAP_FAILED => return Err(io::Error::last_os_error()),
        start => start.expose_provenance(),
    };
    if address.is_some_and(|address| address != start) {
        drop(Space { mapped: start..start + length, base: start });
        return Err(io::ErrorKind::AddrInUse.into());
    }
    Ok(start..start + length)
}

/// A program and its heap lie at the bottom or past the middle. Other mappings grow down from the stack, or up from
/// a quarter or a third of the way. A cap keeps each of them from growing far.
fn unused_addresses() -> Range<usize> {
    // SAFETY: it only reads the auxiliary vector. This entry points into the first thread's stack.
    let top = (unsafe { libc::getauxval(libc::AT_RANDOM) } as usize).next_power_of_two();
    top / 16..top / 4
}

impl Space {
    pub fn new(capacity: usize, guard: usize) -> io::Result<Self> {
        let length = guard + capacity + guard;
        if !is_capped() {
            return map(None, length).map(|mapped| Self { base: mapped.start + guard, mapped });
        }
        let mut places = unused_addresses().step_by(length.next_power_of_two());
        let claimed = places.find_map(|place| map(Some(place), PAGE_BYTES).ok()).ok_or(io::ErrorKind::OutOfMemory)?;
        Ok(Self { base: claimed.end, mapped: claimed })
    }

    pub fn base(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.base)
    }

    /// The offsets count from the base, and must lie within the capacity.
    pub fn make_writable(&mut self, offsets: Range<usize>) -> io::Result<()> {
        let missing = (self.base + offsets.end).saturating_sub(self.mapped.end);
        if missing > 0 {
            self.mapped.end = map(Some(self.mapped.end), missing)?.end;
        }
        let start = self.base().wrapping_add(offsets.start);
        // SAFETY: the range is this space's own.
        match unsafe { libc::mprotect(start.cast(), offsets.len(), PROT_READ | PROT_WRITE) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        // SAFETY: the range is this space's own, and wasmtime drops a memory only after its instance.
        unsafe { libc::munmap(ptr::with_exposed_provenance_mut(self.mapped.start), self.mapped.len()) };
    }
}
