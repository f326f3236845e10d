//! `--set OPTION=VALUE`, for the commands that take a file instead of an experiment.

use anyhow::{Context, Result};
use holdout_spec::schema::{FieldType, PERIOD_OPTIONS};
use holdout_spec::{ExperimentJson, JsonPath};
use holdout_table::{Assumption, ExperimentEdit, ReadOptions, TimeOptions};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Overrides {
    /// Override a detected setting with an option of data.read or data.periods, such as date_order=day_first,
    /// types.zip=text or missing=-99,-98
    #[arg(long = "set", value_name = "OPTION=VALUE")]
    settings: Vec<String>,
}

impl Overrides {
    pub fn parse_options(&self) -> Result<(ReadOptions, TimeOptions)> {
        let mut document = ExperimentJson(json!({"data": {"read": {}, "periods": {}}}));
        for setting in &self.settings {
            let (key, text) = setting
                .split_once('=')
                .with_context(|| format!("--set {setting}: Write it as OPTION=VALUE."))?;
            let path = resolve_option_path(key);
            let value = match document.find_field(&path).map(|field| field.kind) {
                Some(FieldType::Number(_)) => serde_json::from_str(text).unwrap_or(text.into()),
                Some(FieldType::Names(_)) => text.split(',').collect(),
                _ => Value::from(text),
            };
            document.set(&path, Some(value));
        }
        // The document is only a partial experiment, so errors outside these sections are ignored.
        let sections = [JsonPath::from_dotted("data.read"), JsonPath::from_dotted("data.periods")];
        let mut problems = document.validate().err().into_iter().flatten();
        if let Some(diagnostic) =
            problems.find(|diagnostic| sections.iter().any(|section| diagnostic.path.starts_with(section)))
        {
            return Err(diagnostic.into());
        }
        let data = &document.with_defaults().0["data"];
        Ok((ReadOptions::deserialize(&data["read"])?, TimeOptions::deserialize(&data["periods"])?))
    }
}

/// Resolves an option given by its bare name, or by the full path that error messages show.
fn resolve_option_path(key: &str) -> JsonPath {
    let key = key.strip_prefix("data.read.").or(key.strip_prefix("data.periods.")).unwrap_or(key);
    let (option, column) = key.split_once('.').map_or((key, None), |(option, column)| (option, Some(column)));
    let is_period_option = PERIOD_OPTIONS.iter().any(|field| field.key == option);
    let path = JsonPath::from_dotted(if is_period_option { "data.periods" } else { "data.read" }).key(option);
    column.map_or(path.clone(), |column| path.key(column))
}

/// Prints each distinct assumption and its alternative, as `--set` options if `has_set_option`.
pub fn print_assumptions<'a>(assumptions: impl IntoIterator<Item = &'a Assumption>, has_set_option: bool) {
    let format_edit = |ExperimentEdit { keys, value }: &ExperimentEdit| {
        if !has_set_option {
            return format!("set {} to {value}", keys.join("."));
        }
        if keys.last().is_some_and(|key| key == "ignore_outliers") {
            return "--keep-outliers".to_owned();
        }
        if keys == &["compare", "common_rows"] {
            return if *value == true { "--common-rows" } else { "omit --common-rows" }.into();
        }
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().filter_map(Value::as_str).join(","),
            _ => value.to_string(),
        };
        let setting = format!("{}={text}", keys[2..].join("."));
        match setting.chars().all(|letter| letter.is_alphanumeric() || "=._,-".contains(letter)) {
            true => format!("--set {setting}"),
            false => format!("--set '{}'", setting.replace('\'', r"'\''")),
        }
    };
    for Assumption { text, change } in assumptions.into_iter().unique_by(|assumption| &assumption.text) {
        let separator = if has_set_option { " " } else { ", and " };
        let advice = change.as_ref().map(|change| {
            format!(" {}: {}", change.label, change.edits.iter().map(format_edit).join(separator))
        });
        eprintln!(
            "Assumed: {}",
            holdout_report::strip_control_chars(&format!("{text}.{}", advice.unwrap_or_default()))
        );
    }
}

/// If `error` offers choices, appends the `--set` option that selects one.
pub fn append_set_hint(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<holdout_spec::Diagnostic>().filter(|diagnostic| !diagnostic.choices.is_empty())
    {
        Some(diagnostic) => anyhow::anyhow!("{diagnostic} Choose one with --set {}=CHOICE.", diagnostic.path),
        None => error,
    }
}
