//! An [`Estimator`] for each family of models.

pub mod baseline;
mod coefficients;
pub mod external;
pub mod garch;
pub mod generative;
pub mod linear;
pub mod logistic;
pub mod neighbours;
pub mod network;
pub mod series;
pub mod tree;

use holdout_spec::ModelParams;

use crate::contract::Estimator;

pub fn create_estimator(params: &ModelParams) -> Box<dyn Estimator> {
    match params {
        ModelParams::Naive | ModelParams::Mean | ModelParams::Ar { .. } => {
            Box::new(baseline::BaselineEstimator)
        }
        ModelParams::Garch(_) => Box::new(garch::GarchEstimator),
        ModelParams::Linear(_) => Box::new(linear::LinearEstimator::default()),
        ModelParams::Logistic(_) => Box::new(logistic::LogisticEstimator),
        ModelParams::Lda | ModelParams::Qda | ModelParams::NaiveBayes(_) => {
            Box::new(generative::GenerativeEstimator)
        }
        ModelParams::Knn(_) => Box::new(neighbours::NeighboursEstimator),
        ModelParams::Tree(_) => Box::new(tree::DecisionTreeEstimator),
        ModelParams::Forest(_) => Box::new(tree::ForestEstimator),
        ModelParams::Boost(_) => Box::new(tree::BoostEstimator),
        ModelParams::Mlp(_) | ModelParams::Lstm(_) | ModelParams::Saint(_) | ModelParams::Autoint(_) => {
            Box::new(network::NetworkEstimator)
        }
        ModelParams::Series(_) | ModelParams::Chronos(_) => Box::new(series::SeriesEstimator),
        ModelParams::Supplied { .. } => Box::new(external::ExternalEstimator),
        ModelParams::Combination => unreachable!("a combination averages its members' predictions"),
    }
}
