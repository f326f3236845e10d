use std::path::Path;

use anyhow::{Context, Result, bail};
use holdout_examples::Example;
use holdout_features::convert_read_error;
use holdout_spec::{Experiment, ExperimentJson};
use holdout_storage::{ModelFile, Project, VersionedFormat};
use holdout_table::{ParsedTable, ReadOptions};

pub fn read_experiment(path: &Path) -> Result<ExperimentJson> {
    if let Some(example) = Example::from_source(&path.to_string_lossy()) {
        return Ok(example.map_err(|diagnostic| anyhow::anyhow!(diagnostic.message))?.build_quick_study());
    }
    let bytes =
        std::fs::read(path).with_context(|| format!("Cannot read the experiment {}", path.display()))?;
    if Project::has_header(&bytes) {
        bail!(
            "{} is a project file, not an experiment. Open it in the browser, and use Save to download its experiment.",
            path.display()
        );
    }
    if ModelFile::has_header(&bytes) || ModelFile::has_extension(&path.to_string_lossy()) {
        bail!(
            "{0} is a model file, not an experiment. Predict with it: holdout predict {0} new.csv",
            path.display()
        );
    }
    Ok(ExperimentJson::parse(&String::from_utf8_lossy(&bytes))?)
}

/// Validates `document`. Of several errors, returns the first.
pub fn validate_experiment(document: &ExperimentJson) -> Result<Experiment> {
    Ok(document.validate().map_err(|mut problems| problems.remove(0))?)
}

/// Reads the data of `experiment`, whose file is at `path`.
pub fn read_experiment_data(experiment: &Experiment, path: &Path) -> Result<ParsedTable> {
    let data = &experiment.dataset.data;
    read_table(&data.source, path.parent().unwrap_or(path), &data.read)
}

pub fn read_table(source: &str, directory: &Path, options: &ReadOptions) -> Result<ParsedTable> {
    parse_table(&read_source_bytes(source, directory)?, options)
}

/// `source` is `example:NAME`, or a path relative to `directory`.
pub fn read_source_bytes(source: &str, directory: &Path) -> Result<Vec<u8>> {
    Ok(match Example::from_source(source) {
        Some(example) => example?.data.to_vec(),
        None if source.starts_with("http://") || source.starts_with("https://") => {
            bail!("data.source: The command line cannot read URLs. Download the file, and give its path.")
        }
        None => {
            let path = directory.join(source);
            let failure = || format!("Cannot read the data file {}", path.display());
            holdout_protocol::check_source_size(path.metadata().with_context(failure)?.len())?;
            std::fs::read(&path).with_context(failure)?
        }
    })
}

pub fn parse_table(bytes: &[u8], options: &ReadOptions) -> Result<ParsedTable> {
    Ok(holdout_table::read_table(bytes, options, &mut |_| {})
        .map_err(|error| convert_read_error(error, "data.read", "data.source"))?)
}
