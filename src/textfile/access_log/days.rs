//! The day of a request. It is the day in UTC, so that logs of any format and place agree.

use chrono::{DateTime, NaiveDate, NaiveTime};

/// Days since 1970-01-01.
pub(crate) type Day = u32;

const SECONDS_PER_DAY: i64 = 86_400;
/// 9999-12-31, the last day that SQLite's dates have.
const LAST_DAY: Day = 2_932_896;
/// No log is from after the year 5000, so a larger count is of milliseconds or less.
const MOST_SECONDS: i64 = 100_000_000_000;

/// Reads the times of a log. Parsing a date costs more than the rest of its line, so the last
/// answer is kept for as long as the minute and the time zone stay the same.
#[derive(Default)]
pub(crate) struct Days {
    minute: String,
    zone: String,
    day: Option<Day>,
}

impl Days {
    /// The day of `02/Feb/2026:02:40:00 +0000`, of an ISO 8601 time or date, or of a Unix time.
    pub(crate) fn of(&mut self, time: &str) -> Option<Day> {
        if let Ok(mut count) = time.split('.').next()?.parse::<i64>() {
            while count > MOST_SECONDS {
                count /= 1000;
            }
            return day(count);
        }
        let is_common_format = time.as_bytes().get(2) == Some(&b'/');
        let (minute, rest) =
            time.split_at_checked(16 + usize::from(is_common_format)).unwrap_or((time, ""));
        let zone = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c));
        if (minute, zone) != (&self.minute, &self.zone) {
            minute.clone_into(&mut self.minute);
            zone.clone_into(&mut self.zone);
            self.day = seconds(minute, zone.trim(), is_common_format).and_then(day);
        }
        self.day
    }
}

/// The Unix time at which a minute starts. A time without a zone is taken to be in UTC.
fn seconds(minute: &str, zone: &str, is_common_format: bool) -> Option<i64> {
    if let Ok(date) = minute.parse::<NaiveDate>() {
        return Some(date.and_time(NaiveTime::MIN).and_utc().timestamp());
    }
    let (minute, format) = match is_common_format {
        true => (minute.to_owned(), "%d/%b/%Y:%H:%M %#z"),
        false => (minute.replace('/', "-").replace('T', " "), "%Y-%m-%d %H:%M %#z"),
    };
    let zone = if matches!(zone, "" | "UTC" | "GMT") { "Z" } else { zone };
    Some(DateTime::parse_from_str(&format!("{minute} {zone}"), format).ok()?.timestamp())
}

fn day(seconds: i64) -> Option<Day> {
    seconds.div_euclid(SECONDS_PER_DAY).try_into().ok().filter(|day| *day <= LAST_DAY)
}
