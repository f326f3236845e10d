//! The learned members, for dated series with a weekly or finer step: a base forecast, and its corrections by a linear
//! model and by boosted trees. They forecast each step directly, on a transformed and adjusted series.

mod errors;
mod features;
mod filter;
mod intervals;
mod linear;
mod members;
mod profiles;
mod sampling;
mod summary;
mod transform;
mod trees;

use holdout_series::{Error, Estimate, FittedSeries, Forecast, Method};
use holdout_stats::sum;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::features::{Query, Signals};
use self::filter::FilteredSeries;
use self::intervals::IntervalModel;
use self::members::Members;
use self::profiles::ProfileModel;
use self::sampling::Sampler;
use self::transform::Transform;
use crate::adjustment::{Adjustment, Components};
use crate::cycles::Cycles;
use crate::numeric::subtract_values;
use crate::series::{ForecastRequest, Series};

/// The classical members are fitted only if they get at least this weight at the horizon.
const MIN_CLASSICAL_WEIGHT: f64 = 0.15;
/// A total is the sum of the steps' means, and not of their medians, if the two differ by this fraction.
const MIN_TOTAL_BIAS: f64 = 0.03;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnedModel {
    cycles: Cycles,
    transform: Transform,
    adjustment: Adjustment,
    profiles: ProfileModel,
    members: Members,
    intervals: IntervalModel,
    /// The classical members, fitted to the adjusted series.
    classical: Option<FittedSeries>,
    /// The number of slots from which training queries were drawn.
    training_length: usize,
}

/// A series on the scale of the members.
struct PreparedSeries {
    components: Components,
    /// The transformed values minus the components.
    targets: Vec<f64>,
    filtered: FilteredSeries,
}

impl PreparedSeries {
    fn new(series: &Series, transform: &Transform, adjustment: &Adjustment, cycles: Cycles) -> Self {
        let components =
            adjustment.compute_components(series.timestamps.unwrap_or_default(), &series.regressors);
        let targets = subtract_values(&transform.apply_to_all(series.values), &components.total);
        Self { filtered: FilteredSeries::new(&targets, cycles.long), components, targets }
    }
}

/// The classical members count for more on a short history, and at steps that are far for its length.
fn compute_classical_weight(training_length: usize, step: usize) -> f64 {
    let length = training_length as f64;
    (75.0 / length).min(0.5).max(1.5 * step as f64 / length).min(0.9)
}

impl LearnedModel {
    /// Returns `None` if the series has too few values to train on.
    pub fn fit(series: &Series, cycles: Cycles, horizon: usize) -> Option<Self> {
        let timestamps = series.timestamps?;
        let transform = Transform::fit(series.values, cycles);
        let adjustment =
            Adjustment::fit(&transform.apply_to_all(series.values), timestamps, &series.regressors, cycles);
        let prepared = PreparedSeries::new(series, &transform, &adjustment, cycles);
        let sampler = Sampler::new(&prepared.targets, cycles, horizon)?;
        let profiles = ProfileModel::fit(&prepared.filtered, timestamps, cycles, sampler.first_origin);
        let signals = Signals::new(&prepared, timestamps, &profiles, cycles);
        let members = Members::fit(&signals, &sampler)?;
        let intervals = IntervalModel::fit(&signals, &sampler, &members, &transform)?;
        let training_length = sampler.count_slots();
        let classical = (compute_classical_weight(training_length, horizon) >= MIN_CLASSICAL_WEIGHT)
            .then(|| {
                Method::Auto
                    .fit(&transform.invert_all(&prepared.targets), &[cycles.short, cycles.long], &[])
                    .ok()
            })
            .flatten();
        Some(Self { cycles, transform, adjustment, profiles, members, intervals, classical, training_length })
    }

