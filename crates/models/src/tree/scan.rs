//! Scores the splits of four features at once.
//!
//! Responses are summed as integers. That is exact in any order, so equal splits tie, and a parent's histogram
//! minus one child's is exactly the other child's.

use bytemuck::cast;
use holdout_stats::ROUNDING_CONSTANT;
use wide::{f32x4, i32x4};

pub const LANES: usize = 4;
/// Responses are scaled so that their absolute values sum to this.
pub const FULL_SCALE: f64 = (1 << 30) as f64;

/// A sum of responses in the upper half and a sum of weights in the lower, so that one addition does both.
pub type Sums = i64;

pub fn pack_sums(sum: i32, weight: i32) -> Sums {
    (i64::from(sum) << 32) + i64::from(weight)
}

pub fn unpack_sum(sums: Sums) -> f64 {
    f64::from((sums >> 32) as i32)
}

pub fn unpack_weight(sums: Sums) -> f64 {
    f64::from(sums as i32)
}

/// Rounds to the nearest integer, much faster in wasm than a cast.
pub fn round_to_i32(value: f64) -> i32 {
    (value + ROUNDING_CONSTANT).to_bits() as i32
}

/// `pack_sums(round_to_i32(sum), weight)`, in a form that vectorises.
pub fn round_and_pack(sum: f64, weight: i32) -> Sums {
    ((sum + ROUNDING_CONSTANT).to_bits() << 32) as i64 + i64::from(weight)
}

/// The sums of four features.
#[derive(Clone, Copy, Default)]
pub struct Lanes {
    pub sum: i32x4,
    pub weight: i32x4,
}

impl Lanes {
    #[inline]
    pub fn from_sums(sums: [Sums; LANES]) -> Self {
        Self::unzip(cast(sums))
    }

    /// Iterates over the cumulative sums of `bins`.
    #[inline]
    pub fn iter_cumulative(bins: impl Iterator<Item = [Sums; LANES]>) -> impl Iterator<Item = Self> {
        let mut total = [i32x4::ZERO; 2];
        bins.map(move |bin| {
            let [first, second]: [i32x4; 2] = cast(bin);
            total = [total[0] + first, total[1] + second];
            Self::unzip(total)
        })
    }

    #[inline]
    fn unzip([first, second]: [i32x4; 2]) -> Self {
        let (even, odd) = (first.interleave_low(second), first.interleave_high(second));
        Self { sum: even.interleave_high(odd), weight: even.interleave_low(odd) }
    }
}

/// The totals of the node being split.
#[derive(Clone, Copy)]
pub struct NodeStats {
    pub sums: Sums,
    /// Each side's weight must exceed this, which is less than half of the node's weight.
    pub min_side_weight: f64,
}

/// A split's score is its gain divided by the node's weight: `(sum − weight × mean)² / (weight × the other side's
/// weight)`.
#[derive(Default)]
pub struct Scan {
    /// With the missing values on the left, and on the right.
    scores: [Vec<f32x4>; 2],
    max_scores: [f32x4; 2],
    missing: [i32; LANES],
    candidates: usize,
}

/// The location of the best split.
pub struct SplitLocation {
    pub lane: usize,
    pub candidate: usize,
    /// None if the node has no missing value.
    pub missing_left: Option<bool>,
}

impl Scan {
    /// `lefts` yields each candidate's left side, including the `missing` rows. With `ADDS` the scores are added to
    /// the previous ones, to combine several classes.
    #[inline]
    pub fn score_candidates<const ADDS: bool, I: Iterator<Item = Lanes>>(
        &mut self,
        candidates: usize,
        lefts: impl Fn() -> I,
        missing: Lanes,
        node_stats: NodeStats,
    ) {
        (self.missing, self.candidates) = (missing.weight.to_array(), candidates);
        if self.scores[0].len() < candidates {
            self.scores.iter_mut().for_each(|scores| scores.resize(candidates, f32x4::ZERO));
        }
        self.max_scores =
            [compute_scores::<ADDS>(lefts(), node_stats, &mut self.scores[0][..candidates]), f32x4::ZERO];
        if self.missing != [0; LANES] {
            let present =
                |left: Lanes| Lanes { sum: left.sum - missing.sum, weight: left.weight - missing.weight };
            self.max_scores[1] =
                compute_scores::<ADDS>(lefts().map(present), node_stats, &mut self.scores[1][..candidates]);
        }
    }

    /// Returns the first best split in the allowed lanes if its score exceeds `best`, and updates `best`.
    #[inline]
    pub fn find_better_split(
        &self,
        best: &mut f32,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Option<SplitLocation> {
        if !self.max_scores[0].fast_max(self.max_scores[1]).simd_gt(f32x4::splat(*best)).any() {
            return None;
        }
        let mut found = None;
        for lane in (0..LANES).filter(|&lane| is_allowed(lane)) {
            for (side, max_scores) in self.max_scores.iter().enumerate() {
                if max_scores.as_array()[lane] > *best {
                    (*best, found) = (max_scores.as_array()[lane], Some((lane, side)));
                }
            }
        }
        let (lane, side) = found?;
        let candidate = self.scores[side][..self.candidates]
            .iter()
            .position(|scores| scores.as_array()[lane] == *best)?;
        Some(SplitLocation { lane, candidate, missing_left: (self.missing[lane] > 0).then_some(side == 0) })
    }
}

#[inline(always)]
fn compute_scores<const ADDS: bool>(
    lefts: impl Iterator<Item = Lanes>,
    node_stats: NodeStats,
    scores: &mut [f32x4],
) -> f32x4 {
    let total = unpack_weight(node_stats.sums);
    // The product of the two weights is smallest where one of them is smallest.
    let [mean, floor] = [
        unpack_sum(node_stats.sums) / total,
        node_stats.min_side_weight * (total - node_stats.min_side_weight),
    ]
    .map(|value| f32x4::splat(value as f32));
    let (total, mut max_score) = (f32x4::splat(total as f32), f32x4::ZERO);
    for (slot, left) in scores.iter_mut().zip(lefts) {
        let weight = f32x4::from_i32x4(left.weight);
        let (excess, product) = (f32x4::from_i32x4(left.sum) - weight * mean, weight * (total - weight));
        let score = (excess * excess / product) & product.simd_gt(floor);
        *slot = if ADDS { *slot + score } else { score };
        max_score = max_score.fast_max(*slot);
    }
    max_score
}
