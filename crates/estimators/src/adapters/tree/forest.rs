//! A random forest. Resampling predicts with each tree as it is grown, and keeps none.

use holdout_codec::hash_value;
use holdout_models::tree::{BatchPredictor, Cart, Link, TreeParams};
use holdout_protocol::ForestShard;
use holdout_spec::{Forest, ModelParams};
use itertools::Itertools;

use super::model::TreeModel;
use super::out_of_bag::OutOfBagAccumulator;
use super::shared::{fit_shared_groups, get_target};
use crate::contract::{BatchResult, Estimator, FitReport, select_params};
use crate::fitted_model::FittedModel;
use crate::predictions::Predictions;
use crate::views::{FoldView, TrainingView};

pub struct ForestEstimator;

impl Estimator for ForestEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        _: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let (features, seed) = (training.list_native_features(), training.derive_seed());
        let cart = Cart::new(&features, get_target(training));
        let fit = |params: &Forest| {
            let mut builder = cart.create_builder(create_tree_params(params, training));
            let mut model =
                TreeModel::new(vec![0.0; training.output_count()], params.trees as f64, Link::Identity);
            for tree_index in 0..params.trees {
                builder.draw_bootstrap_sample(derive_tree_seed(seed, tree_index));
                model.push_tree(&builder.build_tree())?;
            }
            Ok(FittedModel::Trees(model))
        };
        Ok(select_params!(candidates, ModelParams::Forest).into_iter().map(fit).collect())
    }

    /// Grows only the trees of `FitSettings::shard`, and predicts their contribution to the mean.
    fn fit_predict_fold(
        &mut self,
        candidates: &[&ModelParams],
        fold: &FoldView,
        report: &mut FitReport,
    ) -> BatchResult<Predictions> {
        let features = fold.training.list_native_features();
        let cart = Cart::new(&features, get_target(&fold.training));
        Ok(fit_shared_groups(candidates, |covering, members| {
            let covering = select_params!(covering, ModelParams::Forest)[0];
            Ok(predict_group(&cart, covering, &select_params!(members, ModelParams::Forest), fold, report))
        }))
    }
}

fn create_tree_params(params: &Forest, training: &TrainingView) -> TreeParams {
    let mtry = Some(params.resolve_mtry(training.features().features.len(), training.classes.is_some()));
    TreeParams { depth: usize::MAX, min_split: params.min_n, min_leaf: 1, complexity: 0.0, mtry }
}

fn derive_tree_seed(fold_seed: u64, tree_index: usize) -> u64 {
    hash_value(&(fold_seed, tree_index))
}

/// Grows the forest `covering`. Each of `members` uses a prefix of its trees, truncated at its own `min_n`.
fn predict_group(
    cart: &Cart,
    covering: &Forest,
    members: &[&Forest],
    FoldView { training, input }: &FoldView,
    report: &mut FitReport,
) -> Vec<Predictions> {
    let (width, seed) = (training.output_count(), training.derive_seed());
    let mut builder = cart.create_builder(create_tree_params(covering, training));
    let columns = input.features.get_columns();
    let training_columns = training.data.get_all_rows().get_columns();
    let mut predictor = BatchPredictor::new(&columns, input.row_count);
    let node_sizes = members.iter().map(|member| member.min_n).unique();
    let mut sums_by_node_size =
        node_sizes.map(|size| (size, vec![0.0; input.row_count * width])).collect_vec();
    let mut out_of_bag = training
        .collects_diagnostics
        .then(|| OutOfBagAccumulator::new(training, &training_columns, covering.trees));
    let mut outputs = vec![Vec::new(); members.len()];
    let ForestShard { index: shard_index, count: shard_count } = training.settings.shard;
    for tree_index in 0..covering.trees {
        if tree_index % shard_count == shard_index {
            let draw_counts = builder.draw_bootstrap_sample(derive_tree_seed(seed, tree_index));
            out_of_bag.iter_mut().for_each(|accumulator| accumulator.set_sample(draw_counts));
            let tree = builder.build_tree();
            for (node_size, sums) in &mut sums_by_node_size {
                predictor.add_tree_scores(&tree, *node_size, sums, width);
            }
            out_of_bag.iter_mut().for_each(|accumulator| accumulator.add_tree(&tree));
        }
        out_of_bag.iter_mut().for_each(|accumulator| accumulator.record_stage(tree_index + 1));
        for (member, output) in
            members.iter().zip(&mut outputs).filter(|(member, _)| member.trees == tree_index + 1)
        {
            let sums =
                sums_by_node_size.iter().filter(|(size, _)| *size == member.min_n).flat_map(|(_, sums)| sums);
            *output = sums.map(|sum| sum / member.trees as f64).collect();
        }
    }
    if let Some(accumulator) = out_of_bag {
        accumulator.write_report(covering.trees, report);
    }
    outputs.into_iter().map(|output| Predictions::from_row_major(output, width)).collect()
}
