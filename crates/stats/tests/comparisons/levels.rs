//! Each test at the 5% level, on data in which its null hypothesis holds. `--nocapture` prints the rates.

use holdout_stats::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

struct Noise(Pcg64Mcg);

impl Noise {
    /// Draws standard normal values from a moving average of `horizon` shocks.
    fn draw_normals(&mut self, row_count: usize, horizon: usize) -> Vec<f64> {
        let normal = |_| {
            let (radius, turn): (f64, f64) = (self.0.random(), self.0.random());
            (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * turn).cos()
        };
        let shocks: Vec<f64> = (1..row_count + horizon).map(normal).collect();
        shocks.windows(horizon).map(|window| sum(window) / (horizon as f64).sqrt()).collect()
    }

    fn draw_losses(&mut self, model_count: usize, row_count: usize, horizon: usize) -> Vec<Vec<f64>> {
        (0..model_count)
            .map(|_| self.draw_normals(row_count, horizon).iter().map(|error| error * error).collect())
            .collect()
    }
}

#[track_caller]
fn assert_rate(
    name: &str,
    trial_count: u64,
    allowed: std::ops::Range<f64>,
    rejects: impl Fn(&mut Noise, u64) -> bool,
) {
    let mut noise = Noise(Pcg64Mcg::seed_from_u64(1));
    let rate = (0..trial_count).filter(|&seed| rejects(&mut noise, seed)).count() as f64 / trial_count as f64;
    println!("{name}: {:.1}% of {trial_count}", 100.0 * rate);
    assert!(allowed.contains(&rate), "{name}: {rate}");
}

fn compute_two_sided_p_value(a: &[f64], b: &[f64], horizon: usize) -> f64 {
    let test =
        run_diebold_mariano_test(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>(), horizon).unwrap();
    2.0 * test.p_less.min(test.p_greater)
}

#[test]
fn diebold_mariano_keeps_its_level() {
    for (rows, horizon) in [(48, 1), (200, 4)] {
        assert_rate(
            &format!("Diebold-Mariano, {rows} rows, {horizon} ahead"),
            4000,
            0.035..0.065,
            |noise, _| {
                let losses = noise.draw_losses(2, rows, horizon);
                compute_two_sided_p_value(&losses[0], &losses[1], horizon) < 0.05
            },
        );
    }
}

#[test]
fn holm_keeps_the_level_over_all_pairs() {
    assert_rate("Holm, any of 10 pairs", 4000, 0.02..0.055, |noise, _| {
        let losses = noise.draw_losses(5, 100, 1);
        let pairs = (0..5).flat_map(|a| (0..a).map(move |b| (a, b)));
        adjust_holm(
            &pairs.map(|(a, b)| compute_two_sided_p_value(&losses[a], &losses[b], 1)).collect::<Vec<_>>(),
        )
        .iter()
        .any(|&p| p < 0.05)
    });
}

/// Clark and West found their test a little conservative too.
#[test]
fn clark_west_keeps_its_level_with_a_useless_regressor() {
    assert_rate("Clark-West, rolling window of 60, 100 rows", 4000, 0.025..0.06, |noise, _| {
        let (y, x) = (noise.draw_normals(160, 1), noise.draw_normals(160, 1));
        let fit = |row: usize| {
            let (ys, xs) = (&y[row - 60..row], &x[row - 60..row]);
            let (y_mean, x_moments) = (compute_mean(ys), Moments::from_values(xs));
            let slope = (dot(xs, ys) - 60.0 * y_mean * x_moments.mean) / x_moments.sum_of_squares;
            (y_mean, y_mean + slope * (x[row] - x_moments.mean))
        };
        let (smaller, larger): (Vec<_>, Vec<_>) = (60..160).map(fit).unzip();
        run_clark_west_test(&y[60..], &smaller, &larger, 1).unwrap().p_greater < 0.05
    });
}

#[test]
fn pesaran_timmermann_keeps_its_level() {
    for (rows, horizon) in [(100, 1), (200, 4)] {
        assert_rate(
            &format!("Pesaran-Timmermann, {rows} rows, {horizon} ahead"),
            4000,
            0.035..0.07,
            |noise, _| {
                let pairs =
                    noise.draw_normals(rows, horizon).into_iter().zip(noise.draw_normals(rows, horizon));
                let directions: Vec<_> =
                    pairs.map(|(actual, forecast)| (actual > -0.2, forecast > -0.4)).collect();
                run_pesaran_timmermann_test(&directions, horizon).is_some_and(|test| test.p_value < 0.05)
            },
        );
    }
}

#[test]
fn the_confidence_set_keeps_equal_models() {
    for (rows, horizon, max_rate) in
        [(48, 1, 0.085), (250, 1, 0.075), (48, 4, 0.075), (250, 4, 0.075), (120, 12, 0.075)]
    {
        assert_rate(
            &format!("Best set loses one of 5, {rows} rows, {horizon} ahead"),
            1000,
            0.03..max_rate,
            |noise, seed| {
                let losses = noise.draw_losses(5, rows, horizon);
                let bootstrap = Bootstrap {
                    resample_count: 400,
                    block_length: select_block_length(&losses, horizon),
                    seed,
                };
                compute_model_confidence_set(&losses, bootstrap, horizon).iter().any(|&p| p < 0.05)
            },
        );
    }
}

#[test]
fn an_interval_of_a_difference_excludes_zero_at_its_level_with_and_without_merged_clusters() {
    for (rows, trials) in [(200, 1000), (3000, 500)] {
        assert_rate(
            &format!("Interval of an RMSE difference, {rows} rows"),
            trials,
            0.03..0.08,
            |noise, seed| {
                let clusters = Clusters::new(rows, &[]).merge_clusters(seed);
                let columns: Vec<_> = noise
                    .draw_losses(2, rows, 1)
                    .into_iter()
                    .map(|losses| clusters.sum_by_cluster(losses))
                    .collect();
                let sums = Bootstrap { resample_count: 400, block_length: 1, seed }.resample_sums(&columns);
                let differences: Vec<f64> =
                    sums.iter().map(|resample| resample[0].sqrt() - resample[1].sqrt()).collect();
                compute_percentile_interval(&differences, 0.05)
                    .is_some_and(|[lower, upper]| lower > 0.0 || upper < 0.0)
            },
        );
    }
}

#[test]
fn an_interval_of_the_auc_covers_the_true_one() {
    assert_rate("Interval of an AUC, 200 rows", 1000, 0.03..0.08, |noise, seed| {
        let actual: Vec<f64> =
            noise.draw_normals(200, 1).iter().map(|&value| f64::from(value > 0.5)).collect();
        let predicted: Vec<f64> = noise
            .draw_normals(200, 1)
            .iter()
            .zip(&actual)
            .map(|(value, y)| compute_normal_cdf(value + y))
            .collect();
        let predictions =
            ClassPredictions { actual: &actual, predicted: &predicted, class_count: 2, event: 1 };
        let error = predictions.compute_curve_areas()[0].unwrap() - compute_normal_cdf(0.5_f64.sqrt());
        let sums = Bootstrap { resample_count: 400, block_length: 1, seed }
            .resample_sums(&[predictions.compute_roc_influence()]);
        let errors: Vec<f64> = sums.iter().map(|resample| error + resample[0]).collect();
        compute_percentile_interval(&errors, 0.05).is_some_and(|[lower, upper]| lower > 0.0 || upper < 0.0)
    });
}
