//! The lasso and the elastic net, for a whole path of penalties at once.
//!
//! Every penalty is solved on one working set of features, whose Gram matrix they share. Two matrix products then
//! check the KKT conditions of all other features for all penalties, and the violators join the set.

use faer::Mat;
use holdout_stats::dot;

use super::descent::Quadratic;
use super::{Penalty, Regression, Solution, SolverWarning};
use crate::algebra::{as_column, multiply_matrices};

/// The solver stops when no coefficient update would change the fit by this fraction of the target's standard
/// deviation.
const TOLERANCE: f64 = 1e-7;
/// The working set grows by up to this many features per iteration, or doubles if that is more.
const MIN_GROWTH: usize = 48;

struct PathPoint {
    penalty: Penalty,
    /// One for each member of the working set.
    slopes: Vec<f64>,
    has_warm_start: bool,
    is_optimal: bool,
    is_converged: bool,
}

pub(super) fn solve_path(regression: &Regression, path: Vec<(Penalty, Option<Vec<f64>>)>) -> Vec<Solution> {
    if path.is_empty() {
        return Vec::new();
    }
    let count = regression.features.ncols();
    let tolerance = TOLERANCE * (dot(&regression.target, &regression.target) / regression.row_count()).sqrt();
    let in_use = |&feature: &usize| {
        path.iter().filter_map(|(_, start)| start.as_ref()).any(|start_slopes| start_slopes[feature] != 0.0)
    };
    let mut set = WorkingSet::new(regression);
    set.extend(&(0..count).filter(in_use).collect::<Vec<_>>());

    let point = |(penalty, start): &(Penalty, Option<Vec<f64>>)| PathPoint {
        penalty: *penalty,
        slopes: start.iter().flat_map(|start| set.members.iter().map(|&feature| start[feature])).collect(),
        has_warm_start: start.is_some(),
        is_optimal: false,
        is_converged: true,
    };
    let mut points: Vec<PathPoint> = path.iter().map(point).collect();
    let mut pending: Vec<usize> = (0..points.len()).collect();
    pending.sort_by(|&a, &b| points[b].penalty.l1().total_cmp(&points[a].penalty.l1()));
    while !pending.is_empty() {
        let mut previous_slopes: Vec<f64> = Vec::new();
        for &index in &pending {
            let point = &mut points[index];
            if !point.has_warm_start {
                point.slopes = previous_slopes;
            }
            point.slopes.resize(set.members.len(), 0.0);
            point.is_converged = set.build_quadratic(point.penalty).minimize(&mut point.slopes, tolerance);
            previous_slopes = point.slopes.clone();
        }
        let violators = set.find_violators(&mut points, &pending);
        set.extend(&violators);
        pending.retain(|&index| !points[index].is_optimal);
    }

    let solution = |point: PathPoint| {
        let mut slopes = vec![0.0; count];
        set.members.iter().zip(point.slopes).for_each(|(&feature, slope)| slopes[feature] = slope);
        Solution {
            slopes,
            errors: None,
            warning: (!point.is_converged).then_some(SolverWarning::NotConverged),
        }
    };
    points.into_iter().map(solution).collect()
}

struct WorkingSet<'a> {
    regression: &'a Regression,
    members: Vec<usize>,
    /// The members' columns, in column-major order.
    packed: Vec<f64>,
    gram: Mat<f64>,
    /// Each member's mean product with the target.
    correlations: Vec<f64>,
}

impl<'a> WorkingSet<'a> {
    fn new(regression: &'a Regression) -> Self {
        Self {
            regression,
            members: Vec::new(),
            packed: Vec::new(),
            gram: Mat::new(),
            correlations: Vec::new(),
        }
    }

    fn columns(&self) -> faer::MatRef<'_, f64> {
        faer::MatRef::from_column_major_slice(&self.packed, self.regression.target.len(), self.members.len())
    }

    fn extend(&mut self, new_features: &[usize]) {
        if new_features.is_empty() {
            return;
        }
        let (old, per_row) = (self.members.len(), 1.0 / self.regression.row_count());
        for &feature in new_features {
            let values = self.regression.features.col_as_slice(feature);
            self.members.push(feature);
            self.packed.extend_from_slice(values);
            self.correlations.push(dot(values, &self.regression.target) * per_row);
        }
        let (earlier, added) = self.columns().split_at_col(old);
        let cross_gram = multiply_matrices(earlier.transpose(), added, per_row);
        let added_gram = crate::algebra::compute_lower_gram(added, per_row);
        self.gram.resize_with(self.members.len(), self.members.len(), |row, column| {
            let (low, high) = (row.min(column), row.max(column));
            if low < old { cross_gram[(low, high - old)] } else { added_gram[(high - old, low - old)] }
        });
    }

    fn build_quadratic(&self, penalty: Penalty) -> Quadratic<'_> {
        Quadratic { gram: &self.gram, correlations: &self.correlations, l1: penalty.l1(), l2: penalty.l2() }
    }

    /// Returns the features outside the set that most violate the KKT conditions of the `pending` points. Marks
    /// points without a violation as optimal.
    fn find_violators(&self, points: &mut [PathPoint], pending: &[usize]) -> Vec<usize> {
        let Regression { features, target, .. } = self.regression;
        let slopes = Mat::from_fn(self.members.len(), pending.len(), |member, position| {
            points[pending[position]].slopes[member]
        });
        let mut residuals = multiply_matrices(self.columns(), slopes.as_ref(), -1.0);
        residuals.col_iter_mut().for_each(|mut residual| residual += as_column(target).col(0));
        let gradients =
            multiply_matrices(residuals.transpose(), features.as_ref(), 1.0 / self.regression.row_count());

        let mut is_outside = vec![true; features.ncols()];
        self.members.iter().for_each(|&member| is_outside[member] = false);
        pending.iter().for_each(|&index| points[index].is_optimal = true);
        // Ranked by the strongest penalty that they violate, which is the order in which they enter the path.
        let mut violators: Vec<(usize, f64, usize)> = Vec::new();
        for feature in (0..features.ncols()).filter(|&feature| is_outside[feature]) {
            let mut first = None;
            for (position, (&index, gradient)) in
                pending.iter().zip(gradients.col_as_slice(feature)).enumerate()
            {
                if gradient.abs() > points[index].penalty.l1() {
                    points[index].is_optimal = false;
                    first = first.or(Some((position, gradient.abs(), feature)));
                }
            }
            violators.extend(first);
        }
        violators.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        violators.into_iter().take(self.members.len().max(MIN_GROWTH)).map(|(.., feature)| feature).collect()
    }
}
