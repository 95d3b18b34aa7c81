//! pawl's entries in a settings file of the form `hooks.EVENT[].hooks[].command`, or `hooks.EVENT[].command`.
//!
//! A harness may trust a hook by its text and its place in the file. So an entry is added at the end of its list, names a
//! path that no upgrade changes, and is never rewritten while that path is right.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};
use jsonc_parser::json;
use pawl_machine::home::Home;
use pawl_machine::json::items;
use pawl_machine::platform;
use pawl_machine::shell::Shell;
use serde_json::Value;

use super::command::{OnWindows, fields, program_of};
use crate::Harness;
use crate::logs::json::text;
use crate::setup::Change;
use crate::setup::settings::{Entries, remove_if_empty, value_of};

/// A hook takes milliseconds. This leaves room for a machine that is swapping, or scanning the file for viruses.
const TIMEOUT_SECONDS: u32 = 30;

/// How an entry is written.
pub struct Layout {
    /// Whether it stands in a group of its own. A file without groups names its `version`.
    pub is_grouped: bool,
    pub timeout_field: &'static str,
    /// How many of the timeout's units make a second.
    pub per_second: u32,
    /// Whether a hook that fails would block the harness, or be shown to the model.
    pub must_not_fail: bool,
    /// Whether the harness reads a file that has comments.
    pub takes_comments: bool,
    pub on_windows: OnWindows,
}

impl Layout {
    pub const GROUPED: Self = Self {
        is_grouped: true,
        timeout_field: "timeout",
        per_second: 1,
        must_not_fail: false,
        takes_comments: false,
        on_windows: OnWindows::PowerShell,
    };
}

/// Where and how a harness registers hooks.
pub struct Registration {
    pub harness: &'static dyn Harness,
    pub events: &'static [&'static str],
    pub layout: Layout,
    /// Events that must be given less time than the others, with their seconds.
    pub short_timeouts: &'static [(&'static str, u32)],
}

impl Registration {
    pub fn entries<'a>(&'a self, home: &Home) -> impl Entries + use<'a> {
        HookEntries::new(home, self)
    }

    pub fn install(&self, home: &Home) -> Result<Option<Change>> {
        self.harness.settings()?.adding(home, &HookEntries::new(home, self))
    }

    pub fn uninstall(&self, home: &Home) -> Result<Option<Change>> {
        self.harness.settings()?.removing(home, &HookEntries::new(home, self))
    }

    /// The words of all hooks, and the names of the enabled plugins.
    pub fn extensions(&self) -> Result<Vec<String>> {
        let settings = self.harness.settings()?.value;
        let words = all(&settings).into_iter().flat_map(|(.., entry)| text(&entry["command"]).split_whitespace());
        let plugins = settings["enabledPlugins"].as_object().into_iter().flatten().filter(|(_, on)| **on == true);
        Ok(words.chain(plugins.map(|(name, _)| name.as_str())).map(str::to_owned).collect())
    }
}

struct HookEntries<'a> {
    registration: &'a Registration,
    program: PathBuf,
    /// What says how to run it.
    fields: Vec<(&'static str, CstInputValue)>,
}

/// One of pawl's hooks, and its place in a settings file.
pub struct Registered {
    pub event: String,
    pub group: usize,
    pub handler: usize,
    pub program: PathBuf,
    /// Whether its line begins with a quotation mark, which PowerShell cannot parse.
    pub is_unparsable: bool,
}

impl Registered {
    pub fn can_run(&self) -> bool {
        platform::is_executable(&self.program) || which::which(&self.program).is_ok()
    }
}

/// Every hook's event, group, index and entry, whoever added it.
pub fn all(settings: &Value) -> Vec<(&str, usize, usize, &Value)> {
    let mut hooks = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (group, handlers) in items(groups).iter().enumerate() {
            for (index, handler) in
                handlers["hooks"].as_array().map_or(std::slice::from_ref(handlers), Vec::as_slice).iter().enumerate()
            {
                hooks.extend(handler["command"].is_string().then_some((event.as_str(), group, index, handler)));
            }
        }
    }
    hooks
}

