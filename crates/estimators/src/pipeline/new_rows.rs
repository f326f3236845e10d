//! Reads a second file, or a typed row, into the columns and the types of the training file.

use holdout_protocol::explain::Input;
use holdout_spec::Diagnostic;
use holdout_spec::text::{find_nearest_name, format_list, format_unknown_name};
use holdout_table::{
    Column, ColumnKind, DateOrder, Decimal, ParsedTable, ReadOptions, Shape, Spellings, Table, Values,
    read_cell_texts,
};
use itertools::Itertools;

/// Finds the column named `input`, or else the only one whose name differs in case.
pub fn find_input_column<'a>(table: &'a Table, input: &str) -> Option<&'a Column> {
    let is_alike = |column: &&Column| column.name.to_lowercase() == input.to_lowercase();
    table.get_column(input).or_else(|| table.columns.iter().filter(is_alike).exactly_one().ok())
}

fn read_file(bytes: &[u8], options: &ReadOptions) -> Result<ParsedTable, Diagnostic> {
    holdout_table::read_table(bytes, options, &mut |_| {})
        .map_err(|error| Diagnostic::from_message(error.message))
}

/// Returns the parsed file, and the text of its cells. `training` holds the read options of the training file.
pub fn read_new_file(
    bytes: &[u8],
    inputs: &[Input],
    training: &ReadOptions,
) -> Result<(ParsedTable, Table), Diagnostic> {
    let (options, first) = find_layout(bytes, inputs, training)?;
    let parsed = parse_inputs(bytes, inputs, training, options.clone(), first)?;
    let cell_texts = read_cell_texts(bytes, &options).ok().filter(|texts| {
        let names = texts.columns.iter().map(|column| &column.name);
        texts.row_count() == parsed.table.row_count()
            && names.eq(parsed.table.columns.iter().map(|column| &column.name))
    });
    Ok((parsed, cell_texts.unwrap_or_default()))
}

/// Reads the file again with the types of `inputs`. `first` is what `options` gave.
fn parse_inputs(
    bytes: &[u8],
    inputs: &[Input],
    training: &ReadOptions,
    mut options: ReadOptions,
    first: ParsedTable,
) -> Result<ParsedTable, Diagnostic> {
    // Other columns are copied to the output, so they are read as text where parsing could fail or be ambiguous.
    for column in &first.table.columns {
        if column.kind() == ColumnKind::Date
            || first.parse_failures.iter().any(|failures| failures.column == column.name)
        {
            options.types.insert(column.name.clone(), ColumnKind::Text);
        }
    }
    options.types.extend(
        inputs.iter().filter_map(|input| {
            Some((find_input_column(&first.table, &input.name)?.name.clone(), input.kind))
        }),
    );
    drop(first);

    // A few rows may not show whether 03/04 is in March. The training file's formats apply unless cells fail to parse.
    let count_failures = |parsed_table: &ParsedTable| {
        parsed_table.parse_failures.iter().map(|failures| failures.count).sum::<usize>()
    };
    let styles = [training.decimal, None].into_iter().cartesian_product([training.date_order, None]);
    let mut parsed_tables = Vec::new();
    for (decimal, date_order) in styles.dedup() {
        match read_file(bytes, &ReadOptions { decimal, date_order, ..options.clone() }) {
            Ok(parsed_table) if count_failures(&parsed_table) == 0 => return Ok(parsed_table),
            other => parsed_tables.push(other),
        }
    }
    let best =
        parsed_tables.iter().position_min_by_key(|result| result.as_ref().map_or(usize::MAX, count_failures));
    parsed_tables.swap_remove(best.unwrap_or(0))
}

