//! Builds a training job from folds: scaled inputs, sequences, validation rows and bootstrap samples.

use holdout_codec::hash_value;
use holdout_features::{FeatureMatrix, FeatureType};
use holdout_models::Scaling;
use holdout_neural::{Examples, Floats, Inputs, TrainingJob, TrainingSet};
use holdout_protocol::FitError;
use holdout_spec::{Attention, Network};
use holdout_stats::Moments;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use crate::views::{MAX_SEQUENCE_ROWS, PredictionView, TrainingView};

const IDENTITY_SCALING: Scaling = Scaling { mean: 0.0, factor: 1.0 };
/// Training keeps several copies of each value, and a worker's memory ends at 4 GB.
const MAX_VALUES: u64 = 60_000_000;
/// The limit on all the values that a training step of SAINT or AutoInt keeps: 1 GB.
const MAX_ATTENTION_VALUES: f64 = 2.5e8;
/// The parameters, their gradients, Adam's moments, and the averaged and the best parameters.
const PARAMETER_COPY_COUNT: f64 = 8.0;

#[derive(Serialize, Deserialize)]
pub struct Scalings {
    pub features: Vec<Scaling>,
    pub target: Scaling,
    /// As in [`Inputs`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    level_counts: Vec<usize>,
}

impl Scalings {
    fn fit(network: &Network, training: &TrainingView) -> Self {
        let fit_scaling = |is_enabled: bool, values: &[f64]| match is_enabled {
            true => Scaling::fit(values, Moments::compute_population_std_dev),
            false => IDENTITY_SCALING,
        };
        let (mut features, mut level_counts) = (Vec::new(), Vec::new());
        for feature in &training.features().features {
            let is_category = matches!(feature.feature_type, FeatureType::Category(_));
            features.push(fit_scaling(network.standardize && !is_category, &feature.values));
            if network.attention.is_some() {
                // The levels after the training rows' last one need no embedding.
                let count_levels = || feature.values.iter().copied().fold(0.0, f64::max) as usize + 1;
                level_counts.push(if is_category { count_levels() } else { 0 });
            }
        }
        Self {
            features,
            level_counts,
            target: fit_scaling(network.standardize_target && training.classes.is_none(), training.target()),
        }
    }

    /// Scales the rows of `matrices`, one matrix after another.
    pub fn scale_inputs(&self, matrices: &[&FeatureMatrix]) -> Inputs {
        let row_count: usize = matrices.iter().map(|matrix| matrix.len()).sum();
        let keeps_missing = !self.level_counts.is_empty();
        let mut values = Vec::with_capacity(self.features.len() * row_count);
        for ((index, scaling), matrix) in self.features.iter().enumerate().cartesian_product(matrices) {
            let scale =
                |&value: &f64| if keeps_missing && value.is_nan() { value } else { scaling.apply(value) };
            values.extend(matrix.features[index].values.iter().map(|value| scale(value) as f32));
        }
        Inputs {
            feature_count: self.features.len(),
            values: Floats(values),
            level_counts: self.level_counts.clone(),
        }
    }
}

/// Lists the rows of `view.features` that its predictions read.
pub fn list_input_rows(view: &PredictionView) -> Vec<u32> {
    view.sequences.clone().unwrap_or_else(|| (0..view.row_count as u32).collect())
}

pub fn create_job(keeps_weights: bool) -> TrainingJob {
    TrainingJob {
        networks: Vec::new(),
        inputs: Vec::new(),
        sets: Vec::new(),
        class_count: None,
        records_history: false,
        keeps_weights,
    }
}

