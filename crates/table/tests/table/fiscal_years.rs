//! Years that do not start in January.

use super::*;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The values from 1 up as a grid with years down, a grid with years across, and in long form.
fn create_layouts(years: &[&str], parts: &[&str], part_name: &str) -> [String; 3] {
    let get_value = |year: usize, part: usize| year * parts.len() + part + 1;
    let (mut down, mut across) =
        (format!("Year,{}", parts.join(",")), format!("{part_name},{}", years.join(",")));
    let mut long = format!("Year,{part_name},Sales");
    for (year, label) in years.iter().enumerate() {
        down += &format!("\n{label}");
        for (part, name) in parts.iter().enumerate() {
            down += &format!(",{}", get_value(year, part));
            long += &format!("\n{label},{name},{}", get_value(year, part));
        }
    }
    for (part, name) in parts.iter().enumerate() {
        across += &format!("\n{name}");
        (0..years.len()).for_each(|year| across += &format!(",{}", get_value(year, part)));
    }
    [down, across, long]
}

fn rotate_months(start_month: usize) -> Vec<&'static str> {
    [&MONTHS[start_month - 1..], &MONTHS[..start_month - 1]].concat()
}

#[track_caller]
fn assert_starts(table: &Table, expected: &str) {
    assert_eq!(table.columns[0].format_cell(0).unwrap(), expected, "{}", format_table(table));
    assert!(
        table.columns[0].as_dates().unwrap().is_sorted()
            && table.columns[1].as_numbers().unwrap().is_sorted(),
        "{}",
        format_table(table)
    );
}

#[test]
fn months_follow_the_fiscal_year() {
    for (years, start_month, expected) in [
        (&["2020/21", "2021/22", "2022/23"][..], 4, "2020-04-01"),
        (&["2009-10", "2010-11", "2011-12"], 7, "2009-07-01"),
        (&["2023/24", "2024/25"], 4, "2023-04-01"),
        (&["FY21", "FY22", "FY23"], 10, "2020-10-01"),
        (&["FY2021", "FY2022", "FY2023"], 7, "2020-07-01"),
        (&["FY 20/21", "FY 21/22", "FY 22/23"], 4, "2020-04-01"),
        (&["2020", "2021", "2022"], 4, "2020-04-01"),
    ] {
        for file in create_layouts(years, &rotate_months(start_month), "Month") {
            assert_starts(&read_file(file).table, expected);
        }
    }
}

#[test]
fn the_meaning_of_a_label_can_be_changed() {
    for file in create_layouts(&["FY21", "FY22", "FY23"], &rotate_months(7), "Month") {
        assert_starts(&read_with_alternative(&file, "FY2021 runs from Jul 2020 to Jun 2021"), "2021-07-01");
    }
    for file in create_layouts(&["2020/21", "2021/22", "2022/23"], &["Q1", "Q2", "Q3", "Q4"], "Quarter") {
        assert_starts(&read_file(&file).table, "2020-04-01");
        assert_starts(&read_with_alternative(&file, "from Apr 2020 to Mar 2021"), "2020-07-01");
    }
}

#[test]
fn numbered_periods_count_from_the_start_of_the_fiscal_year() {
    let periods: Vec<_> = (1..=12).map(|period| format!("P{period}")).collect();
    let [.., long] = create_layouts(
        &["2020/21", "2021/22"],
        &periods.iter().map(String::as_str).collect::<Vec<_>>(),
        "Period",
    );
    assert_starts(&read_file(long).table, "2020-04-01");
}

#[test]
fn calendar_years_are_not_fiscal() {
    create_layouts(&["2020", "2021", "2022"], &MONTHS, "Month").iter().for_each(assert_no_assumptions);
    assert_no_assumptions("Year,Month,x\n2020,Nov,1\n2020,Dec,2\n2021,Jan,3\n");
    assert_no_assumptions("Year,Month,x\n2020,1,1\n2021,1,2\n2020,2,3\n2021,2,4\n");
}

#[test]
fn a_fiscal_period_in_one_cell() {
    assert_eq!(
        format_column(&["Q3 2020/21", "Q4 2020/21", "Q1 2021/22"]),
        "2020-10-01 2021-01-01 2021-04-01"
    );
    assert_eq!(format_column(&["FY21 Q4", "FY22 Q1"]), "2021-10-01 2022-01-01");
    let [down, _, long] = create_layouts(&["20/21", "21/22"], &rotate_months(7), "Month");
    assert_starts(&read_file(down).table, "2020-07-01");
    assert_starts(&read_file(long).table, "2020-07-01");
}
