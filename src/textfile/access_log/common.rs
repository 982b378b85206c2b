//! Lines of a Common or Combined access log, as Apache and nginx write them:
//!
//! ```text
//! 192.0.2.1 - - [16/Mar/2010:11:52:54 -0600] "GET /one.html HTTP/1.1" 200 1929 "-" "curl/8.5"
//! ```

use super::{Request, requested};

/// Only the time, the request and the status have a fixed shape. What stands around them varies:
/// a virtual host, a user name with spaces, a referrer, timings.
pub(super) fn parse(line: &str) -> Option<Request<'_>> {
    let mut quotes = memchr::memchr_iter(b'"', line.as_bytes());
    let open = quotes.find(|&at| line[..at].ends_with("] "))?;
    let (client, time) = line[..open].rsplit_once('[').filter(|it| it.0.ends_with(' '))?;
    time.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
    let mut quotes = quotes.filter(|&at| !is_escaped(line, at));
    let (close, status) = quotes.find_map(|at| Some((at, status(&line[at..])?)))?;
    // The referrer has the next two quotes. A line that was cut short lacks the last.
    let agent = quotes.nth(2).map(|open| &line[open + 1..quotes.next().unwrap_or(line.len())]);
    let event = &line[client.len()..close + r#"" 200"#.len()];
    Some(Request {
        client: client.into(),
        event: event.into(),
        target: requested(&line[open + 1..close]).map(Into::into),
        status,
        time: time.trim_end_matches([']', ' ']).into(),
        agent: agent.map(Into::into),
        host: virtual_host(client).map(Into::into),
    })
}

/// The name before the client's address, in `example.org:443 192.0.2.1 - - `.
fn virtual_host(before_time: &str) -> Option<&str> {
    let mut words = before_time.split(' ').take_while(|word| *word != "-");
    let (host, client) = (words.next()?, words.next()?);
    // Neither `CLIENT IDENT USER`, a list of proxies' addresses, nor the prefix of a system log.
    let is_alone = words.next().is_none() && client.contains(['.', ':']);
    (is_alone && !host.ends_with([',', ':'])).then_some(host)
}

fn is_escaped(line: &str, at: usize) -> bool {
    line[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

fn status(from_quote: &str) -> Option<u16> {
    let (digits, rest) = from_quote.strip_prefix("\" ")?.split_at_checked(3)?;
    let is_whole = rest.is_empty() || rest.starts_with([' ', '\t']);
    digits.parse().ok().filter(|_| is_whole && !digits.starts_with('+'))
}
