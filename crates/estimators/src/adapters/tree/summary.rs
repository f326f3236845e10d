//! The top levels of a tree, described by the names of its features and their levels.

use holdout_features::{FeatureMatrix, FeatureType, list_seen_levels};
use holdout_models::tree::{Rule, Split, Tree};
use holdout_spec::{Branch, Condition, ValuePredicate};
use itertools::Itertools;

const MAX_NAMED_LEVELS: usize = 12;
const MAX_DEPTH: usize = 7;

/// The splits from the root to a node, each with whether the node is on its left.
type NodePath<'t> = Vec<(&'t Split, bool)>;

pub struct TreeSummaryBuilder<'a> {
    matrix: &'a FeatureMatrix<'a>,
    /// For each feature, the levels of the training rows, and whether it has missing values.
    observed: Vec<(Vec<usize>, bool)>,
}

impl<'a> TreeSummaryBuilder<'a> {
    pub fn new(matrix: &'a FeatureMatrix<'a>) -> Self {
        let observed =
            matrix.features.iter().map(|feature| (list_seen_levels(feature), feature.has_missing()));
        Self { matrix, observed: observed.collect() }
    }

    /// Truncates `tree` at the greatest depth that leaves at most `max_leaves` leaves.
    pub fn summarise(&self, tree: &Tree, max_leaves: usize) -> Branch {
        let depth = (1..=MAX_DEPTH).take_while(|&depth| count_leaves(tree, 0, depth) <= max_leaves).count();
        self.build_branch(tree, 0, depth, &mut Vec::new())
    }

    fn build_branch<'t>(&self, tree: &'t Tree, node: usize, depth: usize, path: &mut NodePath<'t>) -> Branch {
        let mut children = Vec::new();
        if let Some(split) = tree.nodes[node].split.as_ref().filter(|_| depth > 0) {
            for (child, is_left) in [(split.left, true), (split.left + 1, false)] {
                path.push((split, is_left));
                children.push(self.build_branch(tree, child, depth - 1, path));
                path.pop();
            }
        }
        Branch {
            when: self.build_condition(path),
            rows: tree.nodes[node].row_count as usize,
            value: tree.get_node_value(node).to_vec(),
            leaves: count_leaves(tree, node, usize::MAX),
            children,
        }
    }

    fn build_condition(&self, path: &NodePath) -> Option<Condition> {
        let &(split, is_left) = path.last()?;
        let (feature, (levels, has_missing)) =
            (&self.matrix.features[split.feature], &self.observed[split.feature]);
        let reaches_node = |value: f64| {
            let mut ancestors = path.iter().filter(|(ancestor, _)| ancestor.feature == split.feature);
            ancestors.all(|(ancestor, is_left)| ancestor.goes_left(value) == *is_left)
        };
        let values = match split.rule {
            Rule::AtMost(threshold) if threshold.abs() == f64::MAX => {
                if (threshold > 0.0) == is_left {
                    ValuePredicate::All
                } else {
                    ValuePredicate::None
                }
            }
            Rule::AtMost(threshold) if is_left => ValuePredicate::AtMost(threshold),
            Rule::AtMost(threshold) => ValuePredicate::Above(threshold),
            Rule::Among(_) => match &levels.iter().filter(|&&level| reaches_node(level as f64)).collect_vec()
                [..]
            {
                [] => ValuePredicate::None,
                reaching => {
                    let names =
                        reaching.iter().take(MAX_NAMED_LEVELS).map(|&&level| feature.levels()[level].clone());
                    ValuePredicate::Among(names.collect(), reaching.len())
                }
            },
        };
        let (or_missing, is_date) =
            (*has_missing && reaches_node(f64::NAN), feature.feature_type == FeatureType::Date);
        Some(Condition { feature: feature.name.to_string(), values, or_missing, is_date })
    }
}

/// Counts the leaves below `node` when the tree is truncated `depth` levels below it.
fn count_leaves(tree: &Tree, node: usize, depth: usize) -> usize {
    match tree.nodes[node].split.as_ref().filter(|_| depth > 0) {
        Some(split) => {
            count_leaves(tree, split.left, depth - 1) + count_leaves(tree, split.left + 1, depth - 1)
        }
        None => 1,
    }
}
