//! Trains the networks of a job, one after another.

use burn::module::{Module, ParamGroup};
use burn::optim::decay::WeightDecayConfig;
use burn::optim::momentum::MomentumConfig;
use burn::optim::{AdamConfig, GradientsParams, ModuleOptimizer, SgdConfig};
use burn::tensor::Tensor;
use holdout_neural::{
    AttentionStructure, AttentionWeights, EpochCallback, Floats, Group, Inputs, Loss, Progress, Trainer,
    TrainingJob, TrainingOutcome, TrainingSet, order_training_examples, read_tensor, shuffle_indices,
};
use holdout_spec::{Attention, FeatureAttention, Network, Optimizer, TrainingHistory};
use itertools::Itertools;

use crate::embedding::{gather_rows, list_level_counts};
use crate::inference::{compute_outputs, measure_attention, read_batches};
use crate::loss::{compute_loss, compute_metrics};
use crate::model::Model;
use crate::parameters::{list_parameters, replace_parameters};
use crate::pass::{Dropout, ForwardPass};

/// The maximum number of training rows that the reported attention is averaged over.
const MAX_ATTENTION_ROWS: usize = 256;
/// PyTorch's default, which the other networks use too.
const ADAM_EPSILON: f32 = 1e-8;

/// Trains every network on every set, and returns the outcomes by set, then by network. A job of MLPs or LSTMs is
/// passed on to [`Trainer::train`].
pub async fn train(
    trainer: &Trainer,
    job: &TrainingJob,
    on_epoch: EpochCallback<'_>,
) -> Result<Vec<Vec<TrainingOutcome>>, String> {
    if !job.has_attention() {
        return trainer.train(job, on_epoch).await;
    }
    let groups = Group::partition_networks(&job.networks, false);
    let mut outcomes = vec![vec![TrainingOutcome::default(); job.networks.len()]; job.sets.len()];
    for (set_index, (set, outcomes)) in job.sets.iter().zip(&mut outcomes).enumerate() {
        for group in &groups {
            for (member_index, &network) in group.members.iter().enumerate() {
                let entries = group.networks.iter().filter(|(_, member)| *member == member_index);
                let network_indices = entries.map(|&(network_index, _)| network_index).collect_vec();
                let on_epoch =
                    (job.records_history && set_index == 0 && network_indices[0] == 0).then_some(on_epoch);
                let fit = Fit::new(job, set, network)?;
                let model = Model::new(&fit.structure, set.seed, trainer.device());
                fit.run(model, network_indices, on_epoch, outcomes).await?;
            }
        }
    }
    Ok(outcomes)
}

/// The training of one network on one set.
pub(crate) struct Fit<'a> {
    job: &'a TrainingJob,
    set: &'a TrainingSet,
    inputs: &'a Inputs,
    network: &'a Network,
    loss: Loss,
    /// The training rows in random order.
    shuffled_rows: Vec<u32>,
    pub structure: AttentionStructure,
}

struct EpochResult {
    /// The mean of the weights after each of the epoch's steps. It has far less noise than the last of them.
    averaged: Model,
    first_loss: f64,
    /// The loss and the second metric.
    metrics: [f64; 2],
}

impl<'a> Fit<'a> {
    pub fn new(job: &'a TrainingJob, set: &'a TrainingSet, network: &'a Network) -> Result<Self, String> {
        let attention = network.attention.ok_or("a job mixes networks with and without attention")?;
        let (inputs, rows) = (&job.inputs[set.inputs], &set.train.rows);
        // Training's epochs count from 1, so this order is not that of any batches.
        let shuffled_rows =
            shuffle_indices(rows.len(), set.seed, 0).iter().map(|&index| rows[index]).collect_vec();
        let context_rows = shuffled_rows.iter().copied().take(attention.context_rows.unwrap_or(0));
        let structure = AttentionStructure {
            attention,
            hidden_units: network.hidden_units.first().copied().unwrap_or(0),
            level_counts: list_level_counts(inputs),
            class_count: job.class_count,
            context: Floats(gather_rows(inputs, context_rows)),
        };
        let loss = Loss::new(network.loss, job.class_count.is_some());
        Ok(Self { job, set, inputs, network, loss, shuffled_rows, structure })
    }

    /// Trains `model`, and writes `outcomes` at the `pending` indices of the job's networks, which differ from this
    /// fit's only by having fewer epochs. With `on_epoch`, the history of network 0 is recorded.
    pub async fn run(
        &self,
        model: Model,
        mut pending: Vec<usize>,
        on_epoch: Option<EpochCallback<'_>>,
        outcomes: &mut [TrainingOutcome],
    ) -> Result<(), String> {
        let (mut model, mut optimizer) = (model.train(), create_optimizer(self.network));
        let (mut progress, mut best_model) = (None, None);
        let mut history = TrainingHistory { features: self.inputs.feature_count, ..Default::default() };
        let (validation, mut epoch) = (&self.set.validation, 0);
        while !pending.is_empty() {
            epoch += 1;
            let EpochResult { averaged, first_loss, metrics } =
                self.train_epoch(&mut model, &mut optimizer, epoch).await?;
            let outputs = compute_outputs(&averaged, self.inputs, &validation.rows, false).await?;
            let validation_metrics = compute_metrics(self.loss, &outputs, &validation.target.0);
            if let Some(on_epoch) = on_epoch.filter(|_| pending[0] == 0) {
                history.train.append_metrics(Some(&metrics));
                history.validation.append_metrics(validation_metrics.as_ref());
                on_epoch(&history);
            }
            let progress = progress.get_or_insert_with(|| Progress::new(self.network, first_loss));
            if progress.record_epoch(epoch, metrics[0], validation_metrics.map(|[loss, _]| loss)) {
                best_model = Some(averaged.clone());
            }

            let is_due =
                |index: &mut usize| progress.is_finished || self.job.networks[*index].epochs == epoch;
            for index in pending.extract_if(.., is_due).collect_vec() {
                let (final_model, outcome) = (best_model.as_ref().unwrap_or(&averaged), &mut outcomes[index]);
                *outcome = self.build_outcome(final_model, progress.has_diverged()).await?;
                if on_epoch.is_some() && index == 0 {
                    history.best_epoch = progress.best.map(|(epoch, _)| epoch);
                    if !outcome.has_diverged {
                        history.attention = Some(self.summarize_attention(final_model).await?);
                    }
                    outcome.history = Some(Box::new(history.clone()));
                }
            }
        }
        Ok(())
    }

