//! A single pass over the cells. Unformatted numbers are parsed directly; any other column is dictionary-encoded,
//! so that the slower rules see each distinct text once.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::Itertools;

use super::{
    ColumnHint,
    sampling::{ScanStrategy, choose_strategy},
};
use crate::{
    Decimal,
    read::{
        ReadContext,
        cell::{
            number::{self, WrittenNumber},
            short::ShortCell,
            time_of_day::{TimeOfDay, split_time_of_day},
            vocabulary::{is_missing, is_missing_word},
        },
        grid::Row,
        layout::Body,
    },
};

pub(super) enum ScannedColumn<'a> {
    Numbers {
        numbers: Vec<f64>,
        has_decimal_point: bool,
    },
    Dictionary(TextDictionary<'a>),
    /// The date part of each cell, and each row's time of day.
    Timestamps(TextDictionary<'a>, Vec<TimeOfDay>),
    /// Not scanned: see `read_identifiers`.
    Identifiers,
}

#[derive(Default)]
pub(super) struct TextDictionary<'a> {
    /// The distinct texts, as they first appear.
    pub texts: IndexSet<&'a str, RandomState>,
    /// For each text: how many cells have it, and whether it marks a missing number or date.
    pub counts: Vec<usize>,
    pub missing: Vec<bool>,
    /// Each row's index in `texts`.
    pub codes: Vec<u32>,
}

/// A direct-mapped cache from a short cell and its column to its code. It is faster than a lookup in `texts`.
struct CodeCache(Box<[Option<(ShortCell, u32, u32)>; 1 << Self::BITS]>);

impl CodeCache {
    const BITS: u32 = 12;

    fn new() -> Self {
        Self(Box::new([None; _]))
    }

    #[inline]
    fn get_or_insert(&mut self, cell: ShortCell, column: u32, look_up: impl FnOnce() -> u32) -> u32 {
        match &mut self.0[(cell.compute_hash(column) >> (64 - Self::BITS)) as usize] {
            Some((known, cached_column, code)) if *known == cell && *cached_column == column => *code,
            slot => slot.insert((cell, column, look_up())).2,
        }
    }
}

impl<'a> TextDictionary<'a> {
    /// Scans one column in a pass of its own.
    pub fn scan_column(body: &'a Body<'a>, column: usize, missing_marks: &[String]) -> Self {
        let (mut dictionary, cache) = (Self::default(), &mut CodeCache::new());
        get_blocks(body).for_each(|block| dictionary.extend(&block, column, cache));
        dictionary.mark_missing(missing_marks);
        dictionary
    }

