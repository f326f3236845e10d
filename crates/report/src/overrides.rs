//! The quick forecast options that have no control on the first screen.

use holdout_authoring::AutoForecastOptions;
use holdout_spec::schema::{FieldType, PERIOD_OPTIONS, READ_OPTIONS, find_choice_label};
use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{Country, find_country};
use holdout_table::{ExperimentEdit, Frequency};
use serde_json::Value;

/// The options that the quick forecast has controls for, or without which a file cannot be read.
const HIDDEN_KEYS: [&str; 7] =
    ["frequency", "aggregate", "combine", "decimal", "date_order", "long_rows", "sheet"];

/// The description of a non-default option, and the options with it reset.
pub struct Override {
    pub text: String,
    pub undone: AutoForecastOptions,
}

/// `frequency` is that of the dates in `choices`.
pub fn list_overrides(choices: &AutoForecastOptions, frequency: Frequency) -> Vec<Override> {
    let mut overrides = Vec::new();
    let mut add = |text: Option<String>, undo: &dyn Fn(&mut AutoForecastOptions)| {
        if let Some(text) = text {
            let mut undone = choices.clone();
            undo(&mut undone);
            overrides.push(Override { text, undone });
        }
    };
    add(choices.from.map(|date| format!("Starting from {}", frequency.format_label(date.0))), &|choices| {
        choices.from = None
    });
    add(choices.to.map(|date| format!("Ending with {}", frequency.format_label(date.0))), &|choices| {
        choices.to = None
    });
    for date in &choices.ignored {
        add(Some(format!("Ignoring {}", frequency.format_label(date.0))), &|choices| {
            choices.ignored.retain(|other| other != date)
        });
    }
    add(choices.filter.as_ref().map(|filter| format!("Rows where {filter}")), &|choices| {
        choices.filter = None
    });
    add((!choices.drop.is_empty()).then(|| format!("Without {}", format_list(&choices.drop))), &|choices| {
        choices.drop.clear()
    });
    add(
        (!choices.derive.is_empty()).then(|| pluralize(choices.derive.len(), "derived column")),
        &|choices| {
            (choices.derive, choices.column) = Default::default();
        },
    );
    for column in choices.list_scenario_columns() {
        add(Some(format!("Scenario for {column}")), &|choices| choices.clear_future_values(&column));
    }
    if let Some(code) = &choices.country {
        let name = find_country(code).map_or("none".into(), Country::format_name);
        add(Some(format!("Public holidays: {name}")), &|choices| choices.country = None);
    }
    let options = choices.to_options();
    for (section, fields) in [("read", READ_OPTIONS), ("periods", PERIOD_OPTIONS)] {
        for field in fields.iter().filter(|field| !HIDDEN_KEYS.contains(&field.key)) {
            let text = options.0["data"][section]
                .get(field.key)
                .map(|value| format!("{}: {}", field.label, describe_value(value, field.kind)));
            let keys = ["data", section, field.key].map(str::to_owned).to_vec();
            add(text, &|choices| {
                choices.apply_edits(&[ExperimentEdit { keys: keys.clone(), value: Value::Null }])
            });
        }
    }
    overrides
}

fn describe_value(value: &Value, kind: FieldType) -> String {
    match (value, kind) {
        (Value::String(name), FieldType::Choice(choices)) => find_choice_label(choices, name).to_lowercase(),
        (Value::String(text), _) => text.clone(),
        (Value::Array(items), _) => format_list(items.iter().map(|item| describe_value(item, kind))),
        (Value::Object(entries), _) => format_list(
            entries.iter().map(|(name, item)| format!("{name} as {}", describe_value(item, kind))),
        ),
        _ => value.to_string(),
    }
}
