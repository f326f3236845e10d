//! Creates and edits experiments: defaults, presets, rebinding and the quick forecast.

mod auto_forecast;
mod comparison;
mod default_experiment;
mod differencing;
mod presets;
mod rebind;
mod reconcile;
mod share_url;
mod table_spec;
mod tabular_experiment;
mod window_sizes;

pub use auto_forecast::{
    AutoForecastOptions, AutoForecastPlan, AutoForecastRequest, MAX_KNOWN_COVARIATES, NO_COUNTRY,
    get_source_title, is_series,
};
pub use comparison::{
    ComparisonOptions, create_comparison_experiment, is_pivoted_by_horizon, list_forecast_columns,
};
pub use default_experiment::{create_default_experiment, create_experiment_for_target, list_default_targets};
pub use differencing::{difference_new_models, difference_target};
pub use presets::{FeatureSet, SeriesInfo, TargetPreset};
pub use rebind::{find_target_source, infer_has_classes, list_target_candidates, rebind_dataset};
pub use reconcile::reconcile_after_edit;
pub use share_url::DirectUrl;
pub use table_spec::TableSpec;
pub use tabular_experiment::create_table_study;
