//! For any input, Holdout gives finite results or a well-formed error message.
//!
//! Every case is generated from its seed. `HOLDOUT_SEEDS=0..50000` runs more of them, and `HOLDOUT_SEEDS=7..8` one.

mod experiments;
mod explaining;
mod exploring;
mod fuzz;
mod harness;
mod limits;
mod random;
mod regressions;
mod runs;
mod tables;
