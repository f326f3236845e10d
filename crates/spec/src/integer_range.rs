//! Parses integer ranges such as `1-12`.

use std::ops::RangeInclusive;

use crate::text::format_thousands;

const MAX_RANGE_LENGTH: u64 = 1000;

/// The range that `text` denotes, or an error message. None if `text` is not of the form `first-last`.
pub fn parse_integer_range(text: &str) -> Option<Result<RangeInclusive<u64>, String>> {
    let (first, last) = text.split_once(['-', '–'])?;
    let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
    Some(match last.checked_sub(first) {
        None => Err(format!("The range {text} is reversed. Put the smaller number first: {last}-{first}.")),
        Some(MAX_RANGE_LENGTH..) => Err(format!(
            "The range {text} is too long: the limit is {} numbers. Shorten it, or list only the numbers that you need.",
            format_thousands(MAX_RANGE_LENGTH as usize)
        )),
        Some(_) => Ok(first..=last),
    })
}
