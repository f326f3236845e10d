//! Residuals, the decomposition and anomalies of a series model's fit on the whole history.

use std::ops::Range;

use holdout_auto::{FitSummary, POOLED_HOLIDAYS};
use holdout_features::KnownCovariate;
use holdout_series::UnusedReason;
use holdout_series::diagnostics::{
    Outlier, compute_autocorrelation, decompose_series, find_incomplete_last_period, find_level_shifts,
    find_outliers, run_ljung_box_test,
};
use holdout_spec::{
    Anomaly, Effect, RegressorInfo, RegressorKind, ResidualChecks, Season, SeriesDiagnostics,
};
use itertools::Itertools;

use super::history::SlottedHistory;
use crate::views::SeriesView;

/// Only the largest anomalies are listed.
const MAX_OUTLIERS: usize = 3;
const MAX_SHIFTS: usize = 2;
/// The first values have too little history to be tested, and hardly affect the forecast.
const MIN_OUTLIER_INDEX: usize = 2;
/// In a smooth series, such as a price index, a statistical outlier can be too small to matter.
const MIN_RELATIVE_DEVIATION: f64 = 0.03;

pub fn build_diagnostics(
    series: &SeriesView,
    history: &SlottedHistory,
    summary: FitSummary,
    seasons: &[usize],
) -> SeriesDiagnostics {
    let plotted = history.slots.get_slot(series.get_plotted_periods().start)..history.values.len();
    let values = &history.values[plotted.clone()];
    let gather = |by_slot: &[f64]| {
        series
            .get_plotted_periods()
            .map(|row| by_slot[history.slots.get_slot(row) - plotted.start])
            .collect_vec()
    };
    // The summary covers the training window, which may start before or after the plotted slots.
    let window_start = history.values.len() - summary.adjusted_values.len();
    let align = |by_window_slot: &[f64], before_window: &dyn Fn(usize) -> f64| {
        let get_value = |slot: usize| {
            slot.checked_sub(window_start).map_or_else(|| before_window(slot), |index| by_window_slot[index])
        };
        plotted.clone().map(get_value).collect_vec()
    };
    let residuals = align(&summary.residuals, &|_| f64::NAN);
    let adjusted = align(&summary.adjusted_values, &|slot| history.values[slot]);
    let get_date = |index: &usize| series.get_date(history.slots.find_row(window_start + index));
    let mut diagnostics = SeriesDiagnostics {
        ignored: summary.ignored_slots.iter().map(get_date).collect(),
        effects: (summary.effects.iter())
            .map(|effect| Effect {
                name: effect.name.clone(),
                estimate: effect.estimate,
                std_error: effect.std_error,
            })
            .collect(),
        unused: list_unused_regressors(series, &summary),
        regressors: describe_regressors(series, &summary),
        residual_checks: check_residuals(&residuals, seasons),
        residuals: gather(&residuals)
            .into_iter()
            .map(|residual| residual.is_finite().then_some(residual))
            .collect(),
        findings: find_anomalies(series, history, plotted.clone(), &adjusted, seasons),
        members: summary.member_names,
        ..SeriesDiagnostics::default()
    };
    if let Some(parts) = decompose_series(values, seasons) {
        diagnostics.trend = gather(&parts.trend);
        diagnostics.seasons = parts
            .seasons
            .into_iter()
            .map(|season| Season { period: season.period, values: gather(&season.values) })
            .collect();
        diagnostics.multiplicative = parts.multiplicative;
    }
    diagnostics
}

/// Lists the unused regressors with the reason. Public holidays share one entry, which appears if none is used.
fn list_unused_regressors(series: &SeriesView, summary: &FitSummary) -> Vec<(String, String)> {
    let holidays =
        series.known_covariates().iter().filter(|covariate| covariate.kind == RegressorKind::PublicHoliday);
    let holidays = holidays.map(|holiday| &holiday.name).collect_vec();
    let (unused_holidays, others): (Vec<_>, Vec<_>) =
        summary.unused_regressors.iter().partition(|(name, _)| holidays.contains(&name));
    let has_no_past_date = |name: &str| {
        series.known_covariates().iter().any(|covariate| {
            let past = &covariate.values[..series.values().len()];
            covariate.name == name
                && covariate.kind == RegressorKind::Event
                && past.iter().all(|&count| count == 0.0)
        })
    };
    let describe = |(name, reason): &(String, UnusedReason)| match has_no_past_date(name) {
        true => (name.clone(), "it has no past date from which to estimate its effect".to_owned()),
        false => (name.clone(), reason.to_string()),
    };
    let mut unused = others.into_iter().map(describe).collect_vec();
    if !holidays.is_empty() && unused_holidays.len() == holidays.len() {
        let reason = match unused_holidays[0].1 {
            reason @ UnusedReason::NotTaken => reason.to_string(),
            _ => "they have no clear effect".to_owned(),
        };
        unused.push((POOLED_HOLIDAYS.to_owned(), reason));
    }
    unused
}

