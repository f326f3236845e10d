//! The model that predicts new rows: one of the selected run, or that of a model file.

use std::sync::Arc;

use holdout_protocol::PredictRequest;
use holdout_protocol::explain::{ExplainQuery, Explanation, NewRows};
use holdout_spec::TargetInfo;
use holdout_storage::ModelFile;
use holdout_workspace::LocalState;
use leptos::prelude::*;

use super::client::{ExplainClient, ExplainResource, spawn_latest};
use crate::context::{use_pool, use_runner, use_session};

#[derive(Clone, Copy)]
pub enum PredictionSource {
    Run { client: ExplainClient, from_all_rows: RwSignal<bool> },
    File(StoredValue<Arc<ModelFile>>),
}

impl PredictionSource {
    pub fn get_target(self) -> TargetInfo {
        match self {
            Self::Run { client, .. } => client.context.read_value().results.target.clone(),
            Self::File(file) => file.read_value().target.clone(),
        }
    }

    /// Returns the state in which the new rows are saved. Call it while a component is created.
    pub fn get_local_state(self) -> LocalState {
        match self {
            Self::Run { .. } => use_runner().local_state,
            Self::File(_) => use_session().model_state,
        }
    }

    /// Predicts `rows` whenever they change.
    pub fn create_resource(self, rows: Signal<Option<NewRows>>) -> ExplainResource {
        match self {
            Self::Run { client, from_all_rows } => client.create_resource(move || {
                let rows = rows.get()?;
                let inferred_options = match rows {
                    NewRows::File(_) => {
                        Box::new(client.context.read_value().data.parsed.inferred_options.clone())
                    }
                    NewRows::Typed(_) => Box::default(),
                };
                Some(ExplainQuery::Predict { rows, from_all_rows: from_all_rows.get(), inferred_options })
            }),
            Self::File(file) => {
                let (pool, resource) = (use_pool(), ExplainResource::default());
                spawn_latest(move || {
                    let (rows, file) = (rows.get(), file.get_value());
                    resource.progress.set(rows.is_some().then_some(0.0));
                    async move {
                        let Some(rows) = rows else { return };
                        let request = PredictRequest::new(file.model.clone(), rows);
                        let on_progress = |fraction| _ = resource.progress.try_set(Some(fraction));
                        let result = pool.execute_request(request, None, &on_progress).await;
                        let result = result.map(|predicted| Arc::new(Explanation::Predicted(predicted)));
                        resource.set_result(file.name.clone(), result);
                    }
                });
                resource
            }
        }
    }
}
