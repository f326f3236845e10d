use holdout_table::{ColumnKind, UnparsedCell};

use super::*;

#[test]
fn numbers_in_every_style() {
    assert_eq!(format_column(&["1.234,56", "7,5", "1.000"]), "1234.56 7.5 1000");
    assert_eq!(format_column(&["1,234.56", "7.5", "1,000"]), "1234.56 7.5 1000");
    assert_eq!(format_column(&["1\u{a0}234,5", "12 345 678"]), "1234.5 12345678");
    assert_eq!(format_column(&["1'234.5", "12,34,567.5"]), "1234.5 1234567.5");
    assert_eq!(format_column(&["$12", "-$3", "$-4", "($7.25)", "$ (2)"]), "12 -3 -4 -7.25 -2");
    assert_eq!(format_column(&["12,50 €", "3 €"]), "12.5 3");
    assert_eq!(format_column(&["3%", "-0.5 %"]), "3 -0.5");
    assert_eq!(format_column(&["(5)", "−2", "4-", "+1", "1.5e3", ".5", "１２"]), "-5 -2 -4 1 1500 0.5 12");
    assert_eq!(format_column(&["163.05K", "4.13K", "2.5M", "1B"]), "163050 4130 2500000 1000000000");
    assert_eq!(format_column(&["1.5 p", "2.5*", "3 (r)", ": c"]), "1.5 2.5 3 ~");
}

#[test]
fn an_ambiguous_decimal_mark_is_inferred_from_the_file_or_is_an_error() {
    let error = get_read_error(create_column_file(&["1.234", "2.345"]));
    assert_eq!((error.option.as_deref(), error.choices.join(" ").as_str()), (Some("decimal"), "point comma"));
    assert!(error.message.contains("\"1.234\" in the column \"x\" (line 2)"), "{error}");
    assert_eq!(
        format_table(&read_with_options("a;b\nx;1.234\n", json!({"decimal": "comma"})).table),
        "a: x | b: 1234"
    );
    assert_eq!(
        format_table(&read_with_options("a;b\nx;1.234\n", json!({"decimal": "point"})).table),
        "a: x | b: 1.234"
    );
    assert_eq!(read_and_format("a;b\n1,5;1.234\n2,5;2.345\n"), "a: 1.5 2.5 | b: 1234 2345");
    assert_eq!(read_and_format("a,b\nx,1.234\ny,\"1.250\"\n"), "a: x y | b: 1.234 1.25");
    assert_eq!(format_column(&["987", "1.234"]), "987 1234");
}

#[test]
fn missing_markers_are_recognised() {
    let parsed = read_file(create_column_file(&[
        "1", "", "NA", "n/a", ".", "..", "-", ":", "null", "NaN", "#N/A", "2",
    ]));
    assert_eq!((parsed.table.columns[1].count_missing(), parsed.parse_failures.len()), (10, 0));
    assert_eq!(
        format_table(&read_with_options("a,b\n1,-99\n2,5\n", json!({"missing": ["-99"]})).table),
        "a: 1 2 | b: ~ 5"
    );
}

#[test]
fn an_unparsed_cell_is_reported_with_its_line() {
    let parsed =
        read_file("title\n\na,b\nx,1\n\"y\nz\",2\nx,about 3\nx,4\nx,inf\nx,6\nx,7\nx,8\nx,9\nx,10\n");
    assert_eq!(parsed.table.columns[1].kind(), ColumnKind::Number);
    let cells = [(7, "about 3"), (9, "inf")].map(|(line, text)| UnparsedCell { line, text: text.to_owned() });
    assert_eq!((parsed.parse_failures[0].count, &parsed.parse_failures[0].cells[..]), (2, &cells[..]));
    assert_notes(&parsed.notes, "\"about 3\" on line 7");
}

#[test]
fn a_cell_with_a_minority_unit_is_missing() {
    assert_eq!(format_column(&["5 kg", "6 kg", "300 g", "7kg"]), "5 6 ~ 7");
}

#[test]
fn codes_stay_text() {
    assert_eq!(format_column(&["NA", "US", "FR"]), "NA US FR");
    assert_eq!(format_column(&["NA", "male", "null", "none", ""]), "~ male null none ~");
    assert_eq!(format_column(&["007", "120", "013"]), "007 120 013");
    assert_eq!(
        format_column(&["12345678901234567890", "12345678901234567891"]),
        "12345678901234567890 12345678901234567891"
    );
    assert_eq!(format_column(&["3A", "4C", "12F"]), "3A 4C 12F");
    assert_eq!(
        format_table(
            &read_with_options("a,b\n007,1\n", json!({"types": {"a": "number", "b": "boolean"}})).table
        ),
        "a: 7 | b: true"
    );
}

#[test]
fn booleans_and_accents() {
    let table = read_file(create_column_file(&["TRUE", "false", "NA"])).table;
    assert_eq!(table.columns[1].as_numbers().unwrap()[..2], [1.0, 0.0]);
    assert_eq!(
        read_file(create_column_file(&["cafe\u{301}", "café"])).table.columns[1].as_text().unwrap().0,
        ["café"]
    );
}

