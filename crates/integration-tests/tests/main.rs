//! Tests that span several crates. They share one driver, so that only one test binary is linked.

mod common;
mod forecasting;
mod robustness;
mod tables;
