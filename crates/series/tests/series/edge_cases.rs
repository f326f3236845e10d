//! Any series gives an ordered, finite forecast or an error.

use holdout_series::{Error, Forecast, Method, Regressor, RegressorKind, diagnostics};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::common::{PROBABILITIES, to_ascending};

fn generate_series() -> impl Strategy<Value = Vec<f64>> {
    let shapes: [fn(usize, f64) -> f64; 9] = [
        |_, draw| draw,
        |_, draw| draw - 0.5,
        |_, _| 3.0,
        |t, _| t as f64,
        |t, _| (t % 4) as f64,
        |_, draw| (draw * 6.0 - 4.0).ceil().max(0.0),
        |t, draw| 1.5f64.powi(t as i32) + draw,
        |_, draw| if draw > 0.9 { 1e9 } else { draw },
        |t, draw| if t < 20 { 1e9 + draw } else { 0.0 },
    ];
    let (unit, missing) = (select(&[1.0, -1.0, 1e-250, 1e250]), select(&[0.0, 0.0, 0.1, 0.7]));
    (vec((0.0..1.0, 0.0..1.0), 0..50), select(shapes.to_vec()), unit, missing).prop_map(
        |(draws, shape, unit, missing)| {
            let value = |(t, (draw, missing_draw)): (usize, (f64, f64))| {
                if missing_draw < missing { f64::NAN } else { unit * shape(t, draw) }
            };
            draws.into_iter().enumerate().map(value).collect()
        },
    )
}

fn generate_periods() -> impl Strategy<Value = Vec<usize>> {
    vec(select(&[0, 1, 2, 4, 7, 12, 25, usize::MAX]), 0..3)
}

fn generate_methods() -> impl Strategy<Value = Method> {
    let stl = Method::Stl { rest: Box::new(Method::ETS) };
    let logs = Method::BoxCox { lambda: 0.0, inner: Box::new(Method::Theta) };
    use Method::{Drift, Intermittent, Naive, SeasonalNaive, Theta};
    select(vec![Naive, SeasonalNaive, Drift, Theta, Method::ETS, Method::ARIMA, Intermittent, stl, logs])
}

fn assert_valid_forecast(forecast: &Forecast, history: &[f64]) {
    let floor = if history.iter().any(|&value| value < 0.0) { f64::MIN } else { 0.0 };
    for numbers in forecast.steps.iter().chain([&forecast.total]).map(to_ascending) {
        assert!(numbers.is_sorted() && numbers[0] >= floor && numbers[4].is_finite(), "{numbers:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_default_forecasts_any_two_values(y in generate_series(), periods in generate_periods()) {
        match Method::Auto.fit(&y, &periods, &[]) {
            Err(_) => assert!(y.iter().filter(|value| !value.is_nan()).count() < 2),
            Ok(fitted) => {
                let forecast = fitted.forecast(14, &[], &PROBABILITIES).unwrap();
                assert_valid_forecast(&forecast, &y);
                assert_eq!(fitted.compute_residuals().len(), y.len());
            }
        }
    }

    #[test]
    fn every_method_forecasts_or_says_why(y in generate_series(), x in generate_series(), periods in generate_periods(), method in generate_methods()) {
        let x: Vec<f64> = x.iter().map(|x| x.clamp(-1e9, 1e9) + 1.0).chain([0.0; 50]).take(y.len()).collect();
        let columns = |len: usize| [Regressor { name: "x", kind: RegressorKind::Covariate, values: &x[..len] }];
        let future = [Regressor { name: "x", kind: RegressorKind::Covariate, values: &[1.0; 5] }];
        let split_index = y.len() * 3 / 4;
        if let Ok(fitted) = method.fit(&y[..split_index], &periods, &columns(split_index)) {
            assert_valid_forecast(&fitted.forecast(5, &future, &PROBABILITIES).unwrap(), &y[..split_index]);
            // Later values may lie outside what the model can take, as a zero does for logs.
            match fitted.advance_origin(&y, &columns(y.len())).unwrap().forecast(5, &future, &PROBABILITIES) {
                Ok(forecast) => assert_valid_forecast(&forecast, &y),
                Err(error) => assert!(matches!(error, Error::Unstable(_))),
            }
        }
    }

    #[test]
    fn diagnostics_take_any_series(y in generate_series(), periods in generate_periods()) {
        if let Some(parts) = diagnostics::decompose_series(&y, &periods) {
            assert!(parts.trend.len() == y.len() && parts.trend.iter().all(|value| value.is_finite()));
        }
        let last = diagnostics::find_incomplete_last_period(&y, &periods);
        for outlier in diagnostics::find_outliers(&y, &periods).into_iter().chain(last) {
            assert!(y[outlier.index].is_finite() && outlier.expected.is_finite());
        }
        assert!(diagnostics::find_level_shifts(&y, &periods).iter().all(|shift| shift.index < y.len() && shift.change.is_finite()));
        assert!(diagnostics::infer_period(&y).is_none_or(|period| (2..=y.len() / 2).contains(&period)));
        assert!(diagnostics::run_ljung_box_test(&y, 10, 0).is_none_or(|test| (0.0..=1.0).contains(&test.p_value)));
    }
}
