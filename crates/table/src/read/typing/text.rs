//! Text and boolean columns.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{ColumnRef, scan::TextDictionary, spellings::merge_spellings};
use crate::{
    Values,
    read::{
        ReadContext,
        cell::vocabulary::{parse_boolean, parse_yes_no},
    },
};

pub(super) fn are_booleans(dictionary: &TextDictionary) -> bool {
    dictionary.iter_present().next().is_some()
        && dictionary.iter_present().all(|(_, text)| parse_boolean(text).is_some())
}

pub(super) fn convert_booleans(
    dictionary: &TextDictionary,
    column: ColumnRef,
    context: &mut ReadContext,
) -> Values {
    let read = |text: &&str| match *text {
        "1" | "t" | "T" => Some(true),
        "0" | "f" | "F" => Some(false),
        _ => parse_yes_no(text).or_else(|| parse_boolean(text)),
    };
    let flags = dictionary.texts.iter().map(read).collect_vec();
    Values::Boolean(
        column
            .expand_to_rows(dictionary, &flags, "true or false", context)
            .map(|flag| flag.map_or(f64::NAN, f64::from))
            .collect(),
    )
}

#[inline]
pub(super) fn is_missing_text(text: &str, is_na_a_code: bool, missing_marks: &[String]) -> bool {
    text.is_empty()
        || text == "#N/A"
        || (text == "NA" && !is_na_a_code)
        || missing_marks.iter().any(|mark| mark == text)
}

/// macOS stores an accent apart from its letter.
#[inline]
pub(super) fn compose_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

pub(super) fn convert_text(
    dictionary: TextDictionary,
    column: ColumnRef,
    context: &mut ReadContext,
) -> Values {
    // Among two-letter codes, NA is Namibia or North America.
    let is_code = |text: &str| {
        text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    let are_codes = dictionary.is_majority(|code| {
        is_code(dictionary.texts[code]) && !dictionary.texts[code].bytes().all(|byte| byte.is_ascii_digit())
    });
    let is_missing = |text: &str| is_missing_text(text, are_codes, &context.options.missing);
    let texts =
        dictionary.texts.iter().map(|&text| (!is_missing(text)).then(|| compose_accents(text))).collect_vec();
    let values = Values::from_codes(|code| texts[code].as_deref(), texts.len(), dictionary.codes);
    merge_spellings(values, column.name, context)
}
