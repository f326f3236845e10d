//! `holdout export`: the scripts that the page's Code button gives.

use std::path::PathBuf;

use anyhow::{Context, Result};
use holdout_export::Export;

use crate::{RunOptions, input, runner};

#[derive(clap::Args)]
pub struct ExportCommand {
    /// An experiment file, or example:NAME for a bundled study
    experiment: PathBuf,
    /// The zip file to write
    zip: PathBuf,
    #[command(flatten)]
    options: RunOptions,
}

impl ExportCommand {
    pub fn execute(self) -> Result<String> {
        let experiment = input::validate_experiment(&input::read_experiment(&self.experiment)?)?;
        let reading = input::read_experiment_data(&experiment, &self.experiment)?;
        let is_other_format = std::fs::read(&self.zip).is_ok_and(|old| !old.is_empty())
            && self.zip.extension().is_none_or(|extension| extension != "zip");
        anyhow::ensure!(
            !is_other_format,
            "{} exists and is not a zip file, so it was not overwritten. Choose another path.",
            self.zip.display()
        );
        let executor = runner::create_executor(reading.table.clone());
        let study = runner::plan_experiment(experiment, &executor)?;
        let cannot_write = || format!("Cannot write {}", self.zip.display());
        // Checks that the file is writable before the run, which may take hours.
        std::fs::File::options().create(true).append(true).open(&self.zip).with_context(cannot_write)?;
        let results = runner::run_experiment(study.clone(), &executor, &reading, &self.options)?;
        let bundle = executor.build_bundle(
            &Export { study: &study, table: &reading.table, results: Some(&results) }.build_bundle(),
        )?;
        std::fs::write(&self.zip, bundle).with_context(cannot_write)?;
        Ok(format!("{} contains study.R, study.py and the files that they read.\n", self.zip.display()))
    }
}
