//! A change to the library: shown, agreed to, and only then made.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use pawl_client::Client;
use pawl_client::library::Library;

use pawl_machine::home::Home;
use pawl_protocol::console::answer::LibraryChange;
use pawl_protocol::console::{self, Operation, Request, command, query};
use serde_json::json;

use super::Format;
use crate::commands::typed;
use crate::output::{self, say};

#[derive(Clone, Copy)]
pub struct Changer<'a> {
    pub home: &'a Home,
    pub dry_run: bool,
    pub yes: bool,
    pub as_typed: bool,
    pub format: Format,
}

/// A command that changes the library.
pub trait Change: Operation<Answer = LibraryChange> + Into<console::Command> {}

impl<O: Operation<Answer = LibraryChange> + Into<console::Command>> Change for O {}

impl Changer<'_> {
    pub fn change(self, request: impl Change) -> Result<()> {
        self.attempt(request).map(drop)
    }

    /// The answer, if the change was made.
    fn attempt(self, request: impl Change) -> Result<Option<LibraryChange>> {
        let library = Library::new(self.home);
        let mut request = Request { as_typed: self.as_typed, ..Request::new(request) };
        let mut preview = library.reader()?.preview(request.clone())?;
        let would_redact = preview.warnings.iter().any(|warning| typed::tells_of_redaction(warning));
        if would_redact && !self.yes && output::can_ask() && typed::ask_to_keep("pawl would redact it")? {
            request.as_typed = true;
            preview = library.reader()?.preview(request.clone())?;
        }
        let warnings: String =
            preview.warnings.iter().map(|warning| format!("warning: {}\n", typed::explained(warning))).collect();
        let shown = format!("{}{warnings}", preview.diff);
        match self.format.json {
            false if !shown.is_empty() => say!("{}", shown.trim_end()),
            true if !self.yes && !self.dry_run => eprint!("{shown}"),
            _ => {}
        }
        if self.dry_run {
            let mut answer = json!(preview);
            answer["dryRun"] = true.into();
            return self
                .format
                .print(&answer, || format!("Dry run. This would have: {}", preview.summary))
                .map(|()| None);
        }
        if !output::confirm("Make this change?", self.yes)? {
            return Ok(None);
        }
        // The user may have taken a while, and meanwhile edited the file elsewhere.
        let is_as_shown = self.yes || library.reader()?.preview(request.clone())?.diff == preview.diff;
        ensure!(
            is_as_shown,
            "nothing was changed: the library has changed since that was shown; run the command again"
        );
        let changed = Client::open(self.home).and_then(|mut client| library.command(&mut client, request));
        let answer = changed.with_context(|| format!("cannot change the library in {}", self.home.folder.display()))?;
        self.format.print(&answer, || format!("Change {}: {}", answer.id, answer.summary))?;
        Ok(Some(answer))
    }

    pub fn summarise(self, text: Option<String>) -> Result<()> {
        let today = Client::reader(self.home)?.query(query::SkillsToday {})?;
        if text.is_none() && today.turns == 0 {
            return self.format.print(&today, || "There is no work of today that has not been summarised.".to_owned());
        }
        self.change(command::SkillsSummary { text })
    }

    pub fn finish(self) -> Result<()> {
        let folder = self.home.library();
        // Inside someone else's repository, a commit would land in that project's history.
        let Some(answer) = self.attempt(command::SkillsFinish {})?.filter(|_| folder.join(".git").exists()) else {
            return Ok(());
        };
        for arguments in [
            &["add", "--all"][..],
            &["rm", "--quiet", "--cached", "--ignore-unmatch", ".lock"],
            &["commit", "--quiet", "--message", &answer.summary],
        ] {
            let git = Command::new("git")
                .current_dir(&folder)
                .env_remove("GIT_DIR")
                .env_remove("GIT_WORK_TREE")
                .env_remove("GIT_INDEX_FILE")
                .args(arguments)
                .output()
                .context("cannot run git")?;
            ensure!(
                git.status.success(),
                "the review is saved, but git could not commit it: {}",
                String::from_utf8_lossy(&git.stderr).trim()
            );
        }
        Ok(())
    }
}
