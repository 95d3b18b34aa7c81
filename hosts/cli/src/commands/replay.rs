//! `pawl replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use pawl_client::input;
use pawl_host::{Options, Runtime, recording};
use pawl_machine::words::count;
use serde_json::json;

use super::Format;

#[derive(clap::Args)]
pub struct Args {
    /// A recording from any host
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // Never recorded, lest a replay grow the file that it reads.
    let runtime = Runtime::new(Options::default())?;
    let replay = recording::replay(&runtime, input::open(&args.file)?).with_context(|| input::name(&args.file))?;
    if replay.calls == 0 {
        bail!("{}: it is empty", input::name(&args.file));
    }
    args.format.print(&json!(replay), || match &replay.difference {
        None => format!("{} gave the same results and store bytes.", count(replay.calls, "call")),
        Some(first) => format!(
            "Line {}, {}: {} differs.\n  recorded {}\n  replayed {}",
            first.line, first.call, first.part, first.recorded, first.replayed
        ),
    })?;
    Ok(ExitCode::from(u8::from(replay.difference.is_some())))
}
