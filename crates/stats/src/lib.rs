//! Metrics and statistical tests on slices. An undefined metric is `None`, never NaN.

mod bootstrap;
mod cholesky;
mod classes;
mod codes;
mod confidence_set;
mod conformal;
mod diebold_mariano;
mod direction;
mod gaussian_process;
mod influence;
mod loops;
mod metrics;
mod multiple;
mod summary;

pub use bootstrap::{Bootstrap, Clusters, compute_percentile_interval, select_block_length};
pub use cholesky::Cholesky;
pub use classes::{ClassPredictions, Confusion, Ranking};
pub use codes::{count_codes, find_mode};
pub use confidence_set::compute_model_confidence_set;
pub use conformal::compute_conformal_half_width;
pub use diebold_mariano::{DieboldMariano, Untestable, run_clark_west_test, run_diebold_mariano_test};
pub use direction::{PesaranTimmermann, run_pesaran_timmermann_test};
pub use gaussian_process::{GaussianProcess, compute_expected_improvement};
pub use loops::{ROUNDING_CONSTANT, for_each_row};
pub use metrics::{
    compute_directional_accuracy, compute_mae, compute_mape, compute_mase_scale, compute_qlike,
    compute_qlike_loss, compute_r_squared, compute_rmse, compute_smape,
};
pub use multiple::adjust_holm;
pub use summary::{
    Moments, compute_mean, compute_median, compute_normal_cdf, compute_quantile, compute_standard_error,
    compute_student_cdf, compute_student_quantile, dot, has_missing, sum, sum_absolute, to_sorted,
};
