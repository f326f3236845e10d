//! The layer editor. Each layer setting is either a list with one value per layer or a single value for all layers.

use holdout_spec::MAX_LAYERS;
use holdout_spec::schema::{Field, FieldType};
use itertools::Itertools;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::binding::FieldBinding;
use super::field::{FieldErrors, FieldView, Fields};
use super::text::{Notation, TextInput};
use super::tuned::get_scalar_default;
use crate::platform::browser::focus_element;

/// The fields of a list item. A network's layer fields are grouped after its name.
#[component]
pub fn ItemFields(binding: FieldBinding, fields: &'static [Field]) -> AnyView {
    let layered = fields.iter().filter(|field| field.layer_type().is_some()).collect_vec();
    if layered.is_empty() {
        return view! { <Fields binding fields /> }.into_any();
    }
    let (name, rest) = (&fields[..1], &fields[1 + layered.len()..]);
    let editor = LayerEditor { binding, fields: &fields[1..=layered.len()] };
    view! { <Fields binding fields=name /> {editor.render()} <Fields binding fields=rest /> }.into_any()
}

#[derive(Clone, Copy)]
struct LayerEditor {
    binding: FieldBinding,
    /// The per-layer fields. The first is the unit count.
    fields: &'static [Field],
}

#[derive(Clone, PartialEq)]
struct LayerShape {
    /// The layer count, or `None` if it is tuned over whole lists of unit counts.
    depth: Option<usize>,
    /// For each field, whether it is a list.
    is_listed: Vec<bool>,
}

fn is_depth_tuned(value: &Value) -> bool {
    value["values"]
        .as_array()
        .is_some_and(|candidates| candidates.is_empty() || candidates.iter().any(Value::is_array))
}

fn get_first_layer_value(value: Value) -> Value {
    value.get(0).cloned().unwrap_or(value)
}

impl LayerEditor {
    fn compute_shape(self) -> LayerShape {
        let model = self.binding.value_or_default.read();
        let units = &model[self.fields[0].key];
        let depth = (!is_depth_tuned(units)).then(|| units.as_array().map_or(1, Vec::len));
        let is_listed =
            |field: &Field| model[field.key].as_array().is_some_and(|values| Some(values.len()) == depth);
        LayerShape { depth, is_listed: self.fields.iter().map(is_listed).collect() }
    }

    /// Replaces each field's value with `rewrite(field_index, value)`, in one edit.
    fn rewrite_fields(self, rewrite: impl Fn(usize, Value) -> Value) {
        let (model, path) = (self.binding.value_or_default.get_untracked(), self.binding.path());
        self.binding.editor.edit_document(|document| {
            for (index, field) in self.fields.iter().enumerate() {
                let new = rewrite(index, model[field.key].clone());
                if new != model[field.key] {
                    document.set(&path.key(field.key), Some(new));
                }
            }
        });
    }

    /// Applies `change` to every per-layer list. With one layer, scalar values first become lists.
    fn change_layers(self, depth: usize, change: impl Fn(&mut Vec<Value>)) {
        self.rewrite_fields(|index, value| {
            let mut layers = match value {
                Value::Array(layers) if layers.len() == depth => layers,
                value if index == 0 || (depth == 1 && !value.is_object()) => {
                    vec![get_first_layer_value(value)]
                }
                shared => return shared,
            };
            change(&mut layers);
            layers.into()
        });
    }

    fn render(self) -> impl IntoView {
        let shape = Memo::new(move |_| self.compute_shape());
        let body = move || match shape.get() {
            LayerShape { depth: Some(depth), is_listed } => self.render_layers(depth, is_listed).into_any(),
            _ => self.render_depth_candidates().into_any(),
        };
        // The buttons are outside `body`, so that they keep the focus when the depth changes.
        let depth = move || shape.read().depth;
        let add_id = self.get_add_button_id();
        let add = move |_| {
            self.change_layers(depth().unwrap_or(1), |layers| layers.extend(layers.last().cloned()));
        };
        let toggle_depth = move |_| match depth() {
            Some(_) => self.tune_depth(),
            None => self.rewrite_fields(|index, value| match value["values"].get(0) {
                _ if index > 0 => value,
                first => first.cloned().unwrap_or(get_scalar_default(&self.fields[0])),
            }),
        };
        view! {
            <div class="field layers" role="group" aria-label="Layers">
                {body}
                <div class="row">
                    <button id=add_id hidden=move || { depth().is_none() } disabled=move || { depth() >= Some(MAX_LAYERS) } on:click=add>"Add a layer"</button>
                    <button class="link" on:click=toggle_depth>{move || if depth().is_some() { "Tune the depth" } else { "Use a fixed depth" }}</button>
                </div>
            </div>
        }
    }