    pub fn forecast(&self, series: &Series, requests: &[ForecastRequest]) -> Result<Vec<Forecast>, Error> {
        let prepared = PreparedSeries::new(series, &self.transform, &self.adjustment, self.cycles);
        let signals =
            Signals::new(&prepared, series.timestamps.ok_or(Error::NotLater)?, &self.profiles, self.cycles);
        let list_queries = |request: &ForecastRequest| {
            // Missing values at the end count toward the step.
            let origin = series.values[..=request.origin]
                .iter()
                .rposition(|value| !value.is_nan())
                .unwrap_or(0)
                .max(2);
            let next = request.origin + 1;
            (next..next + request.step_count).map(move |target| Query { origin, target })
        };
        let queries = requests.iter().flat_map(list_queries).collect_vec();
        let mut points = queries.iter().zip(self.members.predict(&signals, &queries, None));
        let adjusted_values =
            self.classical.as_ref().map(|_| self.transform.invert_all(&prepared.targets)).unwrap_or_default();
        let adjusted = Series { values: &adjusted_values, ..Series::default() };
        let mut row = Vec::new();
        let forecast_request = |request: &ForecastRequest| {
            let classical = self.classical.as_ref().and_then(|fit| {
                adjusted.forecast_with(fit, &ForecastRequest { probabilities: &[], ..*request }).ok()
            });
            let steps =
                points.by_ref().take(request.step_count).enumerate().map(|(step, (&query, point))| {
                    let weight = compute_classical_weight(self.training_length, query.get_step());
                    let classical = classical
                        .as_ref()
                        .map_or(point.value, |forecast| self.transform.apply(forecast.steps[step].value));
                    let centre = point.value
                        + weight * (classical - point.value)
                        + signals.get_adjustment(query.target);
                    (centre, self.intervals.predict_scale(&signals, query, point, &mut row))
                });
            self.build_forecast(&steps.collect_vec(), request.probabilities)
        };
        requests.iter().map(forecast_request).collect()
    }

    /// `steps` are the centre and the error scale of each step, on the transformed series.
    fn build_forecast(&self, steps: &[(f64, f64)], probabilities: &[f64]) -> Result<Forecast, Error> {
        let (transform, errors) = (&self.transform, &self.intervals.step_errors);
        let offsets = probabilities.iter().map(|&probability| errors.get_quantile(probability)).collect_vec();
        let estimate_step = |&(centre, scale): &(f64, f64)| Estimate {
            value: transform.invert(centre),
            quantiles: offsets.iter().map(|offset| transform.invert(centre + scale * offset)).collect(),
        };
        let estimates = steps.iter().map(estimate_step).collect_vec();

        let scales =
            steps.iter().map(|&(centre, scale)| scale * transform.compute_slope(centre)).collect_vec();
        let medians = estimates.iter().map(|estimate| estimate.value).collect_vec();
        let bias = self.intervals.mean_error * transform.get_unit();
        let means = medians.iter().zip(&scales).map(|(median, scale)| median + bias * scale).collect_vec();
        let median_sum = sum(&medians);
        let is_biased = (sum(&means) - median_sum).abs()
            > MIN_TOTAL_BIAS * holdout_stats::sum_absolute(&medians).max(transform.get_unit());
        let value = if is_biased { sum(&means) } else { median_sum };

        let total_scale = self.intervals.compute_total_scale(&scales) * transform.get_unit();
        let quantiles = probabilities
            .iter()
            .map(|&probability| value + total_scale * self.intervals.total_errors.get_quantile(probability));
        let mut forecast = Forecast {
            steps: estimates,
            total: Estimate { value, quantiles: quantiles.collect() },
            means: is_biased.then_some(means),
        };
        let is_finite = forecast
            .steps
            .iter_mut()
            .chain([&mut forecast.total])
            .all(|estimate| estimate.iter_mut().all(|number| number.is_finite()));
        if is_finite { Ok(forecast) } else { Err(Error::Unstable("The automatic forecast".into())) }
    }

    pub fn list_periods(&self) -> Vec<usize> {
        let year = self.cycles.year.filter(|_| self.adjustment.annual.is_some());
        [self.cycles.short, self.cycles.long].into_iter().chain(year).filter(|&period| period > 1).collect()
    }
}