/// Adds a training set to `job` for each member of the bag of `network`. Each predicts `input` and then, if the view
/// collects diagnostics, the training rows.
pub fn add_fold(
    job: &mut TrainingJob,
    network: &Network,
    training: &TrainingView,
    input: Option<&PredictionView>,
) -> Result<Scalings, FitError> {
    let (all_rows, length) = (training.data.get_all_rows(), network.sequence_length());
    let input_count = input.map_or(0, |input| input.row_count);
    if (all_rows.len() + input_count).saturating_mul(length * network.bag) > MAX_SEQUENCE_ROWS {
        return Err(FitError::TooManySequenceRows);
    }
    let [training_indices, validation_indices] = split_examples(network, training)?;
    let scalings = Scalings::fit(network, training);
    let (training_features, training_rows) = match &training.sequences {
        Some(sequences) => (&sequences.features, list_input_rows(sequences)),
        None => (all_rows, (0..all_rows.len() as u32).collect()),
    };
    let mut targets = vec![0.0; all_rows.len()];
    for (row, &target) in training.features().rows().iter().zip(training.target()) {
        targets[all_rows.rows().find_position(row).expect("kept rows are training rows")] =
            scalings.target.apply(target) as f32;
    }
    let select_examples = |indices: &[usize]| Examples {
        rows: indices.iter().flat_map(|index| &training_rows[index * length..][..length]).copied().collect(),
        target: Floats(indices.iter().map(|&index| targets[index]).collect()),
    };

    let offset = training_features.len() as u32;
    let mut predicted_rows =
        input.map(list_input_rows).unwrap_or_default().into_iter().map(|row| offset + row).collect_vec();
    if training.collects_diagnostics {
        predicted_rows.extend(&training_rows);
    }
    let new = Examples { target: Floats(vec![0.0; predicted_rows.len() / length]), rows: predicted_rows };
    let fold_seed = training.derive_seed();
    for member in 0..network.bag {
        let seed = if network.bag == 1 { fold_seed } else { hash_value(&(fold_seed, member)) };
        let train = match network.bag {
            1 => select_examples(&training_indices),
            _ => select_examples(&draw_bootstrap_sample(&training_indices, seed)),
        };
        let validation = select_examples(&validation_indices);
        job.sets.push(TrainingSet { seed, inputs: job.inputs.len(), train, validation, new: new.clone() });
    }
    let matrices = [training_features].into_iter().chain(input.map(|input| &input.features)).collect_vec();
    job.inputs.push(scalings.scale_inputs(&matrices));
    job.class_count = training.class_count();
    job.records_history |= training.collects_diagnostics;
    Ok(scalings)
}

/// Returns the examples to train on and to validate on, as indices into all the training rows.
fn split_examples(network: &Network, training: &TrainingView) -> Result<[Vec<usize>; 2], FitError> {
    let (all_rows, length) = (training.data.get_all_rows().rows(), network.sequence_length());
    let (rows, row_count) = (training.list_complete_rows(length), all_rows.len());
    if rows.is_empty() {
        return Err(FitError::TooFewRowsForSequence { row_count, length });
    }
    let indices = rows.iter().filter_map(|row| all_rows.find_position(row)).collect_vec();
    if network.validation_fraction() == 0.0 {
        return Ok([indices, Vec::new()]);
    }
    let split = training.split_validation(&rows, network.validation_fraction());
    if split.training.is_empty() {
        return Err(FitError::NoRowsAfterValidation { row_count });
    }
    Ok([split.training, split.validation]
        .map(|side| side.into_iter().map(|index| indices[index as usize]).collect()))
}

fn draw_bootstrap_sample(indices: &[usize], seed: u64) -> Vec<usize> {
    // `seed` itself initialises the weights.
    let mut generator = Pcg64Mcg::seed_from_u64(!seed);
    indices.iter().map(|_| indices[generator.random_range(0..indices.len() as u32) as usize]).collect()
}

pub fn check_memory(network: &Network, job: &TrainingJob) -> Result<(), FitError> {
    let feature_count = job.inputs.iter().map(|inputs| inputs.feature_count).max().unwrap_or(0);
    let find_max = |count: fn(&TrainingSet) -> usize| job.sets.iter().map(count).max().unwrap_or(0);
    let batch_size = network.resolve_batch_size(find_max(|set| set.train.target.0.len())) as u64;
    if let Some(attention) = network.attention {
        let level_count = job.inputs.iter().map(|inputs| inputs.level_counts.iter().sum::<usize>()).max();
        // Attention across rows has four matrices that read or write all of a row's tokens.
        let weights_per_value =
            network.count_pre_activations() + 3 * attention.attention_layers * attention.output_size();
        let weight_count = attention.embedding_size as f64
            * (level_count.unwrap_or(0) as f64 + feature_count as f64 * weights_per_value as f64);
        let step_size = (batch_size as usize).max(Attention::PREDICTION_BATCH_SIZE);
        let value_count =
            attention.estimate_step_values(feature_count, step_size) + PARAMETER_COPY_COUNT * weight_count;
        return match value_count <= MAX_ATTENTION_VALUES {
            true => Ok(()),
            false => Err(FitError::AttentionTooLarge { feature_count }),
        };
    }
    let validation_count = find_max(|set| set.validation.target.0.len()) as u64;
    let input_count =
        (batch_size + validation_count) * feature_count as u64 * network.sequence_length() as u64;
    let weight_count: u64 =
        network.count_parameters(feature_count, job.class_count.unwrap_or(1)).iter().sum();
    let value_count = batch_size * network.count_pre_activations() as u64 + weight_count;
    if value_count <= MAX_VALUES && input_count <= 2 * MAX_VALUES {
        Ok(())
    } else {
        Err(FitError::TooManyUnits)
    }
}
