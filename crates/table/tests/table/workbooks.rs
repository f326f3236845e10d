//! Sheets, merged cells, cell formats and formulas.

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

use super::*;

/// Writes `Date` and `Sales` for `row_count` months of 2024. Sales count up from `first_value`.
fn write_series(sheet: &mut Worksheet, row_count: u32, first_value: u32) {
    sheet.write_row(0, 0, ["Date", "Sales"]).unwrap();
    for row in 1..=row_count {
        let date = ExcelDateTime::from_ymd(2024, row as u8, 1).unwrap();
        sheet.write_with_format(row, 0, date, &Format::new().set_num_format("yyyy-mm-dd")).unwrap();
        sheet.write(row, 1, first_value + row - 1).unwrap();
    }
}

/// A workbook of three months, with sales of 1, 2 and 3, after `edit`.
fn create_workbook(edit: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    write_series(sheet, 3, 1);
    edit(sheet);
    workbook.save_to_buffer().unwrap()
}

/// A workbook whose column at `column` has these formulas, with `{}` for the row number.
fn create_formulas(column: u16, formula: &str, results: [&str; 3]) -> Vec<u8> {
    create_workbook(|sheet| {
        sheet.write(0, column, "Result").unwrap();
        for (row, result) in (1..).zip(results) {
            sheet
                .write(
                    row,
                    column,
                    Formula::new(formula.replace("{}", &(row + 1).to_string())).set_result(result),
                )
                .unwrap();
        }
    })
}

/// An OpenDocument workbook. Each cell is its attributes, or else its text.
fn create_ods(rows: &[&[&str]]) -> Vec<u8> {
    let format_cell = |cell: &&str| match *cell {
        "" => "<table:covered-table-cell/>".to_owned(),
        _ if cell.contains('=') => format!("<table:table-cell {cell}/>"),
        _ => {
            format!("<table:table-cell office:value-type='string'><text:p>{cell}</text:p></table:table-cell>")
        }
    };
    let format_row = |row: &&[&str]| {
        format!("<table:table-row>{}</table:table-row>", row.iter().map(format_cell).collect::<String>())
    };
    let rows: String = rows.iter().map(format_row).collect();
    let content = format!(
        "<office:document-content><table:table table:name='S'>{rows}</table:table></office:document-content>"
    );
    let kind = ("mimetype", "application/vnd.oasis.opendocument.spreadsheet");
    formats::create_zip(&[kind, ("META-INF/manifest.xml", "<manifest:manifest/>"), ("content.xml", &content)])
}

#[test]
fn a_workbook_opens_on_its_visible_series() {
    let mut workbook = Workbook::new();
    write_series(workbook.add_worksheet().set_name("Old").unwrap().set_hidden(true), 12, 1);
    write_series(workbook.add_worksheet().set_very_hidden(true), 12, 1);
    let products = workbook.add_worksheet().set_name("Products").unwrap().set_active(true);
    products
        .write_row(0, 0, ["Product", "Price"])
        .unwrap()
        .write_column(1, 0, ["tea", "jam"])
        .unwrap()
        .write_column(1, 1, [3, 4])
        .unwrap();
    write_series(workbook.add_worksheet().set_name("Sales").unwrap(), 12, 100);
    workbook.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Prepared by finance").unwrap();
    let bytes = workbook.save_to_buffer().unwrap();

    assert!(format_last_column(&bytes).starts_with("100 101"));
    assert_eq!(
        format_table(&read_with_alternative(&bytes, "sheet \"Sales\"")),
        "Product: tea jam | Price: 3 4"
    );
    assert_eq!(read_with_options(&bytes, json!({"sheet": "Old"})).table.row_count(), 12);
    let error = try_read_with_options(&bytes, json!({"sheet": "Notes"})).unwrap_err();
    assert_eq!((error.option.as_deref(), error.choices.len()), (Some("sheet"), 5));
}

#[test]
fn a_plain_workbook_needs_no_assumption() {
    assert_no_assumptions(create_workbook(|_| {}));
}

