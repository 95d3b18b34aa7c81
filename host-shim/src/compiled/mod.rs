//! The component as machine code, which the build script made for this platform's baseline processor.
//!
//! It runs where it lies in the program's file, so a process reads only the pages that it uses. On Linux the
//! component's data is kept apart, and is mapped too.

#[cfg(target_os = "linux")]
mod memory;
mod settings;
#[cfg(target_os = "linux")]
mod space;

use std::process::Command;
use std::ptr::NonNull;
use std::sync::Arc;

use wasmtime::component::Component;
use wasmtime::{CustomCodeMemory, Engine, Result, ensure};

const TARGET: &str = env!("PAWL_TARGET");

#[repr(C, align(4096))]
struct Pages<Bytes: ?Sized>(Bytes);

static CODE: &Pages<[u8]> = &Pages(*include_bytes!(concat!(env!("OUT_DIR"), "/code")));

/// Lets a part of the program's own constants run.
struct InPlace;

impl CustomCodeMemory for InPlace {
    fn required_alignment(&self) -> usize {
        1
    }

    fn publish_executable(&self, start: *const u8, length: usize) -> Result<()> {
        // SAFETY: these pages hold constants, which stay readable and were never writable.
        Ok(unsafe { region::protect(start, length, region::Protection::READ_EXECUTE) }?)
    }

    fn unpublish_executable(&self, _: *const u8, _: usize) -> Result<()> {
        Ok(())
    }
}

/// The component that this library was built with. A process may call this only once.
pub fn built_in() -> Result<Component> {
    let mut config = settings::config(TARGET);
    config.with_custom_code_memory(Some(Arc::new(InPlace)));
    #[cfg(target_os = "linux")]
    config.with_host_memory(Arc::new(memory::WithData));
    // SAFETY: the build script compiled these bytes with the same wasmtime, and they last as long as the program.
    unsafe { Component::deserialize_raw(&Engine::new(&config)?, NonNull::from(&CODE.0)) }
}

/// Another component. It needs the compiler that the build left behind, and so works only where pawl was built.
pub fn other(wasm: &[u8]) -> Result<Component> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("component.wasm");
    std::fs::write(&input, wasm)?;
    let output = Command::new(env!("PAWL_COMPILER")).arg(TARGET).arg(input).arg(folder.path()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    let engine = Engine::new(&settings::config(TARGET))?;
    // SAFETY: the compiler has just written this file, in a private folder.
    unsafe { Component::deserialize(&engine, std::fs::read(folder.path().join("code"))?) }
}
