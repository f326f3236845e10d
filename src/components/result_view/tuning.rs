//! The controls of the tuning views: the plotted parameters, the iteration and the selected candidate.

use std::sync::Arc;

use holdout_report::{TuningViewOptions, ViewId, ViewOptions};
use holdout_spec::{ExperimentJson, JsonPath, KeptCandidate, ModelResults, Results, SelectionRule};
use holdout_workspace::{Route, Runner};
use leptos::prelude::*;

use super::options_menu::OptionsMenu;
use crate::components::switch::Switch;
use crate::context::{use_editor, use_router, use_runner};

/// Limits the menu. Any candidate can be selected by its number in the model's form.
const MAX_CANDIDATE_OPTIONS: usize = 300;

/// The selected model.
#[derive(Clone, Copy)]
struct SelectedModel {
    runner: Runner,
    name: Memo<Option<String>>,
}

impl SelectedModel {
    fn with<T>(self, read: impl FnOnce(&Results, &ModelResults) -> T) -> Option<T> {
        let results: Arc<Results> = self.runner.selected_horizon_run.read().as_ref()?.results.clone();
        Some(read(&results, results.models.get(&self.name.get()?)?))
    }
}

#[component]
pub fn TuningControls(
    view: ViewId,
    view_options: RwSignal<ViewOptions>,
    name: Memo<Option<String>>,
) -> impl IntoView {
    let focus = SelectedModel { runner: use_runner(), name };
    let metrics = Memo::new(move |_| {
        let list_scored_metrics = |results: &Results, model: &ModelResults| {
            let is_scored =
                |metric: &_| model.candidates.iter().any(|candidate| candidate.metrics.contains_key(metric));
            results.metrics.iter().copied().filter(is_scored).collect::<Vec<_>>()
        };
        focus.with(list_scored_metrics).unwrap_or_default()
    });
    let metric = move || {
        let options =
            metrics.get().into_iter().map(|metric| (Some(metric), metric.label())).collect::<Vec<_>>();
        let value =
            Signal::derive(move || view_options.read().tuning.metric.or(metrics.read().first().copied()));
        let pick = move |metric| view_options.update(|options| options.tuning.metric = metric);
        (options.len() > 1).then(|| view! { <Switch label="Metric" options value pick max_width=24 /> })
    };
    let steps = Memo::new(move |_| {
        focus.with(|_, model| view_options.read().tuning.resolve_iteration(model)).flatten()
    });
    let go_to =
        move |iteration: Option<usize>| view_options.update(|options| options.tuning.iteration = iteration);
    let (current, last) =
        (move || steps.get().map_or(1, |steps| steps.0), move || steps.get().map_or(1, |steps| steps.1));
    let stepper = move || {
        view! {
            <Show when=move || steps.read().is_some()>
                <div class="row cut-off">
                    <label for="iteration">"Iteration"</label>
                    <button aria-label="Previous iteration" on:click=move |_| go_to(Some(current().max(2) - 1))>"‹"</button>
                    <input id="iteration" type="range" min="1" max=last prop:value=current
                        on:input=move |event| go_to(event_target_value(&event).parse().ok()) />
                    <button aria-label="Next iteration" on:click=move |_| go_to(Some(current() + 1))>"›"</button>
                    <output for="iteration">{move || format!("{} of {}", current(), last())}</output>
                </div>
                <ParameterSelector view focus view_options />
            </Show>
        }
    };
    view! {
        {(view == ViewId::Tuning).then(|| view! { {metric} <CandidateSelector focus /> <ParameterSelector view focus view_options /> })}
        {(view == ViewId::Search).then(stepper)}
    }
}

