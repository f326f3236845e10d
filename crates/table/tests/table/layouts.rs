use super::*;

const ROWS: &str = "2024-01,1,4\n2024-02,2,5\n2024-03,3,6\n";
const TABLE: &str = "date: 2024-01-01 2024-02-01 2024-03-01 | a: 1 2 3 | b: 4 5 6";

#[test]
fn preamble_rows_are_skipped() {
    let preambles = [
        "Sales, by month\n\ndate,a,b\n",
        "Report\n2024-05-01\ndate,a,b\n",
        "# made by a tool, version 2\n# date,a,b\n",
        "Source,Ministry,Dept\ndate,a,b\n",
        "date,a,b\n,kg,kg\n",
        ",Group,\ndate,a,b\n",
        "Title,a,b\nCode,X1,X2\nDecimals,2,2\nNotes\n",
        "Price,a,b\nTicker,T,T\ndate,,\n",
        "latitude,longitude\n52.5,13.4\n\ndate,a,b\n",
        ",a,b\n\n",
    ];
    for preamble in preambles {
        assert_eq!(read_and_format(format!("{preamble}{ROWS}")), TABLE, "{preamble}");
    }
}

#[test]
fn properties_with_numbers_above_two_undated_columns() {
    for top in ["Station,123\n", "Station,123\nHeight,4.5\n", "Report\nYear,2024\n"] {
        assert_eq!(
            read_and_format(format!("{top}x,y\n1,2\n3,4\n5,6\n7,8\n")),
            "x: 1 3 5 7 | y: 2 4 6 8",
            "{top}"
        );
        assert_eq!(
            read_and_format(format!("{top}shop,n\nv,1\nw,2\nx,3\ny,4\n")),
            "shop: v w x y | n: 1 2 3 4",
            "{top}"
        );
    }
    let stray_word = "shop,n\nv,1\nw,shut\nx,3\ny,4\nz,5\n";
    for options in [json!({}), json!({"header_line": 1})] {
        assert_eq!(read_with_options(stray_word, options).table.row_count(), 5);
    }
}

#[test]
fn footer_rows_are_skipped() {
    let footers = [
        "Total,6,15\n",
        "\nFootnotes:\n1,Provisional\n2,Revised\n",
        "Source: a ministry\n",
        ",,\n,,\n",
        "\nAnnual\ndate,a,b\n2021,6,15\n2022,6,15\n2023,6,15\n",
    ];
    for footer in footers {
        assert_eq!(read_and_format(format!("date,a,b\n{ROWS}{footer}")), TABLE, "{footer}");
    }
    assert_notes(&read_file(format!("date,a,b\n{ROWS}Total,6,15\n")).notes, "line 5 (\"Total\")");
    assert_eq!(read_and_format("shop,n\nx,1\ny,2\nTotal,3\n"), "shop: x y | n: 1 2");
    assert_eq!(
        read_and_format("grade,n\nAverage,1\nGood,2\nAverage,3\n"),
        "grade: Average Good Average | n: 1 2 3"
    );
}

#[test]
fn non_data_rows_among_the_data_are_skipped() {
    assert_eq!(
        read_and_format("date,a,b\n2024-01,1,4\n\n \nWinter\n2024-02,2,5\ndate,a,b\n2024-03,3,6\n"),
        TABLE
    );
    assert_eq!(read_and_format("x\n1\n\n3\n4\n"), "x: 1 ~ 3 4");
}

#[test]
fn rows_with_no_numbers_are_kept_at_both_ends() {
    let file = "name,age\nAl,\nBo,unknown\nCy,3\nDi,4\nEd,\n";
    assert_eq!(read_and_format(file), "name: Al Bo Cy Di Ed | age: ~ ~ 3 4 ~");
    assert_eq!(read_and_format("People\n\nname,city\nAl,Rome\nBo,\n"), "name: Al Bo | city: Rome ~");
}

#[test]
fn column_names_are_inferred_and_deduplicated() {
    assert_eq!(read_and_format("1,2.5\n4,5.5\n"), "column_1: 1 4 | column_2: 2.5 5.5");
    assert_eq!(read_and_format("a,,a,,a_2,\n1,2,3,,4,\n"), "a: 1 | column_2: 2 | a_3: 3 | a_2: 4");
    assert_eq!(read_and_format("a,empty\n1,\n"), "a: 1 | empty: ~");
    assert_eq!(
        read_and_format(",Men,,Women,\nage,n,%,n,%\n9,1,2,3,4\n"),
        "age: 9 | Men n: 1 | Men %: 2 | Women n: 3 | Women %: 4"
    );
    assert_eq!(read_and_format("a,b\nfirst,1,2\nsecond,3,4\n"), "column_1: first second | a: 1 3 | b: 2 4");
    assert_eq!(read_and_format(format!("date,1,2\n{ROWS}")), TABLE.replace("a:", "1:").replace("b:", "2:"));
}

#[test]
fn transformation_codes() {
    for top in ["Transform:,5,2\n", "factors,1,0\ntransform,5,2\n", "factors,1,0\n\ntransform,5,2\n"] {
        let table = read_file(format!("date,a,b\n{top}{ROWS}")).table;
        assert_eq!(format_table(&table), TABLE);
        assert_eq!(
            table.columns.iter().map(|column| column.fred_code).collect::<Vec<_>>(),
            [None, Some(5), Some(2)]
        );
    }
}

#[test]
fn a_row_with_too_many_cells_requires_the_long_rows_option() {
    let file = "name,n\nAl,1\nBo, Jr,2\nCy,3\n";
    let error = get_read_error(file);
    assert!(error.message.starts_with("Line 3 has 3 cells") && error.option.as_deref() == Some("long_rows"));
    assert_eq!(
        format_table(&read_with_options(file, json!({"long_rows": "skip"})).table),
        "name: Al Cy | n: 1 3"
    );
}

#[test]
fn every_inferred_option_can_be_overridden() {
    let file = "p,q\na,b\n1,2\n3,4\n5,6\n";
    let table = |options| format_table(&read_with_options(file, options).table);
    assert_eq!(table(json!({"header_line": 2})), "a: 1 3 5 | b: 2 4 6");
    assert_eq!(table(json!({"header_rows": 2})), "p a: 1 3 5 | q b: 2 4 6");
    assert_eq!(
        table(json!({"header_line": 0, "first_line": 4, "last_line": 4})),
        "column_1: 3 | column_2: 4"
    );
    assert_eq!(table(json!({"header_line": 3})), "1: 3 5 | 2: 4 6");
    assert_eq!(table(json!({"separator": "none", "header_line": 2})), "a,b: 1.2 3.4 5.6");
    let two = "x,y\n1,2\n3,4\n5,6\n\nx,y\n7,8\n9,10\n11,12\n";
    assert_eq!(format_table(&read_with_options(two, json!({"table": 2})).table), "x: 7 9 11 | y: 8 10 12");
    assert!(try_read_with_options(file, json!({"first_line": 99})).unwrap_err().message.contains("line 99"));
}
