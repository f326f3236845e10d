use holdout_report::numbers::format_setting;
use holdout_spec::JsonPath;
use holdout_spec::schema::{Choice, DefaultPolicy, EXPERIMENT, Field, FieldType};
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::Value;

use super::binding::FieldBinding;
use super::names::{ByColumn, NameList, NameSelect};
use super::text::{Notation, TextInput};
use super::tuned::{KeptCandidateInput, Tunable, TuneSwitch};
use super::union::{ItemList, VariantForm};
use crate::context::use_editor;

/// The top-level field of the experiment named `key`.
#[component]
pub fn TopLevelField(key: &'static str) -> impl IntoView {
    let field = EXPERIMENT.iter().find(|field| field.key == key);
    let editor = use_editor();
    field.map(|field| view! { <Show when=move || editor.get_task_type().allows("key", key)><FieldView binding=FieldBinding::new(JsonPath::from_dotted(key)) field /></Show> })
}

/// The fields of an object. Advanced fields are collapsed.
#[component]
pub fn Fields(
    binding: FieldBinding,
    fields: &'static [Field],
    #[prop(optional)] except: &'static [&'static str],
) -> impl IntoView {
    let show = move |field: &'static Field| {
        let applies = Memo::new(move |_| {
            let field_path = binding.path().key(field.key);
            let has_error =
                binding.editor.diagnostics.read().iter().any(|diagnostic| diagnostic.path == field_path);
            (has_error || binding.editor.get_task_type().allows("key", &field_path.to_string()))
                && binding
                    .value_or_default
                    .read()
                    .as_object()
                    .map_or(field.only_when.is_none(), |object| field.applies(object))
        });
        view! { <Show when=move || applies.get()><FieldView binding=binding.key(field.key) field /></Show> }
    };
    let (advanced, common): (Vec<&Field>, Vec<&Field>) =
        fields.iter().filter(|field| !except.contains(&field.key)).partition(|field| field.is_advanced);
    let paths = advanced.iter().map(|field| binding.path().key(field.key)).collect_vec();
    let has_problem = Memo::new(move |_| {
        binding
            .editor
            .diagnostics
            .read()
            .iter()
            .any(|diagnostic| paths.iter().any(|path| diagnostic.path.starts_with(path)))
    });
    let is_open = RwSignal::new(false);
    Effect::new(move |_| has_problem.get().then(|| is_open.set(true)));
    let more = (!advanced.is_empty()).then(|| {
        view! {
            <button class="link more" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)>
                {move || if is_open.get() { "Fewer options" } else { "More options" }}
            </button>
            {move || is_open.get().then(|| advanced.iter().copied().map(show).collect_view())}
        }
    });
    view! { {common.into_iter().map(show).collect_view()} {more} }
}

#[component]
pub fn FieldView(binding: FieldBinding, field: &'static Field) -> AnyView {
    let is_explained = RwSignal::new(false);
    let explain = (!field.help.is_empty()).then(|| {
        let toggle = move |_| is_explained.update(|is_explained| *is_explained = !*is_explained);
        view! { <button class="explain" title=field.help aria-label="Explain" aria-expanded=move || is_explained.get().to_string() on:click=toggle>"?"</button> }
    });
    let flag = matches!(field.kind, FieldType::Flag).then(|| {
        let set = move |event| binding.set(event_target_checked(&event));
        view! { <input id=binding.id() type="checkbox" hidden=move || binding.value.read().is_object() prop:checked=move || *binding.value_or_default.read() == true on:change=set /> }
    });
    let control = match field.kind {
        _ if field.tuning.is_some() => view! { <Tunable binding field /> }.into_any(),
        FieldType::Flag => ().into_any(),
        kind => render_control(binding, kind, field),
    };
    let has_switch = field.tuning.is_some();
    let holds_fields =
        matches!(field.kind, FieldType::Section(_) | FieldType::OneOf(_) | FieldType::ListOf(_));
    view! {
        <div class="field" role="group" aria-label=field.label>
            <div class="label">
                {flag}
                <label for=binding.id()>{field.label}</label>
                {explain}
                {has_switch.then(|| view! { <TuneSwitch binding field /> })}
            </div>
            <p class="help" hidden=move || !is_explained.get()>{field.help}</p>
            {control}
            <FieldErrors binding inside=!holds_fields />
        </div>
    }
    .into_any()
}

