//! Fields that name columns, features or models.

use holdout_spec::JsonPath;
use holdout_spec::schema::{DefaultPolicy, Field, FieldType, NameSource, TYPES};
use holdout_workspace::Editor;
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::Value;

use super::binding::FieldBinding;
use super::field::{Select, render_control};

/// Limits the datalist, for rendering speed. Any name can still be typed.
const MAX_SUGGESTIONS: usize = 2000;

fn list_names(editor: Editor, names: NameSource) -> Vec<String> {
    let data = editor.table.get();
    let columns = data.iter().flat_map(|data| &data.parsed.table.columns);
    match names {
        NameSource::FileColumns => columns.map(|column| column.name.clone()).collect(),
        NameSource::Classes => editor
            .plan
            .read()
            .as_ref()
            .and_then(|study| study.metadata.classes.clone())
            .map(|classes| classes.names)
            .unwrap_or_default(),
        NameSource::Series | NameSource::Columns => {
            let includes_text_columns = names == NameSource::Columns && !editor.get_task_type().is_series;
            let document = editor.document.get();
            let derived = document
                .get_items(&JsonPath::from_dotted("derive"))
                .iter()
                .filter_map(|item| item["name"].as_str());
            let dropped = document.get_items(&JsonPath::from_dotted("data.drop"));
            let numeric = columns.filter(|column| {
                (includes_text_columns || column.as_numbers().is_some())
                    && !dropped.iter().any(|name| *name == column.name)
            });
            numeric.map(|column| column.name.as_str()).chain(derived).unique().map(str::to_owned).collect()
        }
        NameSource::Features => {
            editor.plan.read().as_ref().map(|study| study.metadata.features.clone()).unwrap_or_default()
        }
        NameSource::Sheets => data.iter().flat_map(|data| data.parsed.sheets.clone()).collect(),
        NameSource::Files => data.iter().flat_map(|data| data.parsed.files.clone()).collect(),
        NameSource::Countries => {
            holdout_spec::list_countries().map(|country| country.code.to_owned()).collect()
        }
        NameSource::Free | NameSource::DateRanges => Vec::new(),
        NameSource::Models => editor.document_with_defaults.read().list_model_names(),
    }
}

#[component]
pub fn NameSelect(binding: FieldBinding, names: NameSource, field: &'static Field) -> impl IntoView {
    let row_number_option =
        (binding.path() == JsonPath::from_dotted("data.time")).then_some(holdout_spec::Data::ROW_NUMBERS);
    let options = Memo::new(move |_| {
        if names == NameSource::Countries {
            let countries = holdout_spec::list_countries();
            return countries
                .map(|country| (country.code.to_owned(), format!("{}: {}", country.code, country.name)))
                .collect();
        }
        list_names(binding.editor, names)
            .into_iter()
            .chain(row_number_option.map(str::to_owned))
            .map(|name| (name.clone(), name))
            .collect_vec()
    });
    let blank = if let DefaultPolicy::Optional(meaning) = field.default_policy {
        Some(meaning.to_owned())
    } else {
        None
    };
    view! { <Select binding options=options.into() blank /> }
}

/// A text input with suggestions, which passes each entered name to `add`.
#[component]
fn NameInput(
    binding: FieldBinding,
    names: NameSource,
    placeholder: Signal<String>,
    add: impl Fn(String) + Copy + 'static,
) -> impl IntoView {
    let list = format!("{}-names", binding.id());
    let is_in_use = RwSignal::new(false);
    let suggestions = move || {
        let mut known = if is_in_use.get() { list_names(binding.editor, names) } else { Vec::new() };
        if names == NameSource::Features && binding.id().contains("recipe") {
            known.splice(..0, TYPES.map(str::to_owned));
        }
        known
            .into_iter()
            .take(MAX_SUGGESTIONS)
            .map(|name| view! { <option value=name></option> })
            .collect_view()
    };
    let add_names = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        let (text, known) = (input.value(), untrack(|| list_names(binding.editor, names)));
        input.set_value("");
        // Splits at commas only if the text is not itself a known name.
        let parts = if known.contains(&text) {
            vec![text.as_str()]
        } else {
            text.split(',').map(str::trim).collect()
        };
        parts.into_iter().filter(|name| !name.is_empty()).for_each(|name| add(name.to_owned()));
    };
    view! {
        <input id=binding.id() type="text" list=list.clone() autocomplete="off" placeholder=placeholder on:focus=move |_| is_in_use.set(true) on:change=add_names />
        <datalist id=list>{suggestions}</datalist>
    }
}

#[component]
pub fn NameList(binding: FieldBinding, names: NameSource, field: &'static Field) -> impl IntoView {
    let chip = move |(index, name): (usize, Value)| {
        let name = name.as_str().unwrap_or_default().to_owned();
        let remove = move |_| {
            if binding.get_items().len() == 1 {
                binding.clear()
            } else {
                binding.change_items(|items| drop(items.remove(index)))
            }
        };
        view! { <span class="chip">{name.clone()}<button aria-label=format!("Remove {name}") on:click=remove>"×"</button></span> }
    };
    let placeholder = Signal::derive(move || match field.default_policy {
        _ if !binding.get_items().is_empty() => "add…".to_owned(),
        _ if *binding.value_or_default.read() == "all" => "all, or type names".to_owned(),
        DefaultPolicy::Optional(meaning) => binding.format_placeholder(meaning),
        _ if names == NameSource::DateRanges => "2026-11-27..2026-11-30".to_owned(),
        _ => "type a name".to_owned(),
    });
    let add = move |name: String| {
        binding.change_items(|items| {
            items.extend((!items.iter().any(|item| *item == name)).then(|| name.into()))
        })
    };
    view! { <div class="chips">{move || binding.get_items().into_iter().enumerate().map(chip).collect_view()} <NameInput binding names placeholder add /></div> }
}

/// A value of `kind` for each of some columns.
#[component]
pub fn ByColumn(binding: FieldBinding, kind: FieldType, field: &'static Field) -> impl IntoView {
    let columns = Memo::new(move |_| {
        binding
            .value
            .read()
            .as_object()
            .map(|object| object.keys().cloned().collect_vec())
            .unwrap_or_default()
    });
    let row = move |name: String| {
        let entry = binding.key(&name);
        view! {
            <div class="row">
                <label for=entry.id()>{name.clone()}</label>
                {render_control(entry, kind, field)}
                <button class="icon" aria-label=format!("Remove {name}") on:click=move |_| entry.clear()>"×"</button>
            </div>
        }
    };
    let first: Value = match kind {
        FieldType::Choice(choices) => choices[0].name.into(),
        FieldType::Number(limits) => (limits.min as i64).into(),
        _ => "".into(),
    };
    let first = StoredValue::new(first);
    let add =
        move |name: String| binding.editor.set_value(&binding.path().key(&name), Some(first.get_value()));
    view! {
        <For each=move || columns.get() key=String::clone children=row />
        <NameInput binding names=NameSource::FileColumns placeholder=Signal::stored("add a column…".to_owned()) add />
    }
}
