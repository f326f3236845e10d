//! Logs of transactions, and what tells them from series and from tables of records.

use holdout_table::names::{Measure, NameWords};
use holdout_table::{DAY, Frequency, RowKind, Timestamp};

use super::calendars::{create_series, generate_times, list_assumptions, parse_time};
use super::*;

/// Four orders of 10 to 13 on each of `days`, at uneven times from 09:00 to 17:00.
fn create_orders(days: impl Iterator<Item = Timestamp>) -> String {
    let orders = days.flat_map(|day| {
        (0..4).map(move |index| {
            (
                Timestamp(day.0 + 9 * 3600 + index * 7200 + (day.days() * 997 + index * index * 1733) % 7200),
                index,
            )
        })
    });
    let rows = orders.map(|(time, index)| {
        format!("{},A{},{},{}\n", time.to_civil(), time.0, 10 + index, 2 + 2 * (index % 2))
    });
    format!("Date,Invoice,Amount,Unit price\n{}", rows.collect::<String>())
}

fn list_values(series: &holdout_table::Series, name: &str) -> Vec<f64> {
    series.table.get_column(name).unwrap().as_numbers().unwrap().to_vec()
}

#[test]
fn amounts_are_summed_by_day_and_prices_are_averaged() {
    let days = generate_times("2024-01-01", DAY, 34)
        .filter(|day| day.weekday() < 6 && *day != parse_time("2024-01-03"));
    let file = create_orders(days);
    let series = create_series(&file, json!({}));
    assert_eq!(
        list_assumptions(&series),
        ["Closed on Sundays", "Amount summed by day; Unit price averaged", "1 day with no rows counts as 0"]
    );
    assert_eq!(
        (&list_values(&series, "Amount")[..4], series.times.len()),
        (&[46.0, 46.0, 0.0, 46.0][..], 30)
    );
    assert!(matches!(list_values(&series, "Unit price")[..3], [3.0, 3.0, absent] if absent.is_nan()));

    assert_eq!(list_values(&create_series(&file, json!({"aggregate": "mean"})), "Amount")[0], 11.5);
    assert_eq!(
        list_values(&create_series(&file, json!({"frequency": "weekly"})), "Amount")[..2],
        [230.0, 276.0]
    );
    assert_eq!(create_series(&file, json!({"frequency": "irregular"})).times.len(), 29 * 4);
    assert_eq!(create_series(&file, json!({"gaps": "keep"})).times.len(), 29);
}

#[test]
fn a_day_that_the_export_cut_short_is_left_out() {
    let file = create_orders(generate_times("2024-01-01", DAY, 30)) + "2024-01-31T09:01:00,B1,10,2\n";
    let series = create_series(&file, json!({}));
    assert_eq!(
        (series.times.len(), list_assumptions(&series)[1]),
        (30, "31 Jan 2024 is incomplete, so it is left out")
    );
    assert_eq!(create_series(&file, json!({"last_period": "keep"})).times.len(), 31);
}

#[test]
fn a_sparse_log_is_summed_by_a_coarser_step() {
    let create_sparse = |modulus: i64| {
        create_orders(
            generate_times("2022-01-03", DAY, 728)
                .filter(|day| (day.days() * day.days() / 7 + day.days()) % modulus == 0),
        )
    };
    assert_eq!(create_series(&create_sparse(5), json!({})).frequency(), Frequency::Weekly);
    assert_eq!(create_series(&create_sparse(19), json!({})).frequency(), Frequency::Monthly);
    assert_eq!(create_series(&create_sparse(5), json!({"repeats": "sum"})).frequency(), Frequency::Daily);
}

#[test]
fn a_blank_cell_does_not_make_a_statement_sum_missing() {
    let rows = generate_times("2024-01-01", DAY, 14).map(|day| {
        format!(
            "{day},5,,95\n{day},7,,88\n{}",
            if day.weekday() == 4 { format!("{day},,100,188\n") } else { String::new() }
        )
    });
    let series =
        create_series(&format!("Date,Paid out,Paid in,Balance\n{}", rows.collect::<String>()), json!({}));
    assert_eq!(
        ["Paid out", "Paid in", "Balance"].map(|name| list_values(&series, name)[3..5].to_vec()),
        [[12.0, 12.0], [0.0, 100.0], [88.0, 188.0]]
    );
}

