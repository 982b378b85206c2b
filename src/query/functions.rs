//! The SQL functions that the stock `sqlite3` shell has and the bundled library lacks, and a few
//! of our own. Stored views use none of them, so any client can read the file.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use regex::Regex;
use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use url::Url;

use super::page_of::PageOf;
use crate::page::login;
use crate::site::{archive, escapes};

type Math = fn(f64) -> f64;

const MATH: [(&str, Math); 8] = [
    ("ln", f64::ln),
    ("log", f64::log10),
    ("log10", f64::log10),
    ("log2", f64::log2),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
];

pub(super) fn register(connection: &Connection) -> rusqlite::Result<PageOf> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    for (name, function) in MATH {
        connection.create_scalar_function(name, 1, flags, move |call| {
            Ok(number(call, 0).map(function).filter(|result| result.is_finite()))
        })?;
    }
    for name in ["pow", "power"] {
        connection.create_scalar_function(name, 2, flags, |call| {
            Ok(number(call, 0).zip(number(call, 1)).map(|(base, exponent)| base.powf(exponent)))
        })?;
    }
    connection.create_scalar_function("regexp", 2, flags, |call| {
        type Failure = Box<dyn std::error::Error + Send + Sync>;
        if call.get_raw(0) == ValueRef::Null {
            return Ok(None);
        }
        let pattern = call.get_or_create_aux(0, |it| {
            Ok::<_, Failure>(Regex::new(&text(it).unwrap_or_default())?)
        })?;
        Ok(text(call.get_raw(1)).map(|text| pattern.is_match(&text)))
    })?;
    connection.create_scalar_function("url_host", 1, flags, |call| {
        let url = call.get_raw(0).as_str().ok().and_then(|text| Url::parse(text).ok());
        Ok(url.filter(Url::has_host).map(|url| url.authority().to_owned()))
    })?;
    connection.create_scalar_function("url_decode", 1, flags, |call| {
        let decoded =
            |text: &str| percent_decode_str(text).decode_utf8().unwrap_or(text.into()).into_owned();
        Ok(call.get_raw(0).as_str().ok().map(decoded))
    })?;
    connection.create_scalar_function("status_text", 1, flags, |call| {
        Ok(call.get_raw(0).as_i64().ok().map(|status| {
            u16::try_from(status).map_or(status.to_string(), crate::resource::status_text)
        }))
    })?;
    connection.create_scalar_function("normal_url", 1, flags, |call| {
        Ok(call.get_raw(0).as_str().ok().map(escapes::normalise))
    })?;
    connection.create_scalar_function("is_login_address", 1, flags, |call| {
        Ok(call.get_raw(0).as_str().is_ok_and(login::is_login_address))
    })?;
    connection.create_scalar_function("is_archive_address", 1, flags, |call| {
        Ok(call.get_raw(0).as_str().is_ok_and(archive::is_archive_address))
    })?;
    super::similar::register(connection)?;
    PageOf::register(connection)
}

/// A value as text: a number by its digits, and a blob by its bytes.
fn text(value: ValueRef<'_>) -> Option<Cow<'_, str>> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into()),
        ValueRef::Real(number) => Some(format!("{number:?}").into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
    }
}

fn number(call: &Context<'_>, argument: usize) -> Option<f64> {
    match call.get_raw(argument) {
        ValueRef::Integer(number) => Some(number as f64),
        ValueRef::Real(number) => Some(number),
        other => other.as_str().ok()?.parse().ok(),
    }
}
