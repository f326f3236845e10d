//! Autocorrelation-consistent standard errors for least squares (Newey and West, 1987).

use faer::Mat;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use holdout_stats::Moments;

use super::LinearFit;
use crate::algebra::add_scaled;
use crate::scaling::build_scaled_matrix;
use crate::{Columns, Scaling};

impl LinearFit {
    /// Returns this fit with standard errors that allow for autocorrelation up to `lags`. `columns` and `target`
    /// are the training rows, in time order.
    pub fn with_newey_west(&self, columns: &Columns, target: &[f64], lags: usize) -> Self {
        let (mut fit, rows) = (self.clone(), target.len());
        let Some(errors) = &mut fit.errors else { return fit };
        let mut residuals = target.to_vec();
        add_scaled(&mut residuals, -1.0, &self.predict(columns, rows));

        let (slopes, kept): (Vec<&mut f64>, Vec<&[f64]>) = errors
            .slopes
            .iter_mut()
            .zip(columns)
            .filter_map(|(error, &column)| Some((error.as_mut()?, column)))
            .unzip();
        let scalings: Vec<Scaling> =
            kept.iter().map(|column| Scaling::fit(column, Moments::compute_population_std_dev)).collect();
        // An estimate is a weighted sum of the targets. These are the weights, a column for each slope.
        let qr = build_scaled_matrix(&kept, &scalings, rows).qr();
        let mut weights: Mat<f64> = qr.compute_thin_Q();
        solve_upper_triangular_in_place(qr.thin_R(), weights.as_mut().transpose_mut(), faer::Par::Seq);

        let small_sample_factor = (rows as f64 / errors.degrees_of_freedom as f64).sqrt();
        let error = |weights: &[f64]| {
            let influences: Vec<f64> = weights.iter().zip(&residuals).map(|(a, b)| a * b).collect();
            small_sample_factor * compute_long_run_std_dev(&influences, lags)
        };
        let mut intercept_weights = vec![1.0 / rows as f64; rows];
        for (index, (slope, scaling)) in slopes.into_iter().zip(&scalings).enumerate() {
            *slope = error(weights.col_as_slice(index)) * scaling.factor;
            add_scaled(&mut intercept_weights, -scaling.mean * scaling.factor, weights.col_as_slice(index));
        }
        errors.intercept = error(&intercept_weights);
        fit
    }
}

/// Returns the long-run standard deviation of the sum of `influences`. Squared moving sums add the autocovariances
/// with Bartlett weights.
pub(crate) fn compute_long_run_std_dev(influences: &[f64], lags: usize) -> f64 {
    let (term, lags) =
        (|row: usize| influences.get(row).copied().unwrap_or(0.0), lags.min(influences.len() - 1));
    let (mut moving, mut squares) = (0.0, 0.0);
    for row in 0..influences.len() + lags {
        moving += term(row) - row.checked_sub(lags + 1).map_or(0.0, term);
        squares += moving * moving;
    }
    (squares / (lags + 1) as f64).sqrt()
}
