//! Builds Plotly figures with a consistent style.

use holdout_spec::ForecastPoint;
use holdout_table::{Frequency, Timestamp};
use itertools::Itertools;
use plotly::common::{
    Anchor, DashType, ExponentFormat, Fill, Font, HoverInfo, Label, Line, Marker, Mode, Orientation,
    TextPosition, Title,
};
use plotly::configuration::DisplayModeBar;
use plotly::layout::{Axis, AxisType, HoverMode, Legend, Margin};
use plotly::{Configuration, Layout, Plot, Trace};
use serde::Serialize;
use serde_json::Value;

use crate::Theme;
use crate::labels::{escape_label, truncate_label};
use crate::numbers::{Format, split_unit};
use crate::traces::{Stroke, build_bar_trace, build_line_trace, build_scatter_trace, insert_breaks};

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// The data, layout and configuration, for `Plotly.react`.
    pub json: String,
    pub height: usize,
}

impl Figure {
    /// Returns a copy with the opaque background of `theme`, for export to a file.
    pub fn with_background(&self, theme: Theme) -> Self {
        let mut figure: Value = serde_json::from_str(&self.json).unwrap_or_default();
        figure["layout"]["paper_bgcolor"] = theme.surface.into();
        Self { json: figure.to_string(), ..*self }
    }

    /// Whether dragging across the figure selects a period instead of zooming.
    pub fn is_brushable(&self) -> bool {
        self.json.contains(r#""selectdirection":"h""#)
    }

    /// Returns a copy with fonts, markers, lines and height scaled by `factor`, for a projector.
    pub fn with_scale(&self, factor: f64) -> Self {
        fn scale_sizes(value: &mut Value, parent: &str, factor: f64) {
            match value {
                Value::Array(items) => items.iter_mut().for_each(|item| scale_sizes(item, parent, factor)),
                Value::Object(object) => {
                    for (key, value) in object {
                        match value.as_f64().filter(|_| key == "size" || (key == "width" && parent == "line"))
                        {
                            Some(size) => *value = (size * factor).into(),
                            None => scale_sizes(value, key, factor),
                        }
                    }
                }
                _ => {}
            }
        }
        let mut figure = serde_json::from_str(&self.json).unwrap_or_default();
        scale_sizes(&mut figure, "", factor);
        Self { json: figure.to_string(), height: (self.height as f64 * factor) as usize }
    }
}

fn build_legend() -> Legend {
    Legend::new().orientation(Orientation::Horizontal).x(0.0).y(1.02).y_anchor(Anchor::Bottom)
}

pub(crate) struct FigureBuilder {
    pub layout: Layout,
    pub x: Axis,
    pub y: Axis,
    pub height: usize,
    /// The legend entry of a fan chart's line.
    pub forecast_name: &'static str,
    frequency: Frequency,
    plot: Plot,
}

impl FigureBuilder {
    pub fn new(theme: Theme, x_title: &str, y_title: &str) -> Self {
        let axis = |title: &str| {
            let axis =
                Axis::new().auto_margin(true).grid_color(theme.grid).zero_line(false).line_color(theme.grid);
            let axis = axis.exponent_format(ExponentFormat::B).separate_thousands(true);
            if title.is_empty() {
                axis
            } else {
                axis.title(Title::with_text(escape_label(title)).font(Font::new().size(12)))
            }
        };
        let layout = Layout::new()
            .font(Font::new().family("Inter, system-ui, sans-serif").size(12).color(theme.muted))
            .paper_background_color("rgba(0,0,0,0)")
            .plot_background_color("rgba(0,0,0,0)")
            .margin(Margin::new().left(8).right(12).top(8).bottom(8).pad(4))
            .hover_label(
                Label::new()
                    .background_color(theme.surface)
                    .border_color(theme.grid)
                    .font(Font::new().color(theme.foreground))
                    .name_length(-1),
            )
            .legend(build_legend());
        let (x, y) = (axis(x_title).show_grid(false), axis(y_title).hover_format(",.4~r"));
        Self {
            layout,
            x,
            y,
            height: 300,
            forecast_name: "Forecast",
            frequency: Frequency::Numbered,
            plot: Plot::new(),
        }
    }

