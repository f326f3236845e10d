//! Maps the tuned parameters to a unit cube, in which a log range is uniform and listed numbers are spaced by rank.

use std::f64::consts::FRAC_1_SQRT_2;

use holdout_spec::{Dimension, Domain};
use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A position in the space is a fraction of each domain, from 0 to 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchSpace(Vec<Domain>);

/// Counts the values of a domain that has no order.
fn count_unordered_values(domain: &Domain) -> Option<usize> {
    match domain {
        Domain::Values(values) if !values.iter().all(Value::is_number) => Some(values.len()),
        _ => None,
    }
}

impl SearchSpace {
    pub fn new(domains: impl IntoIterator<Item = Domain>) -> Self {
        let number = |value: &Value| value.as_f64().unwrap_or(0.0);
        let in_order = |domain| match domain {
            Domain::Values(values) => Domain::Values(
                values.into_iter().unique().sorted_by(|a, b| number(a).total_cmp(&number(b))).collect(),
            ),
            range => range,
        };
        Self(domains.into_iter().map(in_order).collect())
    }

    pub fn from_dimensions(dimensions: &[Dimension]) -> Self {
        Self::new(dimensions.iter().map(|dimension| dimension.domain.clone()))
    }

    pub fn to_point(&self, position: &[f64]) -> Vec<Value> {
        self.0.iter().zip(position).map(|(domain, &fraction)| domain.value_at(fraction)).collect()
    }

    /// `None` if `point` lies outside the space.
    pub fn to_position(&self, point: &[Value]) -> Option<Vec<f64>> {
        let fractions = self.0.iter().zip(point).map(|(domain, value)| domain.find_fraction(value));
        fractions.collect::<Option<_>>().filter(|_| point.len() == self.0.len())
    }

    /// Encodes `position` so that Euclidean distance is meaningful: any two unordered values are 1 apart.
    pub(super) fn to_coordinates(&self, position: &[f64]) -> Vec<f64> {
        let mut coordinates = Vec::with_capacity(position.len());
        for (domain, &fraction) in self.0.iter().zip(position) {
            match count_unordered_values(domain) {
                Some(count) => coordinates.extend(
                    (0..count)
                        .map(|index| f64::from(index == (fraction * count as f64) as usize) * FRAC_1_SQRT_2),
                ),
                None => coordinates.push(fraction),
            }
        }
        coordinates
    }

    pub(super) fn sample_uniform(&self, generator: &mut Pcg64Mcg) -> Vec<f64> {
        self.0.iter().map(|domain| domain.snap_fraction(generator.random())).collect()
    }

    /// Samples a position within `radius` of `position` along each dimension. Where adjacent values are further
    /// apart than that, it changes the value with probability `radius`.
    pub(super) fn sample_neighbor(
        &self,
        position: &[f64],
        radius: f64,
        generator: &mut Pcg64Mcg,
    ) -> Vec<f64> {
        let moved = |(domain, &fraction): (&Domain, &f64)| {
            let (step, is_forced) =
                (generator.random_range(-1.0..1.0_f64), generator.random::<f64>() < radius);
            let stepped = domain.snap_fraction(fraction + radius * step);
            match (count_unordered_values(domain), is_forced) {
                (Some(_), true) => domain.snap_fraction(step.abs()),
                (Some(_), false) => fraction,
                (None, true) if stepped == fraction => domain.snap_fraction(fraction + step),
                (None, _) => stepped,
            }
        };
        self.0.iter().zip(position).map(moved).collect()
    }
}

pub(super) fn is_new(position: &[f64], known: &[Vec<f64>]) -> bool {
    known.iter().all(|other| other.iter().zip(position).any(|(a, b)| (a - b).abs() > 1e-6))
}
