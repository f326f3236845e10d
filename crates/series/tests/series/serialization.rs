//! A fitted model forecasts on its own after a MessagePack round trip.

use holdout_series::{Garch, Method, Regressor, RegressorKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::common::{PROBABILITIES, generate_noise, generate_noisy_signal, load_air_passengers};

fn round_trip<T: Serialize + DeserializeOwned>(value: &T) -> T {
    rmp_serde::from_slice(&rmp_serde::to_vec_named(value).unwrap()).unwrap()
}

fn list_methods() -> [Method; 10] {
    use Method::{Auto, Drift, Intermittent, Naive, SeasonalNaive, Theta};
    let stl = Method::Stl { rest: Box::new(Method::ETS) };
    let logs = Method::BoxCox { lambda: 0.0, inner: Box::new(Method::ARIMA) };
    [Auto, Naive, SeasonalNaive, Drift, Theta, Method::ETS, Method::ARIMA, Intermittent, stl, logs]
}

#[test]
fn every_method_forecasts_the_same_after_a_round_trip() {
    let mut y = load_air_passengers();
    [0, 70, 143].into_iter().for_each(|index| y[index] = f64::NAN);
    for method in list_methods() {
        let fitted = method.fit(&y, &[12], &[]).unwrap();
        let loaded = round_trip(&fitted);
        assert_eq!(
            loaded.forecast(14, &[], &PROBABILITIES).unwrap(),
            fitted.forecast(14, &[], &PROBABILITIES).unwrap(),
            "{method:?}"
        );
    }
}

#[test]
fn regressor_effects_survive_a_round_trip() {
    let promotion = Vec::from_iter(generate_noise(1, 40).iter().map(|&draw| f64::from(draw > 0.5)));
    let sales = generate_noisy_signal(2, 40, 1.0, |t| 50.0 + 20.0 * promotion[t]);
    let fitted = Method::ETS
        .fit(
            &sales,
            &[],
            &[Regressor { name: "promotion", kind: RegressorKind::Covariate, values: &promotion }],
        )
        .unwrap();
    assert_eq!(fitted.effects().len(), 1);
    assert_eq!(round_trip(&fitted), fitted);
}

#[test]
fn garch_survives_a_round_trip() {
    let fitted = Garch { p: 2, q: 1, is_student: true }.fit(&generate_noise(3, 400), true).unwrap();
    assert_eq!(round_trip(&fitted), fitted);
}
