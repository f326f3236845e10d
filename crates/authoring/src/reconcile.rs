//! Updates an experiment after an edit changes its task type.

use holdout_spec::schema::TaskType;
use holdout_spec::{ExperimentJson, JsonPath};
use holdout_table::ParsedTable;
use itertools::Itertools;

use crate::default_experiment::create_series_experiment;
use crate::tabular_experiment::{adapt_to_target, create_tabular_experiment, has_classes};

/// If the edit from `before` to `after` changed the task type, replaces the parts of `after` that are no longer
/// compatible.
pub fn reconcile_after_edit(before: &ExperimentJson, after: &mut ExperimentJson, reading: &ParsedTable) {
    let [old, new] = [before, &*after].map(|document| document.get_text("target.column").map(str::to_owned));
    let (source, is_series) =
        (after.get_text("data.source").unwrap_or_default(), TaskType::from_json(&after.0).is_series);
    let is_other_kind = is_series != TaskType::from_json(&before.0).is_series;
    if before.get_text("data.source") != Some(source) || !after.0["target"].is_object() {
        return;
    }
    if is_other_kind || (!is_series && old.is_none() && new.is_some()) {
        let mut replacement = if is_series {
            create_series_experiment(source, reading, None)
        } else {
            create_tabular_experiment(source, &reading.table, new.as_deref())
        };
        let task_type = TaskType::from_json(&after.0);
        let derived = after.get_items(&JsonPath::from_dotted("derive")).iter();
        let derived = derived.filter(|derivation| {
            task_type.allows("transformation", derivation["transform"].as_str().unwrap_or_default())
        });
        replacement.0["derive"] =
            derived.chain(replacement.get_items(&JsonPath::from_dotted("derive"))).cloned().collect();
        let keeps_target = !is_series
            || new
                .as_ref()
                .and_then(|name| reading.table.get_column(name))
                .is_some_and(|column| column.as_numbers().is_some());
        let kept_paths = ["title", "seed", "data.time", "data.read", "data.filter", "data.drop"]
            .into_iter()
            .chain(keeps_target.then_some("target.column"));
        for path in kept_paths.map(JsonPath::from_dotted) {
            after.get(&path).into_iter().for_each(|value| replacement.set(&path, Some(value.clone())));
        }
        *after = replacement;
        return;
    }
    align_resampling_with_groups(before, after, reading);
    if let Some(column) = new.as_ref().filter(|_| old != new) {
        after.set(&JsonPath::from_dotted("target.event"), None);
        for strata in ["split.strata", "resampling.strata"] {
            if old.is_some() && after.get_text(strata) == old.as_deref() {
                after.set(&JsonPath::from_dotted(strata), Some(column.as_str().into()));
            }
        }
    }
    if new.is_some() && has_classes(before, &reading.table) != has_classes(after, &reading.table) {
        after.set(&JsonPath::from_dotted("target.event"), None);
        adapt_to_target(after, &reading.table);
    }
}

/// If the edit chose another `split.group`, makes the resamples keep those groups whole too.
fn align_resampling_with_groups(before: &ExperimentJson, after: &mut ExperimentJson, reading: &ParsedTable) {
    let old_group = before.get_text("split.group");
    let group = after.get_text("split.group").filter(|&group| Some(group) != old_group);
    let Some(column) = group.and_then(|group| reading.table.get_column(group)) else { return };
    if old_group.is_some() && after.get_text("resampling.group") == old_group {
        after.set(&JsonPath::from_dotted("resampling.group"), Some(column.name.as_str().into()));
    }
    let group_count = (0..reading.table.row_count()).map(|row| column.format_cell(row)).unique().count();
    // With fewer groups there would be fewer than two folds.
    after.split_by_group(&column.name, group_count.max(4));
}
