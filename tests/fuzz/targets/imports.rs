//! An export, or the originals' data, as JSON Lines.

#![no_main]

use pawl_fuzz::component::{Component, json_lines};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut component, items) = (Component::default(), json_lines(text).collect::<Vec<_>>());
    component.command(&json!({ "op": "import", "project": { "name": "shop" }, "items": items }));
    component.do_jobs("");
    component.assert_sound();
});
