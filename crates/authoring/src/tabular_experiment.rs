//! The default experiment for tabular data.

use holdout_dataset::{Subjects, is_row_id};
use holdout_spec::schema::TaskType;
use holdout_spec::{Classes, ExperimentJson, JsonPath, ModelKind};
use holdout_table::{Column, ColumnKind, Table};
use itertools::Itertools;
use serde_json::{Value, json};

fn get_levels(column: &Column) -> &[String] {
    column.as_text().map_or(&[], |(levels, _)| levels)
}

/// Whether `column` assigns rows to the training and test sets.
pub(crate) fn is_split_column(column: &Column) -> bool {
    let names = get_levels(column).iter().take(4).map(|level| level.to_lowercase());
    names.filter(|name| name != "validation").sorted().eq(["test", "train"])
}

pub(crate) fn has_classes(document: &ExperimentJson, table: &Table) -> bool {
    let task_type = TaskType::from_json(&document.0);
    let column = document.get_text("target.column").and_then(|name| table.get_column(name));
    task_type.has_classes.unwrap_or(!task_type.is_series && column.is_some_and(Column::is_categorical))
}

fn create_default_models(has_classes: bool) -> Value {
    match has_classes {
        true => {
            json!([{"name": "Majority class", "model": "mean"}, {"name": "Logistic regression", "model": "logistic"}])
        }
        false => json!([{"name": "Mean", "model": "mean"}, {"name": "Least squares", "model": "linear"}]),
    }
}

/// A study of `table` whose target is yet to be chosen. Its dates, if it has any, are features.
pub fn create_table_study(source: &str, table: &Table) -> ExperimentJson {
    let mut document = create_tabular_experiment(source, table, None);
    document.set(&JsonPath::from_dotted("target.column"), None);
    document
}

/// A stratified split, cross-validation, a recipe for what the columns hold, a baseline and a regression.
pub(crate) fn create_tabular_experiment(source: &str, table: &Table, target: Option<&str>) -> ExperimentJson {
    let split = table.columns.iter().find(|column| is_split_column(column));
    let fold = split.and(table.columns.iter().find(|column| column.name.eq_ignore_ascii_case("fold")));
    let is_key = |column: &Column| [split, fold].into_iter().flatten().any(|key| key.name == column.name);
    // Of two columns, one has to be the feature.
    let is_left_out =
        |column: &&Column| is_row_id(column) && Some(&*column.name) != target && table.columns.len() > 2;
    let (ids, usable): (Vec<_>, Vec<_>) =
        table.columns.iter().filter(|column| !is_key(column)).partition(is_left_out);
    let default_target = usable
        .iter()
        .find(|column| column.kind() != ColumnKind::Date && get_levels(column).len() <= Classes::MAX_COUNT);
    let target = target.or(default_target.map(|column| &*column.name));
    let others = || usable.iter().copied().filter(|column| Some(&*column.name) != target);
    let subjects = Subjects::find(others()).filter(|_| split.is_none());
    let features =
        || others().filter(|column| subjects.as_ref().is_none_or(|subjects| subjects.column != column.name));
    let has = |kind, has_missing: bool| {
        features().any(|column| column.kind() == kind && (!has_missing || column.count_missing() > 0))
    };
    let steps = [
        (has(ColumnKind::Date, false), json!({"step": "date"})),
        (has(ColumnKind::Date, false), json!({"step": "rm", "columns": ["all_date()"]})),
        (has(ColumnKind::Number, true), json!({"step": "impute_mean"})),
        (has(ColumnKind::Text, true), json!({"step": "impute_mode"})),
        (features().any(|column| get_levels(column).len() > 20), json!({"step": "other", "threshold": 0.01})),
        (has(ColumnKind::Text, false) || has(ColumnKind::Date, false), json!({"step": "dummy"})),
    ];
    let folds = if table.row_count() > 20_000 { 5 } else { (table.row_count() / 8).clamp(2, 10) };
    let mut document = ExperimentJson(json!({
        "title": crate::auto_forecast::get_source_title(source),
        "data": {"source": source, "ids": ids.iter().map(|column| &column.name).collect_vec()},
        "target": {"column": target},
        "split": split.map_or(json!({"kind": "random", "strata": target}), |column| json!({"kind": "column", "column": column.name})),
        "resampling": fold.map_or(json!({"kind": "vfold", "v": folds, "strata": target}), |column| json!({"kind": "column", "column": column.name})),
        "recipe": steps.into_iter().filter(|step| step.0).map(|step| step.1).collect_vec(),
    }));
    if let Some(Subjects { column, count }) = &subjects {
        document.split_by_group(column, *count);
    }
    document.0["models"] = create_default_models(has_classes(&document, table));
    adapt_to_target(&mut document, table);
    document
}

/// Keeps the models and steps that support the target, and adds default models if any was removed.
pub(crate) fn adapt_to_target(document: &mut ExperimentJson, table: &Table) {
    let has_classes = has_classes(document, table);
    let task_type = TaskType { has_classes: Some(has_classes), ..TaskType::from_json(&document.0) };
    let list_compatible = |list: &str, tag: &str| {
        let items = document.get_items(&JsonPath::from_dotted(list)).iter();
        items
            .filter(|item| task_type.allows(tag, item[tag].as_str().unwrap_or_default()))
            .cloned()
            .collect_vec()
    };
    let (mut kept, recipe) = (list_compatible("models", "model"), list_compatible("recipe", "step"));
    if kept.len() < document.get_items(&JsonPath::from_dotted("models")).len() {
        let default_models = create_default_models(has_classes);
        kept.retain(|model| {
            ModelKind::from_json(model) != Some(ModelKind::Mean)
                && model["name"] != default_models[0]["name"]
                && model["name"] != default_models[1]["name"]
        });
        kept.splice(..0, [default_models[0].clone(), default_models[1].clone()]);
        document.0["models"] = kept.into();
        document.set(&JsonPath::from_dotted("compare"), None);
    }
    document.0["recipe"] = recipe.into();
    let [(key, metrics), _] = task_type.list_defaults();
    document.0[key] = metrics;
}

#[cfg(test)]
mod tests {
    use holdout_table::Values;

    use super::*;

    #[test]
    fn a_row_counter_under_any_name_is_kept_from_the_models() {
        let column = |name, value: fn(f64) -> f64| {
            Column::new(name, Values::Number((0..40).map(|row| value(row.into())).collect()))
        };
        let columns = vec![
            column("Student", |row| 1001.0 + row),
            column("hours", f64::sin),
            column("passed", |row| f64::from(row > 20.0)),
        ];
        let document = create_tabular_experiment("class.csv", &Table { columns }, Some("passed"));
        assert_eq!(document.0["data"]["ids"], json!(["Student"]));
    }

    #[test]
    fn a_column_of_train_and_test_is_the_split_in_any_case() {
        let parts = Values::from_text((0..40).map(|row| Some(if row < 30 { "Train" } else { "Test" })));
        let numbers = Values::Number((0..40).map(|row| f64::from(row).sin()).collect());
        let columns = vec![Column::new("Set", parts), Column::new("y", numbers)];
        let document = create_tabular_experiment("a.csv", &Table { columns }, None);
        assert_eq!(
            [document.get_text("split.column"), document.get_text("target.column")],
            [Some("Set"), Some("y")]
        );
    }
}
