//! Downloads the hub's file, and installs its shards in a directory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use crate::files::{PARTIAL_FILE_NAME, wrap_io_error};
use crate::{HUB_FILE_NAME, HUB_URL, Manifest, WeightsError};

const BUFFER_SIZE: usize = 1 << 20;

/// The settings that Hugging Face's own clients read from the environment.
#[derive(Clone, Debug)]
pub struct HubSettings {
    pub endpoint: String,
    /// The longest wait for a connection, or for the next bytes.
    pub timeout: Duration,
    pub is_offline: bool,
    /// The cache of Hugging Face's clients, which may hold the file already.
    pub cache_directory: Option<PathBuf>,
}

impl HubSettings {
    pub fn from_environment() -> Self {
        let read_variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let read_path = |name| read_variable(name).map(PathBuf::from);
        let user_cache = read_path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let hub_home = read_path("HF_HOME").or_else(|| Some(user_cache?.join("huggingface")));
        let timeout_seconds = read_variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|value| value.parse().ok());
        Self {
            endpoint: read_variable("HF_ENDPOINT").unwrap_or(HUB_URL.into()),
            timeout: Duration::from_secs(
                timeout_seconds.filter(|seconds| *seconds > 0).unwrap_or(30_u32).into(),
            ),
            is_offline: read_variable("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str())),
            cache_directory: read_path("HF_HUB_CACHE").or_else(|| Some(hub_home?.join("hub"))),
        }
    }

