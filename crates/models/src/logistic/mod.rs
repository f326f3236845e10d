//! Logistic regression that minimises the mean log loss plus the elastic net's penalty. With more than two
//! classes it is multinomial: against the first class without a penalty, and as in glmnet with a set of
//! coefficients for every class with one.

mod binary;
mod design;
mod likelihood;
mod newton;

use holdout_stats::{Moments, dot};
use serde::{Deserialize, Serialize};

use self::binary::convert_binary_scores;
pub use self::design::{Design, Term};
use self::likelihood::{BLOCK_ROWS, Likelihood};
use self::newton::{Solution, factor_hessian, minimize_loss};
use crate::algebra::apply_softmax;
use crate::linear::newey_west::compute_long_run_std_dev;
use crate::linear::{LinearFit, Penalty, SolverWarning, StandardErrors};
use crate::{FitError, Scaling};

const MAX_PARAMETERS: usize = 2500;
/// A large table is first solved on a subsample of about this many rows, so that few Newton steps are needed on all
/// rows.
const WARM_START_ROWS: usize = 8000;
const MIN_WARM_START_NONZEROS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticFit {
    /// The linear score of each class in the training rows. The reference class has None, which means a score of 0.
    pub scores: Vec<(usize, Option<LinearFit>)>,
    pub warning: Option<SolverWarning>,
}

impl LogisticFit {
    /// Returns the probability of each of `class_count` classes, row-major.
    pub fn predict(&self, design: &Design, class_count: usize) -> Vec<f64> {
        let mut probabilities = vec![0.0; design.row_count * class_count];
        for (start, block) in
            (0..).step_by(BLOCK_ROWS).zip(probabilities.chunks_mut(BLOCK_ROWS * class_count))
        {
            self.predict_block(design, start, class_count, block);
        }
        probabilities
    }

    #[inline(never)]
    fn predict_block(&self, design: &Design, start: usize, class_count: usize, block: &mut [f64]) {
        let rows = block.len() / class_count;
        let scores = |fit: &LinearFit| {
            let mut scores = vec![fit.intercept; rows];
            design.add_slopes(&mut scores, start, &fit.slopes);
            scores
        };
        if let [(reference, None), (other, Some(fit))] = &self.scores[..] {
            let mut probabilities = scores(fit);
            convert_binary_scores(&mut probabilities, &[0; BLOCK_ROWS]);
            for (row, probability) in block.chunks_mut(class_count).zip(probabilities) {
                (row[*reference], row[*other]) = (1.0 - probability, probability);
            }
            return;
        }
        block.fill(f64::NEG_INFINITY);
        for (class, fit) in &self.scores {
            let scores = fit.as_ref().map_or_else(|| vec![0.0; rows], scores);
            block.chunks_mut(class_count).zip(scores).for_each(|(row, score)| row[*class] = score);
        }
        block.chunks_mut(class_count).for_each(apply_softmax);
    }
}

/// Training rows, ready for any penalty. No value may be missing.
pub struct Classification<'a> {
    design: Design<'a>,
    /// The moments of each term.
    pub moments: Vec<Moments>,
    scalings: Vec<Scaling>,
    present: Vec<usize>,
    labels: Vec<usize>,
}

impl<'a> Classification<'a> {
    /// `target` holds class indices. The lowest class that is present is the reference.
    pub fn new(mut design: Design<'a>, target: &[usize], standardize: bool) -> Result<Self, FitError> {
        let mut is_present = vec![false; target.iter().max().map_or(0, |last| last + 1)];
        target.iter().for_each(|&class| is_present[class] = true);
        let present: Vec<usize> = (0..is_present.len()).filter(|&class| is_present[class]).collect();
        match present.len() {
            ..2 => return Err(FitError::OneClass),
            classes if (design.term_count + 1) * (classes - 1) > MAX_PARAMETERS => {
                return Err(FitError::TooWide);
            }
            _ => {}
        }
        design.densify_majority_dummies();
        let compute_scale =
            |moments: &Moments| if standardize { moments.compute_population_std_dev() } else { 1.0 };
        let (moments, ranks) = (
            design.compute_moments(),
            Vec::from_iter(
                (0..is_present.len())
                    .map(|class| present.partition_point(|&present_class| present_class < class)),
            ),
        );
        Ok(Self {
            design,
            scalings: moments
                .iter()
                .map(|term_moments| Scaling::from_moments(term_moments, compute_scale(term_moments)))
                .collect(),
            moments,
            labels: target.iter().map(|&class| ranks[class]).collect(),
            present,
        })
    }

