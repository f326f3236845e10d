//! Recipes. A [`Recipe`] is fitted on [`TrainingData`] and gives a [`FittedRecipe`], which can transform any rows.

mod dates;
mod fit_recipe;
mod fit_step;
mod fitted_step;
mod levels;
mod matrix;
mod numeric;
mod pca_cache;
mod preview;
mod training_data;
mod values;

pub use self::dates::convert_days_to_timestamp;
pub use self::fit_recipe::{FittedRecipe, Recipe};
pub use self::levels::list_seen_levels;
pub use self::matrix::FeatureMatrix;
pub use self::pca_cache::PcaCache;
pub use self::preview::preview_recipe;
pub use self::training_data::{Coverage, TrainingData};
