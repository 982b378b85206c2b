//! Tells a file's format from its first bytes and its name, and hands it to that format's reader.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use super::archive::Archive;
use super::raw::RawTable;
use super::{ReadOptions, arrow, json, parquet, sqlite, text, workbook};
use crate::table::Error;
use crate::unpack::{self, Packing};

/// The most bytes that a packed file or a workbook may unpack to.
pub(super) const MAX_UNPACKED_BYTES: u64 = 1_000_000_000;

/// What the first bytes of a file show it to be.
enum Signature {
    Parquet,
    Feather,
    Sqlite,
    /// A zip archive or an old Office file.
    Sheets,
    Other(Packing),
}

impl Signature {
    fn of(start: &[u8]) -> Self {
        match start {
            [b'P', b'A', b'R', b'1', ..b' ', ..] => Self::Parquet,
            _ if start.starts_with(b"ARROW1\0") => Self::Feather,
            _ if start.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => Self::Sheets,
            _ => Self::Other(Packing::of(start)),
        }
    }
}

/// The extension in lower case, or the one before `.gz` or `.zst`.
pub(super) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    unpack::plain_name(&name).rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

pub(super) fn read(
    path: &Path,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let mut file = File::open(path).map_err(Error::Read)?;
    let mut start = Vec::new();
    file.by_ref().take(16).read_to_end(&mut start).map_err(Error::Read)?;
    match (Signature::of(&start), extension(path).as_str()) {
        (Signature::Parquet, _) | (Signature::Other(Packing::Plain), "parquet") => {
            parquet::read(file)
        }
        (Signature::Feather, _) | (Signature::Other(Packing::Plain), "feather" | "arrow") => {
            arrow::feather(file)
        }
        (Signature::Sqlite, _) => sqlite::read(path, options.sheet.as_deref()),
        (_, "html" | "htm" | "xml") => {
            Err(Error::NotATable("HTML and XML are not read as tables; save it as CSV"))
        }
        (_, extension) => read_stream(start.chain(file), extension, options, notes),
    }
}

/// Whether [`read`] has more to say of a file than [`read_stream`] of its bytes.
pub(super) fn needs_file(path: &Path) -> Result<bool, Error> {
    let mut start = Vec::new();
    File::open(path).and_then(|it| it.take(16).read_to_end(&mut start)).map_err(Error::Read)?;
    Ok(matches!(Signature::of(&start), Signature::Parquet | Signature::Feather | Signature::Sqlite)
        || matches!(&*extension(path), "html" | "htm" | "xml"))
}

/// The bytes, unpacked up to a limit if they are packed with gzip or zstd.
pub(super) fn unpacked(bytes: Vec<u8>, limit: u64) -> Result<Vec<u8>, Error> {
    unpack::whole(bytes, limit).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => Error::UnpacksTooFar { limit },
        _ => Error::Gzip(error.to_string()),
    })
}

pub(super) fn read_stream(
    mut source: impl Read,
    extension: &str,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map_err(Error::Read)?;
    let bytes = unpacked(bytes, MAX_UNPACKED_BYTES)?;
    let refusal = match Signature::of(&bytes) {
        Signature::Other(Packing::Plain) => return read_text(&bytes, extension, options, notes),
        Signature::Sheets => {
            return match Archive::open(&bytes) {
                Some(archive) => archive.read(options, notes),
                None => workbook::read(&bytes, options, notes),
            };
        }
        Signature::Parquet | Signature::Feather | Signature::Sqlite => {
            "Parquet, Feather and SQLite cannot be read from a stream or a packed file; name \
             the file itself"
        }
        Signature::Other(Packing::Gzip | Packing::Zstd) => "it is packed twice; unpack it first",
        Signature::Other(Packing::Unsupported(message)) => message,
    };
    Err(Error::NotATable(refusal))
}

/// Reads CSV, TSV, JSON or JSON Lines.
pub(super) fn read_text(
    bytes: &[u8],
    extension: &str,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let text = text::decode(bytes, options, notes)?;
    match extension {
        "jsonl" | "ndjson" => json::read(&text, true, options, notes),
        "json" => json::read(&text, false, options, notes),
        "tsv" | "tab" => text::read(&text, true, options, notes),
        _ if options.delimiter.is_none() && json::is_json(&text) => {
            json::read(&text, false, options, notes)
        }
        _ => text::read(&text, false, options, notes),
    }
}
