//! Logs with a JSON object on each line, as Caddy writes them and nginx can:
//!
//! ```text
//! {"ts":1770000000.5,"status":200,"request":{"uri":"/","headers":{"User-Agent":["curl/8.5"]}}}
//! {"time_local":"02/Feb/2026:02:40:00 +0000","request":"GET / HTTP/1.1","status":"200"}
//! ```

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::fields::{Field, Fields, Meaning, meaning};

/// The keys whose objects are searched for fields too.
const CONTAINERS: [&str; 4] = ["request", "headers", "response", "http"];

/// The known fields of a line that is one JSON object.
pub(super) fn fields(line: &str) -> Option<Fields<'_>> {
    line.starts_with('{').then_some(())?;
    // Without `escape=json`, nginx writes `\x22`, which JSON does not have.
    let with_nginx_escapes = || Some(parse(&line.replace(r"\x", r"\\x"))?.into_owned());
    parse(line).or_else(with_nginx_escapes)
}

/// Caddy's `console` format: the time, level, logger, message and object, with tabs between.
pub(super) fn console_fields(line: &str) -> Option<Fields<'_>> {
    let mut parts = line.splitn(5, '\t');
    let (time, logger) = (parts.next()?, parts.nth(1)?);
    let mut fields = fields(parts.nth(1)?)?;
    fields.set((Field::Time, 0), time.into());
    fields.set((Field::Logger, 0), logger.into());
    Some(fields)
}

fn parse(line: &str) -> Option<Fields<'_>> {
    let (mut fields, mut json) = (Fields::default(), serde_json::Deserializer::from_str(line));
    Value { fields: &mut fields, meaning: None, is_container: true }.deserialize(&mut json).ok()?;
    json.end().ok().map(|()| fields)
}

/// Puts a JSON value into `fields` as it is parsed. Building a tree first takes several times as
/// long, since most of a line is headers that nobody wants.
struct Value<'f, 'a> {
    fields: &'f mut Fields<'a>,
    meaning: Option<Meaning>,
    is_container: bool,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Value<'_, 'a> {
    fn set<E>(self, value: impl Into<Cow<'a, str>>) -> Result<(), E> {
        if let Some(meaning) = self.meaning {
            self.fields.set(meaning, value.into());
        }
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Value<'_, 'a> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'a>>(self, json: D) -> Result<(), D::Error> {
        match self.meaning.is_some() || self.is_container {
            true => json.deserialize_any(self),
            false => IgnoredAny::deserialize(json).map(drop),
        }
    }
}

impl<'a> Visitor<'a> for Value<'_, 'a> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut object: M) -> Result<(), M::Error> {
        while let Some(Key(key)) = object.next_key()? {
            if key == "headers" {
                // A log of all headers would have the user agent, had one been sent.
                self.fields.set((Field::Agent, 0), "".into());
            }
            object.next_value_seed(Value {
                fields: self.fields,
                meaning: meaning(&key).filter(|_| self.is_container),
                is_container: CONTAINERS.contains(&&*key),
            })?;
        }
        Ok(())
    }

    /// A header's values are a list.
    fn visit_seq<S: SeqAccess<'a>>(self, mut list: S) -> Result<(), S::Error> {
        list.next_element_seed(self)?;
        IgnoredAny.visit_seq(list).map(drop)
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<(), E> {
        self.set(text)
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.set(text.to_owned())
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.set(number.to_string())
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.set(number.to_string())
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        self.set(number.to_string())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.set("")
    }
}
