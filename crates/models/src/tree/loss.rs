//! The losses that boosting minimises: half the squared error, the Huber loss, or the log loss.

use holdout_stats::sum_absolute;
use wide::f64x2;

use super::scan::{FULL_SCALE, Sums, round_and_pack, round_to_i32};
use super::{Link, Target};

/// The gradient and Hessian of each row's loss, as fixed-point integers.
#[derive(Default)]
pub struct Gradients {
    pub row_sums: Vec<Sums>,
    /// The real value of a gradient sum of 1, and of a weight of 1.
    pub unit: f64,
    pub weight_unit: f64,
    pub max_step: f64,
    /// The probabilities at the start of the round, or the residuals for regression.
    predicted: Vec<f64>,
}

/// A weighted loss that is quadratic for residuals within `threshold`, and absolute beyond it.
#[derive(Clone, Copy)]
pub struct HuberLoss<'a> {
    pub threshold: f64,
    /// One positive weight for each row.
    pub row_weights: &'a [f64],
}

impl Link {
    pub fn from_target(target: Target) -> Self {
        match target.class_count {
            None => Self::Identity,
            Some(2) => Self::Logistic,
            Some(_) => Self::Softmax,
        }
    }

    /// Returns the best constant scores for `rows`.
    pub(super) fn compute_base_scores(self, target: Target, rows: &[u32]) -> Vec<f64> {
        let values = || rows.iter().map(|&row| target.values[row as usize]);
        let log_fraction = |class: usize| {
            (values().filter(|&value| value == class as f64).count() as f64 / rows.len() as f64)
                .max(1e-15)
                .ln()
        };
        match self {
            Self::Identity => vec![values().sum::<f64>() / rows.len() as f64],
            Self::Logistic => vec![log_fraction(1) - log_fraction(0)],
            Self::Softmax => (0..target.class_count.unwrap_or(0)).map(log_fraction).collect(),
        }
    }

    /// Returns the RMSE or the mean log loss of `predictions`, which are in the format of [`Self::apply`].
    pub fn compute_loss(self, predictions: &[f64], actual: &[f64]) -> f64 {
        let rows = predictions.chunks(predictions.len() / actual.len()).zip(actual);
        let count = actual.len() as f64;
        match self {
            Self::Identity => {
                (rows.map(|(row, actual)| (row[0] - actual).powi(2)).sum::<f64>() / count).sqrt()
            }
            _ => rows.map(|(row, &class)| -row[class as usize].max(1e-15).ln()).sum::<f64>() / count,
        }
    }
}

impl Gradients {
    /// Starts a round from these `scores`, `width` for each row.
    #[inline(never)]
    pub fn start_round(&mut self, link: Link, target: &[f64], scores: &[f64], width: usize) {
        self.predicted.clear();
        match link {
            Link::Identity => {
                self.predicted.extend(target.iter().zip(scores).map(|(actual, score)| actual - score))
            }
            Link::Softmax => self.predicted = link.apply(scores, width),
            Link::Logistic => self.predicted.extend(scores.chunks(2).flat_map(|pair| {
                let odds = f64x2::from_array(
                    [pair[0], pair[pair.len() - 1]].map(|score| -score.clamp(-100.0, 100.0)),
                )
                .exp();
                (f64x2::ONE / (f64x2::ONE + odds)).to_array()
            })),
        }
    }

    /// Takes one step of iteratively reweighted least squares, whose weights stand in for the Hessian.
    #[inline(never)]
    pub fn compute_for_huber_loss(&mut self, loss: HuberLoss) {
        let scale = FULL_SCALE / holdout_stats::sum(loss.row_weights);
        self.row_sums.clear();
        self.row_sums.extend(self.predicted.iter().zip(loss.row_weights).map(|(residual, row_weight)| {
            let weight = scale * row_weight / residual.abs().max(loss.threshold);
            round_and_pack(residual * weight, round_to_i32(weight * loss.threshold).max(1))
        }));
        (self.unit, self.weight_unit, self.max_step) = (loss.threshold / scale, 1.0 / scale, f64::MAX);
    }

    /// Computes the gradients for score `output`. Returns false if they would overflow.
    #[inline(never)]
    pub fn compute_for_output(&mut self, link: Link, target: &[f64], output: usize, width: usize) -> bool {
        self.row_sums.clear();
        if link == Link::Identity {
            let size = sum_absolute(&self.predicted).max(1e-200);
            let scale = FULL_SCALE / size;
            self.row_sums.extend(self.predicted.iter().map(|residual| round_and_pack(residual * scale, 1)));
            (self.unit, self.weight_unit, self.max_step) = (1.0 / scale, 1.0, f64::MAX);
            return size < 1e150;
        }
        // The K scores have only K − 1 degrees of freedom, which `factor` corrects for (Friedman, 2001).
        let (class, factor) =
            if width == 1 { (1.0, 1.0) } else { (output as f64, width as f64 / (width - 1) as f64) };
        let rows = || target.iter().zip(self.predicted.chunks(width).map(|row| row[output]));
        let terms = || {
            rows().map(|(&actual, probability)| {
                (f64::from(actual == class) - probability, probability * (1.0 - probability))
            })
        };
        let sizes = terms().fold([1e-200; 2], |sizes, term| [sizes[0] + term.0.abs(), sizes[1] + term.1]);
        let [scale, weight_scale] = sizes.map(|size| FULL_SCALE / size);
        self.row_sums.extend(
            terms().map(|term| round_and_pack(term.0 * scale, round_to_i32(term.1 * weight_scale).max(1))),
        );
        // Limits the Newton step, which overshoots where the Hessian is near zero.
        (self.unit, self.weight_unit, self.max_step) = (1.0 / scale, factor / weight_scale, 20.0);
        true
    }
}
