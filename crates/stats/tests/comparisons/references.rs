//! The references are statsmodels 0.15, arch 9.0 and scikit-learn 1.9, on deterministic synthetic data.

use holdout_stats::*;

fn generate_noise(salt: f64, row_count: u32) -> Vec<f64> {
    (1..=row_count).map(|i| (f64::from(i * i) * salt).sin()).collect()
}

fn mix_noise([a, b]: [(f64, f64); 2]) -> Vec<f64> {
    generate_noise(a.1, 120).iter().zip(generate_noise(b.1, 120)).map(|(x, y)| a.0 * x + b.0 * y).collect()
}

/// The actual values and two forecasts.
fn create_forecasts() -> [Vec<f64>; 3] {
    [[(1.0, 0.7), (1.0, 1.9)], [(0.3, 0.7), (0.5, 2.3)], [(0.1, 1.9), (0.6, 3.7)]].map(mix_noise)
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert!(
        actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{actual:?} is not {expected:?}"
    );
}

/// Three steps ahead, it is `OLS` of the centred products on a constant, with a uniform HAC kernel and Harvey's factor.
#[test]
fn pesaran_timmermann_matches_statsmodels() {
    let [actual, _, forecast] = create_forecasts();
    let rows: Vec<_> = actual.iter().zip(forecast).map(|(&y, f)| (y > 0.0, f > 0.0)).collect();
    for (horizon, expected) in [(1, [0.319490532084, 0.374677284902]), (3, [0.330181167279, 0.370921819711])]
    {
        let test = run_pesaran_timmermann_test(&rows, horizon).unwrap();
        assert_close(&[test.statistic, test.p_value], &expected, 1e-9);
    }
    assert_eq!(run_pesaran_timmermann_test(&[(true, true), (false, true)], 1), None);
    assert_eq!(run_pesaran_timmermann_test(&[], 1), None);
}

/// It is `OLS` of the paper's adjusted differential on a constant; three steps ahead, with HAC errors as above.
#[test]
fn clark_west_matches_statsmodels() {
    let [actual, larger, smaller] = create_forecasts();
    for (horizon, expected) in [(1, [4.317526401376, 1.6420969193e-5]), (3, [4.817656998744, 2.161687987e-6])]
    {
        let test = run_clark_west_test(&actual, &smaller, &larger, horizon).unwrap();
        assert_close(&[test.statistic, test.p_greater], &expected, 1e-9);
    }
}

#[test]
fn a_test_of_groups_matches_clustered_errors_in_statsmodels() {
    let [y, a, b] = create_forecasts();
    let values: Vec<f64> = (0..120).map(|i| 2.0 * (y[i] - b[i]) * (a[i] - b[i])).collect();
    let groups: Vec<u32> = (0..120).map(u32::isqrt).collect();
    let test = run_diebold_mariano_test(&Clusters::new(120, &groups).pool_values(&values), 1).unwrap();
    assert_close(&[test.statistic, 2.0 * test.p_greater], &[4.339117945207, 0.001468403358], 1e-9);
}

/// `MCS(losses, method="R", bootstrap="circular", reps=40000)`. The draws differ, so only to within their noise.
#[test]
fn the_model_confidence_set_matches_arch() {
    let losses =
        [(0.7, 0.0), (1.9, 0.2), (2.3, 0.3), (3.7, 0.4), (4.3, 0.6)].map(|(salt, bias): (f64, f64)| {
            let loss =
                |(i, noise): (u32, f64)| (noise + bias).powi(2) + 0.3 * (f64::from(i) * salt / 5.0).sin();
            (1..).zip(generate_noise(salt, 120)).map(loss).collect::<Vec<_>>()
        });
    for (block, expected) in
        [(1, [1.0, 0.0314, 0.0296, 0.0111, 0.0002]), (7, [1.0, 0.0879, 0.0495, 0.0198, 0.0])]
    {
        let p_values = compute_model_confidence_set(
            &losses,
            Bootstrap { resample_count: 40_000, block_length: block, seed: 1 },
            1,
        );
        assert_close(&p_values, &expected, 0.005);
    }
}

#[test]
fn identical_models_stay_in_the_set_and_a_uniformly_worse_model_is_eliminated() {
    let losses = [0.0, 0.0, 1.0]
        .map(|offset| generate_noise(0.7, 40).iter().map(|noise| noise + offset).collect::<Vec<_>>());
    assert_eq!(
        compute_model_confidence_set(&losses, Bootstrap { resample_count: 200, block_length: 2, seed: 1 }, 4),
        [1.0, 1.0, 0.0]
    );
}

/// `optimal_block_length` gives 23.4. It fits no AR(1), so the two agree only roughly.
#[test]
fn the_block_length_is_near_that_of_arch() {
    let mut series = generate_noise(0.7, 4000);
    (1..4000).for_each(|index| series[index] += 0.6 * series[index - 1]);
    let losses = [series, vec![0.0; 4000]];
    assert!((20..=30).contains(&select_block_length(&losses, 1)), "{}", select_block_length(&losses, 1));
    assert_eq!(select_block_length(&losses, 50), 50);
}

/// Central differences of `roc_auc_score` and of the area under `precision_recall_curve`, by `sample_weight`.
#[test]
fn the_influence_of_rows_on_the_areas_matches_scikit_learn() {
    let ([y, a, _], noise) = (create_forecasts(), generate_noise(4.3, 40));
    let actual: Vec<f64> = y[..40].iter().map(|&value| f64::from(value > 0.0)).collect();
    let predicted: Vec<f64> =
        (0..40).map(|i| (5.0 + 4.0 * (a[i] + 0.5 * y[i] * noise[i]).tanh()).round() / 10.0).collect();
    let predictions = ClassPredictions { actual: &actual, predicted: &predicted, class_count: 2, event: 1 };
    assert_close(
        &predictions.compute_roc_influence(),
        &[-0.005853994, -0.018480257, -0.009399551, 0.015852974, 0.003226712],
        1e-8,
    );
    let expected = [0.000521491, -0.003837893, -0.013896089, -0.001634585, -0.00618004];
    assert_close(&predictions.compute_precision_recall_influence(), &expected, 1e-8);
}
