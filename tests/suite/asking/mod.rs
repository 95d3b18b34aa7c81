//! Asking pawl: the report, search, the agent's tools, sharing, and what the user is shown.

mod commands;
mod mcp;
mod models;
mod report;
mod search;
mod sharing;

use std::path::{Path, PathBuf};

use pawl_host::{Step, Turn};
use serde_json::{Value, json};

use crate::memory::*;
use crate::support::*;
use crate::trust::Agent;

const QUESTION: &str = "Which database should the carts live in?";
const DECISION: &str = "We keep carts in SQLite. The tills work offline, so a server is out.";

fn talk(id: &str, task: &str, answer: &str) -> Turn {
    let details = json!({ "harness": "codex", "session": id, "log": format!("/logs/{id}.jsonl") });
    with_details(Turn { answer: answer.into(), ..turn(id, task, Vec::new()) }, details)
}

/// Falls into the pitfall so many times, and then gets past it.
fn stumbling(times: usize) -> Vec<Step> {
    let fixing = [bash("pnpm codegen", true, "Generated src/generated/prices.ts"), bash("pnpm test", true, "9 passed")];
    vec![bash("pnpm test", false, NO_PRICES); times].into_iter().chain(fixing).collect()
}

fn in_shop(mut request: Value) -> Value {
    request["project"] = json!({ "name": "shop" });
    request
}

impl Sandbox {
    fn repository(&self, name: &str) -> PathBuf {
        self.write(&format!("home/{name}/.git/config"), "");
        self.write(&format!("home/{name}/main.py"), "");
        self.home.join(name)
    }

    fn run_in(&self, folder: &Path, arguments: &[&str]) -> Output {
        let output = self.command(arguments).current_dir(folder).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Two sessions that fall into the same pitfall.
    fn stumble_in(&self, folder: &Path) {
        for (number, task) in ["Round the invoices", "Speed up the export"].into_iter().enumerate() {
            let id = format!("{}-{number}", folder.display());
            let steps = stumbling(1);
            self.learn_record(&json!({ "id": id, "session": id, "workspace": folder, "task": task, "steps": steps }));
        }
    }
}
