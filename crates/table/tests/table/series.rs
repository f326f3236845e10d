use holdout_table::{Frequency, Series, Timestamp};

use super::*;

fn try_create_series(file: &str, options: Value) -> Result<Series, ReadError> {
    Series::new(&read_file(file).table, "date", &serde_json::from_value(options).unwrap())
}

#[track_caller]
fn format_series(file: &str, options: Value) -> String {
    format_table(&try_create_series(file, options).unwrap().table)
}

fn create_series_from_dates(dates: &str) -> Series {
    let rows: String = dates.split(' ').map(|date| format!("{date},1\n")).collect();
    try_create_series(&format!("date,x\n{rows}"), json!({})).unwrap()
}

/// Days from Monday 1 January 2024, each with the cell that `cell` gives its number, or with no row.
fn create_daily_file(count: i64, cell: impl Fn(i64) -> Option<String>) -> String {
    let start: Timestamp = "2024-01-01".parse().unwrap();
    let rows =
        (0..count).filter_map(|day| Some(format!("{},{}\n", Timestamp(start.0 + day * 86_400), cell(day)?)));
    format!("date,x\n{}", rows.collect::<String>())
}

#[test]
fn the_next_dates_keep_the_calendar() {
    let cases = [
        ("2024-01-01T22:00 2024-01-01T23:00", Frequency::Hourly, "2024-01-02 2024-01-02T01:00:00"),
        ("2024-01-04 2024-01-05 2024-01-06", Frequency::Daily, "2024-01-07 2024-01-08"),
        (
            "2024-01-05 2024-01-08 2024-01-09 2024-01-10 2024-01-11",
            Frequency::BusinessDaily,
            "2024-01-12 2024-01-15",
        ),
        ("2024-03-08 2024-03-15 2024-03-22 2024-03-28", Frequency::Weekly, "2024-04-05 2024-04-12"),
        ("2023-11-30 2023-12-31 2024-01-31", Frequency::Monthly, "2024-02-29 2024-03-31"),
        ("2024-03-29 2024-04-30 2024-05-31", Frequency::Monthly, "2024-06-28 2024-07-31"),
        ("2023-06-01 2023-09-01 2023-12-01", Frequency::Quarterly, "2024-03-01 2024-06-01"),
        ("2021-06-30 2022-06-30", Frequency::Yearly, "2023-06-30 2024-06-30"),
        ("2000 2005 2010", Frequency::Irregular, "2015-01-01 2020-01-01"),
    ];
    for (dates, frequency, next) in cases {
        let series = create_series_from_dates(dates);
        let actual: Vec<_> = series.list_next_times(2).iter().map(Timestamp::to_string).collect();
        assert_eq!((series.frequency(), actual.join(" ").as_str()), (frequency, next), "{dates}");
    }
}

#[test]
fn rows_are_sorted_and_a_lag_never_jumps_an_absent_period() {
    let file = "date,x\n2024-05,5\n2024-04,4\n2024-02,2\n2024-01,1\n";
    let series = try_create_series(file, json!({})).unwrap();
    assert_eq!(
        (format_table(&series.table).as_str(), series.times[2].to_string().as_str()),
        ("x: 1 2 ~ 4 5", "2024-03-01")
    );
    assert_eq!(format_series(file, json!({"gaps": "previous"})), "x: 1 2 2 4 5");
    assert_eq!(format_series(file, json!({"gaps": "zero"})), "x: 1 2 0 4 5");
    assert_eq!(format_series(file, json!({"gaps": "drop"})), "x: 1 2 4 5");
    assert_eq!(format_series("date,x\n2024-01,\n2024-02,2\n", json!({"gaps": "previous"})), "x: ~ 2");
}

#[test]
fn a_closed_day_is_no_period() {
    let is_open = |day: i64| day % 7 < 5 && day != 8;
    let absent = create_daily_file(12, |day| is_open(day).then(|| day.to_string()));
    let empty =
        create_daily_file(12, |day| Some(if is_open(day) { day.to_string() } else { ".".to_owned() }));
    for file in [absent, empty] {
        let series = try_create_series(&file, json!({})).unwrap();
        assert_eq!(
            (series.frequency(), format_table(&series.table).as_str()),
            (Frequency::BusinessDaily, "x: 0 1 2 3 4 7 9 10 11")
        );
    }
}

