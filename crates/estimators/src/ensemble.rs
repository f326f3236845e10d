//! A fitted model of an experiment: one workflow, or the members of a combination.

use std::sync::{Arc, Mutex, PoisonError};

use holdout_codec::hash_value;
use holdout_dataset::Fold;
use holdout_features::{Dataset, PcaCache};
use holdout_protocol::{EnsembleNode, EnsembleSpec, ForestShard};
use holdout_spec::{Device, Diagnostic};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::predictions::Predictions;
use crate::views::FitSettings;
use crate::workflow::FittedWorkflow;

/// The limit on the values of the rows that are predicted at once: 64 MB.
const MAX_CHUNK_VALUES: usize = 8_000_000;

#[derive(Serialize, Deserialize)]
pub struct FittedEnsemble {
    pub members: Vec<FittedWorkflow>,
    root: EnsembleNode,
}

/// The last ensemble that was fitted, so that consecutive requests about one model share its fit.
#[derive(Default)]
pub struct EnsembleCache(Mutex<Option<(u64, Arc<FittedEnsemble>)>>);

impl FittedEnsemble {
    /// Returns `None` for a combination.
    pub fn as_single_workflow(&self) -> Option<&FittedWorkflow> {
        self.members.first().filter(|_| matches!(self.root, EnsembleNode::Member(_)))
    }

    /// Combines the row-major predictions that `predict_member` gives for each member.
    pub fn predict(
        &self,
        predict_member: impl Fn(&FittedWorkflow) -> Result<Predictions, Diagnostic>,
    ) -> Result<Vec<f64>, Diagnostic> {
        let predictions = self.members.iter().map(|member| Ok(predict_member(member)?.to_row_major()));
        Ok(combine_members(&self.root, &predictions.collect::<Result<Vec<_>, Diagnostic>>()?))
    }
}

fn combine_members(node: &EnsembleNode, predictions: &[Vec<f64>]) -> Vec<f64> {
    match node {
        EnsembleNode::Member(index) => predictions[*index].clone(),
        EnsembleNode::Average(average, children) => {
            let children = children.iter().map(|child| combine_members(child, predictions)).collect_vec();
            average.combine_predictions(&children, |child| child)
        }
    }
}

/// Returns how many rows to predict at once.
pub fn compute_chunk_size(feature_count: usize, output_count: usize, sequence_length: usize) -> usize {
    (MAX_CHUNK_VALUES / (feature_count + output_count + 8) / sequence_length).max(1)
}

/// Fits on the CPU, whichever device the run used.
pub fn create_fit_settings(spec: &EnsembleSpec) -> FitSettings {
    FitSettings {
        seed: spec.seed,
        is_purged: spec.is_purged,
        device: Device::Cpu,
        shard: ForestShard::ALL_TREES,
    }
}

impl EnsembleCache {
    /// Returns the model that is described by `spec`, fitted on the training rows of `fold`.
    pub fn get_or_fit(
        &self,
        spec: &EnsembleSpec,
        dataset: &Dataset,
        fold: &Fold,
        pca_cache: &PcaCache,
    ) -> Result<Arc<FittedEnsemble>, Diagnostic> {
        let settings = create_fit_settings(spec);
        let origin_row = (!dataset.metadata.is_tabular()).then(|| fold.assess.get_row(0));
        let key = hash_value(&(spec, &fold.train, origin_row));
        let mut entry = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, ensemble)) = entry.as_ref().filter(|(cached_key, _)| *cached_key == key) {
            return Ok(ensemble.clone());
        }
        // A forest can take hundreds of megabytes, so the previous fit is freed first.
        *entry = None;
        let fit_member =
            |member| Ok(FittedWorkflow::fit(member, dataset, fold, pca_cache, settings, false)?.0);
        let members = spec.members.iter().map(fit_member).collect::<Result<_, Diagnostic>>()?;
        Ok(entry.insert((key, Arc::new(FittedEnsemble { members, root: spec.root.clone() }))).1.clone())
    }
}
