//! Reshaping keeps every column of numbers, and leaves a log alone.

use super::*;

fn get_names(file: &str) -> String {
    read_file(file).table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_statement_keeps_debits_and_credits() {
    let rows: String =
        (1..=4).map(|day| format!("2024-01-0{day},Shop,{day}.5,\n2024-01-0{day},Wage,,80\n")).collect();
    assert_eq!(get_names(&format!("Date,Kind,Debit,Credit\n{rows}")), "Date, Kind, Debit, Credit");
}

#[test]
fn a_log_with_few_categories_is_not_a_panel() {
    let rows: String =
        (1..=20).map(|day| format!("2024-01-{day:02},{},{day}.5\n", ["Food", "Fuel"][day % 2])).collect();
    assert_eq!(
        get_names(&format!("Date,Category,Amount\n{rows}2024-01-20,Fuel,3\n")),
        "Date, Category, Amount"
    );
}

#[test]
fn long_form_keeps_the_numbers_that_describe_a_series() {
    let rows: String =
        (1..=3).map(|day| format!("2024-01-0{day},A,1,120,{day}\n2024-01-0{day},B,2,90,{day}.5\n")).collect();
    assert_eq!(get_names(&format!("Date,Shop,Shop ID,Area,Sales\n{rows}")), "Date, A, B, Area A, Area B");
}

#[test]
fn a_grid_keeps_the_numbers_that_it_does_not_imply() {
    let grid = "Year,Q1,Q2,Q3,Q4,All,Staff\n2020,1,2,3,4,10,7\n2021,5,6,7,8,26,9\n";
    assert!(read_and_format(grid).ends_with("value: 1 2 3 4 5 6 7 8 | Staff: 7 7 7 7 9 9 9 9"));
    assert_eq!(get_names("Item,2021,2022,2023,Total\nTea,1,2,3,6\nJam,4,5,6,15\n"), "date, Tea, Jam");
    assert_eq!(
        get_names("Item,2021,2022,2023,Target\nTea,1,2,3,9\nJam,4,5,6,20\n"),
        "date, Tea, Jam, Tea Target, Jam Target"
    );
}

#[test]
fn a_date_on_top_may_cover_several_measures() {
    let file =
        "Item,2024-01,,2024-02,,2024-03,\n,Actual,Budget,Actual,Budget,Actual,Budget\nTea,1,2,3,4,5,6\n";
    assert!(read_and_format(file).ends_with("Tea Actual: 1 3 5 | Tea Budget: 2 4 6"));
}
