//! The Gaussian process, and the iterative searches on standard test functions. `--nocapture` shows the figures.

use std::f64::consts::PI;

use holdout_spec::{Domain, ExperimentJson, ModelSpec};
use holdout_stats::{GaussianProcess, compute_expected_improvement, compute_median};
use holdout_study::search::{Annealer, Observation, Proposal, ProposalRequest, SearchSpace};
use itertools::Itertools;
use serde_json::{Value, json};

use super::assert_close;

fn generate_sample() -> (Vec<Vec<f64>>, Vec<f64>) {
    let row = |i: f64| {
        let x = vec![(i * 0.37) % 1.0, (i * i * 0.13) % 1.0];
        let y = (5.0 * x[0]).sin() + x[1] * x[1] - 0.3 + 0.1 * (7.0 * i).sin();
        (x, y)
    };
    (1..=12).map(f64::from).map(row).unzip()
}

/// `GaussianProcessRegressor(ConstantKernel(1.5) * Matern([0.4, 0.9], nu=2.5) + WhiteKernel(0.02), alpha=0)`,
/// whose variances were cleared of the noise. The improvements are SciPy's numerical integrals.
#[test]
fn the_gaussian_process_matches_scikit_learn() {
    let (inputs, targets) = generate_sample();
    let process = GaussianProcess::new(&inputs, &targets, &[1.5, 0.4, 0.9, 0.02].map(f64::ln)).unwrap();
    let predictions = [[0.1, 0.2], [0.5, 0.5], [0.95, 0.05]].map(|input| process.predict(&input));
    assert_close(
        &predictions.map(|prediction| prediction.0),
        &[0.3488073864, 0.5938917625, -1.2602609004],
        1e-9,
    );
    assert_close(
        &predictions.map(|prediction| prediction.1),
        &[0.1419255424, 0.1555807518, 0.3398150895],
        1e-9,
    );
    assert_close(&[process.compute_log_likelihood()], &[-5.687915892368405], 1e-10);
    assert_close(
        &process.compute_gradient(),
        &[-2.8511542364, 4.3284069746, 2.1549230619, -0.9412115945],
        1e-9,
    );
    let improvements = predictions.map(|(mean, sd)| compute_expected_improvement(mean, sd, 0.1));
    assert_close(&improvements, &[0.0022779992765, 0.0000316703614, 1.3602632969365], 1e-8);
    assert!(GaussianProcess::new(&inputs, &targets, &[0.0; 3]).is_none());
}

/// SciPy's BFGS on scikit-learn's likelihood, with the same priors.
#[test]
fn the_learned_kernel_is_the_likeliest() {
    let (inputs, targets) = generate_sample();
    let expected = [-0.1795064783, -0.7090644559, -0.167972747, -7.5842346845];
    assert_close(&GaussianProcess::fit_kernel(&inputs, &targets).unwrap(), &expected, 0.01);
}

/// Each is 0 at its minimum, and takes the unit cube.
fn evaluate_branin(x: &[f64]) -> f64 {
    let (a, b) = (15.0 * x[0] - 5.0, 15.0 * x[1]);
    let valley = b - 5.1 / (4.0 * PI * PI) * a * a + 5.0 / PI * a - 6.0;
    valley * valley + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * a.cos() + 10.0 - 0.397887
}

fn evaluate_hartmann(x: &[f64]) -> f64 {
    let wells = [
        (1.0, [3.0, 10.0, 30.0], [0.3689, 0.1170, 0.2673]),
        (1.2, [0.1, 10.0, 35.0], [0.4699, 0.4387, 0.7470]),
        (3.0, [3.0, 10.0, 30.0], [0.1091, 0.8732, 0.5547]),
        (3.2, [0.1, 10.0, 35.0], [0.0381, 0.5743, 0.8828]),
    ];
    let depths = wells.map(|(depth, steepness, centre): (f64, [f64; 3], [f64; 3])| {
        depth
            * (-(0..3).map(|index| steepness[index] * (x[index] - centre[index]).powi(2)).sum::<f64>()).exp()
    });
    3.86278 - depths.iter().sum::<f64>()
}

fn evaluate_rosenbrock(x: &[f64]) -> f64 {
    let pairs = x.iter().map(|coordinate| 4.0 * coordinate - 2.0).tuple_windows();
    pairs.map(|(a, b)| 100.0 * (b - a * a).powi(2) + (1.0 - a).powi(2)).sum()
}

const BUDGET: usize = 30;
const SEEDS: u64 = 20;

