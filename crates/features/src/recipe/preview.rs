//! The table after each recipe step, with a description of the fitted step.

use holdout_dataset::{PreviewRequest, RecipeStepPreview};
use holdout_spec::Diagnostic;
use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_table::SpreadsheetCell;
use itertools::Itertools;

use super::dates::convert_days_to_timestamp;
use super::fitted_step::{FittedStep, StepOperation};
use super::matrix::{Feature, FeatureMatrix};
use super::numeric::{Basis, round_significant};
use super::pca_cache::PcaCache;
use super::training_data::{Coverage, TrainingData};
use crate::dataset::{Dataset, FeatureType};

pub fn preview_recipe(
    task: &PreviewRequest,
    dataset: &Dataset,
    pca_cache: &PcaCache,
) -> Result<Vec<RecipeStepPreview>, Diagnostic> {
    let stage = |matrix: &FeatureMatrix, summary: String, learned| {
        let last = matrix.len().saturating_sub(RecipeStepPreview::ROW_COUNT)..matrix.len();
        RecipeStepPreview {
            names: matrix.features.iter().map(|feature| feature.name.to_string()).collect(),
            latest: matrix
                .features
                .iter()
                .map(|feature| {
                    last.clone().map(|row| to_spreadsheet_cell(feature, feature.values[row])).collect()
                })
                .collect(),
            labels: last.clone().map(|row| matrix.format_row_label(row)).collect(),
            rows: matrix.len(),
            missing: matrix.count_missing(),
            numbers: matrix.features.iter().map(count_encoded_columns).sum(),
            summary,
            learned,
        }
    };
    let (matrix, target) =
        (FeatureMatrix::new(dataset, &task.train), task.train.select_values(&dataset.metadata.target));
    let mut training = TrainingData::new(matrix, target, task.seed, Coverage::DatasetRows);
    let mut stages = vec![stage(&training.matrix, String::new(), Vec::new())];
    for (index, step) in task.recipe.iter().enumerate() {
        let locate_error = |diagnostic: Diagnostic| diagnostic.with_parent(&task.recipe_path.index(index));
        let fitted_step = FittedStep::fit(step, &training, pca_cache).map_err(locate_error)?;
        let summary = fitted_step.format_summary(&training.matrix);
        let parameters = fitted_step.select_features(&training.matrix).enumerate();
        let parameters = parameters
            .filter_map(|(index, feature)| {
                Some((feature.name.to_string(), fitted_step.describe_parameters(index, feature)?))
            })
            .collect();
        fitted_step.apply_to_training(&mut training).map_err(locate_error)?;
        stages.push(stage(&training.matrix, summary, parameters));
    }
    Ok(stages)
}

fn count_encoded_columns(feature: &Feature) -> usize {
    let FeatureType::Category(_) = feature.feature_type else { return 1 };
    let seen = feature.values.iter().filter(|code| !code.is_nan()).unique_by(|code| code.to_bits());
    seen.count().saturating_sub(1)
}

fn to_spreadsheet_cell(feature: &Feature, value: f64) -> SpreadsheetCell {
    match &feature.feature_type {
        FeatureType::Category(levels) if !value.is_nan() => {
            SpreadsheetCell::Text(levels[value as usize].clone())
        }
        FeatureType::Date if !value.is_nan() => SpreadsheetCell::Date(convert_days_to_timestamp(value)),
        _ => SpreadsheetCell::Number(value),
    }
}

