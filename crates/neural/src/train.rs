use holdout_spec::{Network, TrainingHistory};
use itertools::Itertools;

use crate::batch::DataLoader;
use crate::device::read_tensor;
use crate::evaluator::Evaluator;
use crate::group::Group;
use crate::loss::{Loss, MetricAccumulator};
use crate::model::Model;
use crate::optimizer::OptimizerState;
use crate::parameters::ParameterValues;
use crate::progress::{DIVERGENCE_CHECK_INTERVAL, Progress};
use crate::{EpochCallback, Tensor, Trainer, TrainingJob, TrainingOutcome};

/// The maximum number of values in one step's working set, which must fit in the CPU cache or the GPU's buffers.
const MAX_VALUES_ON_CPU: u64 = 40_000;
const MAX_VALUES_ON_GPU: u64 = 16_000_000;
/// The minimum batch size for examples that are only predicted.
const MIN_INFERENCE_BATCH_SIZE: usize = 256;

pub const ATTENTION_UNAVAILABLE_MESSAGE: &str =
    "this build lacks the cargo feature `attention` for SAINT and AutoInt";

impl Trainer {
    /// Trains every network on every set, and returns the outcomes by set, then by network. SAINT and
    /// AutoInt are an error, as `holdout-attention` trains them.
    pub async fn train(
        &self,
        job: &TrainingJob,
        on_epoch: EpochCallback<'_>,
    ) -> Result<Vec<Vec<TrainingOutcome>>, String> {
        if job.has_attention() {
            return Err(ATTENTION_UNAVAILABLE_MESSAGE.into());
        }
        let groups = Group::partition_networks(&job.networks, self.pads_networks);
        let mut outcomes = vec![vec![TrainingOutcome::default(); job.networks.len()]; job.sets.len()];
        let chunk_size = self.count_concurrent_sets(job, &groups);
        for (chunk_index, (sets, outcomes)) in
            job.sets.chunks(chunk_size).zip(outcomes.chunks_mut(chunk_size)).enumerate()
        {
            let loader = DataLoader::new(self, job, sets);
            for (group_index, group) in groups.iter().enumerate() {
                let on_epoch =
                    (job.records_history && chunk_index == 0 && group_index == 0).then_some(on_epoch);
                train_group(&loader, group, on_epoch, outcomes).await?;
            }
        }
        Ok(outcomes)
    }

    fn count_concurrent_sets(&self, job: &TrainingJob, groups: &[Group]) -> usize {
        let loader = DataLoader::new(self, job, &job.sets);
        let values = |group: &Group| {
            let (network, features) = (group.first(), loader.max_feature_count());
            let rows = network.resolve_batch_size(loader.max_example_count(|set| &set.train)) as u64;
            let member_values = |member: &&Network| {
                // One step leaves an LSTM's recurrent weights unused.
                let weights = if member.steps == Some(1) {
                    0
                } else {
                    member.count_parameters(features, 1).iter().sum()
                };
                rows * member.count_pre_activations() as u64 + weights
            };
            rows * (features * network.sequence_length()) as u64
                + group.members.iter().map(member_values).sum::<u64>()
        };
        let max_values = if self.pads_networks { MAX_VALUES_ON_GPU } else { MAX_VALUES_ON_CPU };
        (max_values / groups.iter().map(values).fold(1, u64::max)).max(1) as usize
    }
}

