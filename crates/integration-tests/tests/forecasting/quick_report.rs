//! What the quick forecast says. Expected numbers follow from how each file is generated.

use holdout_authoring::AutoForecastOptions;
use holdout_report::export::{export_forecasts, format_delimited};
use holdout_report::quick::{self, DETAIL_TABS, Driver};
use holdout_report::{Theme, ViewContext, format_quick_forecast};
use holdout_spec::{Anomaly, DateRange, Results, TargetMeasure};
use holdout_table::{DAY, Timestamp};
use itertools::Itertools;

use super::{format_monthly_csv, generate_seasonal, run_auto_forecast};

/// Uniform on −5 to 5, and the same on every run.
fn generate_noise(day: usize) -> f64 {
    (holdout_codec::hash_value(&day) % 1001) as f64 / 100.0 - 5.0
}

/// A daily file that starts on Monday 1 January 2024.
fn format_daily_csv(header: &str, day_count: usize, format_cells: impl Fn(usize) -> String) -> String {
    let start = Timestamp::from_ymd(2024, 1, 1).unwrap().0;
    let mut rows =
        (0..day_count).map(|day| format!("{},{}", Timestamp(start + day as i64 * DAY), format_cells(day)));
    format!("date,{header}\n{}", rows.join("\n"))
}

fn forecast_file(file: &str) -> Results {
    run_auto_forecast(file, AutoForecastOptions::default()).unwrap().1
}

fn find_driver(results: &Results, name: &str) -> Driver {
    let drivers = quick::list_drivers(results);
    drivers
        .iter()
        .find(|driver| driver.name == name)
        .unwrap_or_else(|| panic!("{name} in {drivers:?}"))
        .clone()
}

/// Asserts that the first number after `prefix` in `text` is within `tolerance` of `expected`.
fn assert_number_after(text: &str, prefix: &str, expected: f64, tolerance: f64) {
    let (_, rest) = text.split_once(prefix).unwrap_or_else(|| panic!("{prefix:?} is not in {text:?}"));
    let digits =
        rest.split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter)).next().unwrap();
    let number: f64 = digits.trim_end_matches('.').replace(',', "").parse().unwrap();
    assert!((number - expected).abs() <= tolerance, "expected {expected} after {prefix:?} in {text:?}");
}

/// 20 weeks of £400 a day and £200 more in a promotion, and then 2 weeks with 3 planned promotions.
fn format_promotion_csv() -> String {
    format_daily_csv("Revenue,Promotion", 154, |day| match day {
        ..140 => {
            let is_promoted = holdout_codec::hash_value(&(day, 1)).is_multiple_of(4);
            format!(
                "£{:.2},{}",
                400.0 + 200.0 * f64::from(is_promoted) + generate_noise(day),
                u8::from(is_promoted)
            )
        }
        _ => format!(",{}", u8::from(day < 143)),
    })
}

#[test]
fn an_amount_is_headlined_by_its_total_and_not_by_a_closed_sunday() {
    // £400 on weekdays, £800 on Saturdays and nothing on Sundays make £2,800 a week.
    let file = format_daily_csv("Revenue", 140, |day| match day % 7 {
        6 => "£0".into(),
        weekday => format!("£{:.2}", if weekday == 5 { 800.0 } else { 400.0 } + generate_noise(day)),
    });
    let results = forecast_file(&file);
    let summary = quick::summarise_forecast(&results).unwrap();
    assert_number_after(&summary.headline, "Revenue over the next 4 weeks: about £", 11_200.0, 150.0);
    assert!(summary.detail.starts_with("80% prediction interval £"), "{}", summary.detail);
    assert_number_after(&summary.detail, "in the previous 4 weeks (£", 11_200.0, 100.0);

    let saturday = find_driver(&results, "Saturday");
    assert_number_after(&saturday.effect, "+£", 400.0, 70.0);
    assert!(saturday.effect.ends_with(" a day") && saturday.future == "4 days", "{saturday:?}");
    assert_eq!(find_driver(&results, "Sunday").effect, "closed");
    let text = format_quick_forecast(&results);
    assert_number_after(&text.split_whitespace().join(" "), "Mon 20 May 2024 £", 400.0, 10.0);
    assert!(text.contains("Saturday") && text.contains("Total"), "{text}");

    let options = AutoForecastOptions { measure: Some(TargetMeasure::Level), ..Default::default() };
    let headline = quick::summarise_forecast(&run_auto_forecast(&file, options).unwrap().1).unwrap().headline;
    assert!(headline.ends_with("on Sat 15 Jun 2024"), "{headline}");
}

