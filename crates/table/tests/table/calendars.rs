//! Steps, open slots and clock changes. Expected dates come from the Gregorian calendar and, for 4-4-5 periods, from
//! the National Retail Federation's.

use holdout_table::{DAY, Frequency, Series, Timestamp};

use super::*;

pub fn parse_time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

/// `count` times from `start`, `step` seconds apart.
pub fn generate_times(start: &str, step: i64, count: i64) -> impl Iterator<Item = Timestamp> + Clone + use<> {
    let start = parse_time(start);
    (0..count).map(move |index| Timestamp(start.0 + index * step))
}

/// The series of a file whose first column is the time.
pub fn create_series(file: &str, options: Value) -> Series {
    let table = read_file(file).table;
    Series::new(&table, &table.columns[0].name, &serde_json::from_value(options).unwrap()).unwrap()
}

pub fn list_assumptions(series: &Series) -> Vec<&str> {
    series.assumptions.iter().map(|assumption| assumption.text.as_str()).collect()
}

/// A file in which `x` is 1 at each of `times`.
fn create_file(times: impl Iterator<Item = Timestamp>) -> String {
    format!("date,x\n{}", times.map(|time| format!("{},1\n", time.to_civil())).collect::<String>())
}

fn infer_series(times: impl Iterator<Item = Timestamp>) -> Series {
    create_series(&create_file(times), json!({}))
}

fn format_next(series: &Series, count: usize) -> String {
    series.list_next_times(count).iter().map(Timestamp::to_string).collect::<Vec<_>>().join(" ")
}

fn get_hour(time: &Timestamp) -> i8 {
    time.to_civil().hour()
}

#[test]
fn any_fixed_step_has_a_name_seasons_and_future_dates() {
    let cases = [
        (300, "5_minutes", vec![288, 2016], "2024-01-01T05:00:00"),
        (1800, "30_minutes", vec![48, 336], "2024-01-02T06:00:00"),
        (3 * 3600, "3_hours", vec![8, 56], "2024-01-08T12:00:00"),
        (14 * DAY, "2_weeks", vec![26], "2026-04-20"),
        (28 * DAY, "4_weeks", vec![13], "2028-08-07"),
        (91 * DAY, "13_weeks", vec![4], "2038-12-13"),
    ];
    for (step, name, seasons, next) in cases {
        let series = infer_series(generate_times("2024-01-01", step, 60));
        assert_eq!((series.frequency().name().as_str(), format_next(&series, 1).as_str()), (name, next));
        assert_eq!((series.calendar.list_seasons(), name.parse()), (Some(seasons), Ok(series.frequency())));
        assert!(series.assumptions.is_empty() && series.notes.is_empty(), "{name}");
    }
}

#[test]
fn a_logger_with_jitter_keeps_its_step() {
    let series = infer_series(
        generate_times("2024-01-01", 600, 300).map(|time| Timestamp(time.0 + time.0 / 600 * 7 % 5 - 2)),
    );
    assert_eq!((series.frequency(), series.times.len()), (Frequency::Fixed(600), 300));
    assert_eq!(format_next(&series, 1), "2024-01-03T02:00:00");
}

#[test]
fn an_outage_leaves_empty_rows_and_closes_nothing() {
    let times =
        generate_times("2024-01-01", 900, 960).enumerate().filter(|(index, _)| !(200..330).contains(index));
    let series = infer_series(times.map(|(_, time)| time));
    assert_eq!((series.times.len(), series.table.columns[0].count_missing()), (960, 130));
    assert!(series.assumptions.is_empty());
}

#[test]
fn opening_hours_may_differ_by_weekday() {
    let is_open =
        |time: &Timestamp| (9..[17, 17, 17, 20, 17, 13, 0][time.weekday()]).contains(&get_hour(time));
    // It ends on a Saturday, and Wednesday 10 January is a holiday.
    let times = generate_times("2024-01-01", 3600, 24 * 41)
        .filter(is_open)
        .filter(|time| time.to_civil().day_of_year() != 10);
    let file = create_file(times);
    let series = create_series(&file, json!({}));
    assert_eq!(list_assumptions(&series), ["Closed on Sundays, and outside 09:00 to 19:00"]);
    assert_eq!(
        (series.calendar.list_seasons(), series.table.columns[0].count_missing()),
        (Some(vec![47]), 0)
    );
    assert_eq!(format_next(&series, 2), "2024-02-12T09:00:00 2024-02-12T10:00:00");
    let [before, after] =
        ["2024-01-09T09:00", "2024-01-16T09:00"].map(|time| series.calendar.get_open_index(parse_time(time)));
    assert_eq!(after - before, 47);
    assert_eq!(
        format_next(&create_series(&file, json!({"closed_periods": "keep"})), 1),
        "2024-02-10T13:00:00"
    );
}

