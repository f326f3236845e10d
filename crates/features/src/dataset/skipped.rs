use std::borrow::Cow;

use super::Dataset;

/// The periods that are not origins because their target is missing or not yet known. Sequence models still read
/// them.
#[derive(Clone, Default)]
pub struct SkippedPeriods {
    pub periods: Vec<usize>,
    /// One value of each feature for each period.
    pub features: Vec<Vec<f64>>,
}

impl SkippedPeriods {
    /// The periods from `first` to the last of the ascending `origins` that are not origins. `features` is left
    /// empty.
    pub fn from_origins(first: usize, origins: &[usize]) -> Self {
        let periods = first..origins.last().copied().unwrap_or(0);
        Self {
            periods: periods.filter(|period| origins.binary_search(period).is_err()).collect(),
            features: Vec::new(),
        }
    }
}

impl Dataset {
    /// With a row for each skipped period, after all the others.
    pub fn with_skipped_periods(&self) -> Cow<'_, Self> {
        if self.skipped.periods.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut dataset = self.clone();
        dataset.origins.extend(&self.skipped.periods);
        for (index, skipped_values) in self.skipped.features.iter().enumerate() {
            dataset.features[index].to_mut().extend(skipped_values);
            dataset.has_missing[index] |= skipped_values.iter().any(|value| value.is_nan());
        }
        Cow::Owned(dataset)
    }
}
