//! Reads files into typed columns: formats, layouts, dates and frequency. `docs/files.md` gives the rules.

mod assumption;
mod error;
pub mod explore;
mod formula;
mod inspect;
mod missing_code;
pub mod names;
pub mod packed;
pub mod raw;
mod read;
mod spreadsheet;
mod table;
pub mod text;
mod time;

pub use assumption::{Assumption, AssumptionChange, ExperimentEdit};
pub use error::ReadError;
pub use formula::list_formula_names;
pub use inspect::{Cell, ColumnReport, Inspection, TimeReport, inspect_table};
pub use missing_code::MISSING_CODE;
pub use read::{
    CURRENCIES, check_file_size, is_time_name,
    options::{
        Bounds, DateOrder, Debits, Decimal, DurationUnit, FiscalYear, Formulas, LongRows, MergedCells,
        PercentCells, ReadOptions, Separator, Shape, Spellings, SuspectCells, TimeZone,
    },
    parsed_table::{ParseFailures, ParsedTable, UnparsedCell},
    read_cell_texts, read_table,
};
pub use spreadsheet::{Spreadsheet, SpreadsheetCell, escape_csv_formula};
pub use table::{Column, ColumnKind, Table, Values};
pub use time::{
    calendar::Calendar,
    frequency::Frequency,
    options::{Combine, Gaps, Retention, TimeOptions},
    row_kind::RowKind,
    series::Series,
    timestamp::{DAY, Timestamp},
};

/// The largest file, after it is unpacked.
pub const MAX_BYTES: usize = 250_000_000;
pub const MAX_COLUMNS: usize = 20_000;
pub const MAX_ROWS: usize = 10_000_000;
pub const MAX_CELLS: usize = 100_000_000;
