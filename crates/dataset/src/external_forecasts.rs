//! Columns of forecasts that were made outside Holdout.

use holdout_spec::{Candidate, Experiment, JsonPath, ModelParams, Split};
use serde::{Deserialize, Serialize};

/// The external forecasts that a dataset must provide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExternalForecasts {
    /// Each column with the path of the field that names it.
    pub columns: Vec<(String, JsonPath)>,
    /// Every row that has all the forecasts is a test row, the first ones too.
    pub tests_all: bool,
    /// With `tests_all`, even a forecast with few values restricts the test rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_common_rows: bool,
}

impl ExternalForecasts {
    pub fn from_experiment(experiment: &Experiment, candidates: &[Vec<Candidate>]) -> Self {
        let columns = experiment.models.iter().zip(candidates).filter_map(|(entry, candidates)| {
            let ModelParams::Supplied { column } = &candidates.first()?.workflow.model else { return None };
            Some((column.clone(), entry.path.key("column")))
        });
        Self {
            columns: columns.collect(),
            tests_all: experiment.split == Split::All,
            uses_common_rows: experiment.uses_common_rows,
        }
    }
}
