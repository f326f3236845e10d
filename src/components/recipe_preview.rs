use std::sync::Arc;

use holdout_dataset::RecipeStepPreview;

use holdout_report::previews;
use holdout_spec::JsonPath;
use holdout_workspace::TaskHandle;
use leptos::prelude::*;

use super::card::Cards;
use crate::context::{use_editor, use_pool};
use crate::forms::FieldBinding;

/// Shows the effect of each recipe step, and the table after the step with index `open`.
#[component]
pub fn RecipePreview(open: RwSignal<Option<usize>>) -> impl IntoView {
    let (editor, pool) = (use_editor(), use_pool());
    let binding = FieldBinding::new(JsonPath::from_dotted("recipe"));
    let recipe_steps = RwSignal::new(None::<Arc<Vec<RecipeStepPreview>>>);
    Effect::new(move |_| {
        let (task, data) = (editor.plan.get()?.create_shared_preview_request()?, editor.table.get()?);
        Some(TaskHandle::spawn(async move {
            match pool.execute_request(task, Some(&data), &|_| {}).await {
                Ok(step_previews) => drop(recipe_steps.try_set(Some(Arc::new(step_previews)))),

                Err(diagnostic) => editor.replace_diagnostics(vec![diagnostic]),
            }
        }))
    });
    let cards = Signal::derive(move || match editor.plan.get().zip(recipe_steps.get()) {
        Some((study, recipe_steps)) => {
            previews::build_recipe_cards(&study, &recipe_steps, binding.get_items().as_slice(), open.get())
        }
        None => vec![holdout_report::Card::empty("The preview appears once a model uses this recipe.")],
    });
    view! { <Cards cards /> }
}
