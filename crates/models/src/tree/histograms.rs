//! Finds a boosted tree's splits in histograms. Only the smaller child is counted; the other is obtained by
//! subtraction.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::grow::{BinSplit, BinTest, SplitSearch};
use super::layout::{Layout, Panel};
use super::levels::{CategoricalSplitFinder, CategoricalSplitParams};
use super::loss::Gradients;
use super::scan::{LANES, Lanes, NodeStats, Scan, Sums, unpack_sum, unpack_weight};
use super::{BoostingParams, Tree};

/// LightGBM's `min_sum_hessian_in_leaf`.
const MIN_HESSIAN_SUM: f64 = 1e-3;

pub struct HistogramSearch<'a> {
    pub layout: &'a Layout,
    pub settings: &'a BoostingParams,
    pub gradients: Gradients,
    pub generator: Xoshiro256PlusPlus,
    /// The minimum rows for a level, and for a group of levels.
    pub level_rows: [usize; 2],
    /// The non-constant features.
    pub features: Vec<usize>,
    pub scratch: Scratch,
}

#[derive(Default)]
pub struct Scratch {
    histograms: Vec<Vec<Sums>>,
    free: Vec<usize>,
    scan: Scan,
    levels: CategoricalSplitFinder,
}

/// The search for one node's split.
struct SplitFinder {
    node_stats: NodeStats,
    categorical_params: CategoricalSplitParams,
    /// In ascending order. Empty if every feature may be split.
    sampled_features: Vec<usize>,
    best: f32,
    found: Option<(usize, BinTest)>,
}

impl SplitSearch for HistogramSearch<'_> {
    /// The leaf's histogram and its total.
    type LeafState = (usize, Sums);

    fn add_root(&mut self, rows: &[u32], tree: &mut Tree) -> Option<(BinSplit, Self::LeafState)> {
        self.scratch.free = (0..self.scratch.histograms.len()).rev().collect();
        let total = self.sum_gradients(rows);
        let mut finder = self.visit_node(rows.len(), total, true, tree)?;
        let histogram_index = self.acquire_histogram();
        let Scratch { histograms, scan, levels, .. } = &mut self.scratch;
        for panel in &self.layout.panels {
            panel.fill_histogram(&mut histograms[histogram_index], rows, &self.gradients.row_sums, total);
            finder.scan_panel(panel, &histograms[histogram_index], scan, levels);
        }
        self.finish_search(Some(finder), histogram_index)
    }

    fn add_children(
        &mut self,
        (parent, total): Self::LeafState,
        rows: [&[u32]; 2],
        may_split: bool,
        tree: &mut Tree,
    ) -> [Option<(BinSplit, Self::LeafState)>; 2] {
        let small = usize::from(rows[1].len() < rows[0].len());
        let (small_total, counted) = (self.sum_gradients(rows[small]), self.acquire_histogram());
        let side_state =
            |side| if side == small { (counted, small_total) } else { (parent, total - small_total) };
        let mut finders =
            [0, 1].map(|side| self.visit_node(rows[side].len(), side_state(side).1, may_split, tree));
        let Scratch { histograms, scan, levels, .. } = &mut self.scratch;
        let Ok([part, rest]) = histograms.get_disjoint_mut([counted, parent]) else {
            unreachable!("a histogram has one owner")
        };
        let [first, second] = &mut finders;
        let (small_finder, large_finder) = if small == 0 { (first, second) } else { (second, first) };
        for panel in &self.layout.panels {
            if let Some(finder) = small_finder.as_mut() {
                panel.fill_histogram(part, rows[small], &self.gradients.row_sums, small_total);
                finder.scan_panel(panel, part, scan, levels);
            }
            let Some(finder) = large_finder.as_mut() else { continue };
            if small_finder.is_some() {
                let cells = rest[panel.cells.clone()].iter_mut().zip(&part[panel.cells.clone()]);
                cells.for_each(|(rest, part)| *rest -= part);
            } else {
                panel.accumulate_rows::<{ -1 }>(
                    rest,
                    rows[small],
                    &self.gradients.row_sums,
                    total - small_total,
                );
            }
            finder.scan_panel(panel, rest, scan, levels);
        }
        [0, 1].map(|side| self.finish_search(finders[side].take(), side_state(side).0))
    }
}

