use holdout_spec::JsonPath;
use holdout_spec::schema::{DATA, EXPERIMENT};
use holdout_workspace::Step;
use leptos::prelude::*;

use crate::components::switch::Switch;
use crate::context::use_editor;
use crate::forms::{FieldBinding, Fields, TopLevelField};

/// The workbench's forms, for the experiment of one step.
#[component]
pub fn ExperimentForms() -> impl IntoView {
    let editor = use_editor();
    let part = RwSignal::new(None::<Step>);
    let parts = Step::ALL.into_iter().filter(|step| *step != Step::Results);
    let options = parts.map(|step| (Some(step), step.short_label().to_owned())).collect();
    let forms = move || {
        let part = part.get()?;
        let keys = EXPERIMENT
            .iter()
            .map(|field| field.key)
            .filter(|key| !["version", "title", "data"].contains(key));
        let is_in_step = |key: &&str| Step::from_path(&JsonPath::from_dotted(key)) == part;
        let data = (part == Step::Data).then(
            || view! { <Fields binding=FieldBinding::new(JsonPath::from_dotted("data")) fields=DATA except=&["source", "read"] /> },
        );
        Some((data, keys.filter(is_in_step).map(|key| view! { <TopLevelField key /> }).collect_view()))
    };
    view! {
        <section class="card experiment">
            <div class="row">
                <h2>"This step's experiment"</h2>
                <button class="quiet" disabled=move || !editor.can_undo() on:click=move |_| editor.undo()>"Undo"</button>
            </div>
            <Switch label="Part of the experiment" options value=part pick=move |picked| part.set(picked) />
            {forms}
        </section>
    }
}
