use std::sync::Arc;

use holdout_dataset::FitWarnings;
use holdout_evaluation::{
    Average, FoldPredictions, ForecastPath, Scorer, build_constant_paths, compute_backtest,
    compute_path_stride, create_class_predictions,
};
use holdout_protocol::{FitJob, FitOutcome, FitRequest, Task, TaskOutcome};
use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{Device, ForecastMode, InSample, ModelKind, ModelResults, Status, StopReason};
use holdout_study::{ExperimentPlan, PROPOSAL_COST};
use itertools::Itertools;

use crate::batch::Batch;
use crate::selection::{score_resamples, select_candidate};
use crate::tree_results::build_tree_results;
use crate::tuner::Tuner;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Resample,
    Test,
    /// The future forecast, or the prediction grid of tabular data.
    Forecast,
}

/// Schedules one model, from its candidates to its test scores.
pub struct ModelScheduler {
    index: usize,
    device: Device,
    tuner: Tuner,
    /// None until the candidate is chosen.
    test: Option<Batch>,
    /// None unless the forecast beyond the last row needs this model.
    pub forecast: Option<Batch>,
    expected_test_cost: f64,
    /// The chosen candidate's predictions of the training rows and the resamples.
    pub in_sample: InSample<Vec<f64>>,
    /// The forecast path from each sampled test origin.
    paths: Vec<ForecastPath>,
    pub results: ModelResults,
    pub warnings: FitWarnings,
    pub failures: Vec<String>,
    pub fell_back: bool,
}

