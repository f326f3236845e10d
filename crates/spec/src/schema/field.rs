//! The types in which the schema is written.

use serde_json::{Map, Value};

/// One key of the experiment.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub kind: FieldType,
    pub default_policy: DefaultPolicy,
    /// The range or values that "tune" starts from, as JSON. Only fields that have it can be tuned.
    pub tuning: Option<&'static str>,
    /// Collapsed in forms.
    pub is_advanced: bool,
    /// It may also be a list, with a value for each layer of a network.
    pub is_per_layer: bool,
    /// The sibling field and the value that it must have for this field to apply.
    pub only_when: Option<(&'static str, &'static str)>,
}

/// What happens when a field is omitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultPolicy {
    Required,
    /// This value, as JSON.
    Default(&'static str),
    /// No default value. The text describes the behaviour.
    Optional(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum FieldType {
    Text,
    Flag,
    Date,
    Number(Limits),
    Numbers(Limits),
    /// A number, or a list with one number for each layer of a network.
    Layers(Limits),
    /// A row count, or a fraction of the rows if below 1.
    Size,
    /// A tuning candidate: its value for each tuned parameter by name, or its 1-based number.
    Candidate,
    Choice(&'static [Choice]),
    Choices(&'static [Choice]),
    Name(NameSource),
    Names(NameSource),
    /// `"all"`, or names and patterns.
    Selection(NameSource),
    /// A value for each of some of the file's columns.
    ByColumn(&'static FieldType),
    Section(&'static [Field]),
    OneOf(&'static UnionSchema),
    ListOf(&'static UnionSchema),
}

/// Where the names that a field may hold come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NameSource {
    FileColumns,
    /// The numeric columns, derived ones included.
    Series,
    /// The file's columns, derived ones included.
    Columns,
    /// The target's classes.
    Classes,
    Features,
    Models,
    /// The sheets of a workbook.
    Sheets,
    /// The tables in a zip.
    Files,
    /// The codes of the countries and regions whose public holidays are known.
    Countries,
    /// Any dates and ranges of dates.
    DateRanges,
    /// Any text.
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub min: f64,
    pub max: f64,
    pub is_integer: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub name: &'static str,
    pub label: &'static str,
}

/// A tagged union, such as the steps of a recipe. `tag` is the key that names the variant.
#[derive(Debug)]
pub struct UnionSchema {
    pub tag: &'static str,
    pub noun: &'static str,
    pub variants: &'static [VariantSchema],
}

#[derive(Clone, Copy, Debug)]
pub struct VariantSchema {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub fields: &'static [Field],
}

impl Field {
    pub(crate) const fn new(key: &'static str, label: &'static str, kind: FieldType) -> Self {
        Self {
            key,
            label,
            help: "",
            kind,
            default_policy: DefaultPolicy::Optional(""),
            tuning: None,
            is_advanced: false,
            is_per_layer: false,
            only_when: None,
        }
    }

    pub(crate) const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub(crate) const fn required(self) -> Self {
        Self { default_policy: DefaultPolicy::Required, ..self }
    }

    pub(crate) const fn default(self, json: &'static str) -> Self {
        Self { default_policy: DefaultPolicy::Default(json), ..self }
    }

    pub(crate) const fn optional(self, meaning: &'static str) -> Self {
        Self { default_policy: DefaultPolicy::Optional(meaning), ..self }
    }

    pub(crate) const fn tuning(self, json: &'static str) -> Self {
        Self { tuning: Some(json), ..self }
    }

    pub(crate) const fn advanced(self) -> Self {
        Self { is_advanced: true, ..self }
    }

    pub(crate) const fn per_layer(self) -> Self {
        Self { is_per_layer: true, ..self }
    }

    /// The type of one layer's value, if the field can have a value per layer.
    pub fn layer_type(&self) -> Option<FieldType> {
        match self.kind {
            FieldType::Layers(limits) => Some(FieldType::Number(limits)),
            kind => self.is_per_layer.then_some(kind),
        }
    }

    pub(crate) const fn only_when(self, key: &'static str, value: &'static str) -> Self {
        Self { only_when: Some((key, value)), ..self }
    }

    pub fn default_value(&self) -> Option<Value> {
        let DefaultPolicy::Default(json) = self.default_policy else { return None };
        serde_json::from_str(json).ok()
    }

    pub fn default_tuning(&self) -> Option<Value> {
        serde_json::from_str(self.tuning?).ok()
    }

    /// Whether the field applies, given its `siblings`.
    pub fn applies(&self, siblings: &Map<String, Value>) -> bool {
        self.only_when.is_none_or(|(key, value)| siblings.get(key).and_then(Value::as_str) == Some(value))
    }
}

impl FieldType {
    pub(crate) const fn integer(min: f64, max: f64) -> Self {
        Self::Number(Limits { min, max, is_integer: true })
    }

    pub(crate) const fn real(min: f64, max: f64) -> Self {
        Self::Number(Limits { min, max, is_integer: false })
    }

    /// The fields of `value`, which is an object of this type.
    pub fn get_fields(&self, value: &Value) -> &'static [Field] {
        match self {
            Self::Section(fields) => fields,
            Self::OneOf(union) | Self::ListOf(union) => {
                union.resolve_variant(value).map_or(&[], |variant| variant.fields)
            }
            _ => &[],
        }
    }
}

impl UnionSchema {
    pub fn find_variant(&self, name: &str) -> Option<&'static VariantSchema> {
        self.variants.iter().find(|variant| variant.name == name)
    }

    pub fn resolve_variant(&self, value: &Value) -> Option<&'static VariantSchema> {
        match (value.get(self.tag), self.variants) {
            (None, [time, ..]) if self.noun == "split" => Some(time),
            (tag, _) => self.find_variant(tag?.as_str()?),
        }
    }
}

pub(crate) const fn choice(name: &'static str, label: &'static str) -> Choice {
    Choice { name, label }
}

/// The label of the choice called `name`.
pub fn find_choice_label<'a>(choices: &[Choice], name: &'a str) -> &'a str {
    choices.iter().find(|choice| choice.name == name).map_or(name, |choice| choice.label)
}

pub(crate) const PERIODS: Limits = Limits { min: 1.0, max: 100_000.0, is_integer: true };
pub(crate) const SEASON: Limits = Limits { min: 1.0, max: 10_000.0, is_integer: true };
pub(crate) const ROWS: FieldType = FieldType::integer(1.0, 1e8);
pub(crate) const ANY_NUMBER: FieldType = FieldType::real(-1e15, 1e15);

pub(super) const fn inferred_field(key: &'static str, label: &'static str, kind: FieldType) -> Field {
    Field::new(key, label, kind).optional("automatic")
}
