//! The columns of a table of forecasts: the point forecast and one column for each level.

use holdout_spec::{Level, Levels, Prediction};

use crate::{Cell, Heading};

pub struct PredictionColumns {
    levels: Vec<Level>,
    /// Whether some point forecast is a median that differs from its mean.
    has_means: bool,
}

impl PredictionColumns {
    /// `predictions` are those of all the table's rows.
    pub fn new<'a>(levels: &Levels, predictions: impl IntoIterator<Item = &'a Prediction>) -> Self {
        let has_means = predictions.into_iter().any(|prediction| prediction.mean.is_some());
        Self { levels: levels.list_levels(), has_means }
    }

    pub fn build_headings(&self, first: Heading) -> Vec<Heading> {
        let points: &[&str] = if self.has_means { &["Forecast (median)", "Mean"] } else { &["Forecast"] };
        let labels = points.iter().copied().chain(self.levels.iter().map(|level| level.label.as_str()));
        [first].into_iter().chain(labels.map(Heading::number)).collect()
    }

    pub fn build_row(
        &self,
        first: Cell,
        prediction: &Prediction,
        format_value: &dyn Fn(f64) -> String,
    ) -> Vec<Cell> {
        let mut cells = vec![first, Cell::number(Some(prediction.value), format_value)];
        cells.extend(self.has_means.then(|| Cell::number(Some(prediction.get_mean()), format_value)));
        for level in &self.levels {
            let mut quantiles = level.quantiles.iter().map(|(name, _)| prediction.get_quantile(name));
            cells.push(match (quantiles.next().flatten(), quantiles.next().flatten()) {
                (Some(lower), Some(upper)) => Cell::range(lower, upper, format_value),
                (quantile, _) => Cell::number(quantile, format_value),
            });
        }
        cells
    }

    /// Builds the emphasised row of a total. It is a sum of means, so a column of medians stays empty.
    pub fn build_total_row(&self, total: &Prediction, format_value: &dyn Fn(f64) -> String) -> Vec<Cell> {
        let mut cells = self.build_row(Cell::text("Total"), total, format_value);
        if self.has_means {
            cells[1] = Cell::default();
        }
        cells.into_iter().map(|cell| cell.with_emphasis(true)).collect()
    }
}
