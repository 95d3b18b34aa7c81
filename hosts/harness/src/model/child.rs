//! Runs a program for a model call: in an empty folder, unseen by pawl's hooks, and bounded in time and output.

use std::io::{ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pawl_machine::platform;

use super::{Call, REPLY_BYTES, Reply, excerpt, too_long};

const POLL: Duration = Duration::from_millis(5);

/// How long to wait for a pipe that something outside the process group still holds.
const GRACE: Duration = Duration::from_secs(2);

/// What a pipe has given so far.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    /// Past the limit it reads on and keeps nothing, so that the writer never blocks.
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let reader = thread::spawn(move || {
            let mut buffer = [0; 8192];
            loop {
                match pipe.read(&mut buffer) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => break,
                    Ok(read) => {
                        let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                        if kept.len() <= REPLY_BYTES {
                            kept.extend_from_slice(&buffer[..read]);
                        }
                    }
                }
            }
        });
        Self { bytes, reader }
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn overflows(&self) -> bool {
        self.bytes().len() > REPLY_BYTES
    }

    fn finish(&self) -> String {
        let since = Instant::now();
        while !self.reader.is_finished() && since.elapsed() < GRACE {
            thread::sleep(POLL);
        }
        let bytes = self.bytes();
        String::from_utf8_lossy(&bytes[..bytes.len().min(REPLY_BYTES)]).into_owned()
    }
}

/// The reply's text is the standard output, however the program ended. `name` stands for it in errors.
pub fn run(name: &str, mut command: Command, input: String, call: &Call) -> Result<Reply> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder for the model call")?;
    platform::lead_group(&mut command);
    crate::launch::bypass(&mut command);
    command.current_dir(folder.path()).env("PAWL_OFF", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = pipes.context("the child has no pipes")?;
    // A program is free to answer without reading all of its input.
    thread::spawn(move || stdin.write_all(input.as_bytes()).ok());
    let (stdout, stderr) = (Capture::of(stdout), Capture::of(stderr));

    let since = Instant::now();
    let failure = loop {
        match child.try_wait() {
            Ok(Some(status)) => break (!status.success()).then(|| format!("failed with {status}")),
            Ok(None) if stdout.overflows() => break None,
            Ok(None) if since.elapsed() >= call.timeout() => break Some(call.timed_out()),
            Ok(None) => thread::sleep(POLL),
            Err(error) => break Some(format!("was lost ({error})")),
        }
    };
    platform::kill_group(child.id());
    child.wait().ok();

    let text = stdout.finish();
    let failure = if stdout.overflows() { Some(too_long()) } else { failure };
    let error = failure.map(|failure| match excerpt(&stderr.finish()) {
        complaint if complaint.is_empty() => format!("{name} {failure}"),
        complaint => format!("{name} {failure}: {complaint}"),
    });
    Ok(Reply { text, error, ..Reply::default() })
}
