//! A file's cells as text. Most are borrowed from the file's text without copying.

use wide::u8x16;

use super::cell::short::ShortCell;
use crate::{MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, ReadError, text::pluralize};

/// In both `file` and `buffer`, each cell is followed by one delimiter byte.
pub(crate) struct Grid<'a> {
    file: &'a str,
    /// Copies of the cells that cannot be borrowed from `file`, such as those of a line with quotes.
    buffer: String,
    /// For each row, the byte offset of each cell in its text, followed by an end offset.
    starts: Vec<u32>,
    /// The index in `starts` at which each row begins, followed by an end index.
    row_offsets: Vec<u32>,
    is_in_file: Vec<bool>,
    lines: Vec<u32>,
    /// The maximum cell count of any row.
    pub width: usize,
}

/// The cells of one row.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    text: &'a str,
    starts: &'a [u32],
}

impl<'a> Grid<'a> {
    pub fn new() -> Self {
        Self::from_text("")
    }

    pub fn from_text(file: &'a str) -> Self {
        let (is_in_file, lines) = Default::default();
        Self {
            file,
            buffer: String::new(),
            starts: Vec::new(),
            row_offsets: vec![0],
            is_in_file,
            lines,
            width: 0,
        }
    }

    /// Reserves `factor` times the current size in one allocation, because WebAssembly memory never shrinks after a
    /// `Vec` reallocates.
    pub fn reserve(&mut self, factor: f64) {
        let additional = |length: usize, limit: usize| ((length as f64 * factor) as usize).min(limit);
        self.starts.reserve(additional(self.starts.len(), MAX_CELLS));
        let row_count = additional(self.len(), MAX_ROWS);
        self.row_offsets.reserve(row_count);
        self.lines.reserve(row_count);
        self.is_in_file.reserve(row_count);
        self.buffer.reserve(additional(self.buffer.len(), self.file.len()));
    }

    fn get_open_row_offset(&self) -> usize {
        self.row_offsets[self.len()] as usize
    }

    pub fn push_cell(&mut self, cell: &str) {
        if self.starts.len() == self.get_open_row_offset() {
            self.starts.push(self.buffer.len() as u32);
        }
        self.buffer.push_str(cell);
        self.buffer.push('\n');
        self.starts.push(self.buffer.len() as u32);
    }

    /// Adds the cells of the line at byte offset `start`, and returns the offset of its end. Adds nothing and
    /// returns `None` for a line with quotes. `separator` must be ASCII.
    pub fn push_line(&mut self, start: usize, separator: u8) -> Result<Option<usize>, ReadError> {
        let (bytes, before) = (self.file.as_bytes(), self.starts.len());
        self.starts.push(start as u32);
        let mut offset = start;
        let end = loop {
            let [separators, stops] = find_delimiters(&bytes[offset..], separator);
            let mut found = separators & !stops & stops.wrapping_sub(1);
            while found != 0 {
                self.starts.push(offset as u32 + found.trailing_zeros() + 1);
                found &= found - 1;
            }
            if stops != 0 {
                break offset + stops.trailing_zeros() as usize;
            }
            if self.starts.len() - before > MAX_COLUMNS {
                check_size(0, self.starts.len() - before, 0)?;
            }
            offset += CHUNK_SIZE;
        };
        if bytes.get(end) == Some(&b'"') {
            self.starts.truncate(before);
            return Ok(None);
        }
        self.starts.push(end as u32 + 1);
        self.is_in_file.push(true);
        Ok(Some(end))
    }

    pub fn end_row(&mut self, line: usize) -> Result<(), ReadError> {
        let width = (self.starts.len() - self.get_open_row_offset()).saturating_sub(1);
        self.row_offsets.push(self.starts.len() as u32);
        self.lines.push(line as u32);
        self.width = self.width.max(width);
        self.is_in_file.resize(self.len(), false);
        check_size(self.len(), width, self.starts.len().saturating_sub(self.len()))?;
        // Decoding can triple a file's size; a workbook that repeats one long text can do far more.
        if self.buffer.len() > 3 * MAX_BYTES { Err(create_size_error()) } else { Ok(()) }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    #[inline]
    pub fn get_row(&self, row: usize) -> Row<'_> {
        Row {
            text: if self.is_in_file[row] { self.file } else { &self.buffer },
            starts: &self.starts[self.row_offsets[row] as usize..self.row_offsets[row + 1] as usize],
        }
    }

    /// The line of the file on which the row starts.
    pub fn get_line_number(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    pub fn is_after_blank(&self, row: usize) -> bool {
        row > 0 && self.get_row(row - 1).is_blank()
    }
}

/// Bytes scanned per SIMD step. Cells are too short for memchr to be faster.
const CHUNK_SIZE: usize = 64;

/// Returns two bitmasks over the first `CHUNK_SIZE` bytes: the positions of `separator`, and those of quotes, line
/// ends and the end of the text.
#[inline]
fn find_delimiters(bytes: &[u8], separator: u8) -> [u64; 2] {
    let mut padded = [b'\n'; CHUNK_SIZE];
    let chunk = bytes.first_chunk().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    let mut masks = [0; 2];
    for (shift, &part) in (0..).step_by(16).zip(chunk.as_chunks::<16>().0) {
        let matches_byte = |byte| u8x16::from_array(part).simd_eq(u8x16::splat(byte));
        masks[0] |= u64::from(matches_byte(separator).to_bitmask()) << shift;
        masks[1] |=
            u64::from((matches_byte(b'\n') | matches_byte(b'\r') | matches_byte(b'"')).to_bitmask()) << shift;
    }
    masks
}

impl<'a> Row<'a> {
    pub fn len(self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// The cell with its padding, unless it is long, absent or at the very end of the text.
    #[inline]
    pub fn get_short_cell(self, column: usize) -> Option<ShortCell> {
        let &[start, next] = self.starts.get(column..column + 2)? else { return None };
        ShortCell::new(self.text.as_bytes().get(start as usize..)?, (next - start - 1) as usize)
    }

    /// The cell without its padding; empty beyond the end of the row.
    #[inline]
    pub fn get_cell(self, column: usize) -> &'a str {
        let Some(&[start, next]) = self.starts.get(column..column + 2) else { return "" };
        let cell = &self.text[start as usize..next as usize - 1];
        let bytes = cell.as_bytes();
        if bytes.first().is_none_or(u8::is_ascii_graphic) && bytes.last().is_none_or(u8::is_ascii_graphic) {
            cell
        } else {
            trim_cell(cell)
        }
    }

    pub fn cells(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |column| self.get_cell(column))
    }

    pub fn iter_non_empty(self) -> impl Iterator<Item = &'a str> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn is_blank(self) -> bool {
        self.get_cell(0).is_empty() && self.iter_non_empty().next().is_none()
    }
}

fn trim_cell(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}'))
}

pub(crate) fn check_size(row_count: usize, column_count: usize, cell_count: usize) -> Result<(), ReadError> {
    let limit = if column_count > MAX_COLUMNS {
        pluralize(MAX_COLUMNS, "column")
    } else if row_count > MAX_ROWS {
        pluralize(MAX_ROWS, "row")
    } else if cell_count > MAX_CELLS {
        pluralize(MAX_CELLS, "cell")
    } else {
        return Ok(());
    };
    Err(ReadError::new(format!("The table has more than {limit}, which is the most that Holdout can read.")))
}

pub(crate) fn create_size_error() -> ReadError {
    let megabytes = MAX_BYTES / 1_000_000;
    ReadError::new(format!(
        "The file is larger than {megabytes} MB, which is the most that Holdout can read."
    ))
}
