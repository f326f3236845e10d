use super::{Field, FieldType, NameSource, PERIOD_OPTIONS, READ_OPTIONS};

pub static DATA: &[Field] = &[
    Field::new("source", "Source", FieldType::Text)
        .help("A path relative to the experiment file, a URL (in the browser), or example:NAME.")
        .required(),
    Field::new("read", "How the file is read", FieldType::Section(READ_OPTIONS)).optional("detected automatically"),
    Field::new("filter", "Keep the rows where", FieldType::Text)
        .help(
            "A condition on the file's columns, such as store = \"North\" and price > 0. Put a column \
             name that contains spaces in square brackets, and put text and dates in quotes.",
        )
        .optional("all rows"),
    Field::new("time", "Date column", FieldType::Name(NameSource::FileColumns))
        .help("The column that gives the period of each row. Without one, the data is not treated as a time series.")
        .optional("none (not a time series)"),
    Field::new("periods", "Periods", FieldType::Section(PERIOD_OPTIONS)).optional("as in the file"),
    Field::new("from", "From", FieldType::Date)
        .help("Earlier rows are dropped after the columns have been transformed.")
        .optional("the first row"),
    Field::new("to", "To", FieldType::Date).help("Later rows are dropped.").optional("the last row"),
    Field::new("drop", "Columns to exclude", FieldType::Names(NameSource::FileColumns)).default("[]"),
    Field::new("ids", "ID columns", FieldType::Names(NameSource::FileColumns))
        .help("These columns label the rows in the results. They are never used as features.")
        .optional("none"),
    Field::new("keep", "Columns to keep as features", FieldType::Names(NameSource::Columns))
        .help("A row ID or a copy of the target is excluded unless it is listed here, in the features or in a recipe.")
        .optional("none")
        .advanced(),
];
