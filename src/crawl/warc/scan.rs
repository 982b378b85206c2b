//! Reads an archive file from start to end into the index, and tells the user of any damage. The
//! records before the damage are kept, because an interrupted archiver leaves a truncated file.

use std::cell::Cell;
use std::fmt::Display;
use std::path::Path;

use super::index::CaptureIndex;
use super::parse::{ParsedRecord, parse_record};
use super::records::{RecordError, RecordReader};
use super::spool;
use crate::Error;
use crate::counts::grouped;
use crate::crawl::{CrawlOptions, Observer, Progress};

/// Adds a file's records to the index. Returns what is wrong with the file, if it is empty or could
/// not be read to its end.
pub(super) fn scan_file(
    path: &Path,
    index: &mut CaptureIndex,
    options: &CrawlOptions,
    observer: &mut dyn Observer,
) -> Result<Option<String>, Error> {
    let (capture_count, is_interrupted) = (Cell::new(0), Cell::new(false));
    let mut should_stop = || {
        observer.progress(&Progress { queued: capture_count.get(), ..Progress::default() });
        is_interrupted.set(is_interrupted.get() || observer.should_stop());
        is_interrupted.get()
    };
    let mut reader = RecordReader::open(path, &mut should_stop)
        .map_err(|error| Error::source(path.display(), error.to_string()))?;
    let (mut record_count, mut not_http_count) = (0_u64, 0_u64);
    index.begin_archive(path);
    let error = loop {
        let record = match reader.next(|head, block| parse_record(head, block, options)) {
            Ok(Some(record)) => record,
            Ok(None) => break None,
            Err(error) => break Some(error),
        };
        match record {
            ParsedRecord::Capture(capture) => index.add(*capture).map_err(spool::write_error)?,
            ParsedRecord::NonGetRequest(ids) => index.exclude_exchange(ids),
            ParsedRecord::Warcinfo => index.begin_archive(path),
            ParsedRecord::NotHttp => not_http_count += 1,
            ParsedRecord::Ignored => {}
        }
        record_count += 1;
        capture_count.set(index.len() as u64);
    };
    drop(reader);
    if is_interrupted.get() {
        return Err(Error::Interrupted);
    }

    let damage = report_damage(path, error, record_count, observer)?;
    if not_http_count > 0 {
        let (file, count) = (path.display(), grouped(not_http_count));
        observer.warning(&format!("{file} has responses that are not HTTP: {count} left out"));
    }
    Ok(damage)
}

/// Warns of an empty, truncated or damaged file, and returns the problem in a few words. Fails if
/// the file is not an archive at all.
fn report_damage(
    path: &Path,
    error: Option<RecordError>,
    good_records: u64,
    observer: &mut dyn Observer,
) -> Result<Option<String>, Error> {
    let (file, bad_record) = (path.display(), grouped(good_records + 1));
    let damaged = |cause: &dyn Display| {
        let consequence = "; what comes before it is kept, and the rest is not read";
        (format!("{file} is damaged at record {bad_record} ({cause})"), consequence)
    };
    let (problem, consequence) = match error {
        None if good_records > 0 => return Ok(None),
        None => (format!("{file} is empty"), ""),
        Some(RecordError::NoWarcHeader) if good_records == 0 => {
            let remedy = "unpack a .wacz or .zip first, or download it again";
            let problem =
                format!("it is not a WARC archive, plain or packed with gzip or zstd; {remedy}");
            return Err(Error::source(path.display(), problem));
        }
        Some(RecordError::NoWarcHeader) => damaged(&"no WARC header"),
        Some(RecordError::Damaged(cause)) => damaged(&cause),
        Some(RecordError::Truncated) => (
            format!("{file} is truncated at record {bad_record}"),
            "; what comes before it is kept",
        ),
    };
    observer.warning(&format!("{problem}{consequence}"));
    Ok(Some(problem))
}
