//! Decision trees, random forests and boosting. A fold's rows are binned once, and candidates that differ only in
//! their size or pruning are read from one fit.

mod boost;
mod boost_history;
mod forest;
mod model;
mod out_of_bag;
mod shared;
mod single;
mod summary;

pub use self::boost::BoostEstimator;
pub use self::forest::ForestEstimator;
pub use self::model::TreeModel;
pub use self::single::DecisionTreeEstimator;
