//! Seeded sequences of learning, editing, merging and forgetting.

use std::time::Duration;

use fastrand::Rng;
use pawl_host::store::SqliteStore;
use pawl_host::{Pawl, Project, Query, Turn};

use super::*;
use crate::memory::{NO_PRICES, Shop, bash, edit_and_test, fixture_turns, text, with_details};

const PROJECTS: [&str; 3] = ["shop", "blog", "wiki"];
const SUBJECTS: [&str; 4] = ["checkout total", "search index", "login form", "tax report"];

/// A word that only one turn has, and that stemming leaves whole.
fn own_word(number: usize) -> String {
    let letters: String = format!("{number:03}").bytes().map(|digit| char::from(digit - b'0' + b'k')).collect();
    format!("zq{letters}x")
}

/// A store at work, and the turns that it has had.
struct World {
    shop: Shop,
    random: Rng,
    turns: Vec<Turn>,
}

impl World {
    fn new(seed: u64) -> Self {
        Self { shop: Shop::empty(), random: Rng::with_seed(seed), turns: Vec::new() }
    }

    fn project(&mut self) -> Project {
        Project::named(self.random.choice(PROJECTS).unwrap())
    }

    fn finish(&mut self, request: Value) {
        let now = self.shop.now;
        // A merge is refused if the two are one already.
        while self.shop.pawl.command(&request.to_string(), now).is_ok_and(|answer| answer.contains(r#""more":true"#)) {}
    }

    fn invent(&mut self) -> Turn {
        let (word, subject) = (own_word(self.turns.len()), self.random.choice(SUBJECTS).unwrap());
        let task = match self.random.u8(..5) {
            0 => "go ahead".to_owned(),
            1 => format!("From now on use {word}. Fix the {subject}"),
            _ => format!("Fix the {subject} for {word}"),
        };
        let mut steps = edit_and_test(&format!("src/{word}.ts"));
        if self.random.bool() {
            steps.splice(..0, [bash("pnpm test", false, NO_PRICES), bash(&format!("pnpm codegen {word}"), true, "")]);
        }
        steps.push(bash(
            &format!("{} test {word}", self.random.choice(["pnpm", "npm", "yarn"]).unwrap()),
            true,
            "3 passed",
        ));
        let answer = format!("I changed `{word}()` so that it now rounds. I did not update the {word} docs.");
        let (id, project, end) = (format!("t{}", self.turns.len()), self.project(), Some("completed".into()));
        Turn { id, project, task, steps, answer, end, details: None }
    }

    fn learn(&mut self) {
        let turn = self.invent();
        let session = format!("{}{}", turn.project.name.clone().unwrap(), self.random.u8(..2));
        if self.random.bool() {
            let mut events =
                vec![json!({ "type": "start" }), json!({ "type": "prompt", "turn": turn.id, "text": turn.task })];
            events.push(json!({ "type": "turn-end", "end": turn.end, "answer": turn.answer, "steps": turn.steps }));
            for mut event in events {
                (event["session"], event["project"]) = (session.as_str().into(), json!(turn.project));
                self.shop.event(event);
            }
        } else {
            self.shop.evaluate(&with_details(turn.clone(), json!({ "harness": "test", "session": session })));
        }
        self.turns.push(turn);
    }

    fn any_record(&mut self) -> Option<Value> {
        self.random.choice(self.shop.items("memory.list"))
    }

    fn merge(&mut self) {
        let request = json!({ "op": "projects.merge", "project": self.project(), "into": self.project() });
        self.finish(request);
    }

    /// Gives the ids of the turns that it forgot.
    fn forget(&mut self) -> Vec<Value> {
        let Some(record) = self.any_record() else { return Vec::new() };
        let (at, project) = (record["at"].as_u64().unwrap(), json!({ "name": record["project"] }));
        let is_by_id = self.random.bool();
        self.finish(match is_by_id {
            true => json!({ "op": "memory.forget", "ids": [record["id"]] }),
            false => json!({ "op": "memory.forget", "project": project, "since": at, "before": at + 1 }),
        });
        record["sources"].as_array().unwrap().clone()
    }

    fn type_something(&mut self) {
        let typed = ["make ship MSG=\"$NOTE\"", "a password: press Enter", "token: hunter22", "两行\n文字", "Use <b>"];
        let (typed, id) = (self.random.choice(typed).unwrap(), self.any_record().map(|record| record["id"].clone()));
        let requests = [
            json!({ "op": "memory.add", "text": typed }),
            json!({ "op": "memory.edit", "id": id, "text": typed, "pinned": self.random.bool() }),
            json!({ "op": "preferences.add", "text": typed }),
            json!({ "op": "facts.set", "predicate": self.random.choice(["test", "port"]), "object": typed }),
            json!({ "op": "settings.set", "values": { "guard.retry.message": typed } }),
        ];
        let mut request = self.random.choice(requests).unwrap();
        (request["project"], request["asTyped"]) = (json!(self.project()), self.random.bool().into());
        self.finish(request);
    }

    fn live(&mut self, steps: usize) {
        for _ in 0..steps {
            match self.random.u8(..20) {
                0 => self.merge(),
                1 | 2 => drop(self.forget()),
                3..=8 => self.type_something(),
                _ => self.learn(),
            }
        }
    }
}

fn export(shop: &mut Shop) -> Vec<Value> {
    let (mut cursor, mut items) = (Value::Null, Vec::new());
    loop {
        let mut page = shop.query(json!({ "op": "export", "cursor": cursor }));
        items.append(page["items"].as_array_mut().unwrap());
        cursor = page["next"].take();
        if cursor.is_null() {
            return items;
        }
    }
}

fn recalls(shop: &mut Shop) -> Vec<Value> {
    let tasks = SUBJECTS.into_iter().map(str::to_owned).chain(fixture_turns().into_iter().map(|turn| turn.task));
    let tasks: Vec<String> = tasks.collect();
    let queries = PROJECTS.map(Project::named).into_iter().flat_map(|project| {
        let of_tasks: Vec<Query> = tasks.iter().map(|task| Query::task(project.clone(), task)).collect();
        of_tasks.into_iter().chain([Query::error(project, NO_PRICES)])
    });
    queries.map(|query| json!(shop.select(&query).items)).collect()
}

#[test]
fn an_export_imported_into_an_empty_store_gives_the_same_store() {
    for seed in 0..12 {
        let (mut world, mut copy) = (World::new(seed), Shop::empty());
        world.live(50);
        let exported = export(&mut world.shop);
        copy.now = world.shop.now;
        let answer = copy.command(json!({ "op": "import", "items": exported }));
        assert_eq!(answer["refused"], json!([]), "seed {seed}");
        let again = export(&mut copy);
        assert_eq!(exported.iter().zip(&again).find(|(own, copied)| own != copied), None, "seed {seed}");
        assert_eq!(exported.len(), again.len(), "seed {seed}");
        for op in ["facts.list", "preferences.list", "pitfalls.list", "memory.list", "projects.list"] {
            assert_eq!(world.shop.items(op), copy.items(op), "seed {seed}: {op}");
        }
    }
}

#[test]
fn an_edit_that_is_undone_leaves_every_recall_as_it_was() {
    for seed in 0..6 {
        let mut world = World { shop: Shop::stocked(), ..World::new(seed) };
        (0..20).for_each(|_| world.learn());
        let before = recalls(&mut world.shop);
        for _ in 0..4 {
            let record = world.any_record().unwrap();
            for text in [&format!("{} Mind the tax report.", text(&record["text"])), "Something else", ""] {
                world.shop.command(json!({ "op": "memory.edit", "id": record["id"], "text": text }));
            }
            assert_eq!(recalls(&mut world.shop), before, "seed {seed}");
        }
    }
}

#[test]
fn no_word_of_a_forgotten_turn_is_left_in_the_file() {
    for seed in 0..8 {
        let (sandbox, mut world) = (Sandbox::new(), World::new(seed));
        let store = SqliteStore::open(&sandbox.pawl_home.join("store.sqlite"), Duration::from_secs(5)).unwrap();
        world.shop.pawl = Pawl::new(runtime(), store);
        let mut forgotten = Vec::new();
        for _ in 0..60 {
            match world.random.u8(..12) {
                0 => world.merge(),
                1 | 2 => forgotten.extend(world.forget()),
                3 => drop(
                    world
                        .random
                        .choice(world.turns.clone())
                        .map(|turn| world.shop.evaluate(&with_details(turn, json!({ "harness": "test" })))),
                ),
                _ => world.learn(),
            }
        }
        assert!(!forgotten.is_empty());
        let stored = world.shop.stored_text();
        for (number, turn) in world.turns.iter().enumerate() {
            let (word, is_forgotten) = (own_word(number), forgotten.contains(&turn.id.as_str().into()));
            let holders: Vec<&str> = stored.lines().filter(|line| is_forgotten && line.contains(&word)).collect();
            assert_eq!(sandbox.holds(&word), !is_forgotten, "seed {seed}, {}: {holders:?}", turn.id);
        }
    }
}
