//! Binary class probabilities, in loops without branches or calls so that they vectorise.

use std::f64::consts::LOG2_E;

use holdout_stats::ROUNDING_CONSTANT;

/// Rows per chunk. The product of their denominators, each at most 2, cannot overflow.
const CHUNK_ROWS: usize = 256;

/// Converts `scores` to the second class's probabilities, and returns the sum of the rows' losses. `labels` are 0
/// or 1.
#[inline(never)]
pub fn convert_binary_scores(scores: &mut [f64], labels: &[usize]) -> f64 {
    let mut loss = 0.0;
    for (scores, labels) in scores.chunks_mut(CHUNK_ROWS).zip(labels.chunks(CHUNK_ROWS)) {
        let (mut sums, mut parts) = ([1.0; CHUNK_ROWS], [0.0; CHUNK_ROWS]);
        for ((part, &score), &label) in parts.iter_mut().zip(&*scores).zip(labels) {
            *part = (if score > 0.0 { score } else { 0.0 }) - f64::from(label as i32) * score;
        }
        for (sum, score) in sums.iter_mut().zip(&*scores) {
            *sum = compute_negative_exp(score.abs());
        }
        for (score, sum) in scores.iter_mut().zip(&mut sums) {
            (*score, *sum) = (if *score > 0.0 { 1.0 } else { *sum } / (1.0 + *sum), 1.0 + *sum);
        }
        let products = sums
            .as_chunks::<4>()
            .0
            .iter()
            .fold([1.0; 4], |a, b| std::array::from_fn(|lane| a[lane] * b[lane]));
        loss += holdout_stats::sum(&parts) + products.iter().product::<f64>().ln();
    }
    loss
}

/// Computes exp(−`magnitude`) by range reduction to a power of 2 (Cody and Waite, 1980) and a Taylor series for the
/// remainder.
#[inline(always)]
fn compute_negative_exp(magnitude: f64) -> f64 {
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];
    let exponent = -if magnitude > 700.0 { 700.0 } else { magnitude };
    let shifted = exponent * LOG2_E + ROUNDING_CONSTANT;
    let power_of_two = shifted - ROUNDING_CONSTANT;
    let x = (exponent - power_of_two * LN_2[0]) - power_of_two * LN_2[1];
    let (x2, x4) = (x * x, x * x * (x * x));
    let four_terms = |[a, b, c, d]: [f64; 4]| (1.0 / a + x * (1.0 / b)) + x2 * (1.0 / c + x * (1.0 / d));
    let tail = four_terms([720.0, 5040.0, 40_320.0, 362_880.0])
        + x4 * four_terms([3_628_800.0, 39_916_800.0, 479_001_600.0, 6_227_020_800.0]);
    let series = 1.0 + (x + x2 * (four_terms([2.0, 6.0, 24.0, 120.0]) + x4 * tail));
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_and_loss_match_the_standard_library() {
        let scores = Vec::from_iter((-350..351).map(|step| f64::from(step).powi(3) / 62_000.0));
        let labels = Vec::from_iter((0..scores.len()).map(|row| row % 3 % 2));
        let mut probabilities = scores.clone();
        let (loss, mut expected) = (convert_binary_scores(&mut probabilities, &labels), 0.0);
        for (score, probability, label) in itertools::izip!(scores, probabilities, labels) {
            assert!((probability * (1.0 + (-score).exp()) - 1.0).abs() < 1e-15, "{score}");
            expected += (if label == 1 { -score } else { score }).exp().ln_1p();
        }
        assert!((loss / expected - 1.0).abs() < 1e-14);
    }
}