impl ModelScheduler {
    pub fn new(study: &ExperimentPlan, index: usize, device: Device) -> Self {
        let entry = &study.experiment.models[index];
        let mut run = Self {
            index,
            device,
            tuner: Tuner::new(study, index, device),
            test: None,
            forecast: None,
            expected_test_cost: study.estimate_horizon_cost(index)[1],
            in_sample: InSample::default(),
            paths: Vec::new(),
            results: ModelResults {
                tuned: entry.dimensions.clone(),
                is_pretrained: study.is_pretrained(index),
                ..ModelResults::new(entry.kind)
            },
            warnings: FitWarnings::new(),
            failures: Vec::new(),
            fell_back: false,
        };
        if entry.is_combination() {
            return run;
        }
        // With nothing to choose, the test need not wait for the resamples.
        if study.count_max_candidates(index) == 1 || study.folds.resamples.is_empty() {
            run.start_test(study, 0);
        }
        run
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.results.status, Status::Done | Status::Failed)
    }

    pub fn is_searching(&self) -> bool {
        !self.results.tuned.is_empty() && self.results.status == Status::Resampling
    }

    pub fn build_partial_results(&self, study: &ExperimentPlan) -> ModelResults {
        let mut results = self.results.clone();
        if self.is_searching() {
            let (candidates, search) = self.tuner.build_report(study);
            (results.candidates, results.search) = (candidates, Some(search));
        }
        results
    }

    pub fn estimate_remaining_cost(&self) -> f64 {
        let test = self.test.as_ref().map_or(self.expected_test_cost, Batch::estimate_remaining_cost);
        let all = self.tuner.estimate_remaining_cost()
            + test
            + self.forecast.as_ref().map_or(0.0, Batch::estimate_remaining_cost);
        if self.results.status == Status::Failed { 0.0 } else { all }
    }

    fn get_batch_mut(&mut self, phase: Phase) -> Option<&mut Batch> {
        match phase {
            Phase::Resample => Some(&mut self.tuner.batch),
            Phase::Test => self.test.as_mut(),
            Phase::Forecast => self.forecast.as_mut(),
        }
    }

    /// Returns the phase, the slice index, the estimated cost and the task.
    pub fn next_task(&mut self, study: &ExperimentPlan) -> Option<(Phase, usize, f64, Task)> {
        if let Some(request) = self.tuner.pending_proposal.take() {
            return Some((Phase::Resample, 0, PROPOSAL_COST, Task::Propose(request)));
        }
        let (phases, device) = ([Phase::Forecast, Phase::Test, Phase::Resample], self.device);
        let phase = phases.into_iter().find(|&phase| {
            self.get_batch_mut(phase).is_some_and(|batch| batch.dispatched_count < batch.slices.len())
        })?;
        let batch = self.get_batch_mut(phase)?;
        let (slice_index, slice) = (batch.dispatched_count, &batch.slices[batch.dispatched_count]);
        batch.dispatched_count += 1;
        let job = FitJob {
            seed: study.experiment.seed,
            workflows: slice.workflows.iter().map(|&index| batch.workflows[index].clone()).collect(),
            folds: batch.folds[slice.folds.clone()].to_vec(),
            collect_diagnostics: phase == Phase::Test && slice.folds.start == 0,
            shard: slice.shard,
            is_purged: study.experiment.split.is_purged(),
            path_stride: match phase {
                Phase::Resample => None,
                Phase::Test => compute_path_stride(study),
                Phase::Forecast => Some(1),
            },
            device,
        };
        let cost = slice.cost;
        let recipe_path = study.experiment.models[self.index].recipe_path.clone();
        Some((
            phase,
            slice_index,
            cost,
            Task::Fit(FitRequest { dataset: study.dataset.clone(), recipe_path, job }),
        ))
    }

    pub fn record_outcome(
        &mut self,
        study: &ExperimentPlan,
        phase: Phase,
        slice_index: usize,
        outcome: TaskOutcome,
    ) {
        match outcome {
            TaskOutcome::Fit(outcome) => self.record_fit(study, phase, slice_index, outcome),
            TaskOutcome::Proposal(proposal) => self.tuner.record_proposal(study, proposal),
        }
        self.tuner.start_kept_candidate(study);
        if self.tuner.stop_reason.is_some() && self.results.best.is_none() && !self.is_finished() {
            self.finish_search(study);
        }
        let is_chosen = study.folds.resamples.is_empty() || self.results.best.is_some();
        if is_chosen && !self.is_finished() {
            self.results.status = if self.test.as_ref().is_some_and(Batch::is_complete) {
                Status::Done
            } else {
                Status::Testing
            };
        }
    }

    fn record_fit(
        &mut self,
        study: &ExperimentPlan,
        phase: Phase,
        slice_index: usize,
        outcome: Arc<FitOutcome>,
    ) {
        self.fell_back |= outcome.fell_back;
        for (warning, features) in &outcome.warnings {
            self.warnings.entry(*warning).or_default().extend(features.iter().cloned());
        }
        let Some(batch) = self.get_batch_mut(phase) else { return };
        batch.outcomes[slice_index] = Some(outcome);
        if !batch.is_complete() || self.is_finished() {
            return;
        }
        match phase {
            Phase::Resample => self.tuner.end_round(study),
            Phase::Test => self.score_test_set(study),
            Phase::Forecast => {}
        }
    }

    fn finish_search(&mut self, study: &ExperimentPlan) {
        let (candidates, search) = self.tuner.build_report(study);
        self.results.candidates = candidates;
        self.results.search = (!self.results.tuned.is_empty()).then_some(search);
        let predictions = self.tuner.trials.take_predictions(study);
        let mut reasons = self.tuner.trials.all.iter().filter_map(|trial| trial.predictions.as_ref().err());
        let failed = reasons.clone().count();
        let reason = reasons.next().map_or("its errors are too large to score", String::as_str).to_owned();
        let Some(resampled) = select_candidate(study, self.index, &mut self.results, &predictions) else {
            return self.record_failure(&reason);
        };
        if failed > 0 {
            self.failures.push(format!(
                "{} failed and could not be considered, because {reason}",
                pluralize(failed, "candidate")
            ));
        }
        if self.tuner.stop_reason == Some(StopReason::Failed) {
            self.failures
                .push("its search ended early, because the next candidate could not be computed".into());
        }
        let kept_index = self.tuner.find_kept_index(study);
        if study.experiment.models[self.index].keep.is_some() && kept_index != self.results.best {
            let explanation = if kept_index.is_some() { "failed" } else { "was never evaluated" };
            self.failures.push(format!(
                "the candidate that you selected {explanation}, so another was chosen by its score"
            ));
        }
        let metric = study.experiment.metrics[0];
        if predictions.len() > 1 && !self.results.resampled.contains_key(&metric) {
            self.failures.push(format!(
                "{} is undefined on the resamples, so its candidate was chosen by squared error",
                metric.label()
            ));
        }
        self.in_sample.resampled = Arc::new(resampled);
        if let (Some(best), None) = (self.results.best, &self.test) {
            self.start_test(study, best);
        }
    }

    fn start_test(&mut self, study: &ExperimentPlan, candidate: usize) {
        let candidate = &self.tuner.trials.all[candidate].candidate;
        self.results.params = candidate.params.clone();
        self.test = Some(Batch::new(study, vec![candidate.workflow.clone()], &study.folds.test, self.device));
    }

    pub fn start_forecast(&mut self, study: &ExperimentPlan) {
        let Some(test) = &self.test else { return };
        let last = std::slice::from_ref(&study.folds.last);
        self.forecast = Some(Batch::new(study, test.workflows.clone(), last, self.device));
    }

    fn score_test_set(&mut self, study: &ExperimentPlan) {
        let Some(test) = &self.test else { return };
        let diagnostics = test.merge_diagnostics();
        self.results.set_training_history(diagnostics.training_history.as_deref().cloned());
        match test.collect_predictions(0) {
            Err(reason) => self.record_failure(&reason),
            Ok(predictions) => {
                let is_flat = self.results.model.capabilities().forecast_mode == ForecastMode::Flat;
                self.paths = if is_flat {
                    build_constant_paths(study, &predictions.values)
                } else {
                    test.collect_paths()
                };
                self.results.trees = build_tree_results(&diagnostics, study);
                let fitted =
                    FoldPredictions { values: diagnostics.fitted, metrics: test.get_training_metrics() };
                self.results.train = Scorer::new(study, &study.folds.test[..1], |fold| &fold.train)
                    .with_threshold(self.results.resolve_threshold(study.experiment.threshold))
                    .compute_pooled_scores(&fitted);
                self.in_sample.train = Arc::new(fitted.values);
                self.results.path = diagnostics.path;
                self.results.volatility = diagnostics.volatility;
                self.results.coefficients = diagnostics.coefficients;
                self.results.ensemble_range = test.collect_ensemble_ranges();
                self.record_test_predictions(study, predictions, !is_flat);
            }
        }
    }

    /// Evaluates the combination at `index`, once all its members among `models` have finished.
    pub fn from_combination(study: &ExperimentPlan, index: usize, models: &[Self]) -> Self {
        let mut run = Self::new(study, index, Device::Cpu);
        let members = study.experiment.models[index].members.iter().map(|&member| &models[member]);
        let (done, failed): (Vec<_>, Vec<_>) =
            members.partition(|member| member.results.status == Status::Done);
        let names = |runs: &[&Self]| {
            runs.iter().map(|member| study.experiment.models[member.index].name.clone()).collect_vec()
        };
        if done.is_empty() {
            run.record_failure("all of its members failed");
            return run;
        }
        if !failed.is_empty() {
            run.failures.push(format!("it excludes {}, which failed", format_list(names(&failed))));
        }
        run.results.params.insert("members".into(), names(&done).into());
        let average = Average::new(study, index);
        run.results.params.insert("average".into(), average.name().into());
        let resampled = average.combine_predictions(&done, |member| &member.in_sample.resampled).into();
        score_resamples(study, &mut run.results, &resampled);
        run.in_sample.resampled = Arc::new(resampled.values);
        let origins = done.iter().map(|member| member.paths.len()).min().unwrap_or(0);
        run.paths = (0..origins)
            .map(|origin| {
                average.combine_paths(&done.iter().map(|member| &member.paths[origin]).collect_vec())
            })
            .collect();
        let has_intervals = done.iter().all(|member| {
            member
                .results
                .backtest
                .as_ref()
                .is_some_and(|backtest| backtest.overall.coverage_counts.is_some())
        });
        let predictions = average.combine_predictions(&done, |member| {
            if study.metadata.outputs_per_row() > 1 {
                &member.results.probabilities
            } else {
                &member.results.predictions
            }
        });
        run.record_test_predictions(study, predictions.into(), has_intervals);
        run.results.status = Status::Done;
        run
    }

    fn record_test_predictions(
        &mut self,
        study: &ExperimentPlan,
        predictions: FoldPredictions,
        has_intervals: bool,
    ) {
        let threshold = self.results.resolve_threshold(study.experiment.threshold);
        let scorer = Scorer::from_folds(study, &study.folds.test).with_threshold(threshold);
        self.results.test = scorer.compute_pooled_scores(&predictions);
        let predictions = predictions.values;
        let event = study.metadata.get_event_index();
        self.results.predictions =
            predictions.chunks(study.metadata.outputs_per_row()).map(|row| row[event]).collect();
        if let Some(classes) = &study.metadata.classes {
            let counts = create_class_predictions(classes, &scorer.actual, &predictions)
                .compute_confusion(threshold)
                .counts;
            let names = || classes.names.iter().cloned();
            self.results.confusion =
                names().zip(counts.into_iter().map(|row| names().zip(row).collect())).collect();
            self.results.probabilities = if classes.names.len() > 2 { predictions } else { Vec::new() };
        }
        self.results.backtest = compute_backtest(study, &self.paths, has_intervals);
    }

    fn record_failure(&mut self, reason: &str) {
        let verb = if self.results.model == ModelKind::Supplied { "scored" } else { "fitted" };
        self.failures.push(format!("it could not be {verb}, because {reason}"));
        self.results.status = Status::Failed;
    }
}
