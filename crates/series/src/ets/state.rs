//! The ETS recursions, and the layout of their parameters in one vector for the optimiser.

use super::{Form, Trend};
use crate::least_squares::{Bounds, UNBOUNDED};
use crate::limits::MAX_PERIOD;
use crate::numeric::fit_line;
use crate::season::Season;

const UNIT_INTERVAL: Bounds = (1e-4, 0.9999);
const DAMPING: Bounds = (0.8, 0.98);

/// Initial values of α and γ. A seasonal likelihood often has two local maxima: a stable season with a variable
/// level, and the reverse.
pub const STARTS: [(f64, f64); 2] = [(0.4, 0.05), (0.2, 0.6)];

pub struct State {
    pub alpha: f64,
    pub beta: f64,
    pub gamma: f64,
    pub phi: f64,
    pub level: f64,
    slope: f64,
    season: [f64; MAX_PERIOD],
    period: usize,
    position: usize,
    is_multiplicative: bool,
}

/// Starting values and bounds, in the order that [`State::new`] reads them.
pub fn build_initial_parameters(
    y: &[f64],
    period: usize,
    form: Form,
    (alpha, gamma): (f64, f64),
) -> (Vec<f64>, Vec<Bounds>) {
    let season = form.season.map(|_| Season::fit_classical(y, period, form.has_seasonal_factors()));
    let adjusted = season.as_ref().map_or_else(|| y.to_vec(), |season| season.remove_from(y));
    let early = &adjusted[..y.len().min(10.max(period))];
    let (intercept, slope) = fit_line(early);
    // A steep initial slope would make the first forecast of a positive series negative.
    let level = if form.trend.is_some() && intercept * early[0] > 0.0 { intercept } else { early[0] };
    let mut point = vec![(alpha, UNIT_INTERVAL), (level, UNBOUNDED)];
    if let Some(trend) = form.trend {
        let slope = if form.has_relative_errors() { slope.max(-0.05 * level) } else { slope };
        point.extend([(0.1, UNIT_INTERVAL), (slope, UNBOUNDED)]);
        point.extend((trend == Trend::Damped).then_some((0.95, DAMPING)));
    }
    if let Some(season) = season {
        point.push((gamma, UNIT_INTERVAL));
        point.extend((0..period - 1).map(|t| (season.get_term(t), UNBOUNDED)));
    }
    point.into_iter().unzip()
}

impl State {
    /// β is stored as a fraction of α, and γ as a fraction of 1 − α, which makes the usual parameter region a box.
    /// The last seasonal state is determined by the others.
    pub fn new(form: Form, period: usize, parameters: &[f64]) -> Self {
        let mut parameters = parameters.iter().copied();
        let mut next = || parameters.next().unwrap_or(f64::NAN);
        let (alpha, level) = (next(), next());
        let (beta, slope) = if form.trend.is_some() { (alpha * next(), next()) } else { (0.0, 0.0) };
        let phi = if form.trend == Some(Trend::Damped) { next() } else { 1.0 };
        let (gamma, period) = if form.season.is_some() { ((1.0 - alpha) * next(), period) } else { (0.0, 1) };
        let is_multiplicative = form.has_seasonal_factors();
        let mut season = [0.0; MAX_PERIOD];
        season[..period - 1].fill_with(next);
        season[period - 1] = if is_multiplicative { period as f64 } else { 0.0 } - season.iter().sum::<f64>();
        Self { alpha, beta, gamma, phi, level, slope, season, period, position: 0, is_multiplicative }
    }

    /// Returns the seasonal factor that scales the next value's error, or 1 without a multiplicative season.
    pub fn get_seasonal_factor(&self) -> f64 {
        if self.is_multiplicative { self.season[self.position] } else { 1.0 }
    }

    /// Returns the forecast of the next value, then updates the state with `value`, if it is present.
    #[inline(always)]
    pub fn advance_step(&mut self, value: Option<f64>) -> f64 {
        let slope = self.phi * self.slope;
        let (base, season) = (self.level + slope, &mut self.season[self.position]);
        let forecast = if self.is_multiplicative { base * *season } else { base + *season };
        let (level_error, season_error) = match value {
            None => (0.0, 0.0),
            Some(value) if self.is_multiplicative => (value / *season - base, value / base - *season),
            Some(value) => (value - *season - base, value - forecast),
        };
        self.level = base + self.alpha * level_error;
        self.slope = slope + self.beta * level_error;
        *season += self.gamma * season_error;
        self.position = if self.position + 1 == self.period { 0 } else { self.position + 1 };
        forecast
    }
}
