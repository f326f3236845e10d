//! Extracts a figure's data as a table, for screen readers and spreadsheets.

use itertools::{Itertools, izip};
use serde_json::Value;

use crate::labels::unescape_label;
use crate::numbers::Format;
use crate::{Cell, DataTable, Figure, Heading};

impl Figure {
    /// Builds a table with one row per point. Omits decorative traces (reference lines and bands) unless there are
    /// no others.
    pub fn to_table(&self) -> DataTable {
        let figure: Value = serde_json::from_str(&self.json).unwrap_or_default();
        let traces = get_items(&figure["data"]).iter();
        let (data_traces, decoration): (Vec<_>, Vec<_>) = traces.partition(|trace| !is_decoration(trace));
        let traces = if data_traces.is_empty() { decoration } else { data_traces };
        let all = traces.into_iter().flat_map(|trace| {
            extract_points(trace)
                .into_iter()
                .map(|[x, y, z]| [trace.get("meta").unwrap_or(&trace["name"]).clone(), x, y, z])
        });
        let all = all.collect_vec();
        let axes = [&Value::Null, &figure["layout"]["xaxis"], &figure["layout"]["yaxis"], &Value::Null];
        let column = |(index, axis, fallback): (usize, &Value, &str)| {
            let values = all.iter().map(|point| resolve_tick_label(axis, &point[index])).collect_vec();
            let is_informative = if index == 0 {
                !values.iter().all_equal()
            } else {
                values.iter().any(|value| !value.is_null())
            };
            is_informative.then(|| build_column(axis, fallback, &values))
        };
        DataTable::from_columns(
            izip!(0.., axes, ["Series", "Across", "Item", "Value"]).filter_map(column).collect(),
        )
    }

    /// Describes the minimum and maximum in a sentence. Returns `None` for a diagram, whose coordinates are not
    /// data.
    pub fn describe_range(&self) -> Option<String> {
        let figure: Value = serde_json::from_str(&self.json).ok()?;
        get_items(&figure["data"]).iter().find(|trace| !is_decoration(trace))?;
        let DataTable { headings, rows } = self.to_table();
        let column = headings.iter().rposition(|heading| heading.is_numeric)?;
        let order = |a: &&Vec<Cell>, b: &&Vec<Cell>| a[column].value.partial_cmp(&b[column].value);
        let known = rows.iter().filter(|row| row[column].value.is_some());
        let (low, high) =
            known.minmax_by(|a, b| order(a, b).unwrap_or(std::cmp::Ordering::Equal)).into_option()?;
        let [low, high] = [low, high].map(|row| {
            let others = row
                .iter()
                .zip(&headings)
                .enumerate()
                .filter(|(index, pair)| *index != column && !pair.0.text.is_empty());
            let mut coordinates = others.map(|(_, (cell, heading))| match heading.is_numeric {
                true => format!("{} {}", heading.label, cell.text),
                false => cell.text.clone(),
            });
            format!("{} ({})", row[column].text, coordinates.join(", "))
        });
        Some(format!("{} runs from {low} to {high}.", headings[column].label))
    }
}

fn is_decoration(trace: &Value) -> bool {
    trace["hoverinfo"] == "skip" && trace["type"] == "scatter"
}

fn get_items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn extract_points(trace: &Value) -> Vec<[Value; 3]> {
    let get_coordinate = |key: &str, index: usize| {
        if trace[key].is_array() { trace[key][index].clone() } else { (index + 1).into() }
    };
    match get_items(&trace["z"]) {
        [] => {
            let count = get_items(&trace["x"]).len().max(get_items(&trace["y"]).len());
            let all =
                (0..count).map(|index| [get_coordinate("x", index), get_coordinate("y", index), Value::Null]);
            all.filter(|[x, y, _]| !x.is_null() && !y.is_null()).collect()
        }
        rows if rows[0].is_array() => {
            let row = |(y, row)| {
                get_items(row)
                    .iter()
                    .enumerate()
                    .map(move |(x, z)| [get_coordinate("x", x), get_coordinate("y", y), z.clone()])
            };
            rows.iter().enumerate().flat_map(row).collect()
        }
        flat => flat
            .iter()
            .enumerate()
            .map(|(index, z)| [get_coordinate("x", index), get_coordinate("y", index), z.clone()])
            .collect(),
    }
}

