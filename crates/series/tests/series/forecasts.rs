//! Forecasts of series with a known data-generating process.

use holdout_series::{Error, Estimate, FittedSeries, Method};

use crate::common::{
    PROBABILITIES, assert_close, compute_sine, generate_noise, generate_noisy_signal, generate_random_walk,
    load_air_passengers, to_ascending,
};

const NAN: f64 = f64::NAN;

fn fit_auto(history: &[f64], periods: &[usize]) -> FittedSeries {
    Method::Auto.fit(history, periods, &[]).unwrap()
}

fn forecast_values(fitted: &FittedSeries, horizon: usize) -> Vec<f64> {
    fitted.forecast(horizon, &[], &PROBABILITIES).unwrap().steps.iter().map(|step| step.value).collect()
}

#[test]
fn exact_patterns_are_extrapolated() {
    let constant = fit_auto(&[7.3; 30], &[12]).forecast(2, &[], &PROBABILITIES).unwrap();
    assert_eq!(to_ascending(&constant.steps[1]), [7.3; 5]);
    assert_eq!(forecast_values(&fit_auto(&[0.0; 30], &[12]), 2), [0.0; 2]);
    let line: Vec<f64> = (0..20).map(|t| 5.0 - 2.0 * f64::from(t)).collect();
    assert_close(&forecast_values(&fit_auto(&line, &[4]), 3), &[-35.0, -37.0, -39.0], 1e-3);
    let cycle = [0.0, 9.0, 4.0, 0.0];
    let forecast = forecast_values(&fit_auto(&cycle.repeat(5), &[4]), 4);
    assert!(forecast.iter().zip(cycle).all(|(value, truth)| (value - truth).abs() < 1e-3), "{forecast:?}");
}

#[test]
fn two_years_are_enough_for_a_clear_season() {
    let truth = |t| 100.0 + 30.0 * compute_sine(t, 12);
    let expected: Vec<f64> = (24..36).map(truth).collect();
    assert_close(
        &forecast_values(&fit_auto(&generate_noisy_signal(1, 24, 2.0, truth), &[12]), 12),
        &expected,
        0.08,
    );
}

#[test]
fn hourly_data_keeps_its_day_and_its_week() {
    let truth = |t| 100.0 + 20.0 * compute_sine(t, 24) + if t % 168 >= 120 { 25.0 } else { 0.0 };
    let fitted = fit_auto(&generate_noisy_signal(2, 5000, 2.0, truth), &[24, 168, 8766]);
    assert!(fitted.list_member_names().iter().all(|name| name.starts_with("STL + ")));
    assert_close(&forecast_values(&fitted, 168), &(5000..5168).map(truth).collect::<Vec<_>>(), 0.04);
}

#[test]
fn a_random_walk_is_given_no_long_season() {
    assert_eq!(
        Method::Theta.fit(&generate_random_walk(3, 800), &[5, 260], &[]).unwrap().format_name(),
        "Theta"
    );
}

#[test]
fn a_falling_series_stops_at_zero_unless_it_has_been_below() {
    let mut falling = generate_noisy_signal(4, 20, 1.0, |t| 103.0 - 5.0 * t as f64);
    let last = |history: &[f64]| {
        Method::Drift
            .fit(history, &[], &[])
            .unwrap()
            .forecast(10, &[], &PROBABILITIES)
            .unwrap()
            .steps
            .remove(9)
    };
    assert_eq!((last(&falling).value, last(&falling).quantiles[0]), (0.0, 0.0));
    falling[19] = -1.0;
    assert!(last(&falling).value < -30.0);
}

#[test]
fn intermittent_counts_get_their_rate_and_their_own_quantiles() {
    let counts: Vec<f64> = generate_noise(5, 200)
        .iter()
        .map(|&draw| if draw > 0.6 { (4.0 * draw).round() } else { 0.0 })
        .collect();
    let fitted = fit_auto(&counts, &[12]);
    assert_eq!(fitted.format_name(), "Intermittent counts (TSB)");
    let step = fitted.forecast(1, &[], &PROBABILITIES).unwrap().steps.remove(0);
    // Four times the normal density at 0.6.
    assert_close(&[step.value], &[1.33], 0.25);
    assert!(
        step.quantiles[1] == 0.0
            && counts.contains(&step.quantiles[2])
            && step.quantiles[3] > step.quantiles[2]
    );
}

#[test]
fn missing_values_change_the_forecast_little_and_have_no_residual() {
    let mut gapped = load_air_passengers();
    [0, 50, 51, 52, 126, 138].into_iter().for_each(|t| gapped[t] = NAN);
    let fitted = fit_auto(&gapped, &[12]);
    assert_close(
        &forecast_values(&fitted, 12),
        &forecast_values(&fit_auto(&load_air_passengers(), &[12]), 12),
        0.03,
    );
    let residuals = fitted.compute_residuals();
    assert!(residuals.len() == 144 && residuals[138].is_nan() && residuals[139].is_finite());
}

