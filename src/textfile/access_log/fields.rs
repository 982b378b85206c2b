//! The fields of a log that names them, in JSON keys or in a W3C header, and the request they make.

use std::borrow::Cow;

use super::{Request, local, requested};

/// What a named value may say about a request.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    /// The path, with or without its query, or a whole request line.
    Target,
    Query,
    Status,
    /// A date, perhaps with a time.
    Date,
    /// A date and time, or in a W3C log only the time of day.
    Time,
    Agent,
    Host,
    Client,
    Method,
    /// Which part of Caddy wrote the line.
    Logger,
    /// CloudFront's edge location, which marks a log of its.
    Edge,
}

const FIELD_COUNT: usize = Field::Edge as usize + 1;

/// A field, and how far to trust a name for it. Where a line has several, the lowest rank wins.
pub(super) type Meaning = (Field, u8);

/// What nginx, Caddy, Traefik, IIS or CloudFront means by a name.
pub(super) fn meaning(name: &str) -> Option<Meaning> {
    use Field::*;
    Some(match name {
        // nginx's `uri` is the path after any rewriting, so what the client sent comes first.
        "request_uri" | "RequestPath" | "cs-uri" => (Target, 0),
        "request" | "request_line" => (Target, 1),
        "uri" | "cs-uri-stem" => (Target, 2),
        "url" | "request_url" | "path" | "request_path" => (Target, 3),
        "args" | "query_string" | "cs-uri-query" => (Query, 0),
        "status" | "DownstreamStatus" | "sc-status" => (Status, 0),
        "status_code" | "response_status" | "response_code" | "response" => (Status, 1),
        "date" => (Date, 0),
        "ts" | "time_iso8601" | "time_local" | "msec" | "StartUTC" => (Time, 0),
        "@timestamp" | "timestamp" | "time" => (Time, 1),
        "http_user_agent" | "User-Agent" | "request_User-Agent" | "cs(User-Agent)" => (Agent, 0),
        "user_agent" | "useragent" | "userAgent" | "user-agent" | "agent" | "ua" => (Agent, 1),
        // CloudFront's `cs(Host)` is its own name for the distribution.
        "http_host" | "x-host-header" | "RequestHost" | "cs-host" => (Host, 0),
        "host" | "vhost" | "cs(Host)" => (Host, 1),
        "server_name" => (Host, 2),
        "client_ip" | "ClientHost" | "c-ip" => (Client, 0),
        "remote_addr" | "remote_ip" => (Client, 1),
        "method" | "request_method" | "RequestMethod" | "cs-method" => (Method, 0),
        "logger" => (Logger, 0),
        "x-edge-location" => (Edge, 0),
        _ => return None,
    })
}

/// The best value so far for each field of one line.
#[derive(Default)]
pub(super) struct Fields<'a>([Option<(u8, Cow<'a, str>)>; FIELD_COUNT]);

impl<'a> Fields<'a> {
    pub(super) fn set(&mut self, (field, rank): Meaning, value: Cow<'a, str>) {
        // Servers write these where they have no value.
        let (rank, value) =
            if matches!(&*value, "" | "-") { (u8::MAX, "".into()) } else { (rank, value) };
        let kept = &mut self.0[field as usize];
        if kept.as_ref().is_none_or(|(best, _)| rank < *best) {
            *kept = Some((rank, value));
        }
    }

    fn get(&self, field: Field) -> Option<&str> {
        self.0[field as usize].as_ref().map(|(_, value)| &**value)
    }

    fn take(&mut self, field: Field) -> Option<Cow<'a, str>> {
        self.0[field as usize].take().map(|(_, value)| value)
    }

    /// The same fields, free of the line that they were read from.
    pub(super) fn into_owned(self) -> Fields<'static> {
        Fields(self.0.map(|kept| kept.map(|(rank, value)| (rank, value.into_owned().into()))))
    }

    /// Caddy's error messages repeat a request that has a line of its own.
    pub(super) fn is_other_message(&self) -> bool {
        let is_caddys = |it: &str| ["http", "tls", "admin"].iter().any(|part| it.starts_with(part));
        self.get(Field::Logger).is_some_and(|it| is_caddys(it) && !it.contains("access"))
    }

    /// A table may well have an address, a status and a date. A log also says who asked, or how.
    pub(super) fn is_surely_request(&self) -> bool {
        let has_any = |fields: &[Field]| fields.iter().any(|&it| self.get(it).is_some());
        let has_request_line = self.get(Field::Target).and_then(requested).is_some();
        let is_detailed =
            has_any(&[Field::Method, Field::Client, Field::Agent]) || has_request_line;
        is_detailed && has_any(&[Field::Date, Field::Time]) && self.asked_and_status().is_some()
    }

    /// `None` unless the fields are those of a request and its status.
    fn asked_and_status(&self) -> Option<(&str, u16)> {
        let status = self.get(Field::Status)?.parse().ok().filter(|status| *status < 1000)?;
        Some((self.get(Field::Target).filter(|_| !self.is_other_message())?, status))
    }

    pub(super) fn into_request(mut self) -> Option<Request<'a>> {
        let (asked, status) = self.asked_and_status()?;
        let [date, time, query] =
            [Field::Date, Field::Time, Field::Query].map(|it| self.get(it).unwrap_or(""));
        let event = format!("{date} {time} {asked} {query} {status}");
        let target = local(asked).or_else(|| requested(asked)).map(|target| {
            let has_query = query.is_empty() || target.contains('?');
            let whole = if has_query { target.to_owned() } else { format!("{target}?{query}") };
            // CloudFront encodes the `%` of an address that was already encoded.
            if self.get(Field::Edge).is_some() { whole.replace("%25", "%") } else { whole }
        });
        Some(Request {
            client: self.take(Field::Client).unwrap_or_default(),
            event: event.into(),
            target: target.map(Into::into),
            status,
            time: self.take(Field::Date).or_else(|| self.take(Field::Time)).unwrap_or_default(),
            agent: self.take(Field::Agent),
            host: self.take(Field::Host),
        })
    }
}