#[test]
fn a_total_is_compared_with_the_same_months_a_year_earlier() {
    let values = generate_seasonal(48);
    let options = AutoForecastOptions { horizon: Some(3), ..Default::default() };
    let results = run_auto_forecast(&format_monthly_csv(&[("sales", &values)]), options).unwrap().1;
    let (detail, earlier) =
        (quick::summarise_forecast(&results).unwrap().detail, values[36..39].iter().sum());
    assert_number_after(&detail, "more than in the same months a year earlier (", earlier, 5.0);
    let total = results.future_forecast.as_ref().unwrap().total.as_ref().unwrap().value;
    assert_number_after(&detail, "That is ", 100.0 * (total / earlier - 1.0), 0.5);
    // The series rises by 1 a month, and its sine peaks in the fourth month.
    assert_number_after(&find_driver(&results, "Trend").effect, "+", 12.0, 4.0);
    assert_number_after(&find_driver(&results, "April").effect, "+", 20.0, 7.0);
}

#[test]
fn a_level_has_no_total_and_keeps_its_sign() {
    let percentages = format_daily_csv("Filled", 70, |day| format!("{:.1}%", 60.0 + generate_noise(day)));
    let running_total = format_daily_csv("Total sales", 70, |day| {
        (5e9 + 1e7 * (day as f64 + generate_noise(day) / 20.0)).to_string()
    });
    for (file, expected) in [(percentages, "% on Sun 7 Apr 2024"), (running_total, " on Sun 7 Apr 2024")] {
        let results = forecast_file(&file);
        let text = format_quick_forecast(&results);
        assert!(quick::summarise_forecast(&results).unwrap().headline.ends_with(expected), "{text}");
        assert!(!text.lines().any(|line| line.starts_with("Total  ")) && !text.contains("e9"), "{text}");
    }
}

#[test]
fn a_scenario_is_reported_and_exported_beside_the_base_forecast() {
    let (file, mut options) = (format_promotion_csv(), AutoForecastOptions::default());
    let base = forecast_file(&file);
    let promotion = find_driver(&base, "Promotion");
    assert_number_after(&promotion.effect, "+£", 200.0, 15.0);
    assert!(promotion.is_editable && promotion.future == "3 days", "{promotion:?}");

    let last_day = DateRange::from_period(base.forecast[13].time, base.target.frequency);
    options.set_future_value("Promotion", None, 0.0);
    options.set_future_value("Promotion", Some(last_day), 0.0);
    options.set_future_value("Promotion", Some(last_day), 1.0);
    assert_eq!((options.future.len(), options.get_future_value("Promotion", &last_day)), (2, Some(1.0)));
    let mut results = run_auto_forecast(&file, options.clone()).unwrap().1;
    options.attach_base_forecast(&mut results, &base);

    let summary = quick::summarise_forecast(&results).unwrap();
    assert_number_after(&summary.headline, "about £", 14.0 * 400.0 + 200.0, 100.0);
    assert_number_after(
        &summary.detail,
        "Without your scenario, the forecast is about £",
        14.0 * 400.0 + 600.0,
        100.0,
    );
    let chart = quick::build_chart_card(&ViewContext::new(&results, Theme::LIGHT)).unwrap();
    assert!(["Base forecast", "Scenario"].iter().all(|name| chart.as_figure().unwrap().json.contains(name)));
    let csv = format_delimited(&export_forecasts(&[&results]), b',');
    let [header, first_row] =
        [0, 1].map(|line| csv.lines().nth(line).unwrap().rsplit(',').take(2).collect_vec());
    assert_eq!((header, first_row[0]), (vec!["Promotion", "base_forecast"], "0"));
    assert_number_after(first_row[1], "", 600.0, 20.0);
}

#[test]
fn only_recent_anomalies_are_on_the_first_screen() {
    let mut results = forecast_file(&format_monthly_csv(&[("sales", &generate_seasonal(96))]));
    let future = results.future_forecast.as_mut().unwrap();
    let create_outlier =
        |index: usize| Anomaly::Outlier { time: future.history.time[index], value: 9.0, expected: 1.0 };
    let findings = [10, 70, 92].map(create_outlier).to_vec();
    future.diagnostics.as_mut().unwrap().findings = findings;
    let recency = quick::describe_anomalies(&results).iter().map(|anomaly| anomaly.is_recent).collect_vec();
    assert_eq!(recency, [false, false, true]);
}

#[test]
fn the_verdict_judges_the_intervals_and_the_backtest_shows_pinball_loss() {
    let mut results = forecast_file(&format_monthly_csv(&[("sales", &generate_seasonal(48))]));
    for (covered_count, expected) in [
        (50, "50% of the actual values, so it may be too narrow."),
        (80, "80% of the actual values."),
        (99, "it may be too wide."),
    ] {
        let overall = &mut results.models[0].backtest.as_mut().unwrap().overall;
        (overall.count, overall.coverage_counts) = (100, Some([covered_count, 100]));
        let verdict = quick::describe_backtest(&results).unwrap();
        assert!(verdict[1].ends_with(expected), "{verdict:?}");
    }
    let cards = DETAIL_TABS[0].build_cards(&ViewContext::new(&results, Theme::LIGHT));
    let scores = cards.iter().find(|card| card.title == "Backtest scores").unwrap().to_table();
    let pinball = results.models[0].backtest.as_ref().unwrap().overall.pinball;
    assert!(pinball.is_some());
    assert_eq!((&*scores.headings[2].label, scores.rows[0][2].value), ("Pinball loss", pinball));
}
