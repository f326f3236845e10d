//! The history and the covariates of a series, indexed by seasonal slot.

use holdout_auto::Series;
use holdout_evaluation::ForecastPath;
use holdout_features::{KnownCovariate, SeasonSlots, carry_forward};
use holdout_series::{Forecast, Regressor};
use holdout_spec::RegressorKind;

use crate::views::SeriesView;

pub struct SlottedHistory<'a> {
    pub slots: SeasonSlots,
    pub values: Vec<f64>,
    /// A missing value of a covariate takes the one before it.
    pub regressors: Vec<(&'a KnownCovariate, Vec<f64>)>,
    /// The local time of every slot, past and future, in seconds since 1970. `None` if the rows have no dates.
    pub timestamps: Option<Vec<i64>>,
}

impl<'a> SlottedHistory<'a> {
    /// With `includes_holidays`, each holiday is an empty slot. Otherwise each row is a slot.
    pub fn new(series: &SeriesView<'a>, includes_holidays: bool) -> Self {
        let slots = if includes_holidays { series.season_slots().clone() } else { SeasonSlots::default() };
        let covariates = series.known_covariates().iter();
        let regressors = covariates
            .map(|covariate| (covariate, carry_forward(&slots.scatter(&covariate.values))))
            .collect();
        let timestamps =
            series.get_timestamps().map(|times| slots.get_times(times).iter().map(|time| time.0).collect());
        Self { values: slots.scatter(series.values()), regressors, timestamps, slots }
    }

    /// Returns the series from `first_period`.
    pub fn get_window(&self, first_period: usize) -> Series<'_> {
        let regressors = self.regressors.iter().map(|(covariate, values)| {
            let kind = match covariate.kind {
                RegressorKind::Covariate => holdout_series::RegressorKind::Covariate,
                RegressorKind::PublicHoliday => holdout_series::RegressorKind::PublicHoliday,
                RegressorKind::Event => holdout_series::RegressorKind::Event,
            };
            Regressor { name: &covariate.name, kind, values }
        });
        let series = Series {
            values: &self.values,
            timestamps: self.timestamps.as_deref(),
            regressors: regressors.collect(),
        };
        series.skip_slots(self.slots.get_slot(first_period))
    }

    /// Returns, for each of the `step_count` periods after `origin`, its index among the slots after `origin`.
    pub fn list_step_offsets(&self, origin: usize, step_count: usize) -> Vec<usize> {
        let next = self.slots.get_slot(origin) + 1;
        (1..=step_count).map(|step| self.slots.get_slot(origin + step).saturating_sub(next)).collect()
    }
}

/// Keeps the steps of `forecast` at `offsets`. The others are holidays without a row.
pub fn select_steps(forecast: Forecast, offsets: &[usize]) -> ForecastPath {
    let mut steps = Vec::new();
    for &offset in offsets {
        steps.extend([forecast.steps[offset].value, forecast.get_mean(offset)]);
        steps.extend(&forecast.steps[offset].quantiles);
    }
    let holiday_sum = (0..forecast.steps.len()).map(|offset| forecast.get_mean(offset)).sum::<f64>()
        - offsets.iter().map(|&offset| forecast.get_mean(offset)).sum::<f64>();
    let total = [forecast.total.value; 2].into_iter().chain(forecast.total.quantiles);
    ForecastPath { steps, total: total.map(|number| number - holiday_sum).collect() }
}
