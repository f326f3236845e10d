use futures::executor::block_on;
use holdout_authoring::{AutoForecastOptions, is_series};
use holdout_codec::hash_value;
use holdout_estimators::NoopHost;
use holdout_executor::TaskExecutor;
use holdout_protocol::WorkbookRequest;
use holdout_spec::{Anomaly, Results};
use holdout_table::{Spreadsheet, SpreadsheetCell, Timestamp};
use itertools::{Itertools, izip};

use super::{format_monthly_csv, generate_seasonal, list_forecast_dates, load_csv, run_auto_forecast};

fn create_options(horizon: usize) -> AutoForecastOptions {
    AutoForecastOptions { horizon: Some(horizon), ..AutoForecastOptions::default() }
}

fn forecast_values(values: &[f64], choices: AutoForecastOptions) -> Results {
    run_auto_forecast(&format_monthly_csv(&[("y", values)]), choices).unwrap().1
}

fn format_dated_csv(times: impl Iterator<Item = Timestamp>) -> String {
    format!(
        "date,y\n{}",
        times.zip(generate_seasonal(400)).map(|(time, value)| format!("{time},{value}\n")).join("")
    )
}

#[test]
fn future_dates_keep_the_files_calendar() {
    let friday = Timestamp::from_ymd(2024, 1, 5).unwrap();
    let days = |count: i64, step: i64| (0..count).map(move |day| Timestamp(friday.0 + 86_400 * step * day));
    let month_ends = (1..=24).map(|month| {
        Timestamp(Timestamp::from_ymd(2022 + month / 12, month % 12 + 1, 1).unwrap().0 - 86_400)
    });
    let cases = [
        (format_dated_csv(days(56, 1).filter(|day| day.weekday() < 5)), ["2024-03-01", "2024-03-04"]),
        (format_dated_csv(days(20, 7)), ["2024-05-24", "2024-05-31"]),
        (format_dated_csv(month_ends), ["2024-01-31", "2024-02-29"]),
    ];
    for (file, expected) in cases {
        assert_eq!(list_forecast_dates(&run_auto_forecast(&file, create_options(2)).unwrap().1), expected);
    }
}

#[test]
fn intervals_widen_and_cover_what_they_claim_in_the_backtest() {
    let (mut coverage_counts, mut count) = ([0, 0], 0);
    for seed in 0..30 {
        let step = |t: usize| {
            (0..3).map(|draw| (hash_value(&(seed, t, draw)) % 1001) as f64 / 500.0 - 1.0).sum::<f64>()
        };
        let walk = (0..100).map(|t| 100.0 + (0..t).map(step).sum::<f64>()).collect_vec();
        let results = forecast_values(&walk, AutoForecastOptions { season: Some(1), ..create_options(6) });
        let widths = results
            .forecast
            .iter()
            .map(|point| point.prediction.upper80 - point.prediction.lower80)
            .collect_vec();
        assert!(widths[5] > 1.3 * widths[0], "{widths:?}");
        let record = results.models[0].backtest.as_ref().unwrap().overall;
        coverage_counts = [0, 1].map(|level| coverage_counts[level] + record.coverage_counts.unwrap()[level]);
        count += record.count;
    }
    let [inner, outer] = coverage_counts.map(|covered_count| covered_count as f64 / count as f64);
    assert!((0.74..0.88).contains(&inner) && (0.91..0.99).contains(&outer), "{inner} {outer}");
}

#[test]
fn an_ignored_typing_error_is_an_assumption_that_can_be_reversed() {
    let mut values = generate_seasonal(60);
    assert_eq!(forecast_values(&values, create_options(12)).assumptions, []);
    values[52] *= 10.0;
    let mut options = create_options(12);
    let results = forecast_values(&values, options.clone());
    assert_eq!(results.assumptions[0].text, "May 2004 is an outlier and is ignored");
    assert!((results.forecast[4].prediction.value / generate_seasonal(65)[64] - 1.0).abs() < 0.05);

    options.apply_edits(&results.assumptions[0].change.as_ref().unwrap().edits);
    let included = forecast_values(&values, options);
    assert_eq!(included.assumptions, []);
    assert!(included.forecast[4].prediction.value > 1.2 * results.forecast[4].prediction.value);
}

#[test]
fn a_column_in_percent_stays_within_100() {
    let rows = (0..60).map(|month| {
        format!("{}-{:02}-01,{}%\n", 2020 + month / 12, month % 12 + 1, 40 + month - month % 2 * 2)
    });
    let results =
        run_auto_forecast(&format!("date,coverage\n{}", rows.collect::<String>()), create_options(12))
            .unwrap()
            .1;
    assert!(results.forecast.iter().all(|point| point.prediction.upper95 <= 100.0));
    assert_eq!(results.forecast[11].prediction.value, 100.0);
}