/// Selects the two parameters that are plotted.
#[component]
fn ParameterSelector(
    view: ViewId,
    focus: SelectedModel,
    view_options: RwSignal<ViewOptions>,
) -> impl IntoView {
    let labels = Memo::new(move |_| {
        focus
            .with(|_, model| model.tuned.iter().map(|parameter| parameter.label.clone()).collect::<Vec<_>>())
            .unwrap_or_default()
    });
    let pair = Memo::new(move |_| {
        focus.with(|_, model| view_options.read().tuning.resolve_parameter_pair(model)).unwrap_or_default()
    });
    let menu = move |side: usize, label: &'static str, set: fn(&mut TuningViewOptions, usize)| {
        let option = move |(index, label): (usize, String)| {
            let text = move || {
                if side == 1 && pair.get()[0] == index { "None".into() } else { label.clone() }
            };
            view! { <option value=index prop:selected=move || pair.get()[side] == index>{text}</option> }
        };
        let pick = move |event| {
            view_options
                .update(|options| set(&mut options.tuning, event_target_value(&event).parse().unwrap_or(0)))
        };
        view! {
            <label class="inline">
                {label}
                <select on:change=pick>{move || labels.get().into_iter().enumerate().map(option).collect_view()}</select>
            </label>
        }
    };
    view! {
        <Show when=move || { labels.read().len() > 1 }>
            <OptionsMenu view>
                {menu(0, "First parameter", |view_options, index| (view_options.first, view_options.second) = (index, view_options.second.filter(|&second| second != index)))}
                {menu(1, "Second parameter", |view_options, index| view_options.second = Some(index))}
            </OptionsMenu>
        </Show>
    }
}

/// Selects a candidate and runs again, which fits only the final model.
#[component]
fn CandidateSelector(focus: SelectedModel) -> impl IntoView {
    let (router, editor, runner) = (use_router(), use_editor(), use_runner());
    let can_choose = Memo::new(move |_| {
        let is_current = runner.selected_run.get().is_some_and(|record| !runner.is_outdated(&record));
        let has_ended = focus.with(|_, model| model.best.and(model.search.as_ref()).is_some());
        is_current && has_ended == Some(true) && matches!(*router.route.read(), Route::Study { .. })
    });
    let candidates = Memo::new(move |_| {
        let offers =
            focus.with(|results, model| TuningViewOptions::list_candidates(model, results.metrics[0]));
        offers.into_iter().flatten().take(MAX_CANDIDATE_OPTIONS).collect::<Vec<_>>()
    });
    let current = Memo::new(move |_| {
        focus.with(|results, model| match (model.best, results.evaluation.select) {
            (Some(selected), _) if model.search.as_ref().is_some_and(|search| search.is_manual) => {
                (selected + 1).to_string()
            }
            (_, SelectionRule::Best) => "best".into(),
            (_, SelectionRule::OneStdErr) => "one_std_err".into(),
        })
    });
    let pick = move |event| {
        let choice = event_target_value(&event);
        let method = focus.with(|_, model| Some(model.search.as_ref()?.method));
        let kept = focus.with(|_, model| {
            let candidate = model.candidates.get(choice.parse::<usize>().ok()?.checked_sub(1)?)?;
            Some(KeptCandidate::format_point(&model.tuned, &candidate.point))
        });
        let (name, kept) = (focus.name.get_untracked(), kept.flatten());
        editor.edit_document(|document: &mut ExperimentJson| {
            let Some(model) =
                document.list_model_names().into_iter().position(|model_name| Some(model_name) == name)
            else {
                return;
            };
            let search = JsonPath::from_dotted("models").index(model).key("search");
            if kept.is_some() && document.get(&search).is_none() {
                document.set(&search, serde_json::to_value(method).ok());
            }
            if document.get(&search).is_some() {
                document.set(&search.key("keep"), kept.clone());
            }
            if kept.is_none() {
                document.set(&JsonPath::from_dotted("select"), Some(choice.into()));
            }
        });
        runner.start_run();
    };
    let option = move |value: String, label: String| {
        view! { <option value=value.clone() prop:selected=move || current.read().as_ref() == Some(&value)>{label}</option> }
    };
    let manual_options = move || {
        candidates
            .get()
            .into_iter()
            .map(|(index, values)| option((index + 1).to_string(), format!("No. {}: {values}", index + 1)))
            .collect_view()
    };
    view! {
        <label class="inline" hidden=move || !can_choose.get()>
            "Select"
            <select on:change=pick>
                <optgroup label="For every model">
                    {option("best".into(), "The best candidate".into())}
                    {option("one_std_err".into(), "The simplest within one standard error".into())}
                </optgroup>
                <optgroup label="Manually">{manual_options}</optgroup>
            </select>
        </label>
    }
}
