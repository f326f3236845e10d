//! GARCH and QLIKE. The reference is `arch_model` of Python's arch 9.0, on the bundled oil returns in percent.

use std::io::Read;

use holdout_spec::{ExperimentJson, Metric, ModelResults, Results, Status};
use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::experiments::run_on_values;
use super::run_experiment;

pub fn read_oil_csv() -> String {
    let (packed, mut text) = (include_bytes!("../../../examples/data/oil-volatility.csv.gz"), String::new());
    flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
    text
}

/// Runs `models` on returns that are `unit` times a fraction.
fn run_on_returns(unit: f64, models: Value) -> Results {
    let document = ExperimentJson(json!({
        "data": {"source": "oil.csv", "time": "Date"},
        "derive": [{"transform": "pct_change", "from": "Price"},
            {"transform": "formula", "name": "r", "formula": format!("Price * {unit}")}],
        "target": {"column": "r", "horizon": 21, "aggregate": "sd", "multiply": 100.0 / unit},
        "split": {"test": 250}, "models": models, "metrics": ["rmse", "qlike"], "compare": {"loss": "qlike"},
    }));
    run_experiment(&read_oil_csv(), &document).unwrap()
}

#[track_caller]
fn assert_close(actual: impl IntoIterator<Item = f64>, expected: &[f64], relative_tolerance: f64) {
    let actual = actual.into_iter().collect_vec();
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= relative_tolerance * b.abs() + 1e-12;
    assert!(actual.iter().zip_eq(expected).all(is_close), "{actual:?} is not {expected:?}");
}

fn list_estimates(model: &ModelResults) -> Vec<f64> {
    model.coefficients.values().map(|coefficient| coefficient.estimate).collect()
}

#[test]
fn garch_matches_arch() {
    let check = |model: Value, parameters: &[f64], errors: &[f64], likelihood: f64, forecasts: [f64; 2]| {
        let fitted = &run_on_returns(100.0, json!([model])).models["garch"];
        assert_close([fitted.volatility.as_ref().unwrap().log_likelihood], &[likelihood], 1e-8);
        assert_close(list_estimates(fitted), parameters, 2e-3);
        assert_close([fitted.predictions[0], fitted.predictions[249]], &forecasts, 1e-4);
        assert_close(
            fitted.coefficients.values().take(errors.len()).map(|coefficient| coefficient.std_error.unwrap()),
            errors,
            0.01,
        );
    };
    check(
        json!({"model": "garch"}),
        &[0.0459681, 0.0554944, 0.0867792, 0.908156],
        &[0.0225144, 0.0158226, 0.0141195, 0.0137648],
        -17614.9324,
        [1.60131, 2.97022],
    );
    check(
        json!({"model": "garch", "errors": "student"}),
        &[0.055937, 0.0476579, 0.0653396, 0.927722, 6.21221],
        &[0.0199584, 0.0101926, 0.00767547, 0.0078528, 0.41924],
        -17376.5972,
        [1.56757, 2.77762],
    );
    check(
        json!({"model": "garch", "p": 3, "q": 0, "errors": "student"}),
        &[0.069904, 2.71146, 0.199551, 0.203314, 0.200077, 4.97736],
        &[0.0207428, 0.125082, 0.0245346, 0.0245201, 0.0228575, 0.272042],
        -17632.6049,
        [2.46358, 2.58576],
    );
    let on_a_bound = [0.0472315, 0.0623547, 0.0985512, 0.0, 0.735504, 0.160192];
    check(json!({"model": "garch", "p": 2, "q": 2}), &on_a_bound, &[], -17613.7353, [1.598, 2.95252]);
}

#[test]
fn garch_fits_the_same_whatever_the_unit_of_the_returns() {
    let fit = |unit| run_on_returns(unit, json!([{"model": "garch"}])).models.swap_remove("garch").unwrap();
    let percent_fit = fit(100.0);
    for unit in [0.001, 1.0, 1e6] {
        let (other, ratio) = (fit(unit), 100.0 / unit);
        let rescaled = izip!(list_estimates(&other), [ratio, ratio * ratio, 1.0, 1.0])
            .map(|(estimate, factor)| estimate * factor);
        assert_close(rescaled, &list_estimates(&percent_fit), 1e-4);
        assert_close(other.predictions, &percent_fit.predictions, 1e-5);
    }
}