    pub fn new_time_series(theme: Theme, frequency: Frequency, y_title: &str) -> Self {
        let mut builder = Self::new(theme, "", y_title);
        let hover = match frequency {
            Frequency::Yearly => "%Y",
            Frequency::Quarterly => "%Y Q%q",
            Frequency::Monthly => "%b %Y",
            _ if frequency.is_subdaily() => "%e %b %Y, %H:%M",
            _ => "%e %b %Y",
        };
        builder.frequency = frequency;
        builder.x = match frequency {
            Frequency::Numbered => builder.x.type_(AxisType::Linear).title("Row"),
            _ => builder.x.type_(AxisType::Date).hover_format(hover),
        };
        builder.layout = builder.layout.hover_mode(HoverMode::XUnified);
        builder
    }

    /// Writes the file's `unit` with each tick and hover value of the y axis.
    pub fn set_y_unit(&mut self, unit: Option<&str>) {
        if let Some((prefix, suffix)) = unit.map(split_unit) {
            self.y = self.y.clone().tick_prefix(escape_label(prefix)).tick_suffix(escape_label(&suffix));
        }
    }

    pub fn add_trace(&mut self, trace: Box<dyn Trace>) {
        self.plot.add_trace(trace);
    }

    pub fn add_line<X: Serialize + Clone + 'static>(
        &mut self,
        name: &str,
        x: impl Fn(usize) -> X,
        y: &[f64],
        stroke: Stroke,
    ) {
        self.add_trace(build_line_trace(name, x, y, stroke));
    }

    /// Adds a line over `times` that breaks at missing periods.
    pub fn add_series(&mut self, name: &str, times: &[Timestamp], values: &[f64], stroke: Stroke) {
        let (times, values) = insert_breaks(self.frequency, times, values);
        self.add_sampled_series(name, &times, &values, stroke);
    }

    /// Adds a line over a sample of the periods, which breaks only at NaN.
    pub fn add_sampled_series(&mut self, name: &str, times: &[Timestamp], values: &[f64], stroke: Stroke) {
        // Plotly would write 24,000 as a power of ten.
        if (1e3..1e9).contains(&values.iter().fold(0.0, |largest, value| value.abs().max(largest))) {
            self.y = self.y.clone().exponent_format(ExponentFormat::None);
        }
        // Plotly would put ticks between a few months.
        if times.len() < 12 {
            self.x = self.x.clone().n_ticks(times.len());
        }
        let frequency = self.frequency;
        self.add_line(name, |index| frequency.format_iso(times[index]), values, stroke);
    }

    /// Adds a forecast line with its 80% and 95% bands, starting at `origin` if given. All fan charts share their
    /// legend entries.
    pub fn add_fan_chart(
        &mut self,
        origin: Option<ForecastPoint>,
        steps: &[ForecastPoint],
        colour: &'static str,
        in_legend: bool,
    ) {
        let (points, frequency) = (origin.iter().chain(steps).collect_vec(), self.frequency);
        let time = |point: &&ForecastPoint| frequency.format_iso(point.time.0);
        let quantile_values = |points: &[&ForecastPoint], quantile_index: usize| {
            points.iter().map(|point| point.prediction.to_ascending()[quantile_index]).collect_vec()
        };
        // A one-step band has no area, so it is drawn with a thick outline.
        let (band_points, outline_width, opacity_factor) =
            if steps.len() == 1 { (&points[points.len() - 1..], 14.0, 2.0) } else { (&points[..], 0.0, 1.0) };
        for (label, low, high, opacity) in [("95% interval", 0, 4, 0.13), ("80% interval", 1, 3, 0.24)] {
            let metadata = band_points.iter().chain(band_points.iter().rev()).map(time).collect();
            let band = build_scatter_trace(
                metadata,
                quantile_values(band_points, low)
                    .into_iter()
                    .chain(quantile_values(band_points, high).into_iter().rev())
                    .collect(),
            )
            .mode(Mode::Lines)
            .fill(Fill::ToSelf)
            .fill_color(colour)
            .line(Line::new().color(colour).width(outline_width))
            .opacity(opacity_factor * opacity)
            .hover_info(HoverInfo::Skip);
            self.add_trace(band.name(label).legend_group(label).show_legend(in_legend));
        }
        let format = Format::from_values(quantile_values(&points, 2), 4);
        let range = |point: &&ForecastPoint| {
            format!(
                "{} to {}",
                format.format_value(point.prediction.lower80),
                format.format_value(point.prediction.upper80)
            )
        };
        let sizes = origin.iter().map(|_| 0).chain(steps.iter().map(|_| 7));
        let line = build_scatter_trace(points.iter().map(time).collect(), quantile_values(&points, 2))
            .line(Line::new().color(colour).width(2.4))
            .text_array(points.iter().map(range).collect())
            .hover_template("%{y} (80%: %{text})");
        let line = match points.len() {
            ..3 => {
                line.mode(Mode::LinesMarkers).marker(Marker::new().size_array(sizes.collect()).opacity(1.0))
            }
            _ => line.mode(Mode::Lines),
        };
        self.add_trace(line.name(self.forecast_name).legend_group("forecast").show_legend(in_legend));
    }

