//! Encodes new tabular rows as the features of the training file, and predicts them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use holdout_dataset::Rows;
use holdout_features::{Dataset, FeatureMatrix, FeatureType, convert_to_numbers, derive_table};
use holdout_protocol::explain::{Input, NewRows};
use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_spec::{Data, DatasetSpec, Derivation, Diagnostic};
use holdout_stats::{find_mode, to_sorted};
use holdout_table::{Column, ColumnKind, ReadOptions, Table, list_formula_names};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::levels::match_levels;
use super::new_rows::{find_input_column, parse_typed_row, read_new_file};
use super::warnings::RowWarnings;
use crate::ensemble::{FittedEnsemble, compute_chunk_size};
use crate::views::PredictionView;

const MAX_CELLS: usize = 10_000_000;
/// A form offers no list of more levels than this.
const MAX_OFFERED_LEVELS: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct TabularSchema {
    pub inputs: Vec<Input>,
    data: Data,
    /// The derivations that lead from the inputs to the features.
    derivations: Vec<Derivation>,
    features: Vec<FeatureSchema>,
}

#[derive(Serialize, Deserialize)]
struct FeatureSchema {
    name: Arc<str>,
    /// A category ends with the level that stands for all unknown ones.
    feature_type: FeatureType,
    /// For each level, whether a training row has it.
    is_seen: Vec<bool>,
}

/// Returns the columns that the features of `dataset` are made of, and the derivations that make them.
fn trace_sources<'a>(spec: &'a DatasetSpec, dataset: &'a Dataset) -> (HashSet<&'a str>, Vec<Derivation>) {
    let mut columns: HashSet<&str> = dataset.names.iter().map(|name| &**name).collect();
    let mut derivations = Vec::new();
    for derivation in spec.derive.iter().rev() {
        let (output, sources) = match derivation {
            Derivation::Log(log) => (log.name.as_ref().unwrap_or(&log.from), vec![log.from.as_str()]),
            Derivation::Formula { name, formula } => (name, list_formula_names(formula)),
            _ => continue,
        };
        if columns.remove(output.as_str()) {
            columns.extend(sources);
            derivations.insert(0, derivation.clone());
        }
    }
    (columns, derivations)
}

/// Describes the columns of `table` that a new row needs.
pub fn list_inputs(spec: &DatasetSpec, table: &Table, dataset: &Dataset) -> Vec<Input> {
    let (required, _) = trace_sources(spec, dataset);
    table
        .columns
        .iter()
        .filter(|column| required.contains(column.name.as_str()))
        .map(describe_input)
        .collect()
}

fn describe_input(column: &Column) -> Input {
    let values = convert_to_numbers(column);
    let typical = match column.kind() {
        ColumnKind::Text | ColumnKind::Boolean => find_mode(&values),
        _ => Some(to_sorted(&values)).and_then(|sorted| sorted.get(sorted.len() / 2).copied()),
    };
    let levels = match column.as_text() {
        Some((levels, _)) if levels.len() <= MAX_OFFERED_LEVELS => levels.to_vec(),
        _ if column.kind() == ColumnKind::Boolean => vec!["false".into(), "true".into()],
        _ => Vec::new(),
    };
    let typical_row = values.iter().position(|&value| Some(value) == typical);
    let typical = typical_row.and_then(|row| column.format_cell(row)).unwrap_or_default();
    Input { name: column.name.clone(), kind: column.kind(), levels, typical }
}

impl TabularSchema {
    pub fn new(spec: DatasetSpec, table: &Table, dataset: &Dataset, training_rows: &Rows) -> Self {
        let describe_feature = |index: usize| {
            let codes = training_rows.select_values(&dataset.features[index]);
            let (feature_type, mut is_seen) =
                (dataset.feature_types[index].to_training_levels(&codes), Vec::new());
            if let FeatureType::Category(levels) = &feature_type {
                is_seen.resize(levels.len(), false);
                codes.iter().filter(|code| !code.is_nan()).for_each(|&code| is_seen[code as usize] = true);
            }
            FeatureSchema { name: dataset.names[index].clone(), feature_type, is_seen }
        };
        let features = (0..dataset.names.len()).map(describe_feature).collect_vec();
        let mut inputs = list_inputs(&spec, table, dataset);
        for input in inputs.iter_mut().filter(|input| input.kind == ColumnKind::Text) {
            let feature = features.iter().find(|feature| *feature.name == input.name);
            if let Some(FeatureType::Category(levels)) = feature.map(|feature| &feature.feature_type) {
                input.levels.retain(|level| levels.contains(level));
                if !levels.contains(&input.typical) {
                    input.typical.clear();
                }
            }
        }
        Self {
            inputs,
            derivations: trace_sources(&spec, dataset).1,
            // The filter chose the training rows. Every new row gets a prediction.
            data: Data { filter: None, ..spec.data },
            features,
        }
    }

    /// Returns the parsed `rows` and, for a file, the text of its cells.
    pub fn read_rows(
        &self,
        rows: &NewRows,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Table, Table), Diagnostic> {
        match rows {
            NewRows::Typed(cells) => Ok((parse_typed_row(cells, &self.inputs)?, Table::default())),
            NewRows::File(bytes) => {
                let (parsed, cell_texts) = read_new_file(bytes, &self.inputs, options)?;
                notes.extend(parsed.notes);
                Ok((parsed.table, cell_texts))
            }
        }
    }

