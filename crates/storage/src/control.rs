//! The settings of an experiment that the readers of an embed or a lesson may change.

use holdout_spec::schema::{EXPERIMENT, Field, FieldType, Limits, TaskType, find_choice_label};
use holdout_spec::{Domain, ExperimentJson, JsonPath, round_float_noise};
use holdout_study::ExperimentPlan;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const ROW_COUNT_LIMITS: Limits = Limits { min: 1.0, max: 1e8, is_integer: true };

/// A slider over a range, or a menu of values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub path: JsonPath,
    pub domain: Domain,
}

impl Control {
    /// Whether the domain has more than one value.
    pub fn is_adjustable(&self) -> bool {
        match &self.domain {
            Domain::Range { low, high, .. } => low != high,
            Domain::Values(values) => values.len() > 1,
        }
    }
}

/// A number, a choice or a flag that is not tuned.
#[derive(Clone, Debug)]
pub struct ControlBinding {
    pub label: String,
    pub field: &'static Field,
    /// With the initial limits.
    pub control: Control,
}

impl PartialEq for ControlBinding {
    fn eq(&self, other: &Self) -> bool {
        (&self.label, &self.control) == (&other.label, &other.control)
    }
}

impl ControlBinding {
    /// The control's domain, extended to include `value`, which may be outside it when a reader loads another file.
    pub fn extend_domain(&self, value: &Value) -> Domain {
        match self.control.domain.clone() {
            Domain::Range { low, high, log, is_integer } => {
                let value = value.as_f64().unwrap_or(low);
                let (low, high) = (low.min(high).min(value), low.max(high).max(value));
                Domain::Range {
                    low,
                    high,
                    log: log && low > 0.0,
                    is_integer: is_integer && value.fract() == 0.0,
                }
            }
            Domain::Values(mut values) => {
                let is_same =
                    |entry: &Value| entry == value || (entry.is_number() && entry.as_f64() == value.as_f64());
                match values.iter_mut().find(|entry| is_same(entry)) {
                    Some(entry) => *entry = value.clone(),
                    None => values.push(value.clone()),
                }
                Domain::Values(values)
            }
        }
    }

    /// The values that the control offers: a menu's entries, or a slider's round numbers in ascending order.
    pub fn list_stops(&self, value: &Value) -> Vec<Value> {
        match self.extend_domain(value) {
            Domain::Values(values) => values,
            Domain::Range { low, high, log, is_integer } => {
                let round =
                    if log { list_log_stops(low, high) } else { list_linear_stops(low, high, is_integer) };
                let mut stops: Vec<f64> = round.into_iter().map(round_float_noise).collect();
                stops.retain(|stop| (low..high).contains(stop) && (!is_integer || stop.fract() == 0.0));
                stops.extend([low, high].into_iter().chain(value.as_f64()));
                stops.sort_by(f64::total_cmp);
                stops.dedup();
                stops
                    .into_iter()
                    .map(|stop| if is_integer { (stop as i64).into() } else { stop.into() })
                    .collect()
            }
        }
    }

    /// Returns the nearest value to `limit` that the field accepts, in the unit of the control's range.
    pub fn clamp_limit(&self, limit: f64) -> f64 {
        let Limits { min, max, is_integer } = match (self.field.kind, &self.control.domain) {
            (FieldType::Number(limits) | FieldType::Numbers(limits) | FieldType::Layers(limits), _) => limits,
            (FieldType::Size, Domain::Range { is_integer: false, .. }) => {
                Limits { min: 0.01, max: 0.99, is_integer: false }
            }
            (FieldType::Size, _) => ROW_COUNT_LIMITS,
            _ => return limit,
        };
        if is_integer { limit.round() } else { limit }.clamp(min, max)
    }

    pub fn format_value(&self, value: &Value) -> String {
        match (self.field.kind, value) {
            (FieldType::Choice(choices), Value::String(name)) => find_choice_label(choices, name).to_owned(),
            (_, Value::Bool(flag)) => if *flag { "On" } else { "Off" }.into(),
            (FieldType::Size, _) => match value.as_f64().filter(|&size| size < 1.0) {
                Some(fraction) => format!("{}%", round_float_noise(100.0 * fraction)),
                None => value.to_string(),
            },
            _ => value.to_string(),
        }
    }
}

