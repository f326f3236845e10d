//! Compact summaries of JSON output, and their comparison with a numeric tolerance.

use std::collections::BTreeSet;

use insta::{Comparator, Snapshot};
use itertools::Itertools;
use serde_json::Value;

const TOLERANCE: f64 = 1e-7;
/// Networks train in `f32` with matrix kernels that depend on the CPU, and training amplifies the rounding differences.
const NETWORK_TOLERANCE: f64 = 0.02;
/// Starts a line whose numbers depend on a network.
pub const NETWORK_MARKER: &str = "~";
/// A value with more numbers than this is replaced by a digest.
const MAX_LISTED_NUMBERS: usize = 12;
const MAX_LISTED_LENGTH: usize = 250;

/// `value` itself if it is short, else the count and a checksum of its numbers and a hash of its key paths.
pub fn summarize_value(value: &Value) -> String {
    let (mut numbers, mut key_paths) = (Vec::new(), BTreeSet::new());
    collect_leaves(value, "", &mut numbers, &mut key_paths);
    let text = format_value(value);
    if numbers.len() <= MAX_LISTED_NUMBERS && text.len() <= MAX_LISTED_LENGTH {
        return text;
    }
    // `asinh` keeps large values from hiding small ones. The weights make the sum depend on the order.
    let weigh = |(index, number): (usize, &f64)| (1.0 + (index as f64).sin() / 2.0) * number.asinh();
    let checksum: f64 = numbers.iter().enumerate().map(weigh).sum();
    let key_hash = xxhash_rust::xxh3::xxh3_64(key_paths.iter().join(" ").as_bytes()) as u32;
    let keys = if key_paths.is_empty() { String::new() } else { format!(", keys #{key_hash:08x}") };
    format!("({} numbers, checksum {}{keys})", numbers.len(), format_float(checksum))
}

fn collect_leaves(value: &Value, path: &str, numbers: &mut Vec<f64>, key_paths: &mut BTreeSet<String>) {
    match value {
        Value::Number(number) => numbers.extend(number.as_f64()),
        Value::Array(items) => items.iter().for_each(|item| collect_leaves(item, path, numbers, key_paths)),
        Value::Object(object) => {
            for (key, child) in object {
                let child_path = format!("{path}.{key}");
                collect_leaves(child, &child_path, numbers, key_paths);
                key_paths.insert(child_path);
            }
        }
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}

fn format_value(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => format_float(number.as_f64().unwrap()),
        Value::Array(items) => format!("[{}]", items.iter().map(format_value).join(", ")),
        Value::Object(object) => {
            format!(
                "{{{}}}",
                object.iter().map(|(key, child)| format!("{key}: {}", format_value(child))).join(", ")
            )
        }
        _ => value.to_string(),
    }
}

/// Nine significant digits, always with a decimal point or an exponent.
fn format_float(value: f64) -> String {
    format!("{:?}", format!("{value:.8e}").parse::<f64>().unwrap())
}

/// Compares snapshots word by word: floats within a relative tolerance, and everything else exactly.
pub struct ToleranceComparator;

impl Comparator for ToleranceComparator {
    fn matches(&self, reference: &Snapshot, test: &Snapshot) -> bool {
        let [expected, actual] = [reference, test].map(|snapshot| snapshot.as_text().unwrap().to_string());
        expected.lines().count() == actual.lines().count()
            && expected.lines().zip(actual.lines()).all(|(expected, actual)| is_same_line(expected, actual))
    }

    fn dyn_clone(&self) -> Box<dyn Comparator> {
        Box::new(Self)
    }
}

fn is_same_line(expected: &str, actual: &str) -> bool {
    let tolerance = if expected.starts_with(NETWORK_MARKER) { NETWORK_TOLERANCE } else { TOLERANCE };
    let is_same_word =
        |(expected, actual): (&&str, &&str)| match (expected.parse::<f64>(), actual.parse::<f64>()) {
            (Ok(expected_number), Ok(actual_number)) if expected.contains(['.', 'e']) => {
                (expected_number - actual_number).abs() <= tolerance * expected_number.abs().max(1e-3)
            }
            _ => expected == actual,
        };
    let [expected, actual] =
        [expected, actual].map(|line| line.split([' ', ',', '[', ']', '{', '}', '(', ')']).collect_vec());
    expected.len() == actual.len() && expected.iter().zip(&actual).all(is_same_word)
}

#[test]
fn only_rounding_differences_are_tolerated() {
    assert!(is_same_line("test: {rmse: 1.23456789}", "test: {rmse: 1.2345679}"));
    assert!(!is_same_line("test: {rmse: 1.23456789}", "test: {rmse: 1.23457}"));
    assert!(!is_same_line("test: {rmse: 1.5}", "test: {mae: 1.5}"));
    assert!(is_same_line("~ test: {rmse: 1.5}", "~ test: {rmse: 1.51}"));
    assert!(!is_same_line("~ (1000 numbers", "~ (1001 numbers"));
}
