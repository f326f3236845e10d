//! Explains a tested model from its fitted workflow, and predicts new rows with it.

mod additive;
mod attribution;
mod coalitions;
mod context;
mod dependence;
mod importance;
mod perturbation;
mod selection;
mod shapley;
mod tree_shap;

use holdout_protocol::explain::{ExplainQuery, Explanation};
use holdout_spec::Diagnostic;

pub use self::context::Explainer;
use crate::pipeline::{Pipeline, list_inputs};

impl Explainer<'_> {
    pub fn run_query(&self) -> Result<Explanation, Diagnostic> {
        let (model, fold) = (&self.request.model, &self.request.folds[0]);
        Ok(match &self.request.query {
            ExplainQuery::Importance => Explanation::Importance(self.compute_importance()?),
            ExplainQuery::Dependence(feature) => {
                Explanation::Dependence(self.compute_dependence(feature.as_deref())?)
            }
            ExplainQuery::Shapley => Explanation::Shapley(self.compute_shapley()?),
            ExplainQuery::Breakdown(_) => Explanation::Breakdown(self.compute_shapley()?),
            ExplainQuery::Selection => Explanation::Selection(self.compute_selection()?),
            ExplainQuery::Inputs => {
                Explanation::Inputs(list_inputs(&model.dataset.framing, self.table, self.dataset))
            }
            ExplainQuery::Predict { rows, inferred_options, .. } => {
                let pipeline = Pipeline::new(
                    model,
                    self.table,
                    self.dataset,
                    fold,
                    self.fit_model(fold)?,
                    inferred_options,
                )?;
                Explanation::Predicted(pipeline.predict(rows, self.report_progress)?)
            }
        })
    }
}
