use holdout_export::{Export, Language};

use holdout_workspace::{Editor, Runner};
use leptos::prelude::*;

use crate::components::dialog::Dialog;
use crate::components::switch::Switch;
use crate::context::{use_editor, use_pool, use_runner};
use crate::platform::browser::download_file;
use crate::platform::downloads::copy_text;

/// Calls `write` with the current plan, table and results. Returns `None` while the experiment is invalid.
fn with_export<T>(editor: Editor, runner: Runner, write: impl Fn(Export) -> T) -> Option<T> {
    let (study, data) =
        (editor.plan.get().filter(|_| editor.diagnostics.read().is_empty())?, editor.table.get()?);
    let record = runner.get_current_run();
    Some(write(Export {
        study: &study,
        table: &data.parsed.table,
        results: record.as_ref().map(|record| &*record.results),
    }))
}

#[component]
pub fn CodeDialog(is_open: RwSignal<bool>) -> impl IntoView {
    let language = RwSignal::new(Language::R);
    let languages = move || {
        let options = Language::ALL.map(|option| (option, option.label().to_owned())).to_vec();
        view! { <Switch label="Language" options value=language pick=move |selected| language.set(selected) /> }
    };
    view! {
        <Dialog title="This study as code" class="code" is_open beside=languages><Code language /></Dialog>
    }
}

#[component]
fn Code(language: RwSignal<Language>) -> impl IntoView {
    let (editor, runner, pool) = (use_editor(), use_runner(), use_pool());
    let script =
        Memo::new(move |_| with_export(editor, runner, |export| export.build_script(language.get())));
    let (with_tools, copied, diagnostic) = (RwSignal::new(false), RwSignal::new(None), RwSignal::new(None));
    let lines = move || {
        let script = script.get().unwrap_or_default();
        let (head, study) =
            (script.split("\n\n").next().unwrap_or_default(), script.find("\n# Data -").unwrap_or(0));
        let visible_text =
            if with_tools.get() { script.clone() } else { format!("{head}\n{}", &script[study..]) };
        let line = |line: &str| view! { <span class:comment=line.trim_start().starts_with('#')>{format!("{line}\n")}</span> };
        visible_text.lines().map(line).collect_view()
    };
    // Shows the error in the dialog, which would cover the page's alert.
    let report = move |outcome: Result<(), holdout_spec::Diagnostic>| {
        _ = diagnostic.try_set(outcome.err().map(|diagnostic| diagnostic.message))
    };
    let save = move |_| {
        let Some((task, data)) =
            with_export(editor, runner, |export| export.build_bundle()).zip(editor.table.get())
        else {
            return;
        };
        let name = format!("{} code.zip", editor.document.read().get_text("title").unwrap_or("Holdout"));
        leptos::task::spawn_local(async move {
            let outcome = pool.execute_request(task, Some(&data), &|_| {}).await;
            if let Ok(bytes) = &outcome {
                download_file(&name, "application/zip", bytes);
            }
            report(outcome.map(drop));
        });
    };
    let copy = move |_| {
        let Some(text) = script.get() else { return };
        leptos::task::spawn_local(async move {
            report(copy_text(&text).await.map(|()| _ = copied.try_set(Some(text))))
        });
    };
    view! {
        <Show when=move || script.read().is_some() fallback=|| view! { <p class="caption">"The code appears once the data has been read and no setting needs attention."</p> }>
            <p class="caption">"The download contains both scripts and their data. Each script ends by reporting how much \
             its predictions differ from Holdout's."</p>
            <pre tabindex="0" role="region" aria-label="The script">{lines}</pre>
            <div class="row controls">
                <button class="primary" on:click=save>"Download with the data"</button>
                <button on:click=copy>{move || if copied.get() == script.get() { "Copied" } else { "Copy the script" }}</button>
                <label class="inline"><input type="checkbox" bind:checked=with_tools />"Show the helper functions"</label>
            </div>
            {move || diagnostic.get().map(|message| view! { <p class="problem" role="alert">{message}</p> })}
        </Show>
    }
}
