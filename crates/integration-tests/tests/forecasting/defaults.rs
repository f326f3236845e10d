//! The defaults for typical users' files. Expected values are those of the pattern that generated each file.

use holdout_authoring::{AutoForecastOptions, create_default_experiment, difference_new_models};
use holdout_codec::hash_value;
use holdout_spec::{ExperimentJson, JsonPath, Results};
use holdout_table::{DAY, Timestamp};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    format_monthly_csv, generate_seasonal, list_forecast_dates, load_csv, run_auto_forecast, run_experiment,
};

const WEEKDAY_SALES: [f64; 7] = [640.0, 450.0, 400.0, 380.0, 200.0, 1100.0, 900.0];

/// Uniform from -5 to 5.
fn generate_noise(seed: i64) -> f64 {
    (hash_value(&seed) % 1001) as f64 / 100.0 - 5.0
}

/// Days from Monday 1 January 2024.
fn generate_days(count: i64) -> impl Iterator<Item = Timestamp> {
    (0..count).map(|day| Timestamp(Timestamp::from_ymd(2024, 1, 1).unwrap().0 + day * DAY))
}

fn compute_sales(day: Timestamp) -> f64 {
    WEEKDAY_SALES[day.weekday()] + generate_noise(day.0)
}

fn forecast_steps(file: &str, horizon: usize) -> Results {
    run_auto_forecast(file, AutoForecastOptions { horizon: Some(horizon), ..AutoForecastOptions::default() })
        .unwrap()
        .1
}

fn list_assumptions(results: &Results) -> Vec<&str> {
    results.assumptions.iter().map(|assumption| assumption.text.as_str()).collect()
}

#[track_caller]
fn assert_forecast_follows(results: &Results, compute_expected: impl Fn(Timestamp) -> f64) {
    for point in &results.forecast {
        assert!((point.prediction.value - compute_expected(point.time.0)).abs() < 15.0, "{point:?}");
    }
}

/// Weekdays, with a holiday about once in three weeks.
fn create_holiday_file(compute_value: impl Fn(Timestamp) -> f64) -> String {
    let days = generate_days(300).filter(|day| day.weekday() < 5 && day.days() % 23 != 0);
    format!("date,y\n{}", days.map(|day| format!("{day},{}\n", compute_value(day))).join(""))
}

#[test]
fn an_absent_holiday_shifts_no_weekday() {
    let results = forecast_steps(&create_holiday_file(compute_sales), 10);
    assert_forecast_follows(&results, |day| WEEKDAY_SALES[day.weekday()]);
    assert!(results.forecast.iter().all(|point| point.time.0.weekday() < 5));
    for name in ["Automatic forecast", "Seasonal naive"] {
        assert!(results.models[name].backtest.as_ref().unwrap().overall.mae < 8.0, "{name}");
    }
    let outlook = results.future_forecast.unwrap();
    let diagnostics = outlook.diagnostics.unwrap();
    assert_eq!((diagnostics.trend.len(), diagnostics.findings.len()), (outlook.history.time.len(), 0));
}

#[test]
fn lags_and_models_without_a_season_count_trading_days() {
    let file = create_holiday_file(|day| generate_noise(day.0));
    let numbered = file.lines().map(|line| line.split_once(',').unwrap().1).join("\n");
    let models =
        json!([{"model": "ar", "order": 5}, {"model": "arima", "form": "given", "p": 1, "d": 0, "q": 0}]);
    let predict = |file: &str, time: &str| {
        let document =
            json!({"data": {"source": "a.csv", "time": time}, "target": {"column": "y"}, "models": models});
        run_experiment(file, &ExperimentJson(document))
            .unwrap()
            .models
            .into_values()
            .map(|model| model.predictions)
            .collect_vec()
    };
    assert_eq!(predict(&file, "date"), predict(&numbered, "(row number)"));
}

#[test]
fn a_holiday_counts_in_the_week_that_starts_on_the_files_weekday() {
    let sundays = (0..260).map(|week| Timestamp(Timestamp::from_ymd(2019, 1, 6).unwrap().0 + 7 * week * DAY));
    let has_christmas = |week: Timestamp| {
        (0..7).any(|day| Timestamp(week.0 + day * DAY).to_civil().strftime("%m%d").to_string() == "1225")
    };
    let rows = sundays.map(|week| {
        format!("{week},{}\n", 100.0 + 60.0 * f64::from(has_christmas(week)) + generate_noise(week.0) / 5.0)
    });
    let choices =
        AutoForecastOptions { holidays: vec!["ChristmasDay".into()], ..AutoForecastOptions::default() };
    let results = run_auto_forecast(&format!("week,sales\n{}", rows.collect::<String>()), choices).unwrap().1;
    assert!((results.future_forecast.unwrap().diagnostics.unwrap().effects[0].estimate - 60.0).abs() < 3.0);
}

