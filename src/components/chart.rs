use gloo::timers::future::TimeoutFuture;
use holdout_report::Figure;
use js_sys::JSON;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::brush::Brush;
use super::theme::Projector;
use crate::context::use_plotly;
use crate::platform::plotly::{Plot, purge, react, relayout};

fn fit_to_element(figure: &Figure, element: &web_sys::HtmlElement) -> (String, String) {
    figure.fit_to_size(element.client_width().into(), element.client_height().into())
}

/// Draws `figure` with plotly.js.
#[component]
pub fn Chart(
    #[prop(into)] figure: Signal<Option<Figure>>,
    #[prop(into)] label: Signal<String>,
) -> impl IntoView {
    let plotly = use_plotly();
    let node = NodeRef::<leptos::html::Div>::new();
    let (frame, is_full, Projector(is_projected)) =
        (NodeRef::<leptos::html::Div>::new(), RwSignal::new(false), expect_context());
    let figure = Memo::new(move |_| match (figure.get()?, is_full.get(), is_projected.get()) {
        (figure, true, _) => Some(figure.with_scale(2.0)),
        (figure, _, true) => Some(figure.with_scale(1.5)),
        (figure, ..) => Some(figure),
    });
    let (has_failed, sentence) = (RwSignal::new(false), RwSignal::new(None));
    let (drawn, attempts) = (StoredValue::new(None::<Figure>), Trigger::new());
    let brush = use_context::<Brush>();
    // Dragging zooms. On a brushable chart, the zoom range becomes the period and the zoom is reset.
    let on_zoom = StoredValue::new_local(Closure::<dyn Fn(JsValue)>::new(move |changes| {
        let is_brushable =
            drawn.try_with_value(|figure| figure.as_ref().is_some_and(Figure::is_brushable)) == Some(true);
        if let Some((brush, element)) = brush.zip(node.try_get_untracked().flatten())
            && is_brushable
            && brush.apply_relayout(&changes)
        {
            let _ =
                JSON::parse(r#"{"xaxis.autorange": true}"#).and_then(|changes| relayout(&element, &changes));
        }
    }));
    Effect::new(move || {
        figure.track();
        attempts.track();
        let Some(element) = node.get() else { return };
        leptos::task::spawn_local(async move {
            let guard = plotly.lock_drawing().await;
            plotly.load_library().await;
            TimeoutFuture::new(0).await;
            // The figure may have changed, or the chart may have been unmounted, during the wait.
            let Some(latest) = figure
                .try_get_untracked()
                .flatten()
                .filter(|current| drawn.read_value().as_ref() != Some(current))
            else {
                return;
            };
            let (json, _) = fit_to_element(&latest, &element);
            has_failed.set(JSON::parse(&json).and_then(|json| react(&element, &json)).is_err());
            if has_failed.get_untracked() {
                return;
            }
            if drawn.read_value().is_none() {
                let _ = element.unchecked_ref::<Plot>().on("plotly_relayout", on_zoom.read_value().as_ref());
            }
            drawn.set_value(Some(latest.clone()));
            drop(guard);
            // Debounced, because the description needs the whole table and a slider changes the figure rapidly.
            TimeoutFuture::new(200).await;
            if drawn.try_with_value(|current| current.as_ref() == Some(&latest)) == Some(true) {
                sentence.set(latest.describe_range());
            }
        });
    });
    // Plotly tracks only the window's size, but the container also resizes with its content and its siblings.
    let refit = Closure::<dyn Fn()>::new(move || {
        let Some(element) = node.try_get_untracked().flatten().filter(|element| element.client_width() > 0)
        else {
            return;
        };
        let changes = drawn.read_value().as_ref().map(|figure| fit_to_element(figure, &element).1);
        if let Some(changes) = changes {
            let _ = JSON::parse(&changes).and_then(|changes| relayout(&element, &changes));
        }
    });
    let resize_observer =
        StoredValue::new_local((web_sys::ResizeObserver::new(refit.as_ref().unchecked_ref()).ok(), refit));
    Effect::new(move |_| {
        node.get()
            .zip(resize_observer.read_value().0.as_ref())
            .map(|(element, observer)| observer.observe(&element))
    });
    on_cleanup(move || {
        resize_observer
            .try_with_value(|(observer, _)| observer.as_ref().map(web_sys::ResizeObserver::disconnect));
        node.try_get_untracked().flatten().map(|element| purge(&element));
    });
    let height = move || format!("{}px", figure.read().as_ref().map_or(0, |figure| figure.height));
    let toggle = move |_| {
        if is_full.get() {
            document().exit_fullscreen()
        } else {
            drop(frame.get().map(|element| element.request_fullscreen()))
        }
    };
    let enlarge = document().fullscreen_enabled().then(|| {
        let (action, sign) = (
            move || if is_full.get() { "Leave full screen" } else { "Full screen" },
            move || if is_full.get() { "×" } else { "⤢" },
        );
        view! { <button class="icon enlarge" aria-label=action title=action on:click=toggle>{sign}</button> }
    });
    view! {
        <div class="figure" node_ref=frame on:fullscreenchange=move |_| is_full.set(document().fullscreen_element().is_some())>
            <strong>{move || is_full.get().then(|| label.get())}</strong>
            <div class="chart" role="img" aria-label=move || format!("{}. {}", label.get(), sentence.get().unwrap_or_default()) node_ref=node style:height=height></div>
            {enlarge}
        </div>
        {move || has_failed.get().then(|| view! { <p class="problem">"The chart could not be drawn. Check your internet connection. "<button class="link" on:click=move |_| attempts.notify()>"Try again"</button></p> })}
    }
}