/// Returns the label of the tick nearest to `value` on a categorical `axis`, otherwise `value`.
fn resolve_tick_label<'a>(axis: &'a Value, value: &'a Value) -> &'a Value {
    let positions = get_items(&axis["tickvals"]).iter().filter_map(Value::as_f64).collect_vec();
    let is_categorical = positions.iter().tuple_windows().all(|(a, b)| (a - b).abs() == 1.0);
    let tick_index =
        value.as_f64().and_then(|value| positions.iter().position(|position| (position - value).abs() < 0.5));
    tick_index.filter(|_| is_categorical).and_then(|index| axis["ticktext"].get(index)).unwrap_or(value)
}

fn build_column(axis: &Value, fallback: &str, values: &[&Value]) -> (Heading, Vec<Cell>) {
    let is_numeric = values.iter().all(|value| value.is_number() || value.is_null());
    let fallback = match fallback {
        _ if axis["type"] == "date" => "Date",
        "Across" | "Item" if is_numeric => "Value",
        "Across" => "Item",
        other => other,
    };
    let label = unescape_label(axis["title"]["text"].as_str().unwrap_or(fallback));
    let format = Format::from_values(values.iter().filter_map(|value| value.as_f64()), 4);
    let are_integers = values
        .iter()
        .filter_map(|value| value.as_f64())
        .all(|number| number.fract() == 0.0 && number.abs() < 1e4);
    let cell = |value: &&Value| match value.as_str() {
        Some(text) => Cell::text(unescape_label(text)),
        None => Cell::number(value.as_f64(), |number| {
            if are_integers { number.to_string() } else { format.format_value(number) }
        }),
    };
    (Heading { label, is_numeric }, values.iter().map(cell).collect())
}

#[cfg(test)]
mod tests {
    use crate::Theme;
    use crate::figure::FigureBuilder;
    use crate::traces::Stroke;

    fn collect_cell_texts(figure: &crate::Figure) -> Vec<Vec<String>> {
        let data_table = figure.to_table();
        let headings = data_table.headings.into_iter().map(|heading| heading.label).collect();
        [headings]
            .into_iter()
            .chain(data_table.rows.into_iter().map(|row| row.into_iter().map(|cell| cell.text).collect()))
            .collect()
    }

    #[test]
    fn lines_are_listed_by_name_without_reference_lines() {
        let mut builder = FigureBuilder::new(Theme::LIGHT, "Epoch", "Loss");
        builder.add_line("a & <b>", |index| index + 1, &[4.0, 2.0], Stroke::solid("#000", 1.0));
        builder.add_line("c", |index| index + 1, &[3.0], Stroke::solid("#000", 1.0));
        builder.add_reference_line((0.0, 0.0), (9.0, 9.0), "#000");
        let expected =
            [["Series", "Epoch", "Loss"], ["a & <b>", "1", "4"], ["a & <b>", "2", "2"], ["c", "1", "3"]];
        let figure = builder.build();
        assert_eq!(collect_cell_texts(&figure), expected);
        assert_eq!(
            figure.describe_range().unwrap(),
            "Loss runs from 2 (a & <b>, Epoch 2) to 4 (a & <b>, Epoch 1)."
        );
    }

    #[test]
    fn bars_are_listed_by_their_labels() {
        let mut builder = FigureBuilder::new(Theme::LIGHT, "Gain", "");
        builder.add_bars(&[("rain", 7.0, "#000", String::new()), ("wind", 2.0, "#000", String::new())]);
        let figure = builder.build();
        assert_eq!(collect_cell_texts(&figure), [["Gain", "Item"], ["7", "rain"], ["2", "wind"]]);
        assert_eq!(figure.describe_range().unwrap(), "Gain runs from 2 (wind) to 7 (rain).");
    }
}