#[test]
fn spellings_of_a_category_are_merged_unless_case_carries_meaning() {
    let file = create_column_file(&["rent", "Rent", "Own", "R ent.", "Rent"]);
    let merged = read_file(&file);
    assert_eq!(merged.table.columns[1].as_text().unwrap().0, ["Own", "Rent"]);
    assert_eq!(merged.assumptions[0].change.as_ref().unwrap().edits[0].keys, ["data", "read", "spellings"]);
    let options =
        holdout_table::ReadOptions { spellings: Some(holdout_table::Spellings::Keep), ..Default::default() };
    let kept = holdout_table::read_table(file.as_ref(), &options, &mut |_| {}).unwrap();
    assert_eq!(kept.table.columns[1].as_text().unwrap().0.len(), 4);
    for levels in [["AA", "Aa", "aa"], ["MW", "kW", "mW"], ["Other", "Own", "Rent"]] {
        let parsed = read_file(create_column_file(&levels));
        assert_eq!(parsed.table.columns[1].as_text().unwrap().0, levels);
        assert_eq!(parsed.assumptions, []);
    }
}

#[test]
fn dates_in_every_style() {
    let days = ["2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31-Jan-24", "31JAN2024", "Jan 31, 2024"];
    for day in days.into_iter().chain(["Wednesday, 31st January 2024", "31 janv. 2024", "2024年1月31日"]) {
        assert_eq!(format_column(&[day]), "2024-01-31", "{day}");
    }
    for period in [
        "2024-04",
        "2024M04",
        "2024 APR",
        "April 2024",
        "Apr-24",
        "04/2024",
        "2024Q2",
        "Q2 2024",
        "2Q24",
        "2024:Q2",
    ] {
        assert_eq!(format_column(&[period]), "2024-04-01", "{period}");
    }
    assert_eq!(format_column(&["2024-W05", "2020-W53"]), "2024-01-29 2020-12-28");
    assert_eq!(format_column(&["2009-10", "2010-11", "2011-12"]), "2009-01-01 2010-01-01 2011-01-01");
    assert_eq!(format_column(&["1/31/2024 1:05 PM", "1/31/2024 12:00 AM"]), "2024-01-31T13:05:00 2024-01-31");
    assert_eq!(format_column(&["2024-01-31", "2024-02-30", "2024-03-31"]), "2024-01-31 ~ 2024-03-31");
}

#[test]
fn numbers_are_dates_only_where_they_date_the_rows() {
    assert_eq!(
        read_and_format(",x\n202411,1\n202412,2\n202501,3\n"),
        "date: 2024-11-01 2024-12-01 2025-01-01 | x: 1 2 3"
    );
    assert_eq!(
        read_and_format("date,x\n45322,1\n45323.5,2\n"),
        "date: 2024-01-31 2024-02-01T12:00:00 | x: 1 2"
    );
    assert_eq!(read_and_format("date,x\n20240131,1\n"), "date: 2024-01-31 | x: 1");
    assert_eq!(read_and_format("time,x\n1706659200,1\n"), "time: 2024-01-31 | x: 1");
    assert_eq!(read_and_format("date,x\n1871.09,1\n1871.1,2\n"), "date: 1871-09-01 1871-10-01 | x: 1 2");
    assert_eq!(read_and_format("Year,x\n2001,1\n2002,2\n"), "Year: 2001-01-01 2002-01-01 | x: 1 2");
    assert_eq!(read_file("area,year\n1850,2007\n2100,2007\n1900,2008\n").time, None);
}

#[test]
fn date_order_is_inferred_for_the_whole_column() {
    assert_eq!(format_column(&["03/04/2024", "13/04/2024"]), "2024-04-03 2024-04-13");
    assert_eq!(format_column(&["03/04/2024", "04/13/2024"]), "2024-03-04 2024-04-13");
    // Only one order gives even steps.
    assert_eq!(
        format_column(&["11/01/2023", "12/01/2023", "01/01/2024"]),
        "2023-11-01 2023-12-01 2024-01-01"
    );
    assert_eq!(
        format_column(&["01/11/2023", "01/12/2023", "01/01/2024"]),
        "2023-11-01 2023-12-01 2024-01-01"
    );

    let ambiguous = create_column_file(&["03/04/2024", "03/05/2024", "03/06/2024"]);
    assert_eq!(get_read_error(&ambiguous).option.as_deref(), Some("date_order"));
    assert!(
        format_table(&read_with_options(&ambiguous, json!({"date_order": "day_first"})).table)
            .ends_with("2024-05-03 2024-06-03")
    );
}

#[test]
fn two_digit_years_continue_across_a_century() {
    let years: Vec<_> = (1930..2025).map(|year| format!("Jan-{:02}", year % 100)).collect();
    let read = format_column(&years.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(read.starts_with("1930-01-01") && read.ends_with("2024-01-01"), "{read}");
    assert!(
        format_table(&read_with_options(create_column_file(&["Jan-55"]), json!({"last_year": 2099})).table)
            .ends_with("2055-01-01")
    );
}
