//! Fitted encodings of categorical features.

use std::sync::{Arc, OnceLock};

use holdout_codec::hash_value;
use holdout_dataset::Rows;
use holdout_spec::Diagnostic;
use holdout_spec::text::format_thousands;
use holdout_stats::{count_codes, find_mode};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::matrix::Feature;
use super::training_data::TrainingData;
use super::values::FeatureValues;
use crate::dataset::FeatureType;

const MAX_DUMMIES: usize = 1000;

/// The codes that occur in a categorical feature. Empty for any other feature.
pub fn list_seen_levels(feature: &Feature) -> Vec<usize> {
    let codes = if feature.levels().is_empty() { &[] } else { &*feature.values };
    count_codes(codes).into_iter().positions(|count| count > 0).collect()
}

/// Maps each level to itself if it is in `seen`, else to the level `other` or the first seen level.
fn map_unseen_levels(feature: &Feature, seen: &[usize]) -> Vec<usize> {
    let other = seen.iter().find(|&&code| feature.levels()[code] == "other");
    let fallback = other.or(seen.first()).copied().unwrap_or(0);
    (0..feature.levels().len())
        .map(|code| if seen.binary_search(&code).is_ok() { code } else { fallback })
        .collect()
}

/// New levels for a category.
#[derive(Serialize, Deserialize)]
pub struct Recoding {
    pub levels: Arc<[String]>,
    /// The new code of each old one, and of a missing value.
    codes: Vec<f64>,
    missing: f64,
}

impl Recoding {
    /// Pools the levels that are not kept, and the missing values if `pools_missing`, into the level `name`.
    fn pool_levels(
        feature: &Feature,
        is_kept: impl Fn(usize) -> bool,
        name: &str,
        pools_missing: bool,
    ) -> Self {
        let mut levels = feature
            .levels()
            .iter()
            .enumerate()
            .filter(|entry| is_kept(entry.0))
            .map(|entry| entry.1.clone())
            .collect_vec();
        let pool = levels.iter().position(|level| level == name).unwrap_or(levels.len()) as f64;
        levels.extend((pool as usize == levels.len()).then(|| name.to_owned()));
        let mut kept = (0..).map(f64::from);
        let codes = (0..feature.levels().len())
            .map(|code| is_kept(code).then(|| kept.next()).flatten().unwrap_or(pool));
        Self {
            levels: levels.into(),
            codes: codes.collect(),
            missing: if pools_missing { pool } else { f64::NAN },
        }
    }

    /// Replaces the levels that the training rows lack.
    pub fn fit_unseen(feature: &Feature) -> Self {
        let codes =
            map_unseen_levels(feature, &list_seen_levels(feature)).into_iter().map(|code| code as f64);
        let levels = if let FeatureType::Category(levels) = &feature.feature_type {
            levels.clone()
        } else {
            Arc::default()
        };
        Self { levels, codes: codes.collect(), missing: f64::NAN }
    }

    pub fn changes_values(&self, feature: &Feature) -> bool {
        feature.values.iter().any(|&code| !code.is_nan() && self.codes[code as usize] != code)
    }

    pub fn fit_unknown(feature: &Feature) -> Self {
        Self::pool_levels(feature, |_| true, "unknown", true)
    }

    /// As `step_other`: the commonest level always stays.
    pub fn fit_other(feature: &Feature, threshold: f64) -> Self {
        let counts = count_codes(&feature.values);
        let total = if threshold < 1.0 { counts.iter().sum::<usize>() as f64 } else { 1.0 };
        let commonest = find_mode(&feature.values);
        let is_common = |code: usize| {
            counts.get(code).is_some_and(|&frequency| frequency > 0 && frequency as f64 / total >= threshold)
        };
        Self::pool_levels(feature, |code| is_common(code) || commonest == Some(code as f64), "other", false)
    }

    pub fn apply(&self, feature: &mut Feature) {
        feature.values = feature
            .values
            .iter()
            .map(|&code| if code.is_nan() { self.missing } else { self.codes[code as usize] })
            .collect();
        feature.feature_type = FeatureType::Category(self.levels.clone());
        feature.may_have_missing &= self.missing.is_nan();
    }
}

/// A column for each level of the training rows but the first.
#[derive(Serialize, Deserialize)]
pub struct DummyEncoding {
    /// Maps each level to itself if the training rows have it, else to `other` or the first level.
    level_map: Vec<usize>,
    pub encoded_levels: Vec<usize>,
    pub reference: Option<usize>,
}

impl DummyEncoding {
    pub fn fit(feature: &Feature, one_hot: bool) -> Result<Self, Diagnostic> {
        let seen = list_seen_levels(feature);
        if seen.len() > MAX_DUMMIES {
            return Err(Diagnostic::from_message(format!(
                "\"{}\" has {} levels, but the limit for dummy variables is {}. Pool its rare levels, or use it as an ID column.",
                feature.name,
                format_thousands(seen.len()),
                format_thousands(MAX_DUMMIES)
            )));
        }
        let first = seen.first().copied();
        Ok(Self {
            level_map: map_unseen_levels(feature, &seen),
            encoded_levels: seen.into_iter().skip(usize::from(!one_hot)).collect(),
            reference: first.filter(|_| !one_hot),
        })
    }

    pub fn has_unseen_level(&self, feature: &Feature) -> bool {
        let is_new = |code: usize| self.level_map[code] != code;
        (0..self.level_map.len()).any(is_new)
            && feature.values.iter().any(|&code| !code.is_nan() && is_new(code as usize))
    }

    pub fn apply(&self, feature: &Feature) -> Vec<Feature<'static>> {
        // A row's code is the index of its dummy column. The reference level's code is one past the last.
        let find_dummy_index =
            |level| self.encoded_levels.binary_search(level).unwrap_or(self.encoded_levels.len()) as u16;
        let dummy_indices = self.level_map.iter().map(find_dummy_index).collect_vec();
        let codes =
            feature.values.iter().map(|&level| dummy_indices.get(level as usize).copied().unwrap_or(0));
        let codes: Arc<[u16]> = codes.collect();
        let dummy = |(code, &level): (u16, &usize)| {
            let mut values = FeatureValues::Dummy { codes: codes.clone(), code, numbers: OnceLock::new() };
            if feature.may_have_missing {
                let cells = values.to_mut().iter_mut().zip(&*feature.values);
                cells.filter(|pair| pair.1.is_nan()).for_each(|pair| *pair.0 = f64::NAN);
            }
            feature.with_derived_values(&feature.levels()[level], FeatureType::Number, values)
        };
        (0..).zip(&self.encoded_levels).map(dummy).collect()
    }
}

/// The positions of the training rows that stay when no class may have over `ratio` times the rarest one's.
pub fn downsample(training: &TrainingData, ratio: f64) -> Rows {
    let rarest = count_codes(&training.target).into_iter().filter(|&count| count > 0).min().unwrap_or(0);
    let get_random_key = |row: &usize| hash_value(&(training.seed, *row));
    let by_class = (0..training.target.len()).into_group_map_by(|&row| training.target[row] as usize);
    let kept = by_class.into_values().flat_map(|rows| {
        rows.into_iter().sorted_by_cached_key(get_random_key).take((rarest as f64 * ratio) as usize)
    });
    kept.sorted_unstable().collect()
}
