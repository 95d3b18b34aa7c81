//! The user's own command line. It gets the prompt on standard input or, where it says `{prompt}`, as one argument.
//!
//! The prompt holds text from tool output, so it is never part of what the shell reads: the placeholder becomes a
//! reference to the shell's first argument.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pawl_harness::model::{Call, Reply, child};
use pawl_machine::platform;

const PLACEHOLDER: &str = "{prompt}";
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "fish"];

/// Programs that read all of their arguments as a command line.
const EVALUATORS: &[&str] = &["eval", "ssh", "cmd", "powershell", "pwsh"];

pub fn validate(line: &str) -> Result<()> {
    ensure!(!line.trim().is_empty(), "the command is empty");
    if line.contains(PLACEHOLDER) {
        let words = shlex::split(line).context("the command has a quote that is not closed")?;
        ensure!(
            !hands_prompt_to_shell(&words),
            "the command would let a second shell read {PLACEHOLDER} as code; leave the placeholder out, and read the prompt from standard input"
        );
    }
    Ok(())
}

fn hands_prompt_to_shell(words: &[String]) -> bool {
    let is_among = |names: &[&str], word: &str| {
        let program = Path::new(word.trim_end_matches(".exe")).file_name();
        names.iter().any(|name| program.is_some_and(|program| program == *name))
    };
    // Windows runs a batch file through `cmd`.
    let is_batch_file =
        |program: &String| [".cmd", ".bat"].iter().any(|ending| program.to_lowercase().ends_with(ending));
    if cfg!(windows) && words.first().is_some_and(is_batch_file) {
        return true;
    }
    words.iter().enumerate().filter(|(_, word)| word.contains(PLACEHOLDER)).any(|(index, _)| {
        let before = &words[..index];
        let is_script = before.last().is_some_and(|flag| flag.starts_with('-') && flag.ends_with('c'));
        before.iter().any(|word| is_among(EVALUATORS, word) || (is_script && is_among(SHELLS, word)))
    })
}

/// Puts `$1` in place of each placeholder, quoted as its surroundings need.
fn with_first_argument(line: &str) -> String {
    let mut script = String::new();
    let (mut quote, mut is_escaped) = (None, false);
    for (index, piece) in line.split(PLACEHOLDER).enumerate() {
        if index > 0 {
            if std::mem::take(&mut is_escaped) {
                script.pop();
            }
            script += match quote {
                Some('\'') => "'\"$1\"'",
                Some(_) => "${1}",
                None => "\"$1\"",
            };
        }
        for character in piece.chars() {
            match (character, quote) {
                _ if is_escaped => is_escaped = false,
                ('\\', None | Some('"')) => is_escaped = true,
                ('\'' | '"', None) => quote = Some(character),
                _ if quote == Some(character) => quote = None,
                _ => {}
            }
        }
        script += piece;
    }
    script
}

fn command_with_prompt(line: &str, prompt: &str) -> Result<Command> {
    if platform::SHELL_TAKES_ARGUMENTS {
        let mut command = platform::shell(&with_first_argument(line));
        command.arg(prompt);
        return Ok(command);
    }
    // On Windows a backslash is only a separator.
    let words = shlex::split(&line.replace('\\', r"\\")).unwrap_or_default();
    let (program, arguments) = words.split_first().context("the command is empty")?;
    let mut command = Command::new(program);
    command.args(arguments.iter().map(|argument| argument.replace(PLACEHOLDER, prompt)));
    Ok(command)
}

pub fn ask(line: &str, call: &Call) -> Result<Reply> {
    let prompt = call.as_one_text();
    let (command, input) = if line.contains(PLACEHOLDER) {
        (command_with_prompt(line, &prompt.replace('\0', " "))?, String::new())
    } else {
        (platform::shell(line), prompt)
    };
    child::run("the backend's command", command, input, call)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_placeholder_is_quoted_for_its_surroundings() {
        for (line, script) in [
            ("llm {prompt}", r#"llm "$1""#),
            (r#"llm "{prompt}""#, r#"llm "${1}""#),
            ("llm '{prompt}'", r#"llm ''"$1"''"#),
            (r#"llm "it's {prompt}" {prompt}"#, r#"llm "it's ${1}" "$1""#),
            (r#"llm \" '\' --ask={prompt}"#, r#"llm \" '\' --ask="$1""#),
            (r"llm \{prompt}", r#"llm "$1""#),
        ] {
            assert_eq!(with_first_argument(line), script);
        }
    }

    #[test]
    fn a_second_shell_may_get_the_prompt_only_as_data() {
        for line in
            ["sh -c 'llm {prompt}'", "/bin/bash -lc \"llm {prompt}\"", "eval llm {prompt}", "ssh box llm {prompt}"]
        {
            assert!(validate(line).is_err(), "{line}");
        }
        for line in ["sh -c 'llm \"$1\"' sh {prompt}", "llm -c {prompt}", "sh model.sh {prompt}", "ssh box llm"] {
            assert!(validate(line).is_ok(), "{line}");
        }
    }
}
