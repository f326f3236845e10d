//! Requests explanations and predictions. An error is accepted only where the run gives a reason for it.

use holdout_protocol::explain::{ExplainQuery, ExplainRequest, NewRows, list_held_out_rows};
use holdout_report::explain::{build_cards, is_lasso};
use holdout_spec::{Diagnostic, ModelInputs, Results, Status};
use holdout_study::ExperimentPlan;

use super::harness::{THEME, TestHarness, assert_well_formed, render_cards};

/// The model that is explained, in its run.
struct ExplainedModel<'a> {
    study: &'a ExperimentPlan,
    results: &'a Results,
    index: usize,
}

impl TestHarness {
    /// Requests every explanation of the model at `index`, and its predictions of the file's rows.
    pub fn explain(&self, study: &ExperimentPlan, results: &Results, index: usize) {
        let (model, name) = (ExplainedModel { study, results, index }, &study.experiment.models[index].name);
        let rows = NewRows::File(self.file.clone());
        let inferred_options = self.reading.inferred_options.clone().into();
        let queries = [
            ExplainQuery::Importance,
            ExplainQuery::Dependence(None),
            ExplainQuery::Shapley,
            ExplainQuery::Breakdown(list_held_out_rows(study).first().copied().unwrap_or(0)),
            ExplainQuery::Selection,
            ExplainQuery::Inputs,
            ExplainQuery::Predict { rows, from_all_rows: true, inferred_options },
        ];
        for query in queries {
            let outcome = ExplainRequest::new(study, results, name, None, query.clone())
                .inspect_err(assert_well_formed)
                .and_then(|request| self.run_request(ExplainRequest { budget: 500, ..request }));
            let reasons = model.list_rejection_reasons(&query);
            match outcome {
                Ok(explanation) => {
                    assert!(reasons.is_empty(), "a query about {name} succeeded despite {reasons:?}");
                    render_cards(build_cards(results, name, &explanation, THEME));
                }
                Err(error) => assert!(
                    reasons.iter().any(|reason| error.message.contains(reason))
                        || model.is_caused_by_data(&query, &error),
                    "a query about {name} failed with \"{error}\"; expected one of {reasons:?}"
                ),
            }
        }
    }
}

impl ExplainedModel<'_> {
    /// The inputs of the model at `index`, or of its fitted members if it is a combination.
    fn list_inputs(&self, index: usize) -> Vec<ModelInputs> {
        let model = &self.study.experiment.models[index];
        match model.kind.capabilities().inputs {
            _ if self.results.models[&model.name].status != Status::Done => Vec::new(),
            ModelInputs::Members => {
                model.members.iter().flat_map(|&member| self.list_inputs(member)).collect()
            }
            inputs => vec![inputs],
        }
    }

    /// The messages, in part, of the errors that follow from the experiment. If there is any, `query` must fail.
    fn list_rejection_reasons(&self, query: &ExplainQuery) -> Vec<&'static str> {
        let (study, inputs) = (self.study, self.list_inputs(self.index));
        let model = &self.results.models[&study.experiment.models[self.index].name];
        let is_tabular = study.metadata.is_tabular();
        let is_about_new_rows = matches!(query, ExplainQuery::Inputs | ExplainQuery::Predict { .. });
        let is_selection = *query == ExplainQuery::Selection;
        let uses_features = !study.metadata.features.is_empty()
            && inputs.iter().any(|inputs| matches!(inputs, ModelInputs::Features(_)));
        let held_out_count = list_held_out_rows(study).len();
        let is_external_prediction =
            matches!(query, ExplainQuery::Predict { .. }) && inputs.contains(&ModelInputs::Column);
        let rules = [
            (model.status != Status::Done, "has not been fitted"),
            (is_about_new_rows && !is_tabular, "can predict new rows"),
            (is_external_prediction, "from a column of the file"),
            (!is_about_new_rows && !uses_features, "does not use features"),
            (!is_about_new_rows && held_out_count == 0, "no validation results to use instead"),
            (is_selection && !is_lasso(model), "Only the lasso"),
            (is_selection && (is_tabular || study.folds.test.len() < 2), "fitted only once"),
        ];
        rules.into_iter().filter_map(|(applies, reason)| applies.then_some(reason)).collect()
    }

    /// Whether `error` is one that extreme or degenerate values can cause for `query`.
    fn is_caused_by_data(&self, query: &ExplainQuery, error: &Diagnostic) -> bool {
        let ranks_features = matches!(query, ExplainQuery::Importance | ExplainQuery::Dependence(_));
        let is_prediction = matches!(query, ExplainQuery::Predict { .. });
        // The file may have rows that the run left out, and an altered row combines values in new ways.
        let has_unseen_rows = !matches!(query, ExplainQuery::Inputs | ExplainQuery::Selection);
        let rules: [(bool, &[&str]); 6] = [
            (ranks_features && list_held_out_rows(self.study).len() == 1, &["more than one held-out row"]),
            (ranks_features, &["too large to score"]),
            (matches!(query, ExplainQuery::Dependence(_)), &["no values in the training set"]),
            (has_unseen_rows, &["too large to compute with", "cannot be used as a divisor"]),
            (has_unseen_rows, &["has no logarithm", "has no square root", "needs Yeo-Johnson"]),
            (is_prediction, &["training diverged", "In row "]),
        ];
        rules
            .iter()
            .any(|(applies, reasons)| *applies && reasons.iter().any(|reason| error.message.contains(reason)))
    }
}
