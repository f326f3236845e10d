//! Inputs for a parameter that is either fixed or tuned.

use holdout_report::numbers::format_setting;
use holdout_spec::Dimension;
use holdout_spec::schema::{Field, FieldType};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::binding::FieldBinding;
use super::field::{Checkboxes, render_control};
use super::text::{Notation, TextInput};

/// Returns the default of `field`, or its first element if the default is a list of layers.
pub fn get_scalar_default(field: &Field) -> Value {
    field.default_value().map(|value| value.get(0).cloned().unwrap_or(value)).unwrap_or_default()
}

#[component]
pub fn TuneSwitch(binding: FieldBinding, field: &'static Field) -> impl IntoView {
    // The value before the last toggle, which toggling again restores.
    let previous_value = StoredValue::new(None::<Value>);
    let toggle = move |event| {
        let is_tuned = event_target_checked(&event);
        let current_value = binding.value_or_default.get_untracked();
        let initial_value = if is_tuned {
            field.default_tuning()
        } else {
            current_value["values"].get(0).or(current_value["range"].get(0)).cloned()
        };
        let next = previous_value.get_value().filter(|value| value.is_object() == is_tuned).or(initial_value);
        previous_value.set_value(Some(current_value));
        binding.set(next.unwrap_or_else(|| get_scalar_default(field)));
    };
    view! {
        <label class="tune">
            <input type="checkbox" role="switch" prop:checked=move || binding.value.read().is_object() on:change=toggle />
            "Tune"
        </label>
    }
}

#[component]
pub fn Tunable(binding: FieldBinding, field: &'static Field) -> impl IntoView {
    let is_tuned = Memo::new(move |_| binding.value.read().is_object());
    move || match (is_tuned.get(), field.kind) {
        (true, FieldType::Choice(choices)) => {
            view! { <Checkboxes binding=binding.key("values") choices /> }.into_any()
        }
        (true, FieldType::Flag) => view! { <p class="help">"Both on and off are tried."</p> }.into_any(),
        (false, FieldType::Flag) => ().into_any(),
        (true, _) => view! { <Domain binding field /> }.into_any(),
        (false, FieldType::Layers(_)) => {
            let when_empty = get_scalar_default(field);
            let placeholder = when_empty.to_string();
            view! { <TextInput binding notation=Notation::Number placeholder when_empty label=field.label /> }
                .into_any()
        }
        (false, kind) => render_control(binding, kind, field),
    }
}

/// The values of the kept candidate, or else an input for its number.
#[component]
pub fn KeptCandidateInput(binding: FieldBinding, placeholder: String) -> impl IntoView {
    let has_values = Memo::new(move |_| binding.value.read().is_object());
    move || {
        match has_values.get() {
        true => view! {
            <p>{move || format_setting(&binding.value.read())}" "<button class="link" on:click=move |_| binding.clear()>"Clear"</button></p>
        }
        .into_any(),
        false => view! { <TextInput binding notation=Notation::Number placeholder=placeholder.clone() /> }.into_any(),
    }
    }
}

/// A range on either scale, or a list of numbers.
#[component]
fn Domain(binding: FieldBinding, field: &'static Field) -> impl IntoView {
    const MODES: [(&str, &str); 3] = [("linear", "Range"), ("log", "Log range"), ("values", "List")];
    let mode = Memo::new(move |_| match &*binding.value.read() {
        value if value.get("values").is_some() => "values",
        value if value["scale"] == "log" => "log",
        _ => "linear",
    });
    // The feature count, if the range's upper bound is "features".
    let features = Memo::new(move |_| {
        let (study, path) = (binding.editor.plan.get()?, binding.path());
        let tuned = study.experiment.models.iter().flat_map(|entry| {
            let relative_path = path.strip_prefix(&entry.path).unwrap_or(path.clone());
            let is_in_model = path.starts_with(&entry.path) || path.starts_with(&entry.recipe_path);
            entry.dimensions.iter().filter(move |dimension| {
                is_in_model && dimension.path == relative_path && dimension.ends_at_features
            })
        });
        tuned.filter_map(|dimension| dimension.domain.value_at(1.0).as_u64()).max()
    });
    let change = move |event| {
        let current_value = binding.value.get_untracked();
        let numbers = current_value["range"]
            .as_array()
            .or(current_value["values"].as_array())
            .cloned()
            .unwrap_or_default();
        let bounds = match &numbers[..] {
            [low, .., high] => json!([low, high]),
            _ => field.default_tuning().unwrap_or_default()["range"].take(),
        };
        let counted = bounds.as_array().into_iter().flatten().map(|end| match features.get_untracked() {
            Some(count) if end == Dimension::FEATURES => count.into(),
            _ => end.clone(),
        });
        binding.set(match event_target_value(&event).as_str() {
            "values" => json!({"values": counted.collect::<Value>()}),
            "log" => json!({"range": bounds, "scale": "log"}),
            _ => json!({"range": bounds}),
        });
    };
    let inputs = move || {
        match mode.get() {
        "values" => view! { <TextInput binding=binding.key("values") notation=Notation::Numbers label="Values to try" when_empty=json!([]) /> }.into_any(),
        _ => {
            let end = |index, label| view! { <TextInput binding=binding.key("range").index(index) notation=Notation::Number label when_empty=json!("") /> };
            view! { {end(0, "From")} <span>"to"</span> {end(1, "To")} }.into_any()
        }
    }
    };
    let option = move |(name, label)| view! { <option value=name prop:selected=move || mode.get() == name>{label}</option> };
    let counted =
        move || features.get().map(|count| view! { <p class="help">"The data has "{count}" features."</p> });
    let reset = move || {
        let default_domain = field.default_tuning().filter(|domain| *domain != *binding.value.read())?;
        let label = format!("Reset to {}", format_setting(&default_domain));
        Some(
            view! { <p class="help"><button class="link" on:click=move |_| binding.set(default_domain.clone())>{label}</button></p> },
        )
    };
    view! {
        <div class="domain">
            <div class="row">{inputs} <select aria-label="Kind of range" on:change=change>{MODES.map(option)}</select></div>
            {counted}
            {reset}
        </div>
    }
}
