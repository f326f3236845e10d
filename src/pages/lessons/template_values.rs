//! The runs that supply the template values in a lesson's text. They use the lesson's own settings and data,
//! regardless of the user's edits, so that the text stays true.

use std::collections::HashMap;
use std::sync::Arc;

use holdout_report::lesson::{TemplateValues, expand_placeholders, list_placeholders};
use holdout_report::markdown::render_html_with;
use holdout_workspace::{AUTO_RUN_MAX_SECONDS, LessonMode, TaskHandle, hash_experiment};
use leptos::prelude::*;

use super::context::use_lesson_store;
use crate::context::{use_compute, use_editor, use_runner};
use crate::platform::frame::release_idle_workers;

/// By `hash_experiment`. `None` marks a run that failed or was too long to start automatically.
pub type TemplateCache = RwSignal<HashMap<u64, Option<Arc<TemplateValues>>>>;

/// Provides a cache that is cleared when the lesson's data file is replaced.
pub fn provide_template_cache() {
    let (store, cache) = (use_lesson_store(), TemplateCache::default());
    provide_context(cache);
    Effect::new(move |previous_run: Option<()>| {
        store.file.track();
        previous_run.inspect(|()| cache.write().clear());
    });
}

/// While the workers are idle, runs the experiments that the step's text and answers refer to. Then runs the next
/// step's experiment, so that its results are cached.
pub fn compute_template_values(step: usize, mode: LessonMode) {
    let store = use_lesson_store();
    let (compute, editor, runner) = (use_compute(), use_editor(), use_runner());
    let template_values = expect_context::<TemplateCache>();
    let required = Memo::new(move |_| {
        let lesson = store.lesson.read();
        let questions = 0..lesson.steps.get(step).map_or(0, |lesson_step| lesson_step.questions.len());
        let should_prefetch = mode == LessonMode::Read && step + 1 < lesson.steps.len();
        let tried = questions.filter_map(|question| lesson.build_answer_document(step, question));
        let all = [lesson.build_step_document(step)]
            .into_iter()
            .chain(tried)
            .chain(should_prefetch.then(|| lesson.build_step_document(step + 1)));
        all.map(|document| (hash_experiment(&document), document)).collect::<Vec<_>>()
    });
    let finished = Memo::new(move |_| runner.get_current_run());
    let next = Memo::new(move |_| {
        let is_main_run_done = finished.read().is_some()
            || (store.user_dataset.read().is_some() && !editor.diagnostics.read().is_empty());
        let (required, known) = (required.read(), template_values.read());
        required
            .iter()
            .find(|(key, _)| !known.contains_key(key))
            .filter(|_| is_main_run_done && runner.progress.read().is_none())
            .cloned()
    });
    Effect::new(move |_| {
        let record = finished.get()?;
        let key = hash_experiment(&record.document);
        let is_missing = required.read().iter().any(|entry| entry.0 == key)
            && template_values.read_untracked().get(&key).is_none_or(Option::is_none);
        is_missing.then(|| {
            template_values.write().insert(key, Some(Arc::new(TemplateValues::new(&record.results))))
        })
    });
    Effect::new(move |_| {
        let (key, document) = next.get()?;
        Some(TaskHandle::spawn(async move {
            if !template_values.read_untracked().contains_key(&key) {
                let results = compute.run_in_background(&document, AUTO_RUN_MAX_SECONDS).await;
                template_values
                    .write()
                    .insert(key, results.ok().map(|results| Arc::new(TemplateValues::new(&results))));
            }
        }))
    });
    if mode == LessonMode::Embed {
        release_idle_workers(Signal::derive(move || {
            next.read().is_some() || runner.progress.read().is_some()
        }));
    }
}

/// Renders `text` with its template values. With `question`, values from that question's run are available too.
#[component]
pub fn LessonText(
    #[prop(into)] text: Signal<String>,
    step: usize,
    #[prop(optional)] question: Option<usize>,
) -> impl IntoView {
    let store = use_lesson_store();
    let (text, cache) = (Memo::new(move |_| text.get()), expect_context::<TemplateCache>());
    let has_placeholders = Memo::new(move |_| !list_placeholders(&text.read()).is_empty());
    let keys = Memo::new(move |_| {
        let lesson = store.lesson.read();
        let tried = question.and_then(|question| lesson.build_answer_document(step, question));
        has_placeholders.get().then(|| {
            (hash_experiment(&lesson.build_step_document(step)), tried.as_ref().map(hash_experiment))
        })
    });
    let html = Memo::new(move |_| {
        let (known, (start, tried)) = (cache.read(), keys.get().unwrap_or_default());
        let is_known = [start].iter().chain(&tried).all(|key| known.contains_key(key));
        let get_values = |key: Option<u64>| known.get(&key?)?.as_deref();
        let show = |figure: &str| {
            get_values(Some(start))
                .and_then(|values| values.format_placeholder(get_values(tried), figure))
                .or((!is_known).then(|| "…".into()))
        };
        render_html_with(&text.read(), |prose| expand_placeholders(prose, show))
    });
    view! { <div class="prose" inner_html=move || html.get()></div> }
}
