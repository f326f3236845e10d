//! Seasonal adjustment of a series, and its inverse for forecasts.

use serde::{Deserialize, Serialize};

use crate::limits::MAX_PERIOD;
use crate::numeric::{
    TINY_VARIANCE, compute_differences, compute_mean, compute_variance, is_all_positive, remove_trend,
    subtract_values,
};
use crate::path::ModelRun;

/// The weight of a cycle relative to the next one.
const CYCLE_DECAY: f64 = 0.8;
/// The approximate effective number of cycles per seasonal term, with those weights or STL's, for any series
/// length.
const EFFECTIVE_CYCLES: f64 = 9.0;
/// A partial second cycle needs this many values, and this normal score for the correlation with the first.
const MIN_OVERLAP: usize = 5;
const MIN_REPETITION_SCORE: f64 = 2.3;

/// The centred mean over one period, for the values from `period / 2` to as far from the end.
fn compute_moving_average(y: &[f64], period: usize) -> Vec<f64> {
    let mut sum: f64 = y[..period - 1].iter().sum();
    let slide = |(first, last): (&f64, &f64)| {
        let window_sum = sum + last;
        sum = window_sum - first;
        window_sum / period as f64
    };
    let means: Vec<f64> = y.iter().zip(&y[period - 1..]).map(slide).collect();
    if period % 2 == 1 { means } else { means.windows(2).map(compute_mean).collect() }
}

/// The trend and one season for each of `periods`, by MSTL (Bandara, Hyndman and Bergmeir, 2021).
/// None unless there are periods and all are seen twice.
pub fn decompose_mstl(y: &[f64], periods: &[usize], robust: bool) -> Option<(Vec<f64>, Vec<Vec<f64>>)> {
    periods.first()?;
    let mut settings = stlrs::params();
    if robust {
        settings.robust(true).inner_loops(2).outer_loops(3);
    }
    // Detrend first: with STL's few iterations, a steep trend would leave a sawtooth in the seasons.
    let level = remove_trend(y);
    let (seasons, trend, _) =
        stlrs::Mstl::params().stl_params(settings).fit(&level, periods).ok()?.into_parts();
    Some((subtract_values(y, &subtract_values(&level, &trend)), seasons))
}

/// Returns the fraction of the detrended variance that the season explains.
pub fn compute_seasonal_strength(y: &[f64], period: usize) -> f64 {
    let Some((trend, seasons)) = decompose_mstl(y, &[period], false) else { return 0.0 };
    let detrended = subtract_values(y, &trend);
    1.0 - (compute_variance(&subtract_values(&detrended, &seasons[0])) + TINY_VARIANCE)
        / (compute_variance(&detrended) + TINY_VARIANCE)
}

/// Seasonal terms for the first values of a series. Beyond them, each season repeats its last cycle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Season {
    cycles: Vec<(usize, Vec<f64>)>,
    multiplicative: bool,
    is_stl: bool,
    /// The factor applied to forecast errors, because the terms absorb in-sample noise and carry it into the
    /// forecast.
    deviation_factor: f64,
}

impl Season {
    pub fn list_periods(&self) -> Vec<usize> {
        self.cycles.iter().map(|(period, _)| *period).collect()
    }

    /// Fits the mean ratio to, or difference from, a moving average. `y` must hold two periods.
    pub fn fit_classical(y: &[f64], period: usize, multiplicative: bool) -> Self {
        let means = group_detrended_by_position(y, period, multiplicative)
            .iter()
            .map(|values| compute_mean(values))
            .collect();
        Self::from_uncentred_terms(means, multiplicative, y.len() as f64 / period as f64)
    }

