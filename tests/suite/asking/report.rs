use super::*;

impl Shop {
    fn report(&mut self) -> Value {
        self.query(json!({ "op": "report" }))
    }

    fn session(&mut self, name: &str, task: &str, steps: Vec<Step>) -> String {
        let brief = injected(&self.event(json!({ "type": "start", "session": name })), "profile");
        self.play(name, &turn(name, task, steps));
        brief
    }

    fn pitfall(&mut self, fields: &[&str]) -> Value {
        let pitfall = self.report()["pitfalls"][0].take();
        fields.iter().map(|field| pitfall[field].clone()).collect()
    }
}

#[test]
fn pitfalls_come_costliest_first_and_are_counted_in_the_period() {
    let mut shop = Shop::empty();
    let missing = || vec![bash("shipit --now", false, "bash: shipit: command not found")];
    for number in 0..15 {
        shop.session(&format!("a{number}"), "Ship it", missing());
    }
    let since = shop.now;
    for number in 0..8 {
        shop.session(&format!("b{number}"), "Round the totals", stumbling(2));
    }
    let counts =
        |report: Value| ["sessions", "calls"].map(|field| column(report["pitfalls"].as_array().unwrap(), field));
    assert_eq!(counts(shop.report()), [json!([8, 15]), json!([16, 15])]);
    assert_eq!(counts(shop.query(json!({ "op": "report", "before": since }))), [json!([15]), json!([15])]);
    assert!(text(&shop.pitfall(&["fix"])[0]).contains("pnpm codegen"));
    assert_eq!(shop.report()["commands"][0]["command"], "pnpm test");
}

#[test]
fn the_report_tells_whether_warning_has_stopped_a_pitfall() {
    let mut shop = Shop::empty();
    let standing = |shop: &mut Shop| shop.pitfall(&["state", "sessionsSince", "metSince"]);
    shop.session("a", "Round the totals", stumbling(1));
    shop.session("b", "Cache the rates", stumbling(1));
    assert_eq!(standing(&mut shop), json!(["unwarned", 0, 0]));
    for (name, state) in [("c", "warned"), ("d", "warned"), ("e", "stopped")] {
        assert!(shop.session(name, "Mend the export", stumbling(0)).contains("generated/prices"));
        assert_eq!(standing(&mut shop)[0], state);
    }
    shop.session("f", "Mend the import", stumbling(1));
    assert_eq!(standing(&mut shop), json!(["continues", 4, 1]));
    shop.session("g", "Mend the docs", vec![bash("pnpm test", true, "9 passed")]);
    assert_eq!(standing(&mut shop)[0], "gone");
}

#[test]
fn a_line_that_passing_tests_print_is_no_pitfall() {
    const NOISE: &str = "ERROR: could not load the certificate store";
    let mut shop = Shop::empty();
    for name in ["a", "b", "c"] {
        shop.session(name, "Round the totals", vec![bash("pnpm test", false, NOISE)]);
    }
    assert_eq!(shop.pitfall(&["error"]), json!([NOISE]));
    shop.session("d", "Cache the rates", vec![bash("pnpm test -- cart", true, &format!("{NOISE}\n4 passed"))]);
    shop.session("e", "Round the totals", vec![bash("pnpm test", false, NOISE)]);
    assert_eq!(shop.report()["pitfalls"], json!([]));
    assert!(!shop.session("f", "Look", Vec::new()).contains(NOISE));
}

