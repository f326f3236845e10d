//! From bytes to a grid of text: archives, workbooks and delimited text.

mod delimited;
mod workbook;

use std::{
    borrow::Cow,
    io::{Cursor, Read},
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use itertools::Itertools;
use zip::ZipArchive;

use super::{
    ReadContext,
    grid::{Grid, create_size_error},
};
use crate::{MAX_BYTES, ReadError, text::quote_text};

/// A workbook's XML is several times the size of its table.
const MAX_WORKBOOK_BYTES: u64 = 4 * MAX_BYTES as u64;

const SUPPORTED_FORMATS_HINT: &str =
    "Holdout reads CSV, TSV and text files, and Excel and OpenDocument workbooks.";

const UNSUPPORTED_SIGNATURES: [(&[u8], &str); 14] = [
    (b"%PDF", "a PDF"),
    (b"\x89PNG", "an image"),
    (b"\xff\xd8\xff", "an image"),
    (b"GIF87a", "an image"),
    (b"GIF89a", "an image"),
    (b"II*\0", "an image"),
    (b"PAR1\x15", "a Parquet file"),
    (b"SQLite format", "a database"),
    (b"<stata_dta>", "a Stata file"),
    (b"$FL2", "an SPSS file"),
    (b"{\\rtf", "a formatted document"),
    (b"7z\xbc\xaf", "a 7z archive"),
    (b"Rar!\x1a", "a RAR archive"),
    (b"\xfd7zXZ", "an xz archive"),
];

/// Rejects a file by its size, before any of it is read.
pub fn check_file_size(bytes: u64) -> Result<(), ReadError> {
    if bytes > MAX_BYTES as u64 { Err(create_size_error()) } else { Ok(()) }
}

/// Passes the file's cells to `callback`. They borrow from the decompressed text, which is dropped afterwards.
pub(super) fn with_cells<T>(
    bytes: &[u8],
    context: &mut ReadContext,
    callback: impl FnOnce(Grid, &mut ReadContext) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    check_file_size(bytes.len() as u64)?;
    let mut bytes = Cow::Borrowed(bytes);
    // Deep enough for a gzipped table inside a zip.
    for _ in 0..3 {
        bytes = Cow::Owned(match &*bytes {
            [0x1f, 0x8b, .., a, b, c, d] => {
                decompress(MultiGzDecoder::new(&*bytes), u32::from_le_bytes([*a, *b, *c, *d]).into())?
            }
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => match extract_table_file(&bytes, context)? {
                Some(member) => member,
                None => return callback(workbook::load_workbook(&bytes, context)?, context),
            },
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return callback(workbook::load_workbook(&bytes, context)?, context);
            }
            _ => break,
        });
    }
    if let Some((_, kind)) = UNSUPPORTED_SIGNATURES.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(create_format_error(kind));
    }
    context.report_progress(0.2);
    let text = decode_text(&bytes, context)?;
    reject_non_tabular_text(&text)?;
    callback(delimited::load_delimited(&text, context)?, context)
}

/// Turns an error about one sheet of a workbook into a question that lists all its sheets.
pub(super) fn add_sheet_choices(error: ReadError, context: &ReadContext) -> ReadError {
    match &context.parsed.inferred_options.sheet {
        Some(sheet) if context.parsed.sheets.len() > 1 && error.option.is_none() => {
            let message = format!("{} Choose a sheet other than {}.", error.message, quote_text(sheet));
            ReadError::with_choices(message, "sheet", &context.parsed.sheets)
        }
        _ => error,
    }
}

fn create_format_error(kind: &str) -> ReadError {
    ReadError::new(format!("This is {kind}, not a table. {SUPPORTED_FORMATS_HINT}"))
}

fn create_corruption_error(error: impl ToString) -> ReadError {
    ReadError::new(format!(
        "The file cannot be opened, because it is damaged, incomplete or password-protected ({}).",
        error.to_string()
    ))
}

fn decompress(mut decoder: impl Read, stated_size: u64) -> Result<Vec<u8>, ReadError> {
    let limit = MAX_BYTES as u64;
    // A damaged file may state any size, so it is only a hint.
    let mut bytes = Vec::with_capacity(if stated_size > limit { 0 } else { stated_size as usize + 64 });
    // Read in chunks, because a browser switches to optimised WebAssembly only between function calls.
    while decoder.by_ref().take(1 << 17).read_to_end(&mut bytes).map_err(create_corruption_error)? > 0 {
        check_file_size(bytes.len() as u64)?;
    }
    Ok(bytes)
}

