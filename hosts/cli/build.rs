//! Embeds the npm package when `./x dist` names it, so that `pawl install` needs nothing but the command.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=PAWL_NPM_PACKAGE");
    // `include_dir!` does not tell cargo what it reads.
    println!("cargo::rerun-if-changed=../web");
    println!("cargo::rerun-if-changed=../../fixtures/ab");
    let package = env::var("PAWL_NPM_PACKAGE").ok().inspect(|path| println!("cargo::rerun-if-changed={path}"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("pawl.tgz"), package.map(fs::read).transpose()?.unwrap_or_default())
}