    /// Plots the autocorrelations `values` at lags 1, 2, 3…, with significance bounds at ±`bound`.
    pub fn new_correlogram(theme: Theme, x_title: &str, values: &[f64], bound: f64) -> Self {
        let mut builder = Self::new(theme, x_title, "Correlation");
        let bars = build_bar_trace((1..=values.len()).collect(), values.to_vec()).width(0.6);
        builder.add_trace(
            bars.marker(Marker::new().color(theme.accent))
                .hover_template("Lag %{x}: %{y:.2f}<extra></extra>"),
        );
        for bound in [bound, -bound] {
            builder.add_reference_line((0.5, bound), (values.len() as f64 + 0.5, bound), theme.muted);
        }
        builder.layout = builder.layout.show_legend(false);
        builder
    }

    /// Adds an evenly spaced sample of at most 1,500 `points` as markers.
    pub fn add_points(&mut self, name: &str, points: &[(f64, f64)], colour: &'static str) {
        let (x, y): (Vec<_>, Vec<_>) =
            points.iter().copied().step_by(points.len().div_ceil(1500).max(1)).unzip();
        let marker = Marker::new().color(colour).size(if x.len() > 600 { 4 } else { 7 }).opacity(0.75);
        self.add_trace(build_scatter_trace(x, y).mode(Mode::Markers).marker(marker).name(escape_label(name)));
    }

    /// Adds a dotted reference line from `from` to `to`.
    pub fn add_reference_line(&mut self, from: (f64, f64), to: (f64, f64), colour: &'static str) {
        let line = Line::new().color(colour).width(1.2).dash(DashType::Dot);
        let trace = build_scatter_trace(vec![from.0, to.0], vec![from.1, to.1]).mode(Mode::Lines).line(line);
        self.add_trace(trace.show_legend(false).hover_info(HoverInfo::Skip));
    }

