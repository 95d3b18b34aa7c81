//! What the hooks tell the component of a project's files: its instructions, and which files are gone.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

const TASK: &str = "Fix the rounding of discount codes in the checkout total";
const KEPT: &str = "src/totals.rs";
const DELETED: &str = "src/coupons.rs";
const TEST_COMMAND: &str = "cargo test --workspace";

/// A project in which three sessions of Claude Code did the same task, edited both files and passed the tests.
struct Shop {
    sandbox: Sandbox,
    folder: PathBuf,
}

impl Shop {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let shop = Self { folder: sandbox.root.join("shop"), sandbox };
        for file in [KEPT, DELETED] {
            shop.write(file, "// Rounds down.\n");
        }
        for session in ["first", "second", "third"] {
            shop.work(session);
        }
        shop
    }

    fn write(&self, file: &str, text: &str) {
        self.sandbox.write(&format!("shop/{file}"), text);
    }

    fn remove(&self, file: &str) {
        fs::remove_file(self.folder.join(file)).unwrap();
    }

    /// Runs a hook, and gives the context that it adds.
    fn hook(&self, harness: &str, session: &str, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        payload["cwd"] = json!(self.folder);
        for name in ["session_id", "prompt_id", "turn_id"] {
            payload[name] = session.into();
        }
        let output = self.sandbox.run_with_input(&["hook", harness], &payload.to_string());
        assert_eq!((output.code, output.stderr.as_str()), (0, ""));
        assert!(!self.sandbox.pawl_home.join("errors.jsonl").exists(), "{event} recorded a fault");
        let reply = json_lines(&output.stdout).pop().unwrap_or_default();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    fn work(&self, session: &str) {
        let send = |event: &str, payload: Value| self.hook("claude-code", session, event, payload);
        send("SessionStart", json!({ "source": "startup" }));
        send("UserPromptSubmit", json!({ "prompt": TASK }));
        for file in [KEPT, DELETED] {
            let input = json!({ "file_path": self.folder.join(file), "old_string": "down", "new_string": session });
            send("PostToolUse", json!({ "tool_name": "Edit", "tool_input": input, "tool_response": "Updated." }));
        }
        let (input, response) = (json!({ "command": TEST_COMMAND }), "test result: ok. 12 passed; 0 failed");
        send("PostToolUse", json!({ "tool_name": "Bash", "tool_input": input, "tool_response": response }));
        send("Stop", json!({ "last_assistant_message": "Discounts are now rounded once, and the tests pass." }));
        send("SessionEnd", json!({}));
    }

    fn brief(&self, harness: &str, session: &str) -> String {
        self.hook(harness, session, "SessionStart", json!({ "source": "startup" }))
    }

    /// The session gets no brief, which would have named the files already.
    fn recall(&self, session: &str) -> String {
        self.hook("claude-code", session, "UserPromptSubmit", json!({ "prompt": TASK }))
    }
}

#[test]
fn a_recall_leaves_out_a_deleted_file_and_keeps_the_other() {
    let shop = Shop::new();
    let before = shop.recall("before");
    assert!(before.contains(KEPT) && before.contains(DELETED), "{before}");
    shop.remove(DELETED);
    let after = shop.recall("after");
    assert!(after.contains(KEPT) && !after.contains(DELETED), "{after}");
}

#[test]
fn the_brief_leaves_out_a_deleted_file_and_keeps_the_other() {
    let shop = Shop::new();
    shop.remove(DELETED);
    let brief = shop.brief("claude-code", "next");
    assert!(brief.contains(KEPT) && !brief.contains(DELETED), "{brief}");
}

#[test]
fn no_file_counts_as_gone_from_a_folder_with_only_hidden_entries() {
    let shop = Shop::new();
    fs::rename(shop.folder.join("src"), shop.folder.join(".src")).unwrap();
    let recall = shop.recall("next");
    assert!(recall.contains(KEPT) && recall.contains(DELETED), "{recall}");
}

#[test]
fn the_brief_leaves_out_a_command_that_the_harness_already_gives() {
    let shop = Shop::new();
    let naming = format!("Run `{TEST_COMMAND}` before you finish.\n");
    let (naming, other) = (naming.as_str(), "Write plainly.\n");
    // The harness, the project's files, and whether the brief has the command.
    let cases = [
        ("claude-code", vec![], true),
        ("claude-code", vec![("CLAUDE.md", naming)], false),
        ("claude-code", vec![("CLAUDE.md", other), (".claude/CLAUDE.md", naming)], false),
        ("claude-code", vec![("AGENTS.md", naming)], false),
        ("claude-code", vec![("CLAUDE.md", other), ("AGENTS.md", naming)], true),
        ("claude-code", vec![("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", naming)], false),
        ("claude-code", vec![(".claude/CLAUDE.md", "See @../AGENTS.md\n"), ("AGENTS.md", naming)], false),
        ("codex", vec![("CLAUDE.md", naming)], true),
        ("codex", vec![("AGENTS.md", naming)], false),
        ("codex", vec![("AGENTS.override.md", other), ("AGENTS.md", naming)], true),
    ];
    for (index, (harness, files, has_command)) in cases.into_iter().enumerate() {
        for (file, text) in &files {
            shop.write(file, text);
        }
        let brief = shop.brief(harness, &format!("case-{index}"));
        assert_eq!(brief.contains(TEST_COMMAND), has_command, "{harness} with {files:?}: {brief}");
        for (file, _) in &files {
            shop.remove(file);
        }
    }
}
