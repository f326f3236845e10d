use std::collections::BTreeSet;

use futures::executor::block_on;
use holdout_codec::{decode, encode};
use holdout_executor::TaskExecutor;
use holdout_protocol::explain::{
    Dependence, ExplainQuery, ExplainRequest, Explanation, Importance, NewRows, Predicted, Shapley,
};
use holdout_protocol::{FinalModel, FinalizeRequest, PredictRequest};
use holdout_spec::{Diagnostic, ExperimentJson, Results};
use holdout_study::ExperimentPlan;
use holdout_table::ReadOptions;

use super::stored_keys::StoredKeys;
use super::{load_csv, run_experiment};
use crate::common::TestHost;

/// A finished run whose model named `it` is explained.
pub struct FinishedRun {
    executor: TaskExecutor,
    pub study: ExperimentPlan,
    pub results: Results,
}

impl FinishedRun {
    pub fn new(file: &str, document: &ExperimentJson) -> Self {
        let (_, executor) = load_csv(file);
        let study = block_on(executor.plan_experiment(document.validate().unwrap(), 0)).unwrap();
        Self { results: run_experiment(file, document).unwrap(), executor, study }
    }

    /// Applies `change` to the task. The task and its result pass through the worker encoding.
    pub fn explain_with(
        &self,
        request: ExplainQuery,
        change: impl Fn(&mut ExplainRequest),
    ) -> Result<Explanation, Diagnostic> {
        let mut task = ExplainRequest::new(&self.study, &self.results, "it", None, request)?;
        change(&mut task);
        let answer = self.executor.explain(&decode(&encode(&task)).unwrap(), &|_| {})?;
        Ok(decode(&encode(&answer)).unwrap())
    }

    pub fn explain(&self, request: ExplainQuery) -> Result<Explanation, Diagnostic> {
        self.explain_with(request, |task| task.budget = 20_000)
    }

    pub fn save_model(&self, name: &str) -> FinalModel {
        let request = FinalizeRequest::new(&self.study, &self.results, name, false, ReadOptions::default());
        decode(&encode(&self.executor.finalize_model(&request.unwrap()).unwrap())).unwrap()
    }

    pub fn list_saved_keys(&self, name: &str) -> BTreeSet<String> {
        decode::<StoredKeys>(&self.save_model(name).pipeline).unwrap().nested
    }

    /// Saves the model, and predicts `file` with the saved bytes on an executor that has no data.
    pub fn predict_with_saved_model(&self, name: &str, file: &str) -> Result<Predicted, Diagnostic> {
        let model = self.save_model(name);
        let request = PredictRequest::new(model, NewRows::File(file.into()));
        block_on(TaskExecutor::default().run(&request, &TestHost))
    }

    pub fn compute_importance(&self) -> Importance {
        let Explanation::Importance(importance) = self.explain(ExplainQuery::Importance).unwrap() else {
            panic!()
        };
        importance
    }

    pub fn compute_dependence(&self, feature: Option<&str>) -> Dependence {
        let request = ExplainQuery::Dependence(feature.map(String::from));
        let Explanation::Dependence(dependence) = self.explain(request).unwrap() else { panic!() };
        dependence
    }

    pub fn compute_shapley(&self) -> Shapley {
        let Explanation::Shapley(shapley) = self.explain(ExplainQuery::Shapley).unwrap() else { panic!() };
        shapley
    }

    /// Asserts that each row's base value plus its Shapley values equals the run's test prediction.
    #[track_caller]
    pub fn assert_values_add_up(&self, case: &str) {
        let (shapley, predictions) = (self.compute_shapley(), &self.results.models["it"].predictions);
        assert_eq!(shapley.rows.len(), predictions.len(), "{case}");
        for (row, expected) in shapley.rows.iter().zip(predictions) {
            let sum = row.base + row.values.iter().sum::<f64>();
            let actual = if shapley.is_log_odds { 1.0 / (1.0 + (-sum).exp()) } else { sum };
            let agrees = (actual - expected).abs() < 1e-4 && (sum - row.prediction).abs() < 1e-4;
            assert!(agrees, "{case}: {row:?} does not reach {expected}");
        }
    }
}
