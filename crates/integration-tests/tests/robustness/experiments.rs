//! Random experiments generated from the schema, so that a new model, step or option is covered automatically.

use holdout_spec::ExperimentJson;
use holdout_spec::schema::{
    DefaultPolicy, EXPERIMENT, Field, FieldType, Limits, NameSource, TYPES, TaskType, UnionSchema,
};
use holdout_table::{Column, Table};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::random::TestRng;

/// Fields whose defaults and upper limits are slow to run, and cover nothing that a small value does not.
const SMALL_VALUE_KEYS: [&str; 8] = ["epochs", "trees", "iter", "size", "levels", "initial", "v", "times"];

struct ExperimentGenerator<'a> {
    rng: &'a mut TestRng,
    table: &'a Table,
    setting: TaskType,
}

/// Most results are valid. The rest have one or two incompatible parts.
pub fn generate_experiment(rng: &mut TestRng, table: &Table) -> ExperimentJson {
    let is_series = rng.random_bool(0.55);
    let holds_classes =
        table.get_column("y").is_some_and(|column| column.as_text().is_some() || column.is_categorical());
    let by_sign = !holds_classes && rng.random_bool(0.15);
    let setting = TaskType { is_series, has_classes: Some(holds_classes || by_sign) };
    let mut root = ExperimentGenerator { rng, table, setting }.generate_object(EXPERIMENT, "");
    root.remove("version");
    let mut root = Value::Object(root);
    root["target"]["column"] = "y".into();
    root["target"]["as"] = json!(by_sign.then_some("sign").or(holds_classes.then_some("classes")));
    root["data"]["time"] = json!(is_series.then(|| rng.choose(&["date", "date", "date", "(row number)"])));
    for (number, model) in root["models"].as_array_mut().into_iter().flatten().enumerate() {
        model["name"] = format!("m{number}").into();
    }
    ExperimentJson(root)
}

