//! Predictions of new rows.

use holdout_protocol::explain::{FeatureValue, Predicted};
use holdout_spec::TargetInfo;
use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_table::{Column, Spreadsheet, SpreadsheetCell, Values};
use itertools::Itertools;

use super::format_datum;
use crate::numbers::{Format, MISSING_TEXT, format_percent};
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_LISTED_ROWS: usize = 500;
const MAX_LISTED_COLUMNS: usize = 60;
/// A spreadsheet shows a longer integer, which is usually an identifier, in scientific notation.
const MAX_WORKBOOK_INTEGER_DIGITS: usize = 11;

/// Yields each output column, with the texts of its cells if it is a column of the user's file.
fn iter_columns(predicted: &Predicted) -> impl Iterator<Item = (&Column, Option<&Column>)> + Clone {
    let given = predicted.given.columns.iter().enumerate();
    let given = given.map(|(index, column)| (column, predicted.cell_texts.columns.get(index)));
    predicted.predictions.columns.iter().map(|column| (column, None)).chain(given)
}

pub fn build_prediction_cards(model: &str, predicted: &Predicted) -> Vec<Card> {
    let row_count = predicted.given.row_count();
    let listed = 0..row_count.min(MAX_LISTED_ROWS);
    let column = |(position, (column, texts)): (usize, (&Column, Option<&Column>))| {
        if let Some(texts) = texts {
            let create_cell = |row: usize| Cell {
                value: column.as_numbers().map(|numbers| numbers[row]).filter(|number| !number.is_nan()),
                ..Cell::text(texts.format_cell(row).unwrap_or(MISSING_TEXT.into()))
            };
            let heading = Heading { label: column.name.clone(), is_numeric: column.as_numbers().is_some() };
            return (heading, listed.clone().map(create_cell).collect_vec());
        }
        let is_prediction = position < predicted.predictions.columns.len();
        let Values::Number(numbers) = &column.values else {
            let cell = |row| {
                Cell::text(format_datum(column.format_cell(row).map(FeatureValue::Text).as_ref()))
                    .with_emphasis(position == 0)
            };
            return (Heading::text(&column.name), listed.clone().map(cell).collect_vec());
        };
        let format = Format::from_values(numbers[listed.clone()].iter().copied(), 4);
        let format_value = |value: f64| match (is_prediction, position) {
            (true, 0) => format.format_value(value),
            (true, _) => format!("{value:.3}"),
            _ => format_datum(Some(&FeatureValue::Number(value))),
        };
        let cells = numbers[listed.clone()]
            .iter()
            .map(|&value| Cell::number(Some(value), format_value).with_emphasis(position == 0));
        (Heading::number(&column.name), cells.collect())
    };
    let data_table = DataTable::from_columns(
        iter_columns(predicted).take(MAX_LISTED_COLUMNS).enumerate().map(column).collect(),
    );
    let is_truncated = row_count > MAX_LISTED_ROWS || iter_columns(predicted).count() > MAX_LISTED_COLUMNS;
    let caption = format!(
        "The model was fitted on {}.{}",
        pluralize(predicted.training_rows, "row"),
        if is_truncated { " Only part of the table is shown. Download it to see the rest." } else { "" }
    );
    let title = format!(
        "{} predicts {} for {}",
        model,
        summarise_predictions(&predicted.predictions.columns[0]),
        pluralize(row_count, "row")
    );
    let notes =
        Card::new(CardId::Notes, "Notes on these rows", "", Content::Sentences(predicted.notes.clone()))
            .with_full_width();
    let notes = (!predicted.notes.is_empty()).then_some(notes);
    notes
        .into_iter()
        .chain([
            Card::new(CardId::NewPredictions, title, caption, Content::Table(data_table)).with_full_width()
        ])
        .collect()
}

