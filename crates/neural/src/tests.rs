use std::cell::RefCell;

use futures::executor::block_on;
use holdout_spec::{Activation, Network, Optimizer, TrainingLoss};
use itertools::{Itertools, iproduct};
use wide::f32x4;

use crate::values::Values;
use crate::{Examples, Floats, Inputs, NetworkWeights, Trainer, TrainingJob, TrainingOutcome, TrainingSet};

fn build_network(hidden_units: &[usize], activation: Activation) -> Network {
    Network {
        hidden_units: hidden_units.to_vec(),
        activation: vec![activation],
        dropout: vec![0.0],
        steps: None,
        attention: None,
        penalty: 0.05,
        learn_rate: 0.02,
        epochs: 8,
        batch_size: None,
        optimizer: Optimizer::Adam,
        momentum: 0.9,
        loss: TrainingLoss::Mse,
        validation: None,
        stop_iter: None,
        bag: 1,
        standardize: true,
        standardize_target: true,
    }
}

/// Each set is a seed, a feature count and a training example count.
fn build_job(networks: &[Network], sets: &[(u64, usize, usize)], class_count: Option<usize>) -> TrainingJob {
    let steps = networks[0].sequence_length();
    let target = |example: usize| {
        class_count.map_or((example as f32 * 0.6).sin(), |classes| (example % classes) as f32)
    };
    let examples = |examples: std::ops::Range<usize>| Examples {
        rows: examples.clone().flat_map(|example| example as u32..(example + steps) as u32).collect(),
        target: Floats(examples.map(target).collect()),
    };
    let built_sets = sets.iter().enumerate().map(|(inputs, &(seed, features, count))| {
        let values =
            Floats((0..features * (count + 8 + steps)).map(|index| (index as f32 * 1.7).sin()).collect());
        let [train, validation, new] = [0..count, count..count + 6, count + 6..count + 8].map(examples);
        (
            Inputs { feature_count: features, values, level_counts: Vec::new() },
            TrainingSet { seed, inputs, train, validation, new },
        )
    });
    let (inputs, sets) = built_sets.unzip();
    TrainingJob {
        networks: networks.to_vec(),
        inputs,
        sets,
        class_count,
        records_history: true,
        keeps_weights: false,
    }
}

fn train_job(trainer: &Trainer, job: &TrainingJob) -> Vec<Vec<TrainingOutcome>> {
    block_on(trainer.train(job, &|_| {})).unwrap()
}

fn train_alone(network: &Network) -> TrainingOutcome {
    train_job(&Trainer::cpu(), &build_job(std::slice::from_ref(network), &[(5, 3, 12)], None))
        .remove(0)
        .remove(0)
}

/// Returns dense networks that cover every activation and training option, and the same as LSTMs.
fn build_varied_networks() -> [[Network; 9]; 2] {
    let (tanh, sigmoid) =
        (build_network(&[3], Activation::Tanh), build_network(&[5, 2], Activation::Sigmoid));
    let dense = [
        tanh.clone(),
        Network { epochs: 3, ..tanh.clone() },
        Network { dropout: vec![0.3], learn_rate: 0.05, ..build_network(&[5], Activation::Tanh) },
        Network { batch_size: Some(6), ..sigmoid.clone() },
        Network { batch_size: Some(6), hidden_units: vec![2, 7], dropout: vec![0.0, 0.4], ..sigmoid.clone() },
        Network { batch_size: Some(15), optimizer: Optimizer::Sgd, ..build_network(&[19], Activation::Elu) },
        Network { stop_iter: Some(1), learn_rate: 0.1, ..build_network(&[4], Activation::Relu) },
        Network { stop_iter: Some(3), loss: TrainingLoss::Mae, ..build_network(&[6], Activation::Linear) },
        Network { stop_iter: Some(4), learn_rate: 0.1, ..build_network(&[7], Activation::Relu) },
    ];
    let recurrent = dense.clone().map(|network| Network { steps: Some(3), ..network });
    [dense, recurrent]
}