impl HistogramSearch<'_> {
    fn sum_gradients(&self, rows: &[u32]) -> Sums {
        let row_sums = &self.gradients.row_sums[..];
        if rows.len() == row_sums.len() {
            return row_sums.iter().sum();
        }
        let ((chunks, rest), get_sums) = (rows.as_chunks::<4>(), |row: &u32| row_sums[*row as usize]);
        chunks
            .iter()
            .map(|chunk| chunk.iter().map(get_sums).sum::<Sums>())
            .chain(rest.iter().map(get_sums))
            .sum()
    }

    fn acquire_histogram(&mut self) -> usize {
        self.scratch.free.pop().unwrap_or_else(|| {
            self.scratch.histograms.push(vec![0; self.layout.cell_count()]);
            self.scratch.histograms.len() - 1
        })
    }

    /// Adds a node to `tree`, and returns its split finder if it may be split.
    fn visit_node(
        &mut self,
        rows: usize,
        sums: Sums,
        may_split: bool,
        tree: &mut Tree,
    ) -> Option<SplitFinder> {
        let Gradients { unit, weight_unit, max_step: largest_step, .. } = self.gradients;
        let step = (unpack_sum(sums) * unit / (unpack_weight(sums) * weight_unit))
            .clamp(-largest_step, largest_step);
        tree.push_leaf(rows as u32, [self.settings.learn_rate * step]);
        // As in LightGBM, a side's row count is estimated from its fraction of the weight. For regression that is
        // exact.
        let to_weight = |count: usize| (count as f64 - 0.5) * unpack_weight(sums) / rows as f64;
        let min_side_weight = to_weight(self.settings.min_leaf).max(MIN_HESSIAN_SUM / weight_unit);
        if !may_split || rows < 2 * self.settings.min_leaf || 2.0 * min_side_weight >= unpack_weight(sums) {
            return None;
        }
        let mtry = self.settings.mtry.filter(|&mtry| mtry < self.features.len()).unwrap_or(0);
        let mut sampled_features = self.features.partial_shuffle(&mut self.generator, mtry).0.to_vec();
        sampled_features.sort_unstable();
        let [level, group] = self.level_rows;
        let categorical_params = CategoricalSplitParams {
            prior: level as f64 / weight_unit,
            min_level_weight: to_weight(level),
            min_group_weight: to_weight(group),
        };
        Some(SplitFinder {
            node_stats: NodeStats { sums, min_side_weight },
            categorical_params,
            sampled_features,
            best: 0.0,
            found: None,
        })
    }

    fn finish_search(
        &mut self,
        finder: Option<SplitFinder>,
        histogram: usize,
    ) -> Option<(BinSplit, (usize, Sums))> {
        let Gradients { unit, weight_unit, .. } = self.gradients;
        let found = finder.and_then(|SplitFinder { node_stats, best, found, .. }| {
            let gain = f64::from(best) * unpack_weight(node_stats.sums) * unit * unit / weight_unit;
            let (feature, test) = found.filter(|_| gain > self.settings.min_gain)?;
            Some((BinSplit { feature, gain, test }, (histogram, node_stats.sums)))
        });
        self.scratch.free.extend(found.is_none().then_some(histogram));
        found
    }
}

impl SplitFinder {
    #[inline(never)]
    fn scan_panel(
        &mut self,
        panel: &Panel,
        histogram: &[Sums],
        scan: &mut Scan,
        levels: &mut CategoricalSplitFinder,
    ) {
        let is_sampled = |feature: &usize| {
            self.sampled_features.is_empty() || self.sampled_features.binary_search(feature).is_ok()
        };
        for strip in panel.strips.iter().filter(|strip| strip.features.iter().any(is_sampled)) {
            let cells = &histogram[panel.cells.start..][strip.cells.clone()];
            if strip.is_category {
                if let Some(left) = levels.find_split_in_histogram(
                    cells,
                    self.node_stats,
                    self.categorical_params,
                    &mut self.best,
                ) {
                    self.found = Some((strip.features[0], BinTest::Among(left)));
                }
                continue;
            }
            let bins = cells.as_chunks::<LANES>().0;
            let lefts = || Lanes::iter_cumulative(bins.iter().copied());
            scan.score_candidates::<false, _>(
                bins.len() - 1,
                lefts,
                Lanes::from_sums(bins[0]),
                self.node_stats,
            );
            if let Some(location) = scan
                .find_better_split(&mut self.best, |lane| strip.features.get(lane).is_some_and(is_sampled))
            {
                let (code, is_used) = (location.candidate, |bin: &[Sums; LANES]| bin[location.lane] != 0);
                let below = bins[..=code].iter().rposition(is_used).unwrap_or(0);
                let above = bins[code + 1..].iter().position(is_used).map_or(0, |offset| code + 1 + offset);
                let nearest = Some([below, above]);
                let test =
                    BinTest::AtMost { code: code as u16, missing_left: location.missing_left, nearest };
                self.found = Some((strip.features[location.lane], test));
            }
        }
    }
}
