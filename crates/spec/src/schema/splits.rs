use super::{Field, FieldType, NameSource, ROWS, UnionSchema, VariantSchema, choice};

const TEST: Field = Field::new("test", "Hold out", FieldType::Size)
    .help("A number of rows, or a proportion such as 0.25.")
    .default("0.25");

const STRATA: Field = Field::new("strata", "Stratify by", FieldType::Name(NameSource::Columns))
    .help("Gives each part the same distribution of this column: of its classes, or of its quartiles if it is numeric.")
    .optional("nothing");

const GROUP: Field = Field::new("group", "Group", FieldType::Name(NameSource::Columns))
    .help("Rows with the same value in this column, such as one patient's rows, stay together. The column is not used as a feature.")
    .required();

const V: Field = Field::new("v", "Folds", FieldType::integer(2.0, 1000.0)).default("10");

pub static SPLITS: UnionSchema = UnionSchema {
    tag: "kind",
    noun: "split",
    variants: &[
        VariantSchema {
            name: "time",
            label: "The latest rows",
            help: "The latest rows are held out as the test set, on which each model is evaluated once.",
            fields: &[
                Field::new("test", "Hold out the last", FieldType::Size)
                    .help("A number of forecasts, or a proportion such as 0.2.")
                    .default("0.2"),
                Field::new(
                    "refit",
                    "Refit during the test period",
                    FieldType::Choice(&[
                        choice("never", "Never: fit once"),
                        choice("rolling", "Every period, rolling window"),
                        choice("expanding", "Every period, expanding window"),
                    ]),
                )
                .help(
                    "A rolling window has a fixed length, and drops the oldest row as each new one is added. \
                 An expanding window keeps all past rows.",
                )
                .default("\"never\""),
                Field::new("window", "Training window", ROWS)
                    .help("The number of most recent rows that each fit is trained on.")
                    .required()
                    .only_when("refit", "rolling"),
                Field::new("every", "Periods between refits", ROWS)
                    .help("Between refits, a model keeps its parameters but still uses each new observation.")
                    .optional("period")
                    .advanced(),
                Field::new("step", "Periods between test forecasts", ROWS)
                    .help("Saves time with a slow model: only every so many periods is tested, counting back from the last.")
                    .optional("1")
                    .advanced(),
                Field::new("purge", "Purge overlapping targets", FieldType::Flag)
                    .help(
                        "Excludes training rows whose target is not yet known when the forecast is made. \
                         Without this, future values leak into forecasts more than one period ahead.",
                    )
                    .default("true")
                    .advanced(),
            ],
        },
        VariantSchema {
            name: "random",
            label: "Random rows",
            help: "A random sample of rows is held out as the test set, on which each model is evaluated once.",
            fields: &[TEST, STRATA],
        },
        VariantSchema {
            name: "group",
            label: "Whole groups",
            help: "A random sample of groups is held out, so that each model is evaluated on groups that it was not trained on.",
            fields: &[GROUP, TEST],
        },
        VariantSchema {
            name: "column",
            label: "Defined by a column",
            help: "The column marks each row as train, test or (optionally) validation. It is not used as a feature.",
            fields: &[Field::new("column", "Column", FieldType::Name(NameSource::Columns)).required()],
        },
        VariantSchema {
            name: "all",
            label: "Every row",
            help: "For evaluating external forecasts. Nothing is trained, so every row that has all the forecasts is in the test set.",
            fields: &[],
        },
    ],
};

pub static RESAMPLINGS: UnionSchema = UnionSchema {
    tag: "kind",
    noun: "resampling",
    variants: &[
        VariantSchema {
            name: "rolling",
            label: "Rolling origin",
            help: "Trains on a window, forecasts the rows that follow it, moves the window forward, and repeats.",
            fields: &[
                Field::new("window", "Training window", ROWS)
                    .help("The number of rows that each fit is trained on. Leave it empty for an expanding window.")
                    .optional("an expanding window"),
                Field::new("last", "Number of latest windows to use", ROWS)
                    .help("Fewer windows run faster, but make the choice of model less reliable.")
                    .optional("all windows"),
                Field::new("initial", "Initial expanding window", ROWS)
                    .help("The length of the first expanding window.")
                    .optional("half of the training set")
                    .advanced(),
                Field::new("assess", "Validation rows per window", ROWS).default("1").advanced(),
                Field::new("step", "Rows between origins", ROWS).default("1").advanced(),
            ],
        },
        VariantSchema {
            name: "time_folds",
            label: "Time series folds",
            help: "Divides the training set into consecutive blocks. Each block is forecast from all the rows before it.",
            fields: &[Field::new("v", "Folds", FieldType::integer(2.0, 1000.0)).default("5")],
        },
        VariantSchema {
            name: "vfold",
            label: "Cross-validation",
            help: "Divides the training set into random folds. Each fold is predicted by a model trained on all the others.",
            fields: &[
                V,
                Field::new("repeats", "Repeats", FieldType::integer(1.0, 100.0)).help("The number of times that cross-validation is repeated, with new random folds each time.").default("1"),
                STRATA,
                Field::new("leak", "Allow leakage from the future (for demonstration)", FieldType::Flag)
                    .help("With random folds, a time series model is trained on rows that come after the rows that it is evaluated on.")
                    .default("false"),
            ],
        },
        VariantSchema {
            name: "validation",
            label: "Single validation set",
            help: "Sets aside part of the training set once. This is fast, and sufficient for a large data set.",
            fields: &[Field::new("size", "Validation set size", FieldType::Size).help("A number of rows, or a proportion of the training set.").default("0.25"), STRATA],
        },
        VariantSchema { name: "group_vfold", label: "Grouped cross-validation", help: "Assigns whole groups to folds.", fields: &[GROUP, V] },
        VariantSchema { name: "loo", label: "Leave-one-out", help: "Each training row is predicted by a model trained on all the others.", fields: &[] },
        VariantSchema {
            name: "bootstrap",
            label: "Bootstrap",
            help: "Trains on rows sampled with replacement, and validates on the rows that were not sampled (out-of-bag).",
            fields: &[Field::new("times", "Samples", FieldType::integer(2.0, 2000.0)).default("25"), STRATA],
        },
        VariantSchema {
            name: "nested",
            label: "Nested cross-validation",
            help: "Repeats the tuning inside each fold, so that the tuning does not bias the model's validation score.",
            fields: &[V.default("5"), Field::new("inner", "Inner folds", FieldType::integer(2.0, 100.0)).default("5"), STRATA],
        },
        VariantSchema {
            name: "column",
            label: "Defined by a column",
            help: "Makes one fold for each value of the column. The column is not used as a feature.",
            fields: &[Field::new("column", "Column", FieldType::Name(NameSource::Columns)).required()],
        },
    ],
};
