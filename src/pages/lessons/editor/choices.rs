use holdout_report::lesson::{LessonView, ViewSelection, set_card_shown};
use holdout_report::{CardId, View};
use holdout_storage::{Embed, Score};
use itertools::Itertools;
use leptos::prelude::*;

use super::binding::StepBinding;
use crate::components::sharing::controls::ControlPicker;
use crate::context::use_runner;
use crate::pages::lessons::step_views::CardCatalog;

/// The step's views and controls.
#[component]
pub(super) fn ViewAndControlPicker(draft: StepBinding) -> impl IntoView {
    let runner = use_runner();
    let picked =
        RwSignal::new(Embed { controls: draft.read(|step| step.controls.clone()), ..Embed::default() });
    Effect::new(move |previous_run: Option<()>| {
        let controls = picked.get().controls;
        previous_run.inspect(|()| draft.edit(|step| step.controls = controls));
    });
    let render_checkbox = move |lesson_view: LessonView| {
        let (name, label) = (lesson_view.name(), lesson_view.label());
        let is_selected = Memo::new(move |_| {
            draft.read(|step| {
                ViewSelection::parse_all(&step.views)
                    .iter()
                    .any(|selection| selection.view == Ok(lesson_view))
            })
        });
        let toggle = move |event| {
            draft.edit(|step| {
                step.views.retain(|view_name| view_name.split('/').next() != Some(name));
                step.views.extend(event_target_checked(&event).then(|| name.to_owned()));
            });
        };
        let view = View::from_name(name);
        let is_unavailable = move || {
            !is_selected.get()
                && view
                    .zip(runner.selected_run.get())
                    .is_some_and(|(view, record)| !(view.applies)(&record.results))
        };
        view! { <label hidden=is_unavailable><input type="checkbox" prop:checked=move || is_selected.get() on:change=toggle />{label}</label> }
    };
    let selected_views = Memo::new(move |_| {
        let selections = draft.read(|step| ViewSelection::parse_all(&step.views));
        selections.into_iter().filter_map(|selection| selection.view.ok()).collect::<Vec<_>>()
    });
    view! {
        <section class="card">
            <div class="field" role="group" aria-label="Views"><div class="label">"Views"</div><div class="ticks">{LessonView::list_all().map(render_checkbox).collect::<Vec<_>>()}</div></div>
            <For each=move || selected_views.get() key=|view| *view children=move |view| view! { <CardPicker draft view /> } />
            <ControlPicker embed=picked />
        </section>
    }
}

/// A checkbox for each card of `view`, as the preview has reported them.
#[component]
fn CardPicker(draft: StepBinding, view: LessonView) -> impl IntoView {
    let catalog = expect_context::<CardCatalog>();
    let cards = Memo::new(move |_| catalog.read().get(view.name()).cloned().unwrap_or_default());
    let available = Memo::new(move |_| {
        cards.read().iter().map(|card| card.0).filter(|&id| id != CardId::Notice).unique().collect::<Vec<_>>()
    });
    let render_checkbox = move |id: CardId| {
        let titles = move || cards.read().iter().filter(|card| card.0 == id).map(|card| &card.1).join("; ");
        let is_shown = move || {
            let selections = draft.read(|step| ViewSelection::parse_all(&step.views));
            let selection = selections.iter().find(|selection| selection.view == Ok(view));
            let selectors = selection.map(|selection| selection.resolve_selectors(&available.read()));
            selectors.iter().flatten().any(|selector| selector.id == Some(id))
        };
        let toggle = move |event| {
            let (available, is_checked) = (available.get(), event_target_checked(&event));
            draft.edit(|step| set_card_shown(&mut step.views, view, &available, id, is_checked))
        };
        view! { <label><input type="checkbox" prop:checked=is_shown on:change=toggle />{titles}</label> }
    };
    let label = format!("Cards of {}", view.label());
    view! {
        <div class="field card-picker" role="group" aria-label=label.clone() hidden=move || available.read().len() < 2>
            <div class="label">{label.clone()}</div>
            <div class="ticks"><For each=move || available.get() key=|id| *id children=render_checkbox /></div>
        </div>
    }
}

/// A menu that appends a common template value to the step's text.
#[component]
pub(super) fn TemplateValueMenu(draft: StepBinding) -> impl IntoView {
    let selected_run = draft.store.runner.selected_run;
    let template_values = Memo::new(move |_| {
        let counts = [
            ("best", "The best model"),
            ("rows.train", "Size of the training set"),
            ("rows.test", "Size of the test set"),
        ];
        let mut template_values = counts.map(|(path, label)| (path.to_owned(), label.to_owned())).to_vec();
        if let Some(record) = selected_run.get() {
            template_values.extend(Score::list_from_results(&record.results).into_iter().map(
                |Score { model, metric, .. }| {
                    let path = match record.results.evaluation.hides_test {
                        true => format!("models.{model}.resampled.{}.mean", metric.name()),
                        false => format!("models.{model}.test.{}", metric.name()),
                    };
                    (path, format!("{model}: {}", metric.label()))
                },
            ));
        }
        template_values
    });
    let options = move || {
        template_values
            .get()
            .into_iter()
            .map(|(path, label)| view! { <option value=path>{label}</option> })
            .collect_view()
    };
    let add = move |event| {
        let menu: web_sys::HtmlSelectElement = event_target(&event);
        draft.edit(|step| step.text += &format!("{{{{{}}}}}", menu.value()));
        menu.set_value("");
    };
    view! { <select class="add" aria-label="Insert a value" on:change=add><option value="">"+ Insert a value from the results"</option>{options}</select> }
}
