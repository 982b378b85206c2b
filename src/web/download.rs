//! Rows as a CSV download. It is made whole before it is sent, so that a query that fails gives
//! an error rather than half a file, and a slow download does not keep the crawl open.

use std::io::{self, Write};

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use super::limits::DOWNLOAD_MB;
use crate::Error;
use crate::table::{self, CsvWriter, RowSink, RowWriter};

/// `name` is one of our own, never the user's.
pub(super) fn csv(
    name: &str,
    produce: impl FnOnce(&mut dyn RowSink) -> Result<(), Error>,
) -> Result<Response, Error> {
    let mut file = Capped(Vec::new());
    let mut writer = CsvWriter::new(&mut file);
    let written = produce(&mut writer).and_then(|()| Ok(writer.finish()?));
    drop(writer);
    if let Err(Error::Table(table::Error::Write(_))) = written {
        return Err(Error::Query(format!(
            "the rows make more than {DOWNLOAD_MB} MB; write them from the command line, with `-o {name}.csv`"
        )));
    }
    written?;
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ];
    Ok((headers, file.0).into_response())
}

struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > DOWNLOAD_MB * 1_000_000 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
