//! Target transforms: when they are valid, and when they are advisable.

use holdout_spec::text::format_list;
use holdout_spec::{Diagnostic, JsonPath, Transform};
use holdout_table::Assumption;
use holdout_table::explore::compute_correlation;
use itertools::Itertools;

use crate::plan::ExperimentPlan;

/// The R² of a linear trend above which the target counts as trending.
const MIN_TREND_R2: f64 = 0.8;

impl ExperimentPlan {
    pub fn get_transform(&self, model: usize) -> Transform {
        self.experiment.models[model].transform()
    }

    fn format_model_names(&self, models: impl Iterator<Item = usize>) -> String {
        format_list(models.map(|model| &self.experiment.models[model].name))
    }

    /// Rejects a transform that is undefined for some value of the target.
    pub fn check_transforms(&self) -> Result<(), Diagnostic> {
        let (metadata, target) = (&self.metadata, &self.experiment.dataset.target);
        let transformed =
            (0..self.experiment.models.len()).filter(|&model| self.get_transform(model) != Transform::None);
        for model in transformed.unique_by(|&model| self.get_transform(model)) {
            let (transform, entry) = (self.get_transform(model), &self.experiment.models[model]);
            let path = if transform == target.transform {
                JsonPath::from_dotted("target")
            } else {
                entry.path.clone()
            };
            let reject = |message: String| Err(path.key("transform").to_diagnostic(message));
            let noun = transform.noun();
            if metadata.classes.is_some() {
                return reject(format!("A {noun} cannot be applied to a target with classes."));
            }
            if metadata.is_tabular() && transform.is_difference() {
                return reject(format!("A {noun} requires a time series, but the data has no date column."));
            }
            let is_undefined = |value: &&f64| !transform.apply(**value, 1.0).is_finite();
            let invalid_target = metadata.target.iter().find_position(is_undefined).map(|(row, value)| {
                (
                    value,
                    metadata.times().get(row).map_or(metadata.format_row_label(row), |&time| {
                        metadata.frequency.format_label(time)
                    }),
                )
            });
            let latest =
                metadata.latest().iter().find_position(is_undefined).filter(|_| transform.is_difference());
            if let Some((value, when)) =
                invalid_target.or(latest.map(|(row, value)| (value, metadata.format_row_label(row))))
            {
                return reject(format!("\"{}\" has no {noun}: it is {value} in {when}.", target.label()));
            }
        }
        Ok(())
    }

    /// Whether the target climbs or falls steadily through the training rows.
    pub fn has_trend(&self) -> bool {
        if self.metadata.is_tabular() || self.metadata.classes.is_some() {
            return false;
        }
        let values = &self.metadata.target[..self.folds.training_rows];
        let rows = (0..values.len()).map(|row| row as f64).collect_vec();
        compute_correlation(values, &rows).is_some_and(|r| r * r > MIN_TREND_R2)
    }

    /// The models that cannot extrapolate, and that learn the target's difference or else do not.
    fn list_bounded_models(&self, is_differenced: bool) -> Vec<usize> {
        let models = self.experiment.models.iter();
        models
            .positions(|model| {
                model.kind.capabilities().needs_differencing()
                    && model.transform().is_difference() == is_differenced
            })
            .collect()
    }

    /// A warning, if the target has a trend and some model cannot follow it.
    pub fn format_trend_warning(&self) -> Option<String> {
        let names = self.format_model_names(self.list_bounded_models(false).into_iter());
        (!names.is_empty() && self.has_trend()).then(|| {
            format!("The target has a trend, which {names} cannot extrapolate beyond the values in the training set.")
        })
    }

    pub fn describe_differencing(&self) -> Option<Assumption> {
        let models = self.list_bounded_models(true);
        if models.is_empty() || self.experiment.dataset.target.transform.is_difference() || !self.has_trend()
        {
            return None;
        }
        let text = format!(
            "The target has a trend, so it is differenced for {}",
            self.format_model_names(models.iter().copied())
        );
        let set_transform = |assumption: Assumption, model: &usize| {
            assumption.with_edit(&["models", &model.to_string(), "transform"], "none")
        };
        Some(models.iter().fold(Assumption::new(text).with_label("Do not difference it"), set_transform))
    }

    pub fn list_transform_notes(&self) -> Vec<String> {
        let all = 0..self.experiment.models.len();
        let note = |transform: Transform| {
            let names =
                self.format_model_names(all.clone().filter(|&model| self.get_transform(model) == transform));
            let noun = transform.noun();
            format!(
                "{names} modelled the {noun} of the target. The forecasts were back-transformed before they were scored."
            )
        };
        let used = all
            .clone()
            .map(|model| self.get_transform(model))
            .filter(|&transform| transform != Transform::None)
            .unique();
        let warning = self.format_trend_warning().map(|warning| warning + " Model its difference instead.");
        used.map(note).chain(warning).collect()
    }
}