    /// Adds the date part of each cell, and pushes its time of day to `clocks`.
    #[inline(never)]
    fn extend_timestamps(&mut self, rows: &[Row<'a>], column: usize, clocks: &mut Vec<TimeOfDay>) {
        let mut previous = None;
        for row in rows {
            let cell = row.get_cell(column);
            let (date, clock) = split_time_of_day(cell).unwrap_or((cell, TimeOfDay::default()));
            let code = match previous {
                Some((previous_date, code)) if previous_date == date => code,
                _ => previous.insert((date, self.intern_text(date))).1,
            };
            self.counts[code as usize] += 1;
            self.codes.push(code);
            clocks.push(clock);
        }
    }

    // Browsers switch to optimised WebAssembly only between function calls, so the hot loops are not inlined.
    #[inline(never)]
    fn extend(&mut self, rows: &[Row<'a>], column: usize, cache: &mut CodeCache) {
        for row in rows {
            let code = match row.get_short_cell(column) {
                Some(cell) => {
                    cache.get_or_insert(cell, column as u32, || self.intern_text(row.get_cell(column)))
                }
                None => self.intern_text(row.get_cell(column)),
            };
            self.counts[code as usize] += 1;
            self.codes.push(code);
        }
    }

    #[inline(never)]
    fn intern_text(&mut self, text: &'a str) -> u32 {
        let code = self.texts.insert_full(text).0;
        self.counts.resize(self.texts.len(), 0);
        code as u32
    }

    fn mark_missing(&mut self, missing_marks: &[String]) {
        self.missing = self
            .texts
            .iter()
            .map(|text| is_missing(text) || missing_marks.iter().any(|mark| mark == text))
            .collect();
    }

    /// Yields the code and text of each entry that is not a missing marker.
    pub fn iter_present(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        self.texts.iter().copied().enumerate().filter(|&(code, _)| !self.missing[code])
    }

    /// Counts the non-missing cells whose code satisfies `predicate`.
    pub fn count_cells(&self, predicate: impl Fn(usize) -> bool) -> usize {
        self.iter_present().filter(|&(code, _)| predicate(code)).map(|(code, _)| self.counts[code]).sum()
    }

    /// Applies `parse` to each text. `None` if it fails on an evenly spaced sample, which skips most text columns.
    pub fn try_parse_all<T>(&self, parse: impl Fn(&'a str) -> Option<T>) -> Option<Vec<Option<T>>> {
        self.any_sampled(|text| parse(text).is_some()).then(|| self.parse_all(parse))
    }

    /// Whether `predicate` holds for any of about 50 evenly spaced texts.
    pub fn any_sampled(&self, predicate: impl Fn(&'a str) -> bool) -> bool {
        self.iter_present().step_by(self.texts.len() / 50 + 1).any(|(_, text)| predicate(text))
    }

    pub fn parse_all<T>(&self, parse: impl Fn(&'a str) -> Option<T>) -> Vec<Option<T>> {
        self.texts
            .iter()
            .zip(&self.missing)
            .map(|(text, &missing)| if missing { None } else { parse(text) })
            .collect()
    }

    /// Whether enough cells satisfy `predicate` to set the column's type: 80%, or a majority if all the others have
    /// one text.
    pub fn is_majority(&self, predicate: impl Fn(usize) -> bool) -> bool {
        let (match_count, mismatch_count) =
            (self.count_cells(&predicate), self.count_cells(|code| !predicate(code)));
        match_count > 0
            && (match_count >= 4 * mismatch_count
                || (match_count > mismatch_count
                    && self.iter_present().filter(|&(code, _)| !predicate(code)).count() == 1))
    }
}

/// Parses unformatted numbers until a cell is something else.
struct NumberScanner {
    numbers: Vec<f64>,
    has_decimal_point: bool,
    has_ambiguous_number: bool,
}

impl NumberScanner {
    #[inline(never)]
    fn extend(&mut self, rows: &[Row], column: usize) -> bool {
        for row in rows {
            let fast_result =
                row.get_short_cell(column).and_then(|cell| cell.parse_number(self.has_decimal_point));
            let Some(number) = fast_result.or_else(|| self.parse_cell(row.get_cell(column))) else {
                return false;
            };
            self.numbers.push(number);
        }
        true
    }

    #[inline(never)]
    fn parse_cell(&mut self, cell: &str) -> Option<f64> {
        if cell.is_empty() || cell == "NA" {
            return Some(f64::NAN);
        }
        let Some(number) = number::parse_unformatted(cell) else {
            return (is_missing(cell) && !is_missing_word(cell)).then_some(f64::NAN);
        };
        if !self.has_decimal_point && cell.bytes().any(|byte| byte == b'.') {
            let is_ambiguous = WrittenNumber::parse(cell).is_some_and(|written| written.is_ambiguous());
            self.has_ambiguous_number |= is_ambiguous;
            self.has_decimal_point = !is_ambiguous;
        }
        Some(number)
    }
}

/// A block of rows stays in the processor's cache while each column takes its cells from it.
fn get_blocks<'a>(body: &'a Body<'a>) -> impl Iterator<Item = Vec<Row<'a>>> {
    body.rows.chunks(256).map(|block| block.iter().map(|&row| body.grid.get_row(row)).collect())
}

/// The state of one column during the pass.
enum Scanner<'a> {
    Numbers(NumberScanner),
    Other(ScannedColumn<'a>),
}

pub(super) fn scan_columns<'a>(
    body: &'a Body<'a>,
    columns: &[usize],
    hints: &[ColumnHint],
    context: &mut ReadContext,
) -> Vec<ScannedColumn<'a>> {
    let (options, row_count) = (context.options, body.rows.len());
    let create_dictionary =
        || TextDictionary { codes: Vec::with_capacity(row_count), ..TextDictionary::default() };
    let start = |(hint, &column): (&ColumnHint, &usize)| {
        let is_special = hint.requested_kind.is_some()
            || !options.missing.is_empty()
            || options.decimal == Some(Decimal::Comma);
        match choose_strategy(body, column, hint, !is_special) {
            ScanStrategy::UnformattedNumbers => Scanner::Numbers(NumberScanner {
                numbers: Vec::new(),
                has_decimal_point: false,
                has_ambiguous_number: false,
            }),
            ScanStrategy::DistinctTexts => Scanner::Other(ScannedColumn::Dictionary(create_dictionary())),
            ScanStrategy::Timestamps => {
                Scanner::Other(ScannedColumn::Timestamps(create_dictionary(), Vec::with_capacity(row_count)))
            }
            ScanStrategy::Identifiers => Scanner::Other(ScannedColumn::Identifiers),
        }
    };
    let mut scanners = hints.iter().zip(columns).map(start).collect_vec();
    let (mut scanned_count, cache) = (0, &mut CodeCache::new());
    for (index, block) in get_blocks(body).enumerate() {
        scanned_count += block.len();
        for (scanner, &column) in scanners.iter_mut().zip(columns) {
            match scanner {
                Scanner::Numbers(number_scanner) => {
                    if number_scanner.extend(&block, column) {
                        number_scanner.numbers.reserve_exact(row_count - scanned_count);
                    } else {
                        let mut dictionary = create_dictionary();
                        get_blocks(body)
                            .take(index + 1)
                            .for_each(|block| dictionary.extend(&block, column, cache));
                        *scanner = Scanner::Other(ScannedColumn::Dictionary(dictionary));
                    }
                }
                Scanner::Other(ScannedColumn::Dictionary(dictionary)) => {
                    dictionary.extend(&block, column, cache)
                }
                Scanner::Other(ScannedColumn::Timestamps(dictionary, clocks)) => {
                    dictionary.extend_timestamps(&block, column, clocks)
                }
                Scanner::Other(_) => {}
            }
        }
        context.report_progress(0.5 + 0.45 * scanned_count as f64 / row_count as f64);
    }
    let finish = |(scanner, &column): (Scanner<'a>, &usize)| match scanner {
        Scanner::Numbers(NumberScanner {
            numbers,
            has_decimal_point: proves_point,
            has_ambiguous_number: has_doubt,
        }) if proves_point || !has_doubt => {
            ScannedColumn::Numbers { numbers, has_decimal_point: proves_point }
        }
        Scanner::Numbers(_) => {
            ScannedColumn::Dictionary(TextDictionary::scan_column(body, column, &options.missing))
        }
        Scanner::Other(mut scanned) => {
            if let ScannedColumn::Dictionary(dictionary) | ScannedColumn::Timestamps(dictionary, _) =
                &mut scanned
            {
                dictionary.mark_missing(&options.missing);
            }
            scanned
        }
    };
    scanners.into_iter().zip(columns).map(finish).collect()
}