/// Renders the input for an untuned value of `kind`.
pub fn render_control(binding: FieldBinding, kind: FieldType, field: &'static Field) -> AnyView {
    let blank = match field.default_policy {
        DefaultPolicy::Optional(meaning) => meaning.to_owned(),
        _ => field
            .default_value()
            .filter(|default| *default != "")
            .as_ref()
            .map(format_setting)
            .unwrap_or_default(),
    };
    let text = |notation| view! { <TextInput binding notation placeholder=blank.clone() /> }.into_any();
    match kind {
        FieldType::Text | FieldType::Flag => text(Notation::Text),
        FieldType::Date => text(Notation::Date),
        FieldType::Number(_) | FieldType::Size => text(Notation::Number),
        FieldType::Numbers(_) | FieldType::Layers(_) => text(Notation::Numbers),
        FieldType::Candidate => view! { <KeptCandidateInput binding placeholder=blank /> }.into_any(),
        FieldType::Choice(choices) => {
            let options =
                choices.iter().map(|choice| (choice.name.to_owned(), choice.label.to_owned())).collect_vec();
            let blank = field.default_value().is_none().then_some(blank);
            view! { <Select binding options=Signal::stored(options) blank /> }.into_any()
        }
        FieldType::Choices(choices) if field.key == "metrics" => {
            view! { <RankedCheckboxes binding choices /> }.into_any()
        }
        FieldType::Choices(choices) => view! { <Checkboxes binding choices /> }.into_any(),
        FieldType::Name(names) => view! { <NameSelect binding names field /> }.into_any(),
        FieldType::Names(names) | FieldType::Selection(names) => {
            view! { <NameList binding names field /> }.into_any()
        }
        FieldType::ByColumn(kind) => view! { <ByColumn binding kind=*kind field /> }.into_any(),
        FieldType::Section(fields) => view! { <Fields binding fields /> }.into_any(),
        FieldType::OneOf(union_schema) => view! { <VariantForm binding union_schema field /> }.into_any(),
        FieldType::ListOf(union_schema) => view! { <ItemList binding union_schema field /> }.into_any(),
    }
}

/// A menu of (value, label) `options`. `blank` is the label of the option that clears the value.
#[component]
pub fn Select(
    binding: FieldBinding,
    options: Signal<Vec<(String, String)>>,
    blank: Option<String>,
) -> impl IntoView {
    let current = Memo::new(move |_| binding.value_or_default.read().as_str().unwrap_or_default().to_owned());
    let all = move || {
        let mut all = blank
            .iter()
            .map(|label| (String::new(), binding.format_placeholder(label)))
            .chain(options.get())
            .collect_vec();
        if all.iter().all(|(value, _)| *value != *current.read()) {
            all.insert(
                0,
                (current.get(), if current.read().is_empty() { "Choose…".into() } else { current.get() }),
            );
        }
        let option = |(value, label): (String, String)| view! { <option prop:selected=value == *current.read() value=value.clone()>{label}</option> };
        all.into_iter().map(option).collect_view()
    };
    let pick = move |event| binding.set(Some(event_target_value(&event)).filter(|value| !value.is_empty()));
    view! { <select id=binding.id() aria-invalid=move || (!binding.list_errors(true).is_empty()).to_string() on:change=pick>{all}</select> }
}

/// Checkboxes that select a subset of `choices`.
#[component]
pub fn Checkboxes(binding: FieldBinding, choices: &'static [Choice]) -> impl IntoView {
    let render_checkbox = move |choice: &'static Choice| {
        let toggle = move |event| {
            binding.change_items(|items| {
                items.retain(|item| item != choice.name);
                items.extend(event_target_checked(&event).then(|| Value::from(choice.name)));
            });
        };
        let is_on = move || binding.get_items().iter().any(|item| item == choice.name);
        view! { <label hidden=move || !is_on() && !binding.editor.get_task_type().allows("metric", choice.name)><input type="checkbox" prop:checked=is_on on:change=toggle />{choice.label}</label> }
    };
    view! { <div class="ticks">{choices.iter().map(render_checkbox).collect_view()}</div> }
}

/// Checkboxes for a subset of `choices`, and a menu that moves one to the front.
#[component]
fn RankedCheckboxes(binding: FieldBinding, choices: &'static [Choice]) -> impl IntoView {
    let option = move |choice: &'static Choice| {
        view! { <option value=choice.name hidden=move || !binding.editor.get_task_type().allows("metric", choice.name) prop:selected=move || binding.value_or_default.read()[0] == choice.name>{choice.label}</option> }
    };
    let put_first = move |event| {
        let first = event_target_value(&event);
        binding.change_items(|items| {
            items.retain(|item| *item != first);
            items.insert(0, first.into());
        });
    };
    view! {
        <Checkboxes binding choices />
        <label class="inline">"Rank by" <select id=binding.id() on:change=put_first>{choices.iter().map(option).collect_view()}</select></label>
    }
}

#[component]
pub fn FieldErrors(binding: FieldBinding, #[prop(optional)] inside: bool) -> impl IntoView {
    let messages = Memo::new(move |_| binding.list_errors(inside));
    move || {
        messages
            .get()
            .into_iter()
            .map(|message| view! { <p class="problem" role="alert">{message}</p> })
            .collect_view()
    }
}
