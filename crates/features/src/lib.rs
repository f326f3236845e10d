//! Builds features and a target from a table, and fits recipes on them.

mod dataset;
mod read_error;
mod recipe;

pub use dataset::{
    CovariateColumn, Dataset, DerivedTable, FeatureStorage, FeatureType, KnownCovariate, SeasonSlots,
    TimeSeriesTable, carry_forward, convert_to_numbers, create_series, derive_table, drop_unfinished_period,
    find_column, get_holiday_date,
};
pub use read_error::convert_read_error;
pub use recipe::{
    Coverage, FeatureMatrix, FittedRecipe, PcaCache, Recipe, TrainingData, convert_days_to_timestamp,
    list_seen_levels, preview_recipe,
};
