//! Forward fill of missing feature values in a series, unless the recipe imputes them.

use std::borrow::Cow;

use holdout_spec::Step;

use super::Dataset;

/// The missing values of one feature that can be forward-filled.
pub struct CarriedValues {
    pub feature: usize,
    /// `(row, value)` pairs. The rows of skipped periods follow those of the origins.
    pub cells: Vec<(usize, f64)>,
}

/// `values` with each NaN replaced by the latest value before it.
pub fn carry_forward(values: &[f64]) -> Vec<f64> {
    let carry = |latest: &mut f64, &value: &f64| {
        *latest = if value.is_nan() { *latest } else { value };
        Some(*latest)
    };
    values.iter().scan(f64::NAN, carry).collect()
}

impl Dataset {
    /// The forward-filled features that `recipe` does not impute.
    pub fn list_carried(&self, recipe: &[Step]) -> impl Iterator<Item = &CarriedValues> {
        self.carried
            .iter()
            .filter(|carried| !recipe.iter().any(|step| step.imputes(&self.names[carried.feature])))
    }

    /// The dataset as `recipe` receives it: forward-filled wherever `recipe` does not impute.
    pub fn prepare_for_recipe(&self, recipe: &[Step]) -> Cow<'_, Self> {
        let mut dataset = Cow::Borrowed(self);
        for CarriedValues { feature, cells } in self.list_carried(recipe) {
            let Self { features, skipped, has_missing: has_gaps, carried, .. } = dataset.to_mut();
            let values = features[*feature].to_mut();
            for &(row, value) in cells {
                match row.checked_sub(values.len()) {
                    None => values[row] = value,
                    Some(index) => skipped.features[*feature][index] = value,
                }
            }
            has_gaps[*feature] = holdout_stats::has_missing(values);
            *carried = Default::default();
        }
        dataset
    }
}
