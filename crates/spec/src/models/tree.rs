//! A CART decision tree with cost-complexity pruning.

use serde::{Deserialize, Serialize};

use super::common::trees::{DEPTH, MIN_SPLIT_SIZE, estimate_binning_seconds, estimate_depth};
use super::common::{NAME, RECIPE, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, FitSize, ForecastMode, ModelDescriptor,
    ModelInputs, ModelPreset, Nesting, Role, Runtime,
};
use crate::ModelParams;
use crate::schema::{Field, FieldType, ROWS, TRANSFORM, VariantSchema};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DecisionTree {
    pub tree_depth: usize,
    pub min_n: usize,
    pub min_leaf: Option<usize>,
    pub cost_complexity: f64,
}

impl DecisionTree {
    /// Unless given, a third of `min_n`, as rpart's `minbucket`.
    pub fn min_leaf_size(&self) -> usize {
        self.min_leaf.unwrap_or((self.min_n + 1) / 3).max(1)
    }
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "tree",
        label: "Decision tree",
        help: "Splits the rows with a sequence of yes-or-no questions, and predicts the mean or the majority \
         class of the training rows in each leaf.",
        fields: &[
            NAME,
            Field::new("cost_complexity", "Cost complexity", FieldType::real(0.0, 1.0))
                .help(
                    "Pruning keeps only the splits that reduce the error by more than this fraction of \
                     the root node's error. It is called cost_complexity in tidymodels and cp in rpart.",
                )
                .default("0.01")
                .tuning(r#"{"range": [0.00001, 0.1], "scale": "log"}"#),
            DEPTH
                .help("The maximum number of splits between the root and a leaf. It is called tree_depth in \
                 tidymodels and max_depth in scikit-learn.")
                .default("30"),
            MIN_SPLIT_SIZE
                .help("A node with fewer rows is not split. It is called min_n in tidymodels and min_samples_split in scikit-learn.")
                .default("20"),
            Field::new("min_leaf", "Minimum leaf size", ROWS)
                .help("The minimum number of training rows in a leaf. It is called minbucket in rpart and min_samples_leaf in scikit-learn.")
                .optional("a third of the minimum node size")
                .advanced(),
            SEARCH,
            TRANSFORM,
            RECIPE,
        ],
    },
    presets: &[ModelPreset { label: "Decision tree", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Native),
        supports_tabular: true,
        supports_regression: true,
        supports_classification: true,
        needs_training_rows: true,
        can_extrapolate: false,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(estimate_fit_seconds),
    batching: BatchingPolicy::SharedFit {
        to_key: to_shared_fit_key,
        merge: merge_for_shared_fit,
        to_smallest_shard: None,
    },
};

fn estimate_fit_seconds(params: &ModelParams, size: FitSize) -> f64 {
    let ModelParams::Tree(tree) = params else { unreachable!() };
    let depth = estimate_depth(size, tree.min_n).min(tree.tree_depth as f64);
    estimate_binning_seconds(size) + size.rows * (size.columns + 4.0) * depth * 5e-9
}

fn to_shared_fit_key(params: &ModelParams) -> ModelParams {
    let &ModelParams::Tree(tree) = params else { unreachable!() };
    ModelParams::Tree(DecisionTree { min_leaf: Some(tree.min_leaf_size()), ..Default::default() })
}

fn merge_for_shared_fit(a: &ModelParams, b: &ModelParams) -> ModelParams {
    let (&ModelParams::Tree(a), &ModelParams::Tree(b)) = (a, b) else { unreachable!() };
    ModelParams::Tree(DecisionTree {
        tree_depth: a.tree_depth.max(b.tree_depth),
        min_n: a.min_n.min(b.min_n),
        min_leaf: Some(a.min_leaf_size()),
        cost_complexity: a.cost_complexity.min(b.cost_complexity),
    })
}