fn list_log_stops(low: f64, high: f64) -> Vec<f64> {
    const DIGITS: [u8; 25] =
        [10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 25, 28, 30, 32, 35, 40, 45, 50, 55, 60, 64, 70, 80, 90];
    let powers = low.log10().floor() as i32..=high.log10() as i32;
    powers.flat_map(|power| DIGITS.map(|digits| f64::from(digits) * 10_f64.powi(power - 1))).collect()
}

/// At most 120 steps of 1, 2 or 5 times a power of ten. An integer range gets up to 1,000.
fn list_linear_stops(low: f64, high: f64, is_integer: bool) -> Vec<f64> {
    let max_steps = if is_integer { 1000 } else { 120 };
    let min_step = (high - low) / f64::from(max_steps);
    let unit = 10_f64.powf(min_step.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|factor| factor * unit)
        .into_iter()
        .find(|&step| step >= min_step)
        .unwrap_or(10.0 * unit);
    (0..=max_steps).map(|index| ((low / step).ceil() + f64::from(index)) * step).collect()
}

/// Every field that can be a control. `data` is excluded, so that no control can change the source.
fn list_bindings(document: &ExperimentJson) -> Vec<ControlBinding> {
    let mut found = Vec::new();
    let fields = EXPERIMENT.iter().filter(|field| !["version", "data"].contains(&field.key));
    collect_bindings(fields, &document.with_defaults().0, &JsonPath::default(), "", &mut found);
    found
}

/// The controls that an author can add: those that apply to the task type, and have more than one valid value.
///
/// `plan` tells whether the target has classes, once the data has been read.
pub fn list_available_controls(
    document: &ExperimentJson,
    plan: Option<&ExperimentPlan>,
) -> Vec<ControlBinding> {
    let task_type = plan.map_or(TaskType::from_json(&document.0), ExperimentPlan::get_task_type);
    let is_multiclass =
        plan.and_then(|plan| plan.metadata.classes.as_ref()).is_some_and(|classes| classes.names.len() > 2);
    let is_valid = |path: &JsonPath, value: &Value| {
        let mut changed = document.with_control_defaults();
        changed.set(path, Some(value.clone()));
        changed.validate().is_ok_and(|experiment| {
            task_type.has_classes.is_none_or(|has_classes| experiment.resolve_defaults(has_classes).is_ok())
        })
    };
    let mut found = list_bindings(document);
    found.retain_mut(|ControlBinding { control, .. }| {
        let path = control.path.to_string();
        let keys = path.split('[').next().unwrap_or_default();
        if !task_type.allows("key", keys) || (is_multiclass && keys == "threshold") {
            return false;
        }
        // A choice that requires further fields, which a reader cannot set, is not offered.
        if let Domain::Values(values) = &mut control.domain {
            values.retain(|value| is_valid(&control.path, value));
        }
        control.is_adjustable()
    });
    found
}

/// Binds `controls` to their schema fields. A control is dropped unless its path is a controllable field of
/// `document` and its domain is valid, because links are untrusted.
pub fn bind_controls(document: &ExperimentJson, controls: &[Control]) -> Vec<ControlBinding> {
    let available = list_bindings(document);
    let is_valid = |control: &&Control| match control.domain {
        Domain::Range { low, high, log, .. } => (high - low).is_finite() && (!log || low.min(high) > 0.0),
        Domain::Values(ref values) => !values.is_empty(),
    };
    let bind = |control: &Control| {
        let binding = available.iter().find(|binding| binding.control.path == control.path)?;
        Some(ControlBinding { control: control.clone(), ..binding.clone() })
    };
    controls.iter().filter(is_valid).filter_map(bind).collect()
}

