//! Text around a number that changes its meaning: debit and credit marks, and bounds.

use super::vocabulary::is_listed;

/// A debit or credit mark before or after an amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LedgerMark<'a> {
    pub text: &'a str,
    pub is_debit: bool,
}

impl<'a> LedgerMark<'a> {
    pub fn parse(word: &'a str) -> Option<Self> {
        let is_debit = matches!(word, "D" | "S") || is_listed("dr db debit débit soll af", word);
        let is_credit = matches!(word, "C" | "H") || is_listed("cr credit crédit haben bij", word);
        (is_debit || is_credit).then_some(Self { text: word, is_debit })
    }

    /// Splits `12.50 DR`, `12.50Cr.`, `12.50 (Dr)` or `S 12,50` into the amount and its mark.
    pub fn split(cell: &'a str) -> Option<(&'a str, Self)> {
        let trimmed = cell.trim_end_matches(['.', ')']);
        let amount = trimmed.trim_end_matches(char::is_alphabetic);
        if let Some(mark) = Self::parse(&trimmed[amount.len()..]) {
            return Some((amount.trim_end_matches('(').trim_end(), mark));
        }
        let amount = cell.trim_start_matches(char::is_alphabetic);
        let mark = Self::parse(&cell[..cell.len() - amount.len()])?;
        Some((amount.strip_prefix('.').unwrap_or(amount).trim_start(), mark))
    }
}

pub(crate) fn has_cents(amount: &str) -> bool {
    let digits = amount.trim_end_matches(|c: char| !c.is_ascii_digit());
    matches!(digits.as_bytes(), [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9'])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BoundSide {
    Lower,
    Upper,
}

/// For each side, its prefixes and its suffixes, separated by bars. A longer affix precedes one that it contains.
const BOUND_AFFIXES: [(BoundSide, &str, &str); 2] = [
    (
        BoundSide::Lower,
        ">=|>|≥|more than|over|above|at least|mehr als|über|plus de|más de|più di|oltre|mais de|meer dan",
        "+|or more|or over|or older|and over|and above|plus|oder mehr|und mehr|ou plus|et plus|o más|o più|ou mais|of meer",
    ),
    (
        BoundSide::Upper,
        "<=|<|≤|less than|fewer than|under|below|up to|weniger als|unter|moins de|menos de|meno di|minder dan",
        "or less|or fewer|or under|and under|oder weniger|ou moins|o menos|o meno|ou menos|of minder",
    ),
];

/// Splits a censored value, such as `3+`, `<1` or `10 or more`, into its bound and the side of that bound.
pub(crate) fn split_bound(cell: &str) -> Option<(&str, BoundSide)> {
    let is_affix = |text: &str, affix: &str| text.chars().flat_map(char::to_lowercase).eq(affix.chars());
    BOUND_AFFIXES.iter().find_map(|&(side, prefixes, suffixes)| {
        let strip_prefix = |prefix: &str| {
            let (start, rest) = cell.split_at_checked(prefix.len())?;
            is_affix(start, prefix).then_some(rest)
        };
        let strip_suffix = |suffix: &str| {
            let (rest, end) = cell.split_at_checked(cell.len().checked_sub(suffix.len())?)?;
            is_affix(end, suffix).then_some(rest)
        };
        let bound = prefixes
            .split('|')
            .find_map(strip_prefix)
            .or_else(|| suffixes.split('|').find_map(strip_suffix))?;
        Some((bound.trim(), side))
    })
}
