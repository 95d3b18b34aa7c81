//! What PowerShell and `cmd` do differently from a POSIX shell.

mod errors;

pub use self::errors::{with_plain_errors, without_stock_advice};
use crate::base::text::base_name;

/// Each POSIX command, with those that do its work on Windows. `sl` and `sls` are left out, as other programs have
/// those names.
const COUNTERPARTS: &[(&str, &[&str])] = &[
    ("cat", &["get-content", "gc", "type", "out-string", "out-host", "format-table", "format-list"]),
    ("cd", &["set-location", "chdir", "push-location"]),
    ("cp", &["copy-item", "copy"]),
    ("echo", &["write-output", "write-host"]),
    ("grep", &["select-string", "findstr", "where-object"]),
    ("head", &["select-object"]),
    ("ls", &["get-childitem", "gci", "dir", "get-item"]),
    ("mv", &["move-item", "move", "rename-item"]),
    ("pwd", &["get-location"]),
    ("rm", &["remove-item", "ri", "del", "erase", "rd"]),
    ("sleep", &["start-sleep"]),
    ("sort", &["sort-object"]),
    ("tee", &["set-content", "add-content", "out-file", "tee-object"]),
    ("test", &["test-path"]),
    ("touch", &["new-item", "ni"]),
    ("wc", &["measure-object"]),
    ("which", &["get-command", "gcm"]),
];

/// The POSIX command that does what this one does. Any other word stays as it is.
pub fn counterpart(command: &str) -> &str {
    let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(command));
    COUNTERPARTS.iter().find(|(_, names)| is_named(names)).map_or(command, |(posix, _)| posix)
}

/// A program's name without the ending that Windows gives it.
pub fn without_ending(file: &str) -> &str {
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file)
}

/// The script in `powershell -NoProfile -Command "…"` or `cmd /c …`. Any other command stays as it is.
pub fn unwrapped(command: &str) -> &str {
    let Some((program, mut rest)) = command.split_once(' ') else { return command };
    let flags: &[&str] = match without_ending(&base_name(program).to_lowercase()) {
        "powershell" | "pwsh" => &["-command", "-c"],
        "cmd" => &["/c"],
        _ => return command,
    };
    while let Some((word, after)) = rest.split_once(' ').filter(|(word, _)| !word.eq_ignore_ascii_case("-file")) {
        if flags.iter().any(|flag| flag.eq_ignore_ascii_case(word)) {
            let inside = |quote| after.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote));
            return inside('"').or_else(|| inside('\'')).unwrap_or(after);
        }
        rest = after;
    }
    command
}

#[test]
fn a_script_is_taken_out_of_its_shell() {
    for command in [r#"powershell.exe -NoProfile -Command "npm test""#, "pwsh -c 'npm test'", "CMD /d /C npm test"] {
        assert_eq!(unwrapped(command), "npm test");
    }
    for command in ["pwsh -File build.ps1 -c Release", "git -c a=b status"] {
        assert_eq!(unwrapped(command), command);
    }
}
