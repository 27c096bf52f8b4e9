//! A number or a time as text, with no format.

use calamine::ExcelDateTime;

/// Excel shows fifteen digits, which hides what 0.1 + 0.2 leaves over.
pub fn digits(number: f64) -> String {
    let rounded = format!("{number:.14e}").parse().unwrap_or(number);
    match rounded == 0.0 || (1e-15..1e21).contains(&rounded.abs()) {
        true => rounded.to_string(),
        false => format!("{rounded:E}"),
    }
}

/// A date in the order of ISO 8601, or hours, minutes and seconds.
pub fn moment(time: &ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        return format!(
            "{sign}{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
