//! Fits a recipe step on the training rows.

use holdout_spec::schema::TYPES;
use holdout_spec::text::{format_thousands, format_unknown_name};
use holdout_spec::{Diagnostic, JsonPath, Selection, Step, StepKind};
use holdout_stats::{Moments, compute_median, compute_quantile, find_mode, to_sorted};
use itertools::Itertools;

use super::fitted_step::{FittedStep, StepOperation};
use super::levels::{DummyEncoding, Recoding, downsample};
use super::matrix::{Feature, FeatureMatrix};
use super::numeric::{Basis, compute_bins, estimate_power, find_correlated_columns, is_nearly_constant};
use super::pca_cache::PcaCache;
use super::training_data::{Coverage, TrainingData};
use crate::dataset::FeatureType;

const NO_LIMITS: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
const MAX_CORRELATED_COLUMNS: usize = 2000;
/// In the order of the schema's `TYPES`.
const TYPE_NOUNS: [&str; 3] = ["numbers", "categories", "dates"];

fn get_type_index(feature: &Feature) -> usize {
    match feature.feature_type {
        FeatureType::Number => 0,
        FeatureType::Category(_) => 1,
        FeatureType::Date => 2,
    }
}

/// The one type of feature that a step works on.
fn get_required_type(action: &StepKind) -> Option<usize> {
    match action {
        StepKind::Zv
        | StepKind::Nzv { .. }
        | StepKind::Rm
        | StepKind::Select
        | StepKind::Downsample { .. } => None,
        StepKind::ImputeMode | StepKind::Unknown | StepKind::Other { .. } | StepKind::Dummy { .. } => Some(1),
        StepKind::Date { .. } | StepKind::Holiday { .. } => Some(2),
        _ => Some(0),
    }
}

/// A pattern skips features of the wrong type. Naming one explicitly is an error.
fn select_columns(
    matrix: &FeatureMatrix,
    selection: &Selection,
    required_type: Option<usize>,
    key: &str,
) -> Result<Vec<usize>, Diagnostic> {
    let names = || matrix.features.iter().map(|feature| &*feature.name);
    let patterns = if let Selection::Named(patterns) = selection { &patterns[..] } else { &[] };
    if let Some(name) =
        selection.find_unmatched(names().chain(matrix.removed.iter().map(|name| &**name)).chain(TYPES))
    {
        return Err(JsonPath::from_dotted(key).to_diagnostic(format_unknown_name("feature", name, names())));
    }
    let has_required_type =
        |feature: &Feature| required_type.is_none_or(|type_index| type_index == get_type_index(feature));
    if let Some(feature) = matrix
        .features
        .iter()
        .find(|feature| !has_required_type(feature) && patterns.iter().any(|name| **name == *feature.name))
    {
        let (actual, expected) =
            (TYPE_NOUNS[get_type_index(feature)], TYPE_NOUNS[required_type.unwrap_or(0)]);
        return Err(JsonPath::from_dotted(key).to_diagnostic(format!(
            "\"{}\" contains {actual}, but this step requires {expected}.",
            feature.name
        )));
    }
    let types = TYPES.map(|name| patterns.iter().any(|pattern| pattern == name));
    Ok(matrix
        .features
        .iter()
        .positions(|feature| {
            has_required_type(feature)
                && (types[get_type_index(feature)] || selection.contains(&feature.name))
        })
        .collect())
}

