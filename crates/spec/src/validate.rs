//! Validates an experiment's JSON against the schema: fills in defaults, and collects errors and tuned parameters.

use serde_json::{Map, Value};

use crate::number_text::describe_ambiguous_number;
use crate::schema::{Choice, DefaultPolicy, EXPERIMENT, Field, FieldType, Limits, NameSource, UnionSchema};
use crate::text::format_unknown_name;
use crate::{Date, DateRange, Diagnostic, Dimension, Domain, JsonPath, find_country};

pub const MAX_LAYERS: usize = 32;
const MAX_LIST_ITEMS: usize = 200;

#[derive(Default)]
pub(crate) struct Validator {
    pub diagnostics: Vec<Diagnostic>,
    pub dimensions: Vec<Dimension>,
}

impl Validator {
    pub fn validate_root(root: &mut Value) -> Self {
        let mut validator = Self::default();
        crate::compatibility::fill_defaults(root);
        validator.validate_value(&JsonPath::default(), FieldType::Section(EXPERIMENT), root);
        validator
    }

    fn record_result(&mut self, path: &JsonPath, outcome: Result<(), String>) {
        self.diagnostics.extend(outcome.err().map(|message| path.to_diagnostic(message)));
    }

    fn validate_value(&mut self, path: &JsonPath, kind: FieldType, value: &mut Value) {
        match (kind, value) {
            (FieldType::Section(fields), Value::Object(object)) => {
                self.validate_object(path, fields, None, object)
            }
            (FieldType::OneOf(union_schema), Value::Object(object)) => {
                self.validate_variant(path, union_schema, object)
            }
            (FieldType::ListOf(union_schema), Value::Array(items)) if items.len() > MAX_LIST_ITEMS => {
                self.record_result(
                    path,
                    Err(format!("Use at most {MAX_LIST_ITEMS} {}s.", union_schema.noun)),
                );
            }
            (FieldType::ListOf(union_schema), Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.validate_value(&path.index(index), FieldType::OneOf(union_schema), item);
                }
            }
            (FieldType::ByColumn(kind), Value::Object(object)) => {
                object.iter_mut().for_each(|(name, item)| self.validate_value(&path.key(name), *kind, item));
            }
            (kind, value) => self.record_result(path, validate_leaf(kind, value)),
        }
    }

    fn validate_variant(
        &mut self,
        path: &JsonPath,
        union_schema: &UnionSchema,
        object: &mut Map<String, Value>,
    ) {
        let Some(name) = object.get(union_schema.tag).and_then(Value::as_str) else {
            return self.record_result(
                path,
                Err(format!(
                    "Specify the kind of {} with the key \"{}\".",
                    union_schema.noun, union_schema.tag
                )),
            );
        };
        match union_schema.find_variant(name) {
            Some(variant) => self.validate_object(path, variant.fields, Some(union_schema.tag), object),
            None => {
                let known = union_schema.variants.iter().map(|variant| variant.name);
                self.record_result(
                    &path.key(union_schema.tag),
                    Err(format_unknown_name(union_schema.noun, name, known)),
                );
            }
        }
    }

    fn validate_object(
        &mut self,
        path: &JsonPath,
        fields: &[Field],
        tag: Option<&str>,
        object: &mut Map<String, Value>,
    ) {
        object.retain(|_, value| !value.is_null());
        let keys = || fields.iter().map(|field| field.key).chain(tag);
        for unknown in object.keys().filter(|key| !keys().any(|known| known == *key)) {
            self.record_result(&path.key(unknown), Err(format_unknown_name("key", unknown, keys())));
        }
        for field in fields {
            let (path, applies) = (path.key(field.key), field.applies(object));
            if applies && let Some(default) = field.default_value() {
                object.entry(field.key).or_insert(default);
            }
            match (object.get_mut(field.key), field.only_when) {
                (Some(_), Some((key, value))) if !applies => {
                    self.record_result(
                        &path,
                        Err(format!("This applies only when \"{key}\" is \"{value}\".")),
                    );
                }
                (Some(value), _) => self.validate_field(&path, field, value),
                (None, _) if applies && field.default_policy == DefaultPolicy::Required => {
                    self.record_result(&path, Err("This setting is required.".into()));
                }
                (None, _) => {}
            }
        }
    }

    fn validate_field(&mut self, path: &JsonPath, field: &Field, value: &mut Value) {
        match (field.kind, value) {
            (kind, value) if field.tuning.is_some() && value.is_object() => {
                self.add_dimension(path, field.key.into(), field.label.into(), kind, value);
            }
            (_, Value::Array(layers))
                if (1..=MAX_LAYERS).contains(&layers.len())
                    && let Some(kind) = field.layer_type() =>
            {
                let depth = layers.len();
                for (index, layer) in layers.iter_mut().enumerate() {
                    if !layer.is_object() {
                        self.validate_value(&path.index(index), kind, layer);
                        continue;
                    }
                    let name = format!("{}_{}", field.key, index + 1);
                    let layer_suffix =
                        if depth > 1 { format!(", layer {}", index + 1) } else { String::new() };
                    self.add_dimension(
                        &path.index(index),
                        name,
                        field.label.to_owned() + &layer_suffix,
                        kind,
                        layer,
                    );
                }
            }
            (kind, value) => self.validate_value(path, kind, value),
        }
    }

    fn add_dimension(
        &mut self,
        path: &JsonPath,
        name: String,
        label: String,
        kind: FieldType,
        value: &mut Value,
    ) {
        let ends_at_features = value["range"][1] == Dimension::FEATURES;
        match parse_domain(kind, value) {
            Ok(domain) => {
                self.dimensions.push(Dimension { path: path.clone(), name, label, domain, ends_at_features });
            }
            Err(message) => self.record_result(path, Err(message)),
        }
    }
}

