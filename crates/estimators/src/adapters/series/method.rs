//! Translates the parameters of a series model into an algorithm.

use holdout_series::{Component, Form, Method, Order, Trend};
use holdout_spec::{ArimaForm, EtsForm, EtsPart, RemainderModel, SeriesMethod, SeriesModel};

pub fn create_method(model: &SeriesModel) -> Method {
    let method = match model.method {
        SeriesMethod::Auto { .. } => Method::Auto,
        SeriesMethod::SeasonalNaive => Method::SeasonalNaive,
        SeriesMethod::Drift => Method::Drift,
        SeriesMethod::Theta => Method::Theta,
        SeriesMethod::Intermittent => Method::Intermittent,
        SeriesMethod::Ets(EtsForm::Auto) => Method::ETS,
        SeriesMethod::Ets(EtsForm::Given { error, trend, season }) => {
            let to_component = |part| match part {
                EtsPart::None => None,
                EtsPart::Multiplicative => Some(Component::Multiplicative),
                _ => Some(Component::Additive),
            };
            let trend = to_component(trend)
                .map(|_| if trend == EtsPart::Damped { Trend::Damped } else { Trend::Additive });
            let error = to_component(error).unwrap_or(Component::Additive);
            Method::Ets { form: Some(Form { error, trend, season: to_component(season) }) }
        }
        SeriesMethod::Arima(ArimaForm::Auto) => Method::ARIMA,
        SeriesMethod::Arima(ArimaForm::Given { p, d, q, seasonal_p, seasonal_d, seasonal_q, constant }) => {
            let seasonal = [seasonal_p, seasonal_d, seasonal_q];
            Method::Arima { order: Some(Order { regular: [p, d, q], seasonal, constant }) }
        }
        SeriesMethod::Stl { rest } => Method::Stl {
            rest: Box::new(match rest {
                RemainderModel::Ets => Method::ETS,
                RemainderModel::Arima => Method::ARIMA,
                RemainderModel::Theta => Method::Theta,
                RemainderModel::Naive => Method::Naive,
            }),
        },
    };
    match model.box_cox {
        Some(lambda) => Method::BoxCox { lambda, inner: Box::new(method) },
        None => method,
    }
}
