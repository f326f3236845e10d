use holdout_series::{Error, Method, Regressor, RegressorKind, UnusedReason};

use crate::common::{
    PROBABILITIES, assert_close, compute_sine, generate_noise, generate_noisy_signal, generate_random_walk,
};

fn build_regressor<'a>(name: &'a str, values: &'a [f64]) -> Regressor<'a> {
    Regressor { name, kind: RegressorKind::Covariate, values }
}

fn generate_promotions(len: usize) -> Vec<f64> {
    generate_noise(1, len).iter().map(|&draw| f64::from(draw > 0.8)).collect()
}

#[test]
fn a_promotion_lifts_the_forecast_and_the_other_columns_are_named() {
    let promotion = generate_promotions(96);
    let mut sales = generate_noisy_signal(2, 96, 2.0, |t| {
        100.0 + t as f64 + 15.0 * compute_sine(t, 12) + 30.0 * promotion[t]
    });
    sales[40] = f64::NAN;
    let december: Vec<f64> = (0..96).map(|t| f64::from(t % 12 == 11)).collect();
    let (weather, empty) = (generate_noise(3, 96), [f64::NAN; 96]);
    let columns = [
        build_regressor("promotion", &promotion),
        build_regressor("copy", &promotion),
        build_regressor("december", &december),
        build_regressor("weather", &weather),
        build_regressor("one", &[1.0; 96]),
        build_regressor("empty", &empty),
    ];
    let fitted = Method::Auto.fit(&sales, &[12], &columns).unwrap();
    let mut unused: Vec<(&str, UnusedReason)> =
        fitted.unused_regressors().iter().map(|(name, why)| (name.as_str(), *why)).collect();
    unused.sort_by_key(|(name, _)| *name);
    let expected = [
        ("copy", UnusedReason::Redundant),
        ("december", UnusedReason::Redundant),
        ("empty", UnusedReason::Sparse),
        ("one", UnusedReason::Constant),
        ("weather", UnusedReason::NoClearEffect),
    ];
    assert_eq!(unused, expected);
    assert_close(&[fitted.effects()[0].estimate], &[30.0], 0.05);
    let steps =
        fitted.forecast(2, &[build_regressor("promotion", &[1.0, 0.0])], &PROBABILITIES).unwrap().steps;
    assert_close(&[steps[0].value, steps[1].value], &[226.0, 204.5], 0.02);
    assert!(steps[0].quantiles[3] - steps[0].value < 7.0);
}

#[test]
fn one_holiday_a_year_is_enough_in_daily_data() {
    let holiday: Vec<f64> = (0..600).map(|t| f64::from(t % 365 == 100)).collect();
    let visits =
        generate_noisy_signal(4, 600, 2.0, |t| 100.0 + 10.0 * compute_sine(t, 7) - 60.0 * holiday[t]);
    let fitted = Method::Theta.fit(&visits, &[7, 365], &[build_regressor("holiday", &holiday)]).unwrap();
    assert_close(&[fitted.effects()[0].estimate], &[-60.0], 0.08);
}

#[test]
fn unrelated_random_walks_seldom_show_an_effect() {
    let shows_effect = |&seed: &u64| {
        let (y, x) = (generate_random_walk(seed, 80), generate_random_walk(1000 + seed, 80));
        !Method::Theta.fit(&y, &[], &[build_regressor("x", &x)]).unwrap().effects().is_empty()
    };
    assert!((0..100).filter(shows_effect).count() <= 12);
}

#[test]
fn a_forecast_asks_for_the_values_that_it_lacks() {
    let promotion = generate_promotions(40);
    let sales = generate_noisy_signal(5, 40, 1.0, |t| 50.0 + 20.0 * promotion[t]);
    let columns = [build_regressor("promotion", &promotion)];
    let fitted = Method::ETS.fit(&sales, &[], &columns).unwrap();
    assert_eq!(fitted.forecast(2, &[], &PROBABILITIES), Err(Error::RegressorAbsent("promotion".into())));
    let unknown = Error::RegressorUnknown { name: "promotion".into(), step: 2 };
    assert_eq!(fitted.forecast(2, &[build_regressor("promotion", &[1.0])], &PROBABILITIES), Err(unknown));
    assert!(matches!(Method::ETS.fit(&sales[1..], &[], &columns), Err(Error::RegressorLength { .. })));
    assert_eq!(
        Method::Naive.fit(&sales, &[], &columns).unwrap().unused_regressors()[0].1,
        UnusedReason::NotTaken
    );
}