fn parse_domain(kind: FieldType, value: &mut Value) -> Result<Domain, String> {
    const KEYS: [&str; 3] = ["range", "scale", "values"];
    let keys: Vec<&String> = value.as_object().into_iter().flat_map(Map::keys).collect();
    if let Some(unknown) = keys.iter().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format_unknown_name("key", unknown, KEYS));
    }
    let log = match value.get("scale").map(Value::as_str) {
        None | Some(Some("linear")) => false,
        Some(Some("log")) => true,
        Some(_) => return Err("The scale must be \"linear\" or \"log\".".into()),
    };
    match (value.get("range").cloned(), value.get_mut("values"), kind) {
        (None, Some(values), _) => {
            validate_each(values, "List at least one value to try.", |item| validate_leaf(kind, item))?;
            Ok(Domain::Values(values.as_array().cloned().unwrap_or_default()))
        }
        (Some(mut range), None, FieldType::Number(limits) | FieldType::Layers(limits)) => {
            const SHAPE: &str = "A range must be two numbers, with the lower one first.";
            // Until the feature count is known, such a range ends at its lower bound.
            if limits.is_integer && range[1] == Dimension::FEATURES {
                range[1] = range[0].clone();
            }
            validate_each(&mut range, SHAPE, |end| validate_number(limits, end))?;
            let [low, high]: [f64; 2] = serde_json::from_value(range).map_err(|_| SHAPE)?;
            match (low <= high, log && low <= 0.0) {
                (false, _) => Err(SHAPE.into()),
                (_, true) => Err("A range on the log scale must start above zero.".into()),
                _ => Ok(Domain::Range { low, high, log, is_integer: limits.is_integer }),
            }
        }
        (Some(_), None, _) => {
            Err("This setting cannot be tuned over a range. List the \"values\" to try.".into())
        }
        _ => Err("To tune this, give either a \"range\" or a list of \"values\".".into()),
    }
}