#[test]
fn rows_are_periods_transactions_or_records() {
    let infer = |header: &str, is_regular: bool, create_cells: &dyn Fn(i64) -> String| {
        let times = (0..120).scan(parse_time("2024-01-01"), |time, row: i64| {
            time.0 += if is_regular { DAY } else { 60 + row * row * 7919 % 40_000 };
            Some(format!("{},{}\n", time.to_civil(), create_cells(row)))
        });
        let table = read_file(format!("{header}\n{}", times.collect::<String>())).table;
        RowKind::infer(&table, &table.columns[0].name).unwrap()
    };
    let noise = |row: i64| (20 + row * row * 31 % 47).to_string();
    let word = |row: i64| ["north", "south", "east"][row as usize % 3];
    assert_eq!(infer("date,sales", true, &noise), RowKind::Period);
    assert_eq!(infer("order_date,amount", true, &noise), RowKind::Period);
    assert_eq!(infer("signup_date,count", true, &noise), RowKind::Period);
    assert_eq!(infer("time,temperature", false, &|row| (row / 3).to_string()), RowKind::Period);
    assert_eq!(infer("Datum,Betrag", false, &noise), RowKind::Transaction);
    assert_eq!(infer("time,kwota", false, &noise), RowKind::Transaction);
    let order = |row| format!("{row},C{row},{},{},{}", word(row), noise(row + 1), noise(row));
    assert_eq!(
        infer("Date,Transaction ID,Customer ID,Gender,Age,Total Amount", false, &order),
        RowKind::Transaction
    );
    assert_eq!(
        infer("created,customer_id,total_spend", true, &|row| format!("C{row},{}", noise(row))),
        RowKind::Record
    );
    assert_eq!(
        infer("signup_date,plan,total_spend", false, &|row| format!("{},{}", word(row), noise(row))),
        RowKind::Record
    );
    assert_eq!(
        infer("Timestamp,How old are you?,Where do you live?", false, &|row| format!(
            "{},{}",
            noise(row),
            word(row)
        )),
        RowKind::Record
    );
}

#[test]
fn names_say_how_a_column_is_combined_and_whether_it_identifies() {
    let measures = ["TotalPrice", "Price (£)", "avg_sales", "Closing balance", "order_value", "OrderID", "x"];
    let expected = [
        Some(Measure::Amount),
        Some(Measure::Rate),
        Some(Measure::Rate),
        Some(Measure::Level),
        Some(Measure::Amount),
        None,
        None,
    ];
    assert_eq!(measures.map(|name| NameWords::new(name).infer_measure()), expected);
    assert!(
        ["id", "PassengerId", "CUSTID", "Invoice No", "patient_id"]
            .iter()
            .all(|name| NameWords::new(name).is_identifier())
    );
    assert!(!["LIPID", "Paid", "GRID", "number"].iter().any(|name| NameWords::new(name).is_identifier()));
}

#[test]
fn measurements_and_running_totals_are_not_summed() {
    let infer = |name: &str, compute_value: fn(i64) -> i64| {
        let times = (0..120).scan(parse_time("2024-01-01"), |time, row: i64| {
            time.0 += 60 + row * row * 7919 % 40_000;
            Some(format!("{},{}\n", time.to_civil(), compute_value(row)))
        });
        create_series(&format!("time,{name}\n{}", times.collect::<String>()), json!({})).is_log
    };
    let steady = |row| 190 + row * row * 31 % 17;
    assert!(infer("Total", steady));
    assert!(!infer("Total cholesterol", steady) && !infer("hdl", steady));
    assert!(!infer("Total kWh", |row| 9 * row));
}

#[test]
fn overlapping_exports_are_no_log() {
    let create_rows = |count| generate_times("2024-01-01", DAY, count).map(|day| format!("{day},5\n"));
    let file = format!("date,sales\n{}", create_rows(30).chain(create_rows(20)).collect::<String>());
    assert_eq!(list_values(&create_series(&file, json!({})), "sales"), [5.0; 30]);
}

#[test]
fn a_statement_with_the_newest_row_first_has_the_same_balance() {
    let rows = generate_times("2024-01-01", DAY, 14).map(|day| format!("{day},7,88\n{day},5,95\n"));
    let rows = rows.collect::<Vec<_>>().into_iter().rev().collect::<String>();
    let series = create_series(&format!("Date,Paid out,Balance\n{rows}"), json!({}));
    assert_eq!(list_values(&series, "Balance"), [88.0; 14]);
}

#[test]
fn a_log_without_numbers_is_counted() {
    let days = generate_times("2024-01-01", DAY, 14);
    let rows =
        days.flat_map(|day| (0..2 + day.days() % 2).map(move |index| format!("{day},T{}-{index}\n", day.0)));
    let series = create_series(&format!("date,ticket\n{}", rows.collect::<String>()), json!({}));
    assert_eq!(list_values(&series, "Count")[..3], [3.0, 2.0, 3.0]);
}
