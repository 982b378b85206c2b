//! Parses a head: a first line, then `Name: value` fields, then an empty line. A WARC record's
//! header and the head of the HTTP message inside the record both have this form.

use std::io::{self, BufRead, ErrorKind};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// No real head comes near this size. The limit keeps a damaged one from filling the memory.
const MAX_BYTES: u64 = 1 << 20;

pub(super) struct Head {
    /// The whole head as it was read, with its first line.
    pub(super) bytes: Vec<u8>,
    pub(super) fields: HeaderMap,
}

impl Head {
    /// Reads through the empty line that ends a head. Stops early at the end of the input or at
    /// [`MAX_BYTES`].
    pub(super) fn read(input: impl BufRead) -> io::Result<Self> {
        let mut input = input.take(MAX_BYTES);
        let mut bytes = Vec::new();
        loop {
            let start = bytes.len();
            input.read_until(b'\n', &mut bytes)?;
            if matches!(&bytes[start..], b"" | b"\n" | b"\r\n") {
                return Ok(Self::parse(bytes));
            }
        }
    }

    /// Skips any line that is not a valid field, as a browser does.
    pub(super) fn parse(bytes: Vec<u8>) -> Self {
        // httparse is lenient only with responses, and knows neither `WARC/1.1` nor `HTTP/2`. So
        // the first line is replaced with a status line that it accepts.
        let field_lines = bytes.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
        let message = [b"HTTP/1.1 200\r\n", field_lines, b"\r\n\r\n"].concat();
        let mut slots =
            vec![httparse::EMPTY_HEADER; memchr::memchr_iter(b':', field_lines).count()];
        let mut response = httparse::Response::new(&mut slots);
        let _ = httparse::ParserConfig::default()
            .allow_obsolete_multiline_headers_in_responses(true)
            .allow_spaces_after_header_name_in_responses(true)
            .ignore_invalid_headers_in_responses(true)
            .parse_response(&mut response, &message);

        let mut fields = HeaderMap::new();
        for field in response.headers {
            let mut unfolded = field.value.to_vec();
            unfolded.retain(|byte| !matches!(byte, b'\r' | b'\n'));
            let name = HeaderName::from_bytes(field.name.as_bytes());
            if let (Ok(name), Ok(value)) = (name, HeaderValue::from_bytes(&unfolded)) {
                let _ = fields.try_append(name, value);
            }
        }
        Self { bytes, fields }
    }

    /// Fails if reading stopped before the empty line.
    pub(super) fn require_complete(self) -> io::Result<Self> {
        if self.bytes.ends_with(b"\n\r\n") || self.bytes.ends_with(b"\n\n") {
            Ok(self)
        } else if self.is_oversized() {
            Err(io::Error::other("a record's header is over 1 MiB"))
        } else {
            Err(ErrorKind::UnexpectedEof.into())
        }
    }

    pub(super) fn is_oversized(&self) -> bool {
        self.bytes.len() as u64 >= MAX_BYTES
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.get_bytes(name)?).ok()
    }

    /// Returns a field's value, without the `<` and `>` that WARC puts around some URIs.
    pub(super) fn get_bytes(&self, name: &str) -> Option<&[u8]> {
        let value = self.fields.get(name)?.as_bytes().trim_ascii();
        Some(value.strip_prefix(b"<").and_then(|inner| inner.strip_suffix(b">")).unwrap_or(value))
    }

    /// Returns the status code, if this is the head of an HTTP response.
    pub(super) fn status(&self) -> Option<u16> {
        let words = self.bytes.strip_prefix(b"HTTP/")?.split(u8::is_ascii_whitespace);
        let code = words.filter(|word| !word.is_empty()).nth(1)?;
        str::from_utf8(code).ok()?.parse().ok().filter(|code| (100..=999).contains(code))
    }
}