impl FittedStep {
    pub fn fit(step: &Step, training: &TrainingData, pca_cache: &PcaCache) -> Result<Self, Diagnostic> {
        let matrix = &training.matrix;
        let columns = select_columns(matrix, &step.columns, get_required_type(&step.action), "columns")?;
        let features = || columns.iter().map(|&column| &matrix.features[column]);
        let values = || features().map(|feature| &*feature.values);
        let removing = |columns: Vec<usize>| Ok(Self { columns, operation: StepOperation::Remove });
        let filter_columns = |test: &dyn Fn(&[f64]) -> bool| {
            columns.iter().copied().filter(|&column| test(&matrix.features[column].values)).collect()
        };
        let inverse = |scale: f64| if scale > 0.0 { 1.0 / scale } else { 1.0 };
        let operation = match step.action {
            StepKind::ImputeMean => {
                return Ok(Self::fit_imputation(&columns, training, |values| {
                    Some(Moments::from_values(values).mean)
                }));
            }
            StepKind::ImputeMedian => return Ok(Self::fit_imputation(&columns, training, compute_median)),
            StepKind::ImputeMode => return Ok(Self::fit_imputation(&columns, training, find_mode)),
            StepKind::Zv => {
                return removing(filter_columns(&|values| {
                    values.iter().filter(|value| !value.is_nan()).all_equal()
                }));
            }
            StepKind::Nzv { freq_cut, unique_cut } => {
                return removing(filter_columns(&|column| is_nearly_constant(column, freq_cut, unique_cut)));
            }
            StepKind::Corr { .. } if columns.len() > MAX_CORRELATED_COLUMNS => {
                return Err(JsonPath::from_dotted("columns").to_diagnostic(format!(
                    "The limit is {} features.",
                    format_thousands(MAX_CORRELATED_COLUMNS)
                )));
            }
            StepKind::Corr { threshold } => {
                return removing(
                    find_correlated_columns(&values().collect_vec(), threshold)
                        .into_iter()
                        .map(|index| columns[index])
                        .collect(),
                );
            }
            StepKind::Select => {
                return removing(
                    (0..matrix.features.len())
                        .filter(|column| columns.binary_search(column).is_err())
                        .collect(),
                );
            }
            StepKind::Rm => StepOperation::Remove,
            StepKind::Normalize => {
                let scalings = values()
                    .map(Moments::from_values)
                    .map(|moments| (moments.mean, inverse(moments.compute_std_dev())))
                    .collect();
                StepOperation::Rescale { scalings, to: 0.0, limits: NO_LIMITS }
            }
            StepKind::Range { min, max, .. } if min >= max => {
                return Err(JsonPath::from_dotted("max")
                    .to_diagnostic(format!("This must be greater than the lower end, {min}.")));
            }
            StepKind::Range { min, max, clipping } => {
                let ends = values().map(|column| {
                    column.iter().copied().filter(|value| !value.is_nan()).minmax().into_option()
                });
                let scalings = ends
                    .map(Option::unwrap_or_default)
                    .map(|(low, high)| (low, (max - min) * inverse(high - low)));
                StepOperation::Rescale {
                    scalings: scalings.collect(),
                    to: min,
                    limits: if clipping { (min, max) } else { NO_LIMITS },
                }
            }
            StepKind::Log { offset, base } => StepOperation::Log { offset, base },
            StepKind::Sqrt => StepOperation::Sqrt,
            StepKind::YeoJohnson | StepKind::BoxCox => {
                let is_box_cox = step.action == StepKind::BoxCox;
                StepOperation::Power {
                    powers: values().map(|column| estimate_power(column, is_box_cox)).collect(),
                    is_box_cox,
                }
            }
            StepKind::Clip { share } => {
                let ends = |values: Vec<f64>| {
                    compute_quantile(&values, share)
                        .zip(compute_quantile(&values, 1.0 - share))
                        .unwrap_or(NO_LIMITS)
                };
                StepOperation::Clip(values().map(to_sorted).map(ends).collect())
            }
            StepKind::Cut { bins: count, ref breaks } => {
                StepOperation::Cut(values().map(|column| compute_bins(column, count, breaks)).collect())
            }
            StepKind::Poly { degree } => {
                StepOperation::Expand(values().map(|column| Basis::fit_polynomial(column, degree)).collect())
            }
            StepKind::Spline { deg_free } => {
                StepOperation::Expand(values().map(|column| Basis::fit_spline(column, deg_free)).collect())
            }
            StepKind::Interact { with: None } => {
                matrix.check_capacity(columns.len() * columns.len().saturating_sub(1) / 2)?;
                StepOperation::Combine {
                    pairs: columns.iter().copied().array_combinations().map(|[a, b]| (a, b)).collect(),
                    divides: false,
                }
            }
            StepKind::Interact { with: Some(ref others) } | StepKind::Ratio { denom: ref others } => {
                let divides = matches!(step.action, StepKind::Ratio { .. });
                let others = select_columns(matrix, others, Some(0), if divides { "denom" } else { "with" })?;
                matrix.check_capacity(columns.len() * others.len())?;
                let pairs = columns.iter().copied().cartesian_product(others).filter(|(a, b)| a != b);
                StepOperation::Combine {
                    pairs: pairs
                        .unique_by(|&(a, b)| if divides || a < b { (a, b) } else { (b, a) })
                        .collect(),
                    divides,
                }
            }
            StepKind::Unknown => StepOperation::Recode(features().map(Recoding::fit_unknown).collect()),
            StepKind::Other { threshold } => StepOperation::Recode(
                features().map(|feature| Recoding::fit_other(feature, threshold)).collect(),
            ),
            StepKind::Dummy { one_hot } => StepOperation::Dummy(
                features().map(|feature| DummyEncoding::fit(feature, one_hot)).try_collect()?,
            ),
            StepKind::Date { ref features } => {
                StepOperation::DateParts(features.iter().copied().unique().collect())
            }
            StepKind::Holiday { ref holidays } => {
                StepOperation::Holidays(holidays.iter().unique().cloned().collect())
            }
            StepKind::Downsample { under_ratio } => StepOperation::Keep(downsample(training, under_ratio)),
            StepKind::Pca { .. } if columns.is_empty() => StepOperation::Remove,
            StepKind::Pca { num_comp, ref prefix, keep } => {
                let components = pca_cache.get_or_fit(&values().collect_vec(), matrix.len(), num_comp);
                let components = components.map_err(|error| {
                    Diagnostic::from_message(format!("This step failed, because {error}."))
                })?;
                // As in R's recipes, the numbers are padded to one width.
                let width = components.component_count().to_string().len();
                let component_names = (1..=components.component_count())
                    .map(|number| format!("{prefix}{number:0width$}"))
                    .collect_vec();
                let prefixed = matrix
                    .features
                    .iter()
                    .enumerate()
                    .filter(|(_, feature)| feature.name.starts_with(prefix));
                let mut remaining = prefixed
                    .filter(|(index, _)| keep || !columns.contains(index))
                    .map(|(_, feature)| &*feature.name);
                if let Some(name) =
                    remaining.find(|name| component_names.iter().any(|component_name| component_name == name))
                {
                    return Err(JsonPath::from_dotted("prefix").to_diagnostic(format!(
                        "A feature called \"{name}\" already exists. Choose another prefix."
                    )));
                }
                StepOperation::Project { components, names: component_names, keep }
            }
        };
        Ok(Self { columns, operation })
    }

    pub fn fit_imputation(
        columns: &[usize],
        training: &TrainingData,
        statistic: impl Fn(&[f64]) -> Option<f64>,
    ) -> Self {
        let features = &training.matrix.features;
        let needs_value =
            |&column: &usize| training.coverage == Coverage::AnyRows || features[column].may_have_missing;
        let columns = columns.iter().copied().filter(needs_value).collect_vec();
        // A category that is missing in every row has no level to impute.
        let get_fallback = |feature: &Feature| {
            if matches!(&feature.feature_type, FeatureType::Category(levels) if levels.is_empty()) {
                f64::NAN
            } else {
                0.0
            }
        };
        let fill_values = columns
            .iter()
            .map(|&column| &features[column])
            .map(|feature| statistic(&feature.values).unwrap_or(get_fallback(feature)));
        Self { operation: StepOperation::Fill(fill_values.collect()), columns }
    }
}
