//! Nearest neighbours, exactly, from a k-d tree (Friedman, Bentley and Finkel, 1977).

use std::cmp::Ordering;

use holdout_stats::Moments;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use wide::f64x2;

use crate::{Columns, Scaling};

/// The number of rows whose distances are accumulated together with SIMD.
const PANEL_ROWS: usize = 16;
const LEAF_ROWS: usize = 2 * PANEL_ROWS;
/// With at most this many query rows, sorting the training rows to remove duplicates costs more than it saves.
const MAX_QUERIES_WITHOUT_DEDUPLICATION: usize = 200;

/// The training rows, for finding those nearest to a new one by Euclidean distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbours {
    scalings: Vec<Scaling>,
    columns: Vec<Vec<f64>>,
    row_count: usize,
}

impl Neighbours {
    pub fn fit(columns: &Columns, row_count: usize, standardize: bool) -> Self {
        let compute_scale = |moments: &Moments| if standardize { moments.compute_std_dev() } else { 1.0 };
        let scalings: Vec<Scaling> =
            columns.iter().map(|column| Scaling::fit(column, compute_scale)).collect();
        let scaled = |(column, scaling): (&&[f64], &Scaling)| {
            column.iter().map(|&value| scaling.apply(value)).collect()
        };
        Self { columns: columns.iter().zip(&scalings).map(scaled).collect(), scalings, row_count }
    }

    /// Calls `visit` for each new row with its `count` nearest training rows and their distances, nearest first.
    /// Of rows that are equally far, the earlier one counts as nearer.
    pub fn find_nearest(
        &self,
        queries: &Columns,
        rows: usize,
        count: usize,
        mut visit: impl FnMut(&[(f64, usize)]),
    ) {
        let mut candidates = if rows > MAX_QUERIES_WITHOUT_DEDUPLICATION {
            self.deduplicate_rows(count)
        } else {
            (0..self.row_count).collect()
        };
        // Building a tree level costs about one linear scan, so the depth is limited when there are few query rows.
        let tree = Node::new(&self.columns, &mut candidates, rows / 8);
        let mut nearest = NearestSet { found: Vec::new(), count, bound: f64::INFINITY };
        for row in 0..rows {
            let point = queries
                .iter()
                .zip(&self.scalings)
                .map(|(column, scaling)| scaling.apply(column[row]))
                .collect_vec();
            nearest.found.clear();
            nearest.bound = f64::INFINITY;
            tree.find_nearest(&point, &mut nearest);
            nearest.found.iter_mut().for_each(|neighbour| neighbour.0 = neighbour.0.sqrt());
            visit(&nearest.found);
        }
    }

    /// Returns the training rows with at most `count` copies of each duplicate. No more can be selected, and a
    /// search would visit all of them.
    fn deduplicate_rows(&self, count: usize) -> Vec<usize> {
        let order = |&a: &usize, &b: &usize| {
            let mut orders = self.columns.iter().map(|column| column[a].total_cmp(&column[b]));
            orders.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
        };
        let sorted = (0..self.row_count).sorted_by(order).collect_vec();
        sorted
            .chunk_by(|a, b| order(a, b).is_eq())
            .flat_map(|duplicates| duplicates.iter().copied().take(count))
            .collect()
    }
}

struct NearestSet {
    /// Squared distances and row indices, in ascending order.
    found: Vec<(f64, usize)>,
    count: usize,
    /// The largest squared distance that can still enter the set.
    bound: f64,
}

impl NearestSet {
    fn insert_candidate(&mut self, candidate: (f64, usize)) {
        self.found.insert(self.found.partition_point(|neighbour| *neighbour < candidate), candidate);
        self.found.truncate(self.count);
        self.bound = self.found.get(self.count - 1).map_or(f64::INFINITY, |neighbour| neighbour.0);
    }
}

enum Node {
    /// `values` holds each panel's rows feature by feature, one panel after another.
    Leaf { rows: Vec<usize>, values: Vec<[f64; PANEL_ROWS]> },
    /// The first child has values at most `threshold`, and the second at least `threshold`.
    Branch { feature: usize, threshold: f64, children: Box<[Node; 2]> },
}

