//! Overrides of the future values of known columns and events.

use holdout_authoring::AutoForecastOptions;
use holdout_spec::{Diagnostic, Results};
use holdout_table::DAY;

use super::{format_regular_csv, get_future_values, run_auto_forecast};

/// Forecasts 30 April to 3 May 2024. Sales fall by 20 for each unit of price, which is planned at 10 for
/// `planned_day_count` days, and rise by 50 on the days of a fair.
fn run_scenario(planned_day_count: i64, future: &[&str]) -> Result<Results, Diagnostic> {
    let fair_dates = "2024-01-17,2024-02-09,2024-03-04,2024-04-02,2024-05-01";
    let file =
        format_regular_csv("date,Sales,Price", "2024-01-01", DAY, 120 + planned_day_count, |time, noise| {
            let (date, price) = (time.to_string(), 9.0 + (time.days() / 5 % 3) as f64);
            let sales = 400.0 - 20.0 * price + 50.0 * f64::from(fair_dates.contains(&date)) + noise;
            if date.as_str() < "2024-04-30" { format!("{sales},{price}") } else { ",10".into() }
        });
    let options = AutoForecastOptions {
        horizon: Some(4),
        events: vec![format!("Fair={fair_dates}").parse().unwrap()],
        future: future.iter().map(|text| text.parse().unwrap()).collect(),
        ..Default::default()
    };
    Ok(run_auto_forecast(&file, options)?.1)
}

#[test]
fn a_scenario_changes_the_forecast_and_nothing_in_the_past() {
    let base = run_scenario(4, &[]).unwrap();
    let scenario =
        run_scenario(4, &["Price=9", "Price=11@2024-01-01..2024-04-30", "Fair=no@2024-05-01"]).unwrap();
    assert_eq!(get_future_values(&base, "Fair"), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(get_future_values(&scenario, "Price"), [11.0, 9.0, 9.0, 9.0]);
    for (step, expected) in [-20.0, -30.0, 20.0, 20.0].into_iter().enumerate() {
        let change = scenario.forecast[step].prediction.value - base.forecast[step].prediction.value;
        assert!((change - expected).abs() < 8.0, "step {step} changes by {change}");
    }
    assert_eq!(base.models[0].backtest, scenario.models[0].backtest);
}

#[test]
fn a_future_value_makes_a_column_known_in_advance() {
    let results = run_scenario(0, &["Price=9.49@2024-05-02..2024-05-09"]).unwrap();
    let prices = get_future_values(&results, "Price");
    assert_eq!((prices[0], &prices[2..]), (prices[1], &[9.49; 2][..]));
    assert!(results.assumptions.iter().any(|assumption| assumption.text.starts_with("Price stays at")));
}

#[test]
fn a_future_value_that_cannot_apply_is_reported() {
    let get_error = |future| run_scenario(4, &[future]).unwrap_err().message;
    assert!(get_error("Prise=9").contains("Did you mean \"Price\"?"));
    assert!(get_error("Sales=9").contains("is the column to forecast"));
    assert!(get_error("Price=9@row 3").contains("These rows have dates"));
    let notes = run_scenario(4, &["Price=9@2024-02-01"]).unwrap().notes;
    assert!(notes.iter().any(|note| note.contains("are outside the forecast")), "{notes:?}");
}
