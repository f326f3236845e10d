//! The assumptions of a study: those about its data, and those about its split and its models.

use holdout_spec::Split;
use holdout_table::Assumption;
use serde_json::{Value, json};

use crate::plan::ExperimentPlan;

impl ExperimentPlan {
    pub fn list_assumptions(&self) -> Vec<Assumption> {
        let design_assumptions = self.describe_grouping().into_iter().chain(self.describe_differencing());
        self.metadata.assumptions.iter().cloned().chain(design_assumptions).collect()
    }

    fn describe_grouping(&self) -> Option<Assumption> {
        let Split::Group { test, group } = &self.experiment.split else { return None };
        self.metadata.subjects.as_ref().filter(|subjects| subjects.column == *group)?;
        let resampling =
            self.experiment.resampling.as_ref().map_or(Value::Null, |_| json!({"kind": "vfold"}));
        let assumption =
            Assumption::new(format!("Rows with the same {group} are kept together in every split"));
        Some(
            assumption
                .with_change("Split at random", &["split"], json!({"kind": "random", "test": test}))
                .with_edit(&["resampling"], resampling),
        )
    }
}
