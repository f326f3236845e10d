//! Every series here is generated from a known process, which is the reference for its forecast.

mod accuracy;
mod common;
mod constraints;
mod properties;
