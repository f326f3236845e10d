//! A workbook's typed cell as text that the reader can only read one way.

use calamine::Data;

use crate::{
    Timestamp,
    read::cell::duration::WrittenDuration,
    time::timestamp::{DAY, HOUR},
};

pub(super) fn format_cell(value: &Data) -> String {
    match value {
        Data::DateTime(stamp) if stamp.is_duration() => {
            let seconds = (stamp.as_f64() * DAY as f64).round() as i64;
            let [hours, minutes, rest] = split_seconds(seconds.saturating_abs());
            format!("{}{hours}h {minutes}m {rest}s", if seconds < 0 { "-" } else { "" })
        }
        Data::DateTime(stamp) if (0.0..3e6).contains(&stamp.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = stamp.to_ymd_hms_milli();
            let seconds =
                i64::from(hour) * HOUR + i64::from(minute) * 60 + i64::from(second) + i64::from(milli >= 500);
            match Timestamp::from_ymd(year.into(), month.into(), day.into()) {
                Some(date) if stamp.as_f64() >= 1.0 => Timestamp(date.0 + seconds).to_string(),
                _ => format_clock(seconds % DAY),
            }
        }
        // OpenDocument stores both times of day and durations as PT13H05M00S.
        Data::DurationIso(text) => match WrittenDuration::parse(text) {
            Some(duration) => format_clock(duration.seconds.round() as i64),
            None => text.clone(),
        },
        Data::Float(number) => format_number(*number),
        other => other.to_string(),
    }
}

/// A fourth decimal shows that the point of 1.234 is not a thousands mark.
pub(super) fn format_number(number: f64) -> String {
    match number.to_string() {
        text if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) => text + "0",
        text => text,
    }
}

fn split_seconds(seconds: i64) -> [i64; 3] {
    [seconds / HOUR, seconds / 60 % 60, seconds % 60]
}

fn format_clock(seconds: i64) -> String {
    let [hours, minutes, seconds] = split_seconds(seconds);
    format!("{hours:02}:{minutes:02}:{seconds:02}")
}
