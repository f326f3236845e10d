//! Fitted models. A model holds only parameters, so it runs on any history with the same first row as its training
//! data.

use serde::{Deserialize, Serialize};

use crate::arima::Arima;
use crate::box_cox::BoxCox;
use crate::combination;
use crate::ets::Ets;
use crate::intermittent::Intermittent;
use crate::path::{ForecastPath, ModelRun};
use crate::random_walk::RandomWalk;
use crate::season::Season;
use crate::theta::Theta;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Model {
    Walk(RandomWalk),
    Theta(Theta),
    Ets(Ets),
    Arima(Arima),
    Intermittent(Intermittent),
    /// A model of the series without its first `usize` values.
    Truncated(usize, Box<Model>),
    Adjusted(Season, Box<Model>),
    Transformed(BoxCox, Box<Model>),
    /// The mean of the members; if `trimmed`, without each step's highest and lowest.
    Combination {
        members: Vec<Model>,
        trimmed: bool,
    },
}

impl Model {
    /// Returns the forecast for `horizon` steps after `skipped_steps` missing values, or None if it is not finite.
    pub fn compute_path(&self, y: &[f64], skipped_steps: usize, horizon: usize) -> Option<ForecastPath> {
        self.compute_nested_path(y, skipped_steps, horizon, &|_| {})
    }

    /// `outer` inverts the adjustments and transformations that wrap this model.
    fn compute_nested_path(
        &self,
        y: &[f64],
        skipped_steps: usize,
        horizon: usize,
        outer: &dyn Fn(&mut ModelRun),
    ) -> Option<ForecastPath> {
        let within = |inner: &Model, y: &[f64], restore: &dyn Fn(&mut ModelRun)| {
            inner.compute_nested_path(y, skipped_steps, horizon, &|run| {
                restore(run);
                outer(run);
            })
        };
        let finish = |mut run: ModelRun| {
            outer(&mut run);
            Some(run.into_path(skipped_steps)).filter(ForecastPath::is_finite)
        };
        let steps = skipped_steps + horizon;
        match self {
            Self::Walk(model) => finish(model.run_forecast(y, steps)),
            Self::Theta(model) => finish(model.run_forecast(y, steps)),
            Self::Ets(model) => finish(model.run_forecast(y, steps)),
            Self::Arima(model) => finish(model.run_forecast(y, steps)),
            Self::Intermittent(model) => finish(model.run_forecast(y, steps)),
            Self::Truncated(skip, inner) => within(inner, &y[*skip..], &|run| {
                run.fitted = [&vec![f64::NAN; *skip][..], &run.fitted].concat();
            }),
            Self::Adjusted(season, inner) => {
                within(inner, &season.remove_from(y), &|run| season.invert_run(run))
            }
            Self::Transformed(power, inner) => within(inner, &power.apply(y), &|run| power.invert_run(run)),
            Self::Combination { members, trimmed } => {
                let paths = members
                    .iter()
                    .filter_map(|member| member.compute_nested_path(y, skipped_steps, horizon, outer));
                combination::pool_paths(&paths.collect::<Vec<_>>(), *trimmed)
            }
        }
    }

    /// Lists the seasonal periods that the model or any of its members has, with repeats.
    pub fn list_periods(&self) -> Vec<usize> {
        match self {
            Self::Walk(model) => Vec::from_iter(model.get_period()),
            Self::Ets(model) => Vec::from_iter(model.get_period()),
            Self::Arima(model) => Vec::from_iter(model.get_period()),
            Self::Theta(_) | Self::Intermittent(_) => Vec::new(),
            Self::Truncated(_, inner) | Self::Transformed(_, inner) => inner.list_periods(),
            Self::Adjusted(season, inner) => [season.list_periods(), inner.list_periods()].concat(),
            Self::Combination { members, .. } => members.iter().flat_map(Self::list_periods).collect(),
        }
    }

    pub fn format_name(&self) -> String {
        match self {
            Self::Walk(model) => model.name().into(),
            Self::Theta(model) => model.name.clone(),
            Self::Ets(model) => model.form.to_string(),
            Self::Arima(model) => model.format_name(),
            Self::Intermittent(_) => "Intermittent counts (TSB)".into(),
            Self::Truncated(_, inner) => inner.format_name(),
            Self::Adjusted(season, inner) => season.format_name(&inner.format_name()),
            Self::Transformed(power, inner) => power.format_name(&inner.format_name()),
            Self::Combination { .. } => format!("Combination of {} models", self.list_member_names().len()),
        }
    }

    /// Returns the names of a combination's members, or the name of a single model.
    pub fn list_member_names(&self) -> Vec<String> {
        match self {
            Self::Combination { members, .. } => members.iter().flat_map(Self::list_member_names).collect(),
            Self::Truncated(_, inner) => inner.list_member_names(),
            Self::Adjusted(season, inner) => {
                inner.list_member_names().iter().map(|name| season.format_name(name)).collect()
            }
            Self::Transformed(power, inner) => {
                inner.list_member_names().iter().map(|name| power.format_name(name)).collect()
            }
            _ => vec![self.format_name()],
        }
    }
}
