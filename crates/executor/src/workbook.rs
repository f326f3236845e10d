use holdout_table::{DAY, Spreadsheet, SpreadsheetCell};
use rust_xlsxwriter::{Format, Workbook, XlsxError};

/// Excel's serial number for 1970-01-01. Its dates are wrong before 1900-03-01, serial number 61.
const EPOCH: f64 = 25_569.0;

pub fn write_workbook(sheet: &Spreadsheet) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let worksheet = workbook.add_worksheet();
    let date_format =
        Format::new().set_num_format(if sheet.has_time_of_day() { "yyyy-mm-dd hh:mm" } else { "yyyy-mm-dd" });
    for (row, cells) in (0..).zip(&sheet.rows) {
        for (column, cell) in (0..).zip(cells) {
            match cell.as_typed() {
                SpreadsheetCell::Text(text) | SpreadsheetCell::Verbatim { text, .. } => {
                    worksheet.write_string(row, column, text)
                }
                SpreadsheetCell::Number(number) => worksheet.write_number(row, column, *number),
                SpreadsheetCell::Date(date) => match EPOCH + date.0 as f64 / DAY as f64 {
                    day @ 61.0.. => worksheet.write_number_with_format(row, column, day, &date_format),
                    _ => worksheet.write_string(row, column, date.to_string()),
                },
            }?;
        }
    }
    worksheet.set_freeze_panes(1, 0)?.set_column_range_width(0, 6, 17)?;
    workbook.save_to_buffer()
}
