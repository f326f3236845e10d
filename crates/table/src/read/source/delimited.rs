//! Splits text into cells, and detects the separator.

use csv_core::{ReadFieldResult, ReaderBuilder};
use itertools::Itertools;

use crate::{
    ReadError, Separator,
    read::{
        ReadContext,
        cell::CellKind,
        grid::{Grid, check_size},
    },
};

/// In order of preference: a comma is the likeliest to stand inside a cell.
const SEPARATORS: [(Separator, u8, &str); 4] = [
    (Separator::Tab, b'\t', "tab"),
    (Separator::Semicolon, b';', "semicolon"),
    (Separator::Bar, b'|', "bar"),
    (Separator::Comma, b',', "comma"),
];

fn lookup_separator(separator: Separator) -> Option<(u8, &'static str)> {
    SEPARATORS.iter().find(|entry| entry.0 == separator).map(|&(_, byte, name)| (byte, name))
}

pub(super) fn load_delimited<'a>(text: &'a str, context: &mut ReadContext) -> Result<Grid<'a>, ReadError> {
    let separator = context.options.separator.unwrap_or_else(|| detect_separator(text));
    context.parsed.inferred_options.separator = Some(separator);
    context.add_summary_part(match (separator, lookup_separator(separator)) {
        (_, Some((_, name))) => format!("{name}-separated text"),
        (Separator::Space, _) => "space-separated text".to_owned(),
        _ => "plain text".to_owned(),
    });
    let mut splitter = Splitter::new(text, separator);
    splitter.split_rows(1024)?;
    splitter.grid.reserve(1.2 * splitter.rest.len() as f64 / (text.len() - splitter.rest.len()) as f64);
    while !splitter.rest.is_empty() {
        splitter.split_rows(256)?;
        context.report_progress(0.5 - 0.3 * splitter.rest.len() as f64 / text.len() as f64);
    }
    Ok(splitter.grid)
}

struct Splitter<'a> {
    size: usize,
    rest: &'a str,
    line: usize,
    separator: Separator,
    grid: Grid<'a>,
    reader: csv_core::Reader,
    field: Vec<u8>,
}

impl<'a> Splitter<'a> {
    fn new(text: &'a str, separator: Separator) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(lookup_separator(separator).map_or(b'\x1f', |entry| entry.0))
            .build();
        let grid = Grid::from_text(text);
        Self { size: text.len(), rest: text, line: 1, separator, grid, reader, field: vec![0; 1024] }
    }

    #[inline(never)]
    fn split_rows(&mut self, row_count: usize) -> Result<(), ReadError> {
        let delimiter = lookup_separator(self.separator).map_or(b'\n', |entry| entry.0);
        for _ in 0..row_count {
            if self.rest.is_empty() {
                break;
            }
            let (start, line) = (self.size - self.rest.len(), self.line);
            let end = if self.separator == Separator::Space {
                self.split_words()
            } else if let Some(end) = self.grid.push_line(start, delimiter)? {
                end - start
            } else {
                self.split_quoted()?
            };
            let ending = match self.rest.as_bytes()[end..] {
                [b'\r', b'\r', b'\n', ..] => 3,
                [b'\r', b'\n', ..] => 2,
                [b'\n' | b'\r', ..] => 1,
                _ => 0,
            };
            self.rest = &self.rest[end + ending..];
            self.line += 1;
            self.grid.end_row(line)?;
        }
        Ok(())
    }

    /// Adds the space-separated cells of a row, and returns the offset of its line end.
    #[inline(never)]
    fn split_words(&mut self) -> usize {
        let end = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes()).unwrap_or(self.rest.len());
        split_on_spaces(&self.rest[..end])
            .take(crate::MAX_COLUMNS + 1)
            .for_each(|word| self.grid.push_cell(word));
        end
    }

    /// Adds the cells of a row that has quotes, and returns the offset of its line end.
    #[inline(never)]
    fn split_quoted(&mut self) -> Result<usize, ReadError> {
        let bytes = self.rest.as_bytes();
        let (mut offset, mut cell_count) = (0, 0);
        self.reader.reset();
        loop {
            // A quote counts only at the very start of a field.
            offset += bytes[offset..].iter().take_while(|&&byte| byte == b' ').count();
            let (start, mut length) = (offset, 0);
            let (is_last, is_exhausted) = loop {
                let (result, read, written) =
                    self.reader.read_field(&bytes[offset..], &mut self.field[length..]);
                (offset, length) = (offset + read, length + written);
                match result {
                    ReadFieldResult::OutputFull => self.field.resize(2 * self.field.len(), 0),
                    ReadFieldResult::Field { record_end } => break (record_end, false),
                    ReadFieldResult::InputEmpty | ReadFieldResult::End => break (true, true),
                }
            };
            let has_line_break = memchr::memchr2(b'\n', b'\r', &self.field[..length]).is_some();
            if has_line_break {
                // A valid multi-line field ends with its closing quote.
                let field = self.rest[start..offset - usize::from(!is_exhausted)].trim_end();
                if !field.ends_with('"') || field.matches('"').count() % 2 == 1 {
                    let line = self.line;
                    return Err(ReadError::new(format!("A quote (\") on line {line} is never closed.")));
                }
                self.line += field.matches(['\n', '\r']).count() - field.matches("\r\n").count();
            }
            self.grid.push_cell(&String::from_utf8_lossy(&self.field[..length]));
            cell_count += 1;
            check_size(0, cell_count, 0)?;
            if is_last {
                return Ok(offset - usize::from(!is_exhausted));
            }
        }
    }
}

