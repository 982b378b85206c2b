//! Any request is read back from every format, and no damage to a line upsets the reader.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::days::Day;
use super::*;

const W3C_HEADER: &str =
    "#Fields: date time cs-host cs-uri-stem cs-uri-query cs(User-Agent) sc-status\n";

/// A request's target, status, day, host and robot.
type Read = (Option<String>, u16, Option<Day>, Option<String>, Option<&'static str>);

/// The requests of a text, and how many of its lines were unreadable.
fn read(text: &str) -> (Vec<Read>, u64) {
    let chunk = Chunk { source: 0, first_line: 1, text: text.to_owned() };
    let (mut days, mut robots, unreadable) =
        (Days::default(), Robots::default(), Unreadable::default());
    let mut reader = Reader::default();
    let requests = reader.requests(&chunk, &unreadable).map(|it| {
        let robot = it.agent.and_then(|agent| robots.of(&agent));
        let host = it.host.map(|host| host_name(&host).to_owned());
        (it.target.map(Cow::into_owned), it.status, days.of(&it.time), host, robot)
    });
    (requests.collect(), unreadable.first().map_or(0, |(count, _)| count))
}

prop_compose! {
    /// One request as a line of each format, and what each must be read as.
    fn logged()(
        path in "/[a-zé0-9/.,;:{}\\[\\]%+-]{0,12}",
        query in "([a-z]=[a-z&=/]{0,6})?",
        status in 100..600_u16,
        // From 1990: before 1973, a time in milliseconds could not be told from one in seconds.
        seconds in 631_152_000..4_000_000_000_i64,
        zone in -48..=56,
        host in "[a-z]{1,6}\\.example",
        (agent, robot) in prop::sample::select(vec![
            ("Mozilla/5.0 (compatible; Googlebot/2.1)", Some("Googlebot")),
            ("Screaming Frog SEO Spider/20", Some("Screaming Frog SEO Spider")),
            ("Firefox [en] 404 {1}", None),
        ]),
    ) -> (Vec<String>, Read) {
        let utc = chrono::DateTime::from_timestamp(seconds, 0).unwrap();
        let local = utc.with_timezone(&chrono::FixedOffset::east_opt(zone * 900).unwrap());
        let target = if query.is_empty() { path.clone() } else { format!("{path}?{query}") };
        let (time, request) = (local.format("%d/%b/%Y:%T %z"), format!("GET {target} HTTP/1.1"));
        let caddy = json!({"host": host, "uri": target, "headers": {"Accept": [], "User-Agent": [agent]}});
        let row = [
            utc.format("%F").to_string().as_str(), &utc.format("%T").to_string(), &host, &path,
            if query.is_empty() { "-" } else { &query }, &agent.replace(' ', "+"), &status.to_string(),
        ].join("\t");
        let lines = vec![
            format!(r#"{host}:443 ::1 - - [{time}] "{request}" {status} 1 "http://bingbot/" "{agent}""#),
            json!({"ts": seconds as f64 + 0.25, "status": status, "request": caddy}).to_string(),
            format!("{}\tINFO\thttp.log.access\thandled\t{}", utc.format("%Y/%m/%d %T%.3f"),
                json!({"status": status, "request": caddy})),
            json!({"time_iso8601": local.to_rfc3339(), "request": request, "uri": "/rewritten",
                "status": status.to_string(), "host": host, "http_user_agent": agent}).to_string(),
            json!({"timestamp": seconds * 1000, "uri": path, "args": query, "status": status,
                "server_name": "_", "http_host": host, "user_agent": agent}).to_string(),
            row.replace('\t', " "),
            row.replace("+SEO+", "%20SEO%2520"),
        ];
        (lines, (Some(target), status, Some((seconds / 86_400) as Day), Some(host), robot))
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_format_gives_the_same_request((lines, expected) in logged()) {
        let text = W3C_HEADER.to_owned() + &lines.join("\n");
        prop_assert_eq!(read(&text), (vec![expected; lines.len()], 0));
    }

    #[test]
    fn a_damaged_line_is_read_or_counted_and_costs_no_other(
        (lines, expected) in logged(),
        damage in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..40_usize, "[\"\\\\\\[\\]{} \t:/.é東\0x0-9+-]{0,4}"), 1..4),
    ) {
        for line in &lines {
            let mut chars: Vec<char> = line.chars().collect();
            for (place, length, text) in &damage {
                let start = place.index(chars.len() + 1);
                chars.splice(start..chars.len().min(start + length), text.chars());
            }
            let text = format!("{W3C_HEADER}{}x\n{line}", String::from_iter(chars));
            // The `x` keeps the line from being blank; without it, the line has its true end.
            for text in [text.replacen("x\n", "\n", 1), text.clone()] {
                prop_assert_eq!(read(&text).0.pop(), Some(expected.clone()));
            }
            let (requests, unreadable) = read(&text);
            prop_assert_eq!(requests.len() as u64 + unreadable, 2);
            prop_assert!(requests.iter().flat_map(|it| &it.0).all(|target| target.starts_with('/')));
        }
    }
}

#[test]
fn a_robot_is_known_by_its_whole_name_in_any_case() {
    let mut robots = Robots::default();
    for (agent, robot) in [
        ("Mozilla/5.0 (compatible; BingBot/2.0)", Some("bingbot")),
        ("Googlebot-Image/1.0", Some("Googlebot-Image")),
        ("TelegramBot (like TwitterBot)", Some("TelegramBot")),
        ("Mozilla/5.0 (Linux; Android 9; CUBOT X19) NotGooglebot", None),
    ] {
        assert_eq!(robots.of(agent), robot, "{agent}");
    }
}

#[test]
fn a_time_that_is_no_time_has_no_day() {
    let mut days = Days::default();
    for time in
        ["", "31/Feb/2026:10:00:00 +0000", "-5", "1e999", "10:00:00", "2026-02-02T10:00:00 Mars"]
    {
        assert_eq!(days.of("1970-01-03"), Some(2));
        assert_eq!(days.of(time), None, "{time}");
    }
}

#[test]
fn a_table_of_addresses_and_statuses_is_no_log() {
    for (text, is_log) in [
        (r#"{"url": "/a", "status": 200, "date": "2026-02-02", "clicks": 3}"#, false),
        (r#"{"url": "/a", "status": "open", "date": "2026-02-02", "method": "card"}"#, false),
        ("#Fields: name age\nJo 7", false),
        (r#"{"url": "/a", "status": 200, "date": "2026-02-02", "method": "GET"}"#, true),
        (W3C_HEADER, true),
    ] {
        let start = Chunk { source: 0, first_line: 1, text: text.to_owned() };
        assert_eq!(begins_like_log(&start), is_log, "{text}");
    }
}
