//! The settings of a comparison of external forecasts, shown above its results.

use holdout_authoring::{ComparisonOptions, list_forecast_columns};
use holdout_spec::JsonPath;
use leptos::prelude::*;
use serde_json::json;

use crate::context::{use_editor, use_importer, use_runner};

#[component]
pub fn ExternalForecastControls() -> impl IntoView {
    let (editor, runner, importer) = (use_editor(), use_runner(), use_importer());
    let text = move |keys: &str| editor.document_with_defaults.read().get_text(keys).map(str::to_owned);
    let is_supplied = Memo::new(move |_| text("split.kind").as_deref() == Some("all"));
    let options = move |names: Vec<String>, keys: &'static str| {
        let is_current = move |name: &str| {
            editor
                .document_with_defaults
                .read()
                .get(&JsonPath::from_dotted(keys))
                .is_some_and(|value| value == name || value[0] == name)
        };
        let option = |name: String| view! { <option value=name.clone() prop:selected=is_current(&name)>{name.clone()}</option> };
        names.into_iter().map(option).collect_view()
    };
    let list_columns = move || {
        editor
            .table
            .get()
            .iter()
            .flat_map(|table| list_forecast_columns(&table.parsed))
            .map(|column| column.name.clone())
            .collect()
    };
    let set = move |keys: &str, value| {
        editor.set_value(&JsonPath::from_dotted(keys), Some(value));
        runner.start_run();
    };
    let set_baseline = move |event| {
        let name = event_target_value(&event);
        set("compare.baselines", if name.is_empty() { json!([]) } else { json!([name]) })
    };
    let set_horizon = move |event| {
        if let Ok(horizon) = event_target_value(&event).parse::<usize>() {
            // A filter may select the rows of one horizon.
            match text("data.filter") {
                Some(_) => {
                    importer.update_comparison(ComparisonOptions { horizon: Some(horizon), actual: None })
                }
                None => set("target.horizon", horizon.into()),
            }
        }
    };
    let set_actual = move |event| {
        importer
            .update_comparison(ComparisonOptions { actual: Some(event_target_value(&event)), horizon: None })
    };
    let horizon = move || {
        editor
            .document_with_defaults
            .read()
            .get(&JsonPath::from_dotted("target.horizon"))
            .and_then(|value| value.as_u64())
            .unwrap_or(1)
    };
    view! {
        <Show when=move || is_supplied.get()>
            <div class="supplied">
                <label>"Actual values"
                    <select on:change=set_actual>{move || options(list_columns(), "target.column")}</select>
                </label>
                <label>"Baseline"
                    <select on:change=set_baseline><option value="">"None"</option>{move || options(editor.document_with_defaults.read().list_model_names(), "compare.baselines")}</select>
                </label>
                <label hidden=move || text("data.time").is_none() title="Multi-step forecast errors are autocorrelated, and the tests allow for that.">"Periods ahead"
                    <input type="number" min="1" prop:value=move || horizon().to_string() on:change=set_horizon />
                </label>
            </div>
        </Show>
    }
}