/// Summarises `predictions` as class counts (`12 bad and 80 good`) or a range (`3.1 to 9.4`).
fn summarise_predictions(predictions: &Column) -> String {
    if let Some((classes, codes)) = predictions.as_text() {
        let counts = codes.iter().counts();
        return format_list(
            classes
                .iter()
                .zip(0..)
                .map(|(class, code)| format!("{} {class}", format_thousands(counts[&code]))),
        );
    }
    let bounds = predictions.as_numbers().unwrap_or_default().iter().copied().minmax().into_option();
    let (low, high) = bounds.unwrap_or((f64::NAN, f64::NAN));
    [low, high]
        .into_iter()
        .map(|end| Format::from_values([low, high], 4).format_value(end))
        .dedup()
        .join(" to ")
}

/// Describes the first row's prediction in a sentence.
pub fn describe_first_prediction(target: &TargetInfo, model: &str, predicted: &Predicted) -> String {
    let columns = &predicted.predictions.columns;
    let Some(classes) = &target.classes else {
        return format!("{model} predicts {} for {}", summarise_predictions(&columns[0]), target.label);
    };
    let probabilities = classes
        .names
        .iter()
        .zip(&columns[1..])
        .filter_map(|(class, column)| Some((class, column.as_numbers()?[0])));
    let probabilities = probabilities
        .sorted_by(|a, b| b.1.total_cmp(&a.1))
        .map(|(class, probability)| format!("{class} {}", format_percent(probability)));
    format!(
        "{model} predicts {}. The probabilities are {}",
        columns[0].format_cell(0).unwrap_or_default(),
        format_list(probabilities)
    )
}

/// Exports every row, with the prediction columns before the input columns.
pub fn build_spreadsheet(predicted: &Predicted) -> Spreadsheet {
    let headings =
        iter_columns(predicted).map(|(column, _)| SpreadsheetCell::Text(column.name.clone())).collect();
    let build_row = |row: usize| {
        let build_cell = |(column, texts): (&Column, Option<&Column>)| match texts {
            Some(texts) => {
                preserve_cell(texts.format_cell(row).unwrap_or_default(), convert_cell(column, row))
            }
            None => convert_cell(column, row),
        };
        iter_columns(predicted).map(build_cell).collect()
    };
    Spreadsheet {
        rows: [headings].into_iter().chain((0..predicted.given.row_count()).map(build_row)).collect(),
    }
}

fn convert_cell(column: &Column, row: usize) -> SpreadsheetCell {
    match &column.values {
        Values::Number(numbers) if numbers[row].is_finite() => SpreadsheetCell::Number(numbers[row]),
        Values::Date(dates) => dates[row].map_or(SpreadsheetCell::Text(String::new()), SpreadsheetCell::Date),
        _ => SpreadsheetCell::Text(column.format_cell(row).unwrap_or_default()),
    }
}

/// Returns the cell for the `text` of the user's file, which was read as `parsed`. A workbook gets a number only if
/// that loses no digit, sign or unit.
fn preserve_cell(text: String, parsed: SpreadsheetCell) -> SpreadsheetCell {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let consists_of = |symbols: &str| {
        unsigned.contains(|letter: char| letter.is_ascii_digit())
            && unsigned.chars().all(|letter| letter.is_ascii_digit() || symbols.contains(letter))
    };
    let is_float = text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_exact = (is_float || consists_of(".,' "))
        && !text.starts_with('+')
        && !matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..])
        && (unsigned.contains(['.', ',']) || unsigned.len() <= MAX_WORKBOOK_INTEGER_DIGITS);
    let typed = match parsed {
        SpreadsheetCell::Number(_) if is_exact => parsed,
        SpreadsheetCell::Date(_) if unsigned == text && !text.starts_with(['=', '@']) => parsed,
        // A signed number cannot be a harmful formula, so it needs no escape.
        _ if is_float || consists_of(".,' %$€£") => SpreadsheetCell::Text(text.clone()),
        _ => return SpreadsheetCell::Text(text),
    };
    SpreadsheetCell::Verbatim { text, typed: Box::new(typed) }
}
