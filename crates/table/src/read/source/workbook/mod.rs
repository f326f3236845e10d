//! One sheet of an xlsx, xls or ods workbook, as the text that a CSV file would hold.

mod cell_text;
mod currencies;
mod evaluation;
mod formula_cells;
mod formulas;
mod merges;
mod open_document;
mod sheet;
mod sheet_choice;

use std::io::{BufReader, Cursor};

use calamine::{Reader, SheetType, SheetVisible, Sheets};
use itertools::Itertools;
use quick_xml::events::{BytesStart, Event};

use super::create_corruption_error;
use crate::{
    ReadError,
    read::{ReadContext, grid::Grid},
    text::{format_list, quote_text},
};

/// A row index and a column index, from 0.
type Position = (usize, usize);

struct Workbook<'a> {
    bytes: &'a [u8],
    sheets: Sheets<Cursor<&'a [u8]>>,
}

impl Workbook<'_> {
    /// Calls `visit` on each start tag of the zip member `path`, for the attributes that calamine does not expose.
    fn visit_elements(&self, path: &str, mut visit: impl FnMut(&BytesStart)) {
        let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(self.bytes)) else { return };
        let Ok(member) = archive.by_name(path) else { return };
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(member)), Vec::new());
        loop {
            match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(element) | Event::Empty(element)) => visit(&element),
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) => {}
            }
            buffer.clear();
        }
    }
}

fn get_attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.value.into_owned())
}

pub(super) fn load_workbook(bytes: &[u8], context: &mut ReadContext) -> Result<Grid<'static>, ReadError> {
    let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(create_corruption_error)?;
    let worksheets = sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let (visible, hidden): (Vec<_>, Vec<_>) =
        worksheets.partition(|sheet| sheet.visible == SheetVisible::Visible);
    let [visible, hidden] =
        [visible, hidden].map(|sheets| sheets.iter().map(|sheet| sheet.name.clone()).collect_vec());
    let names = [&visible[..], &hidden].concat();
    let mut workbook = Workbook { bytes, sheets };
    let name = match &context.options.sheet {
        Some(name) if names.contains(name) => name.clone(),
        Some(name) => {
            return Err(ReadError::with_choices(
                format!("There is no sheet named {}.", quote_text(name)),
                "sheet",
                &names,
            ));
        }
        None => sheet_choice::choose_sheet(&mut workbook, &visible, &hidden, context)?,
    };
    context.add_summary_part(format!("sheet {}", quote_text(&name)));
    if names.len() > 1 && context.options.sheet.is_none() {
        let describe = |other: &String| {
            format!("{}{}", quote_text(other), if hidden.contains(other) { " (hidden)" } else { "" })
        };
        context.add_note(format!(
            "The workbook also has: {}.",
            format_list(names.iter().filter(|&other| *other != name).map(describe))
        ));
    }
    context.parsed.inferred_options.sheet = Some(name.clone());
    context.parsed.sheets = names;

    let sheet = sheet::read_sheet(&mut workbook, &name, usize::MAX, context)?;
    if sheet.grid.len() == 0 {
        return Err(ReadError::new(if context.options.sheet.is_some() {
            "The sheet is empty."
        } else {
            "The workbook is empty."
        }));
    }
    let mut replacements = formulas::compute_missing_results(&sheet, &workbook, context)?;
    replacements.extend(merges::fill_merged_cells(&sheet, &mut workbook, &name, context)?);
    sheet::replace_cells(sheet.grid, &replacements)
}
