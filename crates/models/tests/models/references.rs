//! Linear models and principal components against R and scikit-learn, on rows made by a formula.

use holdout_models::Components;
use holdout_models::linear::{LinearFit, Penalty, Regression, SolverWarning};
use holdout_models::logistic::{Classification, Design, Term};

use crate::common::{as_slices, assert_close, generate_features};

fn generate_target(x: &[Vec<f64>]) -> Vec<f64> {
    (0..x[0].len()).map(|row| 2.0 + x[0][row] - 0.5 * x[2][row] + ((row + 1) as f64 * 2.9).sin()).collect()
}

fn fit_least_squares(x: &[Vec<f64>], y: &[f64]) -> LinearFit {
    Regression::new(&as_slices(x), y, true).fit(&[Penalty::NONE], &[]).unwrap().remove(0)
}

#[test]
fn least_squares_and_its_standard_errors_match_lm_in_r() {
    let x = generate_features(1..=40, 4);
    let fit = fit_least_squares(&x, &generate_target(&x));
    assert_close(&[fit.intercept], &[2.007269391026784], 1e-12);
    assert_close(
        &fit.slopes,
        &[0.999874697970995, 0.004070682978151, -0.50151928590899, 0.00125044185797],
        1e-12,
    );
    let errors = fit.errors.unwrap();
    let all: Vec<f64> = [errors.intercept].into_iter().chain(errors.slopes.into_iter().flatten()).collect();
    assert_close(
        &all,
        &[0.1223302638521844, 0.1241290653679328, 0.0809361436172141, 0.0547717502793593, 0.041476433568287],
        1e-12,
    );
    assert_eq!(errors.degrees_of_freedom, 35);
}

#[test]
fn collinear_and_constant_columns_change_no_other_coefficient() {
    let mut x = generate_features(1..=40, 4);
    let (y, sum) = (generate_target(&x), x[0].iter().zip(&x[1]).map(|(a, b)| 3.0 * a - b).collect());
    let expected = fit_least_squares(&x, &y).slopes;
    x.splice(2..2, [sum, vec![0.1; 40]]);
    let fit = fit_least_squares(&x, &y);
    assert_eq!(fit.warning, Some(SolverWarning::Collinear(vec![2])));
    assert_close(&fit.slopes, &[expected[0], expected[1], 0.0, 0.0, expected[2], expected[3]], 1e-10);
}

/// The forecasts of the next row by `ElasticNet(0.05, l1_ratio=1)`, `ElasticNet(0.2, l1_ratio=0.3)`,
/// `Ridge(0.7 * n)` and `LinearRegression()`.
#[test]
fn penalised_fits_match_scikit_learn_on_tall_and_wide_tables() {
    let penalties = [(0.05, 1.0), (0.2, 0.3), (0.7, 0.0), (0.0, 1.0)]
        .map(|(strength, mixture)| Penalty { strength, mixture });
    let cases = [
        (40, 4, true, [2.8887064452, 2.7548673714, 2.6517283170, 2.9505881566]),
        (40, 4, false, [2.9233067355, 2.9480528094, 3.0823916304, 2.9505881566]),
        (30, 90, true, [2.3310787164, 2.1926613431, 1.8251237453, 1.8474580271]),
        (30, 90, false, [3.0406848869, 3.0290714159, 2.3861206885, 2.3863074817]),
    ];
    for (rows, count, standardize, expected) in cases {
        let (x, new) = (generate_features(1..=rows, count), generate_features(rows + 1..=rows + 1, count));
        let regression = Regression::new(&as_slices(&x), &generate_target(&x), standardize);
        for starts in [vec![], vec![vec![0.3; count as usize]; 4]] {
            let fits = regression.fit(&penalties, &starts).unwrap();
            assert_close(
                &fits.iter().map(|fit| fit.predict(&as_slices(&new), 1)[0]).collect::<Vec<_>>(),
                &expected,
                1e-5,
            );
        }
    }
}

#[test]
fn a_long_ridge_path_agrees_with_its_single_fits() {
    let x = generate_features(1..=30, 90);
    let regression = Regression::new(&as_slices(&x), &generate_target(&x), true);
    let path: Vec<Penalty> =
        (1..=30).map(|step| Penalty { strength: 0.1 * f64::from(step), mixture: 0.0 }).collect();
    let alone = regression.fit(&path[6..7], &[]).unwrap();
    assert_close(&regression.fit(&path, &[]).unwrap()[6].slopes, &alone[0].slopes, 1e-10);
}