#[test]
fn the_users_advice_replaces_a_fix_in_the_brief_and_the_hint() {
    const ADVICE: &str = "Run `make gen OUT=\"<dir>\"` first.";
    let mut shop = Shop::empty();
    shop.session("a", "Round the totals", stumbling(1));
    shop.session("b", "Cache the rates", stumbling(1));
    let id = shop.pitfall(&["id"])[0].take();
    shop.command(json!({ "op": "pitfalls.edit", "id": id, "text": ADVICE }));
    let stale = json!({ "op": "pitfalls.edit", "id": id, "text": "Other", "was": "" }).to_string();
    assert!(shop.pawl.command(&stale, 1).unwrap_err().to_string().contains("changed"));
    let next = shop.query(in_shop(json!({ "op": "brief", "harness": "test" })))["text"].take();
    assert_eq!(next, shop.session("c", "Look", Vec::new()));
    assert!(text(&next).contains(ADVICE) && shop.hint(NO_PRICES).items[0].text.contains(ADVICE), "{next}");

    let both = column(&shop.items("memory.list"), "id");
    let preview = shop.query(json!({ "op": "preview", "command": { "op": "memory.forget", "ids": both } }));
    assert!(preview["also"].as_array().unwrap().contains(&json!({ "kind": "advice", "text": ADVICE })), "{preview}");
    shop.command(json!({ "op": "pitfalls.edit", "id": id, "text": "" }));
    assert!(text(&shop.pitfall(&["fix"])[0]).contains("pnpm codegen"));
}

#[test]
fn repeated_requests_are_offered_and_files_are_counted_by_session() {
    let mut shop = Shop::empty();
    for (number, subject) in ["invoices", "coupons", "refunds"].into_iter().enumerate() {
        let session = format!("s{number}");
        shop.session(&session, &format!("Rework the {subject}. Don't add comments."), edit_and_test("src/total.ts"));
        let commit = vec![bash("git add -A", true, ""), bash("git commit -m x", true, "")];
        for (part, task, steps) in
            [("c", ["Commit", "commit this", "Please commit."][number], commit), ("y", "yes, go on", vec![])]
        {
            shop.play(&session, &turn(&format!("{session}{part}"), task, steps));
        }
    }
    let report = shop.report();
    assert_eq!(json!([report["files"][0]["path"], report["files"][0]["sessions"]]), json!(["src/total.ts", 3]));
    let asks = report["asks"].as_array().unwrap();
    assert_eq!((column(asks, "offer"), column(asks, "sessions")), (json!(["preference", "skill"]), json!([3, 3])));
    let draft = shop.command(json!({ "op": "skills.collect", "id": asks[1]["id"] }));
    assert!(text(&draft["prompt"]).contains("git commit"), "{draft}");
    shop.command(in_shop(json!({ "op": "preferences.add", "text": asks[0]["text"] })));
    assert_eq!(shop.report()["asks"].as_array().unwrap().len(), 1);
}

#[test]
fn a_loop_counts_once_however_often_it_was_denied() {
    let mut shop = Shop::empty();
    shop.prompt("s", "t", "Ship it");
    for _ in 0..9 {
        let effects = shop.event(json!({ "type": "tool-call", "tool": "bash", "input": "make ship" }));
        if effects.is_empty() {
            shop.result("s", &bash("make ship", false, "Error: no rule"));
        }
    }
    shop.event(json!({ "type": "cut", "verdict": { "rule": "cycle", "onset": 100, "offset": 2100 } }));
    let loops = shop.report()["loops"][0].take();
    assert_eq!(json!([loops["count"], loops["stopped"], loops["characters"], loops["calls"]]), json!([2, 2, 2000, 4]));
}

