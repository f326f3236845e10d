//! Selects an embed's content, and previews it.

use holdout_report::VIEWS;
use holdout_storage::{Embed, Link, build_embed_snippet, list_available_controls};
use holdout_workspace::Route;
use leptos::prelude::*;

use super::controls::ControlPicker;
use super::parts::{CopyableText, to_absolute_url};
use crate::components::switch::Switch;
use crate::context::{use_editor, use_runner, use_session};
use crate::platform::frame::PREVIEW_FRAME_NAME;

/// `is_empty` selects a quick forecast without data, for the reader's own file.
#[component]
pub fn Embedding(link: Memo<Link>, embed: RwSignal<Embed>, is_empty: RwSignal<bool>) -> impl IntoView {
    let is_sized = use_session().get_displayed_state().create_signal::<bool>("embed/is_sized");
    let url = Memo::new(move |_| {
        let text = match is_empty.get() {
            true => Link::EMPTY_FORECAST_TEXT.to_owned(),
            false => Link { embed: Some(embed.get()), ..link.get() }.to_text(),
        };
        to_absolute_url(&Route::Embed(text).to_href())
    });
    let html = move || {
        let (link, script_url) = (link.read(), is_sized.get().then(|| to_absolute_url("embed.js")));
        let title = if is_empty.get() { "Forecast" } else { link.work.title() };
        build_embed_snippet(&url.read(), title, script_url.as_deref())
    };
    let content_options = if link.read_untracked().work.forecast.is_some() {
        let options = vec![
            (false, "This forecast".to_owned()),
            (true, "An empty forecast, for the reader's own file".to_owned()),
        ];
        view! { <div class="field"><Switch label="What to embed" options value=is_empty pick=move |value| is_empty.set(value) /></div> }.into_any()
    } else {
        view! { <StudyOptions link embed /> }.into_any()
    };
    view! {
        <div class="embedding">
            <div>
                {content_options}
                <div class="field">
                    <label class="inline" hidden=is_empty>
                        <input type="checkbox" checked=embed.read_untracked().takes_files on:change=move |event| embed.write().takes_files = event_target_checked(&event) />
                        "Let readers use their own file"
                    </label>
                    <label class="inline"><input type="checkbox" bind:checked=is_sized />"Include the script that resizes the frame automatically"</label>
                </div>
                <div class="field"><div class="label">"Paste this into your page"</div><CopyableText label="Snippet" text=Signal::derive(html) /></div>
            </div>
            {move || view! { <iframe title="Preview" name=PREVIEW_FRAME_NAME src=url.get()></iframe> }}
        </div>
    }
}

/// The views and the controls of an embedded study.
#[component]
fn StudyOptions(link: Memo<Link>, embed: RwSignal<Embed>) -> impl IntoView {
    if embed.read_untracked().views.is_empty() {
        let open_view = VIEWS.iter().find(|view| link.read_untracked().page.ends_with(view.id.name()));
        embed.write().views.push(open_view.unwrap_or(&VIEWS[0]).id.name().into());
    }
    let plan = use_editor().plan.get_untracked();
    let offered = list_available_controls(&link.read_untracked().work.experiment, plan.as_deref());
    embed
        .write()
        .controls
        .retain(|control| offered.iter().any(|setting| setting.control.path == control.path));

    let selected_run = use_runner().selected_run;
    let render_view_checkbox = move |view: &'static holdout_report::View| {
        let is_selected = move || embed.read().views.iter().any(|name| name == view.id.name());
        let toggle = move |event| {
            let is_included = |name: &&str| {
                if *name == view.id.name() {
                    event_target_checked(&event)
                } else {
                    embed.read().views.iter().any(|selected| selected == name)
                }
            };
            let views = VIEWS
                .iter()
                .map(|candidate| candidate.id.name())
                .filter(is_included)
                .map(str::to_owned)
                .collect();
            embed.write().views = views;
        };
        let is_unavailable = move || {
            !is_selected()
                && selected_run.read().as_ref().is_some_and(|record| !view.is_offered(&record.results))
        };
        view! { <label hidden=is_unavailable><input type="checkbox" prop:checked=is_selected on:change=toggle />{view.label}</label> }
    };
    view! {
        <div class="field"><div class="label">"Views"</div><div class="ticks">{VIEWS.iter().map(render_view_checkbox).collect_view()}</div></div>
        <ControlPicker embed />
    }
}
