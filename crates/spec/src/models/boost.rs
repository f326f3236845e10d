//! Gradient-boosted trees, grown leaf-wise on histograms.

use serde::{Deserialize, Serialize};

use super::common::trees::{DEPTH, MTRY, estimate_binning_seconds};
use super::common::{NAME, RECIPE, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, FitSize, ForecastMode, ModelDescriptor,
    ModelInputs, ModelPreset, Nesting, Role, Runtime,
};
use crate::ModelParams;
use crate::schema::{Field, FieldType, ROWS, TRANSFORM, VariantSchema};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boost {
    pub trees: usize,
    pub learn_rate: f64,
    pub tree_depth: Option<usize>,
    pub leaves: usize,
    pub min_n: usize,
    pub loss_reduction: f64,
    pub mtry: Option<usize>,
    pub sample_size: f64,
    pub stop_iter: Option<usize>,
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "boost",
        label: "Boosted trees",
        help: "Adds small trees one at a time, each fitted to the residuals of the trees before it.",
        fields: &[
            NAME,
            Field::new("trees", "Trees", FieldType::integer(1.0, 20_000.0))
                .help("The number of trees. Too many overfit. It is called trees in tidymodels and n_estimators in LightGBM.")
                .default("100")
                .tuning(r#"{"range": [10, 1000]}"#),
            Field::new("learn_rate", "Learning rate", FieldType::real(1e-10, 1.0))
                .help("Shrinks the contribution of each tree. A smaller rate needs more trees. It is called learning_rate in LightGBM.")
                .default("0.1")
                .tuning(r#"{"range": [0.003, 0.3], "scale": "log"}"#),
            DEPTH
                .help("The maximum number of splits between the root and a leaf. At depth 1, features do not \
                 interact. It is called max_depth in LightGBM.")
                .optional("no limit"),
            Field::new("min_n", "Minimum leaf size", ROWS)
                .help("The minimum number of training rows in a leaf. It is called min_n in tidymodels and min_data_in_leaf in LightGBM.")
                .default("20")
                .tuning(r#"{"range": [2, 40]}"#),
            Field::new("stop_iter", "Early stopping patience (trees)", FieldType::integer(1.0, 20_000.0))
                .help(
                    "Holds out 10% of the training set (the latest rows of a time series), and stops \
                     when this many consecutive trees have not reduced the loss on those rows. The trees \
                     up to the best one are kept.",
                )
                .optional("no early stopping")
                .tuning(r#"{"range": [3, 20]}"#),
            Field::new("leaves", "Maximum leaves", FieldType::integer(2.0, 4096.0))
                .help("The maximum number of leaves in a tree. The leaf with the largest gain is split first. It is called num_leaves in LightGBM.")
                .default("31")
                .tuning(r#"{"range": [4, 128], "scale": "log"}"#)
                .advanced(),
            Field::new("loss_reduction", "Minimum loss reduction", FieldType::real(0.0, 1e15))
                .help("The gain that a split must achieve. In regression, it is measured in the sum of squared \
                 errors. It is called loss_reduction in tidymodels and min_gain_to_split in LightGBM.")
                .default("0")
                .tuning(r#"{"range": [1e-10, 31.6], "scale": "log"}"#)
                .advanced(),
            MTRY.help("The features are sampled at random for each node. It is called mtry in tidymodels.").optional("all").advanced(),
            Field::new("sample_size", "Proportion of rows per tree", FieldType::real(0.01, 1.0))
                .help("The rows are sampled at random for each tree. It is called sample_size in tidymodels and bagging_fraction in LightGBM.")
                .default("1")
                .tuning(r#"{"range": [0.1, 1]}"#)
                .advanced(),
            SEARCH,
            TRANSFORM,
            RECIPE,
        ],
    },
    presets: &[ModelPreset { label: "Boosted trees", fields: "{}" }],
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
    let ModelParams::Boost(boost) = params else { unreachable!() };
    let FitSize { rows, columns, .. } = size;
    let max_leaves = (boost.tree_depth.unwrap_or(20) as f64).exp2();
    let leaves = (boost.leaves as f64).min(max_leaves).min(rows / boost.min_n as f64).max(1.0);
    let histogram_cost = rows * (columns + 8.0) * (1.0 + 0.3 * leaves.log2()) * 6e-10;
    let trees =
        boost.stop_iter.map_or(boost.trees as f64, |_| (boost.trees as f64).min(20.0 / boost.learn_rate));
    estimate_binning_seconds(size)
        + trees * (2e-6 + histogram_cost + leaves * columns * (rows / 3.0).min(255.0) * 6e-10)
}

fn to_shared_fit_key(params: &ModelParams) -> ModelParams {
    let &ModelParams::Boost(boost) = params else { unreachable!() };
    ModelParams::Boost(Boost { trees: 0, stop_iter: boost.stop_iter.and(Some(0)), ..boost })
}

fn merge_for_shared_fit(a: &ModelParams, b: &ModelParams) -> ModelParams {
    let (&ModelParams::Boost(a), &ModelParams::Boost(b)) = (a, b) else { unreachable!() };
    ModelParams::Boost(Boost { trees: a.trees.max(b.trees), stop_iter: a.stop_iter.max(b.stop_iter), ..a })
}
