//! Schedules the run at one horizon.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use holdout_codec::hash_value;
use holdout_dataset::RowIndex;
use holdout_evaluation::{Scorer, find_best, list_comparison_notes, prepare_significance_tests};
use holdout_protocol::{Task, TaskOutcome};
use holdout_spec::{
    Date, Device, DeviceReason, Experiment, InSample, InSampleRows, Metric, Results, RowCounts, RunInfo,
    Status, TargetInfo, TestRows, TrainingHistory,
};
use holdout_study::ExperimentPlan;
use holdout_table::Assumption;
use itertools::Itertools;

use crate::cache::Cache;
use crate::future_forecast::add_future_forecasts;
use crate::model::{ModelScheduler, Phase};
use crate::notes::{format_qlike_note, list_plan_notes, list_warning_notes};
use crate::tabular_results::{
    add_in_sample_results, build_evaluation_info, collect_in_sample_rows, keeps_in_sample_rows,
};

pub struct HorizonScheduler {
    study: Arc<ExperimentPlan>,
    device: RunInfo,
    models: Vec<ModelScheduler>,
    /// Cheap models go first, so that there is soon something to see.
    order: Vec<usize>,
    notes: Vec<String>,
    pub assumptions: Vec<Assumption>,
    direction_of_mean: Option<f64>,
    /// Slow for many rows, so it is computed lazily, once the workers are busy.
    in_sample_rows: OnceLock<Option<InSample<InSampleRows>>>,
    /// The model whose future forecast is shown first. Set once all models have been tested, or at the start
    /// by [`find_early_forecast_model`].
    forecast_model: Option<usize>,
}

