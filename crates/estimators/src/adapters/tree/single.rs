//! A decision tree. Candidates are pruned from one unpruned tree.

use holdout_models::tree::{Cart, Link, Tree, TreeParams};
use holdout_protocol::FitError;
use holdout_spec::{DecisionTree, ModelParams, TreeResults};

use super::model::TreeModel;
use super::shared::{fit_shared_groups, get_target, report_trees};
use super::summary::TreeSummaryBuilder;
use crate::contract::{BatchResult, Estimator, FitReport, select_params};
use crate::fitted_model::FittedModel;
use crate::views::TrainingView;

/// A diagram with more leaves is illegible.
const MAX_DRAWN_LEAVES: usize = 32;

pub struct DecisionTreeEstimator;

impl Estimator for DecisionTreeEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let (features, target) = (training.list_native_features(), get_target(training));
        let cart = Cart::new(&features, target);
        Ok(fit_shared_groups(candidates, |covering, members| {
            let unpruned = grow_tree(&cart, select_params!(covering, ModelParams::Tree)[0]);
            let prune = |params: &DecisionTree| {
                let tree =
                    unpruned.to_pruned(target, params.cost_complexity, params.tree_depth, params.min_n);
                let mut model = TreeModel::new(vec![0.0; tree.width], 1.0, Link::Identity);
                model.push_tree(&tree)?;
                if training.collects_diagnostics {
                    let mut gains = vec![0.0; features.len()];
                    tree.add_gains(&mut gains);
                    let drawing =
                        Some(TreeSummaryBuilder::new(training.features()).summarise(&tree, MAX_DRAWN_LEAVES));
                    report_trees(
                        report,
                        training,
                        gains,
                        tree.nodes.len() > 1,
                        TreeResults { drawing, ..TreeResults::default() },
                    );
                    report.fitted_values = Some(model.predict_matrix(training.data.get_all_rows()));
                }
                Ok::<_, FitError>(FittedModel::Trees(model))
            };
            select_params!(members, ModelParams::Tree).into_iter().map(prune).collect()
        }))
    }
}

fn grow_tree(cart: &Cart, params: &DecisionTree) -> Tree {
    let params = TreeParams {
        depth: params.tree_depth,
        min_split: params.min_n,
        min_leaf: params.min_leaf_size(),
        complexity: params.cost_complexity,
        mtry: None,
    };
    cart.create_builder(params).build_tree()
}
