//! `pawl-compiler TARGET COMPONENT FOLDER [--split]` writes the files that `host-shim/src/compiled` describes.

mod data;
#[path = "../../src/compiled/settings.rs"]
mod settings;

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, anyhow, bail};
use wasmtime::Engine;

fn compile(component: &[u8], target: &str) -> Result<Vec<u8>> {
    let attempt = || {
        let mut config = settings::config(target);
        // With a target named, Cranelift assumes its baseline processor and not this machine's.
        config.target(target)?.cranelift_nan_canonicalization(true);
        Engine::new(&config)?.precompile_component(component)
    };
    attempt().map_err(|error| anyhow!("the component cannot be compiled for {target}: {error:#}"))
}

fn write_whole(component: &[u8], target: &str, folder: &Path) -> Result<()> {
    Ok(fs::write(folder.join("code"), compile(component, target)?)?)
}

fn write_split(component: &[u8], target: &str, folder: &Path) -> Result<()> {
    let (component, data) = data::split(component)?;
    fs::write(folder.join("data"), data.bytes)?;
    fs::write(folder.join("data-offset"), data.offset.to_string())?;
    write_whole(&component, target, folder)
}

fn main() -> Result<()> {
    match &Vec::from_iter(env::args().skip(1))[..] {
        [target, component, folder] => write_whole(&fs::read(component)?, target, Path::new(folder)),
        [target, component, folder, flag] if flag == "--split" => {
            write_split(&fs::read(component)?, target, Path::new(folder))
        }
        _ => bail!("usage: pawl-compiler TARGET COMPONENT FOLDER [--split]"),
    }
}