/// Splits `line` at whitespace that is outside quotes.
fn split_on_spaces(line: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let ends_word = move |c: char| {
        quoted ^= c == '"';
        !quoted && c.is_ascii_whitespace()
    };
    line.split(ends_word).filter(|word| !word.is_empty()).map(|word| word.trim_matches('"'))
}

/// The first rows, split with one candidate separator.
struct SplitSample<'a> {
    grid: Grid<'a>,
    /// The mean of two fractions of the rows: those with several cells, and those with the most common such width.
    consistency: f64,
}

impl<'a> SplitSample<'a> {
    fn new(sample: &'a str, separator: Separator) -> Self {
        let mut splitter = Splitter::new(sample, separator);
        // Rows before an error still count; the full read reports the error.
        let too_wide = splitter.split_rows(400).is_err_and(|error| error.message.contains("columns"));
        let grid = splitter.grid;
        let rows = (0..grid.len()).map(|row| grid.get_row(row)).filter(|row| !row.is_blank());
        let widths = rows.map(|row| row.len()).collect_vec();
        let split = widths.iter().filter(|&&width| width > 1);
        let modal_width_count = split.clone().counts().into_values().max().unwrap_or(0);
        let consistency = (split.count() + modal_width_count) as f64 / (2 * widths.len().max(1)) as f64;
        Self { consistency: if too_wide { 2.0 } else { consistency }, grid }
    }

    /// Returns the fraction of cells that are numbers or dates. It is far slower to compute than `consistency`.
    fn compute_value_fraction(&self) -> f64 {
        let cells = (0..self.grid.len()).flat_map(|row| self.grid.get_row(row).iter_non_empty().take(20));
        let values = cells.clone().filter(|cell| CellKind::classify(cell) != CellKind::Text).count();
        values as f64 / cells.count().max(1) as f64
    }
}

fn detect_separator(text: &str) -> Separator {
    let stated = text
        .strip_prefix("sep=")
        .and_then(|rest| SEPARATORS.iter().find(|entry| rest.as_bytes().first() == Some(&entry.1)));
    if let Some(&(separator, ..)) = stated {
        return separator;
    }
    let sample = &text[..text.floor_char_boundary(1 << 20)];
    let unsplit_value_fraction = || SplitSample::new(sample, Separator::None).compute_value_fraction();
    let present = SEPARATORS.iter().filter(|entry| memchr::memchr(entry.1, sample.as_bytes()).is_some());
    let trials = present
        .map(|entry| (entry.0, SplitSample::new(sample, entry.0)))
        .filter(|(_, trial)| trial.consistency >= 0.25);
    let best = trials.rev().max_by(|(_, one), (_, other)| {
        (one.consistency + one.compute_value_fraction())
            .total_cmp(&(other.consistency + other.compute_value_fraction()))
    });
    // A single column of cells such as 1,5 or "Jan 5, 2024": the unsplit lines are values, under a name with no
    // comma.
    let is_one_column = |trial: &SplitSample| {
        let lines = sample.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let name = || lines.take_while(|line| !CellKind::classify(line).is_value()).last();
        unsplit_value_fraction() >= 0.6 && name().map_or(trial.consistency < 1.0, |name| !name.contains(','))
    };
    match best {
        Some((Separator::Comma, trial)) if is_one_column(&trial) => Separator::None,
        Some((separator, _)) => separator,
        None => {
            let spaced = SplitSample::new(sample, Separator::Space);
            if unsplit_value_fraction() < 0.5
                && spaced.consistency >= 0.6
                && spaced.compute_value_fraction() * spaced.consistency >= 0.3
            {
                Separator::Space
            } else {
                Separator::None
            }
        }
    }
}
