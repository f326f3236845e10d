//! Model comparison tests: reference values, and rejection rates under the null hypothesis.

mod diebold_mariano;
mod levels;
mod references;
