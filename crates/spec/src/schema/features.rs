use super::{
    ANY_NUMBER, Choice, Field, FieldType, Limits, NameSource, PERIODS, SEASON, UnionSchema, VariantSchema,
    choice,
};

static SINGLE_COLUMN_FIELDS: &[Field] = &[
    Field::new("from", "Source column", FieldType::Name(NameSource::Series)).required(),
    Field::new("name", "New name", FieldType::Text).optional("replace the column"),
];

pub static DERIVATIONS: UnionSchema = UnionSchema {
    tag: "transform",
    noun: "transformation",
    variants: &[
        VariantSchema {
            name: "pct_change",
            label: "Relative change",
            help: "The change from the previous period, as a fraction: 0.02 is 2%.",
            fields: SINGLE_COLUMN_FIELDS,
        },
        VariantSchema {
            name: "diff",
            label: "Difference",
            help: "The change from the previous period.",
            fields: SINGLE_COLUMN_FIELDS,
        },
        VariantSchema {
            name: "log",
            label: "Logarithm",
            help: "The natural logarithm.",
            fields: SINGLE_COLUMN_FIELDS,
        },
        VariantSchema {
            name: "log_diff",
            label: "Log difference",
            help: "The change in the logarithm, which approximates the growth rate.",
            fields: SINGLE_COLUMN_FIELDS,
        },
        VariantSchema {
            name: "formula",
            label: "Formula",
            help: "Computes a new column from other columns in the same row, such as log(price / [floor area]).",
            fields: &[
                Field::new("name", "New name", FieldType::Text).required(),
                Field::new("formula", "Formula", FieldType::Text)
                    .help(
                        "Use + - * / ^, comparisons, and, or, not, and the functions abs, log, log10, \
                         log2, exp, sqrt, floor, ceil, round, min, max, if, is_missing, year, quarter, \
                         month, day, weekday and hour. Put a column name that contains spaces in square \
                         brackets, and put text and dates in quotes.",
                    )
                    .required(),
            ],
        },
        VariantSchema {
            name: "fred_codes",
            label: "FRED codes",
            help: "Makes each series of a FRED-MD or FRED-QD file stationary, using the transformation code given in the file.",
            fields: &[Field::new(
                "override",
                "Override the codes",
                FieldType::ByColumn(&FieldType::integer(1.0, 7.0)),
            )
            .help(
                "1 level, 2 difference, 3 second difference, 4 log, 5 log difference, \
                     6 second log difference, 7 difference of the relative change.",
            )
            .default("{}")],
        },
        VariantSchema {
            name: "ignore",
            label: "Ignore a period",
            help: "Treats one value as missing, such as the month of a strike or a month that is not yet complete.",
            fields: &[
                Field::new("from", "Source column", FieldType::Name(NameSource::Series)).required(),
                Field::new("time", "Date", FieldType::Date).required(),
            ],
        },
    ],
};

const MULTIPLY: Field = Field::new("multiply", "Multiply by", ANY_NUMBER)
    .help("Changes the unit. For example, 100 turns a fraction into a percentage.")
    .default("1");

const TRANSFORMS: FieldType = FieldType::Choice(&[
    choice("none", "No transformation"),
    choice("diff", "Difference"),
    choice("log", "Logarithm"),
    choice("log_diff", "Log difference"),
    choice("sqrt", "Square root"),
]);

const MEASURES: FieldType = FieldType::Choice(&[choice("amount", "Amounts"), choice("level", "Levels")]);

/// A model's transform, which overrides `target.transform`.
pub const TRANSFORM: Field = Field::new("transform", "Target transformation", TRANSFORMS)
    .help("Predictions are back-transformed before they are scored, so models with different transformations can be compared.")
    .optional("As in the Target step")
    .advanced();