#[test]
fn repeated_dates_require_an_option_unless_the_rows_are_identical() {
    let file = "date,x\n2024-01,1\n2024-02,2\n2024-02,6\n2024-03,3\n";
    let error = try_create_series(file, json!({})).unwrap_err();
    assert!(error.option.as_deref() == Some("repeats") && error.message.contains("Feb 2024"));
    for (method, value) in error.choices.iter().zip([4, 8, 2, 6, 2, 6]) {
        assert_eq!(format_series(file, json!({"repeats": method})), format!("x: 1 {value} 3"), "{method}");
    }
    assert_eq!(format_series(&file.replace(",6", ",2"), json!({})), "x: 1 2 3");
}

#[test]
fn aggregation_leaves_out_an_unfinished_period() {
    let file = create_daily_file(65, |day| Some(day.to_string()));
    assert_eq!(format_series(&file, json!({"frequency": "monthly"})), "x: 15 45");
    assert_eq!(format_series(&file, json!({"frequency": "monthly", "aggregate": "sum"})), "x: 465 1305");
    assert_eq!(format_series(&file, json!({"frequency": "monthly", "combine": {"x": "last"}})), "x: 30 59");
    assert_notes(
        &try_create_series(&file, json!({"frequency": "monthly"})).unwrap().notes,
        "Left out Mar 2024",
    );
    let gapped = create_daily_file(14, |day| (day != 3).then(|| "1".to_owned()));
    assert_eq!(format_series(&gapped, json!({"frequency": "weekly", "aggregate": "sum"})), "x: 6 7");
    assert_eq!(
        format_series(&gapped, json!({"frequency": "weekly", "aggregate": "sum", "gaps": "keep"})),
        "x: ~ 7"
    );
    assert_eq!(
        format_series(&gapped, json!({"frequency": "weekly", "aggregate": "sum", "gaps": "zero"})),
        "x: 6 7"
    );
}

#[test]
fn numbered_rows() {
    let series = Series::from_undated(&read_file("x\n5\n6\n").table);
    assert_eq!(series.frequency().format_label(series.list_next_times(1)[0]), "row 3");
}

#[test]
fn labels_and_periods() {
    let [october, december] =
        ["2025-10-31", "2025-12-01T10:30"].map(|text| text.parse::<Timestamp>().unwrap());
    assert_eq!(Frequency::Monthly.format_label(october), "Oct 2025");
    assert_eq!(Frequency::Quarterly.format_label(october), "2025 Q4");
    assert!(
        Frequency::Quarterly.is_same_period(october, december)
            && !Frequency::Monthly.is_same_period(october, december)
    );
    assert!("31/10/2025".parse::<Timestamp>().is_err());
}

#[test]
fn aggregation_of_minutes_leaves_out_the_days_at_both_ends() {
    let row =
        |index: i32| format!("2024-03-{:02} {:02}:{:02},1\n", 1 + index / 96, index % 96 / 4, index % 4 * 15);
    let file = format!("date,x\n{}", (40..296).map(row).collect::<String>());
    assert_eq!(format_series(&file, json!({"frequency": "daily", "aggregate": "sum"})), "x: 96 96");
}

#[test]
fn a_sum_of_readings_is_missing_where_some_are_absent_but_not_outside_opening_hours() {
    let row =
        |index: i32| format!("2024-03-{:02} {:02}:{:02},1\n", 1 + index / 96, index % 96 / 4, index % 4 * 15);
    let file = |is_kept: fn(&i32) -> bool| {
        format!("date,x\n{}", (0..288).filter(is_kept).map(row).collect::<String>())
    };
    let by_day = json!({"frequency": "daily", "aggregate": "sum"});
    assert_eq!(format_series(&file(|index| !(120..150).contains(index)), by_day.clone()), "x: 96 ~ 96");
    assert_eq!(format_series(&file(|index| (36..68).contains(&(index % 96))), by_day), "x: 32 32 32");
}