#[test]
fn any_weekdays_can_be_closed() {
    let cases: [(&[usize], i64, &str, &str); 3] = [
        (&[6], 20, "Closed on Sundays", "2024-01-22"),
        (&[0, 1], 70, "Closed on Mondays and Tuesdays", "2024-03-13"),
        (&[1, 3, 5, 6], 70, "Closed on Tuesdays, Thursdays, Saturdays and Sundays", "2024-03-11"),
    ];
    for (closed, day_count, assumption, next) in cases {
        let series = infer_series(
            generate_times("2024-01-01", DAY, day_count).filter(|day| !closed.contains(&day.weekday())),
        );
        assert_eq!((list_assumptions(&series), format_next(&series, 1).as_str()), (vec![assumption], next));
    }
}

#[test]
fn a_row_on_a_closed_day_is_kept() {
    let is_open = |day: &Timestamp| day.weekday() < 6 || *day == parse_time("2024-02-04");
    let series = infer_series(generate_times("2024-01-01", DAY, 70).filter(is_open));
    assert_eq!((list_assumptions(&series), series.times.len()), (vec!["Closed on Sundays"], 61));
}

#[test]
fn paydays_twice_a_month_may_move_to_a_friday() {
    let month_end = |month: i64| {
        Timestamp(Timestamp::from_ymd(2023 + (month + 1) / 12, (month + 1) % 12 + 1, 1).unwrap().0 - DAY)
    };
    let paydays = (0..13).flat_map(|month| {
        [Timestamp::from_ymd(2023 + month / 12, month % 12 + 1, 15).unwrap(), month_end(month)]
    });
    let series =
        infer_series(paydays.map(|day| Timestamp(day.0 - DAY * day.weekday().saturating_sub(4) as i64)));
    assert_eq!((series.frequency(), series.times.len()), (Frequency::SemiMonthly, 26));
    assert_eq!(format_next(&series, 3), "2024-02-15 2024-02-29 2024-03-15");
}

#[test]
fn retail_periods_repeat_their_53rd_week() {
    // The 4-5-4 years 2016 to 2019, of which 2017 had 53 weeks. The next such year was 2023.
    let ends = (0..48).scan(parse_time("2016-01-30"), |end, period| {
        end.0 += 7 * DAY * ([4, 5, 4][period % 3] + i64::from(period == 23));
        Some(*end)
    });
    let series = infer_series(ends);
    assert_eq!((series.frequency(), series.calendar.list_seasons()), (Frequency::Retail, Some(vec![12])));
    assert_eq!(format_next(&series, 2), "2020-02-29 2020-04-04");
    let year_ends: Vec<_> = series.list_next_times(60).chunks(12).map(|year| year[11].to_string()).collect();
    assert_eq!(year_ends, ["2021-01-30", "2022-01-29", "2023-01-28", "2024-02-03", "2025-02-01"]);
}

#[test]
fn the_second_tuesday_of_each_month_is_monthly() {
    let tuesdays =
        generate_times("2022-01-04", 7 * DAY, 104).filter(|day| (8..15).contains(&day.to_civil().day()));
    let series = infer_series(tuesdays);
    assert_eq!(
        (series.frequency(), format_next(&series, 2).as_str()),
        (Frequency::Monthly, "2024-01-09 2024-02-13")
    );
}