#[test]
fn the_backtest_of_the_baselines_is_what_arithmetic_gives() {
    let results = forecast_values(&(1..=60).map(f64::from).collect_vec(), create_options(3));
    let errors = |name: &str| {
        let steps = &results.models[name].backtest.as_ref().unwrap().steps;
        steps.iter().map(|metrics| (metrics.unwrap().mae * 1e6).round() / 1e6).collect_vec()
    };
    assert_eq!(["Naive", "Seasonal naive", "Drift"].map(errors), [[1.0, 2.0, 3.0], [12.0; 3], [0.0; 3]]);
}

#[test]
fn on_a_series_that_only_swings_the_mean_is_the_rule_to_beat() {
    let results = forecast_values(
        &(0..120).map(|t| [-1.0, 1.0, 1.0, -1.0, 0.0][t % 5]).collect_vec(),
        create_options(3),
    );
    let error = |name: &str| results.models[name].backtest.as_ref().unwrap().overall.mae;
    // Four values in five lie 1 from the mean of 0.
    assert!((error("Mean") - 0.8).abs() < 0.05 && results.is_baseline("Mean"), "{}", error("Mean"));
    assert!(["Naive", "Seasonal naive", "Drift"].iter().all(|rule| error(rule) > error("Mean")));
}

#[test]
fn trailing_rows_give_the_horizon_and_a_promotions_future() {
    let promotion = (0..75).map(|t| f64::from(t % 7 == 3)).collect_vec();
    let units = izip!(generate_seasonal(72), &promotion).map(|(value, on)| value + 50.0 * on).collect_vec();
    let file = format_monthly_csv(&[
        ("promotion", &promotion),
        ("jars", &units),
        ("weather", &generate_seasonal(80)[8..]),
    ]);
    let (quick, results) = run_auto_forecast(&file, AutoForecastOptions::default()).unwrap();
    assert_eq!(
        (quick.column.as_str(), list_forecast_dates(&results)),
        ("jars", ["2006-01-01", "2006-02-01", "2006-03-01"].map(String::from).to_vec())
    );
    assert!(quick.notes[0].starts_with("Not used: weather."));
    for (point, baseline, on) in izip!(&results.forecast, &generate_seasonal(75)[72..], &promotion[72..]) {
        assert!((point.prediction.value - baseline - 50.0 * on).abs() < 12.0);
    }
}

#[test]
fn a_promotion_in_yes_and_no_gives_the_forecast_of_one_in_numbers() {
    let promotion = (0..75).map(|t| f64::from(t % 7 == 3)).collect_vec();
    let units = izip!(generate_seasonal(72), &promotion).map(|(value, on)| value + 50.0 * on).collect_vec();
    let numbers = format_monthly_csv(&[("sales", &units), ("promotion", &promotion)]);
    let words = numbers.replace(",1\n", ",Yes\n").replace(",0\n", ",No\n");
    let [numeric_run, text_run] =
        [numbers, words].map(|file| run_auto_forecast(&file, AutoForecastOptions::default()).unwrap());
    assert!(text_run.0.notes.is_empty() && text_run.1.forecast.len() == 3);
    assert_eq!(numeric_run.1.forecast, text_run.1.forecast);
}

#[test]
fn a_holiday_that_moves_is_learned() {
    let easter_in_march = [2002, 2005, 2008];
    let has_easter = |t: usize| t % 12 == if easter_in_march.contains(&(2000 + t / 12)) { 2 } else { 3 };
    let values = generate_seasonal(96)
        .iter()
        .enumerate()
        .map(|(t, value)| value + 60.0 * f64::from(has_easter(t)))
        .collect_vec();
    let results = forecast_values(
        &values,
        AutoForecastOptions { holidays: vec!["Easter".into()], ..create_options(4) },
    );
    assert!(results.forecast[2].prediction.value > results.forecast[3].prediction.value + 40.0);
}

#[test]
fn an_incomplete_last_period_is_pointed_out_and_forecast_once_it_is_ignored() {
    let mut values = generate_seasonal(60);
    values[59] /= 4.0;
    let mut included = create_options(1);
    included.periods.last_period = Some(holdout_table::Retention::Keep);
    let findings =
        forecast_values(&values, included.clone()).future_forecast.unwrap().diagnostics.unwrap().findings;
    let Anomaly::Incomplete { time, .. } = findings[0] else { panic!("{findings:?}") };
    let results = forecast_values(&values, AutoForecastOptions { ignored: vec![time], ..included });
    assert_eq!(list_forecast_dates(&results), ["2004-12-01"]);
    assert!((results.forecast[0].prediction.value - 4.0 * values[59]).abs() < 12.0);
}

