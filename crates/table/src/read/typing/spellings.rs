//! Merges the levels of a text column that are spellings of one category, such as `Rent` and `rent`.

use itertools::Itertools;

use crate::{
    Spellings, Values,
    read::{ReadContext, assumptions::create_assumption},
    text::{normalize_level, quote_text},
};

/// A column with more levels holds identifiers or free text.
const MAX_LEVELS: usize = 1000;

/// Replaces each level of `values` with the most frequent one that has the same normalized form.
pub(super) fn merge_spellings(values: Values, column_name: &str, context: &mut ReadContext) -> Values {
    let Values::Text { levels, codes } = &values else { return values };
    if levels.len() > MAX_LEVELS || context.options.spellings == Some(Spellings::Keep) {
        return values;
    }
    let groups = (0..levels.len()).into_group_map_by(|&code| normalize_level(&levels[code]));
    let groups =
        groups.into_iter().filter(|(key, group)| group.len() > 1 && key.contains(char::is_alphabetic));
    let groups = groups.map(|(_, group)| group).sorted().collect_vec();
    if groups.is_empty() || groups.iter().flatten().any(|&code| is_case_sensitive_code(&levels[code])) {
        return values;
    }
    let counts = codes.iter().counts();
    let mut merged_codes = (0..levels.len()).collect_vec();
    for group in &groups {
        let most_frequent =
            group.iter().rev().max_by_key(|&&code| counts.get(&(code as u32))).unwrap_or(&group[0]);
        group.iter().for_each(|&code| merged_codes[code] = *most_frequent);
    }
    let [first, second] = [0, 1].map(|index| quote_text(&levels[groups[0][index]]));
    let text = format!("In {column_name}, spellings such as {first} and {second} are one category");
    context.add_assumption(create_assumption(text, "Keep them separate", "spellings", "keep"));
    Values::from_codes(|code| Some(&levels[merged_codes[code]]), levels.len(), codes.clone())
}

/// Whether case carries meaning in `level`, as in the unit `mW` or the genotypes `Aa` and `AaBb`.
fn is_case_sensitive_code(level: &str) -> bool {
    let is_genotype = level.len() == 2 && level.to_lowercase().chars().all_equal();
    is_genotype
        || level
            .chars()
            .tuple_windows()
            .any(|(previous, next)| previous.is_lowercase() && next.is_uppercase())
}