#[test]
fn merged_dates_and_names() {
    let mut workbook = Workbook::new();
    let (sheet, format) = (workbook.add_worksheet(), Format::new());
    sheet.merge_range(0, 0, 0, 4, "Report", &format).unwrap();
    sheet.merge_range(1, 0, 2, 0, "Date", &format).unwrap();
    sheet
        .merge_range(1, 1, 1, 2, "North", &format)
        .unwrap()
        .merge_range(1, 3, 1, 4, "South", &format)
        .unwrap();
    sheet.write_row(2, 1, ["in", "out", "in", "out"]).unwrap();
    sheet.merge_range(3, 0, 4, 0, "2024-01-05", &format).unwrap().write(5, 0, "2024-01-06").unwrap();
    sheet.write_row_matrix(3, 1, [[1, 2, 3, 4], [5, 6, 7, 8], [9, 8, 7, 6]]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    assert!(
        read_and_format(&bytes).starts_with(
            "Date: 2024-01-05 2024-01-05 2024-01-06 | North in: 1 5 9 | North out: 2 6 8 | South in"
        ),
        "{}",
        read_and_format(&bytes)
    );
    assert_eq!(read_with_alternative(&bytes, "merged").columns[0].count_missing(), 1);
}

#[test]
fn a_merged_amount_counts_once() {
    let bytes = create_workbook(|sheet| {
        sheet.merge_range(1, 1, 2, 1, "", &Format::new()).unwrap().write(1, 1, 40).unwrap();
    });
    assert_eq!(format_last_column(bytes), "40 ~ 3");
}

#[test]
fn percent_cells_are_read_as_shown() {
    let create = |code: &str, last: Option<&str>| {
        create_workbook(|sheet| {
            sheet
                .write_column_with_format(1, 1, [0.07, 0.31234, 0.5], &Format::new().set_num_format(code))
                .unwrap();
            last.map(|text| sheet.write(3, 1, text).unwrap());
        })
    };
    assert_eq!(format_last_column(create("0.0%", Some("12%"))), "7 31.234 12");
    assert_eq!(format_last_column(create("0%", None)), "7 31.234 50");
    assert!(
        format_table(&read_with_alternative(create("0%", None), "3% is 3")).ends_with("0.07 0.31234 0.5")
    );
    assert_no_assumptions(create("0.0\"%\"", None));
}

#[test]
fn a_column_keeps_the_unit_of_its_format_its_cells_or_its_name() {
    let list_units =
        |file: &[u8]| read_file(file).table.columns.into_iter().map(|column| column.unit).collect::<Vec<_>>();
    let workbook = create_workbook(|sheet| {
        let format = Format::new().set_num_format("#,##0.00 [$€-407]");
        sheet.write_column_with_format(1, 1, [7.5, 31.0, 5.0], &format).unwrap();
    });
    assert_eq!(list_units(&workbook), [None, Some("€".into())]);
    let csv = "a,b,Cost ($),Cost ($m),c\n£1,5%,1,1,1\n£2,6%,2,2,2\n";
    let expected = [Some("£"), Some("%"), Some("$"), None, None];
    assert_eq!(list_units(csv.as_bytes()), expected.map(|unit| unit.map(String::from)));
}

#[test]
fn duration_cells_are_numbers() {
    let bytes = create_workbook(|sheet| {
        sheet
            .write_column_with_format(1, 1, [0.25, 1.5, 0.125], &Format::new().set_num_format("[h]:mm"))
            .unwrap();
    });
    assert_eq!(format_last_column(bytes), "21600 129600 10800");
}

#[test]
fn simple_formulas_without_a_result_are_computed() {
    assert_eq!(format_last_column(create_formulas(2, "=B{}*1.1+SUM($B$2:B{})", ["0"; 3])), "2.1 5.2 9.3");
    assert_eq!(format_last_column(create_formulas(2, "=ROUND(B{}/3,1)", [""; 3])), "0.3 0.7 1");
    assert_eq!(
        format_last_column(create_formulas(2, "=A{}+1", ["0"; 3])),
        "2024-01-02 2024-02-02 2024-03-02"
    );
    assert!(
        format_table(&read_with_alternative(create_formulas(2, "=B{}", ["0"; 3]), "Computed 3 formulas"))
            .ends_with("0 0 0")
    );
}

#[test]
fn other_formulas_without_a_result_are_never_zero() {
    let lookup = "=VLOOKUP(A{},Prices!A:B,2)";
    assert!(
        get_read_error(create_formulas(1, lookup, ["0"; 3]))
            .message
            .contains("3 formulas saved without a result")
    );
    assert!(read_and_format(create_formulas(2, lookup, ["0"; 3])).ends_with("Sales: 1 2 3 | Result: ~ ~ ~"));
}

#[test]
fn a_computed_zero_is_a_result() {
    assert_no_assumptions(create_formulas(2, "=B{}-B{}", ["0"; 3]));
    assert_no_assumptions(create_formulas(2, "=VLOOKUP(A{},Prices!A:B,2)", ["4", "0", "5"]));
}

#[test]
fn open_document_times_merges_percentages_and_formulas() {
    let bytes = create_ods(&[
        &["Date", "Time", "Share", "Double"],
        &[
            "office:date-value='2024-01-05' table:number-rows-spanned='2'",
            "office:time-value='PT09H30M00S'",
            "office:value-type='percentage' office:value='0.25'",
            "table:formula='of:=[.C2]*2'",
        ],
        &[
            "",
            "office:time-value='PT13H00M00S'",
            "office:value-type='percentage' office:value='0.5'",
            "table:formula='of:=[.C3]*2'",
        ],
    ]);
    assert_eq!(
        read_and_format(bytes),
        "Date: 2024-01-05T09:30:00 2024-01-05T13:00:00 | Share: 25 50 | Double: 0.5 1"
    );
}
