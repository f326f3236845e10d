//! What a fit says about its training data.

use holdout_series::{Effect, FittedSeries, UnusedReason};

use crate::series::Series;

#[derive(Clone, Debug, Default)]
pub struct FitSummary {
    pub member_names: Vec<String>,
    /// In the units of the series, at its recent level.
    pub effects: Vec<Effect>,
    pub unused_regressors: Vec<(String, UnusedReason)>,
    /// For each slot, its value minus its one-step forecast, or NaN.
    pub residuals: Vec<f64>,
    /// The values without the effects of regressors and special days. A closed slot is missing.
    pub adjusted_values: Vec<f64>,
    /// The slots that the fit treated as missing because they are outliers.
    pub ignored_slots: Vec<usize>,
}

impl FitSummary {
    pub fn from_classical(fit: &FittedSeries, series: &Series) -> Self {
        Self {
            member_names: fit.list_member_names(),
            effects: fit.effects().to_vec(),
            unused_regressors: fit.unused_regressors().to_vec(),
            residuals: fit.compute_residuals(),
            adjusted_values: remove_effects(fit.effects(), series),
            ignored_slots: Vec::new(),
        }
    }
}

pub fn remove_effects(effects: &[Effect], series: &Series) -> Vec<f64> {
    let mut adjusted = series.values.to_vec();
    for effect in effects {
        let covariates = series.regressors.iter().filter(|regressor| regressor.name == effect.name);
        let known = adjusted.iter_mut().zip(covariates.flat_map(|regressor| regressor.values));
        for (value, covariate) in known.filter(|(_, covariate)| !covariate.is_nan()) {
            *value -= effect.estimate * (covariate - effect.centre);
        }
    }
    adjusted
}