impl Node {
    fn new(columns: &[Vec<f64>], rows: &mut [usize], max_leaves: usize) -> Self {
        let compute_dispersion = |column: &Vec<f64>| {
            Moments::from_values(
                &rows.iter().step_by(rows.len() / LEAF_ROWS).map(|&row| column[row]).collect_vec(),
            )
            .sum_of_squares
        };
        let is_split = rows.len() > LEAF_ROWS && max_leaves > 1;
        let widest = is_split
            .then(|| columns.iter().map(compute_dispersion).position_max_by(f64::total_cmp))
            .flatten();
        let Some(feature) = widest else {
            let panels = rows.chunks(PANEL_ROWS).cartesian_product(columns);
            let values = panels
                .map(|(rows, column)| std::array::from_fn(|offset| column[rows[offset.min(rows.len() - 1)]]));
            return Self::Leaf { values: values.collect(), rows: rows.to_vec() };
        };
        let (column, middle) = (&columns[feature], (rows.len() / 2).next_multiple_of(PANEL_ROWS));
        let threshold =
            column[*rows.select_nth_unstable_by(middle, |&a, &b| column[a].total_cmp(&column[b])).1];
        let sides: [_; 2] = rows.split_at_mut(middle).into();
        Self::Branch {
            feature,
            threshold,
            children: Box::new(sides.map(|child_rows| Self::new(columns, child_rows, max_leaves / 2))),
        }
    }

    fn find_nearest(&self, point: &[f64], nearest: &mut NearestSet) {
        match self {
            Self::Leaf { rows, values } => {
                for (panel, rows) in rows.chunks(PANEL_ROWS).enumerate() {
                    let squares = compute_squared_distances(&values[panel * point.len()..], point);
                    let min_square = squares.into_iter().fold(squares[0], f64x2::fast_min);
                    if min_square.simd_gt(f64x2::splat(nearest.bound)).all() {
                        continue;
                    }
                    for (square, &row) in squares.into_iter().flat_map(f64x2::to_array).zip(rows) {
                        if square <= nearest.bound || nearest.found.len() < nearest.count {
                            nearest.insert_candidate((square, row));
                        }
                    }
                }
            }
            Self::Branch { feature, threshold, children } => {
                let difference = point[*feature] - threshold;
                children[usize::from(difference > 0.0)].find_nearest(point, nearest);
                if difference * difference <= nearest.bound || nearest.found.len() < nearest.count {
                    children[usize::from(difference <= 0.0 || difference.is_nan())]
                        .find_nearest(point, nearest);
                }
            }
        }
    }
}

/// Returns the squared distances from `point` of the panel at the start of `values`.
#[inline]
fn compute_squared_distances(values: &[[f64; PANEL_ROWS]], point: &[f64]) -> [f64x2; PANEL_ROWS / 2] {
    let mut sums = [f64x2::ZERO; PANEL_ROWS / 2];
    for (values, &coordinate) in values.iter().zip(point) {
        for (sum, &pair) in sums.iter_mut().zip(values.as_chunks().0) {
            let difference = f64x2::from_array(pair) - f64x2::splat(coordinate);
            *sum += difference * difference;
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kd_tree_matches_brute_force_search() {
        for (rows, features, count) in [(1, 1, 3), (33, 0, 2), (500, 1, 40), (700, 3, 5), (300, 9, 1)] {
            // Integer values produce many ties.
            let column = |feature: usize| {
                (0..rows).map(|row| (9.0 * ((row * (feature + 2)) as f64).sin()).round()).collect_vec()
            };
            let columns = (0..features).map(column).collect_vec();
            let columns = columns.iter().map(Vec::as_slice).collect_vec();
            let (neighbours, mut row) = (Neighbours::fit(&columns, rows, true), 0);
            neighbours.find_nearest(&columns, rows, count, |found| {
                let square = |other: usize| {
                    neighbours
                        .columns
                        .iter()
                        .fold(0.0, |sum, column| sum + (column[other] - column[row]).powi(2))
                };
                let all = (0..rows).sorted_by(|&a, &b| square(a).total_cmp(&square(b)));
                assert_eq!(found, all.take(count).map(|other| (square(other).sqrt(), other)).collect_vec());
                row += 1;
            });
            assert_eq!(row, rows);
        }
    }
}