/// Returns the first read options that find all the inputs, and the table that they give.
fn find_layout(
    bytes: &[u8],
    inputs: &[Input],
    training: &ReadOptions,
) -> Result<(ReadOptions, ParsedTable), Diagnostic> {
    let base_options = ReadOptions {
        shape: Some(Shape::Plain),
        missing: training.missing.clone(),
        missing_codes: training.missing_codes,
        debits: training.debits,
        bounds: training.bounds,
        durations: training.durations,
        percent_cells: training.percent_cells,
        time_zone: training.time_zone,
        // The date of a new row may be far from the others.
        outlying_dates: Some(holdout_table::SuspectCells::Keep),
        // Levels are matched to those of the training file instead.
        spellings: Some(Spellings::Keep),
        // Only the column names are used here, so any format will do.
        decimal: Some(training.decimal.unwrap_or(Decimal::Point)),
        date_order: Some(training.date_order.unwrap_or(DateOrder::DayFirst)),
        ..ReadOptions::default()
    };
    let missing_inputs = |parsed_table: &ParsedTable| {
        inputs
            .iter()
            .filter(|input| find_input_column(&parsed_table.table, &input.name).is_none())
            .collect_vec()
    };
    let first = match read_file(bytes, &base_options) {
        Ok(parsed_table) if missing_inputs(&parsed_table).is_empty() => {
            return Ok((base_options, parsed_table));
        }
        first => first,
    };
    // With only one or two rows, header detection is unreliable.
    let named = [1, training.header_line.unwrap_or(1)].into_iter().dedup();
    let named = named.map(|line| ReadOptions {
        header_line: Some(line),
        header_rows: Some(1),
        ..base_options.clone()
    });
    let sheets = first.iter().flat_map(|parsed_table| {
        parsed_table
            .sheets
            .iter()
            .filter(|&sheet| Some(sheet) != parsed_table.inferred_options.sheet.as_ref())
    });
    let sheets = sheets.map(|sheet| ReadOptions { sheet: Some(sheet.clone()), ..base_options.clone() });
    let mut others =
        named.chain(sheets).filter_map(|options| Some((read_file(bytes, &options).ok()?, options)));
    if let Some((parsed_table, options)) =
        others.find(|(parsed_table, _)| missing_inputs(parsed_table).is_empty())
    {
        return Ok((options, parsed_table));
    }
    let first = first.as_ref().map_err(Diagnostic::clone)?;
    let unused_names = || {
        let names = first.table.columns.iter().map(|column| column.name.as_str());
        names.filter(|name| inputs.iter().all(|input| input.name != *name))
    };
    let hint = missing_inputs(first).into_iter().find_map(|input| {
        let (other, _) =
            find_nearest_name(&input.name, unused_names()).filter(|&(_, similarity)| similarity > 0.85)?;
        Some(format!(" If \"{other}\" is \"{}\", rename it.", input.name))
    });
    Err(Diagnostic::from_message(format!(
        "The file is missing {}.{}",
        format_required_columns(&missing_inputs(first)),
        hint.unwrap_or_default()
    )))
}

fn format_required_columns(inputs: &[&Input]) -> String {
    let names = format_list(inputs.iter().map(|input| format!("\"{}\"", input.name)));
    format!("the column{} {names}, which the model needs", if inputs.len() == 1 { "" } else { "s" })
}

/// An empty cell is a missing value.
pub fn parse_typed_row(cells: &[(String, String)], inputs: &[Input]) -> Result<Table, Diagnostic> {
    let names = || inputs.iter().map(|input| input.name.as_str());
    if let Some((name, _)) = cells.iter().find(|(name, _)| !names().contains(&name.as_str())) {
        return Err(Diagnostic::from_message(format_unknown_name("input", name, names())));
    }
    let cell =
        |input: &Input| cells.iter().rfind(|(name, _)| *name == input.name).map(|(_, text)| text.trim());
    let missing_inputs = inputs.iter().filter(|input| cell(input).is_none()).collect_vec();
    if !missing_inputs.is_empty() {
        return Err(Diagnostic::from_message(format!(
            "The row is missing {}.",
            format_required_columns(&missing_inputs)
        )));
    }
    let column = |input: &Input| {
        let text = cell(input).filter(|text| !text.is_empty());
        let create_error = |expected: &str| {
            Diagnostic::from_message(format!(
                "\"{}\" must be {expected}, not \"{}\".",
                input.name,
                text.unwrap_or_default()
            ))
        };
        let number = |parse: &dyn Fn(&str) -> Option<f64>, expected| {
            text.map_or(Some(f64::NAN), parse).map(|value| vec![value]).ok_or_else(|| create_error(expected))
        };
        let values = match input.kind {
            ColumnKind::Text => Values::from_text([text]),
            ColumnKind::Number => {
                let parse = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
                Values::Number(number(&parse, "a number such as 1234.5")?)
            }
            ColumnKind::Boolean => {
                let parse = |text: &str| text.to_lowercase().parse::<bool>().ok().map(f64::from);
                Values::Boolean(number(&parse, "true or false")?)
            }
            ColumnKind::Date => {
                let date = text.map(str::parse).transpose();
                Values::Date(vec![date.map_err(|_| create_error("a date such as 2024-01-31"))?])
            }
        };
        Ok(Column::new(&input.name, values))
    };
    Ok(Table { columns: inputs.iter().map(column).collect::<Result<_, Diagnostic>>()? })
}
