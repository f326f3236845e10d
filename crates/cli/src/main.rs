//! The `holdout` command.

mod compare;
mod evaluated_model;
mod explain;
mod export;
mod forecast;
mod gpu;
mod host;
mod input;
mod lesson;
mod model_file;
mod overrides;
mod predict;
mod runner;
mod submissions;
mod weights;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser, ValueEnum};
use holdout_examples::Example;
use holdout_storage::{Project, VersionedFormat};
use serde::Serialize;

#[derive(Parser)]
#[command(name = "holdout", version, about = "Forecast it. Then check that it works.")]
enum Command {
    /// Runs an experiment and prints its results
    Run {
        /// An experiment file, or example:NAME for a bundled study
        experiment: PathBuf,
        /// Also write a project file, with the data and the results, that can be opened in the browser
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        #[command(flatten)]
        model_options: model_file::SaveModelOptions,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Forecasts a column of a data file, like the quick forecast in the browser
    Forecast(forecast::ForecastCommand),
    /// Scores and tests external forecasts, like Compare forecasts in the browser
    Compare(compare::CompareCommand),
    /// Runs a lesson's steps, and prints their text with the computed values filled in
    Lesson(lesson::LessonCommand),
    /// Prints hand-ins as one CSV table
    HandIns(submissions::SubmissionsCommand),
    /// Runs an experiment, and writes it as an R and a Python script with their data
    Export(export::ExportCommand),
    /// Runs an experiment, and explains the predictions of one of its models
    Explain(explain::ExplainCommand),
    /// Predicts new rows with a model file, or with a model of an experiment that is not a time series
    Predict(predict::PredictCommand),
    /// Shows how a data file is read
    Inspect {
        file: PathBuf,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        overrides: overrides::Overrides,
    },
    /// Downloads, checks or deletes the weights of the pretrained model Chronos-2
    #[command(subcommand)]
    Weights(weights::WeightsCommand),
}

#[derive(Args)]
struct RunOptions {
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Where networks train. The GPU needs a build with the cargo feature `gpu`
    #[arg(long, default_value = "auto")]
    device: Device,
    #[command(flatten)]
    weights: weights::WeightsOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Device {
    Auto,
    Cpu,
    Gpu,
}

fn main() -> ExitCode {
    match execute_command(Command::parse()).and_then(|output| write_stdout(&output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}", holdout_report::strip_control_chars(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

fn write_stdout(output: &str) -> Result<()> {
    match std::io::stdout().write_all(output.as_bytes()) {
        // A closed pipe, as with `head`, is not a failure.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("Cannot write the output"),
    }
}

fn execute_command(command: Command) -> Result<String> {
    match command {
        Command::Run { experiment, save, model_options, options } => {
            run_experiment_file(&experiment, save.as_deref(), &model_options, &options)
        }
        Command::Forecast(request) => request.execute(),
        Command::Compare(request) => request.execute(),
        Command::Lesson(request) => request.execute(),
        Command::HandIns(request) => request.execute(),
        Command::Export(request) => request.execute(),
        Command::Explain(request) => request.execute(),
        Command::Predict(request) => request.execute(),
        Command::Weights(request) => request.execute(),
        Command::Inspect { file, json, overrides } => {
            let (read, periods) = overrides.parse_options()?;
            let reading = input::read_table(&file.to_string_lossy(), "".as_ref(), &read)
                .map_err(overrides::append_set_hint)?;
            let inspection = holdout_table::inspect_table(&reading, &periods);
            if json { format_json(&inspection) } else { Ok(inspection.to_string()) }
        }
    }
}

fn run_experiment_file(
    path: &Path,
    save: Option<&Path>,
    model_options: &model_file::SaveModelOptions,
    options: &RunOptions,
) -> Result<String> {
    let document = input::read_experiment(path)?;
    let experiment = input::validate_experiment(&document)?;
    model_options.validate(&experiment, save)?;
    let data = &experiment.dataset.data;
    let bytes = input::read_source_bytes(&data.source, path.parent().unwrap_or(path))?;
    let mut reading = input::parse_table(&bytes, &data.read)?;
    let cannot_write = |file: &Path| format!("Cannot write the project file {}", file.display());
    // Checks that the file is writable before the run, which may take hours.
    if let Some(file) = save {
        let is_other_format =
            std::fs::read(file).is_ok_and(|old| !old.is_empty() && !Project::has_header(&old));
        anyhow::ensure!(
            !is_other_format,
            "{} exists and is not a project file, so it was not overwritten. Choose another path.",
            file.display()
        );
        std::fs::File::options().create(true).append(true).open(file).with_context(|| cannot_write(file))?;
    }
    let executor = runner::create_executor(std::mem::take(&mut reading.table));
    let plan = runner::plan_experiment(experiment, &executor)?;
    let results = runner::run_experiment(plan.clone(), &executor, &reading, options)?;
    print_notes(&results.notes);
    overrides::print_assumptions(&results.assumptions, false);
    let output = if options.json {
        format_json(&results.without_in_sample_predictions())?
    } else {
        holdout_report::format_results(&results)
    };
    if let Some(file) = save {
        let is_example = Example::from_source(document.get_text("data.source").unwrap_or_default()).is_some();
        let project = Project::from_run(document, (!is_example).then_some(bytes), results.clone());
        std::fs::write(file, project.to_bytes()).with_context(|| cannot_write(file))?;
    }
    model_options.save_model(&executor, &plan, &results, reading.inferred_options)?;
    Ok(output)
}

fn print_notes<'a>(notes: impl IntoIterator<Item = &'a String>) {
    notes.into_iter().for_each(|note| eprintln!("Note: {}", holdout_report::strip_control_chars(note)));
}

fn format_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}
