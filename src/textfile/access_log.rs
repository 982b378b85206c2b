//! Lines of a Common or Combined access log, as Apache and nginx write them:
//!
//! ```text
//! 192.0.2.1 - - [16/Mar/2010:11:52:54 -0600] "GET /one.html HTTP/1.1" 200 1929 "-" "curl/8.5"
//! ```

use super::{Chunk, Unreadable};

/// What a line must be, for the message about one that is not.
pub(crate) const LINE: &str = "a request in Common or Combined log format";
/// A log that was truncated under a running server goes on after a run of these.
pub(crate) const HOLE: char = '\0';

pub(crate) struct Request<'a> {
    /// What stands before the time.
    pub(crate) client: &'a str,
    /// From the time to the status. It is the same while the rest is still being written.
    pub(crate) event: &'a str,
    /// The path and query as logged. `None` if the client asked for no path: it hung up, spoke
    /// another protocol, or sent `OPTIONS *`.
    pub(crate) target: Option<&'a str>,
    pub(crate) status: u16,
}

/// The requests of a chunk, in order. Other lines, blank ones aside, go to `unreadable`.
pub(crate) fn requests<'a>(
    chunk: &'a Chunk,
    unreadable: &Unreadable,
) -> impl Iterator<Item = Request<'a>> {
    chunk.lines().filter_map(move |(number, line)| {
        let line = line.trim_start_matches([HOLE, ' ', '\t', '\u{feff}']);
        let request = parse(line);
        if request.is_none() && !line.is_empty() {
            unreadable.add(chunk.source, number, line);
        }
        request
    })
}

/// Only the time, the request and the status have a fixed shape. What stands around them varies:
/// a virtual host, a user name with spaces, a referrer, timings.
fn parse(line: &str) -> Option<Request<'_>> {
    let mut quotes = memchr::memchr_iter(b'"', line.as_bytes());
    let open = quotes.find(|&at| line[..at].ends_with("] "))?;
    let (client, time) = line[..open].rsplit_once('[').filter(|it| it.0.ends_with(' '))?;
    time.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
    let (close, status) = quotes
        .filter(|&at| !is_escaped(line, at))
        .find_map(|at| Some((at, status(&line[at..])?)))?;
    let event = &line[client.len()..close + r#"" 200"#.len()];
    Some(Request { client, event, target: target(&line[open + 1..close]), status })
}

fn is_escaped(line: &str, at: usize) -> bool {
    line[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

fn status(from_quote: &str) -> Option<u16> {
    let (digits, rest) = from_quote.strip_prefix("\" ")?.split_at_checked(3)?;
    let is_whole = rest.is_empty() || rest.starts_with([' ', '\t']);
    digits.parse().ok().filter(|_| is_whole && !digits.starts_with('+'))
}

fn target(request: &str) -> Option<&str> {
    let after_method = request.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '-');
    let target = match after_method.strip_prefix(' ')?.rsplit_once(' ') {
        Some((target, protocol)) if protocol.starts_with("HTTP/") => target.trim_matches(' '),
        _ => after_method.trim_matches(' '),
    };
    if target.starts_with('/') {
        return Some(target);
    }
    // A server answers a whole address with what it has at that path.
    let address = target.strip_prefix("http://").or(target.strip_prefix("https://"))?;
    Some(address.find('/').map_or("/", |path| &address[path..]))
}

/// A target without its query.
pub(crate) fn path(target: &str) -> &str {
    &target[..memchr::memchr2(b'?', b'#', target.as_bytes()).unwrap_or(target.len())]
}
