//! A tuned parameter as an axis.

use holdout_spec::{Dimension, Domain};
use itertools::Itertools;
use plotly::layout::{Axis, AxisType};
use serde::Serialize;
use serde_json::{Value, json};

use crate::labels::escape_label;
use crate::numbers::format_setting;

/// Configures `axis` for `dimension` and returns it with the coordinates of `values`.
pub fn configure_parameter_axis<'a>(
    axis: Axis,
    dimension: &Dimension,
    values: impl Iterator<Item = &'a Value>,
) -> (Axis, Vec<f64>) {
    match &dimension.domain {
        Domain::Values(listed) if !listed.iter().all(Value::is_number) => {
            // A kept candidate may have a value that is no longer listed.
            let values = values.collect_vec();
            let listed = listed.iter().chain(values.iter().copied()).unique().collect_vec();
            let position_of =
                |value: &Value| listed.iter().position(|&other| other == value).unwrap_or(0) as f64;
            let axis = axis
                .tick_values((0..listed.len()).map(|index| index as f64).collect())
                .tick_text(listed.iter().map(|value| escape_label(&format_setting(value))).collect());
            (
                axis.range(vec![-0.5, listed.len() as f64 - 0.5]),
                values.iter().copied().map(position_of).collect(),
            )
        }
        domain => {
            let positions = values.map(|value| value.as_f64().unwrap_or(f64::NAN)).collect_vec();
            let (low, high) = positions.iter().copied().minmax().into_option().unwrap_or_default();
            let axis = match domain {
                Domain::Range { log: true, .. } if low > 0.0 => configure_log_axis(axis, low, high),
                Domain::Values(_) if low > 0.0 && high >= 30.0 * low => configure_log_axis(axis, low, high),
                Domain::Range { is_integer: true, .. } if high - low <= 10.0 => axis.dtick(1.0),
                _ => axis,
            };
            (axis, positions)
        }
    }
}

/// Makes `axis` logarithmic with explicit ticks, because Plotly's default labels 0.02 as 2.
fn configure_log_axis(axis: Axis, low: f64, high: f64) -> Axis {
    let multiples: &[f64] = if high > 300.0 * low { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let powers =
        (low.log10().floor() as i32..=high.log10().ceil() as i32).map(|exponent| 10_f64.powi(exponent));
    let ticks = powers
        .step_by(if high > 1e6 * low { 2 } else { 1 })
        .cartesian_product(multiples)
        .map(|(power, multiple)| power * multiple)
        .chain((high < 3.0 * low).then_some(low));
    axis.type_(AxisType::Log).tick_values(ticks.collect()).tick_format(if low < 1e-4 { "~e" } else { "~g" })
}

/// A trace as raw JSON, for attributes that the plotly crate does not support.
#[derive(Clone, Serialize)]
pub struct RawTrace(pub Value);

impl plotly::Trace for RawTrace {
    fn to_json(&self) -> String {
        self.0.to_string()
    }
}

/// Returns the JSON of a narrow colour bar.
pub fn build_colour_bar(title: &str) -> Value {
    json!({"title": {"text": escape_label(title), "side": "right"}, "thickness": 10, "outlinewidth": 0})
}