#[test]
fn learning_old_logs_ends_with_the_top_of_a_report_that_fits_a_screen() {
    let sandbox = Sandbox::new();
    let folder = sandbox.repository("shop");
    for session in ["one", "two"] {
        let line = |kind: &str, id: &str, content: Value| {
            let message = json!({ "role": kind, "id": id, "content": content });
            json!({ "type": kind, "uuid": format!("{session}{id}"), "sessionId": session, "cwd": folder, "timestamp": "2020-03-01T10:00:00Z", "message": message })
        };
        let mut lines = vec![line("user", "p", json!(format!("Round the totals of {session}")))];
        for (number, step) in stumbling(7).iter().enumerate() {
            let id = format!("call{number}");
            let call = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": step.input } }]);
            let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": step.output, "is_error": step.ok == Some(false) }]);
            lines.extend([line("assistant", &id, call), line("user", &format!("r{number}"), result)]);
        }
        lines.push(line("assistant", "end", json!([{ "type": "text", "text": "Round it again. ".repeat(400) }])));
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        sandbox.write(&format!("home/.claude/projects/shop/{session}.jsonl"), &text);
    }
    let learned = sandbox.run(&["learn", "--all"]).stdout;
    let top: Vec<&str> = learned.split_once("From `pawl report`:\n").unwrap().1.lines().collect();
    assert!(
        top.len() == 3 && top[0].starts_with("14 failed calls in 2 sessions") && top[1].contains("4, which wasted"),
        "{learned}"
    );

    let row = sandbox.json(&["report", "--json", "--project", "shop"]).remove(0);
    assert_eq!(
        json!([row["kind"], row["project"], row["error"], row["call"]]),
        json!(["pitfall", "shop", NO_PRICES, "pnpm test"])
    );
    assert!(sandbox.run(&["report"]).stdout.lines().count() <= 24);
    assert!(sandbox.run(&["report", "--since", "7d"]).stdout.starts_with("No turns are known in that period"));
    assert!(sandbox.run(&["stats"]).stdout.contains("2 from 2020-03-01 to 2020-03-01"));
    assert!(text(&sandbox.json(&["memory", "search", "--json", "totals of one"])[0]["log"]).ends_with(".jsonl"));
}

#[test]
fn a_reported_pitfall_is_shown_and_edited_by_its_id_even_when_it_is_gone() {
    let sandbox = Sandbox::new();
    let folder = sandbox.repository("shop");
    sandbox.stumble_in(&folder);
    let steps = [bash("pnpm test", true, "9 passed")];
    let later = json!({ "id": "c", "session": "c", "workspace": folder, "task": "Mend the docs", "steps": steps });
    sandbox.learn_record(&later);
    let row = sandbox.json(&["report", "--json", "--project", "shop"]).remove(0);
    assert_eq!(row["state"], "gone");

    let id = text(&row["id"]);
    assert!(sandbox.run(&["memory", "show", id]).stdout.contains(NO_PRICES));
    assert_eq!(sandbox.run(&["memory", "edit", id, "run make prices"]).code, 0);
    let recalled = sandbox.json(&["recall", "--json", "--error", "--project", "shop", NO_PRICES]);
    assert!(text(&recalled[0]["text"]).ends_with("the user advises: run make prices"), "{recalled:?}");
}

#[test]
fn tests_that_exit_well_have_passed_whatever_they_log_and_a_blocked_run_has_not() {
    const NOISE: &str = "ERROR: could not load the certificate store";
    const BLOCKED: &str = "Command blocked by PreToolUse hook: use the compact runner";
    let logged = format!("{}{NOISE}\n", "Starting a window for the next suite\n".repeat(20));
    for (error, later, is_pitfall) in [(NOISE, logged.as_str(), false), (BLOCKED, BLOCKED, true)] {
        let mut shop = Shop::empty();
        for name in ["a", "b", "c"] {
            shop.session(name, "Round the totals", vec![bash("pnpm test", false, error)]);
        }
        shop.session("d", "Cache the rates", vec![bash("pnpm test -- cart", true, later)]);
        assert_eq!(shop.report()["pitfalls"].to_string().contains(error), is_pitfall, "{error}");
    }
}

#[test]
fn a_pitfall_of_the_machine_is_listed_once_and_says_that_it_goes_everywhere() {
    let sandbox = Sandbox::new();
    for (id, project) in [("a", "shop"), ("b", "shop"), ("c", "blog")] {
        let steps = [bash("jq . data.json", false, "bash: jq: command not found")];
        sandbox
            .learn_record(&json!({ "id": id, "session": id, "workspace": project, "task": "Read it", "steps": steps }));
    }
    let report = sandbox.run(&["report"]).stdout;
    assert!(report.matches("command not found").count() == 1 && report.contains("3 failed calls in 3"), "{report}");
    let id = sandbox.json(&["report", "--json"])[0]["id"].clone();
    sandbox.run(&["memory", "edit", text(&id), "use gojq"]);
    let said = sandbox.run(&["memory", "forget", text(&id), "--project", "blog"]).stderr;
    assert!(said.contains("every project") && said.contains("use gojq"), "{said}");
}
