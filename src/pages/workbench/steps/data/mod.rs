//! The Data step: the table's source, read options, filters and contents.

mod explorer;
mod file_card;
mod query;
mod rows;

use holdout_authoring::TableSpec;
use holdout_protocol::explore::{ExploreQuery, ExploreResult};
use holdout_spec::schema::{DATA, PERIOD_OPTIONS};
use holdout_spec::{Diagnostic, JsonPath};
use leptos::prelude::*;

use self::explorer::Explorer;
use self::file_card::{DataFileCard, Notes};
use self::query::query_table;
use crate::components::prompt::ChoiceButtons;
use crate::components::switch::Switch;
use crate::context::{use_editor, use_runner, use_session};
use crate::forms::{FieldBinding, FieldErrors, Fields, TopLevelField};

#[component]
pub fn Data() -> impl IntoView {
    let (editor, session) = (use_editor(), use_session());
    let binding = FieldBinding::new(JsonPath::from_dotted("data"));
    let get_table_spec = move |as_read| {
        Some(TableSpec::from_document(editor.table.get()?.key, &editor.document.read(), as_read))
    };
    let (prepared, unmodified) =
        (Memo::new(move |_| get_table_spec(false)), Memo::new(move |_| get_table_spec(true)));
    let as_read = use_runner().local_state.create_signal::<bool>("shows_unmodified_table");
    let table_spec = Memo::new(move |_| if as_read.get() { unmodified.get() } else { prepared.get() });
    let response = query_table(table_spec, || Some(ExploreQuery::Overview));
    let overview = Memo::new(move |_| match response.get()?.ok()?.as_ref() {
        ExploreResult::Overview(overview) => Some(overview.clone()),
        _ => None,
    });
    let error = Memo::new(move |_| response.get()?.err());
    let notes = Signal::derive(move || {
        overview.read().as_ref().map(|overview| overview.notes.clone()).unwrap_or_default()
    });
    let periods = binding.key("periods");
    let has_dates = Memo::new(move |_| editor.document.read().get_text("data.time").is_some());
    let versions = vec![(false, "As used in the study".to_owned()), (true, "As in the file".to_owned())];
    view! {
        <Questions />
        <div class="forms">
            <DataFileCard />
            <section class="card" hidden=move || !has_dates.get() && periods.value.read().is_null()>
                <h2>"Periods"</h2>
                <Notes notes />
                <Fields binding=periods fields=PERIOD_OPTIONS />
                <FieldErrors binding=periods />
                <p><button on:click=move |_| session.forecast_study_data()>"Quick forecast of this data"</button></p>
            </section>
            <section class="card">
                <TopLevelField key="title" />
                <Fields binding fields=DATA except=&["source", "read", "periods"] />
                <FieldErrors binding />
            </section>
            <section class="card"><TopLevelField key="derive" /></section>
        </div>
        <div class="picture" hidden=move || editor.table.read().is_none()>
            <Show when=move || *prepared.read() != *unmodified.read()>
                <div><Switch label="The table to explore" options=versions.clone() value=as_read pick=move |selected| as_read.set(selected) /></div>
            </Show>
            {move || error.get().map(|_| view! { <p class="banner">"The table will reappear once you fix the highlighted setting."</p> })}
            <Explorer table_spec overview />
        </div>
    }
}

/// Prompts for the ambiguities that block the experiment.
#[component]
fn Questions() -> impl IntoView {
    let editor = use_editor();
    let questions = Memo::new(move |_| {
        Vec::from_iter(
            editor.diagnostics.get().into_iter().filter(|diagnostic| !diagnostic.choices.is_empty()),
        )
    });
    let ask = move |diagnostic: Diagnostic| {
        let path = diagnostic.path.clone();
        view! { <div class="banner question" role="alert"><ChoiceButtons diagnostic answer=move |value| editor.set_value(&path, Some(value)) /></div> }
    };
    // Changing the sheet or the header row can replace all the columns.
    let is_outdated = Memo::new(move |_| {
        let is_missing_column = |diagnostic: &Diagnostic| {
            [JsonPath::from_dotted("data.time"), JsonPath::from_dotted("target.column")]
                .contains(&diagnostic.path)
        };
        let reread_table = editor
            .table
            .get()
            .filter(|data| data.parsed.time.is_some() && data.options != Default::default());
        reread_table.is_some() && editor.diagnostics.read().iter().any(is_missing_column)
    });
    let is_tabular = Memo::new(move |_| {
        editor.document.read().get_text("data.time").is_none()
            && editor.table.get().is_some_and(|data| data.parsed.time.is_none())
    });
    let restart = move |_| {
        if let Some(data) = editor.table.get() {
            editor.replace_document(data.create_default_experiment());
        }
    };
    view! {
        {move || questions.get().into_iter().map(ask).collect_view()}
        <Show when=move || is_outdated.get()>
            <p class="banner">
                <span>"With these settings, the table no longer matches the study."</span>
                <button on:click=restart>"Start a new study with it"</button>
            </p>
        </Show>
        <Show when=move || is_tabular.get()>
            <p class="banner">"Holdout found no dates, so this is not a time series and the order of the rows does not matter."</p>
        </Show>
    }
}
