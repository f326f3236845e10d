//! Finds the slots at which a series is always 0, such as the days on which a shop is closed.

use std::collections::BTreeMap;

use holdout_series::{Regressor, RegressorKind};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::dates::{DayRule, get_day};
use crate::series::Series;

/// The odds against chance that a rule needs, given its prior probability.
const MIN_ODDS: f64 = 10.0;
/// The prior probability that one phase of a season is closed is this over its period.
const PHASE_PRIOR: f64 = 0.1;
const MIN_CLOSED_CYCLES: usize = 3;
const COVARIATE_PRIOR: f64 = 0.1;
const EVENT_PRIOR: f64 = 0.5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Closures {
    /// Each seasonal period with its closed phases, ascending.
    phases: Vec<(usize, Vec<usize>)>,
    /// Regressors, each with the value at which the series is 0. `None` stands for the pooled public holidays.
    pub flags: Vec<(Option<String>, f64)>,
    day_rules: Vec<DayRule>,
}

/// The values that no closure explains yet.
struct Evidence {
    values: Vec<f64>,
    /// For each slot, the numbers of zeros and of values from it to the end.
    suffix_counts: Vec<(usize, usize)>,
}

impl Evidence {
    fn new(values: Vec<f64>) -> Self {
        let mut suffix_counts = vec![(0, 0); values.len() + 1];
        for (slot, value) in values.iter().enumerate().rev() {
            let (zero_count, count) = suffix_counts[slot + 1];
            suffix_counts[slot] =
                (zero_count + usize::from(*value == 0.0), count + usize::from(!value.is_nan()));
        }
        Self { values, suffix_counts }
    }

    /// Tests whether the latest zeros among the ascending `slots` are too many for the rate of zeros elsewhere since
    /// then. `slots_per_trial` of them count as one trial.
    fn is_closed(
        &self,
        slots: impl DoubleEndedIterator<Item = usize>,
        prior: f64,
        min_count: usize,
        slots_per_trial: f64,
    ) -> bool {
        let present = slots.rev().filter(|&slot| !self.values[slot].is_nan());
        let run = present.take_while(|&slot| self.values[slot] == 0.0).collect_vec();
        let Some(&first) = run.last().filter(|_| run.len() >= min_count) else { return false };
        let compute_rate = |start: usize| {
            let (zero_count, count) = self.suffix_counts[start];
            ((zero_count - run.len()) as f64 + 1.0) / ((count - run.len()) as f64 + 2.0)
        };
        prior > MIN_ODDS * compute_rate(first).max(compute_rate(0)).powf(run.len() as f64 / slots_per_trial)
    }

    fn without_closed(&self, is_closed: &[bool]) -> Self {
        Self::new(mask_closed_slots(&self.values, is_closed))
    }
}

fn mask_closed_slots(values: &[f64], is_closed: &[bool]) -> Vec<f64> {
    values
        .iter()
        .zip(is_closed)
        .map(|(&value, &is_closed)| if is_closed && value == 0.0 { f64::NAN } else { value })
        .collect()
}

fn is_flag_set(regressors: &[Regressor], (name, value): (Option<&str>, f64), slot: usize) -> bool {
    let is_selected = |regressor: &&Regressor| {
        name.map_or(regressor.kind == RegressorKind::PublicHoliday, |name| regressor.name == name)
    };
    regressors.iter().filter(is_selected).any(|regressor| regressor.values[slot] == value)
}

