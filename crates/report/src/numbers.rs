//! Number formatting: three or four significant digits, with equal decimal places within a column.

use holdout_spec::Metric;
use holdout_table::CURRENCIES;
use holdout_table::text::group_digits;
use itertools::Itertools;
use serde_json::Value;

pub const MISSING_TEXT: &str = "–";

/// The powers of ten that are written as words, largest first.
const SCALES: [(i32, &str); 2] = [(12, " trillion"), (9, " billion")];
/// Numbers from this power of ten up are written in scientific notation.
const SCIENTIFIC_POWER: i32 = 15;
/// A number that would need more decimal places before a scale word is written in full.
const MAX_SCALED_DECIMALS: i32 = 3;

/// A number format shared by all values of a column.
#[derive(Clone, Copy)]
pub struct Format {
    /// The power of ten of a typical value.
    magnitude: i32,
    /// Negative if the last significant digit is left of the units.
    decimals: i32,
}

impl Format {
    /// Chooses the decimal places that give the median magnitude of `values` `digits` significant digits.
    pub fn from_values(values: impl IntoIterator<Item = f64>, digits: i32) -> Self {
        let mut sizes = values.into_iter().map(f64::abs).filter(|size| size.is_normal()).collect_vec();
        let middle = sizes.len().checked_sub(1).map(|last| last / 2);
        let median = middle.map(|middle| *sizes.select_nth_unstable_by(middle, f64::total_cmp).1);
        let magnitude = median.map_or(0, get_magnitude);
        Self { magnitude, decimals: digits - 1 - magnitude }
    }

    pub fn format_value(self, value: f64) -> String {
        if !value.is_finite() {
            return MISSING_TEXT.into();
        }
        let digits = self.format_size(value.abs());
        let is_negative = value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit));
        format!("{}{}", if is_negative { "−" } else { "" }, digits.replace('-', "−"))
    }

    fn format_size(self, size: f64) -> String {
        let magnitude = get_magnitude(size);
        if !(-6..SCIENTIFIC_POWER).contains(&self.magnitude) {
            return match (SCALES[1].0..SCIENTIFIC_POWER).contains(&magnitude) {
                true => format_short(size),
                false => format!("{size:.2e}"),
            };
        }
        if magnitude >= SCIENTIFIC_POWER {
            return format!("{size:.2e}");
        }
        // A value a little below the column's scale shares it: 0.95 billion beside 1.20 billion.
        let scale = SCALES.into_iter().find(|&(power, _)| {
            (magnitude >= power || (self.magnitude >= power && magnitude >= power - 2))
                && power + self.decimals <= MAX_SCALED_DECIMALS
        });
        let (power, word) = scale.unwrap_or((0, ""));
        let text = format!("{:.*}", (power + self.decimals).max(0) as usize, size / 10_f64.powi(power));
        let (integer, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
        format!("{}{fraction}{word}", group_digits(integer))
    }
}

/// The power of ten of the first digit of `size`, which is not negative.
fn get_magnitude(size: f64) -> i32 {
    size.log10().floor() as i32
}

/// Returns the text before and after the digits of a number with `unit`.
pub(crate) fn split_unit(unit: &str) -> (&str, String) {
    match unit {
        _ if unit.ends_with(CURRENCIES) && unit != "¢" => (unit, String::new()),
        _ if unit.starts_with(char::is_alphabetic) => ("", format!(" {unit}")),
        _ => ("", unit.into()),
    }
}

/// Writes the formatted `number` with the file's `unit`: `−£9.50`, `12%`, `3 kg`.
pub fn attach_unit(number: String, unit: Option<&str>) -> String {
    let Some((prefix, suffix)) = unit.filter(|_| number != MISSING_TEXT).map(split_unit) else {
        return number;
    };
    let (sign, size) = number.split_at(number.find(|letter: char| letter.is_ascii_digit()).unwrap_or(0));
    let has_one_decimal = size.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 1);
    let cents = if has_one_decimal && !prefix.is_empty() { "0" } else { "" };
    format!("{sign}{prefix}{size}{cents}{suffix}")
}

/// Formats a `difference` between two values of `unit`. That of two percentages is in percentage points.
pub fn format_difference(difference: f64, unit: Option<&str>) -> String {
    attach_unit(format_short(difference), unit.map(|unit| if unit == "%" { "points" } else { unit }))
}

/// Formats `value` with three significant digits and no trailing zeros.
pub fn format_short(value: f64) -> String {
    format_trimmed(value, 3)
}

/// Returns a formatter like [`format_short`], with more digits if `low` and `high` would be indistinguishable.
pub fn build_range_formatter(low: f64, high: f64) -> impl Fn(f64) -> String + Copy {
    let (precise_format, is_narrow) =
        (Format::from_values([high - low], 2), low < high && high - low < 0.1 * high.abs());
    move |value| if is_narrow { precise_format.format_value(value) } else { format_short(value) }
}

