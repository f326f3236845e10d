//! The reference is `dm.test(a, b, alternative = "less", h = h)` of R's forecast package.

use holdout_stats::{Untestable, run_diebold_mariano_test};

fn create_loss_differences(a: fn(f64) -> f64, b: fn(f64) -> f64) -> Vec<f64> {
    (1..=30).map(f64::from).map(|i| a(i).powi(2) - b(i).powi(2)).collect()
}

#[test]
fn matches_r_at_one_and_at_four_steps() {
    let differences =
        create_loss_differences(|i| (i * 0.3).sin() + 0.3 * (i * 1.4).cos(), |i| 1.2 * (i * 0.2 + 1.0).sin());
    for (horizon, statistic, p) in
        [(1, -1.15324022923737, 0.12911438199595), (4, -0.603652382482873, 0.275383898996558)]
    {
        let test = run_diebold_mariano_test(&differences, horizon).unwrap();
        assert!((test.statistic - statistic).abs() < 1e-12 && (test.p_less - p).abs() < 1e-10);
        assert!((test.p_less + test.p_greater - 1.0).abs() < 1e-12 && !test.bartlett);
    }
}

#[test]
fn a_negative_variance_gets_bartlett_weights_as_in_r() {
    let differences = create_loss_differences(|i| 1.0 + 0.9 * (-1.0_f64).powf(i) + 0.1 * i.sin(), |_| 1.0);
    let test = run_diebold_mariano_test(&differences, 2).unwrap();
    assert!(test.bartlett && (test.statistic - 11.9483020868646).abs() < 1e-10);
}

#[test]
fn equal_losses_or_too_few_rows_give_no_test() {
    assert_eq!(run_diebold_mariano_test(&[0.0; 10], 1), Err(Untestable::NoVariation));
    assert_eq!(run_diebold_mariano_test(&[1.0, 2.0, 4.0], 3), Err(Untestable::TooFewRows));
}
