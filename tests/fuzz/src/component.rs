//! The guest, built natively, over a store in memory. It may refuse anything, and must never panic.

use pawl_guest::MemoryStore;
use serde_json::{Value, json};

const NOW: u64 = 1_800_000_000_000;

#[derive(Default)]
pub struct Component(MemoryStore);

impl Component {
    pub fn query(&mut self, request: &Value) -> Option<Value> {
        pawl_guest::query(&mut self.0, &request.to_string(), NOW).ok().map(|answer| answer.parse().unwrap())
    }

    pub fn command(&mut self, request: &Value) -> Option<Value> {
        loop {
            let answer: Value = pawl_guest::command(&mut self.0, &request.to_string(), NOW).ok()?.parse().unwrap();
            if answer["more"] != true {
                return Some(answer);
            }
        }
    }

    /// As a host does after a command, but with the files' changes taken as made.
    pub fn do_jobs(&mut self, reply: &str) {
        for _ in 0..20 {
            let worker = r#"{"files": true, "locked": true, "model": true}"#;
            let Ok(Some(job)) = pawl_guest::next_job(&mut self.0, worker, NOW) else { return };
            let result = json!({ "id": job.parse::<Value>().unwrap()["id"], "text": reply });
            pawl_guest::complete_job(&mut self.0, &result.to_string(), NOW).unwrap();
        }
    }

    pub fn session(&mut self, request: &Value) {
        pawl_guest::handle(&mut self.0, &request.to_string(), NOW).ok();
        pawl_guest::plan(&mut self.0, &request.to_string(), NOW).ok();
    }

    /// Whatever was accepted can be listed, and the index agrees with it.
    pub fn assert_sound(&mut self) {
        for op in ["status", "stats", "export", "memory.list", "journal.stats", "skills.list", "skills.health"] {
            self.query(&json!({ "op": op })).expect(op);
        }
        for project in self.query(&json!({ "op": "projects.list" })).unwrap()["items"].as_array().unwrap() {
            let check = self.query(&json!({ "op": "store.check", "project": { "name": project["id"] } })).unwrap();
            assert_eq!(check["problems"], json!([]));
        }
    }
}

/// The lines that are JSON.
pub fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().filter_map(|line| line.parse().ok())
}