impl Closures {
    /// `slots_per_day` is `None` unless each slot lies within one day.
    pub fn fit(series: &Series, periods: &[usize], slots_per_day: Option<f64>) -> Self {
        let (mut closures, slot_count) = (Self::default(), series.values.len());
        if !series.values.contains(&0.0) {
            return closures;
        }
        let mut evidence = Evidence::new(series.values.to_vec());
        for period in periods.iter().copied().filter(|&period| period > 1 && period < slot_count).sorted() {
            let is_closed = |&phase: &usize| {
                evidence.is_closed(
                    (phase..slot_count).step_by(period),
                    PHASE_PRIOR / period as f64,
                    MIN_CLOSED_CYCLES,
                    1.0,
                )
            };
            let phases = (0..period).filter(is_closed).collect_vec();
            if !phases.is_empty() {
                closures.phases.push((period, phases));
                evidence = evidence.without_closed(&closures.mark_slots(series, slot_count));
            }
        }

        let slots_per_trial = slots_per_day.unwrap_or(1.0).max(1.0);
        let flags = series.regressors.iter().flat_map(|regressor| match regressor.kind {
            RegressorKind::Covariate => vec![
                (Some(regressor.name), 0.0, COVARIATE_PRIOR),
                (Some(regressor.name), 1.0, COVARIATE_PRIOR),
            ],
            _ => vec![(Some(regressor.name), 1.0, EVENT_PRIOR)],
        });
        for (name, value, prior) in flags.chain([(None, 1.0, COVARIATE_PRIOR)]) {
            let slots = (0..slot_count)
                .filter(|&slot| is_flag_set(&series.regressors, (name, value), slot))
                .collect_vec();
            // Only a named holiday or event may have been open in the past.
            let is_consistent = prior == EVENT_PRIOR
                || 20 * slots.iter().filter(|&&slot| series.values[slot].abs() > 0.0).count() <= slots.len();
            if is_consistent && evidence.is_closed(slots.into_iter(), prior, 1, slots_per_trial) {
                closures.flags.push((name.map(String::from), value));
            }
        }

        if let Some(timestamps) = series.timestamps.filter(|_| slots_per_day.is_some()) {
            evidence = evidence.without_closed(&closures.mark_slots(series, slot_count));
            let mut slots_by_rule: BTreeMap<DayRule, Vec<usize>> = BTreeMap::new();
            for (day, slots) in &(0..slot_count).chunk_by(|&slot| get_day(timestamps[slot])) {
                let slots = slots.collect_vec();
                DayRule::list_for_day(day)
                    .into_iter()
                    .for_each(|rule| slots_by_rule.entry(rule).or_default().extend(&slots));
            }
            // A zero that a likelier rule explains is no evidence for another.
            for (rule, slots) in
                slots_by_rule.into_iter().sorted_by(|a, b| b.0.get_prior().total_cmp(&a.0.get_prior()))
            {
                if evidence.is_closed(
                    slots.iter().copied(),
                    rule.get_prior(),
                    slots_per_trial.round() as usize,
                    slots_per_trial,
                ) {
                    closures.day_rules.push(rule);
                    let mut values = evidence.values;
                    slots.iter().for_each(|&slot| values[slot] = f64::NAN);
                    evidence = Evidence::new(values);
                }
            }
        }
        closures
    }

    /// Returns whether each of the first `slot_count` slots is closed. It reads no value of the series.
    pub fn mark_slots(&self, series: &Series, slot_count: usize) -> Vec<bool> {
        let is_closed = |slot: usize| {
            let has_closed_date = |timestamps: &[i64]| {
                DayRule::list_for_day(get_day(timestamps[slot]))
                    .iter()
                    .any(|rule| self.day_rules.contains(rule))
            };
            self.phases.iter().any(|(period, phases)| phases.binary_search(&(slot % period)).is_ok())
                || self
                    .flags
                    .iter()
                    .any(|(name, value)| is_flag_set(&series.regressors, (name.as_deref(), *value), slot))
                || !self.day_rules.is_empty() && series.timestamps.is_some_and(has_closed_date)
        };
        (0..slot_count).map(is_closed).collect()
    }

    /// Returns the values with the zeros of closed slots as missing, so that they distort no level or pattern.
    pub fn mask_values(&self, series: &Series) -> Vec<f64> {
        mask_closed_slots(series.values, &self.mark_slots(series, series.values.len()))
    }

    /// Returns whether a closed phase has had a value other than 0 in its latest cycle up to `origin`.
    pub fn has_reopened(&self, values: &[f64], origin: usize, target: usize) -> bool {
        self.phases.iter().filter(|(period, phases)| phases.binary_search(&(target % period)).is_ok()).any(
            |(period, _)| {
                let latest = target.checked_sub((target - origin).next_multiple_of(*period));
                latest.is_some_and(|slot| values[slot].abs() > 0.0)
            },
        )
    }

    pub fn iter_periods(&self) -> impl Iterator<Item = usize> {
        self.phases.iter().map(|(period, _)| *period)
    }
}
