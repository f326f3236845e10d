mod saved_list;

use gloo::timers::future::TimeoutFuture;
use holdout_examples::{EXAMPLES, Example};
use holdout_protocol::WarmUpRequest;
use holdout_spec::ExperimentJson;
use holdout_workspace::{Route, Step};
use leptos::prelude::*;

use self::saved_list::SavedList;
use super::lessons::LessonList;
use crate::components::data_prompt::LinkPrompt;
use crate::components::files::FileButton;
use crate::components::import::ImportControls;
use crate::components::links::{Brand, ManualLink};
use crate::components::thumbnail::Thumbnail;
use crate::context::{
    use_compute, use_editor, use_forecaster, use_importer, use_notifications, use_plotly, use_pool,
    use_runner, use_session,
};
use crate::platform::uploads::spawn_file_import;

#[component]
pub fn HomePage(is_first_visit: bool) -> impl IntoView {
    let (notifications, editor, runner) = (use_notifications(), use_editor(), use_runner());
    let (forecaster, importer) = (use_forecaster(), use_importer());
    if is_first_visit {
        preload_in_background();
    }
    let import_forecasts = Callback::new(move |file| {
        spawn_file_import(notifications, file, async move |name, bytes| {
            importer.import_forecasts(name, bytes).await
        })
    });
    let resume = move || {
        let (route, title) = if editor.is_open() {
            let step = if runner.selected_run.read().is_some() { Step::Results } else { Step::Data };
            (step.to_route(), editor.document.read().get_text("title").unwrap_or_default().to_owned())
        } else {
            forecaster.source.read().as_ref()?;
            (Route::QuickForecast, forecaster.title.get())
        };
        let title = if title.is_empty() { "your study".into() } else { title };
        Some(view! { <a class="button resume" href=route.to_href()>"Back to "{title}</a> })
    };
    view! {
        <header class="top">
            <Brand />
            <div class="tools"><ManualLink />{resume} <FileButton label="Open an experiment" accept=".json,.holdout,.holdout-model" /></div>
        </header>
        <main class="home">
            <LinkPrompt />
            // index.html shows the same while the page loads.
            <div class="intro" inner_html=include_str!("../../intro.html")></div>
            <section class="drop-zone">
                <h2>"Drop a CSV or Excel file"</h2>
                <p>"with dates and numbers to forecast, or a table with a column to predict"</p>
                <ImportControls primary=true>
                    <button on:click=move |_| notifications.spawn_with_alert(importer.open_source("example:air-passengers"))>"Try air passengers"</button>
                </ImportControls>
            </section>
            <SavedList />
            <section class="card elsewhere">
                <div>
                    <h2>"Already have forecasts?"</h2>
                    <p class="caption">"Test whether one is significantly better. Choose a file with the actual values and one column for each forecast."</p>
                </div>
                <FileButton label="Compare forecasts" on_file=import_forecasts />
            </section>
            <LessonList />
            <h2>"Or start from a study"</h2>
            <div class="examples">{EXAMPLES.iter().map(|example| view! { <ExampleCard example /> }).collect_view()}</div>
        </main>
    }
}

#[component]
fn ExampleCard(example: &'static Example) -> impl IntoView {
    let (runner, session) = (use_runner(), use_session());
    let start = move |document: ExperimentJson| {
        session.open_study(document);
        runner.start_run();
    };
    view! {
        <article class="example">
            <button class="face" on:click=move |_| start(example.build_quick_study())>
                <Thumbnail example />
                <strong>{example.title}</strong>
                <span>{example.question}</span>
                <small>{example.topics}</small>
            </button>
            <div class="row" hidden=example.build_quick_study() == example.build_full_study()>
                <button class="primary" title="Tunes on the last few validation windows" on:click=move |_| start(example.build_quick_study())>"Quick"</button>
                <button title="Tunes on every validation window" on:click=move |_| start(example.build_full_study())>"Full"</button>
                <button title="The quick study, with a pretrained model added" on:click=move |_| start(example.build_pretrained_study())>"With Chronos-2"</button>
                <small>"Quick takes seconds. Full tunes on every validation window."</small>
            </div>
        </article>
    }
}

/// Warms up a worker and loads plotly.js while the user is idle, to shorten the wait for the first results.
fn preload_in_background() {
    let (compute, pool, plotly) = (use_compute(), use_pool(), use_plotly());
    leptos::task::spawn_local(async move {
        TimeoutFuture::new(300).await;
        // The workers share one compiled module, so one warm-up optimises it for all.
        if !compute.has_requested_table() {
            drop(pool.execute_request(WarmUpRequest, None, &|_| {}).await);
        }
        TimeoutFuture::new(3000).await;
        if !compute.has_requested_table() {
            plotly.load_library().await;
        }
    });
}
