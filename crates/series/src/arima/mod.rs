//! Seasonal ARIMA by exact maximum likelihood.

mod filter;
mod polynomial;
mod search;

use serde::{Deserialize, Serialize};

pub use self::filter::Arma;
use self::polynomial::{divide_polynomials, from_partials, multiply_polynomials, predict_next_value};
use crate::error::{Error, require_length};
use crate::least_squares::{UNBOUNDED, minimize_squares};
use crate::numeric::{compute_aicc, compute_mean, dot};
use crate::path::ModelRun;

/// ARIMA(p,d,q)(P,D,Q). The constant is the mean of the differenced series: a drift after one difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub regular: [usize; 3],
    pub seasonal: [usize; 3],
    pub constant: bool,
}

impl Order {
    /// Returns the numbers of AR, MA, seasonal AR and seasonal MA terms, in storage order.
    fn term_counts(self) -> [usize; 4] {
        [self.regular[0], self.regular[2], self.seasonal[0], self.seasonal[2]]
    }

    fn build_differencing_polynomial(self, period: usize) -> Vec<f64> {
        let lags =
            std::iter::repeat_n(1, self.regular[1]).chain(std::iter::repeat_n(period, self.seasonal[1]));
        lags.fold(vec![1.0], |product, lag| multiply_polynomials(&product, &[1.0, -1.0], lag))
    }

    fn apply_differencing(self, y: &[f64], period: usize) -> Vec<f64> {
        let polynomial = self.build_differencing_polynomial(period);
        (polynomial.len() - 1..y.len()).map(|t| y[t] - predict_next_value(&polynomial, &y[..t])).collect()
    }

    /// Splits `parameters` into the four polynomials' partial autocorrelations and the constant.
    fn split_parameters(self, mut parameters: &[f64]) -> ([&[f64]; 4], f64) {
        let partials = self.term_counts().map(|count| parameters.split_off(..count).unwrap_or_default());
        (partials, parameters.first().copied().unwrap_or(0.0))
    }

    fn build_arma(self, period: usize, parameters: &[f64]) -> (Arma, f64) {
        let (partials, constant) = self.split_parameters(parameters);
        let [ar, ma, seasonal_ar, seasonal_ma] = partials.map(from_partials);
        (
            Arma {
                ar: multiply_polynomials(&ar, &seasonal_ar, period),
                ma: multiply_polynomials(&ma, &seasonal_ma, period),
            },
            constant,
        )
    }

    fn is_within_limits(self) -> bool {
        let mut orders = self.regular.into_iter().chain(self.seasonal).zip([24, 2, 24, 2, 1, 2]);
        orders.all(|(order, limit)| order <= limit)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arima {
    order: Order,
    period: usize,
    parameters: Vec<f64>,
    sigma: f64,
    aicc: f64,
}

impl Arima {
    pub fn get_period(&self) -> Option<usize> {
        (self.order.seasonal != [0; 3]).then_some(self.period)
    }

    pub fn fit(y: &[f64], period: usize, order: Order) -> Result<Self, Error> {
        if !order.is_within_limits() {
            return Err(Error::Setting("ARIMA's orders can be at most (24,2,24)(2,1,2)."));
        }
        if order.seasonal != [0; 3] && period < 2 {
            return Err(Error::NoSeason("Seasonal ARIMA"));
        }
        let needed =
            order.build_differencing_polynomial(period).len() + order.term_counts().iter().sum::<usize>() + 2;
        require_length("This ARIMA model", needed, y.len())?;
        Self::estimate_parameters(&order.apply_differencing(y, period), period, order, None)
            .ok_or_else(|| Error::Unstable("ARIMA".into()))
    }

    /// Estimates the model, warm-starting from the terms that it shares with `neighbour` and from zero for the
    /// others.
    fn estimate_parameters(
        differences: &[f64],
        period: usize,
        order: Order,
        neighbour: Option<&Self>,
    ) -> Option<Self> {
        let known =
            neighbour.map(|model| model.order.split_parameters(&model.parameters).0).unwrap_or_default();
        let mut parameters = Vec::new();
        for (count, known) in order.term_counts().into_iter().zip(known) {
            parameters.extend((0..count).map(|i| known.get(i).copied().unwrap_or(0.0)));
        }
        let mut bounds = vec![(-0.999, 0.999); parameters.len()];
        if order.constant {
            parameters.push(compute_mean(differences));
            bounds.push(UNBOUNDED);
        }
        let whiten = |parameters: &[f64], errors: &mut [f64]| {
            let (process, constant) = order.build_arma(period, parameters);
            process.whiten_values(differences, constant, errors)
        };
        let n = differences.len();
        let squares = minimize_squares(&mut parameters, &bounds, n, |parameters, errors| {
            let weight = whiten(parameters, errors);
            errors.iter_mut().for_each(|error| *error *= weight);
        })?;
        let mut errors = vec![0.0; n];
        whiten(&parameters, &mut errors);
        let sigma = (dot(&errors, &errors) / (n - parameters.len()) as f64).sqrt();
        Some(Self { order, period, sigma, aicc: compute_aicc(squares, n, parameters.len() + 1), parameters })
    }

    pub fn to_arma(&self) -> Arma {
        self.order.build_arma(self.period, &self.parameters).0
    }

    pub fn run_forecast(&self, y: &[f64], horizon: usize) -> ModelRun {
        let (process, constant) = self.order.build_arma(self.period, &self.parameters);
        let differencing = self.order.build_differencing_polynomial(self.period);
        let differencing_lag = differencing.len() - 1;
        let mut fitted = vec![f64::NAN; y.len()];
        let differences = self.order.apply_differencing(y, self.period);
        let changes = process.run_filter(&differences, constant, horizon, |t, error, _| {
            fitted[differencing_lag + t] = y[differencing_lag + t] - error
        });
        let mut values = y[y.len() - differencing_lag..].to_vec();
        for change in changes {
            values.push(change + constant + predict_next_value(&differencing, &values));
        }
        let responses =
            divide_polynomials(&process.ma, &multiply_polynomials(&process.ar, &differencing, 1), horizon);
        ModelRun::new(fitted, values.split_off(differencing_lag), self.sigma, |lag| responses[lag])
    }

    pub fn format_name(&self) -> String {
        let Order { regular, seasonal, constant } = self.order;
        let bracket = |[p, d, q]: [usize; 3]| format!("({p},{d},{q})");
        let season = if seasonal == [0; 3] {
            String::new()
        } else {
            format!("{}[{}]", bracket(seasonal), self.period)
        };
        let constant = match (constant, regular[1] + seasonal[1]) {
            (false, _) => "",
            (true, 0) => " with a mean",
            (true, _) => " with drift",
        };
        format!("ARIMA{}{season}{constant}", bracket(regular))
    }
}