    /// As [`Self::fit_classical`], but later cycles get more weight, and the terms are shrunk by the fraction of
    /// their variance that is noise (after Miller and Williams, 2003). None if all of it is noise.
    /// If `y` is too short to estimate the noise, the classical terms are used if `is_significant` returns true.
    pub fn fit_shrunk(
        y: &[f64],
        period: usize,
        multiplicative: bool,
        is_significant: impl FnOnce() -> bool,
    ) -> Option<Self> {
        let by_position = group_detrended_by_position(y, period, multiplicative);
        let recent_mean = |values: &Vec<f64>| {
            let (sum, weight) = values
                .iter()
                .fold((0.0, 0.0), |(s, w), value| (s * CYCLE_DECAY + value, w * CYCLE_DECAY + 1.0));
            sum / weight
        };
        let means: Vec<f64> = by_position.iter().map(recent_mean).collect();
        let cycles = by_position.iter().map(Vec::len).sum::<usize>() as f64 / period as f64;
        if cycles <= 1.0 {
            // No position was observed twice, so the noise variance cannot be estimated.
            return is_significant().then(|| Self::fit_classical(y, period, multiplicative));
        }
        let noise =
            compute_mean(&by_position.iter().map(|values| compute_variance(values)).collect::<Vec<_>>())
                / (cycles - 1.0);
        let term_variance = compute_variance(&means) * period as f64 / (period - 1) as f64;
        let (retained_fraction, centre) =
            (1.0 - (noise + TINY_VARIANCE) / term_variance, compute_mean(&means));
        let terms = means.iter().map(|term| centre + retained_fraction * (term - centre)).collect();
        (retained_fraction > 0.0).then(|| {
            Self::from_uncentred_terms(
                terms,
                multiplicative,
                (cycles + 1.0).min(EFFECTIVE_CYCLES) / retained_fraction,
            )
        })
    }

    /// Fits a season to more than one cycle but fewer than two, if `assumes_season` or the changes in the second cycle repeat those in the
    /// first. The trend is the mean change over a cycle.
    pub fn fit_partial_second_cycle(y: &[f64], period: usize, assumes_season: bool) -> Option<Self> {
        let overlap =
            y.len().checked_sub(period).filter(|overlap| (MIN_OVERLAP..period).contains(overlap))?;
        let multiplicative = is_all_positive(y);
        let values: Vec<f64> =
            y.iter().map(|&value| if multiplicative { value.ln() } else { value }).collect();
        let growth = compute_differences(&values, period);
        // Without a season, the two variances have the same expected value.
        let repeated_variance = compute_variance(&compute_differences(&growth, 1));
        let own_variance: f64 = [&values[..overlap], &values[period..]]
            .map(|cycle| compute_variance(&compute_differences(cycle, 1)))
            .iter()
            .sum();
        // Fisher's z of the correlation between the cycles' changes. Differencing about halves the sample size.
        let score = 0.5
            * (2.0 * own_variance / (repeated_variance + TINY_VARIANCE) - 1.0).ln()
            * ((overlap - 3) as f64 / 1.5).sqrt();
        let slope = compute_mean(&growth) / period as f64;
        let compute_term = |phase: usize| {
            let detrended: Vec<f64> =
                (phase..y.len()).step_by(period).map(|t| values[t] - slope * t as f64).collect();
            let term = compute_mean(&detrended) - values[0];
            if multiplicative { term.exp() } else { term }
        };
        (assumes_season || score > MIN_REPETITION_SCORE).then(|| {
            Self::from_uncentred_terms(
                (0..period).map(compute_term).collect(),
                multiplicative,
                y.len() as f64 / period as f64,
            )
        })
    }

    fn from_uncentred_terms(mut terms: Vec<f64>, multiplicative: bool, cycles: f64) -> Self {
        let centre = compute_mean(&terms);
        terms.iter_mut().for_each(|term| *term = remove_component(*term, centre, multiplicative));
        Self {
            cycles: vec![(terms.len(), terms)],
            multiplicative,
            is_stl: false,
            deviation_factor: compute_deviation_factor(cycles),
        }
    }

