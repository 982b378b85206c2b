//! A first line and the fields below it, which is how both a WARC record and an HTTP message begin.

use std::io::{self, BufRead, ErrorKind};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// Far more than any real head, and all the memory that a damaged one can claim.
const MAX_BYTES: u64 = 1 << 20;

pub(super) struct Head {
    pub(super) bytes: Vec<u8>,
    pub(super) fields: HeaderMap,
}

impl Head {
    /// Reads through the empty line that ends a head, or to the end of the input.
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

    /// Lines that are no fields are passed over, as a browser does.
    pub(super) fn parse(bytes: Vec<u8>) -> Self {
        // httparse is lenient with responses only, and knows neither `WARC/1.1` nor `HTTP/2`.
        let below = bytes.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
        let message = [b"HTTP/1.1 200\r\n", below, b"\r\n\r\n"].concat();
        let mut slots = vec![httparse::EMPTY_HEADER; memchr::memchr_iter(b':', below).count()];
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

    /// Fails unless the empty line was reached.
    pub(super) fn whole(self) -> io::Result<Self> {
        if self.bytes.ends_with(b"\n\r\n") || self.bytes.ends_with(b"\n\n") {
            Ok(self)
        } else if self.is_endless() {
            Err(io::Error::other("a record's header is over 1 MiB"))
        } else {
            Err(ErrorKind::UnexpectedEof.into())
        }
    }

    pub(super) fn is_endless(&self) -> bool {
        self.bytes.len() as u64 >= MAX_BYTES
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.get_bytes(name)?).ok()
    }

    /// A field's value, without the `<` and `>` that WARC 1.0 puts around addresses.
    pub(super) fn get_bytes(&self, name: &str) -> Option<&[u8]> {
        let value = self.fields.get(name)?.as_bytes().trim_ascii();
        Some(value.strip_prefix(b"<").and_then(|it| it.strip_suffix(b">")).unwrap_or(value))
    }

    /// The status, if this is the head of an HTTP response.
    pub(super) fn status(&self) -> Option<u16> {
        let words = self.bytes.strip_prefix(b"HTTP/")?.split(u8::is_ascii_whitespace);
        let code = words.filter(|word| !word.is_empty()).nth(1)?;
        str::from_utf8(code).ok()?.parse().ok().filter(|code| (100..=999).contains(code))
    }
}