    /// Returns one fit per penalty, each warm-started from the next stronger penalty. With `lags`, an unpenalised
    /// fit has standard errors that allow for autocorrelation up to that lag (Newey and West, 1987).
    pub fn fit(&self, penalties: &[Penalty], lags: Option<usize>) -> Result<Vec<LogisticFit>, FitError> {
        let mut order: Vec<usize> = (0..penalties.len()).collect();
        order.sort_by(|&a, &b| penalties[b].strength.total_cmp(&penalties[a].strength));
        let (mut fits, mut previous_parameters) = (Vec::new(), None);
        for index in order {
            let (penalty, classes) = (penalties[index], self.present.len());
            let is_unpenalized = penalty.strength == 0.0;
            let reference_count = usize::from(is_unpenalized || classes == 2);
            let likelihood = Likelihood {
                design: &self.design,
                scalings: &self.scalings,
                labels: &self.labels,
                class_count: classes,
                reference_count,
            };
            let start = previous_parameters
                .take()
                .filter(|_| !is_unpenalized)
                .unwrap_or_else(|| compute_initial_parameters(&likelihood, penalty));
            // The solver stops within about 0.001 standard errors of the optimum, and then takes one more step.
            let tolerance = (1e-7 / self.labels.len() as f64).min(1e-11);
            let solution = minimize_loss(&likelihood, penalty, is_unpenalized, start, tolerance);
            if !solution.parameters.iter().all(|parameter| parameter.is_finite()) {
                return Err(FitError::Numerical);
            }
            fits.push((index, self.build_fit(&likelihood, &solution, is_unpenalized, lags)));
            previous_parameters = Some(solution.parameters);
        }
        fits.sort_by_key(|indexed_fit| indexed_fit.0);
        Ok(fits.into_iter().map(|indexed_fit| indexed_fit.1).collect())
    }

