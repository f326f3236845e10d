//! Converts series to the network's input, and its output to quantiles.

use std::array::from_fn;

use crate::group::{Group, MAX_CONTEXT_LENGTH, Variate};
use crate::quantiles::{LEVELS, Quantiles};

pub const PATCH_SIZE: usize = 16;
/// A time, a value and an "is observed" flag for each step of a patch.
pub const PATCH_FEATURE_COUNT: usize = 3 * PATCH_SIZE;
/// The longest forecast of one pass through the network.
pub const MAX_STEP_COUNT: usize = 64 * PATCH_SIZE;
/// Added to the attention scores of a patch without any observed value.
const MASK_BIAS: f32 = -1e30;
const CONSTANT_SERIES_SCALE: f64 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub struct BatchShape {
    pub series_count: usize,
    pub group_size: usize,
    pub history_patch_count: usize,
    pub future_patch_count: usize,
}

impl BatchShape {
    /// The shape of a batch of only `group`.
    pub fn from_group(group: &Group) -> Self {
        let history_length = group.variates[0].history.len().clamp(1, MAX_CONTEXT_LENGTH);
        Self {
            series_count: group.variates.len(),
            group_size: group.variates.len(),
            history_patch_count: history_length.div_ceil(PATCH_SIZE),
            future_patch_count: group.step_count.clamp(1, MAX_STEP_COUNT).div_ceil(PATCH_SIZE),
        }
    }

    /// The tokens of one series: its patches and the separator.
    pub fn count_tokens(&self) -> usize {
        self.history_patch_count + 1 + self.future_patch_count
    }
}

/// Standardises a series, and compresses its outliers with the inverse hyperbolic sine.
pub struct Scaler {
    mean: f64,
    std_dev: f64,
}

impl Scaler {
    fn fit(history: &[f64]) -> Self {
        let observed = || history.iter().filter(|value| !value.is_nan());
        let Some(&first) = observed().next() else { return Self { mean: 0.0, std_dev: 1.0 } };
        let count = observed().count() as f64;
        // Summing differences keeps the standard deviation of a constant exactly 0.
        let mean = first + observed().map(|value| value - first).sum::<f64>() / count;
        let std_dev = (observed().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        Self { mean, std_dev: if std_dev == 0.0 { CONSTANT_SERIES_SCALE } else { std_dev } }
    }

    /// Converts the network's `outputs` for one series, which are indexed by patch, level and step.
    pub fn decode_quantiles(&self, outputs: &[f32], step_count: usize) -> Vec<Quantiles> {
        let steps = outputs.chunks(LEVELS.len() * PATCH_SIZE).flat_map(|patch| {
            let unscale = move |index: usize| f64::from(patch[index]).sinh() * self.std_dev + self.mean;
            (0..PATCH_SIZE).map(move |step| Quantiles(from_fn(|level| unscale(level * PATCH_SIZE + step))))
        });
        steps.take(step_count).collect()
    }
}

/// Appends the features of each of `variate`'s patches to `patches`, and a bias for each of its tokens to
/// `key_biases`. The history is padded at its start.
pub fn encode_variate(
    variate: &Variate,
    shape: BatchShape,
    patches: &mut Vec<f32>,
    key_biases: &mut Vec<f32>,
) -> Scaler {
    let history = &variate.history[variate.history.len().saturating_sub(MAX_CONTEXT_LENGTH)..];
    let scaler = Scaler::fit(history);
    let get_value = |time: isize| match usize::try_from(time) {
        Ok(step) => variate.future.get(step),
        Err(_) => history.len().checked_add_signed(time).map(|index| &history[index]),
    };
    for patch_index in -(shape.history_patch_count as isize)..shape.future_patch_count as isize {
        let times: [isize; PATCH_SIZE] = from_fn(|step| patch_index * PATCH_SIZE as isize + step as isize);
        let values = times.map(|time| get_value(time).filter(|value| !value.is_nan()));
        patches.extend(times.map(|time| time as f32 / MAX_CONTEXT_LENGTH as f32));
        patches.extend(
            values.map(|value| {
                value.map_or(0.0, |value| ((value - scaler.mean) / scaler.std_dev).asinh() as f32)
            }),
        );
        patches.extend(values.map(|value| f32::from(value.is_some())));
        if patch_index < 0 {
            key_biases.push(if values.iter().any(Option::is_some) { 0.0 } else { MASK_BIAS });
        }
    }
    key_biases.resize(key_biases.len() + 1 + shape.future_patch_count, 0.0);
    scaler
}
