//! Compares forecasts with those of PyPI's chronos-forecasting 3.0.0, which `scripts/chronos_references.py` wrote.

use std::collections::HashMap;

use futures::executor::block_on;
use holdout_chronos::testing::{create_small_checkpoint, generate_noise};
use holdout_chronos::{Chronos, Group, Variate, encode_categories};
use holdout_weights::{CHRONOS_2, HUB_FILE_NAME, find_test_weights};
use itertools::Itertools;

const HISTORY_LENGTH: usize = 200;

/// The last variate of each group is the one that is compared.
fn create_cases() -> Vec<(&'static str, Group)> {
    let [price_noise, visit_noise, sales_noise] = [300, 700, 900].map(|seed| generate_noise(seed, 220));
    let tabulate = |evaluate: &dyn Fn(usize) -> f64| (0..220).map(evaluate).collect_vec();
    let (price, category) =
        (tabulate(&|time| 5.0 + price_noise[time]), tabulate(&|time| (time / 3 % 4) as f64));
    let visits = tabulate(&|time| 50.0 + 10.0 * (time as f64 / 5.0).sin() + 4.0 * visit_noise[time]);
    let sales = tabulate(&|time| {
        200.0 + 0.2 * time as f64 + 15.0 * f64::from(time % 7 == 5) - 20.0 * price[time]
            + 6.0 * f64::from(category[time] == 2.0)
            + 5.0 * sales_noise[time]
    });
    let with_gaps =
        tabulate(&|time| if time % 11 == 3 || (50..95).contains(&time) { f64::NAN } else { sales[time] });
    let past =
        |values: &[f64], length: usize| Variate { history: values[..length].to_vec(), future: Vec::new() };
    let known = |values: &[f64]| Variate {
        future: values[HISTORY_LENGTH..].to_vec(),
        ..past(values, HISTORY_LENGTH)
    };
    let encoded = encode_categories(&category, &with_gaps[..HISTORY_LENGTH]);
    let [visits, target, gapped] = [&visits, &sales, &with_gaps].map(|values| past(values, HISTORY_LENGTH));
    let create_group = |variates: Vec<Variate>, step_count| Group { variates, step_count };
    vec![
        ("univariate", create_group(vec![target.clone()], 20)),
        ("gaps", create_group(vec![gapped.clone()], 20)),
        ("short", create_group(vec![past(&sales, 9)], 3)),
        ("covariates", create_group(vec![visits.clone(), known(&price), known(&encoded), gapped], 20)),
        ("group", create_group(vec![target, visits], 20)),
        ("long_horizon", create_group(vec![past(&sales, 40)], 1040)),
    ]
}

/// `tolerances` are fractions of the mean absolute value of a series: for the quantiles at 0.1, 0.5 and 0.9, and for
/// those at 0.01 and 0.99.
fn assert_matches_references(model: &Chronos, key: &str, tolerances: [f64; 2]) {
    let references: HashMap<String, HashMap<String, Vec<f64>>> =
        serde_json::from_str(include_str!("references.json")).unwrap();
    let (names, groups): (Vec<_>, Vec<_>) = create_cases().into_iter().unzip();
    let forecasts = block_on(model.forecast(&groups)).unwrap();
    for ((name, group), forecast) in names.into_iter().zip(&groups).zip_eq(forecasts) {
        let (steps, step_count) = (forecast.last().unwrap(), group.step_count);
        assert_eq!(steps.len(), step_count);
        let observed =
            group.variates.last().unwrap().history.iter().filter(|value| !value.is_nan()).collect_vec();
        let scale = observed.iter().map(|value| value.abs()).sum::<f64>() / observed.len() as f64;
        let actual = [0, step_count / 2, step_count - 1]
            .map(|step| [0, 2, 10, 18, 20].map(|level| steps[step].0[level]));
        let errors =
            actual.as_flattened().iter().zip_eq(&references[key][name]).map(|(a, b)| (a - b).abs() / scale);
        let mut max_errors = [0.0_f64; 2];
        for (index, error) in errors.enumerate() {
            let is_tail = usize::from(matches!(index % 5, 0 | 4));
            assert!(error < tolerances[is_tail], "{name}: value {index} has the error {error}");
            max_errors[is_tail] = max_errors[is_tail].max(error);
        }
        println!("{key}, {name}: {max_errors:?}");
    }
}

#[test]
fn a_small_model_matches_chronos_forecasting() {
    assert_matches_references(
        &Chronos::load_on_cpu(vec![create_small_checkpoint()]).unwrap(),
        "small",
        [1e-4; 2],
    );
}

#[cfg(feature = "gpu")]
#[test]
fn a_small_model_on_webgpu_matches_chronos_forecasting() {
    let device = block_on(burn::tensor::Device::wgpu_options().init_async()).unwrap();
    assert_matches_references(
        &Chronos::load_on_gpu(vec![create_small_checkpoint()], device).unwrap(),
        "small",
        [1e-4; 2],
    );
}

#[test]
fn the_pretrained_model_matches_chronos_forecasting() {
    let Some(directory) = find_test_weights() else { return };
    let original = Chronos::load_on_cpu(vec![std::fs::read(directory.join(HUB_FILE_NAME)).unwrap()]).unwrap();
    assert_matches_references(&original, "pretrained", [1e-5; 2]);
    // The inverse transform is exponential in the tails, and magnifies their rounding errors.
    let rounded = Chronos::load_on_cpu(CHRONOS_2.read_shards(&directory).unwrap()).unwrap();
    assert_matches_references(&rounded, "pretrained", [0.02, 0.06]);
}

#[test]
fn a_forecast_does_not_depend_on_its_batch() {
    let model = Chronos::load_on_cpu(vec![create_small_checkpoint()]).unwrap();
    let groups = create_cases().into_iter().map(|(_, group)| group).take(2).collect_vec();
    assert_eq!(
        block_on(model.forecast(&groups)).unwrap()[1],
        block_on(model.forecast(&groups[1..])).unwrap()[0]
    );
}

#[test]
fn a_file_of_another_kind_is_an_error() {
    assert!(
        Chronos::load_on_cpu(vec![b"<!doctype html>".to_vec()])
            .err()
            .unwrap()
            .contains("not a safetensors file")
    );
}
