//! Where pawl keeps its files, and how the command gets at the component and the store.

use std::env;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use pawl_host::store::{SqliteStore, Store};
use pawl_host::{Options, Runtime, platform};
use pawl_postgres::PostgresStore;
use serde_json::json;

use crate::client::{self, Client};

const ERROR_LOG_BYTES: u64 = 64 << 10;

/// A file beside [`Home::program`] that ties it to its home, since a harness may not pass `PAWL_HOME` on.
pub const HOME_MARK: &str = ".pawl-home";

/// How long to wait for a store that is locked or slow to answer.
#[derive(Debug, Clone, Copy)]
pub enum Patience {
    /// A person is waiting, and would rather wait than fail.
    Command,
    /// An agent is waiting. What is missed is caught up later.
    Hook,
}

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

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether `PAWL_OFF` switches pawl off for this process.
pub fn is_off() -> bool {
    variable("PAWL_OFF").is_some_and(|value| !["0", "false", "no"].contains(&value.to_lowercase().as_str()))
}

/// 128 bits that nobody can guess, in hexadecimal.
pub fn random_name() -> Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

pub fn user_home() -> Result<PathBuf> {
    dirs::home_dir().context("the user's home folder is unknown")
}

/// The home that the user named: by `PAWL_HOME` now, or when this copy of the command was installed in it.
pub fn named_home() -> Result<Option<PathBuf>> {
    let around_program = || {
        let program = env::current_exe().ok().filter(|program| program.with_file_name(HOME_MARK).exists())?;
        program.ancestors().nth(2).map(Path::to_owned)
    };
    Ok(variable("PAWL_HOME").map(std::path::absolute).transpose()?.or_else(around_program))
}

impl Home {
    pub fn locate() -> Result<Self> {
        let (folder, cache) = match named_home()? {
            Some(folder) => (folder.clone(), folder.join("cache")),
            None => {
                let (data, cache) = dirs::data_local_dir()
                    .zip(dirs::cache_dir())
                    .context("the user's folders are unknown; set PAWL_HOME")?;
                (data.join("pawl"), cache.join("pawl"))
            }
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
    fn member(&self) -> Result<String> {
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

    pub fn backups(&self) -> PathBuf {
        self.folder.join("backups")
    }

    pub fn error_log(&self) -> PathBuf {
        self.folder.join("errors.jsonl")
    }

    pub fn runtime(&self) -> Result<Runtime> {
        let mut options = Options::cached_in(&self.cache);
        options.recording = variable("PAWL_RECORD").map(PathBuf::from);
        if let Some(path) = &options.recording {
            eprintln!("pawl: recording to {}, which will hold raw text, secrets included", path.display());
        }
        Ok(Runtime::new(options)?)
    }

    pub fn open_store(&self, patience: Patience) -> Result<Box<dyn Store>> {
        let wait = match patience {
            Patience::Command => Duration::from_secs(60),
            Patience::Hook => Duration::from_millis(250),
        };
        Ok(match &self.store {
            Location::File(path) => Box::new(SqliteStore::open(path, wait)?),
            Location::Server(url) => Box::new(PostgresStore::open(url, &self.member()?, wait)?),
        })
    }

    pub fn client(&self, patience: Patience) -> Result<Client> {
        let store = self.open_store(patience)?;
        Ok(Client::new(&self.runtime()?, store))
    }

    /// For a command that only reads. It creates no store, and works where the home cannot be written to.
    pub fn reader(&self) -> Result<Client> {
        let Some(path) = self.store_file() else { return self.client(Patience::Command) };
        if !path.try_exists().with_context(|| path.display().to_string())? {
            return Ok(Client::without_store(&self.runtime()?));
        }
        let read_only = |error| SqliteStore::open_read_only(path).map(|store| Box::new(store) as _).map_err(|_| error);
        Ok(Client::new(&self.runtime()?, self.open_store(Patience::Command).or_else(read_only)?))
    }

    /// Notes a fault for `pawl doctor`. There is nobody to tell if that fails too.
    pub fn record_fault(&self, host: &str, error: &anyhow::Error) {
        let line = json!({ "at": client::now(), "host": host, "message": format!("{error:#}").chars().take(1000).collect::<String>() });
        let path = self.error_log();
        if path.metadata().is_ok_and(|metadata| metadata.len() > ERROR_LOG_BYTES) {
            fs::rename(&path, path.with_extension("jsonl.1")).ok();
        }
        let file = platform::create_private_folder(&self.folder)
            .and_then(|()| platform::private_file().append(true).create(true).open(path));
        file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())).ok();
    }
}

/// Replaces a file by way of a temporary one, making its folders. A new file is private; an old one keeps its mode.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        platform::create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        if let Ok(metadata) = path.metadata() {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A text file without its byte-order mark, or none if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').to_owned())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// What a folder holds, sorted. Nothing, if it cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
