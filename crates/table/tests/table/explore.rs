//! Expected values are from pandas (`describe`, `corr`, `groupby`).

use holdout_table::explore::{
    compute_class_means, compute_correlations, compute_histogram, summarize_column,
};

use super::*;

fn create_table() -> Table {
    read_file(
        "y,x,class,same\n1.5,2,a,0.1\n2,4,b,0.1\n8,,a,0.1\n,7,b,0.1\n0,1,a,0.1\n6,9,b,0.1\n4,3.5,a,0.1\n",
    )
    .table
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64]) {
    let is_close =
        actual.len() == expected.len() && actual.iter().zip(expected).all(|(x, y)| (x - y).abs() < 1e-6);
    assert!(is_close, "{actual:?}");
}

#[test]
fn summaries() {
    let summary = summarize_column(&create_table().columns[1]);
    let x = summary.numbers.unwrap();
    assert_eq!((summary.missing, summary.distinct), (1, 6));
    let actual = [x.mean, x.sd.unwrap(), x.min, x.lower_quartile, x.median, x.upper_quartile, x.max];
    assert_close(&actual, &[4.416667, 3.040011, 1.0, 2.375, 3.75, 6.25, 9.0]);
    assert_eq!(
        summarize_column(&create_table().columns[2]).commonest,
        [("a".to_owned(), 4), ("b".to_owned(), 3)]
    );
}

#[test]
fn histograms_have_round_edges() {
    let tenths = compute_histogram(&[0.04, 0.3, 0.31, f64::NAN, 0.5], 5).unwrap();
    assert_eq!((tenths.start, tenths.width, tenths.counts), (0.0, 0.1, vec![1, 0, 0, 2, 1]));
    assert_eq!(compute_histogram(&[1.0, 3.0, 3.0], 20).unwrap().counts, [1, 0, 2]);
    assert_eq!(compute_histogram(&[2.5, 2.5], 20).unwrap().counts, [2]);
    assert_eq!(compute_histogram(&[f64::NAN], 20), None);
}

#[test]
fn correlations_use_complete_pairs() {
    let correlations = compute_correlations(&create_table().columns);
    assert_eq!(correlations.names, ["y", "x", "same"]);
    assert_close(&[correlations.values[0][1].unwrap(), correlations.values[1][0].unwrap()], &[0.913105; 2]);
    assert_eq!(correlations.values[0][2], None);
}

#[test]
fn the_column_that_best_separates_the_classes_comes_first() {
    let class_means = compute_class_means(&create_table(), "class").unwrap();
    let x = &class_means.columns[0];
    assert_eq!(
        (x.name.as_str(), class_means.classes.join(" ").as_str(), &class_means.sizes[..]),
        ("x", "a b", &[4, 3][..])
    );
    let means: Vec<f64> = x.means.iter().chain(&x.standardized).flatten().copied().collect();
    assert_close(&means, &[2.166667, 6.666667, -0.740129, 0.740129]);
}
