use holdout_report::{ViewId, ViewOptions};
use holdout_spec::text::capitalize;
use holdout_spec::{Alternative, Loss, Metric};
use itertools::Itertools;
use leptos::prelude::*;

use super::comparison::{BRUSHABLE_VIEWS, ComparisonState};
use super::period::PeriodControls;
use crate::components::switch::Switch;

#[component]
pub fn ComparisonControls(comparison: ComparisonState, view_options: RwSignal<ViewOptions>) -> impl IntoView {
    let has_dates = Memo::new(move |_| {
        comparison.get_original_results().is_some_and(|results| results.test.time.len() > 2)
    });
    view! {
        {(comparison.view == ViewId::Tests).then(|| view! { <PairSelector comparison view_options /><TestOptions comparison /> })}
        <Show when=move || has_dates.get() && BRUSHABLE_VIEWS.contains(&comparison.view)><PeriodControls comparison /></Show>
    }
}

/// Selects the two models that are compared in detail.
#[component]
fn PairSelector(comparison: ComparisonState, view_options: RwSignal<ViewOptions>) -> impl IntoView {
    let models = Memo::new(move |_| {
        let Some(results) = comparison.get_results() else { return Vec::new() };
        let create_option = |index| Some((Some(index), results.models.get_index(index)?.0.clone()));
        ViewOptions::list_paired_models(&results).into_iter().sorted().filter_map(create_option).collect()
    });
    let pair = Memo::new(move |_| {
        let results = comparison.get_results()?;
        let (first, second) =
            view_options.read().resolve_model_pair(results.period.as_deref().unwrap_or(&results))?;
        Some([first, second])
    });
    let render_selector = move |side: usize, label: &'static str| {
        let pick = move |picked: Option<usize>| {
            let Some((mut indices, index)) = pair.get().zip(picked) else { return };
            // Picking the other side's model swaps the two.
            if indices[1 - side] == index {
                indices.reverse();
            }
            indices[side] = index;
            view_options.update(|options| options.cell = Some(indices.into()));
        };
        view! { <Switch label options=models.get() value=Signal::derive(move || Some(pair.get()?[side])) pick max_width=0 /> }
    };
    move || {
        (models.read().len() > 1).then(|| {
            view! { <span class="row pair">{render_selector(0, "Model")}"vs"{render_selector(1, "Compared with")}</span> }
        })
    }
}

fn render_dropdown<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    value: impl Fn() -> Option<T> + Send + Sync + 'static,
    picked: RwSignal<Option<T>>,
) -> impl IntoView {
    let options = options.into_iter().map(|(option, text)| (Some(option), text)).collect();
    view! { <Switch label options max_width=0 value=Signal::derive(value) pick=move |selected| picked.set(selected) /> }
}

#[component]
fn TestOptions(comparison: ComparisonState) -> impl IntoView {
    let compare = comparison.compare;
    let sides = [
        (Alternative::Less, "One-sided: better"),
        (Alternative::TwoSided, "Two-sided"),
        (Alternative::Greater, "One-sided: worse"),
    ];
    let sides = sides.map(|(side, label)| (side, label.to_owned())).to_vec();
    let has_qlike = Memo::new(move |_| {
        comparison.get_original_results().is_some_and(|results| {
            results.compare.loss == Loss::Qlike || results.metrics.contains(&Metric::Qlike)
        })
    });
    let has_classes = Memo::new(move |_| {
        comparison.get_original_results().is_some_and(|results| results.target.classes.is_some())
    });
    let losses = move || {
        let offered =
            [Loss::Squared, Loss::Absolute].into_iter().chain(has_qlike.get().then_some(Loss::Qlike));
        let options = offered.map(|loss| (loss, capitalize(loss.name(has_classes.get())))).collect();
        render_dropdown("Loss", options, move || compare.get().map(|options| options.loss), comparison.loss)
    };
    let original_level =
        Memo::new(move |_| comparison.get_original_results().map(|results| results.compare.level));
    let levels = move || {
        let mut levels = vec![0.01, 0.05, 0.1];
        levels.extend(original_level.get().filter(|level| !levels.contains(level)));
        let options = levels
            .into_iter()
            .map(|level| (level, holdout_report::numbers::format_short(100.0 * level) + "% level"))
            .collect();
        render_dropdown(
            "Significance level",
            options,
            move || compare.get().map(|options| options.level),
            comparison.level,
        )
    };
    view! {
        {render_dropdown("Alternative hypothesis", sides, move || compare.get().map(|options| options.alternative), comparison.alternative)}
        {losses}
        {levels}
    }
}
