//! A time of day, with its UTC offset or zone name.

/// Offsets in minutes of the common zone abbreviations. Other abbreviations are accepted, with an unknown offset.
const ZONE_OFFSETS: [(&str, i16); 13] = [
    ("Z UTC GMT WET", 0),
    ("BST WEST CET MEZ", 60),
    ("CEST MESZ EET", 120),
    ("EEST MSK", 180),
    ("JST KST", 540),
    ("AEST", 600),
    ("AEDT", 660),
    ("ADT", -180),
    ("EDT AST", -240),
    ("EST CDT", -300),
    ("CST MDT", -360),
    ("MST PDT", -420),
    ("PST", -480),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TimeOfDay {
    /// Seconds since midnight.
    pub seconds: i32,
    /// Minutes ahead of UTC.
    pub offset_minutes: Option<i16>,
}

impl TimeOfDay {
    pub fn new([hour, minute, second]: [u8; 3], offset_minutes: Option<i16>) -> Option<Self> {
        let seconds = i32::from(hour) * 3600 + i32::from(minute) * 60 + i32::from(second);
        (hour <= 24 && minute < 60 && second <= 60).then_some(Self { seconds, offset_minutes })
    }

    /// Parses "13:05", "1:05:00.5 PM +01:00" or "13:05 CEST".
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        let ([mut hour, minute, second], suffix) = parse_digits(text)?;
        if matches!(suffix, "" | "Z") {
            return Self::new([hour, minute, second], (suffix == "Z").then_some(0));
        }
        let (words, offset) = suffix.split_at(suffix.find(['+', '-']).unwrap_or(suffix.len()));
        let mut offset_minutes = None;
        for word in words.split_whitespace() {
            match word {
                "AM" | "am" | "a.m." if hour <= 12 => hour %= 12,
                "PM" | "pm" | "p.m." if hour <= 12 => hour = hour % 12 + 12,
                _ if is_zone_name(word) => offset_minutes = get_zone_offset(word).or(offset_minutes),
                _ => return None,
            }
        }
        if !offset.is_empty() {
            offset_minutes = Some(parse_offset(offset)?);
        }
        Self::new([hour, minute, second], offset_minutes)
    }
}

/// The hour, minute and second at the start of `text`, and the text after them and any fraction of a second.
#[inline]
fn parse_digits(text: &str) -> Option<([u8; 3], &str)> {
    let (mut parts, mut rest, mut count) = ([0; 3], text.as_bytes(), 0);
    loop {
        (parts[count], rest) = match rest {
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9', rest @ ..] => ((tens - b'0') * 10 + (ones - b'0'), rest),
            [ones @ b'0'..=b'9', rest @ ..] => (ones - b'0', rest),
            _ => return None,
        };
        count += 1;
        match rest {
            [b':', after @ ..] if count < 3 => rest = after,
            _ => break,
        }
    }
    let suffix = &text[text.len() - rest.len()..];
    let without_fraction =
        suffix.strip_prefix('.').map(|fraction| fraction.trim_start_matches(|c: char| c.is_ascii_digit()));
    (count >= 2).then_some((parts, without_fraction.unwrap_or(suffix)))
}

/// An abbreviation such as `CEST`, or an IANA name such as `Europe/Berlin`.
fn is_zone_name(word: &str) -> bool {
    (word.len() <= 4 || word.contains('/'))
        && word.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'/' | b'_'))
}

fn get_zone_offset(word: &str) -> Option<i16> {
    ZONE_OFFSETS
        .iter()
        .find(|(names, _)| names.split(' ').any(|name| name == word))
        .map(|&(_, minutes)| minutes)
}

/// The minutes of `+01:00`, `-0800` or `+1`.
fn parse_offset(offset: &str) -> Option<i16> {
    let (sign, size) = offset.split_at_checked(1)?;
    let size = size.split(' ').next()?;
    let (hours, minutes) = size.split_once(':').or(size.split_at_checked(2)).unwrap_or((size, ""));
    let minutes = if minutes.is_empty() { 0 } else { minutes.parse::<u8>().ok()? };
    let size = i16::from(hours.parse::<u8>().ok()?) * 60 + i16::from(minutes);
    Some(if sign == "-" { -size } else { size })
}

/// Splits `cell` before the hour, which is the number before the first colon. `None` if it has no valid time of day.
#[inline]
pub(crate) fn split_time_of_day(cell: &str) -> Option<(&str, TimeOfDay)> {
    let bytes = cell.as_bytes();
    let colon = bytes.iter().position(|&byte| byte == b':')?;
    let hour_start = bytes[..colon].iter().rposition(|byte| !byte.is_ascii_digit())? + 1;
    let clock = &cell[hour_start..];
    let clock = TimeOfDay::parse(clock).or_else(|| TimeOfDay::parse(strip_annotation(clock)))?;
    let date_end = bytes[..hour_start].iter().rposition(|byte| !matches!(byte, b'T' | b' ' | b','))? + 1;
    Some((&cell[..date_end], clock))
}

/// Removes a trailing annotation, as in "1960 [YR1960]", "2024 (p)" or "2024*".
pub(super) fn strip_annotation(text: &str) -> &str {
    text[..text.find(['[', '(', '*']).unwrap_or(text.len())].trim_end()
}
