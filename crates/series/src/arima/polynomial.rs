//! Lag polynomials 1 + c₁B + c₂B² + …, stored as coefficients starting with the leading 1.

use crate::numeric::dot;

/// The polynomial with these partial autocorrelations. Any within ±1 give roots outside the unit circle
/// (Barndorff-Nielsen and Schou, 1973), so the optimiser needs only bounds.
pub fn from_partials(partials: &[f64]) -> Vec<f64> {
    let mut polynomial = Vec::with_capacity(partials.len() + 1);
    polynomial.push(1.0);
    for &partial in partials {
        polynomial.push(0.0);
        apply_levinson_step(&mut polynomial, -partial, 1.0);
    }
    polynomial
}

/// The inverse of [`from_partials`]. A partial outside ±1 means a root inside the unit circle.
fn to_partials(mut polynomial: Vec<f64>) -> Vec<f64> {
    let mut partials = vec![0.0; polynomial.len() - 1];
    for order in (1..polynomial.len()).rev() {
        let partial = -polynomial[order];
        partials[order - 1] = partial;
        apply_levinson_step(&mut polynomial[..=order], partial, 1.0 / (1.0 - partial * partial));
    }
    partials
}

/// The Levinson step: adds `coefficient` times the reversed polynomial, then multiplies by `scale`.
fn apply_levinson_step(polynomial: &mut [f64], coefficient: f64, scale: f64) {
    let last = polynomial.len() - 1;
    for i in 0..=last / 2 {
        let (low, high) = (polynomial[i], polynomial[last - i]);
        polynomial[i] = (low + coefficient * high) * scale;
        polynomial[last - i] = (high + coefficient * low) * scale;
    }
}

pub fn has_root_within(polynomial: &[f64], radius: f64) -> bool {
    let stretched = polynomial.iter().zip(0..).map(|(c, power)| c * radius.powi(power)).collect();
    !to_partials(stretched).iter().all(|partial| partial.abs() < 1.0)
}

/// a(B) × b(Bˡᵃᵍ).
pub fn multiply_polynomials(a: &[f64], b: &[f64], lag: usize) -> Vec<f64> {
    let mut product = vec![0.0; a.len() + (b.len() - 1) * lag];
    for (j, b) in b.iter().enumerate() {
        product[j * lag..].iter_mut().zip(a).for_each(|(sum, a)| *sum += a * b);
    }
    product
}

/// Returns the value after `values` that satisfies ar(B) x = 0.
pub fn predict_next_value(ar: &[f64], values: &[f64]) -> f64 {
    -ar[1..].iter().zip(values.iter().rev()).map(|(c, value)| c * value).sum::<f64>()
}

/// Returns the first `len` coefficients of ma(B) / ar(B): the impulse response.
pub fn divide_polynomials(ma: &[f64], ar: &[f64], len: usize) -> Vec<f64> {
    let mut quotient = Vec::with_capacity(len);
    for lag in 0..len {
        quotient.push(ma.get(lag).unwrap_or(&0.0) + predict_next_value(ar, &quotient));
    }
    quotient
}

/// Autocovariances at lags 0 to `lags` of ar(B) x = ma(B) e, where e has variance 1.
pub fn compute_autocovariances(ar: &[f64], ma: &[f64], lags: usize) -> Vec<f64> {
    let partials = to_partials(ar.to_vec());
    let mut pure = Vec::with_capacity(lags + ma.len());
    pure.push(1.0 / partials.iter().map(|partial| 1.0 - partial * partial).product::<f64>());
    let mut predictor = vec![1.0];
    for lag in 1..lags + ma.len() {
        if let Some(partial) = partials.get(lag - 1) {
            predictor.push(0.0);
            apply_levinson_step(&mut predictor, -partial, 1.0);
        }
        pure.push(predict_next_value(&predictor, &pure));
    }
    let mut mixed = vec![0.0; lags + 1];
    for shift in 0..ma.len() {
        let weight = dot(&ma[shift..], ma) * if shift == 0 { 0.5 } else { 1.0 };
        if weight != 0.0 {
            for (lag, sum) in mixed.iter_mut().enumerate() {
                *sum += weight * (pure[lag + shift] + pure[lag.abs_diff(shift)]);
            }
        }
    }
    mixed
}
