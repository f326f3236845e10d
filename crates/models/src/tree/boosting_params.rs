/// The hyperparameters and the seed of one boosting run.
#[derive(Clone, Copy, Debug)]
pub struct BoostingParams {
    /// A round is one tree, or one for each of more than two classes.
    pub rounds: usize,
    pub learn_rate: f64,
    pub depth: usize,
    pub leaves: usize,
    pub min_leaf: usize,
    pub min_gain: f64,
    /// The number of features sampled at each node.
    pub mtry: Option<usize>,
    /// The probability that a row is sampled in a round.
    pub sample_size: f64,
    pub seed: u64,
}