/// The table in a zip, or `None` where the zip is itself a workbook.
fn extract_table_file(bytes: &[u8], context: &mut ReadContext) -> Result<Option<Vec<u8>>, ReadError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(create_corruption_error)?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(create_corruption_error)?;
        members.push((member.name().map_err(create_corruption_error)?.into_owned(), member.size(), index));
    }
    if members.iter().any(|(name, ..)| name.starts_with("xl/") || name == "content.xml") {
        let unpacked = members.iter().fold(0, |sum: u64, &(_, size, _)| sum.saturating_add(size));
        if unpacked > MAX_WORKBOOK_BYTES {
            return Err(ReadError::new(format!(
                "The uncompressed workbook is larger than {} GB, which is the most that Holdout can read. Save the sheet as CSV.",
                MAX_WORKBOOK_BYTES / 1_000_000_000
            )));
        }
        return Ok(None);
    }
    members.retain(|(name, ..)| {
        let name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
        let endings = [".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".gz", ".xlsx", ".xls", ".ods"];
        !name.starts_with('.') && endings.iter().any(|ending| name.ends_with(ending))
    });
    context.parsed.files = members.iter().map(|(name, ..)| name.clone()).collect_vec();
    let (name, size, index) = match &context.options.file {
        Some(requested) => members.iter().find(|(name, ..)| name == requested).ok_or_else(|| {
            ReadError::with_choices(
                format!("The zip archive has no table named {}.", quote_text(requested)),
                "file",
                &context.parsed.files,
            )
        })?,
        None => {
            let is_data =
                |name: &str| !["metadata", "readme"].iter().any(|word| name.to_lowercase().contains(word));
            let largest = members.iter().rev().max_by_key(|(name, size, _)| (is_data(name), *size));
            largest.ok_or_else(|| {
                ReadError::new(format!("The zip archive contains no table. {SUPPORTED_FORMATS_HINT}"))
            })?
        }
    };
    check_file_size(*size)?;
    context.add_summary_part(format!("{} in the zip", quote_text(name)));
    context.parsed.inferred_options.file = Some(name.clone());
    decompress(archive.by_index(*index).map_err(create_corruption_error)?, *size).map(Some)
}

fn decode_text<'a>(bytes: &'a [u8], context: &mut ReadContext) -> Result<Cow<'a, str>, ReadError> {
    let encoding = match &context.options.encoding {
        Some(label) => Encoding::for_label(label.as_bytes()).ok_or_else(|| {
            let choices = ["utf-8", "utf-16le", "windows-1252", "windows-1250", "windows-1251"];
            ReadError::with_choices(
                format!("{} is not a known character encoding.", quote_text(label)),
                "encoding",
                &choices,
            )
        })?,
        None => {
            // The detector is slow, and scores a long column of pound signs as Shift JIS, so it gets a sample.
            let start = Encoding::ascii_valid_up_to(bytes);
            let sample = &bytes[start..bytes.len().min(start + (1 << 16))];
            let end =
                start + sample.iter().positions(|byte| !byte.is_ascii()).nth(100).unwrap_or(sample.len());
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[start.saturating_sub(100)..end], end == bytes.len());
            // A Western European domain keeps windows-1252's £ from being read as windows-1250's Ł.
            detector.guess(Some(b"uk"), Utf8Detection::Allow)
        }
    };
    let (text, encoding, _) = encoding.decode(bytes);
    context.parsed.inferred_options.encoding = Some(encoding.name().to_lowercase());
    Ok(text)
}

fn reject_non_tabular_text(text: &str) -> Result<(), ReadError> {
    let start: String = text.trim_start().chars().take(2000).collect();
    let compact = start.split_whitespace().join("").to_lowercase();
    let starts_with_any = |openings: &[&str]| openings.iter().any(|opening| compact.starts_with(opening));
    let controls = start.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
    if text.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '|' | '"')) {
        Err(ReadError::new("The file is empty."))
    } else if controls > 2 && controls * 16 > start.chars().count() {
        Err(create_format_error("a binary file"))
    } else if starts_with_any(&["<!doctype", "<html", "<head", "<table", "<!--"]) {
        Err(create_format_error("a web page"))
    } else if starts_with_any(&["<?xml", "<svg"]) {
        Err(create_format_error("an XML document"))
    } else if starts_with_any(&["{\"", "[{", "[["]) {
        Err(create_format_error("a JSON document"))
    } else {
        Ok(())
    }
}