impl FittedStep {
    /// What it will do to `matrix`, in a sentence.
    fn format_summary(&self, matrix: &FeatureMatrix) -> String {
        let (features, feature_count) =
            (self.select_features(matrix), pluralize(self.columns.len(), "feature"));
        let names = format_list(features.clone().map(|feature| &feature.name));
        match &self.operation {
            StepOperation::Fill(_) => {
                match features
                    .clone()
                    .flat_map(|feature| feature.values.iter())
                    .filter(|value| value.is_nan())
                    .count()
                {
                    0 => "These rows have no missing values.".into(),
                    cells => format!(
                        "Imputes {} of {}.",
                        pluralize(cells, "cell"),
                        format_list(
                            features.filter(|feature| feature.has_missing()).map(|feature| &feature.name)
                        )
                    ),
                }
            }
            StepOperation::Keep(kept) => {
                format!(
                    "Keeps {} of {}.",
                    format_thousands(kept.len()),
                    pluralize(matrix.len(), "training row")
                )
            }
            StepOperation::Remove if self.columns.is_empty() => "Drops nothing in these rows.".into(),
            _ if self.columns.is_empty() => "This step applies to none of the features.".into(),
            StepOperation::Remove => format!("Drops {names}."),
            StepOperation::Rescale { .. } => format!("Rescales {feature_count}."),
            StepOperation::Log { .. } | StepOperation::Sqrt => format!("Transforms {feature_count}."),
            StepOperation::Power { powers, .. } => {
                format!("Transforms {} of {feature_count}.", powers.iter().flatten().count())
            }
            StepOperation::Clip(_) => format!("Clips {feature_count}."),
            StepOperation::Cut(_) => format!("Cuts {names} into bins."),
            StepOperation::Expand(bases) => {
                format!(
                    "Creates {} from {names}.",
                    pluralize(bases.iter().map(Basis::count_terms).sum(), "term")
                )
            }
            StepOperation::Combine { pairs, divides } => {
                format!("Adds {}.", pluralize(pairs.len(), if *divides { "ratio" } else { "product" }))
            }
            StepOperation::Recode(_) => format!("Sets the levels of {names}."),
            StepOperation::Dummy(dummies) => format!(
                "Creates {} from {names}.",
                pluralize(
                    dummies.iter().map(|encoding| encoding.encoded_levels.len()).sum(),
                    "dummy variable"
                )
            ),
            StepOperation::DateParts(parts) => format!("Adds {} of {names}.", pluralize(parts.len(), "part")),
            StepOperation::Holidays(holidays) => {
                format!("Marks {} in {names}.", pluralize(holidays.len(), "holiday"))
            }
            StepOperation::Project { components, names, .. } => format!(
                "Creates {}, explaining {:.0}% of the variance of {feature_count}.",
                pluralize(names.len(), "component"),
                100.0 * components.explained_variance_ratio,
            ),
        }
    }

    /// Describes the fitted parameters of the feature at `index` among the step's columns.
    fn describe_parameters(&self, index: usize, feature: &Feature) -> Option<String> {
        Some(match &self.operation {
            StepOperation::Fill(fillings) => match to_spreadsheet_cell(feature, fillings[index]) {
                SpreadsheetCell::Text(level) => format!("Imputes {level}"),
                _ => format!("Imputes {}", round_significant(fillings[index])),
            },
            StepOperation::Rescale { scalings, .. } => format!(
                "Subtracts {} and divides by {}",
                round_significant(scalings[index].0),
                round_significant(1.0 / scalings[index].1)
            ),
            StepOperation::Power { powers, .. } => powers[index]
                .map_or("Unchanged: no power suits its values".into(), |power| format!("Power {power:.3}")),
            StepOperation::Clip(ends) if ends[index].0.is_infinite() => "Unchanged: it has no values".into(),
            StepOperation::Clip(ends) => {
                format!("From {} to {}", round_significant(ends[index].0), round_significant(ends[index].1))
            }
            StepOperation::Cut(bins) => bins[index].1.iter().join("; "),
            StepOperation::Expand(bases) => match &bases[index] {
                Basis::Natural(knots) => {
                    format!("Knots at {}", knots.iter().map(|&knot| round_significant(knot)).join(", "))
                }
                basis => format!("Degree {}", basis.count_terms()),
            },
            StepOperation::Recode(recodings) => {
                format!("Levels {}", format_list(recodings[index].levels.iter()))
            }
            StepOperation::Dummy(dummies) => {
                format!("The reference level is {}", feature.levels()[dummies[index].reference?])
            }
            _ => return None,
        })
    }
}
