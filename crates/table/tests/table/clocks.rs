//! Offsets, zone names, and times of day in a column of their own.

use super::*;

#[test]
fn daylight_saving_keeps_the_local_clock() {
    for cells in [
        ["2024-10-27T01:00+02:00", "2024-10-27T02:00+02:00", "2024-10-27T02:00+01:00"],
        ["2024-10-27 01:00 CEST", "2024-10-27 02:00 CEST", "2024-10-27 02:00 CET"],
        [
            "2024-10-27T01:00+02:00[Europe/Berlin]",
            "2024-10-27T02:00+02:00[Europe/Berlin]",
            "2024-10-27T02:00+01:00[Europe/Berlin]",
        ],
    ] {
        assert_eq!(format_column(&cells), "2024-10-27T01:00:00 2024-10-27T02:00:00 2024-10-27T02:00:00");
        let table = read_with_alternative(create_column_file(&cells), "kept in local time");
        assert!(format_table(&table).ends_with("2024-10-26T23:00:00 2024-10-27 2024-10-27T01:00:00"));
    }
    assert_eq!(
        format_column(&["2024-03-08 00:00:00-05:00", "2024-03-11 00:00:00-04:00"]),
        "2024-03-08 2024-03-11"
    );
    assert_no_assumptions(create_column_file(&["2024-03-08 09:00 EST", "2024-03-08 10:00 EST"]));
}

#[test]
fn mixed_zones_go_to_the_most_common_clock() {
    let cells = [
        "2024-01-05T10:00+01:00",
        "2024-01-05T05:00-05:00",
        "2024-01-05T12:00+01:00",
        "2024-01-05T21:00+09:00",
    ];
    assert_eq!(
        format_column(&cells),
        "2024-01-05T10:00:00 2024-01-05T11:00:00 2024-01-05T12:00:00 2024-01-05T13:00:00"
    );
    assert!(
        format_table(&read_with_alternative(create_column_file(&cells), "UTC+01:00")).ends_with("T21:00:00")
    );
}

#[test]
fn local_midnight_in_utc_is_that_day() {
    for cells in [
        ["2024-03-29T23:00Z", "2024-03-30T23:00Z", "2024-03-31T22:00Z"],
        ["2024-03-29T18:30Z", "2024-03-30T18:30Z", "2024-03-31T18:30Z"],
        ["2024-03-29T15:00Z", "2024-03-30T15:00Z", "2024-03-31T15:00Z"],
        ["2024-03-30T05:00Z", "2024-03-31T05:00Z", "2024-04-01T05:00Z"],
        ["1711753200", "1711839600", "1711922400"],
    ] {
        assert_eq!(format_named_column("date", &cells), "2024-03-30 2024-03-31 2024-04-01", "{cells:?}");
    }
    let months = create_column_file(&["2023-12-31T23:00Z", "2024-01-31T23:00Z", "2024-02-29T23:00Z"]);
    assert!(format_table(&read_with_alternative(months, "local midnight")).ends_with("2024-02-29T23:00:00"));
}

#[test]
fn readings_at_a_fixed_utc_hour_are_left_alone() {
    assert_no_assumptions(create_column_file(&[
        "2024-03-29T12:00Z",
        "2024-03-30T12:00Z",
        "2024-03-31T12:00Z",
    ]));
    // A market's close, from Wednesday to Monday.
    assert_no_assumptions(create_column_file(&[
        "2024-01-03T21:00Z",
        "2024-01-04T21:00Z",
        "2024-01-05T21:00Z",
        "2024-01-08T21:00Z",
    ]));
}

#[test]
fn a_log_joins_date_and_time_though_timestamps_repeat() {
    let log = "Date,Time,Amount\n2024-01-05,09:30,1.5\n2024-01-05,09:30,2.5\n2024-01-05,08:15,3.5\n2024-01-06,09:30,4.5\n";
    assert_eq!(
        read_and_format(log),
        "Date: 2024-01-05T09:30:00 2024-01-05T09:30:00 2024-01-05T08:15:00 2024-01-06T09:30:00 | Amount: 1.5 2.5 3.5 4.5"
    );
    assert_eq!(read_file("Date,Time,kg\n2024-01-05,07:30,71\n2024-01-06,07:10,70\n").table.columns.len(), 3);
}
