//! Metrics, backtests and significance tests of predictions.

mod average;
mod backtest;
mod compare;
mod fold_predictions;
mod forecast_path;
mod notes;
mod score;
mod significance;

pub use average::Average;
pub use backtest::{build_constant_paths, compute_backtest, compute_path_stride};
pub use compare::compute_losses;
pub use fold_predictions::{FoldMetrics, FoldPredictions, ProbabilityMetrics};
pub use forecast_path::ForecastPath;
pub use notes::list_comparison_notes;
pub use score::{Scorer, compute_confusion_metrics, create_class_predictions, find_best, find_simplest};
pub use significance::{
    SignificanceRequest, add_missing_tests, add_significance_tests, find_period_rows,
    prepare_significance_tests, recompute_comparisons, rescore_test_set,
};
