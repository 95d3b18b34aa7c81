//! `pawl journal` and `pawl allow`.

use anyhow::{Result, bail};
use serde_json::json;

use super::{Format, Scope, cells, collect, reader, writer};
use crate::home::{self, Home};
use crate::output::{self, count, items, local_time, plain, say};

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
    },
}

pub fn run(args: Args) -> Result<()> {
    let (project, format) = (args.scope.project()?, args.format);
    let list = json!({ "op": "journal.list", "project": project, "rule": args.rule, "action": args.taken, "model": args.model, "session": args.session, "since": args.since });
    let is_filtered = args.limit.is_some()
        || ["rule", "action", "model", "session", "since"].iter().any(|filter| !list[*filter].is_null());
    match args.action.unwrap_or(Action::List) {
        Action::Stats | Action::Clear { .. } | Action::Wrong { .. } if is_filtered => {
            bail!("only `list` and `export` take filters; `stats` and `clear` take --project")
        }
        Action::List => {
            let entries = collect(&mut reader()?, list, args.limit.or((!format.json).then_some(20)))?;
            format.list(&entries, "ID|TIME|ACTION|RULE|MODEL|REPEATED", "The journal has no such entries.", |entry| {
                cells(entry, "id at action rule model evidence")
            })
        }
        Action::Export => reader()?.each(list, args.limit, |mut entry| {
            entry["type"] = "journal".into();
            output::json_line(&entry)
        }),
        Action::Stats => {
            let stats = reader()?.query(json!({ "op": "journal.stats", "project": project }))?;
            format.print(&stats, || {
                format!(
                    "Entries: {}, of which {} marked wrong. Latest: {}.",
                    stats["count"],
                    stats["wrong"],
                    local_time(&stats["latest"])
                )
            })?;
            for (table, heading) in [("byRule", "RULE"), ("byModel", "MODEL"), ("byDay", "DAY")]
                .into_iter()
                .filter(|_| !format.json && stats["count"] != 0)
            {
                say!("");
                format.list(items(&stats[table]), &format!("{heading}|ENTRIES"), "", |row| cells(row, "name count"))?;
            }
            Ok(())
        }
        Action::Clear { .. } => {
            let cleared = writer()?.command(json!({ "op": "journal.clear", "project": project }))?;
            format.print(&cleared, || {
                format!("Removed {}.", count(cleared["removed"].as_u64().unwrap_or_default() as usize, "record"))
            })
        }
        Action::Wrong { id } => {
            let mut marked = writer()?.command(json!({ "op": "journal.wrong", "id": id }))?;
            let path = Home::locate()?.folder.join("cases").join(format!("{}.jsonl", plain(&marked["id"])));
            home::write_atomically(&path, format!("{}\n", marked["case"]).as_bytes())?;
            marked["path"] = path.to_string_lossy().into();
            format.print(&marked, || format!("That pattern no longer fires in {}.\nA redacted case for a bug report is in {}; read it before you share it.", plain(&marked["projectName"]), path.display()))
        }
    }
}

pub fn allow(format: Format) -> Result<()> {
    let allowed = writer()?.command(json!({ "op": "allow" }))?;
    format
        .print(&allowed, || format!("The next cut or denial before {} is let through.", local_time(&allowed["until"])))
}