/// A model that draws its candidates from a unit cube with as many dimensions as there are `domains`.
fn create_model_spec(domains: &[Domain], search: Value) -> ModelSpec {
    let steps = vec![json!({"step": "corr", "threshold": {"range": [0, 1]}}); domains.len()];
    let root = json!({"data": {"source": "a.csv"}, "target": {"column": "y"}, "recipe": steps,
        "models": [{"model": "linear", "search": search}]});
    ExperimentJson(root).validate().unwrap().models.remove(0)
}

/// The minimum loss that random search, Bayesian search and annealing find from each seed.
fn compare_searches(domains: &[Domain], loss: impl Fn(&[Value]) -> f64) -> [Vec<f64>; 3] {
    let space = SearchSpace::new(domains.iter().cloned());
    let observe = |point: Vec<Value>| Observation { loss: Some(loss(&point)), point };
    let start = |search: Value, seed| {
        let drawn = holdout_study::generate_candidates(&create_model_spec(domains, search), seed).unwrap();
        let unit_points =
            drawn.into_iter().map(|candidate| candidate.point.iter().filter_map(Value::as_f64).collect_vec());
        unit_points.map(|unit_point| observe(space.to_point(&unit_point))).collect_vec()
    };
    let random = |seed| start(json!({"kind": "random", "size": BUDGET}), seed);
    let bayes = |seed| {
        let mut task = ProposalRequest {
            space: space.clone(),
            observations: start(json!({"kind": "bayes"}), seed),
            seed,
        };
        while task.observations.len() < BUDGET {
            let Proposal::Next { point, .. } = task.propose_candidate() else { panic!("there is room left") };
            task.observations.push(observe(point));
        }
        task.observations
    };
    let anneal = |seed| {
        let (mut all, mut annealer) = (start(json!({"kind": "anneal"}), seed), Annealer::new(seed, 8));
        while all.len() < BUDGET {
            all.push(observe(annealer.propose_neighbor(&space, &all).unwrap()));
            annealer.evaluate_last_step(&all);
        }
        all
    };
    let searches: [&dyn Fn(u64) -> Vec<Observation>; 3] = [&random, &bayes, &anneal];
    let get_min_loss = |all: Vec<Observation>| all[Observation::rank_by_loss(&all)[0]].loss.unwrap();
    searches.map(|search| (1..=SEEDS).map(|seed| get_min_loss(search(seed))).collect())
}

#[track_caller]
fn assert_beats_random(name: &str, [random, bayes, anneal]: [Vec<f64>; 3]) {
    let wins = [&bayes, &anneal].map(|losses| losses.iter().zip(&random).filter(|(a, b)| a < b).count());
    let [random, bayes, anneal] = [random, bayes, anneal].map(|losses| compute_median(&losses).unwrap());
    println!(
        "{name}: median regret {random:.4} random, {bayes:.4} Bayesian, {anneal:.4} annealing; wins {wins:?}"
    );
    assert!(wins[0] >= 16 && bayes < random / 3.0);
    assert!(anneal < random);
}

fn compare_on_unit_cube(dimensions: usize, function: fn(&[f64]) -> f64) -> [Vec<f64>; 3] {
    let domains = vec![Domain::Range { low: 0.0, high: 1.0, log: false, is_integer: false }; dimensions];
    compare_searches(&domains, |point| function(&point.iter().filter_map(Value::as_f64).collect_vec()))
}

#[test]
fn searches_beat_random_search_on_branin() {
    assert_beats_random("Branin", compare_on_unit_cube(2, evaluate_branin));
}

#[test]
fn searches_beat_random_search_on_hartmann() {
    assert_beats_random("Hartmann 3", compare_on_unit_cube(3, evaluate_hartmann));
}

#[test]
fn searches_beat_random_search_on_rosenbrock() {
    assert_beats_random("Rosenbrock 4", compare_on_unit_cube(4, evaluate_rosenbrock));
}

#[test]
fn searches_beat_random_search_on_a_log_range_an_integer_and_a_category() {
    let domains = [
        Domain::Range { low: 1e-8, high: 1.0, log: true, is_integer: false },
        Domain::Range { low: 1.0, high: 15.0, log: false, is_integer: true },
        Domain::Values(vec![json!("a"), json!("b"), json!("c")]),
    ];
    let loss = |point: &[Value]| {
        let (rate, depth) = (point[0].as_f64().unwrap(), point[1].as_u64().unwrap() as f64);
        (rate.log10() + 5.3).powi(2) + 0.1 * (depth - 4.0).powi(2) + if point[2] == "b" { 0.0 } else { 1.5 }
    };
    assert_beats_random("Mixed", compare_searches(&domains, loss));
}
