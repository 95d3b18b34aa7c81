//! Where pawl keeps its files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::environment::{now, random_name, variable};
use crate::files::read_text;
use crate::platform;

const ERROR_LOG_BYTES: u64 = 64 << 10;

/// A file beside [`Home::program`] that ties it to its home, since a harness may not pass `PAWL_HOME` on.
pub const HOME_MARK: &str = ".pawl-home";

#[derive(Clone)]
pub struct Home {
    pub folder: PathBuf,
    pub cache: PathBuf,
    pub store: Location,
}

#[derive(Clone)]
pub enum Location {
    File(PathBuf),
    /// A URL, which may hold a password.
    Server(String),
}

/// The home that the user named: by `PAWL_HOME` now, or when this copy of the command was installed in it.
pub fn named_home() -> Result<Option<PathBuf>> {
    let around_program = || {
        let program = env::current_exe().ok().filter(|program| program.with_file_name(HOME_MARK).exists())?;
        program.ancestors().nth(2).map(Path::to_owned)
    };
    Ok(variable("PAWL_HOME").map(std::path::absolute).transpose()?.or_else(around_program))
}

/// The home and the cache, where the Node and Python hosts have them too.
fn default_folders() -> Option<(PathBuf, PathBuf)> {
    if cfg!(windows) {
        let folder = variable("LOCALAPPDATA").map(PathBuf::from).or_else(dirs::data_local_dir)?.join("pawl");
        return Some((folder.clone(), folder.join("cache")));
    }
    Some((dirs::data_local_dir()?.join("pawl"), dirs::cache_dir()?.join("pawl")))
}

impl Home {
    pub fn locate() -> Result<Self> {
        let (folder, cache) = match named_home()? {
            Some(folder) => (folder.clone(), folder.join("cache")),
            None => default_folders().context("the user's folders are unknown; set PAWL_HOME")?,
        };
        let store = match variable("PAWL_STORE") {
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => Location::Server(url),
            Some(url) if url.contains("://") => bail!("PAWL_STORE must be a SQLite file's path or a postgres:// URL"),
            Some(path) => Location::File(std::path::absolute(path)?),
            None => return Ok(Self { cache, ..Self::at(folder) }),
        };
        Ok(Self { folder, cache, store })
    }

    /// A home that keeps everything in one folder.
    pub fn at(folder: PathBuf) -> Self {
        Self { cache: folder.join("cache"), store: Location::File(folder.join("store.sqlite")), folder }
    }

    /// None for a store on a server.
    pub fn store_file(&self) -> Option<&Path> {
        let Location::File(path) = &self.store else { return None };
        Some(path)
    }

    /// Whose personal records this home keeps on a server. Skill links and log cursors belong to one machine, so
    /// the default is a random name for each home.
    pub fn member(&self) -> Result<String> {
        if let Some(name) = variable("PAWL_MEMBER") {
            return Ok(name);
        }
        let path = self.folder.join("member");
        if !path.exists() {
            platform::create_private_folder(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            writeln!(file, "{}", random_name()?)?;
            // Of two first hooks, one wins.
            file.persist_noclobber(&path).ok();
        }
        Ok(read_text(&path)?.with_context(|| format!("cannot write {}", path.display()))?.trim().to_owned())
    }

    pub fn library(&self) -> PathBuf {
        self.folder.join("library")
    }

    /// The copy of this command that `pawl install` keeps, so that hooks outlive the download.
    pub fn program(&self) -> PathBuf {
        self.folder.join("bin").join(format!("pawl{}", env::consts::EXE_SUFFIX))
    }

    /// Events that met a locked store.
    pub fn pending(&self) -> PathBuf {
        self.folder.join("pending")
    }

    /// An empty file, which says that streams are not to be cut while the settings cannot be read.
    pub fn held_back_mark(&self) -> PathBuf {
        self.folder.join("guard-held-back")
    }

    pub fn backups(&self) -> PathBuf {
        self.folder.join("backups")
    }

    pub fn error_log(&self) -> PathBuf {
        self.folder.join("errors.jsonl")
    }

    /// Notes a fault for `pawl doctor`. There is nobody to tell if that fails too.
    pub fn record_fault(&self, host: &str, error: &anyhow::Error) {
        let line = json!({ "at": now(), "host": host, "message": format!("{error:#}").chars().take(1000).collect::<String>() });
        let path = self.error_log();
        if path.metadata().is_ok_and(|metadata| metadata.len() > ERROR_LOG_BYTES) {
            fs::rename(&path, path.with_extension("jsonl.1")).ok();
        }
        let file = platform::create_private_folder(&self.folder)
            .and_then(|()| platform::private_file().append(true).create(true).open(path));
        file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())).ok();
    }
}