    fn build_fit(
        &self,
        likelihood: &Likelihood,
        solution: &Solution,
        is_unpenalized: bool,
        lags: Option<usize>,
    ) -> LogisticFit {
        let Solution { parameters, is_fixed, step, steps, is_converged } = solution;
        let width = likelihood.parameters_per_set();
        let features = |test: &dyn Fn(usize) -> bool| {
            let varying = (0..width - 1).filter(|&feature| self.scalings[feature].factor > 0.0);
            varying
                .filter(|feature| (feature + 1..parameters.len()).step_by(width).any(test))
                .collect::<Vec<_>>()
        };
        let max_step = (0..step.len())
            .filter(|index| index % width > 0)
            .map(|index| step[index].abs())
            .fold(0.0, f64::max);
        let is_separated = is_unpenalized && *steps >= 10 && max_step > 1e-3;
        let warning = match features(&|index| is_fixed[index]) {
            _ if is_separated => {
                Some(SolverWarning::Separated(features(&|index| step[index].abs() >= 0.05 * max_step)))
            }
            _ if !is_converged => Some(SolverWarning::NotConverged),
            collinear => (!collinear.is_empty()).then_some(SolverWarning::Collinear(collinear)),
        };

        let hessian = (is_unpenalized && lags.is_some())
            .then(|| likelihood.evaluate_loss(parameters, true).hessian)
            .flatten();
        let factor = hessian.map(|hessian| factor_hessian(&hessian, is_fixed, 1e-14));
        let overlap = lags
            .filter(|&lags| lags > 0 && is_unpenalized)
            .map(|lags| (lags, likelihood.build_influence_function(parameters)));
        let score = |(set, set_parameters): (usize, &[f64])| {
            let slopes: Vec<f64> = set_parameters[1..]
                .iter()
                .zip(&self.scalings)
                .map(|(slope, scaling)| slope * scaling.factor)
                .collect();
            let means: Vec<f64> = self.scalings.iter().map(|scaling| scaling.mean).collect();
            let errors = factor.as_ref().map(|factor| {
                // The standard error of a weighted sum of this set's parameters.
                let error = |weight: &dyn Fn(usize) -> f64| {
                    let weights = (0..parameters.len())
                        .map(|index| if index / width == set { weight(index % width) } else { 0.0 });
                    if let Some((lags, influences)) = &overlap {
                        let direction = factor.solve(&weights.collect::<Vec<_>>());
                        return compute_long_run_std_dev(&influences(&direction), *lags);
                    }
                    let root = factor.solve_lower(weights.collect());
                    (dot(&root, &root) / self.labels.len() as f64).sqrt()
                };
                let slope = |feature: usize| {
                    error(&|index| if index == feature + 1 { self.scalings[feature].factor } else { 0.0 })
                };
                StandardErrors {
                    intercept: error(&|index| {
                        if index == 0 { 1.0 } else { -means[index - 1] * self.scalings[index - 1].factor }
                    }),
                    slopes: (0..width - 1)
                        .map(|feature| Some(slope(feature)).filter(|&error| error > 0.0))
                        .collect(),
                    degrees_of_freedom: 0,
                }
            });
            Some(LinearFit {
                intercept: set_parameters[0] - dot(&slopes, &means),
                slopes,
                errors,
                warning: None,
            })
        };
        let scores = (0..likelihood.reference_count)
            .map(|_| None)
            .chain(parameters.chunks(width).enumerate().map(score));
        LogisticFit { scores: self.present.iter().copied().zip(scores).collect(), warning }
    }
}

fn compute_initial_parameters(likelihood: &Likelihood, penalty: Penalty) -> Vec<f64> {
    let Likelihood { design, labels, reference_count, .. } = *likelihood;
    let count = |class: usize| labels.iter().filter(|&&label| label == class).count() as f64;
    let mut parameters = vec![0.0; likelihood.parameters_per_set() * likelihood.set_count()];
    for (set, set_parameters) in parameters.chunks_mut(likelihood.parameters_per_set()).enumerate() {
        set_parameters[0] = (count(set + reference_count) / count(0)).ln();
    }
    let stride = labels.len() / WARM_START_ROWS.max(40 * parameters.len());
    let sample_labels: Vec<usize> = labels.iter().copied().step_by(stride.max(1)).collect();
    if stride < 4 || (0..likelihood.class_count).any(|class| !sample_labels.contains(&class)) {
        return parameters;
    }
    let sample = design.subsample_rows(stride);
    // Rare levels are fitted only on the full table, and a small ridge penalty prevents separation in the
    // subsample.
    let scalings = likelihood.scalings.iter().zip(sample.count_nonzeros()).map(|(&scaling, nonzeros)| {
        Scaling { factor: if nonzeros < MIN_WARM_START_NONZEROS { 0.0 } else { scaling.factor }, ..scaling }
    });
    let scalings: Vec<Scaling> = scalings.collect();
    let is_unpenalized = penalty.strength == 0.0;
    let penalty = if is_unpenalized {
        Penalty { strength: 1.0 / sample_labels.len() as f64, mixture: 0.0 }
    } else {
        penalty
    };
    minimize_loss(
        &Likelihood { design: &sample, labels: &sample_labels, scalings: &scalings, ..*likelihood },
        penalty,
        is_unpenalized,
        parameters,
        // The subsample's optimum is about one standard error from the full table's, so a tighter tolerance gains
        // nothing.
        1.0 / sample_labels.len() as f64,
    )
    .parameters
}
