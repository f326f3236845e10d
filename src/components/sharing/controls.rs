//! Selects the settings that users of an embed or a lesson may change.

use holdout_spec::{Domain, JsonPath, round_float_noise};
use holdout_storage::{Control, ControlBinding, Embed, list_available_controls};
use holdout_workspace::NarrowedDomain;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value;

use crate::context::use_editor;

/// Edits the controls of `embed`, for the open experiment.
#[component]
pub fn ControlPicker(embed: RwSignal<Embed>) -> impl IntoView {
    let editor = use_editor();
    let offered =
        Memo::new(move |_| list_available_controls(&editor.document.read(), editor.plan.get().as_deref()));
    let error = RwSignal::new(None::<String>);
    let add = move |event| {
        let menu: web_sys::HtmlSelectElement = event_target(&event);
        let binding = menu.value().parse().ok().and_then(|index: usize| offered.read().get(index).cloned());
        menu.set_value("");
        let Some(binding) = binding else { return };
        spawn_local(async move {
            let NarrowedDomain { domain, diagnostic } = editor.narrow_control_domain(&binding).await;
            let control = Control { domain, path: binding.control.path };
            let is_adjustable = control.is_adjustable();
            error.try_set(diagnostic.filter(|_| !is_adjustable).map(|diagnostic| {
                format!(
                    "\"{}\" has no other value that works with this data. {}",
                    binding.label, diagnostic.message
                )
            }));
            if let Some(mut embed) = embed.try_write().filter(|_| is_adjustable) {
                embed.controls.retain(|other| other.path != control.path);
                embed.controls.push(control);
            }
        });
    };
    let chosen = Memo::new(move |_| {
        let find_setting = |control: &Control| {
            offered.read().iter().find(|setting| setting.control.path == control.path).cloned()
        };
        embed.read().controls.iter().filter_map(find_setting).collect::<Vec<_>>()
    });
    let options = move || {
        let unselected =
            offered.get().into_iter().enumerate().filter(|(_, setting)| !chosen.read().contains(setting));
        unselected
            .map(|(index, setting)| view! { <option value=index>{setting.label}</option> })
            .collect_view()
    };
    view! {
        <div class="field">
            <div class="label">"What readers may change"</div>
            <For each=move || chosen.get() key=|setting| setting.control.path.clone() children=move |setting| view! { <ControlLimits setting embed /> } />
            <select class="add" aria-label="Add a control" on:change=add><option value="">"+ Add a control"</option>{options}</select>
            <ErrorMessage error />
        </div>
    }
}

#[component]
fn ErrorMessage(error: RwSignal<Option<String>>) -> impl IntoView {
    move || error.get().map(|message| view! { <p class="limit-error" role="alert">{message}</p> })
}

fn get_domain(embed: RwSignal<Embed>, path: &JsonPath) -> Option<Domain> {
    let embed = embed.try_read_untracked()?;
    embed.controls.iter().find(|control| control.path == *path).map(|control| control.domain.clone())
}

fn update_domain(embed: RwSignal<Embed>, path: &JsonPath, change: &dyn Fn(&mut Domain)) {
    embed.try_update(|embed| {
        let controls = embed.controls.iter_mut().filter(|control| control.path == *path);
        controls.for_each(|control| change(&mut control.domain));
    });
}

/// Edits a slider's bounds or a menu's entries.
#[component]
fn ControlLimits(setting: ControlBinding, embed: RwSignal<Embed>) -> impl IntoView {
    let (label, path) = (setting.label.clone(), setting.control.path.clone());
    let inputs = match get_domain(embed, &path).unwrap_or(setting.control.domain.clone()) {
        Domain::Range { low, high, .. } => {
            view! { <RangeLimits setting embed limits=[low, high] /> }.into_any()
        }
        Domain::Values(selected) => view! { <MenuEntries setting embed selected /> }.into_any(),
    };
    let remove = move |_| embed.write().controls.retain(|control| control.path != path);
    view! {
        <div class="limits" role="group" aria-label=label.clone()>
            <div class="row"><strong>{label.clone()}</strong><button class="icon" aria-label="Remove" on:click=remove>"×"</button></div>
            {inputs}
        </div>
    }
}

