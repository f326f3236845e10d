//! One view of a run's results, with its controls. The workbench, embeds and lessons all show these.

mod comparison;
mod comparison_controls;
mod explain;
mod horizon;
mod options_menu;
mod period;
mod rounds;
mod tuning;
mod view_options;

use holdout_report::explain::ExplanationKind;
use holdout_report::export::export_predictions;
use holdout_report::{Card, View, ViewContext, ViewId, ViewOptions};
use holdout_spec::JsonPath;
use leptos::prelude::*;

use self::comparison::ComparisonState;
use self::comparison_controls::ComparisonControls;
use self::explain::ExplanationPanel;
use self::horizon::HorizonSwitch;
use self::rounds::RoundSlider;
use self::tuning::TuningControls;
use self::view_options::ViewOptionControls;
use super::card::Cards;
use super::switch::Switch;
use super::theme::use_theme;
use crate::context::{use_editor, use_runner};
use crate::platform::downloads::save_csv;

pub use self::explain::{ModelFilePrediction, SaveModelDialog};

/// The width of the model buttons, in characters, above which a dropdown replaces them.
const MAX_MODEL_SWITCH_WIDTH: usize = 38;

#[component]
pub fn ResultView(view: &'static View) -> impl IntoView {
    let (editor, runner) = (use_editor(), use_runner());
    let (theme, explanation_kind) = (use_theme(), ExplanationKind::from_view(view.id));
    let results = move || runner.selected_horizon_run.get().map(|record| record.results.clone());
    let supported_models = Memo::new(move |_| {
        let (Some(results), Some(supports_model)) = (results(), view.supports_model) else {
            return Vec::new();
        };
        results
            .models
            .iter()
            .filter(|(_, model)| supports_model(model))
            .map(|(name, _)| name.clone())
            .collect()
    });
    let picked = runner.local_state.create_signal::<String>(format!("{}/model", view.id.name()));
    let comparison = ComparisonState::new(view.id, results);
    let focus = Memo::new(move |_| {
        let results = results()?;
        let ranked = results.rank_models().into_iter().map(|entry| entry.0.to_owned());
        let preferred =
            results.chosen.clone().into_iter().chain(ranked).filter(|name| !results.is_baseline(name));
        let forecaster = results
            .future_forecast
            .as_ref()
            .filter(|_| view.id == ViewId::Outlook)
            .map(|forecast| forecast.model.clone());
        let mut candidates = [picked.get()].into_iter().chain(forecaster).chain(preferred.filter(|_| {
            results.in_sample.is_some() || explanation_kind.is_some() || view.id == ViewId::Folds
        }));
        candidates
            .find(|name| supported_models.read().contains(name))
            .or(supported_models.read().first().cloned())
    });
    let view_options = runner.local_state.create_signal::<ViewOptions>(format!("{}/options", view.id.name()));
    provide_context(view_options);
    // A stored run may index only the rows that pass its filter.
    let source = move || {
        let record = runner
            .selected_run
            .get()
            .filter(|record| !record.is_stored || record.document.get_text("data.filter").is_none())?;
        editor.table.get().filter(|data| record.was_run_on(data))
    };
    let with_view_context = move |callback: &mut dyn FnMut(&ViewContext)| {
        let (Some(results), data, focus) = (comparison.get_results(), source(), focus.get()) else { return };
        let (table, focus) = (data.as_ref().map(|data| &data.parsed.table), focus.as_deref());
        callback(&ViewContext {
            table,
            options: view_options.get().with_default_threshold(runner.threshold.get()),
            focus,
            ..ViewContext::new(&results, theme.get())
        });
    };
    let cards = Signal::derive(move || {
        let mut cards = Vec::new();
        with_view_context(&mut |view_context| {
            cards = match (view.applies)(view_context.results) {
                true => (view.build_cards)(view_context),
                false => vec![Card::empty("This view does not apply to this kind of study.")],
            }
        });
        cards
    });
    let download = Callback::new(move |()| {
        let Some(record) = runner.selected_run.get() else { return };
        let ids = record
            .document
            .get_items(&JsonPath::from_dotted("data.ids"))
            .iter()
            .filter_map(|id| id.as_str())
            .collect::<Vec<_>>();
        let name = format!("{} predictions", focus.get().unwrap_or_default());
        with_view_context(&mut |view_context| {
            export_predictions(view_context, &ids).into_iter().for_each(|sheet| save_csv(&name, &sheet))
        });
    });

    let models = move || {
        let options =
            supported_models.get().into_iter().map(|name| (Some(name.clone()), name)).collect::<Vec<_>>();
        let pick = move |name: Option<String>| picked.set(name.unwrap_or_default());
        (!options.is_empty()).then(
            || view! { <Switch label="Model" options value=focus pick max_width=MAX_MODEL_SWITCH_WIDTH /> },
        )
    };
    let tuning_controls = [ViewId::Tuning, ViewId::Search]
        .contains(&view.id)
        .then(|| view! { <TuningControls view=view.id view_options name=focus /> });
    let round_slider = (view.id == ViewId::Trees).then(|| view! { <RoundSlider focus view_options /> });
    view! {
        <div class="row controls"><HorizonSwitch view=view.id />{models}<ComparisonControls comparison view_options /><ViewOptionControls view=view.id view_options download />{tuning_controls}{round_slider}</div>
        {match explanation_kind {
            Some(explanation_kind) => view! { <ExplanationPanel explanation_kind model=focus /> }.into_any(),
            None => view! { <Cards cards /> }.into_any(),
        }}
    }
}
