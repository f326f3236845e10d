use holdout_report::lesson::{FalseWinners, TrainingStep};

#[test]
fn one_test_errs_as_often_as_its_level_and_twenty_err_far_more_until_they_are_adjusted() {
    let mut simulation = FalseWinners::default();
    (0..FalseWinners::STUDY_COUNT).for_each(|_| simulation.add_study());
    let [one, twenty, fifty] = [1, 20, 50].map(|models| simulation.compute_false_positive_rates(models));
    // 0.025 is just over two standard errors of a proportion of 5% with n = 400.
    assert!((one[0] - 0.05).abs() < 0.025, "{one:?}");
    // Tests that share a baseline are correlated, so their family-wise error rate is below that of independent
    // tests.
    assert!(0.3 < twenty[0] && twenty[0] < 1.0 - 0.95_f64.powi(20) && twenty[0] < fifty[0], "{twenty:?}");
    assert!((1..=50).all(|models| simulation.compute_false_positive_rates(models)[1] < 0.075));
}

/// The six rows that the lesson on consumer spending trains on.
const RISING: [f64; 6] = [512.2, 1125.4, 2531.3, 4393.4, 7208.4, 10112.9];

#[test]
fn the_gradient_is_that_of_central_differences() {
    let network = TrainingStep::new(&RISING);
    for (index, slope) in network.compute_gradient().into_iter().enumerate() {
        let loss = |shift: f64| {
            let mut moved = network.clone();
            moved.weights[index] += shift;
            moved.compute_loss()
        };
        assert!((slope - (loss(1e-6) - loss(-1e-6)) / 2e-6).abs() < 1e-8);
    }
}

#[test]
fn a_small_learning_rate_is_slow_a_moderate_one_converges_and_a_large_one_diverges() {
    let [small, fair, large] = [0.01, 0.1, 1.5].map(|rate| {
        let mut network = TrainingStep::new(&RISING);
        (0..25).for_each(|_| network.apply_step(rate));
        network
    });
    assert!(
        small.compute_loss() > 0.5 && fair.compute_loss() < 0.2 && large.has_diverged(),
        "{small:?} {fair:?} {large:?}"
    );
}
