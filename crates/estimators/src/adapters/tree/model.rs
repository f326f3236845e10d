//! A fitted tree, forest or boosted model.

use holdout_features::FeatureMatrix;
use holdout_models::tree::{BatchPredictor, Link, Node, Rule, Split, Tree};
use holdout_protocol::FitError;
use serde::{Deserialize, Serialize};

use crate::contract::Predictor;
use crate::predictions::Predictions;
use crate::views::PredictionView;

/// The limit on the packed trees, which leaves room for their encoding in a worker's 4 GB.
const MAX_BYTES: usize = 1_000_000_000;

const LEAF: u32 = u32::MAX;
const MISSING_LEFT: u32 = 1;
const CATEGORICAL: u32 = 2;
const FLAG_BITS: u32 = 2;

/// A row's scores are `(base + the sum of its leaves) / divisor`.
#[derive(Serialize, Deserialize)]
pub struct TreeModel {
    pub base: Vec<f64>,
    pub divisor: f64,
    pub link: Link,
    trees: Vec<PackedTree>,
    #[serde(skip)]
    byte_count: usize,
}

/// What prediction needs of a [`Tree`], in about a fifth of its memory.
#[derive(Serialize, Deserialize)]
struct PackedTree {
    width: usize,
    output: usize,
    /// For each node `LEAF`, or else the feature with its flags, the left child, and for a category the number of
    /// levels and the levels.
    #[serde(with = "holdout_table::raw")]
    words: Vec<u32>,
    /// For each node the `width` values of a leaf, or the threshold of a numeric split.
    #[serde(with = "holdout_table::raw")]
    numbers: Vec<f64>,
}

impl TreeModel {
    pub(super) fn new(base: Vec<f64>, divisor: f64, link: Link) -> Self {
        Self { base, divisor, link, trees: Vec::new(), byte_count: 0 }
    }

    pub(super) fn push_tree(&mut self, tree: &Tree) -> Result<(), FitError> {
        let packed = PackedTree::new(tree);
        self.byte_count += size_of_val(&packed.words[..]) + size_of_val(&packed.numbers[..]);
        self.trees.push(packed);
        if self.byte_count <= MAX_BYTES { Ok(()) } else { Err(FitError::TooManyNodes) }
    }

    /// The trees have no row counts, gains or values of internal nodes.
    pub fn iter_trees(&self) -> impl Iterator<Item = Tree> {
        self.trees.iter().map(PackedTree::to_tree)
    }

    pub(super) fn predict_matrix(&self, features: &FeatureMatrix) -> Predictions {
        let (columns, width) = (features.get_columns(), self.base.len());
        let (mut scores, mut predictor) =
            (self.base.repeat(features.len()), BatchPredictor::new(&columns, features.len()));
        self.iter_trees().for_each(|tree| predictor.add_tree_scores(&tree, 0, &mut scores, width));
        scores.iter_mut().for_each(|score| *score /= self.divisor);
        let output_count = if self.link == Link::Logistic { 2 } else { width };
        Predictions::from_row_major(self.link.apply(&scores, width), output_count)
    }
}

impl Predictor for TreeModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        Ok(self.predict_matrix(&input.features))
    }
}

impl PackedTree {
    fn new(tree: &Tree) -> Self {
        let (mut words, mut numbers) = (Vec::new(), Vec::new());
        for (index, node) in tree.nodes.iter().enumerate() {
            let Some(split) = &node.split else {
                words.push(LEAF);
                numbers.extend(tree.get_node_value(index));
                continue;
            };
            let header =
                (split.feature as u32) << FLAG_BITS | if split.missing_left { MISSING_LEFT } else { 0 };
            match &split.rule {
                Rule::AtMost(threshold) => {
                    words.extend([header, split.left as u32]);
                    numbers.push(*threshold);
                }
                Rule::Among(levels) => {
                    words.extend([header | CATEGORICAL, split.left as u32, levels.len() as u32]);
                    words.extend(levels);
                }
            }
        }
        words.shrink_to_fit();
        numbers.shrink_to_fit();
        Self { width: tree.width, output: tree.output, words, numbers }
    }

    fn to_tree(&self) -> Tree {
        let mut tree = Tree { width: self.width, output: self.output, ..Tree::default() };
        let (mut words, mut numbers) = (self.words.iter().copied(), self.numbers.iter().copied());
        while let Some(header) = words.next() {
            let split = (header != LEAF).then(|| {
                // Children follow their parent, so traversal ends even in an edited file.
                let left = (words.next().unwrap_or(0) as usize).max(tree.nodes.len() + 1);
                let rule = if header & CATEGORICAL == 0 {
                    Rule::AtMost(numbers.next().unwrap_or(0.0))
                } else {
                    let level_count = words.next().unwrap_or(0) as usize;
                    Rule::Among(words.by_ref().take(level_count).collect())
                };
                let (feature, missing_left) = ((header >> FLAG_BITS) as usize, header & MISSING_LEFT != 0);
                Split { feature, rule, missing_left, left, gain: 0.0 }
            });
            match split {
                Some(_) => tree.values.extend(std::iter::repeat_n(0.0, self.width)),
                None => tree.values.extend(numbers.by_ref().take(self.width)),
            }
            tree.nodes.push(Node { row_count: 0, split });
        }
        tree
    }
}
