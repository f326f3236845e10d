//! The options that override what the reader infers. `docs/files.md` gives the rules.

use super::periods::FREQUENCIES;
use super::{Choice, Field, FieldType, NameSource, choice, inferred_field};

const LINE: FieldType = FieldType::integer(1.0, 1e9);

const SEPARATORS: &[Choice] = &[
    choice("comma", "Comma"),
    choice("semicolon", "Semicolon"),
    choice("tab", "Tab"),
    choice("bar", "Vertical bar"),
    choice("space", "Spaces"),
    choice("none", "None (one column)"),
];

const DECIMALS: &[Choice] =
    &[choice("point", "Point, as in 1,234.5"), choice("comma", "Comma, as in 1.234,5")];

const DATE_ORDERS: &[Choice] = &[
    choice("day_first", "Day first, as in 31/01/2024"),
    choice("month_first", "Month first, as in 01/31/2024"),
    choice("year_first", "Year first, as in 24/01/31"),
];

const TYPES: FieldType = FieldType::Choice(&[
    choice("text", "Text"),
    choice("number", "Number"),
    choice("date", "Date"),
    choice("boolean", "True or false"),
]);

const SHAPES: &[Choice] = &[
    choice("plain", "One variable per column"),
    choice("across", "Dates across the top (wide format)"),
    choice("grid", "Years by months or quarters"),
    choice("long", "Date, series and value in each row (long format)"),
];

const LONG_ROWS: &[Choice] =
    &[choice("skip", "Skip those rows"), choice("keep", "Keep the extra cells as columns")];

const MERGED_CELLS: &[Choice] =
    &[choice("every_row", "Repeat in every row"), choice("first_row", "First row only")];

const FORMULAS: &[Choice] =
    &[choice("compute", "Compute them"), choice("stored", "Use the stored 0 or blank")];

const PERCENT_CELLS: &[Choice] = &[choice("percent", "3% is 3"), choice("fraction", "3% is 0.03")];

const DEBITS: &[Choice] = &[
    choice("negative", "Debits are negative"),
    choice("positive", "Debits are positive"),
    choice("unsigned", "Ignore DR and CR"),
];

const BOUNDS: &[Choice] = &[choice("value", "Read 3+ as 3"), choice("missing", "Treat as missing")];

const DURATION_UNITS: &[Choice] =
    &[choice("seconds", "Seconds"), choice("minutes", "Minutes"), choice("hours", "Hours")];

const SUSPECTS: &[Choice] = &[choice("drop", "Treat as missing"), choice("keep", "Keep")];

const SPELLINGS: &[Choice] = &[choice("merge", "Merge them"), choice("keep", "Keep them separate")];

const TIME_ZONES: &[Choice] =
    &[choice("local", "Local time"), choice("written", "As written"), choice("utc", "UTC")];

const FISCAL_YEARS: &[Choice] = &[
    choice("start", "The year in which it starts"),
    choice("end", "The year in which it ends"),
    choice("calendar", "A calendar year"),
];

pub static READ_OPTIONS: &[Field] = &[
    inferred_field("file", "File in the zip archive", FieldType::Name(NameSource::Files)),
    inferred_field("sheet", "Sheet", FieldType::Name(NameSource::Sheets)),
    inferred_field("separator", "Separator", FieldType::Choice(SEPARATORS)),
    inferred_field("decimal", "Decimal mark", FieldType::Choice(DECIMALS)),
    inferred_field("date_order", "Date format", FieldType::Choice(DATE_ORDERS)),
    inferred_field("header_line", "Header row", FieldType::integer(0.0, 1e9))
        .help("The line that holds the column names, counting from 1 as in a text editor. Enter 0 if there is no header."),
    inferred_field("first_line", "First line of data", LINE),
    inferred_field("last_line", "Last line of data", LINE),
    Field::new("missing", "Additional missing-value codes", FieldType::Names(NameSource::Free))
        .help("For example, -99. Empty cells, NA and other common codes are already treated as missing.")
        .optional("none"),
    inferred_field("types", "Column types", FieldType::ByColumn(&TYPES)),
    inferred_field("shape", "Table layout", FieldType::Choice(SHAPES)).advanced(),
    inferred_field("series", "Columns that identify the series", FieldType::Names(NameSource::Free))
        .help("For files in long format, or with dates across the top.")
        .advanced(),
    inferred_field("stacked", "Frequency to read from a stacked file", FieldType::Choice(FREQUENCIES))
        .help("For a file that lists years, quarters and months one below another.")
        .advanced(),
    inferred_field("table", "Table number", LINE)
        .help("For a file with several tables, one below another. The first table is 1.")
        .advanced(),
    inferred_field("header_rows", "Number of header rows", FieldType::integer(1.0, 100.0))
        .help("How many rows, starting at the header row, are joined to form each column name.")
        .advanced(),
    Field::new("long_rows", "Rows with too many cells", FieldType::Choice(LONG_ROWS))
        .optional("ask")
        .advanced(),
    inferred_field("last_year", "Latest two-digit year", FieldType::integer(100.0, 9999.0))
        .help("With 2040, the year 40 is 2040 and the year 41 is 1941.")
        .advanced(),
    inferred_field("missing_codes", "Codes such as -999", FieldType::Choice(SUSPECTS))
        .help("Applies when the code is far outside the range of the other values in its column.")
        .advanced(),
    inferred_field("outlying_dates", "Dates far from all others", FieldType::Choice(SUSPECTS))
        .help("For example, 2062 typed instead of 2026.")
        .advanced(),
    inferred_field("spellings", "Variant spellings of a category", FieldType::Choice(SPELLINGS))
        .help("Text that differs only in case or spacing, such as Rent and rent.")
        .advanced(),
    inferred_field("time_zone", "Time zone", FieldType::Choice(TIME_ZONES))
        .help("For times with an offset or a zone name, and for Unix time.")
        .advanced(),
    inferred_field("fiscal_year", "A fiscal year's label refers to", FieldType::Choice(FISCAL_YEARS)).advanced(),
    inferred_field("fiscal_start", "First month of the fiscal year", FieldType::integer(1.0, 12.0))
        .help("For example, 4 is April.")
        .advanced(),
    inferred_field("debits", "Amounts marked DR or CR", FieldType::Choice(DEBITS)).advanced(),
    inferred_field("bounds", "Values such as 3+ or <1", FieldType::Choice(BOUNDS)).advanced(),
    inferred_field("durations", "Unit of durations", FieldType::Choice(DURATION_UNITS)).advanced(),
    inferred_field("percent_cells", "Cells formatted as percentages", FieldType::Choice(PERCENT_CELLS))
        .advanced(),
    inferred_field("merged_cells", "Merged dates and labels", FieldType::Choice(MERGED_CELLS)).advanced(),
    inferred_field("formulas", "Formulas with no stored result", FieldType::Choice(FORMULAS)).advanced(),
    inferred_field("encoding", "Encoding", FieldType::Text)
        .help("The file's character encoding, such as utf-8 or windows-1252.")
        .advanced(),
];
