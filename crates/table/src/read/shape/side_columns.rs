//! Decides which columns of numbers beside a block of periods must survive its reshaping.

use crate::{
    Decimal,
    read::cell::{
        CellKind,
        column_names::{suggests_aggregate, suggests_identifier},
        number::WrittenNumber,
    },
};

/// Enough rows to tell a total or an average from other numbers.
const MAX_CHECKED_ROWS: usize = 50;

/// Whether the column `name` holds numbers that cannot be derived from the periods beside it.
/// Each of `rows` is its cell and the cells of the periods.
pub(super) fn holds_independent_numbers<'a>(
    name: &str,
    rows: impl Iterator<Item = (&'a str, impl Iterator<Item = &'a str> + Clone)> + Clone,
) -> bool {
    let count_cells = |class| rows.clone().filter(|(cell, _)| CellKind::classify(cell) == class).count();
    if suggests_aggregate(name)
        || suggests_identifier(name)
        || count_cells(CellKind::Number) <= count_cells(CellKind::Text)
    {
        return false;
    }
    let is_derived = |decimal: Decimal| {
        let parse = |cell: &str| WrittenNumber::parse(cell)?.get_value(decimal);
        let checks = rows.clone().take(MAX_CHECKED_ROWS).filter_map(|(cell, periods)| {
            let (value, periods) = (parse(cell)?, periods.filter_map(parse));
            let sum: f64 = periods.clone().sum();
            let tolerance = 0.005 * value.abs() + if value.fract() == 0.0 { 0.5 } else { 0.05 };
            Some(
                [sum, sum / periods.count() as f64]
                    .iter()
                    .any(|aggregate| (aggregate - value).abs() <= tolerance),
            )
        });
        checks.reduce(|one, other| one && other).unwrap_or(false)
    };
    !is_derived(Decimal::Point) && !is_derived(Decimal::Comma)
}
