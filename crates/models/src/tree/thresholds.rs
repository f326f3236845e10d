//! Finds the best threshold of numeric features in one node of a tree or a forest, without sorting its rows.
//!
//! In a small node every row is compared with every other. A larger node distributes its rows into buckets that
//! span the node's range of ranks, so the buckets get finer as the tree gets deeper.

use wide::{f32x4, i32x4};

use super::grow::BinTest;
use super::responses::Responses;
use super::scan::{FULL_SCALE, LANES, Lanes, NodeStats, Scan, Sums};

const MAX_PAIRWISE_ROWS: usize = 28;
/// In a small node a sum and a weight share 32 bits, of which the weight has these.
const WEIGHT_BITS: u32 = 10;
/// Keeps a rank times its buckets' scale within 31 bits.
pub const MAX_BUCKETS: usize = 1 << 14;

#[derive(Default)]
pub struct ThresholdFinder {
    /// Each row's codes.
    keys: Vec<i32x4>,
    /// The responses of a small node, in every lane.
    packed: Vec<i32x4>,
    /// All zero between uses.
    buckets: Vec<[Sums; LANES]>,
    lefts: Vec<Lanes>,
    scan: Scan,
}

fn is_small(rows: usize, weight: u32) -> bool {
    rows <= MAX_PAIRWISE_ROWS && weight < 1 << WEIGHT_BITS
}

/// Returns the value that the absolute responses of a node are scaled to sum to.
pub fn get_response_scale(rows: usize, weight: u32) -> f64 {
    if is_small(rows, weight) { FULL_SCALE / f64::from(1 << WEIGHT_BITS) } else { FULL_SCALE }
}

impl ThresholdFinder {
    /// Must be called before a node's searches.
    pub fn prepare_node(&mut self, responses: &Responses) {
        self.packed.clear();
        if is_small(responses.row_count, responses.weight) {
            let narrow = |sums: &Sums| i32x4::splat((((sums >> 32) as i32) << WEIGHT_BITS) + *sums as i32);
            self.packed.extend(responses.sums.iter().map(narrow));
        }
    }

    /// Returns the lane and the test of the best split of four features, if its score exceeds `best`.
    pub fn find_split(
        &mut self,
        codes: [&[u16]; LANES],
        rows: &[u32],
        responses: &Responses,
        buckets: usize,
        best: &mut f32,
    ) -> Option<(usize, BinTest)> {
        let (one, mask) = (i32x4::splat(1), i32x4::splat(0xffff));
        let (mut low, mut high, mut has_missing) = (mask, i32x4::ZERO, i32x4::ZERO);
        let length = codes[0].len();
        let (a, b, c, d) = (codes[0], &codes[1][..length], &codes[2][..length], &codes[3][..length]);
        self.keys.resize(self.keys.len().max(rows.len()), i32x4::ZERO);
        let keys = &mut self.keys[..rows.len()];
        for (key, row) in keys.iter_mut().zip(rows.iter().map(|&row| row as usize)) {
            *key = i32x4::from_array([a[row].into(), b[row].into(), c[row].into(), d[row].into()]);
            (low, high, has_missing) =
                (low.min((*key - one) & mask), high.max(*key), has_missing | key.simd_eq(i32x4::ZERO));
        }
        let low = low + one;

        if !self.packed.is_empty() {
            for (plane, packed) in self.packed.chunks(rows.len()).enumerate() {
                self.lefts.clear();
                self.lefts.extend(keys.iter().map(|&key| sum_at_most(key, keys, packed)));
                let missing =
                    if has_missing.any() { sum_at_most(i32x4::ZERO, keys, packed) } else { Lanes::default() };
                score_plane(&mut self.scan, &self.lefts, missing, responses.get_node_stats(plane), plane);
            }
            let location = self.scan.find_better_split(best, |_| true)?;
            let code = keys[location.candidate].as_array()[location.lane] as u16;
            return Some((
                location.lane,
                BinTest::AtMost { code, missing_left: location.missing_left, nearest: None },
            ));
        }

        // Buckets for each rank, in 65,536ths. Bucket 0 is for the missing values.
        let span = (high - low).max(i32x4::ZERO);
        let buckets_per_rank =
            (f32x4::splat(buckets as f32) / f32x4::from_i32x4(span + one)).fast_min(f32x4::splat(1.0));
        let scale = (buckets_per_rank * f32x4::splat(65_536.0)).trunc_int();
        keys.iter_mut()
            .for_each(|key| *key = ((((*key - low) * scale) >> 16) + one) & key.simd_gt(i32x4::ZERO));
        let used = ((span * scale) >> 16_u32).reduce_max() as usize + 2;
        self.buckets.resize(self.buckets.len().max(used), [0; LANES]);
        let buckets = &mut self.buckets[..used];
        for (plane, sums) in responses.sums.chunks(rows.len()).enumerate() {
            for (key, sums) in keys.iter().zip(sums) {
                key.as_array()
                    .iter()
                    .enumerate()
                    .for_each(|(lane, &bucket)| buckets[bucket as usize][lane] += sums);
            }
            self.lefts.clear();
            self.lefts.extend(Lanes::iter_cumulative(buckets.iter_mut().map(std::mem::take)));
            score_plane(&mut self.scan, &self.lefts, self.lefts[0], responses.get_node_stats(plane), plane);
        }
        let location = self.scan.find_better_split(best, |_| true)?;
        let [low, high, scale] = [low, high, scale].map(|lanes| lanes.as_array()[location.lane]);
        let code = match location.candidate as i32 {
            0 => 0,
            bucket => high.min(low + ((bucket << 16) - 1) / scale) as u16,
        };
        Some((location.lane, BinTest::AtMost { code, missing_left: location.missing_left, nearest: None }))
    }
}

/// Sums the rows whose keys are at most `limit`.
#[inline]
fn sum_at_most(limit: i32x4, keys: &[i32x4], packed: &[i32x4]) -> Lanes {
    let above = limit + i32x4::splat(1);
    let total = keys
        .iter()
        .zip(packed)
        .fold(i32x4::ZERO, |total, (&key, &response)| total + (above.simd_gt(key) & response));
    Lanes { sum: total >> WEIGHT_BITS, weight: total & i32x4::splat((1 << WEIGHT_BITS) - 1) }
}

fn score_plane(scan: &mut Scan, lefts: &[Lanes], missing: Lanes, node_stats: NodeStats, plane: usize) {
    match plane {
        0 => scan.score_candidates::<false, _>(lefts.len(), || lefts.iter().copied(), missing, node_stats),
        _ => scan.score_candidates::<true, _>(lefts.len(), || lefts.iter().copied(), missing, node_stats),
    }
}
