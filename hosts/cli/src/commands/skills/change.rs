//! A change to the library: shown, agreed to, and only then made.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Format;
use crate::home::{Home, Patience};
use crate::library::Library;
use crate::output::{self, items, plain, say};

#[derive(Clone, Copy)]
pub struct Changer<'a> {
    pub home: &'a Home,
    pub dry_run: bool,
    pub yes: bool,
    pub format: Format,
}

impl Changer<'_> {
    pub fn change(self, request: Value) -> Result<()> {
        self.attempt(request).map(drop)
    }

    /// The answer, if the change was made.
    fn attempt(self, request: Value) -> Result<Option<Value>> {
        let library = Library::new(self.home);
        let mut preview = library.reader()?.query(json!({ "op": "preview", "command": request }))?;
        let warnings: String =
            items(&preview["warnings"]).iter().map(|warning| format!("warning: {}\n", plain(warning))).collect();
        let shown = format!("{}{warnings}", plain(&preview["diff"]));
        match self.format.json {
            false if !shown.is_empty() => say!("{}", shown.trim_end()),
            true if !self.yes && !self.dry_run => eprint!("{shown}"),
            _ => {}
        }
        if self.dry_run {
            preview["dryRun"] = true.into();
            return self
                .format
                .print(&preview, || format!("Dry run. This would have: {}", plain(&preview["summary"])))
                .map(|()| None);
        }
        if !output::confirm("Make this change?", self.yes)? {
            return Ok(None);
        }
        let changed = self.home.client(Patience::Command).and_then(|mut client| library.command(&mut client, request));
        let answer = changed.with_context(|| format!("cannot change the library in {}", self.home.folder.display()))?;
        self.format.print(&answer, || format!("Change {}: {}", plain(&answer["id"]), plain(&answer["summary"])))?;
        Ok(Some(answer))
    }

    pub fn summarise(self, text: Option<String>) -> Result<()> {
        let today = self.home.reader()?.query(json!({ "op": "skills.today" }))?;
        if text.is_none() && today["turns"] == 0 {
            return self.format.print(&today, || "There is no work of today that has not been summarised.".to_owned());
        }
        self.change(json!({ "op": "skills.summary", "text": text }))
    }

    pub fn finish(self) -> Result<()> {
        let folder = self.home.library();
        // Inside someone else's repository, a commit would land in that project's history.
        let Some(answer) = self.attempt(json!({ "op": "skills.finish" }))?.filter(|_| folder.join(".git").exists())
        else {
            return Ok(());
        };
        for arguments in [
            &["add", "--all"][..],
            &["rm", "--quiet", "--cached", "--ignore-unmatch", ".lock"],
            &["commit", "--quiet", "--message", &plain(&answer["summary"])],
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
