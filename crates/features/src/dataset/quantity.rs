//! The unit of a series, and whether its values add up over time.

use std::collections::BTreeMap;

use holdout_spec::{DatasetSpec, Feature, TargetMeasure};
use holdout_table::names::{Measure, NameWords};
use holdout_table::{CURRENCIES, Column, Combine};
use itertools::Itertools;

use super::time_series_table::{NumericColumn, TimeSeriesTable};

/// Names of flows and of levels in a series, in addition to those of [`NameWords::infer_measure`].
const FLOW_WORDS: &str = "passengers demand rides trips rentals calls bookings arrivals admissions births deaths cases \
     customers guests covers footfall downloads installs views pageviews sessions clicks impressions signups shipments \
     transactions flights accidents volume production consumption usage exports imports rainfall precipitation kwh mwh gwh";
const LEVEL_WORDS: &str = "tmax tmin tavg max min mw gw kw ppm aqi share occupancy utilisation utilization cpi adr fx \
     outstanding debt running annualized annualised saar";
/// With fewer values, only the name and the unit count.
const MIN_SAMPLE_SIZE: usize = 20;
/// A series that is zero in at least this fraction of its periods, and never negative, is a flow.
const MIN_ZERO_FRACTION: f64 = 0.1;
/// Counts and sums of money are flows if their mean absolute change exceeds this fraction of their mean.
const MIN_RELATIVE_CHANGE: f64 = 0.15;

/// What the file and the experiment say about a column's numbers.
#[derive(Clone, Default)]
pub struct Quantity {
    pub unit: Option<String>,
    /// `None` if it has to be inferred from the name and the values.
    measure: Option<TargetMeasure>,
}

impl Quantity {
    /// A logarithm, a difference or a relative change.
    pub(super) const TRANSFORMED: Self = Self { unit: None, measure: Some(TargetMeasure::Level) };

    /// `aggregations` has the method that combined the rows of each column, if any did.
    pub(super) fn from_column(column: &Column, aggregations: &[(String, Combine)]) -> Self {
        let measure = aggregations.iter().find(|(name, _)| *name == column.name).map(|(_, method)| {
            if *method == Combine::Sum { TargetMeasure::Amount } else { TargetMeasure::Level }
        });
        Self { unit: column.unit.clone(), measure }
    }
}

impl TimeSeriesTable {
    /// Returns the unit of each column that `framing` declares as known in advance, if it has one.
    pub(super) fn list_covariate_units(&self, framing: &DatasetSpec) -> BTreeMap<String, String> {
        let is_known = |name: &String| {
            let mut features = framing.features.iter().flatten();
            features.any(|feature| matches!(feature, Feature::Known { columns } if columns.contains(name)))
        };
        let known = self.columns.iter().filter(|column| is_known(&column.name));
        known.filter_map(|column| Some((column.name.clone(), column.quantity.unit.clone()?))).collect()
    }
}

impl NumericColumn {
    /// Without evidence of an amount the result is a level, because a total of levels is meaningless.
    pub(super) fn infer_measure(&self) -> TargetMeasure {
        let unit = self.quantity.unit.as_deref().unwrap_or_default();
        self.quantity.measure.unwrap_or_else(|| match is_amount(&self.name, unit, &self.values) {
            true => TargetMeasure::Amount,
            false => TargetMeasure::Level,
        })
    }
}

fn is_amount(name: &str, unit: &str, values: &[f64]) -> bool {
    // The capital in kW and kWh would start a new word.
    let words = NameWords::new(&format!("{name} {unit}").replace("kW", "kw"));
    let values = values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
    let has_sample = values.len() >= MIN_SAMPLE_SIZE;
    let is_running_total =
        has_sample && values.is_sorted() && 2 * values.iter().dedup().count() > values.len();
    if is_running_total || unit.contains(['°', '‰', '/']) || words.contains_any(LEVEL_WORDS) {
        return false;
    }
    match words.infer_measure() {
        Some(measure) => measure == Measure::Amount,
        None if words.contains_any(FLOW_WORDS) => true,
        None if !has_sample || values.iter().any(|&value| value < 0.0) => false,
        None => {
            let zero_count = values.iter().filter(|&&value| value == 0.0).count();
            let is_count_or_money =
                unit.contains(CURRENCIES) || values.iter().all(|value| value.fract() == 0.0);
            let total_change: f64 = values.iter().tuple_windows().map(|(a, b)| (b - a).abs()).sum();
            let is_volatile = total_change > MIN_RELATIVE_CHANGE * values.iter().sum::<f64>();
            is_volatile && (is_count_or_money || zero_count as f64 >= MIN_ZERO_FRACTION * values.len() as f64)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generate_values(get_value: impl Fn(f64) -> f64) -> Vec<f64> {
        (0..70).map(|day| get_value(f64::from(day))).collect()
    }

    #[test]
    fn the_name_and_the_unit_decide_first() {
        let values = generate_values(|day| 50.0 + day.sin());
        for (name, unit) in [("Revenue", "£"), ("passengers", ""), ("Meter", "kWh")] {
            assert!(is_amount(name, unit, &values), "{name}");
        }
        for (name, unit) in [("Price", "£"), ("Sales", "%"), ("demand_mw", ""), ("Oslo", "°C"), ("y", "")] {
            assert!(!is_amount(name, unit, &values), "{name}");
        }
    }

    #[test]
    fn the_values_reveal_a_running_total_and_a_shop_with_closed_days() {
        assert!(!is_amount("Total sales", "", &generate_values(|day| 10.0 * day + day.sin())));
        assert!(is_amount("y", "", &generate_values(|day| if day % 7.0 == 6.0 { 0.0 } else { 50.5 })));
        assert!(!is_amount("y", "", &generate_values(|day| (60.0 + 5.0 * day.sin()).round())));
    }
}
