//! A user-selected period of the test rows.

use holdout_spec::Results;
use plotly::layout::{SelectDirection, Shape, ShapeLayer, ShapeLine, ShapeType};

use super::ViewContext;
use crate::Card;
use crate::figure::FigureBuilder;

/// `Jan 2022 to Jun 2023`
pub fn format_date_range(results: &Results) -> String {
    let [first, last] = [results.test.time.first(), results.test.time.last()]
        .map(|date| date.map(|date| results.target.frequency.format_label(date.0)).unwrap_or_default());
    if first == last { first } else { format!("{first} to {last}") }
}

impl ViewContext<'_> {
    /// Returns the context for the selected period, or for all test rows if none is selected.
    pub(crate) fn with_selected_period(&self) -> Self {
        Self { results: self.results.period.as_deref().unwrap_or(self.results), ..*self }
    }

    /// Appends the period to the title of `card` if the results are for a post hoc period.
    pub(crate) fn label_period(&self, mut card: Card) -> Card {
        if self.results.evaluation.is_post_hoc {
            card.title += &format!(" · {}, chosen after seeing the results", format_date_range(self.results));
        }
        card
    }

    /// Creates a chart over the test rows on which dragging selects a period. The selected period is shaded.
    pub(super) fn create_brushable_chart(&self, y_title: &str) -> FigureBuilder {
        let mut builder = self.create_time_chart(y_title);
        builder.y = builder.y.fixed_range(true);
        builder.layout = builder.layout.select_direction(SelectDirection::Horizontal);
        let times = self.results.period.as_ref().map_or(&[][..], |period| &period.test.time);
        if let Some((first, last)) = times.first().zip(times.last()) {
            let [first, last] = [first, last].map(|date| self.results.target.frequency.format_iso(date.0));
            let band = Shape::new().shape_type(ShapeType::Rect).layer(ShapeLayer::Below);
            let band = band.x0(first).x1(last).y_ref("paper").y0(0).y1(1).opacity(0.14);
            let edge = ShapeLine::new().color(self.theme.accent).width(2.0);
            builder.layout = builder.layout.shapes(vec![band.fill_color(self.theme.accent).line(edge)]);
        }
        builder
    }
}
