//! The command line of a hook, for the shell that will run it.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;
use pawl_machine::json::{items, plain};
use pawl_machine::shell::Shell;
use serde_json::Value;

/// Around a command, these make it succeed in silence even if pawl has been deleted.
const NEVER_FAILING: &str = " 2>/dev/null || true";
const TRY: &str = "try { ";
const CATCH: &str = " } catch {}; exit 0";

/// How a harness starts a hook on Windows. Elsewhere each uses a POSIX shell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OnWindows {
    /// With no shell, if the entry has `args`. Its shell would be Git Bash or PowerShell, whichever it finds.
    Directly,
    PowerShell,
    /// In PowerShell if the entry names it, and else in `cmd` or Git Bash.
    NamedPowerShell,
}

/// The fields of an entry that say what to run. `windows` is none on other systems.
pub fn fields(
    program: &Path,
    harness: &str,
    must_not_fail: bool,
    windows: Option<OnWindows>,
) -> Vec<(&'static str, CstInputValue)> {
    let (shell, before, after) = match windows {
        Some(OnWindows::Directly) => {
            return vec![("command", program.to_string_lossy().as_ref().into()), ("args", json!(["hook", harness]))];
        }
        Some(_) => (Shell::PowerShell, TRY, CATCH),
        None => (Shell::Posix, "", NEVER_FAILING),
    };
    let line = format!("{} hook {harness}", shell.program(program));
    let line = if must_not_fail { format!("{before}{line}{after}") } else { line };
    let named = (windows == Some(OnWindows::NamedPowerShell)).then(|| ("shell", "powershell".into()));
    [("command", line.into())].into_iter().chain(named).collect()
}

/// The words of a line in either shell.
fn words(line: &str) -> Option<Vec<String>> {
    let line = line.trim_end_matches(NEVER_FAILING).trim_end_matches(" || true");
    let line = line.strip_prefix(TRY).and_then(|line| line.strip_suffix(CATCH)).unwrap_or(line);
    if line.starts_with("& ") || line.contains(":\\") {
        // PowerShell escapes with a backtick, and a backslash is only a separator.
        let line = line.trim_start_matches("& ").replace('\\', "/");
        let parts: Vec<String> = line.split("``").map(|part| part.replace('`', "\\")).collect();
        return shlex::split(&parts.join("`"));
    }
    shlex::split(line)
}

/// The program of an entry that is pawl's hook and nothing more.
pub fn program_of(entry: &Value, harness: &str) -> Option<PathBuf> {
    let command = entry["command"].as_str()?;
    let words = match items(&entry["args"]) {
        [] => words(command)?,
        arguments => [command.replace('\\', "/")].into_iter().chain(arguments.iter().map(plain)).collect(),
    };
    let [variables @ .., program, verb, name] = words.as_slice() else { return None };
    let is_hook = verb == "hook" && name == harness && Path::new(program).file_stem()? == "pawl";
    (is_hook && variables.iter().all(|word| word.contains('='))).then(|| program.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pawls_own_command_line_is_taken_for_its_hook() {
        for (command, program) in [
            ("pawl hook codex", Some("pawl")),
            ("'/my home/bin/pawl' hook codex", Some("/my home/bin/pawl")),
            ("PAWL_PROJECT=shop /bin/pawl hook codex", Some("/bin/pawl")),
            ("/bin/pawl hook codex 2>/dev/null || true", Some("/bin/pawl")),
            (r#""C:/my home/pawl.exe" hook codex"#, Some("C:/my home/pawl.exe")),
            (r"C:\bin\pawl.exe hook codex", Some("C:/bin/pawl.exe")),
            ("/bin/pawl hook claude-code", None),
            ("/bin/pawl-wrapper hook codex", None),
            ("notify-send done && pawl hook codex", None),
        ] {
            let entry = serde_json::json!({ "command": command });
            assert_eq!(program_of(&entry, "codex"), program.map(PathBuf::from), "{command}");
        }
    }

    fn entry(program: &str, must_not_fail: bool, windows: OnWindows) -> Value {
        let root = jsonc_parser::cst::CstRootNode::parse("{}", &Default::default()).unwrap();
        for (name, value) in fields(Path::new(program), "codex", must_not_fail, Some(windows)) {
            root.object_value_or_set().append(name, value);
        }
        serde_json::from_str(&root.to_string()).unwrap()
    }

    #[test]
    fn on_windows_no_line_begins_with_a_quoted_word() {
        let command = |program| entry(program, false, OnWindows::PowerShell)["command"].clone();
        assert_eq!(command(r"C:\Users\ann\pawl.exe"), "C:/Users/ann/pawl.exe hook codex");
        assert_eq!(command(r"C:\Users\a $n\pawl.exe"), r#"& "C:/Users/a `$n/pawl.exe" hook codex"#);
        let direct = entry(r"C:\a b\pawl.exe", false, OnWindows::Directly);
        assert_eq!(direct, serde_json::json!({ "command": r"C:\a b\pawl.exe", "args": ["hook", "codex"] }));
    }

    #[test]
    fn every_form_for_windows_is_read_back() {
        for windows in [OnWindows::Directly, OnWindows::PowerShell, OnWindows::NamedPowerShell] {
            for (program, must_not_fail) in [(r"C:\ann\pawl.exe", true), (r"C:\O'Neil & $co`\pawl.exe", false)] {
                let read = program_of(&entry(program, must_not_fail, windows), "codex");
                assert_eq!(read, Some(program.replace('\\', "/").into()), "{windows:?}");
            }
        }
    }
}
