//! The store's health: its file, its format, and each project's index.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pawl_client::pending::Pending;
use pawl_client::rebuild::{self, backups};
use pawl_client::{Client, runtime, salvage};
use pawl_harness::setup::findings::Findings;
use pawl_host::store::{SqliteStore, StoreError};
use pawl_machine::home::Home;
use pawl_machine::words::count;
use pawl_protocol::Project;
use pawl_protocol::console::answer::{self, ProjectItem};
use pawl_protocol::console::{Operation, command, query};

use crate::commands::projects::split;

const REPAIR: &str = "run `pawl doctor --repair`";

fn status(client: &mut Client) -> Result<answer::Status> {
    client.query(query::Status {})
}

fn refusal(error: &anyhow::Error) -> Option<&str> {
    match error.downcast_ref() {
        Some(pawl_host::Error::Refused { kind, .. }) => Some(kind),
        _ => None,
    }
}

/// Checks the store and, if asked, repairs it. Gives the component's `status` if the store can be read.
pub fn examine(home: &Home, repair: bool, findings: &mut Findings) -> Option<answer::Status> {
    let examined = examine_all(home, repair, findings).unwrap_or_else(|error| {
        let mend = match refusal(&error) {
            Some("newer-format") => "upgrade pawl, and run `pawl install`; the store was left untouched",
            Some("damaged") if !repair => REPAIR,
            Some("damaged") => "move the store aside, and run `pawl learn --all` to learn from your logs again",
            _ => "see that the store can be reached and written to, and that its disk has room",
        };
        findings.broken("store", &format!("{error:#}"), mend);
        None
    });
    report_copies(home, findings);
    examined
}

fn examine_all(home: &Home, repair: bool, findings: &mut Findings) -> Result<Option<answer::Status>> {
    let Some(path) = home.store_file() else { return examine_records(home, "the PostgreSQL store", repair, findings) };
    if !path.try_exists().with_context(|| path.display().to_string())? {
        findings.ok("store", &format!("{} does not exist yet", path.display()));
        return status(&mut Client::reader(home)?).map(Some);
    }
    if let Some(damage) = damage(path)? {
        refuse_newer_format(path)?;
        if !repair {
            let mend =
                "close your agents and run `pawl doctor --repair`, which keeps the file and salvages what it can";
            findings.broken("store", &damage, mend);
            return Ok(None);
        }
        let salvaged = salvage::replace(path).with_context(|| format!("cannot salvage {}", path.display()))?;
        let detail = format!(
            "the corrupt file was set aside as {}, and {} salvaged",
            salvaged.set_aside.display(),
            count(salvaged.entries, "record")
        );
        findings.warning(
            "store.salvage",
            &detail,
            "restart your agents; `pawl learn --all` relearns lost turns from their logs",
        );
    }
    examine_records(home, &path.display().to_string(), repair, findings)
}

fn examine_records(home: &Home, name: &str, repair: bool, findings: &mut Findings) -> Result<Option<answer::Status>> {
    let mut client = if repair { Client::open(home)? } else { Client::reader(home)? };
    let backup = home.store_file().filter(|_| repair).map(|path| back_up(home, path)).transpose()?;
    if repair {
        rebuild(&mut client, findings)?;
        redact(&mut client, findings)?;
    }
    let projects = projects(&mut client)?;
    if check_projects(&mut client, &projects, repair, findings)? {
        backup.map(fs::remove_file).transpose()?;
        findings.ok("store", &format!("{name} is sound, with {}", count(projects.len(), "project")));
    }
    report_splits(&mut client, findings)?;
    let waiting = Pending::of(home).files().len();
    if waiting > 0 {
        let detail = format!("{} met a locked store, and must wait for it", count(waiting, "event"));
        findings.warning("store.pending", &detail, "end what holds the lock; the next hook or command then catches up");
    }
    let status = status(&mut client)?;
    if status.needs_rebuild {
        let detail = "another release indexed some records; recall works, but may miss some of them";
        match home.store_file() {
            Some(_) => findings.ok("store.rules", &format!("{detail} until the next session or `pawl jobs run`")),
            None => findings.warning("store.rules", detail, "back the database up, and run `pawl doctor --repair`"),
        }
    }
    Ok(Some(status))
}

/// What SQLite finds wrong with the file, which is not written to.
fn damage(path: &Path) -> Result<Option<String>> {
    // A host that has only just made the file has not given it a table yet.
    if path.metadata()?.len() == 0 {
        return Ok(None);
    }
    let check = || SqliteStore::open_read_only(path)?.check();
    // A file with no log is read without locks, so a writer that begins meanwhile can make it look damaged.
    match check().or_else(|_| check()) {
        Err(StoreError::Corrupt(damage)) => Ok(Some(damage)),
        other => Ok(other.map(|()| None)?),
    }
}

