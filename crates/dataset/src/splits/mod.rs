//! Builds the folds that an experiment's `split` and `resampling` describe.

mod fold;
mod tabular;
mod temporal;

use holdout_spec::{Diagnostic, Experiment, Resampling, Split};

pub use self::fold::{Fold, FoldOrdering, Folds, resolve_row_count};
use self::tabular::{Splitter, build_folds};
use self::temporal::split_by_time;
use crate::metadata::DatasetMetadata;

impl Folds {
    pub fn new(experiment: &Experiment, metadata: &DatasetMetadata) -> Result<Self, Diagnostic> {
        let by_time =
            |resampling| split_by_time(&metadata.periods, metadata.horizon, &experiment.split, resampling);
        match &experiment.resampling {
            _ if experiment.split == Split::All => Ok(build_test_only_folds(metadata)),
            _ if !experiment.dataset.data.is_series() => build_folds(experiment, metadata),
            Some(random_folds @ Resampling::Vfold { .. }) => {
                let folds = by_time(None)?;
                let resamples = Splitter::new(metadata, experiment.seed)
                    .build_resamples(&(0..folds.training_rows).into(), random_folds)?;
                Ok(Self { possible_resamples: resamples.len(), resamples, ..folds })
            }
            resampling => by_time(resampling.as_ref()),
        }
    }
}

/// Makes every row a test row, for forecasts that need no training.
fn build_test_only_folds(metadata: &DatasetMetadata) -> Folds {
    let rows = metadata.target.len();
    let fold = |assess: std::ops::Range<usize>| match metadata.is_tabular() {
        true => Fold::new_unordered((0..0).into(), assess.into()),
        false => Fold::new_chronological(0..0, assess),
    };
    Folds {
        test_rows: (0..rows).into(),
        training_rows: 0,
        test: vec![fold(0..rows)],
        resamples: Vec::new(),
        inner: Vec::new(),
        in_sample: None,
        last: fold(rows..rows + usize::from(!metadata.is_tabular())),
        possible_resamples: 0,
    }
}
