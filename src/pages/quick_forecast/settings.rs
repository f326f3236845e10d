//! The options under "Change".

use holdout_authoring::AutoForecastOptions;
use holdout_report::quick;
use holdout_spec::schema::{FieldType, PERIOD_OPTIONS};
use holdout_spec::{Data, Levels};
use holdout_table::{ColumnKind, TimeOptions};
use itertools::Itertools;
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::calendar::CalendarSettings;
use super::controls::{OptionSelect, to_options};
use crate::context::{use_forecaster, use_importer, use_router};

/// Opens the file as a table, in which any column can be predicted from the others.
#[component]
pub fn TableButton() -> impl IntoView {
    let (forecaster, importer) = (use_forecaster(), use_importer());
    let open_table =
        move |_| forecaster.table.get().into_iter().for_each(|data| importer.open_tabular_study(&data));
    view! { <button hidden=use_router().is_embedded() disabled=move || forecaster.table.read().is_none() on:click=open_table>"This is not a time series"</button> }
}

fn serialize_variant(choice: Option<impl Serialize>) -> Option<String> {
    serde_json::to_value(choice).ok()?.as_str().map(str::to_owned)
}

fn parse_variant<T: DeserializeOwned>(name: String) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}

/// Lists the (value, label) options of `data.periods.<key>`, preceded by an empty option if `blank` is not empty.
fn list_period_options(key: &str, blank: &str) -> Vec<(String, String)> {
    let choices = PERIOD_OPTIONS.iter().filter(|field| field.key == key).flat_map(|field| match field.kind {
        FieldType::Choice(choices) => choices,
        _ => &[],
    });
    let all = [("", blank)].into_iter().chain(choices.map(|choice| (choice.name, choice.label)));
    all.filter(|option| !option.1.is_empty()).map(|(name, label)| (name.into(), label.into())).collect()
}

fn format_count(count: Option<usize>) -> String {
    count.map(|count| count.to_string()).unwrap_or_default()
}

/// Parses a positive whole number. Empty `text` is `None`.
fn parse_count(text: &str) -> Result<Option<usize>, String> {
    match text.parse() {
        Ok(count @ 1..) => Ok(Some(count)),
        _ if text.is_empty() => Ok(None),
        _ => Err("Enter a whole number of at least 1.".into()),
    }
}

fn parse_levels(text: &str) -> Result<Vec<f64>, String> {
    text.split([',', ';', ' ']).filter(|level| !level.is_empty()).map(Levels::parse_level).collect()
}

/// A text input for one option. If `parse` fails, the text stays beside the error and the options are unchanged.
#[component]
fn OptionInput(
    label: &'static str,
    placeholder: &'static str,
    format: fn(&AutoForecastOptions) -> String,
    parse: fn(&mut AutoForecastOptions, &str) -> Result<(), String>,
) -> impl IntoView {
    let (forecaster, error) = (use_forecaster(), RwSignal::new(None));
    let change = move |event| {
        let mut edited = forecaster.options.get();
        match parse(&mut edited, event_target_value(&event).trim()) {
            Ok(()) => forecaster.update_options(|options| *options = edited),
            Err(message) => error.set(Some(message)),
        }
    };
    Effect::new(move || forecaster.options.with(|_| error.set(None)));
    view! {
        <label>
            {label}
            <input type="text" placeholder=placeholder aria-invalid=move || error.read().is_some().to_string() prop:value=move || format(&forecaster.options.read()) on:change=change />
            {move || error.get().map(|text| view! { <span class="problem" role="alert">{text}</span> })}
        </label>
    }
}

