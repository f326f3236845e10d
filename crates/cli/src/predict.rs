//! `holdout predict`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::executor::block_on;
use holdout_estimators::NoopHost;
use holdout_executor::TaskExecutor;
use holdout_protocol::WorkbookRequest;
use holdout_protocol::explain::{ExplainQuery, Explanation, NewRows, Predicted};
use holdout_report::explain::build_spreadsheet;
use holdout_report::export::format_delimited;
use holdout_spec::Status;
use holdout_table::Column;
use serde_json::{Map, Value, json};

use crate::evaluated_model::ModelSelection;
use crate::{Device, format_json, input, model_file, print_notes};

#[derive(clap::Args)]
pub struct PredictCommand {
    #[command(flatten)]
    choice: ModelSelection,
    /// The rows to predict, in any supported data format
    #[arg(required_unless_present = "cells")]
    file: Option<PathBuf>,
    /// Predict one row instead. Repeat this for each column; an empty value is treated as missing
    #[arg(long = "value", value_name = "COLUMN=VALUE", conflicts_with = "file")]
    cells: Vec<String>,
    /// Train on all rows, including the test set
    #[arg(long)]
    all_rows: bool,
    /// Write a new .csv or .xlsx file instead of printing CSV
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,
}

impl PredictCommand {
    pub fn execute(&self) -> Result<String> {
        self.check_argument_order()?;
        let cell = |cell: &String| {
            let parts = cell.split_once('=').map(|(name, text)| (name.to_owned(), text.to_owned()));
            parts.with_context(|| format!("--value {cell}: Write it as COLUMN=VALUE."))
        };
        let cells = self.cells.iter().map(cell).collect::<Result<_>>()?;
        let bytes = self
            .file
            .as_ref()
            .map(|file| input::read_source_bytes(&file.to_string_lossy(), "".as_ref()))
            .transpose()?;
        if let Some(output) = &self.output {
            ensure!(
                !output.exists(),
                "{} already exists, so it was not overwritten. Choose another path.",
                output.display()
            );
        }
        let rows = bytes.map_or(NewRows::Typed(cells), NewRows::File);
        let (model, predicted) = match model_file::is_model_file(&self.choice.experiment) {
            true => self.predict_with_model_file(rows)?,
            false => self.predict_with_experiment(rows)?,
        };
        print_notes([&format!("The model is {model}.")].into_iter().chain(&predicted.notes));
        match &self.output {
            Some(output) => write_predictions(output, &predicted).map(|()| String::new()),
            None if self.choice.options.json => {
                let columns = predicted
                    .predictions
                    .columns
                    .iter()
                    .map(|column| (column.name.clone(), convert_column_to_json(column)));
                format_json(
                    &json!({"model": model, "predictions": Map::from_iter(columns), "notes": predicted.notes}),
                )
            }
            None => Ok(format_delimited(&build_spreadsheet(&predicted), b',')),
        }
    }

    /// Fails if the model file or the experiment stands where the rows belong.
    fn check_argument_order(&self) -> Result<()> {
        let (first, Some(second)) = (&self.choice.experiment, &self.file) else { return Ok(()) };
        // An example is both an experiment and a data file.
        let is_example = |path: &Path| path.to_string_lossy().starts_with("example:");
        let is_model = |path: &Path| {
            model_file::is_model_file(path)
                || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        };
        let is_swapped = !is_model(first)
            && !is_example(first)
            && (is_model(second)
                || (is_example(second) && first.is_file() && input::read_experiment(first).is_err()));
        ensure!(
            !is_swapped,
            "The arguments are swapped. Give the model or the experiment first, and then the rows to predict: holdout predict {} {}",
            second.display(),
            first.display()
        );
        Ok(())
    }

    /// Returns the model's name and its predictions.
    fn predict_with_model_file(&self, rows: NewRows) -> Result<(String, Predicted)> {
        let ModelSelection { experiment: path, model, options } = &self.choice;
        for (option, is_given) in [
            ("--model", model.is_some()),
            ("--all-rows", self.all_rows),
            ("--threads", options.threads.is_some()),
            ("--device", !matches!(options.device, Device::Auto)),
        ] {
            ensure!(!is_given, "{option} does not apply to a model file, which contains one fitted model.");
        }
        let file = model_file::read_model_file(path)?;
        Ok((file.name, model_file::predict_rows(file.model, rows, &options.weights)?))
    }

    /// Returns the model's name and its predictions.
    fn predict_with_experiment(&self, rows: NewRows) -> Result<(String, Predicted)> {
        let evaluated = self.choice.run_experiment(
            |model| model.status == Status::Done,
            |study| {
                let advice =
                    "This experiment is a time series, so it cannot predict new rows. Use `holdout run` to forecast it.";
                study.metadata.is_tabular().then_some(()).context(advice)
            },
        )?;
        let inferred_options = Box::new(evaluated.inferred_options.clone());
        let query = ExplainQuery::Predict { rows, from_all_rows: self.all_rows, inferred_options };
        let Explanation::Predicted(predicted) = evaluated.explain(None, query)? else {
            unreachable!("the response to a Predict query is Predicted")
        };
        Ok((evaluated.model, predicted))
    }
}

fn convert_column_to_json(column: &Column) -> Value {
    let texts = || (0..column.values.len()).map(|row| column.format_cell(row)).collect();
    column.as_numbers().map_or_else(texts, Value::from)
}

fn write_predictions(path: &Path, predicted: &Predicted) -> Result<()> {
    let sheet = build_spreadsheet(predicted);
    let bytes = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx")) {
        block_on(TaskExecutor::default().run(&WorkbookRequest(sheet), &NoopHost))?.into_vec()
    } else {
        format_delimited(&sheet, b',').into_bytes()
    };
    std::fs::write(path, bytes).with_context(|| format!("Cannot write {}", path.display()))
}
