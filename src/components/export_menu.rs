use holdout_report::export::{convert_table, format_latex, format_markdown};
use holdout_report::{Card, DataTable, Figure};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::theme::use_theme;
use crate::context::{use_downloader, use_notifications};
use crate::platform::downloads::{copy_text, save_csv};
use crate::platform::plotly::ImageFormat;

/// A card's export menu. `shows_table` is whether a chart's data table is shown below it.
#[component]
pub fn ExportMenu(card: Memo<Option<Card>>, shows_table: RwSignal<bool>) -> impl IntoView {
    let (notifications, downloader) = (use_notifications(), use_downloader());
    let (theme, menu) = (use_theme(), NodeRef::<leptos::html::Div>::new());
    let (is_open, copied) = (RwSignal::new(false), RwSignal::new(None));
    let title = move || card.read().as_ref().map(|card| card.title.clone()).filter(|title| !title.is_empty());
    let name = move || title().unwrap_or("Holdout".into());
    let figure = move || card.read().as_ref()?.as_figure().cloned();
    let data_table = move || card.read().as_ref().map(Card::to_table).unwrap_or_default();
    let close = move || {
        is_open.set(false);
        let opener = menu.get().and_then(|element| element.first_element_child());
        opener.map(|element| element.unchecked_into::<web_sys::HtmlElement>().focus());
    };
    let choice = move |label: &'static str, action: Box<dyn Fn() + Send>| {
        view! { <button class="choice" on:click=move |_| { action(); close() }>{label}</button> }
    };
    let picture = move |label, kind| {
        let save =
            move |figure: Figure| downloader.save_image(name(), figure.with_background(theme.get()), kind);
        choice(label, Box::new(move || figure().into_iter().for_each(save)))
    };
    let copy = move |language: &'static str, write: fn(&DataTable) -> String| {
        let copy = move |_| {
            let text = write(&data_table());
            notifications.spawn_with_alert(async move {
                copy_text(&text).await.map(|()| _ = copied.try_set(Some(language)))
            });
        };
        let label = move || if copied.get() == Some(language) { "Copied as " } else { "Copy as " };
        view! { <button class="choice" on:click=copy>{label}{language}</button> }
    };
    let choices = move || {
        copied.set(None);
        let chart_items = figure().map(|_| {
            let toggle = if shows_table.get() { "Hide the data" } else { "Show the data" };
            let toggle =
                choice(toggle, Box::new(move || shows_table.update(|is_shown| *is_shown = !*is_shown)));
            (
                toggle,
                picture("Download as PNG", ImageFormat::Png),
                picture("Download as SVG", ImageFormat::Svg),
            )
        });
        view! {
            <div class="choices">
                {chart_items}
                {choice("Download as CSV", Box::new(move || save_csv(&name(), &convert_table(&data_table()))))}
                {choice("Download for Excel", Box::new(move || downloader.save_workbook(name(), convert_table(&data_table()))))}
                {copy("Markdown", format_markdown)}
                {copy("LaTeX", format_latex)}
            </div>
        }
    };
    let is_chart = move || card.read().as_ref().is_some_and(|card| card.as_figure().is_some());
    let purpose = move || if is_chart() { "Data, download or copy" } else { "Download or copy" };
    // Listens on the window, because Safari does not focus a clicked button.
    let is_outside = move |target: Option<web_sys::EventTarget>| {
        let node = target.and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        menu.get_untracked().is_some_and(|menu| !menu.contains(node.as_ref()))
    };
    let dismiss = move |target| {
        if is_open.get_untracked() && is_outside(target) {
            is_open.set(false);
        }
    };
    let listeners = [
        window_event_listener(leptos::ev::pointerdown, move |event| dismiss(event.target())),
        window_event_listener(leptos::ev::focusin, move |event| dismiss(event.target())),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    view! {
        <div class="takeaway" node_ref=menu on:keydown=move |event| if event.key() == "Escape" { close() }>
            <button class="icon" title=purpose aria-label=purpose aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)>"⋯"</button>
            {move || is_open.get().then(|| untrack(choices))}
        </div>
    }
}
