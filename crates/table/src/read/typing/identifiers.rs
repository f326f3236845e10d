//! Reads a long text column in which few cells repeat, without the hash table of `TextDictionary`.

use std::{borrow::Cow, cmp::Ordering};

use super::{
    ColumnRef,
    text::{compose_accents, is_missing_text},
};
use crate::{MISSING_CODE, Values};

pub(super) fn read_identifiers(column: ColumnRef, missing_marks: &[String]) -> Values {
    let row_count = column.body.rows.len();
    let get_text = |row: usize| {
        let text = column.body.get_cell(row, column.column);
        (!is_missing_text(text, false, missing_marks)).then(|| compose_accents(text))
    };
    read_ascending(row_count, get_text).unwrap_or_else(|| read_unordered(row_count, get_text))
}

/// `None` as soon as a text sorts before the previous one.
fn read_ascending<'a>(row_count: usize, get_text: impl Fn(usize) -> Option<Cow<'a, str>>) -> Option<Values> {
    // A short trial avoids reserving memory for a column that is plainly unordered.
    if !(0..row_count).step_by(row_count / 100 + 1).filter_map(&get_text).is_sorted() {
        return None;
    }
    let (mut levels, mut codes) = (Vec::<String>::with_capacity(row_count), vec![MISSING_CODE; row_count]);
    for (row, code) in codes.iter_mut().enumerate() {
        let Some(text) = get_text(row) else { continue };
        match levels.last().map_or(Ordering::Less, |last| last.as_str().cmp(&text)) {
            Ordering::Less => levels.push(text.into_owned()),
            Ordering::Equal => {}
            Ordering::Greater => return None,
        }
        *code = levels.len() as u32 - 1;
    }
    Some(Values::Text { levels, codes })
}

/// Sorts integer keys, and compares texts only where their keys tie.
fn read_unordered<'a>(row_count: usize, get_text: impl Fn(usize) -> Option<Cow<'a, str>> + Copy) -> Values {
    let mut texts = (0..row_count).filter_map(get_text);
    let first = texts.next().unwrap_or_default();
    let prefix_length = texts.fold(first.len(), |length, text| {
        first.as_bytes()[..length].iter().zip(text.bytes()).take_while(|&(one, other)| *one == other).count()
    });
    // The first 12 bytes after the common prefix, in big-endian order, then the row index.
    let get_key = |row: usize| {
        let text = get_text(row)?;
        let (mut key, suffix) = ([0; 16], &text.as_bytes()[prefix_length..]);
        let length = suffix.len().min(12);
        key[..length].copy_from_slice(&suffix[..length]);
        Some(u128::from_be_bytes(key) | row as u128)
    };
    let mut keys = Vec::with_capacity(row_count);
    keys.extend((0..row_count).filter_map(get_key));
    keys.sort_unstable();

    let get_row = |key: u128| key as u32 as usize;
    let (mut codes, mut level_count) = (vec![MISSING_CODE; row_count], 0);
    for ties in keys.chunk_by_mut(|one, other| one >> 32 == other >> 32) {
        ties.sort_unstable_by_key(|&key| get_text(get_row(key)));
        for equal in ties.chunk_by(|&one, &other| get_text(get_row(one)) == get_text(get_row(other))) {
            equal.iter().for_each(|&key| codes[get_row(key)] = level_count);
            level_count += 1;
        }
    }
    drop(keys);
    let mut levels = vec![String::new(); level_count as usize];
    let mut texts =
        codes.iter().enumerate().filter_map(|(row, &code)| Some((code, get_text(row)?.into_owned())));
    let mut batch = Vec::new();
    // Storing a batch in a loop of its own lets its cache misses overlap.
    loop {
        batch.extend(texts.by_ref().take(256));
        if batch.is_empty() {
            break;
        }
        batch.drain(..).for_each(|(code, text)| levels[code as usize] = text);
    }
    Values::Text { levels, codes }
}