#[component]
pub fn Settings() -> impl IntoView {
    let forecaster = use_forecaster();
    let times = move || {
        let data = forecaster.table.get();
        let columns =
            data.iter().flat_map(|data| data.parsed.table.columns.iter().map(move |column| (data, column)));
        let dated = columns.filter(|(data, column)| {
            column.kind() == ColumnKind::Date || Some(&column.name) == data.parsed.time.as_ref()
        });
        to_options(dated.map(|(_, column)| column.name.clone()).chain([Data::ROW_NUMBERS.to_owned()]))
    };
    let time = move || {
        forecaster
            .options
            .get()
            .time
            .or(Some(forecaster.table.get()?.parsed.time.clone().unwrap_or(Data::ROW_NUMBERS.into())))
    };
    let sheets = Signal::derive(move || {
        to_options(forecaster.table.get().into_iter().flat_map(|data| data.parsed.sheets.clone()))
    });
    let guesses = move || {
        forecaster
            .table
            .get()
            .map_or_else(|| forecaster.options.get().read, |data| data.parsed.inferred_options.clone())
    };
    let fixed = |options: &[(&str, &str)]| {
        options.iter().map(|&(name, label)| (name.to_owned(), label.to_owned())).collect_vec()
    };
    let summary = move || {
        let read = forecaster.table.get().map(|data| format!("Read as {}", data.parsed.summary));
        let seasons = forecaster.results.read().as_deref().and_then(quick::describe_seasons);
        read.into_iter().chain(seasons.map(|seasons| format!("It shows {seasons}."))).join(" ")
    };
    view! {
        <section class="card settings">
            <p class="caption">{summary}</p>
            <label>
                "Dates"
                <OptionSelect
                    label="Dates"
                    options=Signal::derive(times)
                    value=Signal::derive(time)
                    pick=|choices, name| *choices = AutoForecastOptions { time: Some(name), read: choices.read.clone(), ..choices.keep_holidays() }
                />
            </label>
            <label>
                "Frequency"
                <OptionSelect
                    label="Frequency"
                    options=list_period_options("frequency", "As in the file")
                    value=Signal::derive(move || serialize_variant(forecaster.options.read().periods.frequency).or(Some(String::new())))
                    pick=|choices, name| choices.set_periods(TimeOptions { frequency: parse_variant(name), ..choices.periods.clone() })
                />
            </label>
            <label hidden=move || forecaster.options.read().periods.frequency.is_none()>
                "Aggregate with"
                <OptionSelect
                    label="Aggregate with"
                    options=list_period_options("aggregate", "")
                    value=Signal::derive(move || serialize_variant(forecaster.plan.get().and_then(|plan| plan.aggregation).or(forecaster.options.read().periods.aggregate)))
                    pick=|choices, name| (choices.periods.aggregate, choices.periods.combine) = (parse_variant(name), Default::default())
                />
            </label>
            <OptionInput
                label="Seasonal period in rows (1 for none)"
                placeholder="automatic"
                format=|choices| format_count(choices.season)
                parse=|choices, text| parse_count(text).map(|count| choices.season = count)
            />
            <OptionInput
                label="Periods to forecast"
                placeholder="automatic"
                format=|choices| format_count(choices.horizon)
                parse=|choices, text| parse_count(text).map(|count| choices.horizon = count)
            />
            <OptionInput
                label="Additional interval levels (%)"
                placeholder="such as 50, 99"
                format=|choices| choices.levels.iter().join(", ")
                parse=|choices, text| parse_levels(text).map(|levels| choices.levels = levels)
            />
            <label>
                "Headline"
                <OptionSelect
                    label="Headline"
                    options=fixed(&[("", "Automatic"), ("amount", "The total (for amounts such as sales)"), ("level", "The last period (for levels such as prices)")])
                    value=Signal::derive(move || serialize_variant(forecaster.options.read().measure).or(Some(String::new())))
                    pick=|choices, name| choices.measure = parse_variant(name)
                />
            </label>
            <label>
                "Decimal mark"
                <OptionSelect
                    label="Decimal mark"
                    options=fixed(&[("point", "Point: 1,234.5"), ("comma", "Comma: 1.234,5")])
                    value=Signal::derive(move || serialize_variant(forecaster.options.read().read.decimal.or(guesses().decimal)))
                    pick=|choices, name| choices.read.decimal = parse_variant(name)
                />
            </label>
            <label>
                "Date format"
                <OptionSelect
                    label="Date format"
                    options=fixed(&[("day_first", "Day first"), ("month_first", "Month first"), ("year_first", "Year first")])
                    value=Signal::derive(move || serialize_variant(forecaster.options.read().read.date_order.or(guesses().date_order)))
                    pick=|choices, name| choices.read.date_order = parse_variant(name)
                />
            </label>
            <label hidden=move || sheets.read().len() < 2>
                "Sheet"
                <OptionSelect
                    label="Sheet"
                    options=sheets
                    value=Signal::derive(move || forecaster.options.read().read.sheet.clone().or(guesses().sheet))
                    pick=|choices, name| {
                        *choices = choices.keep_holidays();
                        choices.read.sheet = Some(name);
                    }
                />
            </label>
            <CalendarSettings />
            <p><TableButton /></p>
        </section>
    }
}
