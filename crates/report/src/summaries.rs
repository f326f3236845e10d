//! One line for each step of the workbench.

use holdout_spec::schema::{Field, FieldType, STEPS, UnionSchema, find_choice_label};
use holdout_spec::text::{capitalize, pluralize};
use holdout_spec::{ExperimentJson, JsonPath, Resampling};
use holdout_study::ExperimentPlan;
use itertools::Itertools;
use serde_json::Value;

use crate::numbers::format_setting;

/// Returns the title of a model, step or feature and a one-line summary of its settings.
pub fn summarise_item(family: &UnionSchema, item: &Value) -> (String, String) {
    let Some(variant) = family.resolve_variant(item) else { return (capitalize(family.noun), String::new()) };
    let phrase = |field: &Field| {
        let (value, label) = (item.get(field.key)?, field.label.to_lowercase());
        let is_tuned = |value: &Value| field.tuning.is_some() && value.is_object();
        match field.kind {
            _ if field.key == "name" || (field.is_advanced && matches!(field.kind, FieldType::Text)) => None,
            _ if is_tuned(value) || value.as_array().is_some_and(|values| values.iter().any(is_tuned)) => {
                Some(format!("{label} tuned"))
            }
            FieldType::OneOf(_) => None,
            FieldType::ListOf(_) => Some(label),
            FieldType::Flag => Some(if value == true { label } else { format!("{label}: off") }),
            FieldType::Selection(_) if value == "all" => Some("all columns".into()),
            FieldType::Selection(_) | FieldType::Name(_) | FieldType::Date => Some(format_setting(value)),
            FieldType::Choice(choices) if field.key == "transform" => {
                Some(format!("target: {}", find_choice_label(choices, value.as_str()?).to_lowercase()))
            }
            FieldType::Choice(choices) => {
                let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
                Some(
                    names
                        .filter_map(Value::as_str)
                        .map(|name| find_choice_label(choices, name))
                        .dedup()
                        .join(", "),
                )
            }
            _ => Some(format!("{label} {}", format_setting(value))),
        }
    };
    let name = item["name"].as_str().filter(|name| *name != variant.label);
    let phrases =
        name.map(|_| variant.label.to_owned()).into_iter().chain(variant.fields.iter().filter_map(phrase));
    (name.unwrap_or(variant.label).to_owned(), phrases.collect_vec().join(" · "))
}

pub fn summarise_target(study: &ExperimentPlan) -> String {
    if study.metadata.is_tabular() {
        let kind = study
            .metadata
            .classes
            .as_ref()
            .map_or(String::new(), |classes| format!(", {} classes", classes.names.len()));
        return format!(
            "{}{kind} · {}",
            study.experiment.dataset.target.label(),
            pluralize(study.metadata.features.len(), "feature")
        );
    }
    let furthest =
        pluralize(study.experiment.dataset.target.largest_horizon(), study.metadata.frequency.unit());
    let ahead = if study.other_horizons.is_empty() {
        furthest
    } else {
        format!("{} to {furthest}", study.metadata.horizon)
    };
    format!(
        "{}, {ahead} ahead · {}",
        study.experiment.dataset.target.label(),
        pluralize(study.metadata.features.len(), "feature")
    )
}

pub fn summarise_split(study: &ExperimentPlan) -> String {
    let held_out = format!(
        "{}{} held out",
        if study.metadata.is_tabular() { "" } else { "Last " },
        pluralize(study.folds.test_rows.len(), study.metadata.frequency.unit())
    );
    match study.experiment.resampling {
        None => held_out,
        Some(Resampling::Rolling { .. }) => {
            format!("{held_out} · {}", pluralize(study.folds.resamples.len(), "window"))
        }
        Some(Resampling::TimeFolds { v }) => format!("{held_out} · {}", pluralize(v, "fold")),
        Some(_) => format!("{held_out} · {}", pluralize(study.folds.resamples.len(), "resample")),
    }
}

pub fn summarise_recipe(document: &ExperimentJson) -> String {
    let steps = document
        .get_items(&JsonPath::from_dotted("recipe"))
        .iter()
        .filter_map(|step| STEPS.resolve_variant(step));
    let runs = steps.map(|variant| variant.label.to_lowercase()).dedup_with_count();
    let line =
        runs.map(|(times, label)| if times == 1 { label } else { format!("{label} ×{times}") }).join(" · ");
    if line.is_empty() { "No steps".into() } else { capitalize(&line) }
}

pub fn summarise_models(study: &ExperimentPlan) -> String {
    let baselines = study.experiment.compare.baselines.len();
    let tuned = (0..study.candidates.len())
        .map(|model_index| study.count_max_candidates(model_index))
        .filter(|&candidates| candidates > 1)
        .sum();
    let line = format!(
        "{}, {}",
        pluralize(study.candidates.len() - baselines, "model"),
        pluralize(baselines, "baseline")
    );
    if tuned == 0 { line } else { format!("{line} · {}", pluralize(tuned, "candidate")) }
}
