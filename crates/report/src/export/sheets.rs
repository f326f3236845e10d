//! Tables for a spreadsheet.

use holdout_evaluation::create_class_predictions;
use holdout_spec::Results;
use holdout_table::{Frequency, Spreadsheet, SpreadsheetCell, escape_csv_formula};
use itertools::Itertools;

use crate::numbers::MISSING_TEXT;
use crate::{Cell, DataTable, ViewContext};

/// Converts a table to unrounded cells. Each bound of a range and the cell annotations get separate columns.
pub fn convert_table(data_table: &DataTable) -> Spreadsheet {
    let mut rows = vec![Vec::new(); data_table.rows.len() + 1];
    for (column, heading) in data_table.headings.iter().enumerate() {
        let cells = || data_table.rows.iter().map(|row| &row[column]);
        let mut add = |part: Option<&str>, convert: &dyn Fn(&Cell) -> SpreadsheetCell| {
            rows[0].push(SpreadsheetCell::Text([&*heading.label].into_iter().chain(part).join(", ")));
            rows[1..].iter_mut().zip(cells()).for_each(|(row, cell)| row.push(convert(cell)));
        };
        let empty = || SpreadsheetCell::Text(String::new());
        let parts = cells().map(|cell| &cell.parts[..]).find(|parts| !parts.is_empty()).unwrap_or_default();
        for (index, (name, _)) in parts.iter().enumerate() {
            add(Some(name), &|cell| {
                cell.parts.get(index).map_or_else(empty, |part| SpreadsheetCell::Number(part.1))
            });
        }
        if parts.is_empty() {
            add(None, &|cell| match (cell.timestamp, cell.value) {
                (Some(timestamp), _) => SpreadsheetCell::Date(timestamp),
                (_, Some(value)) if heading.is_numeric => SpreadsheetCell::Number(value),
                _ if cell.text == MISSING_TEXT => empty(),
                _ => SpreadsheetCell::Text(cell.text.clone()),
            });
        }
        if cells().any(|cell| !cell.annotation.is_empty()) {
            add(Some("note"), &|cell| SpreadsheetCell::Text(cell.annotation.clone()));
        }
    }
    Spreadsheet { rows }
}

/// Exports one row for each step of each forecast. With several forecasts, the first column names the series.
pub fn export_forecasts(all_results: &[&Results]) -> Spreadsheet {
    let is_numbered = all_results.iter().any(|results| results.target.frequency == Frequency::Numbered);
    let mut points = all_results.iter().flat_map(|results| &results.forecast);
    let has_means = points.any(|point| point.prediction.mean.is_some());
    let levels = all_results.first().map(|results| results.target.levels.list_levels()).unwrap_or_default();
    let quantile_names =
        levels.iter().flat_map(|level| &level.quantiles).map(|(name, _)| name.as_str()).collect_vec();
    let headings = ["column", if is_numbered { "row" } else { "date" }, "forecast"]
        .into_iter()
        .chain(quantile_names.iter().copied())
        .chain(has_means.then_some("mean"));
    let mut rows = vec![headings.map(|heading| SpreadsheetCell::Text(heading.into())).collect_vec()];
    for results in all_results {
        rows.extend(results.forecast.iter().map(|point| {
            let (time, prediction) = (point.time.0, &point.prediction);
            let time = if is_numbered {
                SpreadsheetCell::Number(time.0 as f64)
            } else {
                SpreadsheetCell::Date(time)
            };
            let quantiles =
                quantile_names.iter().map(|name| prediction.get_quantile(name).unwrap_or(f64::NAN));
            let numbers = [prediction.value]
                .into_iter()
                .chain(quantiles)
                .chain(has_means.then(|| prediction.get_mean()));
            let labels = [SpreadsheetCell::Text(results.target.label.clone()), time];
            labels.into_iter().chain(numbers.map(SpreadsheetCell::Number)).collect()
        }));
    }
    if let [results] = all_results {
        append_scenario_columns(&mut rows, results);
        rows.iter_mut().for_each(|row| drop(row.remove(0)));
    }
    Spreadsheet { rows }
}

/// If `results` are those of a scenario, appends the base forecast and the values of the changed regressors.
fn append_scenario_columns(rows: &mut [Vec<SpreadsheetCell>], results: &Results) {
    let Some(future) = &results.future_forecast else { return };
    let Some(base) = &future.base else { return };
    let regressors = future.diagnostics.iter().flat_map(|diagnostics| &diagnostics.regressors);
    let changed = regressors.filter(|regressor| base.columns.contains(&regressor.name));
    let changed = changed.map(|regressor| (regressor.name.as_str(), &regressor.future));
    for (name, values) in [("base_forecast", &base.values)].into_iter().chain(changed) {
        let cells = [SpreadsheetCell::Text(name.into())]
            .into_iter()
            .chain(values.iter().copied().map(SpreadsheetCell::Number));
        rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }
}

