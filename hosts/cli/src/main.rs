//! The `pawl` command.

mod commands;
mod output;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    ab, backend, config, doctor, export, hook, import, install, jobs, journal, learn, mcp, memory, projects, proxy,
    recall, replay, report, run, scan, share, skills, stats, ui,
};

/// clap cannot group commands under headings.
const HELP: &str = "\
{about}

Usage: pawl <COMMAND> [OPTIONS]      `pawl <COMMAND> --help` tells more

Set up    install, uninstall   Put pawl into your coding agents, or take it out
          doctor               Check every link, and say how to mend it
          config, off, on      Read and change settings; switch pawl off and on
          backend, jobs        Choose a model to write lessons and draft skills; run its jobs
Loops     scan                 Find loops in text, tool calls or harness logs
          proxy, run           Guard any agent's model stream
          journal, allow       See what was cut; let the next one through
Memory    report, share        What keeps going wrong; write it into AGENTS.md for your team
          learn, recall        Learn from turns or logs; recall for a task or an error
          memory, project      Search, list, edit and forget; rename, merge and exclude
          why                  What the last turn was given, and why
Skills    skills               Review drafts; enable, archive, undo
Evidence  ui, stats, ab        Open the page; totals and benefit; run tasks with and without pawl
Data      export, import       Move everything, or move in from the tools that pawl replaces
          replay               Run a recording again, and report the first difference
Other     hook, mcp            What harnesses call. `completions` prints those for a shell

PAWL_HOME moves all data. PAWL_STORE names another store. PAWL_OFF=1 switches pawl off for a process.";

#[derive(Parser)]
#[command(name = "pawl", version, about, help_template = HELP, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Put pawl into your harnesses
    Install(install::Args),
    /// Take pawl out of your harnesses
    Uninstall(install::uninstall::Args),
    /// Check every link, and say how to mend it
    Doctor(doctor::Args),
    /// Read and change settings
    Config(config::Args),
    /// Switch pawl, or a part of it, off. Running sessions follow at their next request
    Off(config::Switch),
    /// Switch pawl, or a part of it, on again
    On(config::Switch),
    /// Choose the model that writes lessons and drafts skills
    Backend(backend::Args),
    /// Run or list the jobs that wait for a model
    Jobs(jobs::Args),
    /// Find loops in text, tool calls or harness logs. Exits 1 if there are any, and stores nothing
    Scan(scan::Args),
    /// Guard the model streams of any agent
    Proxy(proxy::Args),
    /// Run an agent behind a proxy of its own
    Run(run::Args),
    /// See what was cut, reminded and denied
    Journal(journal::Args),
    /// Let the next cut or denial through
    Allow(journal::Allow),
    /// Show what keeps going wrong, how the work is checked, and what you keep asking for
    Report(report::Args),
    /// Write pitfalls, commands, preferences or a skill into the repository
    Share(share::Args),
    /// Learn from turns or from harness logs
    Learn(learn::Args),
    /// Recall experience for a task, or fixes for an error
    Recall(recall::Args),
    /// List, search, edit and forget what pawl has learned
    Memory(memory::Args),
    /// List, rename, merge and exclude projects
    Project(projects::Args),
    /// Show what the last turn was given, and why
    Why(stats::Why),
    /// Show totals, spending and the measured benefit
    Stats(stats::Args),
    /// Open the page: report, overview, loops, memory, skills and settings
    Ui(ui::Args),
    /// Run your agent on tasks with and without pawl, and compare
    Ab(ab::Args),
    /// Review drafted skills and keep the enabled ones healthy
    Skills(skills::Args),
    /// Write everything as JSON Lines to standard output
    Export(export::Args),
    /// Read an export, or the data of the tools that pawl replaces
    Import(import::Args),
    /// Run a recording made with PAWL_RECORD again. Exits 1 if anything differs
    Replay(replay::Args),
    /// Handle a harness's hook: the payload comes on standard input. Always exits 0
    Hook {
        /// The harness
        #[arg(value_parser = hook::names())]
        harness: String,
    },
    /// Serve the agent's tools over MCP on standard input and output, for the working folder's project
    Mcp,
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Install(args) => return install::run(args),
        Command::Uninstall(args) => return install::uninstall::run(args),
        Command::Doctor(args) => return doctor::run(args),
        Command::Backend(args) => return backend::run(args),
        Command::Jobs(args) => return jobs::run(args),
        Command::Scan(args) => return scan::run(args),
        Command::Proxy(args) => return proxy::run(args),
        Command::Run(args) => return run::run(args),
        Command::Skills(args) => return skills::run(args),
        Command::Replay(args) => return replay::run(args),
        Command::Config(args) => config::run(args)?,
        Command::Off(args) => config::switch(args, false)?,
        Command::On(args) => config::switch(args, true)?,
        Command::Journal(args) => journal::run(args)?,
        Command::Allow(args) => journal::allow(args)?,
        Command::Report(args) => report::run(args)?,
        Command::Share(args) => share::run(args)?,
        Command::Mcp => mcp::run()?,
        Command::Learn(args) => learn::run(args)?,
        Command::Recall(args) => recall::run(args)?,
        Command::Memory(args) => memory::run(args)?,
        Command::Project(args) => projects::run(args)?,
        Command::Why(args) => stats::why(args)?,
        Command::Stats(args) => stats::run(args)?,
        Command::Ui(args) => ui::run(args)?,
        Command::Ab(args) => ab::run(args)?,
        Command::Export(args) => export::run(args)?,
        Command::Import(args) => import::run(args)?,
        Command::Hook { harness } => hook::run(&[harness.into()]),
        Command::Completions { shell } => {
            // clap panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pawl", &mut script);
            std::io::stdout().write_all(&script)?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    // clap exits 2 on wrong arguments, which would block the user's prompt.
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if let [first, rest @ ..] = &arguments[..]
        && first == "hook"
        && !matches!(rest, [only] if only == "--help" || only == "-h")
    {
        hook::run(rest);
        return ExitCode::SUCCESS;
    }
    run(Cli::parse().command).unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            // As a shell reports a reader that left early.
            return ExitCode::from(141);
        }
        eprintln!("pawl: {error:#}");
        ExitCode::from(2)
    })
}
