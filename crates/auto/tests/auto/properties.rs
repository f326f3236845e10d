use holdout_auto::AutoForecaster;
use holdout_series::RegressorKind;
use jiff::ToSpan;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{Case, WEEKDAY_FACTORS, generate_noise, get_weekday};

/// Series of every step and length, with gaps, zeros, spikes and regressors.
fn generate_cases() -> impl Strategy<Value = Case> {
    (0..4_usize, 10..900_usize, 1..60_usize, 0..7_usize, any::<bool>()).prop_map(
        |(calendar, length, horizon, shape, has_regressors)| {
            let (step, periods) = [
                (1.hour(), &[24, 168, 8766][..]),
                (1.day(), &[7, 365]),
                (1.week(), &[52]),
                (1.month(), &[12]),
            ][calendar];
            let mut case = Case::new(step, periods, length, horizon, |index, date, noise| {
                let value = 100.0 * WEEKDAY_FACTORS[get_weekday(date)] + 10.0 * noise;
                match shape {
                    0 => value - 100.0,
                    1 if noise > 0.8 || index % 200 > 150 => f64::NAN,
                    2 if index % 7 == 6 || noise > 2.0 => 0.0,
                    3 => (3.0 * noise).exp(),
                    4 => (index % 7) as f64,
                    5 => 1e12 * value * f64::from(index > length / 2),
                    _ => value,
                }
            });
            if has_regressors {
                let noise = generate_noise(1, length + horizon);
                let flags = noise.iter().map(|&noise| f64::from(noise > 1.5)).collect();
                case.regressors = vec![
                    ("holiday", RegressorKind::PublicHoliday, flags),
                    ("price", RegressorKind::Covariate, noise.clone()),
                ];
                case.values.iter_mut().zip(noise).for_each(|(value, noise)| *value *= (0.1 * noise).exp());
            }
            case
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 80, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn no_value_after_an_origin_moves_its_forecast_or_its_quantiles(case in generate_cases(), lag in 0..3_usize) {
        let (length, origin) = (case.count_history(), case.count_history() - 4 + lag);
        let fit = case.fit_history(length - 3).unwrap();
        let requests = [case.create_request(origin), case.create_request(length - 1)];
        let expected = fit.forecast(&case.to_series(origin + 1), &requests[..1]).unwrap().remove(0);
        for replacement in [-1e6, 0.0, f64::NAN] {
            let mut changed = case.clone();
            changed.values[origin + 1..].fill(replacement);
            prop_assert_eq!(&fit.forecast(&changed.to_series(length), &requests).unwrap()[0], &expected);
        }
    }

    #[test]
    fn forecasts_are_finite_and_ordered_and_survive_serialisation(case in generate_cases()) {
        let length = case.count_history();
        let (fit, series, requests) = (case.fit_history(length).unwrap(), case.to_series(length), [case.create_request(length - 1)]);
        let forecast = fit.forecast(&series, &requests).unwrap().remove(0);
        for estimate in forecast.steps.iter().chain([&forecast.total]) {
            let numbers = [&estimate.quantiles[..2], &[estimate.value], &estimate.quantiles[2..]].concat();
            prop_assert!(numbers.iter().all(|number| number.is_finite()), "{numbers:?}");
            prop_assert!(numbers.is_sorted_by(|a, b| *a <= b + 1e-9 * b.abs()) || estimate.quantiles.is_sorted() && forecast.steps[0] == forecast.steps[case.horizon - 1], "{numbers:?}");
        }
        let summary = fit.summarise(&series);
        prop_assert_eq!([summary.residuals.len(), summary.adjusted_values.len()], [length; 2]);
        prop_assert!(summary.effects.iter().all(|effect| effect.estimate.is_finite()));
        let restored: AutoForecaster = rmp_serde::from_slice(&rmp_serde::to_vec(&fit).unwrap()).unwrap();
        prop_assert_eq!(restored.forecast(&series, &requests).unwrap().remove(0), forecast);
    }
}
