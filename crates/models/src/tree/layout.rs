//! The position of each bin in a histogram, and the cells that each row adds to.
//!
//! Four numeric features are interleaved bin by bin, to be scored together. A histogram is divided into panels that
//! stay in the CPU cache while they are filled, subtracted and scored. A row lists its cells in each panel, except
//! for a feature's most frequent bin, which is obtained by subtraction.

use std::ops::Range;

use itertools::Itertools;

use super::codes::BinnedFeature;
use super::scan::{LANES, Sums};

/// The maximum cells in a panel. Indexing a slice of this size modulo its length needs no bounds check.
const MAX_PANEL_CELLS: usize = 1 << 14;
/// With few rows a panel fills so quickly that it is faster to keep it in the L1 cache.
const SMALL_PANEL_CELLS: usize = 1 << 11;
const SMALL_TABLE_ROWS: usize = 2000;
/// More entries than this do not fit in the CPU cache.
const MAX_CACHED_ENTRIES: usize = 1 << 16;
/// A row's cells are stored in batches of four. The first cells of a panel are not bins; they pad the last batch.
const BATCH_SIZE: usize = 4;

/// Up to four numeric features, or one category.
pub struct Strip {
    pub features: Vec<usize>,
    pub is_category: bool,
    /// Within its panel.
    pub cells: Range<usize>,
}

/// A feature's cells, and its most frequent cell, which no row lists.
struct ImplicitBin {
    cells: Range<usize>,
    stride: usize,
    most_frequent: usize,
}

#[derive(Default)]
pub struct Panel {
    /// Within a histogram.
    pub cells: Range<usize>,
    pub strips: Vec<Strip>,
    implicit_bins: Vec<ImplicitBin>,
    /// Where each row's entries start.
    starts: Vec<u32>,
    entries: Vec<[u16; BATCH_SIZE]>,
}

pub struct Layout {
    pub panels: Vec<Panel>,
}

impl Layout {
    pub fn new(codes: &[BinnedFeature], rows: usize) -> Self {
        let (categories, mut numbers): (Vec<_>, Vec<_>) = codes
            .iter()
            .positions(BinnedFeature::has_variation)
            .partition(|&feature| codes[feature].is_category());
        numbers.sort_by_key(|&feature| codes[feature].code_count);
        let capacity = if rows < SMALL_TABLE_ROWS { SMALL_PANEL_CELLS } else { MAX_PANEL_CELLS };
        let mut panels: Vec<Panel> = Vec::new();
        for features in numbers.chunks(LANES).chain(categories.chunks(1)) {
            let widest = &codes[features[features.len() - 1]];
            let size = widest.code_count * if widest.is_category() { 1 } else { LANES };
            let end = panels.last().map_or(0, |panel| panel.cells.end);
            let open = panels.pop_if(|panel| panel.cells.len() + size <= capacity);
            let mut panel = open.unwrap_or(Panel { cells: end..end + BATCH_SIZE, ..Panel::default() });
            let cells = panel.cells.len()..panel.cells.len() + size;
            panel.strips.push(Strip {
                features: features.to_vec(),
                is_category: widest.is_category(),
                cells,
            });
            panel.cells.end += size;
            panels.push(panel);
        }
        panels.iter_mut().for_each(|panel| panel.build_row_entries(codes, rows));
        Self { panels }
    }

    /// Sorts `rows` by their number of entries, so that the branch predictor can predict each row's loop length.
    pub fn sort_rows(&self, rows: &mut [u32]) {
        if let [Panel { starts, entries, .. }] = &self.panels[..]
            && entries.len() <= MAX_CACHED_ENTRIES
        {
            rows.sort_by_key(|&row| starts[row as usize + 1] - starts[row as usize]);
        }
    }

    /// Returns the number of cells in a histogram, padded so that the last panel has `MAX_PANEL_CELLS`.
    pub fn cell_count(&self) -> usize {
        self.panels.last().map_or(0, |panel| panel.cells.start + MAX_PANEL_CELLS)
    }
}

