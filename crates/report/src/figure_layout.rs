//! The parts of a figure's layout that depend on its size: labels at the ends of its lines, and wrapped axis titles.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Figure;
use crate::accessibility::abbreviate_label;
use crate::colour::blend_colours;
use crate::labels::{escape_label, unescape_label};

/// The width in pixels that a figure is laid out for until its container is known.
const DEFAULT_WIDTH: f64 = 880.0;
/// Text metrics, as multiples of the font size.
const CHARACTER_WIDTH: f64 = 0.6;
const LINE_HEIGHT: f64 = 1.25;
/// The space that the margins, tick labels and title of an axis take, as a multiple of the font size.
const AXIS_SIZE: f64 = 5.0;
const MAX_LABEL_WIDTH_FRACTION: f64 = 0.36;
const LABEL_PADDING: f64 = 6.0;

/// The name of a line, which replaces its legend entry.
#[derive(Deserialize, Serialize)]
struct EndLabel {
    text: Value,
    colour: String,
    /// The line's last value, in axis coordinates.
    y: f64,
}

#[derive(Deserialize, Serialize)]
struct EndLabels {
    /// Sorted by ascending `y`.
    labels: Vec<EndLabel>,
    /// An estimate of the y axis's range.
    range: (f64, f64),
}

/// Replaces the horizontal legend of `figure` with end labels if all of its entries are lines.
pub(crate) fn add_end_labels(figure: &mut Value, height: usize) {
    if let Some(labels) = find_end_labels(figure) {
        figure["layout"]["meta"] = json!(labels);
        for (key, value) in lay_out_end_labels(&figure["layout"], DEFAULT_WIDTH, height as f64) {
            figure["layout"][key] = value;
        }
    }
}

fn find_end_labels(figure: &Value) -> Option<EndLabels> {
    let (layout, traces) = (&figure["layout"], figure["data"].as_array()?);
    let entries = traces.iter().filter(|trace| trace["showlegend"] != false).collect_vec();
    let has_legend = layout["showlegend"].as_bool().unwrap_or(entries.len() > 1);
    let is_line = |trace: &&Value| {
        trace["mode"].as_str().is_some_and(|mode| mode.starts_with("lines"))
            && trace["name"].is_string()
            && trace["fill"].is_null()
            && trace["hoverinfo"] != "skip"
    };
    if !has_legend || layout["legend"]["orientation"] != "h" || !entries.iter().all(is_line) {
        return None;
    }
    let axis = &layout["yaxis"];
    let list_coordinates = |trace: &Value| {
        let values = trace["y"].as_array().into_iter().flatten().filter_map(Value::as_f64);
        values
            .map(|y| if axis["type"] == "log" { y.log10() } else { y })
            .filter(|y| y.is_finite())
            .collect_vec()
    };
    let zero = (axis["rangemode"] == "tozero").then_some(0.0);
    let data_range = traces.iter().flat_map(list_coordinates).chain(zero).minmax().into_option()?;
    let range = axis["range"][0].as_f64().zip(axis["range"][1].as_f64()).unwrap_or(data_range);
    let foreground = layout["hoverlabel"]["font"]["color"].as_str()?;
    let create_label = |trace: &Value| {
        // Light line colours lack contrast as text.
        let colour = blend_colours(trace["line"]["color"].as_str()?, foreground, 0.25);
        let y = list_coordinates(trace).last()?.max(range.0).min(range.1);
        Some(EndLabel { text: trace["name"].clone(), colour, y })
    };
    let labels =
        entries.into_iter().filter_map(create_label).sorted_by(|a, b| a.y.total_cmp(&b.y)).collect_vec();
    (!labels.is_empty()).then_some(EndLabels { labels, range })
}

/// Groups the ascending `positions` into runs of adjacent labels, each `spacing` apart and within `0..=limit`. Returns
/// the centre and the label count of each run. This is the pool-adjacent-violators algorithm.
fn cluster_labels(positions: &[f64], spacing: f64, limit: f64) -> Vec<(f64, usize)> {
    let compute_centre = |(sum, count): (f64, usize)| {
        let half_extent = (count - 1) as f64 * spacing / 2.0;
        (sum / count as f64).max(half_extent).min(limit - half_extent)
    };
    let mut clusters: Vec<(f64, usize)> = Vec::new();
    for &position in positions {
        let mut upper = (position, 1);
        while let Some(lower) = clusters.pop_if(|lower| {
            compute_centre(upper) - compute_centre(*lower) < (lower.1 + upper.1) as f64 * spacing / 2.0
        }) {
            upper = (lower.0 + upper.0, lower.1 + upper.1);
        }
        clusters.push(upper);
    }
    clusters.into_iter().map(|cluster| (compute_centre(cluster), cluster.1)).collect()
}

fn get_font_size(layout: &Value) -> f64 {
    layout["font"]["size"].as_f64().unwrap_or(12.0)
}