pub(crate) fn format_trimmed(value: f64, digits: i32) -> String {
    let text = Format::from_values([value], digits).format_value(value);
    let (number, word) = text.split_at(text.find(' ').unwrap_or(text.len()));
    if number.contains('.') && !number.contains('e') {
        format!("{}{word}", number.trim_end_matches('0').trim_end_matches('.'))
    } else {
        text
    }
}

pub fn format_percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

/// Returns the label of `metric` as it is written within a sentence: `RMSE`, `Brier score`, `log loss`.
pub fn format_metric_name(metric: Metric) -> String {
    let label = metric.label();
    let is_common_noun =
        metric != Metric::Brier && label.chars().skip(1).all(|letter| letter == ' ' || letter.is_lowercase());
    if is_common_noun { label.to_lowercase() } else { label }
}

/// Returns a formatter for a column of `values` of `metric`.
pub fn build_metric_formatter(
    metric: Metric,
    values: impl IntoIterator<Item = f64>,
) -> impl Fn(f64) -> String {
    let format = if !metric.is_error() {
        Format { magnitude: 0, decimals: 3 }
    } else {
        Format::from_values(values, 4)
    };
    move |value| match metric {
        Metric::DirectionalAccuracy => format_percent(value),
        Metric::Accuracy | Metric::Sensitivity | Metric::Specificity | Metric::Precision => {
            format!("{:.1}%", 100.0 * value)
        }
        Metric::Mape | Metric::Smape => format.format_value(value) + "%",
        _ => format.format_value(value),
    }
}

/// `0.032`, `< 0.001`
pub fn format_probability(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") }
}

/// `p = 0.032`, `p < 0.001`
pub fn format_p_value(p: f64) -> String {
    format!("p {}{}", if p < 0.001 { "" } else { "= " }, format_probability(p))
}

/// Formats a parameter's value or tuning range.
pub fn format_setting(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => format_short(number.as_f64().unwrap_or_default()),
        Value::String(text) => text.clone(),
        Value::Bool(flag) => if *flag { "on" } else { "off" }.into(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => items.iter().map(format_setting).join(", "),
        Value::Object(object) => match (value["range"].as_array(), value["values"].as_array()) {
            (Some(bounds), _) => {
                bounds.iter().map(format_setting).join(" to ")
                    + if value["scale"] == "log" { " (log)" } else { "" }
            }
            (_, Some(values)) => values.iter().map(format_setting).join(" or "),
            _ => object.iter().map(|(key, value)| format!("{key} {}", format_setting(value))).join(", "),
        },
        Value::Null => MISSING_TEXT.into(),
        Value::Number(number) => number.to_string(),
    }
}

pub fn format_duration(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("{:.0} s", seconds.max(1.0)),
        ..5400.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.0} hours", seconds / 3600.0),
    }
}

/// `under 1 s`, `about 3 min`
pub fn format_approximate_duration(seconds: f64) -> String {
    format!("{} {}", if seconds < 0.5 { "under" } else { "about" }, format_duration(seconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_shares_its_decimals() {
        let values = [0.25431, -0.0123, 1234.5, -0.00001];
        assert_eq!(
            values.map(|value| Format::from_values([0.25, 0.3], 4).format_value(value)),
            ["0.2543", "−0.0123", "1,234.5000", "0.0000"]
        );
    }

    #[test]
    fn billions_are_written_in_words_or_in_full() {
        assert_eq!(
            [5.72e9, -5e9, 1.234e11, 2.5e12, 3e15].map(format_short),
            ["5.72 billion", "−5 billion", "123 billion", "2.5 trillion", "3.00e15"]
        );
        assert_eq!(
            [9.5e8, 1.2e9, 40.0, 0.0].map(|value| Format::from_values([1.2e9], 3).format_value(value)),
            ["0.95 billion", "1.20 billion", "40", "0"]
        );
        assert_eq!(Format::from_values([2e6], 4).format_value(5.72e9), "5,720,000,000");
        assert_eq!(Format::from_values([2e-9], 4).format_value(5.72e9), "5.72 billion");
    }

    #[test]
    fn a_currency_precedes_the_digits_and_other_units_follow() {
        let cases = [("−9.5", "£"), ("+5.7 billion", "$"), ("12", "%"), ("3", "kg"), ("–", "€")];
        assert_eq!(
            cases.map(|(number, unit)| attach_unit(number.into(), Some(unit))),
            ["−£9.50", "+$5.7 billion", "12%", "3 kg", "–"]
        );
    }

    #[test]
    fn a_single_number_has_no_trailing_zeros() {
        assert_eq!(
            [0.0002, 120.0, 12345.6, 1.5e-9, 0.0, f64::NAN].map(format_short),
            ["0.0002", "120", "12,346", "1.50e−9", "0", "–"]
        );
    }
}
