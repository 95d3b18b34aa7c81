//! Numbers and times as people read them.

/// Unix milliseconds as local time, or `never`.
pub fn local_time(at: impl Into<Option<u64>>) -> String {
    let time = at.into().and_then(|at| jiff::Timestamp::from_millisecond(at.try_into().ok()?).ok());
    time.map_or_else(
        || "never".to_owned(),
        |time| time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string(),
    )
}

/// `YYYY-MM-DD`, in local time.
pub fn local_day(at: u64) -> String {
    local_time(at).chars().take(10).collect()
}

/// The time now, for a file's name. Such names sort by age.
pub fn file_time() -> String {
    jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ").to_string()
}

/// `1 turn`, `2 turns`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number as u64), if number == 1 { "" } else { "s" })
}
