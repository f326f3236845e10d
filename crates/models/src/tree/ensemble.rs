//! Predicting with trees.

use serde::{Deserialize, Serialize};

use super::grow::{LookupTable, partition_rows};
use super::{Rule, Tree};
use crate::Columns;

/// A row's scores are `base` plus the value of its leaf in each tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    pub base: Vec<f64>,
    pub trees: Vec<Tree>,
    pub link: Link,
}

/// Maps scores to predictions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Link {
    Identity,
    /// The one score is the log odds of the second of two classes.
    Logistic,
    Softmax,
}

impl Link {
    /// Returns predictions, row-major: one value per row, or the probability of every class. A row has `width`
    /// scores.
    pub fn apply(self, scores: &[f64], width: usize) -> Vec<f64> {
        let logistic = |score: f64| 1.0 / (1.0 + (-score).exp());
        match self {
            Self::Identity => scores.to_vec(),
            Self::Logistic => scores.iter().flat_map(|&score| [logistic(-score), logistic(score)]).collect(),
            Self::Softmax => {
                let mut probabilities = scores.to_vec();
                probabilities.chunks_mut(width).for_each(crate::algebra::apply_softmax);
                probabilities
            }
        }
    }
}

impl Ensemble {
    /// Returns an ensemble that predicts the mean of `trees`, which must not be empty.
    pub fn from_averaged_trees(mut trees: Vec<Tree>) -> Self {
        let count = trees.len() as f64;
        trees.iter_mut().flat_map(|tree| &mut tree.values).for_each(|value| *value /= count);
        Self { base: vec![0.0; trees[0].width], trees, link: Link::Identity }
    }

    /// Returns predictions, row-major: one value per row, or the probability of every class.
    pub fn predict(&self, columns: &Columns, rows: usize) -> Vec<f64> {
        let mut predictions = Vec::new();
        self.predict_in_stages(columns, rows, &[self.trees.len()], |_, stage_predictions| {
            predictions = stage_predictions
        });
        predictions
    }

    /// Calls `on_stage` with the index of each of the ascending `counts`, and the predictions of that many trees.
    pub fn predict_in_stages(
        &self,
        columns: &Columns,
        rows: usize,
        counts: &[usize],
        mut on_stage: impl FnMut(usize, Vec<f64>),
    ) {
        let (mut scores, mut predictor) = (self.base.repeat(rows), BatchPredictor::new(columns, rows));
        let mut done = 0;
        for (stage, &count) in counts.iter().enumerate() {
            self.trees[done..count]
                .iter()
                .for_each(|tree| predictor.add_tree_scores(tree, 0, &mut scores, self.base.len()));
            done = count;
            on_stage(stage, self.link.apply(&scores, self.base.len()));
        }
    }
}

/// Routes many rows through a tree together, which avoids a branch misprediction at every node.
pub struct BatchPredictor<'a> {
    columns: &'a Columns<'a>,
    selected_rows: Vec<u32>,
    rows: Vec<u32>,
    scratch: Vec<u32>,
    pending_nodes: Vec<(usize, usize, usize)>,
    lookup_table: LookupTable,
}

impl<'a> BatchPredictor<'a> {
    pub fn new(columns: &'a Columns<'a>, rows: usize) -> Self {
        let selected_rows = (0..rows as u32).collect();
        Self {
            columns,
            selected_rows,
            rows: Vec::new(),
            scratch: Vec::new(),
            pending_nodes: Vec::new(),
            lookup_table: LookupTable::default(),
        }
    }

    /// Restricts later calls to `rows`.
    pub fn select_rows(&mut self, rows: impl IntoIterator<Item = u32>) {
        self.selected_rows.clear();
        self.selected_rows.extend(rows);
    }

    /// Adds each row's leaf value to its `width` scores. A node with fewer than `min_split` rows is treated as a
    /// leaf.
    pub fn add_tree_scores(&mut self, tree: &Tree, min_split: usize, scores: &mut [f64], width: usize) {
        self.rows.clone_from(&self.selected_rows);
        self.pending_nodes.push((0, 0, self.rows.len()));
        while let Some((node_index, start, end)) = self.pending_nodes.pop() {
            let (node, rows) = (&tree.nodes[node_index], &mut self.rows[start..end]);
            let Some(split) = node.split.as_ref().filter(|_| node.row_count as usize >= min_split) else {
                for (output, value) in (tree.output..).zip(tree.get_node_value(node_index)) {
                    rows.iter().for_each(|&row| scores[row as usize * width + output] += value);
                }
                continue;
            };
            let (values, missing_left) = (self.columns[split.feature], split.missing_left);
            let left = match &split.rule {
                &Rule::AtMost(threshold) => partition_rows(rows, &mut self.scratch, |row| {
                    (values[row] <= threshold) | (values[row].is_nan() & missing_left)
                }),
                Rule::Among(levels) => self.lookup_table.with_marked(levels, |is_marked| {
                    partition_rows(rows, &mut self.scratch, |row| match values[row] {
                        level if level.is_nan() => missing_left,
                        level => is_marked[(level as u32 as usize).min(is_marked.len() - 1)],
                    })
                }),
            };
            let sides = [(split.left, start, start + left), (split.left + 1, start + left, end)];
            self.pending_nodes.extend(sides.into_iter().filter(|(_, start, end)| start < end));
        }
    }
}