/// `prcomp(x, scale. = TRUE)`, whose signs are arbitrary.
#[test]
fn principal_components_match_prcomp_in_r() {
    let first_row = |x: &[Vec<f64>], count| {
        let components = Components::fit(&as_slices(x), x[0].len(), count).unwrap();
        let scores = components.compute_scores(&as_slices(x), x[0].len());
        (scores.iter().map(|score| score[0].abs()).collect::<Vec<_>>(), components.explained_variance_ratio)
    };
    let (scores, explained) = first_row(&generate_features(1..=40, 4), 2);
    assert_close(&scores, &[1.70076700153714, 0.326481520086507], 1e-10);
    assert_close(&[explained], &[0.347292595377455 + 0.250049964768732], 1e-10);
    assert_close(
        &first_row(&generate_features(1..=10, 25), 3).0,
        &[2.40217561605045, 2.279231751840781, 0.344615751667628],
        1e-10,
    );
}

fn build_design<'a>(rows: usize, columns: &[&'a [f64]]) -> Design<'a> {
    Design::new(rows, columns.iter().copied().map(Term::Numbers))
}

/// statsmodels' `Logit.fit(cov_type="HAC", cov_kwds={"maxlags": 4})`.
#[test]
fn logistic_errors_allow_for_rows_that_overlap() {
    let x = generate_features(1..=120, 3);
    let is_up = |(x, row): (&f64, u32)| usize::from(x + 2.0 * (f64::from(row) * 0.5).sin() > 0.0);
    let (y, columns): (Vec<usize>, _) = (x[0].iter().zip(1..).map(is_up).collect(), as_slices(&x));
    let design = build_design(y.len(), &columns);
    let fits = Classification::new(design, &y, true).unwrap().fit(&[Penalty::NONE], Some(4)).unwrap();
    let errors = fits[0].scores[1].1.as_ref().unwrap().errors.as_ref().unwrap();
    let actual: Vec<f64> =
        [errors.intercept].into_iter().chain(errors.slopes.iter().flatten().copied()).collect();
    assert_close(&actual, &[0.323_755_8, 0.376_626_34, 0.184_496_2, 0.111_612_44], 1e-7);
}

/// The fits on dense dummies are the ones that the other tests compare with R.
#[test]
fn dummies_as_codes_give_the_fit_of_dummies_as_numbers() {
    let rows = 700;
    let x = generate_features(1..=700, 2);
    let codes = [5, 3].map(|levels| (0..rows).map(|row| (row * row / 7 % levels) as u16).collect::<Vec<_>>());
    // The second category has a dummy for every level, so one is collinear.
    let dummies = [(0, 1), (0, 2), (0, 4), (1, 0), (1, 1), (1, 2)];
    let dense = dummies.map(|(category, code)| {
        codes[category].iter().map(|&row_code| f64::from(row_code == code)).collect::<Vec<_>>()
    });
    let terms = dummies.map(|(category, code)| Term::Dummy { codes: &codes[category], code });
    let coded =
        Design::new(rows, [Term::Numbers(&x[0])].into_iter().chain(terms).chain([Term::Numbers(&x[1])]));
    let columns = Vec::from_iter([&x[0]].into_iter().chain(&dense).chain([&x[1]]).map(Vec::as_slice));
    let dense_design = build_design(rows, &columns);
    for classes in [2, 3] {
        let y = Vec::from_iter((0..rows).map(|row| (row * 37 / 11 + usize::from(x[0][row] > 0.0)) % classes));
        let compute_outputs = |design: &Design| {
            let penalties = [Penalty::NONE, Penalty { strength: 0.003, mixture: 0.5 }];
            let fits =
                Classification::new(design.clone(), &y, true).unwrap().fit(&penalties, Some(2)).unwrap();
            let errors =
                fits[0].scores.iter().flat_map(|class_score| &class_score.1).flat_map(|fit| &fit.errors);
            let errors = errors.flat_map(|errors| errors.slopes.iter().map(|error| error.unwrap_or(-1.0)));
            fits.iter().flat_map(|fit| fit.predict(design, classes)).chain(errors).collect::<Vec<_>>()
        };
        assert!(compute_outputs(&dense_design).contains(&-1.0));
        assert_close(&compute_outputs(&coded), &compute_outputs(&dense_design), 1e-7);
    }
}

#[test]
fn a_dummy_that_is_nearly_always_1_is_found_to_be_collinear() {
    for (rows, rare) in [(300_000, 3), (700_001, 5), (500_000, 2)] {
        let codes = Vec::from_iter((0..rows).map(|row| u16::from(row < rare)));
        let design = Design::new(rows, [0, 1].map(|code| Term::Dummy { codes: &codes, code }));
        let y = Vec::from_iter((0..rows).map(|row| usize::from(row % 3 == 0)));
        let fits = Classification::new(design, &y, true).unwrap().fit(&[Penalty::NONE], None).unwrap();
        assert_eq!(fits[0].warning, Some(SolverWarning::Collinear(vec![1])), "{rows}");
    }
}