/// On the CPU to the last bit, and within rounding when padded and masked as on a GPU.
#[test]
fn a_network_does_not_depend_on_what_it_is_stacked_with() {
    let sets = [(1, 3, 20), (2, 5, 11)];
    for (networks, classes) in build_varied_networks().iter().cartesian_product([None, Some(3)]) {
        let [on_cpu, padded] = [Trainer::cpu(), Trainer::cpu_with_padding()]
            .map(|trainer| train_job(&trainer, &build_job(networks, &sets, classes)));
        for (set, network) in (0..sets.len()).cartesian_product(0..networks.len()) {
            let single = build_job(&networks[network..][..1], &sets[set..][..1], classes);
            let alone = train_job(&Trainer::cpu(), &single).remove(0).remove(0).predictions;
            assert_eq!(on_cpu[set][network].predictions, alone, "network {network}");
            let mut pairs = padded[set][network].predictions.0.iter().zip_eq(&alone.0);
            assert!(pairs.all(|(a, b)| (a - b).abs() < 5e-5), "network {network}");
        }
    }
}

#[test]
fn saved_weights_reproduce_the_predictions_of_training_exactly() {
    let trainers = [Trainer::cpu(), Trainer::cpu_with_padding()];
    for (networks, class_count, trainer) in
        iproduct!(&build_varied_networks(), [None, Some(2), Some(11)], &trainers)
    {
        let mut job = TrainingJob {
            keeps_weights: true,
            ..build_job(networks, &[(1, 3, 21), (2, 5, 11), (3, 0, 9)], class_count)
        };
        job.sets.iter_mut().for_each(|set| set.new = set.train.clone());
        for (set, outcomes) in job.sets.iter().zip(train_job(trainer, &job)) {
            let inputs = &job.inputs[set.inputs];
            for (index, outcome) in outcomes.into_iter().enumerate() {
                let bytes = rmp_serde::to_vec_named(&outcome.weights.unwrap()).unwrap();
                let weights: NetworkWeights = rmp_serde::from_slice(&bytes).unwrap();
                assert_eq!(
                    weights.predict(inputs, &set.new.rows),
                    outcome.predictions.0,
                    "network {index}, {class_count:?}"
                );
            }
        }
    }
}

#[test]
fn early_stopping_restores_the_best_epochs_weights() {
    let overfitting =
        Network { penalty: 0.0, learn_rate: 0.1, epochs: 500, ..build_network(&[20], Activation::Tanh) };
    let stopped = train_alone(&Network { stop_iter: Some(7), ..overfitting.clone() });
    let history = stopped.history.unwrap();
    let best = history.validation.loss.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap() + 1;
    assert_eq!((history.best_epoch, history.train.loss.len()), (Some(best), best + 7));
    assert_eq!(stopped.predictions, train_alone(&Network { epochs: best, ..overfitting }).predictions);
}

#[test]
fn a_diverging_network_stops_without_affecting_others() {
    let stable =
        Network { optimizer: Optimizer::Sgd, epochs: 300, ..build_network(&[4, 4], Activation::Relu) };
    let both =
        build_job(&[Network { learn_rate: 50.0, ..stable.clone() }, stable.clone()], &[(5, 3, 12)], None);
    let outcomes = train_job(&Trainer::cpu(), &both).remove(0);
    assert!(outcomes[0].has_diverged && outcomes[0].history.as_ref().unwrap().train.loss.len() <= 10);
    assert_eq!(
        (outcomes[1].has_diverged, &outcomes[1].predictions),
        (false, &train_alone(&stable).predictions)
    );
}

#[test]
fn the_epoch_callback_is_called_for_every_epoch() {
    let (reported, job) =
        (RefCell::new(Vec::new()), build_job(&[build_network(&[3], Activation::Tanh)], &[(5, 3, 12)], None));
    block_on(
        Trainer::cpu().train(&job, &|history| reported.borrow_mut().push(history.validation.loss.len())),
    )
    .unwrap();
    assert_eq!(reported.take(), (1..=8).collect_vec());
}

#[test]
fn the_rational_tanh_is_as_good_as_single_precision() {
    for x in (-12_000..=12_000).map(|step| step as f32 / 1000.0) {
        let actual = Values::tanh(f32x4::splat(x)).to_array()[0];
        assert!((f64::from(actual) - f64::from(x).tanh()).abs() < 5e-7, "at {x}");
    }
}
