//! Numbers and ages in words.

use chrono::{DateTime, Utc};

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How long ago, in the largest unit that fits.
pub(crate) fn age(date: DateTime<Utc>, now: DateTime<Utc>) -> String {
    const DAY: usize = 24 * 60;
    let minutes = usize::try_from((now - date).num_minutes()).unwrap_or(0);
    let units =
        [(365 * DAY, "year"), (30 * DAY, "month"), (DAY, "day"), (60, "hour"), (1, "minute")];
    match units.into_iter().find(|(length, _)| minutes >= *length) {
        Some((length, unit)) => format!("{} ago", count(minutes / length, unit)),
        None => "just now".to_owned(),
    }
}

/// The first few of some items, and how many more there are.
pub(crate) fn some_of(items: &[impl ToString]) -> String {
    const MOST_NAMED: usize = 5;
    let named = Vec::from_iter(items.iter().take(MOST_NAMED).map(ToString::to_string)).join(", ");
    match items.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
