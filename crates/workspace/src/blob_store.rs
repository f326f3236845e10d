//! Resolves an experiment's `data.source` to bytes.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use holdout_codec::hash_bytes;
use holdout_examples::Example;
use holdout_spec::{Diagnostic, JsonPath};
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;

use crate::SingleEntryCache;
use crate::data_file::{Blob, DataFile};
use crate::platform::{Browser, Service};

#[derive(Default)]
struct Index {
    /// Weak, so that a blob is freed with the last file, run or table that uses it.
    blobs_by_hash: HashMap<u64, Weak<Blob>>,
    files_by_source: HashMap<String, DataFile>,
    /// Cross-origin URLs that a link or a file has named, and that the user has not agreed to fetch.
    blocked_urls: HashSet<String>,
}

/// A content-addressed store of data files: equal bytes are held once, whatever their names.
#[derive(Clone, Copy)]
pub struct BlobStore {
    index: StoredValue<Index>,
    download_cache: Service<SingleEntryCache<String, DataFile, Diagnostic>>,
    browser: Service<dyn Browser>,
}

impl BlobStore {
    pub(crate) fn new(browser: Service<dyn Browser>) -> Self {
        Self { index: StoredValue::default(), download_cache: Service::new_local(Rc::default()), browser }
    }

    /// Stores `bytes`, or reuses an equal blob. `source` does not resolve to the file until it is registered.
    pub fn create_file(self, source: &str, bytes: Vec<u8>) -> DataFile {
        let hash = hash_bytes(&bytes);
        let blobs = &mut self.index.write_value().blobs_by_hash;
        // The hash is not cryptographic, so the bytes are compared too.
        let existing = blobs.get(&hash).and_then(Weak::upgrade).filter(|blob| blob.bytes == bytes);
        let blob = existing.unwrap_or_else(|| Arc::new(Blob { hash, bytes }));
        blobs.retain(|_, blob| blob.strong_count() > 0);
        blobs.insert(hash, Arc::downgrade(&blob));
        DataFile { source: source.to_owned(), blob }
    }

    /// Makes `file.source` resolve to `file`.
    pub fn register(self, file: &DataFile) {
        self.index.write_value().files_by_source.insert(file.source.clone(), file.clone());
    }

    /// Registers `file` without replacing another one: if its name is taken, it gets a prefix from its hash.
    pub fn register_unique(self, mut file: DataFile) -> DataFile {
        if file.is_example() || self.lookup(&file.source).is_some_and(|other| other.hash() != file.hash()) {
            file.source = format!("{:04x}-{}", file.hash() >> 48, file.source);
        }
        self.register(&file);
        file
    }

    pub fn lookup(self, source: &str) -> Option<DataFile> {
        self.index.read_value().files_by_source.get(source).cloned()
    }

    /// Whether `source` resolves to the blob with `hash`.
    pub fn contains(self, source: &str, hash: u64) -> bool {
        self.lookup(source).is_some_and(|file| file.hash() == hash)
    }

    /// Unregisters `source` unless it is an example or has `expected_hash`, so that the user is asked for it.
    pub(crate) fn invalidate(self, source: &str, expected_hash: Option<u64>) {
        if self.lookup(source).is_some_and(|file| !file.is_example() && Some(file.hash()) != expected_hash) {
            self.index.write_value().files_by_source.remove(source);
            self.download_cache.get_value().clear();
        }
        self.require_consent(source);
    }

    /// Blocks `source` until [`Self::allow_download`], if loading it would send a cross-origin request.
    pub fn require_consent(self, source: &str) {
        if is_url(source) && self.browser.get_value().is_cross_origin(source) && self.lookup(source).is_none()
        {
            self.index.write_value().blocked_urls.insert(source.to_owned());
        }
    }

    pub fn needs_consent(self, source: &str) -> bool {
        self.index.read_value().blocked_urls.contains(source)
    }

    /// Unblocks the URL `source` and discards its bytes, so that the next load downloads it again.
    pub fn allow_download(self, source: &str) {
        if is_url(source) {
            self.invalidate(source, None);
            self.index.write_value().blocked_urls.remove(source);
        }
    }

    /// Returns the file registered as `source`, or else downloads and registers it.
    pub(crate) async fn load_file(self, source: &str) -> Result<DataFile, Diagnostic> {
        if let Some(file) = self.lookup(source) {
            return Ok(file);
        }
        let browser = self.browser.get_value();
        let fail = |message| Err(JsonPath::from_dotted("data.source").to_diagnostic(message));
        let url = match Example::from_source(source) {
            Some(example) => browser.get_asset_url(&format!("examples/{}.csv.gz", example?.name)),
            None if self.needs_consent(source) => {
                return fail(format!("This experiment reads its data from another site: {source}"));
            }
            None if is_url(source) => source.to_owned(),
            None => {
                return fail(format!(
                    "This experiment reads the file \"{source}\". Choose that file to continue."
                ));
            }
        };
        let name = source.to_owned();
        let download = async move { Ok(self.create_file(&name, browser.download(&url).await?)) };
        let file = self.download_cache.get_value().get_or_insert(source.to_owned(), download).await?;
        self.register(&file);
        Ok(file)
    }
}

pub fn is_url(source: &str) -> bool {
    ["http://", "https://", "blob:", "/", "./"].iter().any(|prefix| source.starts_with(prefix))
}
