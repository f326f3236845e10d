//! Gradient boosting on histograms, grown leaf by leaf, after LightGBM (Ke and others, 2017).

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::codes::{BinnedFeature, BinningParams};
use super::grow::{TreeBuilder, TreeLimits};
use super::histograms::HistogramSearch;
use super::layout::Layout;
use super::loss::HuberLoss;
use super::{BatchPredictor, BoostingParams, Ensemble, Feature, Link, Target, Tree};
use crate::FitError;

/// The limit over all trees: about 600 MB.
const MAX_TOTAL_LEAVES: f64 = 4e6;
/// The limit on the histogram cells of unsplit leaves: 1 GB.
const MAX_HISTOGRAM_CELLS: f64 = 1.25e8;

/// Boosting trains on `training_rows`, and stops `patience` rounds after its lowest loss on `validation_rows`.
pub struct EarlyStopping<'a> {
    pub training_rows: &'a [u32],
    pub validation_rows: &'a [u32],
    pub patience: usize,
}

pub struct BoostingFit {
    pub ensemble: Ensemble,
    /// The loss on the validation rows, before the first round and after each round.
    pub validation_losses: Vec<f64>,
    /// The scores of the training and validation rows after the last round.
    pub scores: Vec<f64>,
}

impl BoostingFit {
    /// Returns the number of rounds that a run limited by `rounds` and `patience` would keep. It is at most this
    /// run's.
    pub fn count_kept_rounds(&self, rounds: usize, patience: Option<usize>) -> usize {
        let done = rounds.min(self.ensemble.trees.len() / self.ensemble.base.len());
        let Some(patience) = patience.filter(|_| !self.validation_losses.is_empty()) else { return done };
        let is_better = |round: usize, best: usize| {
            round - best <= patience && self.validation_losses[round] < self.validation_losses[best]
        };
        (2..=done).fold(done.min(1), |best, round| if is_better(round, best) { round } else { best })
    }
}

/// Training rows, binned once for any number of runs.
pub struct Booster<'a> {
    columns: Vec<&'a [f64]>,
    target: Target<'a>,
    codes: Vec<BinnedFeature>,
    layout: Layout,
    level_rows: [usize; 2],
    huber_loss: Option<HuberLoss<'a>>,
}