impl HorizonScheduler {
    pub fn new(study: Arc<ExperimentPlan>, notes: &[String], device: RunInfo) -> Self {
        let notes = [notes, &list_plan_notes(&study)].concat();
        let mut models = (0..study.candidates.len())
            .map(|model| ModelScheduler::new(&study, model, study.select_device(model, device)))
            .collect_vec();
        let early_model = find_early_forecast_model(&study);
        let order = (0..models.len()).sorted_by(|&a, &b| {
            models[a].estimate_remaining_cost().total_cmp(&models[b].estimate_remaining_cost())
        });
        let order = early_model.into_iter().chain(order).unique();
        early_model.inspect(|&model| models[model].start_forecast(&study));
        let ExperimentPlan { metadata, folds, .. } = &*study;
        let mean_scores = (!keeps_in_sample_rows(metadata) && folds.training_rows > 0).then(|| {
            // Each fold trains on a span, and there may be as many folds as rows.
            let mut sums = vec![0.0];
            metadata.target.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value));
            let mean = |rows: Range<usize>| (sums[rows.end] - sums[rows.start]) / rows.len() as f64;
            let means = folds.test.iter().flat_map(|fold| vec![mean(fold.train.span()); fold.assess.len()]);
            Scorer::from_folds(&study, &folds.test).compute_scores(&means.collect_vec())
        });
        let direction_of_mean =
            mean_scores.and_then(|scores| scores.get(&Metric::DirectionalAccuracy).copied());
        Self {
            order: order.collect(),
            assumptions: study.list_assumptions(),
            notes,
            study,
            device,
            models,
            direction_of_mean,
            in_sample_rows: OnceLock::new(),
            forecast_model: early_model,
        }
    }

    pub fn next_task(&mut self, horizon: usize, cache: &Cache) -> Option<(TaskId, Task)> {
        loop {
            let (model, (phase, slice_index, cost, mut task)) = self.order.iter().find_map(|&model| {
                // A search that starts from a grid waits for it, and then finds its fits in the cache.
                let source = self.study.experiment.models[model].start_from;
                if source.is_some_and(|index| self.models[index].is_searching()) {
                    return None;
                }
                Some((model, self.models[model].next_task(&self.study)?))
            })?;
            // Series diagnostics take longer than most fits, so only the chosen model computes them.
            if let (Task::Fit(task), Phase::Forecast) = (&mut task, phase)
                && self.study.get_model(model).capabilities().is_multi_step()
            {
                task.job.collect_diagnostics = self.forecast_model == Some(model);
            }
            let key = match &task {
                Task::Fit(task) => hash_value(&(self.study.metadata.key, &task.job)),
                task => hash_value(task),
            };
            let task_id = TaskId { horizon, model, phase, slice_index, cost, key };
            match cache.get(key) {
                Some(outcome) => self.record_outcome(task_id, outcome),
                None => return Some((task_id, task)),
            }
        }
    }

    pub fn is_searching(&self) -> bool {
        self.models.iter().any(ModelScheduler::is_searching)
    }

    fn get_in_sample_rows(&self) -> &Option<InSample<InSampleRows>> {
        self.in_sample_rows.get_or_init(|| collect_in_sample_rows(&self.study))
    }

    pub fn record_outcome(&mut self, task_id: TaskId, outcome: TaskOutcome) {
        self.get_in_sample_rows();
        self.models[task_id.model].record_outcome(&self.study, task_id.phase, task_id.slice_index, outcome);
        for (index, entry) in self.study.experiment.models.iter().enumerate() {
            let can_combine = entry.is_combination()
                && entry.members.iter().all(|&member| self.models[member].is_finished());
            if can_combine && !self.models[index].is_finished() {
                self.models[index] = ModelScheduler::from_combination(&self.study, index, &self.models);
            }
        }
        self.forecast_model.take_if(|&mut model| self.models[model].results.status == Status::Failed);
        if self.forecast_model.is_none() && self.is_tested() {
            // Without resamples there is no basis for selection, because the test rows must not select a model.
            let Experiment { models, compare, .. } = &self.study.experiment;
            let first = self
                .list_successful_models()
                .min_by_key(|&model| compare.baselines.contains(&models[model].name));
            self.forecast_model = self.find_best_model().or(first);
        }
        let metadata = &self.study.metadata;
        let can_forecast = match &metadata.row_index {
            RowIndex::Tabular { prediction_grid } => prediction_grid.is_some(),
            RowIndex::Temporal(index) => index.forecast_unavailable_reason.is_none(),
        };
        // A series model must first know whether it is the one that computes the diagnostics.
        let is_ready = |&model: &usize| {
            self.models[model].forecast.is_none()
                && (self.forecast_model.is_some() && self.is_tested()
                    || !self.study.get_model(model).capabilities().is_multi_step())
        };
        for model in
            self.list_successful_models().filter(|model| can_forecast && is_ready(model)).collect_vec()
        {
            self.models[model].start_forecast(&self.study);
        }
    }

    pub fn record_training_progress(&mut self, model: usize, history: TrainingHistory) {
        if !self.models[model].is_finished() {
            self.models[model].results.set_training_history(Some(history));
        }
    }

    fn list_successful_models(&self) -> impl Iterator<Item = usize> {
        self.models.iter().positions(|model| model.results.status == Status::Done)
    }

    fn find_best_model(&self) -> Option<usize> {
        let successful_models = self.list_successful_models().collect_vec();
        let scores = successful_models.iter().map(|&model| &self.models[model].results.resampled);
        find_best(self.study.experiment.metrics[0], scores)
            .filter(|_| self.is_tested())
            .map(|index| successful_models[index])
    }

    fn is_tested(&self) -> bool {
        self.models.iter().all(ModelScheduler::is_finished)
    }

    pub fn is_finished(&self) -> bool {
        self.is_tested()
            && self.models.iter().flat_map(|model| &model.forecast).all(|batch| batch.is_complete())
    }

    /// Whether the forecast beyond the last row is in the results while models are still being tested.
    pub fn has_early_forecast(&self) -> bool {
        let batch = self.forecast_model.and_then(|model| self.models[model].forecast.as_ref());
        !self.is_tested() && batch.is_some_and(|batch| batch.is_complete())
    }

    /// In seconds of one worker.
    pub fn estimate_remaining_cost(&self) -> f64 {
        self.models.iter().map(ModelScheduler::estimate_remaining_cost).sum()
    }

    /// Lists the status of each model, and then that of the future forecast.
    pub fn list_statuses(&self) -> impl Iterator<Item = Status> {
        let forecast = if self.is_finished() { Status::Done } else { Status::Testing };
        self.models.iter().map(|model| model.results.status).chain([forecast])
    }

    /// Builds the results so far.
    pub fn build_results(&self) -> Results {
        let ExperimentPlan { experiment, metadata, folds, .. } = &*self.study;

        let named = || experiment.models.iter().map(|entry| entry.name.as_str()).zip(&self.models);
        let fell_back = self.models.iter().any(|model| model.fell_back);
        let target = TargetInfo {
            label: experiment.dataset.target.label().to_owned(),
            horizon: metadata.horizon,
            frequency: metadata.frequency,
            purged: experiment.split.is_purged() || metadata.horizon == 1,
            classes: metadata.classes.clone(),
            levels: experiment.dataset.target.levels.clone(),
        };
        let rows = RowCounts {
            usable: metadata.target.len(),
            train: folds.test[0].train.len(),
            test: folds.test_rows.len(),
            resamples: folds.resamples.len(),
        };
        let run = if fell_back {
            RunInfo { device: Device::Cpu, reason: Some(DeviceReason::GpuLost) }
        } else {
            self.device
        };
        let mut results = Results {
            evaluation: build_evaluation_info(&self.study),
            in_sample: self.get_in_sample_rows().clone(),
            test: TestRows {
                time: folds
                    .test_rows
                    .iter()
                    .map_while(|row| metadata.times().get(row))
                    .map(|&time| Date::new(time, metadata.frequency))
                    .collect(),
                actual: folds.test_rows.select_values(&metadata.target).into_owned(),
                direction_of_mean: self.direction_of_mean,
                ..Default::default()
            },
            models: named()
                .map(|(name, model)| (name.to_owned(), model.build_partial_results(&self.study)))
                .collect(),
            chosen: self.find_best_model().map(|model| experiment.models[model].name.clone()),
            notes: self.notes.clone(),
            assumptions: self.assumptions.clone(),
            ..Results::new(&experiment.title, target, &experiment.metrics, &experiment.compare, rows, run)
        };
        add_in_sample_results(&mut results, &self.study, &self.models);
        prepare_significance_tests(&mut results, &self.study);
        results.notes.extend(list_warning_notes(named().map(|(name, model)| (name, &model.warnings))));
        results.notes.extend(named().flat_map(|(name, model)| {
            model.failures.iter().map(move |failure| format!("{name}: {failure}."))
        }));
        results.notes.extend(format_qlike_note(&results));
        results.notes.extend(list_comparison_notes(&results.comparisons));
        if let Some(model) = self
            .forecast_model
            .filter(|_| (self.is_finished() || self.has_early_forecast()) && !metadata.is_tabular())
        {
            add_future_forecasts(&mut results, &self.study, &self.models, model);
        }
        if fell_back {
            results.notes.push(
                "The GPU was lost during the run, so the networks continued training on the CPU.".into(),
            );
        }
        results
    }
}

/// Returns the model that will be shown first, if it is pretrained and no resampling can change that choice. Its test
/// takes many times as long as its forecast beyond the last row, so that forecast is made first.
fn find_early_forecast_model(study: &ExperimentPlan) -> Option<usize> {
    let Experiment { models, compare, .. } = &study.experiment;
    let first = models.iter().position(|entry| !compare.baselines.contains(&entry.name))?;
    let can_forecast = study.metadata.time_index()?.forecast_unavailable_reason.is_none();
    (can_forecast && study.folds.resamples.is_empty() && study.get_model(first).is_pretrained())
        .then_some(first)
}

/// Identifies a dispatched task.
#[derive(Clone, Copy, Debug)]
pub struct TaskId {
    pub(crate) horizon: usize,
    pub(crate) model: usize,
    phase: Phase,
    slice_index: usize,
    pub(crate) key: u64,
    /// Estimated seconds of one worker.
    pub cost: f64,
}
