//! Classification and regression trees (Breiman and others, 1984), alone or as the members of a forest.

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

use super::codes::{BinnedFeature, BinningParams};
use super::grow::{BinSplit, BinTest, SplitSearch, TreeBuilder, TreeLimits};
use super::levels::CategoricalSplitFinder;
use super::responses::Responses;
use super::scan::{LANES, pack_sums, round_and_pack, round_to_i32};
use super::thresholds::{MAX_BUCKETS, ThresholdFinder, get_response_scale};
use super::{Feature, Target, Tree};

/// Training rows, ranked once for any number of trees.
pub struct Cart<'a> {
    codes: Vec<BinnedFeature>,
    target: Target<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct TreeParams {
    pub depth: usize,
    pub min_split: usize,
    pub min_leaf: usize,
    /// A node whose error is at most this fraction of the root's is not split.
    pub complexity: f64,
    /// For a forest: the number of features sampled at each node.
    pub mtry: Option<usize>,
}

impl<'a> Cart<'a> {
    pub fn new(features: &[Feature], target: Target<'a>) -> Self {
        let binning = BinningParams {
            max_bins: MAX_BUCKETS,
            min_rows_per_bin: 1,
            max_levels: 60_000,
            min_rows_per_level: 1,
        };
        Self { codes: features.iter().map(|feature| BinnedFeature::new(feature, binning)).collect(), target }
    }

    pub fn create_builder(&self, params: TreeParams) -> CartBuilder<'_> {
        let search = RowSearch {
            cart: self,
            params,
            features: self.codes.iter().positions(BinnedFeature::has_variation).collect(),
            weights: vec![1; self.target.values.len()],
            seed: 0,
            min_error: 0.0,
            class_counts: vec![0; self.target.class_count.unwrap_or(0)],
            sampled_features: Default::default(),
            swaps: Vec::new(),
            responses: Responses::default(),
            thresholds: ThresholdFinder::default(),
            levels: CategoricalSplitFinder::default(),
        };
        CartBuilder { builder: TreeBuilder::default(), search }
    }
}

/// Builds trees with one set of parameters.
pub struct CartBuilder<'a> {
    builder: TreeBuilder,
    search: RowSearch<'a>,
}

impl CartBuilder<'_> {
    /// Builds a tree on the latest bootstrap sample, or on all rows if none was drawn.
    pub fn build_tree(&mut self) -> Tree {
        let Self { builder, search } = self;
        let (cart, limits) = (search.cart, TreeLimits { depth: search.params.depth, leaves: None });
        builder.rows.clear();
        builder.rows.extend(search.weights.iter().positions(|&weight| weight > 0).map(|row| row as u32));
        builder.build_tree(
            search,
            &cart.codes,
            limits,
            Tree { width: cart.target.class_count.unwrap_or(1), ..Tree::default() },
        )
    }

    /// Draws a bootstrap sample, and returns each row's count in it. A node's features depend only on `seed` and
    /// the node's path, so a tree with a larger `min_split` is a rooted subtree of one with a smaller.
    pub fn draw_bootstrap_sample(&mut self, seed: u64) -> &[u32] {
        let (mut generator, weights) = (Xoshiro256PlusPlus::seed_from_u64(seed), &mut self.search.weights);
        let rows = weights.len() as u32;
        weights.fill(0);
        (0..rows).for_each(|_| weights[generator.random_range(0..rows) as usize] += 1);
        self.search.seed = generator.next_u64();
        weights
    }
}

struct RowSearch<'a> {
    cart: &'a Cart<'a>,
    params: TreeParams,
    /// The non-constant features.
    features: Vec<usize>,
    weights: Vec<u32>,
    seed: u64,
    min_error: f64,
    class_counts: Vec<u32>,
    /// A node's sampled numeric features and sampled categorical features.
    sampled_features: [Vec<usize>; 2],
    swaps: Vec<usize>,
    responses: Responses,
    thresholds: ThresholdFinder,
    levels: CategoricalSplitFinder,
}

impl SplitSearch for RowSearch<'_> {
    /// The children's seeds.
    type LeafState = [u64; 2];

    fn add_root(&mut self, rows: &[u32], tree: &mut Tree) -> Option<(BinSplit, Self::LeafState)> {
        self.visit_node(rows, self.seed, true, tree)
    }

    fn add_children(
        &mut self,
        seeds: [u64; 2],
        rows: [&[u32]; 2],
        may_split: bool,
        tree: &mut Tree,
    ) -> [Option<(BinSplit, [u64; 2])>; 2] {
        [0, 1].map(|side| self.visit_node(rows[side], seeds[side], may_split, tree))
    }
}

