//! What all explanations share: the fits, the feature groups and the sample of held-out rows.

use std::sync::Arc;

use holdout_codec::hash_value;
use holdout_dataset::{Fold, Rows};
use holdout_features::{Dataset, FeatureType, PcaCache, convert_days_to_timestamp};
use holdout_protocol::explain::{ExplainQuery, ExplainRequest, FeatureGroup, FeatureValue, SampleInfo};
use holdout_protocol::{EnsembleNode, Member};
use holdout_spec::Diagnostic;
use holdout_table::Table;
use indexmap::IndexMap;
use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::ensemble::{EnsembleCache, FittedEnsemble};

#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    pub request: &'a ExplainRequest,
    pub table: &'a Table,
    pub dataset: &'a Dataset,
    pub pca_cache: &'a PcaCache,
    pub ensemble_cache: &'a EnsembleCache,
    pub report_progress: &'a dyn Fn(f64),
}

impl Explainer<'_> {
    /// Returns the run's fit for `fold`, whose assessment rows may be a sample.
    pub(super) fn fit_model(&self, fold: &Fold) -> Result<Arc<FittedEnsemble>, Diagnostic> {
        // A series model is fitted up to the first assessment row of the unsampled fold.
        let fold = self.request.folds.iter().find(|original| original.train == fold.train).unwrap_or(fold);
        self.ensemble_cache.get_or_fit(&self.request.model, self.dataset, fold, self.pca_cache)
    }

    /// Returns `None` for a combination.
    pub(super) fn get_single_member(&self) -> Option<&Member> {
        let model = &self.request.model;
        model.members.first().filter(|_| matches!(model.root, EnsembleNode::Member(_)))
    }

    pub(super) fn list_groups(&self) -> Vec<FeatureGroup> {
        let mut groups: IndexMap<&str, Vec<usize>> = IndexMap::new();
        for (feature, column) in self.dataset.source_columns.iter().enumerate() {
            groups.entry(column).or_default().push(feature);
        }
        let create_group = |(column, features): (&str, Vec<usize>)| match features[..] {
            [only] => FeatureGroup { name: self.dataset.names[only].to_string(), features },
            _ => FeatureGroup { name: column.into(), features },
        };
        groups.into_iter().map(create_group).collect()
    }

    /// Returns the index into `groups` of each feature.
    pub(super) fn map_features_to_groups(&self, groups: &[FeatureGroup]) -> Vec<usize> {
        let mut group_indices = vec![0; self.dataset.names.len()];
        for (index, group) in groups.iter().enumerate() {
            group.features.iter().for_each(|&feature| group_indices[feature] = index);
        }
        group_indices
    }

    pub(super) fn create_rng(&self, salt: &str) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(hash_value(&(self.request.model.seed, salt)))
    }

    /// Draws at most `max_count` ascending indices below `count`. An even stride could alias with a season.
    pub(super) fn sample_indices(&self, count: usize, max_count: usize) -> Vec<usize> {
        let indices = rand::seq::index::sample(&mut self.create_rng("rows"), count, max_count.min(count));
        indices.into_iter().sorted_unstable().collect()
    }

    /// Returns the request's folds, with at most `max_row_count` assessment rows among them.
    pub(super) fn sample_folds(&self, max_row_count: usize) -> (Vec<Fold>, SampleInfo) {
        let all_folds = &self.request.folds;
        if let ExplainQuery::Breakdown(row) = self.request.query {
            let fold = all_folds[0].with_assess((row..row + 1).into());
            return (vec![fold], SampleInfo { rows: 1, ..self.request.basis });
        }
        let indices =
            self.sample_indices(all_folds.iter().map(|fold| fold.assess.len()).sum(), max_row_count);
        let (mut remaining, mut start, mut folds) = (indices.iter().peekable(), 0, Vec::new());
        for fold in all_folds {
            let end = start + fold.assess.len();
            let in_fold = remaining.peeking_take_while(|&&index| index < end);
            let assess: Rows = in_fold.map(|index| fold.assess.get_row(index - start)).collect();
            folds.extend((!assess.is_empty()).then(|| fold.with_assess(assess)));
            start = end;
        }
        (folds, SampleInfo { rows: indices.len(), ..self.request.basis })
    }

    /// Keeps the explained output of each row of `predictions`.
    pub(super) fn select_explained_output(&self, predictions: Vec<f64>) -> Vec<f64> {
        match self.dataset.metadata.outputs_per_row() {
            1 => predictions,
            output_count => predictions.chunks(output_count).map(|row| row[self.request.class]).collect(),
        }
    }

    pub(super) fn get_class_name(&self) -> Option<String> {
        self.dataset.metadata.classes.as_ref().map(|classes| classes.names[self.request.class].clone())
    }

    /// Returns `None` if `value` is missing.
    pub(super) fn decode_value(&self, feature: usize, value: f64) -> Option<FeatureValue> {
        (!value.is_nan()).then(|| match &self.dataset.feature_types[feature] {
            FeatureType::Number => FeatureValue::Number(value),
            FeatureType::Date => FeatureValue::Text(convert_days_to_timestamp(value).to_string()),
            FeatureType::Category(levels) => FeatureValue::Text(levels[value as usize].clone()),
        })
    }
}