impl Panel {
    fn build_row_entries(&mut self, codes: &[BinnedFeature], rows: usize) {
        let (mut listed, mut entries) = (Vec::new(), 0);
        for strip in &self.strips {
            let stride = if strip.is_category { 1 } else { LANES };
            for (first, binned) in
                (strip.cells.start..).zip(strip.features.iter().map(|&feature| &codes[feature]))
            {
                let mut code_counts = vec![0; binned.code_count];
                binned.row_codes.iter().for_each(|&code| code_counts[usize::from(code)] += 1);
                let most_frequent_code =
                    code_counts.iter().position_max().filter(|&code| 5 * code_counts[code] > rows);
                let cell = most_frequent_code.map(|code| first + stride * code);
                let cells = first..first + stride * (binned.code_count - 1) + 1;
                self.implicit_bins.extend(cell.map(|most_frequent| ImplicitBin {
                    cells,
                    stride,
                    most_frequent,
                }));
                entries += rows - most_frequent_code.map_or(0, |code| code_counts[code]);
                listed.push((&binned.row_codes[..], first as u16, stride as u16, cell.unwrap_or(0) as u16));
            }
        }
        self.entries.reserve(entries / BATCH_SIZE + rows);
        self.starts.push(0);
        let mut row_cells = vec![0; listed.len() + BATCH_SIZE];
        for row in 0..rows {
            let mut count = 0;
            for &(codes, first, stride, implied) in &listed {
                row_cells[count] = first + stride * codes[row];
                count += usize::from(row_cells[count] != implied);
            }
            row_cells[count..][..BATCH_SIZE].copy_from_slice(&[0, 1, 2, 3]);
            self.entries.extend_from_slice(&row_cells.as_chunks().0[..count.div_ceil(BATCH_SIZE)]);
            self.starts.push(self.entries.len() as u32);
        }
    }

    /// Sets this panel of `histogram` to the histogram of `rows`, whose sums add up to `total`.
    pub fn fill_histogram(&self, histogram: &mut [Sums], rows: &[u32], row_sums: &[Sums], total: Sums) {
        histogram[self.cells.clone()].fill(0);
        self.accumulate_rows::<1>(histogram, rows, row_sums, total);
    }

    /// Adds `rows` to this panel of `histogram` (`SIGN` 1) or subtracts them (`SIGN` -1), after which its sums add
    /// up to `total`.
    #[inline(never)]
    pub fn accumulate_rows<const SIGN: Sums>(
        &self,
        histogram: &mut [Sums],
        rows: &[u32],
        row_sums: &[Sums],
        total: Sums,
    ) {
        let Some(window) = histogram[self.cells.start..].first_chunk_mut::<MAX_PANEL_CELLS>() else {
            unreachable!("a histogram has the layout's size")
        };
        let needs_prefetch = self.entries.len() > MAX_CACHED_ENTRIES && rows.len() < self.starts.len() / 2;
        for rows in rows.chunks(32) {
            if needs_prefetch {
                self.prefetch_rows(rows, row_sums);
            }
            for row in rows.iter().map(|&row| row as usize) {
                let sums = SIGN * row_sums[row];
                for cells in &self.entries[self.starts[row] as usize..self.starts[row + 1] as usize] {
                    cells.iter().for_each(|&cell| window[usize::from(cell) % MAX_PANEL_CELLS] += sums);
                }
            }
        }
        for ImplicitBin { cells, stride, most_frequent } in &self.implicit_bins {
            window[*most_frequent] += total - window[cells.clone()].iter().step_by(*stride).sum::<Sums>();
        }
    }

    /// Touches each row's entries so that their cache misses overlap. Wasm has no prefetch instruction.
    fn prefetch_rows(&self, rows: &[u32], row_sums: &[Sums]) {
        let mut checksum = 0;
        for row in rows.iter().map(|&row| row as usize) {
            let row_entries = &self.entries[self.starts[row] as usize..self.starts[row + 1] as usize];
            let parts = [0, row_entries.len() / 2, row_entries.len().wrapping_sub(1)]
                .map(|index| row_entries.get(index).map_or(0, |batch| batch[0]));
            checksum ^= parts[0] ^ parts[1] ^ parts[2] ^ row_sums[row] as u16;
        }
        std::hint::black_box(checksum);
    }
}
