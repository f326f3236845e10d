//! A scenario: future values that the user sets for a promotion, a price or an event.

use holdout_spec::{BaseForecast, DateRange, FutureValue, Results};
use itertools::Itertools;

use super::AutoForecastOptions;

impl AutoForecastOptions {
    /// The options of the base forecast, which has no scenario and the same `horizon`.
    pub fn without_scenario(&self, horizon: usize) -> Self {
        Self { future: Vec::new(), horizon: Some(horizon), ..self.clone() }
    }

    /// Lists the columns and events whose future values are set.
    pub fn list_scenario_columns(&self) -> Vec<String> {
        self.future.iter().map(|entry| entry.column.clone()).unique().collect()
    }

    /// Returns the value that the scenario gives `column` in `period`, if it gives one.
    pub fn get_future_value(&self, column: &str, period: &DateRange) -> Option<f64> {
        let mut entries = self.future.iter().filter(|entry| entry.column == column);
        entries.rfind(|entry| entry.dates.is_empty() || entry.dates.contains(period)).map(|entry| entry.value)
    }

    /// Sets `column` to `value` in `period`, or in every future period if that is `None`.
    pub fn set_future_value(&mut self, column: &str, period: Option<DateRange>, value: f64) {
        match &period {
            None => self.clear_future_values(column),
            Some(period) => self
                .future
                .retain(|entry| entry.column != column || entry.dates != std::slice::from_ref(period)),
        }
        self.future.push(FutureValue { column: column.into(), value, dates: Vec::from_iter(period) });
    }

    pub fn clear_future_values(&mut self, column: &str) {
        self.future.retain(|entry| entry.column != column);
    }

    /// Adds the forecast of `base`, which was made [`without_scenario`](Self::without_scenario), to `results`.
    pub fn attach_base_forecast(&self, results: &mut Results, base: &Results) {
        let step_count = results.forecast.len();
        if let Some(future) = results.future_forecast.as_mut().filter(|_| base.forecast.len() == step_count) {
            future.base = Some(BaseForecast {
                values: base.forecast.iter().map(|step| step.prediction.value).collect(),
                total: base.future_forecast.as_ref().and_then(|base| Some(base.total.as_ref()?.value)),
                columns: self.list_scenario_columns(),
            });
        }
    }
}
