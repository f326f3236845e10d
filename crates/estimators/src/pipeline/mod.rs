//! From a file or a typed row to predictions, with a fitted model and nothing else.

mod levels;
mod new_rows;
mod output;
mod series;
mod tabular;
mod warnings;

use std::sync::Arc;

use holdout_dataset::Fold;
use holdout_features::Dataset;
use holdout_protocol::explain::{NewRows, Predicted};
use holdout_protocol::{EnsembleSpec, FinalModel};
use holdout_spec::{Diagnostic, ModelParams};
use holdout_table::{ReadOptions, Table};
use serde::{Deserialize, Serialize};

use self::output::OutputSchema;
use self::series::SeriesSchema;
use self::tabular::TabularSchema;
use self::warnings::RowWarnings;
use crate::ensemble::FittedEnsemble;

pub use self::tabular::list_inputs;

/// Model files store this type, so its serialised form is a stored format.
#[derive(Serialize, Deserialize)]
pub struct Pipeline {
    /// How the training file was read.
    read_options: ReadOptions,
    input: InputSchema,
    ensemble: Arc<FittedEnsemble>,
    output: OutputSchema,
    training_row_count: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum InputSchema {
    Tabular(Box<TabularSchema>),
    Series(Box<SeriesSchema>),
}

impl Pipeline {
    /// `ensemble` is `spec` fitted on `fold` of `dataset`, which was built from `table`.
    pub fn new(
        spec: &EnsembleSpec,
        table: &Table,
        dataset: &Dataset,
        fold: &Fold,
        ensemble: Arc<FittedEnsemble>,
        inferred_options: &ReadOptions,
    ) -> Result<Self, Diagnostic> {
        let mut request = spec.dataset.clone();
        let mut read_options = std::mem::take(&mut request.framing.data.read);
        read_options.decimal = read_options.decimal.or(inferred_options.decimal);
        read_options.date_order = read_options.date_order.or(inferred_options.date_order);
        // The source may be a private path or address.
        (request.table, request.framing.data.source) = (0, String::new());
        let is_external = |model: &ModelParams| matches!(model, ModelParams::Supplied { .. });
        let input = if !dataset.metadata.is_tabular() {
            InputSchema::Series(Box::new(SeriesSchema::new(request, dataset, fold)))
        } else if spec.members.iter().any(|member| is_external(&member.workflow.model)) {
            return Err(Diagnostic::from_message(
                "The model reads its predictions from a column of the file, so it cannot predict new rows.",
            ));
        } else {
            InputSchema::Tabular(Box::new(TabularSchema::new(request.framing, table, dataset, &fold.train)))
        };
        let output = OutputSchema {
            target: spec.dataset.framing.target.column.clone(),
            classes: dataset.metadata.classes.clone(),
            threshold: spec.threshold,
        };
        Ok(Self { read_options, input, ensemble, output, training_row_count: fold.train.len() })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        holdout_codec::decode(bytes)
            .map_err(|error| Diagnostic::from_message(format!("The model is damaged: {error}.")))
    }

    pub fn is_pretrained(&self) -> bool {
        self.ensemble.members.iter().any(|member| member.spec.model.is_pretrained())
    }

    pub fn to_final_model(&self) -> FinalModel {
        let mut models = self.ensemble.members.iter().map(|member| member.model.as_predictor());
        FinalModel {
            inputs: match &self.input {
                InputSchema::Tabular(schema) => schema.inputs.clone(),
                InputSchema::Series(_) => Vec::new(),
            },
            is_series: matches!(self.input, InputSchema::Series(_)),
            training_row_count: self.training_row_count,
            holds_training_rows: models.any(|model| model.holds_training_rows()),
            runtime: holdout_spec::Workflow::get_runtime(
                self.ensemble.members.iter().map(|member| &member.spec),
            ),
            pipeline: holdout_codec::encode(self),
        }
    }

    pub fn predict(&self, rows: &NewRows, report_progress: &dyn Fn(f64)) -> Result<Predicted, Diagnostic> {
        let (ensemble, mut notes) = (&*self.ensemble, Vec::new());
        let (mut cell_texts, mut warnings) = (Table::default(), RowWarnings::default());
        let result = match &self.input {
            InputSchema::Tabular(schema) => {
                schema.read_rows(rows, &self.read_options, &mut notes).and_then(|(given, texts)| {
                    cell_texts = texts;
                    let predictions = schema.predict(
                        ensemble,
                        &given,
                        self.output.count_values(),
                        &mut notes,
                        &mut warnings,
                        report_progress,
                    )?;
                    Ok((given, predictions))
                })
            }
            InputSchema::Series(schema) => schema.forecast(ensemble, rows, &self.read_options, &mut notes),
        };
        // A path would point into an experiment that the caller does not have.
        let (given, predictions) =
            result.map_err(|diagnostic| Diagnostic::from_message(diagnostic.message))?;
        Ok(Predicted {
            predictions: self.output.build_table(predictions, &warnings, &given),
            given,
            cell_texts,
            training_rows: self.training_row_count,
            notes,
        })
    }
}
