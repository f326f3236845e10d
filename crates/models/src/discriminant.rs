//! Linear and quadratic discriminant analysis, with the estimates of `lda` and `qda` in R's MASS: priors equal to the
//! class proportions, and unbiased covariance matrices.
//!
//! Constant features and features that are collinear with earlier ones are dropped. No value may be missing.

use faer::Mat;
use holdout_stats::{Cholesky, Moments, dot};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::algebra::{add_scaled, compute_lower_gram};
use crate::classes::{ClassRows, group_by_class, normalize_posteriors};
use crate::linear::{LinearFit, SolverWarning};
use crate::scaling::build_scaled_matrix;
use crate::{Columns, FitError, Scaling};

const MAX_FEATURES: usize = 2500;
/// Rows per block in prediction, so that the centred columns stay in the CPU cache.
const BLOCK_ROWS: usize = 256;

/// Normal classes with one pooled covariance matrix, which makes each class's score linear in the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearDiscriminant {
    class_count: usize,
    /// The index and the discriminant function of each class in the training rows.
    pub scores: Vec<(usize, LinearFit)>,
    pub warning: Option<SolverWarning>,
}

impl LinearDiscriminant {
    /// Fits to `columns` and the class indices in `target`, which are less than `class_count`.
    ///
    /// # Errors
    /// [`FitError::TooFewRows`] or [`FitError::ConstantWithinClasses`] if the pooled covariance matrix is singular,
    /// [`FitError::OneClass`] and [`FitError::TooWide`].
    pub fn fit(columns: &Columns, target: &[usize], class_count: usize) -> Result<Self, FitError> {
        let groups = group_by_class(target, class_count)?;
        let (features, warning) = select_features(columns, target.len())?;
        let degrees_of_freedom = target.len() - groups.len();
        if degrees_of_freedom < features.len() {
            return Err(FitError::TooFewRows);
        }
        let (mut covariance, mut class_means) = (Mat::zeros(features.len(), features.len()), Vec::new());
        for group in &groups {
            let (means, deviations) = center_class(columns, &features, group);
            covariance += compute_lower_gram(deviations.as_ref(), 1.0 / degrees_of_freedom as f64);
            class_means.push(means);
        }
        let factor = factor_covariance(&covariance).ok_or(FitError::ConstantWithinClasses)?;
        let build_score = |(group, means): (&ClassRows, Vec<f64>)| {
            let scaled_slopes = factor.solve(&means);
            let mut intercept = group.prior.ln() - 0.5 * dot(&means, &scaled_slopes);
            let mut slopes = vec![0.0; columns.len()];
            for (&(index, scaling), slope) in features.iter().zip(scaled_slopes) {
                slopes[index] = slope * scaling.factor;
                intercept -= slopes[index] * scaling.mean;
            }
            (group.class, LinearFit { intercept, slopes, errors: None, warning: None })
        };
        Ok(Self { class_count, scores: groups.iter().zip(class_means).map(build_score).collect(), warning })
    }

    /// Returns the probability of every class, row-major.
    pub fn predict(&self, columns: &Columns, row_count: usize) -> Vec<f64> {
        let scores = self.scores.iter().map(|(class, score)| (*class, score.predict(columns, row_count)));
        normalize_posteriors(scores, row_count, self.class_count)
    }
}

/// Normal classes that each have their own covariance matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuadraticDiscriminant {
    class_count: usize,
    features: Vec<ScaledFeature>,
    densities: Vec<ClassDensity>,
    pub warning: Option<SolverWarning>,
}

/// The multivariate normal density of one class on the scaled features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ClassDensity {
    class: usize,
    /// The log of the prior, minus half the log determinant of the covariance matrix.
    log_weight: f64,
    means: Vec<f64>,
    /// The rows of L⁻¹ up to the diagonal, where L is the Cholesky factor of the covariance matrix.
    whitening: Vec<Vec<f64>>,
}

impl QuadraticDiscriminant {
    /// Fits to `columns` and the class indices in `target`, which are less than `class_count`.
    ///
    /// # Errors
    /// [`FitError::TooFewRowsPerClass`] or [`FitError::SingularClassCovariance`] if a class's covariance matrix is
    /// singular, [`FitError::OneClass`] and [`FitError::TooWide`].
    pub fn fit(columns: &Columns, target: &[usize], class_count: usize) -> Result<Self, FitError> {
        let groups = group_by_class(target, class_count)?;
        let (features, warning) = select_features(columns, target.len())?;
        if groups.iter().any(|group| group.rows.len() <= features.len()) {
            return Err(FitError::TooFewRowsPerClass);
        }
        let densities =
            groups.iter().map(|group| ClassDensity::fit(columns, &features, group)).try_collect()?;
        Ok(Self { class_count, features, densities, warning })
    }

