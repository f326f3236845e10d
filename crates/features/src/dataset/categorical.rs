//! Columns as categories: the classes of a target, and the columns that splits group or stratify by.

use foldhash::HashMap;
use holdout_dataset::CategoricalColumn;
use holdout_spec::text::{format_thousands, format_unknown_name};
use holdout_spec::{Classes, Diagnostic, JsonPath, Target, TargetKind};
use holdout_stats::{compute_quantile, for_each_row, to_sorted};
use holdout_table::names::{NameWords, parse_flag};
use holdout_table::{Column, ColumnKind, DAY, MISSING_CODE, Values};
use itertools::Itertools;

/// Numbers, and dates in days. A category gives its codes. NaN is missing.
pub fn convert_to_numbers(column: &Column) -> Vec<f64> {
    match &column.values {
        Values::Number(numbers) | Values::Boolean(numbers) => numbers.clone(),
        Values::Date(dates) => {
            dates.iter().map(|cell| cell.map_or(f64::NAN, |date| date.0 as f64 / DAY as f64)).collect()
        }
        Values::Text { codes, .. } => {
            codes.iter().map(|&code| if code == MISSING_CODE { f64::NAN } else { code.into() }).collect()
        }
    }
}

/// One label for each value, in sorted order.
pub fn encode_categories(column: &Column) -> CategoricalColumn {
    if let Some((levels, codes)) = column.as_text() {
        return CategoricalColumn { names: levels.to_vec(), codes: codes.to_vec() };
    }
    let (values, mut first_rows) = (convert_to_numbers(column), HashMap::default());
    for_each_row(values.len(), |row| {
        if !values[row].is_nan() {
            first_rows.entry((values[row] + 0.0).to_bits()).or_insert(row);
        }
    });
    let first_rows =
        first_rows.into_values().sorted_by(|&a, &b| values[a].total_cmp(&values[b])).collect_vec();
    let distinct = first_rows.iter().map(|&row| values[row]).collect_vec();
    CategoricalColumn {
        names: first_rows.iter().filter_map(|&row| column.format_cell(row)).collect(),
        codes: assign_bins(&values, &distinct),
    }
}

/// For each value, the number of `breaks` below it.
fn assign_bins(values: &[f64], breaks: &[f64]) -> Vec<u32> {
    values
        .iter()
        .map(|value| {
            if value.is_nan() {
                MISSING_CODE
            } else {
                breaks.partition_point(|boundary| boundary < value) as u32
            }
        })
        .collect()
}

/// Numbers with more than a few values are cut at their quartiles.
pub fn encode_strata(column: &Column) -> CategoricalColumn {
    let values = convert_to_numbers(column);
    let sorted_values = if column.kind() == ColumnKind::Text { Vec::new() } else { to_sorted(&values) };
    if sorted_values.iter().dedup().nth(5).is_none() {
        return encode_categories(column);
    }
    let breaks = [0.25, 0.5, 0.75]
        .map(|probability| compute_quantile(&sorted_values, probability).unwrap_or_default());
    CategoricalColumn {
        names: (1..=4).map(|number| format!("quartile {number}")).collect(),
        codes: assign_bins(&values, &breaks),
    }
}

/// The index of the class with an affirmative name, else of the one that is not the other's negation, else 0.
fn find_positive_class(names: &[String]) -> usize {
    const POSITIVE_WORDS: [&str; 18] = [
        "1",
        "+",
        "up",
        "positive",
        "pos",
        "positiv",
        "positif",
        "positivo",
        "present",
        "detected",
        "pass",
        "passed",
        "success",
        "case",
        "malignant",
        "churned",
        "fraud",
        "spam",
    ];
    const NEGATIONS: [&str; 7] = ["no", "not", "non", "never", "did", "nicht", "kein"];
    let is_positive = |name: &String| {
        parse_flag(name) == Some(true) || POSITIVE_WORDS.contains(&name.to_lowercase().as_str())
    };
    let is_negative = |name: &String| {
        let words = NameWords::new(name);
        parse_flag(name) == Some(false)
            || words
                .as_slice()
                .first()
                .is_some_and(|word| NEGATIONS.contains(&word.as_str()) || word == "negative")
    };
    names.iter().position(is_positive).unwrap_or(usize::from(
        matches!(names, [first, second] if is_negative(first) && !is_negative(second)),
    ))
}

/// The target's values, which are all present, and its classes if it has any.
pub fn encode_target(column: &Column, target: &Target) -> Result<(Vec<f64>, Option<Classes>), Diagnostic> {
    let (name, path) = (&target.column, JsonPath::from_dotted("target.column"));
    let CategoricalColumn { names, codes } = match (column.as_numbers(), target.r#as) {
        (Some(values), Some(TargetKind::Sign)) => CategoricalColumn {
            names: vec!["down".into(), "up".into()],
            codes: values.iter().map(|&value| u32::from(value > 0.0)).collect(),
        },
        (None, Some(TargetKind::Sign | TargetKind::Number)) => {
            return Err(
                JsonPath::from_dotted("target.as").to_diagnostic(format!("\"{name}\" is not numeric."))
            );
        }
        (None, None) if column.kind() == ColumnKind::Date => {
            return Err(path.to_diagnostic(format!(
                "\"{name}\" contains dates. Choose a numeric or categorical column."
            )));
        }
        (Some(values), kind @ (None | Some(TargetKind::Number)))
            if kind.is_some() || !column.is_categorical() =>
        {
            return Ok((values.to_vec(), None));
        }
        _ => encode_categories(column),
    };
    match names.len() {
        ..2 => {
            return Err(path.to_diagnostic(format!(
                "\"{name}\" has the same value in every row, so there is nothing to predict."
            )));
        }
        class_count if class_count > Classes::MAX_COUNT => {
            let class_count = format_thousands(class_count);
            return Err(path.to_diagnostic(format!(
                "\"{name}\" has {class_count} distinct values, but the limit is {} classes.",
                Classes::MAX_COUNT
            )));
        }
        _ => {}
    }
    let event = match &target.event {
        None => find_positive_class(&names),
        Some(event) => names.iter().position(|class_name| class_name == event).ok_or_else(|| {
            JsonPath::from_dotted("target.event").to_diagnostic(format_unknown_name(
                "class",
                event,
                names.iter().map(String::as_str),
            ))
        })?,
    };
    Ok((codes.into_iter().map(f64::from).collect(), Some(Classes { names, event })))
}
