//! Tells a file's format from its first bytes and its name, and hands it to that format's reader.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::raw::RawTable;
use super::{ReadOptions, arrow, json, parquet, sqlite, text, unpack, workbook};
use crate::table::Error;

/// What the first bytes of a file show it to be.
enum Signature {
    Parquet,
    Feather,
    Sqlite,
    Gzip,
    /// A zip archive or an old Office file.
    Workbook,
    /// Packed in a way that is not read, with the message for it.
    Refused(&'static str),
    None,
}

impl Signature {
    fn of(start: &[u8]) -> Self {
        match start {
            [b'P', b'A', b'R', b'1', ..b' ', ..] => Self::Parquet,
            _ if start.starts_with(b"ARROW1\0") => Self::Feather,
            _ if start.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            [0x1F, 0x8B, ..] => Self::Gzip,
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => Self::Workbook,
            [0x28, 0xB5, 0x2F, 0xFD, ..] => {
                Self::Refused("it is compressed with zstd; unpack it first, with `zstd -d`")
            }
            [0xFD, b'7', b'z', b'X', b'Z', ..] => {
                Self::Refused("it is compressed with xz; unpack it first, with `xz -d`")
            }
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                Self::Refused("it is compressed with bzip2; unpack it first, with `bzip2 -d`")
            }
            [b'7', b'z', 0xBC, 0xAF, ..] => Self::Refused("it is a 7z archive; unpack it first"),
            _ if start.get(257..263) == Some(b"ustar\0")
                || start.get(257..265) == Some(b"ustar  \0") =>
            {
                Self::Refused("it is a tar archive; unpack it first, with `tar -xf`")
            }
            _ => Self::None,
        }
    }
}

/// The extension in lower case, or the one before `.gz`.
pub(super) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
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
        (Signature::Parquet, _) | (Signature::None, "parquet") => parquet::read(file),
        (Signature::Feather, _) | (Signature::None, "feather" | "arrow") => arrow::feather(file),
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

/// The bytes, unpacked up to a limit if they are gzipped.
pub(super) fn unpacked(bytes: Vec<u8>, limit: u64) -> Result<Vec<u8>, Error> {
    match Signature::of(&bytes) {
        Signature::Gzip => unpack::gunzip(&bytes, limit),
        _ => Ok(bytes),
    }
}

pub(super) fn read_stream(
    mut source: impl Read,
    extension: &str,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map_err(Error::Read)?;
    let bytes = unpacked(bytes, unpack::LIMIT)?;
    let refusal = match Signature::of(&bytes) {
        Signature::None => {
            let text = text::decode(&bytes, options, notes)?;
            return match extension {
                "jsonl" | "ndjson" => json::read(&text, true, options, notes),
                "json" => json::read(&text, false, options, notes),
                "tsv" | "tab" => text::read(&text, true, options, notes),
                _ if options.delimiter.is_none() && json::is_json(&text) => {
                    json::read(&text, false, options, notes)
                }
                _ => text::read(&text, false, options, notes),
            };
        }
        Signature::Workbook => return workbook::read(&bytes, options, notes),
        Signature::Parquet | Signature::Feather | Signature::Sqlite => {
            "Parquet, Feather and SQLite cannot be read from a stream or from gzip; name the file \
             itself"
        }
        Signature::Gzip => "it is gzipped twice; unpack it first, with `gunzip`",
        Signature::Refused(message) => message,
    };
    Err(Error::NotATable(refusal))
}
