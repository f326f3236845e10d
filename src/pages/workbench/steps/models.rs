use holdout_report::{Card, grids, previews};
use holdout_spec::schema::MODELS;
use holdout_spec::{JsonPath, ModelKind};
use leptos::prelude::*;

use super::network::NetworkCards;
use super::preview::Preview;
use super::target::TrendWarning;
use crate::components::card::Cards;
use crate::components::switch::Switch;
use crate::components::theme::use_theme;
use crate::context::use_editor;
use crate::forms::{FieldBinding, FieldErrors, ItemList, TopLevelField};

#[component]
pub fn Models() -> impl IntoView {
    let editor = use_editor();
    let binding = FieldBinding::new(JsonPath::from_dotted("models"));
    let open = RwSignal::new(None::<usize>);
    let presets = Callback::new(move |()| {
        let taken = editor.document_with_defaults.read().list_model_names();
        let mut items = Vec::new();
        for &kind in ModelKind::ALL.iter().filter(|&&kind| editor.get_task_type().allows_model(kind)) {
            for preset in kind.descriptor().presets {
                let label = preset.label;
                let mut names = (1..)
                    .map(|number| if number == 1 { label.to_owned() } else { format!("{label} {number}") });
                let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
                items.push((label.to_owned(), kind.build_item(&name, preset)));
            }
        }
        items
    });
    let workload_cards: Signal<Vec<Card>> = Signal::derive(move || {
        editor.plan.read().iter().map(|study| previews::build_workload_card(study)).collect()
    });
    view! {
        <div class="forms">
            <section class="card"><h2>"Models"</h2><ItemList binding union_schema=&MODELS open presets /><FieldErrors binding /></section>
            <section class="card"><TopLevelField key="metrics" /><TopLevelField key="threshold" /><TopLevelField key="select" /></section>
            <section class="card"><TopLevelField key="compare" /></section>
            <section class="card"><TopLevelField key="seed" /></section>
        </div>
        <Preview><TrendWarning /><NetworkCards open /><Grids open /><Cards cards=workload_cards /></Preview>
    }
}

#[derive(Clone, Copy, PartialEq)]
enum GridDisplayMode {
    Single,
    AllModels,
    GridKinds,
}

/// The candidates of the `open` model, or else of the one with the most tuned parameters.
#[component]
fn Grids(open: RwSignal<Option<usize>>) -> impl IntoView {
    let editor = use_editor();
    let (theme, display_mode) = (use_theme(), RwSignal::new(GridDisplayMode::Single));
    let cards = Memo::new(move |_| {
        let Some(study) = editor.plan.get() else { return Vec::new() };
        let (models, theme) = (&study.experiment.models, theme.get());
        let most_tuned = (0..models.len()).max_by_key(|&model| models[model].dimensions.len());
        let model = open.get().or(most_tuned).unwrap_or(0);
        match display_mode.get() {
            GridDisplayMode::Single => {
                grids::build_candidate_card(&study, model, theme).into_iter().collect()
            }
            GridDisplayMode::AllModels => (0..models.len())
                .filter_map(|model_index| grids::build_candidate_card(&study, model_index, theme))
                .collect(),
            GridDisplayMode::GridKinds => grids::build_grid_comparison_cards(&study, model, theme),
        }
    });
    let options = || {
        let all = [
            (GridDisplayMode::Single, "One grid"),
            (GridDisplayMode::AllModels, "All models"),
            (GridDisplayMode::GridKinds, "Grid types"),
        ];
        all.map(|(value, label)| (value, label.to_owned())).to_vec()
    };
    view! {
        <Show when=move || !cards.read().is_empty()>
            <div class="grids">
                <div class="row controls"><Switch label="Grids side by side" options=options() value=display_mode pick=move |mode| display_mode.set(mode) /></div>
                <Cards cards />
            </div>
        </Show>
    }
}
