use holdout_spec::schema::TaskType;
use holdout_spec::{ExperimentJson, JsonPath, ModelInputs, ModelKind};
use serde_json::{Value, json};

use super::features::FeatureSet;
use super::{SeriesInfo, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TargetPreset {
    Return,
    Direction,
    Volatility,
}

impl TargetPreset {
    pub const ALL: [Self; 3] = [Self::Return, Self::Direction, Self::Volatility];

    /// Returns the label and the description.
    pub fn get_label_and_description(self) -> (&'static str, &'static str) {
        match self {
            Self::Return => ("Return", "The next period's change, in percent."),
            Self::Direction => ("Direction", "Whether the value goes up or down in the next period."),
            Self::Volatility => ("Volatility", "The annualized standard deviation of future returns."),
        }
    }

    /// Sets this target in `document`, with the matching features, models and metrics.
    pub fn apply(self, document: &mut ExperimentJson, series: SeriesInfo) {
        let Some(column) = document.get_text("target.column").map(str::to_owned) else { return };
        let (column, value_kind) = match series.infer_value_kind(document, &column) {
            ValueKind::Levels => (derive_returns(document, &column, series), ValueKind::Fractions),
            value_kind => (column, value_kind),
        };
        let (unit, scale) = if value_kind == ValueKind::Fractions { ("%", 100.0) } else { ("", 1.0) };
        let label = |name: &str, period: &str| match unit {
            "" => format!("{name} of {column}"),
            _ => format!("{name} ({unit} a {period})"),
        };
        let period = series.frequency.unit();
        let (target, set, metrics) = match self {
            Self::Return => (
                json!({"column": column, "horizon": 1, "multiply": scale, "label": label("Return", period)}),
                FeatureSet::Lags,
                json!(["rmse", "mae", "r2"]),
            ),
            Self::Direction => (
                json!({"column": column, "horizon": 1, "as": "sign", "event": "up", "label": "Direction"}),
                FeatureSet::Lags,
                json!(["accuracy", "roc_auc", "log_loss"]),
            ),
            Self::Volatility => {
                let in_year = series.frequency.periods_per_year();
                let target = json!({
                    "column": column, "horizon": series.get_window_lengths()[1], "aggregate": "sd",
                    "multiply": scale * in_year.unwrap_or(1.0).sqrt(),
                    "label": label("Volatility", in_year.map_or(period, |_| "year")),
                });
                (target, FeatureSet::Har, json!(["rmse", "qlike", "r2"]))
            }
        };
        // The quick forecast tests on a few last periods, which is too few for noisy returns.
        if document
            .get_items(&JsonPath::from_dotted("models"))
            .iter()
            .any(|model| ModelKind::from_json(model) == Some(ModelKind::Auto))
        {
            document.0["split"] = json!({"kind": "time", "test": 0.2});
            document.0["resampling"] = json!({"kind": "time_folds", "v": (series.periods / 100).clamp(2, 5)});
        }
        (document.0["target"], document.0["metrics"], document.0["features"]) = (target, metrics, json!([]));
        document.0["features"] = set.add_to_features(document, series).unwrap_or(json!([]));
        let models = document.0.get_mut("models").and_then(Value::as_array_mut);
        models.into_iter().flatten().for_each(remove_named_feature_steps);
        remove_named_feature_steps(&mut document.0);
        document.0["models"] = self.select_models(document).into();
        document.set(&JsonPath::from_dotted("compare"), None);
    }

    /// The names and kinds of the models that go with this target.
    fn list_default_models(self) -> &'static [(&'static str, ModelKind)] {
        match self {
            Self::Return => &[("Mean", ModelKind::Mean), ("Least squares", ModelKind::Linear)],
            Self::Direction => {
                &[("Majority class", ModelKind::Mean), ("Logistic regression", ModelKind::Logistic)]
            }
            Self::Volatility => {
                &[("Random walk", ModelKind::Naive), ("HAR", ModelKind::Linear), ("GARCH", ModelKind::Garch)]
            }
        }
    }

    /// Returns the document's models that support the target, and the default models that it lacks.
    fn select_models(self, document: &ExperimentJson) -> Vec<Value> {
        let task_type = TaskType { is_series: true, has_classes: Some(self == Self::Direction) };
        let is_compatible = |model: &&Value| {
            let Some(kind) = ModelKind::from_json(model) else { return false };
            let is_default_of =
                |preset: Self| preset.list_default_models().iter().any(|default| default.1 == kind);
            // A preset's model without options has a name that may no longer apply.
            let has_options = model.as_object().is_some_and(|fields| fields.len() > 2);
            let is_stale_default = Self::ALL.into_iter().any(is_default_of) && !has_options;
            task_type.allows_model(kind)
                && !is_stale_default
                && match kind.capabilities().inputs {
                    ModelInputs::Features(_) => true,
                    ModelInputs::TargetLags => kind.capabilities().needs_training_rows,
                    ModelInputs::TargetHistory => is_default_of(self),
                    ModelInputs::None | ModelInputs::Column | ModelInputs::Members => false,
                }
        };
        let mut kept: Vec<Value> = document
            .get_items(&JsonPath::from_dotted("models"))
            .iter()
            .filter(is_compatible)
            .cloned()
            .collect();
        kept.iter_mut()
            .filter_map(Value::as_object_mut)
            .for_each(|model| drop(model.shift_remove("transform")));
        let missing_models = self
            .list_default_models()
            .iter()
            .filter(|(name, _)| kept.iter().all(|model| model["name"] != *name));
        let missing_models: Vec<Value> =
            missing_models.map(|(name, kind)| json!({"name": name, "model": kind.name()})).collect();
        [missing_models, kept].concat()
    }
}

/// Removes the steps that name features from the recipe of `owner`, because those features no longer exist.
fn remove_named_feature_steps(owner: &mut Value) {
    let Some(steps) = owner.get_mut("recipe").and_then(Value::as_array_mut) else { return };
    steps.retain(|step| !step["columns"].is_array());
    if let (true, Some(owner)) = (steps.is_empty(), owner.as_object_mut()) {
        owner.shift_remove("recipe");
    }
}

/// Returns the name of a column with the relative changes of `prices`, adding its derivation if needed.
fn derive_returns(document: &mut ExperimentJson, prices: &str, series: SeriesInfo) -> String {
    let mut steps = document.get_items(&JsonPath::from_dotted("derive")).to_vec();
    let existing = steps.iter().find(|step| step["transform"] == "pct_change" && step["from"] == prices);
    if let Some(name) = existing.and_then(|step| step["name"].as_str()) {
        return name.to_owned();
    }
    let mut name = "return".to_owned();
    while series.table.get_column(&name).is_some() || steps.iter().any(|step| step["name"] == name.as_str()) {
        name = format!("{prices} {name}");
    }
    steps.push(json!({"transform": "pct_change", "from": prices, "name": name}));
    document.0["derive"] = steps.into();
    name
}
