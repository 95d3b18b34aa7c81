//! Times are Unix milliseconds. The component knows no time zone, only an offset that it is told.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

pub const MINUTE: u64 = 60_000;
pub const DAY: u64 = 24 * 60 * MINUTE;

/// The last millisecond that has thirteen digits, in the year 2286.
pub const LATEST: u64 = 9_999_999_999_999;

/// `YYYY-MM-DDTHH:MM:SS`, at an offset from UTC in minutes.
pub fn local(at: u64, offset_minutes: i32) -> String {
    let shifted = (at.min(LATEST) / 1000) as i64 + i64::from(offset_minutes.clamp(-1440, 1440)) * 60;
    Offset::UTC.to_datetime(Timestamp::from_second(shifted).unwrap_or_default()).to_string()
}

/// `YYYY-MM-DD`, at an offset from UTC in minutes.
pub fn day(at: u64, offset_minutes: i32) -> String {
    local(at, offset_minutes)[..10].to_owned()
}

/// Reads ISO 8601. A time without a zone is taken as UTC.
pub fn parse(text: &str) -> Option<u64> {
    let zoneless = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.parse::<Timestamp>().ok().or_else(zoneless)?.as_millisecond().try_into().ok()
}

/// A part of a key under which older entries sort first.
pub fn oldest_first(at: u64) -> String {
    format!("{:013}", at.min(LATEST))
}

/// A part of a key under which newer entries sort first.
pub fn newest_first(at: u64) -> String {
    oldest_first(LATEST.saturating_sub(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_follow_the_offset() {
        let at = parse("2026-03-01T23:30:00Z").unwrap();
        assert_eq!(day(at, 0), "2026-03-01");
        assert_eq!(day(at, 480), "2026-03-02");
        assert_eq!(parse("2026-03-02T07:30:00+08:00"), Some(at));
        assert_eq!(parse("2026-03-01T23:30:00"), Some(at));
    }
}
