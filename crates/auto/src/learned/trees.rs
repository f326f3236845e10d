//! Boosted trees that correct the base forecast. Each cross-validation fold has its own ensemble, and a forecast is
//! their mean.

use holdout_models::tree::{Booster, BoostingParams, EarlyStopping, Ensemble, Feature, HuberLoss};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::features::{Query, Signals};
use super::linear::LinearMember;
use super::sampling::{Sampler, build_columns};
use crate::numeric::{MIN_SCALE, compute_present_mean};

/// The trees start from the base forecast plus this fraction of its linear correction.
pub const LINEAR_SHARE: f64 = 0.5;
const MAX_ROWS: usize = 8000;
/// A history of `FULL_LENGTH` slots gets `MAX_ROUNDS` trees, and a shorter one fewer.
const MAX_ROUNDS: f64 = 60.0;
const FULL_LENGTH: f64 = 4000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeMember {
    ensembles: Vec<Ensemble>,
}

impl TreeMember {
    pub fn fit(signals: &Signals, sampler: &Sampler, linear: &LinearMember) -> Option<Self> {
        let span = sampler.count_slots();
        // Early steps are drawn a little more often, as their errors depend more on the features.
        let draw_step = |variate: f64| 1 + (variate.powf(1.3) * sampler.horizon as f64) as usize;
        let queries = sampler.draw_queries((span * sampler.horizon.min(3)).min(MAX_ROWS), 0, draw_step);
        let mut targets = Vec::new();
        let columns = build_columns(queries.iter(), |&query, row| {
            let (base, correction) =
                Self::write_features(signals, linear, query, Some(sampler.get_fold(query.target)), row);
            targets.push(sampler.targets[query.target] - base - LINEAR_SHARE * correction);
        });
        let features = columns.iter().map(|values| Feature { values, is_category: false }).collect_vec();
        let row_weights = queries.iter().map(|query| sampler.get_recency(query.target)).collect_vec();
        let threshold = 0.5 * compute_present_mean(targets.iter().map(|target| target.abs())).max(MIN_SCALE);
        let booster =
            Booster::with_huber_loss(&features, &targets, HuberLoss { threshold, row_weights: &row_weights });
        let fit_without = |(fold, rows): (usize, std::ops::Range<usize>)| {
            let params = BoostingParams {
                rounds: (MAX_ROUNDS * (span as f64 / FULL_LENGTH).min(1.0).sqrt()).ceil() as usize,
                learn_rate: 0.12,
                depth: 6,
                leaves: 12,
                min_leaf: 40,
                min_gain: 0.0,
                mtry: Some(columns.len().div_ceil(3)),
                sample_size: 1.0,
                seed: fold as u64,
            };
            let training_rows =
                (0..rows.start as u32).chain(rows.end as u32..queries.len() as u32).collect_vec();
            training_rows.first()?;
            let stopping = EarlyStopping {
                training_rows: &training_rows,
                validation_rows: &[],
                patience: params.rounds,
            };
            booster.fit(&params, Some(stopping)).ok().map(|fit| fit.ensemble)
        };
        let ensembles = sampler
            .find_fold_rows(&queries)
            .into_iter()
            .enumerate()
            .map(fit_without)
            .collect::<Option<_>>()?;
        Some(Self { ensembles })
    }

    /// Overwrites `row` with the features of `query`. Returns the base forecast and its linear correction.
    pub fn write_features(
        signals: &Signals,
        linear: &LinearMember,
        query: Query,
        fold: Option<usize>,
        row: &mut Vec<f64>,
    ) -> (f64, f64) {
        let (base, correction) = linear.predict(signals, query, fold, row);
        signals.append_context(query, row);
        row.push(correction);
        (base, correction)
    }

    /// Predicts by the ensemble that was fitted without `fold`, or else by the mean of all.
    pub fn predict(&self, columns: &[Vec<f64>], fold: Option<usize>) -> Vec<f64> {
        let (columns, row_count) =
            (columns.iter().map(Vec::as_slice).collect_vec(), columns.first().map_or(0, Vec::len));
        let ensembles = fold.map_or(&self.ensembles[..], |fold| &self.ensembles[fold..=fold]);
        let predictions =
            ensembles.iter().map(|ensemble| ensemble.predict(&columns, row_count)).collect_vec();
        crate::ridge::combine_columns(
            &predictions,
            &vec![1.0 / ensembles.len() as f64; ensembles.len()],
            row_count,
        )
    }
}
