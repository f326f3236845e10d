/// Identifies a view of the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewId {
    Overview,
    Forecasts,
    Outlook,
    Horizons,
    Volatility,
    Confusion,
    Probabilities,
    Predictions,
    Fit,
    Folds,
    Tests,
    Tuning,
    Search,
    Training,
    Trees,
    Coefficients,
    Importance,
    Dependence,
    Shapley,
    Selection,
    Predict,
    Notes,
}

impl ViewId {
    /// Whether the view can show the training, the validation or the test rows.
    pub fn has_partitions(self) -> bool {
        matches!(self, Self::Confusion | Self::Probabilities | Self::Predictions)
    }

    /// The view's name in addresses, embeds and lessons. Stored links depend on it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "overview",
            Self::Forecasts => "forecasts",
            Self::Outlook => "outlook",
            Self::Horizons => "horizons",
            Self::Volatility => "volatility",
            Self::Confusion => "confusion",
            Self::Probabilities => "probabilities",
            Self::Predictions => "predictions",
            Self::Fit => "fit",
            Self::Folds => "folds",
            Self::Tests => "tests",
            Self::Tuning => "tuning",
            Self::Search => "search",
            Self::Training => "training",
            Self::Trees => "trees",
            Self::Coefficients => "coefficients",
            Self::Importance => "importance",
            Self::Dependence => "dependence",
            Self::Shapley => "shapley",
            Self::Selection => "selection",
            Self::Predict => "predict",
            Self::Notes => "notes",
        }
    }
}
