use holdout_auto::{AutoForecaster, AutoSettings, ForecastRequest, Series};
use holdout_series::{Forecast, Regressor, RegressorKind};
use jiff::civil::{Date, date};
use jiff::{Span, ToSpan};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// The probabilities of the 95% and 80% intervals.
pub const PROBABILITIES: [f64; 4] = [0.025, 0.1, 0.9, 0.975];
pub const WEEKDAY_FACTORS: [f64; 7] = [0.8, 0.85, 0.9, 0.95, 1.2, 1.6, 0.7];

/// Standard normal variates, by the Box-Muller transform.
pub fn generate_noise(seed: u64, count: usize) -> Vec<f64> {
    let mut generator = Pcg64::seed_from_u64(seed);
    let draw = |_| {
        (-2.0 * (1.0 - generator.random::<f64>()).ln()).sqrt()
            * (std::f64::consts::TAU * generator.random::<f64>()).cos()
    };
    (0..count).map(draw).collect()
}

pub fn get_weekday(date: Date) -> usize {
    date.weekday().to_monday_zero_offset() as usize
}

/// A series whose last `horizon` values are held out.
#[derive(Clone, Debug)]
pub struct Case {
    pub dates: Vec<Date>,
    pub timestamps: Vec<i64>,
    pub values: Vec<f64>,
    pub regressors: Vec<(&'static str, RegressorKind, Vec<f64>)>,
    pub periods: Vec<usize>,
    pub horizon: usize,
    pub is_percentage: bool,
    pub ignores_outliers: bool,
}

impl Case {
    /// Starts on Monday 1 January 2024. `generate` maps an index, its date and a standard normal variate to a value.
    pub fn new(
        step: Span,
        periods: &[usize],
        length: usize,
        horizon: usize,
        generate: impl Fn(usize, Date, f64) -> f64,
    ) -> Self {
        let times: Vec<_> = date(2024, 1, 1).at(0, 0, 0, 0).series(step).take(length + horizon).collect();
        let noise = generate_noise(length as u64, times.len());
        Self {
            dates: times.iter().map(|time| time.date()).collect(),
            timestamps: times
                .iter()
                .map(|time| time.duration_since(date(1970, 1, 1).into()).as_secs())
                .collect(),
            values: times
                .iter()
                .zip(noise)
                .enumerate()
                .map(|(index, (time, noise))| generate(index, time.date(), noise))
                .collect(),
            regressors: Vec::new(),
            periods: periods.to_vec(),
            horizon,
            is_percentage: false,
            ignores_outliers: true,
        }
    }

    pub fn new_daily(length: usize, generate: impl Fn(usize, Date, f64) -> f64) -> Self {
        Self::new(1.day(), &[7, 365], length, 28, generate)
    }

    pub fn new_monthly(length: usize, generate: impl Fn(usize, Date, f64) -> f64) -> Self {
        Self::new(1.month(), &[12], length, 12, generate)
    }

    pub fn count_history(&self) -> usize {
        self.values.len() - self.horizon
    }

    pub fn to_series(&self, length: usize) -> Series<'_> {
        let regressors =
            self.regressors.iter().map(|(name, kind, values)| Regressor { name, kind: *kind, values });
        Series {
            values: &self.values[..length],
            timestamps: Some(&self.timestamps),
            regressors: regressors.collect(),
        }
    }

    pub fn fit_history(&self, length: usize) -> Result<AutoForecaster, holdout_series::Error> {
        let Self { horizon, is_percentage, ignores_outliers, .. } = *self;
        AutoForecaster::fit(
            &self.to_series(length),
            AutoSettings {
                periods: &self.periods,
                horizon,
                has_given_periods: false,
                is_percentage,
                ignores_outliers,
            },
        )
    }

    pub fn create_request(&self, origin: usize) -> ForecastRequest<'static> {
        ForecastRequest { origin, step_count: self.horizon, probabilities: &PROBABILITIES }
    }

    pub fn run_forecast(&self) -> Forecast {
        let length = self.count_history();
        let fit = self.fit_history(length).unwrap();
        fit.forecast(&self.to_series(length), &[self.create_request(length - 1)]).unwrap().remove(0)
    }

    /// Asserts that each step is within the relative `tolerance` of `get_expected(index, date)`.
    pub fn assert_forecast(&self, tolerance: f64, get_expected: impl Fn(usize, Date) -> f64) {
        for (index, step) in (self.count_history()..).zip(self.run_forecast().steps) {
            let (date, actual) = (self.dates[index], step.value);
            let expected = get_expected(index, date);
            assert!(
                (actual - expected).abs() <= tolerance * expected.abs(),
                "{date}: {actual}, expected {expected}"
            );
        }
    }
}