#[test]
fn an_unfinished_last_month_is_left_out_until_it_is_included() {
    let mut values = generate_seasonal(60);
    values[59] /= 3.0;
    let file = format_monthly_csv(&[("sales", &values)]);
    let results = forecast_steps(&file, 1);
    assert_eq!(
        (list_assumptions(&results), list_forecast_dates(&results)),
        (vec!["Dec 2004 is incomplete, so it is left out"], vec!["2004-12-01".to_owned()])
    );
    assert_forecast_follows(&results, |_| 3.0 * values[59]);

    let mut choices = AutoForecastOptions { horizon: Some(1), ..AutoForecastOptions::default() };
    choices.apply_edits(&results.assumptions[0].change.as_ref().unwrap().edits);
    assert_eq!(list_forecast_dates(&run_auto_forecast(&file, choices).unwrap().1), ["2005-01-01"]);
}

#[test]
fn a_usual_low_and_a_fall_in_price_are_complete() {
    let low_decembers = generate_seasonal(60)
        .iter()
        .enumerate()
        .map(|(month, value)| if month % 12 == 11 { value / 3.0 } else { *value })
        .collect_vec();
    let crash = [&generate_seasonal(59)[..], &[40.0]].concat();
    for column in [("sales", &generate_seasonal(60)[..]), ("sales", &low_decembers), ("price", &crash)] {
        assert_eq!(
            list_assumptions(&forecast_steps(&format_monthly_csv(&[column]), 1)),
            [""; 0],
            "{}",
            column.0
        );
    }
}

#[test]
fn the_target_is_the_column_that_ends_before_its_plan() {
    let (long, short, one_less) =
        (generate_seasonal(48), &generate_seasonal(45)[5..], &generate_seasonal(52)[5..]);
    let choose = |columns: &[(&str, &[f64])]| {
        run_auto_forecast(&format_monthly_csv(columns), AutoForecastOptions::default()).unwrap().0.column
    };
    assert_eq!(choose(&[("Sales budget", &long), ("Actual", short)]), "Actual");
    assert_eq!(choose(&[("Adverts", &long), ("Quotes", short)]), "Quotes");
    assert_eq!(choose(&[("Exports", &long), ("Imports", one_less)]), "Exports");
}

fn is_promoted(day: Timestamp) -> bool {
    day.days() % 11 < 2
}

/// 200 days of sales, and a promotion that is planned for 14 more.
fn create_promotion_file(on: &str, off: &str) -> String {
    let rows = generate_days(214).enumerate().map(|(index, day)| {
        let sales =
            (index < 200).then(|| (compute_sales(day) + 200.0 * f64::from(is_promoted(day))).to_string());
        format!("{day},{},{}\n", sales.unwrap_or_default(), if is_promoted(day) { on } else { off })
    });
    format!("date,sales,promotion\n{}", rows.collect::<String>())
}

#[test]
fn a_flag_may_be_written_in_many_ways() {
    let expected =
        run_auto_forecast(&create_promotion_file("1", "0"), AutoForecastOptions::default()).unwrap().1;
    assert_forecast_follows(&expected, |day| {
        WEEKDAY_SALES[day.weekday()] + 200.0 * f64::from(is_promoted(day))
    });
    for (on, off) in [("1", ""), ("x", ""), ("Ja", "nein"), ("TRUE", "")] {
        let results =
            run_auto_forecast(&create_promotion_file(on, off), AutoForecastOptions::default()).unwrap().1;
        assert_eq!(results.forecast, expected.forecast, "{on}");
    }
}

#[test]
fn a_plan_shorter_than_the_horizon_counts_where_it_exists() {
    let results = forecast_steps(&create_promotion_file("1", "0"), 28);
    let plan_end = generate_days(214).last().unwrap();
    assert_forecast_follows(&results, |day| {
        WEEKDAY_SALES[day.weekday()] + 200.0 * f64::from(is_promoted(day) && day <= plan_end)
    });
    assert_eq!(list_assumptions(&results), ["promotion is off after 1 Aug 2024"]);
}

/// `y` is twice the `x` of the month before, and `x` is blank in the last month.
fn run_with_blank_feature(recipe: Value) -> Results {
    let x = (0..61).map(|month| 100.0 + 3.0 * month as f64 + generate_noise(month)).collect_vec();
    let y = x[..60].iter().map(|value| 2.0 * value).collect_vec();
    let document = json!({
        "data": {"source": "a.csv", "time": "date"}, "target": {"column": "y"}, "recipe": recipe,
        "features": [{"kind": "lag", "columns": ["x"], "lags": [1]}], "models": [{"model": "linear"}],
    });
    run_experiment(&format_monthly_csv(&[("y", &y), ("x", &x[1..60])]), &ExperimentJson(document)).unwrap()
}

