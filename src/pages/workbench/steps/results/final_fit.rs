use holdout_spec::JsonPath;
use leptos::prelude::*;

use crate::context::{use_editor, use_runner};

/// Offers to reveal the test results of an experiment with `hide_test`.
#[component]
pub fn FinalFit() -> impl IntoView {
    let (editor, runner) = (use_editor(), use_runner());
    let is_hidden = move || {
        runner.selected_run.read().as_ref().is_some_and(|record| record.results.evaluation.hides_test)
            && runner.progress.read().is_none()
    };
    let reveal = move |_| {
        editor.set_value(&JsonPath::from_dotted("hide_test"), None);
        runner.start_run();
    };
    view! {
        <Show when=is_hidden>
            <p class="banner">
                <span>"The test set is hidden. When you have chosen a recipe and a model, evaluate them on it."</span>
                <button class="primary" on:click=reveal>"Final fit"</button>
            </p>
        </Show>
    }
}