#[test]
fn starting_from_a_level_shift_forgets_the_old_level() {
    let values = generate_seasonal(90)
        .iter()
        .enumerate()
        .map(|(t, value)| value + if t < 50 { 400.0 } else { 0.0 })
        .collect_vec();
    let findings =
        forecast_values(&values, create_options(1)).future_forecast.unwrap().diagnostics.unwrap().findings;
    let Anomaly::LevelShift { time, .. } = findings[0] else { panic!("{findings:?}") };
    assert_eq!(
        forecast_values(&values, AutoForecastOptions { from: Some(time), ..create_options(1) })
            .future_forecast
            .unwrap()
            .history
            .value
            .len(),
        40
    );
}

#[test]
fn one_column_without_dates_has_its_season_found() {
    let file = format!("y\n{}\n", generate_seasonal(72).iter().join("\n"));
    assert!(is_series(&load_csv(&file).0) && !is_series(&load_csv("size,weight\n3,4\n7,2\n5,9\n").0));
    let (_, results) = run_auto_forecast(&file, create_options(2)).unwrap();
    assert_eq!(list_forecast_dates(&results), ["row 73", "row 74"]);
    assert_eq!(results.future_forecast.unwrap().diagnostics.unwrap().seasons[0].period, 12);
}

#[test]
fn forecasts_of_degenerate_series_are_negative_only_if_the_series_is() {
    let with_missing = generate_seasonal(50)
        .iter()
        .enumerate()
        .map(|(t, &value)| if t % 5 == 3 { f64::NAN } else { value })
        .collect_vec();
    let counts = (0..40).map(|t| if hash_value(&t).is_multiple_of(4) { 3.0 } else { 0.0 }).collect_vec();
    let falling = (0..20).map(|t| 40.0 - 2.0 * f64::from(t)).collect_vec();
    let short = (4..30).map(generate_seasonal);
    for values in [vec![7.0; 30], vec![0.0; 30], with_missing, counts, falling].into_iter().chain(short) {
        let results = forecast_values(&values, create_options(18));
        assert_eq!(
            (results.forecast.len(), results.future_forecast.unwrap().model.as_str()),
            (18, "Automatic forecast")
        );
        assert!(
            results
                .forecast
                .iter()
                .all(|point| point.prediction.lower95 >= 0.0 && point.prediction.to_ascending().is_sorted())
        );
    }
    let negative =
        forecast_values(&generate_seasonal(40).iter().map(|value| -value).collect_vec(), create_options(1));
    assert!(negative.forecast[0].prediction.upper95 < 0.0);
}

#[test]
fn what_cannot_be_forecast_gets_a_reason() {
    let reason = |values: &[f64], choices| {
        run_auto_forecast(&format_monthly_csv(&[("y", values)]), choices).unwrap_err().to_string()
    };
    assert_eq!(
        reason(&[1.0, 2.0, 4.0], create_options(1)),
        "\"y\" has 3 values. At least 4 are needed to make and test a forecast."
    );
    assert_eq!(
        reason(&generate_seasonal(20), create_options(0)),
        "The horizon must be between 1 and 10,000."
    );
    assert!(
        reason(&generate_seasonal(20), AutoForecastOptions { column: Some("z".into()), ..create_options(1) })
            .starts_with("There is no numeric column")
    );
}

#[test]
fn a_workbook_reads_back_with_its_dates_and_numbers() {
    let row = |month| {
        vec![
            SpreadsheetCell::Date(Timestamp::from_ymd(2024, month, 1).unwrap()),
            SpreadsheetCell::Number(1.5),
        ]
    };
    let headings = ["date", "=1+1"].map(|heading| SpreadsheetCell::Text(heading.into())).to_vec();
    let task = WorkbookRequest(Spreadsheet { rows: vec![headings, row(1), row(2), row(3)] });
    let bytes = block_on(TaskExecutor::default().run(&task, &NoopHost)).unwrap();
    let table = holdout_table::read_table(&bytes, &Default::default(), &mut |_| {}).unwrap().table;
    assert_eq!(
        ["date", "=1+1"].map(|name| table.get_column(name).unwrap().format_cell(2).unwrap()),
        ["2024-03-01", "1.5"]
    );
}

#[test]
fn half_hours_have_a_daily_season_and_no_date_passes_the_year_9999() {
    let value = |t: i64| {
        50.0 + 9.0 * (t as f64 * std::f64::consts::TAU / 48.0).sin() + (hash_value(&t) % 10) as f64 / 10.0
    };
    let rows = (0..500).map(|t| format!("{},{}\n", Timestamp(1800 * t).to_civil(), value(t))).join("");
    let (_, results) = run_auto_forecast(&format!("time,y\n{rows}"), AutoForecastOptions::default()).unwrap();
    assert!(
        results
            .forecast
            .iter()
            .zip_eq(500..548)
            .all(|(point, t)| (point.prediction.value - value(t)).abs() < 2.0)
    );

    let years = format_dated_csv((2000..2020).map(|year| Timestamp::from_ymd(year, 1, 1).unwrap()));
    assert!(
        run_auto_forecast(&years, create_options(9000))
            .unwrap_err()
            .message
            .ends_with("would pass the year 9999.")
    );
}
