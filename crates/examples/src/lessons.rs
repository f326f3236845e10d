pub struct BundledLesson {
    /// Its file name, and its name in URLs.
    pub name: &'static str,
    pub title: &'static str,
    pub question: &'static str,
    pub topics: &'static str,
    /// The name of the example that it reads.
    pub example: &'static str,
    #[cfg(not(target_arch = "wasm32"))]
    pub json: &'static str,
}

pub static LESSONS: &[BundledLesson] = &[
    BundledLesson {
        name: "inflation",
        title: "US inflation",
        question: "Can a hundred predictors beat a rule with two numbers?",
        topics: "Rolling windows · Lasso · Diebold-Mariano",
        example: "us-inflation",
        #[cfg(not(target_arch = "wasm32"))]
        json: include_str!("../lessons/inflation.json"),
    },
    BundledLesson {
        name: "spending",
        title: "Consumer spending",
        question: "How does a neural network learn, and why does it fail on a trend?",
        topics: "Gradients · Dropout · LSTM",
        example: "consumer-spending",
        #[cfg(not(target_arch = "wasm32"))]
        json: include_str!("../lessons/spending.json"),
    },
    BundledLesson {
        name: "markets",
        title: "Markets",
        question: "Tomorrow's price is unpredictable. Can we forecast its risk?",
        topics: "Overfitting · Data leakage · GARCH",
        example: "oil-volatility",
        #[cfg(not(target_arch = "wasm32"))]
        json: include_str!("../lessons/markets.json"),
    },
    BundledLesson {
        name: "credit",
        title: "Who defaults?",
        question: "Which loans go bad, and which should a bank refuse?",
        topics: "Recipes · Cut-offs · Cross-validation",
        example: "credit",
        #[cfg(not(target_arch = "wasm32"))]
        json: include_str!("../lessons/credit.json"),
    },
    BundledLesson {
        name: "hotels",
        title: "Hotel rates",
        question: "How much do boosted trees gain from being tuned?",
        topics: "Boosting · Grids · Bayesian search",
        example: "hotel-rates",
        #[cfg(not(target_arch = "wasm32"))]
        json: include_str!("../lessons/hotels.json"),
    },
    BundledLesson {
        name: "pretrained",
        title: "Pretrained forecasts",
        question: "Can a model that was trained on other data beat one that is fitted to yours?",
        topics: "Chronos-2 · Diebold-Mariano · Combining forecasts",
        example: "air-passengers",
        #[cfg(not(target_arch = "wasm32"))]
        json: include_str!("../lessons/pretrained.json"),
    },
];
