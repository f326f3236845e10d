//! Regressors that are known in advance. Their effects are estimated by regression with ARIMA errors, and
//! subtracted before the forecasting method is fitted.

use holdout_stats::Cholesky;
use serde::{Deserialize, Serialize};

use crate::arima::{Arima, Order};
use crate::error::Error;
use crate::imputation::interpolate_missing;
use crate::least_squares::compute_gram;
use crate::numeric::{
    TINY_VARIANCE, compute_differences, compute_magnitude, compute_mean, divide_values, dot, drop_missing,
    is_constant,
};
use crate::periods::find_significant_periods;

const MAX_REGRESSORS: usize = 100;
/// A regressor is kept if its absolute t statistic is at least this.
const MIN_T_STATISTIC: f64 = 2.0;

/// A named numeric column, aligned with the history in a fit and with the horizon in a forecast.
#[derive(Clone, Copy, Debug)]
pub struct Regressor<'a> {
    pub name: &'a str,
    pub kind: RegressorKind,
    pub values: &'a [f64],
}

/// A holiday or an event is 1 on its days, or the number of its days in a longer period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegressorKind {
    Covariate,
    /// One of a country's holidays.
    PublicHoliday,
    /// An event or a holiday that the user named.
    Event,
}

/// What one more unit of a column adds to the series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub name: String,
    pub estimate: f64,
    pub std_error: f64,
    /// The column's mean, at which the effect is zero.
    pub centre: f64,
}

/// Why a column went unused. It displays as the end of "… went unused because".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum UnusedReason {
    #[error("this method does not use other columns")]
    NotTaken,
    #[error("more than half of its values are missing")]
    Sparse,
    #[error("it is constant")]
    Constant,
    #[error("it adds nothing to the trend, the seasonal pattern and the other columns")]
    Redundant,
    #[error("the series is too short for this many columns")]
    TooFewValues,
    #[error("it has no clear effect")]
    NoClearEffect,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    pub effects: Vec<Effect>,
    pub unused: Vec<(String, UnusedReason)>,
}

/// A differenced and scaled regressor during the fit.
struct Candidate<'a> {
    name: &'a str,
    values: Vec<f64>,
    scale: f64,
    centre: f64,
}

impl Regression {
    pub fn from_ignored(regressors: &[Regressor]) -> Self {
        Self {
            effects: Vec::new(),
            unused: regressors.iter().map(|column| (column.name.into(), UnusedReason::NotTaken)).collect(),
        }
    }

    /// `y` may have missing values. Each regressor is as long as `y`.
    pub fn fit(y: &[f64], periods: &[usize], regressors: &[Regressor]) -> Result<Self, Error> {
        let mut regression = Self::default();
        if regressors.len() > MAX_REGRESSORS {
            return Err(Error::Setting("A forecast can use at most 100 columns that are known in advance."));
        }
        if regressors.is_empty() {
            return Ok(regression);
        }
        let unit = compute_magnitude(y);
        let filled = interpolate_missing(&divide_values(y, unit));
        let periods = find_significant_periods(&filled, periods);
        let mut target = compute_adjusted_differences(&filled, &periods);
        let degrees_of_freedom = drop_missing(y).len().saturating_sub(1 + periods.last().unwrap_or(&1));
        let mut columns = Vec::new();
        for regressor in regressors {
            match Candidate::new(regressor, y, &periods) {
                Ok(column) if 3 * (columns.len() + 1) < degrees_of_freedom => columns.push(column),
                other => regression
                    .unused
                    .push((regressor.name.into(), other.err().unwrap_or(UnusedReason::TooFewValues))),
            }
        }
        // Feasible generalised least squares: estimate the errors' autocorrelation, and whiten the target and the
        // regressors.
        let order = Order { regular: [2, 0, 1], ..Order::default() };
        if let Ok(errors) = Arima::fit(&solve_least_squares(&target, &columns).2, 1, order) {
            for values in columns.iter_mut().map(|column| &mut column.values).chain([&mut target]) {
                errors.to_arma().whiten_values(&values.clone(), 0.0, values);
            }
        }
        while !columns.is_empty() {
            let (factored, estimates, residuals) = solve_least_squares(&target, &columns);
            let noise = (dot(&residuals, &residuals) / (degrees_of_freedom - columns.len()) as f64)
                .max(TINY_VARIANCE);
            let std_error = |i| (noise * factored.compute_inverse_diagonal(i)).sqrt();
            let std_errors: Vec<f64> = (0..columns.len()).map(std_error).collect();
            let t_statistic =
                |i: usize| if factored.is_redundant(i) { -1.0 } else { estimates[i].abs() / std_errors[i] };
            let weakest =
                (0..columns.len()).min_by(|&a, &b| t_statistic(a).total_cmp(&t_statistic(b))).unwrap_or(0);
            if t_statistic(weakest) >= MIN_T_STATISTIC {
                let effect = |(i, column): (usize, &Candidate)| Effect {
                    name: column.name.into(),
                    estimate: estimates[i] * unit / column.scale,
                    std_error: std_errors[i] * unit / column.scale,
                    centre: column.centre,
                };
                regression.effects = columns.iter().enumerate().map(effect).collect();
                break;
            }
            let reason = if factored.is_redundant(weakest) {
                UnusedReason::Redundant
            } else {
                UnusedReason::NoClearEffect
            };
            regression.unused.push((columns.remove(weakest).name.into(), reason));
        }
        Ok(regression)
    }

