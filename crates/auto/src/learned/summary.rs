//! The residuals and the regressors' effects of the learned members, in the units of the series.

use holdout_series::Effect;
use itertools::Itertools;

use super::features::{Query, Signals};
use super::members::MEMBER_NAMES;
use super::{LearnedModel, PreparedSeries};
use crate::adjustment::{Term, read_regressor};
use crate::numeric::compute_present_mean;
use crate::series::Series;
use crate::summary::FitSummary;

/// The change in a numeric covariate over which its slope is measured, in standard deviations.
const SLOPE_STEP: f64 = 0.5;

impl LearnedModel {
    pub fn summarise(&self, series: &Series) -> FitSummary {
        let prepared = PreparedSeries::new(series, &self.transform, &self.adjustment, self.cycles);
        let signals =
            Signals::new(&prepared, series.timestamps.unwrap_or_default(), &self.profiles, self.cycles);
        let first_target = series.values.len() - self.training_length + 1;
        let queries = (first_target..series.values.len())
            .map(|target| Query { origin: target - 1, target })
            .collect_vec();
        let mut residuals = vec![f64::NAN; first_target];
        residuals.extend(queries.iter().zip(self.members.predict(&signals, &queries, None)).map(
            |(query, point)| {
                series.values[query.target]
                    - self.transform.invert(point.value + signals.get_adjustment(query.target))
            },
        ));

        let transformed = self.transform.apply_to_all(series.values);
        let without_effects = crate::numeric::subtract_values(&transformed, &prepared.components.effects);
        let regression = &self.adjustment.regression;
        let strongest_terms = regression
            .terms
            .iter()
            .sorted_by(|a, b| b.t_statistic.total_cmp(&a.t_statistic))
            .unique_by(|term| &term.name);
        let optional_names = [
            (self.adjustment.annual.is_some(), "Yearly pattern from earlier years"),
            (self.adjustment.special_days.is_some(), "Recurring special days"),
            (self.classical.is_some(), "ETS, ARIMA and Theta"),
        ];
        let optional_names = optional_names.into_iter().filter_map(|(is_used, name)| is_used.then_some(name));
        FitSummary {
            member_names: MEMBER_NAMES.into_iter().chain(optional_names).map(String::from).collect(),
            effects: strongest_terms.map(|term| self.measure_effect(term, series, &prepared)).collect(),
            unused_regressors: regression.unused.clone(),
            residuals,
            adjusted_values: self.transform.invert_all(&without_effects),
            ignored_slots: Vec::new(),
        }
    }

    /// Returns the mean effect of one more unit of the term's regressor over the latest slots, and for a flag over the
    /// latest slots at which it was unusual.
    fn measure_effect(&self, term: &Term, series: &Series, prepared: &PreparedSeries) -> Effect {
        let covariate = read_regressor(&series.regressors, &term.name).unwrap_or_default();
        let regression = &self.adjustment.regression;
        let compute_slope = |slot: usize| {
            let (value, step) = (covariate[slot], SLOPE_STEP * term.scale);
            let others = prepared.targets[slot] + prepared.components.total[slot]
                - regression.compute_effect(&term.name, slot, value);
            let evaluate = |value: f64| {
                self.transform.invert(others + regression.compute_effect(&term.name, slot, value))
            };
            let (low, high) = if term.is_flag { (0.0, 1.0) } else { (value - step, value + step) };
            (evaluate(high) - evaluate(low)) / (high - low)
        };
        let slots = (0..series.values.len()).rev().filter(|&slot| {
            !series.values[slot].is_nan() && (!term.is_flag || covariate[slot] != term.get_baseline(slot))
        });
        let estimate = compute_present_mean(slots.take((4 * self.cycles.long).max(28)).map(compute_slope));
        Effect {
            name: term.name.clone(),
            estimate,
            std_error: estimate.abs() / term.t_statistic,
            centre: term.get_baseline(0),
        }
    }
}
