//! The notes that accompany the results.

use holdout_dataset::{FitWarning, FitWarnings, Fold};
use holdout_evaluation::Scorer;
use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{Metric, Resampling, Results};
use holdout_study::ExperimentPlan;
use indexmap::IndexMap;

/// Lists the notes that are known before any fit.
pub fn list_plan_notes(study: &ExperimentPlan) -> Vec<String> {
    let ExperimentPlan { metadata, folds, .. } = study;
    let purge = study.experiment.split.is_purged();
    let mut notes = metadata.notes.clone();
    let purged = if metadata.is_tabular() { 0 } else { folds.test_rows.span().start - folds.training_rows };
    let is_affected_by_purging = |model| study.get_model(model).capabilities().is_affected_by_purging();
    if !purge {
        notes.push(match metadata.horizon {
            1 => "Purging is off, which makes no difference at a horizon of one period.".into(),
            _ => "Purging is off, so training targets overlap the rows used for evaluation and the scores are too optimistic.".into(),
        });
    } else if purged > 0 && (0..study.candidates.len()).any(is_affected_by_purging) {
        notes.push(format!(
            "Purged {} before the test set, so that no training target overlaps it. Every other training set is purged in the same way.",
            pluralize(purged, "row"),
        ));
    }
    for (folds, rows) in [(&folds.test, "test"), (&folds.resamples, "validation")] {
        let scorer = Scorer::from_folds(study, folds);
        notes.extend(study.experiment.metrics.iter().filter_map(|&metric| {
            Some(format!(
                "{} is not computed on the {rows} rows, because {}.",
                metric.label(),
                scorer.find_undefined_reason(metric)?
            ))
        }));
    }
    notes.extend(list_split_notes(study));
    notes.extend(study.list_transform_notes());
    notes
}

fn list_split_notes(study: &ExperimentPlan) -> Vec<String> {
    let ExperimentPlan { experiment, metadata, folds, .. } = study;
    let mut notes = Vec::new();
    if study.has_leaky_resampling() {
        notes.push(
            "The folds are random, so each model is trained on rows that come after the rows that it is \
         evaluated on. Every validation score is too optimistic."
                .into(),
        );
    }
    if matches!(experiment.split, holdout_spec::Split::Group { .. })
        && !matches!(
            experiment.resampling,
            None | Some(Resampling::GroupVfold { .. } | Resampling::Column { .. })
        )
    {
        notes.push("The test split keeps groups together but the resamples do not, so the validation scores may be too optimistic.".into());
    }
    if let (Some(subjects), holdout_spec::Split::Random { .. }) = (&metadata.subjects, &experiment.split) {
        notes.push(format!(
            "The experiment asks for a random split, so rows with the same {} are in both the training \
             set and the test set. The scores may be too optimistic.",
            subjects.column
        ));
    }
    let Some(classes) = &metadata.classes else { return notes };
    let has_one_class = |fold: &&Fold| {
        fold.assess.iter().all(|row| metadata.target[row] == metadata.target[fold.assess.get_row(0)])
    };
    let single_class_count = folds.resamples.iter().filter(has_one_class).count();
    if single_class_count > 0 && !experiment.resampling.as_ref().is_some_and(Resampling::is_pooled) {
        notes.push(format!(
            "In {}, all the validation rows belong to one class. Such resamples are left out of the mean AUC.",
            pluralize(single_class_count, "resample")
        ));
    }
    let mut is_seen = vec![folds.training_rows == 0; classes.names.len()];
    folds.test[0].train.iter().for_each(|row| is_seen[metadata.target[row] as usize] = true);
    let unseen = format_list(classes.names.iter().zip(is_seen).filter(|entry| !entry.1).map(|entry| entry.0));
    notes.extend(
        (!unseen.is_empty()).then(|| {
            format!("The training set has no rows of the class {unseen}, so no model can predict it.")
        }),
    );
    notes
}

/// Formats each distinct warning once, prefixed with all the models that raised it.
pub fn list_warning_notes<'a>(
    warnings_by_model: impl Iterator<Item = (&'a str, &'a FitWarnings)>,
) -> Vec<String> {
    let mut models_by_sentence: IndexMap<String, Vec<&str>> = IndexMap::new();
    for (model, warnings) in warnings_by_model {
        for (warning, features) in warnings {
            if *warning == FitWarning::SeasonTooLongForFold
                && warnings.get(&FitWarning::SeasonTooLong) == Some(features)
            {
                continue;
            }
            models_by_sentence
                .entry(format_warning(*warning, &format_list(features)))
                .or_default()
                .push(model);
        }
    }
    models_by_sentence
        .into_iter()
        .map(|(sentence, models)| format!("{}: {sentence}", format_list(models)))
        .collect()
}

fn format_warning(warning: FitWarning, features: &str) -> String {
    match warning {
        FitWarning::Imputed => format!("missing values of {features} were filled with the training mean."),
        FitWarning::ImputedMode => format!("missing values of {features} were filled with the most frequent level."),
        FitWarning::CarriedForward => format!("missing values of {features} were filled with the last known value."),
        FitWarning::RecipeImputed => format!("the recipe imputed missing values of {features}."),
        FitWarning::RecipeRemoved => format!("the recipe removed {features}."),
        FitWarning::Downsampled => "the recipe left out training rows of the larger classes.".into(),
        FitWarning::UnseenLevel => format!("some rows had a level of {features} that was not in the training set. It was treated as \
         \"other\" if that level exists, and as the first level otherwise."),
        FitWarning::Separated => format!("the classes are perfectly separated by {features}, so those coefficients and their standard \
         errors are unreliable. Add a penalty to stabilize them."),
        FitWarning::Collinear => format!("the fit left out {features} because of collinearity with earlier features."),
        FitWarning::Underdetermined => {
            "there are more features than rows, so least squares fits the training set exactly. Add a penalty to reduce overfitting.".into()
        }
        FitWarning::NoSplit => "no split was kept, so it predicts the same value for every row. Allow smaller nodes, or lower \
         the gain that a split must achieve.".into(),
        FitWarning::NotConverged => "the fit did not fully converge. Try a larger penalty.".into(),
        FitWarning::SeasonTooLong => format!("the given seasonal period {features} is not used, because the series is too short for it to repeat."),
        FitWarning::SeasonTooLongForFold => format!("some test forecasts do not use the given seasonal period {features}, because their training \
         data is too short for it to repeat."),
        FitWarning::SeasonUnused => format!("the given seasonal period {features} is not used, because the model has no term for it or found no such pattern."),
        FitWarning::NoFeatures => "no features were left after the recipe, so it can predict only a constant.".into(),
    }
}

/// Names the models that have no QLIKE because a forecast is not positive.
pub fn format_qlike_note(results: &Results) -> Option<String> {
    let affected_models =
        results.models.iter().filter(|(_, model)| model.predictions.iter().any(|&value| value <= 0.0));
    let names = format_list(affected_models.map(|(name, _)| name));
    (results.metrics.contains(&Metric::Qlike)
        && !names.is_empty()
        && results.test.actual.iter().all(|&actual| actual > 0.0))
    .then(|| {
        format!(
            "{names}: QLIKE is not computed, because a forecast is zero or negative. Model the logarithm of the target to prevent this."
        )
    })
}
