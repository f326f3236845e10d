use holdout_workspace::Step;
use leptos::prelude::*;

use crate::context::use_editor;

/// The preview of a step. It fades while the plan is stale because the document is invalid.
#[component]
pub fn Preview(children: ChildrenFn) -> impl IntoView {
    let editor = use_editor();
    let waiting = move || {
        let first = editor.diagnostics.read().first().map(|diagnostic| Step::from_path(&diagnostic.path));
        let link = first.map(|step| view! { "This preview appears once you fix the settings in "<a href=step.to_route().to_href()>{step.label()}</a>"." });
        view! { <section class="card"><p class="caption">{link.map_or("Computing…".into_any(), IntoAny::into_any)}</p></section> }
    };
    view! {
        <div class="picture" class:faded=move || editor.plan.read().is_some() && !editor.diagnostics.read().is_empty()>
            <Show when=move || editor.plan.read().is_some() fallback=waiting>{children()}</Show>
        </div>
    }
}
