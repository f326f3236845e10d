//! Numbers that are too large to compute with.

use holdout_spec::{Diagnostic, JsonPath};

use super::Dataset;

/// Tests of squared errors take fourth powers, and `f64` overflows at 1e308.
const MAX_MAGNITUDE: f64 = 1e50;

#[inline(never)]
pub fn has_extremes(values: &[f64]) -> bool {
    // Without an early exit it is vectorised.
    values.iter().fold(false, |found, value| found | (value.abs() > MAX_MAGNITUDE))
}

fn find_first_extreme(values: &[f64]) -> Option<usize> {
    has_extremes(values).then(|| values.iter().position(|value| value.abs() > MAX_MAGNITUDE))?
}

impl Dataset {
    pub(super) fn check_extremes(&self, target: &str) -> Result<(), Diagnostic> {
        let metadata = &self.metadata;
        let create_error = |field: &str, name: &str, location: String| {
            Err(JsonPath::from_dotted(field).to_diagnostic(format!(
                "\"{name}\" is too large to compute with {location}: the limit is {MAX_MAGNITUDE:e}. If \
                 the number stands for a missing value, add it to the missing-value codes. Otherwise, \
                 rescale the column."
            )))
        };
        let period_columns =
            self.regressors.iter().map(|covariate| ("features", covariate.name.as_str(), &covariate.values));
        for (field, name, values) in
            [("target.column", target, &self.values)].into_iter().chain(period_columns)
        {
            if let Some(period) = find_first_extreme(values) {
                return create_error(
                    field,
                    name,
                    format!("in {}", metadata.frequency.format_label(metadata.calendar()[period])),
                );
            }
        }
        let row_columns = metadata
            .features
            .iter()
            .zip(&self.features)
            .map(|(name, storage)| ("features", &**name, &**storage));
        for (field, name, values) in
            [("target.column", target, &*metadata.target)].into_iter().chain(row_columns)
        {
            if let Some(row) = find_first_extreme(values) {
                return create_error(field, name, format!("at {}", metadata.format_row_label(row)));
            }
        }
        Ok(())
    }
}
