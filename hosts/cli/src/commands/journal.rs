//! `pawl journal` and `pawl allow`.

use anyhow::{Result, bail};
use pawl_machine::files::write_atomically;
use pawl_machine::home::Home;
use pawl_machine::words::{count, local_time};
use pawl_protocol::console::{Operation, answer, command, query};
use serde_json::json;

use super::{Format, Scope, cell, reader, writer};
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only this rule
    #[arg(long, global = true)]
    rule: Option<String>,
    /// Only entries with this outcome
    #[arg(long = "action", global = true, value_name = "ACTION", value_parser = ["retried", "stopped", "reminded", "denied", "watched", "allowed"], ignore_case = true)]
    taken: Option<String>,
    /// Only models whose name holds this
    #[arg(long, global = true)]
    model: Option<String>,
    /// Only this session
    #[arg(long, global = true)]
    session: Option<String>,
    /// Only from this date on, or from this long ago (7d)
    #[arg(long, global = true, value_name = "WHEN", value_parser = output::parse_time)]
    since: Option<u64>,
    /// The most entries. The default is 20, and for --json and export all
    #[arg(long, global = true, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List entries, newest first
    List,
    /// Count entries by rule, model and day
    Stats,
    /// Write entries as JSON Lines, which `pawl import` reads
    Export,
    /// Delete every entry, or with --project those of one project
    Clear {
        /// Accepted for scripts; clearing does not ask
        #[arg(long, hide = true)]
        yes: bool,
    },
    /// Mark a false alarm, spare its pattern in its project, and write a redacted case for a bug report
    Wrong {
        /// The entry's id, or `last`
        id: String,
        /// Take the mark back, so that the pattern fires again
        #[arg(long)]
        undo: bool,
    },
}

#[derive(clap::Args)]
pub struct Allow {
    /// Take back a pass that has not been used
    #[arg(long)]
    cancel: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let Args { action, rule, taken, model, session, since, limit, scope, format } = args;
    let (project, filter) =
        (scope.project()?, query::JournalList { rule, action: taken, model, exact_model: false, session, since });
    let is_filtered = limit.is_some() || filter != query::JournalList::default();
    match action.unwrap_or(Action::List) {
        Action::Stats | Action::Clear { .. } | Action::Wrong { .. } if is_filtered => {
            bail!("only `list` and `export` take filters; `stats` and `clear` take --project")
        }
        Action::List => {
            let matched = reader()?.query(filter.clone().about(project.clone()))?.matched;
            let entries = reader()?.collect(filter.about(project), limit.or((!format.json).then_some(20)))?;
            let heading = ["ID", "TIME", "ACTION", "RULE", "MODEL", "REPEATED"];
            format.list(&entries, heading, "The journal has no such entries.", |entry| {
                [
                    cell(&entry.id),
                    local_time(entry.at),
                    cell(&entry.action),
                    cell(&entry.rule),
                    cell(&entry.model),
                    cell(&entry.evidence),
                ]
            })?;
            format.say_if_cut(entries.len(), matched)
        }
        Action::Export => reader()?.each(filter.about(project), limit, |entry| {
            let mut item = json!(entry);
            item["type"] = "journal".into();
            output::json_line(&item)
        }),
        Action::Stats => show_stats(&reader()?.query(query::JournalStats {}.about(project))?, format),
        Action::Clear { .. } => {
            let cleared = writer()?.command(command::JournalClear {}.about(project))?;
            format.print(&cleared, || format!("Removed {}.", count(cleared.removed, "record")))
        }
        Action::Wrong { id, undo: false } => mark_wrong(id, format),
        Action::Wrong { id, undo } => {
            let marked = writer()?.command(command::JournalWrong { id, undo })?;
            format.print(&marked, || "That pattern fires again.".to_owned())
        }
    }
}

fn show_stats(stats: &answer::JournalStats, format: Format) -> Result<()> {
    format.print(stats, || {
        format!(
            "Entries: {}, of which {} marked wrong. Latest: {}.",
            stats.count,
            stats.wrong,
            local_time(stats.latest)
        )
    })?;
    if format.json || stats.count == 0 {
        return Ok(());
    }
    for (rows, heading) in [(&stats.by_rule, "RULE"), (&stats.by_model, "MODEL"), (&stats.by_day, "DAY")] {
        say!("");
        format.list(rows, [heading, "ENTRIES"], "", |row| [cell(&row.name), cell(&row.count)])?;
    }
    Ok(())
}

fn mark_wrong(id: String, format: Format) -> Result<()> {
    let marked = writer()?.command(command::JournalWrong { id, undo: false })?;
    let path = Home::locate()?.folder.join("cases").join(format!("{}.jsonl", marked.id));
    write_atomically(&path, format!("{}\n", json!(marked.case)).as_bytes())?;
    let mut shown = json!(marked);
    shown["path"] = path.to_string_lossy().into();
    format.print(&shown, || {
        format!(
            "That pattern no longer fires in {}.\n\
             A redacted case for a bug report is in {}; read it before you share it.",
            marked.project_name.unwrap_or_default(),
            path.display()
        )
    })
}

pub fn allow(Allow { cancel, format }: Allow) -> Result<()> {
    let allowed = writer()?.command(command::Allow { cancel })?;
    format.print(&allowed, || match cancel {
        true => "No cut or denial is let through.".to_owned(),
        false => format!("The next cut or denial before {} is let through.", local_time(allowed.until)),
    })
}
