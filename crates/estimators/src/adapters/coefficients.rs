//! Coefficient tables and penalty paths of linear and logistic fits.

use holdout_models::Columns;
use holdout_models::linear::{LinearFit, Penalty};
use holdout_spec::{Coefficient, Linear, PenaltyPath};
use holdout_stats::{
    Moments, compute_mean, compute_normal_cdf, compute_student_cdf, compute_student_quantile, dot, sum,
};
use indexmap::IndexMap;
use itertools::Itertools;

/// The 97.5% quantile of the standard normal distribution.
const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
const PATH_STEP_COUNT: i32 = 24;
const MAX_PATH_TERMS: usize = 200;

pub type Coefficients = IndexMap<String, Coefficient>;

/// A two-sided test of a coefficient against zero, with its 95% interval.
pub struct WaldTest {
    /// Of Student's t. `None` selects the normal distribution.
    degrees_of_freedom: Option<usize>,
    critical_value: f64,
}

impl WaldTest {
    pub fn new(degrees_of_freedom: Option<usize>) -> Self {
        let quantile = degrees_of_freedom.and_then(|degrees| compute_student_quantile(0.975, degrees));
        Self { degrees_of_freedom, critical_value: quantile.unwrap_or(NORMAL_QUANTILE) }
    }

    pub fn test_estimate(
        &self,
        estimate: f64,
        std_error: Option<f64>,
        feature_std_dev: Option<f64>,
    ) -> Coefficient {
        let std_error = std_error.filter(|error| error.is_finite());
        let statistic = std_error.map(|error| estimate / error).filter(|statistic| statistic.is_finite());
        let tail = statistic.and_then(|statistic| match self.degrees_of_freedom {
            Some(degrees) => compute_student_cdf(-statistic.abs(), degrees),
            None => Some(compute_normal_cdf(-statistic.abs())),
        });
        let half_width = std_error.map(|error| self.critical_value * error);
        let interval = half_width.map(|half_width| [estimate - half_width, estimate + half_width]);
        Coefficient {
            estimate,
            std_error,
            statistic,
            p_value: tail.map(|tail| 2.0 * tail),
            interval,
            feature_std_dev,
        }
    }
}

pub fn to_penalty(params: &Linear) -> Penalty {
    Penalty { strength: params.penalty, mixture: params.mixture }
}

/// The errors of forecasts `horizon` periods ahead overlap by `horizon - 1` periods. Bartlett weights decay with the
/// lag, so the truncation lag is twice that.
pub fn count_newey_west_lags(horizon: usize) -> usize {
    2 * (horizon - 1)
}

/// Replaces the standard errors of `fit` with Newey-West errors if `horizon > 1`.
pub fn adjust_for_overlap(fit: &LinearFit, columns: &Columns, target: &[f64], horizon: usize) -> LinearFit {
    if horizon > 1 {
        fit.with_newey_west(columns, target, count_newey_west_lags(horizon))
    } else {
        fit.clone()
    }
}

pub fn build_coefficients(fit: &LinearFit, names: &[impl AsRef<str>], moments: &[Moments]) -> Coefficients {
    let errors = fit.errors.as_ref();
    let test = WaldTest::new(errors.map(|errors| errors.degrees_of_freedom).filter(|&degrees| degrees > 0));
    let intercept = test.test_estimate(fit.intercept, errors.map(|errors| errors.intercept), None);
    let slopes = names.iter().map(AsRef::as_ref).enumerate().map(|(index, name)| {
        let std_error = errors.and_then(|errors| errors.slopes[index]);
        let slope = test.test_estimate(fit.slopes[index], std_error, Some(moments[index].compute_std_dev()));
        (name.to_owned() + if name == "intercept" { " (the feature)" } else { "" }, slope)
    });
    [("intercept".to_owned(), intercept)].into_iter().chain(slopes).collect()
}

/// Computes standardised coefficients from the penalty at which every slope is zero down to at most that of
/// `params`. `targets` holds the target, or an indicator of each class. `None` without an L1 penalty.
pub fn compute_penalty_path(
    params: &Linear,
    columns: &Columns,
    targets: &[&[f64]],
    fit_penalties: impl FnOnce(&[Penalty]) -> Option<Vec<Coefficients>>,
) -> Option<PenaltyPath> {
    if params.penalty * params.mixture <= 0.0 {
        return None;
    }
    let compute_entry_penalty = |(column, target): (&&[f64], &&[f64])| {
        let scale =
            if params.standardize { Moments::from_values(column).compute_population_std_dev() } else { 1.0 };
        (dot(column, target) - compute_mean(column) * sum(target)).abs()
            / target.len() as f64
            / scale
            / params.mixture
    };
    let entry_penalties = columns.iter().cartesian_product(targets).map(compute_entry_penalty);
    let max_penalty = entry_penalties.filter(|penalty| penalty.is_finite()).fold(0.0, f64::max);
    let min_penalty = Some((max_penalty / 200.0).min(params.penalty)).filter(|&penalty| penalty > 0.0)?;
    let penalties = (0..=PATH_STEP_COUNT)
        .map(|step| {
            max_penalty * (min_penalty / max_penalty).powf(f64::from(step) / f64::from(PATH_STEP_COUNT))
        })
        .collect_vec();
    let fits = fit_penalties(
        &penalties.iter().map(|&strength| Penalty { strength, mixture: params.mixture }).collect_vec(),
    )?;
    let trace_term = |(name, coefficient): (&String, &Coefficient)| {
        let std_dev = coefficient.feature_std_dev?;
        Some((name.clone(), fits.iter().map(|fit| fit[name].estimate * std_dev).collect_vec()))
    };
    let find_entry_step = |(_, slopes): &(String, Vec<f64>)| slopes.iter().position(|&slope| slope != 0.0);
    let terms = fits[0].iter().filter_map(trace_term).filter(|term| find_entry_step(term).is_some());
    Some(PenaltyPath {
        penalties,
        terms: terms.sorted_by_key(find_entry_step).take(MAX_PATH_TERMS).collect(),
    })
}
