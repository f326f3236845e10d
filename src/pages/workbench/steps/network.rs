//! Draws the network that is being edited.

use holdout_report::NetworkDiagram;
use holdout_workspace::TaskHandle;
use leptos::prelude::*;

use crate::components::card::Cards;
use crate::components::theme::use_theme;
use crate::context::{use_editor, use_pool, use_runner};

/// `open` is the index of the model being edited. For a tuned model, this shows the selected candidate, or else the
/// first.
#[component]
pub fn NetworkCards(open: RwSignal<Option<usize>>) -> impl IntoView {
    let (editor, runner, pool) = (use_editor(), use_runner(), use_pool());
    let theme = use_theme();
    let task = Memo::new(move |_| {
        let study = editor.plan.get()?;
        let model = open.get().filter(|&index| index < study.candidates.len() && study.is_network(index))?;
        Some(study.create_preview_request(model))
    });
    // The network's input width is known only after the recipe is applied.
    let features = RwSignal::new(None::<usize>);
    Effect::new(move |_| {
        let (task, data) = (task.get()?, editor.table.get()?);
        Some(TaskHandle::spawn(async move {
            let recipe_steps = pool.execute_request(task, Some(&data), &|_| {}).await.unwrap_or_default();
            features.try_set(recipe_steps.last().map(|stage| stage.numbers));
        }))
    });
    let cards = move || {
        let (study, model) = (editor.plan.get()?, open.get()?);
        let (candidates, name) = (study.candidates.get(model)?, &study.experiment.models[model].name);
        let record = runner.selected_run.get().filter(|record| !runner.is_outdated(record));
        let results = record.as_ref().and_then(|record| record.results.models.get(name));
        let selected = results
            .and_then(|results| candidates.iter().find(|candidate| candidate.params == results.params));
        let learning = selected
            .and(results)
            .and_then(|results| results.training_history.as_ref())
            .filter(|history| !history.layers.is_empty());
        let diagram = NetworkDiagram {
            network: selected
                .or(candidates.first())?
                .workflow
                .model
                .as_network()
                .filter(|network| network.attention.is_none())?,
            feature_count: learning.map(|history| history.features).or(features.get())?,
            class_count: study.metadata.classes.as_ref().map(|classes| classes.names.len()),
        };
        let name = match selected {
            _ if candidates.len() == 1 => name.clone(),
            Some(_) => format!("The chosen candidate of {name}"),
            None => format!("The first candidate of {name}"),
        };
        let trained = learning.map_or(&[][..], |history| &history.layers);
        Some(diagram.build_cards(&name, study.folds.test[0].train.len(), trained, theme.get()))
    };
    let cards = Memo::new(move |_| cards().unwrap_or_default());
    view! { <Show when=move || !cards.read().is_empty()><Cards cards /></Show> }
}
