//! The yearly pattern. A day's value comes from the same time of the other years only, so that its errors on the
//! training window are like those of a forecast.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::DailySeries;
use crate::dates::DAYS_PER_YEAR;
use crate::numeric::{
    MIN_SCALE, compute_centred_means, compute_present_mean, compute_running_medians, compute_weighted_mean,
    estimate_scale, find_median, replace_missing, subtract_values,
};

const YEAR: usize = 365;
/// The weight of a year relative to the next nearer one.
const YEAR_DECAY: f64 = 0.85;
/// For each band, the standard deviation of its Gaussian kernel in days, and the prior of its shrinkage factor.
const BANDS: [(f64, f64); 3] = [(20.0, 0.6), (6.0, 0.4), (1.5, 0.2)];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnnualPattern {
    pub bands: Vec<Band>,
    pub volatility: Band,
}

/// The variation of the detrended series between two degrees of smoothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    values: DailySeries,
    /// The fraction of the other years' value that recurs.
    pub shrinkage: f64,
}

impl AnnualPattern {
    /// Returns `None` for a history of less than a year.
    pub fn fit(daily: &DailySeries) -> Option<Self> {
        if daily.values.len() < YEAR {
            return None;
        }
        let create_band = |values: Vec<f64>| Band {
            values: DailySeries { first_day: daily.first_day, values },
            shrinkage: 1.0,
        };
        let detrended = subtract_values(&daily.values, &estimate_trend(&daily.values));
        let medians = compute_running_medians(&detrended, 14);
        let noise = subtract_values(&detrended, &medians);
        let limit = 4.0 * estimate_scale(&noise);
        // Weekly data has a value for one day in seven. Its peaks are the pattern, so they are not clipped.
        let is_sparse = 2 * noise.iter().filter(|value| value.is_nan()).count() > noise.len();
        let mut remainder = if is_sparse {
            detrended
        } else {
            medians
                .iter()
                .zip(&noise)
                .map(|(median, noise)| median + noise.clamp(-limit, limit))
                .collect_vec()
        };
        let mut bands = Vec::new();
        for (width, prior) in BANDS {
            let mut band =
                create_band(smooth_gaussian(&remainder, if is_sparse { width.max(3.0) } else { width }));
            remainder = subtract_values(&remainder, &band.values.values);
            band.shrinkage = band.estimate_shrinkage(width, prior);
            bands.push(band);
        }
        let changes = subtract_values(&daily.values[7..], &daily.values);
        let sizes = smooth_gaussian(
            &[&[f64::NAN; 4][..], &changes.iter().map(|change| change.abs()).collect_vec()].concat(),
            7.0,
        );
        let typical = find_median(sizes.iter().copied()) + MIN_SCALE;
        let volatility = create_band(sizes.iter().map(|size| (size / typical + 0.1).ln()).collect());
        Some(Self { bands, volatility })
    }
}

impl Band {
    /// Returns a robust mean over the other years, in which nearer years weigh more. It is 0 without any.
    pub fn estimate_value(&self, day: i64) -> f64 {
        let first_offset = ((self.values.first_day - day) as f64 / DAYS_PER_YEAR).floor() as i64;
        let offsets = first_offset..=first_offset + 1 + (self.values.values.len() / YEAR) as i64;
        let get_pair = |offset: i64| {
            let value = self.values.get_value(day + (offset as f64 * DAYS_PER_YEAR).round() as i64);
            (value, YEAR_DECAY.powi(offset.abs() as i32))
        };
        let pairs =
            offsets.filter(|&offset| offset != 0).map(get_pair).filter(|pair| !pair.0.is_nan()).collect_vec();
        // A zero breaks the tie of an even count, so that of two years a one-off episode is the outlier.
        let values = || pairs.iter().map(|pair| pair.0).chain(pairs.len().is_multiple_of(2).then_some(0.0));
        let median = find_median(values());
        let limit = 2.0 * find_median(values().map(|value| (value - median).abs()));
        let clipped =
            pairs.iter().map(|&(value, weight)| (value.max(median - limit).min(median + limit), weight));
        replace_missing(compute_weighted_mean(clipped), 0.0)
    }

    /// Regresses the band's changes on those of the other years, over lags that suit the kernel `width`.
    fn estimate_shrinkage(&self, width: f64, prior: f64) -> f64 {
        let (lag, values) = ((1.5 * width) as usize + 1, &self.values.values);
        let estimates =
            (self.values.first_day..).take(values.len()).map(|day| self.estimate_value(day)).collect_vec();
        let pairs = (lag..values.len())
            .filter(|&index| estimates[index] != 0.0 && estimates[index - lag] != 0.0)
            .map(|index| (estimates[index] - estimates[index - lag], values[index] - values[index - lag]))
            .filter(|pair| !pair.1.is_nan())
            .collect_vec();
        let mut slope = prior;
        for _ in 0..4 {
            let residuals = pairs.iter().map(|(x, y)| y - slope * x).collect_vec();
            let scale = compute_present_mean(residuals.iter().map(|residual| residual.abs())).max(MIN_SCALE);
            // With a normal prior on the slope, and one independent pair in a few kernel widths.
            let precision = scale * 4.0 * width / (0.4 * 0.4);
            let (mut squares, mut products) = (precision, precision * prior);
            for ((x, y), residual) in pairs.iter().zip(residuals) {
                let weight = 1.0 / residual.abs().max(0.5 * scale);
                (squares, products) = (squares + weight * x * x, products + weight * x * y);
            }
            slope = products / squares;
        }
        // In a single year, the pattern cannot be told from the trend.
        slope.clamp(0.0, 1.1) * (0.4 + pairs.len() as f64 / 200.0).min(1.0)
    }
}

/// Returns the centred yearly mean, extended to either end by the median change over a year there.
fn estimate_trend(values: &[f64]) -> Vec<f64> {
    let mut trend = compute_centred_means(values, YEAR);
    let changes = subtract_values(&values[YEAR - 1..], values);
    let estimate_slope = |changes: &[f64]| {
        replace_missing(find_median(changes.iter().copied()), 0.0) / YEAR as f64
            * (changes.len() as f64 / 30.0).min(1.0)
    };
    let (half, count) = (YEAR / 2, changes.len().min(YEAR / 2));
    let slopes = [&changes[..count], &changes[changes.len() - count..]].map(estimate_slope);
    for distance in 1..=half {
        trend[half - distance] -= slopes[0] * distance as f64;
        trend[values.len() - 1 - half + distance] += slopes[1] * distance as f64;
    }
    trend
}

/// Returns local means with a Gaussian kernel of standard deviation `width`, or NaN where no value is near.
fn smooth_gaussian(values: &[f64], width: f64) -> Vec<f64> {
    let radius = (2.5 * width).ceil() as usize;
    let kernel = (0..=2 * radius)
        .map(|index| (-0.5 * ((index as f64 - radius as f64) / width).powi(2)).exp())
        .collect_vec();
    let pad = |get_value: fn(f64) -> f64| {
        let padding = || std::iter::repeat_n(0.0, radius);
        padding().chain(values.iter().map(|&value| get_value(value))).chain(padding()).collect_vec()
    };
    let (terms, presences) =
        (pad(|value| replace_missing(value, 0.0)), pad(|value| f64::from(!value.is_nan())));
    let windows = terms.windows(kernel.len()).zip(presences.windows(kernel.len()));
    windows
        .map(|(terms, presences)| holdout_stats::dot(terms, &kernel) / holdout_stats::dot(presences, &kernel))
        .collect()
}
