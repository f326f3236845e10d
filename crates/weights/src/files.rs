//! Reads and deletes weights in the file system.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::{CHRONOS_2, HUB_FILE_NAME, Manifest, WeightsError};

/// The environment variable that names the weights' path, as `--weights` does.
pub const PATH_VARIABLE: &str = "HOLDOUT_WEIGHTS";
/// The hub's file while it is being downloaded.
pub(crate) const PARTIAL_FILE_NAME: &str = "model.safetensors.partial";

/// Returns a function that wraps an I/O error of `action`, a verb, on `path`.
pub(crate) fn wrap_io_error(action: &'static str, path: &Path) -> impl Fn(std::io::Error) -> WeightsError {
    move |cause| WeightsError::Io { action, path: path.display().to_string(), cause }
}

impl Manifest {
    /// Returns the model's directory in the user's cache, or `None` if there is no home directory.
    pub fn get_cache_directory(&self) -> Option<PathBuf> {
        Some(
            etcetera::choose_base_strategy()
                .ok()?
                .cache_dir()
                .join("holdout/models")
                .join(self.directory_name),
        )
    }

    /// Whether `directory` has a file for every shard. Their contents are not verified.
    pub fn has_shards(&self, directory: &Path) -> bool {
        self.find_missing_shard(directory).is_none()
    }

    fn find_missing_shard(&self, directory: &Path) -> Option<String> {
        (0..self.shards.len())
            .map(|index| self.get_shard_name(index))
            .find(|name| !directory.join(name).is_file())
    }

    /// Returns the verified shards. `path` is the hub's file, or a directory with that file or with the shards.
    pub fn read_shards(&self, path: &Path) -> Result<Vec<Vec<u8>>, WeightsError> {
        if !path.is_dir() {
            return self.map_shards(|index| self.convert_shard_of_file(index, path));
        }
        match self.find_missing_shard(path) {
            None => self.map_shards(|index| self.read_shard(index, path)),
            Some(_) if path.join(HUB_FILE_NAME).is_file() => self.read_shards(&path.join(HUB_FILE_NAME)),
            Some(shard_name) => {
                Err(WeightsError::Missing { directory: path.display().to_string(), shard_name })
            }
        }
    }

    /// Calls `process` with each shard's index, on a few threads.
    pub(crate) fn map_shards<T: Send>(
        &self,
        process: impl Fn(usize) -> Result<T, WeightsError> + Sync,
    ) -> Result<Vec<T>, WeightsError> {
        // Each thread holds the f32 values of one shard.
        const MAX_THREAD_COUNT: usize = 4;
        let thread_count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREAD_COUNT);
        let indices = Vec::from_iter(0..self.shards.len());
        std::thread::scope(|scope| {
            let threads = Vec::from_iter(
                indices
                    .chunks(indices.len().div_ceil(thread_count))
                    .map(|chunk| scope.spawn(|| Vec::from_iter(chunk.iter().copied().map(&process)))),
            );
            threads.into_iter().flat_map(|thread| thread.join().expect("process does not panic")).collect()
        })
    }

    pub(crate) fn read_shard(&self, shard_index: usize, directory: &Path) -> Result<Vec<u8>, WeightsError> {
        let path = directory.join(self.get_shard_name(shard_index));
        let bytes = std::fs::read(&path).map_err(wrap_io_error("read", &path))?;
        self.verify_shard(shard_index, &bytes).map_err(|error| set_file_name(error, &path))?;
        Ok(bytes)
    }

    /// Converts one shard from the hub's file at `path`.
    pub(crate) fn convert_shard_of_file(
        &self,
        shard_index: usize,
        path: &Path,
    ) -> Result<Vec<u8>, WeightsError> {
        let wrap_error = wrap_io_error("read", path);
        let mut file = File::open(path).map_err(&wrap_error)?;
        let size = file.metadata().map_err(&wrap_error)?.len();
        self.check_size(&path.display().to_string(), size, self.hub_size)?;
        let range = &self.shards[shard_index].hub_range;
        let mut source = vec![0; (range.end - range.start) as usize];
        file.seek(SeekFrom::Start(range.start))
            .and_then(|_| file.read_exact(&mut source))
            .map_err(wrap_error)?;
        self.convert_shard(shard_index, &source).map_err(|error| set_file_name(error, path))
    }

    /// Deletes the shards and any partial download from `directory`, and returns their size in bytes.
    ///
    /// The hub's file is kept, as it may be the user's own copy.
    pub fn delete_shards(&self, directory: &Path) -> Result<u64, WeightsError> {
        let shard_names = (0..self.shards.len()).map(|index| self.get_shard_name(index));
        let mut byte_count = 0;
        for path in shard_names.chain([PARTIAL_FILE_NAME.into()]).map(|name| directory.join(name)) {
            match path.metadata().and_then(|metadata| std::fs::remove_file(&path).map(|()| metadata.len())) {
                Ok(size) => byte_count += size,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(wrap_io_error("delete", &path)(error)),
            }
        }
        Ok(byte_count)
    }
}

fn set_file_name(mut error: WeightsError, path: &Path) -> WeightsError {
    if let WeightsError::Damaged { file_name, .. } = &mut error {
        *file_name = path.display().to_string();
    }
    error
}

/// Returns the directory in which `cargo xtask test` keeps Chronos-2's shards and the hub's file, for a test.
///
/// If they are missing, prints a notice that the calling test is skipped.
pub fn find_test_weights() -> Option<PathBuf> {
    let default_directory = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/models/chronos-2");
    let directory = std::env::var_os(PATH_VARIABLE).map_or_else(default_directory, PathBuf::from);
    if CHRONOS_2.has_shards(&directory) && directory.join(HUB_FILE_NAME).is_file() {
        return Some(directory);
    }
    // The test harness captures `eprintln!`, but not a write to the handle.
    let _ = writeln!(
        std::io::stderr(),
        "SKIPPED {}: Chronos-2's weights are not in {}. `cargo xtask test` downloads them.",
        std::thread::current().name().unwrap_or("a test"),
        directory.display()
    );
    None
}
