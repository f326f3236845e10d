//! Accumulates a forest's predictions of its training rows, tree by tree.

use holdout_models::tree::{BatchPredictor, Tree};
use holdout_protocol::OutOfBagSums;
use holdout_spec::TreeResults;
use itertools::Itertools;

use super::shared::{iter_geometric_counts, report_trees};
use crate::contract::FitReport;
use crate::predictions::Predictions;
use crate::views::TrainingView;

/// The limit on rows times stages of the out-of-bag curve, all of which the page has to score.
const MAX_CURVE_VALUES: usize = 100_000;

pub struct OutOfBagAccumulator<'a> {
    training: &'a TrainingView<'a>,
    predictor: BatchPredictor<'a>,
    /// The index among all the training rows of each row that downsampling kept.
    kept_indices: Vec<usize>,
    is_in_bag: Vec<bool>,
    /// The sums of each row's predictions by the trees for which it is out of bag, and in bag.
    sums: [Vec<f64>; 2],
    out_of_bag_counts: Vec<f64>,
    gains: Vec<f64>,
    has_splits: bool,
    curve: OutOfBagSums,
}

impl<'a> OutOfBagAccumulator<'a> {
    /// `columns` holds all the training rows.
    pub fn new(training: &'a TrainingView<'a>, columns: &'a [&'a [f64]], tree_count: usize) -> Self {
        let row_count = training.data.get_all_rows().len();
        let value_count = row_count * training.output_count();
        let ratio = (tree_count as f64).powf(value_count as f64 / MAX_CURVE_VALUES as f64).max(1.3);
        let is_stage = |&count: &usize| count > 1 && ratio < tree_count as f64 || count == tree_count;
        Self {
            training,
            predictor: BatchPredictor::new(columns, 0),
            kept_indices: training.data.list_kept_indices(),
            is_in_bag: vec![false; row_count],
            sums: [(); 2].map(|()| vec![0.0; value_count]),
            out_of_bag_counts: vec![0.0; row_count],
            gains: vec![0.0; columns.len()],
            has_splits: false,
            curve: OutOfBagSums {
                stages: iter_geometric_counts(tree_count, ratio).filter(is_stage).collect(),
                sums: Vec::new(),
            },
        }
    }

    /// `draw_counts` says how often the next tree's bootstrap sample holds each row.
    pub fn set_sample(&mut self, draw_counts: &[u32]) {
        self.kept_indices
            .iter()
            .zip(draw_counts)
            .for_each(|(&index, &count)| self.is_in_bag[index] = count > 0);
        for (count, &is_in_bag) in self.out_of_bag_counts.iter_mut().zip(&self.is_in_bag) {
            *count += f64::from(!is_in_bag);
        }
    }

    pub fn add_tree(&mut self, tree: &Tree) {
        for (sums, side) in self.sums.iter_mut().zip([false, true]) {
            let rows = self.is_in_bag.iter().positions(|&is_in_bag| is_in_bag == side);
            self.predictor.select_rows(rows.map(|row| row as u32));
            self.predictor.add_tree_scores(tree, 0, sums, self.training.output_count());
        }
        tree.add_gains(&mut self.gains);
        self.has_splits |= tree.nodes.len() > 1;
    }

    /// Adds a point to the curve if `tree_count` is one of its stages.
    pub fn record_stage(&mut self, tree_count: usize) {
        if self.curve.stages.contains(&tree_count) {
            let sums = Predictions::from_row_major(self.sums[0].clone(), self.training.output_count());
            let sums = sums.select_event(self.training.classes).values;
            for (row, count) in sums.outer_iter().zip(&self.out_of_bag_counts) {
                self.curve.sums.extend(row.iter().chain([count]));
            }
        }
    }

    pub fn write_report(self, tree_count: usize, report: &mut FitReport) {
        let [out_of_bag, in_bag] = &self.sums;
        let means = out_of_bag.iter().zip(in_bag).map(|(first, second)| (first + second) / tree_count as f64);
        report.fitted_values =
            Some(Predictions::from_row_major(means.collect(), self.training.output_count()));
        report.diagnostics.out_of_bag = self.curve;
        report_trees(report, self.training, self.gains, self.has_splits, TreeResults::default());
    }
}
