//! Edits the future values of a promotion, a price or an event, below the chart that they move.

use holdout_authoring::MAX_KNOWN_COVARIATES;
use holdout_report::quick;
use holdout_spec::{Date, DateRange, RegressorInfo, Results};
use holdout_table::Frequency;
use holdout_workspace::Forecaster;
use itertools::Itertools;
use leptos::prelude::*;

use crate::context::use_forecaster;

/// Only this many periods get an input of their own, to keep the page responsive.
const MAX_PERIOD_INPUTS: usize = 400;

/// Lists the regressors that a scenario can set, and then the file's other columns of numbers.
pub fn list_editable_columns(forecaster: Forecaster) -> Vec<String> {
    let drivers = forecaster.results.read().as_deref().map(quick::list_drivers).unwrap_or_default();
    let regressors = drivers.into_iter().filter(|driver| driver.is_editable).map(|driver| driver.name);
    let plan = forecaster.plan.get().filter(|plan| plan.columns.len() <= MAX_KNOWN_COVARIATES);
    let others =
        plan.iter().flat_map(|plan| plan.columns.iter().filter(|&name| *name != plan.column).cloned());
    regressors.chain(others).unique().collect()
}

fn find_regressor<'a>(results: &'a Results, column: &str) -> Option<&'a RegressorInfo> {
    let diagnostics = results.future_forecast.as_ref()?.diagnostics.as_ref()?;
    diagnostics.regressors.iter().find(|regressor| regressor.name == column)
}

#[component]
pub fn ScenarioEditor(edited_column: RwSignal<Option<String>>) -> impl IntoView {
    let forecaster = use_forecaster();
    let column = Memo::new(move |_| edited_column.get().unwrap_or_default());
    let columns = Memo::new(move |_| list_editable_columns(forecaster));
    // Closes when another target or another frequency leaves no such column.
    Effect::new(move || {
        if !forecaster.is_busy.get() && !columns.read().contains(&column.read()) {
            edited_column.set(None);
        }
    });
    let regressor =
        Memo::new(move |_| find_regressor(forecaster.results.read().as_ref()?, &column.read()).cloned());
    // `None` while the column has no future values. The inputs are rebuilt only when this or the dates change.
    let is_flag = Memo::new(move |_| regressor.read().as_ref().map(|regressor| regressor.is_flag));
    let periods = Memo::new(move |_| {
        let results = forecaster.results.get()?;
        let dates = results.forecast.iter().take(MAX_PERIOD_INPUTS).map(|step| step.time).collect_vec();
        Some((dates, results.target.frequency))
    });
    let unit = move || periods.read().as_ref().map_or("period", |(_, frequency)| frequency.unit());
    let set_value = move |period: Option<DateRange>, value: f64| {
        forecaster.update_options(|options| options.set_future_value(&column.get_untracked(), period, value));
    };

    let render_period = move |index: usize, date: Date, frequency: Frequency, is_flag: bool| {
        let label = quick::format_step_label(frequency, date.0);
        let to_range = move || DateRange::from_period(date, frequency);
        let value = Signal::derive(move || {
            let edited = forecaster.options.read().get_future_value(&column.read(), &to_range());
            edited.or_else(|| regressor.read().as_ref()?.future.get(index).copied())
        });
        let set = Callback::new(move |value: f64| set_value(Some(to_range()), value));
        if is_flag {
            let toggle = move |event| set.run(event_target_checked(&event).into());
            let is_on = move || value.get().is_some_and(|value| value != 0.0);
            view! { <label><input type="checkbox" prop:checked=is_on on:change=toggle />{label}</label> }
                .into_any()
        } else {
            view! { <NumberInput label value set /> }.into_any()
        }
    };
    let inputs = move || {
        let ((dates, frequency), is_flag) = periods.get().zip(is_flag.get())?;
        let inputs =
            dates.into_iter().enumerate().map(|(index, date)| render_period(index, date, frequency, is_flag));
        Some(view! { <div class="periods" class:flags=is_flag>{inputs.collect_view()}</div> })
    };
    let set_all = move || match is_flag.get() {
        Some(true) => view! {
            <button on:click=move |_| set_value(None, 1.0)>"All on"</button>
            <button on:click=move |_| set_value(None, 0.0)>"All off"</button>
        }
        .into_any(),
        _ => {
            let value = Signal::derive(move || {
                let options = forecaster.options.read();
                let entry = options.future.iter().rfind(|entry| entry.column == *column.read())?;
                entry.dates.is_empty().then_some(entry.value)
            });
            let set = Callback::new(move |value| set_value(None, value));
            view! { <NumberInput label=format!("Every {}", unit()) value set /> }.into_any()
        }
    };
    let advice = move || {
        let results = forecaster.results.get()?;
        let unused = &results.future_forecast.as_ref()?.diagnostics.as_ref()?.unused;
        match unused.iter().find(|(name, _)| *name == *column.read()) {
            Some((name, reason)) => Some(format!("The forecast does not use {name}, because {reason}.")),
            None if is_flag.read().is_none() => Some(format!(
                "The file has no future values of {}. Enter one value to use for every {}; you can then edit them individually.",
                column.read(),
                unit(),
            )),
            None => None,
        }
    };
    let render_option = move |name: String| {
        view! { <option prop:selected=*column.read() == name value=name.clone()>{name.clone()}</option> }
    };
    let is_unchanged = move || !forecaster.options.read().list_scenario_columns().contains(&column.read());
    let reset =
        move |_| forecaster.update_options(|options| options.clear_future_values(&column.get_untracked()));
    let select = NodeRef::<leptos::html::Select>::new();
    Effect::new(move || _ = select.get().map(|select| select.focus()));
    view! {
        <section class="card scenario" aria-label="Scenario">
            <div class="row">
                <h2>"Future values of"</h2>
                <select aria-label="Future values of" node_ref=select on:change=move |event| edited_column.set(Some(event_target_value(&event)))>
                    {move || columns.get().into_iter().map(render_option).collect_view()}
                </select>
                {set_all}
                <button class="reset" disabled=is_unchanged on:click=reset>"Reset"</button>
                <button on:click=move |_| edited_column.set(None)>"Done"</button>
            </div>
            {move || advice().map(|text| view! { <p class="caption">{text}</p> })}
            {inputs}
        </section>
    }
}

/// An input that calls `set` with each valid number, and keeps any other text beside an error message.
#[component]
fn NumberInput(label: String, value: Signal<Option<f64>>, set: Callback<f64>) -> impl IntoView {
    let is_invalid = RwSignal::new(false);
    // A memo, so that new results do not overwrite what is being typed.
    let text = Memo::new(move |_| value.get().map(|value| value.to_string()).unwrap_or_default());
    Effect::new(move || text.with(|_| is_invalid.set(false)));
    let change = move |event| {
        let number = event_target_value(&event).parse().ok().filter(|number: &f64| number.is_finite());
        is_invalid.set(number.is_none());
        number.into_iter().for_each(|number| set.run(number));
    };
    view! {
        <label class="number-input">
            {label}
            <input type="number" step="any" aria-invalid=move || is_invalid.get().to_string() prop:value=text on:change=change />
            {move || is_invalid.get().then(|| view! { <span class="problem" role="alert">"Enter a number."</span> })}
        </label>
    }
}
