use std::sync::Arc;

use holdout_dataset::{FitWarning, FitWarnings, Rows};
use holdout_models::Components;
use holdout_spec::{DatePart, Diagnostic};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::dates::{derive_date_part, derive_holiday_flag};
use super::levels::{DummyEncoding, Recoding};
use super::matrix::{Feature, FeatureMatrix};
use super::numeric::{Basis, apply_box_cox, apply_yeo_johnson, round_significant};
use crate::dataset::{FeatureType, has_extremes};

/// A recipe step with the parameters estimated from its training rows.
#[derive(Serialize, Deserialize)]
pub struct FittedStep {
    /// The positions of the features that it reads.
    pub(super) columns: Vec<usize>,
    pub(super) operation: StepOperation,
}

/// Each list has one item for each of `FittedStep::columns`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StepOperation {
    Fill(Vec<f64>),
    Remove,
    /// `(value − from) × factor + to`, with a `(from, factor)` for each column, then kept within `limits`.
    Rescale {
        scalings: Vec<(f64, f64)>,
        to: f64,
        limits: (f64, f64),
    },
    Log {
        offset: f64,
        base: Option<f64>,
    },
    Sqrt,
    Power {
        powers: Vec<Option<f64>>,
        is_box_cox: bool,
    },
    Clip(Vec<(f64, f64)>),
    Cut(Vec<(Vec<f64>, Arc<[String]>)>),
    Expand(Vec<Basis>),
    Combine {
        pairs: Vec<(usize, usize)>,
        divides: bool,
    },
    Recode(Vec<Recoding>),
    Dummy(Vec<DummyEncoding>),
    DateParts(Vec<DatePart>),
    Holidays(Vec<String>),
    /// The positions of the training rows that are kept. Other rows are unchanged.
    Keep(Rows),
    Project {
        components: Arc<Components>,
        names: Vec<String>,
        keep: bool,
    },
}

impl FittedStep {
    pub(super) fn select_features<'b, 'a>(
        &'b self,
        matrix: &'b FeatureMatrix<'a>,
    ) -> impl Iterator<Item = &'b Feature<'a>> + Clone {
        self.columns.iter().map(|&column| &matrix.features[column])
    }

    /// Records a warning for what the step will impute or remove in `matrix`. An implicit step is one that is not in
    /// the recipe.
    pub fn record_warnings(&self, matrix: &FeatureMatrix, is_implicit: bool, warnings: &mut FitWarnings) {
        if matches!(self.operation, StepOperation::Keep(_)) {
            warnings.entry(FitWarning::Downsampled).or_default();
        }
        for (position, feature) in self.select_features(matrix).enumerate() {
            let warning = match &self.operation {
                StepOperation::Project { .. } if feature.has_missing() => FitWarning::Imputed,
                StepOperation::Fill(_) if is_implicit && feature.has_missing() => {
                    if feature.levels().is_empty() { FitWarning::Imputed } else { FitWarning::ImputedMode }
                }
                StepOperation::Fill(_) if feature.has_missing() => FitWarning::RecipeImputed,
                StepOperation::Remove => FitWarning::RecipeRemoved,
                StepOperation::Recode(codes) if is_implicit && codes[position].changes_values(feature) => {
                    FitWarning::UnseenLevel
                }
                StepOperation::Dummy(dummies) if dummies[position].has_unseen_level(feature) => {
                    FitWarning::UnseenLevel
                }
                _ => continue,
            };
            warnings.entry(warning).or_default().insert(feature.name.to_string());
        }
    }

