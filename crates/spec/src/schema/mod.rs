//! The schema of an experiment, as data: labels, help, defaults, limits and tuning ranges. Validation, the page's
//! forms and the reference page are all generated from it.

mod comparison;
mod data;
mod features;
mod field;
mod periods;
mod reading;
mod reference;
mod searches;
mod splits;
mod steps;
mod task_type;

pub use comparison::{COMPARE, METRICS};
pub use data::DATA;
pub(crate) use features::TRANSFORM;
pub use features::{DERIVATIONS, FEATURES, HOLIDAYS, TARGET};
pub use field::*;
pub use periods::PERIOD_OPTIONS;
pub use reading::READ_OPTIONS;
pub use reference::render_reference;
pub use searches::SEARCHES;
pub use splits::{RESAMPLINGS, SPLITS};
pub use steps::{RARER_THAN, STEPS, TYPES};
pub use task_type::TaskType;

pub use crate::models::MODELS;

pub static EXPERIMENT: &[Field] = &[
    Field::new("version", "Format version", FieldType::integer(1.0, 1e6)).default("1"),
    Field::new("title", "Title", FieldType::Text).default("\"\""),
    Field::new("seed", "Seed", FieldType::integer(0.0, 4_294_967_295.0))
        .help("Initializes the random number generator, so that the same experiment always gives the same results.")
        .default("1"),
    Field::new("data", "Data", FieldType::Section(DATA)).required(),
    Field::new("derive", "Transformed columns", FieldType::ListOf(&DERIVATIONS)).default("[]"),
    Field::new("target", "Target", FieldType::Section(TARGET)).required(),
    Field::new("features", "Features", FieldType::ListOf(&FEATURES)).optional("the target's latest value for a time series; otherwise every other column"),
    Field::new("split", "Test set", FieldType::OneOf(&SPLITS)).optional("The latest rows of a time series; otherwise random rows"),
    Field::new("resampling", "Validation", FieldType::OneOf(&RESAMPLINGS))
        .help("How the training set is resampled to tune parameters and choose a model without using the test set.")
        .optional("Five folds if anything is tuned; otherwise none"),
    Field::new("recipe", "Recipe", FieldType::ListOf(&STEPS)).default("[]"),
    Field::new("models", "Models", FieldType::ListOf(&MODELS))
        .optional("a baseline, and linear or logistic regression"),
    Field::new("metrics", "Metrics", FieldType::Choices(METRICS))
        .help("The first metric selects the best candidate and ranks the models.")
        .optional("three metrics that suit the target"),
    Field::new("select", "Candidate selection rule", FieldType::Choice(&[choice("best", "Best score"), choice("one_std_err", "Simplest within one standard error")]))
        .help("A candidate within one standard error of the best score is not clearly worse, so the simplest \
         such candidate is the safer choice.")
        .default("\"best\""),
    Field::new("threshold", "Cut-off", FieldType::real(0.0, 1.0))
        .help("With two classes, the positive class is predicted when its probability is at least this value.")
        .default("0.5"),
    Field::new("hide_test", "Hide the test results until the final fit", FieldType::Flag)
        .help("Each look at the test set makes it a less reliable test. Choose a model from the validation \
         results, and then look at the test set once.")
        .default("false"),
    Field::new("compare", "Comparison", FieldType::Section(COMPARE)).default("{}"),
];
