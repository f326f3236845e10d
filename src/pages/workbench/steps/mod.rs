//! The six steps. Each has its forms on the left and a preview on the right.

mod data;
mod models;
mod network;
mod presets;
mod preview;
mod recipe;
mod results;
mod split;
mod target;

use holdout_spec::Diagnostic;
use holdout_workspace::Step;
use leptos::prelude::*;

use crate::components::data_prompt::DataPrompt;
use crate::components::links::ManualLink;
use crate::context::use_editor;

pub use self::results::ViewLinks;

#[component]
pub fn StepView(step: Step) -> impl IntoView {
    window().scroll_to_with_x_and_y(0.0, 0.0);
    let (lead, body) = match step {
        Step::Data => {
            ("Choose the data, and check that it has been read correctly.", data::Data().into_any())
        }
        Step::Target => {
            ("Choose what to predict, and which features the models may use.", target::Target().into_any())
        }
        Step::Split => (
            "Models are tuned on resamples of the training set, and evaluated once on a test set that they have never seen.",
            split::Split().into_any(),
        ),
        Step::Recipe => (
            "These steps preprocess the features. Each is estimated from the training rows alone, separately in every resample.",
            recipe::Recipe().into_any(),
        ),
        Step::Models => (
            "Choose the models to fit, the parameters to tune and the metrics to evaluate them by.",
            models::Models().into_any(),
        ),
        Step::Results => return results::Results().into_any(),
    };
    view! {
        <h1>{step.label()}</h1>
        <p class="lead">{lead}" "<ManualLink page=step.manual_page() label="More in the manual" /></p>
        <GeneralErrors step />
        {(step != Step::Data).then(DataPrompt)}
        <div class="step">{body}</div>
    }
    .into_any()
}

/// Lists the diagnostics that belong to no field: unknown keys and runtime failures.
#[component]
fn GeneralErrors(step: Step) -> impl IntoView {
    let editor = use_editor();
    let has_no_field = move |diagnostic: &Diagnostic| {
        Step::from_path(&diagnostic.path) == step
            && editor.document.read().find_field(&diagnostic.path).is_none()
    };
    let show = move |diagnostic: Diagnostic| {
        let path = diagnostic.path.clone();
        let remove = (!path.0.is_empty())
            .then(|| view! { <button on:click=move |_| editor.set_value(&path, None)>"Remove it"</button> });
        view! { <p class="banner faulty" role="alert"><span>{diagnostic.to_string()}</span>{remove}</p> }
    };
    move || editor.diagnostics.get().into_iter().filter(has_no_field).map(show).collect_view()
}
