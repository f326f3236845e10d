//! Columns of a series that a model reads as they are, without features.

use holdout_spec::text::format_unknown_name;
use holdout_spec::{Diagnostic, JsonPath};

use super::time_series_table::TimeSeriesTable;

#[derive(Clone)]
pub struct CovariateColumn {
    pub name: String,
    /// One for each row of the table, which may go on past the target's last value.
    pub values: Vec<f64>,
    /// Whether `values` are the codes of categories.
    pub is_categorical: bool,
}

impl TimeSeriesTable {
    pub(super) fn extract_covariate(&self, name: &str) -> Result<CovariateColumn, Diagnostic> {
        if let Some(column) = self.columns.iter().find(|column| column.name == name) {
            return Ok(CovariateColumn {
                name: name.into(),
                values: column.values.clone(),
                is_categorical: false,
            });
        }
        let text_columns = || {
            self.non_numeric_columns
                .iter()
                .filter_map(|column| Some((column.name.as_str(), column.as_text()?.1)))
        };
        let (_, codes) = text_columns().find(|(other, _)| *other == name).ok_or_else(|| {
            let names = self
                .columns
                .iter()
                .map(|column| column.name.as_str())
                .chain(text_columns().map(|(name, _)| name));
            JsonPath::from_dotted("models").to_diagnostic(format_unknown_name(
                "covariate column",
                name,
                names,
            ))
        })?;
        let values = codes.iter().map(|&code| f64::from(code)).collect();
        Ok(CovariateColumn { name: name.into(), values, is_categorical: true })
    }
}
