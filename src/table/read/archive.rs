//! Reads a zip archive of text tables, such as a search console exports, like a workbook whose
//! sheets are the files.

use std::io::{Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use super::raw::RawTable;
use super::{ReadOptions, file, loose, sheets};
use crate::table::Error;
use crate::unpack;

const EXTENSIONS: [&str; 6] = ["csv", "tsv", "tab", "json", "jsonl", "ndjson"];
/// Workbooks are zip archives too, and each has one of these files.
const WORKBOOK_FILES: [&str; 2] = ["[Content_Types].xml", "mimetype"];

pub(super) struct Archive<'a> {
    bytes: &'a [u8],
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The tables' paths, in the archive's order.
    paths: Vec<String>,
}

impl<'a> Archive<'a> {
    /// `None` unless the bytes are a zip archive that holds text tables and is no workbook.
    pub(super) fn open(bytes: &'a [u8]) -> Option<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
        let is_workbook = WORKBOOK_FILES.iter().any(|name| zip.index_for_name(name).is_some());
        let paths = zip.file_names().flatten().filter(|path| is_table(path));
        let paths: Vec<String> = paths.map(String::from).collect();
        (!is_workbook && !paths.is_empty()).then_some(Self { bytes, zip, paths })
    }

    pub(super) fn read(
        mut self,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<RawTable, Error> {
        let is_list = options.list_item.is_some();
        let limit = if is_list { loose::MAX_BYTES } else { file::MAX_UNPACKED_BYTES };
        if unpack::zip_exceeds(self.bytes, limit) {
            return Err(Error::UnpacksTooFar { limit });
        }
        let candidates = match &options.sheet {
            Some(wanted) => vec![sheets::named(&self.paths, self.whole_path(wanted))?],
            None => self.paths,
        };
        sheets::read_first(&candidates, options, notes, |path, notes| {
            let mut bytes = Vec::new();
            let member = self.zip.by_name(path).map_err(std::io::Error::from);
            member.and_then(|mut it| it.read_to_end(&mut bytes)).map_err(|error| Error::Sheet {
                name: path.to_owned(),
                cause: error.to_string(),
            })?;
            if is_list {
                loose::check_lines(&bytes)?;
            }
            let table = file::read_text(&bytes, &file::extension(Path::new(path)), options, notes);
            table.map_err(|cause| match cause {
                Error::Empty => cause,
                _ => Error::Part { name: path.to_owned(), cause: Box::new(cause) },
            })
        })
    }

    /// Completes `Pages` or `Pages.csv` to `export/Pages.csv`, if only one file is named so.
    fn whole_path<'b>(&'b self, short: &'b str) -> &'b str {
        let mut matches = self.paths.iter().filter(|path| {
            let names = [Path::new(path).file_name(), Path::new(path).file_stem()];
            names.iter().flatten().any(|name| name.eq_ignore_ascii_case(short))
        });
        match (matches.next(), matches.next()) {
            (Some(only), None) => only,
            _ => short,
        }
    }
}

/// macOS adds a hidden `._Pages.csv` for each file that it packs.
fn is_table(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    !name.starts_with('.') && EXTENSIONS.contains(&extension)
}
