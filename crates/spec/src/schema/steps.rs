use super::{ANY_NUMBER, Field, FieldType, HOLIDAYS, Limits, NameSource, UnionSchema, VariantSchema, choice};

/// The label of the `other` step's threshold. `Dimension::score_flexibility` uses it to tell that a higher value is
/// simpler.
pub const RARER_THAN: &str = "Rarer than";

pub const TYPES: [&str; 3] = ["all_numeric()", "all_nominal()", "all_date()"];

const COLUMNS: Field = Field::new("columns", "Features", FieldType::Selection(NameSource::Features))
    .help(
        "Feature names, in which * matches any text: *_lag1 selects every first lag. You can also select by \
     type, with all_numeric(), all_nominal() or all_date().",
    )
    .default("\"all\"");

const fn parameterless_step(name: &'static str, label: &'static str, help: &'static str) -> VariantSchema {
    VariantSchema { name, label, help, fields: &[COLUMNS] }
}

pub static STEPS: UnionSchema = UnionSchema {
    tag: "step",
    noun: "step",
    variants: &[
        parameterless_step("impute_mean", "Impute the mean", "Replaces missing values with the mean of the training set."),
        parameterless_step(
            "impute_median",
            "Impute the median",
            "Replaces missing values with the median of the training set.",
        ),
        parameterless_step("impute_mode", "Impute the mode", "Replaces the missing values of a categorical feature with its most frequent level in the training set."),
        parameterless_step("unknown", "Missing as a level", "Assigns the missing values of a categorical feature to a new level called unknown."),
        VariantSchema {
            name: "other",
            label: "Pool rare levels",
            help: "Merges the rare levels of a categorical feature, and any levels that appear only in new data, into one level called other.",
            fields: &[
                COLUMNS,
                Field::new("threshold", RARER_THAN, FieldType::real(0.0, 1e9))
                    .help("A proportion of the training set, or a count if it is 1 or more. It is called min_frequency in scikit-learn's OneHotEncoder.")
                    .default("0.05")
                    .tuning(r#"{"range": [0.001, 0.1], "scale": "log"}"#),
            ],
        },
        VariantSchema {
            name: "dummy",
            label: "Dummy variables",
            help: "Converts a categorical feature into one 0/1 column for each level except the first.",
            fields: &[COLUMNS, Field::new("one_hot", "Keep the first level too (one-hot encoding)", FieldType::Flag).default("false").advanced()],
        },
        VariantSchema {
            name: "nzv",
            label: "Drop near-zero variance",
            help: "Drops features that have few distinct values, one of which is far more frequent than the next.",
            fields: &[
                COLUMNS,
                Field::new("freq_cut", "Frequency ratio above", FieldType::real(1.0, 1e9)).default("19").tuning(r#"{"range": [5, 50]}"#).advanced(),
                Field::new("unique_cut", "Distinct values, at most (%)", FieldType::real(0.0, 100.0)).default("10").tuning(r#"{"range": [1, 30]}"#).advanced(),
            ],
        },
        VariantSchema {
            name: "corr",
            label: "Drop correlated",
            help: "When two features are highly correlated, drops the one that is more correlated with the other features.",
            fields: &[COLUMNS, Field::new("threshold", "Correlation above", FieldType::real(0.0, 1.0)).default("0.9").tuning(r#"{"range": [0.5, 0.99]}"#)],
        },
        parameterless_step("zv", "Drop zero variance", "Drops features that are constant in the training set."),
        parameterless_step(
            "normalize",
            "Normalize",
            "Subtracts the training mean and divides by the training standard deviation.",
        ),
        VariantSchema {
            name: "range",
            label: "Scale to a range",
            help: "Maps the smallest and largest training values to the ends of a range.",
            fields: &[
                COLUMNS,
                Field::new("min", "From", ANY_NUMBER).default("0").advanced(),
                Field::new("max", "To", ANY_NUMBER).default("1").advanced(),
                Field::new("clipping", "Clip new values to the range", FieldType::Flag).default("true").advanced(),
            ],
        },
        VariantSchema {
            name: "log",
            label: "Logarithm",
            help: "Takes the logarithm. The values must be positive.",
            fields: &[
                COLUMNS,
                Field::new("offset", "Offset", ANY_NUMBER)
                    .help("Added before the logarithm is taken. An offset of 1 allows zeros.")
                    .default("0")
                    .advanced(),
                Field::new("base", "Base", FieldType::real(1.001, 1e6)).optional("e").advanced(),
            ],
        },
        parameterless_step("sqrt", "Square root", "Takes the square root. The values must not be negative."),
        parameterless_step("yeo_johnson", "Yeo-Johnson", "Applies the power transformation that makes each feature closest to normally distributed."),
        parameterless_step("box_cox", "Box-Cox", "Applies the power transformation that makes each feature closest to normally distributed. The values must be positive."),
        VariantSchema {
            name: "clip",
            label: "Clip outliers",
            help: "Replaces the most extreme values with a quantile of the training set (winsorizing).",
            fields: &[COLUMNS, Field::new("share", "Proportion in each tail", FieldType::real(0.0, 0.49)).default("0.01").tuning(r#"{"range": [0, 0.1]}"#)],
        },
        VariantSchema {
            name: "cut",
            label: "Cut into bins",
            help: "Converts a numeric feature into a categorical one.",
            fields: &[
                COLUMNS,
                Field::new("bins", "Equal-frequency bins", FieldType::integer(2.0, 100.0)).default("4").tuning(r#"{"range": [2, 10]}"#),
                Field::new("breaks", "Or use these cut points", FieldType::Numbers(Limits { min: -1e15, max: 1e15, is_integer: false })).optional("quantiles of the training set"),
            ],
        },
        VariantSchema {
            name: "poly",
            label: "Polynomial",
            help: "Replaces a feature with orthogonal polynomials, so that a linear model can fit a curve.",
            fields: &[COLUMNS, Field::new("degree", "Degree", FieldType::integer(1.0, 25.0)).help("It is called degree in both tidymodels and scikit-learn.").default("2").tuning(r#"{"values": [1, 2, 3, 4, 6, 8, 12]}"#)],
        },
        VariantSchema {
            name: "spline",
            label: "Spline",
            help: "Replaces a feature with a natural cubic spline, which has knots at quantiles and is linear beyond the data.",
            fields: &[COLUMNS, Field::new("deg_free", "Degrees of freedom", FieldType::integer(1.0, 30.0)).help("It is called deg_free in tidymodels' step_ns.").default("4").tuning(r#"{"values": [1, 2, 3, 4, 6, 8, 12]}"#)],
        },
        VariantSchema {
            name: "interact",
            label: "Interactions",
            help: "Adds products of features. Convert categorical features to dummy variables first.",
            fields: &[COLUMNS, Field::new("with", "Multiplied by", FieldType::Selection(NameSource::Features)).optional("each other")],
        },
        VariantSchema {
            name: "ratio",
            label: "Ratios",
            help: "Adds the ratio of each feature to another.",
            fields: &[COLUMNS, Field::new("denom", "Divided by", FieldType::Selection(NameSource::Features)).required()],
        },
        VariantSchema {
            name: "date",
            label: "Date features",
            help: "Adds features derived from a date. The date itself is kept, as a number of days.",
            fields: &[
                COLUMNS,
                Field::new("features", "Parts of the date", FieldType::Choices(&[choice("dow", "Weekday"), choice("weekend", "Weekend"), choice("month", "Month"), choice("year", "Year")]))
                    .default(r#"["dow", "month", "year"]"#),
            ],
        },
        VariantSchema {
            name: "holiday",
            label: "Holidays",
            help: "Adds a feature for each holiday, which is 1 when the date falls on it.",
            fields: &[COLUMNS, Field::new("holidays", "Holidays", FieldType::Choices(HOLIDAYS)).default(r#"["NewYearsDay", "Easter", "ChristmasDay"]"#)],
        },
        VariantSchema {
            name: "downsample",
            label: "Downsample",
            help: "Removes random training rows from the more frequent classes. Validation and test rows are never removed.",
            fields: &[Field::new("under_ratio", "Maximum ratio to the rarest class", FieldType::real(1.0, 1e6)).default("1").tuning(r#"{"range": [1, 3]}"#)],
        },
        VariantSchema {
            name: "pca",
            label: "Principal components",
            help: "Summarizes many features by the few directions in which they vary most. The features are standardized first.",
            fields: &[
                COLUMNS,
                Field::new("num_comp", "Components", FieldType::integer(1.0, 1000.0))
                    .default("5")
                    .tuning(r#"{"range": [1, 10]}"#),
                Field::new("keep", "Keep the original features", FieldType::Flag).default("false"),
                Field::new("prefix", "Name prefix", FieldType::Text).default("\"PC\"").advanced(),
            ],
        },
        VariantSchema {
            name: "rm",
            label: "Remove",
            help: "Drops the selected features.",
            fields: &[COLUMNS.required()],
        },
        VariantSchema {
            name: "select",
            label: "Select",
            help: "Keeps the selected features and drops all others.",
            fields: &[COLUMNS.required()],
        },
    ],
};
