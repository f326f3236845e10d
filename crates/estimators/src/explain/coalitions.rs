//! The coalitions of features that are evaluated, and how their predictions give Shapley values. A coalition takes
//! its features from the explained row, and the others from one background row.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

pub enum Coalitions {
    /// Every subset of this many players. The bits of a coalition's index are its members.
    All(usize),
    /// For each draw, the rank of every player in a permutation. Each is traversed forwards and backwards, which is
    /// exact unless three or more features interact.
    Permutations(Vec<Vec<usize>>),
}

impl Coalitions {
    pub fn sample_permutations(player_count: usize, draw_count: usize, generator: &mut Pcg64Mcg) -> Self {
        let mut permutations = vec![(0..player_count).collect_vec(); draw_count];
        permutations.iter_mut().for_each(|ranks| ranks.shuffle(generator));
        Self::Permutations(permutations)
    }

    /// Counts the coalitions of one draw. The first is empty.
    pub fn count_per_draw(&self) -> usize {
        match self {
            Self::All(player_count) => 1 << player_count,
            Self::Permutations(permutations) => 2 * permutations[0].len(),
        }
    }

    /// Returns the index of the coalition of all players.
    pub fn get_full_index(&self) -> usize {
        match self {
            Self::All(_) => self.count_per_draw() - 1,
            Self::Permutations(permutations) => permutations[0].len(),
        }
    }

    /// In a permutation, the players join in the order of their ranks and then leave in the same order.
    pub fn has_player(&self, draw: usize, coalition: usize, player: usize) -> bool {
        match self {
            Self::All(_) => (coalition >> player) & 1 == 1,
            Self::Permutations(permutations) => {
                let ranks = &permutations[draw % permutations.len()];
                (ranks[player] + 1..=ranks[player] + ranks.len()).contains(&coalition)
            }
        }
    }

    /// Adds the Shapley values of one draw to `values`, from the prediction of each of its coalitions.
    pub fn add_contributions(&self, draw: usize, predictions: &[f64], values: &mut [f64]) {
        let player_count = values.len();
        match self {
            Self::All(_) => {
                let weights = (0..player_count)
                    .map(|size| compute_shapley_weight(size, player_count - 1 - size))
                    .collect_vec();
                for (player, value) in values.iter_mut().enumerate() {
                    for without in
                        (0..self.count_per_draw()).filter(|coalition| (coalition >> player) & 1 == 0)
                    {
                        let gain = predictions[without | (1 << player)] - predictions[without];
                        *value += weights[without.count_ones() as usize] * gain;
                    }
                }
            }
            Self::Permutations(permutations) => {
                let get_change =
                    |from: usize| predictions[(from + 1) % (2 * player_count)] - predictions[from];
                for (value, &rank) in values.iter_mut().zip(&permutations[draw % permutations.len()]) {
                    *value += (get_change(rank) - get_change(rank + player_count)) / 2.0;
                }
            }
        }
    }
}

/// Returns `before! after! / (before + after + 1)!`, the fraction of permutations in which a player follows `before`
/// given players and precedes `after` others.
pub fn compute_shapley_weight(before: usize, after: usize) -> f64 {
    (1..=after).map(|count| count as f64 / (before + count) as f64).product::<f64>()
        / (before + after + 1) as f64
}
