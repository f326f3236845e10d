//! Reads model files, and writes them for `holdout run --save-model`.

use std::fs::File;
use std::io::{Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use futures::executor::block_on;
use holdout_executor::TaskExecutor;
use holdout_protocol::explain::{NewRows, Predicted};
use holdout_protocol::{FinalModel, FinalizeRequest, PredictRequest};
use holdout_report::strip_control_chars;
use holdout_spec::{Experiment, Results, Status};
use holdout_storage::{ModelFile, VersionedFormat};
use holdout_study::ExperimentPlan;
use holdout_table::ReadOptions;

use crate::evaluated_model::{check_model_name, select_model};
use crate::host::CommandHost;
use crate::weights::WeightsOptions;

#[derive(clap::Args)]
pub struct SaveModelOptions {
    /// Also write one fitted model to a new file, such as loans.holdout-model, for `holdout predict` or the page
    #[arg(long, value_name = "FILE")]
    save_model: Option<PathBuf>,
    /// The name of the model to save [default: the one with the best validation score]
    #[arg(long, value_name = "NAME", requires = "save_model")]
    model: Option<String>,
    /// Fit the saved model on all rows, including the test set
    #[arg(long, requires = "save_model")]
    all_rows: bool,
}

fn format_write_error(path: &Path) -> String {
    format!("Cannot write the model file {}", path.display())
}

impl SaveModelOptions {
    /// Checks the options before the run, which may take hours. `project_path` is the value of `--save`.
    pub fn validate(&self, experiment: &Experiment, project_path: Option<&Path>) -> Result<()> {
        let Some(path) = self.save_model.as_deref() else { return Ok(()) };
        check_model_name(experiment, self.model.as_deref())?;
        ensure!(project_path != Some(path), "--save and --save-model must name different files.");
        ensure!(
            !path.exists(),
            "{} already exists, so it was not overwritten. Choose another path.",
            path.display()
        );
        File::create_new(path)
            .and_then(|_| std::fs::remove_file(path))
            .with_context(|| format_write_error(path))
    }

    /// Fits the selected model and writes its file, if `--save-model` is given.
    pub fn save_model(
        &self,
        executor: &TaskExecutor,
        plan: &ExperimentPlan,
        results: &Results,
        inferred_options: ReadOptions,
    ) -> Result<()> {
        let Some(path) = &self.save_model else { return Ok(()) };
        let name = select_model(results, self.model.as_ref(), |model| model.status == Status::Done)?;
        let request = FinalizeRequest::new(plan, results, &name, self.all_rows, inferred_options)?;
        let file = ModelFile::new(results, &name, self.all_rows, executor.finalize_model(&request)?)
            .map_err(anyhow::Error::msg)?;
        File::create_new(path)
            .and_then(|mut output| output.write_all(&file.to_bytes()))
            .with_context(|| format_write_error(path))?;
        let message = format!("Saved {name} to {}. {}", path.display(), file.describe_training_rows());
        eprintln!("{}", strip_control_chars(&message));
        Ok(())
    }
}

/// Whether `path` has the extension or the header of a model file.
pub fn is_model_file(path: &Path) -> bool {
    let mut header = Vec::new();
    // Reading from a pipe would consume the start of an experiment.
    ModelFile::has_extension(&path.to_string_lossy())
        || path.is_file()
            && File::open(path).and_then(|file| file.take(64).read_to_end(&mut header)).is_ok()
            && ModelFile::has_header(&header)
}

pub fn read_model_file(path: &Path) -> Result<ModelFile> {
    let format_error = || format!("Cannot read the model file {}", path.display());
    let size = path.metadata().with_context(format_error)?.len();
    holdout_protocol::check_source_size(size)
        .map_err(|diagnostic| anyhow!("{}: {}", path.display(), diagnostic.message))?;
    ModelFile::from_bytes(&std::fs::read(path).with_context(format_error)?)
        .map_err(|message| anyhow!("{}: {message}", path.display()))
}

/// Predicts `rows`. An inconsistent `model` can have a valid checksum, so a panic is reported as damage.
pub fn predict_rows(model: FinalModel, rows: NewRows, weights: &WeightsOptions) -> Result<Predicted> {
    weights.prepare_runtime(model.runtime)?;
    let (request, host) = (PredictRequest::new(model, rows), CommandHost::without_gpu(weights));
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result =
        panic::catch_unwind(AssertUnwindSafe(|| block_on(TaskExecutor::default().run(&request, &host))));
    panic::set_hook(previous_hook);
    Ok(result.map_err(|_| anyhow!("This model file is damaged: its model failed while predicting."))??)
}
