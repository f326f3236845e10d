//! Rebinds an experiment to another file, keeping as much of it as that file allows.

use holdout_dataset::is_row_id;
use holdout_spec::schema::TaskType;
use holdout_spec::{Classes, Data, Diagnostic, ExperimentJson, JsonPath};
use holdout_table::{Column, ParsedTable};
use itertools::Itertools;
use serde_json::Value;

use crate::auto_forecast::infer_target_column;
use crate::tabular_experiment::is_split_column;
use crate::window_sizes::shrink_windows;

/// Returns the file's column that the target is, or is derived from.
pub fn find_target_source(document: &ExperimentJson) -> &str {
    let derivations = document.get_items(&JsonPath::from_dotted("derive")).iter().rev();
    derivations.fold(document.get_text("target.column").unwrap_or_default(), |name, derivation| {
        derivation["from"].as_str().filter(|_| derivation["name"] == name).unwrap_or(name)
    })
}

/// Whether the target of `document` has classes, as far as its settings, models and metrics show without the data.
pub fn infer_has_classes(document: &ExperimentJson) -> Option<bool> {
    let declared = TaskType::from_json(&document.0).has_classes;
    declared.or(document.get(&JsonPath::from_dotted("target.event")).map(|_| true)).or_else(|| {
        let experiment = document.validate().ok()?;
        let [allows_classes, allows_numbers] =
            [true, false].map(|has_classes| experiment.resolve_defaults(has_classes).is_ok());
        (allows_classes != allows_numbers).then_some(allows_classes)
    })
}

/// Lists the columns that can replace the target of `document`, most likely first. There is at least one.
pub fn list_target_candidates(
    document: &ExperimentJson,
    has_classes: bool,
    reading: &ParsedTable,
) -> Result<Vec<String>, Diagnostic> {
    let has_classes = has_classes && document.get_text("target.as") != Some("sign");
    let is_compatible = |column: &&Column| match has_classes {
        true => {
            column.is_categorical()
                && !is_split_column(column)
                && column.as_text().is_none_or(|(levels, _)| levels.len() <= Classes::MAX_COUNT)
        }
        false => {
            column.as_numbers().is_some() && Some(&column.name) != reading.time.as_ref() && !is_row_id(column)
        }
    };
    let inferred_target =
        infer_target_column(&reading.table).filter(|_| document.get_text("data.time").is_some());
    // Only a binary target has a threshold to adjust.
    let has_many = |column: &&Column| column.as_text().is_some_and(|(levels, _)| levels.len() > 2);
    let names = reading
        .table
        .columns
        .iter()
        .filter(is_compatible)
        .sorted_by_key(has_many)
        .map(|column| column.name.clone());
    let names = names
        .sorted_by_key(|name| (name != find_target_source(document), Some(name.as_str()) != inferred_target));
    let expected = if has_classes { "classes, such as yes and no," } else { "numbers" };
    Some(names.collect_vec()).filter(|names| !names.is_empty()).ok_or_else(|| {
        Diagnostic::from_message(format!("The file has no column of {expected} for these models to predict."))
    })
}

