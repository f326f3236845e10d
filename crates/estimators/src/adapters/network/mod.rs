//! MLPs, LSTMs, SAINT and AutoInt. In resampling, candidates, folds and the members of bags train together as one job.

mod backend;
mod job;
mod stack;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use holdout_protocol::FitError;
use holdout_spec::{ModelParams, Network};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::backend::{TrainedNetwork, train_on_cpu};
use self::job::{Scalings, add_fold, check_memory, create_job, list_input_rows};
use self::stack::{Stack, average_members, check_convergence, unscale_outputs};
use crate::contract::{BatchResult, Estimator, FitReport, PredictionSink, Predictor};
use crate::fitted_model::FittedModel;
use crate::host::DynHost;
use crate::predictions::Predictions;
use crate::views::{FoldView, PredictionView, TrainingView};

pub struct NetworkEstimator;

#[derive(Serialize, Deserialize)]
pub struct NetworkModel<Weights> {
    /// One for each member of the bag.
    members: Vec<Weights>,
    scalings: Scalings,
    output_count: usize,
}

fn list_networks<'a>(candidates: &[&'a ModelParams]) -> Vec<&'a Network> {
    candidates.iter().filter_map(|params| params.as_network()).collect()
}

impl Estimator for NetworkEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        _: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let fit = |network: &Network| {
            let mut job = create_job(true);
            let scalings = add_fold(&mut job, network, training, None)?;
            check_memory(network, &job)?;
            job.networks.push(network.clone());
            let outcomes =
                train_on_cpu(&job, &|_| {}).now_or_never().expect("the CPU back end never suspends");
            let (mut members, mut attention_members) = (Vec::new(), Vec::new());
            for outcome in outcomes?.into_iter().flatten() {
                check_convergence(network, &outcome)?;
                members.extend(outcome.weights);
                attention_members.extend(outcome.attention_weights);
            }
            let output_count = training.output_count();
            Ok(match network.attention {
                None => FittedModel::Network(NetworkModel { members, scalings, output_count }),
                Some(_) => FittedModel::Attention(NetworkModel {
                    members: attention_members,
                    scalings,
                    output_count,
                }),
            })
        };
        Ok(list_networks(candidates).into_iter().map(fit).collect())
    }

    fn fit_predict<'a>(
        &'a mut self,
        candidates: &'a [&ModelParams],
        folds: &'a mut dyn Iterator<Item = FoldView<'_>>,
        host: &'a dyn DynHost,
        report: &'a mut FitReport,
        sink: &'a mut PredictionSink,
    ) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            let mut stacks = Stack::group_networks(&list_networks(candidates));
            let mut results = Vec::new();
            for fold in folds {
                stacks.iter_mut().for_each(|stack| stack.add_fold(&fold));
                results.push(Vec::new());
            }
            for stack in stacks {
                for (fold_index, candidate_index, result) in stack.train(results.len(), host, report).await {
                    results[fold_index].push((candidate_index, result));
                }
            }
            for (fold_index, results) in results.into_iter().enumerate() {
                let results = results.into_iter().sorted_by_key(|(candidate_index, _)| *candidate_index);
                sink(fold_index, Ok(results.map(|(_, result)| result).collect()));
            }
        })
    }
}

impl<Weights: TrainedNetwork> Predictor for NetworkModel<Weights> {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        let (inputs, rows) = (self.scalings.scale_inputs(&[&input.features]), list_input_rows(input));
        let predict_member = |weights: &Weights| {
            weights
                .predict_rows(&inputs, &rows)
                .map(|outputs| unscale_outputs(&outputs, self.scalings.target))
        };
        let members: Vec<_> = self.members.iter().map(predict_member).try_collect()?;
        Ok(Predictions::from_row_major(average_members(&members), self.output_count))
    }

    fn holds_training_rows(&self) -> bool {
        self.members.iter().any(Weights::holds_training_rows)
    }
}
