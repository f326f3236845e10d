//! Bayesian search: a Gaussian process models the loss of the candidates so far, and the next candidate maximises
//! the expected improvement (Jones, Schonlau and Welch, 1998).

use holdout_stats::{GaussianProcess, Moments, compute_expected_improvement, compute_mean, compute_median};
use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::observation::Observation;
use super::space::{SearchSpace, is_new};

/// The cost of fitting the process is cubic in this.
const MAX_OBSERVATIONS: usize = 150;
const UNIFORM_SAMPLE_COUNT: usize = 2000;
const LOCAL_SAMPLE_COUNT: usize = 1000;

/// Maps losses to standardized logarithms, so that a few outliers do not compress all the others.
struct LossTransform {
    min_loss: f64,
    unit: f64,
    centre: f64,
    std_dev: f64,
}

impl LossTransform {
    fn new(losses: &[f64]) -> Option<Self> {
        let min_loss = losses.iter().copied().reduce(f64::min)?;
        let excess = losses.iter().map(|loss| loss - min_loss).collect_vec();
        let unit = [compute_median(&excess)?, compute_mean(&excess)]
            .into_iter()
            .find(|&scale| scale > 0.0)
            .unwrap_or(1.0);
        let logs = Moments::from_values(&excess.iter().map(|value| (value / unit).ln_1p()).collect_vec());
        let std_dev = Some(logs.compute_population_std_dev()).filter(|&sd| sd > 0.0).unwrap_or(1.0);
        Some(Self { min_loss, unit, centre: logs.mean, std_dev })
    }

    fn apply(&self, loss: f64) -> f64 {
        (((loss - self.min_loss) / self.unit).ln_1p() - self.centre) / self.std_dev
    }

    fn invert(&self, value: f64) -> f64 {
        self.min_loss + self.unit * (self.centre + self.std_dev * value).exp_m1()
    }
}

/// The surrogate model of the loss.
pub struct Surrogate<'a> {
    space: &'a SearchSpace,
    transform: LossTransform,
    kernel: Vec<f64>,
    process: GaussianProcess,
    /// The lowest posterior mean among the observed candidates.
    incumbent: f64,
}

/// The posterior of the loss at one point.
#[derive(Clone, Copy, Debug)]
pub struct Posterior {
    pub loss: f64,
    /// The 95% credible interval of the loss.
    pub interval: [f64; 2],
    /// The expected improvement, in standard deviations of the transformed losses.
    pub improvement: f64,
}

impl<'a> Surrogate<'a> {
    /// Learns a `kernel` unless it is given one. None if no candidate has a loss.
    pub fn new(space: &'a SearchSpace, observations: &[Observation], kernel: Option<&[f64]>) -> Option<Self> {
        let ranked = Observation::rank_by_loss(observations);
        let worst = observations[*ranked.last()?].loss?;
        // Above the limit, keeps the best and the latest observations. A failure gets the worst loss, to steer the
        // search away from it.
        let kept = ranked.into_iter().take(MAX_OBSERVATIONS / 2).chain((0..observations.len()).rev());
        let kept = kept.unique().take(MAX_OBSERVATIONS).map(|index| &observations[index]);
        let (inputs, losses): (Vec<_>, Vec<_>) = kept
            .filter_map(|observation| {
                Some((
                    space.to_coordinates(&space.to_position(&observation.point)?),
                    observation.loss.unwrap_or(worst),
                ))
            })
            .unzip();
        let transform = LossTransform::new(&losses)?;
        let targets = losses.iter().map(|&loss| transform.apply(loss)).collect_vec();
        let kernel =
            kernel.map(<[f64]>::to_vec).or_else(|| GaussianProcess::fit_kernel(&inputs, &targets))?;
        let process = GaussianProcess::new(&inputs, &targets, &kernel)?;
        let incumbent = inputs.iter().map(|input| process.predict(input).0).reduce(f64::min)?;
        Some(Self { space, transform, kernel, process, incumbent })
    }

    pub fn predict_posterior(&self, position: &[f64]) -> Posterior {
        let (mean, sd) = self.process.predict(&self.space.to_coordinates(position));
        Posterior {
            loss: self.transform.invert(mean),
            interval: [-1.96, 1.96].map(|z| self.transform.invert(mean + z * sd)),
            improvement: compute_expected_improvement(mean, sd, self.incumbent),
        }
    }
}

/// Finds the next candidate of a Bayesian search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProposalRequest {
    pub space: SearchSpace,
    pub observations: Vec<Observation>,
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Proposal {
    Next {
        point: Vec<Value>,
        kernel: Vec<f64>,
    },
    /// Every candidate has been tried.
    Exhausted,
    Failed,
}

impl ProposalRequest {
    pub fn propose_candidate(&self) -> Proposal {
        let Self { space, observations: tried, seed } = self;
        let Some(surrogate) = Surrogate::new(space, tried, None) else { return Proposal::Failed };
        let mut generator = Pcg64Mcg::seed_from_u64(seed ^ ((tried.len() as u64) << 32));
        let mut positions =
            (0..UNIFORM_SAMPLE_COUNT).map(|_| space.sample_uniform(&mut generator)).collect_vec();
        let leaders = Observation::rank_by_loss(tried)
            .into_iter()
            .take(3)
            .filter_map(|index| space.to_position(&tried[index].point));
        let around = leaders.cartesian_product([0.02, 0.07, 0.25]).collect_vec();
        let around = around.iter().cycle().take(LOCAL_SAMPLE_COUNT);
        positions
            .extend(around.map(|(leader, radius)| space.sample_neighbor(leader, *radius, &mut generator)));

        let known =
            tried.iter().filter_map(|observation| space.to_position(&observation.point)).collect_vec();
        let mut best = (f64::NEG_INFINITY, None);
        for position in &positions {
            let improvement = surrogate.predict_posterior(position).improvement;
            if improvement > best.0 && is_new(position, &known) {
                best = (improvement, Some(position));
            }
        }
        best.1.map_or(Proposal::Exhausted, |position| Proposal::Next {
            point: space.to_point(position),
            kernel: surrogate.kernel,
        })
    }
}
