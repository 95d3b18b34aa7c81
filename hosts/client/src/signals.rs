//! Waiting for a child or for the user's interrupt, on each operating system.

use std::io;
use std::process::Command;

/// Ready once the user or the system asks this process to stop, which then no longer ends it.
pub fn stop_request() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let mut signals = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = signals.0.recv() => {}
            _ = signals.1.recv() => {}
        }
    })
}

/// Runs a program in this one's place, and gives its exit code as a shell would. Signals are its to act on.
#[cfg(unix)]
pub async fn run_in_foreground(command: Command) -> io::Result<u8> {
    use std::io::IsTerminal;
    use std::os::unix::process::ExitStatusExt;

    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // A terminal sends Ctrl-C to the child itself, and a second one would make an agent quit.
    let has_terminal = io::stdin().is_terminal() || io::stderr().is_terminal();
    let mut child = tokio::process::Command::from(command).spawn()?;
    let status = loop {
        let number = tokio::select! {
            status = child.wait() => break status?,
            _ = interrupt.recv(), if !has_terminal => libc::SIGINT,
            _ = terminate.recv() => libc::SIGTERM,
        };
        if let Some(id) = child.id() {
            // SAFETY: sending a signal touches no memory.
            unsafe { libc::kill(id as libc::pid_t, number) };
        }
    };
    Ok(status.code().or(status.signal().map(|number| 128 + number)).unwrap_or(1) as u8)
}

/// Runs a program in this one's place, and gives its exit code. Ctrl-C is its to act on.
#[cfg(windows)]
pub async fn run_in_foreground(command: Command) -> io::Result<u8> {
    let _ignored = tokio::signal::windows::ctrl_c()?;
    let status = tokio::process::Command::from(command).status().await?;
    Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(1))
}
