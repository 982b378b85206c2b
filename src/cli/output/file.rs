//! Output files, which appear whole or not at all and never take a database's place.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::{Global, interrupt};

/// Lets `fill` write a temporary file, then renames that to `path`. Returns what `fill` returns.
pub(in crate::cli) fn write_whole<T>(
    path: &Path,
    global: &Global,
    fill: impl FnOnce(&mut File) -> Result<T>,
) -> Result<T> {
    let cannot = || format!("cannot write {}", path.display());
    let existing = fs::metadata(path).ok();
    if let Some(existing) = &existing {
        ensure!(!existing.is_dir(), "{}: it is a folder; name a file in it", cannot());
        // A device or a pipe must be written to, not replaced, even if it leads to a file.
        if !existing.is_file()
            || path == "/dev/stdout"
            || path == "/dev/stderr"
            || path.starts_with("/dev/fd")
        {
            return fill(&mut File::options().append(true).open(path).with_context(cannot)?);
        }
    }
    let target = resolve(path).with_context(|| format!("{}: check its folder", cannot()))?;
    ensure!(!is_database(&target, &global.db), "{}: it is a database; name another file", cannot());
    let is_protected = existing.as_ref().is_some_and(|file| file.permissions().readonly());
    ensure!(!is_protected, "{}: it is read-only; name another file", cannot());

    // Made by `File` rather than `tempfile`, whose files only their owner may read.
    let mut temporary = tempfile::Builder::new()
        .prefix(".crawlite-")
        .make_in(target.parent().unwrap_or(&target), interrupt::create_unfinished)
        .with_context(cannot)?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions()).with_context(cannot)?;
    }
    let result = fill(temporary.as_file_mut())?;
    temporary.as_file().sync_data().with_context(cannot)?;
    temporary.persist(&target).map_err(io::Error::from).with_context(cannot)?;
    Ok(result)
}

/// The path without symbolic links, even if its last part does not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

/// Whether this is the crawl's database, one of its journals, or any other SQLite file.
fn is_database(target: &Path, db: &Path) -> bool {
    let is_ours = resolve(db).is_ok_and(|db| {
        let rest = target.as_os_str().as_encoded_bytes();
        let rest = rest.strip_prefix(db.as_os_str().as_encoded_bytes());
        matches!(rest, Some(b"" | b"-wal" | b"-shm" | b"-journal" | b"-lock"))
    });
    is_ours || is_sqlite(target)
}

pub(in crate::cli) fn is_sqlite(path: &Path) -> bool {
    let mut magic = [0; 16];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
    is_read && magic == *b"SQLite format 3\0"
}