    pub fn apply(&self, matrix: &mut FeatureMatrix) -> Result<(), Diagnostic> {
        match self.operation {
            StepOperation::Fill(ref fill_values) => {
                for (&column, &fill_value) in self.columns.iter().zip(fill_values) {
                    let feature = &mut matrix.features[column];
                    if feature.has_missing() {
                        feature
                            .values
                            .to_mut()
                            .iter_mut()
                            .filter(|value| value.is_nan())
                            .for_each(|value| *value = fill_value);
                    }
                    feature.may_have_missing = false;
                }
            }
            StepOperation::Remove => matrix.remove_columns(&self.columns),
            StepOperation::Keep(_) => {}
            StepOperation::Rescale { ref scalings, to, limits: (low, high) } => {
                self.map_values(matrix, |position, value| {
                    let (from, factor) = scalings[position];
                    ((value - from) * factor + to).clamp(low, high)
                });
            }
            StepOperation::Log { offset, base } => {
                check_domain(matrix, self.select_features(matrix), "has no logarithm", |value| {
                    value + offset <= 0.0
                })?;
                let divisor = base.map_or(1.0, f64::ln);
                self.map_values(matrix, |_, value| (value + offset).ln() / divisor);
            }
            StepOperation::Sqrt => {
                check_domain(matrix, self.select_features(matrix), "has no square root", |value| {
                    value < 0.0
                })?;
                self.map_values(matrix, |_, value| value.sqrt());
            }
            StepOperation::Power { ref powers, is_box_cox } => {
                let transformed = self
                    .select_features(matrix)
                    .zip(powers)
                    .filter(|pair| is_box_cox && pair.1.is_some())
                    .map(|pair| pair.0);
                check_domain(
                    matrix,
                    transformed,
                    "needs Yeo-Johnson, because Box-Cox requires positive values",
                    |value| value <= 0.0,
                )?;
                let transform = if is_box_cox { apply_box_cox } else { apply_yeo_johnson };
                self.map_values(matrix, |position, value| {
                    powers[position].map_or(value, |power| transform(value, power))
                });
            }
            StepOperation::Clip(ref ends) => {
                self.map_values(matrix, |position, value| value.clamp(ends[position].0, ends[position].1));
            }
            StepOperation::Cut(ref bins) => {
                self.map_values(matrix, |position, value| {
                    if value.is_nan() {
                        value
                    } else {
                        bins[position].0.partition_point(|&end| end < value) as f64
                    }
                });
                self.columns.iter().zip(bins).for_each(|(&column, bins)| {
                    matrix.features[column].feature_type = FeatureType::Category(bins.1.clone())
                });
            }
            StepOperation::Recode(ref recodings) => {
                self.columns
                    .iter()
                    .zip(recodings)
                    .for_each(|(&column, recoding)| recoding.apply(&mut matrix.features[column]));
            }
            StepOperation::Expand(ref bases) => {
                matrix.check_capacity(bases.iter().map(Basis::count_terms).sum())?;
                self.append_derived(matrix, false, |position, feature| {
                    let term = |index| {
                        feature.derive_feature(
                            &bases[position].format_suffix(index),
                            FeatureType::Number,
                            |value| bases[position].evaluate(index, value),
                        )
                    };
                    (0..bases[position].count_terms()).map(term).collect()
                });
            }
            StepOperation::Dummy(ref dummies) => {
                matrix.check_capacity(dummies.iter().map(|encoding| encoding.encoded_levels.len()).sum())?;
                self.append_derived(matrix, false, |position, feature| dummies[position].apply(feature));
            }
            StepOperation::DateParts(ref parts) => {
                self.append_derived(matrix, true, |_, date| {
                    parts.iter().map(|&part| derive_date_part(date, part)).collect()
                });
            }
            StepOperation::Holidays(ref names) => {
                self.append_derived(matrix, true, |_, date| {
                    names.iter().map(|name| derive_holiday_flag(date, name)).collect()
                });
            }
            StepOperation::Combine { ref pairs, divides } => {
                let divisors = pairs
                    .iter()
                    .filter(|_| divides)
                    .map(|pair| pair.1)
                    .unique()
                    .map(|column| &matrix.features[column]);
                check_domain(matrix, divisors, "cannot be used as a divisor", |value| value == 0.0)?;
                let combined =
                    pairs.iter().map(|&(a, b)| (&matrix.features[a], &matrix.features[b])).map(|(a, b)| {
                        Feature {
                            name: format!("{}_{}_{}", a.name, if divides { "o" } else { "x" }, b.name).into(),
                            values: a
                                .values
                                .iter()
                                .zip(&*b.values)
                                .map(|(a, b)| if divides { a / b } else { a * b })
                                .collect(),
                            feature_type: FeatureType::Number,
                            may_have_missing: a.may_have_missing || b.may_have_missing,
                            source: None,
                        }
                    });
                let combined = combined.collect_vec();
                if let Some(feature) = combined.iter().find(|feature| has_extremes(&feature.values)) {
                    return Err(Diagnostic::from_message(format!(
                        "\"{}\" is too large to compute with. Rescale the features that it is derived from.",
                        feature.name
                    )));
                }
                matrix.extend(combined);
            }
            StepOperation::Project { ref components, ref names, keep } => {
                let scores = components.compute_scores(&matrix.select_columns(&self.columns), matrix.len());
                matrix.remove_columns(if keep { &[] } else { &self.columns });
                matrix.features.extend(names.iter().zip(scores).map(|(name, values)| Feature {
                    name: name.as_str().into(),
                    values: values.into(),
                    feature_type: FeatureType::Number,
                    may_have_missing: false,
                    source: None,
                }));
            }
        }
        Ok(())
    }

    fn map_values(&self, matrix: &mut FeatureMatrix, function: impl Fn(usize, f64) -> f64) {
        for (position, &column) in self.columns.iter().enumerate() {
            matrix.features[column]
                .values
                .to_mut()
                .iter_mut()
                .for_each(|value| *value = function(position, *value));
        }
    }

    /// Appends the features that `derive` creates from each column, and removes the columns unless `keeps_inputs`.
    fn append_derived(
        &self,
        matrix: &mut FeatureMatrix,
        keeps_inputs: bool,
        derive: impl Fn(usize, &Feature) -> Vec<Feature<'static>>,
    ) {
        let derived = self
            .select_features(matrix)
            .enumerate()
            .flat_map(|(position, feature)| derive(position, feature))
            .collect();
        matrix.remove_columns(if keeps_inputs { &[] } else { &self.columns });
        matrix.extend(derived);
    }
}

fn check_domain<'b>(
    matrix: &FeatureMatrix,
    features: impl Iterator<Item = &'b Feature<'b>>,
    reason: &str,
    is_outside: impl Fn(f64) -> bool,
) -> Result<(), Diagnostic> {
    for Feature { name, values, .. } in features {
        if let Some((row, value)) = values.iter().find_position(|&&value| is_outside(value)) {
            return Err(Diagnostic::from_message(format!(
                "\"{name}\" {reason}: it is {} in {}.",
                round_significant(*value),
                matrix.format_row_label(row)
            )));
        }
    }
    Ok(())
}
