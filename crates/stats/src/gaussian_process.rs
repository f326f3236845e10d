//! Regression by a Gaussian process with a Matérn 5/2 kernel, one length for each input, and noise
//! (Rasmussen and Williams, 2006, algorithm 2.1 and equation 5.9).

use std::f64::consts::TAU;

use crate::{Cholesky, compute_normal_cdf, dot};

/// `kernel` holds the logarithms of the signal variance, each input's length scale, and the noise variance.
pub struct GaussianProcess {
    /// The inputs divided by `length_scales`.
    inputs: Vec<Vec<f64>>,
    length_scales: Vec<f64>,
    signal: f64,
    noise: f64,
    /// The Cholesky factor L of the covariance matrix.
    factor: Cholesky,
    /// L⁻¹ times the targets.
    whitened: Vec<f64>,
}

/// Returns the Matérn correlation of the scaled points `a` and `b`, and its derivative with respect to a log length
/// scale per unit of squared distance.
fn evaluate_matern(a: &[f64], b: &[f64]) -> (f64, f64) {
    let root = (5.0 * a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()).sqrt();
    let decay = (-root).exp();
    ((1.0 + root + root * root / 3.0) * decay, 5.0 / 3.0 * (1.0 + root) * decay)
}

fn divide_elementwise(values: &[f64], divisors: &[f64]) -> Vec<f64> {
    values.iter().zip(divisors).map(|(value, divisor)| value / divisor).collect()
}

impl GaussianProcess {
    /// The prior mean is 0. `None` if the dimensions of `inputs`, `targets` and `kernel` disagree, or the
    /// covariance matrix is singular.
    pub fn new(inputs: &[Vec<f64>], targets: &[f64], kernel: &[f64]) -> Option<Self> {
        let [signal, length_scales @ .., noise] = kernel else { return None };
        if inputs.len() != targets.len() || inputs.iter().any(|input| input.len() != length_scales.len()) {
            return None;
        }
        let (signal, noise) = (signal.exp(), noise.exp());
        let length_scales: Vec<f64> = length_scales.iter().map(|length| length.exp()).collect();
        let inputs: Vec<_> = inputs.iter().map(|input| divide_elementwise(input, &length_scales)).collect();
        let mut factor = Cholesky::default();
        for (index, input) in inputs.iter().enumerate() {
            let covariances = inputs[..index].iter().map(|other| signal * evaluate_matern(other, input).0);
            factor.push_row(covariances.chain([signal + noise]).collect(), 0.0);
            if factor.is_redundant(index) {
                return None;
            }
        }
        Some(Self {
            whitened: factor.solve_lower(targets.to_vec()),
            inputs,
            length_scales,
            signal,
            noise,
            factor,
        })
    }

    /// The mean and the standard deviation of the function at `input`, without the noise.
    pub fn predict(&self, input: &[f64]) -> (f64, f64) {
        let input = divide_elementwise(input, &self.length_scales);
        let covariances =
            self.inputs.iter().map(|training_input| self.signal * evaluate_matern(training_input, &input).0);
        let solved = self.factor.solve_lower(covariances.collect());
        (dot(&solved, &self.whitened), (self.signal - dot(&solved, &solved)).max(0.0).sqrt())
    }

    pub fn compute_log_likelihood(&self) -> f64 {
        -0.5 * (dot(&self.whitened, &self.whitened) + self.inputs.len() as f64 * TAU.ln())
            - self.factor.compute_half_log_determinant()
    }

    /// Returns the gradient of the log likelihood with respect to `kernel`.
    pub fn compute_gradient(&self) -> Vec<f64> {
        let (count, last) = (self.inputs.len(), self.length_scales.len() + 1);
        let unit = |index: usize| (0..count).map(|position| f64::from(position == index)).collect();
        let inverse: Vec<_> = (0..count).map(|index| self.factor.solve_lower(unit(index))).collect();
        let weights: Vec<_> = inverse.iter().map(|column| dot(column, &self.whitened)).collect();
        let mut gradient = vec![0.0; last + 1];
        for (i, a) in self.inputs.iter().enumerate() {
            let diagonal_weight = 0.5 * (weights[i] * weights[i] - dot(&inverse[i], &inverse[i]));
            gradient[0] += diagonal_weight * self.signal;
            gradient[last] += diagonal_weight * self.noise;
            for (j, b) in self.inputs[..i].iter().enumerate() {
                let pair_weight =
                    self.signal * (weights[i] * weights[j] - dot(&inverse[i][i..], &inverse[j][i..]));
                let (correlation, slope) = evaluate_matern(a, b);
                gradient[0] += pair_weight * correlation;
                for (sum, (a, b)) in gradient[1..].iter_mut().zip(a.iter().zip(b)) {
                    *sum += pair_weight * slope * (a - b) * (a - b);
                }
            }
        }
        gradient
    }

    /// Returns the maximum a posteriori kernel for standardized `targets` at `inputs` in the unit cube. Each log
    /// parameter has a wide normal prior, because maximum likelihood degenerates with few points.
    pub fn fit_kernel(inputs: &[Vec<f64>], targets: &[f64]) -> Option<Vec<f64>> {
        const MIN_LOG_PARAMETER: f64 = -13.0;
        let dimension_count = inputs.first()?.len();
        let length = ((0.3 * (dimension_count as f64).sqrt()).ln(), 1.0);
        let priors = [vec![(0.0, 1.0)], vec![length; dimension_count], vec![(-7.0, 2.5)]].concat();
        let mut kernel: Vec<f64> = priors.iter().map(|&(centre, _)| centre).collect();
        let (mut steps, mut best) = (vec![0.0_f64; kernel.len()], (f64::NEG_INFINITY, None));
        // Rprop: a step grows while its gradient keeps its sign, and halves when the sign changes.
        for _ in 0..40 {
            let Some(process) = Self::new(inputs, targets, &kernel) else { break };
            let offsets: Vec<f64> = kernel
                .iter()
                .zip(&priors)
                .map(|(value, (centre, std_dev))| (value - centre) / std_dev)
                .collect();
            let posterior = process.compute_log_likelihood() - 0.5 * dot(&offsets, &offsets);
            if posterior > best.0 {
                best = (posterior, Some(kernel.clone()));
            }
            for (index, slope) in process.compute_gradient().into_iter().enumerate() {
                let slope = slope - offsets[index] / priors[index].1;
                let size = match steps[index] {
                    0.0 => 0.3,
                    step if step * slope > 0.0 => (1.2 * step.abs()).min(1.0),
                    step => 0.5 * step.abs(),
                };
                steps[index] = size.copysign(slope);
                kernel[index] = (kernel[index] + steps[index]).max(MIN_LOG_PARAMETER);
            }
        }
        best.1
    }
}

/// Returns E[max(`best` − X, 0)] for a normal X with `mean` and `sd`.
pub fn compute_expected_improvement(mean: f64, sd: f64, best: f64) -> f64 {
    if sd <= 0.0 {
        return (best - mean).max(0.0);
    }
    let z = (best - mean) / sd;
    (sd * (z * compute_normal_cdf(z) + (-0.5 * z * z).exp() / TAU.sqrt())).max(0.0)
}
