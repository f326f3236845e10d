use holdout_series::diagnostics::{
    decompose_series, find_incomplete_last_period, find_level_shifts, find_outliers, infer_period,
    run_ljung_box_test,
};

use crate::common::{
    assert_close, compute_sine, generate_noise, generate_noisy_signal, generate_random_walk,
    load_air_passengers,
};

#[test]
fn the_components_of_air_passengers_multiply_to_the_series() {
    let y = load_air_passengers();
    let parts = decompose_series(&y, &[12]).unwrap();
    assert!(parts.multiplicative);
    let product: Vec<f64> =
        (0..144).map(|t| parts.trend[t] * parts.seasons[0].values[t] * parts.remainder[t]).collect();
    assert_close(&product, &y, 1e-9);
    // R's mstl gives this trend for December 1954.
    assert_close(&[parts.trend[71]], &[258.49], 0.02);
}

#[test]
fn a_series_without_a_season_has_only_a_trend() {
    let parts = decompose_series(&generate_noisy_signal(1, 100, 1.0, |t| t as f64 - 20.0), &[12]).unwrap();
    assert!(parts.seasons.is_empty() && !parts.multiplicative);
    assert_close(&[parts.trend[60]], &[40.0], 0.03);
}

#[test]
fn air_passengers_has_no_anomalies() {
    let y = load_air_passengers();
    assert_eq!((find_outliers(&y, &[12]), find_level_shifts(&y, &[12])), (vec![], vec![]));
    assert_eq!(find_incomplete_last_period(&y, &[12]), None);
}

#[test]
fn a_winter_month_at_summer_level_is_an_outlier() {
    let mut y = load_air_passengers();
    y[82] = 340.0;
    let found = find_outliers(&y, &[12]);
    assert_eq!(found.iter().map(|outlier| outlier.index).collect::<Vec<_>>(), [82]);
    assert_close(&[found[0].expected], &[237.0], 0.05);
    assert_eq!(find_level_shifts(&y, &[12]), []);
}

#[test]
fn a_step_is_a_level_shift_and_no_outlier() {
    let y = generate_noisy_signal(2, 96, 2.0, |t| {
        100.0 + 0.5 * t as f64 + 10.0 * compute_sine(t, 12) + if t >= 60 { 40.0 } else { 0.0 }
    });
    let found = find_level_shifts(&y, &[12]);
    assert_eq!(found.iter().map(|shift| shift.index).collect::<Vec<_>>(), [60]);
    assert_close(&[found[0].change], &[40.0], 0.2);
    assert_eq!(find_outliers(&y, &[12]), []);
}

#[test]
fn a_halved_last_month_is_detected() {
    let mut y = load_air_passengers();
    y[143] /= 2.0;
    let last = find_incomplete_last_period(&y, &[12]).unwrap();
    assert_eq!(last.index, 143);
    assert_close(&[last.expected], &[432.0], 0.05);
}

#[test]
fn clean_series_have_few_false_positives() {
    let alarms = |y: &Vec<f64>| {
        !find_outliers(y, &[12]).is_empty()
            || !find_level_shifts(y, &[12]).is_empty()
            || find_incomplete_last_period(y, &[12]).is_some()
    };
    let seasonal = |seed, len| generate_noisy_signal(seed, len, 3.0, |t| 100.0 + 20.0 * compute_sine(t, 12));
    let series =
        (0..40).flat_map(|seed| [generate_random_walk(seed, 100), seasonal(seed, 36), seasonal(seed, 100)]);
    let raised = series.filter(alarms).count();
    assert!(raised <= 4, "{raised} of 120");
}

#[test]
fn the_period_is_guessed_without_dates() {
    assert_eq!(infer_period(&load_air_passengers()), Some(12));
    for period in [4, 7, 12, 24, 52] {
        let y = generate_noisy_signal(3, 8 * period, 3.0, |t| {
            50.0 + 0.1 * t as f64 + 10.0 * compute_sine(t, period)
        });
        assert_eq!(infer_period(&y), Some(period));
    }
    let unseasonal =
        (0..150).flat_map(|seed| [generate_noise(seed, 120), generate_random_walk(1000 + seed, 120)]);
    let guessed = unseasonal.filter_map(|y| infer_period(&y)).count();
    assert!(guessed <= 12, "{guessed} of 300");
}

#[test]
fn constant_residuals_leave_nothing_to_test() {
    assert_eq!(run_ljung_box_test(&[0.0; 20], 5, 0), None);
    assert_eq!(run_ljung_box_test(&generate_noise(1, 20), 2, 2), None);
}
