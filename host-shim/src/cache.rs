//! The compiled component on disk. It is native code, so it is loaded only from a folder that others
//! cannot write to, under a name that holds its key and checksum, and it is never changed in place.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wasmtime::Engine;
use wasmtime::component::Component;

use crate::platform;

/// Hosts of a few versions may share a home.
const KEPT: usize = 4;
const ENDING: &str = ".rs.cwasm";

pub struct Cache<'a> {
    folder: &'a Path,
    key: String,
}

fn checksum(path: &Path) -> io::Result<u32> {
    let mut reader = BufReader::with_capacity(64 << 10, File::open(path)?);
    let mut hasher = crc32fast::Hasher::new();
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let read = bytes.len();
        reader.consume(read);
    }
    Ok(hasher.finalize())
}

/// The fraction of a second that `save` gives a file's modification time. Any later write changes it.
fn seal(checksum: u32) -> Duration {
    Duration::from_micros(u64::from(1 + checksum % 999_999))
}

/// Reading the whole file takes a quarter of a hook's time, so that is done only if its seal is broken.
fn has_checksum(path: &Path, expected: u32) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
    let fraction = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map(|time| time.subsec_nanos());
    fraction == Some(seal(expected).subsec_nanos()) || checksum(path).is_ok_and(|sum| sum == expected)
}

impl<'a> Cache<'a> {
    pub fn new(folder: &'a Path, engine: &Engine) -> Self {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self { folder, key: format!("{}-{:016x}", env!("PAWL_COMPONENT_HASH"), hasher.finish()) }
    }

    fn path(&self, checksum: u32) -> PathBuf {
        self.folder.join(format!("{}-{checksum:08x}{ENDING}", self.key))
    }

    /// The checksum in a file's name, if the file has this key.
    fn named_checksum(&self, path: &Path) -> Option<u32> {
        let digits = path.file_name()?.to_str()?.strip_prefix(&self.key)?.strip_prefix('-')?.strip_suffix(ENDING)?;
        u32::from_str_radix(digits, 16).ok()
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| path.to_string_lossy().ends_with(ENDING)).collect()
    }

    pub fn load(&self, engine: &Engine) -> Option<Component> {
        let is_intact = |path: &PathBuf| {
            self.named_checksum(path).is_some_and(|sum| platform::is_protected(path) && has_checksum(path, sum))
        };
        let path = self.files().into_iter().find(is_intact).filter(|_| platform::is_protected(self.folder))?;
        // SAFETY: only the folder's owner could have put the file there, and it is as `save` left
        // it. It is replaced only by renaming, so the mapping cannot change.
        unsafe { Component::deserialize_file(engine, path) }.ok()
    }

    pub fn save(&self, component: &Component) -> io::Result<()> {
        let compiled = component.serialize().map_err(|error| io::Error::other(error.to_string()))?;
        platform::create_private_folder(self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(self.folder)?;
        file.write_all(&compiled)?;
        // The content must be on the disk before the seal is.
        file.as_file().sync_data()?;
        let checksum = crc32fast::hash(&compiled);
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        file.as_file().set_modified(UNIX_EPOCH + Duration::from_secs(seconds) + seal(checksum))?;
        file.persist(self.path(checksum))?;
        let mut files = self.files();
        files.sort_by_key(|path| std::cmp::Reverse(path.metadata().and_then(|metadata| metadata.modified()).ok()));
        files.iter().skip(KEPT).try_for_each(fs::remove_file)
    }
}
