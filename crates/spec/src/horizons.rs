//! Views of the results that select another horizon, or another model's forecast.

use crate::{FutureForecast, Results};

impl Results {
    /// With the scores and tests of one of the `horizons` at the top level. The forecast, which spans all horizons,
    /// is kept.
    pub fn select_horizon(&self, horizon: usize) -> Option<Self> {
        let mut results = Self {
            forecast: self.forecast.clone(),
            future_forecast: self.future_forecast.clone(),
            horizons: self.horizons.clone(),
            notes: self.notes.clone(),
            ..self.horizons.get(&horizon.to_string())?.clone()
        };
        for (model, merged) in results.models.values_mut().zip(self.models.values()) {
            (model.forecast, model.total) = (merged.forecast.clone(), merged.total.clone());
        }
        Some(results)
    }

    /// With the future forecast of the model `name` instead of the chosen model's.
    pub fn select_forecast_model(&self, name: &str) -> Option<Self> {
        let model = self.models.get(name).filter(|model| !model.forecast.is_empty())?;
        let chosen = self.future_forecast.clone()?;
        let diagnostics = chosen.diagnostics.filter(|_| chosen.model == name);
        let outlook = FutureForecast {
            model: name.into(),
            total: model.total.clone(),
            diagnostics,
            base: None,
            ..chosen
        };
        Some(Self { forecast: model.forecast.clone(), future_forecast: Some(outlook), ..self.clone() })
    }
}
