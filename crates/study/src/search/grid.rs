//! The candidates that a search starts with.

use holdout_spec::text::format_thousands;
use holdout_spec::{
    Candidate, Diagnostic, Dimension, Domain, Experiment, JsonPath, MAX_CANDIDATES, ModelSpec, Search,
};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::Value;

/// Limit on the candidates of all models together.
const MAX_TOTAL_CANDIDATES: usize = 50_000;

/// Returns the initial candidates of each model.
pub(crate) fn generate_all_candidates(experiment: &Experiment) -> Result<Vec<Vec<Candidate>>, Diagnostic> {
    let mut total = 0;
    let generate_for_model = |entry| {
        let model_candidates = generate_candidates(entry, experiment.seed)?;
        total += model_candidates.len();
        if total > MAX_TOTAL_CANDIDATES {
            return Err(JsonPath::from_dotted("models").to_diagnostic(format!(
                "Together, the models have more than the limit of {} candidates. Use smaller grids.",
                format_thousands(MAX_TOTAL_CANDIDATES)
            )));
        }
        Ok(model_candidates)
    };
    experiment.models.iter().map(generate_for_model).collect()
}

pub fn generate_candidates(entry: &ModelSpec, seed: u64) -> Result<Vec<Candidate>, Diagnostic> {
    let points = generate_points(entry.search, &entry.dimensions, seed)
        .map_err(|message| entry.path.key("search").to_diagnostic(message))?;
    let kept = entry.build_missing_kept_candidate(points.iter())?;
    // An iterative search fits the kept candidate last, because another start would change all its proposals.
    let kept = kept.filter(|_| entry.search.max_iterations() == 0);
    points.into_iter().unique().map(|point| entry.build_candidate(point)).chain(kept.map(Ok)).collect()
}

fn generate_points(search: Search, dimensions: &[Dimension], seed: u64) -> Result<Vec<Vec<Value>>, String> {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    let to_point = |fractions: Vec<f64>| {
        dimensions
            .iter()
            .zip(fractions)
            .map(|(dimension, fraction)| dimension.domain.value_at(fraction))
            .collect_vec()
    };
    Ok(match search {
        _ if dimensions.is_empty() => vec![Vec::new()],
        Search::Regular { levels } | Search::Race { levels: Some(levels), .. } => {
            generate_regular_grid(dimensions, levels)?
        }
        Search::Random { size } => {
            (0..size).map(|_| to_point(dimensions.iter().map(|_| generator.random()).collect())).collect()
        }
        Search::SpaceFilling { size } | Search::Race { size: Some(size), .. } => {
            let design = generate_maximin_latin_hypercube(size, dimensions.len(), &mut generator);
            design
                .into_iter()
                .map(|levels| {
                    to_point(levels.into_iter().map(|level| level_to_fraction(level, size)).collect())
                })
                .collect()
        }
        Search::Race { .. } => generate_points(Search::default_grid(dimensions, 20), dimensions, seed)?,
        Search::Bayes { initial, .. } | Search::Anneal { initial, .. } => {
            let size = initial.unwrap_or((dimensions.len() + 2).max(5));
            generate_points(Search::SpaceFilling { size }, dimensions, seed)?
        }
    })
}

/// Maps `level` to evenly spaced fractions from 0 to 1. A single level maps to 0.5.
fn level_to_fraction(level: usize, level_count: usize) -> f64 {
    if level_count == 1 { 0.5 } else { level as f64 / (level_count - 1) as f64 }
}

fn generate_regular_grid(dimensions: &[Dimension], levels: usize) -> Result<Vec<Vec<Value>>, String> {
    let axis = |dimension: &Dimension| match &dimension.domain {
        Domain::Values(values) => values.clone(),
        range => (0..levels).map(|level| range.value_at(level_to_fraction(level, levels))).dedup().collect(),
    };
    let axes = dimensions.iter().map(axis).collect_vec();
    let size = axes.iter().fold(1_usize, |size, axis| size.saturating_mul(axis.len()));
    if size > MAX_CANDIDATES {
        return Err(format!(
            "This grid has {} candidates, but the limit is {}. Use fewer levels or a space-filling search.",
            axes.iter().map(|axis| format_thousands(axis.len())).join(" × "),
            format_thousands(MAX_CANDIDATES),
        ));
    }
    Ok(axes.into_iter().multi_cartesian_product().collect())
}

