//! Air passengers, against R's forecast 9.0.2 and statsmodels 0.15.0. Each test names the call behind its numbers.

use holdout_series::Component::{Additive, Multiplicative};
use holdout_series::diagnostics::{compute_autocorrelation, run_ljung_box_test};
use holdout_series::{Component, FittedSeries, Form, Method, Order, Trend};

use crate::common::{PROBABILITIES, assert_close, load_air_passengers};

const STEPS: [usize; 3] = [0, 5, 11];
/// R's `qt(0.975, 143)`.
const STUDENT: f64 = 1.976692;

fn fit_air_passengers(method: Method) -> FittedSeries {
    method.fit(&load_air_passengers(), &[12], &[]).unwrap()
}

fn forecast_values(fitted: &FittedSeries) -> [f64; 3] {
    let forecast = fitted.forecast(12, &[], &PROBABILITIES).unwrap();
    STEPS.map(|h| forecast.steps[h].value)
}

/// The model's own standard deviations, without the allowance for its estimated parameters.
fn forecast_deviations(fitted: &FittedSeries) -> [f64; 3] {
    let steps = fitted.forecast(12, &[], &PROBABILITIES).unwrap().steps;
    STEPS.map(|h| (steps[h].quantiles[3] - steps[h].value) / STUDENT / (1.0 + h as f64 / 144.0).sqrt())
}

fn build_arima(regular: [usize; 3], seasonal: [usize; 3], constant: bool) -> Method {
    Method::Arima { order: Some(Order { regular, seasonal, constant }) }
}

fn build_ets(error: Component, trend: Trend, season: Component) -> Method {
    Method::Ets { form: Some(Form { error, trend: Some(trend), season: Some(season) }) }
}

#[test]
fn baselines_match_r_snaive_and_rwf_with_drift() {
    let seasonal = fit_air_passengers(Method::SeasonalNaive);
    assert_eq!(forecast_values(&seasonal), [417.0, 535.0, 432.0]);
    assert_close(&forecast_deviations(&seasonal), &[36.315745; 3], 1e-5);
    assert_close(
        &forecast_values(&fit_air_passengers(Method::Drift)),
        &[434.23776, 445.42657, 458.85315],
        1e-7,
    );
    assert_eq!(forecast_values(&fit_air_passengers(Method::Naive)), [432.0; 3]);
}

#[test]
fn theta_matches_r_thetaf() {
    assert_close(
        &forecast_values(&fit_air_passengers(Method::Theta)),
        &[440.07819, 545.36627, 447.64491],
        2e-4,
    );
}

#[test]
fn simple_smoothing_matches_r_ets_ann() {
    let fitted = fit_air_passengers(Method::Ets { form: Some(Form::SIMPLE) });
    assert_close(&forecast_values(&fitted), &[431.99579; 3], 1e-5);
    assert_close(&forecast_deviations(&fitted), &[33.829934, 82.859157, 117.179566], 1e-3);
}

#[test]
fn seasonal_smoothing_matches_statsmodels_ets_model() {
    let additive = fit_air_passengers(build_ets(Additive, Trend::Additive, Additive));
    assert_close(&forecast_values(&additive), &[451.5787, 567.7175, 463.1409], 1e-3);
    let multiplicative = fit_air_passengers(build_ets(Multiplicative, Trend::Additive, Multiplicative));
    assert_close(&forecast_values(&multiplicative), &[442.7719, 554.0553, 457.3811], 1e-3);
    let damped = fit_air_passengers(build_ets(Multiplicative, Trend::Damped, Multiplicative));
    assert_eq!(damped.format_name(), "ETS(M,Ad,M)");
    assert_close(&forecast_values(&damped), &[441.9080, 549.9126, 450.2352], 1e-3);
}

/// R's simplex stops short of the maximum, so its numbers are a little further off.
#[test]
fn damped_multiplicative_intervals_match_r_ets() {
    let fitted = fit_air_passengers(build_ets(Multiplicative, Trend::Damped, Multiplicative));
    assert_close(&forecast_deviations(&fitted), &[17.304179, 42.672996, 50.871465], 0.06);
}

/// In statsmodels it has the highest likelihood of the three forms above, and no more parameters.
#[test]
fn automatic_ets_chooses_the_form_that_statsmodels_rates_best() {
    assert_eq!(fit_air_passengers(Method::ETS).format_name(), "ETS(M,A,M)");
}

#[test]
fn given_orders_match_r_arima() {
    let fitted = fit_air_passengers(build_arima([2, 1, 1], [1, 1, 0], false));
    assert_close(&forecast_values(&fitted), &[446.16915, 565.59614, 468.62055], 5e-4);
    assert_close(&forecast_deviations(&fitted), &[11.454952, 17.670038, 19.368177], 0.01);
    let drifting = fit_air_passengers(build_arima([1, 0, 1], [0, 1, 0], true));
    assert_eq!(drifting.format_name(), "ARIMA(1,0,1)(0,1,0)[12] with drift");
    assert_close(&forecast_values(&drifting), &[445.85762, 564.79729, 462.27090], 5e-4);
    assert_close(&forecast_deviations(&drifting), &[11.461243, 16.797648, 17.741927], 0.01);
}

#[test]
fn the_search_finds_the_airline_model_as_r_auto_arima_does_on_logs() {
    let fitted = fit_air_passengers(Method::BoxCox { lambda: 0.0, inner: Box::new(Method::ARIMA) });
    assert_eq!(fitted.format_name(), "ARIMA(0,1,1)(0,1,1)[12] on logs");
    let medians = forecast_values(&fitted);
    assert_close(&medians.map(f64::ln), &[6.1101857, 6.3687787, 6.1680249], 5e-5);
    let steps = fitted.forecast(12, &[], &PROBABILITIES).unwrap().steps;
    let log_deviations = STEPS
        .map(|h| (steps[h].quantiles[3] / steps[h].value).ln() / STUDENT / (1.0 + h as f64 / 144.0).sqrt());
    assert_close(&log_deviations, &[0.037030557, 0.061842657, 0.082270388], 0.01);
}

#[test]
fn stl_with_ets_matches_r_stlf() {
    let fitted = fit_air_passengers(Method::Stl { rest: Box::new(Method::ETS) });
    assert!(fitted.format_name().starts_with("STL + ETS("));
    assert_close(&forecast_values(&fitted), &[445.30896, 535.78089, 458.89252], 5e-3);
}

#[test]
fn residual_checks_match_r_acf_and_box_test() {
    let y = load_air_passengers();
    let correlations = compute_autocorrelation(&y, 12).unwrap().values;
    assert_close(&STEPS.map(|lag| correlations[lag]), &[0.94804734, 0.68173360, 0.76039504], 1e-7);
    let changes: Vec<f64> = y.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let test = run_ljung_box_test(&changes, 24, 2).unwrap();
    assert_eq!(test.degrees_of_freedom, 22);
    assert_close(&[test.statistic], &[334.365], 1e-5);
    let twice: Vec<f64> = y.windows(14).map(|w| (w[13] / w[12] / w[1] * w[0]).ln()).collect();
    assert_close(&[run_ljung_box_test(&twice, 12, 2).unwrap().p_value], &[1.4283494e-7], 1e-5);
}
