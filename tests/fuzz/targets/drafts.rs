//! A skill as a model drafts it, and the library's files as a person edits them.

#![no_main]

use pawl_fuzz::component::Component;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut component = Component::default();
    let files = json!({ "skills/kept/SKILL.md": text, "memory/USER.md": text, "memory/LESSONS.md": text });
    component.command(&json!({ "op": "library.sync", "files": files }));
    component.do_jobs("");
    component.command(&json!({ "op": "skills.draft", "text": text }));
    component.do_jobs("");
    for skill in component.query(&json!({ "op": "skills.list" })).unwrap()["items"].as_array().unwrap() {
        component.query(&json!({ "op": "skills.show", "name": skill["name"] }));
        for op in ["skills.merge", "skills.undo", "skills.enable"] {
            component.command(&json!({ "op": op, "name": skill["name"], "into": "kept" }));
            component.do_jobs("");
        }
    }
    component.assert_sound();
});
