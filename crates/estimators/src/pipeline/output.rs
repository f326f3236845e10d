//! Predictions as named columns.

use holdout_evaluation::create_class_predictions;
use holdout_spec::Classes;
use holdout_table::{Column, Table, Values};
use serde::{Deserialize, Serialize};

use super::warnings::RowWarnings;

#[derive(Serialize, Deserialize)]
pub struct OutputSchema {
    pub target: String,
    pub classes: Option<Classes>,
    pub threshold: f64,
}

impl OutputSchema {
    /// Counts the values in one row's prediction.
    pub fn count_values(&self) -> usize {
        Classes::outputs_per_row(self.classes.as_ref())
    }

    /// A name that `given` already uses gets a numeric suffix.
    pub fn build_table(&self, predictions: Vec<f64>, warnings: &RowWarnings, given: &Table) -> Table {
        let create_column = |name: String, values| {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            let unused =
                [name.clone()].into_iter().chain(numbered).find(|name| given.get_column(name).is_none());
            Column::new(unused.unwrap_or_default(), values)
        };
        let name = format!("predicted_{}", self.target);
        let warning_column = warnings
            .to_values(given.row_count())
            .map(|values| create_column("prediction_warning".into(), values));
        let Some(classes) = &self.classes else {
            return Table {
                columns: [create_column(name, Values::Number(predictions))]
                    .into_iter()
                    .chain(warning_column)
                    .collect(),
            };
        };
        let (predictions, rows) =
            (create_class_predictions(classes, &[], &predictions), 0..given.row_count());
        let labels = rows
            .clone()
            .map(|row| Some(classes.names[predictions.predict_class(row, self.threshold)].as_str()));
        let probabilities = classes.names.iter().enumerate().map(|(class, name)| {
            let values = rows.clone().map(|row| predictions.get_probability(row, class)).collect();
            create_column(format!("probability_{name}"), Values::Number(values))
        });
        Table {
            columns: [create_column(name, Values::from_text(labels))]
                .into_iter()
                .chain(probabilities)
                .chain(warning_column)
                .collect(),
        }
    }
}