    /// Returns the regressors' joint effect on each of `len` past rows. Missing regressor values are interpolated.
    pub fn compute_past_effects(&self, regressors: &[Regressor], len: usize) -> Result<Vec<f64>, Error> {
        self.sum_effects(regressors, len, |column| Ok(interpolate_missing(column.values)))
    }

    pub fn compute_future_effects(
        &self,
        regressors: &[Regressor],
        horizon: usize,
    ) -> Result<Vec<f64>, Error> {
        self.sum_effects(regressors, horizon, |column| {
            match (0..horizon).find(|&h| !column.values.get(h).is_some_and(|value| value.is_finite())) {
                Some(h) => Err(Error::RegressorUnknown { name: column.name.into(), step: h + 1 }),
                None => Ok(column.values.to_vec()),
            }
        })
    }

    fn sum_effects(
        &self,
        regressors: &[Regressor],
        len: usize,
        read: impl Fn(&Regressor) -> Result<Vec<f64>, Error>,
    ) -> Result<Vec<f64>, Error> {
        let mut sums = vec![0.0; len];
        for effect in &self.effects {
            let column = regressors.iter().find(|column| column.name == effect.name);
            let values = read(column.ok_or_else(|| Error::RegressorAbsent(effect.name.clone()))?)?;
            sums.iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += effect.estimate * (value - effect.centre));
        }
        Ok(sums)
    }
}

impl<'a> Candidate<'a> {
    fn new(regressor: &Regressor<'a>, y: &[f64], periods: &[usize]) -> Result<Self, UnusedReason> {
        // Where the series was interpolated the column is too, so that the two still match.
        let aligned: Vec<f64> =
            regressor.values.iter().zip(y).map(|(&x, y)| if y.is_nan() { f64::NAN } else { x }).collect();
        if 2 * drop_missing(&aligned).len() < drop_missing(y).len() {
            return Err(UnusedReason::Sparse);
        }
        let scale = compute_magnitude(&aligned);
        let filled = interpolate_missing(&divide_values(&aligned, scale));
        let values = compute_adjusted_differences(&filled, periods);
        match (is_constant(&filled), is_constant(&values)) {
            (true, _) => Err(UnusedReason::Constant),
            (_, true) => Err(UnusedReason::Redundant),
            _ => Ok(Self { name: regressor.name, values, scale, centre: compute_mean(&filled) * scale }),
        }
    }
}

/// Returns the differences minus their mean at each position of each season. Regression on levels would find
/// spurious effects between any two trends.
fn compute_adjusted_differences(values: &[f64], periods: &[usize]) -> Vec<f64> {
    let mut changes = compute_differences(values, 1);
    for &period in [1].iter().chain(periods) {
        for position in 0..period {
            let centre =
                compute_mean(&changes.iter().copied().skip(position).step_by(period).collect::<Vec<_>>());
            changes.iter_mut().skip(position).step_by(period).for_each(|change| *change -= centre);
        }
    }
    changes
}

/// Ordinary least squares: the factored Gram matrix, the estimates and the residuals.
fn solve_least_squares(target: &[f64], columns: &[Candidate]) -> (Cholesky, Vec<f64>, Vec<f64>) {
    let columns: Vec<&[f64]> = columns.iter().map(|column| &column.values[..]).collect();
    let factored = Cholesky::new(compute_gram(&columns));
    let estimates = factored.solve(&columns.iter().map(|column| dot(column, target)).collect::<Vec<_>>());
    let mut residuals = target.to_vec();
    for (column, estimate) in columns.iter().zip(&estimates) {
        residuals.iter_mut().zip(*column).for_each(|(residual, value)| *residual -= estimate * value);
    }
    (factored, estimates, residuals)
}