/// Returns the layout attributes that draw the end labels in a figure of `width` by `height` pixels. If the labels do
/// not fit, the attributes show the legend instead.
fn lay_out_end_labels(layout: &Value, width: f64, height: f64) -> Map<String, Value> {
    let Ok(EndLabels { labels, range: (low, high) }) = serde_json::from_value(layout["meta"].clone()) else {
        return Map::new();
    };
    let font_size = get_font_size(layout);
    // Plotly pads an automatic range by about 5% at each end.
    let (spacing, plot_height) = (LINE_HEIGHT * font_size, 0.9 * (height - AXIS_SIZE * font_size));
    let has_room = (labels.len() - 1) as f64 * spacing < plot_height;
    let max_length = (MAX_LABEL_WIDTH_FRACTION * width / (CHARACTER_WIDTH * font_size)).max(10.0) as usize;
    let (mut annotations, mut label_width) = (Vec::new(), 0.0_f64);
    if has_room {
        let span = high - low;
        let to_position =
            |label: &EndLabel| if span > 0.0 { (label.y - low) / span * plot_height } else { 0.0 };
        let clusters = cluster_labels(&labels.iter().map(to_position).collect_vec(), spacing, plot_height);
        // The labels of a cluster share an anchor and differ by pixel offsets, which hold at any axis range.
        let anchors = clusters.into_iter().flat_map(|(centre, count)| {
            let y = low + span * centre / plot_height;
            (0..count).map(move |index| (y, (index as f64 - (count - 1) as f64 / 2.0) * spacing))
        });
        for (label, (y, offset)) in labels.iter().zip(anchors) {
            let text = abbreviate_label(&label.text, max_length);
            let length = unescape_label(text.as_str().unwrap_or_default()).chars().count();
            label_width = label_width.max((length + 1) as f64 * CHARACTER_WIDTH * font_size);
            annotations.push(json!({
                "text": text, "font": {"color": label.colour, "weight": 600}, "showarrow": false, "borderpad": 0,
                "xref": "paper", "x": 1, "xanchor": "left", "xshift": LABEL_PADDING,
                "y": y, "yanchor": "middle", "yshift": offset,
            }));
        }
    }
    let mut margin = layout["margin"].clone();
    margin["r"] = (label_width + 2.0 * LABEL_PADDING).into();
    let attributes =
        [("annotations", annotations.into()), ("margin", margin), ("showlegend", (!has_room).into())];
    attributes.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Breaks the escaped `title` at the space nearest to its middle if it is longer than `length` pixels.
fn wrap_title(title: &str, length: f64, font_size: f64) -> String {
    let text = unescape_label(title);
    let is_too_long = text.chars().count() as f64 * 0.55 * font_size > length;
    let middle =
        text.match_indices(' ').map(|(index, _)| index).min_by_key(|index| index.abs_diff(text.len() / 2));
    match middle.filter(|_| is_too_long) {
        Some(index) => format!("{}<br>{}", escape_label(&text[..index]), escape_label(&text[index + 1..])),
        None => title.to_owned(),
    }
}

impl Figure {
    /// Lays the figure out for `width` by `height` pixels. Returns its JSON for `Plotly.react`, and the attributes
    /// that depend on the size for `Plotly.relayout`.
    pub fn fit_to_size(&self, width: f64, height: f64) -> (String, String) {
        let mut figure: Value = serde_json::from_str(&self.json).unwrap_or_default();
        let layout = &mut figure["layout"];
        let (mut changes, font_size) = (lay_out_end_labels(layout, width, height), get_font_size(layout));
        changes.iter().for_each(|(key, value)| layout[key] = value.clone());
        // Row labels or end labels can take nearly half of the width.
        for (axis, length) in [("xaxis", 0.55 * width), ("yaxis", height - 3.0 * font_size)] {
            if let Some(title) = layout[axis]["title"]["text"].as_str() {
                let text = Value::from(wrap_title(title, length, font_size));
                layout[axis]["title"]["text"] = text.clone();
                changes.insert(format!("{axis}.title.text"), text);
            }
        }
        changes.insert("autosize".into(), true.into());
        (figure.to_string(), Value::Object(changes).to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Theme;
    use crate::figure::FigureBuilder;
    use crate::traces::Stroke;

    fn lay_out_lines(line_count: usize, has_points: bool, height: f64) -> Value {
        let mut builder = FigureBuilder::new(Theme::LIGHT, "x", "y");
        for index in 0..line_count {
            let stroke = Stroke::solid("#0072b2", 2.0);
            builder.add_line(&format!("<{index}>"), |x| x, &[0.0, 10.0 - 0.01 * index as f64], stroke);
        }
        if has_points {
            builder.add_points("Points", &[(0.0, 1.0)], "#0072b2");
        }
        serde_json::from_str::<Value>(&builder.build().fit_to_size(600.0, height).0).unwrap()["layout"].take()
    }

    #[test]
    fn close_labels_are_spread_out_within_the_plot() {
        assert_eq!(cluster_labels(&[10.0, 50.0, 52.0, 90.0], 10.0, 100.0), [(10.0, 1), (51.0, 2), (90.0, 1)]);
        assert_eq!(cluster_labels(&[83.0, 100.0, 100.0], 10.0, 100.0), [(90.0, 3)]);
    }

    #[test]
    fn lines_get_escaped_end_labels_in_the_order_of_their_values() {
        let layout = lay_out_lines(3, false, 300.0);
        let labels = layout["annotations"].as_array().unwrap().iter();
        let labels = labels.map(|label| json!([label["text"], label["yshift"]])).collect::<Value>();
        assert_eq!(labels, json!([["&lt;2&gt;", -15.0], ["&lt;1&gt;", 0.0], ["&lt;0&gt;", 15.0]]));
        assert_eq!(layout["showlegend"], false);
    }

    #[test]
    fn the_legend_remains_for_markers_and_for_labels_that_do_not_fit() {
        assert!(lay_out_lines(2, true, 300.0)["annotations"].is_null());
        assert_eq!(lay_out_lines(12, false, 200.0)["showlegend"], true);
    }

    #[test]
    fn a_long_axis_title_wraps() {
        assert_eq!(
            wrap_title("Mean squared error &amp; more", 100.0, 12.0),
            "Mean squared<br>error &amp; more"
        );
        assert_eq!(wrap_title("Mean error", 100.0, 12.0), "Mean error");
    }
}