    /// The agent uses the system's certificates, and the proxy that the environment names.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but the file is public and its hash is pinned"
    )]
    fn create_agent(&self) -> ureq::Agent {
        let tls_config = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .build();
        ureq::Agent::config_builder()
            .tls_config(tls_config)
            .user_agent(concat!("holdout/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout))
            .build()
            .new_agent()
    }
}

impl Manifest {
    /// Ensures that `directory` has every shard intact, and with `keeps_hub_file` the hub's file too.
    ///
    /// An interrupted download resumes on the next call. `on_progress` receives the number of bytes of the hub's
    /// file that are on disk; it is first called before any request, and never if nothing has to be downloaded.
    pub fn install_shards(
        &self,
        directory: &Path,
        settings: &HubSettings,
        keeps_hub_file: bool,
        on_progress: &mut dyn FnMut(u64),
    ) -> Result<(), WeightsError> {
        std::fs::create_dir_all(directory).map_err(wrap_io_error("create", directory))?;
        let _lock = lock_directory(directory)?;
        let (hub_path, partial_path) = (directory.join(HUB_FILE_NAME), directory.join(PARTIAL_FILE_NAME));
        let is_intact = self.map_shards(|index| self.read_shard(index, directory)).is_ok();
        if is_intact && (!keeps_hub_file || hub_path.is_file()) {
            return Ok(());
        }
        if hub_path.is_file() {
            return self.write_shards(&hub_path, directory);
        }
        if !keeps_hub_file
            && let Some(cached_path) = self.find_in_hub_cache(settings)
            && self.write_shards(&cached_path, directory).is_ok()
        {
            return Ok(());
        }
        self.download_hub_file(&partial_path, settings, on_progress)?;
        self.write_shards(&partial_path, directory)?;
        if keeps_hub_file {
            std::fs::rename(&partial_path, &hub_path).map_err(wrap_io_error("write", &hub_path))
        } else {
            std::fs::remove_file(&partial_path).map_err(wrap_io_error("delete", &partial_path))
        }
    }

    fn find_in_hub_cache(&self, settings: &HubSettings) -> Option<PathBuf> {
        let repository_directory = format!("models--{}", self.repository.replace('/', "--"));
        let path =
            settings.cache_directory.as_ref()?.join(repository_directory).join("blobs").join(self.hub_sha256);
        path.is_file().then_some(path)
    }

    fn write_shards(&self, hub_path: &Path, directory: &Path) -> Result<(), WeightsError> {
        let write_shard = |index| {
            let bytes = self.convert_shard_of_file(index, hub_path)?;
            let path = directory.join(self.get_shard_name(index));
            // The rename is atomic, so another process never reads half a shard.
            let temporary_path = path.with_extension("tmp");
            std::fs::write(&temporary_path, bytes)
                .and_then(|()| std::fs::rename(&temporary_path, &path))
                .map_err(wrap_io_error("write", &path))
        };
        self.map_shards(write_shard).map(drop)
    }

    /// Completes the file at `path` and verifies it. A damaged file is deleted.
    fn download_hub_file(
        &self,
        path: &Path,
        settings: &HubSettings,
        on_progress: &mut dyn FnMut(u64),
    ) -> Result<(), WeightsError> {
        let url = self.get_hub_file_url(&settings.endpoint);
        if settings.is_offline {
            return Err(WeightsError::Download { url, cause: "HF_HUB_OFFLINE is set".into() });
        }
        let wrap_error = wrap_io_error("write", path);
        let mut file = File::options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .open(path)
            .map_err(&wrap_error)?;
        let agent = settings.create_agent();
        let mut size = file.metadata().map_err(&wrap_error)?.len();
        while size < self.hub_size {
            on_progress(size);
            let result = self.download_range(&agent, &url, size, &mut file, path, on_progress);
            let previous_size = std::mem::replace(&mut size, file.metadata().map_err(&wrap_error)?.len());
            // A connection that breaks after delivering new bytes is retried.
            if size <= previous_size {
                result?;
                self.check_size(&url, size, self.hub_size)?;
            }
        }
        let digest = hash_file(&mut file).map_err(wrap_io_error("read", path))?;
        drop(file);
        self.check_digest(&url, &digest, self.hub_sha256).inspect_err(|_| drop(std::fs::remove_file(path)))
    }

    /// Requests the bytes from `offset` on, and writes them to `file`, which is at `path`.
    fn download_range(
        &self,
        agent: &ureq::Agent,
        url: &str,
        offset: u64,
        file: &mut File,
        path: &Path,
        on_progress: &mut dyn FnMut(u64),
    ) -> Result<(), WeightsError> {
        let create_error = |cause: String| WeightsError::Download { url: url.into(), cause };
        let response =
            agent.get(url).header("Range", format!("bytes={offset}-")).call().map_err(|error| {
                create_error(match error {
                    ureq::Error::StatusCode(status) => format!("the server answered with status {status}"),
                    ureq::Error::Io(error) => error.to_string(),
                    error => error.to_string(),
                })
            })?;
        // A server may ignore the range and send the whole file.
        let mut position =
            if response.status() == ureq::http::StatusCode::PARTIAL_CONTENT { offset } else { 0 };
        if let Some(length) = response.body().content_length() {
            self.check_size(url, position + length, self.hub_size)?;
        }
        file.seek(SeekFrom::Start(position)).map_err(wrap_io_error("write", path))?;
        let mut reader = response.into_body().into_reader().take(self.hub_size - position);
        let mut buffer = vec![0; BUFFER_SIZE];
        loop {
            let byte_count = reader.read(&mut buffer).map_err(|error| create_error(error.to_string()))?;
            if byte_count == 0 {
                return Ok(());
            }
            file.write_all(&buffer[..byte_count]).map_err(wrap_io_error("write", path))?;
            position += byte_count as u64;
            on_progress(position);
        }
    }
}

/// Waits until no other process installs into `directory`. Dropping the result releases the lock.
fn lock_directory(directory: &Path) -> Result<File, WeightsError> {
    let path = directory.join(".lock");
    let file = File::create(&path).map_err(wrap_io_error("write", &path))?;
    // Some network file systems have no locks. The hashes still detect a conflict there.
    let _ = file.lock();
    Ok(file)
}

fn hash_file(file: &mut File) -> std::io::Result<Vec<u8>> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; BUFFER_SIZE]);
    file.rewind()?;
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().to_vec()),
            byte_count => hasher.update(&buffer[..byte_count]),
        }
    }
}
