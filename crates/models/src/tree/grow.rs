//! Builds a tree by splitting one leaf at a time.

use std::ops::Range;

use itertools::Itertools;

use super::codes::{BinMapping, BinnedFeature, compute_threshold};
use super::{Rule, Split, Tree};

/// A split, in terms of bin codes.
pub struct BinSplit {
    pub feature: usize,
    pub gain: f64,
    pub test: BinTest,
}

pub enum BinTest {
    /// Missing values go to the larger side, unless the node has missing values in training.
    AtMost {
        code: u16,
        missing_left: Option<bool>,
        /// The node's nearest codes below and above the split, if the search knows them. 0 means none.
        nearest: Option<[usize; 2]>,
    },
    Among(Vec<u32>),
}

/// Finds splits. It adds each node that it is given to the tree, as a leaf.
pub trait SplitSearch {
    /// The state kept for a leaf until it is split.
    type LeafState;

    fn add_root(&mut self, rows: &[u32], tree: &mut Tree) -> Option<(BinSplit, Self::LeafState)>;

    /// Unless `may_split` is true, the children stay leaves.
    fn add_children(
        &mut self,
        parent: Self::LeafState,
        rows: [&[u32]; 2],
        may_split: bool,
        tree: &mut Tree,
    ) -> [Option<(BinSplit, Self::LeafState)>; 2];
}

#[derive(Clone, Copy)]
pub struct TreeLimits {
    pub depth: usize,
    /// If set, the leaf with the highest gain is split first.
    pub leaves: Option<usize>,
}

#[derive(Default)]
pub struct TreeBuilder {
    /// The training rows. Each node's rows end up contiguous.
    pub rows: Vec<u32>,
    spans: Vec<Range<usize>>,
    scratch: Vec<u32>,
    lookup_table: LookupTable,
}

impl TreeBuilder {
    #[inline(never)]
    pub fn build_tree(
        &mut self,
        search: &mut impl SplitSearch,
        codes: &[BinnedFeature],
        limits: TreeLimits,
        mut tree: Tree,
    ) -> Tree {
        self.spans.clear();
        self.spans.push(0..self.rows.len());
        let mut open = Vec::from_iter(search.add_root(&self.rows, &mut tree).map(|found| (0, 0, found)));
        let mut leaves = 1;
        while !open.is_empty() && Some(leaves) != limits.leaves {
            let gains = open.iter().map(|(_, _, (split, _))| split.gain);
            let best = limits.leaves.and_then(|_| gains.position_max_by(f64::total_cmp));
            let (node, depth, (split, state)) = open.swap_remove(best.unwrap_or(open.len() - 1));
            let Range { start, end } = self.spans[node];
            let (count, rule, missing_left) = self.apply_split(start..end, &codes[split.feature], split.test);
            self.spans.extend([start..start + count, start + count..end]);
            leaves += 1;

            let (left, may_split) =
                (tree.nodes.len(), depth + 1 < limits.depth && Some(leaves) != limits.leaves);
            let found = search.add_children(
                state,
                self.rows[start..end].split_at(count).into(),
                may_split,
                &mut tree,
            );
            open.extend((left..).zip(found).filter_map(|(child, found)| Some((child, depth + 1, found?))));
            let missing_left =
                missing_left.unwrap_or(tree.nodes[left].row_count > tree.nodes[left + 1].row_count);
            tree.nodes[node].split =
                Some(Split { feature: split.feature, rule, missing_left, left, gain: split.gain });
        }
        tree
    }

    /// Adds each row's leaf value in `tree`, the last tree built, to one of its `width` scores.
    #[inline(never)]
    pub fn add_leaf_scores(&self, tree: &Tree, scores: &mut [f64], width: usize) {
        let scores = &mut scores[tree.output..];
        for leaf in tree.nodes.iter().positions(|node| node.split.is_none()) {
            let (value, (chunks, rest)) =
                (tree.values[leaf], self.rows[self.spans[leaf].clone()].as_chunks::<4>());
            let mut add = |row: &u32| scores[*row as usize * width] += value;
            chunks.iter().for_each(|chunk| chunk.iter().for_each(&mut add));
            rest.iter().for_each(add);
        }
    }

