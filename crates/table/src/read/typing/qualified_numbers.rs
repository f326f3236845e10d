//! Decides for a whole column whether debit and credit marks, or bounds, are part of its numbers.

use itertools::Itertools;

use super::{ColumnHint, scan::TextDictionary};
use crate::{
    Assumption, Bounds, Debits, ReadOptions,
    read::{
        assumptions::create_assumption,
        cell::{
            column_names::suggests_money,
            number::{WrittenNumber, parse_number},
            qualifiers::{LedgerMark, has_cents, split_bound},
        },
    },
};

/// Parses `text` as a number, ignoring a debit or credit mark or a bound.
pub(super) fn parse_ignoring_qualifier(text: &str) -> Option<WrittenNumber<'_>> {
    parse_number(text)
        .or_else(|| parse_number(LedgerMark::split(text)?.0))
        .or_else(|| parse_number(split_bound(text)?.0))
}

/// Signs the `numbers` of a column whose amounts carry debit or credit marks. `None` if it has no such marks.
pub(super) fn apply_ledger_marks<'a>(
    dictionary: &TextDictionary<'a>,
    numbers: &mut [Option<WrittenNumber<'a>>],
    hint: &ColumnHint,
    options: &ReadOptions,
) -> Option<Assumption> {
    let is_bare = |number: &WrittenNumber| !number.is_flagged && !number.has_alphabetic_unit();
    let (mut marked, mut unmarked) = (Vec::new(), Vec::new());
    for (code, text) in dictionary.iter_present() {
        let split = LedgerMark::split(text)
            .and_then(|(amount, mark)| Some((code, amount, parse_number(amount)?, mark)));
        match (split, numbers[code]) {
            (Some(split), _) => marked.push(split),
            (None, Some(number)) if is_bare(&number) => unmarked.push(code),
            // Other letters show that the marks are statistical flags or units.
            (None, Some(_)) => return None,
            (None, None) => {}
        }
    }
    let find_mark = |is_debit| marked.iter().map(|&(.., mark)| mark).find(|mark| mark.is_debit == is_debit);
    let (debit, credit) = (find_mark(true), find_mark(false));
    // "20 C" is a temperature, "12D" a seat and "C85" a cabin.
    let are_unambiguous = marked.iter().all(|(.., mark)| mark.text.len() > 1);
    let are_amounts = suggests_money(hint.name)
        || (debit.is_some() && marked.iter().all(|(_, amount, ..)| has_cents(amount)))
        || (are_unambiguous && dictionary.texts[marked.first()?.0].starts_with(|c: char| !c.is_alphabetic()))
        || (are_unambiguous && debit.is_some() && credit.is_some());
    // One mark on every cell is a unit, such as "Cr" for crore.
    let is_unit = debit.is_none() && unmarked.is_empty();
    if !are_amounts || (is_unit && !are_unambiguous) {
        return None;
    }
    let example = debit.or(credit)?.text;
    let are_debits_negative = options.debits != Some(Debits::Positive);
    let is_signed = options.debits != Some(Debits::Unsigned);
    let apply_sign = |number: WrittenNumber<'a>, is_debit: bool| {
        if is_signed && is_debit == are_debits_negative && !number.is_negative() {
            number.negate()
        } else {
            number
        }
    };
    for &(code, _, number, mark) in &marked {
        numbers[code] = Some(apply_sign(number, mark.is_debit));
    }
    // Where only one side is marked, the unmarked amounts are the other side.
    if debit.is_none() || credit.is_none() {
        for code in unmarked {
            numbers[code] = numbers[code].map(|number| apply_sign(number, debit.is_none()));
        }
    }
    let (sign, opposite) =
        if are_debits_negative { ("negative", "positive") } else { ("positive", "negative") };
    let text = match (debit, is_unit) {
        (Some(_), _) => format!("Amounts marked {example} in {{columns}} are debits, and are read as {sign}"),
        (None, true) => format!("Amounts marked {example} in {{columns}} are {opposite}"),
        (None, false) => {
            format!("Amounts not marked {example} in {{columns}} are debits, and are read as {sign}")
        }
    };
    is_signed.then(|| create_assumption(text, "Reverse the signs", "debits", opposite))
}

/// `18-24` or `5 to 9`.
fn is_range(text: &str) -> bool {
    ["-", "–", " to ", " bis "]
        .iter()
        .filter_map(|mark| text.split_once(mark))
        .any(|(low, high)| parse_number(low.trim()).is_some() && parse_number(high.trim()).is_some())
}

/// The codes and bounds of the censored values, such as `3+`. Empty where they are the outer classes of a category.
pub(super) fn find_bounds<'a>(
    dictionary: &TextDictionary<'a>,
    numbers: &[Option<WrittenNumber<'a>>],
    hint: &ColumnHint,
) -> Vec<(usize, WrittenNumber<'a>)> {
    let unparsed = dictionary
        .iter_present()
        .filter(|&(code, _)| numbers[code].is_none_or(|number| number.has_alphabetic_unit()));
    let split = |(code, text): (usize, &'a str)| {
        let (bound, side) = split_bound(text)?;
        Some((code, parse_number(bound)?, (bound, side)))
    };
    let bounds = unparsed.clone().filter_map(split).collect_vec();
    let are_categories = || {
        let has_exact_value = numbers.iter().flatten().next().is_some();
        let is_threshold = !bounds.iter().map(|&(.., key)| key).unique().map(|(bound, _)| bound).all_unique();
        !has_exact_value || is_threshold || unparsed.clone().any(|(_, text)| is_range(text))
    };
    if bounds.is_empty() || (hint.requested_kind.is_none() && are_categories()) {
        return Vec::new();
    }
    bounds.into_iter().map(|(code, number, _)| (code, number)).collect()
}

/// Gives each censored value its bound, unless `options.bounds` says that it is missing.
pub(super) fn apply_bounds<'a>(
    bounds: &[(usize, WrittenNumber<'a>)],
    numbers: &mut [Option<WrittenNumber<'a>>],
    options: &ReadOptions,
) -> Option<Assumption> {
    let are_values = options.bounds != Some(Bounds::Missing);
    for &(code, number) in bounds {
        numbers[code] = are_values.then_some(number);
    }
    let text = "Values such as 3+ or <1 in {columns} are read as plain numbers (3 or 1)";
    (are_values && !bounds.is_empty())
        .then(|| create_assumption(text, "Treat them as missing", "bounds", "missing"))
}
