//! Networks that read the same examples, trained on several folds in one job.

use holdout_models::Scaling;
use holdout_neural::{TrainingJob, TrainingOutcome};
use holdout_protocol::FitError;
use holdout_spec::{Device, Network};
use itertools::Itertools;
use ndarray::Array2;

use super::backend::train_on_cpu;
use super::job::{add_fold, check_memory, create_job};
use crate::contract::FitReport;
use crate::host::DynHost;
use crate::predictions::Predictions;
use crate::views::FoldView;

/// The index of a fold, the index of a candidate, and its predictions.
pub type IndexedResult = (usize, usize, Result<Predictions, FitError>);

pub struct Stack<'a> {
    /// Each with its index among the candidates.
    networks: Vec<(usize, &'a Network)>,
    /// An error on any fold fails every network.
    job: Result<TrainingJob, FitError>,
    /// The target's scaling and the number of assessment rows of each fold.
    folds: Vec<(Scaling, usize)>,
    device: Device,
    /// The output whose range over a bag is reported.
    event_index: usize,
    /// The features of the fold that collects diagnostics.
    feature_names: Vec<String>,
}

impl<'a> Stack<'a> {
    pub fn group_networks(networks: &[&'a Network]) -> Vec<Self> {
        let get_key = |network: &Network| {
            (
                network.steps,
                network.validation_fraction(),
                network.bag,
                network.standardize,
                network.standardize_target,
            )
        };
        let (mut remaining, mut stacks) = (networks.iter().copied().enumerate().collect_vec(), Vec::new());
        while let Some(&(_, first)) = remaining.first() {
            let networks =
                remaining.extract_if(.., |(_, network)| get_key(network) == get_key(first)).collect();
            stacks.push(Self {
                networks,
                job: Ok(create_job(false)),
                folds: Vec::new(),
                device: Device::Cpu,
                event_index: 0,
                feature_names: Vec::new(),
            });
        }
        stacks
    }

    pub fn add_fold(&mut self, FoldView { training, input }: &FoldView) {
        let Ok(job) = &mut self.job else { return };
        match add_fold(job, self.networks[0].1, training, Some(input)) {
            Ok(scalings) => self.folds.push((scalings.target, input.row_count)),
            Err(error) => self.job = Err(error),
        }
        if training.collects_diagnostics {
            self.feature_names = training.features().list_names().iter().map(ToString::to_string).collect();
        }
        (self.device, self.event_index) =
            (training.settings.device, training.classes.map_or(0, |classes| classes.event));
    }

    /// Returns a result for each of `fold_count` folds and each network.
    pub async fn train(
        mut self,
        fold_count: usize,
        host: &dyn DynHost,
        report: &mut FitReport,
    ) -> Vec<IndexedResult> {
        let (mut results, bag_size) = (Vec::new(), self.networks[0].1.bag);
        let mut fail = |index: usize, error: &FitError| {
            results.extend((0..fold_count).map(|fold| (fold, index, Err(error.clone()))))
        };
        self.networks.retain(|&(index, network)| {
            let check = self.job.as_ref().map_err(FitError::clone).and_then(|job| check_memory(network, job));
            check.inspect_err(|error| fail(index, error)).is_ok()
        });
        let Some(mut job) = self.job.ok().filter(|_| !self.networks.is_empty() && fold_count > 0) else {
            return results;
        };
        job.networks = self.networks.iter().map(|&(_, network)| network.clone()).collect();
        let outcomes = match run_job(&job, self.device, host, report).await {
            Ok(outcomes) => outcomes,
            Err(error) => {
                self.networks.iter().for_each(|&(index, _)| fail(index, &error));
                return results;
            }
        };

        let output_count = job.class_count.unwrap_or(1);
        for (fold_index, (bag, (scaling, row_count))) in outcomes.chunks(bag_size).zip(self.folds).enumerate()
        {
            for (network_index, &(candidate_index, network)) in self.networks.iter().enumerate() {
                let unscale = |member: &Vec<TrainingOutcome>| {
                    check_convergence(network, &member[network_index])?;
                    Ok(unscale_outputs(&member[network_index].predictions.0, scaling))
                };
                let collects_diagnostics = job.records_history && fold_index == 0;
                let result = bag.iter().map(unscale).collect::<Result<Vec<_>, FitError>>().map(|members| {
                    let mut means = average_members(&members);
                    let fitted_values = means.split_off(row_count * output_count);
                    if collects_diagnostics {
                        report.fitted_values = Some(Predictions::from_row_major(fitted_values, output_count));
                    }
                    let event_indices = (self.event_index..means.len()).step_by(output_count);
                    let member_range = (bag_size > 1).then(|| compute_member_range(&members, event_indices));
                    Predictions { member_range, ..Predictions::from_row_major(means, output_count) }
                });
                if collects_diagnostics {
                    let mut history = bag[0][network_index].history.clone();
                    if let Some(attention) = history.as_mut().and_then(|history| history.attention.as_mut()) {
                        attention.features.clone_from(&self.feature_names);
                    }
                    report.diagnostics.training_history = history;
                }
                results.push((fold_index, candidate_index, result));
            }
        }
        results
    }
}

/// Returns the outcomes by training set and network. Falls back to the CPU if the GPU gives none.
async fn run_job(
    job: &TrainingJob,
    device: Device,
    host: &dyn DynHost,
    report: &mut FitReport,
) -> Result<Vec<Vec<TrainingOutcome>>, FitError> {
    if device == Device::Gpu {
        if let Some(outcomes) = host.run_on_gpu(job).await {
            return Ok(outcomes);
        }
        report.fell_back = true;
    }
    train_on_cpu(job, &|history| host.send_training_history(history)).await
}

pub fn check_convergence(network: &Network, outcome: &TrainingOutcome) -> Result<(), FitError> {
    if outcome.has_diverged { Err(FitError::Diverged { learn_rate: network.learn_rate }) } else { Ok(()) }
}

pub fn unscale_outputs(outputs: &[f32], target_scaling: Scaling) -> Vec<f64> {
    outputs.iter().map(|&output| target_scaling.invert(output.into())).collect()
}

pub fn average_members(members: &[Vec<f64>]) -> Vec<f64> {
    let compute_mean =
        |index: usize| members.iter().map(|member| member[index]).sum::<f64>() / members.len() as f64;
    (0..members[0].len()).map(compute_mean).collect()
}

fn compute_member_range(members: &[Vec<f64>], indices: impl Iterator<Item = usize>) -> Array2<f64> {
    let bounds =
        indices.filter_map(|index| members.iter().map(|member| member[index]).minmax().into_option());
    Array2::from(bounds.map(<[f64; 2]>::from).collect_vec())
}
