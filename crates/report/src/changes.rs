//! Differences between the experiments of two runs.

use holdout_spec::ExperimentJson;
use holdout_spec::schema::{EXPERIMENT, Field, FieldType, UnionSchema, find_choice_label};
use itertools::{EitherOrBoth, Itertools};
use serde_json::Value;

use crate::numbers::format_setting;

/// Describes each difference between `before` and `after`, such as `Lasso, mixture: 1 → 0.5`.
pub fn describe_changes(before: &ExperimentJson, after: &ExperimentJson) -> Vec<String> {
    let mut changes = Vec::new();
    diff_fields(EXPERIMENT, "", &before.with_defaults().0, &after.with_defaults().0, &mut changes);
    changes
}

fn diff_fields(fields: &[Field], owner: &str, before: &Value, after: &Value, changes: &mut Vec<String>) {
    for field in fields.iter().filter(|field| before[field.key] != after[field.key]) {
        let (before, after) = (&before[field.key], &after[field.key]);
        let label = if owner.is_empty() {
            field.label.to_owned()
        } else {
            format!("{owner}, {}", field.label.to_lowercase())
        };
        match field.kind {
            FieldType::Section(fields) => diff_fields(fields, "", before, after, changes),
            FieldType::OneOf(family) if before[family.tag] == after[family.tag] => {
                diff_fields(field.kind.get_fields(after), &label, before, after, changes);
            }
            FieldType::ListOf(family) if !before.is_null() && !after.is_null() => {
                diff_list(family, owner, before, after, changes)
            }
            _ => changes.push(format!(
                "{label}: {} → {}",
                format_field_value(field, before),
                format_field_value(field, after)
            )),
        }
    }
}

fn diff_list(
    family: &'static UnionSchema,
    owner: &str,
    before: &Value,
    after: &Value,
    changes: &mut Vec<String>,
) {
    let [mut removed, mut added] =
        [before, after].map(|list| list.as_array().into_iter().flatten().collect_vec());
    removed.retain(|item| {
        added.iter().position(|other| other == item).map(|index| added.remove(index)).is_none()
    });
    let prefix = if owner.is_empty() { String::new() } else { format!("{owner}: ") };
    if removed.is_empty() && added.is_empty() {
        changes.push(format!("{prefix}Reordered the {}s", family.noun));
    }
    let name = |item: &Value| {
        item["name"]
            .as_str()
            .or(family.resolve_variant(item).map(|variant| variant.label))
            .unwrap_or(family.noun)
            .to_owned()
    };
    // Matches items by name first, then the remaining items by tag.
    for key in ["name", family.tag] {
        removed.retain(|old| {
            let is_same = |item: &&Value| {
                !old[key].is_null() && item[key] == old[key] && item[family.tag] == old[family.tag]
            };
            let Some(item) = added.iter().position(is_same).map(|index| added.remove(index)) else {
                return true;
            };
            diff_fields(
                FieldType::OneOf(family).get_fields(item),
                &(prefix.clone() + &name(item)),
                old,
                item,
                changes,
            );
            false
        });
    }
    changes.extend(removed.into_iter().zip_longest(added).map(|pair| match pair {
        EitherOrBoth::Both(old, item) => format!("{prefix}{} → {}", name(old), name(item)),
        EitherOrBoth::Left(old) => format!("{prefix}Removed {}", name(old)),
        EitherOrBoth::Right(item) => format!("{prefix}Added {}", name(item)),
    }));
}

fn format_field_value(field: &Field, value: &Value) -> String {
    match (field.kind, value, field.default_policy) {
        (_, Value::Null, holdout_spec::schema::DefaultPolicy::Optional(meaning)) => meaning.to_owned(),
        (FieldType::Choice(choices), Value::String(name), _) => find_choice_label(choices, name).to_owned(),
        (FieldType::OneOf(family), ..) => {
            family.resolve_variant(value).map_or("none", |variant| variant.label).to_owned()
        }
        (FieldType::ListOf(family), Value::Array(items), _) => {
            holdout_spec::text::pluralize(items.len(), family.noun)
        }
        _ => format_setting(value),
    }
}

#[cfg(test)]
mod tests {
    use holdout_spec::JsonPath;
    use serde_json::json;

    use super::*;

    #[test]
    fn changes_use_the_form_labels() {
        let before = ExperimentJson(
            json!({"data": {"source": "a.csv", "time": "t"}, "target": {"column": "y"},
            "models": [{"name": "rw", "model": "naive"}, {"name": "Lasso", "model": "linear", "penalty": 0.1}]}),
        );
        let mut after = before.clone();
        after.set(&JsonPath::from_dotted("target.horizon"), Some(3.into()));
        after.set(&JsonPath::from_dotted("models").index(1).key("mixture"), Some(0.5.into()));
        after.set(&JsonPath::from_dotted("models").index(0), None);
        after.set(&JsonPath::from_dotted("recipe"), Some(json!([{"step": "zv"}])));
        assert_eq!(
            describe_changes(&before, &after),
            [
                "Horizon (periods ahead): 1 → 3",
                "Added Drop zero variance",
                "Lasso, mixture (α): 1 → 0.5",
                "Removed rw"
            ]
        );
        assert!(describe_changes(&before, &before.with_defaults()).is_empty());
    }
}
