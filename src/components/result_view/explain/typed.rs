//! Predicts a row that is typed into a form.

use holdout_protocol::explain::{ExplainQuery, Explanation, Input, NewRows};
use holdout_report::explain::describe_first_prediction;
use holdout_table::ColumnKind;
use leptos::prelude::*;
use serde_json::{Map, Value};

use super::client::{ExplainResource, RequestStatus};
use super::source::PredictionSource;

const MAX_FIELDS: usize = 200;

#[component]
pub fn TypedRow(source: PredictionSource) -> impl IntoView {
    let asked = match source {
        PredictionSource::Run { client, .. } => client.create_resource(|| Some(ExplainQuery::Inputs)),
        PredictionSource::File(file) => {
            let (file, resource) = (file.get_value(), ExplainResource::default());
            resource.set_result(file.name.clone(), Ok(Explanation::Inputs(file.model.inputs.clone()).into()));
            resource
        }
    };
    // All models have the same inputs, so the memo preserves the typed values when the model changes.
    let inputs = Memo::new(move |_| match &*asked.explanation.get()?.1 {
        Explanation::Inputs(inputs) => Some(inputs.clone()),
        _ => None,
    });
    let form = move |inputs: Vec<Input>| match inputs.len() {
        ..=MAX_FIELDS => view! { <Form source inputs /> }.into_any(),
        _ => {
            view! { <p>"This form supports up to "{MAX_FIELDS}" columns. Put the row in a file instead."</p> }
                .into_any()
        }
    };
    view! {
        <section class="card">
            <h2>"Predict one row"</h2>
            <p class="caption">"The form starts with typical values. Leave a field empty if its value is not known."</p>
            <RequestStatus resource=asked />
            {move || inputs.get().map(form)}
        </section>
    }
}

#[component]
fn Form(source: PredictionSource, inputs: Vec<Input>) -> impl IntoView {
    let local_state = source.get_local_state();
    // The values that the user has typed, by column name. The other columns keep their typical values.
    let typed_values = local_state.create_signal::<Map<String, Value>>("typed_row");
    let submitted_row = local_state.create_signal::<Option<Vec<(String, String)>>>("submitted_row");
    let typical_cells: Vec<_> =
        inputs.iter().map(|input| (input.name.clone(), input.typical.clone())).collect();
    let cells = Memo::new(move |_| {
        let typed_values = typed_values.read();
        let resolve_cell = |(name, typical): &(String, String)| {
            (name.clone(), typed_values.get(name).and_then(Value::as_str).unwrap_or(typical).to_owned())
        };
        typical_cells.iter().map(resolve_cell).collect::<Vec<_>>()
    });
    // A row that was submitted before the model's columns changed has to be submitted again.
    let has_same_columns = move |row: &Vec<(String, String)>| {
        row.iter().map(|cell| &cell.0).eq(cells.read_untracked().iter().map(|cell| &cell.0))
    };
    let resource = source.create_resource(Signal::derive(move || {
        submitted_row.get().filter(has_same_columns).map(NewRows::Typed)
    }));
    let is_edited = move || submitted_row.read().as_ref().is_some_and(|row| *row != *cells.read());
    let field = move |(index, input): (usize, Input)| {
        let (name, value) = cells.read_untracked()[index].clone();
        let set = move |event: web_sys::Event| {
            typed_values.write().insert(name.clone(), event_target_value(&event).into());
        };
        let control = if input.levels.is_empty() {
            let kind = match input.kind {
                ColumnKind::Number => "number",
                ColumnKind::Date if !input.typical.contains('T') => "date",
                _ => "text",
            };
            view! { <input type=kind step="any" value=value on:input=set /> }.into_any()
        } else {
            let is_unknown = !input.levels.contains(&value);
            let option = |level: String| view! { <option value=level.clone() selected=level == value>{level.clone()}</option> };
            view! { <select on:change=set>{input.levels.into_iter().map(option).collect_view()}<option value="" selected=is_unknown>"(not known)"</option></select> }.into_any()
        };
        view! { <label><span class="label">{input.name}</span>{control}</label> }
    };
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        submitted_row.set(Some(cells.get()));
    };
    let prediction_text = move || {
        let (model, answer) = resource.explanation.get()?;
        let Explanation::Predicted(predictions) = &*answer else { return None };
        let sentence = describe_first_prediction(&source.get_target(), &model, predictions);
        Some(
            view! { <strong>{sentence}"."</strong>" "<span class="caption">{predictions.notes.join(" ")}</span> },
        )
    };
    view! {
        <form on:submit=submit>
            <div class="inputs">{inputs.into_iter().enumerate().map(field).collect_view()}</div>
            <div class="row actions">
                <button class="primary">"Predict"</button>
                <output class:faded=move || is_edited() || resource.progress.read().is_some()>{prediction_text}</output>
            </div>
            <RequestStatus resource />
        </form>
    }
}
