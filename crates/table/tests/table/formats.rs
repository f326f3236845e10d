use std::io::{Cursor, Write};

use holdout_table::{MAX_BYTES, MAX_COLUMNS, TimeOptions, inspect_table};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::*;

const FILE: &str = "città,n\nZürich,1.5\nMálaga,2\n";
const TABLE: &str = "città: Zürich Málaga | n: 1.5 2";

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn create_zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive
            .start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn encodings() {
    let utf16: Vec<u8> = format!("\u{feff}{FILE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(FILE).0.into_owned();
    for bytes in [utf16, windows, format!("\u{feff}{FILE}").into_bytes()] {
        assert_eq!(read_and_format(bytes), TABLE);
    }
    assert_eq!(
        format_table(&read_with_options(b"a\n\xe8\n", json!({"encoding": "windows-1250"})).table),
        "a: č"
    );
}

#[test]
fn pound_signs_and_cyrillic_text_are_decoded() {
    for row_count in [3, 3000] {
        let text = format!("item,sales\n{}", "tea,\"£1,003\"\n".repeat(row_count));
        assert!(format_last_column(encoding_rs::WINDOWS_1252.encode(&text).0).starts_with("1003 1003"));
    }
    let text = "Город;Продажи\nМосква;1\nКазань;2\n";
    assert_eq!(read_and_format(encoding_rs::WINDOWS_1251.encode(text).0), read_and_format(text));
}

#[test]
fn separators_and_quotes() {
    assert_eq!(read_and_format("sep=;\na;b\n1,5;2\n"), "a: 1.5 | b: 2");
    assert_eq!(read_and_format("a,tags\n1,x;y\n2,z;w\n"), "a: 1 2 | tags: x;y z;w");
    assert_eq!(read_and_format("  a   b\n 1.5  \"x y\"\n 2.5  zoo\n"), "a: 1.5 2.5 | b: x y zoo");
    assert_eq!(read_and_format("| a | b |\n|---|---|\n| x | 1 |\n"), "a: x | b: 1");
    assert_eq!(read_and_format("a, b\n1, \"x, \"\"y\"\"\"\n2, 5\" disk"), "a: 1 2 | b: x, \"y\" 5\" disk");
    assert_eq!(read_and_format("sales\n1,5\n2,25\n"), "sales: 1.5 2.25");
    assert_eq!(get_read_error("a,b\nx,1\n\"y,2\nz,3\n").message, "A quote (\") on line 3 is never closed.");
}

#[test]
fn archives() {
    assert_eq!(read_and_format(compress_gzip(FILE.as_bytes())), TABLE);
    let archive = create_zip(&[
        ("Metadata.csv", &format!("a,b\n{}", "x,1\n".repeat(50))),
        ("data/table.csv", FILE),
        ("logo.png", ""),
    ]);
    assert_eq!(read_and_format(&archive), TABLE);
    assert_eq!(read_with_options(&archive, json!({"file": "Metadata.csv"})).table.columns[0].name, "a");
    assert!(
        get_read_error(create_zip(&[("logo.png", "")]))
            .message
            .starts_with("The zip archive contains no table.")
    );
    assert!(get_read_error(&compress_gzip(FILE.as_bytes())[..24]).message.contains("damaged, incomplete"));
}

#[test]
fn excel_workbook() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Cover").unwrap().write(0, 0, "Quarterly report").unwrap();
    let sheet = workbook.add_worksheet().set_name("Data").unwrap();
    sheet.write_row(2, 1, ["when", "rate"]).unwrap();
    for (row, rate) in [(3, 1.234), (4, 2.345)] {
        let date = ExcelDateTime::from_ymd(2024, row as u8, 1).unwrap();
        sheet.write_with_format(row, 1, date, &Format::new().set_num_format("d/m/yy")).unwrap();
        sheet.write(row, 2, rate).unwrap();
    }
    workbook.add_worksheet().set_name("More").unwrap().write_column(0, 0, [7, 8]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();

    let first = read_file(&bytes);
    assert_eq!(format_table(&first.table), "when: 2024-03-01 2024-04-01 | rate: 1.234 2.345");
    assert_eq!((first.inferred_options.header_line, first.sheets.len()), (Some(3), 3));
    assert_eq!(format_table(&read_with_options(&bytes, json!({"sheet": "More"})).table), "column_1: 7 8");
    assert_eq!(try_read_with_options(&bytes, json!({"sheet": "Other"})).unwrap_err().choices, first.sheets);
}

#[test]
fn open_document_workbook() {
    let content = r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="S">
        <table:table-row><table:table-cell office:value-type="string"><text:p>day</text:p></table:table-cell><table:table-cell office:value-type="string"><text:p>n</text:p></table:table-cell></table:table-row>
        <table:table-row><table:table-cell office:value-type="date" office:date-value="2024-01-31"></table:table-cell><table:table-cell office:value-type="float" office:value="2.5"></table:table-cell></table:table-row>
        </table:table></office:spreadsheet></office:body></office:document-content>"#;
    let kind = ("mimetype", "application/vnd.oasis.opendocument.spreadsheet");
    let bytes =
        create_zip(&[kind, ("META-INF/manifest.xml", "<manifest:manifest/>"), ("content.xml", content)]);
    assert_eq!(read_and_format(bytes), "day: 2024-01-31 | n: 2.5");
}

#[test]
fn unsupported_files_are_rejected_with_the_reason() {
    let wide = "1,".repeat(MAX_COLUMNS + 1);
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b",,\n ,,\n", "empty"),
        (b"a,b\n", "no rows of data"),
        (b"%PDF-1.7", "a PDF"),
        (b"\x89PNG\r\n", "an image"),
        (b"<!DOCTYPE html>", "a web page"),
        (b"{ \"a\": 1 }", "JSON"),
        (b"\x00\x01\x02\x03abc", "binary"),
        (wide.as_bytes(), "20,000 columns"),
    ];
    for (bytes, reason) in cases {
        assert!(get_read_error(bytes).message.contains(reason), "{reason}");
    }
    assert!(get_read_error(vec![0; MAX_BYTES + 1]).message.contains("250 MB"));
}

