//! Exact Shapley values of a sum of trees: the interventional TreeSHAP of Lundberg and others (2020). The
//! background rows that take the same path are processed together, as a bit set.

use holdout_features::FeatureMatrix;
use holdout_models::tree::{Split, Tree};

use super::attribution::{Attribution, BACKGROUND_SIZE};
use super::coalitions::compute_shapley_weight;
use crate::adapters::tree::TreeModel;

type RowSet = u128;
const _: () = assert!(BACKGROUND_SIZE < RowSet::BITS as usize);

/// Which row supplied a player's value at an ancestor split where the two rows diverge.
#[derive(Clone, Copy, PartialEq)]
enum Assignment {
    Unassigned,
    Explained,
    Background,
}

pub struct TreeShap<'a> {
    explained: Vec<&'a [f64]>,
    explained_count: usize,
    background: Vec<&'a [f64]>,
    background_size: usize,
    /// The player of each column.
    players: &'a [usize],
    /// The background rows that go left at each node of the current tree, once it has been visited.
    left_sets: Vec<Option<RowSet>>,
    /// Indexed by the number of assigned players, and then by the number of present ones.
    weights: Vec<Vec<[f64; 2]>>,
    assignments: Vec<Assignment>,
    current_row: usize,
    /// The value of each leaf of the current tree, weighted for one background row.
    leaf_values: Vec<f64>,
}

impl<'a> TreeShap<'a> {
    pub fn new(
        explained: &'a FeatureMatrix,
        background: &'a FeatureMatrix,
        players: &'a [usize],
        player_count: usize,
    ) -> Self {
        Self {
            explained: explained.get_columns(),
            explained_count: explained.len(),
            background: background.get_columns(),
            background_size: background.len(),
            players,
            left_sets: Vec::new(),
            weights: Vec::new(),
            assignments: vec![Assignment::Unassigned; player_count],
            current_row: 0,
            leaf_values: Vec::new(),
        }
    }

    /// Attributes `sign` times the score at index `output` of `model`.
    pub fn attribute_model(mut self, model: &TreeModel, output: usize, sign: f64) -> Vec<Attribution> {
        let base = sign * model.base[output];
        let empty = Attribution { base, prediction: base, values: vec![0.0; self.assignments.len()] };
        let mut attributions = vec![empty; self.explained_count];
        model
            .iter_trees()
            .for_each(|tree| self.add_tree(&tree, output, sign / model.divisor, &mut attributions));
        attributions
    }

    fn add_tree(&mut self, tree: &Tree, output: usize, weight: f64, attributions: &mut [Attribution]) {
        let size = self.background_size;
        let get_value = |node: usize| weight * tree.get_node_value(node)[output];
        self.left_sets = vec![None; tree.nodes.len()];
        self.leaf_values = (0..tree.nodes.len()).map(|node| get_value(node) / size as f64).collect();
        let base: f64 = (0..size).map(|row| self.leaf_values[find_leaf(tree, &self.background, row)]).sum();
        for (row, attribution) in attributions.iter_mut().enumerate() {
            self.current_row = row;
            self.visit_node(tree, 0, (1 << size) - 1, [0, 0], &mut attribution.values);
            attribution.base += base;
            attribution.prediction += get_value(find_leaf(tree, &self.explained, row));
        }
    }

    /// The background `rows` reach `node` in the coalitions that hold `present` given players and lack `absent`
    /// others. Returns the contribution of the leaves below to each present player, and to each absent one.
    fn visit_node(
        &mut self,
        tree: &Tree,
        node: usize,
        rows: RowSet,
        [present, absent]: [usize; 2],
        values: &mut [f64],
    ) -> [f64; 2] {
        if rows == 0 {
            return [0.0; 2];
        }
        let Some(split) = &tree.nodes[node].split else {
            let value = self.leaf_values[node] * f64::from(rows.count_ones());
            return self.get_weights(present, absent).map(|weight| weight * value);
        };
        let player = self.players[split.feature];
        let goes_left = split.goes_left(self.explained[split.feature][self.current_row]);
        let (taken, other) = (split.left + usize::from(!goes_left), split.left + usize::from(goes_left));
        if self.assignments[player] == Assignment::Explained {
            return self.visit_node(tree, taken, rows, [present, absent], values);
        }
        let left_set = self.get_left_set(node, split);
        let diverging = rows & if goes_left { !left_set } else { left_set };
        let shared = self.visit_node(tree, taken, rows & !diverging, [present, absent], values);
        if self.assignments[player] == Assignment::Background {
            let diverged = self.visit_node(tree, other, diverging, [present, absent], values);
            return [shared[0] + diverged[0], shared[1] + diverged[1]];
        }
        self.assignments[player] = Assignment::Explained;
        let with = self.visit_node(tree, taken, diverging, [present + 1, absent], values);
        self.assignments[player] = Assignment::Background;
        let without = self.visit_node(tree, other, diverging, [present, absent + 1], values);
        self.assignments[player] = Assignment::Unassigned;
        values[player] += with[0] - without[1];
        [shared[0] + with[0] + without[0], shared[1] + with[1] + without[1]]
    }

    fn get_left_set(&mut self, node: usize, split: &Split) -> RowSet {
        let values = self.background[split.feature];
        *self.left_sets[node].get_or_insert_with(|| {
            values.iter().rfold(0, |rows: RowSet, &value| (rows << 1) | RowSet::from(split.goes_left(value)))
        })
    }

    fn get_weights(&mut self, present: usize, absent: usize) -> [f64; 2] {
        for total in self.weights.len()..=present + absent {
            let get_weight = |count: usize| {
                count.checked_sub(1).map_or(0.0, |others| compute_shapley_weight(others, total - count))
            };
            self.weights
                .push((0..=total).map(|count| [get_weight(count), get_weight(total - count)]).collect());
        }
        self.weights[present + absent][present]
    }
}

fn find_leaf(tree: &Tree, columns: &[&[f64]], row: usize) -> usize {
    let mut node = 0;
    while let Some(split) = &tree.nodes[node].split {
        node = split.left + usize::from(!split.goes_left(columns[split.feature][row]));
    }
    node
}