    /// Returns the probability of every class, row-major.
    pub fn predict(&self, columns: &Columns, row_count: usize) -> Vec<f64> {
        let scores = self.densities.iter().map(|density| {
            let mut scores = vec![density.log_weight; row_count];
            for (start, block) in (0..).step_by(BLOCK_ROWS).zip(scores.chunks_mut(BLOCK_ROWS)) {
                density.subtract_half_distances(block, start, columns, &self.features);
            }
            (density.class, scores)
        });
        normalize_posteriors(scores, row_count, self.class_count)
    }
}

impl ClassDensity {
    fn fit(columns: &Columns, features: &[ScaledFeature], group: &ClassRows) -> Result<Self, FitError> {
        let (means, deviations) = center_class(columns, features, group);
        let covariance = compute_lower_gram(deviations.as_ref(), 1.0 / (group.rows.len() - 1) as f64);
        let factor = factor_covariance(&covariance).ok_or(FitError::SingularClassCovariance)?;
        let mut whitening = vec![Vec::new(); features.len()];
        for column in 0..features.len() {
            let inverse_column =
                factor.solve_lower((0..features.len()).map(|row| f64::from(row == column)).collect());
            whitening.iter_mut().zip(inverse_column).skip(column).for_each(|(row, value)| row.push(value));
        }
        let log_weight = group.prior.ln() - factor.compute_half_log_determinant();
        Ok(Self { class: group.class, log_weight, means, whitening })
    }

    /// Subtracts half of each row's squared Mahalanobis distance from `scores`, whose rows begin at `start`.
    #[inline(never)]
    fn subtract_half_distances(
        &self,
        scores: &mut [f64],
        start: usize,
        columns: &Columns,
        features: &[ScaledFeature],
    ) {
        let mut centered = Vec::with_capacity(features.len() * scores.len());
        for (&(index, scaling), mean) in features.iter().zip(&self.means) {
            centered.extend(
                columns[index][start..][..scores.len()].iter().map(|&value| scaling.apply(value) - mean),
            );
        }
        let mut whitened = vec![0.0; scores.len()];
        for weights in &self.whitening {
            whitened.fill(0.0);
            for (&weight, column) in weights.iter().zip(centered.chunks(scores.len())) {
                add_scaled(&mut whitened, weight, column);
            }
            scores.iter_mut().zip(&whitened).for_each(|(score, value)| *score -= 0.5 * value * value);
        }
    }
}

/// A column index and its standardisation.
type ScaledFeature = (usize, Scaling);

/// Returns the features that are neither constant nor collinear with earlier ones, and a warning that lists the
/// collinear ones.
fn select_features(
    columns: &Columns,
    row_count: usize,
) -> Result<(Vec<ScaledFeature>, Option<SolverWarning>), FitError> {
    if columns.len() > MAX_FEATURES {
        return Err(FitError::TooWide);
    }
    let scalings = columns.iter().map(|column| Scaling::fit(column, Moments::compute_std_dev)).collect_vec();
    let factor =
        factor_lower(&compute_lower_gram(build_scaled_matrix(columns, &scalings, row_count).as_ref(), 1.0));
    let (collinear, kept): (Vec<usize>, Vec<usize>) = scalings
        .iter()
        .positions(|scaling| scaling.factor > 0.0)
        .partition(|&index| factor.is_redundant(index));
    let warning = (!collinear.is_empty()).then_some(SolverWarning::Collinear(collinear));
    Ok((kept.into_iter().map(|index| (index, scalings[index])).collect(), warning))
}

/// Returns the means of the scaled `features` in `group`, and its rows' deviations from them.
fn center_class(columns: &Columns, features: &[ScaledFeature], group: &ClassRows) -> (Vec<f64>, Mat<f64>) {
    let (mut means, mut deviations) = (Vec::new(), Mat::zeros(group.rows.len(), features.len()));
    for (position, &(index, scaling)) in features.iter().enumerate() {
        let values = group.select_values(columns[index]);
        let moments = Moments::from_values(&values);
        means.push(scaling.apply(moments.mean));
        // A constant feature keeps deviations of exactly 0, so that rounding error is not taken for variance.
        if moments.sum_of_squares > 0.0 {
            let cells = deviations.col_as_slice_mut(position).iter_mut().zip(values);
            cells.for_each(|(cell, value)| *cell = (value - moments.mean) * scaling.factor);
        }
    }
    (means, deviations)
}

/// Returns the Cholesky factor of the symmetric matrix whose lower triangle is in `lower`.
fn factor_lower(lower: &Mat<f64>) -> Cholesky {
    Cholesky::new((0..lower.nrows()).map(|row| (0..=row).map(|column| lower[(row, column)]).collect()))
}

/// Returns the Cholesky factor of `covariance`, or None if it is singular.
fn factor_covariance(covariance: &Mat<f64>) -> Option<Cholesky> {
    Some(factor_lower(covariance))
        .filter(|factor| (0..covariance.nrows()).all(|index| !factor.is_redundant(index)))
}