#[test]
fn progress_rises_to_one() {
    let mut progress_values = Vec::new();
    read_table("1,2\n".repeat(2000).as_bytes(), &ReadOptions::default(), &mut |progress| {
        progress_values.push(progress)
    })
    .unwrap();
    assert!(
        progress_values.len() > 5 && progress_values.is_sorted() && progress_values.ends_with(&[1.0]),
        "{progress_values:?}"
    );
}

#[test]
fn a_parsed_table_round_trips_through_message_pack() {
    let parsed = read_file("d,x,t,b\n2024-01-31,1.5,a,true\n,,,false\n2024-02-29,,,\n");
    let bytes = rmp_serde::to_vec_named(&parsed).unwrap();
    assert_eq!(rmp_serde::from_slice::<ParsedTable>(&bytes).unwrap(), parsed);
}

#[test]
fn inspection() {
    let report =
        inspect_table(&read_file("month,x\n2024-04,\n2024-02,2\n2024-01,1\n"), &TimeOptions::default());
    let actual = serde_json::to_value(&report).unwrap();
    let time =
        json!({"column": "month", "frequency": "monthly", "first": "2024-01-01", "last": "2024-04-01"});
    assert_eq!((&actual["rows"], &actual["time"]), (&json!(3), &time));
    assert_eq!(actual["columns"]["x"], json!({"type": "number", "missing": 1, "first": 1.0, "last": 2.0}));
    assert!(report.to_string().contains("- The file has no row for 1 month: Mar 2024."));
}

#[test]
fn inspection_lists_assumptions() {
    let report = inspect_table(&read_file(create_column_file(&["1", "2", "3+"])), &TimeOptions::default());
    assert!(
        report
            .to_string()
            .contains("plain numbers (3 or 1). (Treat them as missing: data.read.bounds = \"missing\")")
    );
    assert_eq!(
        serde_json::to_value(&report).unwrap()["assumptions"][0]["change"]["edits"][0]["value"],
        "missing"
    );
}
