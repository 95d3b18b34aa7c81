//! Work done on Windows: its paths, and the commands and errors of PowerShell and `cmd`.
//!
//! PowerShell 7's errors are as it prints them. Those of Windows PowerShell and `cmd` are written from their documents.

use super::brief::brief;
use super::*;

const ROOT: &str = r"C:\Users\ann\work\shop";

const NO_GREP: &str =
    "grep : The term 'grep' is not recognized as the name of a cmdlet, function, script file, or operable \r
program. Check the spelling of the name, or if a path was included, verify that the path is correct and try again.\r
At line:1 char:1\r
+ grep -rn discount src\r
+ ~~~~\r
    + CategoryInfo          : ObjectNotFound: (grep:String) [], CommandNotFoundException\r
    + FullyQualifiedErrorId : CommandNotFoundException\r
 \r\n";

const NO_GREP_IN_7: &str = "\x1b[31;1mgrep: \x1b[0mC:\\run.ps1:2\x1b[0m
\x1b[36;1mLine |\x1b[0m
\x1b[36;1m   2 | \x1b[0m grep -rn discount src
\x1b[36;1m     | \x1b[31;1m ~~~~\x1b[0m
\x1b[36;1m     | \x1b[31;1mThe term 'grep' is not recognized as a name of a cmdlet, function, script\x1b[0m
\x1b[36;1m     | \x1b[31;1mfile, or executable program. Check the spelling of the name, or if a\x1b[0m
\x1b[36;1m     | \x1b[31;1mpath was included, verify that the path is correct and try again.\x1b[0m";

const NO_GREP_IN_CMD: &str =
    "'grep' is not recognized as an internal or external command,\r\noperable program or batch file.\r\n";

const NO_AND: &str = "At line:1 char:8
+ cd web && npm test
+        ~~
The token '&&' is not a valid statement separator in this version.
    + CategoryInfo          : ParserError: (:) [], ParentContainsErrorRecordException
    + FullyQualifiedErrorId : InvalidEndOfLine";

const PROGRESS_ON_STDERR: &str = "npm.cmd : Compiling 12 files
At line:1 char:1
+ npm test 2>&1
+ ~~~~~~~~~~~~~
    + CategoryInfo          : NotSpecified: (Compiling 12 files:String) [], RemoteException
    + FullyQualifiedErrorId : NativeCommandError

Tests: 9 passed, 9 total";

fn powershell(command: &str, ok: bool, output: &str) -> Step {
    Step { tool: "PowerShell".into(), ..bash(command, ok, output) }
}

fn in_folder(folder: &str, turn: Turn) -> Turn {
    Turn { project: Project { folder: Some(folder.into()), ..Project::named("shop") }, ..turn }
}

fn brief_after_two_sessions(steps: Vec<Step>) -> String {
    let mut shop = Shop::empty();
    for name in ["one", "two"] {
        shop.evaluate(&with_details(in_folder(ROOT, turn(name, "go on", steps.clone())), json!({ "session": name })));
    }
    brief(&mut shop, "three")
}

#[test]
fn a_missing_program_is_one_error_in_every_shell() {
    let search = powershell(r"Select-String -Path src\*.ts -Pattern discount", true, r"src\cart.ts:4:discount");
    let mut shop = Shop::empty();
    shop.learn(&turn("a", "Find the discount code", vec![powershell("grep -rn discount src", false, NO_GREP), search]));
    for error in [NO_GREP, NO_GREP_IN_7, NO_GREP_IN_CMD] {
        assert!(shop.hint(error).text.contains("Select-String"), "{error}");
    }
    assert_eq!(shop.hint(&NO_GREP.replace("grep", "jq")).text, "");
}

#[test]
fn powershells_refusals_are_pitfalls_without_their_frames() {
    for (command, error, line) in [
        ("grep -rn discount src", NO_GREP_IN_7, "grep: The term 'grep' is not recognized"),
        ("ls -la", "Get-ChildItem: A parameter cannot be found that matches parameter name 'la'.", "name 'la'"),
        (
            "npm test",
            r"npm: File C:\nodejs\npm.ps1 cannot be loaded because running scripts is disabled on this system.",
            "running scripts is disabled",
        ),
    ] {
        let told = brief_after_two_sessions(vec![powershell(command, false, error)]);
        assert!(told.contains(line) && !told.contains("CategoryInfo") && !told.contains('~'), "{command}: {told}");
    }
}

#[test]
fn an_error_is_seen_without_an_exit_status_and_progress_is_none() {
    let failed = |command: &str, output: &str| {
        let step = Step { ok: None, ..powershell(command, true, output) };
        Shop::empty().evaluate(&turn("a", "go on", vec![step])).failed
    };
    assert_eq!(
        failed(r"gc src\x.ts", r"Get-Content: Cannot find path 'C:\shop\src\x.ts' because it does not exist."),
        1
    );
    assert_eq!(failed("cd nope", "The system cannot find the path specified.\r\n"), 1);
    assert_eq!(failed("npm test 2>&1", PROGRESS_ON_STDERR), 0);
}

#[test]
fn files_are_kept_relative_and_with_forward_slashes() {
    let edit = |path: String| Step { tool: "Edit".into(), ..bash(&json!({ "file_path": path }).to_string(), true, "") };
    let steps = vec![
        powershell(r"Get-Content -Raw .\src\cart.ts | Select-Object -First 20", true, ""),
        edit(format!(r"{ROOT}\src\tax.ts")),
        edit(r"c:\Users\ann\work\shop\src\rates.ts".into()),
        bash("sed -i s/a/b/ /c/Users/ann/work/shop/src/total.ts", true, ""),
        powershell("@'\nit's here; rm src\\tax.ts\n'@ | Set-Content -Path src\\round.ts", true, ""),
        edit(r"C:\Users\ann\AppData\Local\Temp\try.ts".into()),
        powershell(r#"& "C:\Program Files\nodejs\npm.cmd" test"#, true, "Tests: 9 passed, 9 total"),
    ];
    let mut shop = Shop::empty();
    assert_eq!(shop.evaluate(&in_folder(ROOT, turn("a", ROUNDING, steps))).verdict, "pass");
    let files = column(shop.of_turn("a")["files"].as_array().unwrap(), "path");
    assert_eq!(files, json!(["src/tax.ts", "src/rates.ts", "src/total.ts", "src/round.ts", "src/cart.ts"]));
}

#[test]
fn a_command_is_recommended_as_powershell_would_take_it() {
    for (command, recommended) in [
        (r"Set-Location web; npm.cmd test | Select-Object -Last 5", "`cd web; npm.cmd test`"),
        (r#"cd "C:\Users\ann\work\shop"; .\gradlew.bat test"#, r"`.\gradlew.bat test`"),
        ("$env:CI=1; pnpm `\r\n  test", "`$env:CI=1; pnpm test`"),
        (r#"powershell.exe -NoProfile -Command "dotnet test""#, "`dotnet test`"),
    ] {
        let told = brief_after_two_sessions(vec![powershell(command, true, "Tests: 9 passed, 9 total")]);
        assert!(told.contains(recommended), "{command}: {told}");
    }
}

#[test]
fn deleting_outside_the_project_is_no_fix() {
    let hint = |removal: &str| {
        let mut shop = Shop::empty();
        let error = "Error: Cannot find module 'left-pad' in node_modules";
        let steps =
            [("npm test", false, error), (removal, true, ""), ("npm ci", true, ""), ("npm test", true, "9 passed")];
        shop.evaluate(&turn("a", ROUNDING, steps.map(|(command, ok, output)| powershell(command, ok, output)).into()));
        shop.hint(error).text
    };
    assert!(hint(r"Remove-Item -Recurse .\node_modules").contains("npm ci"));
    for removal in [r"Remove-Item -Recurse D:\other\node_modules", r"del src\cart.ts", r"rd /s \\server\node_modules"] {
        assert!(!hint(removal).contains(removal), "{removal}");
    }
}

#[test]
fn a_folder_is_one_project_however_it_is_spelled() {
    let sandbox = Sandbox::new();
    let record = |(id, folder)| json!({ "id": id, "workspace": folder, "task": id, "steps": edit_and_test("a.ts") });
    let records = [("a", ROOT), ("b", "c:/Users/ann/work/shop/"), ("c", r"\\?\C:\Users\ann\work\shop")].map(record);
    assert_eq!(sandbox.run_with_input(&["learn", "-"], &records.map(|record| format!("{record}\n")).concat()).code, 0);
    assert_eq!(column(&sandbox.json(&["project", "list", "--json"]), "name"), json!(["shop"]));
}

#[test]
fn the_usual_ways_past_windows_powershell_are_fixes() {
    let no_scripts =
        "npm : File C:\\nodejs\\npm.ps1 cannot be loaded because running scripts is disabled on this system. For
more information, see about_Execution_Policies.
At line:1 char:1
+ npm test
+ ~~~
    + CategoryInfo          : SecurityError: (:) [], PSSecurityException
    + FullyQualifiedErrorId : UnauthorizedAccess";
    for (failed, error, worked, fix) in [
        ("cd web && npm test", NO_AND, "cd web; npm test", "`;` worked in place of `&&`"),
        ("npm test", no_scripts, "npm.cmd test", "`npm.cmd test` worked in place of `npm test`"),
    ] {
        let told =
            brief_after_two_sessions(vec![powershell(failed, false, error), powershell(worked, true, "9 passed")]);
        assert!(told.contains(fix) && !told.contains("more information") && !told.contains('~'), "{told}");
    }
}

#[test]
fn a_posix_command_is_not_taken_for_one_of_windows() {
    let told = brief_after_two_sessions(vec![bash("sl status && npm test", true, "9 passed")]);
    assert!(told.contains("`npm test`"), "{told}");
    let mut shop = Shop::empty();
    let searches = [r"grep -n 'src\/old.js' src/a.ts", r"grep -n 'cart\.js' src/a.ts"].map(|line| bash(line, true, ""));
    shop.learn(&turn("a", ROUNDING, [searches.to_vec(), edit_and_test("src/a.ts")].concat()));
    assert_eq!(column(shop.of_turn("a")["files"].as_array().unwrap(), "path"), json!(["src/a.ts"]));
}
