//! Warnings from fitting a recipe or a model.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The warnings raised while fitting, each with the features that it concerns.
pub type FitWarnings = BTreeMap<FitWarning, BTreeSet<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FitWarning {
    Imputed,
    ImputedMode,
    CarriedForward,
    /// These three are what a step of the recipe did.
    RecipeImputed,
    RecipeRemoved,
    Downsampled,
    UnseenLevel,
    Separated,
    Collinear,
    Underdetermined,
    NotConverged,
    NoSplit,
    NoFeatures,
    /// These three name a period of `target.seasons` that a series model does not use.
    SeasonTooLong,
    SeasonTooLongForFold,
    SeasonUnused,
}
