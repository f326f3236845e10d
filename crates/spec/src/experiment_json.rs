//! An experiment as JSON, and its editing.

use holdout_table::ExperimentEdit;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::schema::{EXPERIMENT, Field, FieldType, TaskType};
use crate::{Diagnostic, FORMAT_VERSION, JsonPath, Segment};

/// An experiment as it was written. It may be invalid, so that it can be edited and saved in any state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExperimentJson(pub Value);

impl ExperimentJson {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let root: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            Diagnostic::from_message(format!("The experiment is not valid JSON: {error}."))
        })?;
        if !root.is_object() {
            return Err(Diagnostic::from_message("An experiment must be a JSON object, in curly brackets."));
        }
        match root["version"].as_f64() {
            Some(version) if version > FORMAT_VERSION.into() => Err(JsonPath::from_dotted("version").to_diagnostic(format!(
                "This experiment uses format version {version}, but this release of Holdout reads version {FORMAT_VERSION}."
            ))),
            _ => Ok(Self(root)),
        }
    }

    pub fn to_json(&self) -> String {
        let mut root = Map::from_iter([("version".to_owned(), FORMAT_VERSION.into())]);
        root.extend(self.0.as_object().cloned().unwrap_or_default());
        format!("{:#}\n", Value::Object(root))
    }

    pub fn get(&self, path: &JsonPath) -> Option<&Value> {
        path.find(&self.0).filter(|value| !value.is_null())
    }

    pub fn get_text(&self, keys: &str) -> Option<&str> {
        self.get(&JsonPath::from_dotted(keys))?.as_str()
    }

    /// Sets or removes one value, and updates the references to renamed or removed models and derived columns.
    pub fn set(&mut self, path: &JsonPath, value: Option<Value>) {
        let (models, columns) = (self.list_model_names(), self.list_derived_names());
        self.set_value(path, value);
        if path.0.len() > 1 {
            let members = self.list_item_paths("models", "members");
            let starts = self.list_item_paths("models", "search").map(|search| search.key("from"));
            self.update_references(
                &models,
                &self.list_model_names(),
                members
                    .chain(starts)
                    .chain(["compare.baselines", "compare.nested"].map(JsonPath::from_dotted))
                    .collect(),
                true,
            );
            let references =
                self.list_item_paths("features", "columns").chain(self.list_item_paths("derive", "from"));
            let references = references.chain(self.list_item_paths("models", "column"));
            let single = [
                "target.column",
                "split.strata",
                "split.group",
                "split.column",
                "resampling.strata",
                "resampling.group",
                "resampling.column",
            ];
            if columns.len() == self.list_derived_names().len() {
                self.update_references(
                    &columns,
                    &self.list_derived_names(),
                    references.chain(single.map(JsonPath::from_dotted)).collect(),
                    false,
                );
            }
        }
    }

    /// Applies the alternative of an assumption. A key that follows a list is an index.
    pub fn apply_edits(&mut self, edits: &[ExperimentEdit]) {
        for ExperimentEdit { keys, value } in edits {
            let path =
                keys.iter().fold(JsonPath::default(), |path, key| match (self.get(&path), key.parse()) {
                    (Some(Value::Array(_)), Ok(index)) => path.index(index),
                    _ => path.key(key),
                });
            self.set(&path, Some(value.clone()).filter(|value| !value.is_null()));
        }
    }

    /// Makes the split and the resampling keep together the rows that share a value of `column`, which has
    /// `group_count` values.
    pub fn split_by_group(&mut self, column: &str, group_count: usize) {
        let test = self.get(&JsonPath::from_dotted("split.test")).cloned();
        self.0["split"] = json!({"kind": "group", "group": column});
        self.set(&JsonPath::from_dotted("split.test"), test);
        if self.get_text("resampling.kind").is_some_and(|kind| !["group_vfold", "column"].contains(&kind)) {
            let fold_count = self.0["resampling"]["v"].as_u64().unwrap_or(10).min(group_count as u64 / 2);
            self.0["resampling"] = json!({"kind": "group_vfold", "group": column, "v": fold_count});
        }
    }

    fn list_item_paths(
        &self,
        list: &'static str,
        key: &'static str,
    ) -> impl Iterator<Item = JsonPath> + use<> {
        (0..self.get_items(&JsonPath::from_dotted(list)).len())
            .map(move |index| JsonPath::from_dotted(list).index(index).key(key))
    }

    fn list_derived_names(&self) -> Vec<String> {
        self.get_items(&JsonPath::from_dotted("derive"))
            .iter()
            .filter_map(|item| item["name"].as_str().map(str::to_owned))
            .collect()
    }

    /// Updates the names at `references` after a rename or removal. With `is_closed`, they can only refer to names
    /// in `before`.
    fn update_references(
        &mut self,
        before: &[String],
        after: &[String],
        references: Vec<JsonPath>,
        is_closed: bool,
    ) {
        let is_duplicate =
            |names: &[String], name: &String| names.iter().filter(|other| *other == name).count() > 1;
        let renamed =
            before.iter().zip(after).find(|(old, new)| old != new).filter(|_| before.len() == after.len());
        let update_name = |name: Value| {
            let is_in = |names: &[String]| names.iter().any(|other| name == **other);
            match renamed {
                // While two items have the same name, references are left unchanged until the next rename.
                Some((_, new)) if is_in(after) || is_duplicate(after, new) => Some(name),
                Some((old, new)) if name == **old || (is_closed && is_duplicate(before, old)) => {
                    Some(new.as_str().into())
                }
                _ => (is_in(after) || !is_in(before)).then_some(name),
            }
        };
        for path in references {
            match path.find_mut(&mut self.0) {
                Some(Value::Array(names)) => *names = names.drain(..).filter_map(update_name).collect(),
                Some(name @ Value::String(_)) => *name = update_name(name.take()).unwrap_or_default(),
                _ => {}
            }
        }
    }

    pub fn get_items(&self, path: &JsonPath) -> &[Value] {
        self.get(path).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn list_model_names(&self) -> Vec<String> {
        let name =
            |model: &Value| model["name"].as_str().or(model["model"].as_str()).unwrap_or_default().to_owned();
        self.get_items(&JsonPath::from_dotted("models")).iter().map(name).collect()
    }

    /// Sets or removes one value, and removes the sibling fields that no longer apply.
    fn set_value(&mut self, path: &JsonPath, value: Option<Value>) {
        let parent_path = path.parent();
        if !path.0.is_empty() && self.get(&parent_path).is_none() {
            let default = self.find_field(&parent_path).and_then(|field| field.default_value());
            let default = default.or_else(|| self.with_defaults().get(&parent_path).cloned());
            self.set_value(&parent_path, default.or(Some(Map::new().into())));
        }
        let kind = self.find_field(&parent_path).map(|field| field.kind);
        let Some(parent) = parent_path.find_mut(&mut self.0) else { return };
        match (path.0.last(), &mut *parent, value) {
            (None, root, value) => *root = value.unwrap_or_default(),
            (Some(Segment::Key(key)), Value::Object(object), Some(value)) => {
                drop(object.insert(key.clone(), value))
            }
            (Some(Segment::Key(key)), Value::Object(object), None) => drop(object.shift_remove(key)),
            (Some(&Segment::Index(index)), Value::Array(items), value) if index < items.len() => {
                items.splice(index..=index, value);
            }
            (Some(Segment::Index(_)), Value::Array(items), value) => items.extend(value),
            _ => {}
        }
        let fields = kind.map_or(&[][..], |kind| kind.get_fields(parent));
        if let Some(object) = parent.as_object_mut() {
            let inapplicable = fields.iter().filter(|field| !field.applies(object)).collect_vec();
            object.retain(|key, _| inapplicable.iter().all(|field| field.key != key));
        }
    }

    /// The schema field at `path`, or the one that contains it. None for a key that is not in the schema.
    pub fn find_field(&self, path: &JsonPath) -> Option<&'static Field> {
        let mut field: Option<&'static Field> = None;
        for (depth, segment) in path.0.iter().enumerate() {
            let Segment::Key(key) = segment else { continue };
            let parent = self.get(&JsonPath(path.0[..depth].to_vec())).unwrap_or(&Value::Null);
            let fields = match field.map(|field| field.kind) {
                None => EXPERIMENT,
                Some(FieldType::OneOf(union_schema) | FieldType::ListOf(union_schema))
                    if key == union_schema.tag =>
                {
                    return field;
                }
                Some(FieldType::OneOf(union_schema))
                    if union_schema.noun == "split" && parent.get(union_schema.tag).is_none() =>
                {
                    union_schema
                        .find_variant(if TaskType::from_json(&self.0).is_series { "time" } else { "random" })?
                        .fields
                }
                Some(kind @ (FieldType::Section(_) | FieldType::OneOf(_) | FieldType::ListOf(_))) => {
                    kind.get_fields(parent)
                }
                Some(_) => return field,
            };
            field = Some(fields.iter().find(|field| field.key == key)?);
        }
        field
    }
}
