//! `holdout hand-ins`

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use futures::FutureExt;
use holdout_examples::Example;
use holdout_report::lesson::{SubmissionRow, build_submission_table};
use holdout_report::{export, strip_control_chars};
use holdout_spec::Results;
use holdout_storage::{Attempt, Submission};

use crate::lesson::run_on_table;
use crate::{Device, RunOptions, input};

#[derive(Args)]
pub struct SubmissionsCommand {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Run every step again, and add a column that says whether the scores agree
    #[arg(long)]
    rerun: bool,
}

impl SubmissionsCommand {
    /// Formats the submissions as CSV. Invalid files are reported on standard error and skipped.
    pub fn execute(&self) -> Result<String> {
        let mut entries = Vec::new();
        for path in &self.files {
            match read_submission(path) {
                Ok(submission) => {
                    let outcome = self.rerun.then(|| verify_submission(&submission));
                    entries.push((path.display().to_string(), submission, outcome));
                }
                Err(error) => {
                    eprintln!("{}", strip_control_chars(&format!("Left out {}: {error}", path.display())))
                }
            }
        }
        ensure!(!entries.is_empty(), "None of the files is a hand-in.");
        let rows = entries.iter().map(|(file_name, submission, outcome)| SubmissionRow {
            file_name,
            submission,
            rerun_outcome: outcome.as_deref(),
        });
        let table = build_submission_table(&rows.collect::<Vec<_>>());
        Ok(export::format_delimited(&export::convert_table(&table), b','))
    }
}

fn read_submission(path: &Path) -> Result<Submission> {
    ensure!(path.metadata()?.len() <= Submission::MAX_BYTES, "This file is too large to be a hand-in.");
    Submission::parse(&std::fs::read(path)?).map_err(|message| anyhow!(message))
}

fn verify_submission(submission: &Submission) -> String {
    // The runner calls `block_on`, which cannot be nested, so this future is polled directly.
    submission
        .verify_scores(async |attempt, data| run_attempt(attempt, data).map_err(|error| error.to_string()))
        .now_or_never()
        .expect("run_attempt is synchronous")
}

/// Reads only `data` or an example, and never a path that the student's file names.
fn run_attempt(attempt: &Attempt, data: Option<&[u8]>) -> Result<Results> {
    let experiment = input::validate_experiment(&attempt.experiment)?;
    let bytes = match (data, Example::from_source(attempt.source())) {
        (Some(bytes), _) => bytes,
        (None, Some(example)) => example?.data,
        (None, None) => bail!("It reads {}, which is not in the hand-in.", attempt.source()),
    };
    let reading = input::parse_table(bytes, &experiment.dataset.data.read)?;
    run_on_table(
        experiment,
        reading,
        &RunOptions { json: false, threads: None, device: Device::Cpu, weights: Default::default() },
    )
}
