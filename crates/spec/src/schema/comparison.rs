//! The metrics, and the options of the comparison between models.

use super::{Choice, Field, FieldType, NameSource, choice};

pub static METRICS: &[Choice] = &[
    choice("rmse", "RMSE"),
    choice("mae", "MAE"),
    choice("mase", "MASE"),
    choice("mape", "MAPE"),
    choice("smape", "sMAPE"),
    choice("qlike", "QLIKE"),
    choice("r2", "R²"),
    choice("directional_accuracy", "Directional accuracy"),
    choice("accuracy", "Accuracy"),
    choice("sensitivity", "Sensitivity"),
    choice("specificity", "Specificity"),
    choice("precision", "Precision"),
    choice("f1", "F1"),
    choice("kappa", "Kappa"),
    choice("roc_auc", "ROC AUC"),
    choice("pr_auc", "PR AUC"),
    choice("brier", "Brier score"),
    choice("log_loss", "Log loss"),
];

pub static COMPARE: &[Field] = &[
    Field::new("baselines", "Baselines", FieldType::Names(NameSource::Models))
        .help("Every other model is tested against each of these.")
        .optional("any random walk, mean or autoregression model"),
    Field::new(
        "alternative",
        "Alternative hypothesis",
        FieldType::Choice(&[
            choice("less", "Better than the baseline (one-sided)"),
            choice("greater", "Worse than the baseline (one-sided)"),
            choice("two_sided", "Different from the baseline (two-sided)"),
        ]),
    )
    .default("\"two_sided\""),
    Field::new(
        "loss",
        "Loss",
        FieldType::Choice(&[choice("squared", "Squared error"), choice("absolute", "Absolute error"), choice("qlike", "QLIKE")]),
    )
    .help(
        "In classification, the squared error is the Brier score, and the absolute error counts \
         misclassified rows. QLIKE is for volatility forecasts.",
    )
    .default("\"squared\""),
    Field::new("level", "Significance level", FieldType::real(0.001, 0.5))
        .help("A difference is significant if its p-value is below this level. At 0.05, the model confidence \
         set and the confidence intervals have 95% confidence.")
        .default("0.05"),
    Field::new("from", "Also evaluate the period from", FieldType::Date)
        .help("Scores and tests the models on part of the test set as well. The results are marked as post hoc.")
        .optional("the first test row")
        .advanced(),
    Field::new("to", "Also evaluate the period up to", FieldType::Date).optional("the last test row").advanced(),
    Field::new("nested", "Models that nest the baselines", FieldType::Names(NameSource::Models))
        .help("These models are compared with each baseline by the Clark-West test.")
        .optional("the regressions that contain all the terms of another model")
        .advanced(),
    Field::new("common_rows", "Compare external forecasts on their common rows", FieldType::Flag)
        .help("Applies when every row is in the test set. If this is off, a forecast that is missing for more \
         than 20% of the rows is excluded, so that it does not shorten the comparison of the others.")
        .optional("off")
        .advanced(),
    Field::new("times", "Bootstrap samples", FieldType::integer(100.0, 20_000.0))
        .help("Used for the model confidence set, and for the confidence intervals of data that is not a time \
         series. With a single model, the intervals and the directional tests are computed only if this \
         is set, or when the page shows them.")
        .optional("1,000")
        .advanced(),
    Field::new("block", "Bootstrap block length", FieldType::integer(1.0, 100_000.0))
        .help("The number of consecutive periods that are resampled together.")
        .optional("estimated from the autocorrelation of the losses")
        .advanced(),
];