    /// Returns `output_count` values for each row of `given`.
    pub fn predict(
        &self,
        ensemble: &FittedEnsemble,
        given: &Table,
        output_count: usize,
        notes: &mut Vec<String>,
        warnings: &mut RowWarnings,
        report_progress: &dyn Fn(f64),
    ) -> Result<Vec<f64>, Diagnostic> {
        let row_count = given.row_count();
        if row_count * (given.columns.len() + output_count) > MAX_CELLS {
            let limit = format_thousands(MAX_CELLS);
            return Err(Diagnostic::from_message(format!(
                "The limit is {limit} cells. Split the file, and predict each part separately."
            )));
        }
        let columns = self.encode_features(given, notes, warnings)?;
        let (chunk_size, mut predictions) = (compute_chunk_size(columns.len(), output_count, 1), Vec::new());
        for start in (0..row_count).step_by(chunk_size) {
            let rows = start..row_count.min(start + chunk_size);
            predictions.extend(ensemble.predict(|member| {
                let mut features = FeatureMatrix::without_features(&rows.clone().into());
                for (schema, column) in self.features.iter().zip(&columns) {
                    features.push_feature(&schema.name, &schema.feature_type, column[rows.clone()].into());
                }
                member.predict(PredictionView::from_features(features, 1, None))
            })?);
            report_progress(rows.end as f64 / row_count as f64);
        }
        Ok(predictions)
    }

    /// Returns the levels of `input` in the training file. Empty if it has too many and is not a feature itself.
    fn get_known_levels<'a>(&'a self, input: &'a Input) -> &'a [String] {
        let feature = self.features.iter().find(|feature| *feature.name == input.name);
        match feature.map(|feature| &feature.feature_type) {
            Some(FeatureType::Category(levels)) => levels,
            _ => &input.levels,
        }
    }

    /// Returns the columns of `given` that the model reads, with the names and the spellings of the training file.
    fn select_inputs(&self, given: &Table, notes: &mut Vec<String>) -> Table {
        let select_column = |input: &Input| {
            let mut column =
                Column { name: input.name.clone(), ..find_input_column(given, &input.name)?.clone() };
            let changes = match_levels(&mut column, self.get_known_levels(input));
            if !changes.is_empty() {
                let changes = changes.iter().map(|(old, new)| format!("\"{old}\" as \"{new}\""));
                notes.push(format!("In {}, Holdout read {}.", input.name, format_list(changes)));
            }
            Some(column)
        };
        Table { columns: self.inputs.iter().filter_map(select_column).collect() }
    }

    fn encode_features(
        &self,
        given: &Table,
        notes: &mut Vec<String>,
        warnings: &mut RowWarnings,
    ) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let inputs = self.select_inputs(given, notes);
        let derived = derive_table(&inputs, &self.data, &self.derivations)?.table;
        let encode = |schema: &FeatureSchema| match derived.get_column(&schema.name) {
            Some(column) => Ok(schema.encode_column(column, notes, warnings)),
            None => {
                Err(Diagnostic::from_message(format!("The rows are missing the column \"{}\".", schema.name)))
            }
        };
        let columns = self.features.iter().map(encode).try_collect()?;
        let incomplete_columns =
            inputs.columns.iter().filter(|column| column.count_missing() > 0).collect_vec();
        for column in &incomplete_columns {
            let message = format!("missing value of {}", column.name);
            (0..inputs.row_count())
                .filter(|&row| column.is_missing(row))
                .for_each(|row| warnings.add_warning(row, &message));
        }
        if !incomplete_columns.is_empty() {
            notes.push(format!(
                "Missing values of {} are handled as in the training set. No row is left out.",
                format_list(incomplete_columns.iter().map(|column| &column.name))
            ));
        }
        Ok(columns)
    }
}

impl FeatureSchema {
    /// Converts `column` to the level codes of the training file.
    fn encode_column(
        &self,
        column: &Column,
        notes: &mut Vec<String>,
        warnings: &mut RowWarnings,
    ) -> Vec<f64> {
        let mut values = convert_to_numbers(column);
        let (FeatureType::Category(known), Some((levels, _))) = (&self.feature_type, column.as_text()) else {
            return values;
        };
        let known_codes: HashMap<&String, usize> = known.iter().zip(0..).collect();
        let codes = levels
            .iter()
            .map(|level| known_codes.get(level).copied().unwrap_or(known.len() - 1))
            .collect_vec();
        values
            .iter_mut()
            .filter(|value| !value.is_nan())
            .for_each(|value| *value = codes[*value as usize] as f64);

        let unseen_rows =
            values.iter().positions(|&code| !code.is_nan() && !self.is_seen[code as usize]).collect_vec();
        for &row in &unseen_rows {
            let level = column.format_cell(row).unwrap_or_default();
            warnings.add_warning(row, &format!("unknown level of {}: {level}", column.name));
        }
        if !unseen_rows.is_empty() {
            let unseen = levels.iter().zip(&codes).filter(|(_, code)| !self.is_seen[**code]);
            notes.push(format!(
                "In {}, {} has a level that is not in the training set: {}. It counts as \"other\" if the model has that level, or else as the reference level.",
                pluralize(unseen_rows.len(), "row"),
                column.name,
                format_list(unseen.map(|(level, _)| format!("\"{level}\"")))
            ));
        }
        values
    }
}
