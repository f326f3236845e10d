//! Decision trees, random forests and gradient boosting.
//!
//! All three use one [`grow::TreeBuilder`], which asks a search for each node's best split: [`Cart`] scans the
//! node's rows, and [`Booster`] scans histograms of them. Both sum integers and score four features at once.

mod boost;
mod boosting_params;
mod cart;
mod codes;
mod ensemble;
mod grow;
mod histograms;
mod layout;
mod levels;
mod loss;
mod prune;
mod responses;
mod scan;
mod thresholds;

use serde::{Deserialize, Serialize};

pub use self::boost::{Booster, BoostingFit, EarlyStopping};
pub use self::boosting_params::BoostingParams;
pub use self::cart::{Cart, CartBuilder, TreeParams};
pub use self::ensemble::{BatchPredictor, Ensemble, Link};
pub use self::loss::HuberLoss;

/// A feature of the training rows. NaN is missing.
#[derive(Clone, Copy)]
pub struct Feature<'a> {
    pub values: &'a [f64],
    /// If true, `values` are level indices.
    pub is_category: bool,
}

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub values: &'a [f64],
    /// The number of classes, if `values` are class indices.
    pub class_count: Option<usize>,
}

/// The root is node 0, and a node comes before its children.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// `width` values per node: its prediction as a leaf.
    pub values: Vec<f64>,
    pub width: usize,
    /// The index of the first ensemble score that `values` add to. A boosted tree is for one class.
    pub output: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The number of training rows in the node, counting bootstrap duplicates.
    pub row_count: u32,
    pub split: Option<Split>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub feature: usize,
    /// The condition that sends a row to the left child.
    pub rule: Rule,
    pub missing_left: bool,
    /// The right child is the next node.
    pub left: usize,
    /// The decrease in squared error or Gini impurity, summed over the rows. In boosting, twice the decrease in the
    /// loss.
    pub gain: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    AtMost(f64),
    /// Level indices, in ascending order.
    Among(Vec<u32>),
}

impl Split {
    pub fn goes_left(&self, value: f64) -> bool {
        match &self.rule {
            _ if value.is_nan() => self.missing_left,
            Rule::AtMost(threshold) => value <= *threshold,
            Rule::Among(levels) => levels.binary_search(&(value as u32)).is_ok(),
        }
    }
}

impl Tree {
    pub fn get_node_value(&self, node: usize) -> &[f64] {
        &self.values[node * self.width..][..self.width]
    }

    /// Adds each split's gain to its feature's entry in `gains`.
    pub fn add_gains(&self, gains: &mut [f64]) {
        self.nodes.iter().flat_map(|node| &node.split).for_each(|split| gains[split.feature] += split.gain);
    }

    fn push_leaf(&mut self, row_count: u32, value: impl IntoIterator<Item = f64>) {
        self.nodes.push(Node { row_count, split: None });
        self.values.extend(value);
    }
}
