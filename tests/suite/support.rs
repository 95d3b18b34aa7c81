//! Runs the built command in a sandbox, and the built component under wasmtime.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use pawl_host::store::MemoryStore;
use pawl_host::{Options, Pawl, Runtime};
use serde_json::Value;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new(Options::default()).unwrap());

pub fn runtime() -> &'static Runtime {
    &RUNTIME
}

pub fn fixture(name: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    root.join("fixtures").join(name).to_str().unwrap().to_owned()
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A temporary HOME and PAWL_HOME, with a cleared environment.
pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    pub pawl_home: PathBuf,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in(std::env::temp_dir()).unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let (home, pawl_home) = (root.join("home"), root.join("pawl"));
        std::fs::create_dir(&home).unwrap();
        pawl_host::platform::create_private_folder(&pawl_home).unwrap();
        Self { root, home, pawl_home, _folder: folder }
    }

    /// No agent's command is on its PATH, since there is no PATH.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pawl"));
        command
            .args(arguments)
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", &self.home)
            .env("PAWL_HOME", &self.pawl_home)
            .env("TZ", "UTC");
        if cfg!(windows) {
            command
                .env("USERPROFILE", &self.home)
                .envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A command may exit without reading it.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The lines that a successful command prints.
    pub fn json(&self, arguments: &[&str]) -> Vec<Value> {
        let output = self.run(arguments);
        assert_eq!(output.code, 0, "{arguments:?}: {output:?}");
        json_lines(&output.stdout)
    }

    pub fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    }
}

/// The component over a store in memory, with a clock that the test moves.
pub struct Component {
    pub pawl: Pawl,
    pub now: u64,
}

impl Component {
    pub fn new() -> Self {
        Self { pawl: Pawl::new(runtime(), MemoryStore::default()), now: 1_800_000_000_000 }
    }

    /// Sends an event of session `s` in project `shop`, unless it names others, a second later than the last.
    pub fn event(&mut self, mut event: Value) -> Vec<Value> {
        for (field, default) in
            [("harness", "test".into()), ("session", "s".into()), ("project", serde_json::json!({ "name": "shop" }))]
        {
            event.as_object_mut().unwrap().entry(field).or_insert(default);
        }
        self.now += 1000;
        serde_json::from_str(&self.pawl.handle(&event.to_string(), self.now).unwrap()).unwrap()
    }

    pub fn query(&mut self, request: Value) -> Value {
        serde_json::from_str(&self.pawl.query(&request.to_string(), self.now).unwrap()).unwrap()
    }

    pub fn command(&mut self, request: Value) -> Value {
        serde_json::from_str(&self.pawl.command(&request.to_string(), self.now).unwrap()).unwrap()
    }

    pub fn set(&mut self, values: Value) {
        self.command(serde_json::json!({ "op": "settings.set", "values": values }));
    }
}
