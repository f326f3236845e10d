//! Chooses the orders: differences by tests, then a stepwise search on AICc (Hyndman and Khandakar, 2008).

use super::polynomial::has_root_within;
use super::{Arima, Order};
use crate::error::{Error, require_length};
use crate::numeric::{
    compute_autocorrelations, compute_differences, compute_mean, compute_variance, is_constant,
};
use crate::periods::find_significant_periods;
use crate::season::compute_seasonal_strength;

/// The maximum numbers of AR, MA, seasonal AR and seasonal MA terms.
const MAX_TERMS: [usize; 4] = [3, 3, 1, 1];
const MAX_MODELS: usize = 40;
/// The 5% critical value of the KPSS test for level stationarity.
const KPSS_CRITICAL: f64 = 0.463;
/// The strength above which a season is differenced (Wang, Smith and Hyndman, 2006).
const STRONG_SEASON: f64 = 0.64;

const STARTS: [[usize; 4]; 4] = [[0, 0, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [2, 2, 1, 1]];
#[rustfmt::skip]
const MOVES: [[isize; 4]; 16] = [
    [0, 0, -1, 0], [0, 0, 0, -1], [0, 0, 1, 0], [0, 0, 0, 1],
    [0, 0, -1, -1], [0, 0, -1, 1], [0, 0, 1, -1], [0, 0, 1, 1],
    [-1, 0, 0, 0], [0, -1, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0],
    [-1, -1, 0, 0], [-1, 1, 0, 0], [1, -1, 0, 0], [1, 1, 0, 0],
];

impl Arima {
    pub fn select_model(y: &[f64], period: usize) -> Result<Self, Error> {
        require_length("ARIMA", 5, y.len())?;
        let mut base = Order::default();
        // With barely two cycles, STL finds any season strong.
        let testable =
            period > 1 && (y.len() > 2 * period + 3 || find_significant_periods(y, &[period]) == [period]);
        base.seasonal[1] = usize::from(testable && compute_seasonal_strength(y, period) > STRONG_SEASON);
        let mut differences = base.apply_differencing(y, period);
        while base.regular[1] + base.seasonal[1] < 2
            && differences.len() > 4
            && compute_kpss_statistic(&differences) > KPSS_CRITICAL
        {
            base.regular[1] += 1;
            differences = compute_differences(&differences, 1);
        }
        base.constant = base.regular[1] + base.seasonal[1] < 2;
        OrderSearch { differences, period, base, tried: Vec::new(), best: None }
            .find_best_model()
            .ok_or_else(|| Error::Unstable("ARIMA".into()))
    }
}

struct OrderSearch {
    differences: Vec<f64>,
    period: usize,
    /// The differences, and whether a constant is allowed.
    base: Order,
    tried: Vec<Order>,
    best: Option<Arima>,
}

impl OrderSearch {
    fn find_best_model(mut self) -> Option<Arima> {
        for mut terms in STARTS {
            if self.period < 2 {
                terms[2..].fill(0);
            }
            self.try_order(terms, self.base.constant);
        }
        self.try_order([0; 4], false);
        loop {
            let best = self.best.as_ref()?.order;
            let moved =
                |by: &[isize; 4]| std::array::from_fn(|i| best.term_counts()[i].wrapping_add_signed(by[i]));
            let improved = MOVES.iter().any(|by| self.try_order(moved(by), best.constant))
                || self.try_order(best.term_counts(), self.base.constant && !best.constant);
            if !improved {
                return self.best;
            }
        }
    }

    fn try_order(&mut self, terms: [usize; 4], constant: bool) -> bool {
        let [p, q, seasonal_p, seasonal_q] = terms;
        let Order { regular, seasonal, .. } = self.base;
        let order =
            Order { regular: [p, regular[1], q], seasonal: [seasonal_p, seasonal[1], seasonal_q], constant };
        let allowed = terms.iter().zip(MAX_TERMS).all(|(&count, max_count)| count <= max_count)
            && (self.period > 1 || seasonal_p + seasonal_q == 0)
            && 3 * terms.iter().sum::<usize>() < self.differences.len();
        if !allowed || self.tried.len() >= MAX_MODELS || self.tried.contains(&order) {
            return false;
        }
        self.tried.push(order);
        let best_aicc = self.best.as_ref().map_or(f64::INFINITY, |best| best.aicc);
        let model = Arima::estimate_parameters(&self.differences, self.period, order, self.best.as_ref());
        let Some(model) = model.filter(|model| model.aicc < best_aicc && !has_unit_root(model)) else {
            return false;
        };
        self.best = Some(model);
        true
    }
}

/// Returns whether a root is so close to the unit circle that forecasts would be unstable.
fn has_unit_root(model: &Arima) -> bool {
    let process = model.to_arma();
    has_root_within(&process.ar, 1.01) || has_root_within(&process.ma, 1.01)
}

/// Returns the KPSS statistic (Kwiatkowski, Phillips, Schmidt and Shin, 1992), which is large for a non-stationary
/// level.
fn compute_kpss_statistic(y: &[f64]) -> f64 {
    if is_constant(y) {
        return 0.0;
    }
    let (n, centre) = (y.len() as f64, compute_mean(y));
    let lags = (3.0 * n.sqrt() / 13.0) as usize;
    let weighted = compute_autocorrelations(y, lags)
        .into_iter()
        .zip(1..)
        .map(|(r, lag)| r * (1.0 - f64::from(lag) / (lags + 1) as f64));
    let long_run_variance = compute_variance(y) * (1.0 + 2.0 * weighted.sum::<f64>());
    let (_, squares) = y.iter().fold((0.0, 0.0), |(sum, squares), value| {
        let sum: f64 = sum + value - centre;
        (sum, squares + sum * sum)
    });
    squares / (n * n * long_run_variance)
}
