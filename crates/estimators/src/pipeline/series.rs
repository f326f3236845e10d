//! Forecasts from a longer version of the training file, with fixed parameters.

use std::sync::Arc;

use holdout_dataset::{DatasetRequest, Fold, Rows};
use holdout_features::Dataset;
use holdout_protocol::explain::NewRows;
use holdout_spec::{Aggregate, Date, Diagnostic, Feature};
use holdout_table::{Column, ReadOptions, Table, Values, read_table};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::ensemble::FittedEnsemble;

#[derive(Serialize, Deserialize)]
pub struct SeriesSchema {
    request: DatasetRequest,
    first_date: Date,
    /// The last period that the fit has seen, and its date.
    origin: usize,
    origin_date: Date,
}

impl SeriesSchema {
    pub fn new(mut request: DatasetRequest, dataset: &Dataset, fold: &Fold) -> Self {
        // Later rows are what a new file adds.
        request.framing.data.to = None;
        // A scenario belongs to one forecast, and a new file brings its own future values.
        if let Some(features) = &mut request.framing.features {
            features.retain(|feature| !matches!(feature, Feature::Future(_)));
        }
        let origin = dataset.origins[fold.assess.get_row(0)];
        Self {
            request,
            first_date: dataset.metadata.get_date(0),
            origin,
            origin_date: dataset.metadata.get_date(origin),
        }
    }

    /// Forecasts from every origin since the fit's own. Returns the dates of the forecasts, and their values.
    pub fn forecast(
        &self,
        ensemble: &FittedEnsemble,
        rows: &NewRows,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Table, Vec<f64>), Diagnostic> {
        let dataset = self.build_dataset(rows, options)?;
        let (metadata, final_row) = (&dataset.metadata, dataset.origins.len() - 1);
        let first_row = dataset.origins.partition_point(|&origin| origin < self.origin);
        let mut rows = first_row..final_row;
        match metadata.time_index().and_then(|index| index.forecast_unavailable_reason.as_ref()) {
            None => rows.end += 1,
            Some(reason) if rows.is_empty() => {
                return Err(Diagnostic::from_message(format!("Nothing can be forecast, because {reason}.")));
            }
            Some(reason) => notes.push(format!("Nothing is forecast beyond the last row, because {reason}.")),
        }
        // The origin of each forecast, and the period that it is for.
        let mut periods = dataset.origins[rows.clone()]
            .iter()
            .map(|&origin| (origin, origin + metadata.horizon))
            .collect_vec();
        let mut forecasts =
            ensemble.predict(|member| member.predict_rows(&dataset, &rows.clone().into(), None))?;

        if let Some(model) = ensemble.as_single_workflow()
            && rows.contains(&final_row)
            && dataset.aggregate == Aggregate::Last
            && let Some(path) =
                model.predict_rows(&dataset, &Rows::from(final_row..rows.end), Some(1))?.paths.pop()
        {
            // A multi-step model forecasts every period after the last row.
            let (origin, steps) = (dataset.origins[final_row], path.iter_steps());
            periods.splice(periods.len() - 1.., (1..=steps.len()).map(|step| (origin, origin + step)));
            forecasts.splice(forecasts.len() - 1.., steps.map(|row| row[0]));
        }
        let create_column = |name: &str, select: fn(&(usize, usize)) -> usize| {
            let dates =
                periods.iter().map(|pair| String::from(metadata.get_date(select(pair)))).collect_vec();
            Column::new(name, Values::from_text(dates.iter().map(|date| Some(date.as_str()))))
        };
        let columns = vec![create_column("origin", |pair| pair.0), create_column("time", |pair| pair.1)];
        Ok((Table { columns }, forecasts))
    }

    fn build_dataset(&self, rows: &NewRows, options: &ReadOptions) -> Result<Dataset, Diagnostic> {
        let NewRows::File(bytes) = rows else {
            return Err(Diagnostic::from_message(
                "A time series model forecasts from a file that contains the history of the series, not from a single row.",
            ));
        };
        let parsed = read_table(bytes, options, &mut |_| {})
            .map_err(|error| Diagnostic::from_message(error.message))?;
        let require_history = || {
            format!(
                "The model needs its series from {} to at least {}, as in its training file.",
                String::from(self.first_date),
                String::from(self.origin_date)
            )
        };
        let dataset = Dataset::new(&Arc::new(parsed.table), &self.request).map_err(|diagnostic| {
            Diagnostic::from_message(format!("{} {}", diagnostic.message, require_history()))
        })?;
        // Trends and seasonal states are indexed by period, so both files must number their periods alike.
        let has_date = |period: usize, date: &Date| {
            dataset.origins.last().is_some_and(|&last| period <= last)
                && dataset.metadata.get_date(period) == *date
        };
        match has_date(0, &self.first_date) && has_date(self.origin, &self.origin_date) {
            true => Ok(dataset),
            false => Err(Diagnostic::from_message(require_history())),
        }
    }
}
