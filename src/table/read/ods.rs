//! Measures an OpenDocument workbook before it is opened, since its reader spells out every
//! repeated row and cell at once.

use std::io::{BufReader, Cursor};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::allowance::Allowance;
use crate::table::Error;

/// What the reader holds for a cell besides its text.
const BYTES_PER_CELL: u64 = 64;

/// Refuses a workbook whose cells are past the allowance. Any other fault is left to its reader.
pub(super) fn check_repeats(packed: &[u8], mut allowance: Allowance) -> Result<(), Error> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(packed)) else { return Ok(()) };
    let Ok(content) = archive.by_name("content.xml") else { return Ok(()) };
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(content)), Vec::new());
    let (mut rows, mut columns) = (1_u64, 1_u64);
    loop {
        buffer.clear();
        let bytes = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.local_name().as_ref() {
                "table-row" => {
                    rows = number(&tag, "table:number-rows-repeated");
                    0
                }
                "table-cell" | "covered-table-cell" => {
                    columns = number(&tag, "table:number-columns-repeated");
                    // Empty cells fill a sheet to its edge, and the reader leaves those out.
                    let is_filled = tag.contains(":value") || tag.contains(":formula");
                    if is_filled { BYTES_PER_CELL + tag.len() as u64 } else { 0 }
                }
                "s" => number(&tag, "text:c"),
                _ => 0,
            },
            Ok(Event::Text(text)) => text.trim().len() as u64,
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => 0,
        };
        allowance.spend(bytes.saturating_mul(rows).saturating_mul(columns))?;
    }
}

/// The count in an attribute, which is 1 by default.
fn number(tag: &BytesStart<'_>, name: &str) -> u64 {
    tag.try_get_attribute(name).ok().flatten().and_then(|it| it.value.parse().ok()).unwrap_or(1)
}