    async fn train_epoch(
        &self,
        model: &mut Model,
        optimizer: &mut ModuleOptimizer,
        epoch: usize,
    ) -> Result<EpochResult, String> {
        let (examples, seed, rate) = (&self.set.train, self.set.seed, self.network.dropout_at(0));
        let batch_size = self.network.resolve_batch_size(examples.rows.len());
        let order = order_training_examples(examples.rows.len(), batch_size, seed, epoch);
        let targets = order.iter().map(|&index| examples.target.0[index]).collect_vec();
        let (mut batch_outputs, mut sums) = (Vec::new(), Vec::<Tensor<1>>::new());
        for (batch_index, (batch, targets)) in
            order.chunks(batch_size).zip(targets.chunks(batch_size)).enumerate()
        {
            let values = gather_rows(self.inputs, batch.iter().map(|&index| examples.rows[index]));
            let mut pass = ForwardPass::with_dropout(Dropout { rate, seed, epoch, batch_index });
            let outputs = model.forward(&values, &mut pass);
            batch_outputs.push(outputs.clone().without_autodiff());
            let gradients =
                GradientsParams::from_grads(compute_loss(self.loss, outputs, targets).backward(), model);
            *model = optimizer.step(self.network.learn_rate, model.clone(), gradients);
            sums = match batch_index {
                0 => list_parameters(model),
                _ => sums.into_iter().zip(list_parameters(model)).map(|(sum, latest)| sum + latest).collect(),
            };
        }
        let means = sums.into_iter().map(|sum| sum / batch_outputs.len() as f64).collect();
        let outputs = read_batches(batch_outputs).await?;
        let measure_first_rows = |row_count: usize| {
            let outputs = &outputs[..row_count * self.job.class_count.unwrap_or(1)];
            compute_metrics(self.loss, outputs, &targets[..row_count]).ok_or("the training set is empty")
        };
        Ok(EpochResult {
            averaged: replace_parameters(model.valid(), means),
            first_loss: measure_first_rows(batch_size)?[0],
            metrics: measure_first_rows(targets.len())?,
        })
    }

    async fn build_outcome(&self, model: &Model, has_diverged: bool) -> Result<TrainingOutcome, String> {
        let is_classifier = self.job.class_count.is_some();
        let predictions =
            Floats(compute_outputs(model, self.inputs, &self.set.new.rows, is_classifier).await?);
        let mut outcome = TrainingOutcome { predictions, has_diverged, ..Default::default() };
        if self.job.keeps_weights {
            let mut parameters = Vec::new();
            for tensor in list_parameters(model) {
                parameters.push(Floats(read_tensor(tensor).await?));
            }
            outcome.attention_weights =
                Some(AttentionWeights { structure: self.structure.clone(), parameters });
        }
        Ok(outcome)
    }

    /// The caller fills in the names of the features.
    async fn summarize_attention(&self, model: &Model) -> Result<FeatureAttention, String> {
        // No more rows than a batch has, so that it needs no more memory than training does.
        let batch_size = self.network.resolve_batch_size(self.shuffled_rows.len());
        let row_count = batch_size.clamp(Attention::PREDICTION_BATCH_SIZE, MAX_ATTENTION_ROWS);
        let rows = &self.shuffled_rows[..row_count.min(self.shuffled_rows.len())];
        Ok(FeatureAttention {
            features: Vec::new(),
            has_class_token: self.structure.attention.is_saint(),
            layers: measure_attention(model, self.inputs, rows).await?,
        })
    }
}

/// `penalty` times the sum of the squared weights is part of the loss. Biases and layer norms are not penalised.
fn create_optimizer(network: &Network) -> ModuleOptimizer {
    let weights = ParamGroup::from_predicate("weight");
    let decay = (network.penalty > 0.0).then(|| WeightDecayConfig::new(2.0 * network.penalty as f32));
    match network.optimizer {
        Optimizer::Adam => {
            let config = AdamConfig::new().with_epsilon(ADAM_EPSILON);
            config.init().with_group(weights, config.with_weight_decay(decay).build(), None)
        }
        Optimizer::Sgd => {
            let momentum = MomentumConfig::new().with_momentum(network.momentum).with_dampening(0.0);
            let config = SgdConfig::new().with_momentum(Some(momentum));
            config.init().with_group(weights, config.with_weight_decay(decay).build(), None)
        }
    }
}