    /// Labels the ticks 0, −1, −2… of the y axis with `names`.
    pub fn set_row_labels<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        let names = names.map(|name| escape_label(&truncate_label(name))).collect_vec();
        let positions = (0..names.len()).map(|index| -(index as f64)).collect();
        let axis = self.y.clone().range(vec![0.4 - names.len() as f64, 0.6]).fixed_range(true);
        self.y = axis.tick_values(positions).tick_text(names);
    }

    pub fn into_card(
        self,
        id: crate::CardId,
        title: impl Into<String>,
        caption: impl Into<String>,
    ) -> crate::Card {
        crate::Card::new(id, title, caption, crate::Content::Figure(self.build()))
    }

    pub fn add_ring_markers(&mut self, name: &str, marks: &[(Timestamp, f64)], colour: &'static str) {
        let (times, values) =
            marks.iter().map(|&(time, value)| (self.frequency.format_iso(time), value)).unzip();
        let ring = Marker::new().size(11).color("rgba(0,0,0,0)").line(Line::new().color(colour).width(2.0));
        self.add_trace(
            build_scatter_trace(times, values)
                .mode(Mode::Markers)
                .marker(ring)
                .name(name)
                .hover_info(HoverInfo::Skip),
        );
    }

    /// Adds horizontal bars from top to bottom. Each is (name, length, colour, end label).
    pub fn add_bars(&mut self, bars: &[(&str, f64, &'static str, String)]) {
        let is_dense = bars.len() > 6;
        let positions = (0..bars.len()).map(|index| -(index as f64)).collect_vec();
        let trace = build_bar_trace(bars.iter().map(|bar| bar.1).collect(), positions.clone())
            .orientation(Orientation::Horizontal)
            .width(if is_dense { 0.82 } else { 0.62 })
            .marker(Marker::new().color_array(bars.iter().map(|bar| bar.2).collect()))
            .text_array(bars.iter().map(|bar| bar.3.clone()).collect())
            .text_position(TextPosition::Auto)
            .hover_info(HoverInfo::Skip)
            .show_legend(false);
        self.add_trace(trace);
        let names = bars.iter().map(|bar| escape_label(&truncate_label(bar.0))).collect();
        self.y = self.y.clone().tick_values(positions).tick_text(names).show_grid(false).fixed_range(true);
        self.x = self.x.clone().show_grid(true).fixed_range(true);
        self.height = 70 + if is_dense { 22 } else { 32 } * bars.len();
    }

    pub fn build(mut self) -> Figure {
        self.plot.set_layout(self.layout.x_axis(self.x).y_axis(self.y));
        let configuration = Configuration::new().display_mode_bar(DisplayModeBar::False).show_tips(false);
        self.plot.set_configuration(configuration.show_send_to_cloud(false).typeset_math(false));
        let mut figure = serde_json::from_str(&self.plot.to_json()).unwrap_or_default();
        crate::accessibility::apply_accessibility(&mut figure);
        crate::figure_layout::add_end_labels(&mut figure, self.height);
        Figure { json: figure.to_string(), height: self.height }
    }
}

#[cfg(test)]
mod tests {
    use holdout_protocol::explore::{MAX_PLOT_POINTS, downsample_indices};

    use super::*;

    #[test]
    fn downsampling_keeps_extreme_values() {
        let mut values = vec![0.0; 100_000];
        (values[31_415], values[31_416]) = (9.0, -9.0);
        let indices = downsample_indices(&values);
        assert!(indices.len() <= MAX_PLOT_POINTS && indices.contains(&31_415) && indices.contains(&31_416));
    }

    #[test]
    fn a_line_breaks_at_a_missing_period_but_not_at_a_weekend() {
        let draw = |frequency, dates: [&str; 4]| {
            let mut builder = FigureBuilder::new_time_series(Theme::LIGHT, frequency, "y");
            builder.add_series(
                "y",
                &dates.map(|date| date.parse().unwrap()),
                &[1.0, 2.0, 3.0, 4.0],
                Stroke::solid("#000", 1.0),
            );
            serde_json::from_str::<Value>(&builder.build().json).unwrap()["data"][0]["y"].to_string()
        };
        assert_eq!(
            draw(Frequency::Monthly, ["2024-01-01", "2024-02-01", "2024-04-01", "2024-05-01"]),
            "[1.0,2.0,null,3.0,4.0]"
        );
        assert_eq!(
            draw(Frequency::BusinessDaily, ["2024-01-04", "2024-01-05", "2024-01-08", "2024-01-09"]),
            "[1.0,2.0,3.0,4.0]"
        );
    }

    #[test]
    fn labels_are_escaped_and_cloud_upload_is_disabled() {
        let mut builder = FigureBuilder::new(Theme::LIGHT, "<b>x</b>", "y");
        builder.add_line(
            "<a href=\"https://example.org\">m</a>",
            |index| index,
            &[1.0, 2.0],
            Stroke::solid("#000", 1.0),
        );
        let json = builder.build().json;
        assert!(!json.contains('<') && json.contains("&lt;a href"));
        assert!(json.contains(r#""showSendToCloud":false"#) && json.contains(r#""displayModeBar":false"#));
    }
}
