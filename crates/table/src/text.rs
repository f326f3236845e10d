//! Formatting helpers for notes and messages.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// Formats `number` with thousands separators: `12,345`.
pub fn format_thousands(number: usize) -> String {
    group_digits(&number.to_string())
}

/// Inserts thousands separators into the ASCII `digits` of a whole number.
pub fn group_digits(digits: &str) -> String {
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// Formats `number` with the singular or plural of `noun`: `1 row`, `1,200 rows`.
pub fn pluralize(number: usize, noun: &str) -> String {
    let ending = if number == 1 || noun.ends_with("series") { "" } else { "s" };
    format!("{} {noun}{ending}", format_thousands(number))
}

/// Formats `items` as `a, b and c`. A long list is truncated to `MAX_ITEMS` and a count of the rest.
pub fn format_list<S: ToString>(items: impl IntoIterator<Item = S>) -> String {
    const MAX_ITEMS: usize = 6;
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > MAX_ITEMS + 1 {
        let rest = items.split_off(MAX_ITEMS).len();
        items.push(format!("{} more", format_thousands(rest)));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Returns the form in which levels are equal if they differ only in case, spaces, character width or a final full
/// stop.
pub fn normalize_level(level: &str) -> String {
    let letters = level.trim_end_matches('.').nfkc().filter(|letter| !letter.is_whitespace());
    letters.flat_map(char::to_lowercase).collect()
}

/// Puts `text` in quotes, truncated to 60 characters.
pub(crate) fn quote_text(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
