//! Experience memory, through the built component.

pub mod brief;
mod languages;
mod preferences;
mod recall;
mod scoring;
mod upkeep;
mod windows;

use std::ops::{Deref, DerefMut};

use pawl_host::{Evaluation, Project, Query, Selection, Step, Turn};
use serde_json::{Value, json};

use crate::support::*;

pub const DAY: u64 = 24 * 60 * 60 * 1000;
pub const ROUNDING: &str = "Checkout total is off by one cent when a discount is applied";
/// Recalls the turn of `ROUNDING` without restating it.
pub const LIKE_ROUNDING: &str = "Wrong checkout total with two discount codes";
pub const NO_PRICES: &str = "Error: Cannot find module './generated/prices'";

pub fn bash(command: &str, ok: bool, output: &str) -> Step {
    Step { tool: "bash".into(), input: command.into(), ok: Some(ok), output: output.into() }
}

/// Reads a file, edits it and passes the tests.
pub fn edit_and_test(path: &str) -> Vec<Step> {
    let on_file = |tool: &str| Step { tool: tool.into(), ..bash(&json!({ "path": path }).to_string(), true, "") };
    vec![on_file("read"), on_file("edit"), bash("pnpm test", true, "Tests  9 passed (9)")]
}

pub fn turn(id: &str, task: &str, steps: Vec<Step>) -> Turn {
    let (project, end) = (Project::named("shop"), Some("completed".into()));
    Turn { id: id.into(), project, task: task.into(), steps, end, ..Turn::default() }
}

/// A turn that shares no telling word with that of another number.
pub fn numbered(number: usize) -> Turn {
    let word: String =
        format!("{number:03}").bytes().flat_map(|digit| [char::from(digit - b'0' + b'k'), 'o']).collect();
    turn(&format!("n{number}"), &format!("Rework {word}x {word}z"), edit_and_test(&format!("src/{word}.ts")))
}

pub fn with_details(turn: Turn, details: Value) -> Turn {
    Turn { details: Some(details.to_string()), ..turn }
}

/// A turn of `fixtures/turns/shop.jsonl`.
pub fn fixture_turn(id: &str) -> Turn {
    fixture_turns().into_iter().find(|turn| turn.id == id).unwrap()
}

pub fn fixture_turns() -> Vec<Turn> {
    let read = |record: &Value| Turn {
        answer: text(&record["final"]).into(),
        end: Some(text(&record["end"]).into()),
        ..turn(text(&record["id"]), text(&record["task"]), serde_json::from_value(record["steps"].clone()).unwrap())
    };
    json_lines(&std::fs::read_to_string(fixture("turns/shop.jsonl")).unwrap()).iter().map(read).collect()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// One field of each item.
pub fn column(items: &[Value], field: &str) -> Value {
    items.iter().map(|item| item[field].clone()).collect()
}

/// The text that effects inject in a slot, or nothing.
pub fn injected(effects: &[Value], slot: &str) -> String {
    effects.iter().filter(|effect| effect["slot"] == slot).map(|effect| text(&effect["text"])).collect()
}

/// The component, at work in the project `shop`.
pub struct Shop(Component);

impl Deref for Shop {
    type Target = Component;

    fn deref(&self) -> &Component {
        &self.0
    }
}

impl DerefMut for Shop {
    fn deref_mut(&mut self) -> &mut Component {
        &mut self.0
    }
}

impl Shop {
    pub fn empty() -> Self {
        Self(Component::new())
    }

    /// With the fixture's turns learned.
    pub fn stocked() -> Self {
        let mut shop = Self::empty();
        for turn in fixture_turns() {
            shop.evaluate(&turn);
        }
        shop
    }

    pub fn evaluate(&mut self, turn: &Turn) -> Evaluation {
        self.0.now += 1000;
        self.0.pawl.evaluate_turn(turn, self.0.now).unwrap()
    }

    /// Returns the id of the turn's experience.
    pub fn learn(&mut self, turn: &Turn) -> String {
        self.evaluate(turn).experience.unwrap()
    }

    pub fn select(&mut self, query: &Query) -> Selection {
        self.0.pawl.select_experiences(query, self.0.now).unwrap()
    }

    pub fn recall(&mut self, task: &str) -> Selection {
        self.select(&Query::task(Project::named("shop"), task))
    }

    pub fn hint(&mut self, error: &str) -> Selection {
        self.select(&Query::error(Project::named("shop"), error))
    }

    pub fn prompt(&mut self, session: &str, turn: &str, text: &str) -> Vec<Value> {
        self.event(json!({ "type": "prompt", "session": session, "turn": turn, "text": text }))
    }

    pub fn result(&mut self, session: &str, step: &Step) -> Vec<Value> {
        let mut event = json!(step);
        (event["type"], event["session"]) = ("tool-result".into(), session.into());
        self.event(event)
    }

    /// Runs a turn as a live session does, and returns all its effects.
    pub fn play(&mut self, session: &str, turn: &Turn) -> Vec<Value> {
        let mut effects = self.prompt(session, &turn.id, &turn.task);
        for step in &turn.steps {
            effects.extend(self.result(session, step));
        }
        let end = json!({ "type": "turn-end", "session": session, "end": turn.end, "answer": turn.answer });
        effects.extend(self.event(end));
        effects
    }

    pub fn items(&mut self, op: &str) -> Vec<Value> {
        self.query(json!({ "op": op, "limit": 1000 }))["items"].as_array().unwrap().clone()
    }

    /// The experience that holds a turn, in full.
    pub fn of_turn(&mut self, turn: &str) -> Value {
        let holds = |item: &&Value| item["sources"].as_array().unwrap().contains(&turn.into());
        let id = self.items("memory.list").iter().find(holds).unwrap_or_else(|| panic!("{turn} is not stored"))["id"]
            .clone();
        self.query(json!({ "op": "memory.show", "id": id }))
    }

    pub fn stats(&mut self) -> Value {
        self.query(json!({ "op": "stats" }))
    }

    pub fn forget(&mut self, id: &Value) {
        self.command(json!({ "op": "memory.forget", "ids": [id] }));
    }

    pub fn assert_sound(&mut self) {
        assert_eq!(self.query(json!({ "op": "store.check", "project": { "name": "shop" } }))["problems"], json!([]));
    }

    /// Every key and value of the store, as lower-case text.
    pub fn stored_text(&mut self) -> String {
        let entries = pawl_host::store::dump(self.pawl.store()).unwrap();
        entries
            .iter()
            .map(|(key, value)| format!("{key} {}\n", String::from_utf8_lossy(value)).to_lowercase())
            .collect()
    }
}
