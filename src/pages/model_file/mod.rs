//! Describes a model file, and predicts with it.

mod store;

use std::sync::Arc;

use holdout_report::build_model_file_cards;
use holdout_storage::{LinkedData, ModelFile, build_embed_snippet};
use holdout_workspace::Route;
use holdout_workspace::platform::Browser;
use leptos::prelude::*;

use self::store::{INLINE_PREFIX, format_model_title, is_hosted};
use crate::components::card::Cards;
use crate::components::dialog::Dialog;
use crate::components::handoff::OpenInHoldout;
use crate::components::links::{Brand, ManualLink};
use crate::components::result_view::ModelFilePrediction;
use crate::components::save_status::AutosaveStatus;
use crate::components::sharing::link::LinkLengthWarning;
use crate::components::sharing::parts::{CopyableText, to_absolute_url};
use crate::context::use_session;
use crate::platform::browser::WebBrowser;
use crate::platform::frame::observe_frame;

pub use self::store::ModelFileStore;

#[component]
pub fn ModelFilePage(source: String, is_embed: bool, store: ModelFileStore) -> impl IntoView {
    let needs_consent = RwSignal::new(is_hosted(&source) && WebBrowser.is_cross_origin(&source));
    let (source, loaded) = (StoredValue::new(source), RwSignal::new(None));
    let load = move || {
        needs_consent.set(false);
        let source = source.get_value();
        leptos::task::spawn_local(async move { _ = loaded.try_set(Some(store.load_file(&source).await)) });
    };
    if !needs_consent.get_untracked() {
        load();
    }
    if is_embed {
        observe_frame();
    }
    let content = move || match loaded.get() {
        Some(Ok(file)) => {
            untrack(|| view! { <ModelView file source=source.get_value() is_embed /> }.into_any())
        }
        Some(Err(message)) => view! { <p class="banner faulty" role="alert">{message}</p> }.into_any(),
        None if needs_consent.get() => {
            let text = format!("This link opens a model from another site: {}", source.get_value());
            view! { <p class="banner"><span>{text}</span><button class="primary" on:click=move |_| load()>"Fetch the model"</button></p> }.into_any()
        }
        None => view! { <p role="status">"Opening…"</p> }.into_any(),
    };
    view! {
        {(!is_embed).then(|| view! { <header class="top"><Brand /><AutosaveStatus /><div class="tools"><ManualLink page="exporting" /></div></header> })}
        <main class="model-file on-demand">{content}</main>
    }
}

#[component]
fn ModelView(file: Arc<ModelFile>, source: String, is_embed: bool) -> impl IntoView {
    let (headline, lead) = (format_model_title(&file), file.describe_training_rows());
    let cards = Signal::stored(build_model_file_cards(&file));
    let file = StoredValue::new(file);
    let action = if is_embed {
        let href = Route::Model { source, is_embed: false }.to_href();
        let session = use_session();
        let create_payload = Callback::new(move |()| session.encode_handoff());
        let has_payload = Signal::derive(move || session.model_state.has_user_input());
        view! { <OpenInHoldout href create_payload has_payload /> }.into_any()
    } else {
        let is_open = RwSignal::new(false);
        let url = use_session().model_state.create_signal::<String>("url");
        if is_hosted(&source) {
            url.set(source);
        }
        view! {
            <button on:click=move |_| is_open.set(true)>"Share"</button>
            <Dialog title="Share this model" is_open><ShareOptions file url /></Dialog>
        }
        .into_any()
    };
    view! {
        <div class="row"><h1>{headline}</h1>{action}</div>
        <p class="lead">{lead}</p>
        <Cards cards />
        <ModelFilePrediction file />
    }
}

/// `url` is where the file is hosted. While it is empty, a small model is encoded in the link.
#[component]
fn ShareOptions(file: StoredValue<Arc<ModelFile>>, url: RwSignal<String>) -> impl IntoView {
    let model_file = file.get_value();
    let is_small = model_file.model.pipeline.len() <= LinkedData::MAX_BYTES;
    let inline_source =
        StoredValue::new(is_small.then(|| format!("{INLINE_PREFIX}{}", model_file.to_link_text())));
    let caption = match is_small {
        true => "Without a URL, the link contains the model. ",
        false => "This model is too large for a link. Put the file on a web server, and enter its URL. ",
    };
    let render_links = move || {
        let source =
            Some(url.read().trim().to_owned()).filter(|url| !url.is_empty()).or(inline_source.get_value())?;
        let [link, embed_url] = [false, true]
            .map(|is_embed| to_absolute_url(&Route::Model { source: source.clone(), is_embed }.to_href()));
        let snippet =
            build_embed_snippet(&embed_url, &file.read_value().name, Some(&to_absolute_url("embed.js")));
        Some(view! {
            <h3>"Link"</h3><CopyableText label="Link" text=Signal::stored(link.clone()) /><LinkLengthWarning url=Signal::stored(link) />
            <h3>"Embed"</h3><CopyableText label="Snippet" text=Signal::stored(snippet) />
        })
    };
    view! {
        <label class="inline">"URL of the model file"<input type="url" value=url.get_untracked() on:input=move |event| url.set(event_target_value(&event)) /></label>
        <p class="caption">{caption.to_owned() + &model_file.describe_training_rows()}</p>
        {render_links}
    }
}
