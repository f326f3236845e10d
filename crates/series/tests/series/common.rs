use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// International airline passengers in thousands, monthly from 1949 to 1960: Box and Jenkins' series G,
/// as `AirPassengers` in R's `datasets`.
#[rustfmt::skip]
const AIR_PASSENGERS: [u16; 144] = [
    112, 118, 132, 129, 121, 135, 148, 148, 136, 119, 104, 118,
    115, 126, 141, 135, 125, 149, 170, 170, 158, 133, 114, 140,
    145, 150, 178, 163, 172, 178, 199, 199, 184, 162, 146, 166,
    171, 180, 193, 181, 183, 218, 230, 242, 209, 191, 172, 194,
    196, 196, 236, 235, 229, 243, 264, 272, 237, 211, 180, 201,
    204, 188, 235, 227, 234, 264, 302, 293, 259, 229, 203, 229,
    242, 233, 267, 269, 270, 315, 364, 347, 312, 274, 237, 278,
    284, 277, 317, 313, 318, 374, 413, 405, 355, 306, 271, 306,
    315, 301, 356, 348, 355, 422, 465, 467, 404, 347, 305, 336,
    340, 318, 362, 348, 363, 435, 491, 505, 404, 359, 310, 337,
    360, 342, 406, 396, 420, 472, 548, 559, 463, 407, 362, 405,
    417, 391, 419, 461, 472, 535, 622, 606, 508, 461, 390, 432,
];

pub fn load_air_passengers() -> Vec<f64> {
    AIR_PASSENGERS.map(f64::from).to_vec()
}

/// Nearly standard normal draws.
pub fn generate_noise(seed: u64, len: usize) -> Vec<f64> {
    let mut generator = Pcg64::seed_from_u64(seed);
    (0..len).map(|_| (0..12).map(|_| generator.random::<f64>()).sum::<f64>() - 6.0).collect()
}

/// `signal` at each time, plus noise with the standard deviation `sigma`.
pub fn generate_noisy_signal(seed: u64, len: usize, sigma: f64, signal: impl Fn(usize) -> f64) -> Vec<f64> {
    generate_noise(seed, len).iter().enumerate().map(|(t, noise)| signal(t) + sigma * noise).collect()
}

pub fn generate_random_walk(seed: u64, len: usize) -> Vec<f64> {
    let mut level = 100.0;
    let mut walk = generate_noise(seed, len);
    for step in &mut walk {
        level += *step;
        *step = level;
    }
    walk
}

pub fn compute_sine(t: usize, period: usize) -> f64 {
    (std::f64::consts::TAU * t as f64 / period as f64).sin()
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let close = actual.iter().zip(expected).all(|(a, e)| (a - e).abs() <= tolerance * e.abs());
    assert!(close && actual.len() == expected.len(), "{actual:?} is not within {tolerance} of {expected:?}");
}

/// The bounds of the 95% and the 80% interval, in ascending order.
pub const PROBABILITIES: [f64; 4] = [0.025, 0.1, 0.9, 0.975];

/// Returns the quantiles at [`PROBABILITIES`], with the point forecast in the middle.
pub fn to_ascending(estimate: &holdout_series::Estimate) -> [f64; 5] {
    let quantiles = &estimate.quantiles;
    [quantiles[0], quantiles[1], estimate.value, quantiles[2], quantiles[3]]
}