#[test]
fn a_blank_feature_takes_its_last_known_value_unless_the_recipe_imputes_it() {
    let carried = run_with_blank_feature(json!([]));
    assert!((carried.forecast[0].prediction.value - 2.0 * (277.0 + generate_noise(59))).abs() < 1e-6);
    assert!(carried.notes.iter().any(|note| note.contains("x_lag1 were filled with the last known value")));
    assert!(run_with_blank_feature(json!([{"step": "impute_mean"}])).forecast[0].prediction.value < 400.0);
}

#[test]
fn a_column_that_holds_next_months_target_is_left_out() {
    let values = generate_seasonal(61);
    let file = format_monthly_csv(&[("y", &values[..60]), ("y_next", &values[1..])]);
    let list_coefficients = |columns: Value| {
        let document = json!({
            "data": {"source": "a.csv", "time": "date"}, "target": {"column": "y"},
            "features": [{"kind": "lag", "columns": columns, "lags": [1]}], "models": [{"model": "linear"}],
        });
        run_experiment(&file, &ExperimentJson(document)).unwrap().models[0]
            .coefficients
            .keys()
            .skip(1)
            .join(" ")
    };
    assert_eq!(
        [list_coefficients(json!("all")), list_coefficients(json!(["y_next"]))],
        ["y_lag1", "y_next_lag1"]
    );
}

#[test]
fn a_tree_added_to_a_trending_study_learns_the_difference() {
    let file = format_monthly_csv(&[(
        "y",
        &(0..90).map(|month| 10.0 * month as f64 + generate_noise(month)).collect_vec(),
    )]);
    let before = create_default_experiment("a.csv", &load_csv(&file).0);
    assert!(!before.to_json().contains("impute"));
    let mut after = before.clone();
    after.set(&JsonPath::from_dotted("models").index(3), Some(json!({"name": "Tree", "model": "tree"})));
    difference_new_models(&before, &mut after);
    let differenced = run_experiment(&file, &after).unwrap();
    assert_eq!(list_assumptions(&differenced), ["The target has a trend, so it is differenced for Tree"]);

    after.apply_edits(&differenced.assumptions[0].change.as_ref().unwrap().edits);
    let get_rmse = |results: &Results| results.models["Tree"].test[&holdout_spec::Metric::Rmse];
    assert!(get_rmse(&differenced) < 10.0 && get_rmse(&run_experiment(&file, &after).unwrap()) > 100.0);
}

#[test]
fn the_quick_forecast_adopts_the_data_step() {
    let file = format_monthly_csv(&[("sales", &generate_seasonal(60))]);
    let (quick, original) = run_auto_forecast(&file, AutoForecastOptions::default()).unwrap();
    let mut document = quick.document;
    document.set(&JsonPath::from_dotted("data.filter"), Some("year(date) < 2004".into()));
    document.set(
        &JsonPath::from_dotted("derive"),
        Some(json!([{"transform": "formula", "name": "sales", "formula": "sales * 10"}])),
    );
    let mut choices = AutoForecastOptions::default();
    choices.adopt_data_step(&document);
    let results = run_auto_forecast(&file, choices).unwrap().1;
    assert_eq!(list_forecast_dates(&results)[0], "2004-01-01");
    assert!(results.forecast[0].prediction.value > 8.0 * original.forecast[0].prediction.value);
}

#[test]
fn a_formula_of_the_target_is_not_known_in_advance() {
    let rows = generate_days(84).enumerate().map(|(index, day)| {
        let actual = if index < 70 { compute_sales(day) } else { 0.0 };
        let budget = 500.0 + index as f64;
        format!("{day},{actual},{budget},{},{}\n", actual - budget, actual / 5.0)
    });
    let results = forecast_steps(&format!("date,Actual,Budget,Variance,VAT\n{}", rows.format("")), 7);
    assert_forecast_follows(&results, |day| WEEKDAY_SALES[day.weekday()]);
}

#[test]
fn a_shop_that_has_begun_to_open_on_sundays_is_forecast_on_sundays() {
    let days = generate_days(301).enumerate().filter(|(index, day)| *index >= 238 || day.weekday() < 6);
    let rows = days.map(|(_, day)| format!("{day},{}\n", compute_sales(day)));
    let results = forecast_steps(&format!("date,y\n{}", rows.format("")), 7);
    assert_eq!(results.forecast[6].time.0.weekday(), 6);
}
