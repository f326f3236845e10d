//! Builds Plotly line, scatter and bar traces.

use holdout_protocol::explore::downsample_indices;
use holdout_table::{DAY, Frequency, Timestamp};
use plotly::common::{DashType, Line, Marker, Mode};
use plotly::{Bar, Scatter};
use serde::Serialize;
use serde_json::Value;

use crate::labels::escape_label;

/// Traces store JSON values, because each (X, Y) type pair would add a monomorphised copy of plotly's code to the
/// binary.
pub(crate) fn build_scatter_trace<X: Serialize, Y: Serialize>(
    x: Vec<X>,
    y: Vec<Y>,
) -> Box<Scatter<Value, Value>> {
    Scatter::new(to_json_values(&x), to_json_values(&y))
}

pub(crate) fn build_bar_trace<X: Serialize, Y: Serialize>(x: Vec<X>, y: Vec<Y>) -> Box<Bar<Value, Value>> {
    Bar::new(to_json_values(&x), to_json_values(&y))
}

pub(crate) fn build_line_trace<X: Serialize>(
    name: &str,
    x: impl Fn(usize) -> X,
    y: &[f64],
    stroke: Stroke,
) -> Box<Scatter<Value, Value>> {
    let indices = downsample_indices(y);
    let dash = if stroke.is_dashed { DashType::Dot } else { DashType::Solid };
    let trace = build_scatter_trace(
        indices.iter().map(|&index| x(index)).collect(),
        indices.iter().map(|&index| y[index]).collect(),
    )
    .name(escape_label(name))
    .line(Line::new().color(stroke.colour).width(stroke.width).dash(dash));
    // A value between two missing values has no line segment, so it needs a marker.
    let is_absent = |index: usize| indices.get(index).is_none_or(|&row| y[row].is_nan());
    let is_isolated =
        |index: usize| !is_absent(index) && is_absent(index.wrapping_sub(1)) && is_absent(index + 1);
    if y.len() == 1 {
        trace.mode(Mode::Markers)
    } else if (0..indices.len()).any(is_isolated) {
        let sizes = (0..indices.len()).map(|index| if is_isolated(index) { 5 } else { 0 }).collect();
        trace.mode(Mode::LinesMarkers).marker(Marker::new().size_array(sizes).opacity(1.0))
    } else {
        trace.mode(Mode::Lines)
    }
}

/// Inserts a NaN between consecutive `times` that have a missing period between them.
pub(crate) fn insert_breaks(
    frequency: Frequency,
    times: &[Timestamp],
    values: &[f64],
) -> (Vec<Timestamp>, Vec<f64>) {
    let (step, max_step) = match frequency {
        Frequency::Numbered => (1, 1),
        // Weekends and holidays do not count as missing periods.
        Frequency::BusinessDaily => (DAY, 6 * DAY),
        _ => frequency.mean_seconds().map_or((0, i64::MAX), |step| (step, 3 * step / 2)),
    };
    let next_times = times.iter().skip(1).map(Some).chain([None]);
    let points = times.iter().zip(values).zip(next_times).flat_map(|((&time, &value), next)| {
        let has_gap = next.is_some_and(|next| next.0 - time.0 > max_step);
        [(time, value)].into_iter().chain(has_gap.then_some((Timestamp(time.0 + step), f64::NAN)))
    });
    points.unzip()
}

fn to_json_values<T: Serialize>(items: &[T]) -> Vec<Value> {
    items.iter().map(|item| serde_json::to_value(item).unwrap_or_default()).collect()
}

#[derive(Clone, Copy)]
pub(crate) struct Stroke {
    pub colour: &'static str,
    pub width: f64,
    pub is_dashed: bool,
}

impl Stroke {
    pub fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, is_dashed: false }
    }
}