    fn get_add_button_id(self) -> String {
        format!("{}.add-layer", self.binding.id())
    }

    fn tune_depth(self) {
        self.rewrite_fields(|index, value| {
            if index > 0 {
                return get_first_layer_value(value);
            }
            let fixed = |units: &Value| {
                if units.is_number() { units.clone() } else { get_scalar_default(&self.fields[0]) }
            };
            let layers = value
                .as_array()
                .map_or_else(|| vec![fixed(&value)], |values| values.iter().map(fixed).collect());
            let deeper = layers.iter().chain(layers.last()).collect_vec();
            json!({"values": [layers, deeper]})
        });
    }

    fn render_layers(self, depth: usize, is_listed: Vec<bool>) -> impl IntoView {
        let layer = |layer: usize| {
            let fields = self.fields.iter().zip(&is_listed).filter_map(|(field, &is_listed)| {
                let binding = self.binding.key(field.key);
                (is_listed || depth == 1).then(|| {
                    render_layer_value(if is_listed { binding.index(layer) } else { binding }, field)
                })
            });
            let remove = move |_| {
                self.change_layers(depth, |layers| drop(layers.remove(layer)));
                focus_element(&self.get_add_button_id());
            };
            let name = format!("Layer {}", layer + 1);
            view! {
                <fieldset>
                    <legend>{name.clone()}</legend>
                    <button class="icon" hidden={depth == 1} aria-label=format!("Remove {}", name.to_lowercase()) on:click=remove>"×"</button>
                    {fields.collect_view()}
                </fieldset>
            }
        };
        let sharing = self.fields.iter().zip(&is_listed).enumerate().skip(1).filter(|_| depth > 1);
        let sharing = sharing.map(|(index, (field, &is_listed))| {
            let (binding, noun) = (self.binding.key(field.key), field.label.to_lowercase());
            let toggle = move |_| {
                self.rewrite_fields(|other, value| match get_first_layer_value(value.clone()) {
                    _ if other != index => value,
                    first if is_listed => first,
                    first => vec![first; depth].into(),
                });
            };
            let text = if is_listed { format!("Same {noun} for all layers") } else { format!("Set the {noun} layer by layer") };
            view! { {(!is_listed).then(|| render_layer_value(binding, field))} <button class="link" on:click=toggle>{text}</button> }
        });
        view! { {(0..depth).map(layer).collect_view()} {sharing.collect_view()} }
    }

    fn render_depth_candidates(self) -> impl IntoView {
        let units = self.binding.key(self.fields[0].key);
        let shared =
            self.fields[1..].iter().map(|field| render_layer_value(self.binding.key(field.key), field));
        view! {
            <label class="label" for=units.key("values").id()>"Layers to try"</label>
            <TextInput binding=units.key("values") notation=Notation::Lists when_empty=json!([]) />
            <p class="help">"Separate layers with commas and networks with semicolons, as in 8; 8, 4."</p>
            <FieldErrors binding=units inside=true />
            {shared.collect_view()}
        }
    }
}

/// Renders one layer's value, or the value for all layers. A list that does not match the depth is shown as text.
fn render_layer_value(binding: FieldBinding, field: &'static Field) -> AnyView {
    let notation = Memo::new(move |_| match &*binding.value_or_default.read() {
        _ if !matches!(field.kind, FieldType::Layers(_)) => None,
        Value::Array(_) => Some(Notation::Numbers),
        value => value["values"].get(0).is_some_and(Value::is_array).then_some(Notation::Lists),
    });
    let control = move || match notation.get() {
        None => view! { <FieldView binding field /> }.into_any(),
        Some(notation) => {
            let text = if notation == Notation::Lists { binding.key("values") } else { binding };
            view! { <label class="label" for=text.id()>{field.label}</label> <TextInput binding=text notation /> <FieldErrors binding inside=true /> }.into_any()
        }
    };
    control.into_any()
}
