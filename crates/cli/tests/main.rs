//! Tests that run the `holdout` binary. They share one driver, so that only one test binary is linked.

mod compare;
mod files;
mod forecast_options;
mod golden;
mod lessons;
mod manual;
mod model_file;
mod run;
mod scripts;
mod weights;