pub static TARGET: &[Field] = &[
    Field::new("column", "Predict", FieldType::Name(NameSource::Columns)).required(),
    Field::new("as", "Target type", FieldType::Choice(&[choice("number", "Numeric (regression)"), choice("classes", "Classes (classification)"), choice("sign", "Direction (up or down)")]))
        .help("Text, true/false and 0/1 columns are treated as classes. The direction is up where the value is above 0, and down otherwise.")
        .optional("inferred from its values"),
    Field::new("event", "Positive class", FieldType::Name(NameSource::Classes))
        .help("The class to detect. Sensitivity, precision and the cut-off all refer to this class.")
        .optional("1, true, yes or up; otherwise the first class"),
    Field::new("horizon", "Horizon (periods ahead)", FieldType::Numbers(PERIODS))
        .help("How many periods after the latest known row to forecast. If you list several horizons, all are \
         evaluated from the same forecast origins.")
        .default("1"),
    Field::new(
        "aggregate",
        "Summary over the horizon",
        FieldType::Choice(&[
            choice("last", "The last value"),
            choice("sum", "The sum"),
            choice("mean", "The mean"),
            choice("sd", "The standard deviation"),
        ]),
    )
    .help("The standard deviation of returns is their realized volatility.")
    .default("\"last\""),
    MULTIPLY,
    Field::new("transform", "Target transformation", TRANSFORMS)
        .help(
            "Applies to the models that use features. Their predictions are back-transformed before they \
             are scored. Differencing removes a trend; a logarithm stabilizes variation that grows with \
             the level.",
        )
        .default("\"none\""),
    Field::new("seasons", "Seasonal periods", FieldType::Numbers(SEASON))
        .help("The number of rows after which the pattern repeats, such as 12 for monthly data. 1 means no seasonality.")
        .optional("inferred from the frequency")
        .advanced(),
    Field::new("ahead", "Periods to forecast beyond the data", FieldType::integer(1.0, crate::MAX_FORECAST_STEPS as f64))
        .help("How far a time series model forecasts beyond the last row. Set this to forecast further ahead than the test set can evaluate.")
        .optional("the largest horizon")
        .advanced(),
    Field::new("levels", "Additional intervals and quantiles", FieldType::Numbers(Limits { min: 0.0001, max: 99.99, is_integer: false }))
        .help("These apply to the forecast beyond the data. 50 gives the central 50% prediction interval, and \
         a fraction such as 0.1 gives that quantile.")
        .optional("only the 80% and 95% intervals")
        .advanced(),
    Field::new("measure", "Kind of quantity", MEASURES)
        .help("Amounts, such as sales, can be added up, so their forecast has a total. Levels, such as prices, cannot.")
        .optional("inferred from its name and values")
        .advanced(),
    Field::new("over", "Plot the fitted values against", FieldType::Names(NameSource::Features))
        .help("One or two numeric features. The others are held at their median or most frequent value.")
        .optional("the features, if there are only one or two"),
    Field::new("label", "Label in charts", FieldType::Text).optional("the column's name").advanced(),
];

const COLUMNS: Field = Field::new("columns", "Source columns", FieldType::Selection(NameSource::Series))
    .help("Column names, in which * matches any text.")
    .default("\"all\"");

const DATES: Field = Field::new("dates", "Dates", FieldType::Names(NameSource::DateRanges))
    .help("Each is a date, such as 2026-11-27, or a range, such as 2026-11-27..2026-11-30.");

