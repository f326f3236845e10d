//! From bytes to a typed table, in four steps: `source`, `layout`, `typing` and `shape`.

mod assumptions;
pub(crate) mod cell;
mod context;
mod grid;
mod layout;
pub(crate) mod options;
pub(crate) mod parsed_table;
mod shape;
mod source;
mod summary;
mod typing;

pub use cell::{number::CURRENCIES, vocabulary::is_time_name};
pub use source::check_file_size;
pub(crate) use typing::numeric_dates::extract_dates;

use self::{context::ReadContext, grid::Grid, typing::TypedColumn};
use crate::{ParsedTable, ReadError, ReadOptions, Shape, Table};

/// Caps the notes, because a wide file can have one for every column.
const MAX_NOTES: usize = 40;

/// Reads a table from a file of any supported format, which is detected from `bytes`. `progress` receives
/// increasing values up to 1.
///
/// The rows of a table that is not reshaped stay in file order; `Series::new` sorts them.
pub fn read_table(
    bytes: &[u8],
    options: &ReadOptions,
    progress: &mut dyn FnMut(f64),
) -> Result<ParsedTable, ReadError> {
    let mut context = ReadContext::new(options, progress);
    let typed = source::with_cells(bytes, &mut context, read_columns)
        .map_err(|error| source::add_sheet_choices(error, &context))?;
    (context.parsed.table, context.parsed.time) = shape::reshape_table(typed, &mut context)?;
    context.flush_column_assumptions();
    context.report_progress(1.0);

    let ReadContext { parsed: mut reading, summary_parts: how, .. } = context;
    reading.summary = summary::format_summary(&reading, &how);
    reading.inferred_options.shape.get_or_insert(Shape::Plain);
    if reading.notes.len() > MAX_NOTES {
        let more = reading.notes.split_off(MAX_NOTES - 1).len();
        reading.notes.push(format!("There are {more} more notes."));
    }
    Ok(reading)
}

/// Reads the table that [`read_table`] finds, but keeps each cell as the text that the file has. Reshapes nothing.
pub fn read_cell_texts(bytes: &[u8], options: &ReadOptions) -> Result<Table, ReadError> {
    let read_texts = |grid: Grid, context: &mut ReadContext| {
        let body = layout::find_body(grid, context)?;
        Ok(Table { columns: typing::collect_cell_texts(&body, context) })
    };
    source::with_cells(bytes, &mut ReadContext::new(options, &mut |_| {}), read_texts)
}

/// Finds the table in `grid` and types its columns.
fn read_columns(grid: Grid, context: &mut ReadContext) -> Result<Vec<TypedColumn>, ReadError> {
    let body = shape::year_grid::unpivot_year_grid(layout::find_body(grid, context)?, context)?;
    let mut typed = typing::infer_column_types(&body, context)?;
    if let Some(index) = shape::find_time_column(&typed) {
        typing::outlying_dates::blank_outliers(&mut typed[index], &body, context);
    }
    Ok(typed)
}
