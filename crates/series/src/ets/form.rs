use std::fmt;

use serde::{Deserialize, Serialize};

/// How the errors or the season enter an ETS model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Component {
    Additive,
    Multiplicative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trend {
    Additive,
    Damped,
}

/// The error, trend and season of an ETS model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    pub error: Component,
    pub trend: Option<Trend>,
    pub season: Option<Component>,
}

impl Form {
    /// Simple exponential smoothing.
    pub const SIMPLE: Self = Self { error: Component::Additive, trend: None, season: None };

    /// Iterates over the candidate forms. Additive errors with a multiplicative season are unstable, and are
    /// excluded.
    pub(super) fn iter_candidates() -> impl Iterator<Item = Self> {
        use Component::{Additive, Multiplicative};
        let pairs = [
            (Additive, None),
            (Additive, Some(Additive)),
            (Multiplicative, None),
            (Multiplicative, Some(Additive)),
            (Multiplicative, Some(Multiplicative)),
        ];
        let trends = [None, Some(Trend::Damped), Some(Trend::Additive)];
        pairs.into_iter().flat_map(move |(error, season)| trends.map(|trend| Self { error, trend, season }))
    }

    pub(super) fn has_relative_errors(self) -> bool {
        self.error == Component::Multiplicative
    }

    pub(super) fn has_seasonal_factors(self) -> bool {
        self.season == Some(Component::Multiplicative)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let letter = |component| match component {
            None => "N",
            Some(Component::Additive) => "A",
            Some(Component::Multiplicative) => "M",
        };
        let trend = match self.trend {
            None => "N",
            Some(Trend::Additive) => "A",
            Some(Trend::Damped) => "Ad",
        };
        write!(f, "ETS({},{trend},{})", letter(Some(self.error)), letter(self.season))
    }
}