pub static FEATURES: UnionSchema = UnionSchema {
    tag: "kind",
    noun: "feature",
    variants: &[
        VariantSchema {
            name: "columns",
            label: "Columns",
            help: "Uses columns as features without changing them. This is for data that is not a time series.",
            fields: &[Field { kind: FieldType::Selection(NameSource::Columns), ..COLUMNS }],
        },
        VariantSchema {
            name: "lag",
            label: "Lags",
            help: "Past values. Lag 1 is the latest value known when the forecast is made.",
            fields: &[COLUMNS, Field::new("lags", "Lags", FieldType::Numbers(PERIODS)).default("[1]")],
        },
        VariantSchema {
            name: "rolling",
            label: "Rolling statistic",
            help: "A summary of the most recent periods. It never uses future values.",
            fields: &[
                COLUMNS,
                Field::new(
                    "stat",
                    "Statistic",
                    FieldType::Choice(&[
                        choice("mean", "Mean"),
                        choice("sum", "Sum"),
                        choice("sd", "Standard deviation"),
                    ]),
                )
                .default("\"mean\""),
                Field::new("windows", "Window lengths", FieldType::Numbers(PERIODS)).default("[3]"),
                Field::new("lag", "Lag at which the window ends", FieldType::Number(PERIODS))
                    .default("1")
                    .advanced(),
                MULTIPLY.advanced(),
            ],
        },
        VariantSchema {
            name: "change",
            label: "Momentum",
            help: "The latest value minus the value a given number of periods earlier.",
            fields: &[
                COLUMNS,
                Field::new("windows", "Periods back", FieldType::Numbers(PERIODS)).default("[3]"),
            ],
        },
        VariantSchema {
            name: "calendar",
            label: "Calendar",
            help: "Dummy variables for the hour, weekday, month or quarter of the date being forecast. The first level of each is omitted.",
            fields: &[Field::new(
                "parts",
                "Parts of the date",
                FieldType::Choices(&[
                    choice("hour", "Hour"),
                    choice("weekday", "Weekday"),
                    choice("month", "Month"),
                    choice("quarter", "Quarter"),
                ]),
            )
            .default(r#"["month"]"#)],
        },
        VariantSchema {
            name: "fourier",
            label: "Fourier terms",
            help: "Sines and cosines of the date being forecast. A few pairs describe a smooth seasonal pattern.",
            fields: &[
                Field::new("period", "Seasonal period, in rows", FieldType::real(2.0, 1e6))
                    .optional("a calendar year"),
                Field::new("order", "Sine and cosine pairs", FieldType::integer(1.0, 100.0))
                    .help("More pairs allow a sharper seasonal pattern.")
                    .default("2"),
            ],
        },
        VariantSchema {
            name: "indicator",
            label: "Indicator",
            help: "A dummy variable that is 1 for one date and 0 for all others, so that a model can treat that date as an outlier.",
            fields: &[
                Field::new("time", "Date", FieldType::Date).required(),
                Field::new("name", "Name", FieldType::Text).optional("derived from the date"),
            ],
        },
        VariantSchema {
            name: "known",
            label: "Known in advance",
            help: "A column's value on the date being forecast, such as a promotion or a price that is set in \
             advance. To give its future values, add rows with an empty target at the end of the file.",
            fields: &[Field::new("columns", "Columns", FieldType::Names(NameSource::Series)).default("[]")],
        },
        VariantSchema {
            name: "holiday",
            label: "Holidays",
            help: "One feature for each holiday. It is 1 on the holiday; in weekly or monthly data, it counts the holiday's days in each period.",
            fields: &[
                Field::new("country", "Public holidays of", FieldType::Name(NameSource::Countries))
                    .help("A country or a region. Days on which a holiday is observed are included.")
                    .optional("no country"),
                Field::new("holidays", "Holidays", FieldType::Choices(HOLIDAYS))
                    .optional("New Year's Day, Easter Sunday and Christmas Day, unless a country is set"),
            ],
        },
        VariantSchema {
            name: "event",
            label: "Event",
            help: "A feature that is 1 on the days of an event, such as a sale; in weekly or monthly data, it \
             counts the event's days in each period. Give both its past dates, from which its effect is \
             estimated, and its future dates.",
            fields: &[Field::new("name", "Name", FieldType::Text).default("\"Event\""), DATES.default("[]")],
        },
        VariantSchema {
            name: "future",
            label: "Future value",
            help: "Sets the future value of a known column or an event, to forecast a scenario. Past values do not change.",
            fields: &[
                Field::new("column", "Known column or event", FieldType::Text).required(),
                Field::new("value", "Value", ANY_NUMBER).required(),
                DATES.optional("every future period"),
            ],
        },
    ],
};

/// Named as in R's timeDate.
pub static HOLIDAYS: &[Choice] = &[
    choice("NewYearsDay", "New Year's Day"),
    choice("AshWednesday", "Ash Wednesday"),
    choice("PalmSunday", "Palm Sunday"),
    choice("GoodFriday", "Good Friday"),
    choice("Easter", "Easter Sunday"),
    choice("EasterMonday", "Easter Monday"),
    choice("LaborDay", "1 May"),
    choice("Ascension", "Ascension"),
    choice("PentecostMonday", "Whit Monday"),
    choice("USMemorialDay", "Memorial Day (US)"),
    choice("USIndependenceDay", "Independence Day (US)"),
    choice("USLaborDay", "Labor Day (US)"),
    choice("AllSouls", "All Souls' Day"),
    choice("USThanksgivingDay", "Thanksgiving (US)"),
    choice("BlackFriday", "Black Friday"),
    choice("ChristmasEve", "Christmas Eve"),
    choice("ChristmasDay", "Christmas Day"),
    choice("BoxingDay", "26 December"),
    choice("NewYearsEve", "New Year's Eve"),
];
