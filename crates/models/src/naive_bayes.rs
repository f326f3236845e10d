//! Naive Bayes, with the estimates of `naiveBayes` in R's e1071: a normal density for each numeric feature and level
//! frequencies for each categorical one. A missing value, or a level that is not in the training rows, is skipped.

use holdout_stats::Moments;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::classes::{ClassRows, group_by_class, normalize_posteriors};
use crate::tree::Feature;
use crate::{Columns, FitError};

/// Replaces a level frequency of 0, which would rule out a class whatever the other features say. It is the default
/// `threshold` of e1071.
const ZERO_FREQUENCY_REPLACEMENT: f64 = 1e-3;
/// The standard deviation of a feature that is constant in a class, as a fraction of its overall standard deviation.
/// e1071 uses this number as an absolute value, which makes its predictions depend on the feature's unit.
const CONSTANT_STD_DEV_FRACTION: f64 = 1e-3;

/// Classes in which the features are independent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NaiveBayes {
    class_count: usize,
    classes: Vec<ClassModel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ClassModel {
    class: usize,
    log_prior: f64,
    /// One per feature.
    distributions: Vec<Distribution>,
}

/// The distribution of one feature in one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Distribution {
    /// The feature is constant in the training rows, so it has no effect.
    Ignored,
    Normal {
        mean: f64,
        std_dev: f64,
    },
    /// By level index. A level that is not in the training rows has 0 in every class.
    Categorical {
        log_probabilities: Vec<f64>,
    },
}

impl NaiveBayes {
    /// Fits to `features` and the class indices in `target`, which are less than `class_count`. `laplace` is added to
    /// the count of each level in each class.
    ///
    /// # Errors
    /// [`FitError::OneClass`] if `target` has fewer than two classes.
    pub fn fit(
        features: &[Feature],
        target: &[usize],
        class_count: usize,
        laplace: f64,
    ) -> Result<Self, FitError> {
        let groups = group_by_class(target, class_count)?;
        let mut classes = groups
            .iter()
            .map(|group| ClassModel {
                class: group.class,
                log_prior: group.prior.ln(),
                distributions: Vec::new(),
            })
            .collect_vec();
        for feature in features {
            let distributions = if feature.is_category {
                fit_categorical(feature.values, &groups, laplace)
            } else {
                fit_normal(feature.values, &groups)
            };
            classes
                .iter_mut()
                .zip(distributions)
                .for_each(|(class, distribution)| class.distributions.push(distribution));
        }
        Ok(Self { class_count, classes })
    }

    /// Returns the probability of every class, row-major.
    pub fn predict(&self, columns: &Columns, row_count: usize) -> Vec<f64> {
        let scores = self.classes.iter().map(|model| {
            let mut scores = vec![model.log_prior; row_count];
            for (distribution, column) in model.distributions.iter().zip(columns) {
                distribution.add_log_densities(&mut scores, column);
            }
            (model.class, scores)
        });
        normalize_posteriors(scores, row_count, self.class_count)
    }
}

impl Distribution {
    /// Adds the log density of each non-missing value in `column` to `scores`, up to a constant shared by all classes.
    fn add_log_densities(&self, scores: &mut [f64], column: &[f64]) {
        let cells = scores.iter_mut().zip(column).filter(|(_, value)| !value.is_nan());
        match self {
            Self::Ignored => {}
            Self::Normal { mean, std_dev } => {
                let log_std_dev = std_dev.ln();
                cells.for_each(|(score, value)| {
                    *score -= log_std_dev + 0.5 * ((value - mean) / std_dev).powi(2)
                });
            }
            Self::Categorical { log_probabilities } => {
                cells.for_each(|(score, &level)| {
                    *score += log_probabilities.get(level as usize).unwrap_or(&0.0)
                });
            }
        }
    }
}

/// Returns the distribution of a numeric `column` in each of `groups`. Where a class has too few non-missing values to
/// estimate the mean or the standard deviation, that of all rows is used.
fn fit_normal(column: &[f64], groups: &[ClassRows]) -> Vec<Distribution> {
    let overall = Moments::from_values(column);
    if overall.sum_of_squares == 0.0 {
        return vec![Distribution::Ignored; groups.len()];
    }
    let fit_class = |group: &ClassRows| {
        let moments = Moments::from_values(&group.select_values(column));
        let std_dev = match moments.count {
            0 | 1 => overall.compute_std_dev(),
            _ if moments.sum_of_squares == 0.0 => CONSTANT_STD_DEV_FRACTION * overall.compute_std_dev(),
            _ => moments.compute_std_dev(),
        };
        Distribution::Normal { mean: if moments.count == 0 { overall.mean } else { moments.mean }, std_dev }
    };
    groups.iter().map(fit_class).collect()
}

/// Returns the distribution of a categorical `column` in each of `groups`. A class without any non-missing value gets
/// equal probabilities.
fn fit_categorical(column: &[f64], groups: &[ClassRows], laplace: f64) -> Vec<Distribution> {
    let overall_counts = count_levels(column);
    let level_count = overall_counts.iter().filter(|&&count| count > 0).count() as f64;
    let fit_class = |group: &ClassRows| {
        let counts = count_levels(&group.select_values(column));
        let total = counts.iter().sum::<usize>() as f64 + laplace * level_count;
        let compute_log_probability =
            |level: usize| match counts.get(level).map_or(0.0, |&count| count as f64) + laplace {
                _ if overall_counts[level] == 0 => 0.0,
                _ if total == 0.0 => -level_count.ln(),
                0.0 => ZERO_FREQUENCY_REPLACEMENT.ln(),
                count => (count / total).ln(),
            };
        Distribution::Categorical {
            log_probabilities: (0..overall_counts.len()).map(compute_log_probability).collect(),
        }
    };
    groups.iter().map(fit_class).collect()
}

/// Returns the number of non-missing `values` of each level, up to the highest level that is present.
fn count_levels(values: &[f64]) -> Vec<usize> {
    let mut counts = Vec::new();
    for level in values.iter().filter(|value| !value.is_nan()).map(|&value| value as usize) {
        counts.resize(counts.len().max(level + 1), 0);
        counts[level] += 1;
    }
    counts
}