pub fn registered(settings: &Value, harness: &'static dyn Harness) -> Vec<Registered> {
    let hooks = all(settings).into_iter().filter_map(|(event, group, handler, entry)| {
        let program = program_of(entry, harness.name())?;
        let is_unparsable = cfg!(windows) && text(&entry["command"]).starts_with('"');
        Some(Registered { event: event.to_owned(), group, handler, program, is_unparsable })
    });
    hooks.collect()
}

/// Where there are no groups, an entry is its own handler.
fn handlers_of(group: &CstNode) -> Vec<CstNode> {
    let handlers = group.as_object().and_then(|group| group.array_value("hooks"));
    handlers.map_or_else(|| vec![group.clone()], |handlers| handlers.elements())
}

impl<'a> HookEntries<'a> {
    fn new(home: &Home, registration: &'a Registration) -> Self {
        let (Registration { harness, layout, .. }, program) = (registration, home.program());
        let windows = cfg!(windows).then_some(layout.on_windows);
        Self { registration, fields: fields(&program, harness.name(), layout.must_not_fail, windows), program }
    }

    fn program_in(&self, handler: &CstNode) -> Option<PathBuf> {
        program_of(&value_of(handler), self.registration.harness.name())
    }

    fn add_to(&self, event: &str, groups: &CstArray) {
        let handlers: Vec<_> = groups.elements().iter().flat_map(handlers_of).collect();
        match handlers.iter().find_map(|handler| handler.as_object().zip(self.program_in(handler))) {
            // On Windows the first release wrote a line that PowerShell cannot parse.
            Some((_, program)) if program == self.program && !cfg!(windows) => {}
            Some((handler, _)) => self.rewrite(&handler),
            None => {
                let short = self.registration.short_timeouts.iter().find(|(name, _)| *name == event);
                let layout = &self.registration.layout;
                let timeout = short.map_or(TIMEOUT_SECONDS, |(_, seconds)| *seconds) * layout.per_second;
                let fields =
                    [&[("type", "command".into())], &self.fields[..], &[(layout.timeout_field, timeout.into())]];
                let named = fields.concat().into_iter().map(|(name, value)| (name.to_owned(), value));
                let handler = CstInputValue::Object(named.collect());
                groups.append(if layout.is_grouped { json!({ "hooks": [handler] }) } else { handler });
            }
        }
    }

    fn rewrite(&self, handler: &CstObject) {
        if let Some(arguments) = handler.get("args").filter(|_| self.fields.iter().all(|(name, _)| *name != "args")) {
            arguments.remove();
        }
        for (name, value) in self.fields.clone() {
            match handler.get(name) {
                Some(field) => field.set_value(value),
                None => drop(handler.append(name, value)),
            }
        }
    }

    /// Whether there was anything to remove.
    fn remove_from(&self, groups: &CstArray) -> bool {
        let mut has_removed = false;
        for group in groups.elements() {
            let (pawls, others): (Vec<_>, Vec<_>) =
                handlers_of(&group).into_iter().partition(|handler| self.program_in(handler).is_some());
            has_removed |= !pawls.is_empty();
            if !pawls.is_empty() && others.is_empty() {
                group.remove();
            } else {
                pawls.into_iter().for_each(CstNode::remove);
            }
        }
        has_removed
    }
}

impl Entries for HookEntries<'_> {
    fn describe(&self) -> String {
        let Registration { harness, events, .. } = self.registration;
        format!("the hook `{} hook {}` on {}", Shell::LOCAL.program(&self.program), harness.name(), events.join(", "))
    }

    fn add(&self, settings: &CstObject) -> Result<()> {
        if !self.registration.layout.is_grouped && settings.get("version").is_none() {
            settings.append("version", 1.into());
        }
        let hooks = settings.object_value_or_create("hooks").context("its `hooks` is not an object")?;
        for event in self.registration.events {
            let groups =
                hooks.array_value_or_create(event).with_context(|| format!("its `hooks.{event}` is not a list"))?;
            self.add_to(event, &groups);
        }
        Ok(())
    }

    fn remove(&self, settings: &CstObject) {
        let Some(hooks) = settings.object_value("hooks") else { return };
        let mut has_removed = false;
        for event in hooks.properties() {
            if event.array_value().is_some_and(|groups| self.remove_from(&groups)) {
                has_removed = true;
                remove_if_empty(&hooks, &event.decoded_name().unwrap_or_default());
            }
        }
        if has_removed {
            remove_if_empty(settings, "hooks");
        }
    }
}
