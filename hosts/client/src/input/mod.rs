//! Opens what the user names as a FILE: plain or compressed, a folder, or standard input.

pub mod lines;
pub mod records;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use walkdir::WalkDir;

const BUFFER_BYTES: usize = 64 << 10;

pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// The ending of a file's name, in lower case and without that of its compression.
pub fn ending(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = [".gz", ".zstd", ".zst"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    name.rsplit_once('.').map(|(_, ending)| ending.to_owned()).unwrap_or_default()
}

/// The arguments, with each folder replaced by the files in it that have one of `endings`.
pub fn files(arguments: &[PathBuf], endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for argument in arguments {
        if !argument.is_dir() {
            files.push(argument.clone());
            continue;
        }
        let before = files.len();
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        for entry in WalkDir::new(argument).sort_by_file_name().into_iter().filter_entry(is_visible) {
            files.extend(
                Some(entry?.into_path()).filter(|path| path.is_file() && endings.contains(&ending(path).as_str())),
            );
        }
        if files.len() == before {
            bail!("{}: the folder holds no file that ends in .{}", argument.display(), endings.join(", ."));
        }
    }
    Ok(files)
}

/// A bar over the bytes of the files. It shows only at a terminal, and only for long inputs.
pub fn progress(files: &[PathBuf]) -> ProgressBar {
    let total: u64 = files.iter().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len()).sum();
    let style =
        ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left").ok().filter(|_| total > 256 << 10);
    style.map_or_else(ProgressBar::hidden, |style| {
        ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
    })
}

pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    open_with_progress(path, &ProgressBar::hidden())
}

pub fn open_with_progress(path: &Path, progress: &ProgressBar) -> Result<Box<dyn BufRead>> {
    let open = || -> std::io::Result<Box<dyn BufRead>> {
        let raw: Box<dyn Read> = if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
        let mut raw = BufReader::with_capacity(BUFFER_BYTES, progress.wrap_read(raw));
        Ok(match raw.fill_buf()? {
            [0x1f, 0x8b, ..] => {
                Box::new(BufReader::with_capacity(BUFFER_BYTES, flate2::bufread::MultiGzDecoder::new(raw)))
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                Box::new(BufReader::with_capacity(BUFFER_BYTES, zstd::Decoder::with_buffer(raw)?))
            }
            _ => Box::new(raw),
        })
    };
    open().with_context(|| name(path))
}

/// A file from so many bytes into its text.
pub fn open_from(path: &Path, offset: u64, progress: &ProgressBar) -> Result<Box<dyn BufRead>> {
    if path.extension().is_some_and(|ending| ending == "jsonl") {
        let mut file = File::open(path).with_context(|| name(path))?;
        progress.inc(file.seek(SeekFrom::Start(offset)).with_context(|| name(path))?);
        return Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, progress.wrap_read(file))));
    }
    let mut input = open_with_progress(path, progress)?;
    std::io::copy(&mut input.by_ref().take(offset), &mut std::io::sink()).with_context(|| name(path))?;
    Ok(input)
}

/// A whole text file of at most `limit` bytes, without its byte-order mark.
pub fn read_all(path: &Path, limit: usize) -> Result<String> {
    let mut lines = lines::Lines::new(path, open(path)?);
    let mut text = String::new();
    while let Some(piece) = lines.piece()? {
        text += &piece;
        if text.len() > limit {
            bail!("{}: it is larger than the limit of {limit} bytes", name(path));
        }
    }
    Ok(text)
}