async fn train_group(
    loader: &DataLoader<'_>,
    group: &Group<'_>,
    on_epoch: Option<EpochCallback<'_>>,
    outcomes: &mut [Vec<TrainingOutcome>],
) -> Result<(), String> {
    let (trainer, network, members) = (loader.trainer, group.first(), group.members.len());
    let (model, initial_parameters) = Model::new(loader, group);
    let (roles, mut parameters): (Vec<_>, Vec<_>) = initial_parameters.into_iter().unzip();
    let mut optimizer = OptimizerState::new(&group.members, loader.sets.len(), roles);
    let size = network.resolve_batch_size(loader.max_example_count(|set| &set.train));
    let loss = Loss::new(network.loss, loader.job.class_count.is_some());
    let evaluator = Evaluator { loader, model: &model, loss, batch_size: size.max(MIN_INFERENCE_BATCH_SIZE) };

    let stops_early = network.stop_iter.is_some();
    let tracks_validation = stops_early || on_epoch.is_some();
    let validation = loader
        .iter_batches(|set| &set.validation, evaluator.batch_size)
        .take_while(|_| tracks_validation)
        .collect_vec();
    let (mut fits, mut best, mut history) = (Vec::<Progress>::new(), None, TrainingHistory::default());
    let mut pending = group.networks.clone();
    let get_epochs = |&(position, _): &(usize, usize)| loader.job.networks[position].epochs;
    let mut epoch = 0;
    while !pending.is_empty() {
        epoch += 1;
        let is_read = tracks_validation
            || epoch % DIVERGENCE_CHECK_INTERVAL == 0
            || pending.iter().map(get_epochs).contains(&epoch);
        let mut accumulator = MetricAccumulator::default();
        for (batch_index, batch) in loader.iter_training_batches(epoch, size).enumerate() {
            let pass = evaluator.create_context(&parameters);
            let (output, tape) = model.forward(&batch, pass, Some([epoch, batch_index]), drop);
            if fits.is_empty() {
                let first = read_tensor(loss.compute_metrics(output.clone(), &batch, trainer)).await?;
                let networks = group.members.iter().cycle();
                fits = networks
                    .zip(first.chunks(2))
                    .map(|(member, first)| Progress::new(member, first[0].into()))
                    .collect();
            }
            if is_read {
                accumulator.add_batch(loss.compute_metrics(output.clone(), &batch, trainer), &batch);
            }
            let gradients = model.backward(tape, loss.compute_gradient(output, &batch, trainer), pass);
            parameters = optimizer.apply_gradients(parameters, gradients, &batch.counts, trainer);
        }
        if !is_read {
            continue;
        }

        let (trained, validated) = (
            accumulator.compute_means(trainer).await?,
            evaluator.compute_metrics(&validation, &parameters).await?,
        );
        if let Some(on_epoch) = on_epoch.filter(|_| !fits[0].is_finished) {
            history.train.append_metrics(trained.first());
            history.validation.append_metrics(validated.first());
            on_epoch(&history);
        }
        let record_epoch = |(index, fit): (usize, &mut Progress)| {
            f32::from(fit.record_epoch(
                epoch,
                trained[index][0],
                validated.get(index).map(|metrics| metrics[0]),
            ))
        };
        let improved = fits.iter_mut().enumerate().map(record_epoch).collect_vec();
        if improved.contains(&1.0) {
            let improved = trainer.create_tensor(improved, [loader.sets.len(), members, 1, 1]);
            best = Some(update_best_parameters(best, &parameters, &improved));
        }

        let is_finished = fits.iter().all(|fit| fit.is_finished);
        let due = pending.extract_if(.., |entry| is_finished || get_epochs(entry) == epoch).collect_vec();
        if due.is_empty() {
            continue;
        }
        let final_parameters = best.as_deref().unwrap_or(&parameters);
        let predictions = evaluator.compute_predictions(final_parameters, members).await?;
        for (set, &(position, member)) in (0..outcomes.len()).cartesian_product(&due) {
            let (fit, outcome) = (set * members + member, &mut outcomes[set][position]);
            (outcome.predictions.0, outcome.has_diverged) =
                (predictions[fit].clone(), fits[fit].has_diverged());
        }
        if loader.job.keeps_weights {
            let values = ParameterValues::read(final_parameters).await?;
            for (set, &(position, member)) in (0..outcomes.len()).cartesian_product(&due) {
                outcomes[set][position].weights = Some(model.extract_weights(&values, set, member));
            }
        }
        if on_epoch.is_some() && due[0].0 == 0 {
            history.best_epoch = fits[0].best.map(|(epoch, _)| epoch);
            history.features = loader.get_feature_count(&loader.sets[0]);
            if !fits[0].has_diverged() {
                history.layers = evaluator
                    .measure_saturation(final_parameters, &loader.job.networks[0].hidden_units)
                    .await?;
            }
            outcomes[0][0].history = Some(Box::new(history.clone()));
        }
    }
    Ok(())
}

/// Returns the `best` parameters, replaced by the `latest` for the members that have `improved`.
fn update_best_parameters(best: Option<Vec<Tensor>>, latest: &[Tensor], improved: &Tensor) -> Vec<Tensor> {
    let Some(best) = best else { return latest.to_vec() };
    let select = |(best, latest): (Tensor, &Tensor)| {
        best.mask_where(improved.clone().expand(latest.dims()).greater_elem(0.5), latest.clone())
    };
    best.into_iter().zip(latest).map(select).collect()
}
