//! Discriminant analysis and naive Bayes against R 4.5.3 with MASS 7.3-66 and e1071 1.7-17. The data in R:
//!
//! ```r
//! features <- function(i) sapply(1:4, function(j) j * sin(0.37 * i * j + j) + cos(0.11 * i))
//! i <- 1:90; x <- features(i); new <- features(91:93); colnames(x) <- colnames(new) <- paste0("x", 1:4)
//! s <- x[, 1] + 0.5 * x[, 3] + 2 * sin(2.9 * i); y <- factor((s > -1) + (s > 1.5))
//! ```

use holdout_models::FitError;
use holdout_models::discriminant::{LinearDiscriminant, QuadraticDiscriminant};
use holdout_models::linear::SolverWarning;
use holdout_models::naive_bayes::NaiveBayes;
use holdout_models::tree::Feature;

use crate::common::{as_slices, assert_close, generate_classes, generate_features};

const NAN: f64 = f64::NAN;

fn as_numeric_features(columns: &[Vec<f64>]) -> Vec<Feature<'_>> {
    columns.iter().map(|values| Feature { values, is_category: false }).collect()
}

/// Returns the predictions of LDA, QDA and naive Bayes for `new`.
fn predict_with_each(x: &[Vec<f64>], y: &[usize], class_count: usize, new: &[Vec<f64>]) -> [Vec<f64>; 3] {
    let (columns, new_columns, row_count) = (as_slices(x), as_slices(new), new.first().map_or(1, Vec::len));
    [
        LinearDiscriminant::fit(&columns, y, class_count).unwrap().predict(&new_columns, row_count),
        QuadraticDiscriminant::fit(&columns, y, class_count).unwrap().predict(&new_columns, row_count),
        NaiveBayes::fit(&as_numeric_features(x), y, class_count, 0.0)
            .unwrap()
            .predict(&new_columns, row_count),
    ]
}

/// `predict(lda(x, y), new)$posterior`, the same with `qda`, and `predict(naiveBayes(x, y), new, type = "raw")`.
#[test]
fn posteriors_match_mass_and_e1071() {
    let x = generate_features(1..=90, 4);
    let actual = predict_with_each(&x, &generate_classes(&x), 3, &generate_features(91..=93, 4));
    let lda = [
        [0.75502854367594, 0.22683106443652, 0.01814039188754],
        [0.93865386505624, 0.05918439036346, 0.00216174458030],
        [0.91816963191289, 0.07685354393265, 0.00497682415445],
    ];
    let qda = [
        [0.74233782122956, 0.24740851720357, 0.01025366156687],
        [0.86135502679690, 0.13705261648215, 0.00159235672095],
        [0.86820663568728, 0.12905304844358, 0.00274031586914],
    ];
    let naive_bayes = [
        [0.68878459367676, 0.29008662634124, 0.02112877998200],
        [0.85031283543172, 0.14520214529846, 0.00448501926981],
        [0.85446355201843, 0.13709962124091, 0.00843682674066],
    ];
    for (actual, expected) in actual.iter().zip([lda, qda, naive_bayes]) {
        assert_close(actual, expected.as_flattened(), 1e-12);
    }
}

/// ```r
/// d <- data.frame(x2 = x[, 2], g = factor((x[, 1] > 0) + 2 * (x[, 1] > 1.5)))
/// d$x2[i %% 7 == 0] <- NA; d$g[i %% 11 == 0] <- NA
/// new <- data.frame(x2 = c(0.5, NA, -1), g = factor(c(3, 0, NA), levels = c(0, 1, 3)))
/// predict(naiveBayes(d, y, laplace = laplace), new, type = "raw")
/// ```
/// Level 3 never occurs in class 0, and level 2 does not occur at all.
#[test]
fn naive_bayes_with_categories_and_missing_values_matches_e1071() {
    let x = generate_features(1..=90, 4);
    let numbers =
        Vec::from_iter(x[1].iter().zip(1..).map(|(&value, row)| if row % 7 == 0 { NAN } else { value }));
    let to_level = |value: f64| f64::from(value > 0.0) + 2.0 * f64::from(value > 1.5);
    let levels = Vec::from_iter(
        x[0].iter().zip(1..).map(|(&value, row)| if row % 11 == 0 { NAN } else { to_level(value) }),
    );
    let features =
        [Feature { values: &numbers, is_category: false }, Feature { values: &levels, is_category: true }];
    let unsmoothed = [
        [0.00324360778533, 0.31406275447740, 0.68269363773728],
        [0.52186805040771, 0.36693847294292, 0.11119347664937],
        [0.33209613026926, 0.47563928236047, 0.19226458737027],
    ];
    let smoothed = [
        [0.0823536839152, 0.3207788623496, 0.5968674537352],
        [0.5095927077187, 0.3662301940216, 0.1241770982597],
        [0.3320961302693, 0.4756392823605, 0.1922645873703],
    ];
    for (laplace, expected) in [(0.0, unsmoothed), (1.0, smoothed)] {
        let model = NaiveBayes::fit(&features, &generate_classes(&x), 3, laplace).unwrap();
        assert_close(
            &model.predict(&[&[0.5, NAN, -1.0], &[3.0, 0.0, NAN]], 3),
            expected.as_flattened(),
            1e-12,
        );
        let unseen_levels = model.predict(&[&[-1.0; 2], &[2.0, 9.0]], 2);
        assert_close(&unseen_levels, &expected[2].repeat(2), 1e-12);
    }
}