/// Replaces a limit that cannot work with the nearest one that does, and says why.
#[component]
fn RangeLimits(setting: ControlBinding, embed: RwSignal<Embed>, limits: [f64; 2]) -> impl IntoView {
    let (editor, setting, error) = (use_editor(), StoredValue::new(setting), RwSignal::new(None));
    let render_input = move |label: &'static str, index: usize| {
        let commit = move |event| {
            let (input, mut binding) =
                (event_target::<web_sys::HtmlInputElement>(&event), setting.get_value());
            let Some(domain) = get_domain(embed, &binding.control.path) else { return };
            let previous = get_limit(&domain, index);
            let requested = input.value().parse().unwrap_or(previous);
            binding.control.domain = domain;
            let clamped = binding.clamp_limit(requested);
            set_limit(&mut binding.control.domain, index, clamped);
            spawn_local(async move {
                let NarrowedDomain { domain, diagnostic } = editor.narrow_control_domain(&binding).await;
                let limit = get_limit(&domain, index);
                update_domain(embed, &binding.control.path, &|domain| set_limit(domain, index, limit));
                input.set_value(&round_float_noise(limit).to_string());
                let reason = match diagnostic {
                    Some(diagnostic) => diagnostic.message,
                    None if clamped != requested => format!("This setting cannot be {requested}."),
                    None => "The range must include the current value.".into(),
                };
                error.try_set(
                    (limit != requested).then(|| format!("The limit was set to {}. {reason}", input.value())),
                );
            });
        };
        view! { <input type="number" step="any" aria-label=label value=round_float_noise(limits[index]) on:change=commit /> }
    };
    view! {
        <div class="row">{render_input("From", 0)}<span>"to"</span>{render_input("To", 1)}</div>
        <ErrorMessage error />
    }
}

/// `index` is 0 for the lower limit, and 1 for the upper.
fn get_limit(domain: &Domain, index: usize) -> f64 {
    if let Domain::Range { low, high, .. } = *domain { [low, high][index] } else { f64::NAN }
}

fn set_limit(domain: &mut Domain, index: usize, limit: f64) {
    if let Domain::Range { low, high, log, .. } = domain {
        *(if index == 0 { &mut *low } else { &mut *high }) = limit;
        *log &= *low > 0.0 && *high > 0.0;
    }
}

/// A checkbox for each entry that works with the data.
#[component]
fn MenuEntries(setting: ControlBinding, embed: RwSignal<Embed>, selected: Vec<Value>) -> impl IntoView {
    let (editor, entries) = (use_editor(), RwSignal::new(selected.clone()));
    let (binding, setting) = (setting.clone(), StoredValue::new(setting));
    if matches!(binding.control.domain, Domain::Values(_)) {
        spawn_local(async move {
            if let Domain::Values(values) = editor.narrow_control_domain(&binding).await.domain {
                entries.try_set(values);
            }
        });
    }
    let selected = RwSignal::new(selected);
    let render_checkbox = move |value: Value| {
        let (label, path) = (setting.read_value().format_value(&value), setting.get_value().control.path);
        let value = StoredValue::new(value);
        let is_selected = move || selected.read().contains(&value.read_value());
        let toggle = move |event| {
            let mut values = entries.get();
            values.retain(|entry| match *entry == *value.read_value() {
                true => event_target_checked(&event),
                false => selected.read().contains(entry),
            });
            update_domain(embed, &path, &|domain| *domain = Domain::Values(values.clone()));
            selected.set(values);
        };
        // A menu needs two entries.
        let is_required = move || is_selected() && selected.read().len() <= 2;
        view! { <label><input type="checkbox" prop:checked=is_selected disabled=is_required on:change=toggle />{label}</label> }
    };
    view! { <div class="ticks">{move || entries.get().into_iter().map(render_checkbox).collect_view()}</div> }
}