/// Rebinds `document` to the file `source`, with the column `target` as its target.
pub fn rebind_dataset(
    document: &ExperimentJson,
    source: &str,
    reading: &ParsedTable,
    target: &str,
) -> ExperimentJson {
    let (table, root) = (&reading.table, find_target_source(document));
    let mut rebound = document.clone();
    rebound.set(&JsonPath::from_dotted("data.source"), Some(source.into()));
    rebound.set(&JsonPath::from_dotted("data.read"), None);
    if table.get_column(root).is_some() && root == target && has_named_columns(document, reading) {
        shrink_windows(&mut rebound, table.row_count());
        return rebound;
    }

    let is_series = document.get_text("data.time").is_some();
    let default_experiment = if is_series {
        crate::default_experiment::create_series_experiment(source, reading, None)
    } else {
        crate::tabular_experiment::create_tabular_experiment(source, table, Some(target))
    };
    rebound.0["data"] = default_experiment.0["data"].clone();
    // A new column may not take the name of one in the file.
    for name in document
        .get_items(&JsonPath::from_dotted("derive"))
        .iter()
        .filter_map(|derivation| derivation["name"].as_str())
    {
        if table.get_column(name).is_some() {
            rename_column(&mut rebound.0, name, &format!("{name} (derived)"));
        }
    }
    rename_column(&mut rebound.0, root, target);

    let mut known = table.columns.iter().map(|column| Value::from(&*column.name)).collect_vec();
    let has_codes = table.columns.iter().any(|column| column.fred_code.is_some());
    retain_items(&mut rebound.0["derive"], |derivation| {
        if let Some(codes) = derivation.get_mut("override").and_then(Value::as_object_mut) {
            codes.retain(|name, _| table.get_column(name).is_some());
        }
        let is_kept = match derivation["transform"].as_str() {
            Some("fred_codes") => has_codes,
            Some("ignore") => false,
            _ => known.contains(&derivation["from"]),
        };
        known.extend(derivation.get("name").filter(|_| is_kept).cloned());
        is_kept
    });
    if !rebound.get(&JsonPath::from_dotted("target.column")).is_some_and(|column| known.contains(column)) {
        rebound.set(&JsonPath::from_dotted("target.column"), Some(target.into()));
    }
    let is_rescaled = rebound.get_items(&JsonPath::from_dotted("derive")).is_empty().then_some("multiply");
    for key in ["event", "label", "over"].into_iter().chain(is_rescaled) {
        rebound.set(&JsonPath::from_dotted("target").key(key), None);
    }

    let mut has_columns = |item: &mut Value| match item.get_mut("columns") {
        Some(names @ Value::Array(_)) => {
            retain_items(names, |name| known.contains(name) || name.as_str().is_some_and(is_pattern));
            !names.is_null()
        }
        // Dates and scenarios belong to the original file.
        _ => !matches!(item["kind"].as_str(), Some("indicator" | "event" | "future")),
    };
    if is_series {
        retain_items(&mut rebound.0["features"], &mut has_columns);
    } else {
        rebound.0["features"] = Value::Null;
    }
    retain_items(&mut rebound.0["recipe"], &mut has_columns);
    for model in rebound.0["models"].as_array_mut().into_iter().flatten() {
        model.get_mut("recipe").into_iter().for_each(|recipe| retain_items(recipe, &mut has_columns));
    }
    for section in ["split", "resampling"] {
        let mut named =
            ["strata", "group", "column"].into_iter().filter_map(|key| rebound.0[section].get(key));
        if named.any(|name| !known.contains(name)) {
            rebound.0[section] = default_experiment.0[section].clone();
        }
    }
    shrink_windows(&mut rebound, table.row_count());
    rebound
        .0
        .as_object_mut()
        .into_iter()
        .for_each(|sections| sections.retain(|_, section| !section.is_null()));
    rebound
}

fn is_pattern(name: &str) -> bool {
    name.contains(['*', '('])
}

/// Whether the file has every column that `document` names literally, as a newer version of its original file
/// would.
fn has_named_columns(document: &ExperimentJson, reading: &ParsedTable) -> bool {
    let lists = ["data.drop", "data.ids", "target.over"]
        .into_iter()
        .flat_map(|path| document.get_items(&JsonPath::from_dotted(path)));
    let split_fields = ["split", "resampling"].into_iter().cartesian_product(["strata", "column", "group"]);
    let single =
        split_fields.map(|(section, key)| &document.0[section][key]).chain([&document.0["data"]["time"]]);
    let derive = document.get_items(&JsonPath::from_dotted("derive"));
    let features = document
        .get_items(&JsonPath::from_dotted("features"))
        .iter()
        .filter_map(|feature| feature["columns"].as_array());
    let read = features.flatten().chain(derive.iter().map(|derivation| &derivation["from"]));
    let is_given =
        |name: &&str| !is_pattern(name) && derive.iter().all(|derivation| derivation["name"] != *name);
    let mut names = lists.chain(single).chain(read).filter_map(Value::as_str).filter(is_given);
    names.all(|name| name == Data::ROW_NUMBERS || reading.table.get_column(name).is_some())
}

/// Renames only the fields that refer to a column, because a model or a step may have the same name.
fn rename_column(value: &mut Value, old: &str, new: &str) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rename_column(item, old, new)),
        Value::Object(object) => {
            let is_derivation = object.contains_key("transform");
            for (key, inner) in object {
                if ["column", "columns", "from", "strata"].contains(&key.as_str())
                    || (is_derivation && key == "name")
                {
                    let names = match inner {
                        Value::Array(names) => names.as_mut_slice(),
                        name => std::slice::from_mut(name),
                    };
                    names.iter_mut().filter(|name| *name == old).for_each(|name| *name = new.into());
                } else if key != "data" {
                    rename_column(inner, old, new);
                }
            }
        }
        _ => {}
    }
}

/// A list that becomes empty is replaced with null, which selects its default.
fn retain_items(list: &mut Value, predicate: impl FnMut(&mut Value) -> bool) {
    if let Value::Array(items) = list {
        items.retain_mut(predicate);
        if items.is_empty() {
            *list = Value::Null;
        }
    }
}
