//! The schema of an experiment, and the types of its results.
//!
//! An [`ExperimentJson`] is the JSON as a person wrote it. Validating it against the [`schema`] gives an
//! [`Experiment`], in which every default is filled in and every value is within its limits.

mod attention;
mod build;
mod classes;
mod compatibility;
mod countries;
mod diagnostic;
mod events;
mod experiment;
mod experiment_json;
mod forecast;
mod horizons;
mod integer_range;
mod kept_candidate;
mod levels;
mod metric;
mod model_params;
mod model_spec;
mod models;
mod network;
mod number_text;
mod one_or_many;
mod results;
pub mod schema;
mod search;
mod selection;
mod significance;
mod split;
mod step;
pub mod text;
mod transform;
mod tree_results;
mod tuning;
mod validate;
mod volatility;

pub use attention::{Attention, FeatureAttention};
pub use classes::*;
pub use countries::*;
pub use diagnostic::{Diagnostic, JsonPath, Segment};
pub use events::*;
pub use experiment::*;
pub use experiment_json::ExperimentJson;
pub use forecast::*;
pub use integer_range::parse_integer_range;
pub use kept_candidate::KeptCandidate;
pub use levels::*;
pub use metric::Metric;
pub use model_params::*;
pub use model_spec::*;
pub use models::*;
pub use network::*;
pub use number_text::{parse_number_list, parse_number_text};
pub use results::*;
pub use search::*;
pub use selection::Selection;
pub use significance::*;
pub use split::*;
pub use step::*;
pub use transform::Transform;
pub use tree_results::*;
pub use tuning::*;
pub use validate::MAX_LAYERS;
pub use volatility::*;

/// The version of the experiment format that this release reads and writes.
pub const FORMAT_VERSION: u32 = 1;
