//! Describes the rows of a dataset, and splits them into folds.

mod external_forecasts;
mod identifiers;
mod metadata;
mod preview;
mod row_index;
mod rows;
mod splits;
mod warning;

pub use identifiers::{Subjects, is_counter, is_row_id};
pub use metadata::{CategoricalColumn, DatasetMetadata, DatasetRequest};
pub use preview::{PreviewRequest, RecipeStepPreview};
pub use row_index::{RowIndex, TimeIndex};
pub use rows::Rows;
pub use splits::{Fold, FoldOrdering, Folds, resolve_row_count};
pub use warning::{FitWarning, FitWarnings};
