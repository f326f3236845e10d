//! Forms for a tagged union and for a list of such values.

use holdout_report::summaries;
use holdout_spec::schema::{DefaultPolicy, Field, UnionSchema, VariantSchema};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::binding::FieldBinding;
use super::field::{FieldErrors, Fields};
use super::layers::ItemFields;

fn track_variant_name(
    binding: FieldBinding,
    union_schema: &'static UnionSchema,
) -> Memo<Option<&'static str>> {
    Memo::new(move |_| {
        union_schema
            .resolve_variant(&binding.value_or_default.read())
            .filter(|_| binding.value_or_default.read().is_object())
            .map(|variant| variant.name)
    })
}

#[component]
pub fn VariantForm(
    binding: FieldBinding,
    union_schema: &'static UnionSchema,
    field: &'static Field,
) -> impl IntoView {
    let current = track_variant_name(binding, union_schema);
    let option = move |name: Option<&'static str>, label: &'static str| {
        let is_unavailable =
            move || name.is_some_and(|name| !binding.editor.get_task_type().allows(union_schema.noun, name));
        view! { <option value=name.unwrap_or_default() hidden=is_unavailable disabled=is_unavailable prop:selected=move || current.get() == name>{label}</option> }
    };
    let blank = if let DefaultPolicy::Optional(meaning) = field.default_policy {
        Some(option(None, meaning))
    } else {
        None
    };
    let pick = move |event| {
        // A candidate that is kept by its values does not depend on the kind of search.
        let kept = binding.value.read_untracked().get("keep").filter(|keep| keep.is_object()).cloned();
        binding.set(union_schema.find_variant(&event_target_value(&event)).map(|variant| match kept {
            Some(kept) => json!({union_schema.tag: variant.name, "keep": kept}),
            None => json!({union_schema.tag: variant.name}),
        }))
    };
    let menu = (union_schema.variants.len() > 1).then(|| {
        let options = union_schema
            .variants
            .iter()
            .map(|variant| option(Some(variant.name), variant.label))
            .collect_view();
        view! { <select id=binding.id() on:change=pick>{blank}{options}</select> }
    });
    let fields = move |variant: &'static VariantSchema| view! { <p class="help">{variant.help}</p> <Fields binding fields=variant.fields /> };
    view! {
        {menu}
        <FieldErrors binding=binding.key(union_schema.tag) />
        {move || current.get().and_then(|name| union_schema.find_variant(name)).map(fields)}
    }
}

/// A list whose items can be added, removed and reordered. One item is expanded at a time.
#[component]
pub fn ItemList(
    binding: FieldBinding,
    union_schema: &'static UnionSchema,
    #[prop(optional)] field: Option<&'static Field>,
    /// The index of the expanded item, for a caller that previews it.
    #[prop(default = RwSignal::new(None))]
    open: RwSignal<Option<usize>>,
    /// The (label, value) pairs that can be added. Defaults to an empty item of each variant.
    #[prop(optional)]
    presets: Option<Callback<(), Vec<(String, Value)>>>,
) -> impl IntoView {
    let count = Memo::new(move |_| binding.get_items().len());
    let default_presets = move || {
        union_schema
            .variants
            .iter()
            .filter(|variant| binding.editor.get_task_type().allows(union_schema.noun, variant.name))
            .map(|variant| (variant.label.to_owned(), json!({union_schema.tag: variant.name})))
            .collect()
    };
    let available_presets =
        Memo::new(move |_| presets.map_or_else(default_presets, |presets| presets.run(())));
    let add = move |event| {
        let menu: web_sys::HtmlSelectElement = event_target(&event);
        let preset = menu
            .value()
            .parse()
            .ok()
            .and_then(|index: usize| available_presets.read_untracked().get(index).cloned());
        menu.set_value("");
        open.set(Some(count.get_untracked()));
        binding.change_items(|items| items.extend(preset.map(|(_, item)| item)));
    };
    let options = move || {
        available_presets
            .get()
            .into_iter()
            .enumerate()
            .map(|(index, (label, _))| view! { <option value=index>{label}</option> })
            .collect_view()
    };
    // An omitted list can have a different meaning from an empty list.
    let default_hint = field.and_then(|field| if let DefaultPolicy::Optional(meaning) = field.default_policy { Some(meaning) } else { None }).map(|meaning| {
        move || match binding.value.read().is_null() {
            true => view! { <p class="help">"Default: "{meaning}". "<button class="link" on:click=move |_| binding.set(json!([]))>"Use none"</button></p> }.into_any(),
            false if field.is_some_and(|field| field.is_advanced) || count.get() == 0 => {
                view! { <p class="help"><button class="link" on:click=move |_| binding.clear()>"Reset to "{meaning}</button></p> }.into_any()
            }
            false => ().into_any(),
        }
    });
    view! {
        <ol class="items">
            <For each=move || 0..count.get() key=|index| *index children=move |index| view! { <Item list=binding index union_schema open /> } />
        </ol>
        {default_hint}
        <select class="add" id=binding.id() aria-label=format!("Add a {}", union_schema.noun) on:change=add>
            <option value="">{format!("+ Add a {}", union_schema.noun)}</option>
            {options}
        </select>
    }
}

#[component]
fn Item(
    list: FieldBinding,
    index: usize,
    union_schema: &'static UnionSchema,
    open: RwSignal<Option<usize>>,
) -> impl IntoView {
    let binding = list.index(index);
    let current = track_variant_name(binding, union_schema);
    let variant = move || current.get().and_then(|name| union_schema.find_variant(name));
    let is_open = Memo::new(move |_| open.get() == Some(index));
    let has_problem = Memo::new(move |_| !binding.list_errors(true).is_empty());
    Effect::new(move |_| {
        (has_problem.get() && open.get_untracked().is_none()).then(|| open.set(Some(index)))
    });
    let summary = Memo::new(move |_| summaries::summarise_item(union_schema, &binding.value.read()));
    let swap = move |other: usize| {
        list.change_items(|items| items.swap(index, other));
        open.set(Some(other));
    };
    let remove = move |_| {
        open.set(None);
        binding.clear();
    };
    let body = move || {
        view! {
            <div class="body">
                {variant().map(|variant| view! { <p class="help">{variant.help}</p> <ItemFields binding fields=variant.fields /> })}
                <FieldErrors binding />
                <FieldErrors binding=binding.key(union_schema.tag) />
                <div class="row actions">
                    <button disabled=index == 0 on:click=move |_| swap(index - 1)>"Move up"</button>
                    <button disabled=move || { index + 1 >= list.get_items().len() } on:click=move |_| swap(index + 1)>"Move down"</button>
                    <button on:click=remove>"Remove"</button>
                </div>
            </div>
        }
    };
    view! {
        <li class:open=is_open class:faulty=has_problem>
            <button class="head" aria-expanded=move || is_open.get().to_string() on:click=move |_| open.set((!is_open.get()).then_some(index))>
                <strong>{move || summary.get().0}</strong>
                <small>{move || if has_problem.get() && !is_open.get() { binding.list_errors(true).join(" ") } else { summary.get().1 }}</small>
            </button>
            {move || is_open.get().then(body)}
        </li>
    }
}