/// Validates a value that is not tuned and has no nested fields.
pub(crate) fn validate_leaf(kind: FieldType, value: &mut Value) -> Result<(), String> {
    let require = |condition: bool, message: &str| if condition { Ok(()) } else { Err(message.to_owned()) };
    let validate_name = |item: &mut Value| require(item.is_string(), "This must be a name, in quotes.");
    match kind {
        FieldType::Text => require(value.is_string(), "This must be text, in quotes."),
        FieldType::Name(NameSource::Countries) if let Some(text) = value.as_str() => {
            find_country(text).map(drop)
        }
        FieldType::Name(_) => validate_name(value),
        FieldType::Flag => require(value.is_boolean(), "This must be true or false."),
        FieldType::Date => require(
            value.as_str().is_some_and(|text| Date::try_from(text.to_owned()).is_ok()),
            "This must be a date, written like 2024-01-31.",
        ),
        FieldType::Number(limits) => validate_number(limits, value),
        FieldType::Numbers(limits) | FieldType::Layers(limits) if !value.is_array() => {
            validate_number(limits, value)
        }
        FieldType::Layers(_) if value[MAX_LAYERS] != Value::Null => {
            Err(format!("Use at most {MAX_LAYERS} layers."))
        }
        FieldType::Numbers(limits) | FieldType::Layers(limits) => {
            validate_each(value, "This must be a list of one or more numbers.", |item| {
                validate_number(limits, item)
            })
        }
        FieldType::Size => require(
            value.as_f64().is_some_and(|size| size > 0.0 && (size < 1.0 || size.fract() == 0.0)),
            "This must be a whole number of rows, or a proportion between 0 and 1.",
        ),
        // Its values are validated against the tuned parameters, when the experiment is built.
        FieldType::Candidate if value.is_object() => Ok(()),
        FieldType::Candidate => validate_number(Limits { min: 1.0, max: 10_000.0, is_integer: true }, value),
        FieldType::Choice(choices) => validate_choice(choices, value),
        FieldType::Choices(choices) => {
            validate_each(value, "Choose at least one.", |item| validate_choice(choices, item))
        }
        FieldType::Names(_) if value.as_array().is_some_and(Vec::is_empty) => Ok(()),
        FieldType::Names(NameSource::DateRanges) => {
            validate_each(value, "This must be a list of dates.", |item| {
                item.as_str().ok_or("This must be a date, in quotes.")?.parse::<DateRange>().map(drop)
            })
        }
        FieldType::Names(_) => validate_each(value, "This must be a list of names.", validate_name),
        FieldType::Selection(_) if value == "all" => Ok(()),
        FieldType::Selection(_) => {
            validate_each(value, "This must be \"all\" or a list of one or more names.", validate_name)
        }
        FieldType::ListOf(union_schema) => {
            Err(format!("This must be a list of {}s, in square brackets.", union_schema.noun))
        }
        FieldType::Section(_) | FieldType::OneOf(_) | FieldType::ByColumn(_) => {
            Err("This must be an object, in curly brackets.".into())
        }
    }
}

fn validate_each(
    list: &mut Value,
    shape_message: &str,
    check: impl FnMut(&mut Value) -> Result<(), String>,
) -> Result<(), String> {
    list.as_array_mut().filter(|items| !items.is_empty()).ok_or(shape_message)?.iter_mut().try_for_each(check)
}

fn validate_choice(choices: &[Choice], value: &Value) -> Result<(), String> {
    let name = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let names = || choices.iter().map(|choice| choice.name);
    if names().any(|known| known == name) {
        Ok(())
    } else {
        Err(format_unknown_name("choice", &name, names()))
    }
}

fn validate_number(limits: Limits, value: &mut Value) -> Result<(), String> {
    let Limits { min, max, is_integer } = limits;
    let given = match value.as_f64() {
        Some(given) => given,
        None if value.is_object() => {
            return Err("This setting cannot be tuned. Enter a single number.".into());
        }
        None => {
            let range_error = value
                .as_str()
                .filter(|_| is_integer)
                .and_then(crate::parse_integer_range)
                .and_then(Result::err);
            let message = range_error.or_else(|| describe_ambiguous_number(value.as_str()?));
            return Err(message.unwrap_or_else(|| format!("This must be a number, not {value}.")));
        }
    };
    if is_integer && given.fract() != 0.0 {
        return Err(format!("This must be a whole number, not {given}."));
    }
    if given < min {
        return Err(format!("This must be at least {min}, not {given}."));
    }
    if given > max {
        return Err(format!("This must be at most {max}, not {value}."));
    }
    if is_integer {
        // Some programs write 4 as 4.0.
        *value = (given as i64).into();
    }
    Ok(())
}
