//! Every fitted value is unchanged by a MessagePack round trip.

use std::fmt::Debug;

use holdout_models::discriminant::{LinearDiscriminant, QuadraticDiscriminant};
use holdout_models::linear::{Penalty, Regression};
use holdout_models::logistic::{Classification, Design, Term};
use holdout_models::naive_bayes::NaiveBayes;
use holdout_models::tree::Feature;
use holdout_models::{Components, Neighbours};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::common::{as_slices, generate_classes, generate_features};

const ROW_COUNT: usize = 120;

#[track_caller]
fn assert_round_trip<T: Debug + PartialEq + Serialize + DeserializeOwned>(model: &T) {
    let loaded: T = rmp_serde::from_slice(&rmp_serde::to_vec_named(model).unwrap()).unwrap();
    assert_eq!(&loaded, model);
}

#[test]
fn fitted_models_survive_a_round_trip() {
    let x = generate_features(1..=ROW_COUNT as u32, 4);
    let (columns, y) = (as_slices(&x), generate_classes(&x));
    let target = Vec::from_iter(y.iter().map(|&class| class as f64));
    let linear = Regression::new(&columns, &target, true).fit(&[Penalty::NONE], &[]).unwrap();
    assert_round_trip(&linear[0]);
    let design = Design::new(ROW_COUNT, columns.iter().copied().map(Term::Numbers));
    let logistic = Classification::new(design, &y, true).unwrap().fit(&[Penalty::NONE], Some(0)).unwrap();
    assert_round_trip(&logistic[0]);
    assert_round_trip(&Neighbours::fit(&columns, ROW_COUNT, true));
    assert_round_trip(&Components::fit(&columns, ROW_COUNT, 2).unwrap());
    assert_round_trip(&LinearDiscriminant::fit(&columns, &y, 3).unwrap());
    assert_round_trip(&QuadraticDiscriminant::fit(&columns, &y, 3).unwrap());
    let mut features = Vec::from_iter(columns.iter().map(|values| Feature { values, is_category: false }));
    features[3] = Feature { values: &target, is_category: true };
    assert_round_trip(&NaiveBayes::fit(&features, &y, 3, 1.0).unwrap());
}
