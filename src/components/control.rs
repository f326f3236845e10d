use holdout_report::numbers::format_setting as shown;
use holdout_spec::Domain;
use holdout_storage::ControlBinding;
use leptos::prelude::*;
use serde_json::Value;

use crate::context::use_runner;
use crate::forms::FieldBinding;

/// A slider or a menu. With `runs_on_change`, committing a value runs the experiment again.
#[component]
pub fn ControlView(setting: ControlBinding, #[prop(optional)] runs_on_change: bool) -> impl IntoView {
    let binding = FieldBinding::new(setting.control.path.clone());
    let (id, label) = (format!("control-{}", binding.id()), setting.label.clone());
    let runner = use_runner();
    let apply = move |value: Value| {
        // Expands the defaults first, because the path may point into a list that the document omits.
        binding.editor.edit_document(|document| {
            *document = document.with_control_defaults();
            document.set(&binding.path(), Some(value));
        });
        if runs_on_change {
            runner.start_run();
        }
    };
    let is_menu = matches!(setting.control.domain, Domain::Values(_));
    let setting = StoredValue::new(setting);
    let stops = Memo::new(move |_| setting.read_value().list_stops(&binding.value_or_default.read()));
    let read_stop = move |event: &web_sys::Event| {
        stops.read().get(event_target_value(event).parse::<usize>().ok()?).cloned()
    };
    let dragged = RwSignal::new(None::<Value>);
    let text = move || shown(&dragged.get().unwrap_or_else(|| binding.value_or_default.get()));
    let input = if is_menu {
        let option = move |(index, value): (usize, Value)| {
            let label = setting.read_value().format_value(&value);
            view! { <option value=index prop:selected=move || *binding.value_or_default.read() == value>{label}</option> }
        };
        let pick = move |event| read_stop(&event).into_iter().for_each(apply);
        view! { <select id=id.clone() on:change=pick>{move || stops.get().into_iter().enumerate().map(option).collect_view()}</select> }.into_any()
    } else {
        let stop_index = move || {
            stops.read().iter().position(|stop| stop.as_f64() == binding.value_or_default.read().as_f64())
        };
        view! {
            <input
                id=id.clone()
                type="range"
                max=move || stops.read().len() - 1
                aria-valuetext=text
                prop:value=move || stop_index().unwrap_or(0)
                on:input=move |event| dragged.set(read_stop(&event))
                on:change=move |event| {
                    dragged.set(None);
                    read_stop(&event).into_iter().for_each(apply);
                }
            />
        }
        .into_any()
    };
    // The setting may be absent after the experiment is rebound to the user's file.
    view! {
        <div class="knob" hidden=move || binding.value_or_default.read().is_null()>
            <div class="label"><label for=id>{label}</label>{(!is_menu).then(|| view! { <output>{text}</output> })}</div>
            {input}
        </div>
    }
}