impl<'a> Booster<'a> {
    pub fn new(features: &[Feature<'a>], target: Target<'a>) -> Self {
        Self::from_bin_count(features, target, 255)
    }

    /// Boosts a numeric target from a score of 0 under `loss`. It uses fewer bins, which suits small, noisy samples.
    pub fn with_huber_loss(features: &[Feature<'a>], values: &'a [f64], loss: HuberLoss<'a>) -> Self {
        let target = Target { values, class_count: None };
        Self { huber_loss: Some(loss), ..Self::from_bin_count(features, target, 31) }
    }

    fn from_bin_count(features: &[Feature<'a>], target: Target<'a>, max_bins: usize) -> Self {
        let rows = target.values.len();
        // LightGBM's 10 and 100 would leave a short table no way to split a category.
        let level_rows = [(rows / 100).clamp(1, 10), (rows / 30).clamp(1, 100)];
        let binning = BinningParams {
            max_bins,
            min_rows_per_bin: 3,
            max_levels: 1000,
            min_rows_per_level: level_rows[0],
        };
        let codes = features.iter().map(|feature| BinnedFeature::new(feature, binning)).collect_vec();
        let columns = features.iter().map(|feature| feature.values).collect();
        Self { columns, target, layout: Layout::new(&codes, rows), codes, level_rows, huber_loss: None }
    }

    pub fn fit(
        &self,
        settings: &BoostingParams,
        stopping: Option<EarlyStopping>,
    ) -> Result<BoostingFit, FitError> {
        let (link, rows) = (Link::from_target(self.target), self.target.values.len());
        let all_rows = (0..rows as u32).collect_vec();
        let (training_rows, validation_rows) = stopping
            .as_ref()
            .map_or((&all_rows[..], &[][..]), |stopping| (stopping.training_rows, stopping.validation_rows));
        let base = match self.huber_loss {
            Some(_) => vec![0.0],
            None => link.compute_base_scores(self.target, training_rows),
        };
        let width = base.len();
        let leaves =
            (settings.leaves.min(rows / settings.min_leaf) as f64).min((settings.depth as f64).exp2());
        if leaves * (settings.rounds * width) as f64 > MAX_TOTAL_LEAVES
            || leaves * self.layout.cell_count() as f64 > MAX_HISTOGRAM_CELLS
        {
            return Err(FitError::TooManyLeaves);
        }

        let mut search = HistogramSearch {
            layout: &self.layout,
            settings,
            gradients: Default::default(),
            generator: Xoshiro256PlusPlus::seed_from_u64(settings.seed),
            level_rows: self.level_rows,
            features: self.codes.iter().positions(BinnedFeature::has_variation).collect(),
            scratch: Default::default(),
        };
        let limits = TreeLimits { depth: settings.depth, leaves: Some(settings.leaves) };
        let (mut builder, mut predictor) = (TreeBuilder::default(), BatchPredictor::new(&self.columns, 0));
        let mut training_rows = training_rows.to_vec();
        self.layout.sort_rows(&mut training_rows);
        let (mut scores, mut sample) = (base.repeat(rows), training_rows.clone());
        let validation_target =
            validation_rows.iter().map(|&row| self.target.values[row as usize]).collect_vec();
        let compute_validation_loss = |scores: &[f64]| {
            let validation_scores = validation_rows
                .iter()
                .flat_map(|&row| &scores[row as usize * width..][..width])
                .copied()
                .collect_vec();
            (!validation_rows.is_empty())
                .then(|| link.compute_loss(&link.apply(&validation_scores, width), &validation_target))
        };
        let (mut trees, mut validation_losses, mut best) =
            (Vec::new(), Vec::from_iter(compute_validation_loss(&scores)), 1);
        predictor.select_rows(validation_rows.iter().copied());
        for round in 1..=settings.rounds {
            if settings.sample_size < 1.0 {
                let mut rest: Vec<u32>;
                (sample, rest) =
                    training_rows.iter().partition(|_| search.generator.random_bool(settings.sample_size));
                if sample.is_empty() {
                    std::mem::swap(&mut sample, &mut rest);
                }
                predictor.select_rows(rest.into_iter().chain(validation_rows.iter().copied()));
            }
            search.gradients.start_round(link, self.target.values, &scores, width);
            for output in 0..width {
                if let Some(loss) = self.huber_loss {
                    search.gradients.compute_for_huber_loss(loss);
                } else if !search.gradients.compute_for_output(link, self.target.values, output, width) {
                    return Err(FitError::Numerical);
                }
                builder.rows.clone_from(&sample);
                let tree = builder.build_tree(
                    &mut search,
                    &self.codes,
                    limits,
                    Tree { width: 1, output, ..Tree::default() },
                );
                builder.add_leaf_scores(&tree, &mut scores, width);
                predictor.add_tree_scores(&tree, 0, &mut scores, width);
                trees.push(tree);
            }
            if let Some((loss, stopping)) = compute_validation_loss(&scores).zip(stopping.as_ref()) {
                validation_losses.push(loss);
                best = if loss < validation_losses[best] { round } else { best };
                if round - best >= stopping.patience {
                    break;
                }
            }
            // Without row or feature sampling, every later round would also find no split.
            let is_stuck = trees[trees.len() - width..].iter().all(|tree| tree.nodes.len() == 1);
            if is_stuck && settings.sample_size >= 1.0 && settings.mtry.is_none() {
                break;
            }
        }
        Ok(BoostingFit { ensemble: Ensemble { base, trees, link }, validation_losses, scores })
    }
}