/// Each dimension takes each of `size` levels once. Levels are then swapped between points if that lowers Morris
/// and Mitchell's (1995) criterion, which is dominated by the two closest points.
fn generate_maximin_latin_hypercube(
    size: usize,
    dimensions: usize,
    generator: &mut Pcg64Mcg,
) -> Vec<Vec<usize>> {
    let mut points: Vec<Vec<usize>> = (0..size).map(|level| vec![level]).collect();
    for _ in 1..dimensions {
        let mut levels = (0..size).collect_vec();
        levels.shuffle(generator);
        points.iter_mut().zip(levels).for_each(|(point, level)| point.push(level));
    }
    if dimensions < 2 {
        return points;
    }
    let criterion = |points: &[Vec<usize>], pair: [usize; 2]| -> f64 {
        let distance =
            |a: &[usize], b: &[usize]| a.iter().zip(b).map(|(&a, &b)| (a as f64 - b as f64).powi(2)).sum();
        let others = pair
            .into_iter()
            .flat_map(|one| (0..size).filter(move |&other| other != one).map(move |other| (one, other)));
        others.map(|(one, other)| f64::powi(distance(&points[one], &points[other]), -8)).sum()
    };
    // The page draws the grid as it is edited, so large designs get fewer swaps.
    for _ in 0..(60 * size * dimensions).min(400_000 / (size * dimensions)) {
        let (pair, dimension) =
            ([(); 2].map(|()| generator.random_range(0..size)), generator.random_range(1..dimensions));
        let swap = |points: &mut [Vec<usize>]| {
            (points[pair[0]][dimension], points[pair[1]][dimension]) =
                (points[pair[1]][dimension], points[pair[0]][dimension]);
        };
        let before = criterion(&points, pair);
        swap(&mut points);
        if criterion(&points, pair) > before {
            swap(&mut points);
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use holdout_spec::ExperimentJson;
    use serde_json::json;

    use super::*;

    fn generate_grid(model: Value) -> Result<Vec<Value>, Diagnostic> {
        let document = json!({"data": {"source": "a.csv", "time": "t"}, "target": {"column": "y"}, "models": [model],
            "recipe": [{"step": "pca", "num_comp": 2}]});
        let generated = generate_candidates(&ExperimentJson(document).validate().unwrap().models[0], 1)?;
        Ok(generated.into_iter().map(|candidate| candidate.point.into()).collect())
    }

    #[test]
    fn a_regular_grid_crosses_log_levels_with_listed_values() {
        let model = json!({"model": "linear", "penalty": {"range": [5e-5, 2e-4], "scale": "log"},
            "mixture": {"values": [0, 1]}, "search": {"kind": "regular", "levels": 3}});
        let expected = json!([[5e-5, 0], [5e-5, 1], [1e-4, 0], [1e-4, 1], [2e-4, 0], [2e-4, 1]]);
        assert_eq!(Value::from(generate_grid(model).unwrap()), expected);
    }

    #[test]
    fn depth_and_a_steps_parameter_can_be_tuned() {
        let model = json!({"model": "mlp", "hidden_units": {"values": [[4], [4, 2]]},
            "recipe": [{"step": "pca", "num_comp": {"values": [1, 3]}}]});
        assert_eq!(
            Value::from(generate_grid(model).unwrap()),
            json!([[[4], 1], [[4], 3], [[4, 2], 1], [[4, 2], 3]])
        );
    }

    #[test]
    fn random_candidates_stay_in_range_and_integers_stay_integers() {
        let model =
            json!({"model": "ar", "order": {"range": [2, 5]}, "search": {"kind": "random", "size": 200}});
        let orders = generate_grid(model)
            .unwrap()
            .iter()
            .map(|point| point[0].as_u64().unwrap())
            .sorted()
            .collect_vec();
        assert_eq!(orders, [2, 3, 4, 5]);
    }

    #[test]
    fn a_grid_past_the_limit_is_refused() {
        let model = json!({"model": "linear", "penalty": {"range": [0, 1]}, "mixture": {"range": [0, 1]},
            "search": {"kind": "regular", "levels": 100}});
        assert!(
            generate_grid(model)
                .unwrap_err()
                .to_string()
                .starts_with("models[0].search: This grid has 100 × 100")
        );
    }

    #[test]
    fn a_space_filling_design_is_latin_and_keeps_its_points_apart() {
        let points = generate_maximin_latin_hypercube(10, 2, &mut Pcg64Mcg::seed_from_u64(1));
        assert_eq!(points.iter().map(|point| point[1]).sorted().collect_vec(), (0..10).collect_vec());
        let distances = points
            .iter()
            .array_combinations()
            .map(|[a, b]| a[0].abs_diff(b[0]).pow(2) + a[1].abs_diff(b[1]).pow(2));
        // The best possible is 10 (van Dam and others, 2007); a design drawn at random mostly has 2.
        assert!(distances.min().unwrap() >= 5);
    }
}
