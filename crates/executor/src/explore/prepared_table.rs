//! A table after the filter, aggregation and derivations of the Data step.

use std::borrow::Cow;
use std::sync::Arc;

use holdout_authoring::TableSpec;
use holdout_features::{DerivedTable, TimeSeriesTable, derive_table};
use holdout_spec::{Derivation, Diagnostic, JsonPath};
use holdout_table::{Frequency, Table, Timestamp};

pub struct PreparedTable {
    pub table: Arc<Table>,
    /// `None` for a table that is not a time series.
    pub periods: Option<(Frequency, Vec<Timestamp>)>,
    pub notes: Vec<String>,
}

impl PreparedTable {
    /// Prepares the table as an experiment would. If its dates are invalid, the rows stay in file order.
    pub fn new(table: &Arc<Table>, table_spec: &TableSpec) -> Result<Self, Diagnostic> {
        let is_about_dates = |path: &JsonPath| {
            *path == JsonPath::from_dotted("data.time")
                || path.starts_with(&JsonPath::from_dotted("data.periods"))
        };
        match TimeSeriesTable::from_table(table, &table_spec.data, &table_spec.derive, None) {
            Ok(series_table) => Ok(Self {
                table: Arc::new(series_table.to_table()),
                periods: Some((series_table.frequency, series_table.times)),
                notes: series_table
                    .assumptions
                    .iter()
                    .map(|assumption| format!("{}.", assumption.text))
                    .chain(series_table.notes)
                    .collect(),
            }),
            Err(diagnostic) if is_about_dates(&diagnostic.path) => Self::from_tabular(table, table_spec),
            Err(diagnostic) => Err(diagnostic),
        }
    }

    fn from_tabular(source_table: &Arc<Table>, table_spec: &TableSpec) -> Result<Self, Diagnostic> {
        let mut notes = Vec::new();
        let row_wise_count = table_spec
            .derive
            .iter()
            .take_while(|derivation| matches!(derivation, Derivation::Formula { .. } | Derivation::Log(_)))
            .count();
        if row_wise_count < table_spec.derive.len() {
            notes.push(
                "Only formulas and logarithms are applied to the columns until the data can be read as a time series.".into(),
            );
        }
        let DerivedTable { mut table, notes: filter_notes, .. } =
            derive_table(source_table, &table_spec.data, &table_spec.derive[..row_wise_count])?;
        notes.extend(filter_notes);
        if !table_spec.data.drop.is_empty() {
            table.to_mut().columns.retain(|column| !table_spec.data.drop.contains(&column.name));
        }
        let table = if let Cow::Owned(table) = table { Arc::new(table) } else { source_table.clone() };
        Ok(Self { table, periods: None, notes })
    }
}
