//! The direct paths for long tables give the same columns as the general one.

use holdout_table::{Timestamp, Values};

use super::*;

const ROW_COUNT: usize = 12_000;

fn get_timestamp(row: usize) -> Timestamp {
    Timestamp(1_704_067_200 + 420 * row as i64)
}

#[test]
fn timestamps_in_any_layout() {
    let expected = Values::Date((0..ROW_COUNT).map(|row| (row != 7).then(|| get_timestamp(row))).collect());
    for format in
        ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%Y-%m-%d %H:%M:%S.000+01:00", "unix"]
    {
        let format_row = |row| match (row, format) {
            (7, _) => ",1\n".to_owned(),
            (_, "unix") => format!("{},1\n", get_timestamp(row).0),
            _ => format!("{},1\n", get_timestamp(row).to_civil().strftime(format)),
        };
        let file = format!("time,amount\n{}", (0..ROW_COUNT).map(format_row).collect::<String>());
        assert!(read_file(file).table.columns[0].values == expected, "{format}");
    }
}

#[test]
fn identifiers_are_sorted_levels() {
    let create_id = |row: usize| match row % 1000 {
        1 => String::new(),
        2 => "order-repeated".to_owned(),
        3 => format!("order-with-a-long-shared-prefix-é{row}"),
        _ => format!("order-{}", row * 7919 % 100_003),
    };
    let ids: Vec<_> = (0..ROW_COUNT).map(create_id).collect();
    let rows: String = ids.iter().zip(500_000..).map(|(id, number)| format!("{number},{id},2.5\n")).collect();
    let table = read_file(format!("number,id,amount\n{rows}")).table;
    assert_eq!(table.columns[0].as_numbers().unwrap()[..2], [500_000.0, 500_001.0]);
    assert!(
        table.columns[1].values
            == Values::from_text(ids.iter().map(|id| (!id.is_empty()).then_some(id.as_str())))
    );
}