impl ExperimentGenerator<'_> {
    fn generate_object(&mut self, fields: &[Field], parent_path: &str) -> Map<String, Value> {
        let mut object = Map::new();
        for field in fields {
            let path = if parent_path.is_empty() {
                field.key.into()
            } else {
                format!("{parent_path}.{}", field.key)
            };
            let probability = match (field.default_policy, &*path) {
                (DefaultPolicy::Required, _) | (_, "models") => 1.0,
                (_, "data.read") => 0.0,
                (_, "compare.times") => 0.3,
                _ if SMALL_VALUE_KEYS.contains(&field.key) => 1.0,
                (_, "split" | "resampling" | "recipe" | "features" | "metrics" | "models.search") => 0.7,
                _ if path.starts_with("data.") || path == "derive" || path == "models.recipe" => 0.12,
                _ => 0.3,
            };
            if field.applies(&object)
                && self.setting.allows("key", &path)
                && self.rng.random_bool(probability)
            {
                object.insert(field.key.into(), self.generate_field(field, &path));
            }
        }
        object
    }

    fn generate_field(&mut self, field: &Field, path: &str) -> Value {
        let is_small = SMALL_VALUE_KEYS.contains(&field.key);
        let value = |generator: &mut Self| generator.generate_value(field.kind, path, is_small);
        match field.default_tuning() {
            Some(usual) if !is_small && self.rng.random_bool(0.15) => usual,
            Some(_) if self.rng.random_bool(0.15) => json!({"values": [value(self), value(self)]}),
            _ => value(self),
        }
    }

    fn generate_list(&mut self, max_length: usize, mut draw: impl FnMut(&mut Self) -> Value) -> Value {
        (0..=self.rng.random_index(max_length)).map(|_| draw(self)).collect()
    }

    fn generate_value(&mut self, kind: FieldType, path: &str, is_small: bool) -> Value {
        match kind {
            FieldType::Text if path == "data.filter" || path == "derive.formula" => {
                self.generate_formula().into()
            }
            FieldType::Text => self.rng.choose(&["new", "x0", "y", "", "<i>\"'\n%"]).into(),
            FieldType::Flag => self.rng.random_bool(0.5).into(),
            FieldType::Date => {
                let row = self.rng.random_index(self.table.row_count());
                let table_date = self.table.columns[0].format_cell(row).unwrap_or_default();
                self.rng
                    .choose(&[&table_date, &table_date, &table_date, "row 9", "2020-02-29", "9999-12-31"])
                    .into()
            }
            FieldType::Number(limits) => self.generate_number(limits, is_small),
            FieldType::Numbers(limits) | FieldType::Layers(limits) => {
                self.generate_list(2, |generator| generator.generate_number(limits, is_small))
            }
            FieldType::Candidate => match self.rng.random_index(4) {
                0 => json!({"penalty": 0, "neighbors": 2}),
                number => number.into(),
            },
            FieldType::Size => {
                self.rng.choose(&[1e-9, 0.1, 0.25, 0.25, 0.5, 0.9, 1.0, 2.0, 12.0, 1e18]).into()
            }
            FieldType::Choice(choices) => self.rng.choose(choices).name.into(),
            FieldType::Choices(choices) => {
                let names = choices
                    .iter()
                    .map(|choice| choice.name)
                    .filter(|name| self.setting.allows("metric", name));
                let names = names.collect_vec();
                self.generate_list(3, |generator| generator.rng.choose(&names).into())
            }
            FieldType::Name(names) => self.generate_name(names),
            FieldType::Selection(_) if self.rng.random_bool(0.3) => "all".into(),
            FieldType::Selection(NameSource::Features) if self.rng.random_bool(0.7) => {
                json!([self.rng.choose(&[TYPES[0], TYPES[0], TYPES[1], TYPES[2], "*", "x*"])])
            }
            FieldType::Names(names) | FieldType::Selection(names) => {
                self.generate_list(2, |generator| generator.generate_name(names))
            }
            FieldType::ByColumn(kind) => {
                json!({self.choose_column().name.clone(): self.generate_value(*kind, path, false)})
            }
            FieldType::Section(fields) => self.generate_object(fields, path).into(),
            FieldType::OneOf(family) => self.generate_variant(family, path),
            FieldType::ListOf(family) => {
                self.generate_list(4, |generator| generator.generate_variant(family, path))
            }
        }
    }

    fn generate_variant(&mut self, family: &UnionSchema, path: &str) -> Value {
        let compatible =
            family.variants.iter().filter(|variant| self.setting.allows(family.noun, variant.name));
        let variant = self.rng.choose(&compatible.collect_vec());
        let mut object = self.generate_object(variant.fields, path);
        object.insert(family.tag.into(), variant.name.into());
        object.into()
    }

    fn generate_number(&mut self, Limits { min, max, is_integer: whole }: Limits, is_small: bool) -> Value {
        let number = match self.rng.random_index(20) {
            0 if !is_small => max,
            1 | 2 => min,
            3 | 4 if whole && !is_small => min + self.rng.random_index(40) as f64,
            _ if whole => min + self.rng.random_index(5) as f64,
            5..10 => min.max(0.0) + 0.05 * self.rng.random_fraction(),
            _ => min.max(-1.0) + (max - min).min(4.0) * self.rng.random_fraction(),
        };
        number.clamp(min, max).into()
    }

    fn choose_column(&mut self) -> &Column {
        &self.table.columns[self.rng.random_index(self.table.columns.len())]
    }

    fn generate_name(&mut self, names: NameSource) -> Value {
        let table = self.table;
        let numeric = table.columns.iter().filter(|column| column.as_numbers().is_some()).collect_vec();
        match names {
            NameSource::Countries => self.rng.choose(&["US", "GB-SCT", "CN"]).into(),
            NameSource::DateRanges => {
                self.rng.choose(&["2020-02-29", "1900-01-01..9999-12-30", "row 9"]).into()
            }
            NameSource::Models => format!("m{}", self.rng.random_index(2)).into(),
            NameSource::Classes => json!(table.get_column("y").and_then(|column| column.format_cell(0))),
            NameSource::Features if self.setting.is_series => {
                format!("{}*", self.choose_column().name).into()
            }
            NameSource::Series if !numeric.is_empty() => self.rng.choose(&numeric).name.clone().into(),
            _ => self.choose_column().name.clone().into(),
        }
    }

    fn generate_formula(&mut self) -> String {
        let shapes =
            ["A > B", "A / B", "exp(A)", "A ^ B", "is_missing(A)", "if(A = B, A, B)", "year(A)", "A"];
        let [a, b] = [(); 2].map(|()| format!("[{}]", self.choose_column().name));
        self.rng.choose(&shapes).replace('A', &a).replace('B', &b)
    }
}
