//! The assumptions behind a result, each with its alternative one click away.

use holdout_table::{Assumption, ExperimentEdit};
use leptos::prelude::*;

use crate::context::{use_editor, use_runner};

/// `apply` gets the edits of the alternative that was chosen.
#[component]
pub fn Assumptions(
    #[prop(into)] assumptions: Signal<Vec<Assumption>>,
    #[prop(into)] is_disabled: Signal<bool>,
    apply: Callback<Vec<ExperimentEdit>>,
) -> impl IntoView {
    let render_item = move |Assumption { text, change }: Assumption| {
        let button = change.map(|change| {
            let label = format!("{}: {text}", change.label);
            view! { <button class="link" aria-label=label disabled=is_disabled on:click=move |_| apply.run(change.edits.clone())>{change.label}</button> }
        });
        view! { <li><span>{text}</span>{button}</li> }
    };
    view! {
        <Show when=move || !assumptions.read().is_empty()>
            <div class="assumptions">
                <span aria-hidden="true">"Assumed"</span>
                <ul aria-label="Assumptions">{move || assumptions.get().into_iter().map(render_item).collect_view()}</ul>
            </div>
        </Show>
    }
}

/// The assumptions of the run on screen. An alternative edits the study and runs it again.
#[component]
pub fn StudyAssumptions() -> impl IntoView {
    let (editor, runner) = (use_editor(), use_runner());
    let assumptions = Memo::new(move |_| {
        runner.selected_run.get().map(|record| record.results.assumptions.clone()).unwrap_or_default()
    });
    // The edits name models by their index, which holds only for the experiment that was run.
    let is_disabled =
        Memo::new(move |_| runner.selected_run.get().is_none_or(|record| runner.is_outdated(&record)));
    let apply = Callback::new(move |edits: Vec<ExperimentEdit>| {
        runner.stop_run();
        editor.edit_document(|document| document.apply_edits(&edits));
        runner.start_run();
    });
    view! { <Assumptions assumptions is_disabled apply /> }
}
