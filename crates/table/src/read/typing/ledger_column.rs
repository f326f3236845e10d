//! Signs the amounts of a statement that has its debit and credit marks in a column of their own.

use super::TypedColumn;
use crate::{
    Column, Debits, Values,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::{
            column_names::{suggests_ledger_side, suggests_money},
            qualifiers::LedgerMark,
        },
    },
};

/// Whether each row is a debit, if `column` holds both marks and nothing else.
fn find_debits(column: &Column) -> Option<Vec<Option<bool>>> {
    let ([one, other], codes) = column.as_text()? else { return None };
    let marks =
        [LedgerMark::parse(one.trim_end_matches('.'))?, LedgerMark::parse(other.trim_end_matches('.'))?];
    // "Debit" and "Credit" may be kinds of card, and C and D may be grades.
    let are_abbreviations = marks.iter().all(|mark| mark.text.len() == 2);
    (marks[0].is_debit != marks[1].is_debit && (are_abbreviations || suggests_ledger_side(&column.name)))
        .then(|| codes.iter().map(|&code| marks.get(code as usize).map(|mark| mark.is_debit)).collect())
}

/// Applies each column of marks to the unsigned amounts before it, or else after it.
pub(super) fn apply_ledger_columns(columns: &mut [TypedColumn], context: &mut ReadContext) {
    if context.options.debits == Some(Debits::Unsigned) {
        return;
    }
    let are_debits_negative = context.options.debits != Some(Debits::Positive);
    for index in 0..columns.len() {
        let Some(debits) = find_debits(&columns[index].column) else { continue };
        let holds_amounts = |&neighbour: &usize| {
            columns.get(neighbour).is_some_and(|TypedColumn { column, .. }| {
                suggests_money(&column.name)
                    && column.as_numbers().is_some_and(|amounts| !amounts.iter().any(|&amount| amount < 0.0))
            })
        };
        let Some(neighbour) = index.checked_sub(1).into_iter().chain([index + 1]).find(holds_amounts) else {
            continue;
        };
        let Values::Number(amounts) = &mut columns[neighbour].column.values else { continue };
        for (amount, _) in
            amounts.iter_mut().zip(debits).filter(|(_, is_debit)| *is_debit == Some(are_debits_negative))
        {
            *amount = 0.0 - *amount;
        }
        let side = if are_debits_negative { "debit" } else { "credit" };
        let text = format!(
            "{} is negative where {} marks a {side}",
            columns[neighbour].column.name, columns[index].column.name
        );
        context.add_assumption(create_assumption(text, "Keep the original signs", "debits", "unsigned"));
    }
}