/// Describes each regressor, and the pooled public holidays if they have an effect.
fn describe_regressors(series: &SeriesView, summary: &FitSummary) -> Vec<RegressorInfo> {
    let describe = |covariate: &KnownCovariate| {
        let (past, future) = covariate.values.split_at(series.values().len());
        let is_flag = past.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
        RegressorInfo { name: covariate.name.clone(), kind: covariate.kind, is_flag, future: future.to_vec() }
    };
    let mut regressors = series.known_covariates().iter().map(describe).collect_vec();
    let holidays =
        regressors.iter().filter(|regressor| regressor.kind == RegressorKind::PublicHoliday).cloned();
    let pooled = holidays.reduce(|pooled, holiday| RegressorInfo {
        name: POOLED_HOLIDAYS.into(),
        future: pooled
            .future
            .iter()
            .zip(holiday.future)
            .map(|(pooled, holiday)| pooled.max(holiday))
            .collect(),
        ..pooled
    });
    regressors.extend(pooled.filter(|_| summary.effects.iter().any(|effect| effect.name == POOLED_HOLIDAYS)));
    regressors
}

/// Over two seasons or ten lags, and at most a fifth of the values, as Hyndman and Athanasopoulos advise.
fn check_residuals(residuals: &[f64], seasons: &[usize]) -> Option<ResidualChecks> {
    let lags = seasons.first().map_or(10, |season| (2 * season).clamp(10, 104)).min(residuals.len() / 5);
    let test = run_ljung_box_test(residuals, Some(lags).filter(|&lags| lags > 0)?, 0)?;
    let correlations = compute_autocorrelation(residuals, lags)?;
    Some(ResidualChecks {
        autocorrelation: correlations.values,
        bound: correlations.bound,
        ljung_box: test.p_value,
    })
}

/// `adjusted` is without the effects of covariates, so that a promotion or a holiday is not an outlier.
fn find_anomalies(
    series: &SeriesView,
    history: &SlottedHistory,
    plotted: Range<usize>,
    adjusted: &[f64],
    seasons: &[usize],
) -> Vec<Anomaly> {
    let values = &history.values[plotted.clone()];
    let time = |index: usize| series.get_date(history.slots.find_row(plotted.start + index));
    let describe = |outlier: Outlier| {
        (
            time(outlier.index),
            values[outlier.index],
            outlier.expected + values[outlier.index] - adjusted[outlier.index],
        )
    };

    let last = find_incomplete_last_period(adjusted, seasons);
    let others = find_outliers(adjusted, seasons)
        .into_iter()
        .filter(|outlier| last.is_none_or(|last| last.index != outlier.index));
    let distance = |outlier: &Outlier| (adjusted[outlier.index] - outlier.expected).abs();
    let others = others.filter(|outlier| {
        outlier.index >= MIN_OUTLIER_INDEX
            && distance(outlier) > MIN_RELATIVE_DEVIATION * outlier.expected.abs()
    });
    let largest = others.k_largest_by(MAX_OUTLIERS, |a, b| distance(a).total_cmp(&distance(b)));
    let shifts = find_level_shifts(adjusted, seasons).into_iter();
    let shifts = shifts.k_largest_by(MAX_SHIFTS, |a, b| a.change.abs().total_cmp(&b.change.abs()));
    (last.into_iter().map(describe).map(|(time, value, expected)| Anomaly::Incomplete {
        time,
        value,
        expected,
    }))
    .chain(shifts.map(|shift| Anomaly::LevelShift { time: time(shift.index), change: shift.change }))
    .chain(largest.map(describe).map(|(time, value, expected)| Anomaly::Outlier { time, value, expected }))
    .collect()
}