/// Not even a corrupt store is repaired by a pawl that does not know its format.
fn refuse_newer_format(path: &Path) -> Result<()> {
    let Ok(store) = SqliteStore::open_read_only(path) else { return Ok(()) };
    match status(&mut Client::new(&runtime()?, Box::new(store))) {
        Err(error) if refusal(&error) == Some("newer-format") => Err(error),
        _ => Ok(()),
    }
}

fn projects(client: &mut Client) -> Result<Vec<ProjectItem>> {
    Ok(client.query(query::ProjectsList {})?.items)
}

/// None stands for what the user keeps for all projects.
fn place(project: Option<&ProjectItem>) -> Option<Project> {
    project.map(|project| Project::named(&project.id))
}

fn back_up(home: &Home, path: &Path) -> Result<PathBuf> {
    refuse_newer_format(path)?;
    rebuild::back_up(home, path)
}

fn rebuild(client: &mut Client, findings: &mut Findings) -> Result<()> {
    // First, since listing the projects reads the user's settings.
    client.command(command::StoreRepair {})?;
    let projects = projects(client)?;
    for project in &projects {
        let rebuilt = client.command(command::StoreRepair {}.about(place(Some(project))));
        rebuilt.with_context(|| format!("cannot rebuild project {}", project.name))?;
    }
    findings.ok("store.repair", &format!("rebuilt the index of {}", count(projects.len(), "project")));
    Ok(())
}

fn redact(client: &mut Client, findings: &mut Findings) -> Result<()> {
    let (mut request, mut redacted) = (command::StoreRedact {}.about(None), 0);
    loop {
        let batch = client.command(request.clone())?;
        client.let_others_in();
        redacted += batch.redacted;
        request.cursor = batch.next;
        if request.cursor.is_none() {
            findings.ok("store.secrets", &format!("today's rules found secrets in {}", count(redacted, "record")));
            return Ok(());
        }
    }
}

fn report_splits(client: &mut Client, findings: &mut Findings) -> Result<()> {
    const NAMED: usize = 3;
    let splits = split::find(client)?;
    let named = splits.iter().take(NAMED).map(|split| format!("{} of {}", split.part.label, split.whole.label));
    if !splits.is_empty() {
        let detail = format!(
            "{} that cannot recall from the rest of a repository, such as {}",
            count(splits.len(), "project"),
            named.collect::<Vec<_>>().join(", ")
        );
        findings.warning("projects", &detail, "run `pawl project merge --split`, which lists them all and asks");
    }
    Ok(())
}

/// Whether all are sound.
fn check_projects(
    client: &mut Client,
    projects: &[ProjectItem],
    repaired: bool,
    findings: &mut Findings,
) -> Result<bool> {
    let mut is_sound = true;
    for project in std::iter::once(None).chain(projects.iter().map(Some)) {
        let problems: Vec<String> = match client.query(query::StoreCheck {}.about(place(project))) {
            Ok(answer) => answer.problems,
            Err(error) if refusal(&error) == Some("damaged") => vec![error.to_string()],
            Err(error) => return Err(error),
        };
        if let Some(first) = problems.first() {
            is_sound = false;
            let name =
                project.map_or_else(|| "your own data".to_owned(), |project| format!("project {}", project.name));
            let detail = format!("{name} has {}; the first: {first}", count(problems.len(), "problem"));
            let start_again = "save what `pawl export` can read, move the store aside, and `pawl import` it again";
            findings.broken("store", &detail, if repaired { start_again } else { REPAIR });
        }
    }
    Ok(is_sound)
}

/// The corrupt files that were set aside, with their logs.
pub fn set_aside(home: &Home) -> Vec<PathBuf> {
    let Some(path) = home.store_file().map(pawl_machine::files::followed) else { return Vec::new() };
    let start = salvage::with_ending(&path, ".corrupt-").to_string_lossy().into_owned();
    let mut files = path.parent().map(pawl_machine::files::entries).unwrap_or_default();
    files.retain(|file| file.to_string_lossy().starts_with(&start));
    files
}

fn report_copies(home: &Home, findings: &mut Findings) {
    let copies = [backups(home).newest_first(), set_aside(home)].concat();
    if !copies.is_empty() {
        let names: Vec<_> = copies.iter().map(|copy| copy.to_string_lossy()).collect();
        let detail =
            format!("these copies of the store hold text even after you have pawl forget it: {}", names.join(", "));
        findings.warning("store.copies", &detail, "delete them once you are sure that nothing is missing");
    }
}