#[test]
fn a_gap_at_the_end_counts_toward_the_horizon() {
    let y = load_air_passengers();
    let fitted = |history: &[f64]| Method::Theta.fit(history, &[12], &[]).unwrap();
    assert_eq!(
        forecast_values(&fitted(&[&y[..], &[NAN; 2]].concat()), 3),
        forecast_values(&fitted(&y), 5)[2..]
    );
}

#[test]
fn a_later_origin_keeps_the_parameters() {
    let y = load_air_passengers();
    let drift = Method::Drift.fit(&y[..101], &[], &[]).unwrap().advance_origin(&y, &[]).unwrap();
    assert_close(&forecast_values(&drift, 1), &[y[143] + (y[100] - y[0]) / 100.0], 1e-12);
    for method in [Method::Theta, Method::ETS, Method::ARIMA, Method::Auto] {
        let fitted = method.fit(&y[..100], &[12], &[]).unwrap();
        let from_130 = forecast_values(&fitted.advance_origin(&y[..130], &[]).unwrap(), 1);
        assert_close(
            &from_130,
            &[y[130] - fitted.advance_origin(&y, &[]).unwrap().compute_residuals()[130]],
            1e-9,
        );
        assert_eq!(fitted.advance_origin(&y[..99], &[]).unwrap_err(), Error::NotLater);
    }
}

#[test]
fn a_root_takes_a_later_negative_value_as_zero() {
    let roots = Method::BoxCox { lambda: 0.5, inner: Box::new(Method::Naive) };
    let fitted = roots.fit(&[4.0, 1.0, 3.0, 8.0], &[], &[]).unwrap();
    let later = fitted.advance_origin(&[4.0, 1.0, 3.0, 8.0, -3.0, 9.0], &[]).unwrap();
    assert_close(&forecast_values(&later, 1), &[9.0], 1e-9);
}

#[test]
fn the_unit_of_measure_does_not_matter() {
    let expected = forecast_values(&fit_auto(&load_air_passengers(), &[12]), 6);
    for unit in [1e-200, 1e-3, 1e200] {
        let scaled: Vec<f64> = load_air_passengers().iter().map(|value| value * unit).collect();
        let forecast: Vec<f64> =
            forecast_values(&fit_auto(&scaled, &[12]), 6).iter().map(|value| value / unit).collect();
        assert_close(&forecast, &expected, 1e-4);
    }
}

#[test]
fn intervals_widen_and_cover_a_random_walk_and_its_total() {
    const TRIALS: u64 = 600;
    let covers = |estimate: &Estimate, y: f64| {
        [(1, 2), (0, 3)]
            .map(|(lower, upper)| (estimate.quantiles[lower]..estimate.quantiles[upper]).contains(&y))
    };
    let mut coverage = [0.0; 6];
    for seed in 0..TRIALS {
        let walk = generate_random_walk(seed, 56);
        let forecast = fit_auto(&walk[..50], &[]).forecast(6, &[], &PROBABILITIES).unwrap();
        let (first, last) = (&forecast.steps[0], &forecast.steps[5]);
        assert!(last.quantiles[2] - last.quantiles[1] > first.quantiles[2] - first.quantiles[1]);
        let hits = [
            covers(first, walk[50]),
            covers(last, walk[55]),
            covers(&forecast.total, walk[50..].iter().sum()),
        ];
        coverage
            .iter_mut()
            .zip(hits.concat())
            .for_each(|(rate, hit)| *rate += f64::from(hit) / TRIALS as f64);
    }
    assert_close(&coverage, &[0.8, 0.95].repeat(3), 0.08);
}

#[test]
fn errors_name_their_cause() {
    let error_message =
        |method: Method, history: &[f64]| method.fit(history, &[12], &[]).unwrap_err().to_string();
    assert_eq!(
        error_message(Method::Auto, &[NAN, 3.0]),
        "A forecast needs at least 2 values, but the series has 1."
    );
    assert_eq!(error_message(Method::Auto, &[1.0, f64::INFINITY]), "Value 2 of the series is infinite.");
    assert_eq!(
        error_message(Method::SeasonalNaive, &[1.0; 5]),
        "The seasonal naive method needs at least 13 values, but the series has 5."
    );
    assert_eq!(fit_auto(&[1.0, 2.0], &[]).forecast(usize::MAX, &[], &PROBABILITIES), Err(Error::Horizon));
}
