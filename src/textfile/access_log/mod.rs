//! Reads the requests of an access log. Each line's format is told by the line itself, so logs of
//! different formats may be joined into one file.

mod common;
mod days;
mod fields;
mod hosts;
mod json;
mod robots;
pub(crate) mod secrets;
#[cfg(test)]
mod tests;
mod w3c;

use std::borrow::Cow;

pub(crate) use self::days::Days;
pub(crate) use self::hosts::{Hosts, host_name};
pub(crate) use self::robots::Robots;
use super::{Chunk, Unreadable};

/// What a line must be, for the message about one that is not.
pub(crate) const LINE: &str = "a request in Common, Combined, JSON or W3C log format";
/// A log that was truncated under a running server goes on after a run of these.
pub(crate) const HOLE: char = '\0';

/// One line of a log, with its fields as they were written.
#[derive(Debug)]
pub(crate) struct Request<'a> {
    /// Who asked. With `event`, it tells this request from others.
    pub(crate) client: Cow<'a, str>,
    /// The time, the target and the status. It is the same while the rest is still being written.
    pub(crate) event: Cow<'a, str>,
    /// The path and query. `None` if the client asked for no path: it hung up, spoke another
    /// protocol, or sent `OPTIONS *`.
    pub(crate) target: Option<Cow<'a, str>>,
    pub(crate) status: u16,
    /// For [`Days`] to read. It is empty if the log has no times.
    pub(crate) time: Cow<'a, str>,
    /// `None` if the log does not record user agents.
    pub(crate) agent: Option<Cow<'a, str>>,
    /// The virtual host, perhaps with a port. `None` if the log does not record it.
    pub(crate) host: Option<Cow<'a, str>>,
}

/// Reads the chunks of one file, in order.
#[derive(Clone, Default)]
pub(crate) struct Reader {
    /// What the latest `#Fields:` line of a W3C log has named.
    columns: Option<w3c::Columns>,
}

impl Reader {
    /// The requests of a chunk. Other lines, blank ones and directives aside, go to `unreadable`.
    pub(crate) fn requests<'a>(
        &mut self,
        chunk: &'a Chunk,
        unreadable: &Unreadable,
    ) -> impl Iterator<Item = Request<'a>> {
        lines(chunk).filter_map(move |(number, line)| {
            if self.take_directive(line) {
                return None;
            }
            let request = self.parse(line);
            if request.is_none() {
                unreadable.add(chunk.source, number, line);
            }
            request
        })
    }

    /// Moves past a chunk that a clone of this reader will read, perhaps on another thread.
    pub(crate) fn skip(&mut self, chunk: &Chunk) {
        if memchr::memmem::find(chunk.text.as_bytes(), w3c::FIELDS.as_bytes()).is_some() {
            for (_, line) in lines(chunk) {
                self.take_directive(line);
            }
        }
    }

    /// Whether the line is a W3C directive, such as `#Version: 1.0`.
    fn take_directive(&mut self, line: &str) -> bool {
        if let Some(names) = line.strip_prefix(w3c::FIELDS) {
            self.columns = w3c::Columns::named(names);
        }
        w3c::is_directive(line)
    }

    fn parse<'a>(&self, line: &'a str) -> Option<Request<'a>> {
        if line.starts_with('{') {
            return json::fields(line)?.into_request();
        }
        let in_columns = || self.columns.as_ref()?.fields(line);
        common::parse(line)
            .or_else(|| in_columns().or_else(|| json::console_fields(line))?.into_request())
    }
}

/// The lines that are not blank, with their numbers.
fn lines(chunk: &Chunk) -> impl Iterator<Item = (i64, &str)> {
    let lines = chunk.lines().filter(|(_, line)| !line.is_empty());
    let trimmed =
        lines.map(|(at, line)| (at, line.trim_start_matches([HOLE, ' ', '\t', '\u{feff}'])));
    trimmed.filter(|(_, line)| !line.is_empty())
}

/// Whether a file that starts so is a log, and not a table.
pub(crate) fn begins_like_log(start: &Chunk) -> bool {
    let mut reader = Reader::default();
    let (mut requests, mut others) = (0, 0);
    for (_, line) in lines(start) {
        if reader.take_directive(line) {
            continue;
        }
        let json = json::fields(line);
        // Caddy writes its other messages among the requests.
        if json.as_ref().is_some_and(fields::Fields::is_other_message) {
            continue;
        }
        match json.map_or_else(|| reader.parse(line).is_some(), |it| it.is_surely_request()) {
            true => requests += 1,
            false => others += 1,
        }
    }
    reader.columns.is_some() || (requests > 0 && requests >= others)
}

/// The target of a request line, such as `GET /a HTTP/1.1`.
fn requested(line: &str) -> Option<&str> {
    let after_method = line.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '-');
    local(match after_method.strip_prefix(' ')?.rsplit_once(' ') {
        Some((target, protocol)) if protocol.starts_with("HTTP/") => target.trim_matches(' '),
        _ => after_method.trim_matches(' '),
    })
}

/// A target from its first `/`. A server answers a whole address with what it has at that path.
fn local(target: &str) -> Option<&str> {
    if target.starts_with('/') {
        return Some(target);
    }
    let address = target.strip_prefix("http://").or(target.strip_prefix("https://"))?;
    Some(address.find('/').map_or("/", |path| &address[path..]))
}

/// A target without its query.
pub(crate) fn path(target: &str) -> &str {
    &target[..memchr::memchr2(b'?', b'#', target.as_bytes()).unwrap_or(target.len())]
}
