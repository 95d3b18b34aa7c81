//! All that the command assumes of an operating system.

use std::io;
use std::path::Path;
use std::process::Command;

/// A command line that the user wrote, for the system's shell. Its `$1` and so on are the arguments added later.
pub fn shell(line: &str) -> Command {
    #[cfg(unix)]
    let mut command = Command::new("/bin/sh");
    #[cfg(unix)]
    command.args(["-c", line, "sh"]);
    #[cfg(windows)]
    let mut command = Command::new("cmd");
    // `cmd` knows no `\"`, which `arg` would write. With `/S` it takes off only the outer quotes.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/D /S /C \"{line}\""));
    command
}

/// Whether [`shell`] can hand its line an argument without reading that argument as code.
pub const SHELL_TAKES_ARGUMENTS: bool = !cfg!(windows);

/// Makes a child lead a process group, so that [`kill_group`] reaches what it starts.
pub fn lead_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(not(unix))]
    let _ = command;
}

/// Ends a child that leads a group, with all that it started.
pub fn kill_group(leader: u32) {
    #[cfg(unix)]
    // SAFETY: sending a signal touches no memory.
    unsafe {
        libc::killpg(leader as libc::pid_t, libc::SIGKILL)
    };
    #[cfg(not(unix))]
    Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output().ok();
}

/// Links a folder. Windows may not permit it, and the caller then copies.
pub fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_dir(target, link)
}

/// Makes a link like another. Windows may not permit one, and gets a copy of the file.
pub fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(from.read_link()?, to);
    #[cfg(not(unix))]
    std::fs::copy(from, to).map(drop)
}

pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|metadata| std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0);
    #[cfg(not(unix))]
    {
        path.is_file() && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("exe"))
    }
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    #[cfg(not(unix))]
    path.metadata().map(drop)
}

/// Whether other users have any right to a file or folder. On Windows a user's own folders are private already.
pub fn is_shared(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0);
    #[cfg(not(unix))]
    path.metadata().is_ok_and(|_| false)
}

/// Takes away other users' rights to a file or folder.
pub fn make_private(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        std::fs::set_permissions(path, PermissionsExt::from_mode(path.metadata()?.permissions().mode() & 0o700))
    }
    #[cfg(not(unix))]
    path.metadata().map(drop)
}

/// Whether `SO_REUSEADDR` only lets a server restart at once. On Windows it lets another program take the port.
pub const REUSES_PORTS_SAFELY: bool = cfg!(unix);

/// Makes a folder and its missing parents, for the user alone. On Windows a user's own folders are private already.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options under which a new file is for the user alone.
pub fn private_file() -> std::fs::OpenOptions {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
