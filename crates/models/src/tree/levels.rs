//! Finds which levels of a categorical feature to send left.
//!
//! With the levels sorted by mean response, the best subset is a prefix or a suffix (Fisher, 1958).

use super::codes::{BinnedFeature, MAX_UNPOOLED_LEVELS};
use super::responses::Responses;
use super::scan::{NodeStats, Sums, unpack_sum, unpack_weight};

/// With more than two classes, the levels are sorted by each of up to this many classes in turn.
const MAX_ORDERINGS: usize = 8;

/// Computes the same score as [`super::scan::Scan`].
fn score_split(left: Sums, node_stats: NodeStats) -> f64 {
    let (weight, total) = (unpack_weight(left), unpack_weight(node_stats.sums));
    let excess = unpack_sum(left) - weight * (unpack_sum(node_stats.sums) / total);
    if weight.min(total - weight) > node_stats.min_side_weight {
        excess * excess / (weight * (total - weight))
    } else {
        0.0
    }
}

/// LightGBM's regularisation of categorical splits. All fields are weights.
#[derive(Clone, Copy)]
pub struct CategoricalSplitParams {
    /// Shrinks the mean of a level, and of a side, toward zero.
    pub prior: f64,
    /// Levels with less weight stay on the right.
    pub min_level_weight: f64,
    /// The minimum weight between candidate splits, and between a split and either end.
    pub min_group_weight: f64,
}

#[derive(Default)]
pub struct CategoricalSplitFinder {
    /// By code, and within it by plane. All zero between uses.
    sums: Vec<Sums>,
    order: Vec<(f32, u32)>,
    lefts: Vec<Sums>,
}

impl CategoricalSplitFinder {
    /// Returns the codes on the smaller side of the best split of `rows`, if its score exceeds `best`.
    pub fn find_split_in_rows(
        &mut self,
        feature: &BinnedFeature,
        rows: &[u32],
        responses: &Responses,
        best: &mut f32,
    ) -> Option<Vec<u32>> {
        let Self { sums, order, lefts } = self;
        let planes = responses.totals.len();
        sums.resize(sums.len().max(feature.code_count * planes), 0);
        for (plane, row_sums) in responses.sums.chunks(rows.len()).enumerate() {
            for (&row, row_sum) in rows.iter().zip(row_sums) {
                sums[usize::from(feature.row_codes[row as usize]) * planes + plane] += row_sum;
            }
        }
        order.clear();
        if rows.len() < feature.code_count {
            order.extend(rows.iter().map(|&row| (0.0, u32::from(feature.row_codes[row as usize]))));
            order.sort_unstable_by_key(|entry| entry.1);
            order.dedup_by_key(|entry| entry.1);
        } else {
            order.extend(
                (0..feature.code_count)
                    .filter(|code| sums[code * planes] != 0)
                    .map(|code| (0.0, code as u32)),
            );
        }

        let (mut found, code_sums) = (None, |code: u32| &sums[code as usize * planes..][..planes]);
        for plane in 0..planes.min(MAX_ORDERINGS) {
            sort_by_mean(order, |code| code_sums(code)[plane], 0.0);
            lefts.clear();
            lefts.resize(planes, 0);
            let mut end = None;
            for (position, &(_, code)) in order[..order.len() - 1].iter().enumerate() {
                lefts.iter_mut().zip(code_sums(code)).for_each(|(left, sum)| *left += sum);
                let total: f64 = lefts
                    .iter()
                    .enumerate()
                    .map(|(plane, &left)| score_split(left, responses.get_node_stats(plane)))
                    .sum();
                if total as f32 > *best {
                    (*best, end) = (total as f32, Some((position + 1, unpack_weight(lefts[0]))));
                }
            }
            if let Some((end, weight)) = end {
                let (first, rest) = order.split_at(end);
                let has_rare =
                    |side: &[(f32, u32)]| side.iter().any(|entry| entry.1 as usize == feature.code_count - 1);
                let is_first =
                    has_rare(rest) || (2.0 * weight <= f64::from(responses.weight) && !has_rare(first));
                found = Some(if is_first { first } else { rest }.iter().map(|entry| entry.1).collect());
            }
        }
        order.iter().for_each(|entry| {
            sums[entry.1 as usize * planes..][..planes].iter_mut().for_each(|sum| *sum = 0)
        });
        found
    }

    /// As `find_split_in_rows`, from a histogram whose last bin holds the rare levels. With few levels, only one
    /// level goes left.
    pub fn find_split_in_histogram(
        &mut self,
        bins: &[Sums],
        node_stats: NodeStats,
        params: CategoricalSplitParams,
        best: &mut f32,
    ) -> Option<Vec<u32>> {
        const MAX_LEFT_LEVELS: usize = 32;
        let (bins, mut found) = (&bins[..bins.len() - 1], None);
        if bins.len() <= MAX_UNPOOLED_LEVELS + 1 {
            for (code, &bin) in (0..).zip(bins) {
                if score_split(bin, node_stats) as f32 > *best {
                    (*best, found) = (score_split(bin, node_stats) as f32, Some(code));
                }
            }
            return found.map(|code| vec![code]);
        }
        let (order, total) = (&mut self.order, unpack_weight(node_stats.sums));
        if total < 2.0 * params.min_group_weight {
            return None;
        }
        order.clear();
        order.extend(
            (0..)
                .zip(bins)
                .filter(|coded_bin| unpack_weight(*coded_bin.1) > params.min_level_weight)
                .map(|coded_bin| (0.0, coded_bin.0)),
        );
        sort_by_mean(order, |code| bins[code as usize], params.prior);
        let (shrunk, before) = (
            |sums: Sums| unpack_sum(sums).powi(2) / (unpack_weight(sums) + params.prior),
            unpack_sum(node_stats.sums).powi(2) / total,
        );
        let mut found = None;
        for _ in 0..2 {
            let (mut left, mut last_split_weight, mut end) = (0, 0.0, None);
            for (position, &(_, code)) in
                order[..order.len().div_ceil(2).min(MAX_LEFT_LEVELS)].iter().enumerate()
            {
                left += bins[code as usize];
                let weight = unpack_weight(left);
                if total - weight <= node_stats.min_side_weight.max(params.min_group_weight) {
                    break;
                }
                if weight > node_stats.min_side_weight && weight - last_split_weight > params.min_group_weight
                {
                    last_split_weight = weight;
                    let score = ((shrunk(left) + shrunk(node_stats.sums - left) - before) / total) as f32;
                    if score > *best {
                        (*best, end) = (score, Some(position + 1));
                    }
                }
            }
            found = end.map(|end| order[..end].iter().map(|entry| entry.1).collect()).or(found);
            order.reverse();
        }
        found
    }
}

fn sort_by_mean(order: &mut [(f32, u32)], sums: impl Fn(u32) -> Sums, prior: f64) {
    order.iter_mut().for_each(|(mean, code)| {
        *mean = (unpack_sum(sums(*code)) / (unpack_weight(sums(*code)) + prior)) as f32
    });
    // One integer orders by the mean and then by the code, and integers sort without branches.
    order.sort_unstable_by_key(|&(mean, code)| {
        let bits = mean.to_bits() as i32;
        (i64::from(bits ^ ((bits >> 31) & i32::MAX)) << 32) | i64::from(code)
    });
}