/// Exports every row that the focused model predicted, with the values of the columns `ids`.
pub fn export_predictions(context: &ViewContext, ids: &[&str]) -> Option<Spreadsheet> {
    use SpreadsheetCell::{Number, Text};
    let (partition, classes) = (context.get_predictions()?, context.results.target.classes.as_ref());
    let ids = ids.iter().filter_map(|name| context.table?.get_column(name)).collect_vec();
    let probability_names =
        classes.iter().flat_map(|classes| &classes.names).map(|name| format!("probability_{name}"));
    let names =
        ["row"].into_iter().chain(ids.iter().map(|column| &*column.name)).chain(["actual", "predicted"]);
    let threshold = context.resolve_threshold(partition.model);
    let scored = classes.map(|classes| {
        (&classes.names, create_class_predictions(classes, partition.actual, partition.predicted))
    });
    let row = |(index, &row): (usize, &usize)| {
        let mut cells = vec![Number(row as f64)];
        cells.extend(ids.iter().map(|column| Text(column.format_cell(row - 1).unwrap_or_default())));
        match &scored {
            None => cells.extend([partition.actual[index], partition.predicted[index]].map(Number)),
            Some((names, scored)) => {
                let both = [partition.actual[index] as usize, scored.predict_class(index, threshold)];
                cells.extend(both.map(|class| Text(names[class].clone())));
                cells.extend((0..names.len()).map(|class| Number(scored.get_probability(index, class))));
            }
        }
        cells
    };
    let headings = names.map(String::from).chain(probability_names).map(Text).collect();
    Some(Spreadsheet {
        rows: [headings].into_iter().chain(partition.rows.iter().enumerate().map(row)).collect(),
    })
}

/// Keeps a number of up to 14 significant digits, as the user's own values are. A longer one was computed, and is
/// rounded to 10.
fn round_for_csv(number: f64) -> f64 {
    let round =
        |digit_count: usize| format!("{number:.*e}", digit_count - 1).parse::<f64>().unwrap_or(number);
    if round(14) == number { number } else { round(10) }
}

/// Serialises `sheet` with `delimiter`: a comma for a CSV file, or a tab for pasting into a spreadsheet.
pub fn format_delimited(sheet: &Spreadsheet, delimiter: u8) -> String {
    let has_time_of_day = sheet.has_time_of_day();
    let text = |cell: &SpreadsheetCell| match cell {
        SpreadsheetCell::Text(text) => escape_csv_formula(text),
        SpreadsheetCell::Verbatim { text, .. } => text.clone(),
        SpreadsheetCell::Number(number) => round_for_csv(*number).to_string(),
        SpreadsheetCell::Date(date) if has_time_of_day => {
            date.to_civil().strftime("%Y-%m-%d %H:%M:%S").to_string()
        }
        SpreadsheetCell::Date(date) => date.to_string(),
    };
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    for row in &sheet.rows {
        writer
            .write_record(row.iter().map(text))
            .expect("the rows are equally long, and memory can be written to");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use holdout_table::Timestamp;

    use super::*;
    use crate::Heading;
    use crate::numbers::format_short;

    #[test]
    fn a_range_exports_both_bounds() {
        let ranges = vec![Cell::number(None, format_short), Cell::range(1.2345, 3.0, format_short)];
        let data_table = DataTable::from_columns(vec![(Heading::number("80%"), ranges)]);
        assert_eq!(format_delimited(&convert_table(&data_table), b';'), "80%, from;80%, to\n;\n1.2345;3\n");
    }

    #[test]
    fn csv_keeps_the_digits_of_data_and_drops_rounding_error() {
        assert_eq!([1_234_567_890.55, 0.1 + 0.2].map(round_for_csv), [1_234_567_890.55, 0.3]);
    }

    #[test]
    fn formulas_are_escaped_and_midnight_keeps_its_time_in_hourly_data() {
        let row = |name: &str, time| {
            vec![
                SpreadsheetCell::Text(name.into()),
                SpreadsheetCell::Date(Timestamp(time)),
                SpreadsheetCell::Number(-0.1 - 0.2),
            ]
        };
        let sheet = Spreadsheet { rows: vec![row("=1+1", 0), row("a, b", 3600)] };
        assert_eq!(
            format_delimited(&sheet, b','),
            "'=1+1,1970-01-01 00:00:00,-0.3\n\"a, b\",1970-01-01 01:00:00,-0.3\n"
        );
    }
}
