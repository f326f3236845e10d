//! The dialog that makes links and embeds.

pub mod controls;
mod embedding;
pub mod link;
pub mod parts;

use holdout_storage::LinkedData;
use holdout_workspace::is_url;
use leptos::prelude::*;

use self::parts::IncludeDataCheckbox;
use super::dialog::Dialog;
use super::switch::Switch;
use crate::context::use_session;

#[component]
pub fn ShareButton(
    /// Further buttons in the dialog's header.
    #[prop(optional, into)]
    actions: ViewFn,
) -> impl IntoView {
    let session = use_session();

    let (is_open, is_embed, with_data) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(false));
    let embed = session.get_displayed_state().create_signal::<holdout_storage::Embed>("embed");
    let is_empty = session.get_displayed_state().create_signal::<bool>("embed/is_empty");

    let render_tabs = move || {
        let tabs = vec![(false, "Link".to_owned()), (true, "Embed".to_owned())];
        view! {
            <Switch label="How to share" options=tabs value=is_embed pick=move |selected| is_embed.set(selected) />
            {actions.run()}
        }
    };
    let pane = move || {
        let link = Memo::new(move |_| session.create_link(with_data.get()).unwrap_or_default());
        move || match is_embed.get() {
            true => view! { <embedding::Embedding link embed is_empty /> }.into_any(),
            false => view! { <link::LinkPane link /> }.into_any(),
        }
    };
    view! {
        <button class="share" on:click=move |_| is_open.set(true)>"Share"</button>
        <Dialog title="Share" is_open beside=render_tabs>
            <Show when=move || !(is_embed.get() && is_empty.get())><DataChoice with_data /></Show>
            {pane()}
        </Dialog>
    }
}

#[component]
fn DataChoice(with_data: RwSignal<bool>) -> impl IntoView {
    let Some(file) = use_session().create_snapshot().and_then(|snapshot| snapshot.file) else {
        return ().into_any();
    };
    let (name, size) = (file.source.clone(), file.bytes().len().div_ceil(1000));
    let without = match is_url(&name) {
        true => format!("Readers fetch the data from {name}."),
        false => format!(
            "Readers will be asked to choose the file \"{name}\". The link contains only its column names."
        ),
    };
    if file.bytes().len() > LinkedData::MAX_BYTES {
        let advice = if is_url(&name) {
            ""
        } else {
            " To avoid that, open the data from a URL, or share a project file."
        };
        return view! { <p class="caption">"At "{size}" kB, the data is too large for a link. "{without}{advice}</p> }.into_any();
    }
    view! { <IncludeDataCheckbox size without with_data /> }.into_any()
}