    pub fn fit_stl(y: &[f64], periods: &[usize]) -> Option<Self> {
        let (trend, mut seasons) = decompose_mstl(y, periods, false)?;
        let remainder = compute_variance(
            &seasons.iter().fold(subtract_values(y, &trend), |rest, season| subtract_values(&rest, season)),
        );
        let mut effective_cycles = EFFECTIVE_CYCLES;
        for (&period, terms) in periods.iter().zip(&mut seasons) {
            let cycles = (y.len() as f64 / period as f64).min(EFFECTIVE_CYCLES);
            let retained_fraction = if period > MAX_PERIOD {
                smooth_terms(terms, period, remainder / (cycles - 1.0))
            } else {
                1.0
            };
            effective_cycles = effective_cycles.min(cycles / retained_fraction);
        }
        let cycles = periods.iter().copied().zip(seasons).collect();
        Some(Self {
            cycles,
            multiplicative: false,
            is_stl: true,
            deviation_factor: compute_deviation_factor(effective_cycles),
        })
    }

    pub fn get_term(&self, t: usize) -> f64 {
        let term = |(period, terms): &(usize, Vec<f64>)| match t.checked_sub(terms.len()) {
            None => terms[t],
            Some(beyond) => terms[terms.len() - period + beyond % period],
        };
        self.cycles.iter().map(term).sum()
    }

    pub fn remove_from(&self, y: &[f64]) -> Vec<f64> {
        y.iter()
            .enumerate()
            .map(|(t, y)| remove_component(*y, self.get_term(t), self.multiplicative))
            .collect()
    }

    pub fn apply_term(&self, t: usize, value: f64) -> f64 {
        if self.multiplicative { value * self.get_term(t) } else { value + self.get_term(t) }
    }

    pub fn invert_run(&self, run: &mut ModelRun) {
        for (t, value) in run.fitted.iter_mut().chain(&mut run.future).enumerate() {
            *value = self.apply_term(t, *value);
        }
        for (t, scale) in (run.fitted.len()..).zip(&mut run.scales) {
            *scale *= self.deviation_factor * if self.multiplicative { self.get_term(t) } else { 1.0 };
        }
    }

    pub fn format_name(&self, inner: &str) -> String {
        if self.is_stl { format!("STL + {inner}") } else { format!("{inner}, seasonally adjusted") }
    }
}

/// Returns the error inflation for a mean of k = `cycles` values: its residuals have (k − 1) / k of the variance,
/// and its prediction error (k + 1) / k.
pub fn compute_deviation_factor(cycles: f64) -> f64 {
    ((cycles + 1.0) / (cycles - 1.0)).sqrt()
}

fn remove_component(value: f64, component: f64, multiplicative: bool) -> f64 {
    if multiplicative { value / component } else { value - component }
}

fn group_detrended_by_position(y: &[f64], period: usize, multiplicative: bool) -> Vec<Vec<f64>> {
    let mut by_position = vec![Vec::new(); period];
    for (t, trend) in (period / 2..).zip(compute_moving_average(y, period)) {
        by_position[t % period].push(remove_component(y[t], trend, multiplicative));
    }
    by_position
}

/// Each term of a long season is estimated from few cycles, so it has the variance `noise`. Shrinks `terms` toward
/// their neighbours by that fraction, except peaks well above the noise. Returns the retained fraction.
fn smooth_terms(terms: &mut [f64], period: usize, noise: f64) -> f64 {
    let half_width = period / 24;
    let wrapped =
        [&terms[period - half_width..period], terms, &terms[terms.len() - period..][..half_width]].concat();
    let details = subtract_values(terms, &compute_moving_average(&wrapped, 2 * half_width + 1));
    let retained_fraction = (1.0 - noise / (compute_variance(&details) + TINY_VARIANCE)).max(0.0);
    for (term, detail) in terms.iter_mut().zip(details) {
        *term -= detail * (1.0 - retained_fraction).min(9.0 * noise / (detail * detail + TINY_VARIANCE));
    }
    retained_fraction.max(1.0 / (2 * half_width + 1) as f64)
}
