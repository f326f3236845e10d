//! A time series, truncated at a forecast origin.

use std::ops::Range;

use holdout_dataset::Rows;
use holdout_features::{Dataset, KnownCovariate, SeasonSlots};
use holdout_spec::{Aggregate, Date, Levels};
use holdout_table::{Frequency, Timestamp};

/// Some forecast origins and the target's history up to the last of them. Covariates that are known in advance are
/// the only values beyond it.
pub struct SeriesView<'a> {
    dataset: &'a Dataset,
    /// The period of each row.
    pub origins: Vec<usize>,
    period_count: usize,
}

impl<'a> SeriesView<'a> {
    /// The history reaches the last of `rows` or `origin_row`, whichever is later. `None` for tabular data.
    pub(super) fn new(dataset: &'a Dataset, rows: &Rows, origin_row: Option<usize>) -> Option<Self> {
        if dataset.metadata.is_tabular() {
            return None;
        }
        let origins = rows.select_values(&dataset.origins).into_owned();
        let last_origin = origins.iter().copied().chain(origin_row.map(|row| dataset.origins[row])).max();
        Some(Self { dataset, origins, period_count: last_origin.map_or(0, |origin| origin + 1) })
    }

    /// Includes every observation, so it must not reach a fit or a prediction.
    pub fn from_all_periods(dataset: &'a Dataset) -> Option<Self> {
        Self::new(dataset, &(0..0).into(), Some(dataset.metadata.target.len()))
    }

    /// The target's column in each period of the history, multiplied but not aggregated.
    pub fn values(&self) -> &'a [f64] {
        &self.dataset.values[..self.period_count]
    }

    /// Returns, for each row, the target as it was known `lag` periods before the origin.
    pub fn get_target_lag(&self, lag: usize) -> Vec<f64> {
        self.origins.iter().map(|origin| self.dataset.metadata.series()[origin - lag]).collect()
    }

    pub fn known_covariates(&self) -> &'a [KnownCovariate] {
        &self.dataset.regressors
    }

    /// Returns the values of a column that the model's parameters name, and whether they are categories. They reach
    /// beyond the history only if `is_known`.
    pub fn get_covariate(&self, name: &str, is_known: bool) -> Option<(&'a [f64], bool)> {
        let column = self.dataset.covariates.iter().find(|column| column.name == name)?;
        let end = if is_known { column.values.len() } else { self.period_count };
        Some((&column.values[..end], column.is_categorical))
    }

    pub fn season_slots(&self) -> &'a SeasonSlots {
        &self.dataset.season_slots
    }

    /// The seasonal periods. `None` if they have to be inferred from the values.
    pub fn seasons(&self) -> Option<&'a [usize]> {
        self.dataset.metadata.seasons()
    }

    /// Whether the user gave [`Self::seasons`].
    pub fn has_given_seasons(&self) -> bool {
        self.dataset.has_given_seasons
    }

    /// Returns the local time of every period, past and future. `None` if the rows have no dates.
    pub fn get_timestamps(&self) -> Option<&'a [Timestamp]> {
        let metadata = &self.dataset.metadata;
        (metadata.frequency != Frequency::Numbered).then(|| metadata.calendar())
    }

    pub fn levels(&self) -> &'a Levels {
        &self.dataset.levels
    }

    pub fn horizon(&self) -> usize {
        self.dataset.metadata.horizon
    }

    pub fn aggregate(&self) -> Aggregate {
        self.dataset.aggregate
    }

    /// The factor by which [`Self::values`] differ from the file's.
    pub fn multiplier(&self) -> f64 {
        self.dataset.multiplier
    }

    /// Whether the values are percentages, as the file has them.
    pub fn is_percentage(&self) -> bool {
        let unit = self.dataset.metadata.time_index().and_then(|index| index.unit.as_deref());
        unit == Some("%") && self.multiplier() == 1.0
    }

    /// Whether `origin` is the last observed period.
    pub fn is_final_origin(&self, origin: usize) -> bool {
        origin + 1 == self.dataset.metadata.series().len()
    }

    /// Returns how many steps a multi-step model forecasts from `origin`.
    pub fn count_steps(&self, origin: usize) -> usize {
        match self.is_final_origin(origin) {
            true => self.dataset.metadata.calendar().len() - (origin + 1),
            false => self.horizon(),
        }
    }

    pub fn get_date(&self, period: usize) -> Date {
        self.dataset.metadata.get_date(period)
    }

    /// Returns the periods that the results plot as the history.
    pub fn get_plotted_periods(&self) -> Range<usize> {
        self.dataset.metadata.get_history_range()
    }
}
