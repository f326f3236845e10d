use std::cell::RefCell;

use burn::tensor::Device;
use futures::executor::block_on;
use holdout_neural::{
    AttentionWeights, Examples, Floats, Inputs, Trainer, TrainingJob, TrainingOutcome, TrainingSet,
};
use holdout_spec::Network;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::inference::{compute_outputs, measure_attention};
use crate::model::Model;
use crate::parameters::list_parameters;
use crate::train::Fit;
use crate::{predict, train};

const ROW_COUNT: u32 = 24;

/// Three features with missing values: a number, a category of three levels, and another number.
fn create_inputs() -> Inputs {
    let compute_value = |(feature, row): (u32, u32)| match feature {
        0 if row % 5 == 3 => f32::NAN,
        1 if row % 7 == 2 => f32::NAN,
        1 => (row % 3) as f32,
        _ => f64::from(row * (feature + 1)).sin() as f32,
    };
    let values = (0..3).cartesian_product(0..ROW_COUNT).map(compute_value).collect();
    Inputs { feature_count: 3, values: Floats(values), level_counts: vec![0, 3, 0] }
}

fn create_network(fields: &Value) -> Network {
    let mut network = json!({
        "embedding_size": 4, "heads": 2, "attention_layers": 1, "hidden_units": 0, "dropout": 0, "penalty": 0,
        "learn_rate": 0.02, "epochs": 3, "batch_size": 6, "optimizer": "adam", "momentum": 0.9, "loss": "mse",
        "bag": 1, "standardize": true, "standardize_target": true,
    });
    network.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(network).unwrap()
}

/// Trains on 16 rows, validates on 4 and predicts 4.
fn create_job(networks: &[Value], class_count: Option<usize>) -> TrainingJob {
    let compute_target = |row: u32| match class_count {
        Some(count) => (row * row % 5 % count as u32) as f32,
        None => (0.6 * f64::from(row)).cos() as f32,
    };
    let [train, validation, new] = [0..16, 16..20, 20..ROW_COUNT].map(|rows| Examples {
        rows: rows.clone().collect(),
        target: Floats(rows.map(compute_target).collect()),
    });
    TrainingJob {
        networks: networks.iter().map(create_network).collect(),
        inputs: vec![create_inputs()],
        sets: vec![TrainingSet { seed: 7, inputs: 0, train, validation, new }],
        class_count,
        records_history: true,
        keeps_weights: true,
    }
}

fn run_job(job: &TrainingJob) -> Vec<TrainingOutcome> {
    block_on(train(&Trainer::cpu(), job, &|_| {})).unwrap().remove(0)
}

fn train_network(fields: Value) -> TrainingOutcome {
    run_job(&create_job(&[fields], None)).remove(0)
}

fn train_weights(fields: Value) -> AttentionWeights {
    train_network(fields).attention_weights.unwrap()
}

fn assert_close(actual: impl IntoIterator<Item: Into<f64>>, expected: &[f64], label: &str) {
    let actual: Vec<f64> = actual.into_iter().map_into().collect();
    let is_close = actual.iter().zip_eq(expected).all(|(actual, expected)| (actual - expected).abs() < 2e-5);
    assert!(is_close, "{label}: {actual:?} is not {expected:?}");
}

#[derive(Deserialize)]
struct Reference {
    network: Value,
    class_count: Option<usize>,
    initial_outputs: Vec<f64>,
    initial_attention: Vec<f64>,
    train_loss: Vec<f64>,
    validation_loss: Vec<f64>,
    predictions: Vec<f64>,
}

/// The references are from `scripts/attention_references.py`, which runs the exported script's modules in PyTorch.
#[test]
fn outputs_attention_and_training_match_pytorch() {
    let references: Vec<Reference> = serde_json::from_str(include_str!("pytorch.json")).unwrap();
    assert!(!references.is_empty());
    for reference in references {
        let (job, device) =
            (create_job(std::slice::from_ref(&reference.network), reference.class_count), Device::flex());
        let (set, inputs, label) = (&job.sets[0], &job.inputs[0], reference.network.to_string());
        let fit = Fit::new(&job, set, &job.networks[0]).unwrap();
        let model = Model::new(&fit.structure, 0, &device);
        let parameters = list_parameters(&model).into_iter().enumerate().map(|(parameter_index, tensor)| {
            let compute_value =
                |index: usize| (0.5 * ((index * index + 3 * parameter_index + 1) as f64).sin()) as f32;
            Floats((0..tensor.dims()[0]).map(compute_value).collect())
        });
        let model = model.load_parameters(&parameters.collect_vec(), &device).unwrap();
        let outputs = block_on(compute_outputs(&model, inputs, &set.new.rows, false)).unwrap();
        assert_close(outputs, &reference.initial_outputs, &label);
        let attention = block_on(measure_attention(&model, inputs, &set.new.rows)).unwrap();
        assert_close(attention[0].concat(), &reference.initial_attention, &label);

        let mut outcomes = [TrainingOutcome::default()];
        block_on(fit.run(model, vec![0], Some(&|_| {}), &mut outcomes)).unwrap();
        let [TrainingOutcome { predictions, history, .. }] = outcomes;
        let history = history.unwrap();
        assert_close(history.train.loss, &reference.train_loss, &label);
        assert_close(history.validation.loss, &reference.validation_loss, &label);
        assert_close(predictions.0, &reference.predictions, &label);
    }
}

