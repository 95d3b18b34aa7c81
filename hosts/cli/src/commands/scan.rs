//! `pawl scan`.

use std::io::BufRead;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use indicatif::{HumanCount, ProgressBar};
use pawl_client::input;
use pawl_client::input::lines::Lines;
use pawl_client::input::records::{self, Kind};
use pawl_client::{Client, runtime};
use pawl_harness::logs;
use pawl_host::Guard;
use pawl_machine::words::count;
use pawl_protocol::console::answer::CallsVerdict;
use pawl_protocol::console::{Operation, query};
use pawl_protocol::{Channel, Step, ToolKinds, Values, Verdict, limits};
use serde::Serialize;
use serde_json::{Value, json};

use super::Format;
use crate::output::{self, say};

#[derive(clap::Args)]
#[command(
    after_help = "A FILE holds plain text; JSON Lines of {id, text, channel?}, {id, calls} or turns; or a harness's log.\nIt may be gzipped, a folder, or - for standard input."
)]
pub struct Args {
    /// What to scan
    #[arg(value_name = "FILE", required_unless_present = "all")]
    files: Vec<PathBuf>,
    /// Scan the logs of every harness on this machine
    #[arg(long)]
    all: bool,
    /// How soon to call something a loop
    #[arg(long, default_value = "default", value_parser = ["default", "eager", "patient", "baseline"], ignore_case = true)]
    preset: String,
    /// Feed text in deltas of this many characters. Only the baseline preset's verdicts depend on it
    #[arg(long, value_name = "N", default_value = "200")]
    chunk: NonZeroUsize,
    /// A setting for this scan, such as baseline.window=8192
    #[arg(long, value_name = "KEY=VALUE", value_parser = super::parse_assignment)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    format: Format,
}

#[derive(Default, Serialize)]
struct Report {
    id: String,
    #[serde(rename = "loop")]
    is_loop: bool,
    rule: Option<String>,
    offset: Option<u32>,
    onset: Option<u32>,
    period: Option<u32>,
    reason: Option<String>,
    evidence: Option<String>,
    /// What `length` and the positions count: `character` or `call`.
    unit: &'static str,
    length: u64,
}

struct Scanner {
    guard: Guard,
    client: Client,
    settings: Values,
    chunk: usize,
    format: Format,
    progress: ProgressBar,
    records: usize,
    loops: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let named = input::files(&args.files, &["jsonl", "ndjson", "txt", "log"])?;
    let files = [named.clone(), if args.all { logs::discover()? } else { Vec::new() }].concat();
    let runtime = runtime()?;
    let settings = [("guard.preset".to_owned(), args.preset)].into_iter().chain(args.set);
    let settings = settings.map(|(name, value)| (name, value.into())).collect();
    let (guard, client, progress) = (Guard::new(&runtime), Client::without_store(&runtime), input::progress(&files));
    let mut scanner = Scanner {
        guard,
        client,
        settings,
        chunk: args.chunk.get(),
        format: args.format,
        progress,
        records: 0,
        loops: 0,
    };
    // A wrong setting is not the fault of a file's first line.
    scanner.guard.watch(&json!(scanner.settings).to_string())?;
    for (at, path) in files.iter().enumerate() {
        match scanner.file(path, at < named.len()) {
            Err(error) if at >= named.len() && !output::is_closed_pipe(&error) => eprintln!("pawl: {error:#}"),
            outcome => outcome?,
        }
    }
    scanner.progress.finish_and_clear();
    if !args.format.json {
        say!("{} in {}.", count(scanner.loops, "loop"), count(scanner.records, "record"));
    }
    Ok(ExitCode::from(u8::from(scanner.loops > 0)))
}

impl Scanner {
    fn file(&mut self, path: &Path, is_named: bool) -> Result<()> {
        match records::open(path, &self.progress)? {
            (Kind::Log(harness), log) => logs::read(harness, path, log, |turn| {
                turn.streams
                    .into_iter()
                    .try_for_each(|stream| self.text(stream.id, stream.channel, [Ok(stream.text)]))?;
                if turn.steps.is_empty() { Ok(()) } else { self.calls(turn.id, &turn.steps, turn.details.tool_kinds) }
            }),
            _ if !is_named => Ok(()),
            (Kind::Empty, _) => bail!("{}: it is empty", input::name(path)),
            (Kind::Records, lines) => records::each(path, lines, |record| self.record(record)),
            (Kind::Text, text) => self.plain_text(path, text),
        }
    }

