//! The text of files and folders as one stream of chunks. A bad file is named and skipped.

use std::io;
use std::path::PathBuf;

use encoding_rs::Encoding;
use walkdir::{DirEntry, WalkDir};

use super::Input;
use crate::Error;
use crate::sort::IndirectSort;
use crate::textfile::{Chunk, Chunks, SourceId, Unit};

pub(crate) struct Files<'a> {
    /// Sorted by name.
    files: Vec<(String, PathBuf)>,
    /// The file being read, or the next to open.
    at: usize,
    open: Option<Chunks>,
    has_read_one: bool,
    /// Set by a file that unpacks past the limit. Part of it has been mapped, so the job must fail.
    refusal: Option<Error>,
    unit: Unit,
    encoding: &'static Encoding,
    is_binary: fn(&str) -> bool,
    warn: &'a (dyn Fn(String) + Sync),
}

impl<'a> Files<'a> {
    /// The named files, and those in the named folders that are not hidden.
    pub(crate) fn list<I: Input>(
        paths: &[PathBuf],
        unit: Unit,
        encoding: &'static Encoding,
        warn: &'a (dyn Fn(String) + Sync),
    ) -> Self {
        let (folders, mut found): (Vec<_>, Vec<_>) =
            paths.iter().cloned().partition(|path| path.is_dir());
        let is_shown = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for folder in &folders {
            for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown)
            {
                match entry {
                    // Pipes and devices are read only when named.
                    Ok(entry) if entry.file_type().is_file() => found.push(entry.into_path()),
                    Ok(_) => {}
                    Err(error) => {
                        let cause = error.io_error().map(io::Error::to_string);
                        let cause = cause.as_deref().unwrap_or("it links to a folder above it");
                        warn(format!(
                            "skipped {}: {cause}",
                            error.path().unwrap_or(folder).display()
                        ));
                    }
                }
            }
        }
        let mut files: Vec<_> =
            found.into_iter().map(|it| (it.display().to_string(), it)).collect();
        files.indirect_sort_by(Ord::cmp);
        files.dedup();
        Self {
            files,
            at: 0,
            open: None,
            has_read_one: false,
            refusal: None,
            unit,
            encoding,
            is_binary: I::is_binary,
            warn,
        }
    }

    /// The names that the chunks' sources stand for. To have read no file at all is an error.
    pub(crate) fn into_names(self) -> Result<Vec<String>, Error> {
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        if !self.has_read_one {
            let problem = "no text file could be read; name some, or none to read the crawl";
            return Err(Error::option("PATH", problem));
        }
        Ok(self.files.into_iter().map(|(name, _)| name).collect())
    }

    /// The next chunk of the current file. An error is a whole warning.
    fn read(&mut self) -> Result<Option<Chunk>, String> {
        let (name, path) = &self.files[self.at];
        if let Some(chunks) = &mut self.open {
            let line = chunks.line();
            let chunk = match chunks.read() {
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    self.refusal = Some(Error::file(path, error));
                    return Ok(None);
                }
                read => {
                    read.map_err(|error| format!("skipped {name} from line {line} on: {error}"))?
                }
            };
            if chunk.is_none() {
                chunks.bad_bytes_warning(name).map(self.warn);
            }
            return Ok(chunk);
        }
        let skipped = |error| format!("skipped {name}: {error}");
        let chunks =
            Chunks::open(path, self.at as SourceId, self.unit, self.encoding).map_err(skipped)?;
        let first = self.open.insert(chunks).read().map_err(skipped)?;
        if first.as_ref().is_some_and(|chunk| (self.is_binary)(&chunk.text)) {
            return Err(format!("skipped {name}: it is binary, or needs --encoding utf-16le"));
        }
        self.has_read_one = true;
        Ok(first)
    }
}

impl Iterator for Files<'_> {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        while self.at < self.files.len() && self.refusal.is_none() {
            match self.read() {
                Ok(Some(chunk)) => return Some(chunk),
                Ok(None) => {}
                Err(warning) => (self.warn)(warning),
            }
            self.open = None;
            self.at += 1;
        }
        None
    }
}