#[test]
fn a_prediction_does_not_depend_on_the_other_predicted_rows() {
    let inputs = create_inputs();
    for fields in [json!({"context_rows": 5, "attention_layers": 2}), json!({"hidden_units": 3})] {
        let outcome = train_network(fields);
        let weights = outcome.attention_weights.unwrap();
        let alone = (0..ROW_COUNT).map(|row| predict(&weights, &inputs, &[row]).unwrap()[0]).collect_vec();
        assert_eq!(alone[20..], outcome.predictions.0);
        let rows = (0..150).map(|index| index * 7 % ROW_COUNT).collect_vec();
        let expected = rows.iter().map(|&row| alone[row as usize]).collect_vec();
        assert_eq!(predict(&weights, &inputs, &rows).unwrap(), expected);

        let mut overflowing = inputs.clone();
        overflowing.values.0[0] = f32::INFINITY;
        assert_eq!(predict(&weights, &overflowing, &[0, 1]).unwrap()[1], alone[1]);
    }
}

#[test]
fn saint_attends_to_its_saved_training_rows() {
    let (inputs, mut weights) = (create_inputs(), train_weights(json!({"context_rows": 100})));
    let context = &weights.structure.context.0;
    let saved_values = context.iter().skip(2).step_by(3).copied().sorted_by(f32::total_cmp).collect_vec();
    assert_eq!(saved_values, inputs.values.0[48..64].iter().copied().sorted_by(f32::total_cmp).collect_vec());
    let original = predict(&weights, &inputs, &[20]).unwrap();
    weights.structure.context.0[2] += 3.0;
    assert_ne!(predict(&weights, &inputs, &[20]).unwrap(), original);
}

#[test]
fn a_missing_value_that_training_lacks_counts_as_the_mean_and_an_unknown_level_as_missing() {
    let weights = train_weights(json!({}));
    let predict_row = |values: [f32; 3]| {
        predict(&weights, &Inputs { values: Floats(values.to_vec()), ..create_inputs() }, &[0]).unwrap()
    };
    assert_eq!(predict_row([0.5, 1.0, f32::NAN]), predict_row([0.5, 1.0, 0.0]));
    assert_ne!(predict_row([f32::NAN, 1.0, 0.5]), predict_row([0.0, 1.0, 0.5]));
    assert_eq!(predict_row([0.5, 9.0, 0.5]), predict_row([0.5, f32::NAN, 0.5]));
}

#[test]
fn a_fit_does_not_depend_on_the_other_fits_of_its_job_or_of_other_threads() {
    let networks = [
        json!({"context_rows": 4, "dropout": 0.3, "epochs": 2}),
        json!({"context_rows": 4, "dropout": 0.3, "epochs": 4}),
        json!({"context_rows": 4, "epochs": 4}),
        json!({"dropout": 0.3, "hidden_units": 3}),
    ];
    let together = run_job(&create_job(&networks, None));
    std::thread::scope(|scope| {
        for (fields, outcome) in networks.iter().zip(&together) {
            scope.spawn(move || assert_eq!(train_network(fields.clone()).predictions, outcome.predictions));
        }
    });
    assert_ne!(together[1].predictions, together[2].predictions);
    assert_eq!(together[0].history.as_ref().unwrap().train.loss.len(), 2);
}

#[test]
fn early_stopping_keeps_the_best_epoch_and_reports_every_epoch() {
    let (job, epochs) =
        (create_job(&[json!({"epochs": 100, "stop_iter": 2})], None), RefCell::new(Vec::new()));
    let outcomes =
        block_on(train(&Trainer::cpu(), &job, &|history| epochs.borrow_mut().push(history.train.loss.len())));
    let outcome = outcomes.unwrap().remove(0).remove(0);
    let best_epoch = outcome.history.unwrap().best_epoch.unwrap();
    assert_eq!(epochs.into_inner(), (1..=best_epoch + 2).collect_vec());
    assert_eq!(outcome.predictions, train_network(json!({"epochs": best_epoch})).predictions);
}

#[test]
fn a_large_learning_rate_is_reported_as_divergence() {
    let outcome =
        train_network(json!({"optimizer": "sgd", "learn_rate": 100, "epochs": 10, "context_rows": 3}));
    assert!(outcome.has_diverged && outcome.history.unwrap().attention.is_none());
}

#[test]
fn a_network_without_features_predicts_a_constant() {
    let mut job = create_job(&[json!({}), json!({"context_rows": 3})], None);
    job.inputs[0] = Inputs { feature_count: 0, values: Floats::default(), level_counts: Vec::new() };
    for TrainingOutcome { predictions, .. } in run_job(&job) {
        assert!(predictions.0.len() == 4 && predictions.0.iter().all_equal(), "{predictions:?}");
    }
}

#[test]
fn inconsistent_weights_are_an_error() {
    let weights = train_weights(json!({"context_rows": 3}));
    let corruptions: [fn(&mut AttentionWeights); 4] = [
        |weights| _ = weights.parameters.pop(),
        |weights| _ = weights.structure.level_counts.pop(),
        |weights| _ = weights.structure.context.0.pop(),
        |weights| weights.structure.attention.heads = 0,
    ];
    for corrupt in corruptions {
        let mut weights = weights.clone();
        corrupt(&mut weights);
        assert!(predict(&weights, &create_inputs(), &[0]).unwrap_err().contains("do not match"));
    }
}