    fn plain_text(&mut self, path: &Path, text: impl BufRead) -> Result<()> {
        let mut lines = Lines::new(path, text);
        self.text(path.display().to_string(), Channel::Reasoning, std::iter::from_fn(|| lines.piece().transpose()))
    }

    fn record(&mut self, mut record: Value) -> Result<()> {
        let id = records::id(&mut record)?;
        if let Some(field) =
            ["calls", "steps"].into_iter().find(|field| record.get("text").is_none() && record.get(field).is_some())
        {
            return self.calls(id, &records::steps(&mut record, field)?, ToolKinds::new());
        }
        let channel = match records::optional::<String>(&mut record, "channel")?
            .map(|name| name.trim().to_lowercase())
            .as_deref()
        {
            None | Some("reasoning") => Channel::Reasoning,
            Some("text") => Channel::Text,
            Some("tool") => Channel::Tool,
            Some(_) => bail!("field `channel`: expected reasoning, text or tool"),
        };
        self.text(id, channel, [records::required(&mut record, "text")])
    }

    fn text(&mut self, id: String, channel: Channel, pieces: impl IntoIterator<Item = Result<String>>) -> Result<()> {
        let mut watch = self.guard.watch(&json!(self.settings).to_string())?;
        let (mut verdict, mut length, mut waiting) = (None, 0, String::new());
        for piece in pieces {
            let piece = piece?;
            length += piece.chars().count() as u64;
            waiting += &piece;
            let mut rest = waiting.as_str();
            while let Some((end, _)) = rest.char_indices().nth(self.chunk).filter(|_| verdict.is_none()) {
                verdict = watch.feed_chunk(channel, &rest[..end])?;
                rest = &rest[end..];
            }
            waiting = if verdict.is_none() { rest.to_owned() } else { String::new() };
        }
        let verdict = verdict.map_or_else(|| watch.feed_chunk(channel, &waiting), |verdict| Ok(Some(verdict)))?;
        drop(watch);
        let mut report = Report { id, unit: "character", length, ..Report::default() };
        if let Some(Verdict { rule, offset, onset, period, evidence, reason, .. }) = verdict {
            (report.is_loop, report.rule, report.reason, report.evidence) =
                (true, Some(rule), Some(reason), Some(evidence));
            (report.offset, report.onset, report.period) = (Some(offset), Some(onset), Some(period));
        }
        self.report(&report)
    }

    fn calls(&mut self, id: String, steps: &[Step], tool_kinds: ToolKinds) -> Result<()> {
        let mut request = query::CallsScan { steps: limits::cut_steps(steps), tool_kinds }.about(None);
        request.settings = self.settings.clone();
        let CallsVerdict { is_loop, rule, offset, onset, period, reason, evidence, .. } = self.client.query(request)?;
        self.report(&Report {
            id,
            is_loop,
            rule,
            offset,
            onset,
            period,
            reason,
            evidence,
            unit: "call",
            length: steps.len() as u64,
        })
    }

    fn report(&mut self, report: &Report) -> Result<()> {
        self.records += 1;
        self.loops += usize::from(report.is_loop);
        match (self.format.json, report.is_loop) {
            (true, _) if std::io::IsTerminal::is_terminal(&std::io::stdout()) => {
                self.progress.suspend(|| output::json_line(report))
            }
            (true, _) => output::json_line(report),
            (false, true) => Ok(self.progress.suspend(|| output::line(&describe(report)))?),
            (false, false) => Ok(()),
        }
    }
}

fn describe(report: &Report) -> String {
    let (onset, offset) = (u64::from(report.onset.unwrap_or_default()), u64::from(report.offset.unwrap_or_default()));
    let amount = |number: u64| count(number as usize, report.unit);
    let [rule, reason, evidence] =
        [&report.rule, &report.reason, &report.evidence].map(|text| text.as_deref().unwrap_or_default());
    format!(
        "{}: {rule}\n  {reason}\n  began   after {}; pawl stops it at {}\n  repeats {}\n  wasted  {} in all, of which pawl saves {}\n",
        report.id,
        amount(onset),
        HumanCount(offset),
        json!(console::truncate_str(evidence, 160, "…")),
        amount(report.length.saturating_sub(onset)),
        HumanCount(report.length.saturating_sub(offset)),
    )
}
