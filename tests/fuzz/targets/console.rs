//! Console requests and session events, a line each, on one store.

#![no_main]

use pawl_fuzz::component::{Component, json_lines};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut component = Component::default();
    for request in json_lines(text) {
        component.query(&request);
        component.command(&request);
        component.session(&request);
        component.do_jobs(request["reply"].as_str().unwrap_or_default());
    }
    component.assert_sound();
});
