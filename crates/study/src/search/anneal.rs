//! Simulated annealing: a random walk over neighbouring candidates that accepts a worse one with decreasing
//! probability (Kirkpatrick, Gelatt and Vecchi, 1983).

use holdout_spec::AnnealingMove;
use holdout_stats::compute_median;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::Value;

use super::observation::Observation;
use super::space::{SearchSpace, is_new};

/// The factor that each iteration applies to the temperature.
const COOLING_FACTOR: f64 = 0.93;
const RADIUS_RANGE: std::ops::Range<f64> = 0.05..0.3;

pub struct Annealer {
    generator: Pcg64Mcg,
    restart: usize,
    /// The index of the current candidate. `None` means the best one.
    current: Option<usize>,
    steps_since_best: usize,
    /// The absolute change in loss of each step. Their median scales the temperature.
    changes: Vec<f64>,
}

impl Annealer {
    /// The search returns to the best candidate after `restart` steps without an improvement.
    pub fn new(seed: u64, restart: usize) -> Self {
        let generator = Pcg64Mcg::seed_from_u64(seed ^ (1 << 32));
        Self { generator, restart, current: None, steps_since_best: 0, changes: Vec::new() }
    }

    /// Returns an untried neighbour of the current candidate, widening the radius until it finds one.
    pub fn propose_neighbor(
        &mut self,
        space: &SearchSpace,
        observations: &[Observation],
    ) -> Option<Vec<Value>> {
        let current = self.current.or(Observation::rank_by_loss(observations).first().copied())?;
        let from = space.to_position(&observations[current].point)?;
        let known =
            observations.iter().filter_map(|observation| space.to_position(&observation.point)).collect_vec();
        let radius = self.generator.random_range(RADIUS_RANGE);
        let radii = (0..1000).map(|attempt| (radius + f64::from(attempt) / 200.0).min(1.0));
        let mut positions = radii.map(|radius| space.sample_neighbor(&from, radius, &mut self.generator));
        positions.find(|position| is_new(position, &known)).map(|position| space.to_point(&position))
    }

    /// Accepts or rejects the last of `observations`.
    pub fn evaluate_last_step(&mut self, observations: &[Observation]) -> AnnealingMove {
        let last = observations.len() - 1;
        let best = Observation::rank_by_loss(&observations[..last]).first().copied();
        let [current_loss, best_loss, new_loss] = [self.current.or(best), best, Some(last)]
            .map(|index| index.and_then(|index| observations[index].loss).unwrap_or(f64::INFINITY));
        self.changes.extend(Some((new_loss - current_loss).abs()).filter(|change| change.is_finite()));
        let temperature =
            compute_median(&self.changes).unwrap_or(0.0) * COOLING_FACTOR.powi(self.changes.len() as i32);
        let is_accepted = new_loss == current_loss
            || self.generator.random::<f64>() < ((current_loss - new_loss) / temperature).exp();
        self.steps_since_best += 1;
        let (outcome, current) = match () {
            () if new_loss < best_loss => (AnnealingMove::Best, None),
            () if self.steps_since_best >= self.restart => (AnnealingMove::Restart, None),
            () if new_loss < current_loss => (AnnealingMove::Better, Some(last)),
            () if is_accepted => (AnnealingMove::Accepted, Some(last)),
            () => (AnnealingMove::Discarded, self.current),
        };
        if matches!(outcome, AnnealingMove::Best | AnnealingMove::Restart) {
            self.steps_since_best = 0;
        }
        self.current = current;
        outcome
    }
}