/// The losses and the statistic were worked out in NumPy from arch's forecasts.
#[test]
fn qlike_scores_the_models_and_tests_their_difference() {
    let results = run_on_returns(1.0, json!([{"model": "garch"}, {"model": "naive"}]));
    assert_close(
        results.models.values().map(|model| model.test[&Metric::Qlike]),
        &[0.17123066, 0.30014007],
        1e-4,
    );
    assert_close([results.comparisons["garch"]["naive"].dm.unwrap().statistic], &[-1.7058491], 1e-4);
}

#[test]
fn qlike_of_a_target_that_goes_below_zero_is_left_out_with_the_reason() {
    let values = (0..40).map(|t| f64::from(t).sin()).collect_vec();
    let results = run_on_values(&values, json!({"metrics": ["qlike"], "compare": {"loss": "qlike"}}));
    assert!(results.models.values().all(|model| !model.test.contains_key(&Metric::Qlike)));
    assert_eq!(results.comparisons["linear"]["naive"].dm, None);
    assert!(results.notes.iter().any(|note| note.starts_with("QLIKE is not computed on the test rows")));
}

#[test]
fn garch_on_degenerate_returns_stays_in_bounds_or_reports_an_error() {
    let fit = |values: &[f64], errors: &str| {
        let model = json!({"model": "garch", "p": 2, "q": 2, "errors": errors});
        run_on_values(
            values,
            json!({"target": {"column": "y", "horizon": 3, "aggregate": "sd"}, "models": [model]}),
        )
    };
    let noise = |t: i32| f64::from(t * t).sin();
    let shapes: [&dyn Fn(i32) -> f64; 5] = [
        &noise,
        &|t| noise(t) * 1.05_f64.powi(t),
        &|t| if t == 50 { 1e4 } else { noise(t) },
        &|t| if t % 9 == 0 { noise(t) } else { 0.0 },
        &|t| if t % 20 == 7 { f64::NAN } else { f64::from(t % 2) },
    ];
    for (shape, errors) in shapes.into_iter().cartesian_product(["normal", "student"]) {
        let results = fit(&(0..200).map(shape).collect_vec(), errors);
        let model = &results.models["garch"];
        assert_eq!(model.status, Status::Done, "{:?}", results.notes);
        assert!(model.predictions.iter().chain(&list_estimates(model)[1..]).all(|&value| value >= 0.0));
        assert!(model.volatility.as_ref().unwrap().persistence <= 1.0 + 1e-6);
    }
    assert!(fit(&[1.0; 60], "normal").notes.join(" ").contains("because the returns are constant"));
    assert!(
        fit(&(0..25).map(noise).collect_vec(), "normal").notes.join(" ").contains("needs at least 30 values")
    );
}

#[test]
fn no_return_after_an_origin_changes_the_volatility_forecast_from_it() {
    for (changed, refit) in (113..118).cartesian_product(["never", "expanding"]) {
        let [before, after] = [0.5, 9.0].map(|value| {
            let swing = |t: i32| f64::from(t * t).sin() * (1.5 + (f64::from(t) / 6.0).sin());
            let values = (0..120).map(|t| if t == changed { value } else { swing(t) }).collect_vec();
            let parts = json!({"target": {"column": "y", "horizon": 2, "aggregate": "sd"},
                "split": {"test": 6, "refit": refit}, "models": [{"model": "garch"}]});
            run_on_values(&values, parts).models["garch"].predictions.clone()
        });
        let earlier = changed as usize - 112;
        assert!(before[..earlier] == after[..earlier] && before[earlier] != after[earlier]);
    }
}

#[test]
fn a_window_makes_garch_forget_the_returns_before_it() {
    let forecasts = |first: f64| {
        let values = (0..120).map(|t| if t == 9 { first } else { f64::from(t * t).sin() }).collect_vec();
        let models = json!([{"model": "garch", "window": 60}, {"name": "all", "model": "garch"}]);
        let target = json!({"column": "y", "horizon": 2, "aggregate": "sd"});
        let results = run_on_values(&values, json!({"target": target, "models": models}));
        ["garch", "all"].map(|name| results.models[name].predictions.clone())
    };
    let ([window, all], [other_window, other_all]) = (forecasts(0.0), forecasts(30.0));
    assert!(window == other_window && all != other_all);
}
