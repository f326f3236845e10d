//! Resolves an experiment against its dataset: candidates, folds, and cost and memory estimates.

mod assumptions;
mod cost;
mod device;
mod memory;
mod plan;

mod ranking;
pub mod search;
mod shared_fit;
mod transform;
mod workload;

pub use cost::{estimate_fold_cost, estimate_origin_cost, group_by_recipe, list_distinct_fits};
pub use device::DeviceChoice;
pub use plan::ExperimentPlan;

pub use ranking::select_ranking_metric;
pub use search::grid::generate_candidates;
pub use shared_fit::group_by_shared_fit;
pub use workload::PROPOSAL_COST;
