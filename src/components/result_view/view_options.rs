//! The controls of single-model views: the partition, the threshold and the units.

use holdout_report::{ViewId, ViewOptions};
use holdout_spec::Partition;
use leptos::prelude::*;

use super::options_menu::OptionsMenu;
use crate::components::switch::Switch;
use crate::context::use_runner;

#[component]
pub fn ViewOptionControls(
    view: ViewId,
    view_options: RwSignal<ViewOptions>,
    download: Callback<()>,
) -> impl IntoView {
    let runner = use_runner();
    let results = move || runner.selected_horizon_run.get().map(|record| record.results.clone());
    let parts = Memo::new(move |_| {
        results().map(|results| ViewOptions::list_partitions(&results)).unwrap_or_default()
    });
    let rows = move || {
        let label = |part| match part {
            Partition::Train => "Training set",
            Partition::Resampled => "Validation set",
            Partition::Test => "Test set",
        };
        let options =
            parts.get().into_iter().map(|part| (Some(part), label(part).to_owned())).collect::<Vec<_>>();
        let value =
            Signal::derive(move || results().map(|results| view_options.read().resolve_partition(&results)));
        view! { <Switch label="Data set" max_width=0 options value pick=move |part| view_options.update(|options| options.partition = part) /> }
    };
    let render_toggle = move |label, names: [&str; 2], select_flag: fn(&mut ViewOptions) -> &mut bool| {
        let options = vec![(false, names[0].to_owned()), (true, names[1].to_owned())];
        view! { <Switch label options value=Signal::derive(move || *select_flag(&mut view_options.get())) pick=move |on| view_options.update(|options| *select_flag(options) = on) /> }
    };
    let is_binary = Memo::new(move |_| {
        results().is_some_and(|results| {
            results.target.classes.as_ref().is_some_and(|classes| classes.names.len() == 2)
        })
    });
    let has_rows = view.has_partitions();
    let is_table = move || results().is_some_and(|results| results.evaluation.is_table);
    let render_download = move || view! { <button class="every-row" hidden=move || !is_table() on:click=move |_| download.run(())>"Download these predictions"</button> };
    view! {
        {has_rows.then_some(rows)}
        {(view == ViewId::Coefficients).then(|| render_toggle("Units", ["Original units", "Standardized"], |options| &mut options.is_standardized))}
        {(view == ViewId::Confusion).then(|| view! {
            <Show when=move || is_binary.get()><ThresholdSlider view_options /></Show>
            <OptionsMenu view>
                {render_toggle("Cells", ["Counts", "Percentages"], |options| &mut options.shows_percentages)}
                {render_download()}
            </OptionsMenu>
        })}
        {(has_rows && view != ViewId::Confusion).then(render_download)}
    }
}

/// While it is dragged, the slider moves only this view. On release, it sets the study's threshold.
#[component]
fn ThresholdSlider(view_options: RwSignal<ViewOptions>) -> impl IntoView {
    let runner = use_runner();
    let threshold = move || view_options.read().threshold.or(runner.threshold.get()).unwrap_or(0.5);
    let commit = move |event| {
        event_target_value(&event).parse().into_iter().for_each(|threshold| runner.set_threshold(threshold));
        view_options.update(|options| options.threshold = None);
    };
    let is_pinned = move || view_options.read().pinned_threshold.is_some();
    let pin = move |_| {
        let pinned = (!is_pinned()).then(threshold);
        view_options.update(|options| options.pinned_threshold = pinned);
    };
    view! {
        <div class="row cut-off">
            <label for="cut-off">"Cut-off"</label>
            <input id="cut-off" type="range" min="0" max="1" step="0.01" prop:value=threshold on:change=commit
                on:input=move |event| view_options.update(|options| options.threshold = event_target_value(&event).parse().ok()) />
            <output for="cut-off">{move || format!("{:.2}", threshold())}</output>
            <button on:click=pin>{move || if is_pinned() { "Unpin" } else { "Pin to compare" }}</button>
        </div>
    }
}
