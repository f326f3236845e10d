//! Invariants of any fitted tree, on a table long enough for sampled bins and coarse buckets.

use holdout_codec::hash_value;
use holdout_models::tree::{Booster, BoostingParams, Cart, Ensemble, Feature, Target, Tree, TreeParams};
use holdout_spec::ExperimentJson;
use itertools::Itertools;
use serde_json::json;

use crate::common;

const ROWS: usize = 70_000;

/// Numeric columns with and without ties and missing values, a rare flag, and a category of 300 levels. The last is
/// the target.
fn generate_columns() -> Vec<Vec<f64>> {
    let draws =
        |salt: usize| (0..ROWS).map(move |row| (hash_value(&(salt, row)) >> 11) as f64 / 2_f64.powi(53));
    let mut columns: Vec<Vec<f64>> = vec![
        draws(0).collect(),
        draws(1).map(|draw| if draw < 0.2 { f64::NAN } else { draw.ln() }).collect(),
        draws(2).map(|draw| (draw * draw * 9.0).floor()).collect(),
        draws(3).map(|draw| f64::from(draw < 0.001)).collect(),
        draws(4).map(|draw| if draw > 0.9 { f64::NAN } else { (draw * draw * 370.0).floor() }).collect(),
    ];
    let target = draws(5).enumerate().map(|(row, noise)| {
        let [a, b, c, flag, level] = std::array::from_fn(|column| columns[column][row]);
        (9.0 * a).sin() + f64::from(b.is_nan()) + 0.1 * c + 9.0 * flag + f64::from(level % 3.0 == 0.0) + noise
    });
    columns.push(target.collect());
    columns
}

/// Routes each row through the stored splits, weighted by `times`, and compares the counts with each node's `rows`.
fn assert_node_counts_match(tree: &Tree, columns: &[&[f64]], times: &[u32]) {
    let mut arrived = vec![0; tree.nodes.len()];
    for (row, times) in times.iter().enumerate() {
        let next = |&node: &usize| {
            let split = tree.nodes[node].split.as_ref()?;
            Some(split.left + usize::from(!split.goes_left(columns[split.feature][row])))
        };
        std::iter::successors(Some(0), next).for_each(|node| arrived[node] += times);
    }
    assert!(tree.nodes.len() > 50 && tree.nodes.iter().map(|node| node.row_count).eq(arrived));
}

#[test]
fn the_stored_splits_reproduce_the_training_partition() {
    let table = generate_columns();
    let (columns, actual) = (table[..5].iter().map(Vec::as_slice).collect_vec(), &table[5]);
    let features =
        (0..5).map(|index| Feature { values: columns[index], is_category: index == 4 }).collect_vec();
    let target = Target { values: actual, class_count: None };
    let error =
        |model: &Ensemble| holdout_stats::compute_rmse(actual, &model.predict(&columns, ROWS)).unwrap();

    let (cart, once) = (Cart::new(&features, target), vec![1; ROWS]);
    let params = TreeParams { depth: 30, min_split: 2, min_leaf: 1, complexity: 0.0, mtry: None };
    let tree = cart.create_builder(params).build_tree();
    assert_node_counts_match(&tree, &columns, &once);
    let mut builder = cart.create_builder(TreeParams { mtry: Some(3), ..params });
    let times = builder.draw_bootstrap_sample(7).to_vec();
    assert_node_counts_match(&builder.build_tree(), &columns, &times);

    let settings = BoostingParams {
        rounds: 25,
        learn_rate: 0.3,
        depth: 99,
        leaves: 40,
        min_leaf: 20,
        min_gain: 0.0,
        mtry: None,
        sample_size: 1.0,
        seed: 1,
    };
    let boosted = Booster::new(&features, target).fit(&settings, None).unwrap().ensemble;
    boosted.trees.iter().step_by(8).for_each(|tree| assert_node_counts_match(tree, &columns, &once));
    assert!(boosted.trees.iter().flat_map(|tree| &tree.nodes).all(|node| node.row_count >= 20));
    // The noise alone has an RMSE of 0.289.
    assert!((0.27..0.31).contains(&error(&boosted)), "{}", error(&boosted));
    assert!(error(&Ensemble::from_averaged_trees(vec![tree])) < 0.2);
}

#[test]
fn early_stopping_in_a_series_purges_before_the_rows_that_it_holds_out() {
    let file = format!("y\n{}\n", (0..125).map(|t| (f64::from(t * t) * 0.7).sin()).join("\n"));
    for (purge, expected) in [(true, (106, 11, 91)), (false, (110, 11, 99))] {
        let document = json!({
            "data": {"source": "a.csv", "time": "(row number)"}, "target": {"column": "y", "horizon": 5},
            "split": {"test": 10, "purge": purge}, "models": [{"model": "boost", "stop_iter": 3}],
        });
        let results = common::run_experiment(&file, &ExperimentJson(document)).unwrap();
        let rounds = results.models[0].trees.as_ref().unwrap().boosting.as_ref().unwrap();
        let grown_on = rounds.steps[1].tree.as_ref().unwrap().rows;
        assert_eq!((results.rows.train, rounds.held_rows, grown_on), expected);
    }
}
