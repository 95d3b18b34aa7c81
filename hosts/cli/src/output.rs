//! Printing for people and for scripts.

use std::io::{self, BufRead, IsTerminal, Write};

use anyhow::{Result, bail};
use serde::Serialize;

/// Like `println!`, but a closed pipe is an error and not a panic, and control characters are not sent to the terminal.
macro_rules! say {
    ($($argument:tt)*) => { $crate::output::line(&format!($($argument)*))? };
}
pub(crate) use say;

fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' && c != '\t' { '\u{fffd}' } else { c }).collect()
}

pub fn line(text: &str) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", printable(text))
}

/// Whether the reader of standard output has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn json_line(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout().lock(), "{}", serde_json::to_string(value)?)?)
}

/// Prints rows with their columns aligned.
pub fn table(rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| console::measure_text_width(cell)).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    rows.iter().try_for_each(|row| {
        let cells: Vec<_> = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| console::pad_str(cell, width, console::Alignment::Left, None))
            .collect();
        line(cells.join("  ").trim_end())
    })
}

/// Tells the user of something on standard error, which is apart from what scripts read.
pub fn warn(text: &str) {
    eprintln!("pawl: {}", printable(text));
}

/// Whether there is a person to ask.
pub fn can_ask() -> bool {
    io::stdin().is_terminal()
}

/// Asks on standard error and reads one line. There is no answer if the input has ended.
pub fn ask(question: &str) -> Result<Option<String>> {
    eprint!("{question} ");
    let answer = io::stdin().lock().lines().next().transpose()?;
    Ok(answer.map(|answer| answer.trim().to_owned()))
}

/// Whether to go on. Without a terminal to ask at, only `--yes` will do.
pub fn confirm(question: &str, yes: bool) -> Result<bool> {
    if !yes && !can_ask() {
        bail!("nothing was changed: this needs the user's consent, at a terminal or with --yes");
    }
    Ok(yes
        || ask(&format!("{question} [y/N]"))?
            .is_some_and(|answer| ["y", "yes"].contains(&answer.to_lowercase().as_str())))
}

/// For clap: a date, a date and time (local unless it has an offset), or a span back from now such as `7d`. Gives Unix milliseconds.
pub fn parse_time(text: &str) -> Result<u64, String> {
    let local = || text.parse::<jiff::civil::DateTime>()?.to_zoned_datetime(jiff::tz::TimeZone::system());
    let ago = |_| jiff::ZonedDateTime::now().checked_sub(text.parse::<jiff::Span>()?.abs());
    let time = text.parse::<jiff::Timestamp>().or_else(|_| local().or_else(ago).map(|time| time.timestamp()));
    time.map(|time| time.as_millisecond().max(0) as u64)
        .map_err(|_| "expected a date such as 2026-03-01, or a span such as 7d or 12h".to_owned())
}