#[test]
fn predictions_do_not_depend_on_the_units_of_the_features() {
    let x = generate_features(1..=600, 4);
    let y = generate_classes(&x);
    let rescale =
        |(column, unit): (&Vec<f64>, f64)| column.iter().map(|value| (value + 1e4) * unit).collect();
    let rescaled: Vec<Vec<f64>> = x.iter().zip([1e-9, 1.0, 1e9, -3.0]).map(rescale).collect();
    for (actual, expected) in
        predict_with_each(&rescaled, &y, 3, &rescaled).iter().zip(predict_with_each(&x, &y, 3, &x))
    {
        assert_close(actual, &expected, 1e-9);
    }
}

#[test]
fn a_class_without_training_rows_has_probability_zero() {
    let x = generate_features(1..=90, 4);
    let y = generate_classes(&x);
    let shifted = Vec::from_iter(y.iter().map(|class| class + 1));
    for (actual, expected) in
        predict_with_each(&x, &shifted, 4, &x).iter().zip(predict_with_each(&x, &y, 3, &x))
    {
        assert_close(
            actual,
            &Vec::from_iter(expected.chunks(3).flat_map(|row| [0.0, row[0], row[1], row[2]])),
            1e-15,
        );
    }
}

#[test]
fn without_varying_features_the_predictions_are_the_class_proportions() {
    for (x, new) in [(vec![], vec![]), (vec![vec![0.1; 5]], vec![vec![7.0]])] {
        for actual in predict_with_each(&x, &[0, 1, 1, 0, 1], 2, &new) {
            assert_close(&actual, &[0.4, 0.6], 1e-15);
        }
    }
}

#[test]
fn discriminants_drop_collinear_and_constant_features() {
    let mut x = generate_features(1..=90, 4);
    let y = generate_classes(&x);
    let expected = predict_with_each(&x, &y, 3, &x);
    let combination = x[0].iter().zip(&x[1]).map(|(a, b)| 3.0 * a - b).collect();
    x.splice(2..2, [combination, vec![0.1; 90]]);
    for (actual, expected) in predict_with_each(&x, &y, 3, &x).iter().zip(&expected).take(2) {
        assert_close(actual, expected, 1e-12);
    }
    let warning = Some(SolverWarning::Collinear(vec![2]));
    assert_eq!(LinearDiscriminant::fit(&as_slices(&x), &y, 3).unwrap().warning, warning);
    assert_eq!(QuadraticDiscriminant::fit(&as_slices(&x), &y, 3).unwrap().warning, warning);
}

#[test]
fn singular_covariance_matrices_are_errors_that_name_the_cause() {
    let get_errors = |x: &[Vec<f64>], y: &[usize]| {
        let columns = as_slices(x);
        [LinearDiscriminant::fit(&columns, y, 2).err(), QuadraticDiscriminant::fit(&columns, y, 2).err()]
    };
    let y = [0, 0, 0, 1, 1, 1];
    assert_eq!(
        get_errors(&[vec![0.1, 0.1, 0.1, 0.2, 0.5, 0.3]], &y),
        [None, Some(FitError::SingularClassCovariance)]
    );
    assert_eq!(
        get_errors(&[vec![0.1, 0.1, 0.1, 0.7, 0.7, 0.7]], &y),
        [Some(FitError::ConstantWithinClasses), Some(FitError::SingularClassCovariance)]
    );
    assert_eq!(get_errors(&generate_features(1..=6, 3), &y), [None, Some(FitError::TooFewRowsPerClass)]);
    assert_eq!(
        get_errors(&generate_features(1..=6, 9), &y),
        [Some(FitError::TooFewRows), Some(FitError::TooFewRowsPerClass)]
    );
    assert_eq!(get_errors(&generate_features(1..=6, 1), &[1; 6]), [Some(FitError::OneClass); 2]);
}

#[test]
fn naive_bayes_is_finite_if_a_class_has_one_row_no_values_or_no_variance() {
    let numbers = [1.0, 1.0, 3.0, NAN, NAN, 2.0, 4.0];
    let levels = [0.0, 1.0, 0.0, NAN, NAN, 1.0, 1.0];
    let features =
        [Feature { values: &numbers, is_category: false }, Feature { values: &levels, is_category: true }];
    let model = NaiveBayes::fit(&features, &[0, 0, 1, 2, 2, 3, 3], 4, 0.0).unwrap();
    let probabilities = model.predict(&[&numbers, &levels], 7);
    assert!(probabilities[0] > 0.99, "{probabilities:?}");
    assert_close(&Vec::from_iter(probabilities.chunks(4).map(|row| row.iter().sum())), &[1.0; 7], 1e-12);
}
