//! Unpacks compressed input, up to a limit: a small file can unpack to more than any memory holds.

use std::io::{self, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use crate::table::Error;

/// The most bytes that a gzipped file or a workbook may unpack to.
pub(super) const LIMIT: u64 = 1_000_000_000;
/// A larger result is measured before it is kept, so that a refusal costs little memory.
const KEPT_UNMEASURED: u64 = 64_000_000;

pub(super) fn gunzip(packed: &[u8], limit: u64) -> Result<Vec<u8>, Error> {
    let damaged = |cause: io::Error| Error::Gzip(cause.to_string());
    let (mut decoder, mut bytes) = (MultiGzDecoder::new(packed), Vec::new());
    decoder.by_ref().take(KEPT_UNMEASURED.min(limit)).read_to_end(&mut bytes).map_err(damaged)?;
    let size = bytes.len() as u64 + length_up_to(decoder, limit).map_err(damaged)?;
    if size > limit {
        return Err(Error::UnpacksTooFar { limit });
    }
    if size > bytes.len() as u64 {
        bytes = Vec::with_capacity(size as usize);
        MultiGzDecoder::new(packed).read_to_end(&mut bytes).map_err(damaged)?;
    }
    Ok(bytes)
}

/// Refuses a zip archive that unpacks past the limit. Any other fault is left to its reader.
pub(super) fn check_zip(packed: &[u8], limit: u64) -> Result<(), Error> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(packed)) else { return Ok(()) };
    let mut size = 0u64;
    for index in 0..archive.len() {
        let Ok(member) = archive.by_index(index) else { continue };
        // The size that a member declares refuses it at once, but cannot be trusted to pass it.
        let length = match member.size() {
            declared if declared > limit => declared,
            declared => length_up_to(member, limit).unwrap_or(declared),
        };
        size = size.saturating_add(length);
        if size > limit {
            return Err(Error::UnpacksTooFar { limit });
        }
    }
    Ok(())
}

/// The length of a stream, or one more than the limit.
fn length_up_to(stream: impl Read, limit: u64) -> io::Result<u64> {
    io::copy(&mut stream.take(limit + 1), &mut io::sink())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn gzip_unpacks_up_to_the_limit_over_all_its_members() {
        let mut member = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        member.write_all(&[b'a'; 500]).unwrap();
        let packed = member.finish().unwrap().repeat(2);
        assert_eq!(gunzip(&packed, 1000).unwrap(), [b'a'; 1000]);
        assert!(matches!(gunzip(&packed, 999), Err(Error::UnpacksTooFar { limit: 999 })));
    }

    #[test]
    fn a_workbook_is_measured_unpacked() {
        let packed = rust_xlsxwriter::Workbook::new().save_to_buffer().unwrap();
        assert!(check_zip(&packed, LIMIT).is_ok());
        assert!(check_zip(&packed, packed.len() as u64).is_err());
    }
}
