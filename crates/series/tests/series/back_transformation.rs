//! Medians, means and totals of a model on logarithms or square roots, against simulations of the true process.

use holdout_series::{Forecast, Method};

use crate::common::{PROBABILITIES, assert_close, generate_noise};

const HORIZON: usize = 12;
const SIMULATION_COUNT: usize = 40_000;

/// A random walk on the transformed scale, whose steps of ±`sigma` alternate so that the estimate of `sigma` is exact.
struct Process {
    lambda: f64,
    level: f64,
    sigma: f64,
}

impl Process {
    fn invert(&self, value: f64) -> f64 {
        if self.lambda == 0.0 { value.exp() } else { value.powf(1.0 / self.lambda) }
    }

    fn fit_and_forecast(&self, horizon: usize) -> Forecast {
        let history: Vec<f64> =
            (0..1999).map(|t| self.invert(self.level + self.sigma * f64::from(t % 2))).collect();
        let method = Method::BoxCox { lambda: self.lambda, inner: Box::new(Method::Naive) };
        method.fit(&history, &[], &[]).unwrap().forecast(horizon, &[], &PROBABILITIES).unwrap()
    }

    /// Returns the sorted values of `summarise` on simulated futures.
    fn simulate(&self, summarise: fn(&[f64]) -> f64) -> Vec<f64> {
        let noise = generate_noise(1, SIMULATION_COUNT * HORIZON);
        let simulate_future = |shocks: &[f64]| {
            let future = shocks.iter().scan(self.level, |level, shock| {
                *level += self.sigma * shock;
                Some(self.invert(*level))
            });
            summarise(&future.collect::<Vec<_>>())
        };
        let mut values: Vec<f64> = noise.chunks(HORIZON).map(simulate_future).collect();
        values.sort_by(f64::total_cmp);
        values
    }
}

const PROCESSES: [Process; 2] =
    [Process { lambda: 0.0, level: 4.0, sigma: 0.15 }, Process { lambda: 0.5, level: 20.0, sigma: 1.2 }];

fn compute_mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn select_quantiles(sorted: &[f64]) -> [f64; 4] {
    PROBABILITIES.map(|probability| sorted[(probability * sorted.len() as f64) as usize])
}

#[test]
fn a_step_has_the_median_the_mean_and_the_quantiles_of_the_process() {
    for process in PROCESSES {
        let (forecast, simulated) =
            (process.fit_and_forecast(HORIZON), process.simulate(|future| future[HORIZON - 1]));
        let last = &forecast.steps[HORIZON - 1];
        assert_close(&[last.value], &[process.invert(process.level)], 1e-9);
        assert_close(&[forecast.get_mean(HORIZON - 1)], &[compute_mean(&simulated)], 0.01);
        assert_close(&last.quantiles, &select_quantiles(&simulated), 0.03);
    }
}

#[test]
fn the_total_is_the_mean_of_the_simulated_totals() {
    for process in PROCESSES {
        let (forecast, simulated) =
            (process.fit_and_forecast(HORIZON), process.simulate(|future| future.iter().sum()));
        assert_close(&[forecast.total.value], &[compute_mean(&simulated)], 0.006);
        assert_close(&forecast.total.quantiles, &select_quantiles(&simulated), 0.03);
        assert!(forecast.total.value > 1.02 * forecast.steps.iter().map(|step| step.value).sum::<f64>());

        let one_step = process.fit_and_forecast(1);
        assert_close(&one_step.total.quantiles, &one_step.steps[0].quantiles, 1e-9);
    }
}
