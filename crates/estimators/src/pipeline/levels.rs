//! Matches the levels of new rows to those of the training rows.

use holdout_table::text::normalize_level;
use holdout_table::{Column, Values};
use itertools::Itertools;

/// Replaces each level of `column` with the one of `known_levels` that differs only in case or spaces, if there is
/// exactly one. Returns the (old, new) pairs that changed.
pub fn match_levels(column: &mut Column, known_levels: &[String]) -> Vec<(String, String)> {
    let Some((levels, codes)) = column.as_text() else { return Vec::new() };
    let known_by_key = known_levels
        .iter()
        .filter(|level| !level.is_empty())
        .into_group_map_by(|level| normalize_level(level));
    let matched_levels = levels
        .iter()
        .map(|level| match known_by_key.get(&normalize_level(level)).map(Vec::as_slice) {
            Some(&[known]) => known,
            _ => level,
        })
        .collect_vec();
    let changes = levels.iter().zip(&matched_levels).filter(|(old, new)| old != *new);
    let changes = changes.map(|(old, new)| (old.clone(), String::clone(new))).collect_vec();
    if !changes.is_empty() {
        column.values = Values::from_text(
            codes.iter().map(|&code| matched_levels.get(code as usize).map(|level| level.as_str())),
        );
    }
    changes
}
