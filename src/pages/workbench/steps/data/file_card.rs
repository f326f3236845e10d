//! The data file: its summary, its read options and the import controls.

use holdout_examples::Example;
use holdout_spec::JsonPath;
use holdout_spec::schema::READ_OPTIONS;
use holdout_spec::text::pluralize;
use leptos::prelude::*;

use crate::components::import::ImportControls;
use crate::context::use_editor;
use crate::forms::{FieldBinding, FieldErrors, FieldView, Fields};

#[component]
pub fn DataFileCard() -> impl IntoView {
    let editor = use_editor();
    let (source, binding) = (
        FieldBinding::new(JsonPath::from_dotted("data.source")),
        FieldBinding::new(JsonPath::from_dotted("data.read")),
    );
    let name = move || source.value.read().as_str().unwrap_or_default().to_owned();
    let example = move || Example::from_source(&name())?.ok();
    let notes =
        Signal::derive(move || editor.table.get().map(|data| data.parsed.notes.clone()).unwrap_or_default());
    // The file and sheet selectors are never collapsed, and appear only if there is a choice.
    let render_selector = move |key: &'static str, choices: fn(&holdout_table::ParsedTable) -> usize| {
        let (field, binding) = (READ_OPTIONS.iter().find(|field| field.key == key)?, binding.key(key));
        let has_choice = move || {
            !binding.value.read().is_null()
                || editor.table.get().is_some_and(|data| choices(&data.parsed) > 1)
        };
        Some(view! { <Show when=has_choice><FieldView binding field /></Show> })
    };
    let is_open = RwSignal::new(false);
    Effect::new(move |_| {
        let may_cause_error = !binding.value.read().is_null() && !source.list_errors(false).is_empty();
        (may_cause_error || !binding.list_errors(true).is_empty()).then(|| is_open.set(true))
    });
    let overrides = move || match binding.value.read().as_object().map_or(0, |options| options.len()) {
        0 => String::new(),
        set => format!(" ({} set)", pluralize(set, "option")),
    };
    view! {
        <section class="card reading">
            <h2>{move || example().map_or_else(name, |example| format!("Example: {}", example.title))}</h2>
            <p class="summary" role="status">{move || editor.table.get().map(|data| data.parsed.summary.clone())}</p>
            <p class="caption">{move || example().map(|example| example.credit)}</p>
            <Notes notes />
            <FieldErrors binding=source />
            {render_selector("file", |reading| reading.files.len())}
            {render_selector("sheet", |reading| reading.sheets.len())}
            <button class="link more" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)>
                "Change how it is read"{overrides}
            </button>
            <Show when=move || is_open.get()>
                <Fields binding fields=READ_OPTIONS except=&["file", "sheet"] />
                <FieldErrors binding />
            </Show>
            <ImportControls />
        </section>
    }
}

#[component]
pub fn Notes(notes: Signal<Vec<String>>) -> impl IntoView {
    let items = move || notes.get().into_iter().map(|note| view! { <li>{note}</li> }).collect_view();
    view! { <ul class="sentences notes" tabindex="0" aria-label="Notes" hidden=move || notes.read().is_empty()>{items}</ul> }
}