#[test]
fn a_week_starts_on_its_date_unless_the_name_says_that_it_ends_there() {
    let file = create_file(generate_times("2023-12-03", 7 * DAY, 6));
    let find_christmas_week = |file: &str| {
        let series = create_series(file, json!({}));
        let weeks =
            series.times.iter().filter(|&&week| series.calendar.contains(week, parse_time("2023-12-25")));
        weeks.map(Timestamp::to_string).collect::<Vec<_>>()
    };
    assert_eq!(find_christmas_week(&file), ["2023-12-24"]);
    assert_eq!(find_christmas_week(&file.replace("date", "Week ending")), ["2023-12-31"]);
}

#[test]
fn clock_changes_keep_hour_positions_and_complete_sums() {
    let by_day = json!({"frequency": "daily", "aggregate": "sum"});
    let spring = create_file(
        generate_times("2024-03-30", 3600, 72).filter(|time| *time != parse_time("2024-03-31T02:00")),
    );
    assert_eq!(create_series(&spring, json!({})).times.len(), 72);
    assert_eq!(format_table(&create_series(&spring, by_day.clone()).table), "x: 24 23 24");

    let autumn = create_file(generate_times("2024-10-26", 3600, 72)) + "2024-10-27T02:00:00,3\n";
    let hourly = create_series(&autumn, json!({}));
    assert_eq!((hourly.times.len(), hourly.table.columns[0].format_cell(26).as_deref()), (72, Some("2")));
    assert_eq!(format_table(&create_series(&autumn, by_day).table), "x: 24 27 24");
    let on_a_saturday = read_file(autumn.replace("27T02:00:00,3", "26T02:00:00,3")).table;
    assert!(Series::new(&on_a_saturday, "date", &Default::default()).is_err());
}

#[test]
fn months_add_up_to_fiscal_years() {
    let months = (0..30).map(|month| Timestamp::from_ymd(2020 + month / 12, month % 12 + 1, 1).unwrap());
    let series = create_series(
        &create_file(months),
        json!({"frequency": "yearly", "aggregate": "sum", "year_start": 4}),
    );
    assert_eq!(
        (format_table(&series.table).as_str(), format_next(&series, 1).as_str()),
        ("x: 12 12", "2022-04-01")
    );
}

#[test]
fn a_short_outage_does_not_lower_a_sum() {
    let file = create_file(
        generate_times("2024-01-01", 3600, 72).filter(|time| time.weekday() != 1 || get_hour(time) > 2),
    );
    let sum = |gaps: Value| {
        format_table(
            &create_series(&file, json!({"frequency": "daily", "aggregate": "sum", "gaps": gaps})).table,
        )
    };
    assert_eq!(
        [sum(Value::Null), sum("zero".into()), sum("keep".into())],
        ["x: 24 24 24", "x: 24 21 24", "x: 24 ~ 24"]
    );
}

fn create_monthly(header: &str, create_cells: impl Fn(i64) -> String) -> String {
    let rows = (0..24)
        .map(|month| format!("{}-{:02}-01,{}\n", 2023 + month / 12, month % 12 + 1, create_cells(month)));
    format!("date,{header}\n{}", rows.collect::<String>())
}

#[test]
fn zeros_in_months_to_come_are_placeholders() {
    let file = create_monthly("Budget,Actual", |month| {
        format!("{},{}", 100 + month, if month < 20 { 90 + month } else { 0 })
    });
    let series = create_series(&file, json!({}));
    assert_eq!(
        list_assumptions(&series),
        ["The last 4 zeros of Actual are placeholders, so they are left out"]
    );
    assert_eq!(series.table.columns[1].count_missing(), 4);
    assert_eq!(create_series(&file, json!({"trailing_zeros": "keep"})).table.columns[1].count_missing(), 0);
}

#[test]
fn real_zeros_at_the_end_stay() {
    let ending = |month: i64| if month < 20 { 90 + month } else { 0 };
    let files = [
        create_monthly("units", |month| if month % 4 == 0 { month + 3 } else { 0 }.to_string()),
        create_monthly("cases", |month| (20 - month).max(0).to_string()),
        create_monthly("North,South", |month| format!("{},{}", 100 + month, ending(month))),
        create_monthly("sales,adverts", |month| {
            format!("{},{}", if month < 20 { "7.5" } else { "" }, ending(month))
        }),
    ];
    for file in files {
        assert_eq!(list_assumptions(&create_series(&file, json!({}))), [""; 0], "{file}");
    }
}
