//! The SQL functions with which `near-duplicates` and `soft-404s` compare texts. All the work is
//! done when the report is asked for, so it costs a crawl neither time nor space.

mod candidates;
mod runs;

use percent_encoding::percent_decode_str;
use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags};

use self::runs::Fingerprint;

use crate::sort::IndirectSort;

pub(super) fn register(connection: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_aggregate_function("similar_pairs", 2, flags, SimilarPairs)?;
    connection.create_scalar_function("main_text_of", 2, flags, |call| {
        let arguments = text(call, 0).zip(text(call, 1));
        Ok(arguments.map(|(text, ranges)| main_text_of(text, ranges)))
    })?;
    // The words of the third argument, which holds addresses, are left out of both texts.
    connection.create_scalar_function("text_similarity", 3, flags, |call| {
        // A page may show an address as it was sent, or decoded.
        let addresses = text(call, 2).unwrap_or_default();
        let ignored = format!("{addresses} {}", percent_decode_str(addresses).decode_utf8_lossy());
        Ok(text(call, 0).zip(text(call, 1)).map(|(a, b)| runs::similarity(a, b, &ignored)))
    })
}

/// A page's main text, from its whole text and the ranges of bytes, such as `5-80 95-400`.
fn main_text_of(text: &str, ranges: &str) -> String {
    let part = |range: &str| {
        let (start, end) = range.split_once('-')?;
        text.get(start.parse().ok()?..end.parse().ok()?)
    };
    ranges.split(' ').filter_map(part).collect::<Vec<_>>().join("\n")
}

fn text<'a>(call: &'a Context<'_>, argument: usize) -> Option<&'a str> {
    call.get_raw(argument).as_str().ok()
}

/// `similar_pairs(url, text)`: the pairs of pages that may be near-duplicates, as a JSON list of
/// `[url, shorter url, is identical]`. It has at most two entries for each page.
struct SimilarPairs;

type Pages = Vec<(String, Fingerprint)>;

impl Aggregate<Pages, String> for SimilarPairs {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Pages> {
        Ok(Vec::new())
    }

    fn step(&self, call: &mut Context<'_>, pages: &mut Pages) -> rusqlite::Result<()> {
        let fingerprint = text(call, 1).and_then(Fingerprint::of);
        pages.extend(text(call, 0).map(str::to_owned).zip(fingerprint));
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, pages: Option<Pages>) -> rusqlite::Result<String> {
        let mut pages = pages.unwrap_or_default();
        pages.indirect_sort_by_key(|(url, _)| (url.chars().count(), url.clone()));
        let (urls, fingerprints): (Vec<_>, Vec<_>) = pages.into_iter().unzip();
        let pairs = candidates::among(&fingerprints).into_iter().map(|(page, earlier)| {
            (&urls[page], &urls[earlier], fingerprints[page].hash == fingerprints[earlier].hash)
        });
        serde_json::to_string(&pairs.collect::<Vec<_>>())
            .map_err(|error| rusqlite::Error::UserFunctionError(error.into()))
    }
}
