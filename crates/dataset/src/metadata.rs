use std::ops::Range;

use holdout_spec::{
    Candidate, Classes, DatasetSpec, Date, Experiment, History, ModelSpec, PredictionGrid, SplitColumn, Step,
};
use holdout_table::{Assumption, Frequency, MISSING_CODE, Timestamp};
use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::external_forecasts::ExternalForecasts;
use crate::identifiers::Subjects;
use crate::row_index::{RowIndex, TimeIndex};
use crate::rows::Rows;

/// A table's key and the specification of the features and target to build from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetRequest {
    pub table: u64,
    pub framing: DatasetSpec,
    /// One of the target's horizons. All have the same origins.
    pub horizon: usize,
    /// The largest number of target lags that any model needs. Origins without them are dropped.
    pub target_lag_count: usize,
    /// The columns by which tabular rows are split.
    pub keys: Vec<SplitColumn>,
    pub supplied: ExternalForecasts,
    /// The features that some recipe names. One of them is kept even if it looks like a row ID or a copy of the target.
    pub recipe_columns: Vec<String>,
    /// The columns of a series that some model reads as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covariate_columns: Vec<String>,
}

impl DatasetRequest {
    pub fn new(table: u64, experiment: &Experiment, horizon: usize, candidates: &[Vec<Candidate>]) -> Self {
        // An iterative search may reach any candidate.
        let iterative_models = experiment.models.iter().filter(|entry| entry.search.max_iterations() > 0);
        let build_extreme_candidates = |entry: &ModelSpec| {
            let kept = entry.build_missing_kept_candidate([].iter()).ok().flatten();
            [entry.build_largest_candidate().ok(), kept]
        };
        let largest_candidates = iterative_models.flat_map(build_extreme_candidates).flatten().collect_vec();
        let lag_counts = candidates
            .iter()
            .flatten()
            .chain(&largest_candidates)
            .map(|candidate| candidate.workflow.count_target_lags());
        let keys = experiment
            .split
            .get_split_column()
            .into_iter()
            .chain(experiment.resampling.as_ref().and_then(|resampling| resampling.get_split_column()));
        let mut framing = experiment.dataset.clone();
        // The label affects no result, so it must not invalidate the cache.
        framing.target.label = None;
        // Each workflow carries its transform.
        framing.target.transform = Default::default();
        let supplied = ExternalForecasts::from_experiment(experiment, candidates);
        if supplied.tests_all {
            // No model reads features then, and their lags would only cost rows.
            (framing.features, framing.target.over) = (Some(Vec::new()), Vec::new());
        }
        let recipes = candidates.iter().filter_map(|candidates| Some(&candidates.first()?.workflow.recipe));
        let models = candidates.iter().flatten().map(|candidate| &candidate.workflow.model);
        let covariate_columns =
            models.flat_map(|model| model.iter_covariate_columns()).unique().cloned().collect();
        let recipe_columns = recipes.flatten().flat_map(Step::list_names).unique().cloned().collect();
        Self {
            covariate_columns,
            recipe_columns,
            table,
            framing,
            horizon,
            supplied,
            keys: keys.collect(),
            target_lag_count: lag_counts.max().unwrap_or(0),
        }
    }
}

/// A dataset without its feature values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetMetadata {
    /// A hash of the dataset's content.
    pub key: u64,
    pub frequency: Frequency,
    pub horizon: usize,
    /// Each origin's period index, or each row's index in its table.
    #[serde(with = "holdout_table::raw")]
    pub periods: Vec<usize>,
    pub row_index: RowIndex,
    #[serde(with = "holdout_table::packed::numbers")]
    pub target: Vec<f64>,
    pub classes: Option<Classes>,
    /// The split columns, by the experiment field that names them.
    pub labels: IndexMap<String, CategoricalColumn>,

    pub features: Vec<String>,

    /// The features that have a blank after a known value.
    pub carried_features: Vec<String>,
    /// A column that says which subject each row is about, if some subjects have several rows.
    pub subjects: Option<Subjects>,
    pub notes: Vec<String>,
    pub assumptions: Vec<Assumption>,
}

/// A column as categories.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CategoricalColumn {
    pub names: Vec<String>,
    #[serde(with = "holdout_table::packed::codes")]
    pub codes: Vec<u32>,
}

impl CategoricalColumn {
    pub fn has_missing(&self, rows: &Rows) -> bool {
        self.codes.contains(&MISSING_CODE) && rows.iter().any(|row| self.codes[row] == MISSING_CODE)
    }
}

impl DatasetMetadata {
    pub fn is_tabular(&self) -> bool {
        matches!(self.row_index, RowIndex::Tabular { .. })
    }

    pub fn time_index(&self) -> Option<&TimeIndex> {
        match &self.row_index {
            RowIndex::Tabular { .. } => None,
            RowIndex::Temporal(index) => Some(index),
        }
    }

    pub fn prediction_grid(&self) -> Option<&PredictionGrid> {
        match &self.row_index {
            RowIndex::Tabular { prediction_grid } => prediction_grid.as_ref(),
            RowIndex::Temporal(_) => None,
        }
    }

    /// [`TimeIndex::origins`], or empty for tabular data.
    pub fn origins(&self) -> &[Timestamp] {
        self.time_index().map_or(&[], |index| &index.origins)
    }

    /// [`TimeIndex::times`], or empty for tabular data.
    pub fn times(&self) -> &[Timestamp] {
        self.time_index().map_or(&[], |index| &index.times)
    }

    /// [`TimeIndex::latest`], or empty for tabular data.
    pub fn latest(&self) -> &[f64] {
        self.time_index().map_or(&[], |index| &index.latest)
    }

    /// [`TimeIndex::series`], or empty for tabular data.
    pub fn series(&self) -> &[f64] {
        self.time_index().map_or(&[], |index| &index.series)
    }

    /// [`TimeIndex::calendar`], or empty for tabular data.
    pub fn calendar(&self) -> &[Timestamp] {
        self.time_index().map_or(&[], |index| &index.calendar)
    }

    /// [`TimeIndex::seasons`], or `None` for tabular data.
    pub fn seasons(&self) -> Option<&[usize]> {
        self.time_index()?.seasons.as_deref()
    }

    /// The number of values in one prediction.
    pub fn outputs_per_row(&self) -> usize {
        Classes::outputs_per_row(self.classes.as_ref())
    }

    /// Returns the index, within one row's prediction, of the event's probability or of the only value.
    pub fn get_event_index(&self) -> usize {
        self.classes.as_ref().map_or(0, |classes| classes.event.min(self.outputs_per_row() - 1))
    }

    /// Formats `row` as its origin's date, or as its number in tabular data.
    pub fn format_row_label(&self, row: usize) -> String {
        match self.periods.get(row) {
            Some(period) if self.is_tabular() => format!("row {}", period + 1),
            None if self.is_tabular() => "a point on the plotted curve or surface".into(),
            period => self
                .frequency
                .format_label(self.calendar()[period.map_or(self.series().len() - 1, |&period| period)]),
        }
    }

    pub fn get_date(&self, period: usize) -> Date {
        Date::new(self.calendar()[period], self.frequency)
    }

    /// Returns the periods that the results show as the history.
    pub fn get_history_range(&self) -> Range<usize> {
        self.series().len().saturating_sub(History::MAX_PERIODS)..self.series().len()
    }
}
