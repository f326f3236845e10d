//! The serialisable form of every model's fit.

use holdout_neural::{AttentionWeights, NetworkWeights};
use serde::{Deserialize, Serialize};

use crate::adapters::{
    baseline, external, garch, generative, linear, logistic, neighbours, network, series, tree,
};
use crate::contract::Predictor;

/// Model files store this type, so its variant and field names are a stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FittedModel {
    Baseline(baseline::BaselineModel),
    Linear(linear::LinearModel),
    Logistic(logistic::LogisticModel),
    Generative(generative::GenerativeModel),
    Neighbours(neighbours::NeighboursModel),
    Trees(tree::TreeModel),
    Network(network::NetworkModel<NetworkWeights>),
    Attention(network::NetworkModel<AttentionWeights>),
    Series(Box<series::SeriesForecaster>),
    Garch(garch::GarchModel),
    External(external::ExternalModel),
}

impl FittedModel {
    pub fn as_predictor(&self) -> &dyn Predictor {
        match self {
            Self::Baseline(model) => model,
            Self::Linear(model) => model,
            Self::Logistic(model) => model,
            Self::Generative(model) => model,
            Self::Neighbours(model) => model,
            Self::Trees(model) => model,
            Self::Network(model) => model,
            Self::Attention(model) => model,
            Self::Series(model) => &**model,
            Self::Garch(model) => model,
            Self::External(model) => model,
        }
    }
}
