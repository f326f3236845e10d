//! Narrows a control's domain to the values with which the open experiment can run on its data.

use holdout_spec::text::format_thousands;
use holdout_spec::{Diagnostic, Domain, JsonPath, Segment};
use holdout_storage::ControlBinding;
use reactive_graph::prelude::*;
use serde_json::Value;

use crate::Editor;

pub struct NarrowedDomain {
    pub domain: Domain,
    /// Why a value was excluded, if any was.
    pub diagnostic: Option<Diagnostic>,
}

impl Editor {
    /// Returns the domain of `binding` without the values for which no plan can be built.
    ///
    /// The result includes the current value. The valid values of a range are assumed to be contiguous.
    pub async fn narrow_control_domain(self, binding: &ControlBinding) -> NarrowedDomain {
        let path = &binding.control.path;
        let current = self.document_with_defaults.read_untracked().get(path).cloned().unwrap_or_default();
        let (mut domain, mut diagnostic) = (binding.extend_domain(&current), None);
        // If the experiment fails as it is, a failure says nothing about another value.
        if self.check_control_value(path, &current).await.is_err() {
            return NarrowedDomain { domain, diagnostic };
        }
        let mut is_valid = async |value: &Value| {
            let error = self.check_control_value(path, value).await.err();
            let is_valid = error.is_none();
            diagnostic = diagnostic.take().or(error);
            is_valid
        };
        match &mut domain {
            Domain::Values(values) => {
                for value in std::mem::take(values) {
                    if is_valid(&value).await {
                        values.push(value);
                    }
                }
            }
            Domain::Range { low, high, .. } => {
                let stops = binding.list_stops(&current);
                let current_index =
                    stops.iter().position(|stop| stop.as_f64() == current.as_f64()).unwrap_or(0);
                for (limit, end_index) in [(low, 0), (high, stops.len() - 1)] {
                    if is_valid(&stops[end_index]).await {
                        continue;
                    }
                    let (mut valid_index, mut invalid_index) = (current_index, end_index);
                    while valid_index.abs_diff(invalid_index) > 1 {
                        let index = valid_index.midpoint(invalid_index);
                        if is_valid(&stops[index]).await {
                            valid_index = index
                        } else {
                            invalid_index = index
                        }
                    }
                    *limit = stops[valid_index].as_f64().unwrap_or(*limit);
                }
            }
        }
        NarrowedDomain { domain, diagnostic }
    }

    async fn check_control_value(self, path: &JsonPath, value: &Value) -> Result<(), Diagnostic> {
        let mut document = self.document.read_untracked().with_control_defaults();
        document.set(path, Some(value.clone()));
        let Some(table) = self.table.get_untracked() else {
            return document.validate().map(drop).map_err(|mut diagnostics| diagnostics.remove(0));
        };
        let folds = &self.compute.build_plan(&document, &table).await?.folds;
        // A plan permits too many neighbours, because a search reports that for each candidate.
        let row_count =
            folds.test.iter().chain(&folds.resamples).map(|fold| fold.train.len()).min().unwrap_or(0);
        match path.0.last() {
            Some(Segment::Key(key)) if key == "neighbors" && value.as_f64() > Some(row_count as f64) => {
                Err(path.to_diagnostic(format!(
                    "The smallest training set has {} rows.",
                    format_thousands(row_count)
                )))
            }
            _ => Ok(()),
        }
    }
}