    /// Partitions the rows of `span`. Returns the number that go left, and `test` as a rule on feature values.
    fn apply_split(
        &mut self,
        span: Range<usize>,
        feature: &BinnedFeature,
        test: BinTest,
    ) -> (usize, Rule, Option<bool>) {
        let (rows, codes) = (&mut self.rows[span], &feature.row_codes[..]);
        match (test, &feature.mapping) {
            (BinTest::AtMost { code, missing_left, nearest }, BinMapping::Bins(bins)) => {
                let (first, after) = (u32::from(missing_left == Some(false)), u32::from(code) + 1);
                let goes_left = |code: u32| code.wrapping_sub(first) < after - first;
                let (count, [below, above]) = match nearest {
                    Some(nearest) => {
                        (partition_rows(rows, &mut self.scratch, |row| goes_left(codes[row].into())), nearest)
                    }
                    None => {
                        // In wrapping distance from the split, the nearest code above it is the minimum and the
                        // nearest below it is the maximum.
                        let (mut min_distance, mut max_distance) = (u32::MAX, 0);
                        let count = partition_rows(rows, &mut self.scratch, |row| {
                            let distance = u32::from(codes[row]).wrapping_sub(after);
                            (min_distance, max_distance) =
                                (min_distance.min(distance), max_distance.max(distance));
                            goes_left(codes[row].into())
                        });
                        (
                            count,
                            [max_distance, min_distance]
                                .map(|distance| distance.wrapping_add(after) as usize),
                        )
                    }
                };
                (count, Rule::AtMost(compute_threshold(bins, below, above)), missing_left)
            }
            (BinTest::Among(left), BinMapping::Levels(levels)) => {
                let count = self.lookup_table.with_marked(&left, |is_marked| {
                    partition_rows(rows, &mut self.scratch, |row| {
                        is_marked[usize::from(codes[row]).min(is_marked.len() - 1)]
                    })
                });
                let named = left.iter().filter_map(|code| Some(levels[code.checked_sub(1)? as usize]));
                (count, Rule::Among(named.sorted_unstable().collect()), Some(left.contains(&0)))
            }
            _ => unreachable!("the variant of `test` matches the mapping of `feature`"),
        }
    }
}

/// Stable, branchless partition that puts the rows that go left first. Returns their number.
#[inline]
pub fn partition_rows(
    rows: &mut [u32],
    scratch: &mut Vec<u32>,
    mut goes_left: impl FnMut(usize) -> bool,
) -> usize {
    scratch.resize(scratch.len().max(rows.len()), 0);
    let (lefts, rights, mut left) = (rows.as_mut_ptr(), scratch.as_mut_ptr(), 0);
    // SAFETY: `left` is at most `position`, which lies within both lists.
    let mut move_row = |position: usize| unsafe {
        let row = *lefts.add(position);
        (*lefts.add(left), *rights.add(position - left)) = (row, row);
        left += usize::from(goes_left(row as usize));
    };
    // Unrolled, because browsers run a stack check on every loop iteration.
    for chunk in 0..rows.len() / 4 {
        (0..4).for_each(|offset| move_row(4 * chunk + offset));
    }
    (rows.len() / 4 * 4..rows.len()).for_each(move_row);
    let right = rows.len() - left;
    rows[left..].copy_from_slice(&scratch[..right]);
    left
}

/// A reusable membership table for small integers.
#[derive(Default)]
pub struct LookupTable(Vec<bool>);

impl LookupTable {
    /// Calls `action` with a table in which `marked` are true. The table's last entry is false.
    pub fn with_marked<T>(&mut self, marked: &[u32], action: impl FnOnce(&[bool]) -> T) -> T {
        let needed = marked.iter().max().map_or(1, |&last| last as usize + 2);
        self.0.resize(self.0.len().max(needed), false);
        marked.iter().for_each(|&index| self.0[index as usize] = true);
        let outcome = action(&self.0);
        marked.iter().for_each(|&index| self.0[index as usize] = false);
        outcome
    }
}
