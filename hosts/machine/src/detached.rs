//! Starts a process that outlives this one, and that the harness does not wait for.

use std::io;
use std::path::Path;

/// Each argument is a word that needs no quotes.
#[cfg(unix)]
pub fn spawn(program: &Path, arguments: &[&'static str]) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let mut command = Command::new(program);
    // SAFETY: `setsid` is safe to call between fork and exec.
    unsafe { command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }) };
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

/// Each argument is a word that needs no quotes.
///
/// `Command` would pass on every inheritable handle, among them the hook's pipes, and a harness reads those to their end.
#[cfg(windows)]
pub fn spawn(program: &Path, arguments: &[&'static str]) -> io::Result<()> {
    use std::ffi::OsStr;
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null;

    use windows_sys::Win32::Foundation::{CloseHandle, FALSE};
    use windows_sys::Win32::System::Threading::{
        CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CreateProcessW, PROCESS_INFORMATION, STARTF_USESTDHANDLES,
        STARTUPINFOW,
    };

    let wide = |text: &OsStr| -> Vec<u16> { text.encode_wide().chain([0]).collect() };
    let (program, mut line) = (wide(program.as_os_str()), wide(format!("pawl {}", arguments.join(" ")).as_ref()));
    // It gets a hidden console. With none at all, each program that it starts would open a window.
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // Its standard handles are named, as none, lest it be given copies of this process's.
    let startup =
        STARTUPINFOW { cb: size_of::<STARTUPINFOW>() as u32, dwFlags: STARTF_USESTDHANDLES, ..Default::default() };
    let mut started = PROCESS_INFORMATION::default();
    let (program, line) = (program.as_ptr(), line.as_mut_ptr());
    // SAFETY: both texts end in a zero and outlive the call, and the handles that it gives are closed once.
    unsafe {
        if CreateProcessW(program, line, null(), null(), FALSE, flags, null(), null(), &startup, &mut started) == FALSE
        {
            return Err(io::Error::last_os_error());
        }
        CloseHandle(started.hThread);
        CloseHandle(started.hProcess);
    }
    Ok(())
}
