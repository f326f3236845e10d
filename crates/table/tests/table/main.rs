//! The reader's tests, on small files written out in each one.

mod calendars;
mod cells;
mod clocks;
mod dates;
mod explore;
mod fiscal_years;
mod formats;
mod formulas;
mod layouts;
mod logs;
mod long_tables;
mod numbers;
mod reshaping;
mod series;
mod shapes;
mod styles;
mod workbooks;

use holdout_table::{ParsedTable, ReadError, ReadOptions, Table, read_table};
use serde_json::{Value, json};

fn try_read_with_options(file: impl AsRef<[u8]>, options: Value) -> Result<ParsedTable, ReadError> {
    let options: ReadOptions = serde_json::from_value(options).unwrap();
    read_table(file.as_ref(), &options, &mut |_| {})
}

#[track_caller]
fn read_with_options(file: impl AsRef<[u8]>, options: Value) -> ParsedTable {
    try_read_with_options(file, options).unwrap()
}

#[track_caller]
fn read_file(file: impl AsRef<[u8]>) -> ParsedTable {
    read_with_options(file, json!({}))
}

#[track_caller]
fn get_read_error(file: impl AsRef<[u8]>) -> ReadError {
    try_read_with_options(file, json!({})).unwrap_err()
}

/// "name: cell cell | name: cell cell", with ~ for a missing cell.
fn format_table(table: &Table) -> String {
    let columns = table.columns.iter().map(|column| {
        let cells = (0..table.row_count()).map(|row| column.format_cell(row).unwrap_or("~".to_owned()));
        format!("{}: {}", column.name, cells.collect::<Vec<_>>().join(" "))
    });
    columns.collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn read_and_format(file: impl AsRef<[u8]>) -> String {
    format_table(&read_file(file).table)
}

#[track_caller]
fn assert_notes(notes: &[String], expected: &str) {
    assert!(notes.iter().any(|note| note.contains(expected)), "no {expected:?} in {notes:?}");
}

/// A tab-separated file whose column `x` has these cells.
fn create_column_file(cells: &[&str]) -> String {
    cells.iter().fold("label\tx\n".to_owned(), |file, cell| format!("{file}row\t{cell}\n"))
}

#[track_caller]
fn format_column(cells: &[&str]) -> String {
    read_and_format(create_column_file(cells)).split_once("x: ").unwrap().1.to_owned()
}

/// The cells of the last column, as in `format_table`.
#[track_caller]
fn format_last_column(file: impl AsRef<[u8]>) -> String {
    read_and_format(file).rsplit_once(": ").unwrap().1.to_owned()
}

/// The cells of a column called `name`, as in `format_table`.
#[track_caller]
fn format_named_column(name: &str, cells: &[&str]) -> String {
    format_last_column(create_column_file(cells).replacen("\tx", &format!("\t{name}"), 1))
}

#[track_caller]
fn assert_no_assumptions(file: impl AsRef<[u8]>) {
    assert_eq!(read_file(file).assumptions, []);
}

/// Asserts that the only assumption about `file` contains `expected`, and reads `file` with its alternative.
#[track_caller]
fn read_with_alternative(file: impl AsRef<[u8]>, expected: &str) -> Table {
    let assumptions = read_file(&file).assumptions;
    assert!(assumptions.len() == 1 && assumptions[0].text.contains(expected), "{assumptions:?}");
    let mut experiment = json!({});
    for edit in &assumptions[0].change.as_ref().unwrap().edits {
        *edit.keys.iter().fold(&mut experiment, |node, key| &mut node[key]) = edit.value.clone();
    }
    read_with_options(file, experiment["data"]["read"].take()).table
}
