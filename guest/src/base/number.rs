//! Numbers as they are stored and shown.

/// To four decimal places.
pub fn round(value: f64) -> f64 {
    (value * 10_000.0).round() / 10_000.0
}
