//! The effects of covariates, events and public holidays on the transformed series. Under a square root or a
//! logarithm they scale with the level.

use holdout_series::{Regressor, RegressorKind, UnusedReason};
use holdout_stats::{compute_quantile, dot, to_sorted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::estimate_profile;
use crate::cycles::Cycles;
use crate::numeric::{
    MIN_SCALE, compute_centred_means, compute_lag_correlation, compute_phase_medians, compute_present_mean,
    compute_variance_inflation, estimate_scale, replace_missing, subtract_values,
};
use crate::ridge::{NormalEquations, combine_columns};

/// The name of the flag that is set on every public holiday.
pub const POOLED_HOLIDAYS: &str = "Public holidays";
/// The least absolute t statistic of a regressor's main effect, and of any other term.
const MIN_T_STATISTICS: [f64; 2] = [2.0, 3.0];
/// The members get features of at most this many numeric covariates.
const MAX_FEATURE_COVARIATES: usize = 5;
/// The penalty that removes a term from the normal equations.
const EXCLUSION_PENALTY: f64 = 1e18;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Basis {
    Linear,
    /// In proportion to the difference from the quietest day of the week, as a day off is.
    Contrast,
    /// A change of slope at this value.
    Hinge(f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub name: String,
    pub is_flag: bool,
    basis: Basis,
    /// The value without an effect: one, or one for each phase of the long cycle.
    baseline: Vec<f64>,
    coefficient: f64,
    pub t_statistic: f64,
    /// The standard deviation of the regressor.
    pub scale: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    pub terms: Vec<Term>,
    pub unused: Vec<(String, UnusedReason)>,
    /// For each phase of the long cycle, the seasonal profile of the quietest day minus its own.
    contrasts: Vec<f64>,
}

pub fn is_public_holiday(regressors: &[Regressor], name: &str) -> bool {
    regressors
        .iter()
        .any(|regressor| regressor.name == name && regressor.kind == RegressorKind::PublicHoliday)
}

/// Returns the values of the regressor `name`, or of the pooled public holidays.
pub fn read_regressor(regressors: &[Regressor], name: &str) -> Option<Vec<f64>> {
    if let Some(regressor) = regressors.iter().find(|regressor| regressor.name == name) {
        return Some(regressor.values.to_vec());
    }
    let holidays = regressors.iter().filter(|regressor| regressor.kind == RegressorKind::PublicHoliday);
    let pooled = holidays.map(|holiday| holiday.values.to_vec());
    pooled
        .reduce(|pooled, holiday| pooled.iter().zip(holiday).map(|(a, b)| a.max(b)).collect())
        .filter(|_| name == POOLED_HOLIDAYS)
}

impl Term {
    pub fn get_baseline(&self, slot: usize) -> f64 {
        self.baseline[slot % self.baseline.len()]
    }
}

impl Regression {
    pub fn fit(values: &[f64], regressors: &[Regressor], cycles: Cycles) -> Self {
        if regressors.is_empty() {
            return Self::default();
        }
        let mut regression = Self { contrasts: compute_contrasts(values, cycles), ..Self::default() };
        let is_holiday = |name: &str| is_public_holiday(regressors, name);
        let has_holidays = regressors.iter().any(|regressor| regressor.kind == RegressorKind::PublicHoliday);
        let names = has_holidays
            .then_some(POOLED_HOLIDAYS)
            .into_iter()
            .chain(regressors.iter().map(|regressor| regressor.name))
            .collect_vec();

        let (mut terms, mut columns, mut thresholds) = (Vec::new(), Vec::new(), Vec::new());
        for &name in &names {
            let mut observed = read_regressor(regressors, name).unwrap_or_default();
            observed.truncate(values.len());
            observed
                .iter_mut()
                .zip(values)
                .filter(|pair| pair.1.is_nan())
                .for_each(|pair| *pair.0 = f64::NAN);
            let is_covariate = regressors
                .iter()
                .any(|regressor| regressor.name == name && regressor.kind == RegressorKind::Covariate);
            match list_terms(name, is_covariate, &observed, values, cycles) {
                Err(reason) => regression.unused.push((name.into(), reason)),
                Ok(candidates) => {
                    for term in candidates.into_iter().take(if is_holiday(name) { 1 } else { usize::MAX }) {
                        let column = observed.iter().zip(values).enumerate().map(|(slot, (&x, y))| {
                            if y.is_nan() { f64::NAN } else { regression.evaluate_basis(&term, slot, x) }
                        });
                        columns.push(remove_level_and_season(&column.collect_vec(), cycles));
                        thresholds.push(
                            MIN_T_STATISTICS[usize::from(term.basis != Basis::Linear || is_holiday(name))],
                        );
                        terms.push(term);
                    }
                }
            }
        }
        let is_present = values.iter().map(|value| !value.is_nan()).collect_vec();
        let estimates =
            select_terms(&columns, &remove_level_and_season(values, cycles), &is_present, &thresholds);
        let mut rejected = Vec::new();
        for (term, estimate) in terms.into_iter().zip(estimates) {
            match estimate {
                Ok((coefficient, t_statistic)) => {
                    regression.terms.push(Term { coefficient, t_statistic, ..term })
                }
                Err(reason) => rejected.push((term.name, reason)),
            }
        }
        let is_used = |name: &str| regression.terms.iter().any(|term| term.name == name);
        let unused = rejected
            .into_iter()
            .filter(|(name, _)| !is_used(name))
            .unique_by(|(name, _)| name.clone())
            .collect_vec();
        let uses_holidays = regression.terms.iter().any(|term| is_holiday(&term.name));
        regression.unused.extend(unused);
        regression.unused.retain(|(name, _)| !(is_holiday(name) || uses_holidays && name == POOLED_HOLIDAYS));
        regression
    }

    fn evaluate_basis(&self, term: &Term, slot: usize, value: f64) -> f64 {
        let baseline = term.get_baseline(slot);
        let value = replace_missing(value, baseline);
        match term.basis {
            Basis::Linear => (value - baseline) / term.scale,
            Basis::Contrast => (value - baseline) / term.scale * self.contrasts[slot % self.contrasts.len()],
            Basis::Hinge(knot) => (value - knot).max(0.0) / term.scale,
        }
    }

    /// Returns the effect at `slot` if the regressor `name` has `value`.
    pub fn compute_effect(&self, name: &str, slot: usize, value: f64) -> f64 {
        let terms = self.terms.iter().filter(|term| term.name == name);
        terms.map(|term| term.coefficient * self.evaluate_basis(term, slot, value)).sum()
    }

    /// Returns the joint effect of the selected terms on each of `slot_count` slots.
    pub fn compute_effects(
        &self,
        regressors: &[Regressor],
        slot_count: usize,
        is_selected: impl Fn(&Term) -> bool,
    ) -> Vec<f64> {
        let mut effects = vec![0.0; slot_count];
        for term in self.terms.iter().filter(|term| is_selected(term)) {
            let values = read_regressor(regressors, &term.name).unwrap_or_default();
            for (slot, (effect, value)) in effects.iter_mut().zip(values).enumerate() {
                *effect += term.coefficient * self.evaluate_basis(term, slot, value);
            }
        }
        effects
    }

    /// Returns the most significant numeric covariates, centred and with half the standard deviation of the series.
    pub fn scale_covariates(&self, regressors: &[Regressor]) -> Vec<Vec<f64>> {
        let numeric = self
            .terms
            .iter()
            .filter(|term| !term.is_flag)
            .sorted_by(|a, b| b.t_statistic.total_cmp(&a.t_statistic));
        let standardise = |term: &Term| {
            let values = read_regressor(regressors, &term.name)?;
            Some(
                values
                    .iter()
                    .map(|value| replace_missing(0.5 * (value - term.baseline[0]) / term.scale, 0.0))
                    .collect(),
            )
        };
        numeric.unique_by(|term| &term.name).take(MAX_FEATURE_COVARIATES).filter_map(standardise).collect()
    }
}

/// Returns the terms to try for a regressor, the main effect first.
fn list_terms(
    name: &str,
    is_covariate: bool,
    observed: &[f64],
    values: &[f64],
    cycles: Cycles,
) -> Result<Vec<Term>, UnusedReason> {
    let sorted = to_sorted(observed);
    if 2 * sorted.len() < values.iter().filter(|value| !value.is_nan()).count() {
        return Err(UnusedReason::Sparse);
    }
    let distinct_count = sorted.iter().dedup().count();
    if distinct_count < 2 {
        return Err(UnusedReason::Constant);
    }
    let (mean, range) = (compute_present_mean(sorted.iter().copied()), sorted[sorted.len() - 1] - sorted[0]);
    let scale =
        range * compute_present_mean(sorted.iter().map(|value| ((value - mean) / range).powi(2))).sqrt();
    let is_flag = !is_covariate || sorted.iter().all(|&value| value == 0.0 || value == 1.0);
    let baseline = match (is_flag, is_covariate) {
        (true, true) => {
            compute_phase_medians(observed, cycles.long).iter().map(|median| median.floor()).collect()
        }
        (true, false) => vec![0.0],
        _ => vec![mean],
    };
    let mut bases = vec![Basis::Linear];
    bases.extend((is_flag && cycles.long > 1).then_some(Basis::Contrast));
    if distinct_count > 20 {
        bases.extend(
            [0.3, 0.7]
                .into_iter()
                .filter_map(|probability| compute_quantile(&sorted, probability))
                .dedup()
                .map(Basis::Hinge),
        );
    }
    let create = |basis| Term {
        name: name.into(),
        is_flag,
        basis,
        baseline: baseline.clone(),
        coefficient: 0.0,
        t_statistic: 0.0,
        scale,
    };
    Ok(bases.into_iter().map(create).collect())
}

fn compute_contrasts(values: &[f64], cycles: Cycles) -> Vec<f64> {
    let profile = estimate_profile(values, cycles);
    let day = if cycles.is_subdaily() && cycles.long.is_multiple_of(cycles.short) { cycles.short } else { 1 };
    let list_day = |start: usize| profile.iter().cycle().skip(start).take(day);
    let start = (0..profile.len())
        .map(|start| list_day(start).sum::<f64>())
        .position_min_by(f64::total_cmp)
        .unwrap_or(0);
    let quietest = list_day(start).collect_vec();
    profile
        .iter()
        .enumerate()
        .map(|(phase, value)| quietest[(phase + profile.len() - start) % day] - value)
        .collect()
}

/// A high-pass filter, as a regression on levels would find an effect between any two trends. A missing value
/// becomes 0.
fn remove_level_and_season(values: &[f64], cycles: Cycles) -> Vec<f64> {
    let width = if cycles.is_subdaily() { cycles.long.max(24) } else { (3 * cycles.long).max(9) };
    let mut remainder = subtract_values(values, &compute_centred_means(values, width));
    for phase in 0..cycles.long {
        let mean = compute_present_mean(remainder.iter().copied().skip(phase).step_by(cycles.long));
        remainder
            .iter_mut()
            .skip(phase)
            .step_by(cycles.long)
            .for_each(|value| *value = replace_missing(*value - mean, 0.0));
    }
    remainder
}

/// Fits a Huber regression, and drops the weakest column until each has a t statistic of its threshold or more.
/// Returns each column's coefficient and absolute t statistic, or why it was dropped.
fn select_terms(
    columns: &[Vec<f64>],
    target: &[f64],
    is_present: &[bool],
    thresholds: &[f64],
) -> Vec<Result<(f64, f64), UnusedReason>> {
    let row_count = is_present.iter().filter(|&&is_present| is_present).count();
    let check_column = |(index, column): (usize, &Vec<f64>)| match dot(column, column) {
        _ if 3 * (index + 1) >= row_count => Err(UnusedReason::TooFewValues),
        ..MIN_SCALE => Err(UnusedReason::Redundant),
        _ => Ok((0.0, 0.0)),
    };
    let mut estimates = columns.iter().enumerate().map(check_column).collect_vec();
    let list_penalties = |estimates: &[Result<_, _>]| {
        estimates.iter().map(|estimate| if estimate.is_ok() { 0.0 } else { EXCLUSION_PENALTY }).collect_vec()
    };
    let mut equations = NormalEquations::new(columns, target, &vec![1.0; target.len()], 0..target.len());
    let (mut noise, mut correlation) = (0.0, 0.0);
    for _ in 0..4 {
        let residuals = subtract_values(
            target,
            &combine_columns(columns, &equations.solve(&list_penalties(&estimates)), target.len()),
        );
        let present =
            residuals.iter().zip(is_present).filter(|pair| *pair.1).map(|pair| *pair.0).collect_vec();
        let limit = 1.5 * estimate_scale(&present);
        let clipped = present.iter().map(|residual| residual.clamp(-2.0 * limit, 2.0 * limit)).collect_vec();
        (noise, correlation) = (
            (dot(&clipped, &clipped) / row_count as f64).max(MIN_SCALE.powi(2)),
            compute_lag_correlation(&clipped),
        );
        let weights = residuals.iter().map(|residual| (limit / residual.abs()).min(1.0)).collect_vec();
        equations = NormalEquations::new(columns, target, &weights, 0..target.len());
    }
    let inflations = columns
        .iter()
        .map(|column| compute_variance_inflation(correlation, compute_lag_correlation(column)))
        .collect_vec();
    loop {
        let penalties = list_penalties(&estimates);
        let (factor, coefficients) = (equations.factorise(&penalties), equations.solve(&penalties));
        for (index, estimate) in estimates.iter_mut().enumerate().filter(|(_, estimate)| estimate.is_ok()) {
            let std_error = (noise * inflations[index] * factor.compute_inverse_diagonal(index)).sqrt();
            *estimate = if factor.is_redundant(index) {
                Err(UnusedReason::Redundant)
            } else {
                Ok((coefficients[index], coefficients[index].abs() / std_error))
            };
        }
        let margins = estimates
            .iter()
            .zip(thresholds)
            .map(|(estimate, threshold)| estimate.map_or(f64::INFINITY, |(_, t)| t / threshold));
        match margins.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((weakest, ..1.0)) => estimates[weakest] = Err(UnusedReason::NoClearEffect),
            _ => return estimates,
        }
    }
}
