mod back_transformation;
mod common;
mod diagnostics;
mod edge_cases;
mod forecasts;
mod references;
mod regressors;
mod serialization;
