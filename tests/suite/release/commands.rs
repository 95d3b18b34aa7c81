//! The released commands, their flags, and what they print for scripts.

use serde_json::Value;

use super::matching::check_shape;
use super::{assert_none, items, released_home, released_json, released_lines, strings};
use crate::support::Sandbox;

/// The part of a help text about the flag or argument whose first line `is_start` accepts.
fn entry(help: &str, is_start: impl Fn(&str) -> bool) -> Option<String> {
    let is_description = |line: &&str| line.is_empty() || line.starts_with("        ");
    let mut lines = help.lines().skip_while(|line| is_description(line) || !is_start(line));
    let first = lines.next()?;
    Some([first].into_iter().chain(lines.take_while(is_description)).collect::<Vec<_>>().join("\n"))
}

/// What stands before the description, such as `-y, --yes` or `--limit <N>`.
fn synopsis(entry: &str) -> &str {
    entry.lines().next().unwrap_or_default().trim_start().split("  ").next().unwrap_or_default()
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '-').any(|found| found == word)
}

fn check_values(entry: &str, released: &Value) -> Result<(), String> {
    match strings(&released["values"]).into_iter().find(|value| !has_word(entry, value)) {
        Some(value) => Err(format!("{} no longer takes `{value}`", synopsis(entry))),
        None => Ok(()),
    }
}

fn check_flag(help: &str, flag: &Value) -> Result<(), String> {
    let long = format!("--{}", flag["long"].as_str().unwrap());
    let is_start = |line: &str| line.starts_with("  ") && has_word(synopsis(line), &long);
    let entry = entry(help, is_start).ok_or_else(|| format!("{long} is gone"))?;
    let synopsis = synopsis(&entry);
    if let Some(short) = flag["short"].as_str()
        && !has_word(synopsis, &format!("-{short}"))
    {
        return Err(format!("-{short} is gone"));
    }
    if flag["takesValue"] != synopsis.contains('<') {
        return Err(format!("{synopsis} has changed in whether it takes a value"));
    }
    if flag["valueOptional"] == true && !synopsis.contains('[') {
        return Err(format!("{synopsis} now needs its value"));
    }
    check_values(&entry, flag)
}

/// An argument is known by its place, since its name is only shown.
fn check_positional(help: &str, place: usize, positional: &Value) -> Result<(), String> {
    let first_line = help.lines().filter(|line| line.starts_with("  <") || line.starts_with("  [")).nth(place);
    let entry = entry(help, |line| Some(line) == first_line);
    let entry = entry.ok_or_else(|| format!("the argument {} is gone", positional["name"]))?;
    let synopsis = synopsis(&entry);
    if positional["required"] == false && synopsis.starts_with('<') {
        return Err(format!("{synopsis} is now required"));
    }
    if positional["many"] == true && !synopsis.ends_with("...") {
        return Err(format!("{synopsis} now takes only one value"));
    }
    check_values(&entry, positional)
}

#[test]
fn every_command_and_flag_is_still_offered() {
    let sandbox = Sandbox::new();
    let mut problems = Vec::new();
    for command in items(&released_json("commands.json")) {
        let path = strings(&command["path"]);
        let help = sandbox.run(&[path.as_slice(), &["--help"]].concat());
        let name = [["pawl"].as_slice(), &path].concat().join(" ");
        // The usage line shows that the last word was not taken for an argument of the command before it.
        if help.code != 0 || !help.stdout.contains(&format!("Usage: {name}")) {
            problems.push(format!("{name} is gone"));
            continue;
        }
        // Help does not show what is hidden, so `invocations.jsonl` uses that.
        let is_shown = |argument: &&Value| argument["hidden"] != true;
        let mut checks = Vec::new();
        for flag in items(&command["flags"]).iter().filter(is_shown) {
            checks.push(check_flag(&help.stdout, flag));
        }
        for (place, positional) in items(&command["positionals"]).iter().filter(is_shown).enumerate() {
            checks.push(check_positional(&help.stdout, place, positional));
        }
        problems.extend(checks.into_iter().filter_map(Result::err).map(|problem| format!("{name}: {problem}")));
    }
    assert_none(&problems);
}

/// Runs a line of `invocations.jsonl` on its own copy of the released home.
fn check_invocation(invocation: &Value) -> Result<(), String> {
    let input = invocation["input"].as_str().unwrap_or_default();
    let output = released_home().run_with_input(&strings(&invocation["arguments"]), input);
    if invocation["exit"] != output.code {
        return Err(format!("it exits with {}, and did with {}: {}", output.code, invocation["exit"], output.stderr));
    }
    if invocation["shape"].is_null() {
        return Ok(());
    }
    if output.stdout.is_empty() {
        return Err("it prints nothing".to_owned());
    }
    for line in output.stdout.lines() {
        let printed = serde_json::from_str(line).map_err(|_| format!("it prints a line that is not JSON: {line}"))?;
        check_shape(&printed, &invocation["shape"], "line")?;
    }
    Ok(())
}

#[test]
fn every_invocation_keeps_its_exit_code_and_shape() {
    let mut problems = Vec::new();
    for (index, invocation) in released_lines("invocations.jsonl").iter().enumerate() {
        if let Err(problem) = check_invocation(invocation) {
            problems.push(format!("invocations.jsonl:{}: {}: {problem}", index + 1, invocation["arguments"]));
        }
    }
    assert_none(&problems);
}
