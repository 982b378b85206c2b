//! Output files, which appear whole or not at all and never take a database's place.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, temporary};

/// Lets `fill` write a temporary file, then renames that to `path`. Returns what `fill` returns.
/// `db` is the crawl's database, which need not exist yet.
pub(crate) fn write<T, E: From<Error>>(
    path: &Path,
    db: &Path,
    fill: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    let mut output = Output::open(path, db)?;
    let result = fill(output.file())?;
    output.finish().map_err(|error| Error::write(path, error))?;
    Ok(result)
}

enum Output {
    /// A device or a pipe must be written to, not replaced, even if it leads to a file.
    Stream(File),
    /// A temporary file, and the path that it gets once it is whole.
    Replacement(NamedTempFile, PathBuf),
}

impl Output {
    fn open(path: &Path, db: &Path) -> Result<Self, Error> {
        let cannot = |error: io::Error| Error::write(path, error);
        let refuse = |problem: &str| Err(Error::write(path, problem));
        let existing = fs::metadata(path).ok();
        if let Some(existing) = &existing {
            if existing.is_dir() {
                return refuse("it is a folder; name a file in it");
            }
            if !existing.is_file()
                || path == "/dev/stdout"
                || path == "/dev/stderr"
                || path.starts_with("/dev/fd")
            {
                return File::options().append(true).open(path).map(Self::Stream).map_err(cannot);
            }
        }
        let target = resolve(path)
            .map_err(|error| Error::write(path, format!("check its folder: {error}")))?;
        if is_database(&target, db) {
            return refuse("it is a database; name another file");
        }
        if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
            return refuse("it is read-only; name another file");
        }

        // Made by `File` rather than `tempfile`, whose files only their owner may read.
        let unfinished = tempfile::Builder::new()
            .prefix(".crawlite-")
            .make_in(target.parent().unwrap_or(&target), temporary::create_file)
            .map_err(cannot)?;
        if let Some(existing) = existing {
            unfinished.as_file().set_permissions(existing.permissions()).map_err(cannot)?;
        }
        Ok(Self::Replacement(unfinished, target))
    }

    fn file(&mut self) -> &mut File {
        match self {
            Self::Stream(file) => file,
            Self::Replacement(unfinished, _) => unfinished.as_file_mut(),
        }
    }

    fn finish(self) -> io::Result<()> {
        if let Self::Replacement(unfinished, target) = self {
            unfinished.as_file().sync_data()?;
            unfinished.persist(target)?;
        }
        Ok(())
    }
}

/// Like [`write`], for a file whose text is at hand.
pub(crate) fn write_text(path: &Path, db: &Path, text: &str) -> Result<(), Error> {
    write(path, db, |file| {
        file.write_all(text.as_bytes()).map_err(|error| Error::write(path, error))
    })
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

pub(crate) fn is_sqlite(path: &Path) -> bool {
    let mut magic = [0; 16];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
    is_read && magic == *b"SQLite format 3\0"
}