impl RowSearch<'_> {
    fn visit_node(
        &mut self,
        rows: &[u32],
        seed: u64,
        may_split: bool,
        tree: &mut Tree,
    ) -> Option<(BinSplit, [u64; 2])> {
        let unit = self.add_node(rows, may_split, tree)?;
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let seeds = [generator.next_u64(), generator.next_u64()];
        self.sample_features(&mut generator);

        let (codes, mut best, mut found) = (&self.cart.codes, 0.0, None);
        // A forest's splits need not be exact, and fewer buckets are faster.
        let buckets = self.params.mtry.map_or(MAX_BUCKETS, |_| (rows.len() / 2).clamp(32, 256));
        self.thresholds.prepare_node(&self.responses);
        for features in self.sampled_features[0].chunks(LANES) {
            let lanes =
                std::array::from_fn(|lane| &codes[features[lane.min(features.len() - 1)]].row_codes[..]);
            if let Some((lane, test)) =
                self.thresholds.find_split(lanes, rows, &self.responses, buckets, &mut best)
            {
                found = Some((features[lane], test));
                // Two rows have only one possible split.
                if rows.len() == 2 {
                    break;
                }
            }
        }
        for &feature in &self.sampled_features[1] {
            if let Some(left) =
                self.levels.find_split_in_rows(&codes[feature], rows, &self.responses, &mut best)
            {
                found = Some((feature, BinTest::Among(left)));
            }
        }
        let gain = f64::from(best) * f64::from(self.responses.weight) * unit;
        found.map(|(feature, test)| (BinSplit { feature, gain, test }, seeds))
    }

    /// Adds the node to `tree` as a leaf. If it may be split, sets its responses and returns the gain that
    /// corresponds to one squared response unit.
    fn add_node(&mut self, rows: &[u32], may_split: bool, tree: &mut Tree) -> Option<f64> {
        let Self { responses, class_counts, params, weights, cart, .. } = self;
        let weighted_values =
            || rows.iter().map(|&row| (cart.target.values[row as usize], weights[row as usize]));
        let (weight, first) = (
            weighted_values().map(|weighted_value| weighted_value.1).sum::<u32>(),
            cart.target.values[rows[0] as usize],
        );
        let (total, mut mean) = (f64::from(weight), 0.0);
        if class_counts.is_empty() {
            // Summing offsets from the first value makes the mean of equal values exact.
            mean = first
                + weighted_values().map(|(value, times)| (value - first) * f64::from(times)).sum::<f64>()
                    / total;
            tree.push_leaf(weight, [mean]);
        } else {
            class_counts.fill(0);
            weighted_values().for_each(|(class, times)| class_counts[round_to_i32(class) as usize] += times);
            tree.push_leaf(weight, class_counts.iter().map(|&count| f64::from(count) / total));
        }
        if !may_split || rows.len() < 2 || (weight as usize) < params.min_split.max(2 * params.min_leaf) {
            return None;
        }
        let deviations = || weighted_values().map(|(value, times)| (value - mean, f64::from(times)));
        let (error, size) = match class_counts.iter().max() {
            Some(max_count) => (f64::from(weight - max_count), 0.0),
            None => deviations().fold((0.0, 0.0), |sums, (deviation, times)| {
                (sums.0 + deviation * deviation * times, sums.1 + deviation.abs() * times)
            }),
        };
        if tree.nodes.len() == 1 {
            self.min_error = params.complexity * error;
        }
        if error <= self.min_error || !error.is_finite() {
            return None;
        }

        (responses.row_count, responses.weight, responses.min_side_weight) =
            (rows.len(), weight, params.min_leaf as f64 - 0.5);
        responses.sums.clear();
        responses.totals.clear();
        if class_counts.is_empty() {
            let scale = get_response_scale(rows.len(), weight) / size;
            responses
                .add_plane(deviations().map(|(deviation, times)| {
                    round_and_pack(deviation * times * scale, round_to_i32(times))
                }));
            return Some(scale.powi(-2));
        }
        // With two classes the gains are equal, so one plane represents both.
        let is_pair = class_counts.iter().filter(|&&count| count > 0).count() == 2;
        for class in class_counts.iter().positions(|&count| count > 0).skip(usize::from(is_pair)) {
            responses.add_plane(weighted_values().map(|(value, times)| {
                pack_sums(i32::from(value == class as f64) * times as i32, times as i32)
            }));
        }
        Some(if is_pair { 2.0 } else { 1.0 })
    }

    /// Samples the node's features. For a forest the order is random, so that ties favour no feature.
    fn sample_features(&mut self, generator: &mut Xoshiro256PlusPlus) {
        let Self { features, swaps, sampled_features, .. } = self;
        let count = self.params.mtry.map(|mtry| mtry.min(features.len()));
        for index in 0..count.unwrap_or(0) {
            swaps.push(generator.random_range(index as u32..features.len() as u32) as usize);
            features.swap(index, swaps[index]);
        }
        sampled_features.iter_mut().for_each(Vec::clear);
        for &feature in &features[..count.unwrap_or(features.len())] {
            sampled_features[usize::from(self.cart.codes[feature].is_category())].push(feature);
        }
        // The next node's draw must not depend on this one's.
        swaps.drain(..).enumerate().rev().for_each(|(index, other)| features.swap(index, other));
    }
}
