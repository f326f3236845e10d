//! `holdout weights`, and the option `--weights` of the commands that run models.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, Subcommand};
use holdout_spec::Runtime;
use holdout_weights::{CHRONOS_2, HubSettings, PATH_VARIABLE, format_megabytes};
use indicatif::{ProgressBar, ProgressStyle};

#[derive(Args, Default)]
pub struct WeightsOptions {
    /// Chronos-2's weights: the hub's model.safetensors, or a directory with that file or with the int8 files
    /// [default: $HOLDOUT_WEIGHTS, or else the cache directory]
    #[arg(long = "weights", value_name = "PATH")]
    weights_path: Option<PathBuf>,
    /// Is set by the first `prepare_runtime`, to the shards that it read. The first task takes them.
    #[arg(skip)]
    prepared_shards: OnceLock<Mutex<Option<Vec<Vec<u8>>>>>,
}

impl WeightsOptions {
    fn get_explicit_path(&self) -> Option<PathBuf> {
        let read_variable = || std::env::var_os(PATH_VARIABLE).filter(|value| !value.is_empty());
        self.weights_path.clone().or_else(|| read_variable().map(PathBuf::from))
    }

    fn get_path(&self) -> Result<PathBuf> {
        self.get_explicit_path()
            .or_else(|| CHRONOS_2.get_cache_directory())
            .context("There is no home directory for Chronos-2's weights. Name a directory with --weights.")
    }

    fn read_shards(&self) -> Result<Vec<Vec<u8>>> {
        let (path, is_explicit) = (self.get_path()?, self.get_explicit_path().is_some());
        if !is_explicit && !CHRONOS_2.has_shards(&path) {
            bail!(
                "Chronos-2's weights are not on this device. `holdout weights download` downloads them ({}), and \
                 --weights names a copy.",
                format_megabytes(CHRONOS_2.hub_size)
            );
        }
        let hint = if is_explicit { "" } else { " `holdout weights download` replaces it." };
        CHRONOS_2.read_shards(&path).map_err(|error| anyhow!("{error}{hint}"))
    }

    /// Reads the weights if `runtime` needs them, so that a missing or damaged file is reported before the run.
    pub fn prepare_runtime(&self, runtime: Runtime) -> Result<()> {
        if runtime == Runtime::Pretrained && self.prepared_shards.get().is_none() {
            let _ = self.prepared_shards.set(Mutex::new(Some(self.read_shards()?)));
        }
        Ok(())
    }

    /// Returns the shards that were prepared, or else reads them.
    pub fn take_shards(&self) -> Result<Vec<Vec<u8>>> {
        let take_prepared =
            |slot: &Mutex<Option<_>>| slot.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.prepared_shards.get().and_then(take_prepared).map_or_else(|| self.read_shards(), Ok)
    }

    /// Downloads the weights to the cache directory, unless it has them intact or the user has named a path.
    pub fn download_if_missing(&self) -> Result<()> {
        if self.get_explicit_path().is_some() || self.prepare_runtime(Runtime::Pretrained).is_ok() {
            return Ok(());
        }
        install_weights(&self.get_path()?, false)
    }
}

#[derive(Subcommand)]
pub enum WeightsCommand {
    /// Downloads the weights from Hugging Face (478 MB), and stores them as int8 (120 MB)
    Download {
        /// Keep the hub's f32 file beside the int8 files
        #[arg(long)]
        keep_original: bool,
        #[command(flatten)]
        options: WeightsOptions,
    },
    /// Checks the weights against their pinned hashes, and prints their path
    Check(WeightsOptions),
    /// Deletes the int8 files and any partial download
    Delete(WeightsOptions),
}

impl WeightsCommand {
    pub fn execute(&self) -> Result<String> {
        let (Self::Download { options, .. } | Self::Check(options) | Self::Delete(options)) = self;
        let path = options.get_path()?;
        match self {
            Self::Check(_) => drop(options.read_shards()?),
            _ if path.is_file() => bail!("{} is a file, and this command needs a directory.", path.display()),
            Self::Download { keep_original, .. } => install_weights(&path, *keep_original)?,
            Self::Delete(_) => {
                return Ok(match CHRONOS_2.delete_shards(&path)? {
                    0 => format!("There are no weights to delete in {}\n", path.display()),
                    size => format!("Deleted {} from {}\n", format_megabytes(size), path.display()),
                });
            }
        }
        Ok(format!("Chronos-2's weights are in {}\n", path.display()))
    }
}

/// States the size and the licence on standard error before it downloads anything.
fn install_weights(directory: &Path, keeps_hub_file: bool) -> Result<()> {
    let settings = HubSettings::from_environment();
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
    let mut progress_bar = None;
    let create_progress_bar = |position| {
        eprintln!(
            "Downloading {} of Chronos-2's weights ({}, {} licence) from {} to {}",
            format_megabytes(CHRONOS_2.hub_size - position),
            CHRONOS_2.publisher,
            CHRONOS_2.licence,
            settings.endpoint,
            directory.display()
        );
        ProgressBar::new(CHRONOS_2.hub_size).with_style(style.clone()).with_position(position)
    };
    let result = CHRONOS_2.install_shards(directory, &settings, keeps_hub_file, &mut |position| {
        progress_bar.get_or_insert_with(|| create_progress_bar(position)).set_position(position);
    });
    let has_partial_file =
        progress_bar.inspect(ProgressBar::finish_and_clear).is_some_and(|bar| bar.position() > 0);
    result.map_err(|error| match error {
        holdout_weights::WeightsError::Download { .. } if has_partial_file => {
            anyhow!("{error} The next attempt resumes it.")
        }
        error => error.into(),
    })
}
