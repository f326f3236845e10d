//! Zeros that a spreadsheet shows in periods that have not happened yet.

use holdout_stats::compute_median;
use itertools::Itertools;

use super::series::Series;
use crate::{
    Assumption, Column, Values, is_time_name,
    names::{Measure, NameWords},
    text::{format_list, pluralize},
};

const MIN_HISTORY_LENGTH: usize = 6;

impl Series {
    /// Makes trailing zeros missing where they are placeholders, and not the values of a plan or of a product that ended.
    pub(super) fn clear_placeholder_zeros(&mut self) {
        let numeric = self
            .table
            .columns
            .iter()
            .enumerate()
            .filter_map(|(index, column)| Some((index, column, column.as_numbers()?)));
        let (found, others): (Vec<_>, Vec<_>) = numeric.partition_map(|(index, column, values)| {
            match find_trailing_zeros(&column.name, values) {
                Some(start) => itertools::Either::Left((index, start)),
                None => itertools::Either::Right((column, values)),
            }
        });
        let Some(start) = found.iter().map(|&(_, start)| start).min() else { return };
        let is_known_ahead = |column: &Column| {
            let name = NameWords::new(&column.name);
            name.mentions_plan()
                || name.contains_any("last previous prior ly py days variance ytd")
                || name.infer_measure() == Some(Measure::Rate)
                || column.is_categorical()
                || is_time_name(&column.name)
        };
        let is_actual =
            |&(index, _): &(usize, usize)| NameWords::new(&self.table.columns[index].name).mentions_actual();
        if !found.iter().any(is_actual) && !others.iter().all(|(column, _)| is_known_ahead(column)) {
            return;
        }
        let zero_count = self.table.columns[found[0].0]
            .as_numbers()
            .map_or(0, |values| values[start..].iter().filter(|&&value| value == 0.0).count());
        let names = format_list(found.iter().map(|&(index, _)| &self.table.columns[index].name));
        let text = format!(
            "The last {} of {names} are placeholders, so they are left out",
            pluralize(zero_count, "zero")
        );
        self.assumptions.push(Assumption::new(text).with_period_option(
            "Keep them",
            "trailing_zeros",
            "keep",
        ));
        for (index, start) in found {
            if let Values::Number(values) = &mut self.table.columns[index].values {
                values[start..].fill(f64::NAN);
            }
        }
    }
}

/// The row at which `values` drop from their usual level to a run of zeros that is far longer than any earlier one.
fn find_trailing_zeros(name: &str, values: &[f64]) -> Option<usize> {
    let start = values.iter().rposition(|&value| value != 0.0 && !value.is_nan())? + 1;
    let zero_count = values[start..].iter().filter(|&&value| value == 0.0).count();
    if zero_count < 2 {
        return None;
    }
    // Zeros before a product's launch say nothing about later ones.
    let history = values[..start].iter().filter(|value| !value.is_nan()).map(|value| value.abs());
    let history = history.skip_while(|&value| value == 0.0).collect_vec();
    let sizes = history.iter().copied().filter(|&value| value > 0.0).collect_vec();
    let runs = history.chunk_by(|one, other| one == other).filter(|run| run[0] == 0.0);
    let longest_run = runs.map(<[f64]>::len).max();
    let is_unusual = longest_run.is_none_or(|longest| zero_count > 2 * longest + 2);
    // Rainfall and small counts do reach 0 and stay there.
    let name = NameWords::new(name);
    let is_amount = name.infer_measure() == Some(Measure::Amount) || name.mentions_actual();
    if !is_amount && (20 * sizes.len() < 19 * history.len() || compute_median(&sizes)? < 5.0) {
        return None;
    }
    let is_abrupt =
        compute_median(&sizes[sizes.len().saturating_sub(3)..])? >= 0.25 * compute_median(&sizes)?;
    let is_measured = sizes.iter().map(|size| size.to_bits()).unique().nth(4).is_some();
    (sizes.len() >= MIN_HISTORY_LENGTH
        && 3 * sizes.len() >= 2 * history.len()
        && is_unusual
        && is_abrupt
        && is_measured)
        .then_some(start)
}
