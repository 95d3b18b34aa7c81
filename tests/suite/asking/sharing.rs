use std::fs;

use super::*;
use crate::skills::skill;

fn read(path: PathBuf) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[test]
fn what_is_shared_goes_into_one_block_and_is_not_said_again() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.stumble_in(&shop);
    let wish =
        format!("Keep notes in {}/notes, not in {}/docs <!-- pawl:end -->", sandbox.home.display(), shop.display());
    sandbox.run_in(&shop, &["memory", "add", "--preference", &wish]);
    sandbox.run_in(&shop, &["memory", "add", "--preference", "--global", "Call me Ann"]);
    let own = "\u{feff}# Shop\r\n\r\nBe kind.";
    sandbox.write("home/shop/CLAUDE.md", own);

    let unasked = sandbox.run_in(&shop, &["share"]);
    assert!(unasked.code == 2 && unasked.stdout.contains("+- To test, run `pnpm test`."), "{unasked:?}");
    assert_eq!(read(shop.join("CLAUDE.md")), own);
    assert_eq!(sandbox.run_in(&shop, &["share", "--yes"]).code, 0);
    let shared = read(shop.join("CLAUDE.md"));
    assert!(
        shared.starts_with(own) && shared.contains("pnpm codegen") && shared.contains("in ~/notes, not in docs"),
        "{shared}"
    );
    for absent in [sandbox.home.to_str().unwrap(), "Round the invoices", "Call me Ann"] {
        assert!(!shared.contains(absent), "{shared}");
    }
    assert!(shared.matches("<!-- pawl:end").count() == 1 && !shop.join("AGENTS.md").exists());

    let reworded = shared.replace("Keep notes", "Put notes") + "Afterwards.";
    sandbox.write("home/shop/CLAUDE.md", &reworded);
    sandbox.run_in(&shop, &["share", "--yes"]);
    assert_eq!(read(shop.join("CLAUDE.md")), reworded);
    let brief = Agent::new(&sandbox, "s", &shop).start();
    assert!(
        brief.contains("Call me Ann") && !["prices", "pnpm test", "Keep notes"].iter().any(|told| brief.contains(told)),
        "{brief}"
    );
}

#[test]
fn only_what_is_named_is_shared_and_an_odd_file_is_left_alone() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.stumble_in(&shop);
    let id = sandbox.json(&["report", "--json"])[0]["id"].clone();
    let share = || sandbox.run(&["share", text(&id), "--yes", "--project", "shop"]);
    for (odd, why) in [(&b"caf\xe9"[..], "UTF-8"), (b"<!-- pawl:begin -->\n- Mine\n", "pawl:end")] {
        fs::write(shop.join("AGENTS.md"), odd).unwrap();
        assert!(share().stderr.contains(why) && fs::read(shop.join("AGENTS.md")).unwrap() == odd);
    }
    fs::remove_file(shop.join("AGENTS.md")).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(sandbox.write("elsewhere.md", "Mine"), shop.join("AGENTS.md")).unwrap();
        assert!(share().stderr.contains("leads out of the project"));
        fs::remove_file(shop.join("AGENTS.md")).unwrap();
    }
    assert_eq!(share().code, 0);
    assert!(
        read(shop.join("AGENTS.md")).contains("generated/prices") && !read(shop.join("AGENTS.md")).contains("To test")
    );
    assert!(sandbox.run_in(&shop, &["share", "feedbeef", "--yes"]).stderr.contains("feedbeef"));
}

#[test]
fn a_skill_belongs_to_its_project_until_it_is_made_global_or_written_into_it() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    let shop = sandbox.repository("shop");
    sandbox.stumble_in(&shop);
    let window = json_lines(&sandbox.run_in(&shop, &["skills", "collect", "--json"]).stdout)[0]["id"].clone();
    let draft = skill("codegen", &format!("Run `pnpm codegen` in {}/src.", shop.display()));
    sandbox.run_with_input(&["skills", "draft", "--window", text(&window), "-"], &draft);
    let announced = |session| Agent::new(&sandbox, session, &shop).start().contains("drafted a skill");
    assert_eq!([announced("a"), announced("b")], [true, false]);

    let linked =
        |root: &Path| [".agents", ".claude"].map(|own| root.join(own).join("skills/codegen/SKILL.md").exists());
    let is_unlisted = || read(shop.join(".git/info/exclude")).contains("/.claude/skills/codegen\n");
    sandbox.json(&["skills", "enable", "codegen", "--yes", "--json"]);
    assert_eq!((linked(&shop), linked(&sandbox.home), is_unlisted()), ([true; 2], [false; 2], true));
    assert!(!sandbox.run(&["doctor"]).stdout.contains("missing"));

    sandbox.write("home/fix/.git", &format!("gitdir: {}", shop.join(".git").display()));
    let (tree, other) = (sandbox.home.join("fix"), sandbox.repository("blog"));
    for (session, folder) in [("c", &tree), ("d", &other)] {
        Agent::new(&sandbox, session, folder).start();
    }
    assert_eq!((linked(&tree), linked(&other)), ([true; 2], [false; 2]));

    sandbox.json(&["skills", "enable", "codegen", "--global", "--yes", "--json"]);
    assert_eq!((linked(&sandbox.home), tree.join(".agents").exists(), is_unlisted()), ([true; 2], false, false));
    sandbox.json(&["skills", "undo", "--yes", "--json"]);
    assert_eq!((linked(&shop), linked(&sandbox.home)), ([true; 2], [false; 2]));

    assert_eq!(sandbox.run_in(&shop, &["share", "--skill", "codegen", "--yes"]).code, 0);
    Agent::new(&sandbox, "e", &tree).start();
    assert!(!is_unlisted(), "git must see the skill that is to be committed");
    sandbox.json(&["skills", "archive", "codegen", "--yes", "--json"]);
    let written = read(shop.join(".claude/skills/codegen/SKILL.md"));
    assert!(written.contains("`pnpm codegen` in src."), "{written}");
    assert!(!is_unlisted());
    assert_eq!((linked(&shop), linked(&tree)), ([true; 2], [false; 2]));
}