fn collect_bindings(
    fields: impl Iterator<Item = &'static Field>,
    object: &Value,
    path: &JsonPath,
    owner: &str,
    found: &mut Vec<ControlBinding>,
) {
    for field in fields {
        let (value, path) = (&object[field.key], path.key(field.key));
        let label = if owner.is_empty() {
            field.label.to_owned()
        } else {
            format!("{owner}: {}", field.label.to_lowercase())
        };
        match (field.kind, value) {
            (FieldType::Section(_) | FieldType::OneOf(_), _) => {
                let owner = if owner.is_empty() { field.label } else { owner };
                collect_bindings(field.kind.get_fields(value).iter(), value, &path, owner, found);
            }
            (FieldType::ListOf(union_schema), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    let Some(variant) = union_schema.resolve_variant(item) else { continue };
                    let has_duplicate =
                        items.iter().filter(|other| other[union_schema.tag] == variant.name).count() > 1;
                    let unnamed = if has_duplicate {
                        format!("{} ({} {})", variant.label, union_schema.noun, index + 1)
                    } else {
                        variant.label.into()
                    };
                    let name = format!("{owner} {}", item["name"].as_str().unwrap_or(&unnamed));
                    collect_bindings(
                        variant.fields.iter(),
                        item,
                        &path.index(index),
                        name.trim_start(),
                        found,
                    );
                }
            }
            (FieldType::Layers(_) | FieldType::Numbers(_) | FieldType::Choice(_), Value::Array(layers))
                if layers.len() == 1 || field.tuning.is_some() =>
            {
                found.extend(layers.iter().enumerate().filter_map(|(index, layer)| {
                    let label = if layers.len() > 1 {
                        format!("{label}, layer {}", index + 1)
                    } else {
                        label.clone()
                    };
                    Some(ControlBinding {
                        label,
                        field,
                        control: Control { path: path.index(index), domain: default_domain(field, layer)? },
                    })
                }))
            }
            _ => found.extend(default_domain(field, value).map(|domain| ControlBinding {
                label,
                field,
                control: Control { path, domain },
            })),
        }
    }
}

fn default_domain(field: &Field, value: &Value) -> Option<Domain> {
    match field.kind {
        FieldType::Flag if value.is_boolean() => Some(Domain::Values(vec![true.into(), false.into()])),
        FieldType::Choice(choices) if value.is_string() => {
            Some(Domain::Values(choices.iter().map(|choice| choice.name.into()).collect()))
        }
        FieldType::Number(limits) | FieldType::Numbers(limits) | FieldType::Layers(limits) => {
            Some(build_range_around(value.as_f64()?, limits))
        }
        FieldType::Size if value.as_f64()? < 1.0 => {
            Some(build_range_around(value.as_f64()?, Limits { min: 0.05, max: 0.5, is_integer: false }))
        }
        FieldType::Size => Some(build_range_around(value.as_f64()?, ROW_COUNT_LIMITS)),
        _ => None,
    }
}

fn build_range_around(value: f64, Limits { min, max, is_integer }: Limits) -> Domain {
    let (low, high, log) = match value {
        _ if is_integer && value <= 12.0 => (1.0, 12.0, false),
        _ if is_integer => ((value / 4.0).round(), (value * 1.5).round(), false),
        _ if max - min <= 1.0 => (min.min(value), max.max(value), false),
        _ if value > 0.0 => (value / 100.0, value * 100.0, true),
        _ => (value, value + 1.0, false),
    };
    Domain::Range { low: low.max(min.min(value)), high: high.min(max.max(value)), log, is_integer }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_slider_stops_at_round_numbers_and_at_its_current_value() {
        let stops = |low, high, log, is_integer, value| {
            let control =
                Control { path: JsonPath::default(), domain: Domain::Range { low, high, log, is_integer } };
            ControlBinding { label: String::new(), field: &EXPERIMENT[0], control }.list_stops(&value)
        };
        let neighbours = stops(1.0, 300.0, true, true, json!(17));
        assert_eq!(neighbours[..3], [1, 2, 3]);
        assert!([17, 100, 300].iter().all(|stop| neighbours.contains(&json!(stop))));
        let thresholds = stops(0.05, 0.95, false, false, json!(0.5));
        assert_eq!(thresholds, (5..=95).map(|percent| f64::from(percent) / 100.0).collect::<Vec<_>>());
        assert_eq!(stops(2.0, 20.0, false, true, json!(5)), (2..=20).collect::<Vec<_>>());
        assert_eq!(stops(3.0, 3.0, false, true, json!(3)), [3]);
    }

    #[test]
    fn a_size_is_formatted_as_a_percentage_or_a_row_count() {
        let document = ExperimentJson(json!({"split": {"kind": "random", "test": 0.25}}));
        let control =
            Control { path: JsonPath::from_dotted("split.test"), domain: Domain::Values(vec![json!(0.25)]) };
        let bindings = bind_controls(&document, &[control]);
        assert_eq!([json!(0.07), json!(60)].map(|value| bindings[0].format_value(&value)), ["7%", "60"]);
    }
}
