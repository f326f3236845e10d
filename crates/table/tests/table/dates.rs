//! Compact dates, weekdays, serials and mistyped years.

use holdout_table::{DAY, Timestamp};

use super::*;

/// `count` dates from 1 January 2026, `step` days apart, in the strftime `format`.
fn format_days(count: i64, step: i64, format: &str) -> Vec<String> {
    let start = Timestamp::from_ymd(2026, 1, 1).unwrap();
    (0..count)
        .map(|index| Timestamp(start.0 + index * step * DAY).to_civil().strftime(format).to_string())
        .collect()
}

fn create_series(dates: &[String]) -> String {
    format!("date,sales\n{}", dates.iter().map(|date| format!("{date},5\n")).collect::<String>())
}

#[test]
fn compact_timestamps() {
    assert_eq!(format_named_column("Date", &["2026040100", "2026040123"]), "2026-04-01 2026-04-01T23:00:00");
    assert_eq!(format_named_column("Date", &["202604010930"]), "2026-04-01T09:30:00");
    assert_eq!(format_named_column("MESS_DATUM", &["20260401093005"]), "2026-04-01T09:30:05");
    assert_eq!(format_named_column("Invoice", &["2026040101", "2026040102"]), "2026040101 2026040102");
}

#[test]
fn years_with_weeks() {
    assert_eq!(format_named_column("Week", &["202301", "202302"]), "2023-01-02 2023-01-09");
    assert_eq!(format_named_column("KW", &["2023-01", "2023-02"]), "2023-01-02 2023-01-09");
    assert_eq!(
        format_named_column("Period", &["202351", "202352", "202401", "202402"]),
        "2023-12-18 2023-12-25 2024-01-01 2024-01-08"
    );
    assert_eq!(
        format_named_column("Period", &["202311", "202312", "202401"]),
        "2023-11-01 2023-12-01 2024-01-01"
    );
    assert_eq!(format_named_column("Weekly sales", &["202311", "202377", "190012"]), "202311 202377 190012");
}

#[test]
fn serials_under_the_name_of_a_period() {
    for name in ["Month", "Week ending", "Day", "Period", "Quarter", "Monat", "Week start"] {
        assert_eq!(format_named_column(name, &["44927", "44958"]), "2023-01-01 2023-02-01", "{name}");
    }
    assert_eq!(format_named_column("Time", &["44927", "44927.041667"]), "2023-01-01 2023-01-01T01:00:00");
    assert_eq!(format_named_column("Time", &["44927", "44928.5"]), "44927 44928.5");
    assert_eq!(format_named_column("Month", &["1", "2", "36"]), "1 2 36");
    assert_eq!(format_named_column("Day", &["400", "401", "402"]), "400 401 402");
    assert_eq!(format_named_column("Week sales", &["44927", "44958"]), "44927 44958");
}

#[test]
fn weekdays_beside_a_date() {
    for date in [
        "Di, 04.03.2025",
        "Di. 4. März 2025",
        "mar. 4 mars 2025",
        "martes, 4 de marzo de 2025",
        "terça-feira, 4 de março de 2025",
        "martedì 4 marzo 2025",
        "di 4 mrt 2025",
        "2025-03-04 (Tue)",
        "2025-03-04 Tue",
        "04.03.2025, Dienstag",
        "Tue Mar 4 2025",
        "Mar 4 2025",
    ] {
        assert_eq!(format_column(&[date]), "2025-03-04", "{date}");
    }
    assert_eq!(format_column(&["2025-03-04 (Tue) 10:30"]), "2025-03-04T10:30:00");
    assert_eq!(format_column(&["SA 2020", "MA 2021"]), "SA 2020 MA 2021");
}

#[test]
fn a_mistyped_year_is_left_out() {
    for (format, row, typo) in [
        ("%d/%m/%Y", 40, "10/02/2062"),
        ("%d/%m/%y", 40, "10/02/62"),
        ("%Y-%m-%d", 40, "2027-02-10"),
        ("%Y-%m-%d", 0, "2016-01-01"),
        ("%Y-%m-%d", 299, "2027-10-27"),
        ("%Y-%m-%d", 290, "2025-10-18"),
    ] {
        let mut dates = format_days(300, 1, format);
        dates[row] = typo.to_owned();
        let file = create_series(&dates);
        let time = &read_file(&file).table.columns[0];
        assert_eq!(
            (time.count_missing(), time.format_cell(row), time.format_cell(1).as_deref()),
            (1, None, Some("2026-01-02")),
            "{typo}"
        );
        assert_eq!(
            read_with_alternative(&file, &format!("{typo} on line {}", row + 2)).columns[0].count_missing(),
            0
        );
    }
}

#[test]
fn mistyped_years_do_not_hide_the_order_of_day_and_month() {
    let mut dates: Vec<_> =
        (0..48).map(|index| format!("01/{:02}/{}", index % 12 + 1, 2021 + index / 12)).collect();
    (dates[5], dates[30]) = ("01/06/2012".to_owned(), "01/07/2032".to_owned());
    let time = &read_file(create_series(&dates)).table.columns[0];
    assert_eq!((time.count_missing(), time.format_cell(1).as_deref()), (2, Some("2021-02-01")));
}

#[test]
fn breaks_and_sparse_dates_are_not_typos() {
    let days = format_days(1000, 1, "%Y-%m-%d");
    assert_no_assumptions(create_series(&[&days[..100], &days[997..]].concat()));
    assert_no_assumptions(create_series(
        &[0, 90, 95, 200, 210, 340, 350, 420, 600, 999].map(|index| days[index].clone()),
    ));
    let years = [1820, 1870].into_iter().chain(1950..1990).map(|year: i32| year.to_string());
    assert_no_assumptions(create_series(&years.collect::<Vec<_>>()));
}

#[test]
fn long_form_is_pivoted_despite_mistyped_years() {
    let rows: String = format_days(30, 1, "%Y-%m-%d")
        .iter()
        .zip(0..)
        .map(|(day, index)| format!("{day},A,{index}\n{day},B,0.{index}\n"))
        .collect();
    let file = format!("date,shop,sales\n{rows}")
        .replace("2026-01-09,A", "2062-01-09,A")
        .replace("2026-01-20,A", "2062-01-20,A");
    assert_eq!(read_file(file).table.columns[2].name, "B");
}
