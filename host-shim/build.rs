//! Builds the guest, so that `cargo build` and `cargo install` need only Rust and its wasm target.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const TARGET: &str = "wasm32-wasip2";
const MAX_MEMORY_BYTES: u32 = 256 << 20;

fn fail(message: &str) -> ! {
    eprintln!("{message}");
    exit(1)
}

fn variable(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_else(|| fail(&format!("cargo did not set {name}"))).into()
}

fn main() {
    let root = variable("CARGO_MANIFEST_DIR").join("..");
    for input in ["guest", "protocol", "wit", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let libraries = Command::new(variable("RUSTC")).args(["--print", "target-libdir", "--target", TARGET]).output();
    if !libraries.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).exists()) {
        fail(&format!(
            "pawl's component needs Rust's {TARGET} target. Add it with:\n\n    rustup target add {TARGET}\n"
        ));
    }

    // A folder of its own, as the outer build holds the lock on its. Checks and builds share this one.
    let out = variable("OUT_DIR");
    let target_dir = out.ancestors().nth(4).unwrap_or(&out).join("guest");
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned(), format!("-Clink-arg=--max-memory={MAX_MEMORY_BYTES}")];
    flags.extend(env::var("CARGO_HOME").map(|home| format!("--remap-path-prefix={home}=cargo")));
    flags.push(format!("--remap-path-prefix={}=target", target_dir.display()));
    let built = Command::new(variable("CARGO"))
        .args([
            "rustc",
            "--package=pawl-guest",
            "--lib",
            "--crate-type=cdylib",
            "--profile=component",
            "--target",
            TARGET,
            "--target-dir",
        ])
        .arg(&target_dir)
        .current_dir(&root)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_INCREMENTAL")
        .status();
    if !built.is_ok_and(|status| status.success()) {
        fail("the guest did not build");
    }

    let component = fs::read(target_dir.join(TARGET).join("component/pawl_guest.wasm"))
        .unwrap_or_else(|error| fail(&error.to_string()));
    println!("cargo::rustc-env=PAWL_COMPONENT_HASH={:032x}", xxhash_rust::xxh3::xxh3_128(&component));
    fs::write(out.join("pawl.wasm"), component).unwrap_or_else(|error| fail(&error.to_string()));
}
