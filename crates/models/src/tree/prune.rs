//! Cost-complexity pruning.

use super::{Split, Target, Tree};

impl Tree {
    /// The smallest subtree of at most `depth` that minimises its error plus `complexity` times the root's error
    /// for each split. The error is the squared one, or the count of wrong classes, as in rpart. Nodes of
    /// fewer than `min_split` rows are leaves. `target` is what it was grown on.
    pub fn to_pruned(&self, target: Target, complexity: f64, depth: usize, min_split: usize) -> Self {
        let rows = |node: usize| f64::from(self.nodes[node].row_count);
        let count_misclassified = |node: usize| {
            (rows(node) * (1.0 - self.get_node_value(node).iter().copied().fold(0.0, f64::max))).round()
        };
        let root_error = match target.class_count {
            Some(_) => count_misclassified(0),
            None => target.values.iter().map(|value| (value - self.values[0]).powi(2)).sum(),
        };
        let error_decrease = |node: usize, left: usize| match target.class_count {
            Some(_) => count_misclassified(node) - count_misclassified(left) - count_misclassified(left + 1),
            None => (left..left + 2)
                .map(|child| rows(child) * (self.values[child] - self.values[node]).powi(2))
                .sum(),
        };

        let splits = || {
            self.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.split.as_ref()?.left)))
        };
        let mut depths = vec![0; self.nodes.len()];
        splits()
            .for_each(|(node, left)| (depths[left], depths[left + 1]) = (depths[node] + 1, depths[node] + 1));
        // The error reduction of each node's best subtree, net of the complexity cost of its splits.
        let mut savings = vec![0.0; self.nodes.len()];
        for (node, left) in
            splits().rev().filter(|split| depths[split.0] < depth && rows(split.0) >= min_split as f64)
        {
            let saving =
                error_decrease(node, left) - complexity * root_error + savings[left] + savings[left + 1];
            savings[node] = if saving > 1e-14 * root_error { saving } else { 0.0 };
        }

        let (mut pruned, mut kept) = (Self { width: self.width, ..Self::default() }, vec![0]);
        while let Some(&node) = kept.get(pruned.nodes.len()) {
            let index = pruned.nodes.len();
            pruned.push_leaf(self.nodes[node].row_count, self.get_node_value(node).iter().copied());
            if let Some(split) = self.nodes[node].split.as_ref().filter(|_| savings[node] > 0.0) {
                pruned.nodes[index].split = Some(Split { left: kept.len(), ..split.clone() });
                kept.extend([split.left, split.left + 1]);
            }
        }
        pruned
    }
}
