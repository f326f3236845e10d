//! Exponential smoothing in state-space form (Hyndman, Koehler, Snyder and Grose, 2002).

mod form;
mod state;

use serde::{Deserialize, Serialize};

pub use self::form::{Component, Form, Trend};
use self::state::{STARTS, State, build_initial_parameters};
use crate::error::{Error, require_length};
use crate::least_squares::minimize_squares;
use crate::limits::MAX_PERIOD;
use crate::numeric::{GeometricMean, compute_aicc, dot, is_all_positive};
use crate::path::ModelRun;

/// A form whose AICc exceeds the best by this much is never selected.
const MAX_AICC_DIFFERENCE: f64 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ets {
    pub form: Form,
    period: usize,
    parameters: Vec<f64>,
    sigma: f64,
    aicc: f64,
}

impl Ets {
    pub fn get_period(&self) -> Option<usize> {
        self.form.season.map(|_| self.period)
    }

    /// Returns up to `count` forms with the lowest AICc, best first.
    pub fn select_models(y: &[f64], period: usize, count: usize) -> Result<Vec<Self>, Error> {
        let mut models = vec![Self::fit(y, period, Form::SIMPLE)?];
        let others = Form::iter_candidates().skip(1).filter_map(|form| Self::fit(y, period, form).ok());
        models.extend(others.filter(|model| y.len() > model.parameters.len() + 3));
        models.sort_by(|a, b| a.aicc.total_cmp(&b.aicc));
        let max_aicc = models[0].aicc + MAX_AICC_DIFFERENCE;
        models.retain(|model| model.aicc < max_aicc);
        models.truncate(count);
        Ok(models)
    }

    /// Maximum likelihood, over the smoothing parameters and the initial states together.
    pub fn fit(y: &[f64], period: usize, form: Form) -> Result<Self, Error> {
        if form.season.is_some() && !((2..=MAX_PERIOD).contains(&period) && y.len() >= 2 * period) {
            return Err(Error::NoSeason("Seasonal ETS"));
        }
        if (form.has_relative_errors() || form.has_seasonal_factors()) && !is_all_positive(y) {
            return Err(Error::NotPositive("Multiplicative ETS"));
        }
        let weighted = |parameters: &[f64], errors: &mut [f64]| {
            let weight = write_errors(form, State::new(form, period, parameters), y, errors);
            errors.iter_mut().for_each(|error| *error *= weight);
        };
        let mut optima = Vec::new();
        for &start in &STARTS[..if form.season.is_some() { 2 } else { 1 }] {
            let (mut parameters, bounds) = build_initial_parameters(y, period, form, start);
            require_length("ETS", parameters.len() + 2, y.len())?;
            optima.extend(
                minimize_squares(&mut parameters, &bounds, y.len(), weighted)
                    .map(|squares| (squares, parameters)),
            );
        }
        let best = optima.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let (squares, parameters) = best.ok_or_else(|| Error::Unstable(form.to_string()))?;
        let mut errors = vec![0.0; y.len()];
        write_errors(form, State::new(form, period, &parameters), y, &mut errors);
        let sigma = (dot(&errors, &errors) / (y.len() - parameters.len()) as f64).sqrt();
        Ok(Self {
            form,
            period,
            sigma,
            aicc: compute_aicc(squares, y.len(), parameters.len() + 1),
            parameters,
        })
    }

    pub fn alpha(&self) -> f64 {
        self.parameters[0]
    }

    pub fn run_forecast(&self, y: &[f64], horizon: usize) -> ModelRun {
        let mut state = State::new(self.form, self.period, &self.parameters);
        let fitted = y.iter().map(|&value| state.advance_step(Some(value))).collect();
        let (factors, future): (Vec<f64>, Vec<f64>) =
            (0..horizon).map(|_| (state.get_seasonal_factor(), state.advance_step(None))).unzip();
        let State { alpha, beta, gamma, phi, .. } = state;
        let mut run = ModelRun::new(fitted, future, self.sigma, |lag| {
            let slopes =
                if phi < 1.0 { phi * (1.0 - phi.powi(lag as i32)) / (1.0 - phi) } else { lag as f64 };
            alpha + beta * slopes + if lag % self.period == 0 { gamma } else { 0.0 }
        });
        // The multiplicative forms are expanded to first order in the errors.
        for (h, shock) in run.shocks.iter_mut().enumerate() {
            *shock *= if self.form.has_relative_errors() { run.future[h] } else { 1.0 } / factors[h];
        }
        run.scales = factors;
        run
    }
}

/// Writes the one-step errors, and returns the weight that turns their sum of squares into the likelihood.
fn write_errors(form: Form, mut state: State, y: &[f64], errors: &mut [f64]) -> f64 {
    if !form.has_relative_errors() {
        errors.iter_mut().zip(y).for_each(|(error, &value)| *error = value - state.advance_step(Some(value)));
        return 1.0;
    }
    let mut forecasts = GeometricMean::new();
    for (error, &value) in errors.iter_mut().zip(y) {
        // A negative forecast makes the geometric mean NaN, which rejects these parameters.
        let forecast = state.advance_step(Some(value));
        forecasts.push(forecast);
        *error = value / forecast - 1.0;
    }
    forecasts.compute_mean(y.len())
}
