use super::scan::{NodeStats, Sums};

/// A node's responses as fixed-point integers: one plane for regression or two classes, otherwise one per class in
/// the node.
#[derive(Default)]
pub struct Responses {
    pub row_count: usize,
    pub weight: u32,
    /// Plane-major.
    pub sums: Vec<Sums>,
    pub totals: Vec<Sums>,
    pub min_side_weight: f64,
}

impl Responses {
    pub fn get_node_stats(&self, plane: usize) -> NodeStats {
        NodeStats { sums: self.totals[plane], min_side_weight: self.min_side_weight }
    }

    pub fn add_plane(&mut self, sums: impl Iterator<Item = Sums>) {
        let start = self.sums.len();
        self.sums.extend(sums);
        self.totals.push(self.sums[start..].iter().sum());
    }
}
