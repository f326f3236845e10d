//! Random forests and bagged trees.

use serde::{Deserialize, Serialize};

use super::common::trees::{MIN_SPLIT_SIZE, MTRY, estimate_binning_seconds, estimate_depth};
use super::common::{NAME, RECIPE, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, FitSize, ForecastMode, ModelDescriptor,
    ModelInputs, ModelPreset, Nesting, Role, Runtime,
};
use crate::ModelParams;
use crate::schema::{Field, FieldType, TRANSFORM, VariantSchema};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    pub trees: usize,
    pub mtry: Option<usize>,
    pub min_n: usize,
    pub bagged: bool,
}

impl Forest {
    /// The number of features sampled at each node, out of `feature_count`. The defaults are Breiman's.
    pub fn resolve_mtry(&self, feature_count: usize, has_classes: bool) -> usize {
        let default = if has_classes { feature_count.isqrt() } else { feature_count / 3 };
        if self.bagged { feature_count } else { self.mtry.unwrap_or(default).min(feature_count) }.max(1)
    }
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "forest",
        label: "Random forest",
        help: "Averages many deep trees. Each is grown on a bootstrap sample of the rows, and considers a \
         random subset of the features at each split.",
        fields: &[
            NAME,
            Field::new("trees", "Trees", FieldType::integer(1.0, 10_000.0))
                .help("The number of trees. More trees take longer but do not overfit. It is called trees in \
                 tidymodels and n_estimators in scikit-learn.")
                .default("500")
                .tuning(r#"{"range": [50, 1000]}"#),
            MTRY.help("Sampling fewer features makes the trees less correlated. It is called mtry in tidymodels and max_features in scikit-learn.")
                .optional("a third (regression) or the square root (classification)"),
            MIN_SPLIT_SIZE
                .help("A node with fewer rows is not split. A row counts as many times as it was sampled. It is called min_n in tidymodels.")
                .default("5"),
            Field::new("bagged", "Use every feature (bagged trees)", FieldType::Flag)
                .help("Every split considers all the features, whatever number is set above.")
                .default("false"),
            SEARCH,
            TRANSFORM,
            RECIPE,
        ],
    },
    presets: &[
        ModelPreset { label: "Random forest", fields: "{}" },
        ModelPreset { label: "Bagged trees", fields: r#"{"bagged": true, "trees": 100}"# },
    ],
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
        to_smallest_shard: Some(to_single_tree),
    },
};

fn estimate_fit_seconds(params: &ModelParams, size: FitSize) -> f64 {
    let ModelParams::Forest(forest) = params else { unreachable!() };
    let columns = (forest.resolve_mtry(size.columns as usize, false) + 8) as f64;
    estimate_binning_seconds(size)
        + forest.trees as f64 * size.rows * columns * estimate_depth(size, forest.min_n) * 1.2e-9
}

fn to_shared_fit_key(params: &ModelParams) -> ModelParams {
    let &ModelParams::Forest(forest) = params else { unreachable!() };
    ModelParams::Forest(Forest { trees: 0, min_n: 0, ..forest })
}

fn merge_for_shared_fit(a: &ModelParams, b: &ModelParams) -> ModelParams {
    let (&ModelParams::Forest(a), &ModelParams::Forest(b)) = (a, b) else { unreachable!() };
    ModelParams::Forest(Forest { trees: a.trees.max(b.trees), min_n: a.min_n.min(b.min_n), ..a })
}

fn to_single_tree(params: &ModelParams) -> ModelParams {
    let &ModelParams::Forest(forest) = params else { unreachable!() };
    ModelParams::Forest(Forest { trees: 1, ..forest })
}
