//! Text inputs. Text that does not parse is stored as a string, so that validation reports it.

use gloo::timers::callback::Timeout;
use holdout_spec::schema::FieldType;
use holdout_spec::{parse_number_list, parse_number_text};
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::Value;

use super::binding::FieldBinding;

const DEBOUNCE_MS: u32 = 400;

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Text,
    Date,
    Number,
    /// `1, 2, 3`, or `1-3`
    Numbers,
    /// `8; 8, 4`
    Lists,
}

impl Notation {
    /// `is_integer` is whether the field takes only integers.
    fn parse(self, text: &str, is_integer: bool) -> Value {
        match self {
            _ if text.trim().is_empty() => Value::Null,
            Self::Text | Self::Date => text.into(),
            Self::Number => parse_number_text(text, is_integer),
            Self::Numbers => parse_number_list(text, is_integer).into(),
            Self::Lists => {
                let lists = text.split(';').map(|list| Self::Numbers.parse(list, is_integer));
                lists.filter(|list| !list.is_null()).collect()
            }
        }
    }

    fn format(self, value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(lists) if self == Self::Lists => {
                lists.iter().map(|list| Self::Numbers.format(list)).join("; ")
            }
            Value::Array(items) => items.iter().map(|item| self.format(item)).join(", "),
            other => other.to_string(),
        }
    }
}

fn is_integer_field(binding: FieldBinding) -> bool {
    let field = binding.editor.document.read_untracked().find_field(&binding.path());
    matches!(
        field.map(|field| field.kind),
        Some(FieldType::Number(limits) | FieldType::Numbers(limits) | FieldType::Layers(limits)) if limits.is_integer
    )
}

/// Writes to the binding after `DEBOUNCE_MS` without input. Empty text stores `when_empty`, or removes the value if
/// that is null.
#[component]
pub fn TextInput(
    binding: FieldBinding,
    notation: Notation,
    #[prop(optional, into)] placeholder: String,
    #[prop(optional, into)] label: Option<String>,
    #[prop(optional)] when_empty: Value,
) -> impl IntoView {
    let input = NodeRef::<leptos::html::Input>::new();
    let when_empty = StoredValue::new(when_empty);
    let parse_text = move |text: &str| {
        Some(notation.parse(text, is_integer_field(binding)))
            .filter(|value| !value.is_null())
            .unwrap_or_else(|| when_empty.get_value())
    };
    // Keeps text that parses to the current value, so that "0.10" is not rewritten to "0.1" during typing.
    Effect::new(move || {
        if let Some(input) = input.get().filter(|input| parse_text(&input.value()) != *binding.value.read()) {
            input.set_value(&notation.format(&binding.value.read()));
        }
    });
    let pending = StoredValue::new_local(None::<Timeout>);
    let commit = move || {
        if let Some(input) = input.try_get_untracked().flatten() {
            binding.editor.set_typed_value(
                &binding.path(),
                Some(parse_text(&input.value())).filter(|value| !value.is_null()),
            );
        }
    };
    // Shows how separators were read, once the user has finished typing.
    let normalize_text = move || {
        let is_numeric = !matches!(notation, Notation::Text | Notation::Date);
        let input = input.try_get_untracked().flatten();
        if let Some(input) = input.filter(|input| is_numeric && input.value().contains([',', ' '])) {
            input.set_value(&notation.format(&parse_text(&input.value())));
        }
    };
    view! {
        <input
            id=binding.id()
            node_ref=input
            type=if notation == Notation::Date { "date" } else { "text" }
            autocomplete="off"
            placeholder=move || binding.format_placeholder(&placeholder)
            aria-label=label
            aria-invalid=move || (!binding.list_errors(true).is_empty()).to_string()
            on:input=move |_| pending.set_value(Some(Timeout::new(DEBOUNCE_MS, commit)))
            on:change=move |_| {
                if pending.try_set_value(None).is_none() {
                    normalize_text();
                    commit();
                }
            }
        />
    }
}
