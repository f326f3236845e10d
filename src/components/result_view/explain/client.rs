//! Sends explanation requests about the selected run to a worker.

use std::sync::Arc;

use holdout_evaluation::rescore_test_set;
use holdout_protocol::explain::{ExplainQuery, ExplainRequest, Explanation};
use holdout_report::explain::build_cards;
use holdout_spec::{Diagnostic, Results};
use holdout_study::ExperimentPlan;
use holdout_workspace::{ComputeClient, LoadedTable, RunRecord, TaskHandle};
use leptos::prelude::*;

use crate::components::card::Cards;
use crate::components::theme::use_theme;
use crate::context::{use_compute, use_editor, use_pool, use_runner};

/// The selected run with its table and plan. The workspace's plan may have been edited since the run.
pub struct ExplainContext {
    pub results: Arc<Results>,
    pub data: Arc<LoadedTable>,
    pub study: Arc<ExperimentPlan>,
}

/// Spawns the future from `start` whenever its dependencies change. A rerun or unmounting aborts the previous one
/// and terminates its worker.
pub fn spawn_latest<F: Future<Output = ()> + 'static>(start: impl Fn() -> F + 'static) {
    Effect::new(move |_| {
        let task_handle = TaskHandle::spawn(start());
        on_cleanup(move || drop(task_handle));
    });
}

/// Tracks the context of the selected run, or the reason why there is none.
pub fn track_explain_context() -> ReadSignal<Result<Arc<ExplainContext>, String>> {
    let (compute, editor, runner) = (use_compute(), use_editor(), use_runner());
    let (context, set_context) = signal(Err("Computing…".to_owned()));
    let record =
        Memo::new(move |_| runner.selected_horizon_run.get().filter(|_| runner.progress.read().is_none()));
    let data = Memo::new(move |_| editor.table.get());
    spawn_latest(move || {
        let build = build_context(compute, record.get(), data.get(), runner.threshold.get());
        async move { _ = set_context.try_set(build.await.map(Arc::new)) }
    });
    context
}

/// `threshold` is the document's, which may have changed since `record` was run.
async fn build_context(
    compute: ComputeClient,
    record: Option<Arc<RunRecord>>,
    data: Option<Arc<LoadedTable>>,
    threshold: Option<f64>,
) -> Result<ExplainContext, String> {
    let record = record.ok_or("This view is computed when the run has finished.")?;
    let data = data.ok_or("This view is computed when the data has been read.")?;
    if !record.was_run_on(&data) {
        return Err("The data has changed since this run. Run the study again to see this view.".into());
    }
    let study =
        compute.build_plan(&record.document, &data).await.map_err(|diagnostic| diagnostic.to_string())?;
    let horizon_plan =
        study.other_horizons.iter().find(|plan| plan.metadata.horizon == record.results.target.horizon);
    let study = horizon_plan.cloned().unwrap_or(study);
    let mut results = record.results.clone();
    if let Some(threshold) = threshold.filter(|&threshold| threshold != results.evaluation.threshold) {
        rescore_test_set(Arc::make_mut(&mut results), threshold);
    }
    Ok(ExplainContext { results, data, study })
}

/// The inputs that all the requests of a view share.
#[derive(Clone, Copy)]
pub struct ExplainClient {
    pub context: StoredValue<Arc<ExplainContext>>,
    pub model: Memo<Option<String>>,
    pub class: RwSignal<Option<usize>>,
}

#[derive(Clone, Copy, Default)]
pub struct ExplainResource {
    /// The model's name and its explanation. The previous value remains until the next arrives.
    pub explanation: RwSignal<Option<(String, Arc<Explanation>)>>,
    pub diagnostic: RwSignal<Option<String>>,
    pub progress: RwSignal<Option<f64>>,
}

impl ExplainResource {
    /// Ends the pending request about `model`.
    pub fn set_result(self, model: String, result: Result<Arc<Explanation>, Diagnostic>) {
        self.diagnostic.try_set(result.as_ref().err().map(Diagnostic::to_string));
        self.explanation.try_set(result.ok().map(|explanation| (model, explanation)));
        self.progress.try_set(None);
    }
}

impl ExplainClient {
    pub fn create_resource(self, request: impl Fn() -> Option<ExplainQuery> + 'static) -> ExplainResource {
        let pool = use_pool();
        let resource = ExplainResource::default();
        spawn_latest(move || {
            let (context, model_and_request, class) =
                (self.context.get_value(), self.model.get().zip(request()), self.class.get());
            resource.progress.set(model_and_request.is_some().then_some(0.0));
            async move {
                let Some((model, request)) = model_and_request else { return };
                let on_progress = |fraction| _ = resource.progress.try_set(Some(fraction));
                let result =
                    match ExplainRequest::new(&context.study, &context.results, &model, class, request) {
                        Ok(request) => pool.run_explain_request(request, &context.data, &on_progress).await,
                        Err(diagnostic) => Err(diagnostic),
                    };
                resource.set_result(model, result);
            }
        });
        resource
    }
}

/// Shows the progress or the error of a request.
#[component]
pub fn RequestStatus(resource: ExplainResource) -> impl IntoView {
    // A single fit reports no progress, so the bar is indeterminate until the fraction is positive.
    let progress_text = move || {
        resource.progress.get().filter(|&fraction| fraction > 0.0).map(|fraction| fraction.to_string())
    };
    let diagnostic = move || resource.diagnostic.get().filter(|_| resource.progress.read().is_none());
    view! {
        <Show when=move || resource.progress.read().is_some()>
            <div class="card running" role="status"><progress aria-label="Progress" value=progress_text></progress><span>"Computing…"</span></div>
        </Show>
        {move || diagnostic().map(|text| view! { <p class="banner faulty" role="alert">{text}</p> })}
    }
}

#[component]
pub fn ExplanationView(client: ExplainClient, resource: ExplainResource) -> impl IntoView {
    let theme = use_theme();
    let cards = Signal::derive(move || {
        let results = &client.context.read_value().results;
        resource
            .explanation
            .get()
            .map(|(model, answer)| build_cards(results, &model, &answer, theme.get()))
            .unwrap_or_default()
    });
    view! {
        <RequestStatus resource />
        <div class:faded=move || resource.progress.read().is_some()><Cards cards /></div>
    }
}
