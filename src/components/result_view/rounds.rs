//! Steps through a boosted model.

use holdout_report::ViewOptions;
use holdout_spec::text::format_thousands;
use leptos::prelude::*;

use crate::context::use_runner;

#[component]
pub fn RoundSlider(focus: Memo<Option<String>>, view_options: RwSignal<ViewOptions>) -> impl IntoView {
    let runner = use_runner();
    // The index of the selected step, and the round number of every step.
    let steps = Memo::new(move |_| {
        let record = runner.selected_horizon_run.get()?;
        let rounds = record.results.models.get(&focus.get()?)?.trees.as_ref()?.boosting.as_ref()?;
        Some((
            view_options.read().resolve_round(rounds),
            rounds.steps.iter().map(|step| step.number).collect::<Vec<_>>(),
        ))
    });
    let current_step = move || steps.read().as_ref().map_or(0, |steps| steps.0);
    let last = move || steps.read().as_ref().map_or(0, |steps| steps.1.len() - 1);
    let text = move || {
        steps.get().map(|(index, round_numbers)| {
            format!(
                "{} of {}",
                format_thousands(round_numbers[index]),
                format_thousands(round_numbers[round_numbers.len() - 1])
            )
        })
    };
    let select_step = move |step: usize| view_options.update(|options| options.round = Some(step));
    view! {
        <Show when=move || steps.read().is_some()>
            <div class="row cut-off">
                <label for="round">"Number of trees"</label>
                <button on:click=move |_| select_step(current_step().saturating_sub(1))>"Previous tree"</button>
                <button on:click=move |_| select_step(current_step() + 1)>"Next tree"</button>
                <input id="round" type="range" min="0" max=last prop:value=current_step aria-valuetext=text
                    on:input=move |event| select_step(event_target_value(&event).parse().unwrap_or(0)) />
                <output for="round">{text}</output>
            </div>
        </Show>
    }
}
