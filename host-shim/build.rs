//! Builds the guest and compiles it to machine code, so that `cargo build` and `cargo install` need only Rust and its
//! wasm target.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const GUEST_TARGET: &str = "wasm32-wasip2";
const MAX_MEMORY_BYTES: u32 = 256 << 20;

fn fail(message: &str) -> ! {
    eprintln!("{message}");
    exit(1)
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| fail(&format!("cargo's variable {name}: {error}")))
}

fn root() -> PathBuf {
    Path::new(&variable("CARGO_MANIFEST_DIR")).join("..")
}

fn run(command: &mut Command, failure: &str) {
    if !command.status().is_ok_and(|status| status.success()) {
        fail(failure);
    }
}

/// A folder of its own, as the outer build holds the lock on its. Every profile and platform shares this one.
fn inner_target_dir(out: &Path, target: &str) -> PathBuf {
    let folder = out.ancestors().nth(4).unwrap_or(out);
    folder.parent().filter(|_| folder.ends_with(target)).unwrap_or(folder).join("guest")
}

/// What a cross build for this machine's own triple has set, as cargo-zigbuild does. It would have all built anew.
fn cross_variables() -> Vec<String> {
    if env::var("CARGO_TARGET_APPLIES_TO_HOST").as_deref() != Ok("false") {
        return Vec::new();
    }
    let host = variable("HOST").replace('-', "_").to_uppercase();
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| name.ends_with("APPLIES_TO_HOST") || name.to_uppercase().contains(&host)).collect()
}

fn cargo(arguments: &str, target_dir: &Path, flags: &[String]) -> Command {
    let mut command = Command::new(variable("CARGO"));
    command.args(arguments.split(' ')).arg("--target-dir").arg(target_dir).current_dir(root());
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    command.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CARGO_INCREMENTAL");
    for name in cross_variables() {
        command.env_remove(name);
    }
    command
}

fn require_guest_target() {
    let libraries =
        Command::new(variable("RUSTC")).args(["--print", "target-libdir", "--target", GUEST_TARGET]).output();
    if !libraries.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).exists()) {
        fail(&format!(
            "pawl's component needs Rust's {GUEST_TARGET} target. Add it with:\n\n    rustup target add {GUEST_TARGET}\n"
        ));
    }
}

fn build_guest(target_dir: &Path) -> PathBuf {
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned(), format!("-Clink-arg=--max-memory={MAX_MEMORY_BYTES}")];
    flags.extend(env::var("CARGO_HOME").map(|home| format!("--remap-path-prefix={home}=cargo")));
    flags.push(format!("--remap-path-prefix={}=target", target_dir.display()));
    let arguments = "rustc --package=pawl-guest --lib --crate-type=cdylib --profile=component";
    // The guest is optimised for size, but the detector's loops of fixed length must still be unrolled.
    let own_flags = ["--target", GUEST_TARGET, "--", "-Cllvm-args=-unroll-optsize-threshold=300"];
    run(cargo(arguments, target_dir, &flags).args(own_flags), "the guest did not build");
    target_dir.join(GUEST_TARGET).join("component/pawl_guest.wasm")
}

/// It is no build dependency, since cargo would then build Cranelift again for every profile.
fn build_compiler(target_dir: &Path) -> PathBuf {
    let arguments = "build --package=pawl-compiler --features=cranelift --profile=compiler";
    run(&mut cargo(arguments, target_dir, &[]), "the component's compiler did not build");
    target_dir.join(format!("compiler/pawl-compiler{}", env::consts::EXE_SUFFIX))
}

fn main() {
    for input in ["guest", "protocol", "wit", "Cargo.lock", "host-shim/compiler", "host-shim/src/compiled/settings.rs"]
    {
        println!("cargo::rerun-if-changed={}", root().join(input).display());
    }
    require_guest_target();
    let (out, target) = (PathBuf::from(variable("OUT_DIR")), variable("TARGET"));
    let target_dir = inner_target_dir(&out, &target);
    let (component, compiler) = (build_guest(&target_dir), build_compiler(&target_dir));
    fs::copy(&component, out.join("pawl.wasm")).unwrap_or_else(|error| fail(&error.to_string()));

    let split = (variable("CARGO_CFG_TARGET_OS") == "linux").then_some("--split");
    run(Command::new(&compiler).arg(&target).arg(component).arg(out).args(split), "the component did not compile");
    println!("cargo::rustc-env=PAWL_TARGET={target}");
    println!("cargo::rustc-env=PAWL_COMPILER={}", compiler.display());
}
