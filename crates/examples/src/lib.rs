//! The data and studies that ship with Holdout. The command line embeds the data; the page fetches it.

mod lessons;

use holdout_spec::text::format_unknown_name;
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath};

pub use self::lessons::{BundledLesson, LESSONS};

pub struct Example {
    /// An experiment reads its data as `example:NAME`.
    pub name: &'static str,
    pub title: &'static str,
    pub question: &'static str,
    pub topics: &'static str,
    pub credit: &'static str,
    study: &'static str,
    thumbnail: &'static str,
    #[cfg(not(target_arch = "wasm32"))]
    pub data: &'static [u8],
}

pub static EXAMPLES: &[Example] = &[
    Example {
        name: "us-inflation",
        title: "US inflation",
        question: "Can the lasso, ridge regression, trees and neural networks beat a random walk and an AR(1) model?",
        topics: "Rolling windows · Principal components · Diebold-Mariano",
        credit: include_str!("../credits/us-inflation.txt").trim_ascii(),
        study: include_str!("../studies/us-inflation.json"),
        thumbnail: include_str!("../data/us-inflation.thumbnail.txt"),
        #[cfg(not(target_arch = "wasm32"))]
        data: include_bytes!("../data/us-inflation.csv.gz"),
    },
    Example {
        name: "air-passengers",
        title: "Air passengers",
        question: "Does the average of ETS, ARIMA and Theta beat each of them, from one month to one year ahead?",
        topics: "Trend and seasonality · Several horizons · Combining forecasts",
        credit: include_str!("../credits/air-passengers.txt").trim_ascii(),
        study: include_str!("../studies/air-passengers.json"),
        thumbnail: include_str!("../data/air-passengers.thumbnail.txt"),
        #[cfg(not(target_arch = "wasm32"))]
        data: include_bytes!("../data/air-passengers.csv.gz"),
    },
    Example {
        name: "oil-volatility",
        title: "Oil volatility",
        question: "Tomorrow's oil price cannot be forecast. Can next month's volatility?",
        topics: "HAR regression · GARCH · QLIKE",
        credit: include_str!("../credits/oil-volatility.txt").trim_ascii(),
        study: include_str!("../studies/oil-volatility.json"),
        thumbnail: include_str!("../data/oil-volatility.thumbnail.txt"),
        #[cfg(not(target_arch = "wasm32"))]
        data: include_bytes!("../data/oil-volatility.csv.gz"),
    },
    Example {
        name: "consumer-spending",
        title: "US consumer spending",
        question: "Can a deep network or an LSTM forecast a rising series as well as a random walk does?",
        topics: "Dropout · LSTM · Rolling windows",
        credit: include_str!("../credits/consumer-spending.txt").trim_ascii(),
        study: include_str!("../studies/consumer-spending.json"),
        thumbnail: include_str!("../data/consumer-spending.thumbnail.txt"),
        #[cfg(not(target_arch = "wasm32"))]
        data: include_bytes!("../data/consumer-spending.csv.gz"),
    },
    Example {
        name: "credit",
        title: "Credit scoring",
        question: "Which loans will go bad, and what cut-off should the bank use?",
        topics: "Logistic regression · Cross-validation · The cut-off",
        credit: include_str!("../credits/credit.txt").trim_ascii(),
        study: include_str!("../studies/credit.json"),
        thumbnail: include_str!("../data/credit.thumbnail.txt"),
        #[cfg(not(target_arch = "wasm32"))]
        data: include_bytes!("../data/credit.csv.gz"),
    },
    Example {
        name: "hotel-rates",
        title: "Hotel rates",
        question: "What will a room cost, and how much does tuning improve boosted trees?",
        topics: "Trees and forests · Boosting · Grid and Bayesian search",
        credit: include_str!("../credits/hotel-rates.txt").trim_ascii(),
        study: include_str!("../studies/hotel-rates.json"),
        thumbnail: include_str!("../data/hotel-rates.thumbnail.txt"),
        #[cfg(not(target_arch = "wasm32"))]
        data: include_bytes!("../data/hotel-rates.csv.gz"),
    },
    Example {
        name: "penguins",
        title: "Penguins",
        question: "Can the shape of a penguin's bill tell you which of three species it is?",
        topics: "Three classes · Nearest neighbours · Decision boundaries",
        credit: include_str!("../credits/penguins.txt").trim_ascii(),
        study: include_str!("../studies/penguins.json"),
        thumbnail: include_str!("../data/penguins.thumbnail.txt"),
        #[cfg(not(target_arch = "wasm32"))]
        data: include_bytes!("../data/penguins.csv.gz"),
    },
];

impl Example {
    /// The example that `source` names, or None if it is no `example:NAME`.
    pub fn from_source(source: &str) -> Option<Result<&'static Self, Diagnostic>> {
        let name = source.strip_prefix("example:")?;
        let unknown = || {
            JsonPath::from_dotted("data.source").to_diagnostic(format_unknown_name(
                "example",
                name,
                EXAMPLES.iter().map(|example| example.name),
            ))
        };
        Some(EXAMPLES.iter().find(|example| example.name == name).ok_or_else(unknown))
    }

    /// The study, tuned on its last few windows.
    pub fn build_quick_study(&self) -> ExperimentJson {
        ExperimentJson::parse(self.study).expect("a bundled study is valid")
    }

    /// The study, tuned on every window.
    pub fn build_full_study(&self) -> ExperimentJson {
        let mut document = self.build_quick_study();
        document.set(&JsonPath::from_dotted("resampling.last"), None);
        document
    }

    /// The quick study, with Chronos-2 as one more model.
    pub fn build_pretrained_study(&self) -> ExperimentJson {
        let mut document = self.build_quick_study();
        if let Some(models) = document.0["models"].as_array_mut() {
            models.push(serde_json::json!({"name": "Chronos-2", "model": "chronos"}));
        }
        document
    }

    /// The shape of its series, as heights from 0 to 100.
    pub fn thumbnail(&self) -> impl Iterator<Item = u8> {
        self.thumbnail.split_whitespace().filter_map(|height| height.parse().ok())
    }
}
