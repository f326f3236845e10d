//! Shared by `explain` and `predict`: runs an experiment and selects one of its models.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use holdout_executor::TaskExecutor;
use holdout_protocol::explain::{ExplainQuery, ExplainRequest, Explanation};
use holdout_spec::text::format_unknown_name;
use holdout_spec::{Experiment, ModelResults, Results};
use holdout_study::ExperimentPlan;
use holdout_table::ReadOptions;

use crate::{RunOptions, input, runner};

#[derive(clap::Args)]
pub struct ModelSelection {
    /// An experiment file, or example:NAME for a bundled study. `predict` also takes a model file
    pub experiment: PathBuf,
    /// The name of one of its models [default: the one with the best validation score]
    #[arg(long)]
    pub model: Option<String>,
    #[command(flatten)]
    pub options: RunOptions,
}

pub struct EvaluatedModel {
    executor: TaskExecutor,
    pub study: Arc<ExperimentPlan>,
    pub results: Results,
    pub model: String,
    /// The read options that were inferred from the data file.
    pub inferred_options: ReadOptions,
}

impl ModelSelection {
    /// Runs the experiment. `check` validates the plan before the run, which may take long. Unless `--model` is
    /// given, selects a model for which `is_suitable` holds.
    pub fn run_experiment(
        &self,
        is_suitable: fn(&ModelResults) -> bool,
        check: impl Fn(&ExperimentPlan) -> Result<()>,
    ) -> Result<EvaluatedModel> {
        let path = &self.experiment;
        let experiment = input::validate_experiment(&input::read_experiment(path)?)?;
        check_model_name(&experiment, self.model.as_deref())?;
        let mut reading = input::read_experiment_data(&experiment, path)?;
        let executor = runner::create_executor(std::mem::take(&mut reading.table));
        let study = runner::plan_experiment(experiment, &executor)?;
        check(&study)?;
        let results = runner::run_experiment(study.clone(), &executor, &reading, &self.options)?;
        let model = select_model(&results, self.model.as_ref(), is_suitable)?;
        Ok(EvaluatedModel { executor, study, results, model, inferred_options: reading.inferred_options })
    }
}

/// Fails if `model`, the value of `--model`, names no model of `experiment`.
pub fn check_model_name(experiment: &Experiment, model: Option<&str>) -> Result<()> {
    let names = || experiment.models.iter().map(|entry| entry.name.as_str());
    match model.filter(|model| names().all(|name| name != *model)) {
        Some(model) => anyhow::bail!("--model: {}", format_unknown_name("model", model, names())),
        None => Ok(()),
    }
}

/// Returns `requested`, or else a model for which `is_suitable` holds. Test scores play no part in the selection.
pub fn select_model(
    results: &Results,
    requested: Option<&String>,
    is_suitable: fn(&ModelResults) -> bool,
) -> Result<String> {
    let others = results.models.keys().filter(|name| !results.is_baseline(name));
    let mut candidates = results.chosen.iter().chain(others).chain(results.models.keys());
    let model = requested.or_else(|| candidates.find(|name| is_suitable(&results.models[*name])));
    Ok(model.or(results.models.keys().next()).context("The experiment has no model.")?.clone())
}

impl EvaluatedModel {
    pub fn explain(&self, class: Option<usize>, request: ExplainQuery) -> Result<Explanation> {
        let task = ExplainRequest::new(&self.study, &self.results, &self.model, class, request)?;
        Ok(self.executor.explain(&task, &|_| {})?)
    }
}
